//! Work that no request waits for: indexing large tool outputs, embedding passages, building vector graphs, and
//! asking a model for summaries and facts. It runs at low priority, and holds a user's lock only to take a job and to hand in
//! the result.

use std::{sync::Arc, time::Instant};

use itertools::Itertools;

use super::{Error, Memory, User, cache::Lease, vectors::CorpusName};
use crate::{
    journal::{self, UserKey},
    models::{self, Model},
    recall::{Analysed, Corpus, Span, Voice, vectors::GraphJob},
    session::{Message, Revision},
    telemetry::metrics,
};

/// Few enough that users take turns, and that a request never waits long for the lock.
pub(super) const EMBEDDING_BATCH: usize = 32;

#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Chore {
    Index,
    AskModel,
}

enum Job {
    Index(Arc<Message>),
    Embed(Arc<Model>, CorpusName, Vec<(Revision, Span)>, Vec<String>),
    Graph(CorpusName, GraphJob),
}

impl Memory {
    pub async fn wait_until_idle(&self, key: &UserKey) -> Result<(), Error> {
        self.embedder.settled().await;
        for (key, chore) in [(key, Chore::AskModel), (key, Chore::Index), (&key.shared_shelf(), Chore::Index)] {
            let lease = self.cache.lease(key);
            self.current(&lease, |_| ()).await?;
            let _running = lease.workers[chore as usize].running.lock().await;
            self.carry_out(chore, &lease).await?;
        }
        Ok(())
    }

    pub(super) fn chores(&self, user: &User) -> Vec<Chore> {
        let has_work = |corpus: &Corpus<Revision>| {
            corpus.unembedded().next().is_some() || corpus.vectors.wants_graph(self.graph_limit)
        };
        let has_backlog =
            !user.backlog.is_empty() || (self.embedder.is_on() && user.corpora().any(|(_, corpus)| has_work(corpus)));
        has_backlog
            .then_some(Chore::Index)
            .into_iter()
            .chain(self.has_questions(user).then_some(Chore::AskModel))
            .collect()
    }

    pub(super) fn has_questions(&self, user: &User) -> bool {
        !user.due.is_empty() || (self.extractor().is_some() && user.has_unread())
    }

    pub(super) fn work_in_background(self: &Arc<Self>, key: &UserKey, chores: Vec<Chore>) {
        for chore in chores {
            let (memory, lease, asked) = (self.clone(), self.cache.lease(key), Instant::now());
            tokio::spawn(async move {
                // One worker runs and one waits, to catch what arrives just as the first finds nothing left.
                let worker = &lease.workers[chore as usize];
                let Ok(waiting) = worker.waiting.try_lock() else { return };
                let _running = worker.running.lock().await;
                drop(waiting);
                if let Err(error) = memory.carry_out(chore, &lease).await {
                    tracing::warn!(%error, "background work failed");
                }
                metrics::background(chore.into(), asked.elapsed());
            });
        }
    }

    async fn carry_out(&self, chore: Chore, lease: &Lease) -> Result<(), Error> {
        match chore {
            Chore::Index => self.index_once(lease).await,
            Chore::AskModel => self.ask_model(lease).await,
        }
    }

    /// What an unavailable model leaves undone is taken up after the user's next request.
    pub(super) async fn clear_backlog(&self, lease: &Lease) -> Result<(), Error> {
        loop {
            let Some(job) = self.locked(lease, |user| self.next_job(user)).await?? else {
                if self.embedder.status().state != models::State::Loading {
                    return Ok(());
                }
                self.embedder.settled().await;
                continue;
            };
            match job {
                Job::Index(output) => {
                    let (journal, key, digest) = (self.journal.clone(), lease.key.clone(), output.body.digest);
                    let analyse = move || journal.blob(&key, digest).map(|body| Voice::Tool.analyse(&body.text));
                    let passages = models::background(analyse).await;
                    self.locked(lease, |user| user.hand_in(&output, passages)).await??;
                }
                Job::Embed(model, corpus, passages, texts) => {
                    let Ok(vectors) = model.embed_batch(texts).await else { return Ok(()) };
                    self.locked(lease, |user| user.keep_vectors(&model, &corpus, passages.into_iter().zip(vectors)))
                        .await??;
                }
                Job::Graph(corpus, job) => {
                    let graph = models::background(move || job.run()).await;
                    self.locked(lease, |user| user.corpus(&corpus).map(|it| it.vectors.install(graph))).await?;
                }
            }
        }
    }

    /// Stores what a model was paid for, though other pods keep writing.
    pub(super) async fn keep(
        &self,
        lease: &Lease,
        store: impl Fn(&mut User) -> Result<(), Error>,
    ) -> Result<(), Error> {
        loop {
            match self.current(lease, &store).await.flatten() {
                Err(Error::Journal(journal::Error::Conflict)) => {}
                result => return result,
            }
        }
    }

    fn next_job(&self, user: &mut User) -> Result<Option<Job>, Error> {
        if let Some(output) = user.backlog.last() {
            return Ok(Some(Job::Index(output.clone())));
        }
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
