//! The heartbeat's profiler: what it records, whom it blames, and the commands that show it.

mod commands;

use crate::harness::{GROUND, Plan, World};
use crate::parallelism::newcomer;
use crate::scenery::hut;
use glam::vec3;
use heartland::host::slow_frames::{Cause, Named, SlowFrame};
use heartland::host::status::RegionState;
use heartland::host::timing::{FrameHistory, RECENT_SECONDS, SLOW_FRAMES_KEPT, Spread};
use heartland::profiler::{Frame, Phase, Profiled, Recorder, Span, Suspect, Worker, lap};
use heartland::viewer::Papers;
use rayon::prelude::*;
use region_format::{AgentId, LocalId, PrimFlags};
use std::sync::{Arc, Barrier};
use std::time::Duration;

const MS: u64 = 1_000_000;

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// All of it spent on culling. The frames are 50 ms apart.
fn frame(number: u64, cost_ms: u64) -> Frame {
    let mut frame = Frame { start: number * 50 * MS, total: cost_ms * MS, ..Frame::default() };
    frame.phases[Phase::Cull as usize] = frame.total;
    frame
}

fn slow(ms: f64) -> SlowFrame {
    SlowFrame {
        region: "A".into(),
        unix_time: 0,
        ms,
        phase: Phase::Cull,
        phase_ms: ms,
        phases_ms: [(Phase::Cull, ms)].into(),
        cause: None,
    }
}

#[test]
fn a_summary_gives_the_rate_and_the_spread_of_each_phase() {
    let history = FrameHistory::new(20);
    (0..100).for_each(|number| history.record(frame(number, 100 - number), None));
    let summary = history.summary();
    let spread = Spread { mean_ms: 50.5, p50_ms: 50.0, p99_ms: 99.0, max_ms: 100.0 };
    assert_eq!((summary.count, summary.total, summary.serial_share), (100, spread, 1.0));
    assert!((summary.per_second - 20.0).abs() < 1e-9 && (summary.busy_share - 1.0).abs() < 1e-9);
    assert_eq!(summary.phases[&Phase::Cull].time, spread);
    assert_eq!(summary.phases[&Phase::Physics].time, Spread::default());
}

#[test]
fn the_serial_share_counts_every_worker_and_the_turns_between_frames() {
    let mut frame = frame(0, 10);
    frame.split[Phase::Cull as usize] = 8 * MS;
    frame.phases[Phase::BetweenFrames as usize] = 3 * MS;
    for (index, busy) in [(0, 8 * MS), (1, 7 * MS)] {
        let worker = Some(Worker::Shared(index));
        frame.spans.push(Span { phase: Phase::Cull, worker, start: 0, end: 8 * MS, busy });
    }
    let history = FrameHistory::new(20);
    history.record(frame, None);
    let summary = history.summary();
    assert_eq!((summary.serial_ms, summary.parallel_ms, summary.serial_share), (5.0, 15.0, 0.25));
    let cull = &summary.phases[&Phase::Cull];
    assert_eq!((cull.ran_in_parallel, cull.serial_ms, summary.total.max_ms), (1.0, 2.0, 10.0));
    assert_eq!((&*cull.workers[1].name, cull.workers[1].busy.mean_ms), ("worker 1", 7.0));
}

#[test]
fn old_frames_leave_the_ring_but_the_worst_and_the_newest_slow_ones_stay() {
    let (history, ring) = (FrameHistory::new(20), RECENT_SECONDS as u64 * 20);
    history.record(frame(0, 900), Some(slow(900.0)));
    (1..=ring).for_each(|n| history.record(frame(n, 30), Some(slow(800.0 - n as f64))));
    assert_eq!((history.summary().total.max_ms, history.after(0).len()), (30.0, ring as usize));
    assert_eq!(history.after(ring).iter().map(|it| it.number).collect::<Vec<_>>(), [ring + 1]);

    history.forget_recent();
    let (summary, kept) = (history.summary(), history.slow_frames());
    assert_eq!((summary.count, summary.slow, summary.per_second), (ring + 1, ring + 1, 0.0));
    assert_eq!((kept.len(), kept[0].ms, kept[SLOW_FRAMES_KEPT - 1].ms), (32, 900.0, 200.0));
}

#[test]
fn a_split_pass_has_a_span_for_each_worker_and_a_lone_job_has_none() {
    let (recorder, both) = (Recorder::default(), Barrier::new(2));
    on_threads(2, || {
        let pass = |items: u8| (0..items).into_par_iter().profiled();
        recorder.time(Phase::Encode, || pass(1).for_each(drop));
        recorder.time(Phase::Cull, || pass(2).for_each(|_| _ = both.wait()));
        pass(2).for_each(drop);
    });
    let (frame, _) = recorder.finish();
    let workers: Vec<_> =
        frame.spans.iter().filter_map(|it| Some((it.phase, it.worker?))).collect();
    assert_eq!(workers, [0, 1].map(|index| (Phase::Cull, Worker::Shared(index))));
    assert!(frame.ran_in_parallel(Phase::Cull) && !frame.ran_in_parallel(Phase::Encode));
    assert_eq!(frame.serial(Phase::Encode), frame.phase(Phase::Encode));
    assert!(frame.serial(Phase::Cull) < frame.phase(Phase::Cull));
    let end = frame.start + frame.total;
    assert!(frame.spans.iter().all(|span| frame.start <= span.start && span.end <= end));
    assert_eq!(recorder.finish(), (Frame::default(), None));
}

#[test]
fn a_lap_on_a_worker_reaches_the_frame() {
    let (recorder, suspect) = (Recorder::default(), Suspect::Serving(AgentId::from_u128(7)));
    lap(Suspect::Command);
    let serve = |item: u32| {
        if item == 40 {
            std::thread::sleep(Duration::from_millis(2));
            lap(suspect);
        }
    };
    recorder.time(Phase::Cull, || (0..64).into_par_iter().profiled().for_each(serve));
    let longest = recorder.finish().1.unwrap();
    assert!(longest.suspect == suspect && longest.time >= 2 * MS, "{longest:?}");
}

#[test]
fn a_flood_of_turns_is_counted_in_bounded_memory() {
    let recorder = Recorder::default();
    (0..10_000).for_each(|_| recorder.time(Phase::BetweenFrames, || ()));
    recorder.time(Phase::Inbox, || ());
    let (frame, _) = recorder.finish();
    assert_eq!((frame.turns, frame.total), (10_000, frame.phase(Phase::Inbox)));
    assert!(frame.spans.len() < 100 && frame.spans.last().unwrap().phase == Phase::Inbox);
}

#[test]
fn a_crowds_frames_are_recorded_by_phase_and_worker() {
    let summary = on_threads(2, || {
        let mut world = World::default();
        for number in 0..40 {
            world.region().admit(newcomer(number), Papers::default()).unwrap();
            world.region().scene.make_root(newcomer(number).id);
        }
        world.region().viewers.always_shares = true;
        world.run(0.5);
        assert_eq!(world.wiring.simulator.sessions.count(), 40);
        world.control(0).history.summary()
    });
    assert!(summary.phases.values().all(|phase| phase.time.max_ms > 0.0), "{summary:?}");
    let has_workers = |phase| !summary.phases[&phase].workers.is_empty();
    assert_eq!(
        [Phase::Presences, Phase::Cull, Phase::Publish].map(has_workers),
        [false, true, false]
    );
    assert!(summary.serial_share < 1.0 && summary.physics_threads == 1);
}

/// Makes the next frame slow by a command that holds the region up, and gives the causes found.
fn stall(world: &mut World, blamed: Option<Suspect>) -> Vec<Cause> {
    let stall = move |_: &mut _| {
        std::thread::sleep(Duration::from_millis(300));
        blamed.into_iter().for_each(lap);
    };
    world.control(0).local.mailbox.post(stall).unwrap();
    world.run(0.2);
    world.control(0).history.slow_frames().iter().filter_map(|it| it.cause.clone()).collect()
}

#[test]
fn a_slow_frame_names_its_cause_and_outlasts_the_regions_sleep() {
    let mut object = hut(1, vec3(9.0, 9.0, GROUND), 1.0);
    Arc::make_mut(&mut object).root_mut().name = "Mill\x1b[2J".into();
    let mut world = Plan::alpha(256).content(|content| content.objects = vec![object]).start();
    let one = world.enter("Test One", 100.0, 100.0);
    let agent = world[one].agent;
    for (blamed, words) in [
        (None, "a command from another thread"),
        (Some(Suspect::Message(agent, "ObjectLink")), "ObjectLink from \"Test One\""),
        (Some(Suspect::Script(LocalId(1))), "a script"),
        (Some(Suspect::Encoding(LocalId(1))), r#"encoding "Mill\u{1b}[2J" of"#),
    ] {
        let causes = stall(&mut world, blamed);
        assert!(causes.iter().any(|cause| cause.to_string().starts_with(words)), "{causes:?}");
    }
    world[one].log_out();
    world.until("sleep", |world| world.control(0).status.load().state == RegionState::Asleep);
    let history = &world.control(0).history;
    assert!(history.after(0).is_empty() && history.slow_frames().len() >= 3);
}

#[test]
fn messages_serving_encoding_and_bodies_are_all_suspects() {
    let mut object = hut(1, vec3(105.0, 100.0, GROUND + 90.0), 1.0);
    Arc::make_mut(&mut object).root_mut().flags.insert(PrimFlags::PHYSICS);
    let mut world = Plan::alpha(256).content(|content| content.objects = vec![object]).start();
    let one = world.enter("Test One", 100.0, 100.0);
    let (agent, recorder) = (world[one].agent, Recorder::default());
    let region = world.region();

    recorder.time(Phase::Physics, || region.step_physics(0.05));
    let cause = SlowFrame::explain(&recorder.finish().0, None, region).cause;
    let root = region.scene.moving_objects().next().unwrap().root().id.0;
    assert!(matches!(cause, Some(Cause::Body { object: Named { id, .. }, .. }) if id == root));

    let slot = region.scene.objects().slot_of(LocalId(1)).unwrap();
    region.scene.edit_object(slot, |object| object.root_mut().material ^= 1).unwrap();
    recorder.time(Phase::Encode, || region.catalogue.update(&mut region.scene, 0.05, 1.0));
    assert_eq!(recorder.finish().1.unwrap().suspect, Suspect::Encoding(LocalId(1)));
    recorder.time(Phase::Cull, || region.serve_viewers());
    assert_eq!(recorder.finish().1.unwrap().suspect, Suspect::Serving(agent));

    let (mailbox, inbox) = heartland::viewer::Mailbox::new(|| ());
    // A header with a new sequence number, and the number of AgentUpdate.
    let (bytes, code, from) = (vec![0, 0, 0, 9, 0, 0, 4], world[one].code, world[one].address);
    let inbound = heartland::net::Inbound { code, from, at: world.now, urgent: false, bytes };
    heartland::net::DatagramSink::deliver(&mailbox, inbound);
    let region = world.region();
    recorder.time(Phase::Inbox, || region.drain(&inbox));
    assert_eq!(recorder.finish().1.unwrap().suspect, Suspect::Message(agent, "AgentUpdate"));
}
