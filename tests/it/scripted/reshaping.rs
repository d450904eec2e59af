//! Scripts that change what physics must know of their prims, and what that may cost others.

use super::keeping::{taken, wear};
use super::links::{obey, obeying};
use super::*;
use heartland::physics::Workshop;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// Builds shapes at once, unless it is stalled.
#[derive(Default)]
struct Stalling(AtomicBool);

impl Workshop for Stalling {
    fn start(&self, job: Box<dyn FnOnce() + Send>) -> bool {
        (!self.0.load(SeqCst)).then(job).is_some()
    }

    fn asset(&self, _: AssetId) -> Result<Vec<u8>, String> {
        Err("missing".into())
    }
}

/// An oval disc, whose shape has to be built. When it is told to, it goes from 2 m thick to 1 m.
fn disc(world: &mut World, owner: Guest, at: Vec3, flags: PrimFlags) -> (PrimId, Arc<Stalling>) {
    let workshop = Arc::new(Stalling::default());
    world.region().scene.set_workshop(workshop.clone());
    let source = obeying(&["integer i; for (i = 9; i >= 0; i--) llSetScale(<8, 6, 1 + i * 0.1>);"]);
    let (scale, shape) = (vec3(8.0, 6.0, 2.0), PrimShape::CYLINDER);
    let prim =
        Prim { position: at, scale, shape, flags, ..boxed(world, world[owner].agent, &[&source]) };
    (put(world, Object::new(prim)), workshop)
}

#[test]
fn a_resized_floor_holds_nobody_still_and_bears_them_until_its_shape_is_built() {
    let (mut world, one) = start();
    let (agent, at) = (world[one].agent, vec3(100.0, 100.0, GROUND + 10.0));
    let (_, workshop) = disc(&mut world, one, at, PrimFlags::empty());
    let assert_lands = |world: &mut World, height: f32| {
        world.region().scene.place_avatar(agent, at + Vec3::Z * 4.0).unwrap();
        world.run(2.0);
        let avatar = world.region().scene.presences.avatar(agent).unwrap();
        let feet = avatar.position().z - avatar.height / 2.0 - at.z;
        assert!((feet - height).abs() < 0.1, "{feet} is not {height}");
    };
    assert_lands(&mut world, 1.0);
    workshop.0.store(true, SeqCst);
    obey(&mut world, one, 0);
    assert_lands(&mut world, 1.0);
    workshop.0.store(false, SeqCst);
    assert_lands(&mut world, 0.5);
}

#[test]
fn a_resized_body_falls_on_and_takes_its_new_shape_later() {
    let (mut world, one) = start();
    let (id, workshop) =
        disc(&mut world, one, vec3(110.0, 100.0, GROUND + 9.0), PrimFlags::PHYSICS);
    let assert_rests = |world: &mut World, height: f32| {
        world.run(3.0);
        let objects = world.region().scene.objects();
        let at = objects.world_pose(objects.find(id).unwrap()).unwrap().0.z - GROUND;
        assert!((at - height).abs() < 0.1, "{at} is not {height}");
    };
    workshop.0.store(true, SeqCst);
    obey(&mut world, one, 0);
    assert_rests(&mut world, 1.0);
    workshop.0.store(false, SeqCst);
    assert_rests(&mut world, 0.5);
}

#[test]
fn only_a_large_prim_that_collides_keeps_physics_off_and_the_other_rules_still_count() {
    let (mut world, one) = start();
    let trying = |rules: &str| {
        format!(
            "llSetStatus(STATUS_PHYSICS, FALSE);
            llSetLinkPrimitiveParamsFast(2, [{rules}, PRIM_PHYSICS, TRUE]);
            show([llGetStatus(STATUS_PHYSICS)] + llGetLinkPrimitiveParams(2, [PRIM_SIZE]));"
        )
    };
    let source = obeying(&[
        &trying("PRIM_SIZE, <1, 1, 0.005>"),
        &trying("PRIM_SIZE, <1, 100, 1>"),
        &trying("PRIM_PHYSICS_SHAPE_TYPE, PRIM_PHYSICS_SHAPE_NONE"),
    ]);
    let root = boxed(&world, world[one].agent, &[&source]);
    let child = Prim { position: Vec3::Z, ..boxed(&world, world[one].agent, &[]) };
    put(&mut world, Object::linked(root, vec![child]));
    let answers = [0, 1, 2].map(|number| obey(&mut world, one, number)).concat();
    assert_eq!(answers, ["1, <1, 1, 0.005000>", "0, <1, 100, 1>", "1, <1, 100, 1>"]);
}

#[test]
fn an_attachment_does_not_turn_physical() {
    let (mut world, one) = start();
    let source = obeying(&["llSetStatus(STATUS_PHYSICS, TRUE);
        show([llGetStatus(STATUS_PHYSICS), llScaleByFactor(0.5)]);"]);
    let id = build(&mut world, one, &[&source]);
    let item = taken(&mut world, one, id);
    wear(&mut world, one, item);
    assert_eq!(obey(&mut world, one, 0), ["0, 1"]);
}

#[test]
fn dear_rules_count_as_several() {
    let (mut world, one) = start();
    let following = |rule: &str| {
        format!(
            "list l = [{rule}]; integer i; for (; i < 9; i++) l += l;
            llSetLinkPrimitiveParamsFast(LINK_THIS, l);"
        )
    };
    let cheap = following("PRIM_GLOW, ALL_SIDES, 0.5");
    let dear = following("PRIM_RENDER_MATERIAL, ALL_SIDES, NULL_KEY");
    build(&mut world, one, &[&obeying(&[&cheap, &dear])]);
    assert!(obey(&mut world, one, 0).is_empty());
    assert!(obey(&mut world, one, 1).concat().contains("may follow 16384 rules"));
}

#[test]
fn another_object_is_journalled_only_if_it_changed_and_no_oftener_than_its_scripts() {
    let (mut world, one) = start();
    let plain = build(&mut world, one, &[]);
    let scripted = build(&mut world, one, &[COUNTER]);
    let source = obeying(&[&format!(
        r#"osSetPrimitiveParams("{plain}", []); osSetPrimitiveParams("{scripted}", [PRIM_NAME, "x"]);"#
    )]);
    build(&mut world, one, &[&source]);
    world.run(3.0);
    let before = world.region().scene.view();
    let journalled = |world: &mut World| {
        let change = world.region().scene.view().change_since(&before);
        [plain, scripted].map(|id| change.objects.contains_key(&id))
    };
    obey(&mut world, one, 0);
    assert_eq!(journalled(&mut world), [false, false]);
    world.run(30.0);
    assert_eq!(journalled(&mut world), [false, true]);
}
