//! A peer on loopback that answers with recorded replies, and keeps what it was sent.

use super::capture::{Capture, Message, capture};
use super::verdict::{Side, compare};
use parking_lot::Mutex;
use std::io::{BufReader, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Weak};

/// To a call that it has no recording of. From ROBUST, it means that nothing was found.
const NOTHING: &[u8] = b"HTTP/1.1 200 OK\r\nContent-Length: 17\r\n\r\n<ServerResponse/>";

pub struct Tape {
    address: SocketAddr,
    state: Option<Arc<Mutex<State>>>,
}

#[derive(Default)]
struct State {
    /// Each with the call that it answers or is. The latest counts.
    replies: Vec<(String, Message)>,
    heard: Vec<(String, Message)>,
}

/// What tells one kind of call from another.
fn kind(request: &Message) -> String {
    let outline = request.outline();
    let route = outline.0["@target"].types.first().unwrap().split('?').next().unwrap();
    let method = outline.values("METHOD").concat();
    let detail = match () {
        () if route.ends_with("/map") => String::new(),
        () if method == "GETFOLDER" => outline.values("ID").concat(),
        () => method + &outline.values("message_type").concat(),
    };
    format!("{route} {detail}")
}

impl Tape {
    pub fn start() -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let (address, state) = (listener.local_addr().unwrap(), Arc::default());
        let shared = Arc::downgrade(&state);
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten().take_while(|_| shared.strong_count() > 0) {
                let shared = shared.clone();
                std::thread::spawn(move || serve(socket, &shared));
            }
        });
        Self { address, state: Some(state) }
    }

    pub fn url(&self) -> String {
        format!("http://{}/", self.address)
    }

    fn state(&self) -> parking_lot::MutexGuard<'_, State> {
        self.state.as_ref().unwrap().lock()
    }

    /// From now on calls of these kinds get these replies, and earlier ones are forgotten.
    pub fn play(&self, numbers: &[u8]) {
        numbers.iter().for_each(|&number| self.play_edited(capture(number)));
    }

    pub fn play_edited(&self, Capture { request, reply, .. }: Capture) {
        let (kind, mut state) = (kind(&request), self.state());
        state.heard.retain(|it| it.0 != kind);
        state.replies.push((kind, reply));
    }

    /// The calls that were of the same kind as this one.
    pub fn heard(&self, like: &Message) -> Vec<Message> {
        let kind = kind(like);
        self.state().heard.iter().filter(|it| it.0 == kind).map(|it| it.1.clone()).collect()
    }

    /// Compares the last call of its kind with the recorded one.
    #[track_caller]
    pub fn check(&self, number: u8, equal: &str) -> Message {
        let Some(ours) = self.heard(&capture(number).request).pop() else {
            let kinds = Vec::from_iter(self.state().heard.iter().map(|it| it.0.clone()));
            panic!("no call was like {number}: {kinds:?}")
        };
        compare(Side::Sent, number, &ours, equal);
        ours
    }
}

impl Drop for Tape {
    fn drop(&mut self) {
        self.state = None;
        // This wakes the listener, which then ends.
        let _ = TcpStream::connect(self.address);
    }
}

fn serve(socket: TcpStream, state: &Weak<Mutex<State>>) -> Option<()> {
    let mut socket = BufReader::new(socket);
    loop {
        let (request, state) = (Message::read(&mut socket)?, state.upgrade()?);
        let (kind, mut state) = (kind(&request), state.lock());
        let reply = state.replies.iter().rfind(|it| it.0 == kind);
        let reply = reply.map_or(NOTHING.into(), |it| it.1.on_the_wire().concat());
        state.heard.push((kind, request));
        socket.get_mut().write_all(&reply).ok()?;
    }
}
