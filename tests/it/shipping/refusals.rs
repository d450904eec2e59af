//! What a region will not take stays where it was.

use super::*;

#[test]
fn s2_an_object_that_is_refused_or_undelivered_stays_once_also_after_a_restart() {
    type Obstacle = fn(&mut Dock);
    let obstacles: [(Obstacle, &str); 5] = [
        (|dock| set_entry(&mut dock.world, false), "does not allow your objects"),
        (
            |dock| {
                let owner = dock.world[dock.mover].agent;
                ban(&mut dock.world, owner)
            },
            "banned",
        ),
        (|dock| dock.world.region_at(1).scene.stated_max_prims = Some(0), "no room"),
        (|dock| dock.world.wiring.simulator.set_logins_open(false), "not open"),
        (|dock| dock.fail(Fault::Down), "cannot be reached"),
    ];
    for (raise, words) in obstacles {
        let mut dock = Dock::new();
        raise(&mut dock);
        let described = |dock: &Dock| dock.world[dock.mover].picture.arrivals.len();
        let before = described(&dock);
        dock.move_to(BEYOND);
        dock.assert_told(words);
        assert!(described(&dock) > before, "the viewer was left with its own edit");
        assert_eq!(found(&mut dock.world, 0).unwrap().position(), START);
        dock.move_to(START + Vec3::Y);

        let mut world = dock.world.restart();
        world.run(2.0);
        assert_eq!(census(&mut world), [1, 0], "{words}");
        assert_eq!(found(&mut world, 0).unwrap().position(), START + Vec3::Y);
    }
}

#[test]
fn a_drag_that_goes_on_pushing_asks_seldom() {
    for flags in [PrimFlags::empty(), PrimFlags::PHYSICS] {
        let mut dock = Dock::new();
        set_entry(&mut dock.world, false);
        dock.change(|object| object.root_mut().flags = flags);
        (0..60).for_each(|_| dock.drag_to(BEYOND + Vec3::Z));
        assert_eq!((census(&mut dock.world), dock.calls()), ([1, 0], 1));
        assert!((1..=2).contains(&dock.alerts().len()), "{:?}", dock.alerts());
    }
}

#[test]
fn a_refused_body_goes_on_along_the_edge() {
    let mut dock = Dock::new();
    dock.fail(Fault::Down);
    dock.change(|object| object.root_mut().position.z = 100.0);
    dock.shove();
    dock.change(|object| object.root_mut().velocity.y = 3.0);
    dock.world.run(1.5);
    let root = found(&mut dock.world, 0).unwrap().root().clone();
    assert!(root.velocity.truncate().abs_diff_eq([0.0, 3.0].into(), 0.01), "{}", root.velocity);
    assert_eq!(dock.calls(), 1);
}

#[test]
fn a_shipment_that_makes_no_sense_is_refused_with_the_cause() {
    type Flaw = fn(&mut Object);
    let flaws: [(Flaw, &str); 5] = [
        (|it| it.root_mut().owner = AgentId::NIL, "no owner"),
        (|it| it.root_mut().position.y = f32::NAN, "range"),
        (|it| it.root_mut().velocity.x = f32::INFINITY, "range"),
        (|it| it.root_mut().scale.z = 70_000.0, "no side"),
        (|it| *it = Object::linked(it.root().clone(), vec![it.root().clone()]), "same id"),
    ];
    let Dock { mut world, mover, .. } = Dock::new();
    for (spoil, words) in flaws {
        let mut object = a_crate(world[mover].agent);
        spoil(&mut object);
        let outcome = ship(&mut world, 1, ticketed(object));
        assert!(
            matches!(&outcome, Err(CallError::Refused(it)) if it.contains(words)),
            "{outcome:?}"
        );
    }
    // Another object that has the crate's id must not pass for a repeat of it.
    let twin = Shipment { ticket: None, ..ticketed(a_crate(world[mover].agent)) };
    assert!(matches!(ship(&mut world, 0, twin), Err(CallError::Refused(_))));
    assert_eq!(census(&mut world), [1, 0]);
}
