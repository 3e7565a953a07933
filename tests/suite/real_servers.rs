//! Against llama.cpp, Ollama and whisper.cpp. A small model knows the capital of France, and little else.

use include_commands_tests::{Folder, Program, Scratch, repository};

use crate::clients::runtime;

mod service {
    include_commands::include_commands!("../examples/service/commands", allow = ["unwatched"]);
}

fn var(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set"))
}

fn ask(provider: &str, generation: &str, args: &str) -> Program {
    let folder = include_commands_tests::target_dir()
        .join("tmp")
        .join(format!("real-{provider}-{}", generation.len()));
    let file = format!(
        "== commands/ask.md\n---\ngeneration = {{ temperature = 0, {generation} }}\n---\n{{{{ input }}}}"
    );
    let program = Program::of(Folder::at(folder).unpack(&file), "ask").args(args);
    let prefix = provider.to_uppercase();
    let program = program
        .env(&format!("{prefix}_BASE_URL"), var("TEST_CHAT_URL"))
        .env(&format!("{prefix}_API_KEY"), var("TEST_CHAT_KEY"));
    program.arg(format!("--model={provider}/{}", var("TEST_CHAT_MODEL")))
}

#[test]
#[ignore = "needs TEST_CHAT_URL"]
fn both_protocols_answer_plain_and_streamed_and_report_their_faults() {
    for provider in ["openai", "anthropic"] {
        for args in ["-v info", "-v info --stream"] {
            let ran =
                ask(provider, "max_tokens = 200", args).pipe("What is the capital of France?");
            assert!(ran.stderr.contains("tokens in") && ran.ok().contains("Paris"));
        }
        ask(provider, "max_tokens = 2", "").pipe("Tell a long story.").fails(4, "cut off");
        let key = format!("{}_API_KEY", provider.to_uppercase());
        ask(provider, "max_tokens = 2", "").env(&key, "wrong-key").pipe("Hi").fails(3, "401");
    }
}

#[test]
#[ignore = "needs TEST_CHAT_URL"]
fn an_answer_that_a_schema_binds_is_read_into_its_type() {
    let client = include_commands::AsyncClient::new(&service::COMMANDS)
        .ignore_env()
        .base_url("openai", var("TEST_CHAT_URL"));
    let client = client
        .api_key("openai", var("TEST_CHAT_KEY"))
        .default_model(format!("openai/{}", var("TEST_CHAT_MODEL")));
    let reply =
        runtime().block_on(client.send(&service::Classify.render("I was charged twice."))).unwrap();
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&reply.text).unwrap()["category"],
        reply.output.category.as_str()
    );
    assert!(reply.usage.unwrap().output_tokens > 0);
}

#[test]
#[ignore = "needs TEST_AUDIO_URL"]
fn a_recording_is_transcribed_from_a_file_and_from_a_pipe() {
    let quill = || {
        Program::quill("transcribe --model openai/gpt-transcribe")
            .env("OPENAI_BASE_URL", var("TEST_AUDIO_URL"))
    };
    for ran in [
        quill().arg(var("TEST_AUDIO_FILE")).run(),
        quill().pipe(std::fs::read(var("TEST_AUDIO_FILE")).unwrap()),
    ] {
        assert!(ran.ok().to_lowercase().contains("this is a test"));
    }
    assert_eq!(quill().pipe("no recording").code, 3);
}

fn with_backend(backend: &str, command: &str) -> Folder {
    Folder::new(&format!(
        "== commands/ask.md\n---\n{command}\n---\n{{{{ input }}}}\n== backends/real.toml\n{backend}\n\
         == schemas/city.json\n{}",
        r#"{"type": "object", "properties": {"city": {"enum": ["Paris", "Rome"]}}, "required": ["city"], "additionalProperties": false}"#
    ))
}

const QUESTION: &str = "What is the capital of France?";

#[test]
#[ignore = "needs TEST_CHAT_URL"]
fn responses_answer_plain_and_streamed() {
    let backend = crate::clients::responses(&var("TEST_CHAT_URL")) + "api_key_env = 'KEY'";
    let ask = |command: &str, args: &str| {
        let folder = with_backend(&backend, command);
        Program::of(&folder, "ask --model real/smol")
            .args(args)
            .env("KEY", var("TEST_CHAT_KEY"))
            .pipe(QUESTION)
    };
    let taught = "system = 'Be brief.'\nexamples = [{ user = 'Hi', assistant = 'Hello' }]\ngeneration.temperature = 0";
    for args in ["-v info", "-v info --stream"] {
        let ran = ask(taught, args);
        assert!(ran.stderr.contains("tokens in") && ran.ok().contains("Paris"));
    }
    ask("generation.max_tokens = 1", "").fails(4, "cut off");
}

#[test]
#[ignore = "needs TEST_OLLAMA_HOST"]
fn ollama_answers_and_never_cuts_an_input() {
    let ask = |command: &str, args: &str, input: &str| {
        let folder = with_backend(
            "type = 'program'\ncommand = ['unused']",
            &format!("generation.temperature = 0\n{command}"),
        );
        let program = Program::of(&folder, "ask --model ollama/smol").args(args);
        program.env("OLLAMA_HOST", var("TEST_OLLAMA_HOST")).pipe(input)
    };
    for args in ["-v info", "-v info --stream"] {
        let ran = ask("", args, QUESTION);
        assert!(ran.stderr.contains("tokens in") && ran.ok().contains("Paris"));
    }
    let typed = ask("output = { format = 'json', schema = 'city' }", "", QUESTION).json();
    assert!(typed["city"].is_string());
    let ran = ask("generation.effort = 'low'", "", QUESTION);
    assert!(ran.stderr.contains("refuses `effort`") && ran.ok().contains("Paris"));

    let long = format!("{}{QUESTION}", "Some words that fill the context. ".repeat(80));
    for args in ["", "--stream"] {
        ask("", args, &long).fails(3, "raise `context_length`");
    }
    let roomy = "generation.context_length = 1024\ngeneration.max_tokens = 4\noutput.allow_truncated = true";
    ask(roomy, "", &long).ok();
}

#[test]
#[ignore = "needs TEST_VISION_URL"]
fn a_vision_model_reads_an_image_as_the_input_and_as_an_argument() {
    use crate::clients::{anthropic, openai, responses, set};
    use crate::media::Total;

    let image = include_commands::Image::from_path(var("TEST_VISION_FILE")).unwrap();
    for backend in [openai, responses, anthropic] {
        let backend = backend(&var("TEST_VISION_URL"));
        let client = include_commands::Client::new(&set(&backend, "", "")).ignore_env();
        let reply = client.send(&Total { scan: Some(image.clone()) }.render("")).unwrap();
        assert!(reply.output.contains("4217"), "{backend}{}", reply.output);

        let folder = Folder::new(&format!("== backends/real.toml\n{backend}"));
        folder.copy(&repository().join("tests/media"), "");
        let answer = Program::of(&folder, "total --model real/m").pipe(image.bytes()).ok();
        assert!(answer.contains("4217"), "{backend}{answer}");
    }
}

#[test]
#[ignore = "needs TEST_VISION_URL"]
fn a_vision_model_reads_each_image_of_a_folder() {
    let backend = crate::clients::openai(&var("TEST_VISION_URL"));
    let folder = Folder::new(&format!("== backends/real.toml\n{backend}"));
    let image = std::fs::read(var("TEST_VISION_FILE")).unwrap();
    folder.copy(&repository().join("tests/media"), "");
    folder.write("scans/b.png", &image).write("scans/a.png", &image);
    let lines = Program::of(&folder, "total --model real/m --each scans --jobs 1").run().ok();
    let answers = crate::batch_rows::answers(&lines);
    assert_eq!(
        answers.iter().map(|(id, _)| id).collect::<Vec<_>>(),
        ["scans/a.png", "scans/b.png"]
    );
    assert!(answers.iter().all(|(_, answer)| answer.contains("4217")), "{lines}");
}

#[test]
#[ignore = "needs TEST_CHAT_URL"]
fn a_new_crate_records_its_cases_replays_them_and_shows_what_an_edit_changed() {
    let (home, scratch) = (Folder::new(""), Scratch::empty("recorded"));
    Program::tool(&home, "new recorded --path").arg(repository()).run().ok();
    scratch.copy(&home.join("recorded"), "").unpack(
        "== commands/capital.md\n---\nargs.country.required = true\ngeneration.temperature = 0\n---\n\
         What is the capital of {{ args.country }}?\n\
         == tests/capital/france.toml\nargs.country = 'France'\n[expect]\ncontains = 'Paris'",
    );
    // The crate's first case asks for more French than this model has.
    let spanish = "args.language = 'Spanish'\ninput = 'Good morning.'\nexpect.contains = 'días'";
    std::fs::remove_file(scratch.join("tests/translate/french.toml")).unwrap();
    scratch.write("tests/translate/spanish.toml", spanish);
    scratch.edit("commands/translate.md", "[input]", "[generation]\ntemperature = 0\n\n[input]");

    // Only this is given the server's address and its key.
    let record = |args: &str| {
        let test = Program::tool(&scratch, "test --record --jobs 1").args(args).env("HOME", &*home);
        test.env("OPENAI_BASE_URL", var("TEST_CHAT_URL"))
            .env("OPENAI_API_KEY", var("TEST_CHAT_KEY"))
            .run()
    };
    let replay = || scratch.cargo("test --test commands");
    let model = var("TEST_CHAT_MODEL");

    replay().says(101, "there is no recording").says(101, "1 passed; 2 failed");
    record(&format!("--model openai/{model}")).says(0, "2 passed, 0 failed; 2 new answers");
    replay().says(0, "3 passed; 0 failed");

    scratch.edit("commands/capital.md", "?", "? Answer with one word.");
    replay()
        .says(101, "cases::capital::france ... FAILED")
        .says(101, "the recording is outdated")
        .says(101, "cases::translate::spanish ... ok");
    let report = record("").says(0, "0 new answers, 1 changed, 0 the same").stdout;
    let (_, change) = report.split_once("CHANGED capital/france").expect(&report);
    for sign in ["  - ", "  + "] {
        assert!(change.lines().any(|it| it.starts_with(sign) && it.contains("Paris")), "{report}");
    }
    replay().says(0, "3 passed; 0 failed");
}

#[test]
#[ignore = "needs TEST_CHAT_URL and git"]
fn a_commit_command_sends_the_diff_and_the_rules_only_with_consent() {
    let folder = crate::dynamic_context::checkout();
    folder.write(
        "commands/commit.md",
        "Write a commit message by the rules of @CONTRIBUTING.md.\n\n!`touch ran; git diff --cached`",
    );
    let commit = |args| {
        Program::of(&folder, "commit --session log --json --set temperature=0 --set max_tokens=400")
            .args(args)
            .arg(format!("--model=openai/{}", var("TEST_CHAT_MODEL")))
            .env("OPENAI_BASE_URL", var("TEST_CHAT_URL"))
            .env("OPENAI_API_KEY", var("TEST_CHAT_KEY"))
            .run()
    };
    commit("").fails(2, "needs consent");
    assert!(!folder.join("ran").exists() && !folder.join("log").exists());

    let answer = commit("--dynamic-context").json();
    let sent = folder.text("log");
    assert!(sent.contains("+Paris") && sent.contains("Use the imperative."), "{sent}");
    // The command's own text has about half as many.
    assert!(answer["usage"]["input_tokens"].as_u64().unwrap() > 100, "{answer}");
}
