//! One call of the library, for the section `growth`, which times the whole process.

use std::error::Error;
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use include_commands::{AsyncClient, Catalog, Client, Event, Json, Layer, Media, Resolver, Turn};
use tracing_subscriber::fmt::format::FmtSpan;

use crate::remote::MODEL;
use crate::{COMMANDS, Outline, Plain};

struct Idle;

impl Layer for Idle {}

/// Gives `call` the standard input, and prints its result. `OPENAI_BASE_URL` names the server.
pub fn run(call: &str) -> Result<(), Box<dyn Error>> {
    let input = io::read_to_string(io::stdin())?;
    let client = Client::new(&COMMANDS).default_model(MODEL);
    let result = match call {
        "catalog" => {
            let catalog = Catalog::builder().folder("commands").build();
            let expansion = catalog.expand(&input)?.ok_or("there is no such command")?;
            expansion.resolve(&Resolver::new(".", "."))?.message
        }
        "send" => serde_json::to_string(&client.send(&Outline.render(input))?.output)?,
        "send_async" => {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            let client = AsyncClient::new(&COMMANDS).default_model(MODEL);
            serde_json::to_string(&runtime.block_on(client.send(&Outline.render(input)))?.output)?
        }
        "attach" => {
            let mut prompt = Plain::new("French").render(input);
            for word in std::env::args().skip(2) {
                prompt = prompt.attach(Media::from_path(word.trim_prefix("--attach="))?);
            }
            client.send(&prompt)?.output
        }
        "stream_partial" => {
            let mut updates = 0;
            let reply = client.stream_partial(&Outline.render(input), |_: &Json| updates += 1)?;
            assert!(updates > 1, "the answer did not stream");
            reply.text
        }
        "with_history" => {
            let turns: Vec<Turn> = serde_json::from_str(&input)?;
            client.send(&Plain::new("French").render("Go.").with_history(turns))?.output
        }
        "layered" => {
            static SEEN: AtomicUsize = AtomicUsize::new(0);
            let observe = |event: &Event<'_>| {
                SEEN.fetch_add(matches!(event, Event::Answer(_)).into(), Relaxed);
            };
            let client =
                (0..input.parse()?).fold(client, |it, _: u32| it.layer(Idle).observe(observe));
            client.send(&Plain::new("French").render("Go."))?;
            format!("{} answers seen", SEEN.load(Relaxed))
        }
        "traced" => {
            static LINES: AtomicUsize = AtomicUsize::new(0);
            let count = || {
                LINES.fetch_add(1, Relaxed);
                io::sink()
            };
            tracing_subscriber::fmt().with_span_events(FmtSpan::CLOSE).with_writer(count).init();
            for _ in 0..input.parse()? {
                client.send(&Plain::new("French").render("Go."))?;
            }
            format!("{} spans closed", LINES.load(Relaxed))
        }
        _ => return Err(format!("unknown call `{call}`").into()),
    };
    println!("{result}");
    Ok(())
}
