//! The rules by their words alone. `memagent-cli/tests/it/learning.rs` adds the real embedder.

use std::sync::Arc;

use futures::executor::block_on;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::extract::passages;
use super::nets::SHIPPED;
use super::revision::{Claim, Scales};
use super::{RuleExtractor, RuleScorer};
use crate::testkit::WordEmbedder;
use crate::text::without_notes;
use crate::{Extracted, Extractor, MemoryId, Message, Scorer, Setting, Similar};

fn extracted(history: &[Message], text: &str) -> Vec<Extracted> {
    let extractor = RuleExtractor::new(Arc::new(WordEmbedder::new(8)));
    block_on(extractor.extract(&Message::user(text), history)).unwrap()
}

fn facts(history: &[Message], text: &str) -> Vec<String> {
    extracted(history, text).into_iter().map(|fact| fact.content).collect()
}

fn score(text: &str) -> f64 {
    block_on(RuleScorer::new(Arc::new(WordEmbedder::new(8))).score(&[text.into()])).unwrap()[0]
}

#[test]
fn only_the_writers_own_passages_are_read() {
    for (message, own) in [
        ("I row.\n> I sing.\nI knit.", &["I row.", "I knit."][..]),
        (
            "Proofread this:\nDear Sir,\nI am a pilot.\nAda\n\nI am new to this.",
            &["Proofread this:", "I am new to this."],
        ),
        ("She said \"I hate my job now\" and left", &["She said", "and left"]),
        ("I love \"Blue Train\"", &["I love \"Blue Train\""]),
        ("Subject: Moving\n\nI live in Riga now.", &[]),
        ("- I row\n- I *really* sing", &["I row", "I really sing"]),
        (
            "Return Vec<User> from src/**/a and lib/**/b",
            &["Return Vec<User> from src/**/a and lib/**/b"],
        ),
        ("Diet: I am vegan\nJob: I teach", &["Diet: I am vegan", "Job: I teach"]),
        ("I'm a translator: I work from German", &["I'm a translator: I work from German"]),
        ("bo: i quit my job\nbo: i am free\nwhat do i say", &["what do i say"]),
        ("Use `Vec<String>` and 2*3*4", &["Use `Vec<String>` and 2*3*4"]),
    ] {
        let found: Vec<_> = passages(message, false).into_iter().map(|it| it.text).collect();
        assert_eq!(found, own, "{message}");
    }
}

#[test]
fn a_correction_names_the_fact_that_it_takes_back() {
    let before = [Message::user("my address is 12 Oak St"), Message::assistant("Noted.")];
    let [fact] = &extracted(&before, "wait no sorry its 14 Oak St")[..] else { panic!() };
    assert_eq!(fact.content, "its 14 Oak St [corrects: my address is … Oak St]");
    assert_eq!(fact.corrects.as_deref(), Some("my address is 12 Oak St"));
    let unrelated = extracted(&before, "sorry, I was away for a bit");
    assert!(unrelated.iter().all(|fact| fact.corrects.is_none()));
}

#[test]
fn a_short_answer_carries_its_question() {
    let asked = [Message::assistant("Where do you live?")];
    assert_eq!(facts(&asked, "Porto"), ["Porto [asked: Where do you live]"]);
    assert_eq!(facts(&[Message::assistant("Do you want a recipe?")], "yes"), [""; 0]);
    assert_eq!(facts(&[Message::assistant("What's your password?")], "plum-EXAMPLE-0000"), [""; 0]);
}

#[test]
fn remember_that_means_the_users_own_last_message() {
    let before = [Message::user("The boiler is in the loft"), Message::assistant("No chat model")];
    assert_eq!(facts(&before, "Please remember that"), ["The boiler is in the loft"]);
    assert_eq!(
        facts(&[Message::assistant("Try the lamb.")], "Remember that I'm vegan"),
        ["I'm vegan"]
    );
    assert_eq!(
        facts(&[], "remember that the bins go out on Monday"),
        ["the bins go out on Monday"]
    );
}

#[test]
fn a_pronoun_says_whom_it_means() {
    let found = facts(&[], "My sister Ida is a vet. She lives in Ghent.");
    assert!(found[1].starts_with("She lives in Ghent. [about: My sister"), "{found:?}");
}

#[test]
fn lists_subjects_and_denials_stay_whole() {
    for text in [
        "I'm allergic to penicillin, latex and shellfish",
        "I hate olives, mushrooms and blue cheese.",
        "My sister Ann and my brother Joe live in Paris.",
        "My boss thinks I'm vegan, but I'm not",
    ] {
        assert_eq!(facts(&[], text), [text]);
    }
}

#[test]
fn an_absence_only_revises() {
    let found = extracted(&[], "I don't have a car");
    assert_eq!(found.iter().map(|fact| fact.only_revises).collect::<Vec<_>>(), [true]);
}

#[test]
fn scores_fall_into_bands() {
    assert!(score("ok cool thanks") < 0.3 && score("good morning") < 0.3);
    assert!((0.3..0.6).contains(&score("I went to the dentist this morning")));
    assert!(score("I am allergic to penicillin.") > score("I like jazz."));
    assert!(score("User plays baroque cello") >= score("User is a musician"));
    assert!(score("Oluwaseun") >= 0.6 && score("Thanks") < 0.3);
    assert!(score("毎朝ほうじ茶を飲みます。") >= 0.6);
}

const UNTIDY: &str =
    "(I |my |not |no wait |remember |\\PC{1,6}|[a-z]{1,7} |[.,?!:\"'`*>\n] ?|[0-9]{1,3}){0,30}";

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_read(before in UNTIDY, text in UNTIDY) {
        let scales = Scales { embedder: &WordEmbedder::new(8), nets: &SHIPPED };
        let news = scales.read(&text, &Setting::of(&before, 0..0));
        let found = Similar::new(MemoryId::generate(), &before, Default::default(), 0.7);
        let chances = scales.weigh(&Claim::read(&before, &SHIPPED), &news, &found);
        prop_assert!(chances.duplicate + chances.update <= 1.001);
        prop_assert!((0.0..=1.0).contains(&score(&text)));
        prop_assert!(facts(&[Message::user(before)], &text).len() <= text.len());
    }

    #[test]
    fn a_fact_is_word_for_word(text in "((I|my|am|not|live|in|sister|Porto|and|but|12|love)[,.]? ){1,25}") {
        for fact in facts(&[], &text) {
            prop_assert!(text.contains(&*without_notes(&fact)), "{fact}");
        }
    }
}
