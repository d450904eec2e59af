//! Panics and stalls.

use super::*;
use crate::harness::World;
use crossbeam::channel::bounded;
use heartland::host::MAX_RESTARTS;
use heartland::host::health::{self, Pulse, Signs};
use heartland::host::region_edits::NewRegion;
use heartland::host::status::RegionState;
use heartland::protocol::messages::{AlertMessage, DisableSimulator};
use heartland::scene::locomotion::ControlFlags;
use heartland::viewer::Mailbox;
use rayon::prelude::*;
use region_format::{Goods, Shelf};

fn break_down(live: &Live, region: &str) {
    let in_parallel =
        |_: &mut Region| (0..64).into_par_iter().for_each(|it| assert!(it < 63, "boom"));
    live.local(region).mailbox.post(in_parallel).unwrap();
}

fn is_back(live: &Live, region: &str, restarts: u32) -> bool {
    let status = live.status(region);
    status.restarts == restarts && status.health >= 4
}

#[test]
fn a_panic_restarts_one_region_from_its_journal_and_others_notice_nothing() {
    let live = Live::start();
    let (mut one, mut two) =
        (live.enter("Test One", "West", 30), live.enter("Test Two", "Far", 77));
    live.build("Far", two.viewer.agent, "Hut".into(), 10.0, 10.0);
    let (west, start) = (live.local("West"), one.viewer.position(Instant::now()).x);
    one.viewer.keys = ControlFlags::AT_POS;

    break_down(&live, "Far");
    one.until("the restart", |_| is_back(&live, "Far", 1));
    two.until("the reason", |viewer| viewer.disconnected.is_some());
    assert!(two.viewer.disconnected.unwrap().contains("has had a fault"));
    assert_eq!(live.status("Far").objects, 1);

    one.until("the walk", |viewer| viewer.position(Instant::now()).x > start + 5.0);
    assert!(one.viewer.heard::<AlertMessage>().is_empty());
    assert!(one.viewer.heard::<DisableSimulator>().is_empty() && one.viewer.event_queue.is_some());
    assert!(Arc::ptr_eq(&west, &live.local("West")));
    assert_eq!((live.status("West").health, live.status("West").restarts), (5, 0));

    let again = LiveViewer::arrive(live.try_login("Test Two", "last"));
    assert_eq!(again.viewer.handle, live.local("Far").info.handle);
    assert_eq!(again.viewer.position(Instant::now()).x.round(), 77.0);
}

#[test]
fn after_ten_restarts_a_region_stays_down_until_it_is_started() {
    let live = Live::start();
    for restarts in 1..=MAX_RESTARTS {
        break_down(&live, "Far");
        until("a restart", || is_back(&live, "Far", restarts));
    }
    break_down(&live, "Far");
    until("the verdict", || live.status("Far").state == RegionState::Failed);
    let down = live.status("Far");
    let trouble = down.trouble.unwrap();
    assert!(
        trouble.contains("stays down after 10 restarts") && trouble.contains("boom"),
        "{trouble}"
    );
    assert_eq!((down.health, down.restarts, live.status("West").health), (1, 10, 4));
    assert_eq!(live.control.simulator.services.grid.by_id(down.id).unwrap(), None);

    let up = live.control.start_region("Far").unwrap();
    assert_eq!((up.health, up.restarts, up.trouble), (4, 0, None));
    live.enter("Test One", "Far", 50);
}

#[test]
fn a_take_that_a_panic_interrupts_keeps_its_claim_and_ends_once() {
    let live = Live::start();
    let mut one = live.enter("Test One", "Far", 50);
    let (agent, simulator) = (one.viewer.agent, &live.control.simulator);
    live.build("Far", agent, "Hut".into(), 10.0, 10.0);
    let take = move |region: &mut Region| {
        let slot = region.scene.objects().table().iter().next().unwrap().0;
        let goods = Goods::Objects(vec![region.scene.remove_object(slot).unwrap()]);
        region.hand_out(agent, goods, Shelf::Trash, |_, _| ());
        region.when_durable(|_| panic!("once the handover is on disk"));
        *region.scene.handovers().keys().next().unwrap()
    };
    let item = live.local("Far").mailbox.ask(take).unwrap();
    one.until("the fault", |viewer| viewer.disconnected.is_some());
    until("the claim to end", || simulator.claims.claim(item).is_ok());
    // Had it ended sooner, the item could have been rezzed elsewhere and then stored again.
    assert!(simulator.services.inventory.item(agent, item).unwrap().is_some());
    assert_eq!(live.local("Far").mailbox.ask(|it| it.scene.objects().count()).unwrap(), 0);
}

#[test]
fn a_stall_is_shown_while_it_lasts_and_holds_up_no_other_region() {
    let live = Live::start();
    let log = tempfile::NamedTempFile::new().unwrap();
    let to_file = tracing_subscriber::fmt().with_writer(log.reopen().unwrap());
    to_file.with_max_level(tracing::Level::WARN).init();
    let logged = |text| {
        let all = std::fs::read_to_string(&log).unwrap();
        all.lines().filter(|line| line.contains("Tarpit") && line.contains(text)).count()
    };
    live.control.add_region(&NewRegion { name: "Tarpit".into(), ..Default::default() }).unwrap();
    let (release, held) = bounded::<()>(0);
    live.local("Tarpit").mailbox.post(move |_| _ = held.recv()).unwrap();
    until("the stall", || live.status("Tarpit").stalled_seconds.is_some());
    let stalled = live.status("Tarpit");
    assert!(stalled.stalled_seconds >= Some(4) && stalled.health == 1);
    assert!(stalled.trouble.unwrap().ends_with("in the inbox phase"));
    assert!(live.control.stop_region("Tarpit").unwrap_err().to_string().contains("stalled"));
    live.enter("Test One", "West", 50);

    until("a second round", || live.status("Tarpit").stalled_seconds >= Some(6));
    until("the report", || logged("in the inbox phase") > 0);
    drop(release);
    until("the all-clear", || logged("stall has ended") > 0);
    assert_eq!([logged("in the inbox phase"), logged("stall has ended")], [1, 1]);
    until("the recovery", || is_back(&live, "Tarpit", 0));
    assert_eq!(
        (live.status("Tarpit").stalled_seconds, live.status("Tarpit").trouble),
        (None, None)
    );
}

#[test]
fn a_wait_for_a_region_is_given_up_after_half_a_minute_of_stall() {
    let (pulse, (done, answer)) = (Pulse::default(), bounded(1));
    pulse.start(Instant::now() - Duration::from_secs(30), Default::default());
    assert!(pulse.await_answer(&answer).unwrap_err().to_string().contains("stalled"));
    done.send(Ok(())).unwrap();
    pulse.await_answer(&answer).unwrap().unwrap();
}

#[test]
fn a_region_that_nobody_can_reach_has_health_2() {
    let status = Live::start().status("West");
    let signs = |has_network| Signs { is_starting: false, has_network, since_login: None };
    assert_eq!([false, true].map(|it| health::level(&status, &signs(it))), [2, 4]);
}

#[test]
fn what_waits_in_an_inbox_goes_with_it() {
    let ((mailbox, inbox), held) = (Mailbox::new(|| ()), Arc::new(()));
    let post = || {
        let held = held.clone();
        mailbox.post(move |_| drop(held))
    };
    // More than it holds at once, so each must give its place back.
    for _ in 0..1000 {
        post().unwrap();
        assert_eq!(inbox.commands().count(), 1);
    }
    post().unwrap();
    drop(inbox);
    assert!(post().is_err() && Arc::strong_count(&held) == 1);
}

#[test]
fn a_panic_on_a_worker_refuses_only_that_request() {
    let mut world = World::default();
    let one = world.enter("Test One", 20.0, 20.0);
    let agent = world[one].agent;
    world.region().change_services(agent, |_| panic!("a faulty job")).unwrap();
    world.run(0.5);
    assert!(world[one].last::<AlertMessage>().unwrap().alert_data.message.contains("fault"));
    assert_eq!(world.control(0).status.load().state, RegionState::Awake);
}
