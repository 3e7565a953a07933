use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

/// A request as the server saw it.
#[derive(Debug, Clone)]
pub struct Received {
    /// Its place among all requests, from 0.
    pub number: usize,
    /// Such as `POST /v1/messages`.
    pub line: String,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
    /// The body.
    pub body: Vec<u8>,
    /// When it came.
    pub at: Instant,
}

impl Received {
    /// The body as JSON.
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    /// The last message.
    pub fn text(&self) -> String {
        self.json()["messages"].as_array().unwrap().last().unwrap()["content"]
            .as_str()
            .unwrap()
            .to_owned()
    }
}

/// What the server does with a request.
#[derive(Clone)]
pub enum Response {
    /// A status, more header lines, and a body.
    Whole(u16, String, String),
    /// Status 200, with this content encoding and body.
    Encoded(&'static str, Vec<u8>),
    /// An event stream, with each part as a chunk of its own, which then ends.
    Stream(Vec<Vec<u8>>),
    /// These bytes, and then the connection is closed.
    Cut(String),
    /// These bytes, and then nothing until the client leaves.
    Stall(String),
    /// These bytes, and then the second ones until the client leaves.
    Endless(String, String),
}

impl Response {
    /// The head of an event stream that ends with its connection.
    pub const STREAM_HEAD: &str =
        "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\r\n";

    /// This status and body.
    pub fn status(status: u16, body: impl ToString) -> Self {
        Self::Whole(status, String::new(), body.to_string())
    }

    /// A whole chat completion.
    pub fn chat(text: &str) -> Self {
        Self::finished(text, "stop")
    }

    /// A chat completion with this finish reason.
    pub fn finished(text: &str, reason: &str) -> Self {
        let choice = json!({ "index": 0, "message": { "content": text }, "finish_reason": reason });
        Self::status(
            200,
            json!({ "model": "m-1", "choices": [choice], "usage": { "prompt_tokens": 7, "completion_tokens": 3 } }),
        )
    }

    /// A whole answer in the format of the endpoint that `request` went to.
    pub fn to(request: &Received, text: &str) -> Self {
        let usage = json!({ "input_tokens": 7, "output_tokens": 3 });
        let answer = match request.line.rsplit('/').next() {
            Some("messages") => json!({
                "model": "m-1", "content": [{ "type": "text", "text": text }], "stop_reason": "end_turn", "usage": usage,
            }),
            Some("responses") => json!({
                "model": "m-1", "status": "completed", "usage": usage,
                "output": [{ "type": "message", "content": [{ "type": "output_text", "text": text }] }],
            }),
            Some("chat") => json!({
                "model": "m-1", "message": { "content": text }, "done": true, "prompt_eval_count": 7, "eval_count": 3,
            }),
            _ => return Self::chat(text),
        };
        Self::status(200, answer)
    }

    /// A stream of these events.
    pub fn events(events: &[Value]) -> Self {
        Self::Stream(events.iter().map(|event| format!("data: {event}\n\n").into()).collect())
    }

    /// One event of a streamed chat completion.
    pub fn delta(text: &str) -> String {
        format!(
            "data: {}\n\n",
            json!({ "choices": [{ "index": 0, "delta": { "content": text } }] })
        )
    }

    /// A whole streamed chat completion.
    pub fn deltas(parts: &[&str]) -> Self {
        Self::Stream(
            parts
                .iter()
                .map(|part| Self::delta(part).into())
                .chain(["data: [DONE]\n\n".into()])
                .collect(),
        )
    }
}

#[derive(Default)]
struct State {
    received: Mutex<Vec<Received>>,
    requests: AtomicUsize,
    connections: AtomicUsize,
    left: AtomicUsize,
    is_over: AtomicBool,
}

/// An HTTP server on loopback.
pub struct Server {
    /// Its base URL, with `/v1`.
    pub url: String,
    /// Its port.
    pub port: u16,
    state: Arc<State>,
}

impl Server {
    /// Answers as `respond` says.
    pub fn new(respond: impl Fn(&Received) -> Response + Send + Sync + 'static) -> Self {
        Self::start(None, respond)
    }

    /// Gives these responses in turn, and then the last one again.
    pub fn answering(responses: impl Into<Vec<Response>>) -> Self {
        let responses = responses.into();
        Self::new(move |request| responses[request.number.min(responses.len() - 1)].clone())
    }

    /// Answers with the last message.
    pub fn echo() -> Self {
        Self::new(|request| Response::to(request, &request.text()))
    }

    /// Always answers with `text`.
    pub fn saying(text: &'static str) -> Self {
        Self::new(move |request| Response::to(request, text))
    }

    /// As [`Self::new`], over TLS if there is a `tls`.
    pub fn start(
        tls: Option<Arc<rustls::ServerConfig>>,
        respond: impl Fn(&Received) -> Response + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let url = format!("{}://127.0.0.1:{port}/v1", if tls.is_some() { "https" } else { "http" });
        let (state, respond) = (Arc::new(State::default()), Arc::new(respond));
        let shared = Arc::clone(&state);
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten().take_while(|_| !shared.is_over.load(SeqCst))
            {
                shared.connections.fetch_add(1, SeqCst);
                socket.set_nodelay(true).unwrap();
                socket.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
                let (state, respond, tls) =
                    (Arc::clone(&shared), Arc::clone(&respond), tls.clone());
                std::thread::spawn(move || {
                    let _ = match tls.map(|tls| rustls::ServerConnection::new(tls).unwrap()) {
                        Some(tls) => {
                            serve(rustls::StreamOwned::new(tls, socket), &state, &*respond)
                        }
                        None => serve(socket, &state, &*respond),
                    };
                    state.left.fetch_add(1, SeqCst);
                });
            }
        });
        Self { url, port, state }
    }

    /// The first thousand requests.
    pub fn received(&self) -> Vec<Received> {
        self.state.received.lock().unwrap().clone()
    }

    /// How many requests came.
    pub fn requests(&self) -> usize {
        self.state.requests.load(SeqCst)
    }

    /// How many connections were made.
    pub fn connections(&self) -> usize {
        self.state.connections.load(SeqCst)
    }

    /// How many of them have ended.
    pub fn left(&self) -> usize {
        self.state.left.load(SeqCst)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.state.is_over.store(true, SeqCst);
        let _ = TcpStream::connect(("127.0.0.1", self.port));
    }
}

/// A base URL on loopback that refuses connections for as long as the guard is kept.
pub fn closed_port() -> (String, impl Sized) {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    (format!("http://{}/v1", socket.local_addr().unwrap()), socket)
}

fn serve(
    socket: impl Read + Write,
    state: &State,
    respond: &dyn Fn(&Received) -> Response,
) -> io::Result<()> {
    let mut socket = BufReader::new(socket);
    loop {
        let head =
            socket.by_ref().lines().take_while(|line| !line.as_ref().is_ok_and(String::is_empty));
        let head = head.collect::<io::Result<Vec<_>>>()?;
        let Some((line, headers)) = head.split_first() else { return Ok(()) };
        let headers = headers.iter().filter_map(|line| line.split_once(':'));
        let headers: HashMap<_, _> =
            headers.map(|(name, value)| (name.to_lowercase(), value.trim().to_owned())).collect();
        let mut body =
            vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
        socket.read_exact(&mut body)?;
        let line = line.trim_end_matches(" HTTP/1.1").to_owned();
        let request = Received {
            number: state.requests.fetch_add(1, SeqCst),
            line,
            headers,
            body,
            at: Instant::now(),
        };
        if request.number < 1000 {
            state.received.lock().unwrap().push(request.clone());
        }
        let mut send = |bytes: &[u8]| {
            socket.get_mut().write_all(bytes).and_then(|()| socket.get_mut().flush())
        };
        match respond(&request) {
            Response::Whole(status, headers, body) => {
                send(
                    format!(
                        "HTTP/1.1 {status} X\r\n{headers}content-length: {}\r\n\r\n{body}",
                        body.len()
                    )
                    .as_bytes(),
                )?;
            }
            Response::Encoded(encoding, body) => {
                let length = body.len();
                send(format!("HTTP/1.1 200 OK\r\ncontent-encoding: {encoding}\r\ncontent-length: {length}\r\n\r\n").as_bytes())?;
                body.chunks(length.div_ceil(5)).try_for_each(&mut send)?;
            }
            Response::Stream(parts) => {
                send(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n")?;
                for part in parts.iter().filter(|part| !part.is_empty()) {
                    send(&[format!("{:x}\r\n", part.len()).as_bytes(), part, b"\r\n"].concat())?;
                    std::thread::sleep(Duration::from_millis(1));
                }
                send(b"0\r\n\r\n")?;
            }
            Response::Cut(bytes) => return send(bytes.as_bytes()),
            Response::Stall(bytes) => {
                return send(bytes.as_bytes())
                    .and_then(|()| io::copy(&mut socket, &mut io::sink()).map(drop));
            }
            Response::Endless(first, again) => {
                send(first.as_bytes())?;
                return (0..(256 << 20) / again.len()).try_for_each(|_| send(again.as_bytes()));
            }
        }
    }
}
