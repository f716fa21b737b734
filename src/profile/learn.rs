//! Adds statements, and works out which earlier ones they end.

use itertools::Itertools;

use super::{
    Claim, Effect, Fact, FactId, Kind, Origin, Positions, Profile, STATEMENT_BYTES, Statement, choices, rules,
};
use crate::{
    session::{Message, Revision, Role, SessionId, Transcript},
    text,
};

/// How many of a session's choices a new one is compared with.
const RECENT_CHOICES: usize = 64;
/// How many earlier statements a claim is compared with, which keeps loading a long history linear.
const RECENT_STATEMENTS: usize = 4_000;
/// In messages: so long ago that only a plain correction reaches it.
const AGE_IN_ANOTHER_SESSION: u32 = 40;
/// Of one statement.
const MOST_ENDINGS: usize = 64;
/// How much of a message is read for choices, and how much of the end of the assistant's before it.
const SENTENCES: usize = 64;
const ASKED_BYTES: usize = 300;

impl Profile {
    /// `message` is the head of its session, and `text` what is remembered of it.
    pub fn learn(&mut self, message: &Message, text: &str, transcript: &Transcript) {
        let claims = if message.is(Role::User) { rules::claims(text) } else { rules::promises(text) };
        for mut claim in claims {
            if claim.subject.is_empty() && message.is(Role::User) {
                claim.subject.clone_from(&message.header.name);
            }
            self.add(message.revision, Fact::found(claim, Origin::Rules, message));
        }
        if message.is(Role::User) {
            self.learn_choices(message, text, transcript);
        }
    }

    /// `recorded` is the record that brings the fact.
    pub fn add(&mut self, recorded: Revision, fact: Fact) {
        // One that only adds may still be ended by a statement that was recorded before it, but made after it.
        let is_out_of_order = Some(fact.time) < self.latest || fact.is_copy();
        let may_meet_any = fact.claim.effect != Effect::Adds || fact.origin == Origin::Caller || is_out_of_order;
        let corrects = fact.corrects;
        let new = self.push(recorded, fact);
        if let Some(corrected) = corrects {
            self.end_fact(corrected, new);
        }
        if !may_meet_any {
            return;
        }
        for old in (0..new).rev().take(RECENT_STATEMENTS) {
            let made = |at: usize| (self.statements[at].fact.time, self.statements[at].fact.said);
            let (earlier, later) = if made(old) <= made(new) { (old, new) } else { (new, old) };
            if ends(&self.statements[later].fact, &self.statements[earlier].fact) {
                self.end(earlier, later);
            }
        }
    }

    fn learn_choices(&mut self, message: &Message, text: &str, transcript: &Transcript) {
        let before = transcript.around(message).0.last().and_then(|&before| transcript.get(before));
        let asked = before.filter(|it| it.is(Role::Assistant)).and_then(|it| it.body.inline.as_ref());
        let asked = asked.map_or("", |body| text::tail(&body.text, ASKED_BYTES));
        if !choices::may_be_in(text, asked) {
            return;
        }
        let position = transcript.path(&message.session).len();
        let standing = self.standing_choices(&message.session, position, transcript);
        let earlier = standing.iter().map(|&(at, age)| (&self.statements[at].fact.claim, age)).collect_vec();
        let sentences = rules::own_statements(text).take(SENTENCES).collect_vec();
        for (claim, replaced) in choices::read(&sentences, asked, &earlier) {
            let is_lasting = claim.is_lasting;
            let new = self.push(message.revision, Fact::found(claim, Origin::Rules, message));
            self.choices.entry(message.session.clone()).or_default().push((new, position));
            self.lasting_choices.extend(is_lasting.then_some(new));
            for (old, _) in replaced.into_iter().map(|at| standing[at]) {
                self.end_fact(self.statements[old].fact.id, new);
            }
        }
    }

    /// The choices that the message at `position` of a session may change, oldest first, each with its age in messages.
    fn standing_choices(&self, session: &SessionId, position: usize, transcript: &Transcript) -> Vec<(usize, u32)> {
        let source = |at: usize| self.statements[at].fact.source;
        // Twice as many, because some have ended.
        let own = self.choices.get(session).into_iter().flatten().rev().take(2 * RECENT_CHOICES);
        let own = own.map(|&(at, said)| (at, position.saturating_sub(said) as u32));
        let is_elsewhere = |&at: &usize| transcript.get(source(at)).is_some_and(|it| it.session != *session);
        let lasting = self.lasting_choices.iter().rev().take(RECENT_CHOICES).copied().filter(is_elsewhere);
        let known = own.chain(lasting.map(|at| (at, AGE_IN_ANOTHER_SESSION)));
        let is_live = |at: usize| !transcript.is_abandoned(source(at));
        let stands = |at: usize| is_live(at) && !self.statements[at].ended_by.iter().any(|&by| is_live(by));
        let mut standing = known.filter(|&(at, _)| stands(at)).take(RECENT_CHOICES).collect_vec();
        standing.reverse();
        standing
    }

    /// Returns the position of the new statement.
    fn push(&mut self, recorded: Revision, fact: Fact) -> usize {
        let (at, corrections) = (self.statements.len(), self.corrections_of_original(&fact));
        self.by_id.entry(fact.id).or_default().push(at);
        self.by_source.entry(fact.source).or_default().push(at);
        self.pins.extend(fact.pin.map(|pin| (fact.id, pin)));
        self.latest = self.latest.max(Some(fact.time));
        self.has_put_facts |= fact.origin == Origin::Caller;
        self.bytes += STATEMENT_BYTES + fact.text().len();
        self.statements.push(Statement { fact, recorded, ended_by: Positions::new() });
        for by in corrections {
            self.end(at, by);
        }
        at
    }

    /// A fork's copy says nothing anew, so what callers put in place of the original ends it too.
    fn corrections_of_original(&self, fact: &Fact) -> Positions {
        let said_there = self.by_source.get(&fact.said).filter(|_| fact.is_copy()).into_iter().flatten();
        let original = said_there.map(|&at| &self.statements[at]).find(|it| it.fact.id == fact.id);
        let endings = original.into_iter().flat_map(|it| &it.ended_by).copied();
        endings.filter(|&by| self.statements[by].fact.origin == Origin::Caller).collect()
    }

    /// Ends every statement of a fact, unless the one at `by` only repeats it.
    fn end_fact(&mut self, id: FactId, by: usize) {
        let Some(repeats) = self.by_id.get(&id).filter(|_| id != self.statements[by].fact.id) else { return };
        // The older a repeat, the more often it has been ended, so the search can stop at one that takes no more.
        let open = repeats.iter().rev().take_while(|&&at| self.statements[at].ended_by.len() < MOST_ENDINGS);
        for old in open.copied().collect_vec().into_iter().rev() {
            self.end(old, by);
        }
    }

    /// Some endings may be rolled back, so many are kept. But a value that flips on every turn would gather
    /// thousands.
    fn end(&mut self, ended: usize, by: usize) {
        if self.statements[ended].ended_by.len() < MOST_ENDINGS {
            self.statements[ended].ended_by.push(by);
            self.endings.push((ended, by));
        }
    }
}

/// A caller's fact outranks what was found: it ends that, and is never ended by it.
fn ends(later: &Fact, earlier: &Fact) -> bool {
    let (new, old): (&Claim, &Claim) = (&later.claim, &earlier.claim);
    let is_another = later.id != earlier.id && later.said != earlier.said;
    let reaches_it = later.session.is_none() || later.session == earlier.session;
    is_another
        && reaches_it
        && match (later.origin, earlier.origin) {
            (Origin::Caller, _) => {
                let is_single_valued = new.effect == Effect::Sets || old.effect == Effect::Sets;
                is_single_valued
                    && !new.attribute.is_empty()
                    && (&new.subject, &new.attribute) == (&old.subject, &old.attribute)
            }
            (_, Origin::Caller) => false,
            _ => new.effect != Effect::Adds && new.kind != Kind::Choice && rules::ends(new, old),
        }
}
