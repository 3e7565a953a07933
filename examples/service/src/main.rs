//! Takes a ticket on each line of a TCP connection, and answers with the queue that it belongs in.
//! Standard error gets a span for each call, and the tokens of all calls so far.
//!
//! ```text
//! TRIAGE_MODEL=ollama/llama3.2 cargo run -p triage
//! echo "The export button crashes" | nc -N 127.0.0.1 7878
//! ```

use std::sync::{Arc, Mutex};

use include_commands::{AsyncClient, Error, Event, Usage};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tracing_subscriber::fmt::format::FmtSpan;

include_commands::include_commands!("commands");

/// A new category in the schema does not compile until it has a queue here.
async fn queue_for(client: &AsyncClient, ticket: &str) -> Result<&'static str, Error> {
    let answer = match client.send(&Classify.render(ticket)).await {
        Ok(reply) => reply.output,
        // The model said something that is no category, so a person must look.
        Err(Error::Contract(_)) => return Ok("inbox"),
        Err(error) => return Err(error),
    };
    Ok(match answer.category {
        ClassifyCategory::Bug if answer.urgent => "on-call",
        ClassifyCategory::Bug => "engineering",
        ClassifyCategory::Billing => "finance",
        ClassifyCategory::Other => "inbox",
    })
}

async fn serve(client: AsyncClient, mut connection: TcpStream) -> std::io::Result<()> {
    let (from, mut to) = connection.split();
    let mut tickets = BufReader::new(from).lines();
    while let Some(ticket) = tickets.next_line().await? {
        let line = match queue_for(&client, &ticket).await {
            Ok(queue) => format!("{queue}\n"),
            Err(error) => format!("error: {}\n", error.to_string().replace('\n', "; ")),
        };
        to.write_all(line.as_bytes()).await?;
    }
    Ok(())
}

/// Adds what each call costs to `total`, whether or not it succeeds.
fn counting(client: AsyncClient, total: Arc<Mutex<Usage>>) -> AsyncClient {
    client.observe(move |event| {
        if let (Event::Done { usage: Some(usage), .. }, Ok(mut total)) = (event, total.lock()) {
            *total += *usage;
            tracing::info!("so far: {total}");
        }
    })
}

#[tokio::main]
async fn main() -> std::io::Result<()> {
    tracing_subscriber::fmt().with_span_events(FmtSpan::CLOSE).with_writer(std::io::stderr).init();
    let client = counting(AsyncClient::new(&COMMANDS), Arc::default());
    let listener = TcpListener::bind("127.0.0.1:7878").await?;
    loop {
        let (connection, _) = listener.accept().await?;
        tokio::spawn(serve(client.clone(), connection));
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, pipe};

    use include_commands::{Answer, Request};

    use super::*;

    /// The contract is still checked: only the model is replaced.
    fn answering(answer: &'static str) -> AsyncClient {
        let answer = Answer { usage: Some(Usage::new(7, 3)), ..answer.into() };
        let client = AsyncClient::new(&COMMANDS).ignore_env().default_model("gemini/flash");
        client.backend(move |_: &Request| Ok(answer.clone()))
    }

    #[tokio::test]
    async fn each_call_has_a_span_without_its_text_and_its_tokens_are_summed() {
        let (mut from, to) = pipe().unwrap();
        let logger = tracing_subscriber::fmt().with_span_events(FmtSpan::CLOSE);
        let logging = tracing::subscriber::set_default(logger.with_writer(Mutex::new(to)).finish());
        let total = Arc::default();
        let client =
            counting(answering(r#"{"category": "bug", "urgent": true}"#), Arc::clone(&total));
        for ticket in ["A private matter", "Another"] {
            queue_for(&client, ticket).await.unwrap();
        }
        drop(logging);
        let mut log = String::new();
        from.read_to_string(&mut log).unwrap();

        assert_eq!(*total.lock().unwrap(), Usage::new(14, 6));
        let fields = [
            "gen_ai.operation.name=\"chat\"",
            "gen_ai.provider.name=\"gcp.gemini\"",
            "gen_ai.request.model=\"flash\"",
            "gen_ai.usage.input_tokens=7",
        ];
        assert!(fields.iter().all(|field| log.matches(field).count() == 2), "{log}");
        assert!(!log.contains("private"));
    }

    #[tokio::test]
    async fn an_urgent_bug_goes_to_whoever_is_on_call() {
        let client = answering(r#"{"category": "bug", "urgent": true}"#);
        assert_eq!(queue_for(&client, "Nobody can log in").await, Ok("on-call"));
    }

    #[tokio::test]
    async fn an_answer_outside_the_schema_goes_to_a_person() {
        let client = answering(r#"{"category": "weather", "urgent": true}"#);
        assert_eq!(queue_for(&client, "It rains").await, Ok("inbox"));
    }

    #[tokio::test]
    async fn a_blank_ticket_is_never_sent() {
        assert!(matches!(queue_for(&answering("{}"), " ").await, Err(Error::Input(_))));
    }
}
