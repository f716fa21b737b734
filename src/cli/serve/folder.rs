//! Keeps a shared collection in step with a folder, such as a mounted ConfigMap.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::Context;
use itertools::Itertools;
use tokio::task::block_in_place;

use crate::{
    api::Mirror,
    cli::{
        client::batches,
        documents::files::{self, File},
    },
    memory::Memory,
    pb,
};

const POLL: Duration = Duration::from_secs(2);

#[derive(Clone, clap::Args)]
pub struct Folder {
    /// A folder of documents that a shared collection is kept in step with, and that every prompt may draw on
    #[arg(long, env = "MEMCAR_DOCUMENTS", value_name = "DIR")]
    documents: Option<PathBuf>,
    /// That collection's name; whatever else it holds is deleted
    #[arg(long, env = "MEMCAR_DOCUMENTS_COLLECTION", value_name = "NAME", default_value = "mounted")]
    documents_collection: String,
    /// That collection's tenant, if not the default one
    #[arg(long, env = "MEMCAR_DOCUMENTS_TENANT", value_name = "NAME")]
    documents_tenant: Option<String>,
}

/// What the collection is known to hold.
#[derive(Default)]
struct Known {
    /// The size and time of each file, by its id, as it was last stored.
    stamps: HashMap<String, files::Stamp>,
    /// The ids beside which it holds nothing.
    ids: Option<HashSet<String>>,
}

impl Folder {
    pub fn none(self) -> Self {
        Self { documents: None, ..self }
    }

    /// Fails if the folder cannot be read now.
    pub fn collection(&self) -> anyhow::Result<Option<String>> {
        let Some(folder) = &self.documents else { return Ok(None) };
        files::within(folder)?;
        self.mirror()?;
        Ok(Some(self.documents_collection.clone()))
    }

    pub async fn keep_in_step(self, memory: Arc<Memory>) {
        let Some(folder) = &self.documents else { return };
        let (mut known, mut before) = (Known::default(), None);
        loop {
            let problem = self.catch_up(folder, &memory, &mut known).await.err().map(|error| format!("{error:#}"));
            if let Some(problem) = problem.as_ref().filter(|_| problem != before) {
                tracing::error!(problem, "--documents is not wholly in its collection");
            }
            before = problem;
            tokio::time::sleep(POLL).await;
        }
    }

    fn mirror(&self) -> anyhow::Result<Mirror> {
        Mirror::new(self.documents_tenant.clone().unwrap_or_default(), &self.documents_collection)
    }

    /// A file that is unreadable or refused holds up no other. While a folder cannot be listed, nothing is deleted.
    async fn catch_up(&self, folder: &Path, memory: &Arc<Memory>, known: &mut Known) -> anyhow::Result<()> {
        let mirror = self.mirror()?;
        let (files, mut failures) = block_in_place(|| files::within(folder))?;
        let ids: HashSet<_> = files.iter().map(|file| file.id.clone()).collect();
        if !failures.is_empty() {
            known.ids = None;
        } else if known.ids.as_ref() != Some(&ids) {
            mirror.keep_only(memory, &ids).await?;
            known.stamps.retain(|id, _| ids.contains(id));
            known.ids = Some(ids);
        }
        let changed =
            Vec::from_iter(files.into_iter().filter(|file| known.stamps.get(&file.id) != Some(&file.stamp())));
        for batch in batches(&changed, File::request_bytes) {
            let check = |file: &File| {
                // Each update of a mount gives all its files a new time.
                let document = mirror.check(pb::Document { time: None, ..file.read()? });
                anyhow::Ok((document.with_context(|| file.id.clone())?, (file.id.clone(), file.stamp())))
            };
            let (checked, refused): (Vec<_>, Vec<_>) = block_in_place(|| batch.iter().map(check).partition_result());
            let (documents, stamps): (Vec<_>, Vec<_>) = checked.into_iter().unzip();
            mirror.put(memory, documents.into_iter().flatten().collect()).await?;
            known.stamps.extend(stamps);
            failures.extend(refused);
        }
        if failures.is_empty() && !changed.is_empty() {
            tracing::info!(documents = known.stamps.len(), "the collection is in step with --documents");
        }
        failures.into_iter().next().map_or(Ok(()), Err)
    }
}
