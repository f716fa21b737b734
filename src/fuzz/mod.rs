//! What holds for any input? One function for each target of `scripts/fuzz`, which panics if a promise is broken.

mod output;
mod prose;
mod provider;
mod stored;

use fastrand::Rng;
pub use output::tool_output;
pub use prose::dates;
pub use provider::provider_formats;
pub use stored::{import, policy, stored_record};

use crate::text::{Digest, Encoding};

/// Long enough for quadratic work to run into the fuzzer's timeout, and for deep nesting to overflow the stack.
const STRETCHED_BYTES: usize = 256 << 10;
const STRETCH_ONE_IN: u64 = 512;

/// Loads what would otherwise count as the first input's time.
pub fn warm_up() {
    Encoding::default().load();
    crate::condense::warm_up();
    crate::profile::rules::warm_up();
}

/// Checks `data` if it is text. The fuzzer's inputs are short, so now and then two pieces are also repeated many times.
fn each_text(data: &[u8], check: impl Fn(&str)) {
    let Ok(text) = str::from_utf8(data) else { return };
    check(text);
    let mut rng = Rng::with_seed(Digest::of([text]).short().into());
    if rng.u64(..STRETCH_ONE_IN) == 0 {
        let (first, second) = text.split_at(text.floor_char_boundary(rng.usize(..=text.len())));
        check(&(stretched(first, &mut rng) + &stretched(second, &mut rng)));
    }
}

/// Half the time the piece runs from one comma to a later one, which keeps JSON whole.
fn stretched(text: &str, rng: &mut Rng) -> String {
    let by_commas = rng.bool();
    let cuts = Vec::from_iter(text.match_indices(|c| c == ',' || !by_commas).map(|(at, _)| at));
    let (first, longest) = (rng.usize(..=cuts.len()), 1 << rng.usize(..8));
    let Some(&[start, .., end]) = cuts.get(first..=first + rng.usize(1..=longest)) else { return text.into() };
    let piece = &text[start..end];
    // Shown when the fuzzer replays the input.
    eprintln!("repeating {piece:?}");
    [&text[..start], &piece.repeat(STRETCHED_BYTES / piece.len()), &text[start..]].concat()
}

#[cfg(test)]
mod tests {
    use std::{fs, path::Path};

    use super::*;

    fn replay(name: &str, target: fn(&[u8])) {
        let seeds = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fuzz/seeds").join(name);
        for seed in fs::read_dir(seeds).unwrap().map(|entry| entry.unwrap().path()) {
            println!("{}", seed.display());
            target(&fs::read(seed).unwrap());
        }
    }

    #[test]
    fn every_target_keeps_its_promises_on_its_seeds() {
        warm_up();
        replay("tool_output", tool_output);
        replay("provider_formats", provider_formats);
        replay("dates", dates);
        replay("import", import);
        replay("policy", policy);
        replay("stored_record", stored_record);
    }
}
