//! A hub on this machine.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use crate::fixtures::{CONFIG, WEIGHTS, tiny};

pub const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
pub const TOKEN: &str = "open-sesame";

/// Serves the models `mock/tiny`, `mock/vit` and so on: see [`answer`].
pub struct Mock {
    pub endpoint: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Mock {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::<Mutex<Vec<String>>>::default();
        let log = Arc::clone(&requests);
        thread::spawn(move || {
            for stream in listener.incoming() {
                let log = Arc::clone(&log);
                thread::spawn(move || serve(stream.unwrap(), &log));
            }
        });
        Self { endpoint, requests }
    }

    /// The paths that were asked for since the last call.
    pub fn requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

/// An address where nothing listens.
pub fn closed_port() -> String {
    format!("http://{}", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap())
}

fn serve(mut stream: TcpStream, log: &Mutex<Vec<String>>) {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let (method, rest) = head[0].split_once(' ').unwrap();
    let path = rest.split(' ').next().unwrap();
    log.lock().unwrap().push(path.into());

    let model = path.split('/').nth(2).unwrap();
    let file = path.rsplit('/').next().unwrap();
    let has_token = head.iter().any(|line| line.ends_with(&format!("Bearer {TOKEN}")));
    let (status, header, body) = answer(model, file, has_token);
    let length = body.len();
    let head = format!(
        "HTTP/1.1 {status} X\r\n{header}\r\ncontent-length: {length}\r\nconnection: close\r\n\r\n"
    );
    let sent = match (method, model, file) {
        ("HEAD", ..) => 0,
        (_, "broken" | "stalled", WEIGHTS) => length / 2,
        _ => length,
    };
    // The client may hang up first.
    let _ = stream.write_all(&[head.as_bytes(), &body[..sent]].concat());
    if model == "stalled" && file == WEIGHTS {
        let _ = stream.peek(&mut [0]);
    }
}

/// The status, one header and the body.
fn answer(model: &str, file: &str, has_token: bool) -> (u16, String, Vec<u8>) {
    let found = |body| (200, format!("x-repo-commit: {COMMIT}"), body);
    let refused = |status, code| (status, format!("x-error-code: {code}"), Vec::new());
    match (model, file) {
        ("private", _) if !has_token => refused(401, "RepoNotFound"),
        ("tiny" | "private" | "broken" | "stalled", _) | ("bare", CONFIG) => found(tiny(file)),
        ("vit", CONFIG) => found(br#"{"model_type": "vit"}"#.into()),
        ("bare" | "empty", _) => refused(404, "EntryNotFound"),
        ("moved", _) => (307, format!("location: /mock/tiny/resolve/main/{file}"), Vec::new()),
        ("busy", _) => refused(503, "Busy"),
        ("portal", _) => (200, "content-type: text/html".into(), b"<html>".into()),
        ("astray", _) => (200, "x-repo-commit: ../../elsewhere".into(), tiny(file)),
        _ => refused(404, "RepoNotFound"),
    }
}
