//! Text in a Claude command that was meant to be a placeholder.

use std::collections::HashSet;

use super::body::{Body, Meaning, VARIABLES, run};
use crate::Text;
use crate::read::Lint;
use crate::read::code::Context;
use crate::read::help::Help;
use crate::read::marked::Marked;
use crate::read::report::{Report, Span, brief, is_typo};

/// `ARGUMENTS` or a declared name.
struct Known<'a> {
    name: &'a str,
    is_used: bool,
}

pub(super) fn check(
    body: &Body<'_>,
    marked: &[Marked<'_>],
    names: &[Text],
    report: &mut Report<'_>,
) {
    const MOST_NAMES: usize = 16;
    let name = |span: &Span| body.text[span.start + 1..span.end].split('[').next();
    let used: HashSet<_> = body.dollars.iter().filter_map(|it| name(&it.span)).collect();
    let all = ["ARGUMENTS"].into_iter().chain(names.iter().map(|name| &**name));
    let mut known: Vec<_> = all.map(|name| Known { name, is_used: used.contains(name) }).collect();
    known.sort_by_key(|it| it.is_used);
    known.truncate(MOST_NAMES);

    misspelled(body, &known, report);
    for marked in marked {
        if let Some(meant) = wrongly_marked(body, marked, &known) {
            flag(body, marked.span.clone(), meant, report);
        }
    }
    braced_positions(body, marked, report);
    forgotten_frontmatter(body, marked, report);
}

fn flag(body: &Body<'_>, span: Span, meant: &str, report: &mut Report<'_>) {
    let message = format!("`{}` is not a placeholder", brief(&body.text[span.clone()]));
    report.suspect(Lint::NearMiss, span, message).help(Help::instead(&format!("${meant}")));
}

/// `$ARGUMENT` or `$isue`.
fn misspelled(body: &Body<'_>, known: &[Known<'_>], report: &mut Report<'_>) {
    const SHELL: [&str; 10] =
        ["EDITOR", "HOME", "HOST", "LANG", "PATH", "PORT", "PWD", "SHELL", "TERM", "USER"];
    for dollar in &body.dollars {
        let start = dollar.span.start;
        if !matches!(dollar.meaning, Meaning::Unknown | Meaning::Name(_))
            || body.text[..start].ends_with('\\')
        {
            continue;
        }
        let read = &body.text[start + 1..dollar.span.end];
        // `$file-tpye` starts with the name `file`.
        let whole =
            run(&body.text[start + 1..body.span.end], |c| c.is_alphanumeric() || "_-".contains(c));
        let spellings =
            if dollar.meaning == Meaning::Unknown { &[whole, read][..] } else { &[whole] };
        let is_prose = body.code.at(start) == Context::Prose;
        for &written in spellings.iter().filter(|it| !SHELL.contains(it)) {
            let meant =
                known.iter().find(|it| it.name != read && it.is_meant_by(written, is_prose));
            let is_name = dollar.meaning != Meaning::Unknown && written.len() <= read.len();
            if let Some(meant) = meant.filter(|_| !is_name) {
                flag(body, start..start + 1 + written.len(), meant.name, report);
                break;
            }
        }
    }
}

impl Known<'_> {
    fn is_meant_by(&self, written: &str, is_prose: bool) -> bool {
        // A script can have its own `$FILE` or `$files` beside our `$file`.
        let is_kin = || written.to_lowercase().starts_with(&self.name.to_lowercase());
        is_typo(written, self.name)
            && match (is_prose, self.is_used) {
                (true, false) => true,
                (true, true) => !is_kin(),
                (false, false) => self.name != "ARGUMENTS" && !is_kin(),
                (false, true) => false,
            }
    }
}

/// What `${ARGUMENTS}`, `{{issue}}` or `${CLAUDE_SESSION_ID` was meant to be, without its `$`.
fn wrongly_marked<'k>(
    body: &Body<'_>,
    marked: &Marked<'_>,
    known: &[Known<'k>],
) -> Option<&'k str> {
    let written = &body.text[marked.span.clone()];
    let is_prose = body.code.at(marked.span.start) == Context::Prose;
    // With a plain `$` and no brace before it, it is a placeholder or a misspelling.
    let is_plain = written.strip_prefix('$').is_some_and(|it| it.starts_with(marked.word));
    if is_prose && marked.has_dollar {
        let is_near = |name: &&str| is_typo(marked.word, name.trim_matches(['{', '}']));
        let variables = VARIABLES.iter().map(|(name, _)| *name);
        if let Some(variable) = variables.clone().find(is_near) {
            let is_right = variables.clone().any(|name| written.strip_prefix('$') == Some(name));
            // An agent's shell has these variables too.
            return (!is_right && (!is_plain || marked.closes > 0)).then_some(variable);
        }
    }
    if is_plain || !(marked.is_braced() || marked.has_dollar) {
        return None;
    }
    let known = known.iter().find(|it| it.name == marked.word)?;
    let is_telling = known.name == "ARGUMENTS" || marked.has_dollar || marked.has_double_brace;
    (!known.is_used || (is_prose && is_telling)).then_some(known.name)
}

/// `${1}`, unless the prose is about a shell's variables.
fn braced_positions(body: &Body<'_>, marked: &[Marked<'_>], report: &mut Report<'_>) {
    let is_prose = |span: &Span| body.code.at(span.start) == Context::Prose;
    if body.dollars.iter().any(|it| it.meaning == Meaning::Unknown && is_prose(&it.span)) {
        return;
    }
    for marked in marked {
        let is_digit = matches!(marked.word.as_bytes(), [b'0'..=b'9']);
        if is_digit && marked.has_dollar && marked.is_braced() && is_prose(&marked.span) {
            flag(body, marked.span.clone(), marked.word, report);
        }
    }
}

/// The placeholders of a TOML command.
fn forgotten_frontmatter(body: &Body<'_>, marked: &[Marked<'_>], report: &mut Report<'_>) {
    let takes_nothing = !body.takes_arguments();
    let is_ours = |it: &&Marked<'_>| {
        let is_prose = body.code.at(it.span.start) == Context::Prose;
        let is_input = it.word == "input" && takes_nothing;
        // `${{ env.NAME }}` belongs to a workflow of GitHub.
        let is_tag = it.has_double_brace && !(it.has_dollar && it.word.starts_with("env."));
        match is_prose {
            true => {
                it.is_our_block() || (it.is_our_name() && is_tag) || (is_input && it.is_braced())
            }
            false => is_input && is_tag && it.is_alone_on_its_line(body.text),
        }
    };
    if let Some(first) = marked.iter().find(is_ours) {
        let written = brief(&body.text[first.span.clone()]);
        let message = format!("`{written}` needs TOML frontmatter, and would be sent as it is");
        report.suspect(Lint::NearMiss, first.span.clone(), message).help(
            "start the file with `---`, `description = \"…\"` and `---`, or write `$ARGUMENTS`",
        );
    }
}
