//! The collision events.

use super::keeping::{taken, wear};
use super::*;
use crate::travel::{EAST, head};
use heartland::scene::locomotion::ControlFlags;

/// Tells of each coming and going, with its prim's name.
fn reporter(setup: &str) -> String {
    format!(
        r#"tell(string what, integer n) {{
            while (n--) llOwnerSay(llDumpList2String([llGetObjectName(), what, llDetectedName(n), llDetectedLinkNumber(n)], " "));
        }}
        default {{
            state_entry() {{ {setup} }}
            collision_start(integer n) {{ tell("start", n); }}
            collision_end(integer n) {{ tell("end", n); }}
        }}"#
    )
}

const LANDER: &str = r#"integer n; default {
    land_collision_start(vector at) { llOwnerSay("landed " + (string)llRound(at.z - 0.1)); }
    land_collision(vector at) { if (++n == 5) llOwnerSay("lying"); }
    land_collision_end(vector at) { llOwnerSay("left"); }
}"#;

/// A loose half-metre box that does not bounce.
fn loose(world: &World, owner: Guest, name: &str, position: Vec3, sources: &[&str]) -> Prim {
    let physics = Some(Box::new(PrimPhysics { restitution: 0.0, ..PrimPhysics::default() }));
    let (name, scale, flags) = (name.into(), Vec3::splat(0.5), PrimFlags::PHYSICS);
    Prim { name, position, scale, flags, physics, ..boxed(world, world[owner].agent, sources) }
}

fn wall(world: &mut World, owner: Guest, source: &str) -> PrimId {
    let prim = boxed(world, world[owner].agent, &[source]);
    put(world, Object::new(Prim { scale: vec3(0.1, 8.0, 8.0), ..prim }))
}

fn walk(world: &mut World, guest: Guest, bearing: f32, seconds: f32) -> Vec<String> {
    head(world, guest, bearing);
    world.run(seconds);
    world[guest].keys = ControlFlags::empty();
    world.run(0.6);
    heard(world, guest)
}

fn shift(world: &mut World, id: PrimId, edit: impl FnOnce(&mut Prim)) {
    let scene = &mut world.region().scene;
    let slot = scene.objects().slot_of_id(id).unwrap();
    scene.edit_object(slot, |object| edit(object.root_mut())).unwrap();
}

#[test]
fn a_wall_is_told_who_leans_on_it_and_for_how_long() {
    let (mut world, one) = start();
    let source = r#"integer ticks; default {
        collision_start(integer n) { llOwnerSay(llList2CSV([n, llDetectedKey(0), llDetectedType(0) & AGENT])); llResetTime(); }
        collision(integer n) { ticks++; }
        collision_end(integer n) { llOwnerSay((string)(llFabs(ticks / llGetTime() - 9) < 1.5)); }
    }"#;
    wall(&mut world, one, source);
    world.run(1.0);
    assert_eq!(heard(&mut world, one), [""; 0]);
    assert_eq!(walk(&mut world, one, EAST, 1.5), [format!("1, {}, 1", world[one].agent)]);
    assert_eq!(walk(&mut world, one, std::f32::consts::PI, 0.5), ["1"]);
}

#[test]
fn a_floor_feels_feet_and_a_handler_of_a_later_state_is_served() {
    let (mut world, one) = start();
    let source =
        reporter("").replace("default {", "default { state_entry() { state on; } } state on {");
    let prim = boxed(&world, world[one].agent, &[&source]);
    put(
        &mut world,
        Object::new(Prim { position: SPOT.with_z(GROUND), scale: vec3(1.0, 4.0, 0.2), ..prim }),
    );
    assert_eq!(walk(&mut world, one, EAST, 1.5), ["Box start Test One 0", "Box end Test One 0"]);
}

#[test]
fn a_detector_is_walked_through_and_has_only_starts_and_ends() {
    let (mut world, one) = start();
    let source = reporter("llVolumeDetect(TRUE);")
        .replace("default {", r#"default { collision(integer n) { llOwnerSay("lasting"); }"#);
    wall(&mut world, one, &source);
    assert_eq!(walk(&mut world, one, EAST, 1.5), ["Box start Test One 0", "Box end Test One 0"]);
}

#[test]
fn a_detector_of_any_shape_has_an_inside_and_a_plain_phantom_feels_nothing() {
    let (mut world, one) = start();
    let prim = boxed(&world, world[one].agent, &[&reporter("llVolumeDetect(TRUE);")]);
    let shape = PrimShape { path_twist: 20, ..PrimShape::BOX };
    put(&mut world, Object::new(Prim { shape, scale: Vec3::splat(20.0), ..prim }));
    wall(&mut world, one, &reporter("llSetStatus(STATUS_PHANTOM, TRUE);"));
    assert_eq!(walk(&mut world, one, EAST, 1.5), ["Box start Test One 0"]);
}

#[test]
fn a_bullet_is_not_missed_between_two_steps() {
    let (mut world, one) = start();
    wall(&mut world, one, &reporter("llVolumeDetect(TRUE);"));
    let bullet = loose(&world, one, "Bullet", vec3(120.3, 100.0, GROUND + 1.5), &[&reporter("")]);
    let physics = Some(Box::new(PrimPhysics { buoyancy: 1.0, ..PrimPhysics::default() }));
    let id = put(&mut world, Object::new(Prim { physics, scale: Vec3::splat(0.05), ..bullet }));
    shift(&mut world, id, |it| it.velocity = Vec3::X * -120.0);
    world.run(0.5);
    let heard = heard(&mut world, one);
    for line in ["Box start Bullet 0", "Box end Bullet 0", "Bullet start Test One 0"] {
        assert!(heard.iter().any(|it| it == line), "{line}: {heard:?}");
    }
    assert!(!heard.iter().any(|it| it == "Bullet start Box 0"), "{heard:?}");
}

#[test]
fn a_body_is_told_of_the_land_even_while_it_sleeps_or_is_rebuilt() {
    let (mut world, one) = start();
    let prim = loose(&world, one, "Stone", SPOT + vec3(3.0, 0.0, 2.0), &[LANDER]);
    let id = put(&mut world, Object::new(prim));
    world.run(5.0);
    assert_eq!(heard(&mut world, one), ["landed 21", "lying"]);
    shift(&mut world, id, |it| it.material = 0);
    world.run(1.0);
    assert_eq!(heard(&mut world, one), [""; 0]);
    shift(&mut world, id, |it| it.position.z += 50.0);
    world.run(0.5);
    assert_eq!(heard(&mut world, one), ["left"]);
}

#[test]
fn both_a_body_and_what_it_falls_on_are_told() {
    let (mut world, one) = start();
    let source = r#"default { collision_start(integer n) {
        llOwnerSay(llList2CSV([llDetectedName(0), llDetectedType(0), llDetectedOwner(0) == llGetOwner()])); } }"#;
    build(&mut world, one, &[source]);
    let prim = loose(&world, one, "Stone", SPOT + Vec3::Z * 3.0, &[source]);
    put(&mut world, Object::new(prim));
    world.run(2.0);
    let mut heard = heard(&mut world, one);
    heard.sort();
    assert_eq!(heard, ["Box, 12, 1", "Stone, 10, 1"]);
}

#[test]
fn a_child_keeps_its_collisions_unless_it_has_no_handler_or_passes_them_on() {
    let (keeps, passes) = (reporter(""), reporter("llPassCollisions(TRUE);"));
    let (child, root) = ("Child start Stone 2", "Box start Stone 2");
    let cases: [(&[&str], &[&str]); 3] =
        [(&[], &[root]), (&[&keeps], &[child]), (&[&passes], &[root, child])];
    let (mut world, one) = start();
    for (row, (sources, wanted)) in cases.into_iter().enumerate() {
        let (owner, position) = (world[one].agent, SPOT + Vec3::Y * 3.0 * row as f32);
        let root = Prim { position, ..boxed(&world, owner, &[&keeps]) };
        let child =
            Prim { name: "Child".into(), position: Vec3::X * 2.0, ..boxed(&world, owner, sources) };
        put(&mut world, Object::linked(root, vec![child]));
        let stone = loose(&world, one, "Stone", position + vec3(2.0, 0.0, 1.5), &[]);
        put(&mut world, Object::new(stone));
        world.run(1.0);
        let mut heard = heard(&mut world, one);
        heard.sort();
        assert_eq!(heard, wanted);
    }
}

#[test]
fn filters_go_by_name_and_key_and_outlive_a_restart() {
    let (mut world, one) = start();
    let filtered = |filter: &str| {
        format!(
            r#"default {{ state_entry() {{ llCollisionFilter({filter}); }}
                collision_start(integer n) {{ llOwnerSay(llGetScriptName()); }} }}"#
        )
    };
    let sources = [
        r#""test ONE", "", TRUE"#,
        r#""Test One", "", FALSE"#,
        r#""", llGetOwner(), TRUE"#,
        r#""Other", llGetOwner(), TRUE"#,
        r#""Other", NULL_KEY, FALSE"#,
        r#""", "", FALSE"#,
    ]
    .map(filtered);
    let prim = boxed(&world, world[one].agent, &sources.each_ref().map(String::as_str));
    put(&mut world, Object::new(Prim { scale: vec3(0.1, 8.0, 8.0), ..prim }));
    let mut world = world.restart();
    let one = world.enter("Test One", 100.0, 100.0);
    heard(&mut world, one);
    assert_eq!(walk(&mut world, one, EAST, 1.5), ["0", "2", "4"]);
}

#[test]
fn an_attachment_is_told_what_its_wearer_touches() {
    let (mut world, one) = start();
    let id = build(&mut world, one, &[&reporter(""), LANDER]);
    let item = taken(&mut world, one, id);
    let mut lines = wear(&mut world, one, item);
    wall(&mut world, one, "default { state_entry() { llSetObjectName(\"Wall\"); } }");
    lines.extend(walk(&mut world, one, EAST, 1.5));
    assert_eq!(lines, ["landed 22", "lying", "Box start Wall 0"]);
    world[one].keys = ControlFlags::FLY | ControlFlags::UP_POS;
    world.run(4.0);
    assert_eq!(heard(&mut world, one), ["left", "Box end Wall 0"]);
}

#[test]
fn a_fixed_prim_makes_its_own_sound_when_it_is_walked_into() {
    let (mut world, one) = start();
    let sound = AssetId::random();
    wall(&mut world, one, &doing(&format!(r#"llCollisionSound("{sound}", 0.5);"#)));
    head(&mut world, one, EAST);
    world.run(2.0);
    let sounds = world[one].heard::<SoundTrigger>();
    let sounds: Vec<_> =
        sounds.iter().map(|it| (it.sound_data.sound_id, it.sound_data.gain)).collect();
    assert_eq!(sounds, [(sound, 0.5)]);
}

#[test]
fn more_contacts_than_a_frame_has_time_for_are_all_told_in_turn() {
    let (mut world, one) = start();
    let source = r#"default { state_entry() { llVolumeDetect(TRUE); }
        collision_start(integer n) { llSetObjectDesc((string)((integer)llGetObjectDesc() + n)); } }"#;
    let detectors: Vec<_> = (0..30)
        .map(|_| {
            let prim = boxed(&world, world[one].agent, &[source]);
            let prim =
                Prim { position: vec3(130.0, 100.0, 100.0), scale: vec3(50.0, 2.0, 2.0), ..prim };
            let id = prim.id;
            world.region().scene.receive_object(Object::new(prim));
            id
        })
        .collect();
    world.run(0.3);
    for x in 110..150 {
        let physics = Some(Box::new(PrimPhysics { buoyancy: 1.0, ..PrimPhysics::default() }));
        let stone = loose(&world, one, "Stone", vec3(x as f32, 100.0, 100.0), &[]);
        world.region().scene.receive_object(Object::new(Prim { physics, ..stone }));
    }
    world.run(0.5);
    assert!(detectors.into_iter().all(|id| prim(&mut world, id).description == "40"));
}

#[test]
fn a_root_is_told_of_the_land_once_however_many_prims_lie_on_it() {
    let (mut world, one) = start();
    let source = r#"integer n; default {
        land_collision(vector at) { n++; }
        touch_start(integer count) { llOwnerSay((string)(n / llGetTime() < 12 && n > 10)); } }"#;
    let root = loose(&world, one, "Raft", SPOT, &[source]);
    let plank = |it: u8| loose(&world, one, "Plank", Vec3::X * f32::from(it), &[]);
    let raft = Object::linked(root, (1..6).map(plank).collect());
    let id = put(&mut world, raft);
    world.run(3.0);
    assert_eq!(touch(&mut world, one, id), ["1"]);
}
