//! The journal on PostgreSQL, shared by many pods.
//!
//! Each user has a row that holds their newest revision. A commit moves it on from the revision that it expected, or
//! else writes nothing. No statement writes for two users, and none is prepared, so any pooler can stand between.

mod connect;
mod link;
mod schema;

use std::{sync::Arc, time::Duration};

pub use connect::Settings;
use itertools::Itertools;
use tokio_postgres::{Client, Row, types::Type};

use self::link::{LONG_PATIENCE, Link, PATIENCE, execute, param, query};
use super::{Commit, Duty, Error, Journal, Record, Since, Stamp, StoredVector, UserKey, record};
use crate::{
    session::{Body, Revision},
    text::Digest,
};

const LARGE_BYTES: usize = 1 << 20;

const READ: &str = "SELECT revision, record FROM memcar_records
    WHERE tenant = $1 AND user_id = $2 AND revision > $3 ORDER BY revision";
const SINCE: &str = "SELECT revision, stamp, CASE WHEN revision > $3 THEN record END FROM memcar_records
    WHERE tenant = $1 AND user_id = $2 AND revision >= $3 ORDER BY revision";
const FIRST_USER: &str = "SELECT tenant, user_id FROM memcar_journals ORDER BY tenant, user_id LIMIT 1";
const NEXT_USER: &str = "SELECT tenant, user_id FROM memcar_journals
    WHERE (tenant, user_id) > ($1, $2) ORDER BY tenant, user_id LIMIT 1";
const BLOB: &str = "SELECT body FROM memcar_blobs WHERE tenant = $1 AND user_id = $2 AND digest = $3";
const VECTORS: &str = "SELECT source, first_byte, end_byte, vector FROM memcar_vectors
    WHERE tenant = $1 AND user_id = $2 AND source > $3 AND model = $4";

const BEGIN_JOURNAL: &str = "WITH head AS (
        INSERT INTO memcar_journals (tenant, user_id, revision) VALUES ($1, $2, $4) ON CONFLICT DO NOTHING RETURNING 1)
    INSERT INTO memcar_records SELECT $1, $2, new.*, $7 FROM head, unnest($5, $6) new";
const APPEND: &str = "WITH head AS (
        UPDATE memcar_journals SET revision = $4 WHERE tenant = $1 AND user_id = $2 AND revision = $3 RETURNING 1)
    INSERT INTO memcar_records SELECT $1, $2, new.*, $7 FROM head, unnest($5, $6) new";
const ADD_BLOB: &str = "INSERT INTO memcar_blobs VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
const ERASE: &str = "WITH
    head AS (UPDATE memcar_journals SET erased_at = revision WHERE tenant = $1 AND user_id = $2),
    records AS (DELETE FROM memcar_records WHERE tenant = $1 AND user_id = $2 AND revision = ANY($3)),
    vectors AS (DELETE FROM memcar_vectors WHERE tenant = $1 AND user_id = $2 AND source = ANY($3 || $4))
    DELETE FROM memcar_blobs WHERE tenant = $1 AND user_id = $2 AND digest = ANY($5)";
/// The lock on the user's row keeps an erasure from passing between the check and the insert.
const KEEP_VECTORS: &str = "WITH head AS (
        SELECT FROM memcar_journals WHERE tenant = $1 AND user_id = $2 AND erased_at <= $3 FOR SHARE)
    INSERT INTO memcar_vectors SELECT $1, $2, new.*, $4 FROM head, unnest($5, $6, $7, $8) new
    ON CONFLICT (tenant, user_id, source, first_byte, end_byte)
    DO UPDATE SET vector = excluded.vector, model = excluded.model";
const CLAIM: &str = "INSERT INTO memcar_claims AS held VALUES ($1, $2, $3, $4, now() + make_interval(secs => $5))
    ON CONFLICT (tenant, user_id, duty) DO UPDATE SET holder = excluded.holder, ends = excluded.ends
    WHERE held.holder = excluded.holder OR held.ends <= now()";
const RELEASE: &str = "DELETE FROM memcar_claims WHERE tenant = $1 AND user_id = $2 AND duty = $3 AND holder = $4";

pub struct Postgres {
    link: Link,
    /// This process, in claims.
    holder: i64,
}

impl Postgres {
    /// Fails if the database refuses memcar. One that is merely away is used as soon as it is back.
    pub async fn open(settings: &Settings) -> anyhow::Result<Self> {
        Ok(Self { link: Link::open(connect::pool(settings)?).await?, holder: fastrand::i64(..) })
    }
}

/// The parameters of a statement about one user, who takes the first two.
macro_rules! of {
    ($user:expr $(, $value:expr => $type:ident)*) => {
        &[
            param(&$user.tenant.as_bytes(), Type::BYTEA),
            param(&$user.user.as_bytes(), Type::BYTEA),
            $(param(&$value, Type::$type)),*
        ]
    };
}

impl Journal for Postgres {
    fn read(&self, user: &UserKey, after: Revision) -> Result<Vec<(Revision, Record)>, Error> {
        let rows = self.link.run(async |db| query(db, READ, of!(user, signed(after) => INT8)).await)?;
        rows.into_iter().map(|row| Ok((unsigned(row.get(0)), record::decode(row.get(1))?))).collect()
    }

    fn since(&self, user: &UserKey, revision: Revision, stamp: Option<Stamp>) -> Result<Option<Since>, Error> {
        let rows = self.link.run(async |db| query(db, SINCE, of!(user, signed(revision) => INT8)).await)?;
        let is_known =
            |row: &Row| unsigned(row.get(0)) == revision && stamp.is_none_or(|it| it == row.get::<_, Stamp>(1));
        let new = match rows.split_first() {
            _ if revision == Revision::default() => &rows,
            Some((first, new)) if is_known(first) => new,
            _ => return Ok(None),
        };
        let records =
            new.iter().map(|row| Ok::<_, Error>((unsigned(row.get(0)), record::decode(row.get(2))?))).try_collect()?;
        Ok(Some(Since { records, stamp: rows.last().map(|row| row.get(1)) }))
    }

    fn next_user(&self, after: Option<&UserKey>) -> Result<Option<UserKey>, Error> {
        let rows = self.link.run(async |db| match after {
            Some(user) => query(db, NEXT_USER, of!(user)).await,
            None => query(db, FIRST_USER, &[]).await,
        })?;
        let name = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Ok(rows.first().map(|row| UserKey { tenant: name(row.get(0)), user: name(row.get(1)) }))
    }

    fn blob(&self, user: &UserKey, digest: Digest) -> Result<Arc<Body>, Error> {
        let rows = self.link.run(async |db| query(db, BLOB, of!(user, digest.as_ref() => BYTEA)).await)?;
        record::decode_blob(rows.first().ok_or_else(|| Error::Unreadable("a blob is missing".into()))?.get(0))
    }

    fn commit(&self, user: &UserKey, commit: &Commit) -> Result<(), Error> {
        let (revisions, records): (Vec<_>, Vec<_>) =
            commit.numbered().map(|(revision, record)| (signed(revision), record::encode(record))).unzip();
        let Some(&head) = revisions.last() else { return Ok(()) };
        let patience = if records.iter().map(Vec::len).sum::<usize>() > LARGE_BYTES { LONG_PATIENCE } else { PATIENCE };
        let append = async |db: &Client| {
            let statement = if commit.after == Revision::default() { BEGIN_JOURNAL } else { APPEND };
            let after = signed(commit.after);
            let added = execute(
                db,
                patience,
                statement,
                of!(user, after => INT8, head => INT8, revisions => INT8_ARRAY, records => BYTEA_ARRAY, commit.stamp => INT8),
            )
            .await?;
            if added == 0 { Err(Error::Conflict) } else { Ok(()) }
        };
        if commit.blobs.is_empty() && !commit.erases() {
            return self.link.run(append);
        }
        let blobs = commit.blobs.iter().map(|(digest, body)| (digest, record::encode_blob(body))).collect_vec();
        self.link.transaction(async |db| {
            append(db).await?;
            for (digest, body) in &blobs {
                execute(db, LONG_PATIENCE, ADD_BLOB, of!(user, digest.as_ref() => BYTEA, *body => BYTEA)).await?;
            }
            if commit.erases() {
                let [records, vectors] = [&commit.erased_records, &commit.erased_vectors]
                    .map(|revisions| revisions.iter().copied().map(signed).collect_vec());
                let blobs: Vec<&[u8]> = commit.erased_blobs.iter().map(AsRef::as_ref).collect();
                execute(
                    db,
                    LONG_PATIENCE,
                    ERASE,
                    of!(user, records => INT8_ARRAY, vectors => INT8_ARRAY, blobs => BYTEA_ARRAY),
                )
                .await?;
            }
            Ok(())
        })
    }

    /// An erasure deletes its rows at once, and the pod keeps no file.
    fn purge(&self) -> Result<(), Error> {
        Ok(())
    }

    fn vectors(&self, user: &UserKey, model: u64, after: Revision) -> Result<Vec<StoredVector>, Error> {
        let (after, model) = (signed(after), model.cast_signed());
        let rows = self.link.run(async |db| query(db, VECTORS, of!(user, after => INT8, model => INT8)).await)?;
        let vector = |row: Row| {
            let [start, end] = [1, 2].map(|column| row.get::<_, i32>(column).cast_unsigned());
            StoredVector { source: unsigned(row.get(0)), span: start..end, bytes: row.get(3) }
        };
        Ok(rows.into_iter().map(vector).collect())
    }

    fn keep_vectors(&self, user: &UserKey, model: u64, as_of: Revision, vectors: &[StoredVector]) -> Result<(), Error> {
        let (sources, starts, ends, bytes): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = vectors
            .iter()
            .map(|it| (signed(it.source), it.span.start.cast_signed(), it.span.end.cast_signed(), &it.bytes[..]))
            .multiunzip();
        let (as_of, model) = (signed(as_of), model.cast_signed());
        self.link.run(async |db| {
            execute(
                db,
                PATIENCE,
                KEEP_VECTORS,
                of!(user, as_of => INT8, model => INT8,
                sources => INT8_ARRAY, starts => INT4_ARRAY, ends => INT4_ARRAY, bytes => BYTEA_ARRAY),
            )
            .await
            .map(drop)
        })
    }

    fn is_shared(&self) -> bool {
        true
    }

    fn claim(&self, user: &UserKey, duty: Duty, period: Duration) -> Result<bool, Error> {
        let (duty, holder, seconds): (&str, _, _) = (duty.into(), self.holder, period.as_secs_f64());
        let changed = self.link.run(async |db| match period {
            Duration::ZERO => execute(db, PATIENCE, RELEASE, of!(user, duty => TEXT, holder => INT8)).await,
            _ => execute(db, PATIENCE, CLAIM, of!(user, duty => TEXT, holder => INT8, seconds => FLOAT8)).await,
        })?;
        Ok(changed > 0)
    }

    fn problem(&self) -> Option<String> {
        self.link.problem()
    }
}

fn signed(revision: Revision) -> i64 {
    revision.0.cast_signed()
}

fn unsigned(revision: i64) -> Revision {
    Revision(revision.cast_unsigned())
}
