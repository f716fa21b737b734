//! Puts the candidates of one or more corpora in one order.

use super::{
    Column, Corpus, Leads, Query, Signal, Signals, Span, Weights, candidates::Field, corpus::Voice, signals::Best,
    traits::Traits,
};
use jiff::Timestamp;
use strum::IntoEnumIterator;

/// Closer than this, a passage is about the query even if they share no word.
const RELATED: f32 = 0.4;
/// Some passage of any large corpus is this close by chance.
const UNRELATED: f32 = 0.2;
/// How plainly a passage bears on a query by being of the period asked about, or a preference when advice is asked.
const DATE_STRENGTH: f32 = 0.25;
const PREFERENCE_STRENGTH: f32 = 0.3;
/// By naming an entity of the query, in whichever of its names.
const ENTITY_STRENGTH: f32 = 0.3;
/// An allergy or a dislike matters as soon as it shares a word with the turn.
const WARNING_COVERAGE: f32 = 0.15;
/// Where the leading passages of documents have a relevance of one half.
const ENOUGH_COVERAGE: f32 = 0.48;
const ENOUGH_MEANING: f32 = 0.47;
/// The more passages there are, the closer the nearest comes by chance. This is for each factor of e.
const CLOSER_BY_CHANCE: f32 = 0.03;
/// In log-odds. However sure the best passage is, one far behind it is not wanted.
const HIGHEST_LEVEL: f32 = 2.5;
const LEADERS: usize = 5;

#[derive(Debug)]
pub struct Ranked<'a, S> {
    /// The position of its corpus among those searched.
    pub corpus: usize,
    pub source: S,
    pub span: Span,
    pub voice: Voice,
    pub time: Timestamp,
    /// The weighted sum of `signals`.
    pub log_odds: f32,
    pub signals: Box<Signals>,
    pub column: Column,
    pub traits: &'a Traits,
}

impl<S> Ranked<'_, S> {
    /// How plainly the passage bears on the query, from 0 to about 1, whatever other passages do.
    pub fn strength(&self) -> f32 {
        let signals = &self.signals;
        let is_a_preference =
            [Signal::AdviceLiking, Signal::AdviceAversion, Signal::AdviceRule].iter().any(|&it| signals[it] > 0.0);
        let is_a_warning = signals[Signal::Aversion] > 0.0 && signals[Signal::Coverage] >= WARNING_COVERAGE;
        let by_kind = if is_a_warning {
            1.0
        } else if is_a_preference {
            PREFERENCE_STRENGTH
        } else {
            signals[Signal::LastSession].max(signals[Signal::NamesEntity] * ENTITY_STRENGTH)
        };
        let by_date = signals[Signal::SaidThen].max(signals[Signal::TellsOfThen]) * DATE_STRENGTH;
        let by_meaning = (signals[Signal::Meaning] - UNRELATED) / (1.0 - UNRELATED);
        signals[Signal::Coverage].max(by_meaning).max(by_date).max(by_kind)
    }

    /// What each signal adds to `log_odds`, if anything.
    pub fn explain(&self, weights: &Weights) -> impl Iterator<Item = (Signal, f32)> {
        let weights = &weights[self.column];
        Signal::iter().map(|signal| (signal, self.signals[signal] * weights[signal])).filter(|&(_, added)| added != 0.0)
    }

    /// Whether the passage matches by itself, and not only through its neighbours or its kind.
    pub fn matches(&self) -> bool {
        let has = |signal| self.signals[signal] > 0.0;
        has(Signal::Words)
            || has(Signal::NamesEntity)
            || has(Signal::SaidThen)
            || has(Signal::TellsOfThen)
            || self.signals[Signal::Meaning] >= RELATED
    }
}

/// Best first; ties go to the later source. See [`Field::survey`] for `asker` and `breadth`.
pub fn rank<'a, S: Copy + Ord>(
    corpora: &[&'a Corpus<S>],
    query: &Query,
    leads: &Leads<S>,
    weights: &Weights,
    asker: Option<S>,
    breadth: usize,
    admits: &dyn Fn(usize, S) -> bool,
) -> Vec<Ranked<'a, S>> {
    let survey = |(at, corpus): (usize, &&'a Corpus<S>)| {
        (at, Field::survey(corpus, query, leads, asker, breadth, &|source| admits(at, source)))
    };
    let fields: Vec<_> = corpora.iter().enumerate().filter(|(_, corpus)| corpus.len() > 0).map(survey).collect();
    let closest = fields.iter().filter_map(|(_, field)| Some(field.nearest.first()?.1)).reduce(f32::max);
    let best = Best {
        words: fields.iter().map(|(_, field)| field.best).fold(0.1, f32::max),
        closeness: closest.unwrap_or(0.0).max(RELATED),
    };
    let mut ranked = Vec::new();
    for (at, field) in &fields {
        let corpus = corpora[*at];
        ranked.extend(field.candidates.iter().map(|&number| {
            let (passage, turn) = (&corpus.passages[number as usize], corpus.turn_of(number));
            let (signals, column) = (field.describe(number, best), Column::of(turn.voice, closest.is_some()));
            Ranked {
                corpus: *at,
                source: turn.source,
                span: passage.span.clone(),
                voice: turn.voice,
                time: turn.time,
                log_odds: signals.dot(&weights[column]),
                signals: Box::new(signals),
                column,
                traits: &passage.traits,
            }
        }));
    }
    ranked.sort_by(|a, b| b.log_odds.total_cmp(&a.log_odds).then(b.source.cmp(&a.source)));
    ranked
}

/// For each of `ranked`, the chance that it is the one passage wanted.
pub fn chances<'r, 'a: 'r, S: 'r>(ranked: impl IntoIterator<Item = &'r Ranked<'a, S>>) -> Vec<f32> {
    softmax(ranked.into_iter().map(|it| it.log_odds).collect())
}

/// For each of `ranked`, from 0 to 1. Some passage is always the best, however little any has to do with the query.
/// So the level comes from how well the leaders match on their own, and the rest fall away from there by their scores.
pub fn relevances<S>(ranked: &[Ranked<S>], searched: usize) -> Vec<f32> {
    let enough_meaning = ENOUGH_MEANING + CLOSER_BY_CHANCE * (searched as f32).ln();
    let support = |it: &Ranked<S>| {
        let by_words = it.signals[Signal::Coverage] - ENOUGH_COVERAGE;
        let by_meaning = it.signals[Signal::Meaning] - enough_meaning;
        // Nearly every word of the query is enough, whatever the model makes of it.
        if it.column == Column::DocumentMeaning { (by_meaning + by_words / 5.0).max(by_words - 0.4) } else { by_words }
    };
    let level = (ranked.iter().take(LEADERS).map(support).fold(-1.0, f32::max) * 20.0).min(HIGHEST_LEVEL);
    ranked.iter().map(|it| 1.0 / (1.0 + ((ranked[0].log_odds - it.log_odds) / 2.0 - level).exp())).collect()
}

pub(super) fn softmax(log_odds: Vec<f32>) -> Vec<f32> {
    let most = log_odds.iter().copied().fold(f32::MIN, f32::max);
    let odds: Vec<_> = log_odds.into_iter().map(|it| (it - most).exp()).collect();
    let total: f32 = odds.iter().sum();
    odds.into_iter().map(|it| it / total).collect()
}
