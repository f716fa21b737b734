//! The chores that make a user's memory searchable: indexing large tool outputs, embedding passages, and building
//! vector graphs.

use std::sync::Arc;

use itertools::Itertools;

use super::{Error, Memory, User, cache::Lease, vectors::CorpusName};
use crate::{
    journal,
    models::{self, Model},
    recall::{Analysed, Corpus, Span, Voice, vectors::GraphJob},
    session::{Message, Revision},
};

/// Few enough that users take turns, and that a request never waits long for the lock.
pub(super) const EMBEDDING_BATCH: usize = 32;

enum Job {
    Embed(Arc<Model>, CorpusName, Vec<(Revision, Span)>, Vec<String>),
    Graph(CorpusName, GraphJob),
}

impl Memory {
    pub(super) async fn index_outputs(&self, lease: &Lease) -> Result<(), Error> {
        while let Some(output) = self.locked(lease, |user| user.backlog.last().cloned()).await? {
            let (journal, key, digest) = (self.journal.clone(), lease.key.clone(), output.body.digest);
            let analyse = move || journal.blob(&key, digest).map(|body| Voice::Tool.analyse(&body.text));
            let passages = models::background(analyse).await;
            self.locked(lease, |user| user.hand_in(&output, passages)).await??;
        }
        Ok(())
    }

    pub(super) fn wants_vectors(&self, user: &User) -> bool {
        let has_work = |corpus: &Corpus<Revision>| {
            corpus.unembedded().next().is_some() || corpus.vectors.wants_graph(self.graph_limit)
        };
        self.embedder.is_on() && user.corpora().any(|(_, corpus)| has_work(corpus))
    }

    /// What an unavailable model leaves undone is taken up after the user's next request.
    pub(super) async fn make_vectors(&self, lease: &Lease) -> Result<(), Error> {
        self.embedder.settled().await;
        while let Some(job) = self.locked(lease, |user| self.next_job(user)).await?? {
            match job {
                Job::Embed(model, corpus, passages, texts) => {
                    let Ok(vectors) = model.embed_batch(texts).await else { break };
                    self.locked(lease, |user| user.keep_vectors(&model, &corpus, passages.into_iter().zip(vectors)))
                        .await??;
                }
                Job::Graph(corpus, job) => {
                    let graph = models::background(move || job.run()).await;
                    self.locked(lease, |user| user.corpus(&corpus).map(|it| it.vectors.install(graph))).await?;
                }
            }
        }
        Ok(())
    }

    fn next_job(&self, user: &mut User) -> Result<Option<Job>, Error> {
        let Some(model) = user.model.clone() else { return Ok(None) };
        loop {
            let batch = |(name, corpus): (CorpusName, &Corpus<Revision>)| {
                (name, corpus.unembedded().take(EMBEDDING_BATCH).collect_vec())
            };
            let Some((name, batch)) = user.corpora().map(batch).find(|(_, batch)| !batch.is_empty()) else { break };
            let texts = user.texts(&name, &batch)?;
            let (readable, foreign): (Vec<_>, Vec<_>) =
                batch.into_iter().zip(texts).partition(|(_, text)| model.reads(text));
            user.keep_vectors(&model, &name, foreign.into_iter().map(|(passage, _)| (passage, None)))?;
            if !readable.is_empty() {
                let (passages, texts) = readable.into_iter().unzip();
                return Ok(Some(Job::Embed(model, name, passages, texts)));
            }
        }
        let wanting = user.corpora().find(|(_, corpus)| corpus.vectors.wants_graph(self.graph_limit));
        Ok(wanting.map(|(name, corpus)| Job::Graph(name, corpus.vectors.graph_job())))
    }
}

impl User {
    /// An output that was erased meanwhile has left the backlog, and its passages or its error are dropped.
    fn hand_in(
        &mut self,
        output: &Message,
        passages: Result<Vec<(Span, Analysed)>, journal::Error>,
    ) -> Result<(), Error> {
        if let Some(at) = self.backlog.iter().rposition(|waiting| waiting.revision == output.revision) {
            self.backlog.remove(at);
            self.index(output, passages?);
        }
        Ok(())
    }
}
