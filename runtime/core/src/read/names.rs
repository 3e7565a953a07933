//! Rust names for any text. Keywords are left as they are, for the generator to make raw.

use std::collections::HashSet;
use std::fmt;

use heck::{ToSnakeCase, ToUpperCamelCase};
use unicode_normalization::UnicodeNormalization;

/// Where a command's struct is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RustPath {
    /// A module for each folder.
    pub modules: Vec<String>,
    /// The struct.
    pub name: String,
}

impl RustPath {
    /// The struct of the command `name`.
    pub fn of(name: &str) -> Self {
        let mut segments = name.split('/');
        let mut name = type_name(segments.next_back().unwrap_or_default());
        let modules: Vec<_> = segments.map(field_name).collect();
        if modules.is_empty() && name == "Commands" {
            name.push('_');
        }
        Self { modules, name }
    }
}

impl fmt::Display for RustPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.modules.iter().try_for_each(|module| write!(f, "{module}::"))?;
        f.write_str(&self.name)
    }
}

/// `CommitMessage` for `commit-message`.
pub fn type_name(text: &str) -> String {
    identifier(text, |text| {
        let mut name = String::new();
        for word in text.to_snake_case().split('_') {
            // `1.2` and `12` must not become one name.
            if name.ends_with(char::is_numeric) && word.starts_with(char::is_numeric) {
                name.push('_');
            }
            name += &word.to_upper_camel_case();
        }
        name
    })
}

/// `commit_message` for `commit-message`. Modules are named alike.
pub fn field_name(text: &str) -> String {
    identifier(text, str::to_snake_case)
}

/// `CPlusPlus` for `C++`: the signs that tell an enum's values apart are spelled out.
pub fn variant_name(value: &str) -> String {
    let (signs, rest) = value.split_at(value.find(char::is_alphanumeric).unwrap_or(value.len()));
    let compares = signs.starts_with(['<', '>', '≤', '≥']) && rest.starts_with(char::is_numeric);
    if let Some(words) = (rest.is_empty() || compares).then(|| sign_names(signs)).flatten() {
        return type_name(&format!("{words} {rest}"));
    }
    let spelled = value.replace('+', " plus ").replace('#', " sharp ");
    let sign = |is_there: bool| if is_there { " minus " } else { "" };
    type_name(&format!(
        "{}{spelled}{}",
        sign(value.starts_with('-')),
        sign(value.len() > 1 && value.ends_with('-'))
    ))
}

/// `greater or equal` for `>=`, if we have a name for each of the signs.
fn sign_names(mut signs: &str) -> Option<String> {
    const NAMES: [(&str, &str); 53] = [
        (">=", "greater or equal"),
        ("<=", "less or equal"),
        ("!=", "not equal"),
        ("<>", "not equal"),
        ("==", "equal"),
        ("&&", "and"),
        ("||", "or"),
        ("->", "arrow"),
        ("=>", "double arrow"),
        ("≥", "greater or equal"),
        ("≤", "less or equal"),
        ("≠", "not equal"),
        (">", "greater"),
        ("<", "less"),
        ("=", "equals"),
        ("+", "plus"),
        ("-", "minus"),
        ("*", "star"),
        ("/", "slash"),
        ("\\", "backslash"),
        ("%", "percent"),
        ("#", "sharp"),
        ("&", "ampersand"),
        ("|", "pipe"),
        ("^", "caret"),
        ("~", "tilde"),
        ("!", "exclamation"),
        ("?", "question"),
        ("@", "at"),
        (".", "dot"),
        (",", "comma"),
        (":", "colon"),
        (";", "semicolon"),
        ("_", "underscore"),
        ("'", "quote"),
        ("\"", "double quote"),
        ("`", "backtick"),
        ("(", "open paren"),
        (")", "close paren"),
        ("[", "open bracket"),
        ("]", "close bracket"),
        ("{", "open brace"),
        ("}", "close brace"),
        ("$", "dollar"),
        ("€", "euro"),
        ("£", "pound"),
        ("¥", "yen"),
        ("×", "times"),
        ("÷", "divide"),
        ("°", "degree"),
        ("\t", "tab"),
        ("\n", "newline"),
        (" ", "space"),
    ];
    let mut words = Vec::new();
    signs = if signs.trim().is_empty() { signs } else { signs.trim() };
    while !signs.is_empty() {
        let (sign, name) = NAMES.into_iter().find(|(sign, _)| signs.starts_with(sign))?;
        words.push(name);
        signs = &signs[sign.len()..];
    }
    (!words.is_empty()).then(|| words.join(" "))
}

fn identifier(text: &str, case: fn(&str) -> String) -> String {
    let mut name = case(text);
    if !name.is_ascii() {
        // The compiler compares names in composed form.
        name = name.chars().filter(|&c| unicode_ident::is_xid_continue(c)).nfc().collect();
    }
    if name.is_empty() {
        let code_points: String = text.chars().map(|c| format!(" u{:x}", u32::from(c))).collect();
        name = case(if text.is_empty() { "empty" } else { &code_points });
    }
    if !name.starts_with(unicode_ident::is_xid_start) {
        name.insert(0, '_');
    }
    // These cannot be raw identifiers.
    if matches!(&*name, "self" | "Self" | "super" | "crate") {
        name.push('_');
    }
    name
}

/// The names in use in one namespace.
#[derive(Debug, Default)]
pub struct Namespace(HashSet<String>);

impl Namespace {
    /// Takes `name`, with a `_` and then a number after it if it is in use.
    pub fn claim(&mut self, name: String) -> String {
        let numbered = (self.0.len()..).map(|number| format!("{name}_{number}"));
        let mut candidates = [name.clone(), format!("{name}_")].into_iter().chain(numbered);
        candidates.find(|it| self.0.insert(it.clone())).expect("the numbers do not end")
    }

    /// Whether `name` is in use.
    pub fn has(&self, name: &str) -> bool {
        self.0.contains(name)
    }
}
