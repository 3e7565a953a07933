//! `--cache` and `client.cache`.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use include_commands::{Answer, AsyncClient, Client, Error, Layer, Request};
use include_commands_tests::{Folder, Program, Response, Server, closed_port, files_below};
use serde_json::json;

const KEY: &str = "sk-canary-4217";

fn folder(frontmatter: &str, server: &Server) -> Folder {
    Folder::new(&format!(
        "== commands/x.md\n---\ndescription = 'x'\n{frontmatter}\n---\nSay {{{{ input }}}}\n\
         == backends/b.toml\ntype = 'openai-compatible'\nbase_url = '{}'\napi_key_env = 'KEY'\n\
         == models/default.toml\nbackend = 'b'\nmodel = 'm'",
        server.url
    ))
}

fn keyless(folder: &Folder, args: &str) -> Program {
    Program::of(folder, args).env("XDG_CACHE_HOME", folder.join("cache"))
}

fn cached(folder: &Folder, args: &str) -> Program {
    keyless(folder, "x --cache").args(args).env("KEY", KEY)
}

fn answers(folder: &Folder) -> PathBuf {
    folder.join("cache/include-commands/answers")
}

fn entries(folder: &Folder) -> Vec<PathBuf> {
    let files = std::fs::read_dir(answers(folder)).into_iter().flatten();
    files.map(|file| file.unwrap().path()).collect()
}

#[test]
fn the_second_call_sends_nothing_and_needs_no_key() {
    let server = Server::echo();
    let folder = folder("", &server);
    keyless(&folder, "x --text a").env("KEY", KEY).run().ok();
    assert!(entries(&folder).is_empty());
    let first = cached(&folder, "--text a --json").run().json();
    assert_eq!((&first["usage"]["input_tokens"], first.get("cached")), (&json!(7), None));
    let second = keyless(&folder, "x --cache --text a --json").run().json();
    let expected = json!({
        "output": "Say a", "model": "m-1", "usage": null, "mended": [], "warnings": [], "cached": true,
    });
    assert_eq!(second, expected);
    assert_eq!(cached(&folder, "--text a --stream").run().ok(), "Say a\n");
    assert_eq!(server.requests(), 2);
    for (sent, other) in ["--text b", "--text a --set seed=1", "--text a -m b/n"].iter().enumerate()
    {
        cached(&folder, other).run().ok();
        assert_eq!(server.requests(), 3 + sent, "{other}");
    }
    keyless(&folder, "x --cache --text c").run().fails(2, "`KEY` is not set");
}

#[test]
fn only_an_answer_that_met_its_contract_is_kept() {
    let server = Server::answering(["no", "no", "no", "{a: 1}"].map(Response::chat));
    let folder = folder("output.format = 'json'", &server);
    cached(&folder, "--text a").run().fails(4, "not JSON");
    assert!(entries(&folder).is_empty());
    let first = cached(&folder, "--text a --json").run().json();
    let second = keyless(&folder, "x --cache --text a --json").run().json();
    assert_eq!((&second["output"], server.requests()), (&json!({ "a": 1 }), 4));
    assert!(second["mended"] == first["mended"] && first["mended"] != json!([]));
}

#[test]
fn a_batch_is_answered_again_whatever_its_model_refused() {
    let server = Server::new(|request| match request.json().get("stop") {
        Some(_) => Response::status(400, r#"{"error":{"message":"'stop' is not supported"}}"#),
        None => Response::chat(&format!("{} END more", request.text())),
    });
    let folder = folder("generation.stop = ['END']", &server);
    let rows = "{\"input\":\"a\"}\n{\"input\":\"b\"}\n";
    let first = cached(&folder, "--batch - --jobs 1").pipe(rows).ok();
    assert!(first.contains(r#""output":"Say b""#) && server.requests() == 3, "{first}");
    assert_eq!(keyless(&folder, "x --cache --batch - --jobs 1").pipe(rows).ok(), first);
    assert_eq!(server.requests(), 3);
}

#[test]
fn the_answer_of_a_fallback_is_kept_while_that_is_the_fallback() {
    let (server, (closed, _guard)) = (Server::echo(), closed_port());
    let folder = folder("", &server);
    let run = |fallback: &str| {
        let model = format!("backend = 'openai'\nmodel = 'm'\nfallback = '{fallback}'");
        folder.write("models/default.toml", model);
        cached(&folder, "--text a").env("OPENAI_BASE_URL", &closed).run()
    };
    assert!(run("b/one").stderr.contains("`b/one` is tried"));
    assert!(run("b/one").stderr.contains("the cached answer is from the fallback `b/one`"));
    assert_eq!(server.requests(), 1);
    run("b/two").ok();
    assert_eq!(server.requests(), 2);
}

#[test]
fn two_servers_behind_one_id_share_nothing() {
    let (one, two) = (Server::saying("one"), Server::saying("two"));
    let folder = folder("", &one);
    for (server, answer) in [(&one, "one\n"), (&two, "two\n"), (&one, "one\n")] {
        assert_eq!(cached(&folder, "--text a").against(server).run().ok(), answer);
    }
    assert_eq!((one.requests(), two.requests()), (1, 1));
}

#[test]
fn a_program_runs_each_time_and_that_is_said() {
    let folder = folder("", &Server::echo());
    folder.write("backends/b.toml", "type = 'program'\ncommand = ['sh', '-c', 'echo >>ran; cat']");
    for _ in 0..2 {
        assert!(cached(&folder, "--text a").run().stderr.contains("it is run and never cached"));
    }
    assert_eq!((&*folder.text("ran"), entries(&folder).len()), ("\n\n", 0));
}

#[test]
fn an_entry_is_private_and_shows_no_prompt_variable_or_key() {
    let server = Server::new(|request| match request.text().contains("key") {
        true => Response::chat(&request.headers["authorization"]),
        false => Response::chat(&request.text()),
    });
    let folder = folder("", &server);
    folder.write("commands/x.md", "---\ndescription = 'x'\n---\n{{ env.WORD }} {{ input }}");
    let run = |args| cached(&folder, args).env("WORD", "canary-word").run();
    assert!(run("--text key").stderr.contains("not cached: it repeats a key"));
    for _ in 0..2 {
        assert_eq!(run("--text canary-text").ok(), "canary-word canary-text\n");
    }
    let [entry] = &entries(&folder)[..] else { panic!("there is not one entry") };
    assert!(!String::from_utf8_lossy(&std::fs::read(entry).unwrap()).contains("canary"));
    let mode =
        |path: &Path| std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777;
    assert_eq!((mode(entry), mode(&answers(&folder)), server.requests()), (0o600, 0o700, 2));
}

#[test]
fn a_damaged_entry_is_a_miss() {
    let server = Server::echo();
    let folder = folder("", &server);
    cached(&folder, "--text a").run().ok();
    let entry = entries(&folder).remove(0);
    let whole = std::fs::read(&entry).unwrap();
    let mut flipped = whole.clone();
    flipped[50] ^= 1;
    for (count, damaged) in [&[], &whole[..30], &whole[..60], &flipped[..]].iter().enumerate() {
        std::fs::write(&entry, damaged).unwrap();
        assert_eq!(cached(&folder, "--text a").run().ok(), "Say a\n");
        assert_eq!(server.requests(), 2 + count);
    }
}

#[test]
fn processes_share_it_and_clear_removes_only_entries() {
    let server = Server::echo();
    let folder = folder("", &server);
    let children: Vec<_> = (0..8).map(|_| cached(&folder, "--text a").spawn()).collect();
    for child in children {
        let ended = child.wait_with_output().unwrap();
        assert_eq!((&ended.stdout[..], &ended.stderr[..]), (&b"Say a\n"[..], &b""[..]));
    }
    assert_eq!(entries(&folder).len(), 1);
    let own = answers(&folder).join("notes.answer");
    std::fs::write(&own, "mine").unwrap();
    assert!(keyless(&folder, "config cache clear").run().ok().starts_with("Removed 1 answer from"));
    assert_eq!(entries(&folder), [own]);
}

#[test]
fn a_cache_that_cannot_be_written_loses_no_answer() {
    let server = Server::echo();
    let folder = folder("", &server);
    folder.write("cache", "a file");
    let ran = cached(&folder, "--text a").run();
    assert!(ran.stderr.contains("not cached: cannot write into") && ran.ok() == "Say a\n");
}

#[test]
fn mcp_calls_are_cached() {
    let server = Server::echo();
    let folder = folder("", &server);
    let call = json!({
        "jsonrpc": "2.0", "id": 1, "method": "tools/call",
        "params": { "name": "x", "arguments": { "input": "a" } },
    });
    for key in [KEY, ""] {
        let served =
            keyless(&folder, "mcp serve --cache").env("KEY", key).pipe(format!("{call}\n"));
        assert!(served.ok().contains("Say a"));
    }
    assert_eq!(server.requests(), 1);
}

struct Limit(u64);

impl Layer for Limit {
    fn before(&self, request: &mut Request<'_>) -> Result<Option<Answer>, Error> {
        request.generation.max_tokens = Some(self.0);
        Ok(None)
    }

    fn after(&self, _: &Request<'_>, result: Result<Answer, Error>) -> Result<Answer, Error> {
        Ok(format!("{}!", result?.text).into())
    }
}

#[tokio::test]
async fn both_clients_share_it_behind_their_layers() {
    let folder = Folder::new("== commands/x.md\nHi");
    let (set, cache) = (folder.read().set, folder.join("cache"));
    let call = include_commands_core::Call::new(&set.commands[0], Vec::new()).unwrap();
    let prompt: include_commands::Prompt = call.render(&[], "".into()).into();
    let sent = Arc::new(AtomicUsize::new(0));
    let backend = move |_: &Request| Ok(sent.fetch_add(1, SeqCst).to_string().into());
    let blocking = Client::new(&set).ignore_env().backend(backend.clone()).cache(&cache);
    let nonblocking = AsyncClient::new(&set).ignore_env().backend(backend).cache(&cache);
    let replies = [
        blocking.clone().layer(Limit(1)).send(&prompt),
        nonblocking.clone().layer(Limit(1)).send(&prompt).await,
        nonblocking.layer(Limit(2)).send(&prompt).await,
        blocking.layer(Limit(2)).send(&prompt),
    ];
    let replies =
        replies.map(|reply| reply.map(|it| format!("{} {}", it.output, it.cached)).unwrap());
    assert_eq!(replies, ["0! false", "0! true", "1! false", "1! true"]);
    assert_eq!(files_below(&cache).len(), 2);
}

/// Later releases must find and open this entry.
#[test]
fn the_format_of_an_entry_stays() {
    let folder = Folder::new("== commands/x.md\nHi");
    let set = folder.read().set;
    let call = include_commands_core::Call::new(&set.commands[0], Vec::new()).unwrap();
    let prompt: include_commands::Prompt = call.render(&[], "".into()).into();
    let entry = "aW5jbHVkZS1jb21tYW5kcyBhbnN3ZXIgMQrEsS0sqKqpRdpsL+ZvZZXMN7S8wrdy04W667RxKkbu9frw\
                 yTCeCZGru3jzi3mhnWNZvQtT0/h2pnTr8uiaLr9xWhEH81dC7TjlTiCB5DtlqpOMlWT5ikawlOXC";
    let entry = base64::Engine::decode(&base64::prelude::BASE64_STANDARD, entry).unwrap();
    folder.write("cache/2913ac92f1aff888c125b189cf48c43e.answer", entry);
    let backend = |_: &Request| Ok("sent".into());
    let client = Client::new(&set).ignore_env().backend(backend).cache(folder.join("cache"));
    let reply = client.with_model("openai/m").send(&prompt).unwrap();
    assert_eq!((&*reply.output, reply.cached), ("sent", true));
}

#[test]
fn a_variable_in_a_header_keeps_answers_apart() {
    let server = Server::echo();
    let folder = folder("", &server);
    let headers = "\n[headers]\nX-Provider = '{{ env.PROVIDER }}'\n";
    folder.write("backends/b.toml", folder.text("backends/b.toml") + headers);
    for (provider, requests) in [("north", 1), ("south", 2), ("north", 2)] {
        cached(&folder, "--text a").env("PROVIDER", provider).run().ok();
        assert_eq!(server.requests(), requests, "{provider}");
    }
}
