//! Scripts and their linksets: sitters as links, linking, and other objects.

use super::*;
use crate::sitting::sit_on;
use glam::Quat;

/// Runs each line of chat on channel 5 as the numbered statement of that list.
pub fn obeying(statements: &[&str]) -> String {
    let branch = |(number, it): (usize, &&str)| format!(r#"if (text == "{number}") {{ {it} }}"#);
    let branches: String = statements.iter().enumerate().map(branch).collect();
    format!(
        r#"show(list all) {{ llOwnerSay(llList2CSV(all)); }} default {{
        state_entry() {{ llListen(5, "", "", ""); }}
        listen(integer channel, string name, key id, string text) {{ {branches} }} }}"#
    )
}

pub fn obey(world: &mut World, guest: Guest, number: usize) -> Vec<String> {
    heard(world, guest);
    let lines = say(world, guest, 5, &number.to_string());
    world.run(3.0);
    let lines = lines.into_iter().chain(heard(world, guest));
    lines.map(|line| line.replace(".000000", "")).collect()
}

/// Prims of these names, each a metre above the last. The root has the script.
fn linkset(world: &mut World, owner: Guest, names: &[&str], sources: &[&str]) -> PrimId {
    let named = |(index, name): (usize, &&str)| {
        let prim = boxed(world, world[owner].agent, if index == 0 { sources } else { &[] });
        let position = if index == 0 { SPOT } else { Vec3::Z * index as f32 };
        Prim { name: name.to_string(), position, ..prim }
    };
    let mut prims: Vec<_> = names.iter().enumerate().map(named).collect();
    put(world, Object::linked(prims.remove(0), prims))
}

fn names(world: &mut World, id: PrimId) -> String {
    object(world, id).prims().iter().map(|prim| &prim.name[..]).collect()
}

#[test]
fn sitters_are_links_in_the_order_that_they_sat_down_and_can_be_moved() {
    let (mut world, one) = start();
    let two = world.enter("Test Two", 100.0, 101.0);
    let source = obeying(&[
        r#"show([llGetNumberOfPrims(), llGetLinkName(3), llGetLinkName(4), osGetLinkNumber("Test One"),
            llGetObjectLinkKey(llGetKey(), 4) == id]);"#,
        r#"llSetLinkPrimitiveParamsFast(3, [PRIM_NAME, "x", PRIM_POS_LOCAL, <1, 0, 2>, PRIM_ROT_LOCAL, <0, 0, 1, 0>,
            PRIM_LINK_TARGET, 4, PRIM_POSITION, <0, 15, 1>, PRIM_LINK_TARGET, 5, PRIM_POSITION, <9, 9, 9>]);
        show(llGetLinkPrimitiveParams(3, [PRIM_POS_LOCAL, PRIM_ROT_LOCAL, PRIM_POSITION, PRIM_MATERIAL, PRIM_COLOR, 0]));
        show(llGetLinkPrimitiveParams(LINK_ALL_CHILDREN, [PRIM_NAME, PRIM_POS_LOCAL]));"#,
        "llSetLinkPrimitiveParamsFast(3, [PRIM_POS_LOCAL, <-200, 0, 0>]); show(llGetLinkPrimitiveParams(3, [PRIM_POS_LOCAL]));",
    ]);
    let id = linkset(&mut world, one, &["a", "b"], &[&source]);
    let child = object(&mut world, id).prims()[1].id;
    assert_eq!(sit_on(&mut world, two, child, Vec3::Z * 0.5), None);
    assert_eq!(sit_on(&mut world, one, id, Vec3::X * 0.5), None);
    assert_eq!(obey(&mut world, one, 0), ["4, Test Two, Test One, 4, 1"]);
    assert_eq!(
        obey(&mut world, one, 1),
        [
            "<1, 0, 2>, <0, 0, 1, 0>, <103, 100, 23.500000>, 4, <0, 0, 0>, 0",
            "b, <0, 0, 1>, Test Two, <1, 0, 2>, Test One, <0, 15, 1>"
        ]
    );
    let seen = world[one].picture.find(world[two].agent).unwrap().position(world.now);
    assert!(seen.abs_diff_eq(vec3(1.0, 0.0, 2.0), 0.01), "{seen}");
    let agent = world[two].agent;
    let avatar = world.region().scene.presences.avatar(agent).unwrap();
    assert_eq!(avatar.rotation(), Quat::from_xyzw(0.0, 0.0, 1.0, 0.0));
    assert_eq!(obey(&mut world, one, 2), ["<1, 0, 2>"], "that is outside the region");
}

#[test]
fn links_are_made_and_broken_with_the_owners_leave_and_survive_a_crash() {
    let (mut world, one) = start();
    let two = world.enter("Test Two", 100.0, 101.0);
    let [spare, foreign] = [one, two].map(|owner| linkset(&mut world, owner, &["c", "d"], &[]));
    let source = obeying(&[
        &format!(
            r#"llCreateLink("{spare}", TRUE); show([llGetNumberOfPrims(), llGetLinkName(2)]);"#
        ),
        "llRequestPermissions(id, PERMISSION_CHANGE_LINKS);",
        &format!(r#"llCreateLink("{foreign}", TRUE); show([llGetNumberOfPrims()]);"#),
        "llBreakLink(3); llBreakLink(9); llBreakLink(LINK_SET); show([llGetNumberOfPrims()]);",
        "llBreakLink(LINK_ROOT); show([llGetNumberOfPrims()]);",
        &format!(r#"llCreateLink("{spare}", FALSE); show([llGetLinkNumber()]);"#),
        "llBreakAllLinks(); show([llGetLinkNumber()]);",
    ]);
    let id = linkset(&mut world, one, &["a", "b"], &[&source]);
    let refusal = "0: llCreateLink: the owner has not given PERMISSION_CHANGE_LINKS";
    assert_eq!(obey(&mut world, one, 0), [refusal, "2, b"]);
    say(&mut world, one, 5, "1");
    let item_id = prim(&mut world, id).inventory[0].id;
    let data = script_answer_yes::Data { task_id: id, item_id, questions: 0x80 };
    let answer = ScriptAnswerYes { agent_data: world[one].agent_data(), data };
    send(&mut world, one, &answer);
    assert_eq!(obey(&mut world, one, 2), ["2"]);
    assert_eq!(obey(&mut world, one, 0), ["4, c"]);
    assert_eq!(names(&mut world, id), "acdb");
    assert_eq!(obey(&mut world, one, 3), ["3"]);
    assert_eq!(obey(&mut world, one, 4), ["1"]);
    assert_eq!(names(&mut world, spare), "cb");
    assert_eq!(obey(&mut world, one, 5), ["2"]);

    let mut world = world.crash();
    let one = world.enter("Test One", 100.0, 100.0);
    assert_eq!(names(&mut world, id), "cab");
    assert_eq!(obey(&mut world, one, 6), ["0"]);
    assert_eq!(world.on_disk().objects.len(), 5);
}

#[test]
fn rules_reach_the_owners_other_objects_and_nobody_elses() {
    let (mut world, one) = start();
    let two = world.enter("Test Two", 100.0, 101.0);
    let [own, foreign] = [one, two].map(|owner| linkset(&mut world, owner, &["c", "d"], &[]));
    let change = |id| {
        format!(
            r#"osSetPrimitiveParams("{id}", [PRIM_NAME, "x", PRIM_LINK_TARGET, 2, PRIM_NAME, "y"]);
            show(osGetPrimitiveParams("{id}", [PRIM_LINK_TARGET, LINK_SET, PRIM_NAME]) + llGetObjectName());"#
        )
    };
    build(&mut world, one, &[&obeying(&[&change(own), &change(foreign)])]);
    assert_eq!(obey(&mut world, one, 0), ["x, y, Box"]);
    assert_eq!(obey(&mut world, one, 1), ["Box"]);
    let mut world = world.crash();
    world.enter("Test One", 100.0, 100.0);
    assert_eq!([own, foreign].map(|id| names(&mut world, id)), ["xy", "cd"]);
}

#[test]
fn a_linkset_is_scaled_whole_or_not_at_all_and_a_rule_moves_a_child_any_distance() {
    let (mut world, one) = start();
    let source = obeying(&["llSetLinkPrimitiveParamsFast(2, [PRIM_POS_LOCAL, <0, 0, 30>]);
        show([llScaleByFactor(2)]); show([llScaleByFactor(5)]);
        show(llGetLinkPrimitiveParams(2, [PRIM_POS_LOCAL, PRIM_SIZE]));"]);
    linkset(&mut world, one, &["a", "b"], &[&source]);
    assert_eq!(obey(&mut world, one, 0), ["1", "0", "<0, 0, 60>, <2, 2, 2>"]);
}

#[test]
fn a_least_delay_thins_out_repeating_events_and_outlives_a_restart() {
    let (mut world, one) = start();
    let source = r#"default {
        state_entry() { llListen(5, "", "", ""); llMinEventDelay(2); }
        listen(integer channel, string name, key id, string text) { llOwnerSay(text); }
        touch_start(integer n) { llOwnerSay("touched"); }
    }"#;
    let id = build(&mut world, one, &[source]);
    let mut world = world.restart();
    let one = world.enter("Test One", 100.0, 100.0);
    heard(&mut world, one);
    assert_eq!(["a", "b"].map(|text| say(&mut world, one, 5, text)).concat(), ["a"]);
    assert_eq!(touch(&mut world, one, id), ["touched"]);
    world.run(1.0);
    assert_eq!(say(&mut world, one, 5, "c"), ["c"]);
}
