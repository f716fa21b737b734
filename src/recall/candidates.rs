//! The first pass over one corpus: how each passage, turn and thread matches, and which passages deserve a closer look.

use foldhash::HashMap;
use itertools::Itertools;
use jiff::civil::Date;

use super::{
    Corpus, Index, Leads, Query,
    corpus::{Turn, Voice},
    vectors::Vector,
};
use crate::text::{
    Term, bits,
    cues::recall::{Asked, Said},
};

const BY_WORDS: usize = 120;
const BY_MEANING: usize = 50;
const BY_FEEDBACK: usize = 30;
const BY_DATE: usize = 150;
const BY_LEADS: usize = 100;
const BY_PREFERENCE: usize = 80;
/// The best of each list bring their neighbours along.
const WITH_NEIGHBOURS: usize = 40;
/// Only so many passages of a turn count towards it as a neighbour.
pub const TURN_REACH: usize = 6;
const SEEDS: usize = 3;
const FEEDBACK_TERMS: usize = 16;
/// People tell of a day for some time after it.
pub const TOLD_WITHIN_DAYS: i32 = 10;
/// A pair of characters that no passage has is more often an accident than a word.
const UNKNOWN_PAIR: f32 = 0.3;
/// One bit each.
const MAX_TERMS: usize = u64::BITS as usize;

/// How well something matches the query's words.
#[derive(Clone, Copy, Debug, Default)]
pub struct Match {
    pub score: f32,
    /// Which of the query's terms it has.
    pub terms: u64,
}

impl Match {
    fn add(&mut self, bit: usize, score: f32) {
        self.score += score;
        self.terms |= 1 << bit;
    }

    pub fn or(self, other: Self) -> Self {
        Self { score: self.score.max(other.score), terms: self.terms | other.terms }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ThreadMatch {
    pub whole: Match,
    pub best: f32,
    pub closest: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct WeightedTerm {
    pub term: Term,
    pub weight: f32,
    /// The first passage that has it, and the last.
    pub first: u32,
    pub last: u32,
}

pub struct Field<'a, S> {
    pub corpus: &'a Corpus<S>,
    pub query: &'a Query,
    pub leads: &'a Leads<S>,
    /// Passages from here on are the query itself.
    pub horizon: u32,
    /// The speakers that the query names, in its order.
    pub named: Vec<u32>,
    pub terms: Vec<WeightedTerm>,
    /// Of the terms that the corpus has, and of all.
    pub known_weight: f32,
    pub total_weight: f32,
    pub matches: Vec<Match>,
    pub threads: Vec<ThreadMatch>,
    pub best: f32,
    pub best_thread: f32,
    /// The best by meaning, with their closeness.
    pub nearest: Vec<(u32, f32)>,
    /// The best by words and meaning, and the passages that share their rare words.
    pub seeds: Vec<u32>,
    pub seed_vector: Option<Vector>,
    pub feedback: HashMap<u32, f32>,
    /// The session before the one that asks, if the query is about that.
    pub last_session: Option<u32>,
    /// In order.
    pub candidates: Vec<u32>,
}

impl<'a, S: Copy + Ord> Field<'a, S> {
    /// `asker` is the source of the query's own text, if the corpus has that. `breadth` is how many hits are wanted.
    pub fn survey(
        corpus: &'a Corpus<S>,
        query: &'a Query,
        leads: &'a Leads<S>,
        asker: Option<S>,
        breadth: usize,
        admits: &dyn Fn(S) -> bool,
    ) -> Self {
        let own_turn = corpus.turns.last().filter(|turn| Some(turn.source) == asker);
        let mut field = Self {
            corpus,
            query,
            leads,
            horizon: own_turn.map_or(corpus.index.len(), |turn| turn.passages.start),
            named: Vec::new(),
            terms: Vec::new(),
            known_weight: 0.0,
            total_weight: 0.0,
            matches: vec![Match::default(); corpus.len()],
            threads: vec![ThreadMatch::default(); corpus.threads.len()],
            best: 0.0,
            best_thread: 0.0,
            nearest: Vec::new(),
            seeds: Vec::new(),
            seed_vector: None,
            feedback: HashMap::default(),
            last_session: None,
            candidates: Vec::new(),
        };
        if query.asks(Asked::LastSession) {
            let is_elsewhere = |turn: &&Turn<S>| {
                matches!(turn.voice, Voice::User | Voice::Assistant)
                    && own_turn.is_none_or(|own| own.thread != turn.thread)
            };
            field.last_session =
                corpus.turns.iter().filter(is_elsewhere).max_by_key(|turn| turn.time).map(|turn| turn.thread);
        }
        let horizon = field.horizon;
        let admits = |passage: u32| passage < horizon && admits(corpus.turn_of(passage).source);
        field.weigh_terms();
        let by_words = field.match_words(BY_WORDS.max(breadth), admits);
        field.match_meaning(BY_MEANING.max(breadth), admits);
        let by_meaning = field.nearest.iter().map(|&(passage, _)| passage).collect_vec();
        let by_feedback = field.feed_back(&by_words, &by_meaning);

        let leaders = by_words.iter().take(WITH_NEIGHBOURS).chain(by_meaning.iter().take(WITH_NEIGHBOURS / 2));
        let neighbours = leaders
            .flat_map(|&passage| field.around(corpus.turn_of(passage), 2))
            .flat_map(|turn| turn.passages.clone().take(TURN_REACH));
        let mut candidates =
            neighbours.chain(by_feedback).chain(field.by_date(admits)).chain(field.by_preference()).collect_vec();
        let last_session = field
            .last_session
            .iter()
            .flat_map(|&thread| corpus.turns.iter().rev().filter(move |turn| turn.thread == thread));
        candidates.extend(last_session.take(BY_WORDS).map(|turn| turn.passages.start));
        candidates.extend(field.by_leads(admits));
        candidates.extend(by_words.into_iter().chain(by_meaning));
        candidates.sort_unstable();
        candidates.dedup();
        candidates.retain(|&passage| admits(passage));
        Self { candidates, ..field }
    }

    /// A speaker's name says whose words are wanted, and is not searched for unless it is all there is.
    fn weigh_terms(&mut self) {
        let Self { corpus, query, horizon, .. } = *self;
        let position = |name: &[Term]| query.terms.iter().position(|(term, _)| name.first() == Some(term));
        let is_named = |name: &&Vec<Term>| query.has_all(name) || (name.len() == 2 && query.has_all(&name[..1]));
        let named = corpus
            .speakers
            .iter()
            .map(|(name, _)| name)
            .zip(0..)
            .filter(|(name, _)| is_named(name))
            .sorted_by_key(|(name, _)| position(name));
        let (names, speakers): (Vec<_>, Vec<u32>) = named.unzip();
        let mut wanted =
            query.terms.iter().filter(|(term, _)| !names.iter().any(|name| name.contains(term))).collect_vec();
        if wanted.is_empty() {
            wanted = query.terms.iter().collect();
        }
        self.named = speakers;
        for &(term, weight) in wanted {
            let postings = corpus.index.postings(term, horizon);
            // What the query was widened with can stand in for its own words, and is never missed.
            let own_share = if weight < 1.0 {
                0.0
            } else if term.is_pair() && postings.is_empty() {
                UNKNOWN_PAIR
            } else {
                1.0
            };
            let weight = weight * Index::rarity(postings.len().max(1), horizon.max(20));
            self.total_weight += own_share * weight;
            if let (Some(first), Some(last)) = (postings.first(), postings.last()) {
                self.terms.push(WeightedTerm { term, weight, first: first.passage, last: last.passage });
            }
        }
        if self.terms.len() > MAX_TERMS {
            let least = self.terms.iter().map(|term| term.weight).sorted_by(|a, b| b.total_cmp(a)).nth(MAX_TERMS - 1);
            self.terms.retain(|term| Some(term.weight) >= least);
            self.terms.truncate(MAX_TERMS);
        }
        self.known_weight = self.terms.iter().map(|term| term.weight).sum();
    }

    fn match_words(&mut self, limit: usize, admits: impl Fn(u32) -> bool) -> Vec<u32> {
        let corpus = self.corpus;
        let (strength, mut matched) = (corpus.index.strength(), Vec::new());
        let mean_turns = corpus.turns.len() as f32 / corpus.threads.len() as f32;
        for (bit, &WeightedTerm { term, weight, .. }) in self.terms.iter().enumerate() {
            let postings = corpus.index.postings(term, self.horizon);
            for &posting in postings {
                let found = &mut self.matches[posting.passage as usize];
                if found.terms == 0 {
                    matched.push(posting.passage);
                }
                found.add(bit, weight * strength(posting));
            }
            let mut runs = postings
                .iter()
                .map(|posting| corpus.thread_of[posting.passage as usize])
                .dedup_with_count()
                .collect_vec();
            runs.sort_by_key(|&(_, thread)| thread);
            let counts = runs
                .chunk_by(|a, b| a.1 == b.1)
                .map(|runs| (runs[0].1 as usize, runs.iter().map(|run| run.0).sum::<usize>()));
            let counts = counts.collect_vec();
            let rarity = Index::rarity(counts.len(), corpus.threads.len() as u32);
            for (thread, count) in counts {
                let damping = 0.5 + 0.7 * corpus.threads[thread].turns as f32 / mean_turns;
                self.threads[thread].whole.add(bit, rarity * count as f32 / (count as f32 + damping));
            }
        }
        let best = best_of(
            matched.into_iter().map(|passage| (passage, self.matches[passage as usize].score)).collect(),
            limit,
            admits,
        );
        for &passage in &best {
            let (score, thread) =
                (self.matches[passage as usize].score, &mut self.threads[corpus.turn_of(passage).thread as usize]);
            thread.best = thread.best.max(score);
            self.best = self.best.max(score);
            self.best_thread = self.best_thread.max(thread.whole.score);
        }
        best
    }

    fn match_meaning(&mut self, limit: usize, admits: impl Fn(u32) -> bool) {
        let Some(meaning) = &self.query.meaning else { return };
        self.nearest = self.corpus.vectors.nearest(&meaning.vector, limit, admits);
        for (passage, similarity) in &mut self.nearest {
            *similarity = meaning.closeness(*similarity);
            let thread = &mut self.threads[self.corpus.turn_of(*passage).thread as usize];
            thread.closest = thread.closest.max(*similarity);
        }
    }

    /// The rare words of the best passages find others on the same subject, such as a later mention of the same name.
    fn feed_back(&mut self, by_words: &[u32], by_meaning: &[u32]) -> Vec<u32> {
        let (index, horizon) = (&self.corpus.index, self.horizon);
        let promise = |passage: u32| {
            let closeness = self.closeness(passage).zip(self.nearest.first()).map(|(own, best)| own / best.1.max(0.1));
            self.matches[passage as usize].score / self.best.max(0.1) + 1.5 * closeness.unwrap_or(0.0)
        };
        let leaders = by_words.iter().take(10).chain(by_meaning.iter().take(10)).unique();
        self.seeds = best_of(leaders.map(|&passage| (passage, promise(passage))).collect(), SEEDS, |_| true);
        self.seed_vector = self.seeds.first().and_then(|&seed| self.corpus.vectors.get(seed));

        let mut shared = HashMap::<Term, f32>::default();
        for (&seed, share) in self.seeds.iter().zip([1.0, 0.7, 0.5]) {
            let terms = index.terms(seed);
            terms
                .iter()
                .sorted_unstable()
                .dedup()
                .for_each(|&term| *shared.entry(term).or_default() += share / (terms.len() as f32 + 10.0).sqrt());
        }
        shared.retain(|term, _| !self.query.has_all(&[*term]));
        let weighed = shared.into_iter().filter_map(|(term, share)| {
            let having = index.postings(term, horizon).len();
            (having > 1).then(|| (term, share * Index::rarity(having, horizon).powi(2)))
        });
        let strength = index.strength();
        for (term, weight) in weighed.k_smallest_by(FEEDBACK_TERMS, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0))) {
            for &posting in index.postings(term, horizon).iter().rev().take(BY_WORDS) {
                *self.feedback.entry(posting.passage).or_default() += weight * strength(posting);
            }
        }
        self.feedback.retain(|passage, _| !self.seeds.contains(passage));
        let best = self.feedback.values().copied().fold(f32::MIN_POSITIVE, f32::max);
        self.feedback.values_mut().for_each(|score| *score /= best);
        best_of(self.feedback.iter().map(|(&passage, &score)| (passage, score)).collect(), BY_FEEDBACK, |_| true)
    }

    fn by_date(&self, admits: impl Fn(u32) -> bool) -> Vec<u32> {
        if self.query.dates.is_empty() {
            return Vec::new();
        }
        let mut by_day = HashMap::default();
        let mut is_in_period = |turn: &&Turn<S>| {
            let is_told =
                || self.days_after_period(self.day_of(turn)).is_some_and(|days| (0..=TOLD_WITHIN_DAYS).contains(&days));
            // Zones differ by quarters of an hour, so no day begins inside one.
            *by_day.entry(turn.time.as_second().div_euclid(900)).or_insert_with(is_told)
        };
        let dated =
            self.corpus.turns.iter().filter(|turn| turn.voice != Voice::Tool).filter(&mut is_in_period).map(|turn| {
                let passage = turn.passages.start;
                (passage, self.matches[passage as usize].score + self.corpus.passages[passage as usize].freshness)
            });
        best_of(dated.collect(), BY_DATE, admits)
    }

    fn by_leads(&self, admits: impl Fn(u32) -> bool) -> Vec<u32> {
        let passages = self.leads.sources().flat_map(|source| self.corpus.passages_of(source).take(TURN_REACH));
        let promise = |passage: u32| {
            let turn = self.corpus.turn_of(passage);
            let is_by_the_named = turn.speaker.is_some_and(|speaker| self.named.contains(&speaker));
            (passage, self.matches[passage as usize].score + f32::from(is_by_the_named) * self.best)
        };
        best_of(passages.map(promise).collect(), BY_LEADS, admits)
    }

    /// What someone likes bears on advice to them, though it seldom shares a word with the request.
    fn by_preference(&self) -> impl Iterator<Item = u32> {
        let wanted = if self.query.asks(Asked::ForAdvice) { BY_PREFERENCE } else { 0 };
        let states_one = |&passage: &u32| {
            let traits = &self.corpus.passages[passage as usize].traits;
            [Said::Liking, Said::Aversion, Said::Choice, Said::Rule].into_iter().any(|cue| traits.has(cue))
                && matches!(self.corpus.turn_of(passage).voice, Voice::User | Voice::Fact)
        };
        (0..self.horizon).rev().filter(states_one).take(wanted)
    }

    /// The turn that lies `steps` before (if negative) or after `turn` in its thread.
    pub fn neighbour(&self, turn: &'a Turn<S>, steps: i8) -> Option<&'a Turn<S>> {
        let step = |turn: &Turn<S>| {
            if steps < 0 { turn.before } else { turn.after }.map(|next| &self.corpus.turns[next as usize])
        };
        (0..steps.unsigned_abs()).try_fold(turn, |turn, _| step(turn)).filter(|turn| turn.passages.start < self.horizon)
    }

    pub fn around(&self, turn: &'a Turn<S>, reach: i8) -> impl Iterator<Item = &'a Turn<S>> {
        (-reach..=reach).filter_map(move |steps| self.neighbour(turn, steps))
    }

    pub fn closeness(&self, passage: u32) -> Option<f32> {
        let meaning = self.query.meaning.as_ref()?;
        Some(meaning.closeness(self.corpus.vectors.similarity(passage, &meaning.vector)?))
    }

    pub fn weight_of(&self, terms: u64) -> f32 {
        bits(terms).map(|bit| self.terms[bit].weight).sum()
    }

    pub fn day_of(&self, turn: &Turn<S>) -> Date {
        self.query.zone.to_datetime(turn.time).date()
    }

    /// 0 inside a period that the query names, and otherwise the distance to the nearest, negative before it.
    pub fn days_after_period(&self, day: Date) -> Option<i32> {
        let distance = |period: crate::text::dates::Days| {
            (day - day.clamp(period.first, period.last.max(period.first))).get_days()
        };
        self.query.periods(day).map(distance).min_by_key(|days| days.abs())
    }
}

/// The best `limit` that `admits`, best first. Ties go to the later passage.
fn best_of(mut scored: Vec<(u32, f32)>, limit: usize, admits: impl Fn(u32) -> bool) -> Vec<u32> {
    let best_first = |a: &(u32, f32), b: &(u32, f32)| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0));
    let (mut best, mut rest, mut batch) = (Vec::new(), &mut scored[..], limit);
    // Most queries admit nearly everything, so `admits` is asked only of what would otherwise be chosen.
    while best.len() < limit && !rest.is_empty() {
        if batch < rest.len() {
            rest.select_nth_unstable_by(batch, best_first);
        }
        let (top, others) = rest.split_at_mut(batch.min(rest.len()));
        top.sort_unstable_by(best_first);
        best.extend(
            top.iter().map(|&(passage, _)| passage).filter(|&passage| admits(passage)).take(limit - best.len()),
        );
        (rest, batch) = (others, batch * 4);
    }
    best
}
