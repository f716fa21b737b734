//! The tables, by version.

use tokio_postgres::Client;

use super::link::{LONG_PATIENCE, begin, end, query, within};
use crate::journal::Error;

/// Each makes the next version. One that has been released never changes.
const MIGRATIONS: [&str; 1] = [include_str!("1.sql")];
/// Pods that start together take turns. The number spells "memcar".
const LOCK: &str = "SELECT pg_advisory_xact_lock(120282512908658)";

/// Tables that are up to date are only read, so a role that may not change them can still use them.
pub async fn migrate(db: &Client) -> Result<(), Error> {
    if version(db).await? == MIGRATIONS.len() {
        return Ok(());
    }
    begin(db).await?;
    let steps = async {
        within(LONG_PATIENCE, db.batch_execute(LOCK)).await?;
        for (migration, next) in MIGRATIONS.iter().zip(1..).skip(version(db).await?) {
            within(LONG_PATIENCE, db.batch_execute(&format!("{migration} UPDATE memcar_schema SET version = {next}")))
                .await?;
        }
        Ok(())
    };
    end(db, steps.await).await
}

async fn version(db: &Client) -> Result<usize, Error> {
    let exists = "SELECT FROM pg_tables WHERE tablename = 'memcar_schema' AND schemaname = ANY(current_schemas(false))";
    if query(db, exists, &[]).await?.is_empty() {
        return Ok(0);
    }
    let rows = query(db, "SELECT version FROM memcar_schema", &[]).await?;
    let version = rows.first().map_or(0, |row| row.get::<_, i32>(0).unsigned_abs() as usize);
    if version > MIGRATIONS.len() {
        let known = MIGRATIONS.len();
        return Err(Error::Refused(format!(
            "its tables have version {version}, and this memcar knows {known}; upgrade memcar"
        )));
    }
    Ok(version)
}
