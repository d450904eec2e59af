//! Lost calls, lost answers and crashes leave exactly one object.

use super::*;
use heartland::scene::MAX_RECEIPTS;
use heartland::transfer::shipping::{Action, Event, LONGEST_SILENCE, Voyage};
use std::time::{Duration, Instant};

#[test]
fn a_crash_at_any_step_leaves_one_object() {
    for fault in [Fault::None, Fault::CallLost, Fault::AnswerLost] {
        let mut outcomes = Vec::new();
        for ticks in 0..7 {
            let mut dock = Dock::new();
            dock.fail(fault);
            dock.begin_move(BEYOND);
            (0..ticks).for_each(|_| dock.world.tick());
            let mut world = dock.world.crash();
            // Nothing wakes a region here but the start itself.
            world.run(3.0);
            assert!(!world.on_disk().crossings.values().any(|it| it.is_departure()));
            outcomes.push(census(&mut world));
        }
        outcomes.dedup();
        assert_eq!(outcomes, [[1, 0], [0, 1]], "{fault:?}");
    }
}

#[test]
fn either_side_may_die_alone_at_any_step() {
    for (victim, fault) in
        [0, 1].into_iter().flat_map(|it| [(it, Fault::CallLost), (it, Fault::AnswerLost)])
    {
        for ticks in [0, 2, 4, 8] {
            let mut dock = Dock::of(Plan::alpha(256).simulator().region("Beta", [1001, 1000], 256));
            dock.fail(fault);
            dock.begin_move(BEYOND);
            (0..ticks).for_each(|_| dock.world.tick());
            dock.world.kill(victim);
            dock.fail(Fault::None);
            dock.world.run(2.0);
            dock.world.revive(victim);
            dock.world.run(6.0);
            let [here, there] = census(&mut dock.world);
            assert!(here + there == 1 && is_settled(&mut dock.world), "{victim} {fault:?} {ticks}");
            assert!(ticks < 8 || there == 1, "{victim} {fault:?}");
        }
    }
}

#[test]
fn an_unanswered_call_is_repeated_even_while_the_neighbour_is_down() {
    for fault in [Fault::CallLost, Fault::AnswerLost] {
        let mut dock = Dock::new();
        dock.fail(fault);
        dock.move_to(BEYOND);
        dock.fail(Fault::Down);
        dock.world.run(5.0);
        assert!(!is_settled(&mut dock.world) && (3..6).contains(&dock.calls()), "{}", dock.calls());
        dock.fail(Fault::None);
        dock.world.run(5.0);
        assert_eq!((census(&mut dock.world), dock.alerts()), ([0, 1], vec![]));
    }
}

#[test]
fn what_is_leaving_is_out_of_reach() {
    let mut dock = Dock::new();
    dock.fail(Fault::CallLost);
    dock.move_to(BEYOND);
    let before = found(&mut dock.world, 0);
    dock.move_to(START + Vec3::Y);
    dock.assert_told("crossing into another region");
    assert!(crate::sitting::sit_on(&mut dock.world, dock.mover, CRATE, Vec3::Z * 0.5).is_some());
    for destination in [4, 6, 9] {
        let (alerts, object_local_id) = (dock.alerts().len(), dock.local_id());
        let request = DeRezObject {
            agent_data: dock.world[dock.mover].agent_data(),
            agent_block: de_rez_object::AgentBlock { destination, ..Default::default() },
            object_data: vec![de_rez_object::ObjectData { object_local_id }],
        };
        dock.world[dock.mover].send(&request);
        dock.world.run(0.3);
        assert_eq!(dock.alerts().len(), alerts + 1);
    }
    let scene = &mut dock.world.region().scene;
    assert!(scene.put_contents(CRATE, vec![TaskItem::default()]).is_err());
    assert!(scene.remove_object(scene.objects().slot_of_id(CRATE).unwrap()).is_none());
    assert_eq!(found(&mut dock.world, 0), before);
}

#[test]
fn a_repeat_gets_the_first_answer_after_the_object_has_gone_and_after_a_crash() {
    let Dock { mut world, mover, .. } = Dock::new();
    let [refused, taken] = [(); 2].map(|()| ticketed(a_crate(world[mover].agent)));
    set_entry(&mut world, false);
    let refusal = ship(&mut world, 1, refused.clone());
    set_entry(&mut world, true);
    assert!(refusal.is_err() && ship(&mut world, 1, taken.clone()).is_ok());
    let scene = &mut world.region_at(1).scene;
    scene.remove_object(scene.objects().slot_of_id(CRATE).unwrap());
    world.run(0.3);

    let mut world = world.crash();
    assert!(!world.control(1).local.is_awake(), "receipts woke it");
    assert!(ship(&mut world, 1, taken).is_ok());
    assert_eq!((ship(&mut world, 1, refused), census(&mut world)), (refusal, [1, 0]));
    world.until("it to sleep", |world| !world.control(1).local.is_awake());
}

#[test]
fn a_repeat_without_a_ticket_is_harmless() {
    let Dock { mut world, mover, .. } = Dock::new();
    let shipment = Shipment { ticket: None, ..ticketed(a_crate(world[mover].agent)) };
    for _ in 0..2 {
        assert!(ship(&mut world, 1, shipment.clone()).is_ok());
        assert_eq!(census(&mut world), [1, 1]);
    }
}

#[test]
fn an_object_that_comes_back_takes_the_place_of_its_old_self() {
    let mut dock = Dock::new();
    dock.fail(Fault::AnswerLost);
    dock.move_to(BEYOND);
    assert_eq!(census(&mut dock.world), [1, 1]);
    let scene = &mut dock.world.region_at(1).scene;
    let thrown = scene.edit_object(scene.objects().slot_of_id(CRATE).unwrap(), |object| {
        let root = object.root_mut();
        (root.name, root.flags) = ("Back".into(), PrimFlags::PHYSICS);
        root.velocity = Vec3::NEG_X * 10.0;
    });
    thrown.unwrap();
    dock.world.run(2.0);
    dock.fail(Fault::None);
    dock.world.run(5.0);

    assert!(is_settled(&mut dock.world));
    let first = dock.line.shipments.lock()[0].clone();
    assert!(ship(&mut dock.world, 1, first).is_ok());
    assert_eq!(census(&mut dock.world), [1, 0]);
    assert_eq!(found(&mut dock.world, 0).unwrap().root().name, "Back");
}

#[test]
fn receipts_are_bounded_and_refusals_go_first() {
    let mut world = World::default();
    let (scene, kept) = (&mut world.region().scene, Ticket::random());
    scene.add_receipt(kept, None);
    (0..2 * MAX_RECEIPTS).for_each(|_| scene.add_receipt(Ticket::random(), Some("No".into())));
    assert!(scene.crossings().len() <= MAX_RECEIPTS);
    assert_eq!(scene.receipt(kept), Some(Ok(())));
}

#[test]
fn only_a_long_silence_puts_it_back_in_doubt() {
    let start = Instant::now();
    let mut voyage = Voyage::new(start, 0);
    assert_eq!(voyage.step(start, Event::Cleared), Some(Action::Send));
    let mut seconds = (0..1000).map(Duration::from_secs);
    let end = seconds.find(|&later| {
        matches!(
            voyage.step(start + later, Event::Time),
            Some(Action::PutBack { in_doubt: true, .. })
        )
    });
    assert!((LONGEST_SILENCE..LONGEST_SILENCE + Duration::from_secs(100)).contains(&end.unwrap()));
}

#[test]
fn a_departure_whose_object_an_import_took_away_is_dropped() {
    let object = Arc::new(a_crate(AgentId::from_u128(5)));
    let departure = Arc::new(Crossing::Departure { to: RegionId::from_u128(2), object });
    let plan = Plan::alpha(256).content(|it| _ = it.crossings.insert(Ticket::random(), departure));
    let mut world = plan.region("Beta", [1001, 1000], 256).start();
    world.run(2.0);
    assert!(world.on_disk().crossings.is_empty());
    assert_eq!(census(&mut world), [0, 0]);
}
