//! Reads a wish from each line, and lets the model choose the action that changes a to-do list.
//!
//! ```text
//! echo "Remind me to buy milk" | ERRANDS_MODEL=ollama/llama3.2 cargo run -p errands
//! ```

use include_commands::{Client, Error};

include_commands::include_commands!("commands");

/// A new action in the schema does not compile until it has an arm here.
fn act(client: &Client, tasks: &mut Vec<String>, wish: &str) -> Result<String, Error> {
    let prompt = Choose { tasks: tasks.clone() }.render(wish);
    Ok(match client.send(&prompt)?.output {
        ChooseOutput::Add(ChooseAdd { task }) => {
            tasks.push(task);
            format!("To do: {tasks:?}")
        }
        ChooseOutput::Finish(ChooseFinish { task }) if tasks.contains(&task) => {
            tasks.retain(|it| *it != task);
            format!("To do: {tasks:?}")
        }
        ChooseOutput::Finish(ChooseFinish { task }) => format!("The list has no {task:?}."),
        ChooseOutput::Ask(ChooseAsk { question }) => question,
    })
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (client, mut tasks) = (Client::new(&COMMANDS), Vec::new());
    for wish in std::io::stdin().lines() {
        println!("{}", act(&client, &mut tasks, &wish?)?);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use include_commands::Request;

    use super::*;

    #[test]
    fn each_action_does_its_work() {
        let mut tasks = Vec::new();
        let mut choosing = |answer: &'static str| {
            let model = move |_: &Request| Ok(answer.into());
            act(&Client::new(&COMMANDS).ignore_env().backend(model), &mut tasks, "Do it")
        };
        assert_eq!(choosing(r#"{"action": "add", "task": "Milk"}"#).unwrap(), r#"To do: ["Milk"]"#);
        assert_eq!(choosing(r#"{"action": "ask", "question": "When?"}"#).unwrap(), "When?");
        assert_eq!(choosing(r#"{"action": "finish", "task": "Milk"}"#).unwrap(), "To do: []");
        assert!(matches!(choosing(r#"{"action": "dance"}"#), Err(Error::Contract(_))));
    }
}
