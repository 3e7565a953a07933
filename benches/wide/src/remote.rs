//! The entry points that call the server, each over a connection that it keeps.

use std::io;

use include_commands::{AsyncClient, Client};
use rig::http::Connection;

use crate::{COMMANDS, EntryPoints, Plain};

pub const MODEL: &str = "openai/bench";
const ANSWER: &str = "ok.json";

fn base_url(port: u16, answer: &str) -> String {
    format!("http://127.0.0.1:{port}/0/{answer}")
}

fn client(port: u16, answer: &str) -> Client {
    let url = base_url(port, answer);
    Client::new(&COMMANDS).ignore_env().default_model(MODEL).base_url("openai", url)
}

pub fn send(entry_points: &mut EntryPoints, text: &'static str, port: u16) -> io::Result<()> {
    let prompt = move || Plain::new("French").render(text);
    let check = |output: String| {
        let seen = Connection::to_loopback(port)?.post("/last", b"")?;
        let seen: serde_json::Value = serde_json::from_slice(&seen)?;
        assert_eq!(seen["messages"][0]["content"], prompt().text());
        assert_eq!(output, "ok");
        io::Result::Ok(())
    };
    let (mut server, path) = (Connection::to_loopback(port)?, format!("/0/{ANSWER}"));
    let mut post = move || server.post(&path, text.as_bytes()).unwrap();
    // Before each client, a post of other text makes sure that `check` sees that client's request.
    let blocking = client(port, ANSWER);
    post();
    check(entry_points.add("Blocking client", move || blocking.send(&prompt()).unwrap().output))?;

    entry_points.add("Limit: post the text", post);

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let client = AsyncClient::new(&COMMANDS).ignore_env().default_model(MODEL);
    let client = client.base_url("openai", base_url(port, ANSWER));
    check(
        entry_points
            .add("Async client", move || runtime.block_on(client.send(&prompt())).unwrap().output),
    )
}

pub fn stream(entry_points: &mut EntryPoints, text: &str, port: u16) {
    let client = client(port, &format!("{}.sse", entry_points.input));
    let prompt = Plain::new("French").render("Good morning");
    let shown = entry_points.add("Streamed answer, 4 characters an event", move || {
        let mut shown = String::new();
        client.stream(&prompt, |part| shown.push_str(part)).unwrap();
        shown
    });
    assert_eq!(shown, text);
}
