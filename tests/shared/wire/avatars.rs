//! The recorded visit, played from the side of each region in turn.

use super::capture::{Message, capture};
use super::grid::{self, ALDER, BIRCH, CEDAR, TESS};
use super::stage::{Stage, handle_of};
use super::verdict::{ALL, Side, compare};
use crate::harness::Guest;
use glam::vec3;
use heartland::protocol::messages::{AlertMessage, TeleportFailed};
use heartland::scene::locomotion::ControlFlags;
use region_format::{Estate, ItemId};

/// The values that say who is meant, and where.
const NEW_AGENT: &str = "@target agent_id session_id secure_session_id circuit_code first_name \
    last_name client_ip viewer channel mac id0 service context destination_ teleport_flags";
pub const AVATAR: &str = "@target message_type region_id agent_uuid session_uuid context destination_ \
    packed_appearance.height packed_appearance.visualparams packed_appearance.te8";
pub const QUERY: &str = "@target my_version simulation_service_ context";

/// The item of the hat, as this request has it.
pub fn hat(number: u8) -> ItemId {
    capture(number).request.id("packed_appearance.attachments.#.item")
}

/// The answer to a teleport's AgentData waits for the viewer.
fn land_by_teleport(stage: &mut Stage, tess: Guest, number: u8) {
    let pending = stage.begin(&capture(number).request);
    stage.world.run(1.0);
    assert!(pending.answer.is_empty());
    stage.complete_movement(tess);
    compare(Side::Answered, number, &stage.finish(pending), ALL);
}

fn is_child(stage: &mut Stage) -> bool {
    stage.scene().presences.get(TESS).is_some_and(|it| it.avatar().is_none())
}

fn seed_url(stage: &Stage, announced: &Message) -> String {
    format!("{}CAPS/{}0000/", stage.peers.url(), announced.get::<String>("caps_path"))
}

pub fn alder_takes_a_login_sees_her_over_the_border_and_takes_her_back() {
    let (mut stage, tess) = Stage::visited();
    stage.assert_arrived(tess, [244.0, 100.0], hat(13));
    let child = stage.await_call(24, NEW_AGENT);
    let address =
        "events.#.body.SimulatorInfo events.#.body.agent-id events.#.body.sim-ip-and-port";
    stage.await_events(tess, 25, address);
    let seed = &stage.world[tess].events_named("EstablishAgentCommunication")[0]["seed-capability"];
    assert_eq!(seed.as_str(), seed_url(&stage, &child));

    stage.peers.play(&[29, 30]);
    stage.world[tess].keys = ControlFlags::AT_POS;
    stage.await_call(30, &format!("{AVATAR} crossingflags control_flags far"));
    stage.world[tess].keys = ControlFlags::empty();
    stage.peers.check(29, QUERY);
    let report = "@target message_type region_handle agent_uuid session_uuid far destination_";
    stage.peers.check(28, report);
    let to = "events.#.body.RegionData.#";
    stage.await_events(tess, 31, &format!("events.#.body.AgentData {to}.Region {to}.Sim"));

    grid::ask(&stage.robust, &capture(18).request.replacing(ALDER, BIRCH));
    stage.world.run(3.0);
    assert!(is_child(&mut stage));
    stage.replay(&[33, 34]);
    land_by_teleport(&mut stage, tess, 36);
    stage.world.run(1.0);
    stage.assert_arrived(tess, [20.0, 30.0], hat(36));
}

pub fn birch_takes_her_over_the_border_and_teleports_her_back() {
    let mut stage = Stage::start(BIRCH);
    let place = |stage: &mut Stage| stage.scene().presences.get(TESS).unwrap().position();
    stage.replay(&[24]);
    assert!(is_child(&mut stage));
    assert_eq!(place(&mut stage), vec3(-12.0, 100.0, 22.033834));
    let tess = stage.connect(24);
    stage.replay(&[28]);
    assert_eq!(place(&mut stage), vec3(254.03569 - 256.0, 100.0, 22.034157));
    stage.replay(&[29, 30]);
    assert!(is_child(&mut stage));
    stage.complete_movement(tess);
    stage.assert_arrived(tess, [0.3, 100.0], hat(30));
    stage.world.run(2.0);

    stage.peers.play(&[33, 34, 36]);
    stage.teleport(tess, ALDER, vec3(20.0, 30.0, 25.0));
    // What came with her goes on as it came.
    let carried = "position wait_for_root packed_appearance.wearables \
        attach_objects.#.extra attach_objects.#.sog.#.UUID attach_objects.#.sog.#.Shape";
    let sent = stage.await_call(36, &format!("{AVATAR} {carried}"));
    let state = |message: &Message| message.get::<String>("attach_objects.#.state");
    assert_eq!(state(&sent), state(&capture(30).request));
    stage.peers.check(33, &format!("{QUERY} position viaTeleport"));
    let source = "source_x source_y source_name source_uuid";
    let sent = stage.peers.check(34, &format!("{NEW_AGENT} caps_path start_pos {source}"));
    let equal = ["AgentID", "LocationID", "Sim", "Region", "TeleportFlags"];
    stage.await_events(tess, 35, &equal.map(|it| format!("events.#.body.Info.#.{it}")).join(" "));
    let seed = &stage.world[tess].events_named("TeleportFinish")[0]["Info"][0]["SeedCapability"];
    assert_eq!(seed.as_str(), seed_url(&stage, &sent));
}

pub fn alder_teleports_her_far_and_is_released() {
    let (mut stage, tess) = Stage::visited();
    stage.peers.play(&[37, 38, 39]);
    stage.teleport(tess, CEDAR, vec3(128.0, 128.0, 25.0));
    let sent = stage.await_call(39, &format!("{AVATAR} position wait_for_root"));
    let release = capture(40).request;
    assert_eq!(
        sent.get::<String>("cb_uri"),
        stage.world.info(0).server_uri + &release.word(1)[1..]
    );
    stage.peers.check(37, &format!("{QUERY} position viaTeleport"));
    stage.peers.check(38, &format!("{NEW_AGENT} start_pos children_seeds.#.handle source_uuid"));
    stage.world.run(4.0);
    assert!(stage.scene().presences.get(TESS).is_some());
    stage.replay(&[40]);
    stage.world.run(4.0);
    assert!(stage.scene().presences.get(TESS).is_none());
}

pub fn cedar_takes_her_from_afar_and_tidies_up_behind_her() {
    let mut stage = Stage::start(CEDAR);
    stage.replay(&[37, 38]);
    let tess = stage.connect(38);
    land_by_teleport(&mut stage, tess, 39);
    stage.assert_arrived(tess, [128.0, 128.0], hat(39));
    stage.await_call(40, ALL);
    let close = capture(53).request;
    stage.world.run(1.0);
    let [sent] = &stage.peers.heard(&close)[..] else { panic!("Birch should be told once") };
    assert!(sent.word(1).starts_with(&format!("{}&heartland_tick=", close.word(1))));
}

pub fn a_greeting_is_sent_at_the_start_and_brings_a_child_agent() {
    let sent = Stage::start(BIRCH).await_call(10, "@target region_ destination_handle external_");
    assert_eq!(sent.get::<u64>("destination_handle"), handle_of(ALDER).0);

    let (mut stage, _) = Stage::visited();
    stage.peers.play(&[24]);
    stage.world.run(2.0);
    assert!(stage.peers.heard(&capture(24).request).is_empty());
    stage.replay(&[10]);
    stage.world.run(2.0);
    assert_eq!(stage.peers.heard(&capture(24).request).len(), 1);
}

pub fn a_kick_ends_her_visit() {
    let (mut stage, tess) = Stage::visited();
    stage.replay(&[50]);
    stage.world.until("the kick", |world| world[tess].disconnected.is_some());
    assert_eq!(stage.world[tess].disconnected.as_deref(), Some("New login detected"));
    stage.await_call(53, ALL);
    assert!(stage.scene().presences.get(TESS).is_none());
}

pub fn a_closed_child_agent_ends_its_poll() {
    let mut stage = Stage::start(BIRCH);
    stage.replay(&[24]);
    let tess = stage.connect(24);
    stage.world[tess].silent = true;
    let [idle, last] = [48, 41].map(|number| stage.readdressed(number, tess, "EventQueueGet"));
    // A poll that another replaces gets the same answer as one whose 25 s are up.
    let (idle, last) = (stage.begin(&idle), stage.begin(&last));
    compare(Side::Answered, 48, &stage.finish(idle), ALL);
    assert!(last.answer.is_empty());
    stage.replay(&[53]);
    compare(Side::Answered, 41, &stage.finish(last), ALL);
    assert!(stage.scene().presences.get(TESS).is_none());
}

pub fn birch_keeps_out_one_who_is_banned_and_her_object() {
    let mut stage = Stage::start(BIRCH);
    let scene = stage.scene();
    scene.set_estate(Estate { banned: [TESS].into(), ..scene.estate().clone() });
    stage.replay(&[45, 46, 47]);
    for number in [45, 47] {
        assert!(stage.ask(&capture(number).request).get::<String>("reason").contains("banned"));
    }
    assert_eq!(stage.scene().objects().count(), 0);
}

pub fn alder_tells_her_why_birch_refuses() {
    let (mut stage, tess) = Stage::visited();
    let reason: String = capture(45).reply.get("reason");
    stage.peers.play(&[45]);
    stage.teleport(tess, BIRCH, vec3(100.0, 100.0, 25.0));
    stage.world.until("the failure", |world| world[tess].last::<TeleportFailed>().is_some());
    assert!(stage.world[tess].last::<TeleportFailed>().unwrap().info.reason.contains(&reason));
    stage.peers.check(45, &format!("{QUERY} position viaTeleport"));

    stage.peers.play(&[47]);
    stage.world[tess].keys = ControlFlags::AT_POS;
    stage.await_call(47, QUERY);
    stage.world.run(2.0);
    let alerts = stage.world[tess].all::<AlertMessage>();
    assert!(alerts.iter().any(|it| it.alert_data.message.contains(&reason)), "{alerts:?}");
    stage.assert_arrived(tess, [255.0, 100.0], hat(13));
}

pub fn alder_answers_odd_requests_and_admits_nobody() {
    let mut stage = Stage::start(ALDER);
    stage.replay(&[56, 57, 58, 59, 60]);
    assert_eq!(stage.scene().presences.count(), 0);
}
