//! `server ANSWERS`: prints its loopback port, and serves until its standard input is closed.
//!
//! `/MILLISECONDS/NAME/…` waits that long and answers with the file `ANSWERS/NAME`. `/last` gives
//! the body of the last such request, and `/count` the number of them.

use std::collections::HashMap;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Mutex;
use std::time::Duration;
use std::{env, fs, io, mem, thread};

use rig::http::Connection;

#[derive(Default)]
struct Server {
    answers: HashMap<String, Vec<u8>>,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    count: u64,
    last: Vec<u8>,
    /// Used buffers, so that a large request does not wait for the server's page faults.
    spare: Vec<Vec<u8>>,
}

impl Server {
    fn serve(&self, mut connection: Connection, body: &mut Vec<u8>) -> io::Result<()> {
        const OK: &str = "HTTP/1.1 200 OK\r\ncontent-type: application/json";
        const EVENTS: &str = "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream";
        let seen = || self.seen.lock().unwrap();
        loop {
            let first = connection.receive(body)?;
            let path = first.split(' ').nth(1).unwrap_or_default();
            match path.split('/').collect::<Vec<_>>()[..] {
                ["", "last"] => connection.send(OK, &seen().last)?,
                ["", "count"] => connection.send(OK, seen().count.to_string().as_bytes())?,
                ["", delay, name, ..] if self.answers.contains_key(name) => {
                    seen().count += 1;
                    mem::swap(&mut seen().last, body);
                    thread::sleep(Duration::from_millis(delay.parse().map_err(io::Error::other)?));
                    let head = if name.ends_with(".sse") { EVENTS } else { OK };
                    connection.send(head, &self.answers[name])?;
                }
                _ => connection.send("HTTP/1.1 404 Not Found", b"")?,
            }
        }
    }

    fn accept(&'static self, listener: TcpListener) -> io::Result<()> {
        loop {
            let connection = Connection::new(listener.accept()?.0)?;
            thread::spawn(move || {
                let mut body = self.seen.lock().unwrap().spare.pop().unwrap_or_default();
                // It ends when the client hangs up.
                let _ = self.serve(connection, &mut body);
                self.seen.lock().unwrap().spare.push(body);
            });
        }
    }
}

fn main() -> io::Result<()> {
    let server = Box::leak(Box::<Server>::default());
    for entry in fs::read_dir(env::args().nth(1).expect("a folder of answers"))? {
        let entry = entry?;
        server.answers.insert(entry.file_name().display().to_string(), fs::read(entry.path())?);
    }
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    println!("{}", listener.local_addr()?.port());
    thread::spawn(|| server.accept(listener).expect("a connection"));
    io::copy(&mut io::stdin(), &mut io::sink()).map(drop)
}
