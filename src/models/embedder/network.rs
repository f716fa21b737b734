//! From one text to its vector, by a tokenizer and an ONNX network.
//!
//! Texts are never batched: an int8 network scales its activations by the whole batch, so a text's vector would depend
//! on its neighbours.

use std::{path::Path, sync::Arc};

use anyhow::{Context, anyhow, bail, ensure};
use rten::{ModelOptions, NodeId, RunOptions, ThreadPool};
use rten_tensor::{Tensor, prelude::*};
use tokenizers::{EncodeOptions, Tokenizer, TruncationParams};

use super::{
    Role,
    folder::{Folder, Pooling, Recipe},
};
use crate::{recall::vectors::Vector, text::clip};

/// More than the longest input takes, and a bound on the tokenizer's work.
const MAX_BYTES: usize = 4_096;

pub struct Network {
    pub id: u64,
    tokenizer: Tokenizer,
    model: rten::Model,
    inputs: Vec<(NodeId, Input)>,
    output: NodeId,
    recipe: Recipe,
}

#[derive(Clone, Copy)]
enum Input {
    Tokens,
    Positions,
    Constant(i32),
}

impl Network {
    pub fn load(folder: &Path) -> anyhow::Result<Self> {
        let folder = Folder::read(folder)?;
        let tokenizer =
            tokenizers::from_str(&folder.tokenizer).map_err(|error| anyhow!("cannot load tokenizer.json: {error}"))?;
        let model = ModelOptions::with_all_ops().prepack_weights(true).load_file(&folder.network);
        let model = model.map_err(|error| anyhow!("cannot load {}: {error}", folder.network.display()))?;
        let inputs = model.input_ids().iter().map(|&node| Ok((node, input(&model, node)?)));
        let inputs = inputs.collect::<anyhow::Result<_>>()?;
        let pooled = model.find_node("sentence_embedding");
        ensure!(pooled.is_some() || !folder.has_dense_layers, "the ONNX file lacks the model's Dense layers");
        let output = pooled.or(model.output_ids().first().copied()).context("the network has no output")?;
        Ok(Self { id: folder.id()?, tokenizer, model, inputs, output, recipe: folder.recipe })
    }

    pub fn embed(&self, text: &str, role: Role, threads: &Arc<ThreadPool>) -> anyhow::Result<Vector> {
        let prefix = match role {
            Role::Query => &self.recipe.query_prefix,
            Role::Passage => &self.recipe.passage_prefix,
        };
        let tokens = self.tokens(&format!("{prefix}{}", clip(text, MAX_BYTES)))?;
        let output = self.run(&tokens, threads)?;
        let floats = match *output.shape() {
            [1, _] => output.into_data(),
            [1, _, width] if width > 0 => {
                // Tokenized alone, the prefix ends in a closing token that the whole text does not have there.
                let pooled_whole = self.recipe.pools_prefix || prefix.is_empty();
                let skipped = if pooled_whole { 0 } else { self.tokens(prefix)?.len().saturating_sub(1) };
                pool(self.recipe.pooling, &output.into_data(), width, skipped)
            }
            _ => bail!("the network's output is neither a vector nor one for each token"),
        };
        Vector::from_floats(&floats).context("the network's output is zero or not a number")
    }

    /// The padding and truncation that tokenizer.json asks for were set for training.
    fn tokens(&self, text: &str) -> anyhow::Result<Vec<u32>> {
        let options =
            EncodeOptions::default().without_padding().with_truncation(TruncationParams::new(self.recipe.max_tokens));
        let text = if self.recipe.lowercase { &text.to_lowercase() } else { text };
        let encodings = self.tokenizer.encode(text, &options).wait().ok();
        Ok(encodings.as_deref().and_then(<[_]>::first).context("the tokenizer failed")?.ids().into())
    }

    fn run(&self, tokens: &[u32], threads: &Arc<ThreadPool>) -> anyhow::Result<Tensor<f32>> {
        let inputs = self.inputs.iter().map(|&(node, input)| {
            let values: Vec<i32> = match input {
                Input::Tokens => tokens.iter().map(|token| token.cast_signed()).collect(),
                Input::Positions => (0..).take(tokens.len()).collect(),
                Input::Constant(value) => vec![value; tokens.len()],
            };
            (node, Tensor::from_data(&[1, tokens.len()], values).into())
        });
        let options = RunOptions::default().with_thread_pool(Some(threads.clone()));
        let [output] = self.model.run_n(inputs.collect(), [self.output], Some(options))?;
        Ok(output.try_into()?)
    }
}

fn input(model: &rten::Model, node: NodeId) -> anyhow::Result<Input> {
    Ok(match model.node_info(node).and_then(|node| node.name()).unwrap_or_default() {
        "input_ids" => Input::Tokens,
        "position_ids" => Input::Positions,
        "attention_mask" => Input::Constant(1),
        "token_type_ids" => Input::Constant(0),
        name => bail!("the network has an unknown input, {name}"),
    })
}

/// The mean is left as a sum, since only the direction is kept.
pub fn pool(pooling: Pooling, states: &[f32], width: usize, skipped: usize) -> Vec<f32> {
    let mut tokens = states.chunks_exact(width);
    let fold = |merge: fn(f32, f32) -> f32| {
        let tokens = tokens.clone().skip(skipped).map(<[f32]>::to_vec);
        tokens.reduce(|all, token| all.into_iter().zip(token).map(|(a, b)| merge(a, b)).collect())
    };
    let pooled = match pooling {
        Pooling::Mean => fold(|a, b| a + b),
        Pooling::Max => fold(f32::max),
        Pooling::First => tokens.next().map(Vec::from),
        Pooling::Last => tokens.next_back().map(Vec::from),
    };
    pooled.unwrap_or_default()
}
