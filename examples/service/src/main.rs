//! Takes a ticket on each line of a TCP connection, and answers with the queue that it belongs in.
//!
//! ```text
//! TRIAGE_MODEL=ollama/llama3.2 cargo run -p triage
//! echo "The export button crashes" | nc -N 127.0.0.1 7878
//! ```

use include_commands::{AsyncClient, Error};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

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

#[tokio::main]
async fn main() -> std::io::Result<()> {
    let client = AsyncClient::new(&COMMANDS);
    let listener = TcpListener::bind("127.0.0.1:7878").await?;
    loop {
        let (connection, _) = listener.accept().await?;
        tokio::spawn(serve(client.clone(), connection));
    }
}

#[cfg(test)]
mod tests {
    use include_commands::Request;

    use super::*;

    /// The contract is still checked: only the model is replaced.
    fn answering(answer: &'static str) -> AsyncClient {
        AsyncClient::new(&COMMANDS).ignore_env().backend(move |_: &Request| Ok(answer.into()))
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
