//! Adds statements, and works out which earlier ones they end.

use itertools::Itertools;

use super::{Claim, Effect, Fact, Kind, Origin, Positions, Profile, STATEMENT_BYTES, Statement, choices, rules};
use crate::{
    session::{Message, Revision, Role, Transcript},
    text,
};

/// How many of a session's choices a new one is compared with.
const RECENT_CHOICES: usize = 64;
/// How many earlier statements a claim is compared with, which keeps loading a long history linear.
const RECENT_STATEMENTS: usize = 4_000;
/// In messages: so long ago that only a plain correction reaches it.
const AGE_IN_ANOTHER_SESSION: u32 = 40;
const MOST_ENDINGS: usize = 64;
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

    pub fn add(&mut self, recorded: Revision, fact: Fact) {
        let is_out_of_order = Some(fact.time) < self.latest || fact.said < fact.source;
        let may_end_any = fact.claim.effect != Effect::Adds || fact.origin == Origin::Caller || is_out_of_order;
        let corrected = fact.corrects.filter(|&id| id != fact.id).and_then(|id| self.by_id.get(&id).cloned());
        let new = self.push(recorded, fact);
        corrected.into_iter().flatten().for_each(|old| self.end(old, new));
        for old in (0..new).rev().take(if may_end_any { RECENT_STATEMENTS } else { 0 }) {
            let [(earlier, first), (later, second)] = {
                let mut both = [old, new].map(|at| (at, &self.statements[at].fact));
                both.sort_by_key(|(_, fact)| (fact.time, fact.said));
                both
            };
            if ends(second, first) {
                self.end(earlier, later);
            }
        }
    }

    fn learn_choices(&mut self, message: &Message, text: &str, transcript: &Transcript) {
        let position = transcript.path(&message.session).len();
        let own = self.choices.get(&message.session).into_iter().flatten().rev().take(2 * RECENT_CHOICES);
        let own = own.map(|&(at, said)| (at, position.saturating_sub(said) as u32));
        let is_elsewhere = |&at: &usize| {
            transcript.get(self.statements[at].fact.source).is_some_and(|it| it.session != message.session)
        };
        let lasting = self.lasting_choices.iter().rev().take(RECENT_CHOICES).copied().filter(is_elsewhere);
        let known = own.chain(lasting.map(|at| (at, AGE_IN_ANOTHER_SESSION)));
        let is_live = |at: usize| !transcript.is_abandoned(self.statements[at].fact.source);
        let stands =
            |&(at, _): &(usize, u32)| is_live(at) && !self.statements[at].ended_by.iter().any(|&by| is_live(by));
        let mut standing = known.filter(stands).take(RECENT_CHOICES).collect_vec();
        standing.reverse();
        let earlier = standing.iter().map(|&(at, age)| (&self.statements[at].fact.claim, age)).collect_vec();

        let before = transcript.around(message).0.last().and_then(|&before| transcript.get(before));
        let asked = before.filter(|it| it.is(Role::Assistant)).and_then(|it| it.body.inline.as_ref());
        let asked = asked.map_or("", |body| text::tail(&body.text, ASKED_BYTES));
        for (claim, replaced) in
            choices::read(&rules::own_statements(text).take(SENTENCES).collect_vec(), asked, &earlier)
        {
            let new = self.push(message.revision, Fact::found(claim, Origin::Rules, message));
            self.choices.entry(message.session.clone()).or_default().push((new, position));
            self.lasting_choices.extend(self.statements[new].fact.claim.is_lasting.then_some(new));
            for id in replaced.into_iter().map(|at| self.statements[standing[at].0].fact.id).collect_vec() {
                let repeats = self.by_id.get(&id).filter(|_| id != self.statements[new].fact.id).cloned();
                repeats.into_iter().flatten().for_each(|old| self.end(old, new));
            }
        }
    }

    fn push(&mut self, recorded: Revision, fact: Fact) -> usize {
        let at = self.statements.len();
        self.by_id.entry(fact.id).or_default().push(at);
        self.by_source.entry(fact.source).or_default().push(at);
        self.pins.extend(fact.pin.map(|pin| (fact.id, pin)));
        self.latest = self.latest.max(Some(fact.time));
        self.has_put_facts |= fact.origin == Origin::Caller;
        self.bytes += STATEMENT_BYTES + fact.text().len();
        // A fork's copy says nothing anew, so a caller's correction holds for it too.
        let is_copied =
            |&&old: &&usize| old != at && self.statements[old].fact.source == fact.said && fact.said < fact.source;
        let original = self.by_id.get(&fact.id).into_iter().flatten().find(is_copied);
        let ended_by = original.map(|&old| self.statements[old].ended_by.clone()).unwrap_or_default();
        self.statements.push(Statement { fact, recorded, ended_by: Positions::new() });
        for by in ended_by.into_iter().filter(|&by| self.statements[by].fact.origin == Origin::Caller).collect_vec() {
            self.end(at, by);
        }
        at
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
    is_another
        && (later.session.is_none() || later.session == earlier.session)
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
