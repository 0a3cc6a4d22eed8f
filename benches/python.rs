//! What Python adds to a recall: `cargo bench --bench python`.
//!
//! `python3` must have the package installed, from a release build. Both sides read one SQLite file
//! and take turns at the same queries. It fails if the ratio of their medians is over 1.1.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

use memagent::Message;

const TARGET: f64 = 1.1;
const MESSAGES: usize = 2_000;
const QUERIES: usize = 600;
const PEOPLE: [&str; 5] = ["Maya", "Omar", "my sister", "our landlord", "the new intern"];
const THINGS: [&str; 6] = ["a piano", "the soup", "a bicycle", "the tax return", "a tent", "tea"];

fn subject(number: usize) -> String {
    format!("{} and {}, ticket {number}", PEOPLE[number % 5], THINGS[number % 6])
}

#[tokio::main]
async fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    // `cargo test --all-targets` runs benchmarks too, without this flag or the package.
    if !std::env::args().any(|argument| argument == "--bench") {
        return Ok(ExitCode::SUCCESS);
    }
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("memory.db");
    let ana = memagent::open(&path).await?.user("ana")?;
    let said = |number| Message::user(format!("I wrote about {}", subject(number)));
    for messages in (0..MESSAGES).map(said).collect::<Vec<_>>().chunks(100) {
        ana.ingest(messages.to_vec()).await?;
    }

    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/memagent-py/benches/recall.py");
    let mut python = Command::new("python3");
    let python = python.arg(script).arg(&path).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut python = python.spawn()?;
    let (mut input, output) = python.stdin.take().zip(python.stdout.take()).ok_or("no pipes")?;
    let (mut answers, mut times) = (BufReader::new(output).lines(), [Vec::new(), Vec::new()]);
    for query in (0..QUERIES).map(|number| format!("what did I say of {}?", subject(number))) {
        let start = Instant::now();
        ana.recall(query.as_str()).await?;
        times[0].push(start.elapsed().as_secs_f64());
        writeln!(input, "{query}")?;
        times[1].push(answers.next().ok_or("Python ended early")??.parse()?);
    }
    drop(input);
    python.wait()?;

    let median = |mut all: Vec<f64>| *all.select_nth_unstable_by(QUERIES / 2, f64::total_cmp).1;
    let [rust, python] = times.map(median);
    println!("Rust {:.2} ms, Python {:.2} ms: {:.2}x", rust * 1e3, python * 1e3, python / rust);
    Ok(if python / rust <= TARGET { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
