//! Parcels that hide their visitors.

use super::*;

/// Whether the one has the other's avatar, has their dot on the minimap, and hears them.
fn perceives(world: &mut World, who: Guest, whom: Guest) -> [bool; 3] {
    world[who].messages.clear();
    let chat_data = chat_from_viewer::ChatData { message: "Hi".into(), r#type: 2, channel: 0 };
    let agent_data = world[whom].agent_data();
    world[whom].send(&ChatFromViewer { agent_data, chat_data });
    world.run(1.5);
    let (viewer, other) = (&world[who], world[whom].agent);
    let dots = viewer.last::<CoarseLocationUpdate>().unwrap().agent_data;
    [
        viewer.picture.find(other).is_some_and(|shown| !shown.animations.is_empty()),
        dots.iter().any(|dot| dot.agent_id == other),
        viewer.last::<ChatFromSimulator>().is_some(),
    ]
}

#[test]
fn people_on_a_private_parcel_and_those_outside_are_hidden_from_each_other() {
    let (mut world, [one, two, three]) = with_plot();
    let both_ways = |world: &mut World, expected: bool| {
        assert_eq!(
            [perceives(world, two, three), perceives(world, three, two)],
            [[expected; 3]; 2]
        );
    };
    put(&mut world, two, 70.0, 70.0, 22.0);
    both_ways(&mut world, true);
    edit(&mut world, two, llsd_map! { "see_avs" => false });
    both_ways(&mut world, false);
    put(&mut world, three, 72.0, 70.0, 22.0);
    both_ways(&mut world, true);
    put(&mut world, two, 60.0, 70.0, 22.0);
    both_ways(&mut world, false);
    assert_eq!(
        [perceives(&mut world, one, two), perceives(&mut world, one, three)],
        [[true; 3], [false; 3]]
    );
    standing(&mut world, one).god_level = 200;
    assert_eq!(perceives(&mut world, one, three), [true; 3]);
}
