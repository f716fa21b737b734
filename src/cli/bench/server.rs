//! The server under test, on a temporary directory.

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
    time::Duration,
};

use anyhow::{Context, bail};
use serde_json::Value;
use tempfile::TempDir;
use tokio::task::block_in_place;
use walkdir::WalkDir;

use super::{caller::Caller, timing::timed};
use crate::cli::stdio;

pub struct Server {
    pub caller: Caller,
    process: Process,
    flags: Vec<String>,
    directory: TempDir,
}

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Server {
    pub async fn start(flags: &[String]) -> anyhow::Result<Self> {
        let directory = tempfile::tempdir()?;
        let (process, address) = block_in_place(|| serve(directory.path(), flags))?;
        Ok(Self { caller: Caller::connect(&address).await?, process, flags: flags.into(), directory })
    }

    /// Kills it, and returns how long it took to serve again.
    pub async fn restart(&mut self) -> anyhow::Result<Duration> {
        self.restart_with(self.flags.clone()).await
    }

    /// Until the next restart.
    pub async fn restart_with_embedder(&mut self, url: &str) -> anyhow::Result<Duration> {
        let (mut own, mut flags) = (self.flags.iter(), vec![format!("--embedder={url}")]);
        while let Some(flag) = own.next() {
            if !flag.starts_with("--embedder") {
                flags.push(flag.clone());
            } else if !flag.contains('=') {
                own.next();
            }
        }
        self.restart_with(flags).await
    }

    async fn restart_with(&mut self, flags: Vec<String>) -> anyhow::Result<Duration> {
        self.process.0.kill().and_then(|()| self.process.0.wait())?;
        let (served, took) = timed(|| block_in_place(|| serve(self.directory.path(), &flags)));
        let (process, address) = served?;
        (self.process, self.caller) = (process, Caller::connect(&address).await?);
        Ok(took)
    }

    /// Kills it, and hands over its data.
    pub fn stop(self) -> TempDir {
        self.directory
    }

    pub fn directory(&self) -> &Path {
        self.directory.path()
    }

    pub fn print_size(&self, when: &str) -> anyhow::Result<()> {
        let listing = Command::new("ps").args(["-o", "rss=", "-p", &self.process.0.id().to_string()]).output();
        let resident_kib: u64 = String::from_utf8(listing.context("cannot run ps")?.stdout)?.trim().parse()?;
        let disk: u64 = WalkDir::new(self.directory())
            .into_iter()
            .flatten()
            .flat_map(|file| file.metadata())
            .map(|it| it.len())
            .sum();
        stdio::print(&format!(
            "{} MB resident and {} MB on disk, {when}\n",
            resident_kib * 1024 / 1_000_000,
            disk / 1_000_000
        ))
    }
}

/// Variables do not say where it stores and listens: they could lead it to a database that holds real users.
fn serve(directory: &Path, flags: &[String]) -> anyhow::Result<(Process, String)> {
    let mut command = Command::new(std::env::current_exe()?);
    command
        .args(["serve", "--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0", "--data-dir"])
        .arg(directory)
        .args(flags);
    for name in ["POSTGRES_URL", "SOCKET", "TOKENS", "TLS_CERT", "TLS_KEY", "TLS_CLIENT_CA", "LOG"] {
        command.env_remove(format!("MEMCAR_{name}"));
    }
    let mut process = Process(command.stderr(Stdio::piped()).spawn()?);
    let mut log = BufReader::new(process.0.stderr.take().context("the server has no log")?).lines();
    let mut said = String::new();
    while let Some(line) = log.next().transpose()? {
        if let Some(address) = serde_json::from_str::<Value>(&line).unwrap_or_default()["listen"].as_str() {
            std::thread::spawn(move || log.map_while(Result::ok).count());
            return Ok((process, address.into()));
        }
        said = line;
    }
    bail!("the server did not start: {said}")
}
