//! The harness: the real binary on ports of its own, with a data directory that lives as long as the test.

mod chat;
mod database;
mod endpoint;
mod inputs;
mod llm;
mod prompt;
mod refusal;

use std::{
    env, fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Stdio},
    sync::Arc,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use memcar::pb::{
    EmbedderState, ExportMemoryRequest, GetStatusRequest, GetStatusResponse, Scope, export_memory_request::Extent,
    memory_service_client::MemoryServiceClient,
};
use parking_lot::Mutex;
use tempfile::TempDir;
use tokio::sync::oneshot;
use tonic::transport::{Channel, Endpoint};

pub use self::{chat::Chat, endpoint::*, inputs::*, llm::*, prompt::*, refusal::Refusal};

pub type Client = MemoryServiceClient<Channel>;

/// Turns a hang into a failure. No test depends on how much of it is used.
const PATIENCE: Duration = Duration::from_secs(90);

/// A running `memcar serve`.
pub struct Pod {
    server: Server,
    /// Shared with every chat, so that chats outlive a restart.
    channel: Arc<Mutex<Channel>>,
    flags: Vec<String>,
    variables: Vec<(String, String)>,
    dir: TempDir,
}

impl Pod {
    pub async fn start() -> Self {
        Self::start_with(&[]).await
    }

    pub async fn start_with(flags: &[&str]) -> Self {
        Self::start_in(&[], flags).await
    }

    /// With the real default model, which the first test to need it downloads.
    pub async fn start_with_model() -> Self {
        let pod = Self::start_with(&["--embedder", "minilm"]).await;
        pod.chat("anyone", "").idle().await;
        let status = pod.status().await;
        assert_eq!(status.embedder_state(), EmbedderState::Ready, "{}", status.embedder_problem);
        pod
    }

    /// With these variables in its environment.
    pub async fn start_in(variables: &[(&str, &str)], flags: &[&str]) -> Self {
        let url = database::create().await;
        let variables =
            Vec::from_iter(url.iter().map(|url| (database::VARIABLE, &**url)).chain(variables.iter().copied()));
        Self::start_exactly(&variables, flags).await
    }

    /// For what only the data directory promises, whichever journal the other tests run on.
    pub async fn start_embedded(flags: &[&str]) -> Self {
        Self::start_exactly(&[], flags).await
    }

    async fn start_exactly(variables: &[(&str, &str)], flags: &[&str]) -> Self {
        let variables: Vec<_> = variables.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        let dir = tempfile::tempdir().unwrap();
        let flags: Vec<_> = flags.iter().map(ToString::to_string).collect();
        let server = Server::start(serve(dir.path(), &variables, &flags)).await;
        let channel = Arc::new(Mutex::new(connect(&format!("http://{}", server.address)).await));
        Self { server, channel, flags, variables, dir }
    }

    /// The gRPC listener, as `127.0.0.1:PORT`. A restart changes it.
    pub fn address(&self) -> String {
        self.server.address.clone()
    }

    pub fn data_dir(&self) -> &Path {
        self.dir.path()
    }

    pub fn channel(&self) -> Channel {
        self.channel.lock().clone()
    }

    /// A client with gRPC's default limits, as a caller's would have.
    pub fn client(&self) -> Client {
        Client::new(self.channel())
    }

    pub fn chat(&self, user: &str, session: &str) -> Chat {
        self.tenant_chat("", user, session)
    }

    pub fn tenant_chat(&self, tenant: &str, user: &str, session: &str) -> Chat {
        let scope = Scope { tenant: tenant.into(), user_id: user.into(), session_id: session.into() };
        Chat::new(self.channel.clone(), scope)
    }

    pub async fn status(&self) -> GetStatusResponse {
        self.client().get_status(GetStatusRequest {}).await.unwrap().into_inner()
    }

    /// The whole store.
    pub async fn export(&self) -> String {
        let request = ExportMemoryRequest { extent: Some(Extent::All(true)) };
        let (mut pieces, mut bytes) = (self.client().export_memory(request).await.unwrap().into_inner(), Vec::new());
        while let Some(piece) = pieces.message().await.unwrap() {
            bytes.extend(piece.data);
        }
        String::from_utf8(bytes).unwrap()
    }

    /// Kills the server, and returns what `memcar verify` says of its directory.
    pub fn verify(&mut self) -> String {
        self.kill();
        let output = memcar().args(["verify", "--data-dir"]).arg(self.data_dir()).output().unwrap();
        let report = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.success(), report.contains("is whole"), "{report}");
        report
    }

    /// Waits until the embedder is in this state.
    pub async fn embedder_becomes(&self, state: EmbedderState) -> GetStatusResponse {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let status = self.status().await;
            if status.embedder_state() == state {
                return status;
            }
            assert!(Instant::now() < deadline, "gave up waiting for {state:?}: {status:?}");
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    }

    /// Sends SIGKILL, and waits until the process and its log have ended.
    pub fn kill(&mut self) {
        self.server.kill();
    }

    /// Kills the server if it runs, so that nothing can rely on a clean exit, and starts it on the same directory.
    pub async fn restart(&mut self) {
        self.kill();
        self.server = Server::start(serve(self.dir.path(), &self.variables, &self.flags)).await;
        let channel = connect(&format!("http://{}", self.server.address)).await;
        *self.channel.lock() = channel;
    }

    pub async fn restart_with(&mut self, flags: &[&str]) {
        self.flags = flags.iter().map(ToString::to_string).collect();
        self.restart().await;
    }

    /// Sends SIGTERM.
    pub fn terminate(&self) {
        let kill = format!("kill -TERM {}", self.server.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub async fn exit_status(&mut self) -> ExitStatus {
        self.server.exit_status().await
    }

    /// Starts another server on this directory, expects it to give up, and returns what it said.
    pub async fn failed_start(&self) -> String {
        let (mut server, ready) = Server::spawn(serve(self.dir.path(), &self.variables, &self.flags));
        let ready = tokio::time::timeout(PATIENCE, ready).await.expect("the server neither serves nor exits");
        assert!(ready.is_err(), "the server started");
        assert!(!server.exit_status().await.success());
        server.log.lock().clone()
    }

    /// What the current process has written to stderr. Complete only after `kill`.
    pub fn log(&self) -> String {
        self.server.log.lock().clone()
    }

    /// The HTTP status of a GET on the admin listener, if it answers.
    pub fn probe(&self, path: &str) -> Option<u16> {
        let mut stream = TcpStream::connect(&self.server.admin_address).ok()?;
        stream.set_read_timeout(Some(PATIENCE)).ok()?;
        write!(stream, "GET {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n").ok()?;
        let mut response = String::new();
        stream.read_to_string(&mut response).ok()?;
        response.split(' ').nth(1)?.parse().ok()
    }

    /// Every regular file under the data directory.
    pub fn files(&self) -> Vec<PathBuf> {
        let (mut files, mut pending) = (Vec::new(), vec![self.dir.path().to_owned()]);
        while let Some(path) = pending.pop() {
            match fs::read_dir(&path) {
                Ok(entries) => pending.extend(entries.flatten().map(|entry| entry.path())),
                Err(_) if path.is_file() => files.push(path),
                Err(_) => {}
            }
        }
        files
    }

    /// Whether any file or row has these bytes.
    pub fn store_holds(&self, text: &str) -> bool {
        let text = regex::bytes::Regex::new(&regex::escape(text)).unwrap();
        let rows = self
            .variables
            .iter()
            .filter(|(name, _)| name == database::VARIABLE)
            .flat_map(|(_, url)| database::values(url));
        self.files().iter().flat_map(fs::read).chain(rows).any(|bytes| text.is_match(&bytes))
    }
}

/// Waits for what the server does in its own time.
pub async fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

pub async fn connect(uri: &str) -> Channel {
    Endpoint::from_shared(uri.to_owned()).unwrap().timeout(PATIENCE).connect().await.unwrap()
}

/// The binary, deaf to any configuration in the environment of whoever runs the tests. It goes by words alone,
/// unless a flag says otherwise.
pub fn memcar() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_memcar"));
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("MEMCAR_")) {
        command.env_remove(name);
    }
    command.env_remove("RUST_LOG").env("MEMCAR_EMBEDDER", "none");
    command.env("MEMCAR_MODEL_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("models"));
    command
}

fn serve(dir: &Path, variables: &[(String, String)], flags: &[String]) -> Command {
    let mut command = memcar();
    command.args(["serve", "--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0"]);
    command.arg("--data-dir").arg(dir).args(flags).envs(variables.iter().cloned());
    command
}

/// One process. It is killed when dropped, and a failing test prints its log.
struct Server {
    child: Child,
    address: String,
    admin_address: String,
    log: Arc<Mutex<String>>,
    log_reader: Option<JoinHandle<()>>,
}

impl Server {
    async fn start(command: Command) -> Self {
        let (mut server, ready) = Self::spawn(command);
        let ready = tokio::time::timeout(PATIENCE, ready).await.expect("the server never became ready");
        let event = ready.expect("the server exited instead of serving");
        server.address = event["listen"].as_str().unwrap().into();
        server.admin_address = event["admin_listen"].as_str().unwrap().into();
        server
    }

    /// The receiver gets the "serving" event, or an error if the log ends without one.
    fn spawn(mut command: Command) -> (Self, oneshot::Receiver<serde_json::Value>) {
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let stderr = BufReader::new(child.stderr.take().unwrap());
        let log = Arc::new(Mutex::new(String::new()));
        let (announce, ready) = oneshot::channel();
        let (mut announce, kept) = (Some(announce), log.clone());
        let log_reader = Some(thread::spawn(move || {
            for line in stderr.lines().map_while(Result::ok) {
                kept.lock().extend([&line, "\n"]);
                let event: serde_json::Value = serde_json::from_str(&line).unwrap_or_default();
                if let Some(announce) = announce.take_if(|_| event["message"] == "serving") {
                    let _ = announce.send(event);
                }
            }
        }));
        (Self { child, address: String::new(), admin_address: String::new(), log, log_reader }, ready)
    }

    async fn exit_status(&mut self) -> ExitStatus {
        eventually("the server exits", || self.child.try_wait().unwrap().is_some()).await;
        self.child.wait().unwrap()
    }

    fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if let Some(reader) = self.log_reader.take() {
            let _ = reader.join();
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
        if thread::panicking() {
            eprintln!("the server's log:\n{}", self.log.lock());
        }
    }
}
