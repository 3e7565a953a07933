//! Signs that a body does not mean what it will do.

use std::collections::HashSet;

use super::body::{Body, Dollar, Meaning};
use super::code::Context;
use crate::Text;
use crate::read::report::{Problem, Report, Span, brief, slips};
use crate::read::syntax::{Token, tokens};
use crate::read::{Lint, Reader};

pub(super) fn check(body: &Body<'_>, names: &[Text], reader: &Reader<'_>, report: &mut Report<'_>) {
    if !reader.options.allows(Lint::NearMiss) {
        // A catalog's files are not the programmer's to mend, so there a guess must not skip them.
        let flag: Flag = match reader.is_catalog() {
            true => |report, span, message| report.warn(Lint::NearMiss, span, message),
            false => |report, span, message| report.deny(Lint::NearMiss, span, message),
        };
        near_misses(body, names, flag, report);
        forgotten_frontmatter(body, flag, report);
    }
    numbers(body, reader.options.one_based, report);
}

type Flag = for<'a, 'r> fn(&'a mut Report<'r>, Span, String) -> &'a mut Problem;

fn near_misses(body: &Body<'_>, names: &[Text], flag: Flag, report: &mut Report<'_>) {
    const MOST_NAMES: usize = 16;
    const SHELL: [&str; 10] =
        ["EDITOR", "HOME", "HOST", "LANG", "PATH", "PORT", "PWD", "SHELL", "TERM", "USER"];
    let name = |dollar: &Dollar| &body.text[dollar.span.start + 1..dollar.span.end];
    let used: HashSet<_> =
        body.dollars.iter().filter_map(|it| name(it).split('[').next()).collect();
    let declared = names.iter().map(|name| &**name);
    let unused: Vec<_> = ["ARGUMENTS"]
        .into_iter()
        .chain(declared)
        .filter(|it| !used.contains(it))
        .take(MOST_NAMES)
        .collect();
    let is_deliberate =
        |it: &Dollar| SHELL.contains(&name(it)) || body.text[..it.span.start].ends_with('\\');
    let unknown =
        body.dollars.iter().filter(|it| it.meaning == Meaning::Unknown && !is_deliberate(it));
    for dollar in unknown.filter(|it| body.code.at(it.span.start) == Context::Prose) {
        let is_near =
            |known: &&&str| slips(name(dollar), known, (known.len() / 4).min(2)).is_some();
        if let Some(known) = unused.iter().find(is_near) {
            flag(report, dollar.span.clone(), format!("`${}` is not a placeholder", name(dollar)))
                .help(format!("did you mean `${known}`?"));
        }
    }
}

fn forgotten_frontmatter(body: &Body<'_>, flag: Flag, report: &mut Report<'_>) {
    let offset = body.span.start;
    let is_ours = |inside: &str| {
        inside == "input" || inside.strip_prefix("args.").is_some_and(|it| !it.contains(' '))
    };
    let first = tokens(&body.text[body.span.clone()]).into_iter().find_map(|token| match token {
        Token::Tag(tag)
            if is_ours(tag.inside) && body.code.at(offset + tag.span.start) == Context::Prose =>
        {
            Some(tag)
        }
        _ => None,
    });
    if let Some(tag) = first {
        let message = format!(
            "`{{{{ {} }}}}` needs TOML frontmatter, and would be sent as it is",
            brief(tag.inside)
        );
        flag(report, offset + tag.span.start..offset + tag.span.end, message).help(
            "start the file with `---`, `description = \"…\"` and `---`, or write `$ARGUMENTS`",
        );
    }
}

fn numbers(body: &Body<'_>, one_based: bool, report: &mut Report<'_>) {
    let numbers = || {
        body.dollars.iter().filter(|it| matches!(it.meaning, Meaning::Number(_)) && !it.is_escaped)
    };
    let written = |dollar: &Dollar| &body.text[dollar.span.clone()];
    // Nobody takes a late word alone, so `$5` is a price unless an earlier one is used too.
    let takes_early_word = body.dollars.iter().any(|it| {
        matches!(it.meaning, Meaning::Number(..2) | Meaning::Index(_) | Meaning::Name(_))
    });
    let is_fenced = |dollar: &Dollar| matches!(body.code.at(dollar.span.start), Context::Fence(_));
    let is_price = |dollar: &Dollar| {
        looks_like_price(written(dollar), &body.text[dollar.span.end..])
            || !(takes_early_word || is_fenced(dollar) || is_in_awk(body, dollar))
    };
    let is_meant =
        |dollar: &&Dollar| !is_price(dollar) && !is_fenced(dollar) && !is_in_awk(body, dollar);
    let meant: HashSet<_> = numbers().filter(is_meant).map(written).collect();

    let counts_from_zero = meant.contains("$0");
    if let Some(first) =
        numbers().filter(is_meant).find(|it| written(it) == "$1" && !one_based && !counts_from_zero)
    {
        report
            .warn(Lint::OneBased, first.span.clone(), "`$1` is the second argument, and the file has no `$0`")
            .help("write `$0` for the first, or set the option `one_based` to count from 1 in the whole folder");
    }
    // An argument that the prose uses is also meant in a fence that shows no script.
    let is_doubtful = |dollar: &&Dollar| match body.code.at(dollar.span.start) {
        _ if is_price(dollar) || is_in_awk(body, dollar) => true,
        Context::Fence("" | "md" | "markdown" | "text" | "txt") => !meant.contains(written(dollar)),
        context => matches!(context, Context::Fence(_)),
    };
    if let Some(first) = numbers().find(is_doubtful) {
        let (written, kind) =
            (brief(written(first)), if is_price(first) { "a price" } else { "code" });
        report
            .warn(
                Lint::DollarInText,
                first.span.clone(),
                format!("`{written}` looks like {kind}, but an argument will replace it"),
            )
            .help(format!("write `\\{written}` to keep it as it is"));
    }
}

fn looks_like_price(written: &str, after: &str) -> bool {
    let digits_follow = after
        .strip_prefix(['.', ','])
        .is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));
    let has_unit = ["k", "K", "M", "B", "/mo", "/month", "/year", "/hour", "/day", "/user"]
        .iter()
        .any(|unit| {
            after
                .strip_prefix(unit)
                .is_some_and(|it| !it.starts_with(|c: char| c.is_alphanumeric() || c == '/'))
        });
    written.len() > "$9".len() || digits_follow || has_unit
}

/// The commonest code outside a fence: `awk '{print $1}'`.
fn is_in_awk(body: &Body<'_>, dollar: &Dollar) -> bool {
    body.text[..dollar.span.start].ends_with("{print ")
        || body.text[..dollar.span.start].ends_with("{ print ")
}
