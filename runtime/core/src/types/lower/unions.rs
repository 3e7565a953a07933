//! `oneOf` and `anyOf`.

use std::collections::HashSet;

use super::objects::{merged_properties, required_keys};
use super::{Lowering, is_structural};
use crate::types::parts::{Part, description};
use crate::types::{Choice, Id, Node, Record, Type, Variant};

/// A `oneOf` or an `anyOf`.
pub(super) struct Union<'a> {
    pointer: String,
    branches: Vec<Part<'a>>,
}

fn unions<'a>(part: &Part<'a>) -> impl Iterator<Item = Union<'a>> {
    let union = |keyword| {
        Some(Union { pointer: part.get(keyword)?.pointer, branches: part.items(keyword) })
    };
    ["oneOf", "anyOf"].map(union).into_iter().flatten()
}

impl<'a> Lowering<'a> {
    /// The first union of `parts` that is not settled, and that chooses between types. One that only
    /// says which of an object's properties go together leaves it one record.
    pub(super) fn open_union(&self, parts: &[Part<'a>], settled: &[String]) -> Option<Union<'a>> {
        let mut open =
            parts.iter().flat_map(unions).filter(|it| !settled.contains(&it.pointer)).peekable();
        open.peek()?;
        let listed: HashSet<_> = merged_properties(parts).into_iter().map(|(key, _)| key).collect();
        let adds_a_property = |branch: &Part<'a>| {
            let parts = self.document.expand(std::slice::from_ref(branch));
            let required = [required_keys(&parts), self.required_in_some_cases(&parts)].concat();
            parts.iter().any(|part| {
                unions(part).next().is_some()
                    || part.json.schema_types().iter().any(|it| *it != "object")
            }) || merged_properties(&parts).iter().any(|(key, _)| !listed.contains(key))
                || required.iter().any(|key| !listed.contains(key))
        };
        open.find(|union| listed.is_empty() || union.branches.iter().any(adds_a_property))
    }

    pub(super) fn union(
        &mut self,
        parts: &[Part<'a>],
        union: &Union<'a>,
        settled: &[String],
    ) -> Id {
        let is_open = |part: &Part<'a>| unions(part).any(|it| !settled.contains(&it.pointer));
        let within = [settled, std::slice::from_ref(&union.pointer)].concat();
        // One part can have both keywords, of which the second is met with the same sources.
        let kind = if union.pointer.ends_with("oneOf") { "oneOf" } else { "anyOf" };
        self.once(
            kind,
            parts,
            |part| part.has("type") || is_structural(part) || is_open(part),
            |lowering, own| {
                let mut variants = Vec::new();
                for branch in &union.branches {
                    let id = lowering
                        .lower_within(&[parts, std::slice::from_ref(branch)].concat(), &within);
                    variants.push((branch, id));
                }
                lowering.combine(own, &variants)
            },
        )
    }

    /// The type of a value that meets any of `schemas`.
    pub(super) fn either(&mut self, schemas: &[Part<'a>]) -> Id {
        if let [_] = schemas {
            return self.lower(schemas);
        }
        self.once(
            "either",
            schemas,
            |_| true,
            |lowering, own| {
                let variants: Vec<_> = schemas
                    .iter()
                    .map(|it| (it, lowering.lower(std::slice::from_ref(it))))
                    .collect();
                lowering.combine(own, &variants)
            },
        )
    }

    /// The simplest type for these alternatives, to stand at `own`.
    fn combine(&mut self, own: Id, branches: &[(&Part<'a>, Id)]) -> Type {
        let (mut variants, mut admits_null) = (Vec::<Variant>::new(), false);
        for &(branch, id) in branches {
            admits_null |= matches!(self.model[id], Type::Null | Type::Optional(_));
            let id = self.model.without_null(id);
            let is_nothing = matches!(&self.model[id], Type::Union(inner) if inner.is_empty());
            if id == own || is_nothing || self.model[id] == Type::Null {
                continue;
            }
            match variants.iter_mut().find(|variant| self.are_alike(variant.r#type, id)) {
                Some(alike) => alike.branches.push(branch.pointer.clone()),
                None => variants.push(Variant {
                    name: String::new(),
                    r#type: id,
                    branches: vec![branch.pointer.clone()],
                }),
            }
        }
        let described = |variant: &Variant| {
            let branch = branches
                .iter()
                .find(|(it, _)| it.pointer == variant.branches[0])
                .map(|(it, _)| (*it).clone());
            self.document.expand(branch.as_slice())
        };
        let parts: Vec<_> = variants.iter().map(described).collect();
        let names: Vec<_> =
            (0..variants.len()).map(|at| self.variant_name(at, &variants, &parts[at])).collect();
        variants.iter_mut().zip(names).for_each(|(variant, name)| variant.name = name);
        let r#type = match (&variants[..], self.as_enum(&variants, &parts)) {
            ([], _) if admits_null => return Type::Null,
            ([only], _) => Type::Alias(only.r#type),
            (_, Some(choices)) => Type::Enum(choices),
            _ => Type::Union(variants),
        };
        if !admits_null {
            return r#type;
        }
        let inner = self.add(Type::Any);
        self.model.nodes[inner] = Node { r#type, ..self.model.nodes[own].clone() };
        Type::Optional(inner)
    }

    /// Two strings with other patterns are one type to a reader.
    fn are_alike(&self, a: Id, b: Id) -> bool {
        let (a, b) = (self.model.resolve(a), self.model.resolve(b));
        let is_scalar = |id| {
            matches!(
                self.model[id],
                Type::Boolean | Type::Integer(_) | Type::Number | Type::Text | Type::FreeForm
            )
        };
        let is_any = |id: Id| self.model[id] == Type::Any && self.model.node(id).sources.is_empty();
        a == b || (is_scalar(a) && self.model[a] == self.model[b]) || (is_any(a) && is_any(b))
    }

    /// The values of a union of nothing but string constants.
    fn as_enum(&self, variants: &[Variant], parts: &[Vec<Part<'a>>]) -> Option<Vec<Choice>> {
        let (mut choices, mut seen) = (Vec::new(), HashSet::new());
        for (variant, parts) in variants.iter().zip(parts) {
            match &self.model[variant.r#type] {
                Type::Constant(value) => {
                    choices.push(Choice { value: value.clone(), doc: description(parts) })
                }
                Type::Enum(more) if more.len() == 1 => {
                    choices.push(Choice { doc: description(parts), ..more[0].clone() })
                }
                Type::Enum(more) => choices.extend_from_slice(more),
                _ => return None,
            }
        }
        choices.retain(|choice| seen.insert(choice.value.clone()));
        (!choices.is_empty()).then_some(choices)
    }

    fn variant_name(&self, at: usize, variants: &[Variant], parts: &[Part<'a>]) -> String {
        let id = variants[at].r#type;
        let named = parts
            .iter()
            .rev()
            .find_map(|part| part.text("title").map(str::to_owned).or_else(|| part.definition()));
        let kind = match &self.model[id] {
            Type::Record(_) => return named.unwrap_or_else(|| self.record_name(at, variants)),
            Type::Boolean => "boolean",
            Type::Integer(_) => "integer",
            Type::Number => "number",
            Type::Text | Type::Constant(_) | Type::Enum(_) => "string",
            Type::List(_) | Type::Tuple(_) => "array",
            Type::Map(_) | Type::FreeForm => "object",
            _ => "other",
        };
        named.unwrap_or_else(|| kind.to_owned())
    }

    /// Its constant, or else a required key that the other records lack.
    fn record_name(&self, at: usize, variants: &[Variant]) -> String {
        let records =
            variants.iter().enumerate().filter_map(|(index, it)| match &self.model[it.r#type] {
                Type::Record(record) => Some((index, record)),
                _ => None,
            });
        let (own, others): (Vec<_>, Vec<_>) = records.partition(|(index, _)| *index == at);
        let constant = |id: Id| match &self.model[id] {
            Type::Constant(value) => Some(value),
            Type::Enum(choices) if choices.len() == 1 => Some(&choices[0].value),
            _ => None,
        };
        let properties = &own[0].1.properties;
        let tag = properties.iter().find_map(|property| {
            let value = constant(property.r#type)?;
            let is_shared = |(_, other): &(usize, &Record)| {
                other.property(&property.key).and_then(|it| constant(it.r#type)) == Some(value)
            };
            (!others.iter().any(is_shared)).then_some(value)
        });
        let is_own = |key: &&String| {
            others.iter().all(|(_, other)| other.property(key).is_none_or(|it| !it.required))
        };
        let key = properties.iter().filter(|it| it.required).map(|it| &it.key).find(is_own);
        tag.or(key).cloned().unwrap_or_else(|| "object".to_owned())
    }
}
