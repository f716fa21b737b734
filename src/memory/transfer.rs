//! Export and import. A journal moves as it is, prompts and tombstones included, so sessions go on where they were.

use std::sync::Arc;

use foldhash::HashSet;
use itertools::Itertools;
use tokio::{sync::mpsc::Sender, task::block_in_place};

use super::{Error, Memory};
use crate::{
    journal::{
        Commit, UserKey,
        export::{Exported, Line},
    },
    session::Revision,
};

/// Well under gRPC's default limit for a message.
const PIECE_BYTES: usize = 1 << 20;

#[derive(Debug)]
pub enum Extent {
    Store,
    Tenant(String),
    User(UserKey),
}

/// Sends lines on in pieces, until nobody receives them.
struct Outlet<'a, T> {
    buffer: Vec<u8>,
    pieces: &'a Sender<T>,
    wrap: fn(Vec<u8>) -> T,
}

impl<T> Outlet<'_, T> {
    async fn write(&mut self, line: Line) {
        line.write_to(&mut self.buffer);
        if self.buffer.len() >= PIECE_BYTES || matches!(line, Line::End { .. }) {
            for piece in std::mem::take(&mut self.buffer).chunks(PIECE_BYTES) {
                let _ = self.pieces.send((self.wrap)(piece.into())).await;
            }
        }
    }
}

impl Memory {
    /// Each user is exported as of one moment, and is not held up by a slow reader.
    pub async fn export<T>(&self, extent: &Extent, pieces: &Sender<T>, wrap: fn(Vec<u8>) -> T) -> Result<(), Error> {
        let (mut outlet, mut users, mut last) = (Outlet { buffer: Vec::new(), pieces, wrap }, 0, None);
        outlet.write(Line::FIRST).await;
        while let Some(key) = self.next_in(extent, last.as_ref())?.filter(|_| !pieces.is_closed()) {
            let lease = self.cache.lease(&key);
            let records = {
                let _writers_wait = lease.user.read().await;
                block_in_place(|| self.journal.read(&key, Revision::default()))?
            };
            if !records.is_empty() {
                outlet.write(Line::User { tenant: key.tenant.clone(), user_id: key.user.clone() }).await;
                let (count, mut written) = (records.len(), HashSet::default());
                for (revision, record) in records {
                    if let Some(digest) = record.blob().filter(|&digest| written.insert(digest)) {
                        let body = block_in_place(|| self.journal.blob(&key, digest));
                        outlet
                            .write(Line::Blob {
                                digest,
                                body: body.map_err(|error| self.lost_blob(&key, revision, error))?,
                            })
                            .await;
                    }
                    outlet.write(Line::Record { revision, record }).await;
                }
                outlet.write(Line::EndOfUser { records: count }).await;
                users += 1;
            }
            last = Some(key);
        }
        outlet.write(Line::End { users }).await;
        Ok(())
    }

    /// Returns whether it was stored. A journal that is here already, or has grown since, is left as it is.
    pub async fn import(self: &Arc<Self>, exported: Exported) -> Result<bool, Error> {
        let Exported { key, records, blobs } = exported;
        let lease = self.cache.lease(&key);
        let mut slot = lease.user.write().await;
        block_in_place(|| {
            let present = self.journal.read(&key, Revision::default())?;
            let is_here = present.len() >= records.len()
                && present
                    .iter()
                    .zip(&records)
                    .all(|((here, ours), (there, theirs))| here == there && ours.is_same_as(theirs));
            if is_here || !present.is_empty() {
                return if is_here { Ok(false) } else { Err(Error::UserExists) };
            }
            *slot = None;
            let (revisions, records): (Vec<_>, Vec<_>) = records.into_iter().unzip();
            let named = records.iter().filter_map(|record| record.blob()).unique();
            let blobs = named.filter_map(|digest| Some((digest, &**blobs.get(&digest)?))).collect();
            self.journal.commit(
                &key,
                &Commit { records: &records, stamp: fastrand::i64(..), revisions, blobs, ..Commit::default() },
            )?;
            Ok(true)
        })
    }

    /// Returns once no file holds anything that was erased before the call.
    pub fn purge(&self) -> Result<(), Error> {
        Ok(block_in_place(|| self.journal.purge())?)
    }

    /// The users of a tenant that follow `after`, which is empty at first.
    pub fn users(&self, tenant: &str, after: String, most: usize) -> Result<Vec<String>, Error> {
        let (extent, mut users) = (Extent::Tenant(tenant.into()), Vec::new());
        let mut last = UserKey { tenant: tenant.into(), user: after };
        while let Some(key) = self.next_in(&extent, Some(&last))?.filter(|_| users.len() < most) {
            users.push(key.user.clone());
            last = key;
        }
        Ok(users)
    }

    /// A tenant's shelf, whose user is empty, comes first among its journals.
    fn next_in(&self, extent: &Extent, last: Option<&UserKey>) -> Result<Option<UserKey>, Error> {
        let next = || block_in_place(|| self.journal.next_user(last));
        Ok(match (extent, last) {
            (Extent::User(key), _) => last.is_none().then(|| key.clone()),
            (Extent::Tenant(tenant), None) => Some(UserKey { tenant: tenant.clone(), user: String::new() }),
            (Extent::Tenant(tenant), Some(_)) => next()?.filter(|key| key.tenant == *tenant),
            (Extent::Store, _) => next()?,
        })
    }

    /// A blob that went with its record was erased meanwhile, which is no damage.
    fn lost_blob(&self, key: &UserKey, record: Revision, error: crate::journal::Error) -> Error {
        let now = block_in_place(|| self.journal.read(key, Revision(record.0 - 1)));
        let is_erased = now.is_ok_and(|now| now.first().is_none_or(|(first, _)| *first != record));
        if is_erased { crate::journal::Error::Conflict } else { error }.into()
    }
}
