use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[test]
fn a_table_is_read_by_its_header() {
    let want = ["name: Ana; city: Porto, PT; age: 41", "name: Bo; age: 30"];
    for file in [
        "name,city,age\nAna,\"Porto, PT\",41\nBo,,30\n",
        "sep=;\r\nname;city;age;\r\nAna;Porto, PT;41;\r\n;;;\r\nBo;;30;",
        "Details,,Values\nname,city,age\nAna,\"Porto, PT\",41\nBo,,30\nTotal,,71",
        "```csv\nname,city,age\nAna,\"Porto, PT\",41\nBo,,30\n```",
        "name\tcity\tage\nAna\tPorto, PT\t41\n\nBo\t\t30",
        "Our people,,\nExported by,Ida,\n,,\nname,city,age\nAna,\"Porto, PT\",41\nBo,,30",
    ] {
        assert_eq!(outline(file), want, "{file}");
    }
    assert_eq!(
        outline("first name, city, age\nAna, Porto, 41"),
        ["first name: Ana; city: Porto; age: 41"]
    );
    assert_eq!(outline("Nom;Ville;Âge\nAna;Porto;41"), ["Nom: Ana; Ville: Porto; Âge: 41"]);
    assert!(refusal("user,Hello there\nassistant,Hi you").contains("does not name its columns"));
    assert!(refusal("Ana,Porto,41\nBo,Ghent,30").contains("does not name its columns"));
}

#[test]
fn a_chat_keeps_every_column() {
    let file = "\"Sent at\";\"Sender\";\"Content\";Channel\r\n15/03/2024 14:30;Ana;\"Hi,\r\n\"\"all\"\"\";sales\r\n";
    assert_eq!(transcript(file), ["2024-03-15 14:30 Ana: Hi,\n\"all\""]);
    let [(ImportFormat::Csv, Item::Message { metadata, .. })] = &items(file)[..] else {
        panic!("one message")
    };
    assert_eq!(serde_json::json!(metadata), serde_json::json!({ "Channel": "sales" }));
    assert!(outline("date,role,text\n45366,user,Hi")[0].contains("a spreadsheet's number"));
}

#[test]
fn a_column_of_facts_is_stored_alone_only_if_the_others_describe_it() {
    let [(_, Item::Fact { fact, .. })] = &items("fact,date,tags\nI row.,2024-03-05,sport")[..]
    else {
        panic!("one fact")
    };
    assert_eq!((fact.content.as_str(), &fact.metadata["tags"]), ("I row.", &"sport".into()));
    assert_eq!(fact.at, crate::parse_time("2024-03-05").ok());
    assert_eq!(outline("rule,text\nNever,Force push"), ["rule: Never; text: Force push"]);
}

#[test]
fn a_broken_row_costs_only_itself() {
    let file = "role,text\nuser,\"never closed\nuser,one\nuser,\"two, quoted\"\nuser,a,b\nuser\nuser,\"Best\" is a 5\"x3\" card\nuser,\"cut";
    let want = [
        "line 2: a quote is stray",
        "one",
        "two, quoted",
        "line 5: the row has 3 cells",
        "line 6: the row has 1 cells",
        "\"Best\" is a 5\"x3\" card",
        "line 8: a quote is stray",
    ];
    assert_starts(&outline(file), &want);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), cases: 300, ..ProptestConfig::default() })]

    #[test]
    fn no_jumble_of_cells_costs_the_last_row(parts in prop::collection::vec(prop::sample::select(vec![
        ",", ";", "\t", "\"", "\"\"", "\n", "\r", " ", "é", "\u{feff}", "user", "1", "# ", "```",
    ]), 0..20)) {
        let file = format!("role,text\n{}\nuser,last\n", parts.concat());
        let read = described(findings_for(ReadOptions::default(), "a.csv", file.as_bytes()).unwrap());
        prop_assert_eq!(read.last().unwrap(), "last");
    }
}
