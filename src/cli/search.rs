//! `memcar search`: finds what a user's memory and documents hold about some words.

use anyhow::Context;
use itertools::Itertools;
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use super::client::{Lookup, Target, answer};
use super::{show, stdio};
use crate::api::time::to_wire;
use crate::pb::{Corpus, Role, SearchFilter, SearchRequest};

#[derive(clap::Args)]
pub struct Args {
    /// The words to look for
    #[arg(required = true)]
    query: Vec<String>,
    /// The most hits to print
    #[arg(long, env = "MEMCAR_LIMIT", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    /// Print what each signal added to a hit's score
    #[arg(long, env = "MEMCAR_EXPLAIN", value_parser = clap::builder::BoolishValueParser::new())]
    explain: bool,
    #[command(flatten)]
    lookup: Lookup,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    filters: Filters,
}

// These have no variables, so that one set for another command, such as MEMCAR_SESSION, cannot hide hits.
#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
struct Filters {
    /// Only from this session; may be repeated
    #[arg(long)]
    session: Vec<String>,
    /// Only with this role; may be repeated
    #[arg(long, value_parser = ["user", "assistant", "tool"])]
    role: Vec<String>,
    /// Only from this day or time on
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    /// Only from before this day or time
    #[arg(long, value_name = "TIME")]
    before: Option<String>,
    /// Only with this source; may be repeated
    #[arg(long)]
    source: Vec<String>,
    /// Only with this metadata; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    metadata: Vec<(String, String)>,
    /// Only from this corpus
    #[arg(long, value_parser = ["conversation", "documents"])]
    only: Option<String>,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let zone = args.lookup.time_zone.as_deref().map(crate::api::time::zone).transpose();
    let zone =
        zone.ok().context("--time-zone takes an IANA name or an offset such as +08:00")?.unwrap_or(TimeZone::UTC);
    let request = SearchRequest {
        scope: Some(args.target.user()),
        query: args.query.join(" "),
        limit: args.limit,
        time_zone: args.lookup.time_zone.unwrap_or_default(),
        collections: args.lookup.collections,
        filter: Some(args.filters.into_wire(&zone)?),
        explain: args.explain,
        ..SearchRequest::default()
    };
    let hits = answer(args.target.connect().await?.search(request).await)?.hits;
    if hits.is_empty() {
        eprintln!("Nothing found for user {:?}.", args.target.user().user_id);
    }
    stdio::print(&hits.iter().map(|hit| show::hit(hit, &zone)).join("\n"))
}

impl Filters {
    fn into_wire(self, zone: &TimeZone) -> anyhow::Result<SearchFilter> {
        let role = |name: &String| Role::from_str_name(&format!("ROLE_{}", name.to_uppercase()));
        let corpus = |name: String| Corpus::from_str_name(&format!("CORPUS_{}", name.to_uppercase()));
        Ok(SearchFilter {
            session_ids: self.session,
            roles: self.role.iter().filter_map(role).map(i32::from).collect(),
            start_time: self.since.map(|text| time(&text, zone)).transpose()?,
            end_time: self.before.map(|text| time(&text, zone)).transpose()?,
            sources: self.source,
            metadata: self.metadata.into_iter().collect(),
            corpus: self.only.and_then(corpus).unwrap_or_default().into(),
        })
    }
}

fn time(text: &str, zone: &TimeZone) -> anyhow::Result<prost_types::Timestamp> {
    let time = text.parse::<Timestamp>().or_else(|_| zone.to_timestamp(text.parse::<DateTime>()?));
    time.ok().map(to_wire).with_context(|| format!("{text:?} is not a time such as 2024-05-24 or 2024-05-24T09:30:00Z"))
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.to_owned(), value.to_owned())).ok_or("expected KEY=VALUE")
}
