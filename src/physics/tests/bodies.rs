//! Physical objects: falling, resting, being pushed and pulled, and keeping to the region.

use super::*;
use region_format::{PrimFlags, PrimPhysics};

const SPOT: Vec3 = vec3(110.0, 100.0, GROUND);

fn cube(position: Vec3) -> Prim {
    block(position, Vec3::splat(0.5))
}

fn with(prim: Prim, physics: PrimPhysics) -> Prim {
    Prim { physics: Some(Box::new(physics)), ..prim }
}

impl Rig {
    pub(super) fn drop(&mut self, prim: Prim) -> u32 {
        self.prims += 1;
        let prim = Prim { local_id: LocalId(self.prims), ..prim };
        assert!(self.world.set_body(self.prims, Arc::new(Object::new(prim))));
        self.prims
    }

    pub(super) fn body(&self, key: u32) -> BodyState {
        self.world.bodies[&key].state
    }

    /// Steps until nothing moves, and gives what happened on the way.
    #[track_caller]
    pub(super) fn settle(&mut self) -> Vec<Event> {
        let mut events = Vec::new();
        for _ in 0..(30.0 * self.rate) as u32 {
            self.world.step(1.0 / self.rate);
            events.extend(self.world.events());
            if self
                .world
                .bodies
                .values()
                .all(|it| self.world.rapier.bodies[it.handle].is_sleeping())
            {
                return events;
            }
        }
        panic!("still moving: {:?}", self.world.moved());
    }
}

#[test]
fn a_box_falls_with_gravity_lands_with_a_collision_and_sleeps() {
    for mut rig in Rig::at_each_rate() {
        let key = rig.drop(cube(SPOT + Vec3::Z * 10.25));
        rig.run(STAND, 1.0);
        assert_near(rig.body(key).velocity.z, -9.8, 0.01);
        assert_eq!(rig.body(key).acceleration, Vec3::Z * -9.8);
        let Event::Collision(first) = rig.settle()[0] else { panic!() };
        assert_eq!((first.prim, first.other), (LocalId(key), Target::Terrain));
        assert_near(first.speed, 14.0, 0.9);
        assert!(rig.body(key).is_at_rest());
        assert!(rig.body(key).position.abs_diff_eq(SPOT + Vec3::Z * 0.25, 0.5));
        assert_near(rig.body(key).position.z, GROUND + 0.25, 0.02);
        rig.run(STAND, 0.1);
        assert_eq!(rig.world.moved(), []);
    }
}

#[test]
fn a_fast_pebble_is_stopped_by_a_thin_floor_and_falls_when_that_goes() {
    for mut rig in Rig::at_each_rate() {
        let floor = rig.add(block(SPOT.with_z(50.0), vec3(20.0, 20.0, 0.01)));
        let pebble = Prim { material: 7, ..block(SPOT.with_z(400.0), Vec3::splat(0.1)) };
        let key = rig.drop(pebble);
        rig.settle();
        assert_near(rig.body(key).position.z, 50.055, 0.02);
        rig.world.remove_object(floor);
        rig.settle();
        assert_near(rig.body(key).position.z, GROUND + 0.05, 0.02);
    }
}

#[test]
fn a_linkset_weighs_what_its_prims_do() {
    let mut rig = Rig::new(flat(), 22.0);
    let lead = PrimPhysics { density: 11_000.0, ..PrimPhysics::default() };
    let object =
        Object::linked(block(SPOT, Vec3::ONE), vec![with(block(Vec3::X * 3.0, Vec3::ONE), lead)]);
    rig.world.set_body(1, Arc::new(object));
    rig.run(STAND, 0.05);
    let body = &rig.world.rapier.bodies[rig.world.bodies[&1].handle];
    assert_near(body.mass(), 12_000.0, 1.0);
    assert_near(body.local_center_of_mass().x, 2.75, 0.001);
}

#[test]
fn materials_and_a_prim_s_own_values_decide_the_slide_the_bounce_and_the_fall() {
    let slide = |prim: Prim| {
        let mut rig = Rig::new(flat(), 22.0);
        let key = rig.drop(Prim { velocity: Vec3::X * 5.0, scale: vec3(2.0, 2.0, 0.5), ..prim });
        rig.settle();
        rig.body(key).position.x - SPOT.x
    };
    let resting = cube(SPOT + Vec3::Z * 0.25);
    let expected = |friction: f32| 25.0 / (2.0 * 9.8 * (friction * 0.6).sqrt());
    assert_near(slide(resting.clone()), expected(0.6), 0.2);
    assert_near(slide(Prim { material: 2, ..resting.clone() }), expected(0.2), 0.2);
    let icy = PrimPhysics { friction: 0.05, ..PrimPhysics::default() };
    assert_near(slide(with(resting, icy)), expected(0.05), 0.4);

    let mut rig = Rig::new(flat(), 22.0);
    let rubber = |prim| Prim { material: 6, ..prim };
    rig.add(rubber(block(SPOT, vec3(4.0, 4.0, 1.0))));
    let ball = rig.drop(rubber(Prim { shape: PrimShape::SPHERE, ..cube(SPOT + Vec3::Z * 5.65) }));
    let light = PrimPhysics { gravity_multiplier: 0.1, ..PrimPhysics::default() };
    let feather = rig.drop(with(cube(Vec3::splat(90.0)), light));
    rig.run(STAND, 2.0);
    assert_near(rig.body(ball).position.z - GROUND - 0.75, 4.9 * 0.9f32.powi(2), 0.6);
    assert_near(rig.body(feather).velocity.z, -1.96, 0.01);
}

#[test]
fn an_avatar_pushes_a_box_and_stands_on_a_slab_until_that_is_pulled_away() {
    for mut rig in Rig::at_each_rate() {
        let key = rig.drop(cube(vec3(102.0, 100.0, GROUND + 0.25)));
        rig.settle();
        rig.run(EAST, 3.0);
        assert!(rig.body(key).position.x > 103.0, "{:?}", rig.body(key));

        let slab = rig.drop(block(vec3(50.0, 50.0, GROUND + 0.5), vec3(3.0, 3.0, 1.0)));
        rig.place(rig.world.free_spot(vec3(50.0, 50.0, 0.0), DEFAULT_AVATAR_HEIGHT));
        rig.assert_rests(STAND);
        assert_near(rig.feet(), GROUND + 1.0, 0.02);
        let goal = vec3(60.0, 50.0, GROUND + 0.55);
        rig.world.grip(slab, |grip| grip.position = Some(goal));
        rig.run(STAND, 3.0);
        assert_near(rig.feet(), GROUND, 0.02);
        assert!(rig.body(slab).position.abs_diff_eq(goal, 0.05), "{:?}", rig.body(slab));
    }
}

#[test]
fn an_avatar_slides_along_a_wall_while_a_body_is_awake() {
    let mut rig = Rig::new(flat(), 11.0);
    rig.add(block(vec3(102.0, 100.0, GROUND), vec3(0.2, 60.0, 8.0)));
    rig.drop(cube(Vec3::splat(200.0)));
    let states = rig.run(Drive::Walk(Vec2::splat(4.0)), 3.0);
    assert!(states.iter().all(|state| state.velocity.y > 3.0 && state.position.x < 101.7));
}

#[test]
fn a_phantom_body_rests_on_the_terrain_only() {
    let mut rig = Rig::new(flat(), 22.0);
    rig.add(block(SPOT + Vec3::Z * 2.0, Vec3::splat(2.0)));
    let key = rig.drop(Prim { flags: PrimFlags::PHANTOM, ..cube(SPOT + Vec3::Z * 5.0) });
    rig.settle();
    assert_near(rig.body(key).position.z, GROUND + 0.25, 0.02);
    let hit = |filter| rig.world.cast_ray(SPOT + Vec3::Z * 0.9, -Vec3::Z, 5.0, filter).is_some();
    assert_eq!([RayFilter::PRIMS, RayFilter::PRIMS | RayFilter::PHANTOMS].map(hit), [false, true]);
}

#[test]
fn bodies_stop_at_the_edge_and_are_lifted_out_of_the_ground() {
    let mut rig = Rig::new(flat(), 22.0);
    let thrown = rig.drop(Prim { velocity: Vec3::X * 30.0, ..cube(vec3(250.0, 9.0, 30.0)) });
    let buried = rig.drop(cube(SPOT.with_z(-500.0)));
    let at_edge = |event: &Event| matches!(event, Event::ReachedEdge { key, velocity, .. } if *key == thrown && velocity.x == 30.0);
    assert_eq!(rig.settle().into_iter().filter(at_edge).count(), 1);
    assert_near(rig.body(thrown).position.x, 255.5, 0.499);
    assert_near(rig.body(buried).position.z, GROUND + 0.25, 0.02);
    for height in [30.0, 25.0] {
        rig.world.set_terrain(Terrain::flat(RegionSize::STANDARD, height));
        rig.settle();
        assert_near(rig.body(buried).position.z, height + 0.25, 0.02);
    }
}

#[test]
fn motion_that_is_no_number_freezes_its_body_alone_and_no_avatar() {
    let mut rig = Rig::new(flat(), 22.0);
    let [spoilt, sound] = [3.0, 6.0].map(|y| rig.drop(cube(SPOT + vec3(0.0, y, 5.0))));
    rig.run(EAST, 0.2);
    let before = rig.body(spoilt).position;
    for handle in [rig.world.bodies[&spoilt].handle, rig.world.avatars[0].body] {
        rig.world.rapier.bodies[handle].add_force(Vec3::NAN, true);
    }
    rig.run(EAST, 2.0);
    assert_eq!(rig.body(spoilt).position, before);
    assert!(rig.body(sound).position.z < GROUND + 1.0 && rig.position().x > 104.0);
}

#[test]
#[should_panic = "not a number"]
fn a_pose_that_cannot_be_put_back_fails_the_step() {
    let mut rig = Rig::new(flat(), 22.0);
    let key = rig.drop(cube(SPOT + Vec3::Z * 5.0));
    rig.run(STAND, 0.2);
    let handle = rig.world.bodies[&key].handle;
    rig.world.rapier.bodies[handle].set_rotation(Quat::NAN, true);
    rig.run(STAND, 0.1);
}
