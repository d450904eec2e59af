//! Seeded calls and outcomes, written and read back.

use super::{query, region};
use crate::scenery::hut;
use glam::{Quat, Vec3};
use heartland::protocol::CircuitCode;
use heartland::protocol::texture_entry::{Property, TextureEntry};
use heartland::services::remote::{Addressee, Kind, Received, decode, encode};
use heartland::services::*;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use region_format::{AgentId, AssetId, Object, RegionHandle, xml};
use serde_json::json;
use std::net::Ipv4Addr;
use std::sync::Arc;
use uuid::Uuid;

pub struct Dice(StdRng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(StdRng::seed_from_u64(seed))
    }

    fn id<T: From<Uuid>>(&mut self) -> T {
        Uuid::from_u128(self.0.random()).into()
    }

    fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.0.random_range(0..all.len())]
    }

    fn maybe<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.0.random_bool(0.5).then(|| make(self))
    }

    fn some<T>(&mut self, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.0.random_range(0..4)).map(|_| make(self)).collect()
    }

    fn vector(&mut self) -> Vec3 {
        Vec3::from([(); 3].map(|()| self.0.random_range(-300.0..300.0)))
    }

    fn text(&mut self) -> String {
        self.pick(&["", "Plain", "<&> \"é\\ 🌾"]).into()
    }

    fn tick(&mut self) -> Tick {
        Tick(self.0.random())
    }

    fn view(&mut self) -> Viewpoint {
        Viewpoint {
            position: self.vector(),
            velocity: self.vector(),
            camera: self.vector(),
            draw_distance: self.pick(&[0.0, 96.3, 512.0]),
            throttles: self.maybe(|dice| [(); 7].map(|()| dice.0.random_range(0.0..1e6))),
        }
    }

    fn seed(&mut self) -> ChildSeed {
        let caps_path = CapsPath::new(&self.id::<Uuid>().to_string()).unwrap();
        ChildSeed { region: RegionHandle(self.0.random()), caps_path }
    }

    /// Worn on `point`, unless that is zero.
    fn object(&mut self, point: u8) -> Arc<Object> {
        let mut object = Object::clone(&hut(1, self.vector(), 0.5));
        let root = object.root_mut();
        (root.name, root.shape.state) = (self.text(), point);
        root.extras.get_or_insert_default().attached_position = root.position;
        Arc::new(xml::read_object(xml::write_object(&object).as_bytes()).unwrap().0)
    }

    pub fn agent(&mut self) -> NewAgent {
        let lure = TeleportFlags::VIA_LURE | TeleportFlags::IS_FLYING;
        let (purpose, arrival) = self.pick(&[
            (Purpose::Login, Arrival::Last),
            (Purpose::Login, Arrival::Home),
            (Purpose::Login, Arrival::Chosen),
            (Purpose::Watch, Arrival::Chosen),
            (Purpose::Teleport(TeleportFlags::VIA_HOME), Arrival::Home),
            (Purpose::Teleport(lure), Arrival::Invited),
        ]);
        let unread = json!({ "mac": self.text(), "serviceurls": { "HomeURI": "" } });
        NewAgent {
            id: self.id(),
            name: "Åsa O'Lake".parse().unwrap(),
            session: self.id(),
            secure_session: self.id(),
            circuit_code: CircuitCode(self.0.random()),
            caps_path: self.seed().caps_path,
            purpose,
            position: self.vector(),
            look_at: self.pick(&[Vec3::X, Vec3::NEG_Y]),
            arrival,
            viewer: self.text(),
            address: Ipv4Addr::from_bits(self.0.random()).into(),
            nearby: None,
            draw_distance: self.maybe(|_| 200.5),
            children: self.some(Self::seed),
            tick: self.maybe(Self::tick),
            unread: unread.as_object().unwrap().clone().into(),
        }
    }

    pub fn appearance(&mut self) -> Appearance {
        let mut entry = TextureEntry::plain(self.id());
        for slot in BAKE_SLOTS {
            entry.set(Property::Texture, Some(slot), self.id::<Uuid>().as_bytes());
        }
        Appearance {
            textures: entry.to_bytes(),
            visual_params: (0..253).map(|_| self.0.random()).collect(),
            height: self.0.random_range(1.0..3.0),
            bake_keys: BAKE_SLOTS.map(|slot| (slot, self.id())).into(),
        }
    }

    pub fn state(&mut self) -> AgentState {
        let [near, far] = [true, false].map(|had_child| Manner::Crossing { had_child });
        let manner = self.pick(&[near, far, Manner::Teleport, Manner::LegacyTeleport]);
        let seat = Perch { prim: self.id(), offset: self.vector(), on_target: self.0.random() };
        let active_group = self.maybe(|dice| ActiveGroup { id: dice.id(), title: dice.text() });
        let mut unread = json!({ "cfonline": ["x"], "serial": 4 });
        if let Some(group) = &active_group {
            (unread["active_group_id"], unread["active_group_name"]) =
                (json!(group.id), json!("G"));
        }
        let worn = |kind| Worn { kind, item: self.id(), asset: self.id() };
        let wearables = [0, 1, 4, 4, 15, 16].map(worn).into();
        AgentState {
            agent: self.id(),
            session: self.id(),
            tick: Some(self.tick()),
            origin: self.id(),
            version: Version::NEWEST,
            manner,
            wants_release: manner == Manner::LegacyTeleport || self.0.random(),
            view: self.view(),
            body_rotation: self.pick(&[Quat::IDENTITY, Quat::from_xyzw(0.5, -0.5, 0.5, 0.5)]),
            control_flags: self.0.random(),
            always_run: self.0.random(),
            god_level: self.pick(&[0, 200, 250]),
            active_group,
            seat: self.maybe(|_| seat).filter(|_| [near, far].contains(&manner)),
            controllers: self.some(|dice| {
                let (withheld, heard) = (dice.0.random(), dice.0.random());
                heartland::services::Controller {
                    object: dice.id(),
                    item: dice.id(),
                    withheld,
                    heard,
                }
            }),
            gait: self.maybe(Self::id::<AssetId>).unwrap_or_default(),
            animations: self.some(|dice| (dice.id(), dice.id())),
            animation_overrides: self.some(|dice| ("WALK".into(), dice.id())),
            appearance: self.maybe(Self::appearance),
            hover_height: self.pick(&[0.0, -0.3]),
            wearables,
            attachments: self.some(|dice| {
                let (item, point) = (dice.id(), dice.0.random_range(1..=55));
                Carried { item, point, object: dice.object(point), unsaved: dice.0.random() }
            }),
            children: self.some(Self::seed),
            unread: unread.as_object().unwrap().clone().into(),
        }
    }

    pub fn position(&mut self, tick: Option<Tick>) -> Call {
        let (agent, session, region) = (self.id(), self.id(), RegionHandle(self.0.random()));
        Call::UpdatePosition(AgentPosition { agent, session, tick, region, view: self.view() })
    }

    pub fn shipment(&mut self) -> Call {
        Call::CreateObject(Shipment { object: self.object(0), ticket: self.maybe(Self::id) })
    }

    pub fn calls(&mut self) -> [Call; 9] {
        let message = InstantMessage {
            dialog: Dialog(self.0.random()),
            from: self.id(),
            from_name: self.text(),
            from_group: self.0.random(),
            to: self.id(),
            id: self.id(),
            text: self.text(),
            bucket: self.some(|dice| dice.0.random()),
            estate: self.0.random(),
            region: self.id(),
            position: self.vector().abs().floor(),
            sent: self.0.random(),
        };
        let tick = self.maybe(Self::tick);
        [
            query(self.id()),
            Call::CreateAgent(self.agent().into()),
            Call::UpdateAgent(self.state().into()),
            self.position(tick),
            Call::ReleaseAgent(self.id()),
            Call::CloseAgent { agent: self.id(), session: self.id(), tick },
            self.shipment(),
            Call::Hello(region(1, Ipv4Addr::LOCALHOST)),
            Call::Message(message.into()),
        ]
    }
}

#[test]
fn every_call_is_read_as_it_was_written_and_refused_when_cut() {
    let [from, to] = [1, 2].map(|number| region(number, Ipv4Addr::LOCALHOST));
    for call in (0..40).flat_map(|seed| Dice::new(seed).calls()) {
        let sent = encode(&from, &to, &call);
        let (path, query) = sent.target.split_once('?').unwrap_or((&sent.target, ""));
        let (addressee, read) = decode(sent.method, path, query, &sent.body).unwrap();
        assert_eq!(format!("{read:?}"), format!("{call:?}"));
        let expected = match call {
            Call::Hello(_) => Addressee::At(to.handle),
            Call::Message(_) => Addressee::Any,
            _ => Addressee::Region(to.id),
        };
        assert_eq!(addressee, expected);
        if let Some((_, cut)) = sent.body.split_last() {
            assert!(decode(sent.method, path, query, cut).is_err());
        }
    }
}

#[test]
fn yes_no_and_doubt_are_never_taken_for_each_other() {
    let agreed = Answer::Access(Agreed { inbound: Version(7), outbound: Version(3) });
    let has_tick = Kind::Position { has_tick: true };
    let verdicts = [Kind::CreateAgent, Kind::UpdateAgent, has_tick, Kind::CreateObject];
    let others = [Kind::Query { only: None }, Kind::Message, Kind::Hello];
    for kind in verdicts.into_iter().chain(others).chain([Kind::Delete(AgentId::NIL)]) {
        let pass = |outcome| kind.read(&kind.write(outcome, Ipv4Addr::LOCALHOST.into()));
        let yes = Ok(if matches!(kind, Kind::Query { .. }) { agreed } else { Answer::Done });
        assert_eq!(pass(yes.clone()), yes);
        let doubt = pass(Err(CallError::Unanswered(String::new())));
        assert!(matches!(doubt, Err(CallError::Unanswered(_))), "{kind:?}");
        let unseen = pass(Err(CallError::Undelivered(String::new())));
        assert!(matches!(unseen, Err(CallError::Undelivered(_))), "{kind:?}");
        if !matches!(kind, Kind::Delete(_)) {
            let no = Err(CallError::Refused("It is full.".into()));
            assert_eq!(pass(no.clone()), no);
            let page = kind.read(&Received { status: 200, body: "<html>".into(), reason: None });
            assert!(matches!(page, Err(CallError::Unanswered(_))), "{kind:?}");
        }
    }
}
