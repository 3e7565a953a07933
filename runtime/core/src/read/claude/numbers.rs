//! Which `$N` stand for a word, and for which. Prices and scripts are written the same way.

use std::collections::{BTreeSet, HashSet};

use super::body::{Body, Dollar, Meaning};
use super::script::{awk_programs, is_shell, is_text, is_within, shell_functions};
use crate::read::Lint;
use crate::read::code::Context;
use crate::read::report::{Report, brief};

/// Leaves as a `Number` only what takes a word, with its position from 0.
pub(super) fn settle(body: &mut Body<'_>, one_based: bool) {
    if !body.dollars.iter().any(|it| matches!(it.meaning, Meaning::Number(_))) {
        return;
    }
    let awk = awk_programs(body.text, body.span.clone());
    let functions = shell_functions(body.text, body.span.clone(), &body.code);
    keep_as_text(body, |body, dollar, _| {
        let at = dollar.span.start;
        let is_script =
            is_within(&awk, at) || is_within(&functions, at) || is_script_idiom(body, dollar);
        is_script || goes_on(&body.text[dollar.span.end..body.span.end])
    });

    let last = last_position(body);
    keep_as_text(body, |_, _, number| number > last);

    if one_based && !counts_from_zero(body) {
        for dollar in &mut body.dollars {
            if let Meaning::Number(number) = dollar.meaning {
                dollar.meaning = number.checked_sub(1).map_or(Meaning::Literal, Meaning::Number);
            }
        }
    }
    // Nobody skips the first word just to put the second into SQL or a regular expression.
    if !takes_first_word(body) && numbers(body).all(|(dollar, _)| is_in_program(body, dollar)) {
        keep_as_text(body, |_, _, _| true);
    }
}

/// Most skills take no positions, and many show scripts and prices. `expects_words` tells whether
/// this one has a hint or names for its arguments.
pub(super) fn settle_skill(body: &mut Body<'_>, expects_words: bool, report: &mut Report<'_>) {
    let is_prose = |body: &Body<'_>, it: &Dollar| body.code.at(it.span.start) == Context::Prose;
    let has_prices = body.dollars.iter().any(|it| {
        let is_number = body.text[it.span.start + 1..].starts_with(|c: char| c.is_ascii_digit());
        it.meaning == Meaning::Literal && is_number && is_prose(body, it)
    });
    let is_meant = |body: &Body<'_>, it: &Dollar| {
        is_run_first(body, it) || (is_prose(body, it) && (expects_words || !has_prices))
    };
    let meant: HashSet<_> =
        numbers(body).filter(|it| is_meant(body, it.0)).map(|it| it.1).collect();
    keep_as_text(body, |body, dollar, number| {
        let may_be_meant = expects_words || meant.contains(&number);
        !is_meant(body, dollar) && (!may_be_meant || is_in_program(body, dollar))
    });
    if takes_first_word(body) || (expects_words && !meant.is_empty()) {
        return;
    }
    if let Some((dollar, _)) = numbers(body).next() {
        let written = brief(&body.text[dollar.span.clone()]);
        let message = format!("`{written}` stays as it is, since nothing takes the first word");
        report.warn(Lint::OneBased, dollar.span.clone(), message).help(format!(
            "if it is an argument, count from `$0` or set `one_based`; if not, write `\\{written}`"
        ));
    }
    keep_as_text(body, |_, _, _| true);
}

/// Whether it is in `` !`command` `` or in a fence opened with `!`.
fn is_run_first(body: &Body<'_>, dollar: &Dollar) -> bool {
    const LONGEST_LOOK: usize = 1024;
    match body.code.at(dollar.span.start) {
        Context::Prose => false,
        Context::Fence(language) => language.starts_with('!'),
        Context::Inline => {
            let before = body.text[..dollar.span.start].bytes().rev().take(LONGEST_LOOK);
            before.skip_while(|byte| !b"`\n".contains(byte)).take(2).eq(*b"`!")
        }
    }
}

fn keep_as_text(body: &mut Body<'_>, is_text: impl Fn(&Body<'_>, &Dollar, u32) -> bool) {
    for index in 0..body.dollars.len() {
        if let Meaning::Number(number) = body.dollars[index].meaning
            && is_text(body, &body.dollars[index], number)
        {
            body.dollars[index].meaning = Meaning::Literal;
        }
    }
}

fn numbers<'b>(body: &'b Body<'_>) -> impl Iterator<Item = (&'b Dollar, u32)> {
    body.placeholders().filter_map(|dollar| match dollar.meaning {
        Meaning::Number(number) => Some((dollar, number)),
        _ => None,
    })
}

/// Whether the digits are only the start of `$0.50`, `$1st`, `$0_x` or `$2/month`.
fn goes_on(after: &str) -> bool {
    let is_word = |text: &str| text.starts_with(|c: char| c.is_ascii_alphanumeric());
    let has_digits = after
        .strip_prefix(['.', ','])
        .is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));
    let has_period = ["/mo", "/month", "/year", "/hour"].iter().any(|unit| {
        after.strip_prefix(unit).is_some_and(|it| !is_word(it) && !it.starts_with(['/', '-', '_']))
    });
    // A `_` alone ends emphasis, or joins two placeholders.
    is_word(after.trim_start_matches('_')) || has_digits || has_period
}

fn is_script_idiom(body: &Body<'_>, dollar: &Dollar) -> bool {
    let before = body.text[..dollar.span.start].trim_end_matches('"');
    let follows = |starts: &[&str]| starts.iter().any(|it| before.ends_with(it));
    let names_script =
        &body.text[dollar.span.clone()] == "$0" && follows(&["\"Usage: ", "\"usage: "]);
    names_script
        || follows(&["{print ", "{ print "])
        || body.code.at(dollar.span.start) == Context::Fence("awk")
}

/// The highest number that can be a position. One far beyond all others, such as `$50`, is a price.
fn last_position(body: &Body<'_>) -> u32 {
    const ALONE: u32 = 2;
    const WIDEST_STEP: u32 = 4;
    let mut last = ALONE;
    let mut written = BTreeSet::new();
    for dollar in body.placeholders() {
        match dollar.meaning {
            Meaning::Number(number) => _ = written.insert(number),
            Meaning::Index(at) | Meaning::Name(at) => {
                last = last.max(at.saturating_add(WIDEST_STEP))
            }
            _ => {}
        }
    }
    for number in written {
        if number <= last {
            last = last.max(number.saturating_add(WIDEST_STEP));
        }
    }
    last
}

fn is_fenced(body: &Body<'_>, dollar: &Dollar) -> bool {
    matches!(body.code.at(dollar.span.start), Context::Fence(_))
}

/// Whether it is in a fence with source code or a whole script, and not with commands to run.
fn is_in_program(body: &Body<'_>, dollar: &Dollar) -> bool {
    let Context::Fence(language) = body.code.at(dollar.span.start) else { return false };
    !(is_shell(language) || is_text(language)) || body.code.has_shebang(dollar.span.start)
}

/// Whether the file has a `$0`. Beside a `$1` in the prose, one in a fence is a script's own name.
fn counts_from_zero(body: &Body<'_>) -> bool {
    let has_in_prose =
        |wanted| numbers(body).any(|(it, number)| number == wanted && !is_fenced(body, it));
    has_in_prose(0) || (!has_in_prose(1) && numbers(body).any(|(_, number)| number == 0))
}

fn takes_first_word(body: &Body<'_>) -> bool {
    body.placeholders()
        .any(|it| matches!(it.meaning, Meaning::Number(0) | Meaning::Index(0) | Meaning::Name(0)))
}

pub(super) fn check(body: &Body<'_>, report: &mut Report<'_>) {
    if !check_first_word(body, report) {
        check_fences(body, report);
    }
}

/// Tells whether the first word is lost.
fn check_first_word(body: &Body<'_>, report: &mut Report<'_>) -> bool {
    let lowest =
        numbers(body).min_by_key(|&(dollar, position)| (position, is_fenced(body, dollar)));
    let Some((dollar, position)) = lowest else { return false };
    let written = &body.text[dollar.span.clone()];
    let ordinal = match position {
        1 => "the second argument".to_owned(),
        _ => format!("argument number {}", u64::from(position) + 1),
    };
    let is_one_based = written[1..].parse() != Ok(position);
    let fix = match is_one_based {
        true => "write `$1` for the first",
        false => "write `$0` for the first, or set the option `one_based` to count from 1",
    };
    let help = format!("{fix}; `\\{written}` keeps a price or code as it is");
    let takes_all = body.placeholders().any(|it| it.meaning == Meaning::Arguments);
    if !takes_all && !takes_first_word(body) {
        let message = format!("`{written}` is {ordinal}, and nothing takes the first");
        report.suspect(Lint::OneBased, dollar.span.clone(), message).help(help);
        return true;
    }
    let in_prose = || numbers(body).filter(|(dollar, _)| !is_fenced(body, dollar));
    let has_other_first =
        body.placeholders().any(|it| matches!(it.meaning, Meaning::Index(0) | Meaning::Name(0)));
    if let Some((dollar, 1..)) = in_prose().min_by_key(|&(_, position)| position)
        && !(is_one_based || has_other_first)
    {
        let written = &body.text[dollar.span.clone()];
        let message = format!("`{written}` counts from 0, and the prose has no `$0`");
        report.warn(Lint::OneBased, dollar.span.clone(), message).help(fix);
    }
    false
}

fn check_fences(body: &Body<'_>, report: &mut Report<'_>) {
    let in_prose: HashSet<_> =
        numbers(body).filter(|(dollar, _)| !is_fenced(body, dollar)).map(|it| it.1).collect();
    // An argument that the prose uses is also meant in a fence that shows no script.
    let doubtful = numbers(body).find(|(dollar, position)| match body.code.at(dollar.span.start) {
        Context::Fence(language) => !(is_text(language) && in_prose.contains(position)),
        _ => false,
    });
    if let Some((dollar, _)) = doubtful {
        let written = brief(&body.text[dollar.span.clone()]);
        let message = format!("`{written}` looks like code, but an argument will replace it");
        report
            .warn(Lint::DollarInText, dollar.span.clone(), message)
            .help(format!("write `\\{written}` to keep it as it is"));
    }
}
