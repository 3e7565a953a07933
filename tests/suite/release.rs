//! The ways in which the crates and a user's program leave this checkout.

use include_commands_tests::{Folder, Program, Response, cargo, repository, target_dir};

const PACKAGES: [&str; 5] = [
    "include-commands",
    "include-commands-build",
    "include-commands-cli",
    "include-commands-core",
    "include-commands-macros",
];

/// The crate that `new` writes with these arguments, outside the checkout.
fn new_crate(home: &Folder, name: &str, source: &str) -> Folder {
    Program::tool(home, "new").arg(name).args(source).run().ok();
    let folder = Folder::new("");
    folder
        .copy(&home.join(name), "")
        .write("Cargo.lock", std::fs::read(repository().join("Cargo.lock")).unwrap());
    folder
}

fn builds_and_runs(folder: &Folder, name: &str) {
    // Cargo takes no git dependency offline, even one on this machine.
    cargo(folder, &["build", "--workspace", "--config", "net.offline=false"]).ok();
    let printed = Program::new(target_dir().join("debug").join(name))
        .args("translate -l Dutch --print")
        .pipe("Hello")
        .ok();
    assert!(printed.contains("into Dutch") && printed.contains("Hello"));
}

#[test]
#[ignore = "builds every crate once more"]
fn a_program_builds_from_the_packages() {
    // Cargo's own verification builds each package apart. This builds them once, as a user would.
    cargo(
        repository(),
        &[
            "package",
            "--workspace",
            "--allow-dirty",
            "--no-verify",
            "--config",
            "net.offline=false",
        ],
    )
    .ok();
    let home = Folder::new("");
    let version = env!("CARGO_PKG_VERSION");
    let mut manifest = format!(
        "[package]\nname = 'packaged'\nedition = '2024'\n[dependencies]\ninclude-commands = '{version}'\n\
         [build-dependencies]\ninclude-commands-build = '{version}'\n[profile.dev]\ndebug = false\n[workspace]\nmembers = ['tool']\n[patch.crates-io]\n"
    );
    for package in PACKAGES {
        Program::new("tar")
            .dir(&home)
            .arg("-xzf")
            .arg(target_dir().join(format!("package/{package}-{version}.crate")))
            .run()
            .ok();
        let unpacked = home.join(format!("{package}-{version}"));
        assert!(
            ["LICENSE-MIT", "LICENSE-APACHE", "README.md"]
                .iter()
                .all(|file| unpacked.join(file).is_file())
        );
        if !package.ends_with("cli") {
            manifest += &format!("{package} = {{ path = '{}' }}\n", unpacked.display());
        }
    }
    let folder = new_crate(&home, "packaged", "");
    folder
        .write("Cargo.toml", manifest)
        .copy(&home.join(format!("include-commands-cli-{version}")), "tool");
    // Under its own name, it would replace the program that other tests run.
    let tool = folder
        .text("tool/Cargo.toml")
        .replace("name = \"include-commands\"", "name = \"packaged-tool\"");
    builds_and_runs(folder.write("tool/Cargo.toml", tool), "packaged");
}

#[test]
#[ignore = "needs git and actionlint"]
fn a_program_builds_from_a_git_url_and_has_a_sound_workflow() {
    let home = Folder::new("");
    let url = format!("file://{}", repository().display());
    let folder = new_crate(&home, "from-git", &format!("--git {url}"));
    builds_and_runs(&folder, "from-git");
    let actionlint = Program::new("actionlint").env("PATH", std::env::var_os("PATH").unwrap());
    assert_eq!(actionlint.dir(&folder).arg(".github/workflows/release.yml").run().ok(), "");
}

#[test]
#[ignore = "needs TEST_CHAT_URL, and root for chroot"]
fn the_readmes_static_program_gets_a_real_answer_alone_in_an_empty_root() {
    let readme = std::fs::read_to_string(repository().join("README.md")).unwrap();
    let command = readme.lines().find_map(|line| line.strip_prefix("RUSTFLAGS='")).unwrap();
    let (flags, args) = command.split_once("' cargo ").unwrap();
    let flags = format!("build.rustflags='{flags}'");
    cargo(
        repository(),
        &args.split(' ').chain(["-p", "quill", "--config", &flags]).collect::<Vec<_>>(),
    )
    .ok();

    let root = Folder::at(target_dir().join("tmp/root"));
    let program = target_dir().join(args.rsplit(' ').next().unwrap()).join("release/quill");
    std::fs::copy(&program, root.join("quill")).unwrap();
    let bytes = std::fs::read(program).unwrap();
    let commands = repository().join("examples").display().to_string();
    assert!(
        !bytes.windows(commands.len()).any(|it| it == commands.as_bytes()),
        "it holds a path of this machine"
    );

    let var = |name| std::env::var(name).unwrap();
    let quill = Program::new("/usr/sbin/chroot")
        .arg(&*root)
        .args("/quill classify --model")
        .arg(format!("openai/{}", var("TEST_CHAT_MODEL")));
    let answer = quill
        .env("OPENAI_BASE_URL", var("TEST_CHAT_URL"))
        .env("OPENAI_API_KEY", var("TEST_CHAT_KEY"))
        .pipe("The app crashes.")
        .json();
    assert!(answer["category"].is_string() && answer["urgent"].is_boolean(), "{answer}");
}

#[test]
#[ignore = "needs root for chroot"]
fn a_static_program_needs_no_file_for_its_randomness() {
    let (target, flags) =
        ("x86_64-unknown-linux-gnu", "build.rustflags='-C target-feature=+crt-static'");
    cargo(
        repository(),
        &["build", "-p", "include-commands-cli", "--target", target, "--config", flags],
    )
    .ok();
    let root = Folder::at(target_dir().join("tmp/bare-root"));
    std::fs::copy(target_dir().join(target).join("debug/include-commands"), root.join("tool"))
        .unwrap();
    let (server, authority) = crate::network::private_server(Response::chat("[\"ab\"]"));
    root.write("ca.pem", authority).write("rows", "{}").unpack(
        "== commands/id.md\n${CLAUDE_SESSION_ID}\n\
         == commands/x.md\n---\noutput = { format = 'json', schema = 's' }\n---\nx\n\
         == schemas/s.json\n{ \"items\": { \"pattern\": \"^a(?=b)\" }, \"uniqueItems\": true }",
    );
    let run = |args, input: &str| {
        let tool =
            Program::new("/usr/sbin/chroot").arg(&*root).args("/tool run commands").args(args);
        tool.against(&server).env("SSL_CERT_FILE", "/ca.pem").pipe(input).ok()
    };
    let ids = [run("id --print", ""), run("id --print", "")];
    assert!(ids[0].trim().len() == 36 && ids[0] != ids[1], "{ids:?}");
    assert_eq!(run("x", ""), "[\"ab\"]\n");
    assert!(run("x --batch rows", "").contains("\"output\":[\"ab\"]"));
    let call = r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"x"}}"#;
    assert!(run("mcp serve", call).contains("\"isError\":false"));
}
