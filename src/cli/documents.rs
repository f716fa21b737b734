//! `memcar documents`: fills, lists and empties collections of reference documents.

pub mod files;

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use itertools::Itertools;

use super::client::{Client, Target, answer, batches};
use super::show::{self, count};
use super::stdio;
use crate::pb::{
    Collection, DeleteDocumentsRequest, ListCollectionsRequest, ListDocumentsRequest, PutDocumentsRequest,
    PutSynonymsRequest, Scope, Synonyms,
};

const DEFAULT_COLLECTION: &str = "default";

#[derive(clap::Subcommand)]
enum Action {
    /// Store Markdown, text and HTML files, each in place of any earlier version
    Add {
        /// Files, or folders to take them from
        #[arg(required = true)]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        place: Place,
    },
    /// List a collection's documents or, without --collection, the collections
    List {
        #[command(flatten)]
        place: Place,
    },
    /// Erase documents
    Delete {
        /// Their ids, as `list` prints them
        #[arg(required_unless_present = "all")]
        ids: Vec<String>,
        /// Erase the whole collection, with its synonyms
        #[arg(long, conflicts_with = "ids")]
        all: bool,
        #[command(flatten)]
        place: Place,
    },
    /// Replace a collection's synonyms
    Synonyms {
        /// On each line, phrases that mean the same, parted by commas; - is standard input
        file: PathBuf,
        #[command(flatten)]
        place: Place,
    },
}

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

/// One collection on one server.
#[derive(clap::Args)]
struct Place {
    /// The collection, if not the one named "default"
    #[arg(long, env = "MEMCAR_COLLECTION")]
    collection: Option<String>,
    /// Use the collection that the whole tenant shares, not the user's own
    #[arg(long, env = "MEMCAR_SHARED", value_parser = clap::builder::BoolishValueParser::new())]
    shared: bool,
    #[command(flatten)]
    target: Target,
}

impl Place {
    fn name(&self) -> &str {
        self.collection.as_deref().unwrap_or(DEFAULT_COLLECTION)
    }

    fn collection(&self) -> Option<Collection> {
        Some(Collection { name: self.name().to_owned(), shared: self.shared })
    }

    fn scope(&self) -> Option<Scope> {
        Some(self.target.user())
    }

    fn in_words(&self) -> String {
        if self.shared {
            format!("the shared collection {:?}", self.name())
        } else {
            format!("the collection {:?} of user {:?}", self.name(), self.target.user().user_id)
        }
    }
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    match args.action {
        Action::Add { paths, place } => add(&paths, &place).await,
        Action::List { place } if place.collection.is_none() => list_collections(&place).await,
        Action::List { place } => list_documents(&place).await,
        Action::Delete { ids, all, place } => delete(ids, all, &place).await,
        Action::Synonyms { file, place } => put_synonyms(&file, &place).await,
    }
}

/// A file that cannot be read fails the command, but only after the others have been stored.
async fn add(paths: &[PathBuf], place: &Place) -> anyhow::Result<()> {
    let (files, mut failures) = files::find(paths)?;
    let mut client = place.target.connect().await?;
    let bar = show::progress_bar(files.len(), "files")?;
    let (mut sent, mut stored, mut passages) = (0, 0, 0);
    for batch in batches(&files, files::File::request_bytes) {
        let (documents, unread): (Vec<_>, Vec<_>) = batch.iter().map(files::File::read).partition_result();
        failures.extend(unread);
        if !documents.is_empty() {
            sent += documents.len();
            let (scope, collection) = (place.scope(), place.collection());
            let request = PutDocumentsRequest { scope, collection, documents, ..Default::default() };
            let put =
                answer(client.put_documents(request).await).context("adding stopped; running it again resumes")?;
            stored += put.stored_count as usize;
            passages += put.passage_count as usize;
        }
        bar.inc(batch.len() as u64);
    }
    drop(bar);

    let mut report =
        format!("Stored {} with {} in {}", count(stored, "document"), count(passages, "passage"), place.in_words());
    if stored < sent {
        report += &format!("; {} unchanged", sent - stored);
    }
    stdio::print(&format!("{report}.\nA prompt draws on it with --collection {:?}.\n", place.name()))?;
    let reasons = failures.iter().map(|failure| format!("\n  {failure:#}")).join("");
    ensure!(failures.is_empty(), "left out {}:{reasons}", count(failures.len(), "file"));
    Ok(())
}

async fn list_collections(place: &Place) -> anyhow::Result<()> {
    let mut client = place.target.connect().await?;
    let scope = Scope {
        user_id: if place.shared { String::new() } else { place.target.user().user_id },
        ..place.target.user()
    };
    let nothing = format!("No collections for user {:?}.", place.target.user().user_id);
    print_pages(&mut client, &nothing, async |client, page_token| {
        let request = ListCollectionsRequest { scope: Some(scope.clone()), page_token };
        let page = answer(client.list_collections(request).await)?;
        Ok((page.collections.iter().map(show::collection).collect(), page.next_page_token))
    })
    .await
}

async fn list_documents(place: &Place) -> anyhow::Result<()> {
    let mut client = place.target.connect().await?;
    print_pages(&mut client, &format!("No documents in {}.", place.in_words()), async |client, page_token| {
        let (scope, collection) = (place.scope(), place.collection());
        let request = ListDocumentsRequest { scope, collection, page_token, ..Default::default() };
        let page = answer(client.list_documents(request).await)?;
        Ok((page.documents.iter().map(show::document).collect(), page.next_page_token))
    })
    .await
}

/// `page` turns a page token into text and the next token.
async fn print_pages(
    client: &mut Client,
    nothing: &str,
    page: impl AsyncFn(&mut Client, String) -> anyhow::Result<(String, String)>,
) -> anyhow::Result<()> {
    let (mut text, mut token) = page(client, String::new()).await?;
    if text.is_empty() {
        eprintln!("{nothing}");
    }
    while !token.is_empty() {
        stdio::print(&text)?;
        (text, token) = page(client, token).await?;
    }
    stdio::print(&text)
}

async fn delete(document_ids: Vec<String>, all: bool, place: &Place) -> anyhow::Result<()> {
    let (scope, collection) = (place.scope(), place.collection());
    let request = DeleteDocumentsRequest { scope, collection, document_ids, all, ..Default::default() };
    let erased = answer(place.target.connect().await?.delete_documents(request).await)?.document_count;
    stdio::print(&format!("Erased {} from {}.\n", count(erased as usize, "document"), place.in_words()))
}

async fn put_synonyms(file: &Path, place: &Place) -> anyhow::Result<()> {
    let synonyms = parse_synonyms(&stdio::read_text(file)?)?;
    let report = format!("Stored {} of synonyms in {}.\n", count(synonyms.len(), "list"), place.in_words());
    let (scope, collection) = (place.scope(), place.collection());
    let request = PutSynonymsRequest { scope, collection, synonyms, ..Default::default() };
    answer(place.target.connect().await?.put_synonyms(request).await)?;
    stdio::print(&report)
}

fn parse_synonyms(text: &str) -> anyhow::Result<Vec<Synonyms>> {
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..);
    let lists = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#')).map(|(line, number)| {
        let phrases = line.split([',', '，', '、']).map(str::trim).filter(|phrase| !phrase.is_empty());
        let phrases = phrases.map(str::to_owned).collect_vec();
        ensure!(phrases.len() >= 2, "line {number} needs two phrases or more, parted by commas");
        Ok(Synonyms { phrases })
    });
    lists.collect()
}
