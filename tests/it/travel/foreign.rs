//! Travel among peers and grids that do less than ours, and through the gateway's hooks.

use super::*;
use heartland::scene::Presence as Traveller;
use heartland::services::{Presence, Refusal, RegionInfo, Reply, ServiceError, ServiceResult};
use heartland::services::{Services, Session, Simulation};
use heartland::transfer::Gateway;
use parking_lot::Mutex;
use region_format::{AgentId, RegionId, SessionId};
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

fn set_gateway(world: &World, simulator: usize, gateway: impl Gateway + 'static) {
    world.simulator(simulator).gateway.store(Arc::new(Box::new(gateway)));
}

/// Calls as OpenSimulator sends and reads them.
struct WithoutTicks;

impl Gateway for WithoutTicks {
    fn dispatch(
        &self,
        simulation: &dyn Simulation,
        (from, to): (&RegionInfo, &RegionInfo),
        mut call: Call,
        reply: Reply,
    ) {
        match &mut call {
            Call::CreateAgent(agent) => agent.tick = None,
            Call::UpdateAgent(state) => state.tick = None,
            Call::UpdatePosition(report) => report.tick = None,
            Call::CloseAgent { tick, .. } => *tick = None,
            _ => {}
        }
        simulation.call(from, to, call, reply);
    }
}

fn traveller_without_ticks(x: f32) -> (World, Guest) {
    let mut world = trio().start();
    (0..3).for_each(|simulator| set_gateway(&world, simulator, WithoutTicks));
    let two = world.enter("Test Two", x, 100.0);
    world.run(1.5);
    (world, two)
}

#[test]
fn without_ticks_people_still_cross_and_teleport() {
    let (mut world, two) = traveller_without_ticks(252.0);
    head(&mut world, two, EAST);
    await_arrival(&mut world, two, 1);
    world[two].keys = ControlFlags::empty();
    world.run(3.0);
    assert_agents(&mut world, two, 1, &[0]);
    teleport(&mut world, two, 2, SPOT);
    world.run(6.0);
    assert_agents(&mut world, two, 2, &[]);
}

#[test]
fn a_close_that_failed_is_not_repeated_once_they_have_got_there() {
    let (mut world, two) = traveller_without_ticks(100.0);
    world[two].ignores = vec!["TeleportFinish"];
    doom(&mut world, "CloseAgent", Fate::Unreachable);
    ask_for(&mut world, two, 2, SPOT);
    world.run(20.0);
    world.until("the withdrawal", |world| sent(world, "CloseAgent") > 0);
    world.link.mend();
    world[two].ignores.clear();
    teleport(&mut world, two, 2, SPOT);
    world.run(10.0);
    assert_eq!((agents(&mut world, two).0, &world[two].disconnected), (vec![2], &None));
}

struct MissesReports {
    real: Arc<dyn Presence>,
    is_deaf: AtomicBool,
}

impl Presence for MissesReports {
    fn logged_in(&self, agent: AgentId, session: SessionId) -> ServiceResult<()> {
        self.real.logged_in(agent, session)
    }

    fn report(&self, session: SessionId, region: RegionId) -> ServiceResult<()> {
        if self.is_deaf.load(SeqCst) {
            return Err(ServiceError::Unavailable("The grid is not answering.".into()));
        }
        self.real.report(session, region)
    }

    fn logged_out(&self, session: SessionId) -> ServiceResult<()> {
        self.real.logged_out(session)
    }

    fn by_session(&self, session: SessionId) -> ServiceResult<Option<Session>> {
        self.real.by_session(session)
    }

    fn by_agent(&self, agent: AgentId) -> ServiceResult<Option<Session>> {
        self.real.by_agent(agent)
    }
}

#[test]
fn a_missed_report_is_no_proof_of_the_next_arrival_and_is_made_again() {
    let world = trio().start();
    let real = world.services().presence.clone();
    let grid = Arc::new(MissesReports { real, is_deaf: false.into() });
    let services = Services { presence: grid.clone(), ..world.services().clone() };
    let mut world = world.crash_into(services);
    let two = world.enter("Test Two", 250.0, 100.0);
    world.run(1.5);
    grid.is_deaf.store(true, SeqCst);
    teleport(&mut world, two, 1, SPOT.with_x(10.0));
    world.run(2.0);

    world[two].ignores = vec!["TeleportFinish"];
    ask_for(&mut world, two, 2, SPOT);
    world.run(35.0);
    assert_eq!((agents(&mut world, two).0, failures(&world, two).len()), (vec![1], 1));
    grid.is_deaf.store(false, SeqCst);
    world.run(11.0);
    assert_agents(&mut world, two, 1, &[0]);
}

/// Stands for another grid: it changes each destination, and keeps no child agent.
struct Detour {
    to: RegionInfo,
    is_open: bool,
    moved: Arc<Mutex<Vec<RegionId>>>,
}

impl Gateway for Detour {
    fn final_destination(&self, _: &Services, _: RegionInfo) -> Result<RegionInfo, Refusal> {
        Ok(self.to.clone())
    }

    fn validate(&self, _: &Traveller, _: &RegionInfo) -> Result<(), Refusal> {
        self.is_open.then_some(()).ok_or_else(|| Refusal("The gate is shut.".into()))
    }

    fn needs_closing(&self, _: &RegionInfo, _: bool) -> bool {
        true
    }

    fn has_moved_away(&self, _: AgentId, to: &RegionInfo) {
        self.moved.lock().push(to.id);
    }
}

#[test]
fn a_gateway_can_redirect_refuse_and_follow_a_teleport() {
    let (mut world, two) = traveller(trio(), 250.0);
    let (beta, moved) = (world.info(1), Arc::<Mutex<Vec<_>>>::default());
    let mut nameless = beta.clone();
    nameless.udp.set_ip(Ipv4Addr::UNSPECIFIED);
    for (to, is_open, cause) in [(&beta, false, "gate is shut"), (&nameless, true, "host name")] {
        set_gateway(&world, 0, Detour { to: to.clone(), is_open, moved: moved.clone() });
        ask_for(&mut world, two, 2, SPOT);
        world.run(1.0);
        assert!(failures(&world, two).last().unwrap().contains(cause));
    }

    set_gateway(&world, 0, Detour { to: beta.clone(), is_open: true, moved: moved.clone() });
    let (region_id, position) = (world.info(2).id, SPOT.with_x(10.0));
    let info = teleport_request::Info { region_id, position, look_at: Vec3::Y };
    let agent_data = world[two].agent_data();
    world[two].send(&TeleportRequest { agent_data, info });
    await_arrival(&mut world, two, 1);
    world.run(3.0);
    assert_eq!((moved.lock().clone(), sent(&world, "ReleaseAgent")), (vec![beta.id], 1));
}

#[test]
fn v88_a_far_teleport_waits_for_its_release_even_without_wait_for_callback() {
    let mut plan = trio();
    plan.settings.travel.wait_for_callback = false;
    let (mut world, two) = traveller(plan, 100.0);
    doom(&mut world, "ReleaseAgent", Fate::CallLost);
    teleport(&mut world, two, 2, SPOT);
    world.run(5.0);
    assert!(agents(&mut world, two).1.contains(&0));
    world.run(12.0);
    assert_agents(&mut world, two, 2, &[]);
}
