//! The template of a body, cut at its shell spans and mentions.

use super::body::Body;
use super::shell::{self, Shell};
use super::sites::{self, Site};
use crate::read::report::Report;
use crate::read::{Lint, Options};
use crate::spec::{Dynamic, Piece, Script, ToolRule};

pub(super) fn read(
    body: &Body<'_>,
    bans: &[ToolRule],
    options: &Options,
    report: &mut Report<'_>,
) -> (Vec<Piece>, Vec<Dynamic>) {
    let (mut pieces, mut found) = (Vec::new(), Vec::new());
    let mut at = body.span.start;
    for site in sites::find(body) {
        pieces.extend(body.pieces(at..site.span.start));
        let start = pieces.len();
        pieces.extend(body.pieces(site.span.clone()));
        at = site.span.end;
        let inner: Vec<_> = site.inner.iter().flat_map(|part| body.pieces(part.clone())).collect();
        let script =
            site.is_shell.then(|| script(shell::read(&inner), &site, bans, options, report));
        found.push(Dynamic { start, end: pieces.len(), inner: inner.into(), script });
    }
    pieces.extend(body.pieces(at..body.span.end));
    (pieces, found)
}

fn script(
    shell: Shell,
    site: &Site,
    bans: &[ToolRule],
    options: &Options,
    report: &mut Report<'_>,
) -> Script {
    let hazard = shell.hazard().filter(|_| !options.allows(Lint::UnsafeSpan));
    if let Some(why) = &hazard {
        let message = format!("this shell span will not be run, as {why}");
        // Without the author's consent, the file may only be meant for `--print` or an agent.
        let problem = match options.dynamic_context {
            true => report.suspect(Lint::UnsafeSpan, site.span.clone(), message),
            false => report.warn(Lint::UnsafeSpan, site.span.clone(), message),
        };
        problem.help("put the code in a script file, and pass the argument to that");
    }
    let ban = bans.iter().find(|rule| shell.breaks(rule));
    let refusal = ban.map(|rule| format!("`disallowed-tools` has `{rule}`")).or(hazard);
    Script {
        text: shell.text.into(),
        values: shell.values.into(),
        calculates: shell.calculates,
        needs_bash: shell.needs_bash,
        refusal: refusal.map(Into::into),
    }
}
