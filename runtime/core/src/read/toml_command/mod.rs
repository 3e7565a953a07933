//! Commands with TOML frontmatter and `{{ }}` placeholders.

mod args;
mod fields;
mod output;
mod value_table;

use super::Reader;
use super::config::{GenerationTable, check_model_name};
use super::frontmatter::Parts;
use super::included::{Kind, PARTIAL, SCHEMA};
use super::near_miss::{self, Unshown};
use super::report::Report;
use super::table::{self, At, Named, table, value_of};
use super::template::{EnvAccess, Names};
use crate::fill_template;
use crate::spec::{
    Contract, Input, InputMode, Keyword, Piece, Protocol, Role, Settings, Source, Spec, Turn,
};
use crate::{List, Shared, Text};
use output::OutputTable;
use value_table::ValueTable;

table! {
    struct CommandFile {
        /// What the command does, for help and docs.
        description: String,
        /// A model's id, `BACKEND/MODEL`, or a Claude model.
        model: String,
        /// The system message.
        system: String,
        /// Exchanges that are sent before the body.
        examples: Vec<At<ExampleTable>>,
        /// The arguments, each a flag and a field.
        args: Named<ValueTable>,
        /// Where `{{ input }}` comes from.
        input: InputTable,
        /// What the answer must be.
        output: OutputTable,
        /// Files for `{{ partials.ID }}`, by name or path.
        partials: Named<String>,
        /// Files for `{{ schemas.ID }}`, by name or path.
        schemas: Named<String>,
        /// Settings that replace the model's.
        generation: GenerationTable,
    }

    struct ExampleTable {
        /// What the person says.
        user: String,
        /// What the model answers.
        assistant: String,
    }

    struct InputTable {
        /// Where the command line finds the input.
        mode: InputMode,
        /// Whether blank input may be sent.
        allow_empty: bool,
        /// Whether bytes that are not text are replaced instead of refused.
        lossy: bool,
    }
}

pub(super) fn read(reader: &mut Reader<'_>, parts: &Parts, report: &mut Report<'_>) -> Spec {
    let Some(mut file) = table::parse::<CommandFile>(parts.frontmatter.clone(), report) else {
        return Spec { args: args::guess(&report.text[parts.frontmatter.clone()]), ..Spec::EMPTY };
    };
    let may_read_env = reader.reach.is_none_or(|reach| reach.env);
    let env_access = if may_read_env { EnvAccess::Allowed } else { EnvAccess::Forbidden };
    let mut names = Names {
        in_command: true,
        lacks_args: !file.is_whole && file.args.is_none(),
        env_access,
        ..Names::default()
    };
    let args = args::read(&file.args, reader, &mut names, report);
    let partials =
        include(PARTIAL, &file.partials, &mut names, |name| reader.partial(name, report));
    output::resolve_schema_id(&mut file.value, reader, report);
    let output = output::read(file.output.as_ref(), reader, report);
    // The output schema has the files that it refers to merged in, which the model needs too.
    let merged = |name: &At<String>| {
        let own = file
            .output
            .as_ref()?
            .schema
            .as_ref()
            .filter(|own| SCHEMA.path(own) == SCHEMA.path(name));
        own.and(output.as_ref().ok()?.schema.clone())
    };
    let schemas = include(SCHEMA, &file.schemas, &mut names, |name| {
        merged(name).or_else(|| reader.schema_text(name, report))
    });

    let errors = report.errors();
    let lead = lead(&file, &output, reader, &mut names, report);
    let body = names.body(parts.body.clone(), report);
    if report.errors() == errors {
        check_near_misses(&file, parts, &names, report);
    }
    // A mistyped placeholder is the one error, not also the cause of something unused.
    let templates_are_sound = report.errors() == errors;
    if templates_are_sound {
        args::report_unused(&file.args, &names, report);
    }
    let input = input(&file, &names, templates_are_sound, report);
    if parts.body.is_empty() && !input.is_binary() {
        let fence = parts.frontmatter.end..parts.frontmatter.end + "---".len();
        report
            .error(fence, "this command has no body")
            .help("write the prompt below the frontmatter");
    }
    if let (Some(model), Some(config)) = (&file.model, &reader.config) {
        let protocol = if input.is_binary() { Protocol::Transcriptions } else { Protocol::Chat };
        check_model_name(model, protocol, config, report);
    } else if let Some(model) = &file.model {
        reader.check_spelling(model, model.span.clone(), report);
        if input.is_binary() {
            check_binary_model(model, report);
        }
    }

    let refuses_secrets =
        !reader.is_catalog() && !reader.options.allows(super::Lint::LiteralSecret);
    if let Some(generation) = file.generation.as_ref().filter(|_| refuses_secrets) {
        super::config::check_extra(&generation.extra, report);
    }

    let settings = Settings {
        lead,
        system: file.system.as_ref().map(At::text),
        env: names.env_names(),
        model: file.model.as_ref().map(At::text),
        generation: GenerationTable::read(&file.generation, report),
        output: output.unwrap_or_else(|contract| contract),
        partials,
        schemas,
    };
    let description = file.description.as_ref().map_or("", |it| it.trim()).into();
    Spec { description, args, input, body, settings: Shared::new(settings), ..Spec::EMPTY }
}

fn include(
    kind: Kind,
    table: &Option<At<Named<String>>>,
    names: &mut Names,
    mut load: impl FnMut(&At<String>) -> Option<Text>,
) -> List<Source> {
    let mut sources = Vec::new();
    for (id, name) in table.iter().flat_map(|table| &table.0) {
        let text = name.as_ref().and_then(&mut load).unwrap_or_default();
        names.texts.insert(format!("{}.{id}", kind.folder), text);
        sources.extend(
            name.iter().map(|name| Source { id: id.as_str().into(), path: kind.shown(name) }),
        );
    }
    sources.into()
}

fn lead(
    file: &CommandFile,
    output: &Result<Contract, Contract>,
    reader: &Reader<'_>,
    names: &mut Names,
    report: &mut Report<'_>,
) -> List<Turn> {
    let mut written: Vec<_> = file.system.iter().map(|text| (Role::System, text)).collect();
    for example in file.examples.iter().flat_map(|examples| examples.iter()) {
        for (role, side) in [(Role::User, &example.user), (Role::Assistant, &example.assistant)] {
            written.extend(side.iter().map(|text| (role, text)));
            if side.is_none() && example.is_whole {
                report
                    .error(example.span.clone(), format!("this example has no `{}`", role.word()));
            }
        }
    }
    let turn = |(role, text): (Role, &At<String>)| {
        let errors = report.errors();
        let template = names.message(role, text, report);
        let is_fixed =
            report.errors() == errors && template.iter().all(|it| matches!(it, Piece::Text(_)));
        if text.trim().is_empty() {
            report.error(text.span.clone(), format!("`{}` is blank", role.word()));
        } else if let (Role::Assistant, true, Ok(contract)) = (role, is_fixed, output)
            && let Err(why) =
                contract.check_example(&fill_template(&template, &[], &[]), &reader.validators)
        {
            report
                .error(text.span.clone(), "this example breaks the output contract")
                .help(why.to_string());
        }
        Turn { role, template }
    };
    written.into_iter().map(turn).collect()
}

fn check_near_misses(file: &CommandFile, parts: &Parts, names: &Names, report: &mut Report<'_>) {
    let examples = file.examples.iter().flat_map(|examples| examples.iter());
    let sides = examples.flat_map(|example| [&example.user, &example.assistant]).flatten();
    let unshown = Unshown::of(names);
    for string in file.system.iter().chain(sides) {
        near_miss::check(string.span.clone(), &unshown, report);
    }
    near_miss::check(parts.body.clone(), &unshown, report);
}

fn input(
    file: &CommandFile,
    names: &Names,
    templates_are_sound: bool,
    report: &mut Report<'_>,
) -> Input {
    if let Some(span) =
        names.tests_input.clone().filter(|_| !names.uses_input && templates_are_sound)
    {
        report
            .error(span, "the body tests the input and never shows it, so it would be dropped")
            .help("put `{{ input }}` in the body");
    }
    // Whoever asks whether there is an input has words for none.
    let allow_empty = names.tests_input.is_some();
    let Some(table) = &file.input else {
        let mode = names.uses_input.then_some(InputMode::Stdin);
        return Input { mode, allow_empty, ..Input::EMPTY };
    };
    let input = Input {
        mode: Some(value_of(&table.mode).unwrap_or(InputMode::Stdin)),
        allow_empty: value_of(&table.allow_empty).unwrap_or(allow_empty),
        lossy: value_of(&table.lossy).unwrap_or_default(),
    };
    if let Some(mode) = table.mode.as_ref().filter(|_| input.is_binary()) {
        let unfit = [
            ("`{{ input }}`", names.uses_input.then(|| mode.span.clone())),
            ("`system`", file.system.as_ref().map(|it| it.key.clone())),
            ("examples", file.examples.as_ref().map(|it| it.key.clone())),
            ("an image or a document", names.placed_at.clone()),
            ("`lossy`", table.lossy.as_ref().map(|it| it.key.clone())),
        ];
        for (what, span) in unfit.into_iter().filter_map(|(what, span)| Some((what, span?))) {
            report
                .error(span, format!("a command with `binary` input cannot have {what}"))
                .help("the recording is uploaded as it is, and the body is only a hint");
        }
    } else if !names.uses_input && !allow_empty && templates_are_sound && table.is_whole {
        report
            .error(table.key.clone(), "the body never uses the input, so it would be dropped")
            .help("put `{{ input }}` in the body, or remove `[input]`");
    }
    input
}

/// Without model files, a name is only known to be wrong if it is a Claude model's.
fn check_binary_model(model: &At<String>, report: &mut Report<'_>) {
    let providers_only = crate::spec::OwnedSet::default();
    if providers_only.resolve(model).is_some() {
        check_model_name(model, Protocol::Transcriptions, &providers_only, report);
    }
}
