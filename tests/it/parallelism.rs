//! Threads change how fast a frame is, and nothing else.

use crate::harness::{Guest, Plan, World};
use crate::scenery::village;
use glam::{Quat, Vec3};
use heartland::host::{Next, Task};
use heartland::protocol::CircuitCode;
use heartland::protocol::llsd::llsd_map;
use heartland::scene::locomotion::ControlFlags;
use heartland::services::{Arrival, AvatarName, CapsPath, NewAgent, Purpose};
use heartland::viewer::Papers;
use region_format::{AgentId, SessionId};
use std::net::Ipv4Addr;

/// Login makes random ids, and these runs must be alike to the byte.
pub fn newcomer(number: u32) -> NewAgent {
    let id = u128::from(number) + 1_000_000;
    NewAgent {
        id: AgentId::from_u128(id),
        name: AvatarName::new("Walker", &format!("Number{number}")).unwrap(),
        session: SessionId::from_u128(id << 32),
        secure_session: SessionId::from_u128(id << 33),
        circuit_code: CircuitCode(number + 1),
        caps_path: CapsPath::random(),
        purpose: Purpose::Login,
        position: Vec3::new(120.0 + (number % 8) as f32, 120.0 + (number / 8) as f32, 0.0),
        look_at: Vec3::X,
        arrival: Arrival::Chosen,
        viewer: String::new(),
        address: Ipv4Addr::LOCALHOST.into(),
        nearby: None,
        draw_distance: None,
        children: Vec::new(),
        tick: None,
        unread: Default::default(),
    }
}

pub fn admit(world: &mut World, agent: NewAgent) -> Guest {
    let login = llsd_map! {
        "agent_id" => agent.id, "session_id" => agent.session,
        "circuit_code" => agent.circuit_code.0 as i32, "sim_port" => world.config.regions[0].bind.port(),
    };
    world.region().admit(agent, Papers::default()).unwrap();
    let guest = world.add_viewer(login);
    world[guest].open_circuit();
    world[guest].complete_movement();
    guest
}

/// Every datagram that each of a jostling crowd is sent, once its greetings are over.
fn datagrams_of_a_crowd() -> Vec<Vec<Vec<u8>>> {
    let owned = |content: &mut region_format::RegionContent| {
        let prims =
            content.objects.iter_mut().flat_map(|it| std::sync::Arc::make_mut(it).prims_mut());
        prims.for_each(|prim| prim.owner = newcomer(0).id);
    };
    let mut world = Plan::alpha(256).content(village).content(owned).start();
    world.region().viewers.always_shares = true;
    let crowd: Vec<_> = (0..48).map(|number| admit(&mut world, newcomer(number))).collect();
    world.run(0.3);
    for &guest in &crowd {
        world[guest].datagrams.clear();
        world[guest].answer_handshake();
    }
    for round in 0..4 {
        for (number, &guest) in crowd.iter().enumerate() {
            world[guest].keys = ControlFlags::AT_POS | ControlFlags::FAST_AT;
            world[guest].facing = Quat::from_rotation_z((number * 7 + round * 2) as f32);
        }
        world.run(0.5);
    }
    crowd.iter().map(|&guest| std::mem::take(&mut world[guest].datagrams)).collect()
}

#[test]
fn frames_yield_the_same_bytes_on_one_thread_as_on_several() {
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(datagrams_of_a_crowd)
    };
    let (serial, parallel) = (on(1), on(4));
    assert!(serial.iter().all(|datagrams| datagrams.len() > 100));
    assert!(serial == parallel);
}

#[test]
fn eight_regions_step_at_once() {
    const REGIONS: usize = 8;
    let add = |plan: Plan, n: u32| plan.region(&format!("R{n}"), [1000 + 2 * n, 1000], 256);
    let mut world = (0..REGIONS as u32).fold(Plan::default(), add).start();
    for (index, number) in (0..REGIONS).flat_map(|index| (0..40).map(move |number| (index, number)))
    {
        let agent = newcomer(number);
        let (id, region) = (agent.id, world.region_at(index));
        region.admit(agent, Papers::default()).unwrap();
        region.scene.make_root(id);
        let avatar = region.scene.presences.avatar_mut(id).unwrap();
        avatar.steer(ControlFlags::AT_POS, Quat::IDENTITY);
    }

    // The barrier lets no region begin a frame until all eight are ready to.
    let barrier = std::sync::Arc::new(std::sync::Barrier::new(REGIONS));
    let (finished, results) = crossbeam::channel::unbounded();
    for mut runner in world.take_runners() {
        let (barrier, finished, mut now) = (barrier.clone(), finished.clone(), world.now);
        std::thread::spawn(move || {
            for _ in 0..44 {
                barrier.wait();
                let Next::At(next) = runner.turn(now) else { panic!("the region stopped") };
                now = next;
            }
            let walker = runner.region().unwrap().scene.presences.avatar(newcomer(7).id).unwrap();
            finished.send(walker.position().x - newcomer(7).position.x).unwrap();
        });
    }
    for _ in 0..REGIONS {
        let walked =
            results.recv_timeout(std::time::Duration::from_secs(120)).expect("a region hung");
        assert!(walked > 2.0, "{walked}");
    }
}
