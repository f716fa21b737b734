//! One file tunes every prompt, is taken up while serving, and cannot break a server by being wrong.

use std::{fs, os::unix::fs::symlink, path::PathBuf};

use memcar::pb::*;
use tempfile::TempDir;

use crate::pod::*;

const BUDGET: u32 = 3_000;

/// A folder laid out, and updated, as the kubelet does for a ConfigMap.
struct ConfigMap(TempDir);

impl ConfigMap {
    fn of(text: &str) -> Self {
        let map = Self(tempfile::tempdir().unwrap());
        map.update(text);
        symlink("..data/policy.toml", map.file()).unwrap();
        map
    }

    fn update(&self, text: &str) {
        let version = tempfile::tempdir_in(&self.0).unwrap().keep();
        fs::write(version.join("policy.toml"), text).unwrap();
        symlink(version, self.0.path().join("..data_tmp")).unwrap();
        fs::rename(self.0.path().join("..data_tmp"), self.0.path().join("..data")).unwrap();
    }

    fn file(&self) -> PathBuf {
        self.0.path().join("policy.toml")
    }

    async fn pod(&self) -> Pod {
        Pod::start_with(&["--policy", self.file().to_str().unwrap()]).await
    }

    /// Whether `memcar config` succeeds, and what it prints.
    fn config(&self, action: &str) -> (bool, String) {
        let output = memcar().args(["config", action]).arg(self.file()).output().unwrap();
        (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }
}

async fn mode_of(chat: &Chat, policy: &str) -> Result<Mode, tonic::Status> {
    let request = BuildPromptRequest { policy: policy.into(), preview: true, ..chat.request([user("Hi.")], BUDGET) };
    Ok(chat.try_build(request).await?.mode())
}

#[tokio::test]
async fn a_request_outranks_its_tenant_which_outranks_the_default() {
    let map = ConfigMap::of(
        "tenants.acme = 'a'\npolicies.default.mode = 'summary'\npolicies.a.mode = 'compact'\npolicies.b.mode = 'full'",
    );
    let pod = map.pod().await;
    let (anyone, acme) = (pod.chat("user", "s"), pod.tenant_chat("acme", "user", "s"));
    for (chat, policy, mode) in [(&anyone, "", Mode::Summary), (&acme, "", Mode::Compact), (&acme, "b", Mode::Full)] {
        assert_eq!(mode_of(chat, policy).await.unwrap(), mode);
    }
    assert_eq!(acme.prompt("Hi.", BUDGET).await.decision.unwrap().reason(), ModeReason::SetByPolicy);
    mode_of(&acme, "c").await.invalid("policy");
}

#[tokio::test]
async fn shares_cues_and_tool_caps_shape_the_prompt() {
    let map = ConfigMap::of(
        "[policies.tuned]\nshares.note.percent = 0\ntools.shell = 'never'\n\
         [policies.cued.cues]\nimportant = ['nota bene']\nverify = ['for the record']",
    );
    let pod = map.pod().await;
    let mut seen = Vec::new();
    for policy in ["default", "tuned", "cued"] {
        let chat = pod.chat(policy, "s");
        let send = |messages: Vec<_>| {
            chat.build(BuildPromptRequest { policy: policy.into(), ..chat.request(messages, BUDGET) })
        };
        chat.say("Help me plan the office move.").await;
        chat.say("the spare key is below the fern").await;
        chat.say("nota bene, the cat bites").await;
        chat.small_talk(100).await;
        let asked = send(vec![user("For the record, where did I leave the spare key?")]).await;
        let round = send(vec![calls(&["a"]), result("a", &build_log(70))]).await;
        seen.push([
            asked.shows_as(OriginKind::Note, "fern"),
            round.all(OriginKind::Condensed).is_empty(),
            asked.shows_as(OriginKind::Memory, "the cat bites"),
            asked.decision.unwrap().reason() == ModeReason::Verification,
        ]);
    }
    assert_eq!(seen, [[true, false, false, false], [false, true, false, false], [true, false, true, true]]);
}

#[tokio::test]
async fn every_prompt_fits_under_extreme_policies() {
    let shares =
        "pinned profile summary long_summary large_summary written_summary note note_with_documents tool_result";
    let policy = |name: &str, share: &str, percent: u32| {
        let shares: String = shares.split(' ').map(|layer| format!("shares.{layer} = {share}\n")).collect();
        format!("[policies.{name}]\n{shares}thresholds = {{ kept_percent = {percent}, recent_rounds = 0 }}\n")
    };
    let all = policy("all", "{ percent = 100, least = 4000000000, most = 4000000000 }", 100);
    let map = ConfigMap::of(&(all + &policy("none", "{ percent = 0, least = 9, most = 0 }", 0)));
    let pod = map.pod().await;
    for policy in ["all", "none"] {
        let (chat, mut epoch) = (pod.chat(policy, "s"), 0);
        for turn in 0..30 {
            let question = user(&format!("Never pay invoice {turn}00. What exactly did I say about invoice 100?"));
            for messages in [vec![question], vec![calls(&["a"]), result("a", &build_log(turn * 4))]] {
                epoch =
                    chat.build(BuildPromptRequest { policy: policy.into(), ..chat.request(messages, 900) }).await.epoch;
            }
        }
        assert!(epoch > 1, "{policy} never compacted");
    }
}

#[tokio::test]
async fn a_changed_file_is_taken_up_and_a_bad_one_leaves_the_last_in_force() {
    let map = ConfigMap::of("policies.default.mode = 'summary'");
    let pod = map.pod().await;
    let chat = pod.chat("user", "s");

    map.update("[policies.default]\nmood = 'full'");
    eventually("the file is refused", || pod.log().contains("refused")).await;
    assert!(pod.status().await.policy_problem.contains("line 2: mood"));
    assert_eq!(mode_of(&chat, "").await.unwrap(), Mode::Summary);

    map.update("[policies.default]\nmode = 'full'");
    eventually("the file is reloaded", || pod.log().contains("reloaded")).await;
    assert_eq!((mode_of(&chat, "").await.unwrap(), pod.status().await.policy_problem), (Mode::Full, String::new()));
}

#[test]
fn a_mistake_is_named_by_line_and_key() {
    for (bad, key) in [
        ("shares.note.percent = 101", "shares.note.percent"),
        ("shares.notes.percent = 10", "shares.notes.percent"),
        ("preset = 'huge'", "preset"),
        ("thresholds.compact_turns = 0", "thresholds.compact_turns"),
        ("cues.verify = ['']", "cues.verify"),
        ("tools.shell = 'always'", "tools.shell"),
        ("sessions.delete_after = '-3d'", "sessions.delete_after"),
        ("sessions.end_after = 30", "sessions.end_after"),
        ("mode = full", "mode"),
    ] {
        let (is_valid, said) = ConfigMap::of(&format!("# 策略\n[policies.a]\n{bad}\n")).config("check");
        assert!(!is_valid && said.contains(&format!("line 3: {key}: ")), "{said}");
    }
    let (is_valid, said) = ConfigMap::of("[tenants]\nacme = 'lost'").config("check");
    assert!(!is_valid && said.contains("line 2: acme: names no policy"), "{said}");
}

#[test]
fn what_show_prints_is_the_same_policy_however_the_file_was_saved() {
    let text = "[policies.a]\npreset = 'small'\nshares.summary.percent = 12\nsessions.delete_after = '90d'\n\
                tools = { shell = 'never', search = 900 }\n[policies.b]\npreset = 'large'\n";
    let (is_valid, shown) = ConfigMap::of(text).config("show");
    assert!(
        is_valid && shown.contains("[policies.a.shares.summary]\npercent = 12\nleast = 200\nmost = 8000"),
        "{shown}"
    );
    for saved in [shown.clone(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        assert_eq!(ConfigMap::of(&saved).config("show").1, shown);
    }
}
