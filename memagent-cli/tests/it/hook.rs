//! `hook`, as Claude Code calls it.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use uuid::Uuid;
use wiremock::MockServer;

use crate::server::PATIENCE;
use crate::shell::Shell;

const CONVENTION: &str = "In this repo we always use pnpm to install packages, never npm.";

/// A developer's machine, whose cache folder is thrown away.
struct Machine(Shell);

impl Machine {
    async fn new() -> Self {
        let mut shell = Shell::new().await;
        let variable = |name| std::env::var_os(name).map(PathBuf::from);
        let cache =
            variable("XDG_CACHE_HOME").unwrap_or(std::env::home_dir().unwrap().join(".cache"));
        shell.export("HF_HOME", variable("HF_HOME").unwrap_or(cache.join("huggingface")));
        for name in ["HOME", "XDG_CACHE_HOME"] {
            shell.export(name, shell.store.folder.path().to_owned());
        }
        shell.export("MEMAGENT_DATABASE_URL", shell.store.url.clone());
        shell.export("MEMAGENT_HOOK_TIMEOUT", format!("{}s", PATIENCE.as_secs()));
        Self(shell)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.store.folder.path().join(name)
    }

    fn repository(&self, name: &str, remote: &str) -> PathBuf {
        let root = self.path(name);
        std::fs::create_dir_all(root.join(".git")).unwrap();
        std::fs::write(
            root.join(".git/config"),
            format!("[remote \"origin\"]\n\turl = {remote}\n"),
        )
        .unwrap();
        root
    }

    /// Adds lines to the transcript.
    fn transcribe(&self, turns: &[(&str, Value)]) {
        let file =
            std::fs::File::options().append(true).create(true).open(self.path("session.jsonl"));
        let mut file = file.unwrap();
        for (role, content) in turns {
            let line = json!({ "type": role, "uuid": Uuid::new_v4(), "message": { "role": role, "content": content } });
            writeln!(file, "{line}").unwrap();
        }
    }

    /// Returns the context that the hook adds, which must come without a complaint.
    async fn hook(&self, name: &str, session: &str, folder: &Path, prompt: &str) -> String {
        let event = json!({
            "hook_event_name": name, "session_id": session, "cwd": folder, "prompt": prompt,
            "transcript_path": self.path("session.jsonl"), "permission_mode": "default",
        });
        let output = self.0.output(event.to_string().as_bytes(), &["hook"]).await;
        assert_eq!(
            (output.status.code(), &*String::from_utf8_lossy(&output.stderr)),
            (Some(0), "")
        );
        if output.stdout.is_empty() {
            return String::new();
        }
        let reply: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(reply["hookSpecificOutput"]["hookEventName"], name);
        reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap().to_owned()
    }

    async fn everything(&self) -> String {
        self.0.run(&["list", "--scope", "*", "--kind", "all"]).await
    }

    /// Returns the one line with which the hook gives up.
    async fn complaint(&self, input: &str, args: &[&str]) -> String {
        let output = self.0.output(input.as_bytes(), args).await;
        let line = String::from_utf8(output.stderr).unwrap();
        assert_eq!(
            (output.status.code(), output.stdout.len(), line.lines().count()),
            (Some(0), 0, 1),
            "{line}"
        );
        line
    }
}

#[tokio::test]
async fn a_convention_comes_back_in_its_own_repository_and_only_when_it_matters() {
    let machine = Machine::new().await;
    let web = machine.repository("web", "https://ana:EXAMPLE@git.example/acme/web.git");
    let clone = machine.repository("web-again", "git@git.example:acme/web");
    let api = machine.repository("api", "git@git.example:acme/api.git");
    std::fs::write(machine.path(".env"), "MEMAGENT_USER_ID=somebody-else\n").unwrap();
    machine.transcribe(&[("user", json!(CONVENTION)), ("assistant", json!("Understood."))]);
    assert_eq!(machine.hook("Stop", "one", &web, "").await, "");
    std::fs::remove_file(machine.path(".env")).unwrap();

    let prompt = "install the zod package";
    for (event, folder) in
        [("UserPromptSubmit", &web), ("UserPromptSubmit", &clone), ("SessionStart", &web)]
    {
        let context = machine.hook(event, "two", folder, prompt).await;
        assert!(context.contains("always use pnpm"), "{event}: {context}");
    }
    assert_eq!(machine.hook("UserPromptSubmit", "two", &web, "how tall is Kilimanjaro?").await, "");
    let event = json!({ "hook_event_name": "UserPromptSubmit", "cwd": web, "prompt": prompt });
    let half_an_emoji = event.to_string().replace("zod package", r"zod package \ud83d");
    assert!(machine.0.pipe(&half_an_emoji, &["hook"]).await.unwrap().contains("always use pnpm"));
    assert_eq!(machine.hook("UserPromptSubmit", "three", &api, prompt).await, "");
    assert_eq!(machine.hook("SessionStart", "three", &api, "").await, "");

    let listed = machine.0.run(&["list", "--kind", "all", "--project=web-again"]).await;
    assert!(listed.contains("scope projects/web-") && !listed.contains("EXAMPLE"), "{listed}");
    machine.0.run(&["remember", "I prefer short answers."]).await;
    assert!(machine.hook("SessionStart", "four", &api, "").await.contains("short answers"));
}

#[tokio::test]
async fn only_new_words_that_matter_are_learnt() {
    let machine = Machine::new().await;
    let web = machine.repository("web", "git@git.example:acme/web");
    machine.transcribe(&[("user", json!(CONVENTION))]);
    machine.hook("PreCompact", "one", &web, "").await;
    let injected = machine.hook("UserPromptSubmit", "one", &web, "pnpm").await;
    machine.0.run(&["delete", "--all", "--yes"]).await;

    let finding =
        "The checkout test failed because the fixture clock used local time instead of UTC.";
    machine.transcribe(&[
        ("user", json!(format!("{injected}\nrun it again"))),
        ("assistant", json!("Let me look at the failing fixture and its helper modules first.")),
        (
            "user",
            json!([{ "type": "tool_result", "tool_use_id": "1", "content": "I live in Riga." }]),
        ),
        ("assistant", json!([{ "type": "text", "text": finding }])),
        ("user", json!("ok thanks<system-reminder>I live in Oslo.</system-reminder>")),
        ("assistant", json!("Enjoy your lunch! I will wait here until you come back and ping me.")),
    ]);
    for _ in 0..2 {
        machine.hook("Stop", "one", &web, "").await;
        let all = machine.everything().await;
        assert!(
            all.starts_with(&format!("assistant: {finding}\n")) && all.lines().count() == 2,
            "{all}"
        );
    }
}

#[tokio::test]
async fn a_session_that_moves_to_another_repository_leaves_its_past_behind() {
    let machine = Machine::new().await;
    let web = machine.repository("web", "git@git.example:acme/web");
    let api = machine.repository("api", "git@git.example:acme/api");
    machine.transcribe(&[("user", json!(CONVENTION)), ("assistant", json!("Understood."))]);
    machine.hook("Stop", "one", &web, "").await;
    machine.transcribe(&[("user", json!("I live in Porto."))]);
    machine.hook("Stop", "one", &api, "").await;

    let listed = machine.0.run(&["list", "--kind", "all", "--project=api"]).await;
    assert!(listed.contains("Porto") && !listed.contains("pnpm"), "{listed}");
}

#[tokio::test]
async fn nothing_makes_the_hook_fail() {
    let mut machine = Machine::new().await;
    let stop = json!({ "hook_event_name": "Stop", "transcript_path": "gone.jsonl" }).to_string();
    assert!(machine.complaint("{oops", &["hook"]).await.contains("hook_event_name"));
    assert!(machine.complaint(&stop, &["hook"]).await.contains("gone.jsonl"));
    assert!(
        machine.complaint(&stop, &["--user", "ana", "hook", "--typo"]).await.contains("--typo")
    );
    assert!(
        machine
            .complaint(&stop, &["hook", "--database-url", "mysql://db"])
            .await
            .contains("database")
    );
    assert_eq!(machine.hook("Notification", "one", Path::new("gone"), "").await, "");

    let hub = MockServer::start().await;
    machine.0.export("HF_ENDPOINT", hub.uri());
    machine.0.export("HF_HUB_OFFLINE", "0");
    machine.0.export("HF_HUB_CACHE", machine.path("empty"));
    assert!(machine.complaint(&stop, &["hook"]).await.contains("not downloaded yet"));
    let asked = async {
        while hub.received_requests().await.unwrap().is_empty() {
            tokio::time::sleep(std::time::Duration::from_millis(30)).await;
        }
    };
    tokio::time::timeout(PATIENCE, asked).await.expect("a second process asks for the model");
}
