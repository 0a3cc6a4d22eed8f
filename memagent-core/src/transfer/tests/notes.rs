use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[test]
fn a_note_carries_its_headings_and_parents() {
    let file = "# Shop\n<!-- private -->\n## Never do these\n- Force push to `main`\n- Deploy:\n  1. on **Fridays**\n  \
                2. alone <!-- why? -->\n\n## Tools\nWe have dropped:\n\n- npm\n  - It is slow\n\nWe use pnpm.\n";
    let want = [
        "Shop: Never do these: Force push to `main`",
        "Shop: Never do these: Deploy: on **Fridays**",
        "Shop: Never do these: Deploy: alone",
        "Shop: Tools: We have dropped: npm",
        "Shop: Tools: We have dropped: npm: It is slow",
        "Shop: Tools: We use pnpm.",
    ];
    assert_eq!(outline(file), want);
    for file in [
        "##\u{a0}Never do these\n-\u{a0}Force\n  push",
        "\x1b[32m## Never do these\x1b[0m\n- Force push",
        "<details>\n<summary><b>Never do these</b></summary>\n\n- Force push\n</details>",
    ] {
        assert_eq!(outline(file), ["Never do these: Force push"], "{file}");
    }
    assert_eq!(outline("Never do these\n---\n* Force push"), ["Never do these: Force push"]);
    assert_eq!(
        outline("Never do these:\n• Force push\n• Skip tests"),
        ["Never do these: Force push", "Never do these: Skip tests"]
    );
}

#[test]
fn sentences_code_and_rows_stay_whole() {
    let file = "## Deploy\n> Never deploy unless the\n> on-call engineer agrees.\n\n```sh\n# first\nmake a\n\nmake b\n```\n\n\
                | Service | Port |\n|---|---|\n| api | 80 |\n| a \\| b | | spare | cells |\n";
    let want = [
        "Deploy: Never deploy unless the on-call engineer agrees.",
        "Deploy:\n```sh\n# first\nmake a\n\nmake b\n```",
        "Deploy: Service: api; Port: 80",
        "Deploy: Service: a | b; spare | cells",
    ];
    assert_eq!(outline(file), want);
}

#[test]
fn plain_text_has_a_fact_on_each_line_unless_a_sentence_runs_on() {
    let file = "likes tea, coffee\nlives in porto\n\nI moved here because my\nwife got a job.\nI row.\n---\n[2020] I moved\n\n\tI sing\n\n[site]: example.com";
    let want = [
        "likes tea, coffee",
        "lives in porto",
        "I moved here because my wife got a job.",
        "I row.",
        "[2020] I moved",
        "[2020] I moved: I sing",
        "[site]: example.com",
    ];
    assert_eq!(outline(file), want);
}

#[test]
fn notes_are_not_taken_for_something_else() {
    for (file, count) in [
        ("<!-- notes -->\nI row.", 1),
        ("[[Ana]] rows.\n[ ] Buy oars", 2),
        ("# Setup\n```json\n{\"a\": 1, \"b\": 2}\n```\nUse tabs.", 2),
        ("Name: Ana\nCity: Porto\nJob: builder of boats", 3),
        ("Name: Ana is my name\nCity: Porto up north\nName: Bo is his\nCity: Ghent in Belgium", 4),
        ("Budget is 1,200,000 euros\nRent is 1,100,000 euros", 2),
        ("I like tea,coffee\nI row,swim", 2),
        ("Tea\tgreen\nCar\tred", 2),
        ("# Prompt\nUser: hi\nAssistant: hello\n\n## Rules\n- Use tabs", 2),
        ("09:00 Standup\n10:00 Review\n11:00 Lunch", 3),
        ("I like tea, coffee, juice\nI row, swim, run", 2),
        ("2024-03-15 14:30 went to the gym", 1),
    ] {
        assert!(
            matches!(&items(file)[..], all if all.len() == count && all[0].0 == ImportFormat::Text),
            "{file}"
        );
    }
}

#[test]
fn front_matter_is_skipped_but_a_rule_hides_nothing() {
    assert_eq!(outline("---\r\ntitle: Me\r\ntags:\r\n- home\r\n---\r\nI row.").len(), 1);
    assert_eq!(outline("---\nName: Ana\n---\nI row, text and sing.").len(), 2);
}

#[test]
fn what_is_no_note_has_a_reason_and_a_line() {
    let found = findings(b"# Empty\n# Me\n\ncaf\xe9\n").unwrap();
    assert_eq!(
        found[0],
        ("line 1".into(), Finding::LeftOut("it is a heading with nothing under it"))
    );
    assert_starts(&described(found), &["line 4: bytes that are not UTF-8", "Me: caf\u{fffd}"]);
}

#[test]
fn a_file_of_several_stretches_reads_like_a_short_one() {
    let padding = "x".repeat(200);
    for (marker, above) in [("- ", "Rules: Never: "), ("", "")] {
        let lines: Vec<_> = (0..3_000).map(|n| format!("Rule {n} {padding}.")).collect();
        let start = if above.is_empty() { "" } else { "# Rules\nNever:\n" };
        let file = lines.iter().fold(start.to_owned(), |file, line| file + marker + line + "\n");
        let found = findings(&file).unwrap();
        assert_eq!(found.last().unwrap().0, format!("line {}", file.lines().count()));
        assert!(described(found).into_iter().eq(lines.iter().map(|line| format!("{above}{line}"))));
    }
}

const MARKS: [&str; 24] = [
    "# ", "- ", "1. ", "> ", "```", "\n", "\n\n", "  ", "|", "|-|", "<!--", "-->", "<b>", "*",
    "**", "\\", ":", "[a]: b", "---", "é", "word", "• ", "&amp;", "`",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), cases: 1_000, ..ProptestConfig::default() })]

    #[test]
    fn no_jumble_of_markdown_loses_the_paragraph_after_it(parts in prop::collection::vec(prop::sample::select(&MARKS[..]), 0..24)) {
        let file = format!("Start.\n\n{}\n\n-->\n\nThe end.", parts.concat());
        let read = described(findings_for(ReadOptions::default(), "a.md", file.as_bytes()).unwrap());
        prop_assert!(read.last().unwrap().contains("The end."), "{read:?}");
    }

    #[test]
    fn an_exported_fact_reads_back_word_for_word(parts in prop::collection::vec(prop::sample::select(&MARKS[..]), 0..8), at in 0..8_usize) {
        let (before, after) = parts.split_at(at.min(parts.len()));
        let fact = format!("{}word{}", before.concat(), after.concat()).trim().to_owned();
        let file = markdown::item(&fact) + &markdown::item("I row.");
        let read = described(findings_for(ReadOptions::default(), "a.md", file.as_bytes()).unwrap());
        prop_assert_eq!(read, [fact, "I row.".into()]);
    }
}
