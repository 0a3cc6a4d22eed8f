use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;
use crate::{Expiry, Role, parse_time};

const LINES: &str = "{\"role\":\"user\",\"content\":\"Ich bin müde\"}\n{\"role\":\"assistant\",\"content\":\"Oh\"}\n";

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    for (clean, fence) in [(LINES, "# notes\n```json"), ("I like tea\nIch bin müde\n", "```")] {
        let windows = format!("\u{feff}\r\n{}\r\n", clean.replace('\n', "\r\n\r\n"));
        let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
            text.encode_utf16().flat_map(bytes).collect::<Vec<_>>()
        };
        for saved in [
            clean.trim_end().into(),
            format!("{fence}\n{clean}```\n").into_bytes(),
            clean.replace('\n', "\r").into_bytes(),
            windows.clone().into_bytes(),
            utf16(&windows, u16::to_le_bytes),
            utf16(&windows, u16::to_be_bytes),
            utf16(clean, u16::to_le_bytes),
            utf16(clean, u16::to_be_bytes),
        ] {
            assert_eq!(items(&saved), items(clean), "{saved:?}");
        }
    }
}

#[test]
fn lines_lists_and_wrapped_lists_hold_the_same_messages() {
    let list = format!("[{}]", LINES.trim_end().replace('\n', ",\n"));
    assert_eq!(items(&list), items(LINES));
    assert_eq!(
        items(format!("{{\"model\": \"m\",\n\"messages\" : {list}, \"n\": {{\"a\": [1]}}}}")),
        items(LINES)
    );
}

#[test]
fn each_wrapped_list_is_a_conversation() {
    let line = r#"{"messages":[{"role":"user","content":"hi"},{"role":"user","content":"hi"}]}"#;
    let read =
        messages(format!("{line}\n{line}\n{{\"id\":\"s9\",\"messages\":[{{\"content\":\"x\"}}]}}"));
    assert!(read[0].0 == read[1].0 && read[1].0 != read[2].0 && read[4].0 == "s9", "{read:?}");
    assert_ne!(read[0].1.id, read[1].1.id);
}

#[test]
fn made_up_ids_depend_on_the_conversation_alone() {
    let wrapped = |text: &str| json!({ "messages": [{ "id": 1, "content": "hi" }, { "id": 2, "content": text }] });
    let other = json!({ "messages": [{ "type": "ai", "content": "first" }] });
    let (alone, after_another) =
        (messages(wrapped("a").to_string()), messages(format!("{other}{}", wrapped("a"))));
    assert_eq!((&alone[..], after_another[0].1.role), (&after_another[1..], Role::Assistant));
    assert_ne!(alone[1].1.id, messages(wrapped("b").to_string())[1].1.id);
    assert_eq!(
        outline(r#"{"memories":["I row"],"n":1,"messages":[{"content":"hi"}]}"#),
        ["I row", "hi"]
    );
}

#[test]
fn a_broken_record_costs_only_itself() {
    let file = "{\"content\":\"one\"}\n{\"content\":\"cut\n{\"content\":\"two\",\nnoise\n\
                {\"content\":\"x\",\"at\":\"01/02/2024\"}\n{\"content\":\"three\"}\n{\"a\":1}\n{\"content\":";
    let read = outline(file);
    let starts = [
        "one",
        "line 2: a string",
        "line 3: the record is not closed",
        "line 5: at is \"01/02/2024\"",
        "three",
    ];
    let starts = [&starts[..], &["line 7: this is no message", "line 8: the file ends"]].concat();
    assert_starts(&read, &starts);
    assert_eq!(
        outline(r#"[{"content":"a"},7,{"content":"b"}]"#),
        ["a", "line 1, record 2: this is not a JSON object", "b"]
    );
    assert!(outline(r#"[{"content":"a"},"#)[1].contains("cut short"));
}

#[test]
fn mem0_keeps_dates_and_tells_users_apart() {
    let file = json!({ "count": 2, "results": [
        { "memory": "Likes rowing", "user_id": "a", "created_at": "2024-03-05T06:30:00-08:00", "updated_at": null, "metadata": null },
        { "memory": "Likes chess", "user_id": "b", "metadata": { "k": 1 } },
    ]});
    let [
        (ImportFormat::Mem0, Item::Fact { fact, subject: None, .. }),
        (_, Item::Fact { subject, .. }),
    ] = &items(file.to_string())[..]
    else {
        panic!("two facts were expected");
    };
    assert_eq!((fact.at, subject.as_deref()), (parse_time("2024-03-05 14:30").ok(), Some("b")));
}

#[test]
fn mem0_has_its_dates_and_owners_under_any_spelling() {
    let file = json!({ "results": [
        { "memory": "Rows", "userId": "a", "agent_id": "coach", "app_id": "gym", "createdAt": "2024-03-05T06:30:00-08:00", "expiration_date": "2031-01-01" },
    ], "next": "https://example.com/?page=2" })
    .to_string();
    assert_starts(
        &outline(&file),
        &["line 1: this is one page", "line 1: the file's users and agents", "Rows"],
    );
    let for_account = ReadOptions { is_for_account: true, ..ReadOptions::default() };
    let found = findings_for(for_account, "", file.as_bytes()).unwrap().pop().unwrap().1;
    let Finding::Item(_, holder, Item::Fact { fact, scope, .. }) = found else {
        panic!("{found:?}")
    };
    assert_eq!((holder, scope.as_deref()), (Holder::EndUser("a".into()), Some("coach/app:gym")));
    assert_eq!(
        (fact.at, fact.timezone),
        (parse_time("2024-03-05 14:30").ok(), "-08:00".parse().ok())
    );
    assert_eq!(fact.expiry, Expiry::At(crate::parse_until("2031-01-01").unwrap()));
}

#[test]
fn a_conversations_id_and_time_may_follow_its_messages() {
    let chat = |id: &str| {
        format!(r#"{{"messages":[{{"content":"hi"}}],"id":"{id}","created_at":"2024-03-05"}}"#)
    };
    let file = format!(r#"{{"conversations":[{},{}]}}"#, chat("a"), chat("b"));
    let read: Vec<_> = messages(file).into_iter().map(|(id, message)| (id, message.at)).collect();
    assert_eq!(read, ["a", "b"].map(|id| (id.to_owned(), parse_time("2024-03-05").ok())));
}

#[test]
fn json_that_is_damaged_at_its_start_is_refused() {
    let record =
        json!({ "title": "Trip", "tags": ["a", "b"], "mapping": { "n": { "parts": ["I row"] } } });
    for whole in [format!("{:#}", json!([record])), json!([record]).to_string(), LINES.into()] {
        let opening = whole.find('"').unwrap();
        for damaged in
            [format!("x{whole}"), format!("[{}", &whole[opening..]), whole[opening + 3..].into()]
        {
            assert!(refusal(&damaged).contains("damaged at its start"), "{damaged}");
        }
    }
    assert!(refusal("\"I row\",\n\"I sing\"]").contains("damaged at its start"));
}

#[test]
fn a_stray_quote_is_named_and_costs_only_its_record() {
    let read = outline(r#"[{"content":"a 5" nail"},{"content":"b"}]"#);
    assert_starts(&read, &["line 1: a quote inside a string", "b"]);
    assert_starts(&outline(r#"[{"content":"a},{"content":"b"}]"#), &["line 1: a quote inside"]);
    assert_starts(&outline(r#"[{"content":"a}]"#), &["line 1: a quote in this record is missing"]);
    assert_starts(&outline(r#"["a 5" nail"]"#)[..1], &["line 1: this text is a fragment"]);
}

#[test]
fn half_an_emoji_is_replaced_and_reported() {
    for file in [&b"{\"content\":\"I row \xf0\x9f\"}"[..], br#"{"content":"I row \ud83d"}"#] {
        assert_starts(&outline(file), &["line 1: bytes that are not UTF-8", "I row \u{fffd}"]);
    }
}

#[test]
fn our_export_says_which_part_of_it_is_missing() {
    let header = own::header(false, None);
    assert!(outline(&header)[0].contains("cut short"));
    assert!(outline(header + &own::footer(2))[0].contains("missing from its middle"));
    assert!(refusal(own::header(true, None)).contains("whole account"));
    assert!(refusal(r#"{"format":"memagent","version":3}"#).contains("newer memagent"));
}

#[test]
fn the_reference_servers_graph_names_each_entity() {
    let entity =
        r#"{"type":"entity","name":"Ana","entityType":"person","observations":["Rows","Sings"]}"#;
    let relation = r#"{"type":"relation","from":"Ana","to":"Acme","relationType":"works_at"}"#;
    let want = ["Ana (person): Rows", "Ana (person): Sings", "Ana works at Acme"];
    assert_eq!(outline(format!("{entity}\n{relation}")), want);
    assert_eq!(outline(format!(r#"{{"entities":[{entity}],"relations":[{relation}]}}"#)), want);
}

#[test]
fn claudes_memories_are_notes() {
    let general = "**Work context**\n\nAna builds boats.\n\n**Top of mind**\n\n- The launch";
    let file =
        json!([{ "conversations_memory": general, "project_memories": { "p1": "Uses oak." } }]);
    assert_eq!(
        outline(file.to_string()),
        ["Work context: Ana builds boats.", "Top of mind: The launch", "Uses oak."]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), cases: 2_000, ..ProptestConfig::default() })]

    #[test]
    fn any_jumble_of_json_is_read_to_its_end(parts in prop::collection::vec(prop::sample::select(vec![
        "{", "}", "[", "]", "\"", "\\", ":", ",", "\n", "\r", "1", "é", "\u{feff}", "null", "\"messages\":[",
        "\"mapping\":", "\"chat_messages\":", "\"memory\":", "\"content\":", "\"versions\":[],\"kind\":", "\"x\"",
    ]), 0..40)) {
        let file = format!("{{{}", parts.concat());
        prop_assert!(findings(&file).unwrap_or_default().len() <= file.len());
    }

    #[test]
    fn a_line_cut_anywhere_never_costs_the_next(cut in 1..44_usize) {
        let line = r#"{"role":"user","tags":{"a":"b"},"content":"hello"}"#;
        let read = outline(format!("{}\n{{\"content\":\"next\"}}\n", &line[..cut]));
        prop_assert_eq!(read.last().unwrap(), "next");
    }

    #[test]
    fn any_text_is_a_time_or_refused(text in "[0-9TZ:+./ a-zé-]{0,30}") {
        if let Ok(time) = parse_time(&text) {
            prop_assert_eq!(parse_time(&time.to_rfc3339()).unwrap(), time);
        }
    }
}
