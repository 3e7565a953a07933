//! `--junit`: the results as JUnit XML, with a suite for each model.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use include_commands::__private::testing::{Settings, Verdict};
use include_commands_core::read::text::harmless;

use super::status::{self, by_model};
use crate::Failure;

/// Opened before the run, so that a wrong path costs no request.
pub struct File(std::fs::File);

impl File {
    pub fn create(path: &Path) -> Result<Self, Failure> {
        let folder = path.parent().map(std::fs::create_dir_all).transpose();
        let failed =
            |why: io::Error| Failure::Message(format!("cannot write `{}`: {why}", path.display()));
        folder.and_then(|_| std::fs::File::create(path)).map(Self).map_err(failed)
    }

    pub fn write(mut self, verdicts: &[Verdict<'_>], settings: &Settings) -> Result<(), Failure> {
        let mut xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".to_owned();
        xml += &format!("<testsuites {}>\n", counts(&verdicts.iter().collect::<Vec<_>>()));
        for model in by_model(verdicts) {
            let name = escape(model.label());
            xml += &format!("  <testsuite name=\"{name}\" {}>\n", counts(&model.verdicts));
            xml.extend(model.verdicts.iter().map(|verdict| case(verdict, &name, settings)));
            xml += "  </testsuite>\n";
        }
        self.0.write_all((xml + "</testsuites>\n").as_bytes()).map_err(Failure::Unwritten)
    }
}

/// An error is a case that could not be tried.
fn element(verdict: &Verdict<'_>) -> Option<&'static str> {
    match status::exit_code(verdict) {
        0 => None,
        4 => Some("failure"),
        _ => Some("error"),
    }
}

fn counts(verdicts: &[&Verdict<'_>]) -> String {
    let count = |name| verdicts.iter().filter(|it| element(it) == Some(name)).count();
    let (tests, failures, errors) = (verdicts.len(), count("failure"), count("error"));
    let time = verdicts.iter().filter_map(|it| it.time()).sum::<Duration>().as_secs_f64();
    format!(r#"tests="{tests}" failures="{failures}" errors="{errors}" time="{time:.3}""#)
}

fn case(verdict: &Verdict<'_>, model: &str, settings: &Settings) -> String {
    let (name, file) = (escape(&verdict.case.name), escape(&verdict.case.path.to_string_lossy()));
    let time = verdict.time().unwrap_or_default().as_secs_f64();
    let start = format!(
        r#"    <testcase name="{name}" classname="{model}" file="{file}" time="{time:.3}""#
    );
    let Some(element) = element(verdict) else { return start + "/>\n" };
    let text = verdict.explain(settings);
    let (kind, message) = (status::word(verdict), escape(text.lines().next().unwrap_or_default()));
    let text = escape(&text);
    format!(
        "{start}>\n      <{element} type=\"{kind}\" message=\"{message}\">{text}</{element}>\n    </testcase>\n"
    )
}

/// XML has no way to write most control characters, so they are replaced.
fn escape(text: &str) -> String {
    let text = harmless(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
