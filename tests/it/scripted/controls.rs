//! Keys and cameras in the hands of scripts.

use super::keeping::{taken, wear};
use super::*;
use crate::sitting::sit_on;
use crate::travel::{pair, teleport};
use heartland::scene::locomotion::ControlFlags as Keys;

/// Asks whoever sits on it or wears it, does `granted`, and says each change of the keys.
fn asking(granted: &str) -> String {
    r#"integer repeats;
    show(string text) { llOwnerSay(text); }
    ask(key who) {
        if (who) llRequestPermissions(who, PERMISSION_TAKE_CONTROLS | PERMISSION_CONTROL_CAMERA | PERMISSION_TRACK_CAMERA);
    }
    default {
        state_entry() { llSitTarget(<0, 0, 1>, ZERO_ROTATION); llListen(5, "", "", ""); }
        changed(integer what) { if (what & CHANGED_LINK && !llGetPermissions()) ask(llAvatarOnSitTarget()); }
        attach(key who) { ask(who); }
        run_time_permissions(integer given) { if (given) { GRANTED } }
        control(key who, integer level, integer edge) {
            if (edge) show((string)level + " " + (string)edge); else ++repeats;
        }
        listen(integer channel, string name, key id, string text) {
            if (text == "repeats") show((string)repeats);
            if (text == "permissions") show((string)llGetPermissions());
            if (text == "release") llReleaseControls();
            if (text == "nobody") llRequestPermissions(id, 0);
            if (text == "clear") llClearCameraParams();
            if (text == "reset") llResetScript();
            if (text == "die") llDie();
            if (text == "camera") show(llList2CSV([llGetCameraPos(), llRot2Fwd(llGetCameraRot()), llGetCameraFOV(), llGetCameraAspect()]));
            if (text == "hud") show((string)llWorldPosToHUD(<1, 12, 5>));
        }
    }"#
    .replace("GRANTED", granted)
}

const TAKING: &str =
    "llTakeControls(CONTROL_FWD | CONTROL_ROT_LEFT | CONTROL_LBUTTON, TRUE, FALSE);";
const TAKEN: u32 = 1 | 256 | 1 << 28;

/// The keys that a viewer which counts as Firestorm does has lost: outright, and passed on.
pub fn lost_keys(changes: Vec<ScriptControlChange>) -> [u32; 2] {
    let mut counts = [[0_u32; 32]; 2];
    for block in changes.into_iter().flat_map(|it| it.data) {
        for bit in (0..32).filter(|bit| block.controls >> bit & 1 == 1) {
            let count = &mut counts[usize::from(block.pass_to_agent)][bit];
            *count = if block.take_controls { *count + 1 } else { count.saturating_sub(1) };
        }
    }
    counts.map(|counts| (0..32).map(|bit| counts[bit].min(1) << bit).sum())
}

/// `None` if the viewer has been told nothing since it last forgot its history.
fn told(world: &World, guest: Guest) -> Option<[u32; 2]> {
    Some(world[guest].heard()).filter(|all| !all.is_empty()).map(lost_keys)
}

fn seated(sources: &[&str]) -> (World, Guest) {
    let (mut world, one) = start();
    let seat = build(&mut world, one, sources);
    assert_eq!(sit_on(&mut world, one, seat, Vec3::ZERO), None);
    world.run(0.3);
    (world, one)
}

fn wearing(mut world: World, source: &str) -> (World, Guest, ItemId) {
    let one = world.enter("Test One", 100.0, 100.0);
    let id = build(&mut world, one, &[source]);
    let item = taken(&mut world, one, id);
    wear(&mut world, one, item);
    (world, one, item)
}

fn hold(world: &mut World, guest: Guest, keys: Keys) -> Vec<String> {
    world[guest].keys = keys;
    world.run(0.5);
    heard(world, guest)
}

fn update(world: &mut World, guest: Guest, change: impl FnOnce(&mut agent_update::AgentData)) {
    let (agent_id, session_id) = (world[guest].agent, world[guest].session);
    let mut agent_data = agent_update::AgentData { agent_id, session_id, ..Default::default() };
    change(&mut agent_data);
    world[guest].send(&AgentUpdate { agent_data });
}

/// Unlike `say`, it forgets nothing.
fn command(world: &mut World, guest: Guest, text: &str) {
    let chat_data = chat_from_viewer::ChatData { message: text.into(), r#type: 1, channel: 5 };
    let agent_data = world[guest].agent_data();
    world[guest].send(&ChatFromViewer { agent_data, chat_data });
}

fn metres_walked(world: &mut World, guest: Guest) -> f32 {
    let from = world[guest].position(world.now);
    world[guest].keys = Keys::AT_POS;
    world.run(1.0);
    world[guest].keys = Keys::empty();
    world.run(0.5);
    world[guest].position(world.now).truncate().distance(from.truncate())
}

#[test]
fn keys_are_heard_as_they_go_down_stay_down_and_come_up() {
    let (mut world, one) = seated(&[&asking(TAKING)]);
    assert_eq!(told(&world, one), Some([TAKEN, 0]));
    assert_eq!(hold(&mut world, one, Keys::AT_POS | Keys::UP_POS), ["1 1"]);
    assert_eq!(hold(&mut world, one, Keys::AT_POS | Keys::YAW_POS), ["257 256"]);
    assert_eq!(hold(&mut world, one, Keys::empty()), ["0 257"]);
    let repeats = say(&mut world, one, 5, "repeats");
    assert!((14..=26).contains(&repeats[0].parse().unwrap()), "{repeats:?}");
    assert_eq!(say(&mut world, one, 5, "repeats"), repeats);

    update(&mut world, one, |it| it.control_flags = Keys::NUDGE_AT_POS.bits());
    update(&mut world, one, |_| ());
    assert_eq!(hold(&mut world, one, Keys::empty()), ["1 1", "0 1"]);
    update(&mut world, one, |it| it.control_flags = Keys::LBUTTON_DOWN.bits());
    assert_eq!(hold(&mut world, one, Keys::empty()), ["268435456 268435456"]);
    assert_eq!(hold(&mut world, one, Keys::LBUTTON_UP), ["0 268435456"]);
}

#[test]
fn a_slow_script_has_no_backlog_of_keys() {
    let (mut world, one) = seated(&[&asking(TAKING).replace("++repeats", "llSleep(0.3)")]);
    world[one].keys = Keys::AT_POS;
    world.run(4.0);
    world[one].keys = Keys::empty();
    world.run(0.9);
    assert_eq!(heard(&mut world, one), ["1 1", "0 1"]);
}

#[test]
fn every_way_of_letting_go_gives_the_keys_back() {
    for way in ["release", "nobody", "reset", "die", "stand", "button"] {
        let (mut world, one) = seated(&[&asking(TAKING)]);
        let agent_data = world[one].agent_data();
        match way {
            "stand" => update(&mut world, one, |it| it.control_flags = Keys::STAND_UP.bits()),
            "button" => world[one].send(&ForceScriptControlRelease { agent_data }),
            _ => command(&mut world, one, way),
        }
        world.run(0.3);
        assert_eq!(told(&world, one), Some([0, 0]), "{way}");
        assert_eq!(hold(&mut world, one, Keys::YAW_POS), [""; 0], "{way}");
        let left = say(&mut world, one, 5, "permissions");
        assert!(left.iter().all(|it| it.parse::<i32>().unwrap() & 4 == 0), "{way}");
    }
}

#[test]
fn a_key_that_two_scripts_hold_stays_taken_until_both_let_go() {
    let other = asking("llTakeControls(CONTROL_FWD | CONTROL_UP, TRUE, FALSE);");
    let (mut world, one) = seated(&[&asking(TAKING), &other.replace("\"release\"", "\"other\"")]);
    assert_eq!(told(&world, one), Some([TAKEN | 16, 0]));
    command(&mut world, one, "release");
    world.run(0.2);
    assert_eq!(told(&world, one), Some([17, 0]));
}

#[test]
fn nothing_is_taken_without_permission() {
    let (mut world, one) = start();
    let statements = "llSetCameraParams([CAMERA_ACTIVE, 1]); show((string)llGetCameraPos());";
    build(&mut world, one, &[&doing(&format!("{TAKING} {statements}"))]);
    assert_eq!(told(&world, one), None);
    assert!(world[one].heard::<SetFollowCamProperties>().is_empty());
    assert_eq!(heard(&mut world, one), ["<0.000000, 0.000000, 0.000000>"]);
}

#[test]
fn a_key_moves_the_avatar_only_if_it_is_passed_on() {
    for (accept, pass_on) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
        let source = asking(&format!("llTakeControls(CONTROL_FWD, {accept}, {pass_on});"));
        let (mut world, one, _) = wearing(World::default(), &source);
        assert_eq!(metres_walked(&mut world, one) > 1.0, pass_on == 1);
        assert_eq!(heard(&mut world, one).len(), 2 * accept);
    }
}

#[test]
fn an_attachment_keeps_its_keys_through_a_teleport_and_not_when_it_comes_off() {
    let source = asking(TAKING).replace("{ ask(who); }", "{ if (!llGetPermissions()) ask(who); }");
    let (mut world, one, item_id) = wearing(pair(true).start(), &source);
    world.run(2.0);
    teleport(&mut world, one, 1, SPOT);
    world.run(7.0);
    assert_eq!(told(&world, one), Some([TAKEN, 0]));
    assert!(metres_walked(&mut world, one) < 0.1);
    assert_eq!(heard(&mut world, one), ["1 1", "0 1"]);

    let object_data =
        detach_attachment_into_inv::ObjectData { agent_id: world[one].agent, item_id };
    world[one].send(&DetachAttachmentIntoInv { object_data });
    world.run(0.5);
    assert_eq!(told(&world, one), Some([0, 0]));
    wear(&mut world, one, item_id);
    assert!(metres_walked(&mut world, one) > 1.0);
}

#[test]
fn keys_held_by_a_script_that_stays_behind_are_given_back() {
    let mut world = pair(true).start();
    let one = world.enter("Test One", 100.0, 100.0);
    let source = asking(TAKING).replace("llListen(", "ask(llGetOwner()); llListen(");
    build(&mut world, one, &[&source]);
    let asked = world[one].last::<ScriptQuestion>().unwrap().data;
    let data =
        script_answer_yes::Data { task_id: asked.task_id, item_id: asked.item_id, questions: 4 };
    let agent_data = world[one].agent_data();
    send(&mut world, one, &ScriptAnswerYes { agent_data, data });
    assert!(metres_walked(&mut world, one) < 0.1);
    teleport(&mut world, one, 1, SPOT);
    world.run(6.0);
    assert_eq!(told(&world, one), Some([0, 0]));
    assert!(metres_walked(&mut world, one) > 1.0);
}

#[test]
fn after_a_restart_a_seat_does_not_hold_one_who_is_not_on_it() {
    let (world, _) = seated(&[&asking(TAKING)]);
    let mut world = world.restart();
    let one = world.enter("Test One", 100.0, 100.0);
    assert!(metres_walked(&mut world, one) > 1.0);
    assert_eq!(told(&world, one), None);
}

#[test]
fn the_follow_camera_is_set_and_cleared() {
    let rules = "CAMERA_ACTIVE, 1, CAMERA_FOCUS_OFFSET, <1, 2, 3>, CAMERA_DISTANCE, 8.5, 99, 1, 7";
    for way in ["clear", "stand"] {
        let (mut world, one) = seated(&[&asking(&format!("llSetCameraParams([{rules}]);"))]);
        let set = world[one].last::<SetFollowCamProperties>().unwrap();
        let properties: Vec<_> =
            set.camera_property.iter().map(|it| (it.r#type, it.value)).collect();
        assert_eq!(properties, [(2, 1.0), (3, 2.0), (4, 3.0), (7, 8.5), (12, 1.0)]);
        match way {
            "stand" => update(&mut world, one, |it| it.control_flags = Keys::STAND_UP.bits()),
            _ => command(&mut world, one, way),
        }
        world.run(0.3);
        let cleared = world[one].last::<ClearFollowCamProperties>().unwrap();
        assert_eq!(cleared.object_data.object_id, set.object_data.object_id);
    }
    let (mut world, one) =
        seated(&[&asking("llSetCameraParams([CAMERA_ACTIVE, 1, CAMERA_FOCUS, 2]);")]);
    assert!(world[one].heard::<SetFollowCamProperties>().is_empty());
    assert!(heard(&mut world, one)[0].contains("rule 17 cannot be of type integer"));
}

#[test]
fn a_seat_sets_its_sitters_camera() {
    let source = doing(
        "llSetCameraEyeOffset(<-4, 0, 2>); llSetCameraAtOffset(<1, 0, 0>); llForceMouselook(TRUE);
        llSetLinkCamera(LINK_SET, <9, 9, 9>, <9, 9, 9>);",
    );
    let (world, one) = seated(&[&source]);
    let seat = world[one].last::<AvatarSitResponse>().unwrap().sit_transform;
    assert_eq!((seat.camera_eye_offset, seat.camera_at_offset), (vec3(-4.0, 0.0, 2.0), Vec3::X));
    assert!(seat.force_mouselook);
    let source = doing(
        "llForceMouselook(1); llForceMouselook(0); llSetLinkCamera(LINK_THIS, <0, 0, 3>, <0, 1, 0>);",
    );
    let (world, one) = seated(&[&source]);
    let seat = world[one].last::<AvatarSitResponse>().unwrap().sit_transform;
    assert_eq!((seat.camera_eye_offset, seat.force_mouselook), (Vec3::Z * 3.0, false));
}

#[test]
fn a_hud_tracks_the_camera() {
    let (mut world, one) = start();
    let id = build(&mut world, one, &[&asking("")]);
    let item_id = taken(&mut world, one, id);
    // The top left corner.
    let object_data = rez_single_attachment_from_inv::ObjectData {
        item_id,
        attachment_pt: 34,
        ..Default::default()
    };
    let agent_data = world[one].agent_data();
    send(&mut world, one, &RezSingleAttachmentFromInv { agent_data, object_data });
    let (mut angle, mut window) = (AgentFOV::default(), AgentHeightWidth::default());
    (angle.agent_data.agent_id, angle.agent_data.session_id) =
        (world[one].agent, world[one].session);
    (window.agent_data.agent_id, window.agent_data.session_id) =
        (world[one].agent, world[one].session);
    angle.fov_block.vertical_angle = std::f32::consts::FRAC_PI_2;
    (window.height_width_block.width, window.height_width_block.height) = (2000, 1000);
    world[one].send(&angle);
    world[one].send(&window);
    world[one].update_period = std::time::Duration::from_secs(60);
    world.run(1.2);
    update(&mut world, one, |it| {
        (it.camera_center, it.far) = (vec3(3.0, 2.0, 1.0), 256.0);
        (it.camera_at_axis, it.camera_left_axis, it.camera_up_axis) = (Vec3::Y, -Vec3::X, Vec3::Z);
    });
    let mut assert_says = |asked: &str, expected: &[f32]| {
        let said = say(&mut world, one, 5, asked).remove(0);
        let numbers =
            said.split(',').map(|it| it.trim_matches(['<', '>', ' ']).parse::<f32>().unwrap());
        assert!(numbers.zip(expected).all(|(it, wanted)| (it - wanted).abs() < 1e-3), "{said}");
    };
    assert_says("camera", &[3.0, 2.0, 1.0, 0.0, 1.0, 0.0, angle.fov_block.vertical_angle, 2.0]);
    assert_says("hud", &[1.0, 0.09 - 1.0, 0.18 - 0.5]);
}
