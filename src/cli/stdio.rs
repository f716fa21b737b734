//! Input and output that behave well in a pipe.

use std::fs;
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use anyhow::Context;

/// The bytes of a file, or of standard input for the path `-`.
pub fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    if path != "-" {
        return fs::read(path).with_context(|| format!("cannot read {}", path.display()));
    }
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).context("cannot read standard input")?;
    Ok(bytes)
}

/// The same, as text.
pub fn read_text(path: &Path) -> anyhow::Result<String> {
    let name = if path == "-" { "standard input".into() } else { path.to_string_lossy() };
    String::from_utf8(read(path)?).with_context(|| format!("{name} must be saved as UTF-8"))
}

/// Writes to standard output. A reader that has left, as `head` does, is no error.
pub fn print(text: &str) -> anyhow::Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}
