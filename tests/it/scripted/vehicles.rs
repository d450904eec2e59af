//! How each type of vehicle behaves, at every length of step.

use super::*;
use crate::harness::Plan;
use glam::{EulerRot, Quat};
use heartland::physics::BodyState;
use heartland::physics::vehicle::of_kind;
use heartland::scene::ObjectSlot;
use rand::{RngExt, SeedableRng, rngs::StdRng};

const RATES: [f32; 3] = [11.0, 22.0, 90.0];
const WATER: f32 = 20.0;
const ON_LAND: Vec3 = vec3(40.0, 128.0, GROUND + 0.26);
const ALOFT: Vec3 = vec3(ON_LAND.x, ON_LAND.y, 200.0);

/// A slab that faces east, which physics alone moves once its script has run.
struct Trial {
    world: World,
    id: PrimId,
    rate: f32,
}

impl Trial {
    /// `statements` may use `type(x)`, `number(parameter, x)` and `vec(parameter, x)`.
    fn new(rate: f32, position: Vec3, statements: &str) -> Self {
        Self::on(World::default(), rate, (position, Quat::IDENTITY), statements)
    }

    fn on(
        mut world: World,
        rate: f32,
        (position, rotation): (Vec3, Quat),
        statements: &str,
    ) -> Self {
        println!("at {rate} frames a second");
        let one = world.enter("Test One", 10.0, 10.0);
        let statements = (statements.replace("type(", "llSetVehicleType(VEHICLE_TYPE_"))
            .replace("number(", "llSetVehicleFloatParam(VEHICLE_")
            .replace("vec(", "llSetVehicleVectorParam(VEHICLE_");
        let prim = boxed(&world, world[one].agent, &[&doing(&statements)]);
        let scale = vec3(3.0, 2.0, 0.5);
        let id = put(&mut world, Object::new(Prim { position, rotation, scale, ..prim }));
        assert_eq!(heard(&mut world, one), [""; 0]);
        let scene = &mut world.region().scene;
        let slot = scene.objects().slot_of_id(id).unwrap();
        scene.edit_object(slot, |it| it.root_mut().flags |= PrimFlags::PHYSICS).unwrap();
        Self { world, id, rate }
    }

    fn slot(&mut self) -> ObjectSlot {
        self.world.region().scene.objects().slot_of_id(self.id).unwrap()
    }

    fn run(&mut self, seconds: f32) -> BodyState {
        let (slot, scene) = (self.slot(), &mut self.world.region().scene);
        (0..(seconds * self.rate).round() as u32).for_each(|_| scene.step_physics(1.0 / self.rate));
        scene.objects().table().motion(slot).unwrap()
    }
}

/// Yaw, pitch and roll.
fn angles(state: BodyState) -> Vec3 {
    state.rotation.to_euler(EulerRot::ZYX).into()
}

#[track_caller]
fn assert_near(actual: f32, expected: f32, tolerance: f32) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected} ± {tolerance}");
}

#[test]
fn a_car_gains_speed_steers_and_keeps_to_the_ground() {
    for rate in RATES {
        let driving = "type(CAR); vec(LINEAR_MOTOR_DIRECTION, <10, 0, 30>);";
        let mut trial = Trial::new(rate, ON_LAND, driving);
        assert_near(trial.run(1.0).velocity.x, 6.0, 0.4);
        let state = trial.run(4.0);
        assert_near(state.velocity.x, 8.9, 0.2);
        assert_near(state.position.y, ON_LAND.y, 0.5);
        assert_near(state.position.z, ON_LAND.z, 0.05);

        let steering =
            "number(ANGULAR_MOTOR_DECAY_TIMESCALE, 120); vec(ANGULAR_MOTOR_DIRECTION, <0, 0, 0.5>);
            vec(LINEAR_FRICTION_TIMESCALE, <100, 0.05, 1000>);";
        let state = Trial::new(rate, ON_LAND, &format!("{driving} {steering}")).run(4.0);
        assert_near(state.spin.z, 0.48, 0.03);
        assert!(state.velocity.angle_between(state.rotation * Vec3::X) < 0.12, "{state:?}");
        assert!(state.position.y > ON_LAND.y + 10.0, "{state:?}");
    }
}

#[test]
fn a_car_loses_no_speed_at_the_seams_of_land_or_road_and_stops_at_a_wall() {
    let slab = |index: u32, position, scale| {
        let prim = Prim::new_box(LocalId(index + 1), AgentId::NIL, position, scale);
        Arc::new(Object::new(Prim { id: PrimId::random(), ..prim }))
    };
    // Every other piece is 3 cm higher.
    let piece = |index: u32| {
        let position = vec3(40.0 + 10.0 * index as f32, 128.0, 49.5 + 0.03 * (index % 2) as f32);
        slab(index, position, vec3(10.0, 20.0, 1.0))
    };
    let wall = |foot: f32| slab(99, vec3(180.0, 128.0, foot + 2.0), vec3(0.5, 60.0, 8.0));
    let cases = |rate| [(rate, false, false), (rate, true, false), (rate, true, true)];
    for (rate, is_paved, is_rebuilt) in RATES.into_iter().flat_map(cases) {
        let floor = if is_paved { 50.0 } else { GROUND };
        let world = Plan::alpha(256).content(|it| {
            it.objects =
                (0..if is_paved { 15 } else { 0 }).map(piece).chain([wall(floor)]).collect();
        });
        let pose = (ON_LAND.with_z(floor + 0.26), Quat::IDENTITY);
        let statements = "type(CAR); number(VERTICAL_ATTRACTION_TIMESCALE, 1); vec(LINEAR_MOTOR_DIRECTION, <14, 0, 0>);";
        let mut trial = Trial::on(world.start(), rate, pose, statements);
        let mut before = trial.run(3.0);
        while before.position.x < 170.0 {
            if is_rebuilt {
                let (slot, scene) = (trial.slot(), &mut trial.world.region().scene);
                scene.edit_by_script(slot, |prims| prims[0].material ^= 1).unwrap();
            }
            let state = trial.run(1.0 / rate);
            let speed = (state.position.x - before.position.x) * rate;
            assert!(
                speed > 11.0 && state.position.z < floor + 0.5,
                "{is_paved} {is_rebuilt} {speed} {state:?}"
            );
            before = state;
        }
        let stopped = trial.run(4.0);
        assert!((176.0..179.0).contains(&stopped.position.x), "{stopped:?}");
    }
}

#[test]
fn a_car_drives_over_hills() {
    for rate in RATES {
        let height = |x: u32, _| GROUND + 2.0 - 2.0 * ((x as f32 - 40.0) / 12.0).cos();
        let hills =
            |it: &mut RegionContent| it.terrain = Terrain::from_fn(RegionSize::STANDARD, height);
        let pose = (ON_LAND + Vec3::Z * 0.1, Quat::IDENTITY);
        let statements = "type(CAR); vec(LINEAR_MOTOR_DIRECTION, <10, 0, 0>);";
        let mut trial = Trial::on(Plan::alpha(256).content(hills).start(), rate, pose, statements);
        trial.run(3.0);
        for _ in 0..50 {
            let state = trial.run(0.3);
            let clearance = state.position.z - height(state.position.x.round() as u32, 0);
            assert!(state.velocity.x > 5.0 && (0.0..1.0).contains(&clearance), "{state:?}");
        }
    }
}

#[test]
fn a_car_whose_motor_has_died_away_grips_the_ground_and_sleeps() {
    for rate in RATES {
        let statements = "type(CAR); number(LINEAR_MOTOR_DECAY_TIMESCALE, 0.3); vec(LINEAR_MOTOR_DIRECTION, <20, 0, 0>);";
        let mut trial = Trial::new(rate, ON_LAND, statements);
        assert!(trial.run(2.0).velocity.x > 4.0);
        assert!(trial.run(8.0).is_at_rest());
    }
}

#[test]
fn a_boat_floats_rights_itself_and_makes_way() {
    for rate in RATES {
        let sea = |it: &mut RegionContent| it.terrain = Terrain::flat(RegionSize::STANDARD, 5.0);
        let pose = (ON_LAND.with_z(WATER - 2.0), Quat::from_euler(EulerRot::ZYX, 0.0, 0.3, 0.6));
        let statements =
            "type(BOAT); number(VERTICAL_ATTRACTION_TIMESCALE, 1); number(BANKING_EFFICIENCY, 0);
            vec(LINEAR_MOTOR_DIRECTION, <8, 0, 0>);";
        let state =
            Trial::on(Plan::alpha(256).content(sea).start(), rate, pose, statements).run(15.0);
        assert_near(state.position.z, WATER + 0.21, 0.05);
        assert!(angles(state).with_x(0.0).length() < 0.02, "{state:?}");
        assert_near(state.velocity.length(), 3.7, 0.4);
    }
}

#[test]
fn a_plane_climbs_where_it_points_and_turns_the_way_it_banks() {
    for rate in RATES {
        let flying =
            "type(AIRPLANE); number(BUOYANCY, 0.9); vec(LINEAR_MOTOR_DIRECTION, <25, 0, 0>);";
        let pose = (ALOFT, Quat::from_rotation_y(-0.4));
        let state = Trial::on(World::default(), rate, pose, flying).run(4.0);
        assert!(state.position.z > ALOFT.z + 10.0 && state.velocity.x > 15.0, "{state:?}");
        for side in [1.0, -1.0] {
            let banking = format!(
                "{flying} number(ANGULAR_MOTOR_TIMESCALE, 1); number(ANGULAR_MOTOR_DECAY_TIMESCALE, 60);
                vec(ANGULAR_MOTOR_DIRECTION, <12 * {side}, 0, 0>);"
            );
            let state = Trial::new(rate, ALOFT, &banking).run(5.0);
            let (yaw, _, roll) = angles(state).into();
            assert!(roll * side > 0.15 && yaw * side < -0.15, "{yaw} {roll}");
            assert!((state.position.y - ALOFT.y) * side < -1.0, "{state:?}");
        }
        assert!(Trial::new(rate, ALOFT, "type(AIRPLANE);").run(2.0).position.z < ALOFT.z - 8.0);
    }
}

#[test]
fn a_balloon_rises_to_the_height_that_its_flags_mean() {
    let cases = [
        ("", GROUND + 8.0),
        ("llSetVehicleFlags(VEHICLE_FLAG_HOVER_WATER_ONLY);", WATER + 8.0),
        ("llSetVehicleFlags(VEHICLE_FLAG_HOVER_GLOBAL_HEIGHT); number(HOVER_HEIGHT, 40);", 40.0),
    ];
    for (rate, (flags, height)) in RATES.into_iter().zip(cases) {
        let statements =
            format!("type(BALLOON); number(HOVER_HEIGHT, 8); number(HOVER_TIMESCALE, 1); {flags}");
        let mut trial = Trial::new(rate, ON_LAND, &statements);
        assert_near(trial.run(1.0).position.z, height - (height - ON_LAND.z) * 0.37, 1.0);
        let state = trial.run(14.0);
        assert_near(state.position.z, height + 0.21, 0.03);
        assert!(state.is_at_rest());
    }
}

#[test]
fn a_reference_frame_an_offset_and_a_barred_axis_each_change_the_motor() {
    let after = |statements: &str| {
        let floating =
            "type(BALLOON); number(HOVER_TIMESCALE, 1000); vec(LINEAR_MOTOR_DIRECTION, <5, 0, 0>);";
        Trial::new(22.0, ALOFT, &format!("{floating} {statements}")).run(1.0)
    };
    let turned = after(
        "llSetVehicleRotationParam(VEHICLE_REFERENCE_FRAME, llEuler2Rot(<0, 0, PI_BY_TWO>));",
    );
    assert!(turned.velocity.normalize().abs_diff_eq(Vec3::Y, 0.01), "{turned:?}");
    assert!(after("vec(LINEAR_MOTOR_OFFSET, <0, 1, 0>);").spin.z < -0.3);
    let barred = after("llSetVehicleFlags(VEHICLE_FLAG_NO_X); number(LINEAR_MOTOR_DIRECTION, 3);");
    assert!(barred.velocity.x == 0.0 && barred.velocity.y > 0.3, "{barred:?}");
    assert!(after("type(NONE); number(BUOYANCY, 1);").velocity.z < -9.0);
}

#[test]
fn no_parameters_make_it_run_away() {
    let mut random = StdRng::seed_from_u64(1);
    let mut trial = Trial::new(11.0, ALOFT, "type(CAR);");
    for _ in 0..150 {
        let mut vehicle = of_kind(random.random_range(1..=5)).unwrap();
        vehicle.flags = random.random();
        let mut any =
            || [-1.0, 0.0, 0.05, 0.5, 1.0, 5.0, 1e30, f32::NAN][random.random_range(0..8)];
        let it = &mut vehicle;
        for effect in
            [&mut it.linear_deflection, &mut it.angular_deflection, &mut it.vertical_attraction]
        {
            (effect.efficiency, effect.timescale) = (any(), any());
        }
        it.hover = xml::Effect { efficiency: any(), timescale: any() };
        (it.linear_friction, it.angular_friction) =
            (vec3(any(), any(), any()), vec3(any(), any(), any()));
        (it.buoyancy, it.hover_height) = (1.0, ALOFT.z - GROUND);
        it.flags &= !(16 | 32);
        for (motor, direction) in
            [(&mut it.linear_motor, Vec3::X * 5.0), (&mut it.angular_motor, Vec3::ONE)]
        {
            *motor = xml::Motor { direction, timescale: any(), decay: any(), strength: 1.0 };
        }
        let (slot, scene) = (trial.slot(), &mut trial.world.region().scene);
        let start = BodyState {
            position: ALOFT.with_x(128.0),
            rotation: Quat::from_rotation_x(0.5),
            ..Default::default()
        };
        scene.edit_object(slot, |object| start.write_to(object.root_mut())).unwrap();
        scene.set_vehicle(slot, Some(vehicle));
        let state = trial.run(4.0);
        assert!(
            state.velocity.length() < 10.0 && state.spin.length() < 5.0,
            "{state:?} {vehicle:?}"
        );
    }
}

#[test]
fn parameters_outlive_a_restart_and_motors_do_not() {
    let statements = "type(BALLOON); number(HOVER_HEIGHT, 8); number(HOVER_TIMESCALE, 1);
        llSetVehicleFlags(VEHICLE_FLAG_CAMERA_DECOUPLED); vec(LINEAR_MOTOR_DIRECTION, <5, 0, 0>);";
    let Trial { mut world, id, .. } = Trial::new(22.0, ON_LAND, statements);
    world.run(0.05);
    let mut trial = Trial { world: world.restart(), id, rate: 22.0 };
    trial.world.enter("Test One", 10.0, 10.0);
    let state = trial.run(8.0);
    assert!(state.position.abs_diff_eq(ON_LAND.with_z(GROUND + 8.21), 1.0), "{state:?}");
    let object = object(&mut trial.world, id);
    assert!(object.root().flags.contains(PrimFlags::CAMERA_DECOUPLED));
    let written = xml::write_object(&object);
    assert!(
        written.contains("<Vehicle><TYPE>5</TYPE><FLAGS>512</FLAGS><LMDIR><X>0</X>"),
        "{written}"
    );
    assert!(written.contains("<HHEI>8</HHEI>") && !written.contains("LMLEFT"), "{written}");
}

#[test]
fn opensimulators_element_makes_a_vehicle_with_no_script() {
    let (mut world, one) = start();
    let element = "<Vehicle><TYPE>5</TYPE><FLAGS>18</FLAGS><LMDIR><X>9</X><Y>0</Y><Z>0</Z></LMDIR>\
        <HHEI>30</HHEI><HEFF>what</HEFF><HTIME>0.5</HTIME><LMLEFT>1</LMLEFT></Vehicle>";
    let plain = Prim { flags: PrimFlags::PHYSICS, ..boxed(&world, world[one].agent, &[]) };
    let theirs = xml::write_object(&Object::new(plain))
        .replace("</SceneObjectPart>", &format!("{element}</SceneObjectPart>"));
    let id = put(&mut world, xml::read_object(theirs.as_bytes()).unwrap().0);
    let state = Trial { world, id, rate: 22.0 }.run(5.0);
    assert!(state.position.abs_diff_eq(SPOT.with_z(30.21), 0.05), "{state:?}");
}
