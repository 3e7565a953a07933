//! `lsp`: a language server on standard input and output. It reads files, and runs nothing.

mod cursor;
mod document;
mod names;
mod placeholders;
mod requests;
mod server;
mod settings;
mod symbol;
mod toml_cursor;
mod uri;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgMatches, Command};
use include_commands_core::read::Options;
use lsp_server::{Connection, ErrorCode, Message, Request, Response};
use serde_json::{Value, json};

use crate::project::Finder;
use crate::{Failure, folders};
use document::Unit;
use server::Server;

pub fn command() -> Command {
    Command::new("lsp")
        .about("Start the language server, for errors and completion in an editor")
        .args([
            folders::option().help("Serve this folder, whatever its name"),
            // Some editors pass it to every server.
            Arg::new("stdio").long("stdio").action(ArgAction::SetTrue).hide(true),
        ])
}

pub fn run(matches: &ArgMatches, options: &Options) -> Result<ExitCode, Failure> {
    let failed = |why: &dyn Error| Failure::Message(format!("the language server stops: {why}"));
    let (connection, threads) = Connection::stdio();
    let code = serve(&connection, folders::given(matches, "folder"), options.clone())
        .map_err(|why| failed(&*why))?;
    drop(connection);
    threads.join().map_err(|why| failed(&why))?;
    Ok(code)
}

fn serve(
    connection: &Connection,
    folders: Vec<PathBuf>,
    options: Options,
) -> Result<ExitCode, Box<dyn Error>> {
    let mut server = initialize(connection, folders, options)?;
    let mut is_shut_down = false;
    for message in &connection.receiver {
        match message {
            Message::Request(Request { id, method, params }) => {
                let refuse = |code: ErrorCode, why| Response::new_err(id.clone(), code as i32, why);
                let response = if is_shut_down {
                    refuse(ErrorCode::InvalidRequest, "the server has shut down".to_owned())
                } else if method == "shutdown" {
                    is_shut_down = true;
                    Response::new_ok(id, ())
                } else if let Some(result) = requests::answer(&server, &method, &params) {
                    Response::new_ok(id, result)
                } else {
                    refuse(ErrorCode::MethodNotFound, format!("unknown method `{method}`"))
                };
                connection.sender.send(response.into())?;
            }
            Message::Notification(notice) if notice.method == "exit" => break,
            Message::Notification(notice) if !is_shut_down => {
                for notice in server.notice(&notice.method, &notice.params) {
                    connection.sender.send(notice.into())?;
                }
            }
            _ => {}
        }
    }
    // The protocol asks for a failure after an exit with no shutdown.
    Ok(if is_shut_down { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn initialize(
    connection: &Connection,
    mut folders: Vec<PathBuf>,
    mut options: Options,
) -> Result<Server, Box<dyn Error>> {
    let (id, params) = connection.initialize_start()?;
    let problems = settings::read(&params["initializationOptions"], &mut folders, &mut options);
    let client = &params["capabilities"];
    let offered = client["general"]["positionEncodings"].as_array();
    let (unit, encoding) = match offered.is_some_and(|all| all.contains(&json!("utf-8"))) {
        true => (Unit::Utf8, "utf-8"),
        false => (Unit::Utf16, "utf-16"),
    };
    let capabilities = json!({
        "positionEncoding": encoding,
        "textDocumentSync": {"openClose": true, "change": 1, "save": true},
        "codeActionProvider": {"codeActionKinds": ["quickfix"]},
        "completionProvider": {"triggerCharacters": [".", "{", "$", "\"", "/"]},
        "hoverProvider": true,
        "definitionProvider": true,
    });
    let about = json!({"name": "include-commands", "version": env!("CARGO_PKG_VERSION")});
    connection.initialize_finish(id, json!({"capabilities": capabilities, "serverInfo": about}))?;
    for problem in problems {
        connection.sender.send(server::error_message(&problem).into())?;
    }
    if client["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true {
        connection.sender.send(watch_files().into())?;
    }
    let root = [&params["workspaceFolders"][0]["uri"], &params["rootUri"]].into_iter();
    let root = root.filter_map(Value::as_str).find_map(uri::to_path).unwrap_or_default();
    Ok(Server::new(Finder::new(&root, folders), options, unit))
}

fn watch_files() -> Request {
    let registration = json!({
        "id": "files",
        "method": "workspace/didChangeWatchedFiles",
        "registerOptions": {"watchers": [{"globPattern": "**/*.{md,toml,json,rs}"}]},
    });
    Request::new(
        0.into(),
        "client/registerCapability".into(),
        json!({"registrations": [registration]}),
    )
}
