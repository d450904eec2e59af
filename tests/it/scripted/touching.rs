//! What everyday content does when it is handled: touches, text boxes, seats and looks.

use super::*;
use crate::sitting::sit_on;

#[test]
fn a_touch_is_told_from_start_to_end_with_its_spot() {
    let (mut world, one) = start();
    let source = r#"default {
        touch_start(integer n) { llOwnerSay(llList2CSV([llDetectedTouchFace(0), llDetectedTouchST(0), llDetectedTouchUV(0),
            llDetectedTouchPos(0), llDetectedTouchNormal(0), llDetectedTouchBinormal(0)]));
            llOwnerSay((string)(llVecDist(llDetectedPos(0), llGetPos()) < 3) + (string)llVecMag(llDetectedVel(0))); }
        touch(integer n) { llOwnerSay((string)llDetectedGrab(0)); }
        touch_end(integer n) { llOwnerSay("end " + llDetectedName(0)); } }"#;
    let object_id = build(&mut world, one, &[source]);
    let (local_id, agent_data) = (prim(&mut world, object_id).local_id, world[one].agent_data());
    let (agent_id, session_id) = (world[one].agent, world[one].session);
    let [st_coord, uv_coord, position, normal, binormal] =
        [1.0, 2.0, 3.0, 4.0, 5.0].map(Vec3::splat);
    let spot =
        object_grab::SurfaceInfo { face_index: 2, st_coord, uv_coord, position, normal, binormal };
    let object_data = object_grab::ObjectData { local_id, ..Default::default() };
    let told =
        send(&mut world, one, &ObjectGrab { agent_data, object_data, surface_info: vec![spot] });
    let vectors = (1..=5).map(|it| format!(", <{it}.000000, {it}.000000, {it}.000000>"));
    assert_eq!(told, [format!("2{}", vectors.collect::<String>()), "10.000000".into()]);

    let mut drag = ObjectGrabUpdate::default();
    (drag.agent_data.agent_id, drag.agent_data.session_id) = (agent_id, session_id);
    (drag.object_data.object_id, drag.object_data.grab_position) = (object_id, SPOT + Vec3::X);
    assert_eq!(send(&mut world, one, &drag), ["<1.000000, 0.000000, 0.000000>"]);
    let mut release = ObjectDeGrab { agent_data: world[one].agent_data(), ..Default::default() };
    release.object_data.local_id = local_id;
    assert_eq!(send(&mut world, one, &release), ["end Test One"]);
}

#[test]
fn listens_are_switched_and_removed_by_their_handles() {
    let (mut world, one) = start();
    let source = r#"integer handle; default {
        state_entry() { llListen(1, "", "", ""); handle = llListen(2, "", "", ""); }
        listen(integer channel, string name, key id, string text) {
            if (channel == 2) llWhisper(0, "heard");
            else if (text == "remove") llListenRemove(handle);
            else llListenControl(handle, (integer)text); } }"#;
    build(&mut world, one, &[source]);
    for (order, lines) in [("0", 0), ("1", 1), ("remove", 0), ("1", 0)] {
        say(&mut world, one, 1, order);
        assert_eq!(say(&mut world, one, 2, "x").len(), lines, "{order}");
    }
}

#[test]
fn a_text_box_and_a_web_address_reach_the_viewer() {
    let (mut world, one) = start();
    let source = doing(
        r#"llTextBox(llGetOwner(), "Name?", 4); llLoadURL(llGetOwner(), "See", "https://example.org/");"#,
    );
    build(&mut world, one, &[&source]);
    world.run(1.5);
    let [dialog] = world[one].heard::<ScriptDialog>().try_into().unwrap();
    assert_eq!((dialog.data.chat_channel, &*dialog.buttons[0].button_label), (4, "!!llTextBox!!"));
    let [offer] = world[one].heard::<LoadURL>().try_into().unwrap();
    assert_eq!((&*offer.data.message, &*offer.data.url), ("See", "https://example.org/"));
}

#[test]
fn a_child_prim_is_given_a_seat_and_an_animated_texture() {
    let (mut world, one) = start();
    let source = r#"default {
        state_entry() { llLinkSitTarget(2, <0, 0, 1>, ZERO_ROTATION);
            llSetLinkTextureAnim(2, ANIM_ON | LOOP, ALL_SIDES, 4, 2, 0, 8, 0.5); }
        changed(integer what) { llOwnerSay(llKey2Name(llAvatarOnLinkSitTarget(2)) + llKey2Name(llAvatarOnSitTarget()));
            llSetLinkTextureAnim(2, 0, ALL_SIDES, 0, 0, 0, 0, 0); } }"#;
    let owner = world[one].agent;
    let child = Prim { position: Vec3::X, ..boxed(&world, owner, &[]) };
    let (seat, bench) = (child.id, Object::linked(boxed(&world, owner, &[source]), vec![child]));
    let bench = put(&mut world, bench);
    let frames = [[3, 255, 4, 2], [0; 4], 8f32.to_le_bytes(), 0.5f32.to_le_bytes()];
    assert_eq!(prim(&mut world, seat).texture_animation, frames.concat());
    sit_on(&mut world, one, bench, Vec3::ZERO);
    assert_eq!(heard(&mut world, one), ["Test One"]);
    assert!(prim(&mut world, seat).texture_animation.is_empty());
}
