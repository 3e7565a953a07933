//! `wide PORT PATH…`: prints `ENTRY_POINT`, the path's name and the seconds of one call, with tabs between.
//!
//! A file is a text, which the server streams as `NAME.sse`. A folder is a catalog to load.
//!
//! `wide CALL` makes one call, and times nothing.

mod local;
mod once;
mod remote;

use std::path::PathBuf;

use rig::Race;

include_commands::include_commands!("commands");

/// The race, as seen by the entry points that take one input.
struct EntryPoints<'a> {
    race: &'a mut Race<'static>,
    input: &'a str,
}

impl EntryPoints<'_> {
    fn add<T>(&mut self, entry_point: &str, call: impl FnMut() -> T + 'static) -> T {
        self.race.add(format!("{entry_point}\t{}", self.input), call)
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut args = std::env::args().skip(1);
    let first = args.next().expect("a port or a call");
    let Ok(port) = first.parse() else { return once::run(&first) };
    let mut race = Race::default();
    for path in args.map(PathBuf::from) {
        let name = path.file_name().unwrap_or_default().display().to_string();
        let entry_points = &mut EntryPoints { race: &mut race, input: &name };
        if path.is_dir() {
            local::load(entry_points, path)?;
        } else {
            let text = std::fs::read_to_string(path)?.leak();
            local::render(entry_points, text);
            local::expand(entry_points, text);
            local::check_schema(entry_points, text);
            remote::send(entry_points, text, port)?;
            remote::stream(entry_points, text, port);
        }
    }
    race.run();
    Ok(())
}
