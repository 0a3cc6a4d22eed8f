//! What keeps a wrong guess cheap: slots, `revise: false`, changes, split and trim.

use std::ops::Range;
use std::sync::Arc;

use memagent::{Case, Error, Kind, Masker, Message, NewFact, NoMasker, Outcome, Shortlist, Triage};

use crate::stores::{Clock, Store, ana, on_stores, stored};

on_stores! { [memory sqlite postgres]:
    a_slot_holds_one_fact_and_nothing_else_revises_it
    a_slot_takes_the_last_write_though_its_clock_is_behind
    the_correction_of_a_secret_is_masked
    a_secret_that_the_assistant_repeats_is_masked
    a_split_makes_two_facts_that_never_meet_again
    changes_are_paged_newest_first
    a_trim_spares_the_rest_of_the_message
}

on_stores! { [memory]:
    a_statement_can_decline_to_revise
    a_write_says_what_it_replaced_and_masked
    the_answer_to_a_question_for_a_secret_is_masked
    the_masker_and_the_triage_can_be_replaced
}

async fn a_slot_holds_one_fact_and_nothing_else_revises_it(store: &Store) {
    let ana = store.engine().await.user("ana").unwrap();
    let first = ana.remember(NewFact::new("I live in Porto.").slot("home")).await.unwrap();
    assert_eq!(ana.remember("I live in Ghent.").await.unwrap().outcome, Outcome::Created);

    let next = ana.remember(NewFact::new("A boat on the Douro").slot("home")).await.unwrap();
    assert_eq!((next.memory.id, next.replaced), (first.memory.id, Some(first.memory.content)));
    assert_eq!(stored(&ana, Kind::Fact).await, ["A boat on the Douro", "I live in Ghent."]);
}

async fn a_slot_takes_the_last_write_though_its_clock_is_behind(store: &Store) {
    let (ahead, behind) = (Clock::default(), Clock::default());
    ahead.advance(chrono::TimeDelta::seconds(5));
    for (clock, port) in [(&ahead, "8080"), (&behind, "9090")] {
        let ana = ana(clock.drive(store.builder().await)).await;
        ana.remember(NewFact::new(port).slot("port")).await.unwrap();
        assert_eq!(stored(&ana, Kind::Fact).await, [port]);
    }
}

async fn the_answer_to_a_question_for_a_secret_is_masked(store: &Store) {
    let ana = ana(store.builder().await).await;
    let asked = Message::assistant("Sure. What's the wifi password?");
    let [answer, doubt] = ["its plum-EXAMPLE-0000", "Tomorrow"].map(Message::user);
    let taken = ana.ingest(vec![asked.clone(), doubt, asked, answer]).await.unwrap();
    assert_eq!(taken.masked, 1);
    assert_eq!(stored(&ana, Kind::Message).await[2..], ["Tomorrow", "its [redacted]"]);
}

async fn the_correction_of_a_secret_is_masked(store: &Store) {
    let ana = ana(store.builder().await).await;
    let secret = "my password is plum-EXAMPLE-0000";
    for (before, said, kept) in [
        (secret, "sorry, its plum-EXAMPLE-0001", "sorry, its [redacted]"),
        (secret, "*plum-EXAMPLE-0002", "*[redacted]"),
        (secret, "wait no plum-EXAMPLE-0003, my bad", "wait no [redacted], my bad"),
        ("My PIN is 4821.", "oops, 4812", "oops, [redacted]"),
        (secret, "sorry, I take the 7b", "sorry, I take the 7b"),
        (secret, "no its plum-EXAMPLE-0004", "no its [redacted]"),
        (secret, "sry its plum-EXAMPLE-0005 lol", "sry its [redacted] lol"),
        (secret, "plum-EXAMPLE-0006 not plum-EXAMPLE-0000", "[redacted] not [redacted]"),
        (secret, "its Heron12EXAMPLE", "its [redacted]"),
        (secret, "it's gpt-4o", "it's gpt-4o"),
        ("My PIN is 4821 and my username is jsmith", "sorry its jsmith85", "sorry its jsmith85"),
        (secret, "I am on Windows11", "I am on Windows11"),
        (secret, "9fceb02d0ae5", "9fceb02d0ae5"),
        (secret, "sorry, ana1990@example.com", "sorry, ana1990@example.com"),
        ("我的密码是abc12345。", "我在2024年去了北京", "我在2024年去了北京"),
        (secret, "no its 8081", "no its 8081"),
        (secret, "sorry i'm 34", "sorry i'm 34"),
        ("The door code is 4821. See you at 6pm", "*7pm", "*7pm"),
        ("My PIN is 4821 and I live in Porto", "sorry, Saint-Malo", "sorry, Saint-Malo"),
    ] {
        let chat = vec![Message::user(before), Message::assistant("OK."), Message::user(said)];
        ana.ingest(chat).await.unwrap();
        assert!(stored(&ana, Kind::Message).await.iter().any(|it| it == kept), "{said}");
    }
    assert!(stored(&ana, Kind::Fact).await.iter().all(|fact| !fact.contains("EXAMPLE")));
    for (asked, said, masked) in [
        ("Which port?", "oh sorry, 5433", 1),
        ("Anything else?", "sorry, its Heron12yz", 2),
        ("Which database?", "sorry, it's PostgreSQL16", 1),
        ("Is it Windows10?", "actually it's Windows11", 1),
        ("Saved. It runs on port 3000.", "no, 8080", 1),
        ("Saved. Tell me your birth year too.", "oh sorry, 1988", 1),
        ("Got it, I have saved your password.", "sorry, its Heron12yz", 2),
        ("Do you use Linux?", "Actually, Windows11", 1),
    ] {
        let chat = vec![Message::user(secret), Message::assistant(asked), Message::user(said)];
        assert_eq!(ana.ingest(chat).await.unwrap().masked, masked, "{said}");
    }
}

async fn a_secret_that_the_assistant_repeats_is_masked(store: &Store) {
    let ana = ana(store.builder().await).await;
    let told = Message::user("my password is plum-EXAMPLE-0000");
    let noted = Message::assistant("I have noted `plum-EXAMPLE-0000` for you.");
    assert_eq!(ana.ingest(vec![told.clone(), noted]).await.unwrap().masked, 2);
    let mut later = memagent::Ingest::new([Message::assistant("Was it plum-EXAMPLE-0000?")]);
    later.history = vec![told];
    assert_eq!(ana.ingest(later).await.unwrap().masked, 1);
    let (asked, answer) = ("What is your password?", " fig-EXAMPLE-1111");
    let noted = Message::assistant("Thanks, fig-EXAMPLE-1111 worked.");
    let chat = vec![Message::assistant(asked), Message::user(answer), noted];
    assert_eq!(ana.ingest(chat.clone()).await.unwrap().masked, 2);
    let mut later = memagent::Ingest::new([Message::user("why does fig-EXAMPLE-1111 fail")]);
    later.history = chat;
    assert_eq!(ana.ingest(later).await.unwrap().masked, 1);
    assert!(stored(&ana, Kind::Message).await.iter().all(|it| !it.contains("EXAMPLE")));
}

async fn a_split_makes_two_facts_that_never_meet_again(store: &Store) {
    let ana = store.engine().await.user("ana").unwrap();
    let first = ana.ingest(vec![Message::user("I live in Porto.")]).await.unwrap().facts.remove(0);
    let id = ana.remember("I live in Ghent.").await.unwrap().memory.id;

    let split = ana.split(id).await.unwrap();
    assert_eq!((split.current.id, split.earlier.content.as_str()), (id, "I live in Porto."));
    assert!(!ana.get(first.memory.sources[0]).await.unwrap().is_outdated());
    assert_eq!(ana.remember("I live in Porto.").await.unwrap().outcome, Outcome::Duplicate);
    assert_eq!(stored(&ana, Kind::Fact).await, ["I live in Ghent.", "I live in Porto."]);
    assert!(matches!(ana.split(id).await, Err(Error::Rejected(_))));
}

async fn changes_are_paged_newest_first(store: &Store) {
    let ana = ana(store.builder().await).await;
    for plan in ["free", "basic", "premium", "family"] {
        ana.remember(NewFact::new(plan).slot("plan")).await.unwrap();
    }
    let first = ana.changes(2, None).await.unwrap();
    let rest = ana.changes(2, first.next.as_deref()).await.unwrap();
    let replaced: Vec<_> =
        first.changes.iter().chain(&rest.changes).map(|it| &it.replaced).collect();
    assert_eq!(replaced, ["premium", "basic", "free"]);
    assert_eq!(rest.next, None);
}

async fn a_trim_spares_the_rest_of_the_message(store: &Store) {
    let ana = store.engine().await.user("ana").unwrap();
    let said = Message::user("I live in Porto. I am allergic to latex.");
    let facts = ana.ingest(vec![said]).await.unwrap().facts;

    ana.edit(facts[0].memory.id, memagent::Edit::content("I live in Faro.")).await.unwrap();
    ana.undo(facts[0].memory.id).await.unwrap();
    let trimmed = ana.trim(facts[0].memory.id).await.unwrap();
    assert_eq!((trimmed.messages_trimmed.len(), trimmed.messages_deleted.len()), (1, 0));
    for kind in [Kind::Fact, Kind::Message] {
        assert_eq!(stored(&ana, kind).await, ["I am allergic to latex."]);
    }
}

async fn a_statement_can_decline_to_revise(store: &Store) {
    let ana = store.engine().await.user("ana").unwrap();
    ana.remember("I live in Porto.").await.unwrap();
    for (text, outcome) in
        [("I live in Ghent.", Outcome::Created), ("I live in Porto.", Outcome::Duplicate)]
    {
        assert_eq!(ana.remember(NewFact::new(text).revise(false)).await.unwrap().outcome, outcome);
    }
}

async fn a_write_says_what_it_replaced_and_masked(store: &Store) {
    let ana = store.engine().await.user("ana").unwrap();
    ana.remember("I live in Porto.").await.unwrap();
    let moved = ana.remember("I live in Ghent.").await.unwrap();
    assert_eq!((moved.replaced.as_deref(), moved.masked), (Some("I live in Porto."), 0));
    assert_eq!(ana.remember("my password is plum-EXAMPLE-0000").await.unwrap().masked, 1);
}

async fn the_masker_and_the_triage_can_be_replaced(store: &Store) {
    struct Digits;
    impl Masker for Digits {
        fn secrets(&self, text: &str) -> Vec<Range<usize>> {
            text.match_indices(|c: char| c.is_ascii_digit()).map(|(at, _)| at..at + 1).collect()
        }
    }
    struct AskNothing;
    impl Triage for AskNothing {
        fn shortlist(&self, _: &Case) -> Shortlist {
            Shortlist::Ask(Vec::new())
        }
    }
    let strict = store.builder().await.masker(Arc::new(Digits)).triage(Arc::new(AskNothing));
    let strict = ana(strict).await;
    assert_eq!(strict.remember("Room 4").await.unwrap().memory.content, "Room [redacted]");
    for city in ["I live in Porto.", "I live in Ghent."] {
        assert_eq!(strict.remember(city).await.unwrap().outcome, Outcome::Created);
    }
    let open = ana(store.builder().await.masker(Arc::new(NoMasker))).await;
    assert_eq!(open.remember("my password is plum-EXAMPLE-0000").await.unwrap().masked, 0);
}
