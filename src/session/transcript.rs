//! All of one user's messages. A session is a tree of them with a movable head; what is not between its root and its
//! head is abandoned.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{Message, Revision, Thread, Topic, newer_than, thread::Threads};
use crate::text::{Handle, ShortDigest};

pub type SessionId = Arc<str>;

#[derive(Debug, Default)]
pub struct Session {
    /// From the root to the head. A child is stored after its parent, so this is sorted.
    path: Vec<Revision>,
    /// Abandoned ones included, in the order stored.
    stored: Vec<Revision>,
    by_id: HashMap<Box<str>, Revision>,
    threads: Threads,
    /// Of the bodies on the path.
    pub bytes: usize,
}

impl Session {
    pub fn path(&self) -> &[Revision] {
        &self.path
    }

    pub fn stored(&self) -> &[Revision] {
        &self.stored
    }

    pub fn threads(&self) -> &Threads {
        &self.threads
    }

    pub fn head(&self) -> Option<Revision> {
        self.path.last().copied()
    }
}

/// A state of one session that the transcript can be put back to.
#[derive(Debug)]
pub struct Checkpoint {
    session: SessionId,
    head: Option<Revision>,
    messages: usize,
}

#[derive(Debug, Default)]
pub struct Transcript {
    /// In journal order.
    messages: Vec<Arc<Message>>,
    /// Of `messages`, side by side, so that a search reads none of them.
    revisions: Vec<Revision>,
    sessions: HashMap<SessionId, Session>,
    abandoned: HashSet<Revision>,
    /// The first message with each body, by the body's short digest.
    by_body: HashMap<ShortDigest, Revision>,
}

impl Transcript {
    pub fn messages(&self) -> &[Arc<Message>] {
        &self.messages
    }

    pub fn behind(&self, handle: Handle) -> Option<&Arc<Message>> {
        self.get(*self.by_body.get(&handle.body)?)
    }

    pub fn get(&self, revision: Revision) -> Option<&Arc<Message>> {
        self.revisions.binary_search(&revision).ok().map(|at| &self.messages[at])
    }

    pub fn resolve(&self, revisions: &[Revision]) -> impl DoubleEndedIterator<Item = &Arc<Message>> {
        revisions.iter().filter_map(|&revision| self.get(revision))
    }

    pub fn session(&self, id: &str) -> Option<&Session> {
        // A merge of topics outlives the messages, but makes no session.
        self.sessions.get(id).filter(|session| !session.stored.is_empty())
    }

    pub fn sessions(&self) -> impl Iterator<Item = (&SessionId, &Session)> {
        self.sessions.iter().filter(|(_, session)| !session.stored.is_empty())
    }

    pub fn path(&self, session: &str) -> &[Revision] {
        self.session(session).map_or(&[], Session::path)
    }

    pub fn head(&self, session: &str) -> Option<Revision> {
        self.session(session)?.head()
    }

    /// The thread that a topic's messages are in, or else that of the session's newest turn.
    pub fn thread(&self, session: &SessionId, topic: Option<&Topic>) -> Thread {
        let topic = match (self.sessions.get(session).map(Session::threads), topic) {
            (Some(threads), Some(topic)) => threads.resolve(topic).clone(),
            (Some(threads), None) => threads.current(),
            (None, topic) => topic.cloned().unwrap_or_default(),
        };
        Thread { session: session.clone(), topic }
    }

    pub fn turns(&self, thread: &Thread) -> &[Revision] {
        self.session(&thread.session).map_or(&[], |session| session.threads.turns(&thread.topic))
    }

    /// The turns before a message in its thread, and those after it.
    pub fn around(&self, message: &Message) -> (&[Revision], &[Revision]) {
        let turns = self.turns(&self.thread(&message.session, Some(&message.topic())));
        (&turns[..turns.partition_point(|&it| it < message.revision)], newer_than(turns, Some(message.revision)))
    }

    pub fn notifications(&self, session: &str) -> &[Revision] {
        self.session(session).map_or(&[], |session| session.threads.notifications())
    }

    /// The session may have no message yet, if all that came before the merge have been erased.
    pub fn merge_topics(&mut self, session: &SessionId, from: &Topic, into: &Topic) {
        self.sessions.entry(session.clone()).or_default().threads.merge(from, into);
    }

    pub fn find(&self, session: &str, message_id: &str) -> Option<&Arc<Message>> {
        self.get(*self.session(session)?.by_id.get(message_id)?)
    }

    pub fn is_abandoned(&self, revision: Revision) -> bool {
        self.abandoned.contains(&revision)
    }

    /// Whether `ancestor` is `message` or comes before it on its branch. `None` is the start of the session.
    pub fn leads_to(&self, ancestor: Option<Revision>, message: Option<Revision>) -> bool {
        let Some(ancestor) = ancestor else { return true };
        let mut branch = std::iter::successors(message, |&revision| self.get(revision)?.parent);
        // Once the branch has joined the session's path, order alone tells.
        let stop = branch.find(|&revision| revision <= ancestor || !self.is_abandoned(revision));
        stop.is_some_and(|stop| stop == ancestor || (stop > ancestor && !self.is_abandoned(ancestor)))
    }

    /// A message and all before it on its branch, newest first.
    pub fn ancestry(&self, message: Option<Revision>) -> impl Iterator<Item = &Arc<Message>> {
        std::iter::successors(message.and_then(|revision| self.get(revision)), |message| self.get(message.parent?))
    }

    /// Adds a message and makes it the head of its session.
    pub fn push(&mut self, message: Arc<Message>) {
        self.move_head(&message.session, message.parent);
        let session = self.sessions.entry(message.session.clone()).or_default();
        session.path.push(message.revision);
        session.stored.push(message.revision);
        session.threads.push(&message);
        session.bytes += message.body.bytes;
        session.by_id.insert(message.header.id.as_str().into(), message.revision);
        self.keep(message);
    }

    /// Adds a message that is no turn of its session: the original of a condensed tool output.
    pub fn keep(&mut self, message: Arc<Message>) {
        self.by_body.entry(message.body.digest.short()).or_insert(message.revision);
        self.revisions.push(message.revision);
        self.messages.push(message);
    }

    pub fn move_head(&mut self, session: &str, head: Option<Revision>) {
        let Some(current) = self.session(session).filter(|session| session.head() != head) else { return };
        let (mut revived, mut shared) = (Vec::new(), 0);
        for message in self.ancestry(head) {
            if let Ok(at) = current.path.binary_search(&message.revision) {
                shared = at + 1;
                break;
            }
            revived.push(message.clone());
        }
        let left: usize = self.resolve(&current.path[shared..]).map(|message| message.body.bytes).sum();
        let Some(Session { path, threads, bytes, .. }) = self.sessions.get_mut(session) else { return };
        *bytes = *bytes - left + revived.iter().map(|message| message.body.bytes).sum::<usize>();
        self.abandoned.extend(path.drain(shared..));
        threads.truncate(path.last().copied());
        for message in revived.iter().rev() {
            self.abandoned.remove(&message.revision);
            path.push(message.revision);
            threads.push(message);
        }
    }

    pub fn checkpoint(&self, session: &SessionId) -> Checkpoint {
        Checkpoint { session: session.clone(), head: self.head(session), messages: self.messages.len() }
    }

    /// Undoes what was done to the checkpoint's session since.
    pub fn rewind(&mut self, checkpoint: &Checkpoint) {
        self.move_head(&checkpoint.session, checkpoint.head);
        let removed = self.messages.split_off(checkpoint.messages);
        self.revisions.truncate(checkpoint.messages);
        if let Some(session) = self.sessions.get_mut(&checkpoint.session) {
            for message in &removed {
                session.stored.pop();
                session.by_id.remove(message.header.id.as_str());
                self.abandoned.remove(&message.revision);
                if self.by_body.get(&message.body.digest.short()) == Some(&message.revision) {
                    self.by_body.remove(&message.body.digest.short());
                }
            }
            if session.stored.is_empty() && session.threads.merges().next().is_none() {
                self.sessions.remove(&checkpoint.session);
            }
        }
    }
}
