//! The RPC that searches a user's memory.

use tonic::Status;

use super::{convert, page, service::Service};
use crate::{memory::Error, pb};

impl Service {
    pub(super) async fn search(&self, mut wire: pb::SearchRequest) -> Result<pb::SearchResponse, Status> {
        let user = convert::user(wire.scope.take())?;
        let found = self.memory.search(&user, &convert::search::search(wire, &self.defaults)?).await?;
        // There is only one page: the best hits that fit in it.
        let (hits, _) = page::numbered(found.into_iter(), 0, usize::MAX, |hit| Ok::<_, Error>(hit.into()))?;
        Ok(pb::SearchResponse { hits })
    }
}
