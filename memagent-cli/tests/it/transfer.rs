//! Export and import through real stores.

use std::io::Cursor;

use futures::TryStreamExt;
use memagent::{ImportFormat, ImportOptions, Imported, Ingest, Kind, Message, NewFact, UserMemory};

use crate::server::{BINARY, isolated};
use crate::stores::{Store, ana, on_stores, real_embedder, recalled, stored, time};

on_stores! { [sqlite postgres]:
    importing_again_adds_only_what_is_new
    notes_follow_their_file_and_can_be_taken_back
}

async fn export(memory: &UserMemory) -> String {
    memory.export().try_collect().await.unwrap()
}

async fn import(memory: &UserMemory, file: &str) -> Imported {
    memory.import(Cursor::new(file.to_owned()), |_| ()).await.unwrap()
}

#[tokio::test]
async fn a_user_moves_from_sqlite_to_postgres_and_another_embedder_whole() {
    let (sqlite, postgres) = (Store::sqlite().await, Store::postgres().await);
    let here = sqlite.engine().await.user("ana").unwrap();
    let said = |text: &str, at: &str| Message::user(text).speaker("Ida").at(time(at)).id(at);
    let chat = Ingest::new([
        said("I live in Porto.", "2021-01-01"),
        said("I live in Ghent.", "2024-01-01"),
    ])
    .session("s");
    here.ingest(chat.clone()).await.unwrap();
    let fields = serde_json::json!({ "tags": ["ü", 0.1] });
    let id = here
        .remember(NewFact::new("I row.").importance(0.4).fields(&fields).unwrap())
        .await
        .unwrap()
        .memory
        .id;
    here.edit(id, memagent::Edit::content("I sail.")).await.unwrap();
    here.undo(id).await.unwrap();
    let file = export(&here).await;

    let there = ana(postgres.builder().await).await;
    let report = import(&there, &file).await;
    assert_eq!(
        (report.format, report.facts, report.messages, report.error_count),
        (ImportFormat::Memagent, 2, 2, 0)
    );
    assert_eq!(export(&there).await, file);
    assert_eq!(recalled(&there, "row").await[0], "I row.");
    assert_eq!(import(&there, &file).await.skipped, 4);
    assert_eq!(there.ingest(chat).await.unwrap().messages, 0);

    here.edit(id, memagent::Edit::content("I swim.")).await.unwrap();
    assert_eq!(import(&there, &export(&here).await).await.facts, 1);
    assert_eq!(import(&there, &file).await.facts, 0);
    assert_eq!(there.get(id).await.unwrap().content, "I swim.");
}

async fn importing_again_adds_only_what_is_new(store: &Store) {
    let ana = store.engine().await.user("ana").unwrap();
    let facts = "I live in Porto.\nI live in Ghent.\n";
    let messages = "{\"role\":\"assistant\",\"content\":\"yes\"}\n".repeat(250);
    import(&ana, facts).await;
    import(&ana, &messages).await;
    let before = export(&ana).await;
    assert_eq!(
        (import(&ana, facts).await.skipped, import(&ana, &messages).await.skipped),
        (2, 250)
    );
    assert_eq!(export(&ana).await, before);

    let longer = format!(
        "{messages}{{\"content\":\"{}\"}}\n{{\"content\":\"I speak Welsh.\"}}",
        "x".repeat(70_000)
    );
    let report = import(&ana, &longer).await;
    assert_eq!((report.messages, report.error_count), (3, 0));
    assert_eq!(
        stored(&ana, Kind::Fact).await,
        ["I live in Ghent.", "I live in Porto.", "I speak Welsh."]
    );
}

async fn notes_follow_their_file_and_can_be_taken_back(store: &Store) {
    let ana = ana(store.builder().await).await.in_scope("work".parse().unwrap()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let save = async |text: &str| {
        std::fs::write(folder.path().join("notes.md"), text).unwrap();
        ana.import_paths([folder.path()], ImportOptions::default(), |_| ()).await.unwrap()
    };
    save("- The port is 80.\n- Use tabs.").await;
    let edit = save("- The port is 90.\n- We ship daily.").await;
    assert_eq!(stored(&ana, Kind::Fact).await, ["The port is 90.", "We ship daily."]);
    ana.take_back(edit.id.unwrap(), false).await.unwrap();
    assert_eq!(stored(&ana, Kind::Fact).await, ["The port is 80."]);
    assert_eq!(save("- Use tabs.\n- We ship daily.").await.new, 2);
    assert_eq!(stored(&ana, Kind::Fact).await, ["Use tabs.", "We ship daily."]);
}

#[tokio::test]
async fn a_tampered_history_is_refused() {
    let ana = ana(Store::memory().await.builder().await).await;
    let id = ana.remember(NewFact::new("I row.").at(time("2020-01-01"))).await.unwrap().memory.id;
    let file = export(&ana).await.replace("\"valid_to\":null", "\"valid_to\":\"2021-01-01\"");
    ana.delete(id).await.unwrap();
    let refusal = ana.import(Cursor::new(file), |_| ()).await.unwrap_err().to_string();
    assert!(refusal.ends_with("line 2: the memory has no current version"), "{refusal}");
}

#[tokio::test]
async fn an_export_of_format_1_imports_whole() {
    let ana = ana(Store::memory().await.builder().await).await;
    let file = include_str!("export-1.jsonl");
    import(&ana, file).await;
    assert_eq!(export(&ana).await, file.replace("\"version\":1", "\"version\":2"));
}

#[tokio::test]
async fn the_commands_preview_import_list_and_take_back() {
    real_embedder().await;
    let store = Store::sqlite().await;
    let run = async |args: &[&str]| {
        let output = isolated(BINARY, &store).args(args).output().await.unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    std::fs::write(store.folder.path().join("a.md"), "## Never\n- Force push\n").unwrap();
    std::fs::write(store.folder.path().join("b.csv"), "name,city\nAna,Porto\n").unwrap();
    assert!(run(&["import", "--dry-run", "a.md", "b.csv"]).await.contains("Never: Force push"));
    assert_eq!(run(&["imports"]).await, "No imports.\n");

    let told = run(&["import", "a.md", "b.csv"]).await;
    let markdown = ["export", "--format", "markdown"];
    assert_eq!(run(&markdown).await, "- Never: Force push\n- name: Ana; city: Porto\n");
    assert!(run(&["imports"]).await.contains("2 facts, 0 messages"));
    let take_back: Vec<_> = told.rsplit_once("memagent ").unwrap().1.split_whitespace().collect();
    assert!(run(&take_back).await.starts_with("Erased 2 memories"));
    assert_eq!(run(&markdown).await, "");

    let told = run(&["import", "a.md"]).await;
    assert!(told.starts_with("Imported 1 fact and 0 messages"), "{told}");
    let end = &told.trim_end()[told.trim_end().len() - 6..];
    assert!(run(&["imports", "--take-back", end]).await.starts_with("Erased 1 memory "));
}
