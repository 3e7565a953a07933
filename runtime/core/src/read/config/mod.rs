//! The folders `models/` and `backends/`.

mod backend;
mod generation;
mod literals;
mod model;
mod setting;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub(super) use backend::BackendFile;
pub(super) use generation::{Effort, GenerationTable};
pub(super) use literals::check_extra;
pub(super) use model::{ModelFile, check_model_name};
pub use setting::read_setting;

use super::overlay::never_saved;
use super::paths::{has_extension, is_hidden, shown};
use super::report::{Report, brief};
use super::secrets::masked;
use super::table::{self, At, FromToml};
use super::{Diagnostic, Lint, Options, Reader};
use crate::spec::{CommandSet, OwnedSet};
use crate::{List, Text};

/// `compiled`, with the models and backends of a user's config folder in place of those with the
/// same ids.
pub fn read_config(folder: &Path, compiled: &CommandSet) -> Result<OwnedSet, Vec<Diagnostic>> {
    let options = Options::default();
    let mut reader = Reader::new(Path::new(""), folder, &options, None);
    let set = reader.config(folder, compiled, false);
    if reader.diagnostics.is_empty() { Ok(set) } else { Err(reader.diagnostics) }
}

/// A file that was read, but not yet compared with the others.
struct Found {
    path: String,
    stem: String,
    text: String,
}

impl Reader<'_> {
    /// The models and backends beside the commands.
    pub(super) fn compiled_config(&mut self) -> OwnedSet {
        let set = self.config(&self.scope_root(), &OwnedSet::default(), true);
        self.config = (!set.models.is_empty()).then(|| set.clone());
        set
    }

    fn config(&mut self, root: &Path, below: &CommandSet, is_compiled: bool) -> OwnedSet {
        let (backends, models) =
            (self.found(&root.join("backends")), self.found(&root.join("models")));
        // A binary must not tell of the machine that built it.
        let origin = |kind: &str, found: &Found| -> Text {
            let file = found.path.rsplit('/').next().unwrap_or_default();
            if is_compiled { format!("{kind}/{file}").into() } else { found.path.as_str().into() }
        };
        let mut set = OwnedSet::from(below);
        let refuses_secrets = is_compiled && !self.options.allows(Lint::LiteralSecret);

        let mut backend_files = parse_all(&backends, |file: &BackendFile| &file.id);
        let specs = backend_files.iter_mut().map(|parsed| {
            if refuses_secrets {
                literals::check_backend(&parsed.file, &mut parsed.report);
            }
            let path = origin("backends", parsed.found);
            crate::spec::BackendSpec {
                id: parsed.id.clone(),
                path,
                ..backend::read(&parsed.file, &mut parsed.report)
            }
        });
        set.backends = replace(&below.backends, specs.collect(), |backend| &backend.id);

        let mut model_files = parse_all(&models, |file: &ModelFile| &file.id);
        let specs = model_files.iter_mut().map(|parsed| {
            model::read(
                &parsed.file,
                parsed.id.clone(),
                origin("models", parsed.found),
                &set,
                &mut parsed.report,
            )
        });
        set.models = replace(&below.models, specs.collect(), |model| &model.id);
        for parsed in &mut model_files {
            model::check_fallback(&parsed.file, &parsed.id, &set, &mut parsed.report);
            if let Some(generation) = parsed.file.generation.as_ref().filter(|_| refuses_secrets) {
                check_extra(&generation.extra, &mut parsed.report);
            }
        }

        let backends = backend_files.into_iter().map(|it| (it.report, &backend::PLAIN_KEYS[..]));
        let models = model_files.into_iter().map(|it| (it.report, &model::PLAIN_KEYS[..]));
        for (report, plain) in backends.chain(models) {
            let quotable = masked(report.text, plain);
            self.diagnostics.extend(report.finish_quoting(&quotable, self.options));
        }
        set
    }

    fn found(&mut self, folder: &Path) -> Vec<Found> {
        let listed =
            self.base.join(folder).read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let listed = listed.unwrap_or_else(|error| {
            use std::io::ErrorKind::{NotADirectory, NotFound};
            if !matches!(error.kind(), NotFound | NotADirectory) {
                self.diagnostics.push(Diagnostic::error(
                    shown(folder),
                    format!("this cannot be read: {error}"),
                ));
            }
            Vec::new()
        });
        let mut paths: Vec<PathBuf> =
            listed.iter().map(|entry| folder.join(entry.file_name())).collect();
        let unsaved = never_saved(self.overlay, &self.base.join(folder));
        paths.extend(unsaved.iter().filter(|it| it.iter().count() == 1).map(|it| folder.join(it)));
        paths.retain(|path| has_extension(path, "toml") && !is_hidden(path));
        paths.sort();
        let read = |path: &PathBuf| {
            let stem = path.file_stem()?.to_string_lossy().into_owned();
            Some(Found { text: self.read_found(path)?, path: shown(path), stem })
        };
        paths.iter().filter_map(read).collect()
    }
}

struct Parsed<'a, T> {
    found: &'a Found,
    id: Text,
    file: At<T>,
    report: Report<'a>,
}

/// A file with errors still defines its id, so that nothing that names it is blamed as well.
fn parse_all<T: FromToml + Default>(
    files: &[Found],
    id_of: fn(&T) -> &Option<At<String>>,
) -> Vec<Parsed<'_, T>> {
    let mut ids = HashMap::new();
    let mut all = Vec::new();
    for found in files {
        let mut report = Report::new(&found.path, &found.text);
        let unreadable = || At { value: T::default(), key: 0..0, span: 0..0, is_whole: false };
        let file = table::parse(0..found.text.len(), &mut report).unwrap_or_else(unreadable);
        let (id, span) =
            id_of(&file).as_ref().map_or((&found.stem, 0..0), |id| (id, id.span.clone()));
        if id.trim().is_empty() {
            report.error(span, "`id` is blank");
        } else if let Some(first) = ids.insert(id.clone(), &found.path) {
            report.error(span, format!("`{first}` already has the id `{}`", brief(id)));
        }
        all.push(Parsed { found, id: id.as_str().into(), file, report });
    }
    all
}

fn replace<T: Clone>(below: &[T], mut above: Vec<T>, id: fn(&T) -> &Text) -> List<T> {
    above.extend_from_slice(below);
    above.sort_by(|a, b| id(a).cmp(id(b)));
    above.dedup_by(|later, first| id(later) == id(first));
    above.into()
}

/// The value of a key that a whole table must have.
fn required<'a, T, F>(
    key: &str,
    value: &'a Option<At<T>>,
    table: &At<F>,
    report: &mut Report<'_>,
) -> Option<&'a At<T>> {
    if value.is_none() && table.is_whole {
        report.error(table.key.clone(), format!("the key `{key}` is missing"));
    }
    value.as_ref()
}
