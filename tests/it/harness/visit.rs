//! Logging a viewer in, step by step or all at once.

use super::{Guest, PASSWORD, TestViewer, World};
use heartland::host::config::RegionConfig;
use heartland::net::http::Response;
use heartland::protocol::llsd::{Llsd, llsd_map};
use heartland::protocol::messages::*;
use heartland::protocol::xmlrpc;
use heartland::services::{AvatarName, Password};
use std::net::{Ipv4Addr, SocketAddr};

impl World {
    /// The login's reply, whether it lets them in or not.
    pub fn try_login(&mut self, name: &str, start: &str) -> Llsd {
        let name: AvatarName = name.parse().unwrap();
        let fields = llsd_map! {
            "first" => name.first(), "last" => name.last(), "start" => start,
            "passwd" => Password::new(PASSWORD).unwrap().to_login(),
            "channel" => "Test Viewer", "version" => "1.0",
        };
        let call = xmlrpc::Call { method: "login_to_simulator".into(), params: vec![fields] };
        // Each simulator's login service knows only its own regions.
        let is_named = |region: &RegionConfig| start.starts_with(&format!("uri:{}&", region.name));
        let host = self.web.0.iter().find(|process| process.config.regions.iter().any(is_named));
        let url = host.and_then(|it| it.wiring.as_ref()).unwrap_or(&self.wiring).login_uri.clone();
        xmlrpc::parse_response(&self.post_to(&url, call.to_xml()).body).unwrap()
    }

    /// A viewer that has logged in, and done nothing else.
    pub fn log_in(&mut self, name: &str, start: &str) -> Guest {
        let reply = self.try_login(name, start);
        assert_eq!(reply["login"].as_str(), "true", "{reply:?}");
        self.add_viewer(reply)
    }

    pub fn add_viewer(&mut self, login: Llsd) -> Guest {
        let address = SocketAddr::from((Ipv4Addr::LOCALHOST, 20_000 + self.viewers.len() as u16));
        self.viewers.push(TestViewer::new(self.now, address, login));
        Guest(self.viewers.len() - 1)
    }

    /// Logs in at this place in the first region, and goes on until the avatar stands there.
    pub fn enter(&mut self, name: &str, x: f32, y: f32) -> Guest {
        let start = format!("uri:{}&{x}&{y}&0", self.config.regions[0].name);
        self.enter_at(name, &start)
    }

    pub fn enter_at(&mut self, name: &str, start: &str) -> Guest {
        let guest = self.log_in(name, start);
        self.arrive(guest);
        self.run(0.5);
        guest
    }

    /// Starts the event queue and the circuit, and goes on until the viewer has its own avatar.
    pub fn arrive(&mut self, guest: Guest) {
        self[guest].event_queue = self.capability(guest, "EventQueueGet");
        self[guest].open_circuit();
        self.until("the handshake", |world| world[guest].last::<RegionHandshake>().is_some());
        self[guest].answer_handshake();
        self[guest].complete_movement();
        self.until("the own avatar", |world| {
            world[guest].picture.find(world[guest].agent).is_some()
        });
    }

    /// The URL that the seed grants for this name.
    pub fn capability(&mut self, guest: Guest, name: &str) -> Option<String> {
        let seed = self[guest].seed.clone();
        let granted = self.post_to(&seed, Llsd::from_iter([name]).to_xml());
        let url = &llsd_of(&granted)[name];
        (!url.is_undef()).then(|| url.to_text())
    }
}

#[track_caller]
pub fn llsd_of(response: &Response) -> Llsd {
    assert_eq!(response.status, 200, "{}", String::from_utf8_lossy(&response.body));
    Llsd::from_xml(&response.body).unwrap()
}
