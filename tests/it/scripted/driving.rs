//! Vehicles with somebody at the controls.

use super::controls::lost_keys;
use super::*;
use crate::sitting::sit_on;
use crate::travel::pair;
use heartland::scene::locomotion::ControlFlags as Keys;

/// Its motor is set only as a key goes down or up, so nothing mends one that a crossing has lost.
pub const CAR: &str = r#"integer presses;
default {
    state_entry() {
        llSitTarget(<0, 0, 1>, ZERO_ROTATION);
        llSetVehicleType(VEHICLE_TYPE_CAR);
        llSetVehicleFloatParam(VEHICLE_LINEAR_MOTOR_TIMESCALE, 0.3);
        llOwnerSay("ready");
    }
    changed(integer what) {
        key driver = llAvatarOnSitTarget();
        if (what & CHANGED_LINK) llSetObjectDesc(llGetObjectDesc() + llList2String(["off", "on"], driver != NULL_KEY));
        else if (driver == NULL_KEY) llSetObjectDesc("alone");
        if (what & CHANGED_LINK && driver != NULL_KEY)
            llRequestPermissions(driver, PERMISSION_TAKE_CONTROLS | PERMISSION_CONTROL_CAMERA);
    }
    run_time_permissions(integer given) {
        llTakeControls(CONTROL_FWD | CONTROL_BACK, TRUE, FALSE);
        llSetCameraParams([CAMERA_ACTIVE, 1, CAMERA_DISTANCE, 6]);
        llSetStatus(STATUS_PHYSICS, TRUE);
    }
    control(key who, integer level, integer edge) {
        if (!edge) return;
        llSetVehicleVectorParam(VEHICLE_LINEAR_MOTOR_DIRECTION, <10, 0, 0> * ((level & 1) - (level & 2) / 2));
        llOwnerSay((string)(++presses) + ": " + (string)level + " in " + llGetRegionName());
    }
}"#;

fn board(world: &mut World, x: f32, source: &str) -> (Guest, PrimId) {
    let one = world.enter("Test One", x, 103.0);
    let car = Prim { position: SPOT.with_x(x), ..boxed(world, world[one].agent, &[source]) };
    let id = put(world, Object::new(car));
    assert_eq!(sit_on(world, one, id, Vec3::ZERO), None);
    world.run(2.0);
    (one, id)
}

fn motion(world: &mut World, region: usize, id: PrimId) -> Option<heartland::physics::BodyState> {
    let objects = world.region_at(region).scene.objects();
    objects.table().motion(objects.slot_of_id(id)?)
}

fn said(world: &World, guest: Guest) -> Vec<String> {
    let mut lines: Vec<_> = world[guest].heard::<ChatFromSimulator>();
    lines.sort_by(|one, other| one.chat_data.message.cmp(&other.chat_data.message));
    lines.into_iter().map(|line| line.chat_data.message).collect()
}

#[test]
fn a_driven_car_crosses_and_comes_back_with_its_rider_keys_camera_speed_and_variables() {
    for apart in [false, true] {
        let mut world = pair(apart).start();
        let (one, id) = board(&mut world, 240.0, CAR);
        world[one].keys = Keys::AT_POS;
        let (mut seconds, handle) = (0.0, world.info(1).handle);
        while world[one].handle != handle || motion(&mut world, 1, id).unwrap().position.x < 0.5 {
            world.run(0.05);
            seconds += 0.05;
            assert!(seconds < 3.0, "it has not got across");
        }
        assert!(motion(&mut world, 1, id).unwrap().velocity.x > 9.0);
        world.run(6.0);
        assert!(motion(&mut world, 1, id).unwrap().velocity.x > 9.0);
        assert!(motion(&mut world, 0, id).is_none());
        assert!(!xml::write_object(&object_in(&mut world, 1, id)).contains("LMLEFT"));
        for contact in world[one].regions() {
            assert_eq!(lost_keys(contact.all()), [3, 0]);
            assert_eq!(contact.last::<SetFollowCamProperties>().unwrap().camera_property.len(), 2);
            assert!(contact.all::<ClearFollowCamProperties>().is_empty());
        }

        world[one].keys = Keys::AT_NEG;
        world.run(9.0);
        world[one].keys = Keys::empty();
        world.run(2.0);
        assert!(motion(&mut world, 0, id).unwrap().velocity.length() < 0.5);
        let expected = ["1: 1 in Alpha", "2: 2 in Beta", "3: 0 in Alpha", "ready"];
        assert_eq!(said(&world, one), expected);
        assert_eq!(object_in(&mut world, 0, id).root().description, "on");

        world[one].keys = Keys::STAND_UP;
        world.run(0.5);
        assert_eq!(lost_keys(world[one].all()), [0, 0]);
    }
}

fn object_in(world: &mut World, region: usize, id: PrimId) -> Arc<Object> {
    let objects = world.region_at(region).scene.objects();
    objects.get(objects.slot_of_id(id).unwrap()).unwrap().clone()
}

#[test]
fn a_driver_who_is_left_behind_has_the_keys_back_and_the_car_stops() {
    let mut world = pair(false).start();
    let (one, id) = board(&mut world, 250.0, CAR);
    world[one].ignores.push("CrossedRegion");
    world[one].keys = Keys::AT_POS;
    world.run(1.0);
    world[one].keys = Keys::empty();
    world.run(19.0);
    assert!(motion(&mut world, 0, id).is_none());
    assert_eq!(lost_keys(world[one].all()), [0, 0]);
    assert!(motion(&mut world, 1, id).unwrap().is_at_rest());
    assert_eq!(object_in(&mut world, 1, id).root().description, "aloneoff");
}

#[test]
fn mouselook_steers() {
    let steering = "llSetVehicleFlags(VEHICLE_FLAG_MOUSELOOK_STEER);
        llSetVehicleVectorParam(VEHICLE_LINEAR_MOTOR_DIRECTION, ZERO_VECTOR);
        llSetVehicleFloatParam(VEHICLE_ANGULAR_MOTOR_TIMESCALE, 0.3);
        llSetVehicleVectorParam(VEHICLE_ANGULAR_MOTOR_DIRECTION, <0, 0, 0.5>); llOwnerSay(\"ready\");";
    let mut world = World::default();
    let (one, id) = board(&mut world, 100.0, &CAR.replace("llOwnerSay(\"ready\");", steering));
    world[one].update_period = std::time::Duration::from_secs(60);
    world.run(0.2);
    for (keys, heading) in [(Keys::empty(), Vec3::X), (Keys::MOUSELOOK, Vec3::Y)] {
        let (agent_id, session_id) = (world[one].agent, world[one].session);
        let mut agent_data = agent_update::AgentData { agent_id, session_id, ..Default::default() };
        (agent_data.control_flags, agent_data.camera_at_axis) = (keys.bits(), Vec3::Y);
        world[one].send(&AgentUpdate { agent_data });
        world.run(4.0);
        let ahead = motion(&mut world, 0, id).unwrap().rotation * Vec3::X;
        assert!(ahead.abs_diff_eq(heading, 0.1), "{ahead}");
    }
}
