//! A visit to one region.

use super::*;
use crate::measure::Turns;
use glam::Quat;

#[test]
fn a_visit_goes_in_a_viewers_order_without_waiting_for_the_handshake() {
    let mut visit = Visit::new(Instant::now(), 1, 0);
    assert_eq!(visit.next::<UseCircuitCode>().circuit_code.code, CircuitCode(1));
    visit.next::<CompleteAgentMovement>();
    visit.tell(&RegionHandshake::default());
    assert_eq!(visit.next::<RegionHandshakeReply>().region_info.flags & 2, 2);
    visit.tell(&AgentMovementComplete::default());
    let throttles = visit.next::<AgentThrottle>().throttle.throttles;
    let rates: Vec<_> = throttles.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
    assert_eq!((rates[4], rates.iter().sum()), (1_500e3, 2_486e3));
    assert!(visit.viewer.diary.whole_scene.is_none());
    visit.tell(&avatar(1));
    assert_eq!(visit.next::<AgentUpdate>().agent_data.far, 256.0);
    assert!((0..1000).all(|_| visit.next::<AgentUpdate>().agent_data.control_flags == 1 | 1 << 10));
    assert!(visit.viewer.diary.whole_scene.is_some() && visit.regions[HOME].is_drained());

    visit.viewer.log_out(visit.now);
    visit.next::<LogoutRequest>();
    visit.tell(&LogoutReply::default());
    assert!(visit.viewer.is_gone() && visit.viewer.diary.logouts == 1);
}

#[test]
fn the_whole_scene_is_so_many_different_prims_in_whatever_form() {
    let mut visit = Visit::arrived(Instant::now(), 1, 4);
    visit.tell(&compressed(&[10, 10, 11]));
    visit.tell(&compressed(&[u32::MAX]));
    visit.tell(&avatar(2));
    visit.tell(&KillObject { object_data: vec![kill_object::ObjectData { id: LocalId(11) }] });
    let offer = |id| object_update_cached::ObjectData { id: LocalId(id), ..Default::default() };
    visit.tell(&ObjectUpdateCached {
        object_data: [10, 11].map(offer).into(),
        ..Default::default()
    });
    let asked = visit.next::<RequestMultipleObjects>().object_data;
    assert_eq!(asked.iter().map(|block| block.id).collect::<Vec<_>>(), [LocalId(11)]);
    visit.tell(&compressed(&[11]));
    assert!(visit.viewer.diary.whole_scene.is_none());

    let mut full = avatar(12);
    full.object_data[0].p_code = 9;
    visit.tell(&full);
    assert_eq!(visit.viewer.diary.whole_scene, Some(UPDATE_PERIOD));
}

#[test]
fn the_camera_follows_the_extrapolated_position() {
    let mut visit = Visit::arrived(Instant::now(), 1, 0);
    visit
        .tell(&terse(1, Motion { position: CENTRE, velocity: Vec3::X * 3.0, ..Motion::default() }));
    let camera = visit.next::<AgentUpdate>().agent_data.camera_center;
    assert!(camera.distance(CENTRE + Vec3::X * 0.3) < 0.01, "{camera}");
}

/// One bot's rotation is relayed to another, `steps` periods late.
fn relay(steps: usize, introduced: bool) -> Turns {
    let start = Instant::now();
    let [mut turner, mut watcher] = [1, 2].map(|number| Visit::arrived(start, number, 0));
    if introduced {
        watcher.tell(&avatar(1));
    }
    turner.viewer.scene().keep_journal(start);
    watcher.viewer.scene().keep_journal(start);
    let mut rotations = vec![Quat::IDENTITY; steps];
    for step in 0..400 {
        rotations.push(turner.next::<AgentUpdate>().agent_data.body_rotation);
        watcher.now = turner.now;
        watcher.tell(&terse(1, Motion { rotation: rotations[step], ..Motion::default() }));
    }
    let mut journals =
        [turner, watcher].map(|mut visit| visit.viewer.scene().journal.take().unwrap());
    Turns::judge(&mut journals, &(start..start + Duration::from_secs(30)))
}

#[test]
fn lag_through_the_codec_is_the_servers_delay() {
    let turns = relay(3, true);
    assert!(turns.pairs >= 6 && turns.missed() == 0);
    assert!(turns.lag.spread().unwrap().percentiles.iter().all(|&lag| lag as u32 == 300));
}

#[test]
fn turns_are_missed_if_too_late_or_of_an_avatar_never_shown() {
    for turns in [relay(51, true), relay(3, false)] {
        assert!(turns.pairs >= 6 && turns.missed() == turns.pairs);
    }
}

#[test]
fn a_region_that_falls_silent_is_a_failure_and_garbage_is_counted() {
    let mut visit = Visit::arrived(Instant::now(), 1, 0);
    visit
        .viewer
        .receive(visit.now, address(HOME), &[0, 0, 0, 0, 9, 0, 15, 1], &mut Vec::new())
        .unwrap();
    let later = visit.viewer.update(visit.now + Duration::from_secs(61), &mut Vec::new());
    assert!(matches!(later, Err(Failure::Silence)));
    assert_eq!(visit.causes(), Failure::Undecodable.to_string());
}

#[test]
fn polls_go_on_over_empty_replies_until_the_queue_is_gone() {
    let mut visit = Visit::arrived(Instant::now(), 1, 0);
    visit.event(HOME, "Any", Llsd::Undef).unwrap();
    visit.reply(HOME, 502, &Llsd::Undef).unwrap();
    assert!(visit.viewer.requests(true)[0].1.text.contains("<key>ack</key><integer>4</integer>"));
    let gone = [(); 3].map(|()| visit.reply(HOME, 404, &Llsd::Undef).err());
    assert!(matches!(gone, [None, None, Some(Failure::EventQueue(_))]));
    assert_eq!(visit.viewer.diary.events, 1);
}

#[test]
fn a_request_that_has_no_effect_fails_with_the_servers_alert() {
    let mut visit = Visit::arrived(Instant::now(), 1, 0);
    visit.viewer.build(visit.now, CENTRE, Vec3::ONE);
    let alert_data = alert_message::AlertData { message: "Not here.".into() };
    visit.tell(&AlertMessage { alert_data, ..Default::default() });
    (0..600).for_each(|_| drop(visit.step().unwrap()));
    assert_eq!(visit.causes(), r#"build: refused with "Not here.""#);
}
