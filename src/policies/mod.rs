//! Which policy holds for a request? The policy file: named policies, and the tenants that use them.

mod watched;

use std::{collections::BTreeMap, ops::Range, str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize};
use toml::{Spanned, Table, Value};
pub use watched::{Watched, read};

use crate::prompt::Policy;

const DEFAULT: &str = "default";

#[derive(Debug, Serialize)]
pub struct Policies {
    /// The name of each one's policy.
    tenants: BTreeMap<String, String>,
    policies: BTreeMap<String, Arc<Policy>>,
}

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {key}{problem}")]
pub struct Error {
    line: usize,
    key: String,
    problem: String,
}

impl Error {
    fn at(text: &str, span: Option<Range<usize>>, problem: &str) -> Self {
        let start = text.floor_char_boundary(span.map_or(0, |span| span.start));
        let line = text[..start].matches('\n').count();
        let key = text.lines().nth(line).and_then(|line| line.split('=').next()).unwrap_or_default().trim();
        let key = if key.is_empty() { String::new() } else { format!("{key}: ") };
        Self { line: line + 1, key, problem: problem.trim_end().into() }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "P: Deserialize<'de>")]
struct File<P> {
    #[serde(default)]
    tenants: BTreeMap<String, Spanned<String>>,
    #[serde(default)]
    policies: BTreeMap<String, P>,
}

impl Default for Policies {
    fn default() -> Self {
        Self { tenants: BTreeMap::new(), policies: [(DEFAULT.into(), Arc::default())].into() }
    }
}

impl FromStr for Policies {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let located = |error: toml::de::Error| Error::at(text, error.span(), error.message());
        // Read as it stands first: once it is laid over a preset, nothing knows its line.
        toml::from_str::<File<Policy>>(text).map_err(located)?;
        let file: File<Table> = toml::from_str(text).map_err(located)?;
        let mut all = Self::default();
        for (name, own) in file.policies {
            all.policies.insert(name, Arc::new(completed(own).try_into().map_err(located)?));
        }
        for (tenant, name) in file.tenants {
            if !all.policies.contains_key(name.get_ref()) {
                return Err(Error::at(text, Some(name.span()), "names no policy of this file"));
            }
            all.tenants.insert(tenant, name.into_inner());
        }
        Ok(all)
    }
}

impl Policies {
    pub fn named(&self, name: &str) -> Option<&Arc<Policy>> {
        self.policies.get(name)
    }

    pub fn of_tenant(&self, tenant: &str) -> &Arc<Policy> {
        &self.policies[self.tenants.get(tenant).map_or(DEFAULT, String::as_str)]
    }

    pub fn all(&self) -> impl Iterator<Item = (&String, &Arc<Policy>)> {
        self.policies.iter()
    }
}

/// A policy's own values over those of its preset, over the built-in ones.
fn completed(own: Table) -> Table {
    let mut presets: Table = include_str!("presets.toml").parse().expect("the presets are TOML");
    let mut policy = Table::try_from(Policy::default()).expect("a policy is a table");
    if let Some(Value::Table(preset)) = own.get("preset").and_then(|name| presets.remove(name.as_str()?)) {
        overlay(&mut policy, preset);
    }
    overlay(&mut policy, own);
    policy
}

fn overlay(base: &mut Table, over: Table) {
    for (key, value) in over {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(base)), Value::Table(over)) => overlay(base, over),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}
