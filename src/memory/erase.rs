//! Erasure: removes records, all that was made from them, and the blobs that only they named.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use jiff::Timestamp;

use super::{Error, RequestId, User, align::likeness, user::thread_key};
use crate::{
    documents::DocumentKey,
    journal::{Commit, Receipt, Record, Tombstone},
    profile::{Fact, FactId},
    prompt::{Advance, Control, Source, State},
    session::{Bodies, Message, Revision, Role, SessionId},
    text::{Digest, ShortDigest},
};

#[derive(Clone, Copy, Debug)]
pub enum Target<'a> {
    Everything,
    Sessions(&'a [SessionId]),
    /// Originals too.
    Messages(&'a HashSet<Revision>),
    Fact(FactId),
    /// Names and relations.
    Graph(&'a [ShortDigest]),
    Collection(&'a str),
    Documents(&'a HashSet<DocumentKey>),
}

impl Target<'_> {
    fn covers(self, revision: Revision, record: &Record) -> bool {
        match (self, record) {
            (_, Record::Tombstone(_)) => false,
            (Self::Everything, _) => true,
            (Self::Sessions(sessions), _) => record.session().is_some_and(|own| sessions.contains(own)),
            (Self::Messages(messages), _) => messages.contains(&revision),
            (Self::Collection(name), Record::Document(document)) => *document.label.collection.name == *name,
            (Self::Collection(name), _) => matches!(record, Record::Synonyms(it) if *it.collection.name == *name),
            (Self::Documents(keys), _) => matches!(record, Record::Document(it) if keys.contains(&it.key())),
            (Self::Fact(id), _) => matches!(record, Record::Fact(fact) if fact.id == id),
            (Self::Graph(keys), _) => {
                matches!(record, Record::Graph(edit) if edit.keys().iter().any(|key| keys.contains(key)))
            }
        }
    }
}

/// What an erasure takes, by which all that was made from it is found.
#[derive(Default)]
struct Loss<'a> {
    records: HashSet<Revision>,
    documents: HashSet<DocumentKey>,
    /// The statements of a deleted fact. Their messages stay, but those words are no longer remembered.
    statements: Vec<&'a Fact>,
    /// By session, the messages that go or lose words, in order.
    messages: HashMap<&'a SessionId, Vec<Revision>>,
}

impl Loss<'_> {
    fn has(&self, source: Source) -> bool {
        let is_lost =
            |revision| self.records.contains(&revision) || self.statements.iter().any(|it| it.source == revision);
        source.revision().is_some_and(is_lost) || source.document().is_some_and(|key| self.documents.contains(&key))
    }

    /// A session's later prompts hold what they summarised, shown or not.
    fn taints(&self, advance: &Advance) -> bool {
        let first_lost = self.messages.get(&advance.session).and_then(|lost| lost.first());
        first_lost.is_some_and(|&lost| lost <= advance.state.newest) || advance.quoted().any(|source| self.has(source))
    }

    /// Whether a written summary, or a fact that was stored apart from its message, rests on it.
    fn underlies(&self, record: &Record) -> bool {
        match record {
            Record::Control { session, control: Control::Summary(written) } => self
                .messages
                .get(session)
                .into_iter()
                .flatten()
                .any(|lost| (written.first..=written.last).contains(lost)),
            Record::Fact(fact) => {
                self.records.contains(&fact.source) || self.statements.iter().any(|it| it.overlaps(fact))
            }
            _ => false,
        }
    }
}

/// The prompts from one opening to the next. Each builds on the one before, so they stay or go together.
#[derive(Default)]
struct Chain {
    revisions: Vec<Revision>,
    state: State,
    is_tainted: bool,
}

impl User {
    /// Returns how many messages, facts, names or documents were erased.
    pub fn erase(&mut self, target: Target, request: Option<RequestId>) -> Result<usize, Error> {
        if !self.is_new(request)? {
            return Ok(0);
        }
        let journal = self.read_journal(Revision::default())?;
        let (doomed, spared): (Vec<_>, Vec<_>) = journal.iter().partition(|(at, record)| target.covers(*at, record));
        let loss = self.loss(target, &doomed);
        let count = match target {
            Target::Everything | Target::Sessions(_) => {
                doomed.iter().filter(|it| matches!(it.1, Record::Message(_))).count()
            }
            Target::Messages(_) => doomed.len(),
            Target::Fact(_) => loss.statements.len().min(1),
            Target::Graph(keys) => keys.len(),
            Target::Collection(_) | Target::Documents(_) => loss.documents.len(),
        };
        if doomed.is_empty() && count == 0 {
            return self.record([], request).map(|()| 0);
        }

        let (tainted, ended_epochs) = tainted_prompts(&spared, &loss);
        let derived = spared.iter().filter(|(_, record)| loss.underlies(record)).map(|(at, _)| *at);
        let erased_records = loss.records.iter().copied().chain(tainted).chain(derived).sorted().collect();
        let mut tombstone = Tombstone { erased: self.identities(&doomed), ended_epochs, ..Tombstone::default() };
        let mut heads = Vec::new();
        match target {
            Target::Messages(_) => (tombstone.spliced, heads) = self.splice(&loss),
            Target::Fact(_) => tombstone.forgotten = self.words_of(&loss.statements)?,
            Target::Graph(keys) => tombstone.graph = keys.into(),
            _ => {}
        }
        let still_named: HashSet<_> = spared.iter().filter_map(|(_, record)| record.blob()).collect();
        let blobs = doomed.iter().filter_map(|(_, record)| record.blob());
        let erased_blobs = blobs.filter(|digest| !still_named.contains(digest)).unique().collect();
        let erased_vectors = tombstone.forgotten.iter().map(|(message, _)| *message).collect();
        let receipt = request.map(|request| request.receipt(None, &[]));
        let records = &[Record::Tombstone(tombstone)].into_iter().chain(heads).chain(receipt).collect_vec();
        let after = self.revision;
        self.commit_erasure(Commit {
            after,
            records,
            erased_records,
            erased_blobs,
            erased_vectors,
            ..Commit::default()
        })?;
        Ok(count)
    }

    /// The messages of a session that have these ids, with the originals that they stand for, and the user's stored
    /// outputs that have these handles.
    pub fn messages_named(
        &self,
        session: &str,
        ids: &[String],
        handles: &[ShortDigest],
    ) -> Result<HashSet<Revision>, Error> {
        let named = ids.iter().filter_map(|id| self.transcript.find(session, id)).collect_vec();
        let bodies: Vec<_> =
            named.iter().filter(|it| it.is(Role::Tool)).map(|it| self.blobs.read(&it.body)).try_collect()?;
        let is_wanted = |stored: &&std::sync::Arc<Message>| {
            let handle = stored.body.digest.short();
            let stands_for = || {
                let handle = handle.to_string();
                named.iter().any(|it| it.body.digest == stored.body.digest)
                    || bodies.iter().any(|it| it.text.contains(&handle))
            };
            handles.contains(&handle) || (stored.is_original() && stands_for())
        };
        Ok(self
            .transcript
            .messages()
            .iter()
            .filter(is_wanted)
            .chain(named.iter().copied())
            .map(|it| it.revision)
            .collect())
    }

    fn loss<'a>(&'a self, target: Target, doomed: &[&(Revision, Record)]) -> Loss<'a> {
        let mut loss = Loss { records: doomed.iter().map(|(at, _)| *at).collect(), ..Loss::default() };
        let key =
            |(_, record): &&(Revision, Record)| if let Record::Document(it) = record { Some(it.key()) } else { None };
        loss.documents.extend(doomed.iter().filter_map(key));
        if let Target::Fact(id) = target {
            loss.statements.extend(self.profile.statements_of(id));
        }
        let sources = loss.records.iter().copied().chain(loss.statements.iter().map(|fact| fact.source)).sorted();
        for message in sources.filter_map(|source| self.transcript.get(source)).filter(|it| !it.is_original()) {
            loss.messages.entry(&message.session).or_default().push(message.revision);
        }
        loss
    }

    /// For each lost message, the one that takes its place as a parent. And the heads and states, which a replay
    /// without those messages might not arrive at.
    fn splice(&self, loss: &Loss) -> (Vec<(Revision, Option<Revision>)>, Vec<Record>) {
        let mut heirs = HashMap::<Revision, Option<Revision>>::default();
        let heir_of =
            |heirs: &HashMap<_, _>, of: Option<Revision>| of.and_then(|of| heirs.get(&of).copied()).unwrap_or(of);
        for message in loss.messages.values().flat_map(|lost| self.transcript.resolve(lost)) {
            heirs.insert(message.revision, heir_of(&heirs, message.parent));
        }
        let mut kept = Vec::new();
        for &session in loss.messages.keys().sorted() {
            let head = heir_of(&heirs, self.transcript.head(session));
            kept.push(Record::HeadMoved { session: session.clone(), head });
            // A state that was set after a lost message passes to its heir, even if a rollback had undone it.
            if self.controls(session).states().any(|(after, _)| after.is_some_and(|it| heirs.contains_key(&it))) {
                let control = Control::State { head, slots: self.state(session), time: Timestamp::now() };
                kept.push(Record::Control { session: session.clone(), control });
            }
        }
        (heirs.into_iter().sorted().collect(), kept)
    }

    fn identities(&self, records: &[&(Revision, Record)]) -> Vec<Digest> {
        let mut identities = Vec::new();
        for (_, record) in records {
            match record {
                Record::Message(message) => {
                    // A damaged body must not keep its message from being erased.
                    let body = self.blobs.read(&message.body).unwrap_or_default();
                    identities.extend([message.identity(), likeness(&message.session, &message.header, &body)]);
                }
                Record::Receipt(receipt) => identities.push(Receipt::identity(receipt.request, receipt.fingerprint)),
                _ => {}
            }
        }
        identities
    }

    /// Where in their messages these statements stand.
    fn words_of(&self, statements: &[&Fact]) -> Result<Vec<(Revision, Range<u32>)>, Error> {
        let mut words = Vec::new();
        for fact in statements {
            let Some(message) = self.transcript.get(fact.source) else { continue };
            let body = self.blobs.recall(message)?;
            words.extend(
                body.text
                    .match_indices(fact.text())
                    .map(|(at, text)| (fact.source, at as u32..(at + text.len()) as u32)),
            );
        }
        Ok(words)
    }
}

/// The prompt records that must go, and the threads whose running epoch is among them.
fn tainted_prompts(records: &[&(Revision, Record)], loss: &Loss) -> (Vec<Revision>, Vec<(Digest, State)>) {
    let mut chains = HashMap::<Digest, Vec<Chain>>::default();
    for (revision, record) in records {
        let Record::Prompt(advance) = record else { continue };
        let chains = chains.entry(thread_key(&advance.thread())).or_default();
        chains.extend(advance.opening.iter().map(|_| Chain::default()));
        if let Some(chain) = chains.last_mut() {
            chain.revisions.push(*revision);
            chain.state.clone_from(&advance.state);
            chain.is_tainted |= loss.taints(advance);
        }
    }
    let running = chains.iter().filter_map(|(thread, chains)| Some((*thread, chains.last()?)));
    let ended = running.filter(|(_, chain)| chain.is_tainted).map(|(thread, chain)| (thread, chain.state.clone()));
    let tainted = chains.values().flatten().filter(|chain| chain.is_tainted).flat_map(|chain| &chain.revisions);
    (tainted.copied().collect(), ended.collect())
}
