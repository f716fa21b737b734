//! One user's memory: the journal's records, and all that is derived from them.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;
use tracing::Instrument;

use super::{Error, align::Resent, cache::Cache, learn::Reading};
use crate::{
    graph::Graph,
    journal::{self, Commit, Journal, Landing, Receipt, Record, Stamp, Tombstone, UserKey},
    models::Model,
    profile::Profile,
    prompt::{Control, Controls, Due, Epoch, Library, Recollection, Surroundings, is_section},
    recall::{Origin, Voice},
    session::{Bodies, Body, Message, Revision, Role, SessionId, Stowed, Thread, Transcript, Unreadable},
    text::Digest,
};

/// A larger body is a blob, and is read only when it is needed.
const INLINE_BYTES: usize = 16 << 10;
/// The bookkeeping around a record, by estimate.
const RECORD_BYTES: usize = 700;

/// A caller's name for a request, and a fingerprint of what the request said.
#[derive(Clone, Copy, Debug)]
pub struct RequestId {
    pub id: Digest,
    pub fingerprint: Digest,
}

/// What is known of a request id.
pub(super) enum Seen<'a> {
    Never,
    Done(Revision, &'a Receipt),
    Erased,
}

#[derive(Debug, Default)]
pub(super) struct RunningEpoch {
    pub epoch: Epoch,
    /// The record of its opening.
    pub opened_at: Revision,
}

/// Reads blobs from the journal, or from a commit that is still being put together.
pub(super) struct Blobs {
    pub journal: Arc<dyn Journal>,
    pub key: UserKey,
    pub unwritten: HashMap<Digest, Arc<Body>>,
    /// The last read that failed, until [`User::check_blobs`] has seen it.
    pub failure: Mutex<Option<journal::Error>>,
}

impl Bodies for Blobs {
    fn blob(&self, digest: Digest) -> Result<Arc<Body>, Unreadable> {
        let note = |error: journal::Error| Unreadable(self.failure.lock().insert(error).to_string());
        let stored = || self.journal.blob(&self.key, digest).map_err(note);
        self.unwritten.get(&digest).cloned().map_or_else(stored, Ok)
    }
}

pub struct User {
    pub(super) blobs: Blobs,
    pub(super) revision: Revision,
    /// That of the record at `revision`, once it is known.
    pub(super) stamp: Option<Stamp>,
    pub(super) transcript: Transcript,
    pub(super) profile: Profile,
    pub(super) graph: Graph,
    /// The newest message that a model has looked for facts in.
    pub(super) read_through: Revision,
    pub(super) library: Library,
    pub(super) controls: HashMap<SessionId, Controls>,
    /// By [`thread_key`].
    pub(super) epochs: HashMap<Digest, RunningEpoch>,
    pub(super) resent: HashMap<SessionId, Resent>,
    /// What a model has yet to summarise.
    pub(super) due: HashMap<Thread, Due>,
    /// The newest tombstone. Background work that began before it may rest on something erased.
    pub(super) erased_at: Revision,
    /// Large tool outputs that are not indexed yet.
    pub(super) backlog: Vec<Arc<Message>>,
    pub(super) originals: HashSet<(SessionId, Digest)>,
    pub(super) erased: HashSet<Digest>,
    receipts: HashMap<Digest, (Revision, Receipt)>,
    /// The sections that prompts have shown, by digest.
    sections: HashSet<Digest>,
    /// Whether any prompt has, so that a branch might come back to one that needs the tenant's shelf.
    pub(super) has_cited_documents: bool,
    record_bytes: usize,
    /// Whether the journal may say something else, so that this must be loaded anew.
    pub(super) is_stale: bool,
    /// The request's commit, which is applied here already. Nothing is answered or done before it has landed.
    pub(super) landing: Option<Landing>,
    /// The model whose vectors have been loaded.
    pub(super) model: Option<Arc<Model>>,
}

impl User {
    #[tracing::instrument(name = "journal.load", skip_all)]
    pub(super) fn load(journal: Arc<dyn Journal>, key: UserKey, cache: &Cache) -> Result<Self, Error> {
        let mut user = Self {
            blobs: Blobs { journal, key, unwritten: HashMap::default(), failure: None.into() },
            revision: Revision::default(),
            stamp: None,
            transcript: Transcript::default(),
            profile: Profile::default(),
            graph: Graph::default(),
            read_through: Revision::default(),
            library: Library::default(),
            controls: HashMap::default(),
            epochs: HashMap::default(),
            resent: HashMap::default(),
            due: HashMap::default(),
            erased_at: Revision::default(),
            backlog: Vec::new(),
            originals: HashSet::default(),
            erased: HashSet::default(),
            receipts: HashMap::default(),
            sections: HashSet::default(),
            has_cited_documents: false,
            record_bytes: 0,
            is_stale: false,
            landing: None,
            model: None,
        };
        let records = user.read_journal(Revision::default())?;
        let _turn = cache.turn_to_load(records.iter().map(|(_, record)| weight(record)).sum());
        for (revision, record) in &records {
            if let Record::Tombstone(tombstone) = record {
                tombstone.graph.iter().for_each(|&deleted| user.graph.keep_out(deleted, *revision));
            }
        }
        let newest = records.last().map(|(revision, _)| *revision).unwrap_or_default();
        let applied = std::thread::scope(|scope| {
            let mut read = records.iter().zip(Reading::ahead(scope, &records));
            read.try_for_each(|((revision, record), reading)| user.apply_read(*revision, record, reading))
        });
        user.revision = newest;
        user.check_blobs().and(applied)?;
        Ok(user)
    }

    pub fn revision(&self) -> Revision {
        self.revision
    }

    pub(super) fn bytes(&self) -> usize {
        self.record_bytes
            + self.profile.bytes()
            + self.graph.bytes()
            + self.library.tool_data.bytes()
            + self.corpora().map(|(_, corpus)| corpus.bytes()).sum::<usize>()
    }

    pub(super) fn recollection<'a>(&'a self, around: Surroundings<'a>) -> Recollection<'a> {
        let Self { revision, transcript, profile, graph, library, blobs, .. } = self;
        Recollection { revision: *revision, transcript, profile, graph, library, bodies: blobs, around }
    }

    pub(super) fn read_journal(&self, after: Revision) -> Result<Vec<(Revision, Record)>, Error> {
        let mut records = self.blobs.journal.read(&self.blobs.key, after)?;
        journal::mend(&mut records);
        Ok(records)
    }

    pub(super) fn seen(&self, request: Option<RequestId>) -> Result<Seen<'_>, Error> {
        let Some(RequestId { id, fingerprint }) = request else { return Ok(Seen::Never) };
        match self.receipts.get(&id) {
            Some((revision, receipt)) if receipt.fingerprint == fingerprint => Ok(Seen::Done(*revision, receipt)),
            Some(_) => Err(Error::RequestConflict),
            None if self.erased.contains(&Receipt::identity(id, fingerprint)) => Ok(Seen::Erased),
            None => Ok(Seen::Never),
        }
    }

    /// False for a retry.
    pub(super) fn is_new(&self, request: Option<RequestId>) -> Result<bool, Error> {
        Ok(matches!(self.seen(request)?, Seen::Never))
    }

    /// Whether `text` is a section of an earlier prompt, come back without its id.
    pub(super) fn has_shown(&self, text: &str) -> bool {
        is_section(text) && self.sections.contains(&Digest::of([text]))
    }

    /// Puts a body where a record can name it. A new blob is written with the next commit.
    pub(super) fn stow(&mut self, body: Arc<Body>, digest: Digest) -> Stowed {
        let bytes = body.bytes();
        if bytes <= INLINE_BYTES {
            return Stowed { digest, bytes, inline: Some(body) };
        }
        if self.transcript.behind(digest.handle()).is_none_or(|known| known.body.digest != digest) {
            self.blobs.unwritten.insert(digest, body);
        }
        Stowed { digest, bytes, inline: None }
    }

    /// Makes `records` durable, then applies them.
    pub(super) fn commit(&mut self, records: Vec<Record>) -> Result<(), Error> {
        self.commit_replacing(self.revision, &records, Vec::new())
    }

    /// Commits `records`, which are of no session, with the receipt of their request.
    pub(super) fn record(
        &mut self,
        records: impl IntoIterator<Item = Record>,
        request: Option<RequestId>,
    ) -> Result<(), Error> {
        self.commit(records.into_iter().chain(request.map(|request| request.receipt(None, &[]))).collect())
    }

    /// As [`Self::commit`], for records that follow `after`, of which the first may have been applied already. They make
    /// the records at `replaced` needless.
    pub(super) fn commit_replacing(
        &mut self,
        after: Revision,
        records: &[Record],
        replaced: Vec<Revision>,
    ) -> Result<(), Error> {
        self.commit_by(after, records, replaced, |journal, key, commit| journal.commit(key, commit).map(|()| None))
    }

    /// As [`Self::commit_replacing`], for the last step of a request: it need not wait for the disk.
    pub(super) fn start_commit(&mut self, after: Revision, records: &[Record]) -> Result<(), Error> {
        self.commit_by(after, records, Vec::new(), |journal, key, commit| journal.start_commit(key, commit))
    }

    fn commit_by(
        &mut self,
        after: Revision,
        records: &[Record],
        mut replaced: Vec<Revision>,
        write: impl FnOnce(&dyn Journal, &UserKey, &Commit) -> Result<Option<Landing>, journal::Error>,
    ) -> Result<(), Error> {
        if records.is_empty() {
            return Ok(());
        }
        let span = tracing::info_span!("journal.commit", records = records.len());
        let _entered = span.enter();
        // A failure from here on leaves memory and journal apart.
        self.is_stale = true;
        self.blobs.check_reachable()?;
        let blobs = self.blobs.unwritten.iter().map(|(digest, body)| (*digest, &**body)).collect();
        replaced.sort_unstable();
        let stamp = fastrand::i64(..);
        let commit = Commit { after, stamp, records, blobs, erased_records: replaced, ..Commit::default() };
        let landing = write(&*self.blobs.journal, &self.blobs.key, &commit)?;
        self.landing = landing.map(|landing| Box::pin(landing.instrument(span.clone())) as Landing);
        for record in &records[(self.revision.0 - after.0) as usize..] {
            self.apply(self.revision.next(), record)?;
        }
        self.blobs.unwritten.clear();
        (self.stamp, self.is_stale) = (Some(stamp), false);
        Ok(())
    }

    /// Nothing derived is patched after an erasure. It is all built again from what remains, so none of it can linger.
    #[tracing::instrument(name = "journal.erase", skip_all, fields(gen_ai.operation.name = "delete_memory"))]
    pub(super) fn commit_erasure(&mut self, erasure: Commit) -> Result<(), Error> {
        self.is_stale = true;
        self.blobs.check_reachable()?;
        Ok(self.blobs.journal.commit(&self.blobs.key, &Commit { stamp: fastrand::i64(..), ..erasure })?)
    }

    pub(super) fn apply(&mut self, revision: Revision, record: &Record) -> Result<(), Error> {
        self.apply_read(revision, record, None)
    }

    fn apply_read(&mut self, revision: Revision, record: &Record, reading: Option<Reading>) -> Result<(), Error> {
        self.revision = revision;
        self.record_bytes += weight(record);
        match record {
            Record::Message(message) => {
                // After another turn, the same words may stand for that one.
                if message.is(Role::User) {
                    self.resent.remove(&message.session);
                }
                self.transcript.push(message.clone());
                self.learn(message, reading)?;
            }
            Record::Original(original) => {
                self.originals.insert((original.session.clone(), original.body.digest));
                self.transcript.keep(original.clone());
                self.learn(original, reading)?;
            }
            Record::HeadMoved { session, head } => self.transcript.move_head(session, *head),
            Record::Control { session, control } => {
                if let Control::Merged { from, into } = control {
                    self.transcript.merge_topics(session, from, into);
                }
                self.controls.entry(session.clone()).or_default().apply(revision, control);
            }
            Record::Fact(fact) => {
                let origin = Origin {
                    source: revision,
                    thread: None,
                    speaker: "",
                    voice: Voice::Fact,
                    time: fact.time,
                    importance: None,
                };
                if fact.source == revision {
                    self.library.said.add(origin, Voice::Fact.analyse(fact.text()));
                }
                self.profile.add(revision, fact.clone());
            }
            Record::Read { through } => self.read_through = *through,
            Record::Graph(edit) => self.graph.edit(revision, edit),
            Record::Document(document) => self.library.shelf.put(revision, document),
            Record::Synonyms(synonyms) => self.library.shelf.set_synonyms(synonyms),
            Record::Prompt(advance) => {
                self.sections.extend(advance.section_texts().map(|text| Digest::of([text])));
                self.has_cited_documents |= advance.quoted().any(|source| source.document().is_some());
                let running = self.epochs.entry(thread_key(&advance.thread())).or_default();
                self.record_bytes -= running.epoch.bytes();
                running.epoch.apply(advance);
                self.record_bytes += running.epoch.bytes();
                if advance.opening.is_some() {
                    running.opened_at = revision;
                }
            }
            Record::Receipt(receipt) => drop(self.receipts.insert(receipt.request, (revision, receipt.clone()))),
            Record::Tombstone(Tombstone { erased, ended_epochs, .. }) => {
                self.erased_at = revision;
                self.erased.extend(erased);
                self.record_bytes += ended_epochs.iter().map(|(_, state)| state.bytes()).sum::<usize>();
                for (session, state) in ended_epochs {
                    self.epochs
                        .insert(*session, RunningEpoch { epoch: Epoch::erased(state.clone()), opened_at: revision });
                }
            }
        }
        Ok(())
    }

    /// Takes back records that were applied after `revision` and never committed.
    pub(super) fn unapply(&mut self, session: &str, revision: Revision, records: &[Record]) {
        self.record_bytes -= records.iter().map(weight).sum::<usize>();
        self.library.said.rewind(revision);
        self.library.tool_data.rewind(revision);
        self.backlog.retain(|output| output.revision <= revision);
        self.profile.rewind(revision);
        self.graph.rewind(revision);
        self.controls.get_mut(session).into_iter().for_each(|controls| controls.rewind(revision));
        self.blobs.unwritten.clear();
        self.revision = revision;
    }
}

impl RequestId {
    pub(super) fn receipt(self, session: Option<&SessionId>, message_ids: &[String]) -> Record {
        let (session, message_ids) = (session.cloned(), message_ids.to_vec());
        Record::Receipt(Receipt { request: self.id, fingerprint: self.fingerprint, session, message_ids })
    }
}

/// Names a thread where its ids must not appear: a tombstone outlives the session.
pub(super) fn thread_key(thread: &Thread) -> Digest {
    Digest::of([&*thread.session, &*thread.topic])
}

/// Roughly what a record keeps in memory. Epochs, the profile and the graph weigh their own.
fn weight(record: &Record) -> usize {
    match record {
        Record::Message(message) | Record::Original(message) => {
            let metadata: usize = message.header.metadata.iter().map(|(key, value)| key.len() + value.len() + 64).sum();
            RECORD_BYTES
                + metadata
                + message.header.shape.as_ref().map_or(0, |shape| shape.root.bytes())
                + message.body.inline.as_ref().map_or(0, |body| body.bytes())
        }
        Record::Control { control, .. } => 64 + control.bytes(),
        Record::Document(document) => RECORD_BYTES + document.bytes(),
        Record::Synonyms(synonyms) => synonyms.lists.iter().flatten().map(|phrase| 32 + phrase.len()).sum(),
        Record::Receipt(receipt) => 128 + receipt.message_ids.len() * 64,
        Record::Tombstone(tombstone) => tombstone.erased.len() * 2 * size_of::<Digest>(),
        Record::HeadMoved { .. } | Record::Prompt(_) | Record::Fact(_) | Record::Read { .. } | Record::Graph(_) => 0,
    }
}
