//! Sends one prompt by the client, and to the model, that its arguments name, for tests that set variables.

use std::process::ExitCode;

use include_commands::{AsyncClient, Client};
use tracing_subscriber::fmt::format::FmtSpan;

mod fixture {
    include_commands::include_generated!("fixture/commands");
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    if std::env::var_os("SHOW_SPANS").is_some() {
        tracing_subscriber::fmt().with_span_events(FmtSpan::CLOSE).init();
    }
    let prompt = fixture::Translate::new("Dutch").render("Hi");
    let model = std::env::args().nth(2).unwrap_or_else(|| "openai/m".to_owned());
    let result = match std::env::args().nth(1).as_deref() {
        Some("async") => AsyncClient::new(&fixture::COMMANDS).with_model(model).send(&prompt).await,
        _ => Client::new(&fixture::COMMANDS).with_model(model).send(&prompt),
    };
    match result {
        Ok(reply) => println!("{}", reply.output),
        Err(error) => {
            eprintln!("{error}");
            return error.exit_code().into();
        }
    }
    ExitCode::SUCCESS
}
