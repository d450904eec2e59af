//! Sensors, rays, and the details of other things.

use super::keeping::{taken, wear};
use super::*;
use crate::harness::Plan;
use crate::sitting::sit_on;
use glam::Quat;
use heartland::settings::Threat;

const SENSED: &str = r#"
    sensor(integer n) { list all; integer i; for (; i < n; i++) all += llDetectedName(i); llOwnerSay(llList2CSV(all)); }
    no_sensor() { llOwnerSay("none"); }"#;

fn thing(world: &mut World, name: &str, offset: Vec3, change: impl FnOnce(&mut Prim)) -> PrimId {
    let owner = world.region().scene.estate_owner();
    let mut prim = Prim { name: name.into(), position: SPOT + offset, ..boxed(world, owner, &[]) };
    change(&mut prim);
    let id = prim.id;
    world.region().scene.receive_object(Object::new(prim));
    id
}

/// What a box says, which then goes away.
fn once(world: &mut World, guest: Guest, source: &str) -> Vec<String> {
    let id = build(world, guest, &[source]);
    let scene = &mut world.region().scene;
    scene.remove_object(scene.objects().slot_of_id(id).unwrap());
    heard(world, guest)
}

fn sense(world: &mut World, guest: Guest, arguments: &str) -> String {
    let source = format!("default {{ state_entry() {{ llSensor({arguments}); }} {SENSED} }}");
    once(world, guest, &source).concat()
}

/// Vectors and floats are given to a decimal place.
fn value(world: &mut World, guest: Guest, list: &str) -> String {
    let source = doing(&format!("show(llDumpList2String({list}, \"|\"));"));
    let text = once(world, guest, &source).concat();
    let is_break = |it: char| "|<>, ".contains(it);
    let round = |part: &str| {
        let (word, end) = part.split_at(part.find(is_break).unwrap_or(part.len()));
        let number = word.parse::<f32>().ok().filter(|_| word.contains('.'));
        number.map_or(part.into(), |it| format!("{}{end}", (it * 10.0).round() / 10.0 + 0.0))
    };
    text.split_inclusive(is_break).map(round).collect()
}

#[test]
fn a_sensor_finds_by_kind_name_key_range_and_arc_the_nearest_first() {
    let (mut world, one) = start();
    let two = world.enter("Test Two", 110.0, 100.0);
    let rock = thing(&mut world, "Rock", Vec3::X * 5.0, |_| {});
    thing(&mut world, "Side", Vec3::Y * 4.0, |it| it.flags = PrimFlags::PHANTOM);
    thing(&mut world, "Far", Vec3::X * 97.0, |_| {});
    let inventory = boxed(&world, world[one].agent, &[&doing("")]).inventory;
    thing(&mut world, "Clever", Vec3::X * 6.0, |it| it.inventory = inventory);
    let (by_key, rock) = (
        format!(r#""", "{}", AGENT, 50, PI"#, world[two].agent),
        format!(r#""", "{rock}", PASSIVE, 50, PI"#),
    );
    for (arguments, wanted) in [
        (r#""", "", AGENT, 50, PI"#, "Test One, Test Two"),
        (r#""", "", AGENT, 5, PI"#, "Test One"),
        (r#""", "", AGENT, 50, 1"#, "Test Two"),
        (r#""test two", "", AGENT, 50, PI"#, "Test Two"),
        (r#""test.two", "", AGENT, 50, PI"#, "none"),
        (r#""test.two", "", AGENT_BY_USERNAME, 50, PI"#, "Test Two"),
        (r#""", "", NPC, 50, PI"#, "none"),
        (&by_key, "Test Two"),
        (&rock, "Rock"),
        (r#""", "", PASSIVE, 500, PI"#, "Side, Rock"),
        (r#""", "", PASSIVE, 500, PI / 4"#, "Rock"),
        (r#""Side", "", PASSIVE, 500, PI"#, "Side"),
        (r#""", "", AGENT | SCRIPTED, 50, PI"#, "Clever"),
        (r#""", "", AGENT | ACTIVE | PASSIVE, 7, PI"#, "Test One, Side, Rock, Clever"),
        (r#""", "", AGENT | PASSIVE, -7, PI"#, "none"),
    ] {
        assert_eq!(sense(&mut world, one, arguments), wanted, "{arguments}");
    }
    (0..40).for_each(|n| _ = thing(&mut world, "Many", Vec3::Z * (2 + n) as f32, |_| {}));
    assert_eq!(sense(&mut world, one, r#""Many", "", PASSIVE, 96, PI"#).split(", ").count(), 32);
}

#[test]
fn a_sensor_tells_npcs_from_people_unless_they_pass_for_them() {
    let mut plan = Plan::alpha(256);
    plan.settings.os_threat_level = Threat::Severe;
    let mut world = plan.start();
    let one = world.enter("Test One", 100.0, 100.0);
    let create = r#"osNpcCreate("Ann", "Droid", <106, 100, 0>, "", 0);
        osNpcCreate("Bob", "Droid", <110, 100, 0>, "", OS_NPC_SENSE_AS_AGENT);"#;
    build(&mut world, one, &[&doing(create)]);
    world.run(1.5);
    for (arguments, wanted) in [
        (r#""", "", AGENT, 50, PI"#, "Test One, Bob Droid"),
        (r#""", "", NPC, 50, PI"#, "Ann Droid"),
        (r#""Ann Droid", "", NPC, 50, PI"#, "Ann Droid"),
    ] {
        assert_eq!(sense(&mut world, one, arguments), wanted, "{arguments}");
    }
}

#[test]
fn a_repeating_sensor_outlives_a_restart_and_a_take_and_overlooks_its_wearer() {
    let (mut world, one) = start();
    let source = format!(
        r#"default {{ state_entry() {{ llSensorRepeat("", "", AGENT, 20, PI, 1); }} {SENSED} }}"#
    );
    let id = build(&mut world, one, &[&source]);
    world.run(2.0);
    assert_eq!(heard(&mut world, one), ["Test One"; 2]);
    let mut world = world.restart();
    let one = world.enter("Test One", 100.0, 100.0);
    heard(&mut world, one);
    world.run(2.0);
    assert_eq!(heard(&mut world, one), ["Test One"; 2]);
    let item = taken(&mut world, one, id);
    world.enter("Test Two", 110.0, 100.0);
    wear(&mut world, one, item);
    world.run(2.0);
    assert_eq!(heard(&mut world, one), ["Test Two"; 2]);
}

#[test]
fn a_ray_meets_each_kind_of_thing_as_its_options_say() {
    let (mut world, one) = start();
    let floating = Some(Box::new(PrimPhysics { buoyancy: 1.0, ..PrimPhysics::default() }));
    let at = |z: f32| vec3(-2.0, 0.0, z - SPOT.z);
    let ghost = thing(&mut world, "", at(50.0), |it| it.flags = PrimFlags::PHANTOM);
    let body = thing(&mut world, "", at(40.0), |it| {
        (it.flags, it.physics) = (PrimFlags::PHYSICS, floating)
    });
    let owner = world[one].agent;
    let root = Prim { position: vec3(95.0, 100.0, 30.0), ..boxed(&world, owner, &[]) };
    let child = Prim { position: Vec3::X * 5.0, ..boxed(&world, owner, &[]) };
    let child_id = child.id;
    let root = put(&mut world, Object::linked(root, vec![child]));
    let (nil, hit) = (PrimId::NIL, |z| format!("<100, 100, {z}>"));
    for (options, wanted) in [
        ("", format!("{body}|{}|1", hit(40.5))),
        ("RC_DETECT_PHANTOM, TRUE", format!("{ghost}|{}|1", hit(50.5))),
        (
            "RC_MAX_HITS, 99",
            format!(
                "{body}|{}|{child_id}|{}|{owner}|{}|{nil}|{}|4",
                hit(40.5),
                hit(30.5),
                hit(22.9),
                hit(21.0)
            ),
        ),
        ("RC_REJECT_TYPES, 2, RC_DATA_FLAGS, 7", format!("{root}|{}|2|<0, 0, 1>|1", hit(30.5))),
        ("RC_REJECT_TYPES, 6", format!("{owner}|{}|1", hit(22.9))),
        ("RC_REJECT_TYPES, 7", format!("{nil}|{}|1", hit(21.0))),
        ("RC_REJECT_TYPES, 15", "0".into()),
    ] {
        let cast = format!("llCastRay(<100, 100, 60>, <100, 100, 0>, [{options}])");
        assert_eq!(value(&mut world, one, &cast), wanted, "{options}");
    }
    for (rejected, hits) in [("0", "1"), ("RC_REJECT_HOST", "0"), ("RC_REJECT_HOSTGROUP", "0")] {
        let cast = format!(
            "llList2List(llCastRay(llGetPos() + <0, 0, 2>, llGetPos(), [0, {rejected}]), -1, -1)"
        );
        assert_eq!(value(&mut world, one, &cast), hits);
    }
}

#[test]
fn a_ray_waits_for_the_true_shape_of_what_nothing_has_been_near() {
    let (mut world, one) = start();
    let pipe = thing(&mut world, "", vec3(98.0, 0.0, 500.0), |it| {
        (it.shape.profile_hollow, it.scale) = (40_000, vec3(10.0, 10.0, 1.0));
    });
    let cast = |x| format!("llCastRay(<{x}, 100, 600>, <{x}, 100, 400>, [])");
    assert_eq!(value(&mut world, one, &cast(200.0)), "0");
    assert_eq!(value(&mut world, one, &cast(204.5)), format!("{pipe}|<204.5, 100, 522>|1"));
    world.region().scene.pause_physics(true);
    thing(&mut world, "", vec3(98.0, 0.0, 510.0), |it| it.shape.profile_hollow = 30_000);
    assert_eq!(value(&mut world, one, &cast(200.0)), "0");
}

#[test]
fn a_linkset_and_its_sitter_are_described() {
    let (mut world, one) = start();
    let owner = world[one].agent;
    let root = Prim { position: vec3(100.0, 103.0, 21.5), ..boxed(&world, owner, &[&doing("")]) };
    let child = Prim {
        name: "Arm".into(),
        position: vec3(2.0, 0.0, 1.0),
        rotation: Quat::from_rotation_z(std::f32::consts::FRAC_PI_2),
        scale: vec3(4.0, 2.0, 1.0),
        ..boxed(
            &world,
            owner,
            &[&doing("if (llGetLinkNumber() == 2) show((string)llGetGeometricCenter());")],
        )
    };
    let arm = child.id;
    let root = put(&mut world, Object::linked(root, vec![child]));
    assert_eq!(heard(&mut world, one), ["<1.000000, 0.000000, 0.500000>"]);
    assert_eq!(sit_on(&mut world, one, root, Vec3::ZERO), None);
    for (asked, wanted) in [
        (format!(r#"llGetBoundingBox("{arm}")"#), "<-0.5, -2, -0.5>|<3, 2, 1.5>".into()),
        (format!(r#"[llGetObjectMass("{arm}"), llGetObjectMass(llGetOwner())]"#), "90|1.5".into()),
        (
            format!(r#"llGetObjectDetails("{arm}", [OBJECT_NAME, OBJECT_POS, OBJECT_ROOT, OBJECT_LINK_NUMBER,
                OBJECT_PRIM_COUNT, OBJECT_RUNNING_SCRIPT_COUNT, OBJECT_SIT_COUNT, OBJECT_MASS, OBJECT_NAME])"#),
            format!("Arm|<102, 103, 22.5>|{root}|2|2|2|1|9000|Arm"),
        ),
        (
            "llGetObjectDetails(llGetOwner(), [OBJECT_NAME, OBJECT_ROOT, OBJECT_PATHFINDING_TYPE, 99])".into(),
            format!("Test One|{root}|1|-1"),
        ),
        (format!(r#"[llGetSubString((string)llGetObjectDetails("{arm}", [OBJECT_REZ_TIME]), 0, 3) != "1970"]"#), "1".into()),
    ] {
        assert_eq!(value(&mut world, one, &asked), wanted, "{asked}");
    }
}

#[test]
fn an_avatar_is_charged_with_what_it_wears() {
    let (mut world, one) = start();
    let id =
        build(&mut world, one, &[COUNTER, &doing("llSetScriptState(llGetScriptName(), FALSE);")]);
    let item = taken(&mut world, one, id);
    wear(&mut world, one, item);
    let asked =
        "llGetObjectDetails(llGetOwner(), [OBJECT_RUNNING_SCRIPT_COUNT, OBJECT_TOTAL_SCRIPT_COUNT,
        OBJECT_SCRIPT_MEMORY, OBJECT_PRIM_COUNT, OBJECT_ATTACHED_SLOTS_AVAILABLE])";
    assert_eq!(value(&mut world, one, asked), "1|2|16384|1|37");
}
