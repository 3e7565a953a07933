//! Sends one prompt by the client that its argument names, for tests that set variables.

use std::process::ExitCode;

use include_commands::{AsyncClient, Client};

mod fixture {
    include_commands::include_generated!("fixture/commands");
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let prompt = fixture::Translate::new("Dutch").render("Hi");
    let result = match std::env::args().nth(1).as_deref() {
        Some("async") => {
            AsyncClient::new(&fixture::COMMANDS).with_model("openai/m").send(&prompt).await
        }
        _ => Client::new(&fixture::COMMANDS).with_model("openai/m").send(&prompt),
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
