//! `memcar export`, `restore`, `purge` and `verify`: the commands on a store as a whole.

use std::{
    fs::File,
    io::{self, Read, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, ensure};
use tokio::{sync::mpsc, task::spawn_blocking};
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::sync::CancellationToken;

use super::{
    client::{Server, answer, explained},
    serve::DataDir,
    show::count,
    stdio,
};
use crate::{
    journal::{self, Embedded, Journal, Settings},
    pb::{ExportMemoryRequest, ImportMemoryRequest, PurgeRequest, Scope, export_memory_request::Extent},
    session::Revision,
};

const PIECE_BYTES: u64 = 1 << 20;

#[derive(clap::Args)]
pub struct Export {
    /// Where to write; - is standard output
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Only this tenant, or the tenant of --user [default: all of them, or the default one with --user]
    #[arg(long)]
    tenant: Option<String>,
    /// Only this user
    #[arg(long)]
    user: Option<String>,
    #[command(flatten)]
    server: Server,
}

#[derive(clap::Args)]
pub struct Restore {
    /// What `memcar export` wrote; - is standard input
    file: PathBuf,
    /// The tenant of --user, if not the default one
    #[arg(long, requires = "user")]
    tenant: Option<String>,
    /// Store the file's one user under this id
    #[arg(long)]
    user: Option<String>,
    #[command(flatten)]
    server: Server,
}

fn scope(tenant: Option<String>, user_id: String) -> Scope {
    Scope { tenant: tenant.unwrap_or_default(), user_id, session_id: String::new() }
}

pub async fn export(args: Export) -> anyhow::Result<()> {
    let extent = match (args.tenant, args.user) {
        (tenant, Some(user)) => Extent::Scope(scope(tenant, user)),
        (Some(tenant), None) => Extent::Tenant(tenant),
        (None, None) => Extent::All(true),
    };
    let request = ExportMemoryRequest { extent: Some(extent) };
    let mut pieces = answer(args.server.connect().await?.export_memory(request).await)?;
    let mut copy_to = async |out: &mut dyn Write| {
        while let Some(piece) = pieces.message().await.map_err(explained)? {
            out.write_all(&piece.data)?;
        }
        anyhow::Ok(out.flush()?)
    };
    if args.file == Path::new("-") {
        return copy_to(&mut io::stdout()).await;
    }
    let cannot_write = || format!("cannot write {}", args.file.display());
    // A pipe or a device is written to, never replaced.
    if args.file.metadata().is_ok_and(|existing| !existing.is_file()) {
        return copy_to(&mut File::create(&args.file).with_context(cannot_write)?).await;
    }
    // A failed export must not take the place of a good one. The file is private to its owner, like the store.
    let path = args.file.canonicalize().or_else(|_| std::path::absolute(&args.file))?;
    let mut file = tempfile::NamedTempFile::new_in(path.with_file_name("")).with_context(cannot_write)?;
    copy_to(&mut file).await?;
    file.as_file().sync_all()?;
    file.persist(path).map(drop).with_context(cannot_write)
}

pub async fn restore(args: Restore) -> anyhow::Result<()> {
    let cannot_read = || format!("cannot read {}", args.file.display());
    let mut input: Box<dyn Read + Send> = if args.file == Path::new("-") {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(&args.file).with_context(cannot_read)?)
    };
    let mut client = args.server.connect().await?;
    let mut scope = args.user.map(|user| scope(args.tenant, user));
    let (sender, receiver) = mpsc::channel(2);
    let reading = spawn_blocking(move || -> io::Result<()> {
        loop {
            let mut data = Vec::new();
            let is_at_end = input.by_ref().take(PIECE_BYTES).read_to_end(&mut data)? == 0;
            if is_at_end || sender.blocking_send(ImportMemoryRequest { data, scope: scope.take() }).is_err() {
                return Ok(());
            }
        }
    });
    let imported = client.import_memory(ReceiverStream::new(receiver)).await;
    if reading.is_finished() {
        reading.await?.with_context(cannot_read)?;
    }
    let counts = answer(imported)?;
    let stored = count(counts.imported_count as usize, "user");
    stdio::print(&format!("Restored {stored}; {} there already.\n", counts.skipped_count))
}

pub async fn purge(server: Server) -> anyhow::Result<()> {
    answer(server.connect().await?.purge(PurgeRequest {}).await)?;
    stdio::print("Nothing that was deleted is left in the store's files.\n")
}

pub fn verify(data_dir: DataDir) -> anyhow::Result<()> {
    let directory = data_dir.path()?;
    ensure!(Embedded::is_at(&directory), "{} is not a memcar data directory", directory.display());
    let settings = Settings { directory: directory.clone(), min_free_bytes: 0, purge_delay: Duration::MAX };
    let store = Embedded::open(&settings, CancellationToken::new())
        .with_context(|| format!("cannot open the data directory {}", directory.display()))?;
    let (mut users, mut records, mut damaged, mut last) = (0, 0, 0, None);
    while let Some(key) = store.next_user(last.as_ref())? {
        let mut check = || {
            let journal = store.read(&key, Revision::default())?;
            records += journal.len();
            anyhow::Ok(journal::check(&journal, |digest| store.blob(&key, digest))?)
        };
        if let Err(flaw) = check() {
            stdio::print(&format!("tenant {:?}, user {:?}: {flaw}\n", key.tenant, key.user))?;
            damaged += 1;
        }
        users += 1;
        last = Some(key);
    }
    ensure!(damaged == 0, "the memory of {damaged} of {} is damaged", count(users, "user"));
    stdio::print(&format!(
        "{} is whole: {} of {}.\n",
        directory.display(),
        count(records, "record"),
        count(users, "user")
    ))
}
