use std::io::Cursor;
use std::sync::Arc;

use futures::TryStreamExt;
use tokio::io::AsyncWriteExt;
use tokio::sync::mpsc;

use crate::testkit::{MockArbiter, engine_builder};
use crate::*;

/// An engine whose arbiter lets every statement that it is asked about revise its first candidate.
async fn engine() -> Engine {
    struct AboutHome;
    impl Triage for AboutHome {
        fn shortlist(&self, Case { statement, candidates: similar, .. }: &Case) -> Shortlist {
            let is_home = |text: &str| text.contains("I live in");
            let homes = similar.iter().filter(|fact| is_home(&fact.content) && is_home(statement));
            Shortlist::Ask(homes.cloned().collect())
        }
    }
    let mut arbiter = MockArbiter::new();
    let revise = |case: &Case| Ruling::new(Verdict::Update(case.candidates[0].id), "moved");
    arbiter.expect_arbitrate().returning(move |cases| Ok(cases.iter().map(revise).collect()));
    engine_builder().arbiter(Arc::new(arbiter)).triage(Arc::new(AboutHome)).build().await.unwrap()
}

async fn ana() -> UserMemory {
    engine().await.user("ana").unwrap()
}

async fn try_import(memory: &UserMemory, file: &str, options: ImportOptions) -> Result<Imported> {
    memory.import_with(Cursor::new(file.to_owned()), options, |_| {}).await
}

async fn import(memory: &UserMemory, file: &str) -> Imported {
    try_import(memory, file, ImportOptions::default()).await.unwrap()
}

fn followed() -> ImportOptions {
    ImportOptions { source: Some("notes.md".into()), ..ImportOptions::default() }
}

/// Imports a followed file, and returns how many notes were new, revised, removed and known.
async fn follow(memory: &UserMemory, file: &str) -> [usize; 4] {
    let report = try_import(memory, file, followed()).await.unwrap();
    [report.new, report.revised, report.removed, report.skipped]
}

async fn export(memory: &UserMemory, account: bool) -> String {
    memory
        .export_with(ExportOptions { account, ..ExportOptions::default() })
        .try_collect()
        .await
        .unwrap()
}

async fn all(memory: &UserMemory) -> Vec<Memory> {
    let memory = memory.in_scope("*".parse().unwrap()).unwrap_or(memory.clone());
    let list = List { filter: Filter::default(), limit: 1_000, cursor: None };
    memory.list(list).await.unwrap().memories
}

/// Returns the facts of every scope in order, as `scope/text`.
async fn facts(memory: &UserMemory) -> Vec<String> {
    let facts = all(memory).await.into_iter().filter(|memory| memory.kind == Kind::Fact);
    let line = |fact: Memory| fact.scope.map(|it| it + "/").unwrap_or_default() + &fact.content;
    let mut facts: Vec<_> = facts.map(line).collect();
    facts.sort();
    facts
}

async fn id_of(memory: &UserMemory, text: &str) -> MemoryId {
    all(memory).await.iter().find(|memory| memory.content == text).unwrap().id
}

fn scope(memory: &UserMemory, path: &str) -> UserMemory {
    memory.in_scope(path.parse().unwrap()).unwrap()
}

#[tokio::test]
async fn lines_of_one_file_never_revise_each_other() {
    let ana = ana().await;
    ana.remember("I live in Porto.").await.unwrap();
    let between: String = (0..200).map(|n| format!("- Locker {n} is mine.\n")).collect();
    let file = format!(
        "- I live in Porto.\n- I live in Oslo.\n{between}- I live in Ghent.\n- I live in Ghent."
    );
    let report = import(&ana, &file).await;
    assert_eq!((report.new, report.revised, report.skipped), (202, 0, 2));
    let places: Vec<_> = report.reasons.iter().flat_map(|reason| &reason.places).collect();
    assert_eq!(places, ["line 1", "line 204"]);
}

#[tokio::test]
async fn a_secret_that_answers_corrects_or_repeats_another_turn_is_masked() {
    let ana = ana().await;
    let chat = r#"[{"role": "assistant", "content": "What is your password?"},
        {"role": "user", "content": "plum-EXAMPLE-0000"},
        {"role": "user", "content": "sorry, its plum-EXAMPLE-0001"},
        {"role": "user", "content": "The wifi password is fig-EXAMPLE-0000"},
        {"role": "assistant", "content": "Then type fig-EXAMPLE-0000 on the printer."}]"#;
    assert_eq!(import(&ana, chat).await.messages, 5);
    assert!(!export(&ana, false).await.contains("EXAMPLE"));
}

#[tokio::test]
async fn an_answered_secret_is_followed_into_the_next_batch() {
    let ana = ana().await;
    let filler = (0..198).map(|n| ("user", format!("Line {n}")));
    let ending = [
        ("assistant", "What is your password?"),
        ("user", "plum-EXAMPLE-0000"),
        ("assistant", "Thanks, plum-EXAMPLE-0000 worked for me."),
    ];
    let turns = filler.chain(ending.map(|(role, text)| (role, text.to_owned())));
    let chat = turns.map(|(role, text)| serde_json::json!({ "role": role, "content": text }));
    let chat = chat.collect::<serde_json::Value>().to_string();
    assert_eq!(import(&ana, &chat).await.messages, 201);
    assert!(!export(&ana, false).await.contains("EXAMPLE"));
}

#[tokio::test]
async fn a_secret_is_not_looked_for_in_the_next_conversation() {
    let ana = ana().await;
    let chats = r#"[{"role": "user", "session_id": "a", "content": "The password is Summer2024"},
        {"role": "user", "session_id": "b", "content": "Open the album Summer2024"}]"#;
    assert_eq!(import(&ana, chats).await.messages, 2);
    let exported = export(&ana, false).await;
    assert!(exported.contains("password is [redacted]") && exported.contains("album Summer2024"));
}

#[tokio::test]
async fn memories_follow_their_file() {
    let ana = ana().await;
    assert_eq!(
        follow(&ana, "# Api\n- The port is 8080\n- Use tabs\n- I live in Porto.").await,
        [3, 0, 0, 0]
    );
    let port = id_of(&ana, "Api: The port is 8080").await;
    let edited = "# Api\n- I live in Porto.\n- I live in Ghent too, in summer.\n- The port is 9090";
    assert_eq!(follow(&ana, edited).await, [1, 1, 1, 1]);
    assert_eq!(ana.get(port).await.unwrap().content, "Api: The port is 9090");
    assert_eq!(follow(&ana, edited).await, [0, 0, 0, 3]);

    assert_eq!(follow(&ana, "# Api\n- The port is 8080\n- Use tabs").await, [1, 1, 2, 0]);
    assert_eq!(facts(&ana).await, ["Api: The port is 8080", "Api: Use tabs"]);
    assert_eq!(follow(&scope(&ana, "work"), "I row.").await, [1, 0, 0, 0]);
    assert_eq!(follow(&ana, "").await, [0, 0, 2, 0]);
    assert_eq!(facts(&ana).await, ["work/I row."]);
}

#[tokio::test]
async fn following_a_file_spares_what_was_done_by_hand_and_other_files() {
    let ana = ana().await;
    let file = "I live in Porto.\nI row.\nI sing.\nI keep bees.";
    follow(&ana, file).await;
    ana.remember("I live in Ghent.").await.unwrap();
    ana.remember("I row.").await.unwrap();
    ana.delete(id_of(&ana, "I sing.").await).await.unwrap();
    assert_eq!(follow(&ana, file).await, [0, 0, 0, 4]);

    let other = ImportOptions { source: Some("other.md".into()), ..ImportOptions::default() };
    try_import(&ana, "I keep bees.", other).await.unwrap();
    assert_eq!(follow(&ana, "# Nothing").await, [0, 0, 1, 0]);
    assert_eq!(facts(&ana).await, ["I keep bees.", "I live in Ghent.", "I row."]);
}

#[tokio::test]
async fn a_file_that_is_partly_unreadable_removes_nothing() {
    let ana = ana().await;
    follow(&ana, "I row.\nI sing.").await;
    let damaged = format!("I row.\n{}\nI si\0ng.", "\n".repeat(20_000));
    let report = try_import(&ana, &damaged, followed()).await.unwrap();
    assert_eq!((report.error_count, report.removed, report.warnings.len()), (1, 0, 1));
    assert_eq!(facts(&ana).await, ["I row.", "I sing."]);
}

#[tokio::test]
async fn a_dry_run_counts_what_the_import_will_do_and_changes_nothing() {
    let (ana, bo) = (ana().await, ana().await);
    bo.remember("I keep bees.").await.unwrap();
    follow(&ana, "The port is 8080.\nI sing.\nI row.").await;
    ana.remember("I live in Porto.").await.unwrap();
    let chat = "{\"role\":\"assistant\",\"content\":\"Hello\"}".to_owned();
    for file in [
        "The port is 9090.\nI row.\nI live in Ghent.\nI swim.\nI swim.".into(),
        chat,
        export(&bo, false).await,
    ] {
        let before = export(&ana, false).await;
        let dry =
            try_import(&ana, &file, ImportOptions { dry_run: true, ..followed() }).await.unwrap();
        assert_eq!((export(&ana, false).await, dry.id), (before, None));
        assert_eq!(dry.preview.len(), dry.new + dry.revised + dry.removed);
        assert_eq!(follow(&ana, &file).await, [dry.new, dry.revised, dry.removed, dry.skipped]);
    }
}

#[tokio::test]
async fn taking_back_restores_what_was_revised_and_spares_what_was_said_since() {
    let ana = ana().await;
    ana.remember("I live in Porto.").await.unwrap();
    let file = "I live in Ghent.\nI row.\nI sing.\nI keep bees.";
    let id = import(&ana, file).await.id.unwrap();
    ana.remember("I row.").await.unwrap();
    let singing = id_of(&ana, "I sing.").await;
    ana.edit(singing, Edit::content("I sing bass.")).await.unwrap();
    let listed = ana.imports(false).await.unwrap();
    assert_eq!((listed.len(), listed[0].id, listed[0].facts), (1, id, 3));

    assert_eq!(
        ana.take_back(id, false).await.unwrap(),
        TakenBack { id, removed: 1, restored: 1, kept: 1 }
    );
    assert_eq!(facts(&ana).await, ["I live in Porto.", "I row.", "I sing bass."]);
    assert_eq!(ana.history(singing).await.unwrap().len(), 1);
    assert!(matches!(ana.take_back(id, false).await, Err(Error::NotFound(_))));
    assert_eq!(import(&ana, file).await.facts, 3);
}

#[tokio::test]
async fn messages_that_were_taken_back_can_be_imported_again_and_others_stay_known() {
    let ana = scope(&ana().await, "work");
    let own = Ingest::new([Message::assistant("Mine").id("own")]).session("s");
    ana.ingest(own.clone()).await.unwrap();
    let before = export(&ana, false).await;
    let file = r#"{"session_id":"s","content":"I live in Porto."}"#;
    let first = import(&ana, file).await;
    ana.take_back(first.id.unwrap(), false).await.unwrap();
    assert_eq!(export(&ana, false).await, before);
    assert_eq!(
        (import(&ana, file).await.new, ana.ingest(own).await.unwrap().messages),
        (first.new, 0)
    );
}

/// Starts an import, and returns once it has stored a batch and waits for more of its file.
async fn under_way(
    memory: &UserMemory,
    id: ImportId,
) -> (impl Future<Output = Result<Imported>> + use<>, tokio::io::DuplexStream) {
    let (mut upload, file) = tokio::io::duplex(1 << 20);
    let (stored, mut has_stored) = mpsc::unbounded_channel();
    let (memory, options) =
        (memory.clone(), ImportOptions { id: Some(id), ..ImportOptions::default() });
    let import =
        tokio::spawn(
            async move { memory.import_with(file, options, |_| _ = stored.send(())).await },
        );
    let line = format!("{{\"role\":\"assistant\",\"content\":\"{}\"}}\n", "yes ".repeat(25));
    upload.write_all(line.repeat(250).as_bytes()).await.unwrap();
    has_stored.recv().await.unwrap();
    (async { import.await.unwrap() }, upload)
}

#[tokio::test]
async fn an_import_is_watched_and_cancelled_only_by_those_who_reach_it() {
    let (engine, id) = (engine().await, ImportId::generate());
    let ana = engine.user("ana").unwrap();
    let (import, _upload) = under_way(&ana, id).await;
    assert_eq!(ana.import_progress(id).unwrap().messages, 200);
    for other in
        [engine.user("bo").unwrap(), ana.held_to("work".parse().unwrap()).unwrap(), ana.read_only()]
    {
        other.cancel_import(id).unwrap_err();
    }
    assert!(matches!(ana.take_back(id, false).await, Err(Error::Rejected(_))));

    ana.cancel_import(id).unwrap();
    let report = import.await.unwrap();
    assert_eq!((report.status, report.messages), (ImportStatus::Cancelled, 200));
    assert_eq!(ana.take_back(id, false).await.unwrap().removed, 200);
}

#[tokio::test]
async fn erasing_stops_an_import_that_is_under_way() {
    let ana = ana().await;
    for memory in [ana.clone(), scope(&ana, "work")] {
        let (import, upload) = under_way(&memory, ImportId::generate()).await;
        memory.clear(Clear::default()).await.unwrap();
        drop(upload);
        assert!(matches!(import.await, Err(Error::Rejected(_))));
        assert_eq!(all(&ana).await, []);
    }
}

#[tokio::test]
async fn scopes_and_slots_move_whole_or_beneath_the_importers_scope() {
    let (ana, bo) = (ana().await, ana().await);
    ana.remember("I row.").await.unwrap();
    scope(&ana, "api").remember(NewFact::new("main").slot("branch")).await.unwrap();
    let file = export(&ana, false).await;
    import(&bo, &file).await;
    assert_eq!(export(&bo, false).await, file);

    assert_eq!(import(&scope(&ana, "old"), &file).await.new, 2);
    assert_eq!(import(&scope(&ana, "old"), &file).await.skipped, 2);
    import(&scope(&ana, "web"), &export(&scope(&ana, "api"), false).await).await;
    assert_eq!(facts(&ana).await, ["I row.", "api/main", "old/I row.", "old/api/main", "web/main"]);

    scope(&bo, "web")
        .remember(NewFact::new("trunk").slot("branch").at(parse_time("2020-01-01").unwrap()))
        .await
        .unwrap();
    assert_eq!(import(&bo, &export(&scope(&ana, "web"), false).await).await.revised, 1);
    assert_eq!(facts(&scope(&bo, "web")).await, ["I row.", "api/main", "web/main"]);
}

#[tokio::test]
async fn a_file_cannot_replace_or_link_to_what_its_key_does_not_reach() {
    let ana = ana().await;
    ana.ingest(Ingest::new([Message::user("I live in Porto.")])).await.unwrap();
    let private = all(&ana).await;
    let file = export(&ana, false).await.replace("\"kind\":", "\"scope\":\"help\",\"kind\":");
    let later = file.replace("\"updated_at\":\"2", "\"updated_at\":\"3");
    let only_facts: String =
        later.split_inclusive('\n').filter(|line| line.contains("\"fact\"")).collect();
    let held = ana.held_to("help".parse().unwrap()).unwrap();
    for file in [only_facts, later] {
        assert!(import(&held, &file).await.new > 0);
        for copy in all(&held).await {
            assert!(private.iter().all(|own| own.id != copy.id && !copy.sources.contains(&own.id)));
        }
    }
    held.clear(Clear::default()).await.unwrap();
    assert_eq!(all(&ana).await, private);
    assert!(matches!(
        try_import(&ana.read_only(), "I row.", followed()).await,
        Err(Error::Forbidden(_))
    ));
}

#[tokio::test]
async fn a_whole_account_moves_only_on_request() {
    let (old, new) = (engine().await, engine().await);
    let (shop, store) = (old.user("shop").unwrap(), new.user("store").unwrap());
    let customer =
        |engine: &Engine, of: &UserMemory| engine.memory_of(of.id().with_end_user("42").unwrap());
    shop.remember("I row.").await.unwrap();
    shop.shared().unwrap().remember("Refunds take a week.").await.unwrap();
    scope(&customer(&old, &shop), "help").remember("I sing.").await.unwrap();
    let file = export(&shop, true).await;
    assert_eq!(export(&shop, false).await.lines().count(), 3);

    let whole = ImportOptions { account: true, ..ImportOptions::default() };
    for file in [&file, file.split_once('\n').unwrap().1.split_once('\n').unwrap().1] {
        let refusal = try_import(&store, file, ImportOptions::default()).await.unwrap_err();
        assert!(refusal.to_string().contains("whole account"), "{refusal}");
    }
    for limited in [
        customer(&new, &store),
        store.held_to("help".parse().unwrap()).unwrap(),
        store.shared().unwrap(),
    ] {
        assert!(matches!(
            try_import(&limited, &file, whole.clone()).await,
            Err(Error::Forbidden(_))
        ));
        let options = ExportOptions { account: true, ..ExportOptions::default() };
        assert!(matches!(limited.export_with(options).try_next().await, Err(Error::Forbidden(_))));
    }
    assert!(!new.is_in_use("store").await.unwrap());

    let id = try_import(&store, &file, whole.clone()).await.unwrap().id.unwrap();
    assert_eq!(export(&store, true).await, file);
    assert_eq!(store.take_back(id, true).await.unwrap().removed, 3);
    try_import(&store, r#"[{"memory":"Likes tea","user_id":"42","agent_id":"cafe"}]"#, whole)
        .await
        .unwrap();
    assert_eq!(facts(&customer(&new, &store)).await, ["cafe/Likes tea"]);
}

#[tokio::test]
async fn markdown_lists_the_current_facts_by_scope() {
    let ana = ana().await;
    ana.remember("I live in Porto.").await.unwrap();
    ana.remember("I live in Ghent.").await.unwrap();
    scope(&ana, "work").remember("# <b>\nmake").await.unwrap();
    let options = ExportOptions { format: ExportFormat::Markdown, ..ExportOptions::default() };
    let file: String = ana.export_with(options).try_collect().await.unwrap();
    assert_eq!(file, "- I live in Ghent.\n\n## work\n\n- ```text\n  # <b>\n  make\n  ```\n");
}
