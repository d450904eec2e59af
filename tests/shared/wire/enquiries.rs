//! Capabilities, land data, and the client's reading of replies that no visit brings.

use super::capture::capture;
use super::grid::{ALDER, BIRCH, OLIVE, TESS};
use super::stage::{Stage, handle_of};
use super::verdict::{ALL, Side, compare};
use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{Vec2, vec3};
use heartland::protocol::llsd::Llsd;
use heartland::services::{Answer, CallError, GridPoint, Land, Outcome, Reply, remote};

pub fn capabilities_answer_as_recorded() {
    let (mut stage, tess) = Stage::visited();
    let granted = stage.ask(&capture(21).request);
    compare(Side::Answered, 21, &granted, "@status");
    let parcel =
        ["Area", "AABB", "Bitmap", "Name", "Desc", "OwnerID", "ParcelFlags", "LandingType"];
    let equal = parcel.map(|name| format!("events.#.body.ParcelData.#.{name}")).join(" ");
    stage.await_events(tess, 22, &equal);
    for (number, name, equal) in [
        (
            89,
            "SimulatorFeatures",
            "AnimatedObjects PhysicsShapeTypes OpenSimExtras.say- OpenSimExtras.shout-",
        ),
        (90, "FetchInventoryDescendents2", ALL),
        (91, "RemoteParcelRequest", ALL),
    ] {
        let request = stage.readdressed(number, tess, name);
        compare(Side::Answered, number, &stage.ask(&request), equal);
    }

    let (_, assets) = crate::archives::import("wire/oars/birch-512.oar", 512, 0);
    stage.world.services().assets.store_all(&assets).unwrap();
    let request = stage.readdressed(92, tess, "ViewerAsset");
    let part = stage.ask(&request);
    // As the recording holds it.
    compare(Side::Answered, 92, &part.with_body(BASE64_STANDARD.encode(&part.body)), ALL);

    stage.world[tess].silent = true;
    stage.world.region().session(TESS).unwrap().events.push("News", Llsd::Undef);
    let poll = stage.readdressed(22, tess, "EventQueueGet");
    let (ours, recorded) = (stage.ask(&poll).outline().0, capture(22).reply.outline().0);
    for path in ["@status", "id", "events", "events.#.message"] {
        assert_eq!(ours[path].types, recorded[path].types, "{path}");
    }
}

pub fn land_data_is_given_and_read() {
    Stage::start(ALDER).replay(&[32]);

    let stage = Stage::start(BIRCH);
    stage.peers.play(&[32]);
    let point = GridPoint { handle: handle_of(ALDER), x: 20, y: 30 };
    let land = stage.world.simulator(0).parcel_at(point).unwrap().unwrap();
    stage.peers.check(32, ALL);
    assert_eq!((land.region.id, land.maturity, land.area), (ALDER, 0, 6144));
    assert_eq!(land.corners, [Vec2::ZERO, Vec2::new(64.0, 96.0)]);
    let parcel = land.parcel;
    assert_eq!((&*parcel.name, parcel.owner), ("Alder Corner", OLIVE));
    assert_eq!(parcel.description, "South-west corner <test> & more");
    assert_eq!((parcel.flags.bits(), parcel.landing_point), (671_097_935, vec3(20.0, 30.0, 22.0)));
}

/// Makes the call that one capture holds, and gets the reply of another.
fn call(stage: &Stage, asked: u8, answered: u8) -> Outcome {
    let mut recorded = capture(asked);
    let request = &recorded.request;
    let (_, call) = remote::decode(request.word(0), request.word(1), "", &request.body).unwrap();
    recorded.reply = capture(answered).reply;
    stage.peers.play_edited(recorded);
    let alder = stage.world.services().grid.by_id(ALDER).unwrap().unwrap();
    let (sender, outcome) = crossbeam::channel::bounded(1);
    let reply = Reply::new(move |outcome| sender.send(outcome).unwrap());
    stage.world.simulator(0).send(&stage.world.info(0), &alder, call, reply);
    outcome.recv().unwrap()
}

pub fn messages_are_sent_and_refusals_are_read() {
    let stage = Stage::start(BIRCH);
    assert_eq!(call(&stage, 50, 50), Ok(Answer::Done));
    stage.peers.check(50, ALL);
    for number in [56, 57, 58] {
        let reason = capture(number).reply.get("reason");
        assert_eq!(call(&stage, number, number), Err(CallError::Refused(reason)));
    }
    assert!(matches!(call(&stage, 60, 59), Err(CallError::Refused(it)) if it.contains("400")));
}
