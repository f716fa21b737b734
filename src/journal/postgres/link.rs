//! The way to the database, which may be away. Then calls fail at once, while one task tries to get it back.

use std::{pin::pin, sync::Arc, time::Duration};

use deadpool_postgres::{Object, Pool, PoolError, TimeoutType};
use parking_lot::Mutex;
use tokio::{runtime::Handle, sync::Notify, time::timeout};
use tokio_postgres::{
    Client, Row,
    error::SqlState,
    types::{ToSql, Type},
};
use tokio_stream::StreamExt;
use tokio_util::task::AbortOnDropHandle;

use super::schema;
use crate::journal::Error;

/// How long the database may be silent.
pub const PATIENCE: Duration = Duration::from_secs(5);
/// For a change that may be a whole journal.
pub const LONG_PATIENCE: Duration = Duration::from_secs(60);
const RETRY_PAUSE: Duration = Duration::from_millis(250);
/// A pod that freezes in a transaction must not keep its user locked.
const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '10s'";
/// The classes of errors after which the database is of no use to anyone for now: a lost connection, too many
/// connections, a standby that takes no writes, a shutdown or start, a failure of its system.
const OUTAGES: [&str; 5] = ["08", "53300", "25", "57P", "58"];

type Param<'a> = (&'a (dyn ToSql + Sync), Type);

pub fn param(value: &(impl ToSql + Sync), kind: Type) -> Param<'_> {
    (value, kind)
}

pub struct Link {
    state: Arc<State>,
    runtime: Handle,
    _mender: AbortOnDropHandle<()>,
}

struct State {
    pool: Pool,
    /// Why the database is taken to be away.
    problem: Mutex<Option<String>>,
    broken: Notify,
}

impl Link {
    pub async fn open(pool: Pool) -> anyhow::Result<Self> {
        let state = Arc::new(State { pool, problem: None.into(), broken: Notify::new() });
        match state.prepare().await {
            Ok(()) => {}
            Err(Error::Away(problem)) => state.give_up(problem),
            Err(refusal) => return Err(refusal.into()),
        }
        let _mender = AbortOnDropHandle::new(tokio::spawn(state.clone().mend()));
        Ok(Self { state, runtime: Handle::current(), _mender })
    }

    pub fn problem(&self) -> Option<String> {
        self.state.problem.lock().clone()
    }

    /// It blocks.
    pub fn run<T>(&self, work: impl AsyncFnOnce(&Client) -> Result<T, Error>) -> Result<T, Error> {
        if let Some(problem) = self.problem() {
            return Err(Error::Away(problem));
        }
        let result = self.runtime.block_on(async {
            let connection = self.state.pool.get().await?;
            let result = work(&connection).await;
            settle(connection, result)
        });
        if let Err(Error::Away(problem)) = &result {
            self.state.give_up(problem.clone());
        }
        result
    }

    pub fn transaction(&self, work: impl AsyncFnOnce(&Client) -> Result<(), Error>) -> Result<(), Error> {
        self.run(async |db| {
            begin(db).await?;
            let result = work(db).await;
            end(db, result).await
        })
    }
}

impl State {
    async fn prepare(&self) -> Result<(), Error> {
        let connection = self.pool.get().await?;
        let result = schema::migrate(&connection).await;
        settle(connection, result)
    }

    fn give_up(&self, problem: String) {
        if self.problem.lock().replace(problem.clone()).is_none() {
            tracing::error!(problem, "PostgreSQL is away");
            self.broken.notify_one();
        }
    }

    async fn mend(self: Arc<Self>) {
        loop {
            self.broken.notified().await;
            self.pool.retain(|_, _| false);
            while let Err(error) = self.prepare().await {
                *self.problem.lock() = Some(if let Error::Away(problem) = error { problem } else { error.to_string() });
                tokio::time::sleep(RETRY_PAUSE).await;
            }
            *self.problem.lock() = None;
            tracing::info!("PostgreSQL is back");
        }
    }
}

/// A connection that failed may be in the middle of anything, and is closed.
fn settle<T>(connection: Object, result: Result<T, Error>) -> Result<T, Error> {
    if matches!(result, Err(Error::Away(_))) {
        drop(Object::take(connection));
    }
    result
}

pub async fn begin(db: &Client) -> Result<(), Error> {
    within(PATIENCE, db.batch_execute(BEGIN)).await
}

pub async fn end(db: &Client, result: Result<(), Error>) -> Result<(), Error> {
    if !matches!(result, Err(Error::Away(_))) {
        within(LONG_PATIENCE, db.batch_execute(if result.is_ok() { "COMMIT" } else { "ROLLBACK" })).await?;
    }
    result
}

/// A long answer may take any time, as long as it keeps coming.
pub async fn query(db: &Client, statement: &str, params: &[Param<'_>]) -> Result<Vec<Row>, Error> {
    let mut stream = pin!(within(PATIENCE, db.query_typed_raw(statement, params.to_vec())).await?);
    let mut rows = Vec::new();
    while let Some(row) = within(PATIENCE, stream.try_next()).await? {
        rows.push(row);
    }
    Ok(rows)
}

pub async fn execute(db: &Client, patience: Duration, statement: &str, params: &[Param<'_>]) -> Result<u64, Error> {
    within(patience, db.execute_typed(statement, params)).await
}

pub async fn within<T>(
    patience: Duration,
    call: impl Future<Output = Result<T, tokio_postgres::Error>>,
) -> Result<T, Error> {
    let silent = |_| Error::Away(format!("it gave no answer within {} s", patience.as_secs()));
    Ok(timeout(patience, call).await.map_err(silent)??)
}

impl From<tokio_postgres::Error> for Error {
    /// The database's detail is left out, because it may quote a row.
    fn from(error: tokio_postgres::Error) -> Self {
        let Some(answer) = error.as_db_error() else { return Self::Away(format!("{:#}", anyhow::Error::new(error))) };
        let (code, said) = (answer.code(), format!("{} ({})", answer.message(), answer.code().code()));
        if [SqlState::T_R_SERIALIZATION_FAILURE, SqlState::T_R_DEADLOCK_DETECTED].contains(code) {
            Self::Conflict
        } else if OUTAGES.iter().any(|class| code.code().starts_with(class)) {
            Self::Away(said)
        } else {
            Self::Refused(said)
        }
    }
}

impl From<PoolError> for Error {
    fn from(error: PoolError) -> Self {
        match error {
            PoolError::Backend(error) => error.into(),
            PoolError::Timeout(TimeoutType::Wait) => Self::Refused("all of --postgres-connections are busy".into()),
            other => Self::Away(other.to_string()),
        }
    }
}
