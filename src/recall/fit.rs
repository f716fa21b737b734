//! Fits one column of weights, so that a softmax over each question's candidates favours its evidence.

use strum::IntoEnumIterator;

use super::{Signal, Signals, rank::softmax};

const STEPS: i32 = 300;
const LEARNING_RATE: f32 = 0.1;
/// Pulls weights towards 0, which is what makes them hold on data that they were not fitted to.
const DECAY: f32 = 0.002;
/// These keep the weights that they have. Labelled conversations have no tool outputs or importance, and hardly
/// a plan told long before its day. Their questions are spread over time, whereas people mostly want what is current.
const SET_BY_HAND: [Signal; 6] = [
    Signal::ToolOutput,
    Signal::Importance,
    Signal::Recent,
    Signal::LatestRecent,
    Signal::TellsOfThen,
    Signal::LastSession,
];

/// One question.
pub struct Example {
    pub candidates: Vec<Signals>,
    /// For each piece of evidence, the candidates that are passages of it.
    pub evidence: Vec<Vec<usize>>,
    pub weight: f32,
}

pub fn fit(examples: &[Example], current: &Signals) -> Signals {
    let total: f32 = examples.iter().map(|example| example.weight).sum();
    let (mut weights, mut momentum, mut spread) = (Signals::default(), Signals::default(), Signals::default());
    SET_BY_HAND.into_iter().for_each(|signal| weights[signal] = current[signal]);
    for step in 1..=STEPS {
        let mut gradient = Signals::default();
        examples.iter().for_each(|example| example.add_gradient(&weights, example.weight / total, &mut gradient));
        // Adam, with a rate that falls to nothing.
        let rate = LEARNING_RATE * (STEPS - step) as f32 / STEPS as f32;
        for signal in Signal::iter().filter(|signal| !SET_BY_HAND.contains(signal)) {
            let slope = gradient[signal] + DECAY * weights[signal];
            momentum[signal] = 0.9 * momentum[signal] + 0.1 * slope;
            spread[signal] = 0.99 * spread[signal] + 0.01 * slope * slope;
            let scale = (spread[signal] / (1.0 - 0.99_f32.powi(step))).sqrt() + 1e-8;
            weights[signal] -= rate * momentum[signal] / (1.0 - 0.9_f32.powi(step)) / scale;
        }
    }
    weights
}

impl Example {
    /// Of the mean, over the evidence, of minus the log of its chance.
    fn add_gradient(&self, weights: &Signals, share: f32, gradient: &mut Signals) {
        let chances = softmax(self.candidates.iter().map(|signals| signals.dot(weights)).collect());
        let mut pull = chances.clone();
        for passages in &self.evidence {
            let chance: f32 = passages.iter().map(|&passage| chances[passage]).sum();
            passages.iter().for_each(|&passage| {
                pull[passage] -= chances[passage] / chance.max(1e-30) / self.evidence.len() as f32
            });
        }
        for (signals, pull) in self.candidates.iter().zip(pull) {
            gradient.0.iter_mut().zip(&signals.0).for_each(|(slope, value)| *slope += share * pull * value);
        }
    }
}
