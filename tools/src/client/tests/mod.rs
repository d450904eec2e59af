//! A bot against scripted regions, on a virtual clock.

mod staying;
mod travelling;

use super::*;
use crate::behaviour::{Leeway, Pilot};
use crate::measure::Diary;
use crate::scenario::{Group, Scenario};
use glam::{Vec3, Vec4};
use heartland::net::{Category, Circuit};
use heartland::protocol::llsd::{Llsd, llsd_map};
use heartland::protocol::messages::*;
use heartland::protocol::object_update::{AvatarUpdate, Motion, Terse};
use heartland::protocol::{Block, CircuitCode, Message, MessageId};
use region_format::{AgentId, LocalId, RegionHandle, SessionId};
use std::net::SocketAddr;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

const CENTRE: Vec3 = Vec3::new(128.0, 128.0, 26.0);
/// Regions lie from west to east, by their numbers.
const HOME: usize = 0;
const EAST: usize = 1;

fn address(region: usize) -> SocketAddr {
    ([127, 0, 0, 1], 9000 + region as u16).into()
}

fn handle(region: usize) -> RegionHandle {
    RegionHandle::from_metres(256_000 + 256 * region as u32, 256_000)
}

fn seed(region: usize) -> String {
    format!("http://127.0.0.1:9000/seed{region}")
}

/// The first walks, and the second crosses.
fn group(index: usize) -> &'static Group {
    const TEXT: &str = r#"duration_seconds = 1
        regions = [{ name = "Home" }]
        groups = [{ bots = 1, behaviours.walk = 1 }, { bots = 1, behaviours.cross = 1 }]"#;
    static SCENARIO: LazyLock<Scenario> = LazyLock::new(|| Scenario::parse(TEXT).unwrap());
    &SCENARIO.groups[index]
}

impl Post for Vec<(SocketAddr, Vec<u8>)> {
    fn post(&mut self, to: SocketAddr, datagram: &[u8]) {
        self.push((to, datagram.to_vec()));
    }
}

struct Visit {
    viewer: Viewer,
    pilot: Pilot<'static>,
    regions: [Circuit; 2],
    now: Instant,
}

impl Visit {
    /// The bot's agent id and local id are both `number`.
    fn new(now: Instant, number: u32, prims_wanted: usize) -> Self {
        let hosts = Arc::new(Hosts::look_up(["127.0.0.1"].into_iter()).unwrap());
        let session = Session {
            requested: now,
            agent: AgentId::from_u128(number.into()),
            id: SessionId::NIL,
            circuit_code: CircuitCode(number),
            address: address(HOME),
            land: Land::new(handle(HOME), [0; 2]),
            seed: hosts.endpoint(&seed(HOME)).unwrap(),
            folders: Vec::new(),
            hosts,
        };
        let mut diary = Diary::default();
        (diary.requested, diary.is_recording) = (Some(now), true);
        let viewer = Viewer::new(now, session, diary, 256.0, prims_wanted);
        let pilot = Pilot::new(group(0), &[], number.into());
        let mut visit = Self { viewer, pilot, regions: [(); 2].map(|()| Circuit::new(now)), now };
        visit.grant(HOME);
        visit
    }

    fn arrived(now: Instant, number: u32, prims_wanted: usize) -> Self {
        let mut visit = Self::new(now, number, prims_wanted);
        visit.tell(&RegionHandshake::default());
        visit.tell(&AgentMovementComplete::default());
        visit.tell(&avatar(number));
        visit
    }

    /// Answers the region's next HTTP request.
    fn reply(&mut self, region: usize, status: u16, body: &Llsd) -> Result<(), Failure> {
        self.viewer.requests(true);
        let reply = Ok((status, body.to_xml().into_bytes()));
        self.viewer.on_reply(self.now, Purpose::Region(address(region)), reply)
    }

    fn grant(&mut self, region: usize) {
        let caps = llsd_map! { "EventQueueGet" => "http://127.0.0.1:9000/queue" };
        self.reply(region, 200, &caps).unwrap();
    }

    fn event(&mut self, region: usize, name: &str, body: Llsd) -> Result<(), Failure> {
        let events = [llsd_map! { "message" => name, "body" => body }];
        self.reply(region, 200, &llsd_map! { "id" => 4, "events" => events })
    }

    fn tell(&mut self, message: &impl Message) {
        self.tell_from(HOME, message).unwrap();
    }

    fn tell_from(&mut self, region: usize, message: &impl Message) -> Result<(), Failure> {
        self.regions[region].send(Category::Urgent, message);
        self.deliver(region)
    }

    fn deliver(&mut self, region: usize) -> Result<(), Failure> {
        let mut datagrams: Vec<Vec<u8>> = Vec::new();
        self.regions[region].flush(self.now, &mut datagrams);
        self.regions[region].flush_acks(&mut datagrams);
        let from = address(region);
        datagrams.iter().try_for_each(|it| self.viewer.receive(self.now, from, it, &mut Vec::new()))
    }

    /// Lets one period pass and returns what the bot then says, and to which region.
    fn step(&mut self) -> Result<Vec<(usize, MessageId, Vec<u8>)>, Failure> {
        self.now += UPDATE_PERIOD;
        let (mut datagrams, mut scratch): (Vec<(SocketAddr, Vec<u8>)>, _) = Default::default();
        self.pilot.steer(self.now, &mut self.viewer, Leeway::Anything);
        self.viewer.update(self.now, &mut datagrams)?;
        let read = |(to, datagram): &(SocketAddr, Vec<u8>)| {
            let region = usize::from(to.port() - 9000);
            let message = self.regions[region].receive(self.now, datagram, &mut scratch).unwrap();
            message.map(|(id, body)| (region, id, body.to_vec()))
        };
        let said = datagrams.iter().filter_map(read).collect();
        self.deliver(HOME).and(self.deliver(EAST)).map(|()| said)
    }

    fn next<M: Message>(&mut self) -> M {
        self.next_to(HOME)
    }

    fn next_to<M: Message>(&mut self, region: usize) -> M {
        let said = self.step().unwrap();
        let found = said.iter().find(|&&(to, id, _)| (to, id) == (region, M::ID));
        M::decode(&found.expect(M::NAME).2).unwrap()
    }

    fn causes(&self) -> String {
        self.viewer.diary.causes.keys().cloned().collect::<Vec<_>>().join("; ")
    }
}

fn block<B: Block>(write: impl FnOnce(&mut Vec<u8>)) -> Vec<B> {
    let mut bytes = Vec::new();
    write(&mut bytes);
    vec![B::read(&mut &bytes[..]).unwrap()]
}

fn avatar(number: u32) -> ObjectUpdate {
    let update = AvatarUpdate {
        id: AgentId::from_u128(number.into()),
        local_id: LocalId(number),
        motion: Motion { position: CENTRE, ..Motion::default() },
        ..AvatarUpdate::default()
    };
    ObjectUpdate { object_data: block(|out| update.write_full_block(out)), ..Default::default() }
}

fn terse(number: u32, motion: Motion) -> ImprovedTerseObjectUpdate {
    let terse = Terse { local_id: LocalId(number), state: 0, foot_plane: Some(Vec4::W), motion };
    let object_data = block(|out| terse.write_block(out));
    ImprovedTerseObjectUpdate { object_data, ..Default::default() }
}

fn compressed(ids: &[u32]) -> ObjectUpdateCompressed {
    let prim = |id: &u32| {
        let data = [&[0; 16][..], &id.to_le_bytes(), &[9], &[0; 300]].concat();
        object_update_compressed::ObjectData { update_flags: 0, data }
    };
    ObjectUpdateCompressed { object_data: ids.iter().map(prim).collect(), ..Default::default() }
}
