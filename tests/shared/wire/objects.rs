//! Objects that cross the border, empty and with a rider.

use super::avatars::{AVATAR, QUERY, hat};
use super::capture::capture;
use super::grid::{self, ALDER, BIRCH, TESS};
use super::stage::Stage;
use crate::harness::Guest;
use glam::{Vec3, vec3};
use heartland::protocol::messages::*;
use region_format::{PrimId, xml};
use serde_json::Value;

/// The values that must come through a stay with us.
const OBJECT: &str = "@target extra modified new_position state destination_ sog.#.UUID sog.#.Name \
    sog.#.OwnerID sog.#.CreatorID sog.#.Scale sog.#.Shape sog.#.OffsetPosition sog.#.LinkNum \
    sog.#.SitTarget sog.#.TaskInventory";

fn root_of(number: u8) -> PrimId {
    capture(number).request.word(1).split('/').nth(2).unwrap().parse::<uuid::Uuid>().unwrap().into()
}

/// Puts a recorded object into Alder, near Tess, and gives the place that it was sent to.
fn put_down(stage: &mut Stage, number: u8) -> Vec3 {
    let body: Value = serde_json::from_slice(&capture(number).request.body).unwrap();
    let text = |name: &str| body[name].as_str().unwrap();
    let mut object = xml::read_travelling(text("sog"), text("state")).unwrap();
    object.root_mut().position = vec3(246.0, 102.0, 22.0);
    stage.scene().receive_object(object);
    stage.world.run(0.5);
    Vec3::from(xml::triple(text("new_position")).unwrap()) + Vec3::X * 256.0
}

fn push(stage: &mut Stage, tess: Guest, id: PrimId, position: Vec3) {
    let object_local_id = stage.object(id).unwrap().root().local_id;
    let object_data = vec![object_position::ObjectData { object_local_id, position }];
    let agent_data = stage.world[tess].agent_data();
    stage.world[tess].send(&ObjectPosition { agent_data, object_data });
}

pub fn birch_takes_an_object_once() {
    let mut stage = Stage::start(BIRCH);
    stage.replay(&[27, 27]);
    let object = stage.object(root_of(27)).unwrap();
    assert_eq!((object.position(), object.prims().len()), (vec3(4.0, 60.0, 26.25), 3));
    assert!(object.prims().iter().all(|prim| prim.owner == TESS));
    assert_eq!(xml::write_travelling(&object).1, Some(capture(27).request.get("state")));
    assert_eq!(stage.scene().objects().count(), 1);
}

pub fn birch_takes_a_seat_and_then_its_rider() {
    let mut stage = Stage::start(BIRCH);
    stage.replay(&[24]);
    let tess = stage.connect(24);
    stage.replay(&[42, 43, 44]);
    stage.complete_movement(tess);
    stage.world.run(1.0);
    stage.assert_arrived(tess, [3.0, 150.0], hat(44));
    let (seat, (offset, _), is_on_target) = stage.scene().perch(TESS).unwrap();
    assert_eq!((seat, is_on_target), (root_of(43), true));
    assert!(offset.abs_diff_eq(Vec3::Z * 0.95, 1e-3), "{offset}");
}

pub fn alder_gives_up_an_object_only_if_it_is_taken() {
    let (mut stage, tess) = Stage::visited();
    for (number, stays) in [(27, false), (46, true)] {
        stage.peers.play(&[number]);
        let beyond = put_down(&mut stage, number);
        push(&mut stage, tess, root_of(number), beyond);
        stage.await_call(number, OBJECT);
        stage.world.run(1.0);
        let left = stage.object(root_of(number));
        assert_eq!(left.map(|it| it.position().x < 256.0), stays.then_some(true));
    }
}

pub fn alder_sends_a_seat_and_then_its_rider() {
    let (mut stage, tess) = Stage::visited();
    stage.peers.play(&[42, 43, 44]);
    let (beyond, target_id) = (put_down(&mut stage, 43), root_of(43));
    let target_object = agent_request_sit::TargetObject { target_id, offset: Vec3::ZERO };
    let agent_data = stage.world[tess].agent_data();
    stage.world[tess].send(&AgentRequestSit { agent_data, target_object });
    stage.world.run(1.0);
    push(&mut stage, tess, target_id, beyond);
    let sent = stage.await_call(44, &format!("{AVATAR} crossingflags parent_part"));
    let offset = Vec3::from(xml::triple(&sent.get::<String>("sit_offset")).unwrap());
    assert!(offset.abs_diff_eq(Vec3::Z * 0.95, 1e-3), "{offset}");
    stage.peers.check(42, &format!("{QUERY} position"));
    stage.peers.check(43, OBJECT);
    grid::ask(&stage.robust, &capture(18).request.replacing(ALDER, BIRCH));
    stage.world.run(3.0);
    assert!(stage.scene().presences.avatar(TESS).is_none());
    assert!(stage.object(target_id).is_none());
}
