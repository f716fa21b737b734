//! `memcar documents`, and the flags of `prompt` and `search` that go with it.

use std::{
    fs::{self, File},
    time::{Duration, SystemTime},
};

use tempfile::TempDir;

use super::*;

/// A folder to run commands in, against one server.
struct Shell {
    pod: Pod,
    folder: TempDir,
}

impl Shell {
    async fn start() -> Self {
        Self { pod: Pod::start().await, folder: tempfile::tempdir().unwrap() }
    }

    /// Dates the file 2023-11-14T22:13:20Z.
    fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        File::open(path).unwrap().set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1_700_000_000)).unwrap();
    }

    /// Standard output on success, or else standard error.
    fn run(&self, line: &str) -> Result<String, String> {
        let mut command = memcar();
        command.args(line.split(' ')).env("MEMCAR_ADDRESS", self.pod.address()).current_dir(&self.folder);
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    }

    #[track_caller]
    fn prints(&self, line: &str, expected: &str) {
        let printed = self.run(line).unwrap();
        assert!(printed.contains(expected), "{printed}");
    }
}

#[tokio::test]
async fn a_folder_is_added_and_adding_again_replaces() {
    let shell = Shell::start().await;
    shell.write("help/book.MD", HANDBOOK);
    shell.write("help/web/care.Html", "<title>Care</title><p>Descale monthly.");
    shell.write("help/logo.png", [0xff, 0]);
    shell.write("help/.git/notes.txt", "Hidden.");

    shell.prints("documents add help help/book.MD", "Stored 2 documents with 5 passages");
    let listed =
        "help/book.MD\t2023-11-14\t4 passages\tShop handbook\nhelp/web/care.Html\t2023-11-14\t1 passage\tCare\n";
    assert_eq!(shell.run("documents list --collection default").unwrap(), listed);
    shell.prints(&format!("prompt {QUESTION} --collection default"), ANSWER);

    shell.write("help/book.MD", HANDBOOK.replace("30 days", "14 days"));
    shell.prints("documents add ./help/web/../", "1 unchanged");
    shell.prints("search kettle --collection default", "within 14 days");
    shell.prints("documents list", "default\tprivate\t2 documents");

    shell.prints("documents delete help/book.MD", "Erased 1 document");
    shell.run("documents delete").unwrap_err();
    shell.prints("documents delete --all", "Erased 1 document");
    assert_eq!(shell.run("documents list").unwrap(), "");
}

#[tokio::test]
async fn a_file_that_cannot_be_stored_is_named_and_the_rest_are_stored() {
    let shell = Shell::start().await;
    shell.write("help/book.md", HANDBOOK);
    shell.write("help/latin.txt", b"caf\xe9");
    shell.write("help/huge.txt", vec![b' '; 32 << 20]);
    shell.write("art/logo.png", [0xff]);

    assert!(shell.run("documents add help missing").unwrap_err().contains("cannot read missing"));
    assert!(shell.run("documents add art").unwrap_err().contains("found no file"));
    assert_eq!(shell.run("documents list").unwrap(), "");
    let complaint = shell.run("documents add help").unwrap_err();
    assert!(complaint.contains("latin.txt must be saved as UTF-8") && complaint.contains("huge.txt"), "{complaint}");
    shell.prints("documents list", "1 document\t");
}

#[tokio::test]
async fn synonyms_of_a_shared_collection_serve_every_user() {
    let shell = Shell::start().await;
    shell.write("book.md", HANDBOOK);
    shell.write("good", "\u{feff}# Appliances\r\nkettle, water boiler，烧水壶\r\n\r\n");
    shell.write("bad", "kettle, boiler\ntoaster\n");
    shell.run("documents add book.md --collection help --shared").unwrap();

    shell.prints("documents synonyms good --collection help --shared", "1 list of synonyms");
    assert!(shell.run("documents synonyms bad --collection help --shared").unwrap_err().contains("line 2"));

    let search = "search 烧水壶 --collection help --user other";
    shell.prints(search, "Shop handbook > After the sale > Returns · 2023-11-14 · help · book.md");
    shell.prints(&format!("{search} --time-zone +08:00"), "2023-11-15");
    shell.prints(&format!("{search} --explain"), "signals: ");
}

#[tokio::test]
async fn search_takes_filters() {
    let shell = Shell::start().await;
    let metadata = [("team".into(), "sales".into())].into();
    let message = Message { source: "mail".into(), metadata, ..user("My kettle leaks.").at("2024-05-24T20:00:00Z") };
    shell.pod.chat("default", "monday").append([message]).await;

    for (meets, fails) in [
        ("--session monday", "--session tuesday"),
        ("--role user", "--role assistant"),
        ("--since 2024-05-24", "--since 2024-05-25"),
        ("--before 2024-05-25 --time-zone UTC", "--before 2024-05-25 --time-zone Asia/Shanghai"),
        ("--before 2024-05-24T21:00:00Z", "--before 2024-05-24T12:00 --time-zone -05:00"),
        ("--source mail", "--source chat"),
        ("--metadata team=sales", "--metadata team=legal"),
        ("--only conversation", "--only documents"),
    ] {
        shell.prints(&format!("search kettle {meets}"), "My kettle leaks.");
        assert_eq!(shell.run(&format!("search kettle {fails}")).unwrap(), "", "{fails}");
    }
    for bad in ["--since soon", "--time-zone Nowhere", "--metadata team", "--role guest"] {
        shell.run(&format!("search kettle {bad}")).unwrap_err();
    }
}
