//! Takes a file with the expected JSON and then files of answers, and prints the least seconds that
//! reading each answer takes. They take turns, so that a busy machine slows them alike.

use std::hint::black_box;
use std::time::{Duration, Instant};

use include_commands::{Client, Request};
use serde_json::Value;

include_commands::include_commands!("commands");

const LEAST_ROUNDS: usize = 5;
const LEAST_TIME: Duration = Duration::from_secs(1);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let paths: Vec<String> = std::env::args().skip(1).collect();
    let expected: Value = std::fs::read_to_string(&paths[0])?.parse()?;
    let prompt = Extract.render("Take notes.");
    let mut contenders = Vec::new();
    for path in &paths[1..] {
        let answer: &str = std::fs::read_to_string(path)?.leak();
        let backend = move |_: &Request| Ok(answer.into());
        let client = Client::new(&COMMANDS).ignore_env().backend(backend);
        assert!(serde_json::to_value(client.send(&prompt)?.output)? == expected, "{path}");
        contenders.push((path, client, Duration::MAX));
    }
    let (start, mut rounds) = (Instant::now(), 0);
    while rounds < LEAST_ROUNDS || start.elapsed() < LEAST_TIME {
        for (_, client, least) in &mut contenders {
            let start = Instant::now();
            black_box(client.send(&prompt)?);
            *least = start.elapsed().min(*least);
        }
        rounds += 1;
    }
    for (path, _, least) in contenders {
        println!("{path}\t{:e}", least.as_secs_f64());
    }
    Ok(())
}
