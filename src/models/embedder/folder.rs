//! Reads a model's folder, as sentence-transformers and the ONNX exports on Hugging Face lay it out.

use std::{
    fs::{self, File},
    io::ErrorKind,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};
use itertools::Itertools;
use serde_json::Value;

use crate::text::Digest;

/// Longer texts cost far more and say little more.
const MAX_TOKENS: usize = 256;
const MIN_TOKENS: usize = 8;
/// Where the network may be, the fastest first.
const NETWORKS: [&str; 4] = ["model_quantized.onnx", "onnx/model_quantized.onnx", "model.onnx", "onnx/model.onnx"];

/// How the vectors of the tokens become one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pooling {
    Mean = 0,
    First = 1,
    Last = 2,
    Max = 3,
}

pub struct Folder {
    pub network: PathBuf,
    pub tokenizer: String,
    pub recipe: Recipe,
    /// Whether the model has layers after the pooling, which the network then has to hold.
    pub has_dense_layers: bool,
}

/// All that decides a text's vector, beside the tokenizer and the network.
pub struct Recipe {
    pub pooling: Pooling,
    pub pools_prefix: bool,
    pub query_prefix: String,
    pub passage_prefix: String,
    pub lowercase: bool,
    pub max_tokens: usize,
}

impl Folder {
    pub fn read(folder: &Path) -> anyhow::Result<Self> {
        let modules = json(folder, "modules.json")?;
        let mut kinds = modules.as_array().into_iter().flatten().filter_map(|module| module["type"].as_str());
        Ok(Self {
            network: network(folder)?,
            tokenizer: fs::read_to_string(folder.join("tokenizer.json")).context("cannot read tokenizer.json")?,
            recipe: Recipe::read(folder)?,
            has_dense_layers: kinds.any(|kind| kind.ends_with("Dense")),
        })
    }

    /// The same wherever the folder is. The query's prefix is left out, since no stored vector depends on it.
    pub fn id(&self) -> anyhow::Result<u64> {
        let mut network = blake3::Hasher::new();
        let weights = [self.network.with_extension("onnx_data"), self.network.with_added_extension("data")];
        for file in [&self.network].into_iter().chain(weights.iter().filter(|file| file.exists())) {
            network.update_reader(File::open(file)?)?;
        }
        let recipe = &self.recipe;
        let fields: [&[u8]; _] = [
            &<[u8; 32]>::from(network.finalize()),
            self.tokenizer.as_bytes(),
            recipe.passage_prefix.as_bytes(),
            &[recipe.pooling as u8, recipe.pools_prefix.into(), recipe.lowercase.into()],
            &(recipe.max_tokens as u64).to_le_bytes(),
        ];
        Ok(Digest::of(fields).short().into())
    }
}

impl Recipe {
    fn read(folder: &Path) -> anyhow::Result<Self> {
        let pooler = json(folder, "1_Pooling/config.json")?;
        let encoder = json(folder, "sentence_bert_config.json")?;
        let tokenizer = json(folder, "tokenizer_config.json")?;
        let model = json(folder, "config_sentence_transformers.json")?;
        let prefix = |names: &[&str]| {
            let names = names.iter().copied().chain(model["default_prompt_name"].as_str());
            names.filter_map(|name| model["prompts"][name].as_str()).find(|text| !text.is_empty()).unwrap_or("").into()
        };
        let max_tokens = encoder["max_seq_length"].as_u64().or(tokenizer["model_max_length"].as_u64());
        Ok(Self {
            pooling: pooling(&pooler)?,
            pools_prefix: pooler["include_prompt"] != false,
            query_prefix: prefix(&["query"]),
            passage_prefix: prefix(&["document", "passage", "corpus"]),
            lowercase: encoder["do_lower_case"] == true,
            max_tokens: max_tokens.map_or(MAX_TOKENS, |tokens| (tokens as usize).clamp(MIN_TOKENS, MAX_TOKENS)),
        })
    }
}

/// The mode is given by name, or in older files as one flag for each.
fn pooling(config: &Value) -> anyhow::Result<Pooling> {
    let flags = config.as_object().into_iter().flatten().filter(|(_, set)| **set == true);
    let flagged = flags.filter_map(|(flag, _)| flag.strip_prefix("pooling_mode_"));
    let named = &config["pooling_mode"];
    let named = named.as_array().into_iter().flatten().chain([named]).filter_map(Value::as_str);
    Ok(match named.chain(flagged).collect_vec()[..] {
        // The two means differ only in length.
        [] | ["mean" | "mean_tokens" | "mean_sqrt_len_tokens"] => Pooling::Mean,
        ["cls" | "cls_token"] => Pooling::First,
        ["lasttoken"] => Pooling::Last,
        ["max" | "max_tokens"] => Pooling::Max,
        ref modes => bail!("pooling by {} is not supported", modes.join(" and ")),
    })
}

fn network(folder: &Path) -> anyhow::Result<PathBuf> {
    let only_one = || {
        let files = [folder.into(), folder.join("onnx")].into_iter().flat_map(fs::read_dir).flatten().flatten();
        files.map(|file| file.path()).filter(|file| file.extension().is_some_and(|it| it == "onnx")).exactly_one().ok()
    };
    let known = NETWORKS.iter().map(|name| folder.join(name)).find(|file| file.is_file());
    known.or_else(only_one).context("the folder needs a model.onnx, or just one .onnx file")
}

/// Null if there is no such file.
fn json(folder: &Path, name: &str) -> anyhow::Result<Value> {
    match fs::read(folder.join(name)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Value::Null),
        bytes => {
            bytes.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)).with_context(|| format!("cannot read {name}"))
        }
    }
}
