//! Everything that the ranker knows of a candidate, as named numbers of about the same size.

use std::ops::{Index, IndexMut};

use strum::{EnumCount, EnumIter, EnumString, IntoStaticStr};

use super::{
    Lead,
    candidates::{Field, Match, TOLD_WITHIN_DAYS, TURN_REACH, WeightedTerm},
    corpus::{Passage, Turn, Voice},
};
use crate::text::{
    bits,
    cues::recall::{Asked, Said},
};

/// A name that joins a kind of query to a kind of passage, such as `WhenDated`, is 0 unless both hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, EnumIter, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Signal {
    /// BM25, as a share of the best passage's.
    Words,
    WordsRoot,
    /// The share of the query that the passage holds, rare words weighing more.
    Coverage,
    /// The rarest word that it shares with the query, where 1 is a word that no other passage has.
    RarestWord,
    /// Neighbouring words of the query that are neighbours in the passage too.
    Phrase,
    FirstMention,
    LastMention,
    WordsInTurn,
    WordsBefore,
    WordsAfter,
    WordsTwoBefore,
    WordsTwoAfter,
    /// The turn before matches, and asks something.
    AnswersMatch,
    CoverageWithBefore,
    CoverageNearby,
    CoverageWide,
    ThreadWords,
    ThreadBest,
    ThreadCoverage,
    /// It matches best in its thread.
    ThreadLeader,
    /// It shares rare words with the best passages.
    Feedback,
    Seed,

    /// Closeness in meaning, from 0 for unrelated text to 1 for a paraphrase.
    Meaning,
    /// Closeness as a share of the closest passage's.
    MeaningShare,
    MeaningBefore,
    MeaningAfter,
    MeaningTwoAway,
    ThreadMeaning,
    /// Closeness to the best passage.
    LikeSeed,

    /// What the graph says of it: see [`Lead`].
    NamesEntity,
    RelatedEntity,
    AskedKind,
    Referent,

    NamedSpeaker,
    SecondNamedSpeaker,
    /// The query names speakers, and so is a question about recorded fact.
    NamedWords,
    /// An assistant with no name, whose words are seldom the news.
    Assistant,
    YourWordsAssistant,
    FirstPersonUser,
    ToolOutput,
    Importance,

    /// Said in the period that the query names.
    SaidThen,
    SaidSoonAfter,
    SaidNear,
    /// It speaks of that period.
    TellsOfThen,
    WhenDated,
    Dated,
    HowManyNumber,
    ForNameNames,
    LastSession,
    LatestRecent,
    Recent,

    Length,
    Short,
    LaterPassage,
    SplitTurn,
    OpensThread,
    Position,
    AfterQuestion,
    BeforeQuestion,
    Question,
    EndsInQuestion,
    Novelty,
    Freshness,
    Numbers,
    Names,
    FirstPerson,
    SecondPerson,
    Liking,
    Aversion,
    Choice,
    Rule,
    Aside,
    Event,
    Plan,
    Change,
    Request,
    Pleasantry,
    Relation,
    AdviceLiking,
    AdviceAversion,
    AdviceChoice,
    AdviceRule,
    AdviceQuestion,
    AdviceWords,
    AdviceMeaning,
}

#[derive(Clone, Debug)]
pub struct Signals(pub [f32; Signal::COUNT]);

impl Default for Signals {
    fn default() -> Self {
        Self([0.0; Signal::COUNT])
    }
}

impl Signals {
    pub fn dot(&self, other: &Self) -> f32 {
        // In lanes, because a compiler may not reorder one long sum of floats.
        let mut lanes = [0.0; 8];
        for (ours, theirs) in self.0.chunks(8).zip(other.0.chunks(8)) {
            lanes.iter_mut().zip(ours.iter().zip(theirs)).for_each(|(lane, (a, b))| *lane += a * b);
        }
        lanes.iter().sum()
    }
}

impl Index<Signal> for Signals {
    type Output = f32;

    fn index(&self, signal: Signal) -> &f32 {
        &self.0[signal as usize]
    }
}

impl IndexMut<Signal> for Signals {
    fn index_mut(&mut self, signal: Signal) -> &mut f32 {
        &mut self.0[signal as usize]
    }
}

/// What scores are shares of. It is common to all the corpora of a search, so that their passages compare.
#[derive(Clone, Copy, Debug)]
pub struct Best {
    pub words: f32,
    pub closeness: f32,
}

fn flag(holds: bool) -> f32 {
    u8::from(holds).into()
}

/// Rises from 0 towards 1, and is at a half when `count` is `half`.
fn saturating(count: impl Into<f32>, half: f32) -> f32 {
    let count = count.into();
    count / (count + half)
}

impl<'a, S: Copy + Ord> Field<'a, S> {
    pub fn describe(&self, number: u32, best: Best) -> Signals {
        let (passage, turn) = (&self.corpus.passages[number as usize], self.corpus.turn_of(number));
        let mut signals = Signals::default();
        self.words(&mut signals, number, turn, best);
        self.meaning(&mut signals, number, turn, best);
        for (signal, lead) in [
            (Signal::NamesEntity, Lead::NamesEntity),
            (Signal::RelatedEntity, Lead::RelatedEntity),
            (Signal::AskedKind, Lead::AskedKind),
            (Signal::Referent, Lead::Referent),
        ] {
            signals[signal] = flag(self.leads.has(turn.source, lead));
        }
        self.speaker(&mut signals, turn);
        self.dates(&mut signals, passage, turn);
        self.priors(&mut signals, number, passage, turn);
        signals
    }

    fn words(&self, s: &mut Signals, number: u32, turn: &'a Turn<S>, best: Best) {
        let of_turn = |turn: &Turn<S>| {
            turn.passages.clone().take(TURN_REACH).map(|it| self.matches[it as usize]).fold(Match::default(), Match::or)
        };
        let near = |steps| self.neighbour(turn, steps).map(of_turn).unwrap_or_default();
        let (own, thread) = (self.matches[number as usize], self.threads[turn.thread as usize]);
        let [before, after, two_before, two_after, three_before, three_after] = [-1, 1, -2, 2, -3, 3].map(near);
        let share = |found: Match| found.score / best.words;
        let known = |terms: u64| self.weight_of(terms) / self.known_weight.max(0.1);
        s[Signal::Words] = share(own);
        s[Signal::WordsRoot] = share(own).sqrt();
        s[Signal::Coverage] = (self.weight_of(own.terms) / self.total_weight.max(0.1)).min(1.0);
        s[Signal::WordsInTurn] = share(of_turn(turn).or(own));
        s[Signal::WordsBefore] = share(before);
        s[Signal::WordsAfter] = share(after);
        s[Signal::WordsTwoBefore] = share(two_before);
        s[Signal::WordsTwoAfter] = share(two_after);
        s[Signal::AnswersMatch] = share(before) * flag(self.asks_something(turn, -1));
        let nearby = own.terms | before.terms | after.terms;
        s[Signal::CoverageWithBefore] = known(own.terms | before.terms);
        s[Signal::CoverageNearby] = known(nearby);
        s[Signal::CoverageWide] =
            known(nearby | two_before.terms | two_after.terms | three_before.terms | three_after.terms);
        s[Signal::ThreadWords] = (thread.whole.score / self.best_thread.max(0.1)).min(1.0) * self.best / best.words;
        s[Signal::ThreadBest] = thread.best / best.words;
        s[Signal::ThreadCoverage] = known(thread.whole.terms);
        s[Signal::ThreadLeader] = share(own) * flag(own.score >= thread.best);
        s[Signal::Feedback] = self.feedback.get(&number).copied().unwrap_or(0.0);
        s[Signal::Seed] = flag(self.seeds.contains(&number));
        if own.terms == 0 {
            return;
        }
        let rarest = bits(own.terms).map(|bit| self.terms[bit].weight).fold(0.0, f32::max);
        s[Signal::RarestWord] = rarest / super::Index::rarity(1, self.horizon.max(20));
        let mentions = |is_it: fn(&WeightedTerm) -> u32| {
            self.terms.iter().filter(|term| is_it(term) == number).map(|term| term.weight).sum::<f32>()
                / self.known_weight
        };
        s[Signal::FirstMention] = mentions(|term| term.first);
        s[Signal::LastMention] = mentions(|term| term.last);
        let terms = self.corpus.index.terms(number);
        let pairs = self.terms.windows(2).enumerate().filter(|(bit, _)| own.terms >> bit & 0b11 == 0b11);
        let kept = pairs.filter(|(_, pair)| terms.windows(2).any(|ours| ours == [pair[0].term, pair[1].term]));
        s[Signal::Phrase] = kept.map(|(_, pair)| pair[0].weight.min(pair[1].weight)).sum::<f32>() / self.known_weight;
    }

    fn meaning(&self, s: &mut Signals, number: u32, turn: &'a Turn<S>, best: Best) {
        let Some(meaning) = &self.query.meaning else { return };
        // A passage that has no vector, or none yet, is taken to be as close as its words suggest.
        let closeness = |passage: u32| {
            let by_words = || best.closeness * (0.2 + 0.7 * self.matches[passage as usize].score / best.words);
            self.closeness(passage).unwrap_or_else(by_words)
        };
        let near =
            |steps| self.neighbour(turn, steps).map_or(0.0, |turn| closeness(turn.passages.start) / best.closeness);
        let own = closeness(number);
        s[Signal::Meaning] = own;
        s[Signal::MeaningShare] = own / best.closeness;
        s[Signal::MeaningBefore] = near(-1);
        s[Signal::MeaningAfter] = near(1);
        s[Signal::MeaningTwoAway] = near(-2).max(near(2));
        s[Signal::ThreadMeaning] = self.threads[turn.thread as usize].closest.max(own) / best.closeness;
        let like_seed = self.seed_vector.as_ref().and_then(|seed| self.corpus.vectors.similarity(number, seed));
        s[Signal::LikeSeed] = like_seed.map_or(own, |cosine| meaning.closeness(cosine)).min(1.0);
    }

    fn speaker(&self, s: &mut Signals, turn: &Turn<S>) {
        let named_as = self.named.iter().position(|&speaker| Some(speaker) == turn.speaker);
        let is_assistant = turn.voice == Voice::Assistant;
        // Between people with names, the roles say nothing of who has news.
        let is_nameless_assistant = is_assistant && self.neighbours_are_nameless(turn);
        s[Signal::NamedSpeaker] = flag(named_as == Some(0));
        s[Signal::SecondNamedSpeaker] = flag(named_as > Some(0));
        s[Signal::NamedWords] = flag(!self.named.is_empty()) * s[Signal::Words];
        s[Signal::Assistant] = flag(is_nameless_assistant && !self.query.asks(Asked::YourWords));
        s[Signal::YourWordsAssistant] = flag(is_assistant && self.query.asks(Asked::YourWords));
        let is_the_user = matches!(turn.voice, Voice::User | Voice::Fact);
        s[Signal::FirstPersonUser] =
            flag(is_the_user && self.query.asks(Asked::FirstPerson) && !self.query.asks(Asked::YourWords));
        s[Signal::ToolOutput] = flag(turn.voice == Voice::Tool);
        s[Signal::Importance] = turn.importance.map_or(0.0, |importance| importance - 0.5);
    }

    fn neighbours_are_nameless(&self, turn: &Turn<S>) -> bool {
        let other = turn.before.or(turn.after).map(|other| &self.corpus.turns[other as usize]);
        turn.speaker.is_none() || other.is_some_and(|other| other.speaker.is_none())
    }

    fn dates(&self, s: &mut Signals, passage: &Passage, turn: &Turn<S>) {
        let dates = &passage.traits.dates;
        s[Signal::LastSession] = flag(self.last_session == Some(turn.thread));
        s[Signal::Dated] = flag(!dates.is_empty());
        s[Signal::WhenDated] = flag(!dates.is_empty() && self.query.asks(Asked::When));
        if self.query.dates.is_empty() {
            return;
        }
        let day = self.day_of(turn);
        let Some(days) = self.days_after_period(day) else { return };
        s[Signal::SaidThen] = flag(days == 0);
        s[Signal::SaidSoonAfter] = flag((1..=TOLD_WITHIN_DAYS).contains(&days));
        s[Signal::SaidNear] = 1.0 - saturating(days.abs() as f32, 7.0);
        let mut told = dates.iter().filter_map(|when| when.resolve(day));
        let overlaps =
            told.any(|told| self.query.periods(day).any(|asked| told.first <= asked.last && asked.first <= told.last));
        s[Signal::TellsOfThen] = flag(overlaps);
    }

    fn priors(&self, s: &mut Signals, number: u32, passage: &Passage, turn: &'a Turn<S>) {
        let (traits, query) = (&passage.traits, self.query);
        let tokens = f32::from(traits.tokens);
        let density = |cue| saturating(traits.count(cue) * 20.0 / (tokens + 10.0), 1.0);
        // What an assistant calls a favourite or a rule is advice, and says nothing of the user.
        let own = |cue| flag(traits.has(cue) && (turn.voice != Voice::Assistant || turn.speaker.is_some()));
        s[Signal::Length] = saturating(tokens, 40.0);
        s[Signal::Short] = 1.0 - saturating(tokens, 8.0);
        s[Signal::LaterPassage] = flag(number > turn.passages.start);
        s[Signal::SplitTurn] = flag(turn.passages.len() > 1);
        s[Signal::OpensThread] = flag(turn.position == 0);
        s[Signal::Position] = saturating(turn.position as f32, 6.0);
        s[Signal::AfterQuestion] = flag(self.asks_something(turn, -1));
        s[Signal::BeforeQuestion] = flag(self.asks_something(turn, 1));
        s[Signal::Question] = flag(traits.questions > 0);
        s[Signal::EndsInQuestion] = flag(traits.ends_in_question);
        s[Signal::Novelty] = passage.novelty;
        s[Signal::Freshness] = passage.freshness;
        s[Signal::Numbers] = saturating(traits.numbers, 1.0);
        s[Signal::Names] = saturating(traits.names, 1.0);
        s[Signal::FirstPerson] = density(Said::FirstPerson);
        s[Signal::SecondPerson] = density(Said::SecondPerson);
        s[Signal::Pleasantry] = density(Said::Pleasantry);
        s[Signal::Request] = flag(traits.has(Said::Request));
        s[Signal::Recent] = number as f32 / self.horizon as f32;
        s[Signal::LatestRecent] = flag(query.asks(Asked::ForLatest)) * s[Signal::Recent];
        s[Signal::HowManyNumber] =
            flag(query.asks(Asked::HowMany) && (traits.numbers > 0 || traits.has(Said::Quantity)));
        s[Signal::ForNameNames] = flag(query.asks(Asked::ForName)) * s[Signal::Names];
        for (signal, cue) in [
            (Signal::Liking, Said::Liking),
            (Signal::Aversion, Said::Aversion),
            (Signal::Choice, Said::Choice),
            (Signal::Rule, Said::Rule),
            (Signal::Aside, Said::Aside),
            (Signal::Event, Said::Event),
            (Signal::Plan, Said::Plan),
            (Signal::Change, Said::Change),
            (Signal::Relation, Said::Relation),
        ] {
            s[signal] = own(cue);
        }
        if query.asks(Asked::ForAdvice) && query.asks(Asked::FirstPerson) && !query.asks(Asked::YourWords) {
            for (signal, like) in [
                (Signal::AdviceLiking, Signal::Liking),
                (Signal::AdviceAversion, Signal::Aversion),
                (Signal::AdviceChoice, Signal::Choice),
                (Signal::AdviceRule, Signal::Rule),
                (Signal::AdviceQuestion, Signal::Question),
                (Signal::AdviceWords, Signal::Words),
                (Signal::AdviceMeaning, Signal::MeaningShare),
            ] {
                s[signal] = s[like];
            }
        }
    }

    fn asks_something(&self, turn: &'a Turn<S>, steps: i8) -> bool {
        self.neighbour(turn, steps)
            .is_some_and(|turn| self.corpus.passages[turn.passages.end as usize - 1].traits.questions > 0)
    }
}
