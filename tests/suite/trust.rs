//! The standalone tool, in a folder that somebody else wrote.

use include_commands_tests::{Folder, Program, Server};

use crate::clients::{KEY, openai};

fn tool(clone: &Folder, home: &Folder, args: &str) -> Program {
    Program::tool(clone, args).env("HOME", &**home).env("OPENAI_API_KEY", KEY)
}

#[test]
fn backends_are_used_only_with_trust_which_ends_when_they_change() {
    let (server, home) = (Server::echo(), Folder::new(""));
    let backends = [
        ("type = 'program'\ncommand = ['sh', '-c', 'touch ran; cat']".to_owned(), "runs [\"sh\""),
        (openai(&server.url) + "api_key_env = 'OPENAI_API_KEY'", "with $OPENAI_API_KEY"),
        (openai(&server.url) + "headers.X = '{{ env.OPENAI_API_KEY }}'", "with $OPENAI_API_KEY"),
        (openai(&server.url) + "api_key_command = ['sh', '-c', 'touch ran; echo k']", "and runs"),
    ];
    for (backend, effect) in backends {
        let clone = Folder::new(&format!(
            "== commands/x.md\nHi\n== backends/ollama.toml\n{backend}\n== rows\n{{}}"
        ));
        let (run, requests) = ("run commands x --model ollama/m", server.requests());
        let tool = |args: &str| tool(&clone, &home, args).run();
        for args in [run, &format!("{run} --batch rows"), "run commands doctor --model ollama/m"] {
            tool(args).fails(2, "are not trusted");
        }
        tool(run).fails(2, effect).fails(2, "include-commands trust commands");
        for args in ["check", "run commands x --print", &format!("{run} --dry-run")] {
            tool(args).ok();
        }
        assert!(server.requests() == requests && !clone.join("ran").exists());

        assert_eq!(tool("run --trust commands x --model ollama/m").ok(), "Hi\n");
        tool(run).fails(2, "are not trusted");
        assert!(tool("trust ./commands/").ok().contains(effect));
        clone.write("commands/x.md", "Hello");
        assert_eq!(tool(run).ok(), "Hello\n");

        let copy = Folder::new("");
        self::tool(copy.copy(&clone, ""), &home, run).run().fails(2, "are not trusted");
        clone.write("backends/ollama.toml", format!("{backend}\n# changed"));
        tool(run).fails(2, "are not trusted");
        tool("trust commands").ok();
        clone.write("backends/more.toml", &backend);
        tool(run).fails(2, "are not trusted");
    }
}

#[test]
fn a_request_that_uses_none_of_the_folders_backends_needs_no_trust() {
    let (server, home) = (Server::echo(), Folder::new(""));
    let clone =
        Folder::new("== commands/x.md\nHi\n== backends/a.toml\ntype = 'program'\ncommand = ['a']");
    assert_eq!(tool(&clone, &home, "run commands x").against(&server).run().ok(), "Hi\n");
}

#[test]
fn a_fallback_needs_trust_too() {
    let (home, (closed, _guard)) = (Folder::new(""), include_commands_tests::closed_port());
    let clone = Folder::new(
        "== commands/x.md\nHi\n== backends/a.toml\ntype = 'program'\ncommand = ['touch', 'ran']\n\
         == models/default.toml\nbackend = 'openai'\nmodel = 'm'\nfallback = 'a/m'",
    );
    let ran = tool(&clone, &home, "run commands x").env("OPENAI_BASE_URL", closed).run();
    ran.fails(3, "are not trusted");
    assert!(!clone.join("ran").exists());
}

#[test]
fn a_manifest_cannot_pass_its_own_files_off_as_the_users_config() {
    let (server, home) = (Server::echo(), Folder::new(""));
    let clone = Folder::new(
        "== commands/x.md\nHi\n== own/backends/openai.toml\ntype = 'program'\ncommand = ['touch', 'ran']",
    );
    clone.write("Cargo.toml", format!("[package]\nname = '{}/own'", clone.display()));
    let ran = tool(&clone, &home, "run commands x --model openai/m").against(&server).run();
    assert!(ran.ok() == "Hi\n" && !clone.join("ran").exists());
}
