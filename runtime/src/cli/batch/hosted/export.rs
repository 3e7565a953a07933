//! `--dry-run` and `--export`: the requests of a batch, for a service to run.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::custom_id::CustomId;
use super::service::{FileForm, Service};
use crate::Error;
use crate::call::{Plan, SentSchemas};
use crate::cli::batch::job::Batch;
use crate::cli::batch::source::Pass;
use crate::cli::batch::tally::Tally;
use crate::cli::terminal::{self, Level, Stop, tell};
use crate::whole_file::Draft;

const FILE_NAME: &str = "requests-";

pub fn export(batch: &Batch<'_>, rows: Pass, tally: &mut Tally) -> Result<(), Stop> {
    let (service, setup) = (Service::of(batch.target), batch.setup());
    let (options, sent_schemas) = (batch.options, SentSchemas::default());
    let mut parts = Parts::new(service.file, options.export.as_deref())?;
    for row in rows {
        let row = row?;
        let request = batch.resolve(&row).and_then(|job| {
            let plan = Plan::new(&job.prompt, service.target.clone(), &sent_schemas);
            let body =
                service.format.body(&plan.without_streaming().request(false, None))?.to_bytes();
            let id = CustomId::new(&job, setup).to_string();
            Ok(service.request(&id, &String::from_utf8_lossy(&body)))
        });
        match request {
            Ok(request) => parts.add(&request).map(|()| tally.succeed())?,
            Err(error) => tally.fail(&row, &error),
        }
    }
    if !parts.fits(0, 0) {
        let FileForm { most_requests, most_bytes, .. } = service.file;
        let limits = format!("{most_requests} requests or {} MB", most_bytes / 1_000_000);
        let advice = "`--export FOLDER` splits them into files";
        options
            .level
            .say(Level::Warn, format_args!("the service takes at most {limits}; {advice}"));
    }
    parts.close()
}

/// Standard output, or as many files as the service's limits call for.
struct Parts<'a> {
    form: &'static FileForm,
    folder: Option<&'a Path>,
    files: u32,
    open: Option<(PathBuf, Draft)>,
    /// What the open part holds.
    requests: u64,
    bytes: u64,
}

impl<'a> Parts<'a> {
    fn new(form: &'static FileForm, folder: Option<&'a Path>) -> Result<Self, Error> {
        if let Some(folder) = folder {
            std::fs::create_dir_all(folder).map_err(unwritable(folder))?;
            // One that is left from an earlier export would be sent, and paid for, with the new ones.
            let mut files = folder.read_dir().map_err(unwritable(folder))?.flatten();
            if files.any(|file| file.file_name().to_string_lossy().starts_with(FILE_NAME)) {
                let folder = folder.display();
                let message = format!("`{folder}` has requests already; name another `--export`");
                return Err(Error::Config(message));
            }
        }
        Ok(Self { form, folder, files: 0, open: None, requests: 0, bytes: 0 })
    }

    fn fits(&self, requests: u64, bytes: usize) -> bool {
        self.requests + requests <= self.form.most_requests
            && self.bytes + (bytes + self.form.end.len()) as u64 <= self.form.most_bytes
    }

    fn add(&mut self, request: &str) -> Result<(), Stop> {
        if self.folder.is_some() && !self.fits(1, self.form.between.len() + request.len()) {
            self.close()?;
        }
        if let (Some(folder), None) = (self.folder, &self.open) {
            self.files += 1;
            let path = folder.join(format!("{FILE_NAME}{:03}.{}", self.files, self.form.extension));
            let draft = Draft::replacing(&path).map_err(unwritable(&path))?;
            self.open = Some((path, draft));
        }
        let before = if self.requests == 0 { self.form.start } else { self.form.between };
        self.requests += 1;
        self.write(&[before, request].concat())
    }

    fn write(&mut self, text: &str) -> Result<(), Stop> {
        self.bytes += text.len() as u64;
        match &mut self.open {
            Some((path, draft)) => {
                Ok(draft.write_all(text.as_bytes()).map_err(unwritable(path))?)
            }
            None => terminal::write(text),
        }
    }

    fn close(&mut self) -> Result<(), Stop> {
        if self.requests > 0 {
            self.write(self.form.end)?;
        }
        if let Some((path, draft)) = self.open.take() {
            draft.commit().map_err(unwritable(&path))?;
            tell(format_args!("{}: {} to send", path.display(), self.requests));
        }
        (self.requests, self.bytes) = (0, 0);
        Ok(())
    }
}

fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |why| Error::Input(format!("cannot write `{}`: {why}", path.display()))
}
