//! `[output]`.

use super::value_table::{Fields, key_of};
use super::{CommandFile, fields};
use crate::Bounded;
use crate::Text;
use crate::json::{Json, is_pointer};
use crate::read::included::SCHEMA;
use crate::read::report::{Report, brief};
use crate::read::schema_file::require_feature;
use crate::read::table::{At, Named, Positive, table, value_of};
use crate::read::{Lint, Reader, normal_path};
use crate::spec::{Contract, Format, Keyword};
use crate::types::Model;

table! {
    struct OutputTable {
        /// `text` by default.
        format: Format,
        /// The JSON Schema of the answer, by name or path.
        schema: String,
        /// The fields of the answer, declared as arguments are. They imply `format = "json"`.
        fields: Fields,
        /// The most lines that a text answer may have.
        max_lines: Positive,
        /// A JSON pointer to the part that the command line prints.
        extract: String,
        /// Whether a sloppy JSON answer is repaired; true by default.
        mend: bool,
        /// How often a wrong answer goes back to the model; 1 by default, and 0 for a program.
        reask: Bounded<0, 10>,
        /// Whether an answer that the token limit truncated is accepted.
        allow_truncated: bool,
        /// Whether a leading `<think>` block is dropped; true by default.
        strip_reasoning: bool,
    }
}

/// Lets `schema` name an id under `[schemas]`, where no file has that name.
pub(super) fn resolve_schema_id(
    file: &mut CommandFile,
    reader: &Reader<'_>,
    report: &mut Report<'_>,
) {
    let Some(name) = file.output.as_mut().and_then(|it| it.value.schema.as_mut()) else { return };
    let Some((_, target)) = Named::readable(&file.schemas).find(|(id, _)| *id == name.value) else {
        return;
    };
    let path =
        |name: &str| normal_path(&reader.base.join(reader.scope_root()).join(SCHEMA.path(name)));
    if !path(name).exists() {
        name.value.clone_from(target);
    } else if path(name) != path(target) {
        let (own, other) = (SCHEMA.shown(name), SCHEMA.shown(target));
        let message =
            format!("`{}` names both `{own}` and, under `[schemas]`, `{other}`", brief(name));
        report
            .deny(Lint::AmbiguousSchema, name.span.clone(), message)
            .help("write the path of the one that the answer must meet");
    }
}

/// `Err` has what could be made of a table with errors.
pub(super) fn read(
    table: Option<&At<OutputTable>>,
    reader: &mut Reader<'_>,
    report: &mut Report<'_>,
) -> Result<Contract, Contract> {
    let Some(table) = table else { return Ok(Contract::EMPTY) };
    let errors = report.errors();
    let implied = if table.fields.is_some() { Format::Json } else { Format::Text };
    let format = value_of(&table.format).unwrap_or(implied);
    let needs = [
        ("schema", table.schema.as_ref().map(|it| &it.key), Format::Json),
        ("fields", table.fields.as_ref().map(|it| &it.key), Format::Json),
        ("extract", table.extract.as_ref().map(|it| &it.key), Format::Json),
        ("mend", table.mend.as_ref().map(|it| &it.key), Format::Json),
        ("max_lines", table.max_lines.as_ref().map(|it| &it.key), Format::Text),
    ];
    for (key, span, needed) in needs {
        if let Some(span) = span.filter(|_| needed != format && table.is_whole) {
            report.error(span.clone(), format!("`{key}` needs `format = \"{}\"`", needed.word()));
        }
    }
    let schema = schema(table, reader, report);
    if let Some(pointer) = &table.extract {
        let model = schema.as_ref().and_then(|it| Json::parse(it).ok()).map(|it| Model::of(&it));
        check_pointer(pointer, model.as_ref(), report);
    }
    let contract = Contract {
        format,
        schema,
        max_lines: value_of(&table.max_lines)
            .map(|it| usize::try_from(it.get()).unwrap_or(usize::MAX)),
        extract: table.extract.as_ref().map(At::text),
        mend: value_of(&table.mend).unwrap_or(Contract::EMPTY.mend),
        reask: value_of(&table.reask).map(|it| it.get() as u32),
        allow_truncated: value_of(&table.allow_truncated)
            .unwrap_or(Contract::EMPTY.allow_truncated),
        strip_reasoning: value_of(&table.strip_reasoning)
            .unwrap_or(Contract::EMPTY.strip_reasoning),
    };
    if table.is_whole && report.errors() == errors { Ok(contract) } else { Err(contract) }
}

fn schema(table: &OutputTable, reader: &mut Reader<'_>, report: &mut Report<'_>) -> Option<Text> {
    let Some(fields) = &table.fields else {
        return Some(
            reader.schema_file("[output] schema", table.schema.as_ref()?, report)?.text.clone(),
        );
    };
    if let Some(key) = key_of(&table.schema) {
        report
            .error(key, "`schema` and `fields` both declare the answer")
            .help("remove one of the two");
    }
    require_feature("[output.fields]", &fields.key, report)?;
    let errors = report.errors();
    let schema = fields::schema(fields, report);
    (fields.is_whole && report.errors() == errors).then(|| schema.to_string().into())
}

fn check_pointer(pointer: &At<String>, model: Option<&Model>, report: &mut Report<'_>) {
    let span = pointer.span.clone();
    if !is_pointer(pointer) {
        report
            .error(span, "`extract` is not a JSON pointer")
            .help("put `/` before each key or index, as in `/items/0`; `~1` is a `/` and `~0` a `~` in a key");
    } else if let Some((step, keys)) = model.and_then(|model| model.rules_out(pointer)) {
        report
            .error(span, format!("the schema allows no `{}` here", brief(&step)))
            .suggest(&step, keys);
    }
}
