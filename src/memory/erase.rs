//! Erasure: removes records, every prompt that quoted them, and the blobs that only they named.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::{
    Error, RequestId, User,
    user::{Seen, thread_key},
};
use crate::{
    documents::DocumentKey,
    journal::{Commit, Receipt, Record, Tombstone},
    profile::FactId,
    prompt::{Source, State},
    session::{Revision, SessionId},
    text::Digest,
};

#[derive(Clone, Copy, Debug)]
pub enum Target<'a> {
    Everything,
    Sessions(&'a [SessionId]),
    Fact(FactId),
    Collection(&'a str),
    Documents(&'a HashSet<DocumentKey>),
}

impl Target<'_> {
    fn covers(self, record: &Record) -> bool {
        match (self, record) {
            (_, Record::Tombstone(_)) => false,
            (Self::Everything, _) => true,
            (Self::Sessions(sessions), _) => record.session().is_some_and(|own| sessions.contains(own)),
            (Self::Collection(name), Record::Document(document)) => *document.label.collection.name == *name,
            (Self::Collection(name), _) => matches!(record, Record::Synonyms(it) if *it.collection.name == *name),
            (Self::Documents(keys), _) => matches!(record, Record::Document(it) if keys.contains(&it.key())),
            (Self::Fact(id), _) => matches!(record, Record::Fact(fact) if fact.id == id),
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
    /// Returns how many messages, facts or documents were erased.
    pub fn erase(&mut self, target: Target, request: Option<RequestId>) -> Result<usize, Error> {
        if !matches!(self.seen(request)?, Seen::Never) {
            return Ok(0);
        }
        let receipt = request.map(|request| request.receipt(None, &[]));
        let fact = if let Target::Fact(id) = target { self.profile.knows(id).then_some(id) } else { None };
        let journal = self.read_journal(Revision::default())?;
        let (doomed, spared): (Vec<_>, Vec<_>) = journal.iter().partition(|(_, record)| target.covers(record));
        if doomed.is_empty() && fact.is_none() {
            return self.commit(receipt.into_iter().collect()).map(|()| 0);
        }

        let mut erased_records: HashSet<_> = doomed.iter().map(|(revision, _)| *revision).collect();
        let key =
            |(_, record): &&(Revision, Record)| if let Record::Document(it) = record { Some(it.key()) } else { None };
        let documents: HashSet<_> = doomed.iter().filter_map(key).collect();
        let is_erased = |source: Source| {
            source.revision().is_some_and(|revision| erased_records.contains(&revision))
                || source.document().is_some_and(|key| documents.contains(&key))
                || matches!(source, Source::Fact(_, id) if Some(id) == fact)
        };
        let (tainted, ended_epochs) = Self::tainted_prompts(&spared, is_erased);
        erased_records.extend(tainted);
        let erased = doomed.iter().filter_map(|(_, record)| match record {
            Record::Message(message) => Some(message.identity()),
            Record::Receipt(receipt) => Some(Receipt::identity(receipt.request, receipt.fingerprint)),
            _ => None,
        });
        let tombstone = Tombstone { erased: erased.collect(), fact, ended_epochs };

        let blob = |(_, record): &&(Revision, Record)| match record {
            Record::Message(message) | Record::Original(message) if message.body.inline.is_none() => {
                Some(message.body.digest)
            }
            _ => None,
        };
        let still_named: HashSet<_> = spared.iter().filter_map(blob).collect();
        self.commit_erasure(&Commit {
            after: self.revision,
            records: &[Record::Tombstone(tombstone)].into_iter().chain(receipt).collect_vec(),
            blobs: Vec::new(),
            erased_records: erased_records.into_iter().sorted().collect(),
            erased_blobs: doomed
                .iter()
                .filter_map(blob)
                .filter(|digest| !still_named.contains(digest))
                .unique()
                .collect(),
        })?;
        Ok(match target {
            Target::Everything | Target::Sessions(_) => {
                doomed.iter().filter(|(_, record)| matches!(record, Record::Message(_))).count()
            }
            Target::Fact(_) => fact.iter().len(),
            Target::Collection(_) | Target::Documents(_) => documents.len(),
        })
    }

    /// The prompt records that must go, and the sessions whose running epoch is among them.
    fn tainted_prompts(
        records: &[&(Revision, Record)],
        is_erased: impl Fn(Source) -> bool,
    ) -> (Vec<Revision>, Vec<(Digest, State)>) {
        let mut chains = HashMap::<Digest, Vec<Chain>>::default();
        for (revision, record) in records {
            let Record::Prompt(advance) = record else { continue };
            let chains = chains.entry(thread_key(&advance.thread())).or_default();
            chains.extend(advance.opening.iter().map(|_| Chain::default()));
            if let Some(chain) = chains.last_mut() {
                chain.revisions.push(*revision);
                chain.state.clone_from(&advance.state);
                chain.is_tainted |= advance.quoted().any(&is_erased);
            }
        }
        let running = chains.iter().filter_map(|(thread, chains)| Some((*thread, chains.last()?)));
        let ended = running.filter(|(_, chain)| chain.is_tainted).map(|(thread, chain)| (thread, chain.state.clone()));
        let tainted = chains.values().flatten().filter(|chain| chain.is_tainted).flat_map(|chain| &chain.revisions);
        (tainted.copied().collect(), ended.collect())
    }
}
