//! A diagnostic as other programs read it.

use include_commands_core::json::Json;
use include_commands_core::read::{Diagnostic, Fix};
use include_commands_core::spec::Keyword;

pub fn json(diagnostic: &Diagnostic) -> Json {
    let location = diagnostic.location.as_ref();
    let span =
        |span: &std::ops::Range<usize>| [span.start as u64, span.end as u64].into_iter().collect();
    let fix = |fix: &Fix| {
        Json::object([
            ("span", span(&fix.span)),
            ("replacement", fix.replacement.as_str().into()),
            ("certain", fix.is_certain.into()),
        ])
    };
    Json::object([
        ("severity", diagnostic.severity.word().into()),
        ("name", diagnostic.lint.map(Keyword::word).into()),
        ("message", diagnostic.message.as_str().into()),
        ("path", diagnostic.path.as_str().into()),
        ("line", location.map(|at| at.line as u64).into()),
        ("column", location.map(|at| at.column as u64).into()),
        ("help", diagnostic.help.as_deref().into()),
        ("span", location.map_or(Json::Null, |at| span(&at.span))),
        ("fix", diagnostic.fix.as_ref().map_or(Json::Null, fix)),
        ("rendered", diagnostic.to_string().into()),
    ])
}

/// A workflow command of GitHub Actions. It is one line, whatever the file holds.
pub fn github(diagnostic: &Diagnostic) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let file = data(&diagnostic.path).replace(':', "%3A").replace(',', "%2C");
    let place =
        diagnostic.location.as_ref().map(|at| format!(",line={},col={}", at.line, at.column));
    let title = diagnostic.lint.map(|lint| format!(",title={}", lint.word()));
    let (place, title) = (place.unwrap_or_default(), title.unwrap_or_default());
    let message = data(&crate::with_help(diagnostic));
    format!("::{} file={file}{place}{title}::{message}", diagnostic.severity.word())
}
