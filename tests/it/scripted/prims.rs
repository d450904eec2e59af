//! What scripts do to their prims.

use super::*;
use heartland::protocol::texture_entry::{Property, TextureEntry};

/// A root and a child, after the root's script has done this.
fn after(statements: &str) -> (Vec<String>, Arc<Object>) {
    let (mut world, one) = start();
    let root = boxed(&world, world[one].agent, &[&doing(statements)]);
    let child = Prim { position: Vec3::Z, ..boxed(&world, world[one].agent, &[]) };
    let id = put(&mut world, Object::linked(root, vec![child]));
    world.run(4.0);
    assert_eq!(
        world[one].picture.find(id).unwrap().position(world.now),
        object(&mut world, id).position()
    );
    (heard(&mut world, one), object(&mut world, id))
}

#[test]
fn a_prim_moves_ten_metres_at_a_time_and_stays_above_ground_and_in_the_region() {
    let (lines, object) = after(
        "llSetPos(llGetPos() + <0, 50, 0>); show(llGetPos());
        llSetPos(llGetPos() - <0, 0, 5>); show(llGetPos());
        show(llSetRegionPos(<-50, 5, 30>)); show(llSetRegionPos(<90, 90, 30>));
        llSetRot(<0, 0, 2, 0>); llSetScale(<0, 1000, 2>);",
    );
    assert_eq!(
        lines,
        ["<102.000000, 110.000000, 21.500000>", "<102.000000, 110.000000, 21.000000>", "0", "1"]
    );
    let root = object.root();
    assert_eq!((root.position, root.scale), (vec3(90.0, 90.0, 30.0), vec3(0.001, 256.0, 2.0)));
    assert_eq!(root.rotation.to_array(), [0.0, 0.0, 1.0, 0.0]);
}

#[test]
fn rules_reach_their_links_and_are_stored_as_viewers_read_them() {
    let (lines, object) = after(
        r#"llSetLinkPrimitiveParamsFast(LINK_THIS, [PRIM_TEXT, "top", <1, 0, 0>, 1,
            PRIM_LINK_TARGET, 2, PRIM_COLOR, 1, <0, 1, 0>, 0.2, PRIM_GLOW, ALL_SIDES, 1, PRIM_POS_LOCAL, <0, 2, 0>,
            PRIM_TYPE, PRIM_TYPE_TORUS, 0, <0, 0.5, 0>, 0, <0, 0, 0>, <1, 0.25, 0>, <0, 0, 0>, <0, 1, 0>, <0, 0, 0>, 1, 0, 0]);
        show(llGetNumberOfSides());
        llSetPrimitiveParams([PRIM_NAME, "half", PRIM_SIZE, 3]);
        llSetPrimitiveParams([PRIM_GLTF_NORMAL]);"#,
    );
    let unknown = "0: llSetPrimitiveParams: rule 45 is not supported";
    assert_eq!(
        lines,
        ["6", "0: llSetPrimitiveParams: value 1 of rule 7 cannot be of type integer", unknown]
    );
    let [root, child] = object.prims() else { panic!() };
    assert_eq!(
        (root.name.as_str(), root.hover_text.as_ref().unwrap().color),
        ("half", [255, 0, 0, 255])
    );
    let entry = TextureEntry::read(&child.texture_entry).unwrap();
    let colours = [0, 1].map(|face| entry.get(Property::InvertedColour, face)[..4].to_vec());
    assert_eq!(
        (colours, entry.get(Property::Glow, 4)[0]),
        ([vec![0; 4], vec![255, 0, 255, 204]], 255)
    );
    let torus =
        PrimShape { path_curve: 0x20, path_end: 25_000, path_scale_y: 175, ..PrimShape::CYLINDER };
    assert_eq!((child.position, child.shape), (Vec3::Y * 2.0, torus));
}

#[test]
fn what_is_set_by_rule_is_read_back() {
    let (lines, _) = after(
        r#"list rules = [PRIM_POINT_LIGHT, 1, <1, 0, 1>, 1.0, 5.0, 0.5, PRIM_FLEXIBLE, 1, 3, 0.5, 2.0, 1.0, 4.0, <1, 2, 3>,
            PRIM_TYPE, PRIM_TYPE_PRISM, 16, <0.25, 0.75, 0>, 0.5, <-0.5, 0.5, 0>, <0.5, 1, 0>, <-0.25, 0, 0>];
        llSetPrimitiveParams(rules + [PRIM_BUMP_SHINY, 2, 3, 17]);
        show(llList2CSV([PRIM_POINT_LIGHT] + llGetPrimitiveParams([PRIM_POINT_LIGHT]) + [PRIM_FLEXIBLE]
            + llGetPrimitiveParams([PRIM_FLEXIBLE]) + [PRIM_TYPE] + llGetPrimitiveParams([PRIM_TYPE])));
        show(llList2CSV(rules));
        show(llList2CSV(llGetPrimitiveParams([PRIM_BUMP_SHINY, 2, PRIM_BUMP_SHINY, 1, PRIM_BUMP_SHINY, 50])));"#,
    );
    assert_eq!((&lines[0], lines[2].as_str()), (&lines[1], "3, 17, 0, 0"));
}

#[test]
fn particles_have_the_old_form_unless_they_glow() {
    let (_, object) = after(
        "llParticleSystem([PSYS_SRC_PATTERN, 2, PSYS_PART_MAX_AGE, 1.5, PSYS_SRC_ACCEL, <0, 0, -1>]);
        llLinkParticleSystem(2, [PSYS_PART_START_GLOW, 1.0]);",
    );
    let [old, new] = [0, 1].map(|link| &object.prims()[link].particles);
    assert_eq!(
        (old.len(), old[8], &old[72..74], &old[34..36]),
        (86, 2, &[128, 1][..], &[128, 127][..])
    );
    assert_eq!(
        (new.len(), new[0], new[72], new[78], &new[94..]),
        (98, 68, 22, 3, &[255, 0, 7, 9][..])
    );
}

#[test]
fn rules_place_an_object_that_they_make_physical_and_give_it_the_chosen_material() {
    let (_, object) = after(
        "llSetPrimitiveParams([PRIM_POSITION, llGetPos() + <0, 5, 0>, PRIM_PHYSICS, TRUE,
            PRIM_PHYSICS_MATERIAL, DENSITY | RESTITUTION, 500, 9, 0, 9]);
        llSetPrimitiveParams([PRIM_PHYSICS, FALSE]);",
    );
    assert!((object.position().y - 105.0).abs() < 0.1);
    let wanted = PrimPhysics { density: 500.0, restitution: 0.0, ..PrimPhysics::default() };
    assert_eq!(object.root().physics.as_deref(), Some(&wanted));
}
