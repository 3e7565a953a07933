//! Quick fixes, completion, hover and go to definition.

use std::path::Path;

use serde_json::{Value, json};

use super::cursor::{Slot, slot_at};
use super::document::Document;
use super::server::{Server, to_json};
use super::symbol::{Kind, Symbol};
use super::{toml_cursor, uri};

/// `None` for a method that we do not have.
pub fn answer(server: &Server, method: &str, params: &Value) -> Option<Value> {
    let handle: fn(&Asked<'_>) -> Option<Value> = match method {
        "textDocument/codeAction" => quick_fixes,
        "textDocument/completion" => completion,
        "textDocument/hover" => hover,
        "textDocument/definition" => definition,
        _ => return None,
    };
    let file = params["textDocument"]["uri"].as_str().and_then(uri::to_path);
    let ask =
        |file: &Path| handle(&Asked { server, file, document: server.document(file)?, params });
    Some(file.as_deref().and_then(ask).unwrap_or_default())
}

struct Asked<'a> {
    server: &'a Server,
    file: &'a Path,
    document: &'a Document,
    params: &'a Value,
}

impl Asked<'_> {
    fn slot(&self) -> Option<Slot> {
        let at = self.document.offset(&self.params["position"])?;
        let mut workspaces = self.server.workspaces();
        workspaces.find_map(|workspace| slot_at(workspace, self.file, &self.document.text, at))
    }

    /// The name that the cursor is on, and its range.
    fn symbol(&self) -> Option<(Symbol, Value)> {
        let Slot { span, symbols, .. } = self.slot()?;
        let symbol = symbols.into_iter().find(|it| it.name == self.document.text[span.clone()])?;
        Some((symbol, self.document.range(&span)))
    }
}

fn quick_fixes(asked: &Asked<'_>) -> Option<Value> {
    let Asked { server, file, document, params } = asked;
    let start = document.offset(&params["range"]["start"])?;
    let end = document.offset(&params["range"]["end"])?;
    let mut actions = Vec::new();
    for diagnostic in server.diagnostics(file) {
        let (Some(fix), Some(at)) = (&diagnostic.fix, &diagnostic.location) else { continue };
        let between = document.text.get(end.min(at.span.end)..start.max(at.span.start));
        // The cursor can be anywhere on the line.
        if between.is_some_and(|between| between.contains('\n')) {
            continue;
        }
        let edit = json!({"range": document.range(&fix.span), "newText": fix.replacement});
        actions.push(json!({
            "title": match &*fix.replacement {
                "" => format!("Remove `{}`", fix.written),
                new => format!("Replace `{}` with `{new}`", fix.written),
            },
            "kind": "quickfix",
            "isPreferred": fix.is_certain,
            "diagnostics": [to_json(diagnostic, document)],
            "edit": {"changes": {server.uri(file): [edit]}},
        }));
    }
    Some(actions.into())
}

fn completion(asked: &Asked<'_>) -> Option<Value> {
    let slot = asked.slot()?;
    let range = asked.document.range(&slot.span);
    let item = |symbol: &Symbol| {
        let needs_quotes = slot.is_bare_toml
            && match symbol.kind {
                Kind::Text => true,
                Kind::Key => !symbol.name.chars().all(toml_cursor::is_bare),
                Kind::Word | Kind::Variable => false,
            };
        let text = if needs_quotes { json!(symbol.name).to_string() } else { symbol.name.clone() };
        json!({
            "label": symbol.name,
            "kind": symbol.kind as u8,
            "detail": symbol.r#type,
            "documentation": symbol.description,
            "textEdit": {"range": range, "newText": text},
        })
    };
    Some(slot.symbols.iter().map(item).collect())
}

fn hover(asked: &Asked<'_>) -> Option<Value> {
    let (Symbol { name, r#type, description, .. }, range) = asked.symbol()?;
    let colon = if r#type.is_empty() { "" } else { ": " };
    // As plain text, a description cannot make the editor load an image.
    let text = format!("{name}{colon}{type}\n\n{description}");
    Some(json!({"contents": {"kind": "plaintext", "value": text.trim_end()}, "range": range}))
}

fn definition(asked: &Asked<'_>) -> Option<Value> {
    let target = asked.symbol()?.0.target?;
    let range = asked.server.with_document(&target.file, |document| {
        document.range(&super::cursor::declaration(&document.text, &target.keys).unwrap_or(0..0))
    });
    Some(json!({"uri": asked.server.uri(&target.file), "range": range}))
}
