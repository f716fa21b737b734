//! `memcar bench` covers the whole API.

use crate::pod::*;

#[test]
fn every_rpc_gets_a_row_beside_the_floor() {
    let output = memcar().args("bench --messages 20 --languages zh --users 2 --calls 2".split(' ')).output().unwrap();
    let table = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{table}{}", String::from_utf8_lossy(&output.stderr));

    let service = include_str!("../../proto/memcar/v1/service.proto");
    let rpcs =
        Vec::from_iter(service.lines().filter_map(|line| Some(line.trim().strip_prefix("rpc ")?.split_once('(')?.0)));
    assert!(rpcs.contains(&"BuildPrompt"));
    for label in
        rpcs.iter().map(|rpc| format!("  {rpc}, ")).chain(["an fsync", "64 at once", "MB resident"].map(Into::into))
    {
        assert!(table.contains(&label), "no row for {label}:\n{table}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_store_of_many_users_gets_its_vectors_from_no_real_model() {
    let broken = MockEndpoint::start(Mood::Failing(500)).await;
    let flags = "bench --messages 2 --only none --languages en --users 2 --calls 2 -- --embedder";
    let output = memcar().args(flags.split(' ')).arg(&broken.url).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
