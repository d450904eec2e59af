//! Floods, guesses and bombs against the real server, while a viewer plays on.

use crate::binary::{Running, World};
use crate::harness::{LiveViewer, PASSWORD};
use crate::network::{connect_from, read_to_end};
use flate2::Compression;
use flate2::read::{GzEncoder, ZlibEncoder};
use heartland::protocol::llsd::{Llsd, llsd_map};
use heartland::protocol::messages::*;
use heartland::protocol::{Message, xmlrpc};
use std::io::{self, ErrorKind, Read, Write};
use std::net::{SocketAddr, UdpSocket};
use std::thread;

const DEEP: usize = 8000;

struct Stage {
    server: Running,
    player: LiveViewer,
    port: Port,
    _world: World,
}

#[derive(Clone, Copy)]
struct Port(SocketAddr);

impl Port {
    /// The status and the body of the reply to a request from 127.0.0.1.
    fn send(self, method: &str, url: &str, header: &str, body: &[u8]) -> (u16, String) {
        let (mut stream, length) = (connect_from(1, self.0), body.len());
        write!(stream, "{method} {url} HTTP/1.0\r\n{header}Content-Length: {length}\r\n\r\n")
            .unwrap();
        stream.write_all(body).unwrap();
        let reply = read_to_end(stream);
        (reply[9..12].parse().unwrap(), reply.split_once("\r\n\r\n").unwrap().1.into())
    }

    fn log_in(self, last: &str, password: &str) -> Llsd {
        let fields = llsd_map! { "first" => "Crowd", "last" => last, "passwd" => password };
        let call = xmlrpc::Call { method: "login_to_simulator".into(), params: vec![fields] };
        let (_, reply) = self.send("POST", "/", "", call.to_xml().as_bytes());
        xmlrpc::parse_response(reply.as_bytes()).unwrap()
    }
}

impl Stage {
    fn new() -> Self {
        let world = World::default();
        world.add_user(&["Crowd Member", "--count=8"], PASSWORD).unwrap();
        let server = world.serve().unwrap();
        let address = server.shown("ready login http://").unwrap().split('/').next().unwrap();
        let port = Port(address.parse().unwrap());
        let player = LiveViewer::arrive(port.log_in("Member0", PASSWORD));
        Self { server, player, port, _world: world }
    }

    /// The player must hear itself speak as `trouble` begins and once it is over.
    fn play_through<T: Send>(&mut self, trouble: impl FnOnce() -> T + Send) -> T {
        let outcome = thread::scope(|scope| {
            let trouble = scope.spawn(trouble);
            self.speak();
            self.player.until("the trouble to end", |_| trouble.is_finished());
            trouble.join().unwrap()
        });
        self.speak();
        outcome
    }

    fn speak(&mut self) {
        let viewer = &mut self.player.viewer;
        let heard = viewer.all::<ChatFromSimulator>().len();
        let mut chat = ChatFromViewer { agent_data: viewer.agent_data(), ..Default::default() };
        (chat.chat_data.message, chat.chat_data.r#type) = ("Still here".into(), 1);
        viewer.send(&chat);
        self.player.until("its own words", |it| it.all::<ChatFromSimulator>().len() > heard);
    }

    fn end(mut self) {
        let region = || self.server.status().regions.remove(0);
        self.player.until("the status to count it", |_| region().root_agents == 1);
        assert_eq!(region().trouble, None);
        assert!(self.server.stop("TERM").success());
    }
}

#[test]
fn a_crowd_logs_in_while_its_own_address_guesses() {
    let mut stage = Stage::new();
    let port = stage.port;
    stage.play_through(|| {
        let guess = |last: &str| port.log_in(last, "wrong")["message"].to_text();
        let slowed = (0..1000).position(|number| guess(&format!("N{number}")).contains("Too many"));
        assert!(slowed.is_some_and(|guesses| guesses >= 100), "{slowed:?}");
        thread::scope(|scope| {
            for guesser in 0..4 {
                scope.spawn(move || (0..50).for_each(|n| _ = guess(&format!("G{guesser}x{n}"))));
            }
            for member in 1..7 {
                let reply = port.log_in(&format!("Member{member}"), PASSWORD);
                assert_eq!(reply["login"].as_str(), "true", "{reply:?}");
            }
        });
        // Each real name now gets one guess, and the answers do not tell which are real.
        let answer = "Too many wrong passwords. Try again in 300 s.";
        assert_eq!([guess("Member7"), guess("Nobody")], [answer; 2]);
        assert_eq!(port.log_in("Member7", PASSWORD)["message"].as_str(), answer);
    });
    stage.end();
}

#[test]
fn floods_get_no_datagram_back_and_stop_nobody() {
    let mut stage = Stage::new();
    let (port, viewer) = (stage.port, &stage.player.viewer);
    let stranger = UdpSocket::bind("127.0.0.1:0").unwrap();
    stranger.connect(("127.0.0.1", viewer.port)).unwrap();
    // Even a claim that is right in every field is not the stranger's to make.
    let (code, session_id, id) = (viewer.code, viewer.session, viewer.agent);
    let mut claim = b"\x40\0\0\0\x01\0\xff\xff\0\x03".to_vec();
    UseCircuitCode { circuit_code: use_circuit_code::CircuitCode { code, session_id, id } }
        .encode(&mut claim);
    let _idlers = stage.play_through(|| {
        let idlers = Vec::from_iter((0..200).map(|_| connect_from(2, port.0)));
        for (schema, mut idler) in
            (0..10).flat_map(|_| schemas()).zip(idlers.iter().step_by(2).cycle())
        {
            let mut datagram = b"\x40\0\0\0\x01\0".to_vec();
            schema.id.write(&mut datagram);
            datagram.resize(100, 1);
            [&claim, &datagram].iter().for_each(|bytes| _ = stranger.send(bytes).unwrap());
            // On a slow machine the server has given this one up.
            idler.write_all(b"G").ok();
        }
        let mut flood = connect_from(2, port.0);
        let requests = "GET /none HTTP/1.1\r\n\r\n".repeat(1000) + "GET / HTTP/1.0\r\n\r\n";
        flood.write_all(requests.as_bytes()).unwrap();
        assert_eq!(port.log_in("Member1", PASSWORD)["login"].as_str(), "true");
        assert_eq!(read_to_end(flood).matches("HTTP/1.1 404").count(), 1000);
        idlers
    });
    stranger.set_nonblocking(true).unwrap();
    assert_eq!(stranger.recv(&mut [0; 64]).unwrap_err().kind(), ErrorKind::WouldBlock);
    assert!(stage.server.status().network.unknown_sender > 0);
    stage.end();
}

fn packed(mut encoder: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    encoder.read_to_end(&mut bytes).unwrap();
    bytes
}

#[test]
fn nesting_bombs_and_huge_counts_are_refused_by_name() {
    let mut stage = Stage::new();
    let (port, seed) = (stage.port, stage.player.viewer.seed.clone());
    let refused = |method, url: &str, header, body: &[u8], cause: &str| {
        let (status, reply) = port.send(method, url, header, body);
        assert!(status < 500 && reply.contains(cause), "{status} {reply} lacks {cause:?}");
    };
    stage.play_through(|| {
        let names = ["RenderMaterials", "ModifyMaterialParams", "NewFileAgentInventory"];
        let (_, granted) = port.send("POST", &seed, "", Llsd::from_iter(names).to_xml().as_bytes());
        let granted = Llsd::from_xml(granted.as_bytes()).unwrap();
        let [legacy, pbr, upload] = names.map(|name| granted[name].as_str());
        let call = |method, url, body: Llsd, cause| {
            refused(method, url, "", body.to_xml().as_bytes(), cause);
        };

        let bomb = packed(GzEncoder::new(io::repeat(b' ').take(4 << 20), Compression::fast()));
        for url in ["/", &seed, pbr] {
            refused("POST", url, "", "<array>".repeat(DEEP).as_bytes(), "nested more than");
            refused("POST", url, "Content-Encoding: gzip\r\n", &bomb, "inflates to more than");
        }
        call(
            "POST",
            pbr,
            llsd_map! { "side" => 0, "gltf_json" => "[".repeat(DEEP) },
            "recursion limit",
        );

        let zipped = |plain: &[u8]| packed(ZlibEncoder::new(plain, Compression::fast()));
        let many = [&b"[\xff\xff\xff\xff"[..], &vec![b'!'; 1 << 20]].concat();
        let long = [&b"b\x7f\xff\xff\xff"[..], &vec![0; 2 << 20]].concat();
        let deep = b"[\0\0\0\x01".repeat(DEEP);
        let model = |name: &str, block: Vec<u8>| {
            let face = llsd_map! { "Position" => vec![0u8; 6], "TriangleList" => vec![0u8; 6] };
            let sound = zipped(&Llsd::from([face]).to_binary());
            let [start, size] = [sound.len() as i32, block.len() as i32];
            let header = llsd_map! {
                "high_lod" => llsd_map! { "offset" => 0, "size" => start },
                name => llsd_map! { "offset" => start, "size" => size },
            };
            let mesh = [header.to_binary(), sound, block].concat();
            let resources = llsd_map! { "mesh_list" => [Llsd::from(mesh)] };
            llsd_map! { "asset_type" => "mesh", "asset_resources" => resources }
        };
        for (plain, cause) in [(many, "values"), (long, "cut short"), (deep, "nested more than")] {
            call("PUT", legacy, llsd_map! { "Zipped" => zipped(&plain) }, cause);
            call("POST", upload, model("low_lod", zipped(&plain)), cause);
        }
        let hull = llsd_map! { "BoundingVerts" => vec![0u8; 1 << 20] }.to_binary();
        call("POST", upload, model("physics_convex", zipped(&hull)), "too many points");
        call("POST", upload, model("skin", zipped(&vec![0; 17 << 20])), "LLSD of more than");
    });
    stage.end();
}
