//! What is read from files: transcripts, exports, policies and the journal's records.

use itertools::Itertools;

use super::each_text;
use crate::{
    cli::transcript,
    journal::{self, Record, export::Reader, record},
    policies::Policies,
    prompt::policy::Cue,
    session::Revision,
};

/// A transcript, or an export.
pub fn import(data: &[u8]) {
    each_text(data, |text| {
        for conversation in transcript::parse(text).unwrap_or_default() {
            let ids = conversation.messages.iter().map(|message| &message.id).collect_vec();
            assert!(!ids.is_empty() && ids.iter().all(|id| !id.is_empty()), "a message has no id");
        }
        let (whole, in_pieces) = (restored(text, usize::MAX), restored(text, 1 + text.len() % 61));
        assert!(whole == in_pieces, "where the pieces of an export end changes what it holds");
    });
}

/// The records of an export, as they would be stored.
fn restored(export: &str, piece_bytes: usize) -> Result<Vec<Vec<u8>>, String> {
    let mut reader = Reader::default();
    let users = export.as_bytes().chunks(piece_bytes).map(|piece| reader.read(piece)).flatten_ok();
    let stored = users.map_ok(|user| user.records).flatten_ok().map_ok(|(_, record)| stored(&record)).try_collect();
    stored.and_then(|stored| reader.finish().map(|()| stored)).map_err(|error| error.to_string())
}

/// What `memcar config show` prints of a file is a file that says the same.
pub fn policy(data: &[u8]) {
    each_text(data, |text| {
        let Ok(policies) = text.parse::<Policies>() else { return };
        let show = |policies| toml::to_string(policies).expect("policies can be shown");
        let shown = show(&policies);
        let again: Policies = shown.parse().expect("what is shown can be read");
        assert_eq!(show(&again), shown);
        policies.of_tenant("acme").cues.has(text, Cue::Verify);
    });
}

/// A record, or a blob.
pub fn stored_record(data: &[u8]) {
    if let Ok(record) = record::decode::<Record>(data) {
        stored(&record);
        _ = journal::check(&[(Revision(1), record)], |_| record::decode_blob(data));
    }
    if let Ok(body) = record::decode_blob(data) {
        let again = record::decode_blob(&record::encode_blob(&body)).expect("an encoded blob decodes");
        assert_eq!(again.digest(), body.digest());
    }
}

/// The record's bytes, which must come back as the same record.
fn stored(record: &Record) -> Vec<u8> {
    let bytes = record::encode(record);
    assert!(record::decode::<Record>(&bytes).expect("an encoded record decodes").is_same_as(record));
    bytes
}
