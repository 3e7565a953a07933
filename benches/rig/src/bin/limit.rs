//! `limit PORT PATH`: the least that a whole run can do. It posts its input as it is.

use std::io::{self, Read, Write};

use rig::http::Connection;

fn main() -> io::Result<()> {
    let args: Vec<_> = std::env::args().collect();
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input)?;
    let mut server = Connection::to_loopback(args[1].parse().expect("a port"))?;
    io::stdout().write_all(&server.post(&args[2], &input)?)
}
