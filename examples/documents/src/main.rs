//! Answers the question on each line from a few documents, and remembers the conversation.
//!
//! ```text
//! echo "When do you open?" | HELPDESK_MODEL=ollama/llama3.2 cargo run -p helpdesk
//! ```

use include_commands::{Client, Error, Turn};

include_commands::include_commands!("commands");

const DOCUMENTS: [(&str, &str); 2] = [
    ("Hours", "We open at 9 and close at 5."),
    ("Returns", "You can return any item within 30 days."),
];

fn search(keywords: &[String]) -> Vec<AnswerDocsItem> {
    let mut found = Vec::new();
    for (title, text) in DOCUMENTS {
        if keywords.iter().any(|word| text.to_lowercase().contains(&word.to_lowercase())) {
            found.push(AnswerDocsItem { title: title.into(), text: text.into(), url: None });
        }
    }
    found
}

fn ask(client: &Client, history: &mut Vec<Turn>, text: &str) -> Result<String, Error> {
    // Both commands name one schema file, so the answer of one is the argument of the other.
    let question = client.send(&Study.render(text))?.output;
    let docs = search(&question.keywords);
    let prompt = Answer { question, docs }.render(text).with_history(history.clone());
    let reply = client.send(&prompt)?;
    *history = prompt.turns(&reply);
    Ok(reply.output)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (client, mut history) = (Client::new(&COMMANDS), Vec::new());
    for line in std::io::stdin().lines() {
        println!("{}", ask(&client, &mut history, &line?)?);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use include_commands::Request;

    use super::*;

    /// Finds every customer upset about the hours, and otherwise tells what it was sent.
    fn model(request: &Request) -> Result<include_commands::Answer, Error> {
        let last = request.messages.last().unwrap().text();
        Ok(match last.starts_with("Give the keywords") {
            true => r#"{"keywords": ["Open"], "mood": "upset"}"#.into(),
            false => format!("{} messages: {last}", request.messages.len()).into(),
        })
    }

    #[test]
    fn the_documents_and_the_history_reach_the_model() {
        let (client, mut history) =
            (Client::new(&COMMANDS).ignore_env().backend(model), Vec::new());
        assert_eq!(
            ask(&client, &mut history, "When?").unwrap(),
            "2 messages: [1] Hours: We open at 9 and close at 5.\nStart with an apology.\nWhen?"
        );
        assert!(ask(&client, &mut history, "Sure?").unwrap().starts_with("4 messages"));
    }
}
