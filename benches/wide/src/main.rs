//! `wide PORT PATH…`: prints `DOOR`, the path's name and the seconds of one call, with tabs between.
//!
//! A file is a text, which the server streams as `NAME.sse`. A folder is a catalog to load.

mod local;
mod remote;

use std::path::PathBuf;

use rig::Race;

include_commands::include_commands!("commands");

/// The race, as seen by the doors that take one input.
struct Doors<'a> {
    race: &'a mut Race<'static>,
    input: &'a str,
}

impl Doors<'_> {
    fn add<T>(&mut self, door: &str, call: impl FnMut() -> T + 'static) -> T {
        self.race.add(format!("{door}\t{}", self.input), call)
    }
}

fn main() -> std::io::Result<()> {
    let mut args = std::env::args().skip(1);
    let port = args.next().and_then(|port| port.parse().ok()).expect("a port");
    let mut race = Race::default();
    for path in args.map(PathBuf::from) {
        let name = path.file_name().unwrap_or_default().display().to_string();
        let doors = &mut Doors { race: &mut race, input: &name };
        if path.is_dir() {
            local::load(doors, path)?;
        } else {
            let text = std::fs::read_to_string(path)?.leak();
            local::render(doors, text);
            local::expand(doors, text);
            local::check_schema(doors, text);
            remote::send(doors, text, port)?;
            remote::stream(doors, text, port);
        }
    }
    race.run();
    Ok(())
}
