//! Stopping and restarting one region while the others run.

use super::*;
use crate::estates::ask;
use crate::harness::World;
use heartland::host::status::RegionState;
use heartland::protocol::messages::{AlertMessage, DisableSimulator, TeleportFailed};
use heartland::scene::locomotion::ControlFlags;
use heartland::services::Place;
use heartland::viewer::restart;
use std::net::UdpSocket;

#[test]
fn s7_a_restarted_varregion_comes_back_into_view_and_can_be_entered() {
    let live = Live::start();
    let (mut one, before) = (live.enter("Test One", "West", 252), live.local("East"));
    live.build("East", one.viewer.agent, "Hut".into(), 10.0, 140.0);
    one.until("the neighbour", |viewer| sees_ground_of(viewer, &before));

    beside(&mut one, || live.control.restart_region("east")).unwrap();
    let east = live.local("East");
    assert!(!Arc::ptr_eq(&before, &east) && before.info == east.info);
    one.until("the old run to go", |viewer| viewer.heard::<DisableSimulator>().len() == 1);
    one.until("the ground", |viewer| sees_ground_of(viewer, &east));
    one.until("the hut", |viewer| {
        let mut things = viewer.region(east.info.handle).unwrap().picture.things.values();
        things.any(|it| it.summary.motion.position.y == 140.0)
    });

    one.viewer.keys = ControlFlags::AT_POS;
    one.until("the crossing", |it| {
        it.handle == east.info.handle && it.picture.find(it.agent).is_some()
    });
    one.until("one avatar", |_| ["West", "East"].map(|it| live.status(it).root_agents) == [0, 1]);
}

#[test]
fn people_go_home_then_elsewhere_and_from_the_last_region_are_logged_out() {
    let live = Live::start();
    let (services, west) = (&live.control.simulator.services, live.local("West").info.clone());
    let mut two = live.enter("Test Two", "West", 100);
    let (agent, far) = (two.viewer.agent, live.local("Far").info.clone());
    two.until("a first home", |_| services.grid_users.get(agent).unwrap().home.is_some());
    let home = Place { region: far.id, position: Vec3::new(40.0, 50.0, GROUND), look_at: Vec3::X };
    services.grid_users.set_home(agent, home).unwrap();

    let stopped = beside(&mut two, || live.control.stop_region("West")).unwrap();
    assert_eq!((stopped.state, stopped.health), (RegionState::Stopped, 1));
    two.until("home", |it| it.handle == far.handle && it.picture.find(agent).is_some());
    assert!(two.viewer.position(Instant::now()).truncate().distance([40.0, 50.0].into()) < 1.0);
    assert_eq!(services.grid.by_id(west.id).unwrap(), None);
    assert_eq!(services.grid.default_region().unwrap().unwrap().name, "East");

    // With a port that has been taken meanwhile it gets another, and it is the default again.
    let squatter = UdpSocket::bind(west.udp).expect("the port was not released");
    live.control.start_region("West").unwrap();
    assert_ne!(live.local("West").info.udp.port(), squatter.local_addr().unwrap().port());
    assert_eq!(services.grid.default_region().unwrap().unwrap().name, "West");
    live.control.stop_region("West").unwrap();

    let east = live.local("East").info.handle;
    beside(&mut two, || live.control.stop_region("Far")).unwrap();
    two.until("the refuge", |it| it.handle == east && it.picture.find(agent).is_some());
    assert!(two.viewer.heard::<TeleportFailed>().is_empty());
    assert!(two.viewer.position(Instant::now()).z > GROUND);

    beside(&mut two, || live.control.stop_region("East")).unwrap();
    assert_eq!(two.viewer.disconnected.as_deref(), Some("The region is shutting down."));
    assert!(
        live.try_login("Test Two", "last")["message"].as_str().contains("No region is running")
    );
    assert_eq!(live.control.status().sessions, 0);
}

#[test]
fn commands_at_once_take_turns() {
    let live = Live::start();
    live.build("East", AgentId::random(), "Hut".into(), 10.0, 10.0);
    let commands = [Control::stop_region, Control::start_region, Control::restart_region];
    std::thread::scope(|scope| {
        for command in commands.repeat(2) {
            let control = &live.control;
            scope.spawn(move || {
                for refusal in (0..5).filter_map(|_| command(control, "East").err()) {
                    assert!(refusal.to_string().contains("running already"), "{refusal:#}");
                }
            });
        }
    });
    assert_eq!(live.control.restart_region("East").unwrap().objects, 1);
    assert_eq!(
        (live.control.simulator.regions().len(), live.control.status().regions.len()),
        (3, 3)
    );
}

#[test]
fn a_planned_restart_warns_and_then_happens() {
    let live = Live::start();
    let (mut one, before) = (live.enter("Test One", "Far", 100), live.local("Far"));
    assert!(live.control.plan_restart("Far", u32::MAX).is_err());
    live.control.plan_restart("Far", 1).unwrap();
    one.until("the warning", |it| {
        it.heard::<AlertMessage>().iter().any(|it| !it.alert_info.is_empty())
    });
    one.until("the move", |viewer| viewer.handle != before.info.handle);
    one.until("the new run", |_| {
        live.control.simulator.region(before.info.id).is_some_and(|it| !Arc::ptr_eq(&it, &before))
    });
}

/// Wakes the region, and has this happen in it once it has begun to stop.
fn during_the_stop(live: &Live, name: &str, event: fn(&mut Region)) {
    let (begun, is_awake) = crossbeam::channel::bounded(1);
    let wait = move |region: &mut Region| {
        begun.send(()).unwrap();
        until("the stop", || *region.local.has_left_grid.lock());
        event(region);
    };
    live.local(name).mailbox.post(wait).unwrap();
    is_awake.recv().unwrap();
}

#[test]
fn a_restart_goes_on_after_a_stop_that_ends_badly() {
    let live = Live::start();
    live.build("Far", AgentId::random(), "Hut".into(), 10.0, 10.0);
    during_the_stop(&live, "Far", |_| panic!("while people leave"));
    let after = live.control.restart_region("Far").unwrap();
    assert_eq!((after.health, after.objects, after.trouble), (4, 1, None));
}

#[test]
fn a_countdown_that_ends_during_a_stop_does_not_undo_it() {
    let live = Live::start();
    during_the_stop(&live, "Far", |region| restart::schedule(region, 0));
    live.control.stop_region("Far").unwrap();
    // A restart that was waiting for its turn would have it now.
    std::thread::sleep(Duration::from_millis(300));
    assert_eq!(live.status("Far").state, RegionState::Stopped);
}

#[test]
fn only_a_manager_plans_and_cancels_a_restart() {
    let mut world = World::default();
    let (one, two) = (world.enter("Test One", 20.0, 20.0), world.enter("Test Two", 30.0, 20.0));
    assert!(ask(&mut world, two, "restart", &["120"]).starts_with("Only the estate's"));
    assert!(ask(&mut world, one, "restart", &["-5"]).starts_with("The delay must be"));
    assert_eq!(ask(&mut world, one, "restart", &["-1"]), "No restart is planned.");
    assert!(world.region().countdown.is_none());

    assert_eq!(ask(&mut world, one, "restart", &["32"]), "The region will restart in 32 seconds.");
    world.run(3.0);
    let notices = world[two].all::<AlertMessage>().into_iter().flat_map(|it| it.alert_info);
    let seconds = notices.map(|notice| {
        let params = Llsd::from_xml(notice.extra_params.as_bytes()).unwrap();
        assert_eq!((&*notice.message, params["NAME"].as_str()), ("RegionRestartSeconds", "Alpha"));
        params["SECONDS"].as_i32()
    });
    assert_eq!(seconds.collect::<Vec<_>>(), [32, 30]);
    assert!(ask(&mut world, one, "restart", &["-1"]).contains("cancelled"));
    assert!(world.region().countdown.is_none());
}
