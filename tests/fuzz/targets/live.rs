//! Targets that go through a running region, whose handlers hold many small parsers.
//!
//! The world lasts for many inputs, so a fault may need those before it too.

use super::{fields, find, packed_mesh, parts, text, zlib};
use crate::harness::{GROUND, Guest, Plan, World, post};
use glam::{UVec2, Vec3};
use heartland::net::http::Request;
use heartland::protocol::llsd::Llsd;
use heartland::protocol::messages::{CloseCircuit, LogoutRequest};
use heartland::protocol::{Message, MessageId, xmlrpc};
use heartland::services::remote::{self, land};
use heartland::services::{FolderType, GroupProfile, Item};
use region_format::{AgentId, AssetId, AssetType, LocalId, Object, Prim, PrimId};
use std::cell::RefCell;
use std::sync::Arc;
use uuid::Uuid;

const INPUTS_PER_WORLD: usize = 5000;

/// Ids that differ from world to world. An input holds [`Known::mark`] in the place of each.
#[derive(Clone, Copy)]
pub enum Known {
    Agent,
    Session,
    Other,
    Prim,
    Folder,
    Group,
    Notecard,
    Gesture,
    Settings,
    Shirt,
}

impl Known {
    pub fn mark(self) -> Uuid {
        mark(self as usize)
    }
}

fn mark(number: usize) -> Uuid {
    Uuid::from_bytes([0xa0 + number as u8; 16])
}

struct Stage {
    world: World,
    guests: [Guest; 2],
    /// In the order of [`Known`].
    ids: Vec<Uuid>,
    inputs: usize,
}

impl Stage {
    fn new() -> Self {
        let prim = |number: u32| {
            let at = Vec3::new(20.0 + number as f32, 20.0, GROUND + 1.0);
            let prim = Prim::new_box(LocalId(number), AgentId::NIL, at, Vec3::ONE);
            Prim { id: PrimId::from_u128(number.into()), ..prim }
        };
        let objects = (1..=4).map(|number| Arc::new(Object::new(prim(number)))).collect();
        let mut world = Plan::alpha(256).content(|content| content.objects = objects).start();
        let guests = ["Test One", "Test Two"].map(|name| world.enter(name, 20.0, 18.0));
        guests.iter().for_each(|&guest| world[guest].is_light = true);
        let ([agent, other], services) = (guests.map(|it| world[it].agent), world.services());
        let folder = services.inventory.system_folder(agent, FolderType::ROOT).unwrap().id;
        services.groups.create(agent, "Testers", GroupProfile::default()).unwrap();
        let group = services.groups.memberships(agent).unwrap()[0].group;
        let mut ids = vec![agent.0, world[guests[0]].session.0, other.0, prim(1).id.0, folder.0];
        ids.push(group.0);
        for kind in
            [AssetType::NOTECARD, AssetType::GESTURE, AssetType::SETTINGS, AssetType::CLOTHING]
        {
            let item = Item::new(agent, folder, "Thing", AssetId::NIL, kind);
            services.inventory.add_item(&item).unwrap();
            ids.push(item.id.0);
        }
        Self { world, guests, ids, inputs: 0 }
    }

    fn with_ids(&self, input: &[u8]) -> Vec<u8> {
        let mut input = input.to_vec();
        let mut replace = |mark: &[u8], id: &[u8]| {
            while let Some(at) = find(&input, mark) {
                input[at..][..id.len()].copy_from_slice(id);
            }
        };
        for (number, id) in self.ids.iter().enumerate() {
            replace(mark(number).as_bytes(), id.as_bytes());
            replace(mark(number).to_string().as_bytes(), id.to_string().as_bytes());
        }
        input
    }
}

thread_local!(static STAGE: RefCell<Option<Stage>> = const { RefCell::new(None) });

/// Stops this thread's world, if it has one.
pub fn clear_stage() {
    STAGE.take().into_iter().for_each(|mut stage| stage.world.stop());
}

fn on_stage(input: &[u8], play: impl FnOnce(&mut World, Guest, &[u8]) -> bool) -> bool {
    let mut stage = STAGE.take().unwrap_or_else(Stage::new);
    let input = stage.with_ids(input);
    let Stage { world, guests, inputs, .. } = &mut stage;
    let taken = play(world, guests[0], &input);
    world.tick();
    assert!(world.awake(0).is_some(), "the region failed");
    guests.iter().for_each(|&guest| world[guest].forget_history());
    *inputs += 1;
    let is_present = world.wiring.simulator.sessions.root_of(world[guests[0]].agent).is_some();
    let is_spent = *inputs == INPUTS_PER_WORLD || !is_present;
    STAGE.set(Some(stage));
    if is_spent {
        clear_stage();
    }
    taken
}

/// Each part is a message's number and its blocks, from the estate's owner. True if any is answered.
pub fn messages(input: &[u8]) -> bool {
    on_stage(input, |world, guest, input| {
        for message in parts(input) {
            // These hold nothing to parse, and would cost a new world.
            if !matches!(MessageId::read(message), Ok((LogoutRequest::ID | CloseCircuit::ID, _))) {
                let datagram = [&[0; 6], message].concat();
                world.deliver(world[guest].address, world[guest].port, datagram);
            }
        }
        world.tick();
        !world[guest].transcript.is_empty()
    })
}

/// A method, a capability's name, a query, a body in notation, and what to upload if that is asked.
pub fn capabilities(input: &[u8]) -> bool {
    on_stage(input, |world, guest, input| {
        let [method, name, query, body, upload] = fields(input);
        let simulator = &world.wiring.simulator;
        let Some(session) = simulator.sessions.root_of(world[guest].agent) else { return false };
        let url = format!("{}?{}", session.capability_url(&text(name)), text(query));
        // A poll would wait.
        if url.contains("EventQueueGet") {
            return false;
        }
        let as_sent = |bytes: &[u8]| match Llsd::from_notation(bytes) {
            Ok(value @ (Llsd::Map(_) | Llsd::Array(_))) => packed("", &value).to_xml().into_bytes(),
            _ => bytes.to_vec(),
        };
        let request = Request { method: text(method).into(), ..post(&url, as_sent(body)) };
        let send =
            if url.contains("Environment") { World::http_awaiting_disk } else { World::http };
        let mut reply = send(world, request);
        if let Llsd::String(uploader) = &Llsd::from_xml(&reply.body).unwrap_or_default()["uploader"]
        {
            reply = world.http(post(uploader, as_sent(upload)));
        }
        assert_ne!(reply.status, 500, "{}", text(&reply.body));
        reply.status == 200 && find(&reply.body, b"<key>error</key>").is_none()
    })
}

/// Compresses the parts of a request that viewers do.
fn packed(key: &str, value: &Llsd) -> Llsd {
    match (key, value) {
        ("Zipped", Llsd::Map(_) | Llsd::Array(_)) => zlib(&value.to_binary()).into(),
        ("mesh_list", Llsd::Map(blocks)) => packed_mesh(blocks).into(),
        (_, Llsd::Array(items)) => items.iter().map(|item| packed(key, item)).collect(),
        (_, Llsd::Map(map)) => {
            Llsd::Map(map.iter().map(|(key, value)| (key.clone(), packed(key, value))).collect())
        }
        _ => value.clone(),
    }
}

/// A login, or one of the calls and replies that simulators exchange in XML-RPC.
pub fn xmlrpc(input: &[u8]) -> bool {
    let Ok(call) = xmlrpc::Call::from_xml(input) else {
        return land::read_reply(input, super::grid::region(), UVec2::ZERO).is_ok();
    };
    _ = (land::read_request(input), remote::decode("POST", "/", "", input));
    xmlrpc::Call::from_xml(call.to_xml().as_bytes()).unwrap();
    call.method != "login_to_simulator"
        || on_stage(input, |world, _, input| {
            let reply = world.http(post("/", input));
            xmlrpc::parse_response(&reply.body).unwrap()["login"].as_str() == "true"
        })
}
