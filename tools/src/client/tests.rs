//! A bot against a scripted region, on a virtual clock.

use super::login::Endpoint;
use super::*;
use crate::Random;
use crate::behaviour::Walker;
use crate::measure::Turns;
use glam::{Quat, Vec2, Vec3, Vec4};
use heartland::net::{Category, Circuit};
use heartland::protocol::messages::*;
use heartland::protocol::object_update::{AvatarUpdate, Motion, Terse};
use heartland::protocol::{Block, CircuitCode, Message, MessageId};
use rand::SeedableRng;
use region_format::{AgentId, LocalId, SessionId};
use std::time::{Duration, Instant};

const CENTRE: Vec3 = Vec3::new(128.0, 128.0, 26.0);

struct Visit {
    bot: Bot,
    region: Circuit,
    now: Instant,
}

impl Visit {
    /// The bot's agent id and local id are both `number`.
    fn new(now: Instant, number: u32, prims_wanted: usize) -> Self {
        let address = ([127, 0, 0, 1], 0).into();
        let session = Session {
            requested: now,
            agent: AgentId::from_u128(number.into()),
            id: SessionId::NIL,
            circuit_code: CircuitCode(number),
            region: address,
            event_queue: Endpoint { uri: Default::default(), address },
        };
        let walker = Walker::new(Vec2::splat(128.0), Random::seed_from_u64(number.into()));
        Self { bot: Bot::new(now, session, walker, prims_wanted), region: Circuit::new(now), now }
    }

    fn arrived(now: Instant, number: u32, prims_wanted: usize) -> Self {
        let mut visit = Self::new(now, number, prims_wanted);
        visit.tell(&RegionHandshake::default());
        visit.tell(&AgentMovementComplete::default());
        visit.tell(&avatar(number));
        visit
    }

    fn tell(&mut self, message: &impl Message) {
        self.region.send(Category::Urgent, message);
        self.deliver();
    }

    fn deliver(&mut self) {
        let mut datagrams: Vec<Vec<u8>> = Vec::new();
        self.region.flush(self.now, &mut datagrams);
        self.region.flush_acks(&mut datagrams);
        for datagram in datagrams {
            self.bot.receive(self.now, &datagram, &mut Vec::new()).unwrap();
        }
    }

    /// Lets one period pass and returns what the bot then says.
    fn step(&mut self) -> Vec<(MessageId, Vec<u8>)> {
        self.now += UPDATE_PERIOD;
        let (mut datagrams, mut scratch): (Vec<Vec<u8>>, _) = Default::default();
        self.bot.update(self.now, &mut datagrams).unwrap();
        let read = |datagram: &Vec<u8>| {
            let message = self.region.receive(self.now, datagram, &mut scratch).unwrap();
            message.map(|(id, body)| (id, body.to_vec()))
        };
        let said = datagrams.iter().filter_map(read).collect();
        self.deliver();
        said
    }

    fn next<M: Message>(&mut self) -> M {
        M::decode(&self.step().iter().find(|(id, _)| *id == M::ID).expect(M::NAME).1).unwrap()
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

#[test]
fn a_visit_goes_in_a_viewers_order_without_waiting_for_the_handshake() {
    let mut visit = Visit::new(Instant::now(), 1, 0);
    assert_eq!(visit.next::<UseCircuitCode>().circuit_code.code, CircuitCode(1));
    visit.next::<CompleteAgentMovement>();
    visit.tell(&RegionHandshake::default());
    assert_eq!(visit.next::<RegionHandshakeReply>().region_info.flags & 2, 2);
    visit.tell(&AgentMovementComplete::default());
    let throttles = visit.next::<AgentThrottle>().throttle.throttles;
    let rates: Vec<_> = throttles.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
    assert_eq!((rates[4], rates.iter().sum()), (1_500e3, 2_486e3));
    assert!(!visit.bot.is_ready());
    visit.tell(&avatar(1));
    assert_eq!(visit.next::<AgentUpdate>().agent_data.far, 256.0);
    assert!(visit.bot.is_ready() && visit.region.is_drained());

    visit.bot.log_out(visit.now);
    visit.next::<LogoutRequest>();
    visit.tell(&LogoutReply::default());
    assert!(visit.bot.is_gone() && visit.bot.into_outcome().logged_out);
}

#[test]
fn the_whole_scene_is_so_many_different_prims_in_whatever_form() {
    let mut visit = Visit::arrived(Instant::now(), 1, 4);
    visit.tell(&compressed(&[10, 10, 11]));
    visit.tell(&compressed(&[u32::MAX]));
    visit.tell(&avatar(2));
    visit.tell(&KillObject { object_data: vec![kill_object::ObjectData { id: LocalId(11) }] });
    let offer = |id| object_update_cached::ObjectData { id: LocalId(id), ..Default::default() };
    visit.tell(&ObjectUpdateCached {
        object_data: [10, 11].map(offer).into(),
        ..Default::default()
    });
    let asked = visit.next::<RequestMultipleObjects>().object_data;
    assert_eq!(asked.iter().map(|block| block.id).collect::<Vec<_>>(), [LocalId(11)]);
    visit.tell(&compressed(&[11]));
    assert!(!visit.bot.is_ready());

    let mut full = avatar(12);
    full.object_data[0].p_code = 9;
    visit.tell(&full);
    assert_eq!(visit.bot.into_outcome().whole_scene, Some(UPDATE_PERIOD));
}

#[test]
fn the_camera_follows_the_extrapolated_position() {
    let mut visit = Visit::arrived(Instant::now(), 1, 0);
    visit
        .tell(&terse(1, Motion { position: CENTRE, velocity: Vec3::X * 3.0, ..Motion::default() }));
    let camera = visit.next::<AgentUpdate>().agent_data.camera_center;
    assert!(camera.distance(CENTRE + Vec3::X * 0.3) < 0.01, "{camera}");
}

/// One bot's rotation is relayed to another, `steps` periods late.
fn relay(steps: usize, introduced: bool) -> Turns {
    let start = Instant::now();
    let [mut turner, mut watcher] = [1, 2].map(|number| Visit::arrived(start, number, 0));
    if introduced {
        watcher.tell(&avatar(1));
    }
    turner.bot.keep_journal(start);
    watcher.bot.keep_journal(start);
    let mut rotations = vec![Quat::IDENTITY; steps];
    for step in 0..400 {
        rotations.push(turner.next::<AgentUpdate>().agent_data.body_rotation);
        watcher.now = turner.now;
        watcher.tell(&terse(1, Motion { rotation: rotations[step], ..Motion::default() }));
    }
    let mut journals = [turner, watcher].map(|visit| visit.bot.into_outcome().journal.unwrap());
    Turns::judge(&mut journals, &(start..start + Duration::from_secs(30)))
}

#[test]
fn lag_through_the_codec_is_the_servers_delay() {
    let turns = relay(3, true);
    assert!(turns.pairs >= 6 && turns.missed() == 0);
    assert_eq!([0.01, 1.0].map(|quantile| turns.lag(quantile).unwrap().as_millis()), [300; 2]);
}

#[test]
fn turns_are_missed_if_too_late_or_of_an_avatar_never_shown() {
    for turns in [relay(51, true), relay(3, false)] {
        assert!(turns.pairs >= 6 && turns.missed() == turns.pairs);
    }
}

#[test]
fn a_region_that_falls_silent_is_a_failure_and_garbage_is_counted() {
    let mut visit = Visit::arrived(Instant::now(), 1, 0);
    visit.bot.receive(visit.now, &[0, 0, 0, 0, 9, 0, 15, 1], &mut Vec::new()).unwrap();
    let later = visit.bot.update(visit.now + Duration::from_secs(61), &mut Vec::new());
    assert!(matches!(later, Err(Failure::Silence)));
    assert_eq!(visit.bot.into_outcome().undecodable, 1);
}
