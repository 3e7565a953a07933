//! A file in `backends/`.

use super::required;
use crate::read::report::{Report, Span};
use crate::read::secrets::looks_like_key;
use crate::read::table::{At, Named, Strings, table, value_of};
use crate::read::template::{EnvAccess, Names, Slot, is_variable};
use crate::spec::{BackendKind, BackendSpec, Keyword, Operation, Piece, Protocol, Template};
use crate::types::{Model, Type};
use crate::{Bounded, List, Shared, Text};

type Seconds = Bounded<1, 604_800>;

crate::spec::keywords! {
    /// The HTTP methods that have a body.
    Method {
        Post = "POST",
        Put = "PUT",
        Patch = "PATCH",
    }
}

table! {
    struct BackendFile {
        /// The name that models use; the file's stem by default.
        id: String,
        /// How it is spoken to.
        r#type: BackendKind,
        /// What the operations' paths are added to. Takes `{{ env.NAME }}`.
        base_url: String,
        /// The environment variable that holds the key.
        api_key_env: String,
        /// A program, with its arguments, that prints the key.
        api_key_command: Strings,
        /// More request headers. Values take `{{ env.NAME }}`.
        headers: Named<String>,
        /// Whether the server takes a JSON Schema.
        structured_output: bool,
        /// The name of the token limit in a request.
        max_tokens_field: String,
        /// How often a transient error is tried again; 2 by default.
        retries: Bounded<0, 100>,
        /// Time limits.
        timeouts: TimeoutsTable,
        /// The endpoints, if they are not the usual ones.
        operations: Named<OperationTable>,
        /// The program and its arguments, for the type `program`.
        command: Strings,
        /// Whether the program is handed the terminal, so that it can ask.
        interactive: bool,
    }

    struct TimeoutsTable {
        /// The seconds allowed for connecting; 10 by default.
        connect_secs: Seconds,
        /// The timeout of one request in seconds; by default 600, and more for a high token limit.
        request_secs: Seconds,
    }

    struct OperationTable {
        /// `POST` by default.
        method: Method,
        /// What follows the base URL.
        path: String,
        /// What is sent; by default the operation's name, or else `chat`.
        protocol: Protocol,
    }
}

/// The keys whose values never hold a secret.
pub(super) const PLAIN_KEYS: [&str; 10] = [
    "id",
    "type",
    "structured_output",
    "max_tokens_field",
    "interactive",
    "retries",
    "connect_secs",
    "request_secs",
    "method",
    "protocol",
];

pub(super) fn read(file: &At<BackendFile>, report: &mut Report<'_>) -> BackendSpec {
    let timeouts = file.timeouts.as_deref();
    let seconds = |limit: Option<Seconds>| limit.map(|it| it.get().unsigned_abs());
    let defaults = BackendSpec::EMPTY;
    let common = BackendSpec {
        retries: value_of(&file.retries).map_or(defaults.retries, |it| it.get() as u32),
        connect_secs: seconds(timeouts.and_then(|it| value_of(&it.connect_secs)))
            .unwrap_or(defaults.connect_secs),
        request_secs: seconds(timeouts.and_then(|it| value_of(&it.request_secs))),
        ..defaults
    };
    let Some(kind) = required("type", &file.r#type, file, report).map(|it| it.value) else {
        return common;
    };
    fn key<T>(value: &Option<At<T>>) -> Option<Span> {
        value.as_ref().map(|it| it.key.clone())
    }
    let unfit = match kind {
        BackendKind::Program => vec![
            key(&file.base_url),
            key(&file.api_key_env),
            key(&file.api_key_command),
            key(&file.headers),
            key(&file.structured_output),
            key(&file.max_tokens_field),
            key(&file.retries),
            key(&file.operations),
        ],
        BackendKind::Anthropic | BackendKind::Ollama | BackendKind::OpenAiResponses => {
            vec![key(&file.command), key(&file.interactive), key(&file.max_tokens_field)]
        }
        BackendKind::OpenAi => vec![key(&file.command), key(&file.interactive)],
    };
    for span in unfit.into_iter().flatten() {
        let message = format!(
            "`{}` does not fit a backend of type `{}`",
            &report.text[span.clone()],
            kind.word()
        );
        report.error(span, message);
    }
    match kind {
        BackendKind::Program => {
            let interactive = value_of(&file.interactive).unwrap_or_default();
            BackendSpec { kind, command: command(file, report), interactive, ..common }
        }
        _ => http(file, BackendSpec { kind, ..common }, report),
    }
}

fn command(file: &At<BackendFile>, report: &mut Report<'_>) -> List<Template> {
    let mut names = Names::default();
    for (index, name) in BackendSpec::PROGRAM_VALUES.into_iter().enumerate() {
        let model = Some(Model::of_scalar(Type::Text).into());
        names.args.insert(name.to_owned(), Slot { index, model, used: false, is_placed: false });
    }
    required("command", &file.command, file, report);
    argv(&file.command, report).iter().map(|word| names.string(word, report)).collect()
}

fn argv<'a>(written: &'a Option<At<Strings>>, report: &mut Report<'_>) -> &'a [At<String>] {
    let Some(words) = written else { return &[] };
    if words.is_whole && words.first().is_none_or(|program| program.is_empty()) {
        report
            .error(words.span.clone(), "this names no program")
            .help("list the program, and then its arguments");
    }
    words
}

fn http(file: &At<BackendFile>, common: BackendSpec, report: &mut Report<'_>) -> BackendSpec {
    let mut names = Names { env_access: EnvAccess::Allowed, ..Names::default() };
    let base_url = required("base_url", &file.base_url, file, report).map(|url| {
        let template = names.string(url, report);
        check_url(url, &template, report);
        template
    });
    let header = |(name, value): (&str, &At<String>)| {
        check_header(name, value, report);
        (name.into(), names.string(value, report))
    };
    let headers = Named::readable(&file.headers).map(header).collect();
    let is_pasted_key = |name: &&At<String>| !is_variable(name) || looks_like_key(name);
    if let Some(variable) = file.api_key_env.as_ref().filter(is_pasted_key) {
        report
            .error(variable.span.clone(), "`api_key_env` is not the name of a variable")
            .help("name the variable that holds the key, such as `LOCAL_KEY`");
    }
    if let (Some(_), Some(command)) = (&file.api_key_env, &file.api_key_command) {
        report
            .error(command.key.clone(), "a backend has either `api_key_env` or `api_key_command`");
    }
    let operation = |(name, table): (&str, &At<OperationTable>)| {
        let protocol =
            value_of(&table.protocol).or(Protocol::from_word(name)).unwrap_or(Protocol::Chat);
        if !common.kind.protocols().contains(&protocol) {
            report.error(
                table.key.clone(),
                format!("a backend of type `{}` has no {}", common.kind.word(), protocol.word()),
            );
        }
        let method = Shared::Static(value_of(&table.method).unwrap_or(Method::Post).word());
        Operation { name: name.into(), method, path: table.path.as_ref().map(At::text), protocol }
    };
    BackendSpec {
        base_url: base_url.unwrap_or_default(),
        headers,
        env: names.env_names(),
        operations: Named::readable(&file.operations).map(operation).collect(),
        api_key_env: file.api_key_env.as_ref().map(At::text),
        api_key_command: argv(&file.api_key_command, report)
            .iter()
            .map(At::text)
            .collect::<List<Text>>(),
        structured_output: value_of(&file.structured_output)
            .unwrap_or(common.kind != BackendKind::OpenAi),
        max_tokens_field: file.max_tokens_field.as_ref().map(At::text),
        ..common
    }
}

fn check_url(url: &At<String>, template: &[Piece], report: &mut Report<'_>) {
    let Some(Piece::Text(start)) = template.first() else { return };
    let has_scheme = start.starts_with("http://") || start.starts_with("https://");
    let scheme_goes_on = template.len() > 1 && "https://".starts_with(&**start);
    if !has_scheme && !scheme_goes_on {
        report.error(url.span.clone(), "`base_url` must start with `http://` or `https://`");
    }
}

fn check_header(name: &str, value: &At<String>, report: &mut Report<'_>) {
    let is_token = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
    if name.is_empty() || !name.chars().all(is_token) {
        report.error(value.key.clone(), "this is not the name of a header");
    } else if value.contains(|c: char| c.is_control() && c != '\t') {
        report.error(
            value.span.clone(),
            format!("the value of `{name}` has a line break or a control character"),
        );
    }
}
