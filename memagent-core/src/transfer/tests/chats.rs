use serde_json::json;

use super::*;
use crate::{Role, parse_time};

#[test]
fn chatgpt_follows_the_branch_that_was_seen() {
    let node = |parent: &str, role: &str, parts: serde_json::Value| {
        let content = json!({ "content_type": "multimodal_text", "parts": parts });
        json!({ "parent": parent, "message": { "author": { "role": role }, "create_time": 1709649000.5, "content": content } })
    };
    let file = json!([{ "title": "Trip", "conversation_id": "c1", "current_node": "z", "mapping": {
        "root": { "parent": null, "message": null },
        "s": node("root", "system", json!([""])),
        "u": node("s", "user", json!([{ "content_type": "image_asset_pointer" }, "I live in Cork"])),
        "abandoned": node("u", "assistant", json!(["first try"])),
        "z": node("u", "assistant", json!(["Lovely"])),
    }}]);
    let read = messages(file.to_string());
    let said: Vec<_> =
        read.iter().map(|(session, m)| (session.as_str(), m.role, m.content.as_str())).collect();
    assert_eq!(said, [("c1", Role::User, "I live in Cork"), ("c1", Role::Assistant, "Lovely")]);
    assert_eq!(read[0].1.at, parse_time("2024-03-05 14:30:00.5").ok());
}

#[test]
fn claude_keeps_what_was_said_and_not_what_was_thought() {
    let blocks =
        json!([{ "type": "thinking", "thinking": "hmm" }, { "type": "text", "text": "Noted" }]);
    let file = json!([{ "uuid": "c2", "name": "Diet", "chat_messages": [
        { "uuid": "m1", "sender": "human", "text": "I am vegan", "content": [], "created_at": "2024-03-05T14:30:00Z" },
        { "uuid": "m2", "sender": "assistant", "text": "hmm Noted", "content": blocks },
        { "uuid": "m3", "text": "who?" },
    ]}]);
    assert_eq!(
        outline(file.to_string()),
        ["I am vegan", "Noted", "line 1, message 3: sender must be human or assistant"]
    );
}

#[test]
fn claude_follows_the_current_branch_or_else_the_newest() {
    let message = |id: &str, parent: &str, day: u8| json!({ "uuid": id, "parent_message_uuid": parent, "sender": "human", "text": id, "created_at": format!("2024-03-0{day}") });
    let mut chat = json!({ "chat_messages": [message("a", "root", 1), message("edit", "a", 3), message("b", "a", 2)] });
    assert_eq!(outline(chat.to_string()), ["a", "edit"]);
    chat["current_leaf_message_uuid"] = "b".into();
    assert_eq!(outline(chat.to_string()), ["a", "b"]);
}

#[test]
fn claude_code_gives_only_what_people_and_the_model_said() {
    let turn = |role: &str, content: serde_json::Value| json!({ "type": role, "sessionId": "s1", "uuid": "u", "timestamp": "2024-03-05T14:30:00Z", "message": { "role": role, "content": content } });
    let with = |switch: &str| {
        let mut line = turn("user", "I live in Oslo.".into());
        line[switch] = true.into();
        line
    };
    let lines = [
        json!({ "type": "summary", "summary": "Setup", "leafUuid": "u" }),
        json!({ "type": "queue-operation", "sessionId": "s1", "content": "We use pnpm." }),
        turn("user", "<system-reminder>Be brief.</system-reminder>We use <b>pnpm</b>.".into()),
        turn("assistant", json!([{ "type": "thinking", "thinking": "hm" }, { "type": "text", "text": "Noted" }])),
        turn("user", json!([{ "type": "tool_result", "content": [{ "type": "text", "text": "I am a file." }] }])),
        turn("user", "<command-name>/clear</command-name>\n<command-args></command-args>".into()),
        turn("user", "<memagent-memories>- I row.</memagent-memories>".into()),
        turn("user", json!([{ "type": "text", "text": "[Request interrupted by user]" }])),
        json!({ "type": "not-invented-yet", "content": "Something." }),
        with("isMeta"),
        with("isSidechain"),
        with("isCompactSummary"),
    ]
    .map(|line| line.to_string());
    let said = ["2024-03-05 14:30 user: We use <b>pnpm</b>.", "2024-03-05 14:30 assistant: Noted"];
    assert_eq!(transcript(lines.join("\n")), said);
    let one_by_one: Vec<_> = lines
        .iter()
        .filter_map(|line| claude_code_message(line))
        .map(|it| ("s1".to_owned(), it))
        .collect();
    assert_eq!(one_by_one, messages(lines.join("\n")));
}

#[test]
fn codex_gives_each_message_once() {
    let line = |kind: &str, payload| {
        json!({ "timestamp": "2024-03-05T14:30:00Z", "type": kind, "payload": payload }).to_string()
    };
    let said = |role: &str, text: &str| {
        line(
            "response_item",
            json!({ "type": "message", "role": role, "content": [{ "type": "input_text", "text": text }] }),
        )
    };
    let file = [
        line("session_meta", json!({ "id": "s1", "cwd": "/work" })),
        said("developer", "Ask before you write."),
        said("user", "# AGENTS.md instructions for /work\n\nUse tabs."),
        said("user", "<environment_context>bash</environment_context>"),
        said("user", "# Context from my IDE setup:\n\n## Open tabs: a.rs\n\n## My request for Codex:\nWe use pnpm."),
        line("event_msg", json!({ "type": "user_message", "message": "We use pnpm." })),
        line("response_item", json!({ "type": "function_call_output", "output": "I am a file." })),
        said("assistant", "Noted"),
    ]
    .join("\n");
    assert_eq!(
        transcript(&file),
        ["2024-03-05 14:30 user: We use pnpm.", "2024-03-05 14:30 assistant: Noted"]
    );
    assert_eq!(messages(&file)[0].0, "s1");
}

#[test]
fn chat_programs_keep_their_speakers_and_times() {
    for file in [
        r#"{"author":{"id":"7","name":"Ana"},"timestamp":"2024-03-15T14:30:00Z","content":"Hi"}"#,
        r#"{"user":"U7","user_profile":{"real_name":"Ana"},"ts":"1710513000.000200","text":"Hi"}"#,
        r#"{"sender_name":"Ana","timestamp_ms":1710513000000,"content":"Hi"}"#,
        r#"{"Role":"user","Sender":"Ana","Date":"15.03.2024","Time":"2:30 PM","Text":"Hi"}"#,
        r#"{"speaker":"Ana","postedWhen":"3/15/2024 14:30","body":"Hi"}"#,
        "15/03/2024, 14:29 - Messages and calls are end-to-end encrypted.\n15/03/2024, 14:30 - Ana: Hi",
        "3/15/24, 2:30\u{202f}PM - Ana: Hi\n3/15/24, 2:31\u{202f}PM - Bo: <Media omitted>",
        "[15.03.24, 14:30:00] Ana: Hi\n\u{200e}[15.03.24, 14:31:00] Bo: \u{200e}image omitted",
        "15/3/24, 2:30 p. m. - Ana: Hi \u{200e}<This message was edited>",
        "2024-03-15 14:30:00 <Ana> Hi",
        "Ana (15 March 2024 14:30): Hi",
    ] {
        assert_eq!(transcript(file), ["2024-03-15 14:30 Ana: Hi"], "{file}");
    }
    assert_eq!(
        transcript("User: I row.\nNote: daily.\n\nAssistant: Good."),
        ["user: I row.\nNote: daily.", "assistant: Good."]
    );
    assert_eq!(
        transcript("Ana: I live in Porto.\nBo: I live in Ghent.\nAna: That is far.")[1],
        "Bo: I live in Ghent."
    );
    assert!(
        refusal("Ana, [15.03.2024 14:30]\nHi\n\nBo, [15.03.2024 14:31]\nHello").contains("a chat")
    );
    assert_eq!(
        transcript("## User\nI row.\n\n## Assistant\nGood."),
        ["user: I row.", "assistant: Good."]
    );
    assert_eq!(
        transcript(r#"{"role":"Ａｓｓｉｓｔａｎｔ.","content":"Good."}"#),
        ["assistant: Good."]
    );
    assert_starts(&outline("[14:30] Ana: Hi"), &["line 1: the time is \"14:30\""]);
}

#[test]
fn the_file_shows_whether_the_day_or_the_month_is_first() {
    let chat =
        |later: &str| format!("01/02/2024, 09:00 - Ana: Hi\nthere\n{later}, 09:00 - Bo: Hello");
    assert_eq!(transcript(chat("13/02/2024"))[0], "2024-02-01 09:00 Ana: Hi\nthere");
    assert_eq!(transcript(chat("1/13/2024"))[0], "2024-01-02 09:00 Ana: Hi\nthere");
    let unsettled = chat("02/02/2024");
    assert_starts(
        &outline(&unsettled),
        &["line 1: the time is \"01/02/2024, 09:00\", whose month", "Hello"],
    );
    let told = ReadOptions {
        dates: Some(DateOrder::MonthFirst),
        zone: "Asia/Tokyo".parse().unwrap(),
        ..ReadOptions::default()
    };
    let first = findings_for(told, "", unsettled.as_bytes()).unwrap().remove(0).1;
    assert!(
        matches!(first, Finding::Item(.., Item::Message { message, .. }) if message.at == parse_time("2024-01-02").ok())
    );
}

#[test]
fn a_long_message_is_kept_in_pieces_with_its_offset() {
    let long = "wörd ".repeat(30_000);
    let read = messages(
        json!({ "id": "m", "at": "2025-03-10T19:30:00-07:00", "content": long }).to_string(),
    );
    assert_eq!(read.iter().map(|(_, piece)| piece.content.as_str()).collect::<String>(), long);
    assert_eq!((read[2].1.id.as_deref(), read[2].1.timezone), (Some("m#3"), "-07:00".parse().ok()));
}
