use std::sync::Arc;

use serde_json::{Value, json};

use super::{ana_knowing, settled};
use crate::testkit::ScriptedChat;
use crate::{Agent, Completion, Error, Forwarded, Forwarding, Remembering, Result, UserMemory};

async fn forward(agent: &Agent, memory: &UserMemory, body: Value) -> Result<Value> {
    match agent.forward(memory, serde_json::from_value(body).unwrap()).await? {
        Forwarded::Whole(whole) => Ok(whole),
        other => panic!("{other:?}"),
    }
}

fn agreeable() -> Arc<ScriptedChat> {
    Arc::new(ScriptedChat::from_fn(|_| Ok(Completion::new("ok"))))
}

fn user(content: impl Into<Value>) -> Value {
    json!({ "role": "user", "content": content.into() })
}

#[tokio::test]
async fn memories_follow_the_callers_own_system_message() {
    let (_, ana) = ana_knowing(&["I keep bees."]).await;
    let model = agreeable();
    let agent = Agent::new(model.clone());
    for content in [json!("Be brief."), json!([{ "type": "text", "text": "Be brief." }])] {
        let messages = json!([{ "role": "developer", "content": content }, user("bees?")]);
        forward(&agent, &ana, json!({ "messages": messages })).await.unwrap();
        let [system, _] = &model.requests().pop().unwrap().messages[..] else { panic!() };
        assert!(system.content.starts_with("Be brief.\n") && system.content.contains("keep bees"));
    }
}

#[tokio::test]
async fn only_a_final_user_message_is_extracted() {
    let (engine, ana) = ana_knowing(&[]).await;
    let agent = Agent::new(agreeable());
    let call = json!({ "id": "1", "function": { "name": "look", "arguments": "{}" } });
    let mut messages = vec![
        user("I am allergic to latex."),
        json!({ "role": "assistant", "content": null, "tool_calls": [call] }),
        json!({ "role": "tool", "tool_call_id": "1", "content": "My name is Tool." }),
    ];
    forward(&agent, &ana, json!({ "messages": messages })).await.unwrap();
    messages.push(user(json!([{ "type": "image_url", "image_url": { "url": "data:," } }])));
    forward(&agent, &ana, json!({ "messages": messages })).await.unwrap();
    assert!(ana.jobs(None, 10).await.unwrap().is_empty());

    messages.push(user(json!([{ "type": "text", "text": "My name is Ana." }])));
    forward(&agent, &ana, json!({ "messages": messages })).await.unwrap();
    assert_eq!(settled(&engine, &ana).await, ["My name is Ana."]);
}

#[tokio::test]
async fn a_secret_that_the_model_repeats_is_kept_out_of_memory_alone() {
    let (engine, ana) = ana_knowing(&[]).await;
    let agent = Agent::new(Arc::new(ScriptedChat::new(["Type plum-EXAMPLE-0 there."])));
    let body = json!({ "messages": [user("My wifi password is plum-EXAMPLE-0")] });
    let forwarding = Forwarding { remembering: Remembering::Messages, session_id: None };
    let body = serde_json::from_value(body).unwrap();
    let answer = agent.forward_with(Arc::new(ana.clone()), body, forwarding).await.unwrap();
    let Forwarded::Whole(whole) = answer else { panic!() };
    assert_eq!(whole["choices"][0]["message"]["content"], "Type plum-EXAMPLE-0 there.");
    let kept = ["My wifi password is [redacted]", "Type [redacted] there."];
    assert_eq!(settled(&engine, &ana).await, kept);
}

#[tokio::test]
async fn an_allowed_model_is_honoured_and_any_other_is_the_default() {
    let (_, ana) = ana_knowing(&[]).await;
    let agent = Agent::new(agreeable()).allow_models(["small"]);
    for (wanted, answering) in [("scripted/small", "small"), ("gpt-4o", "model")] {
        let body = json!({ "model": wanted, "messages": [user("hi")] });
        assert_eq!(forward(&agent, &ana, body).await.unwrap()["model"], answering);
    }
}

#[tokio::test]
async fn a_request_that_our_memories_get_blocked_is_sent_without_them() {
    let (_, ana) = ana_knowing(&["I study flagged topics."]).await;
    let model = agreeable();
    model.push(Ok(Completion::filtered()));
    let body = json!({ "messages": [user("hi")] });
    let answer = forward(&Agent::new(model.clone()), &ana, body).await.unwrap();
    assert_eq!(answer["choices"][0]["message"]["content"], "ok");
    let sent: Vec<_> = model.requests().iter().map(|request| request.messages.len()).collect();
    assert_eq!(sent, [2, 1]);
}

#[tokio::test]
async fn malformed_requests_are_refused_and_queue_nothing() {
    let (_, ana) = ana_knowing(&["I keep bees."]).await;
    let agent = Agent::new(agreeable());
    for body in [
        json!({}),
        json!({ "messages": "hi" }),
        json!({ "messages": [7] }),
        json!({ "messages": [{ "role": "narrator" }] }),
        json!({ "messages": [user(json!([{ "type": "input_audio" }]))] }),
        json!({ "messages": [user("hi")], "tools": [3] }),
        json!({ "messages": [user("hi")], "n": 2 }),
    ] {
        let refused = forward(&agent, &ana, body.clone()).await;
        assert!(matches!(refused, Err(Error::Invalid(_))), "{body}");
    }
    assert!(ana.jobs(None, 10).await.unwrap().is_empty());
}

#[tokio::test]
async fn a_request_for_a_title_neither_recalls_nor_saves() {
    let (_, ana) = ana_knowing(&["I keep bees."]).await;
    let model = agreeable();
    let title =
        "### Task:\nGenerate a title.\n<chat_history>\nUSER: I live in Porto.\n</chat_history>";
    forward(&Agent::new(model.clone()), &ana, json!({ "messages": [user(title)] })).await.unwrap();
    assert_eq!(model.requests()[0].messages.len(), 1);
    assert!(ana.jobs(None, 10).await.unwrap().is_empty());
}
