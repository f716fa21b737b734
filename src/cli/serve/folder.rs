//! Keeps a shared collection in step with a folder, such as a mounted ConfigMap.

use std::{collections::HashMap, path::PathBuf, sync::Arc, time::Duration};

use tokio::task::block_in_place;

use crate::{
    api,
    cli::{
        client::batches,
        documents::files::{self, File},
    },
    memory::Memory,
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

/// The size and time of each file, by its id, as it was last stored.
type Stored = HashMap<String, files::Stamp>;

impl Folder {
    /// Fails if the folder cannot be read now.
    pub fn collection(&self) -> anyhow::Result<Option<String>> {
        self.documents
            .as_deref()
            .map(files::within)
            .transpose()
            .map(|found| found.map(|_| self.documents_collection.clone()))
    }

    pub async fn keep_in_step(self, memory: Arc<Memory>) {
        let (mut stored, mut problem) = (None, None);
        while self.documents.is_some() {
            let before = std::mem::replace(
                &mut problem,
                self.catch_up(&memory, &mut stored).await.err().map(|error| format!("{error:#}")),
            );
            if let Some(problem) = problem.as_ref().filter(|&problem| Some(problem) != before.as_ref()) {
                tracing::error!(problem, "--documents is not wholly in its collection");
            }
            tokio::time::sleep(POLL).await;
        }
    }

    /// A file that cannot be read holds up no other, and while there is one, nothing is deleted.
    async fn catch_up(&self, memory: &Arc<Memory>, stored: &mut Option<Stored>) -> anyhow::Result<()> {
        let Some(folder) = &self.documents else { return Ok(()) };
        let (files, mut failures) = block_in_place(|| files::within(folder))?;
        let shelf =
            api::Mirror::new(memory, self.documents_tenant.clone().unwrap_or_default(), &self.documents_collection)?;
        let mut now: Stored = files.iter().map(|file| (file.id.clone(), file.stamp())).collect();
        let changed = Vec::from_iter(
            files.into_iter().filter(|file| stored.as_ref().and_then(|it| it.get(&file.id)) != now.get(&file.id)),
        );
        for batch in batches(&changed, File::request_bytes) {
            let mut documents = Vec::new();
            for file in batch {
                match block_in_place(|| file.read()) {
                    // Each update of a mount gives all its files a new time.
                    Ok(document) => documents.push(crate::pb::Document { time: None, ..document }),
                    Err(failure) => {
                        now.remove(&file.id);
                        failures.push(failure);
                    }
                }
            }
            shelf.put(documents).await?;
        }
        if failures.is_empty() && stored.as_ref() != Some(&now) {
            shelf.keep_only(&now.keys().map(String::as_str).collect()).await?;
            tracing::info!(documents = now.len(), "the collection is in step with --documents");
        }
        *stored = Some(now);
        failures.into_iter().next().map_or(Ok(()), Err)
    }
}
