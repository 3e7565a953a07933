//! A name that can be written somewhere, and the names that a type offers.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use include_commands_core::spec::{Arg, ArgKind, Spec};
use include_commands_core::types::{Id, Model, Type};

/// With the protocol's numbers for the kinds of a completion item.
#[derive(Clone, Copy)]
pub enum Kind {
    Variable = 6,
    Key = 10,
    /// One that is never quoted, such as `true`.
    Word = 14,
    /// A string.
    Text = 20,
}

pub struct Symbol {
    pub name: String,
    pub kind: Kind,
    pub r#type: String,
    pub description: String,
    pub target: Option<Target>,
}

/// Where a name is declared: a file, and the keys within its frontmatter.
#[derive(Clone)]
pub struct Target {
    pub file: PathBuf,
    pub keys: Vec<String>,
}

impl Symbol {
    pub fn new(kind: Kind, name: &str) -> Self {
        let (r#type, description) = Default::default();
        Self { name: name.to_owned(), kind, r#type, description, target: None }
    }

    pub fn about(self, r#type: &str, description: &str) -> Self {
        Self { r#type: r#type.to_owned(), description: description.to_owned(), ..self }
    }

    pub fn declared_in(self, file: &Path, keys: &[&str]) -> Self {
        let keys = keys.iter().map(|key| key.to_string()).collect();
        Self { target: Some(Target { file: file.to_owned(), keys }), ..self }
    }
}

/// The arguments of the command in `file`.
pub fn arguments(spec: &Spec, file: &Path) -> Vec<Symbol> {
    let typed = spec.args.iter().map(|arg| {
        let outline = match &arg.kind {
            ArgKind::Record { .. } => Model::of_argument(arg).outline(),
            ArgKind::Enum(values) if !values.is_empty() => Model::of_argument(arg).outline(),
            other if arg.multiple => format!("[{}]", other.word()),
            other => other.word().to_owned(),
        };
        let r#type = if arg.is_optional() { format!("{outline}, optional") } else { outline };
        let symbol = Symbol::new(Kind::Key, &arg.name).about(&r#type, &arg.description);
        symbol.declared_in(file, &["args", &arg.name])
    });
    let of_claude = spec.claude.iter().flat_map(|claude| claude.names.iter()).map(|name| {
        Symbol::new(Kind::Key, name).about("string", "").declared_in(file, &["arguments"])
    });
    typed.chain(of_claude).collect()
}

/// The types that a value can have, with unions taken apart.
#[derive(Clone)]
pub struct Types {
    model: Rc<Model>,
    ids: BTreeSet<Id>,
    /// The argument or field that has them.
    target: Option<Target>,
}

impl Types {
    pub fn of(model: Model) -> Self {
        let root = model.root;
        Self { model: Rc::new(model), ids: BTreeSet::new(), target: None }.with(vec![root])
    }

    /// `file` is that of the command.
    pub fn of_argument(spec: &Spec, file: &Path, name: &str) -> Option<Self> {
        let arg: &Arg = spec.args.iter().find(|arg| *arg.name == *name)?;
        let target = Target { file: file.to_owned(), keys: vec!["args".into(), name.into()] };
        Some(Self { target: Some(target), ..Self::of(Model::of_argument(arg)) })
    }

    fn with(&self, mut pending: Vec<Id>) -> Self {
        let mut ids = BTreeSet::new();
        while let Some(id) = pending.pop() {
            let id = self.model.without_null(id);
            if let (true, Type::Union(variants)) = (ids.insert(id), &self.model[id]) {
                pending.extend(variants.iter().map(|variant| variant.r#type));
            }
        }
        Self { model: self.model.clone(), ids, target: self.target.clone() }
    }

    fn all(&self) -> impl Iterator<Item = &Type> {
        self.ids.iter().map(|&id| &self.model[id])
    }

    pub fn outline(&self) -> String {
        let plain = self.ids.iter().filter(|&&id| !matches!(self.model[id], Type::Union(_)));
        plain.map(|&id| self.model.outline_at(id)).collect::<Vec<_>>().join(" | ")
    }

    pub fn field(&self, key: &str) -> Self {
        let inner = self.all().filter_map(|r#type| match r#type {
            Type::Record(record) => record.property(key).map(|property| property.r#type),
            Type::Map(values) => Some(*values),
            _ => None,
        });
        let mut field = self.with(inner.collect());
        if let Some(target) = &mut field.target {
            target.keys.extend(["fields".into(), key.into()]);
        }
        field
    }

    /// The type of its items, if it is a list.
    pub fn item(&self) -> Option<Self> {
        let items: Vec<_> = self.all().filter_map(|r#type| r#type.item(0)).collect();
        (!items.is_empty()).then(|| self.with(items))
    }

    pub fn fields(&self) -> Vec<Symbol> {
        let mut fields = Vec::<Symbol>::new();
        let mut seen = BTreeSet::new();
        for r#type in self.all() {
            let Type::Record(record) = r#type else { continue };
            for property in record.properties.iter().filter(|it| seen.insert(&it.key)) {
                let optional = if property.required { "" } else { ", optional" };
                let field = self.field(&property.key);
                let r#type = field.outline() + optional;
                let symbol = Symbol::new(Kind::Key, &property.key).about(&r#type, &property.doc);
                fields.push(Symbol { target: field.target, ..symbol });
            }
        }
        fields
    }

    /// The values of an enum or a boolean.
    pub fn values(&self) -> Vec<Symbol> {
        let of_type = |r#type: &Type| match r#type {
            Type::Enum(choices) => choices
                .iter()
                .map(|it| Symbol::new(Kind::Text, &it.value).about("", &it.doc))
                .collect(),
            Type::Constant(value) => vec![Symbol::new(Kind::Text, value)],
            Type::Boolean => booleans(),
            _ => Vec::new(),
        };
        self.all().flat_map(of_type).collect()
    }
}

pub fn booleans() -> Vec<Symbol> {
    ["true", "false"].map(|word| Symbol::new(Kind::Word, word)).into()
}
