//! `[args.*]`.

use std::collections::HashMap;

use super::fields;
use super::value_table::{ValueTable, ValueType, key_of};
use crate::json::Json;
use crate::read::names::field_name;
use crate::read::report::{Report, brief};
use crate::read::table::{At, Named, value_of};
use crate::read::template::{Names, Slot};
use crate::read::{Lint, Reader};
use crate::spec::{Arg, ArgKind, Keyword};
use crate::types::Model;
use crate::{List, Value};

type Declared = Option<At<Named<ValueTable>>>;

pub(super) fn read(
    declared: &Declared,
    reader: &mut Reader<'_>,
    names: &mut Names,
    report: &mut Report<'_>,
) -> List<Arg> {
    let mut args = Vec::new();
    let (mut fields, mut shorts) = (HashMap::new(), HashMap::new());
    for (name, table) in declared.iter().flat_map(|declared| &declared.0) {
        let errors = report.errors();
        let mut arg = Arg { name: name.as_str().into(), ..Arg::EMPTY };
        if let Some(table) = table {
            check_name(name, table, &mut fields, report);
            arg.short = table.short.as_ref().and_then(|it| short(name, it, &mut shorts, report));
            arg.description = table.description.as_ref().map_or("", |it| it.trim()).into();
            arg.required = value_of(&table.required).unwrap_or_default();
            arg.multiple = value_of(&table.multiple).unwrap_or_default();
            arg.kind = kind(table, reader, report);
            if let Some(written) =
                table.default.as_ref().filter(|_| table.is_whole && report.errors() == errors)
            {
                arg.default = default(&arg, written, report).unwrap_or_default();
            }
        }
        let is_sound = table.as_ref().is_some_and(|it| it.is_whole) && report.errors() == errors;
        let model = is_sound.then(|| Model::of_argument(&arg).into());
        names.args.insert(
            format!("args.{name}"),
            Slot { index: args.len(), model, used: false, is_placed: false },
        );
        args.push(arg);
    }
    args.into()
}

/// The arguments that TOML which does not parse seems to declare, each as an enum. The generator
/// then has stand-ins for their types.
pub(super) fn guess(toml: &str) -> List<Arg> {
    let names =
        toml.split("args.").skip(1).filter_map(|rest| rest.split(|c| !is_name_character(c)).next());
    let names: std::collections::BTreeSet<_> = names.collect();
    names
        .into_iter()
        .map(|name| Arg { name: name.into(), kind: ArgKind::Enum(List::default()), ..Arg::EMPTY })
        .collect()
}

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

pub(super) fn report_unused(declared: &Declared, names: &Names, report: &mut Report<'_>) {
    for (name, table) in Named::readable(declared) {
        let slot = &names.args[&format!("args.{name}")];
        let is_media = matches!(table.value_type(), ValueType::Image | ValueType::Document);
        if is_media && !slot.is_placed && slot.model.is_some() {
            let placeholder = match value_of(&table.multiple).unwrap_or_default() {
                true => format!("{{{{#each args.{name}}}}}{{{{ this }}}}{{{{/each}}}}"),
                false => format!("{{{{ args.{name} }}}}"),
            };
            report
                .error(
                    table.key.clone(),
                    format!("no message shows `{name}`, so it would be dropped"),
                )
                .help(format!("put `{placeholder}` in the body"));
        } else if !slot.used && slot.model.is_some() {
            report
                .warn(
                    Lint::UnusedArgument,
                    table.key.clone(),
                    format!("the argument `{name}` is never used"),
                )
                .help(format!("use `args.{name}` in the prompt, or remove it"));
        }
    }
}

fn check_name<'a>(
    name: &'a str,
    table: &At<ValueTable>,
    fields: &mut HashMap<String, &'a str>,
    report: &mut Report<'_>,
) {
    let key = table.key.clone();

    if name.is_empty() || name.starts_with('-') || !name.chars().all(is_name_character) {
        report
            .error(key, format!("`{}` cannot be an argument's name", brief(name)))
            .help("use ASCII letters, digits, `_` and `-`, and do not start with `-`");
    } else if matches!(name, "help" | "version" | "FILE" | "verbose") {
        report
            .error(key, format!("the command line reserves the name `{name}` for itself"))
            .help("rename the argument");
    } else if let Some(other) = fields.insert(field_name(name), name) {
        let field = field_name(name);
        report
            .error(key, format!("`{other}` and `{name}` would share the field `{field}`"))
            .help("rename one of them");
    } else if matches!(name, "dry-run" | "print") {
        report
            .warn(Lint::ShadowedName, key, format!("this argument hides the option `--{name}`"))
            .help(format!(
                "after the command's name, `--{name}` will set the argument and send the request"
            ));
    }
}

fn short<'a>(
    name: &'a str,
    written: &At<String>,
    taken: &mut HashMap<char, &'a str>,
    report: &mut Report<'_>,
) -> Option<char> {
    let message = match written.parse::<char>() {
        Err(_) => "`short` must be exactly one character".to_owned(),
        Ok(c @ ('h' | 'v')) => format!("the command line reserves `-{c}` for itself"),
        Ok(c) if c == '-' || c.is_whitespace() || c.is_control() => {
            format!("`short` cannot be {c:?}")
        }
        Ok(c) => match taken.insert(c, name) {
            Some(other) => format!("`-{c}` is already the short flag of `{other}`"),
            None => return Some(c),
        },
    };
    report.error(written.span.clone(), message);
    None
}

fn kind(table: &At<ValueTable>, reader: &mut Reader<'_>, report: &mut Report<'_>) -> ArgKind {
    table.check_keys("an argument", report);
    let written = table.value_type();
    let if_true =
        |key: &Option<At<bool>>| key.as_ref().filter(|it| it.value).map(|it| it.key.clone());
    let is_file = matches!(written, ValueType::File | ValueType::Image | ValueType::Document);
    let unfit = [
        ("default", key_of(&table.default), is_file || table.is_record()),
        ("required", if_true(&table.required), written == ValueType::Boolean),
        ("multiple", if_true(&table.multiple), written == ValueType::Boolean),
        ("format", key_of(&table.format), written == ValueType::String && !table.is_record()),
    ];
    for (key, span, is_unfit) in unfit {
        if let Some(span) = span.filter(|_| is_unfit && table.is_whole) {
            let kind = if table.is_record() { "record" } else { written.word() };
            report
                .error(span, format!("`{key}` does not fit an argument of type `{kind}`"))
                .help("remove it");
        }
    }
    if let Some(fields) = &table.fields {
        let schema = fields::schema(fields, report).to_string().into();
        return ArgKind::Record { schema, is_shared: false };
    }
    if let Some(name) = &table.schema {
        let file = reader.schema_file("schema", name, report);
        let schema = file.map_or_else(|| "{}".into(), |file| file.text.clone());
        return ArgKind::Record { schema, is_shared: true };
    }
    match written {
        ValueType::String => ArgKind::String,
        ValueType::Number => ArgKind::Number {
            min: table.min.as_ref().and_then(|it| it.as_f64()),
            max: table.max.as_ref().and_then(|it| it.as_f64()),
        },
        ValueType::File => ArgKind::File,
        ValueType::Image => ArgKind::Image,
        ValueType::Document => ArgKind::Document,
        ValueType::Boolean => ArgKind::Boolean,
        ValueType::Enum => ArgKind::Enum(table.choices(report)),
        ValueType::Integer => ArgKind::Integer {
            min: table.min.as_ref().and_then(|it| it.as_i64()).unwrap_or(i64::MIN),
            max: table.max.as_ref().and_then(|it| it.as_i64()).unwrap_or(i64::MAX),
        },
    }
}

fn default(arg: &Arg, written: &At<Json>, report: &mut Report<'_>) -> Option<Value> {
    if arg.required {
        report
            .error(written.key.clone(), "a required argument cannot have a `default`")
            .help("remove one of the two");
        return None;
    }
    let one = |json: &Json| match (&arg.kind, json) {
        (ArgKind::String | ArgKind::Enum(_), Json::String(text)) => {
            arg.kind.parse(text).map_err(|why| why.to_string())
        }
        (ArgKind::Integer { .. } | ArgKind::Number { .. }, Json::Number(_))
        | (ArgKind::Boolean, Json::Bool(_)) => {
            arg.kind.parse(&json.to_string()).map_err(|why| why.to_string())
        }
        (ArgKind::Integer { .. }, _) => Err("expected a whole number".to_owned()),
        (ArgKind::Number { .. }, _) => Err("expected a number".to_owned()),
        (ArgKind::Boolean, _) => Err("expected `true` or `false`".to_owned()),
        _ => Err("expected a string".to_owned()),
    };
    let value = match &written.value {
        Json::Array(items) if arg.multiple => {
            items.iter().map(one).collect::<Result<_, _>>().map(Value::List)
        }
        _ if arg.multiple => Err("expected an array".to_owned()),
        json => one(json),
    };
    value
        .map_err(|why| {
            _ = report.error(written.span.clone(), format!("this `default` does not fit: {why}"))
        })
        .ok()
}
