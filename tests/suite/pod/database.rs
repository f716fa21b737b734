//! With `POSTGRES_URL` set, as `scripts/with-postgres` does, every pod keeps its journal in a schema of its own there.

use tokio_postgres::{Client, NoTls};

pub const VARIABLE: &str = "MEMCAR_POSTGRES_URL";

/// The URL of a new schema.
pub async fn create() -> Option<String> {
    let url = std::env::var("POSTGRES_URL").ok()?;
    let client = connect(&url).await;
    let schema = format!("pod_{}", fastrand::u64(..));
    client.batch_execute(&format!("CREATE SCHEMA {schema}")).await.unwrap();
    Some(format!("{url}?options=-csearch_path%3D{schema}"))
}

/// Every stored record and blob.
pub fn values(url: &str) -> Vec<Vec<u8>> {
    let read = async {
        let everything = "SELECT record FROM memcar_records UNION ALL SELECT body FROM memcar_blobs";
        connect(url).await.query(everything, &[]).await.unwrap().iter().map(|row| row.get(0)).collect()
    };
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    std::thread::scope(|scope| scope.spawn(|| runtime().block_on(read)).join().unwrap())
}

async fn connect(url: &str) -> Client {
    let (client, connection) = tokio_postgres::connect(url, NoTls).await.unwrap();
    tokio::spawn(connection);
    client
}
