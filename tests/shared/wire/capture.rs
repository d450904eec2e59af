//! A recorded exchange, and HTTP messages as they go over a socket.

use crate::material;
use flate2::Compression;
use flate2::read::{GzDecoder, GzEncoder};
use std::io::{BufRead, Read};
use std::path::PathBuf;

#[derive(Clone)]
pub struct Message {
    /// With its empty line.
    pub head: String,
    /// Inflated.
    pub body: Vec<u8>,
}

#[derive(Clone)]
pub struct Capture {
    pub sender: String,
    pub request: Message,
    pub reply: Message,
}

/// Each with the number that its name begins with.
pub fn files() -> impl Iterator<Item = (u8, PathBuf)> {
    std::fs::read_dir(material("wire/captures")).unwrap().map(|entry| {
        let entry = entry.unwrap();
        let name = entry.file_name().into_string().unwrap();
        (name.split('-').next().unwrap().parse().expect(&name), entry.path())
    })
}

pub fn capture(number: u8) -> Capture {
    let file = std::fs::read(files().find(|it| it.0 == number).unwrap().1).unwrap();
    let mut rest = &file[..];
    pass(&mut rest, ": ");
    let sender = pass(&mut rest, " -> ");
    let [request, reply] = ["request", "response"].map(|part| {
        pass(&mut rest, &format!("### {part}, stored body "));
        let length = pass(&mut rest, " bytes\n").parse().unwrap();
        let head = pass(&mut rest, "\r\n\r\n") + "\r\n\r\n";
        Message { head, body: rest.split_off(..length).unwrap().to_vec() }
    });
    Capture { sender, request, reply }
}

/// Moves past `marker`, and returns what lay before it.
fn pass(rest: &mut &[u8], marker: &str) -> String {
    let at = rest.windows(marker.len()).position(|bytes| bytes == marker.as_bytes()).unwrap();
    str::from_utf8(&rest.split_off(..at + marker.len()).unwrap()[..at]).unwrap().into()
}

impl Message {
    /// `None` once the peer has hung up.
    pub fn read(socket: &mut impl BufRead) -> Option<Self> {
        let mut message = Self { head: String::new(), body: Vec::new() };
        while !message.head.ends_with("\r\n\r\n") {
            socket.read_line(&mut message.head).ok().filter(|&length| length > 0)?;
        }
        let length = message.header("Content-Length").map_or(0, |it| it.parse().unwrap());
        let mut sent = vec![0; length];
        socket.read_exact(&mut sent).ok()?;
        if message.is_packed() {
            GzDecoder::new(&sent[..]).read_to_end(&mut message.body).unwrap();
        } else {
            message.body = sent;
        }
        Some(message)
    }

    /// The head and the body to send. The body is packed again if the head says so.
    pub fn on_the_wire(&self) -> [Vec<u8>; 2] {
        let mut body = self.body.clone();
        if self.is_packed() {
            body.clear();
            GzEncoder::new(&self.body[..], Compression::default()).read_to_end(&mut body).unwrap();
        }
        let line = |length: &str| format!("Content-Length: {length}\r\n");
        let stated = line(self.header("Content-Length").unwrap_or_default());
        [self.head.replace(&stated, &line(&body.len().to_string())).into(), body]
    }

    fn is_packed(&self) -> bool {
        self.header("X-Content-Encoding") == Some("gzip")
    }

    /// Of the first line.
    pub fn word(&self, index: usize) -> &str {
        self.head.split_whitespace().nth(index).unwrap()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.head.lines().filter_map(|line| line.split_once(':'));
        headers.find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.body).unwrap().trim_start_matches('\u{feff}')
    }

    #[track_caller]
    pub fn replacing(&self, old: impl ToString, new: impl ToString) -> Self {
        let (old, new) = (old.to_string(), new.to_string());
        assert!(self.head.contains(&old) || self.text().contains(&old), "it has no {old}");
        Self { head: self.head.replace(&old, &new), body: self.text().replace(&old, &new).into() }
    }

    pub fn with_body(&self, body: impl Into<Vec<u8>>) -> Self {
        Self { head: self.head.clone(), body: body.into() }
    }
}
