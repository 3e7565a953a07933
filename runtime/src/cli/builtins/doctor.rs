//! `doctor`: checks the set-up without calling a model.

use std::collections::BTreeMap;
use std::net::{TcpStream, ToSocketAddrs};
use std::path::Path;
use std::time::Duration;

use http::Uri;
use include_commands_core::fill_template;
use include_commands_core::spec::{BackendSpec, Spec};

use crate::Error;
use crate::call::Config;
use crate::cli::layout::wrap;
use crate::cli::options::Options;
use crate::cli::terminal::{self, Stop};
use crate::routing::{Route, Target};

#[derive(Default)]
struct Report {
    lines: Vec<String>,
    exit_code: Option<u8>,
}

impl Report {
    /// A fault of the configuration outweighs one of reach.
    fn add(&mut self, subject: &str, finding: Result<String, String>, exit_code: u8) {
        if finding.is_err() {
            self.exit_code =
                Some(self.exit_code.map_or(exit_code, |earlier| earlier.min(exit_code)));
        }
        let (mark, words) = finding.map_or_else(|why| ("FAIL  ", why), |words| ("ok    ", words));
        self.lines.push(wrap(mark, &format!("{subject}: {words}"), mark.len()));
    }
}

pub(super) fn run(config: &Config, options: &Options) -> Result<(), Stop> {
    let mut report = Report::default();
    let folder = options.config_folder(&config.routing.set).map(|folder| {
        format!(
            "{}{}",
            folder.display(),
            if folder.is_dir() { "" } else { " (does not exist, and need not)" }
        )
    });
    report.add("config", Ok(folder.unwrap_or_else(|| "there is no config folder".to_owned())), 2);

    // Commands with the same finding share a line, as there can be hundreds.
    let mut findings = BTreeMap::<_, Vec<_>>::new();
    let mut routes = BTreeMap::new();
    for spec in config.routing.set.commands.iter() {
        let finding = check(spec, config).map(|(words, found)| {
            routes.extend(
                found
                    .into_iter()
                    .map(|(backend, route)| (backend.id.to_string(), (backend, route))),
            );
            words
        });
        let finding = finding.map_err(|error| {
            error.to_string().replace(&format!(" for `{}`", spec.slash_name()), "")
        });
        findings.entry(finding).or_default().push(spec.slash_name());
    }
    for (finding, names) in findings {
        report.add(&listed(&names), finding, 2);
    }
    for (id, (backend, route)) in routes {
        report.add(&format!("backend {id}"), reach(&backend, &route), 3);
    }
    let text = report.lines.join("\n");
    let Some(exit_code) = report.exit_code else { return terminal::write_line(&text) };
    terminal::tell(text);
    Err(Stop::Exit(exit_code))
}

fn listed(names: &[String]) -> String {
    const MOST: usize = 5;
    match names.split_at_checked(MOST) {
        Some((first, rest @ [_, _, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

/// The routes of a command's model and its fallback. `api_key_command` is not run.
fn check(spec: &Spec, config: &Config) -> Result<(String, Vec<(BackendSpec, Route)>), Error> {
    spec.read_env()?;
    if config.backend.is_some() {
        return Ok(("the program's own backend".to_owned(), Vec::new()));
    }
    let target = config.target(spec)?;
    let fallback = target.fallback.clone().map(|name| Target::named(name, spec, &config.routing));
    let (mut names, mut routes) = (Vec::new(), Vec::new());
    for target in [target].into_iter().chain(fallback.transpose()?) {
        routes.push((target.backend.clone(), Route::to(&target, spec, &config.routing)?));
        names.push(target.name);
    }
    Ok((format!("model {}", names.join(", then ")), routes))
}

fn reach(backend: &BackendSpec, route: &Route) -> Result<String, String> {
    let Route::Http(endpoint) = route else {
        let program = backend.command.first().map(|word| {
            fill_template(
                word,
                &[include_commands_core::ValueRef::Absent; BackendSpec::PROGRAM_VALUES.len()],
                &[],
            )
        });
        return find_program(&program.unwrap_or_default());
    };
    backend.api_key_command.first().map(|program| find_program(program)).transpose()?;
    let name = if endpoint.proxy.is_some() {
        format!("the proxy for {}", endpoint.origin())
    } else {
        endpoint.origin()
    };
    match connect(
        endpoint.proxy.as_ref().unwrap_or(&endpoint.url),
        Duration::from_secs(backend.connect_secs),
    ) {
        Ok(()) => Ok(format!("{name} accepts connections")),
        Err(why) => Err(format!("cannot connect to {name}: {why}")),
    }
}

fn connect(url: &Uri, limit: Duration) -> std::io::Result<()> {
    let port = url.port_u16().unwrap_or(if url.scheme_str() == Some("https") { 443 } else { 80 });
    let addresses =
        (url.host().unwrap_or_default().trim_matches(['[', ']']), port).to_socket_addrs()?;
    let mut last = Err(std::io::ErrorKind::NotFound.into());
    for address in addresses {
        last = last.or_else(|_| TcpStream::connect_timeout(&address, limit).map(drop));
    }
    last
}

fn find_program(name: &str) -> Result<String, String> {
    #[cfg(unix)]
    let exists = |path: &Path| {
        path.is_file() && rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok()
    };
    #[cfg(not(unix))]
    let exists = |path: &Path| path.is_file() || path.with_extension("exe").is_file();
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let is_found = match Path::new(name).components().count() {
        1 => std::env::split_paths(&folders).any(|folder| exists(&folder.join(name))),
        _ => exists(Path::new(name)),
    };
    if is_found {
        Ok(format!("the program `{name}` is there"))
    } else {
        Err(format!("the program `{name}` is not found, or cannot be run"))
    }
}
