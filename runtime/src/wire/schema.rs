//! Output schemas in the forms that OpenAI and Anthropic take. An answer is always checked against
//! the schema as it was written, so a form may be looser than that.

use include_commands_core::json::Json;
use serde::Serialize;

use crate::backend::SentSchema;

/// The formats that both services know.
const FORMATS: [&str; 9] =
    ["date", "date-time", "duration", "email", "hostname", "ipv4", "ipv6", "time", "uuid"];
/// Keywords that say nothing of which values are valid.
const ANNOTATIONS: [&str; 8] = [
    "$comment",
    "$id",
    "$schema",
    "default",
    "deprecated",
    "discriminator",
    "readOnly",
    "writeOnly",
];

/// How both of OpenAI's formats hold a schema.
#[derive(Serialize)]
pub(super) struct Named<'a> {
    name: &'static str,
    strict: bool,
    schema: &'a Json,
}

impl<'a> From<&'a SentSchema> for Named<'a> {
    fn from(schema: &'a SentSchema) -> Self {
        Self { name: "answer", strict: schema.is_strict, schema: &schema.json }
    }
}

pub(super) fn for_openai(mut schema: Json) -> SentSchema {
    if has(&schema, "properties") && !has(&schema, "type") {
        schema.set("type", "object".into());
    }
    let is_combined =
        ["anyOf", "oneOf", "allOf", "enum", "not"].iter().any(|key| has(&schema, key));
    let is_wrapped = schema.schema_types() != ["object"] || is_combined;
    let loose = if is_wrapped { wrapped(schema) } else { schema };
    let mut strict = loose.clone();
    let is_strict = make_strict(&mut strict);
    SentSchema { json: if is_strict { strict } else { loose }, is_strict, is_wrapped }
}

fn has(schema: &Json, key: &str) -> bool {
    schema.get(key).is_some()
}

/// An object with `schema` as its one property.
fn wrapped(mut schema: Json) -> Json {
    fn move_references(schema: &mut Json, root: &str) {
        let pointer = schema.get("$ref").and_then(Json::as_str).and_then(|it| it.strip_prefix('#'));
        if let Some(pointer) = pointer.filter(|it| it.is_empty() || it.starts_with('/'))
            && !pointer.starts_with("/$defs/")
            && !pointer.starts_with("/definitions/")
        {
            schema.set("$ref", format!("{root}{pointer}").into());
        }
        schema.subschemas_mut().into_iter().for_each(|inner| move_references(inner, root));
    }
    // Strict mode takes a reference only to a definition at the top.
    const ROOT: &str = "the_answer";
    let written = schema.clone();
    move_references(&mut schema, &format!("#/$defs/{ROOT}"));
    let refers_to_root = schema != written;
    let mut definitions = schema.remove("$defs").unwrap_or(Json::object([]));
    let older_definitions = schema.remove("definitions");
    schema.remove("$schema");
    schema.remove("$id");
    if refers_to_root {
        let reference = Json::object([("$ref", format!("#/$defs/{ROOT}").into())]);
        definitions.set(ROOT, std::mem::replace(&mut schema, reference));
    }
    let definitions = Some(definitions).filter(|it| !it.entries().is_empty());
    let wrapper = [
        ("type", "object".into()),
        ("properties", Json::object([(SentSchema::WRAPPER, schema)])),
        ("required", [SentSchema::WRAPPER].into_iter().collect()),
        ("additionalProperties", false.into()),
    ];
    let definitions = definitions.map(|it| ("$defs", it));
    Json::object(
        wrapper
            .into_iter()
            .chain(definitions)
            .chain(older_definitions.map(|it| ("definitions", it))),
    )
}

/// Neither service compiles a pattern that looks around or refers back.
fn is_plain_pattern(pattern: &Json) -> bool {
    let pattern = pattern.as_str().unwrap_or_default();
    let refers_back = pattern.split('\\').skip(1).any(|it| it.starts_with(char::is_numeric));
    !refers_back
        && !["(?=", "(?!", "(?<=", "(?<!", "\\b", "\\B"].iter().any(|it| pattern.contains(it))
}

/// `true` and `false` are schemas too, which neither service takes.
fn has_boolean_subschema(schema: &Json) -> bool {
    let named =
        ["properties", "$defs", "definitions"].into_iter().filter_map(|key| schema.get(key));
    let listed = ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|key| schema.get(key));
    let named = named.flat_map(Json::entries).map(|(_, inner)| inner);
    let mut all = named.chain(listed.flat_map(Json::items)).chain(schema.get("items"));
    all.any(|inner| !matches!(inner, Json::Object(_)))
}

fn optional_properties(schema: &Json) -> Vec<&Json> {
    let required = schema.get("required").map_or(&[][..], Json::items);
    let required: std::collections::HashSet<_> = required.iter().filter_map(Json::as_str).collect();
    let properties = schema.get("properties").map_or(&[][..], Json::entries);
    properties.iter().filter(|(name, _)| !required.contains(&**name)).map(|(_, it)| it).collect()
}

/// Keeps the keywords that are `taken`, and moves the others into the description, where the model
/// still sees them.
fn keep_only(schema: &mut Json, taken: impl Fn(&str, &Json) -> bool) {
    let Json::Object(entries) = schema else { return };
    let mut moved = Vec::new();
    for (key, value) in std::mem::take(entries) {
        match &*key {
            "oneOf" => entries.push(("anyOf".to_owned(), value)),
            _ if taken(&key, &value) => entries.push((key, value)),
            _ if ANNOTATIONS.contains(&&*key) => {}
            _ => moved.push(format!("{key}: {value}")),
        }
    }
    if !moved.is_empty() {
        let written = schema.get("description").and_then(Json::as_str).unwrap_or_default();
        schema.set("description", format!("{written} ({})", moved.join(", ")).trim_start().into());
    }
}

/// What both services take.
fn is_common(key: &str, value: &Json) -> bool {
    match key {
        "$defs"
        | "$ref"
        | "additionalProperties"
        | "anyOf"
        | "const"
        | "definitions"
        | "description"
        | "enum"
        | "items"
        | "properties"
        | "required"
        | "title"
        | "type" => true,
        "format" => value.as_str().is_some_and(|it| FORMATS.contains(&it)),
        "pattern" => is_plain_pattern(value),
        _ => false,
    }
}

fn has_only_plain_values(key: &str, value: &Json) -> bool {
    let is_plain = |value: &Json| !matches!(value, Json::Array(_) | Json::Object(_));
    match key {
        "enum" => value.items().iter().all(is_plain),
        "const" => is_plain(value),
        _ => true,
    }
}

/// Strict mode wants every property. One that may be `null` can be asked for at no loss.
fn require_nullable_properties(schema: &mut Json) {
    let is_null = |schema: &Json| schema.schema_types().contains(&"null");
    let admits_null = |schema: &Json| match (schema.get("enum"), schema.get("anyOf")) {
        (Some(values), _) => is_null(schema) && values.items().contains(&Json::Null),
        (None, Some(variants)) => variants.items().iter().any(is_null),
        (None, None) => is_null(schema),
    };
    let Some(properties) = schema.get("properties").map(Json::entries) else { return };
    let optional = optional_properties(schema);
    if !optional.is_empty() && optional.into_iter().all(admits_null) {
        schema.set("required", properties.iter().map(|(name, _)| name.as_str()).collect());
    }
}

/// Whether strict mode can take the schema. It refuses the whole request otherwise.
fn make_strict(schema: &mut Json) -> bool {
    const LIMITS: [&str; 9] = [
        "exclusiveMaximum",
        "exclusiveMinimum",
        "maxItems",
        "maxLength",
        "maximum",
        "minItems",
        "minLength",
        "minimum",
        "multipleOf",
    ];
    const STRUCTURAL: [&str; 8] = [
        "allOf",
        "dependentRequired",
        "dependentSchemas",
        "if",
        "not",
        "patternProperties",
        "prefixItems",
        "$anchor",
    ];
    if has(schema, "$ref") {
        // It takes no keyword beside a reference.
        for note in ["description", "title"].into_iter().chain(ANNOTATIONS) {
            schema.remove(note);
        }
        return schema.entries().len() == 1;
    }
    let literal = schema.get("const").or(schema.get("enum").and_then(|it| it.items().first()));
    let are_strings =
        schema.get("enum").is_none_or(|it| it.items().iter().all(|it| it.as_str().is_some()));
    if !has(schema, "type") && are_strings && literal.and_then(Json::as_str).is_some() {
        schema.set("type", "string".into());
    }
    require_nullable_properties(schema);
    let types = schema.schema_types();
    let is_closed = schema.get("additionalProperties") == Some(&Json::Bool(false))
        && has(schema, "properties")
        && optional_properties(schema).is_empty();
    let is_union = has(schema, "anyOf") || has(schema, "oneOf");
    let fits = has(schema, "type") != is_union
        && !(has(schema, "anyOf") && has(schema, "oneOf"))
        && (is_closed || !types.contains(&"object"))
        && (has(schema, "items") || !types.contains(&"array"))
        && !has_boolean_subschema(schema)
        && !STRUCTURAL.iter().any(|key| has(schema, key))
        && schema.get("pattern").is_none_or(is_plain_pattern)
        && schema.entries().iter().all(|(key, value)| has_only_plain_values(key, value));
    keep_only(schema, |key, value| is_common(key, value) || LIMITS.contains(&key));
    fits && schema.subschemas_mut().into_iter().all(make_strict)
}

/// `None` for a schema that Anthropic's subset cannot say.
pub(super) fn for_anthropic(mut json: Json) -> Option<SentSchema> {
    const MOST_OPTIONAL: usize = 24;
    const MOST_UNIONS: usize = 16;
    let mut size = Size::default();
    let fits = size.add(&json, &mut json.clone(), 0)
        && size.optional <= MOST_OPTIONAL
        && size.unions <= MOST_UNIONS
        && narrow(&mut json);
    fits.then_some(SentSchema { json, is_strict: false, is_wrapped: false })
}

/// What Anthropic limits, with every reference followed.
#[derive(Default)]
struct Size {
    schemas: usize,
    optional: usize,
    unions: usize,
}

impl Size {
    /// False if the references are recursive, or too deep or too many to follow.
    fn add(&mut self, root: &Json, part: &mut Json, hops: usize) -> bool {
        const MOST_HOPS: usize = 32;
        const MOST_SCHEMAS: usize = 10_000;
        self.schemas += 1;
        if hops > MOST_HOPS || self.schemas > MOST_SCHEMAS {
            return false;
        }
        part.remove("$defs");
        part.remove("definitions");
        self.optional += optional_properties(part).len();
        self.unions +=
            usize::from(has(part, "anyOf") || has(part, "oneOf") || part.schema_types().len() > 1);
        root.referred_by(part).is_none_or(|target| self.add(root, &mut target.clone(), hops + 1))
            && part.subschemas_mut().into_iter().all(|inner| self.add(root, inner, hops))
    }
}

fn narrow(schema: &mut Json) -> bool {
    let is_union = has(schema, "anyOf") || has(schema, "oneOf");
    if is_union && !has(schema, "properties") && !has(schema, "items") {
        // It refuses a `type` beside the alternatives, each of which has its own.
        schema.remove("type");
    }
    let is_object = schema.schema_types().contains(&"object");
    // Every object must be closed, which would leave a map, or one that is open on purpose, empty.
    let is_open = has(schema, "patternProperties")
        || match schema.get("additionalProperties") {
            Some(others) => *others != Json::Bool(false),
            None => !has(schema, "properties"),
        };
    // Closed parts could not all hold at once.
    let is_merged = schema.get("allOf").is_some_and(|parts| is_object || parts.items().len() > 1)
        || (is_union && has(schema, "type"))
        || (has(schema, "anyOf") && has(schema, "oneOf"))
        || (has(schema, "$ref") && has(schema, "properties"));
    let is_typed =
        is_union || ["type", "$ref", "allOf", "const", "enum"].iter().any(|key| has(schema, key));
    let has_odd_part = has(schema, "prefixItems")
        || has_boolean_subschema(schema)
        || !schema.entries().iter().all(|(key, value)| has_only_plain_values(key, value));
    if (is_object && is_open) || is_merged || !is_typed || has_odd_part {
        return false;
    }
    keep_only(schema, |key, value| match key {
        "allOf" => true,
        "format" if value.as_str() == Some("uri") => true,
        "minItems" => matches!(&*value.to_string(), "0" | "1"),
        _ => is_common(key, value),
    });
    if is_object {
        schema.set("additionalProperties", false.into());
    }
    schema.subschemas_mut().into_iter().all(narrow)
}
