//! Stored records never change. What a later tombstone says of them is applied as they are read.

use std::{ops::Range, sync::Arc};

use foldhash::HashMap;

use super::Record;
use crate::{prompt::Control, session::Revision};

/// `records` run to the end of their journal.
pub fn mend(records: &mut [(Revision, Record)]) {
    let mut heirs = HashMap::<Revision, Option<Revision>>::default();
    let mut forgotten = HashMap::<Revision, Vec<Range<u32>>>::default();
    // Backwards, so that each record meets the tombstones after it, and an heir that was itself erased is known.
    for (revision, record) in records.iter_mut().rev() {
        let heir =
            |heirs: &HashMap<_, _>, of: Option<Revision>| of.and_then(|of| heirs.get(&of).copied()).unwrap_or(of);
        match record {
            Record::Tombstone(tombstone) => {
                for &(erased, next) in &tombstone.spliced {
                    heirs.insert(erased, heir(&heirs, next));
                }
                for (message, words) in &tombstone.forgotten {
                    forgotten.entry(*message).or_default().push(words.clone());
                }
            }
            Record::Message(message) => {
                let message = Arc::make_mut(message);
                message.parent = heir(&heirs, message.parent);
                message.forgotten.extend(forgotten.remove(revision).into_iter().flatten());
            }
            Record::HeadMoved { head, .. } | Record::Control { control: Control::State { head, .. }, .. } => {
                *head = heir(&heirs, *head);
            }
            _ => {}
        }
    }
}
