//! `[expect]`: the outcome, the checks of a text, and the pointers.

use std::collections::HashMap;

use toml::Spanned;
use toml::de::DeValue;

use super::checks::{Checker, Patterns};
use super::file::{CaseFile, CheckTable, ExpectTable, OutcomeTable};
use super::futile::check_ignore_case;
use super::shape::{Kind, Shape};
use crate::case::{Assertion, Expect};
use crate::json::{Json, is_pointer, pointer_tokens};
use crate::read::help::Help;
use crate::read::report::{Report, brief};
use crate::read::table::{At, Node, value_of};
use crate::spec::{Format, Spec};
use crate::types::{Model, Type};

/// What is worked out once for all the cases.
#[derive(Default)]
pub(super) struct Expectations {
    /// The type of each command's answer, by the command's name.
    models: HashMap<String, Model>,
    patterns: Patterns,
}

impl Expectations {
    /// `table` has the fixed keys of `toml`.
    pub fn read(
        &mut self,
        table: &At<ExpectTable>,
        toml: &Spanned<DeValue<'_>>,
        command: &Spec,
        report: &mut Report<'_>,
    ) -> Expect {
        let errors = report.errors();
        let model =
            self.models.entry(command.name.to_string()).or_insert_with(|| answer_type(command));
        let (answer, contract) = (Shape::of(model), &command.settings.output);
        let mut checker = Checker {
            patterns: &mut self.patterns,
            assertions: Vec::new(),
            ignore_case: value_of(&table.text.ignore_case).unwrap_or(false),
        };
        let is_json = contract.format == Format::Json;
        if !is_json {
            checker.text(&table.text, &answer, contract.max_lines, report);
        }
        let mut node = Node { name: "expect", key: table.key.clone(), toml, offset: 0, report };
        node.entries(|entry| match entry.name {
            "ignore_case" => {}
            name if OutcomeTable::KEYS.contains(&name) => {}
            name if CheckTable::KEYS.contains(&name) && !is_json => {}
            name if is_json && (name.is_empty() || name.starts_with('/')) => {
                _ = pointer(entry, &answer, &mut checker)
            }
            _ => misplaced(entry, command, &answer),
        });
        let is_whole = table.is_whole && report.errors() == errors;
        let expect = outcome(&table.outcome, checker.assertions, report);
        if is_whole {
            check_effect(table, &expect, report);
        }
        expect
    }
}

fn answer_type(command: &Spec) -> Model {
    let contract = &command.settings.output;
    match contract.schema.as_ref().and_then(|schema| Json::parse(schema).ok()) {
        Some(schema) => Model::of(&schema),
        None if contract.format == Format::Json => Model::of_scalar(Type::Any),
        None => Model::of_scalar(Type::Text),
    }
}

fn pointer(entry: Node<'_, '_, '_>, answer: &Shape<'_>, checker: &mut Checker<'_>) -> Option<()> {
    let Node { name, key, toml, offset, report } = entry;
    if !is_pointer(name) {
        report
            .error(key, "this is not a JSON pointer")
            .help("in a key, `~1` is a `/` and `~0` a `~`");
        return None;
    }
    let shape = pointer_tokens(name)
        .try_fold(answer.clone(), |it, token| it.enter(&token, &key, report))?;
    let node = Node { name, key, toml, offset, report };
    if is_checks(toml.get_ref(), &shape) {
        checker.table(name, &node.read()?, &shape, report);
    } else {
        checker.exact(name, &node.read()?, &shape, report);
    }
    Some(())
}

/// Whether a pointer's value is a table of checks, and not the exact object.
fn is_checks(toml: &DeValue<'_>, shape: &Shape<'_>) -> bool {
    let Some(table) = toml.as_table() else { return false };
    let keys: Vec<&str> = table.keys().map(|key| &**key.get_ref()).collect();
    let are_checks = !keys.is_empty() && keys.iter().all(|key| CheckTable::KEYS.contains(key));
    !shape.may_be(Kind::Object) || (are_checks && !shape.declares(&keys))
}

/// Reports a key that means nothing for this command.
fn misplaced(entry: Node<'_, '_, '_>, command: &Spec, answer: &Shape<'_>) {
    let (name, command) = (brief(entry.name), &command.name);
    let unknown = format!("unknown key `{name}`");
    let (message, help) = if name.starts_with('/') {
        let help = "check the text with `contains`, `matches` or `equals`".to_owned();
        (format!("a pointer needs a JSON answer, and `{command}` answers with text"), help)
    } else if answer.declares(&[entry.name]) {
        let pointer = format!("{:?}", format!("/{}", crate::json::escape_token(entry.name)));
        entry.report.error(entry.key, unknown).help(Help::instead(&pointer));
        return;
    } else if CheckTable::KEYS.contains(&entry.name) {
        let help = format!("say which value to check, as in `\"/key\" = {{ {name} = … }}`");
        (format!("`{name}` needs a pointer, since `{command}` answers with JSON"), help)
    } else if CaseFile::KEYS.contains(&entry.name) {
        (unknown, format!("move `{name}` above `[expect]`"))
    } else {
        return entry.unknown_key(&ExpectTable::keys().collect::<Vec<_>>());
    };
    entry.report.error(entry.key, message).help(help);
}

fn outcome(table: &OutcomeTable, assertions: Vec<Assertion>, report: &mut Report<'_>) -> Expect {
    let is_checked = !assertions.is_empty() || table.rubric.is_some();
    let exit_code = table.exit_code.as_ref().map_or(0, |code| {
        if ![0, 4].contains(&code.get()) {
            report
                .error(code.span.clone(), "`exit_code` must be 0 or 4")
                .help("0 is an answer that meets the command's contract, and 4 one that breaks it");
        } else if code.get() == 4 && is_checked {
            report
                .error(code.span.clone(), "with `exit_code = 4` there is no answer to check")
                .help("remove it, or remove the other checks");
        }
        code.get() as u8
    });
    if let Some(rate) = table.pass_rate.as_ref().filter(|it| !(it.value > 0.0 && it.value <= 1.0)) {
        report
            .error(rate.span.clone(), "`pass_rate` must be above 0 and at most 1")
            .help("for four runs in five, write `0.8`");
    }
    if let Some(rubric) = table.rubric.as_ref().filter(|it| it.trim().is_empty()) {
        report.error(rubric.span.clone(), "`rubric` is blank").help("say what a good answer does");
    }
    let rubric = table.rubric.as_ref().map(|it| it.trim().to_owned());
    Expect { exit_code, pass_rate: value_of(&table.pass_rate).unwrap_or(1.0), rubric, assertions }
}

fn check_effect(table: &At<ExpectTable>, expect: &Expect, report: &mut Report<'_>) {
    if expect.assertions.is_empty() && expect.rubric.is_none() && table.outcome.exit_code.is_none()
    {
        report
            .error(table.key.clone(), "this case expects nothing")
            .help("add a check, or `exit_code = 0` if any answer that meets the contract will do");
    } else {
        check_ignore_case(&table.text, &expect.assertions, report);
    }
}
