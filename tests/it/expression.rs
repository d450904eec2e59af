//! What avatars do in front of others: animations, effects, sounds, name tags and the autopilot.

use crate::harness::{Guest, Plan, World};
use glam::Vec3;
use heartland::protocol::messages::*;
use heartland::scene::MAX_ANIMATIONS;
use heartland::scene::locomotion::{ControlFlags, Gait};
use region_format::{AgentId, AssetId};
use uuid::Uuid;

/// Two stand together, and the third far off. The first owns the land.
fn three(world: &mut World) -> [Guest; 3] {
    [("Test One", 9.0), ("Test Two", 15.0), ("Test Three", 200.0)]
        .map(|(name, x)| world.enter(name, x, 9.0))
}

pub fn animate(world: &mut World, guest: Guest, changes: &[(AssetId, bool)]) {
    let entry = |&(anim_id, start_anim): &_| agent_animation::AnimationList { anim_id, start_anim };
    let (agent_data, animation_list) =
        (world[guest].agent_data(), changes.iter().map(entry).collect());
    world[guest].send(&AgentAnimation { agent_data, animation_list, ..Default::default() });
    world.run(0.3);
}

fn playing(world: &World, by: Guest, whom: Guest) -> Vec<AssetId> {
    world[by].picture.find(world[whom].agent).unwrap().animations.clone()
}

#[test]
fn v63_a_viewers_animations_are_merged_into_the_whole_numbered_set() {
    let mut world = World::default();
    let [one, two, _] = three(&mut world);
    let (wave, typing, stand) = (AssetId::random(), AssetId::random(), Gait::Stand.animation());
    animate(&mut world, one, &[(wave, true), (typing, true)]);
    assert_eq!(playing(&world, two, one), [wave, typing, stand]);
    let first = world[one].last::<AvatarAnimation>().unwrap();
    let sources = first.animation_source_list.iter().map(|it| it.object_id);
    assert!(sources.eq([world[one].agent.0; 2]));

    animate(&mut world, one, &[(typing, false), (wave, true), (stand, false)]);
    assert_eq!(playing(&world, two, one), [wave, stand]);
    let second = world[one].last::<AvatarAnimation>().unwrap().animation_list;
    assert!(second[0].anim_sequence_id > first.animation_list[1].anim_sequence_id);
    assert_eq!(second[1], first.animation_list[2]);

    let many: Vec<_> = (0..MAX_ANIMATIONS).map(|_| (AssetId::random(), true)).collect();
    animate(&mut world, one, &many);
    assert!(world[one].last::<AlertMessage>().unwrap().alert_data.message.contains("at most 30"));
    assert_eq!(playing(&world, two, one), [wave, stand]);
    animate(&mut world, one, &many[1..]);
    assert_eq!(playing(&world, two, one).len(), MAX_ANIMATIONS + 1);
    animate(&mut world, one, &[(AssetId::NIL, false)]);
    assert_eq!(playing(&world, two, one), [stand]);
}

#[test]
fn an_override_takes_the_place_of_its_state_only() {
    let mut world = World::default();
    let [one, two, _] = three(&mut world);
    let (agent, strut) = (world[one].agent, AssetId::random());
    assert_eq!(Gait::named("Dancing"), None);
    for (animation, shown) in [(Some(strut), strut), (None, Gait::Walk.animation())] {
        let avatar = world.region().scene.presences.avatar_mut(agent).unwrap();
        avatar.animations.set_override(Gait::named("walking").unwrap(), animation);
        for (keys, shown) in
            [(ControlFlags::AT_POS, shown), (ControlFlags::empty(), Gait::Stand.animation())]
        {
            world[one].keys = keys;
            world.run(0.5);
            assert_eq!(playing(&world, two, one), [shown]);
        }
    }
}

#[test]
fn v45_a_title_is_shown_unless_hidden_and_typing_is_seen() {
    let mut world = World::default();
    let [one, two, _] = three(&mut world);
    let (agent_id, session_id) = (world[one].agent, world[one].session);
    world[two].messages.clear();
    world.region().scene.presences.avatar_mut(agent_id).unwrap().title = "Mayor".into();
    world.run(0.3);
    let agent_data =
        agent_update::AgentData { agent_id, session_id, state: 4, flags: 1, ..Default::default() };
    // The viewer's own updates, which undo this one, must not share its frame.
    world[one].picture.things.clear();
    world[one].send(&AgentUpdate { agent_data });
    world.run(0.3);
    let blocks = world[two].all::<ObjectUpdate>().into_iter().flat_map(|it| it.object_data);
    let tags: Vec<_> = blocks.map(|it| (it.name_value.ends_with("SV Mayor"), it.state)).collect();
    assert_eq!(tags[..2], [(true, 0), (false, 4)]);
}

fn look_at(agent_id: AgentId, source: AgentId) -> viewer_effect::Effect {
    let type_data = [source.0.as_bytes(), &[7; 41][..]].concat();
    let (id, color) = (Uuid::new_v4(), [1, 2, 3, 4]);
    viewer_effect::Effect { id, agent_id, r#type: 14, duration: 2.0, color, type_data }
}

#[test]
fn effects_reach_those_near_in_their_makers_name_only_and_at_a_bounded_rate() {
    let mut world = World::default();
    let [one, two, far] = three(&mut world);
    let (maker, other) = (world[one].agent, world[far].agent);
    let heard = |world: &World, guest: Guest| -> Vec<_> {
        world[guest].all::<ViewerEffect>().into_iter().flat_map(|it| it.effect).collect()
    };
    let send = |world: &mut World, effect, seconds| {
        let agent_data = world[one].agent_data();
        world[one].send(&ViewerEffect { agent_data, effect });
        world.run(seconds);
    };
    let own = look_at(maker, maker);
    send(&mut world, vec![look_at(other, other), look_at(maker, other), own.clone()], 0.5);
    assert_eq!(heard(&world, two), std::slice::from_ref(&own));
    assert_eq!(heard(&world, far).len() + heard(&world, one).len(), 0);

    for _ in 0..40 {
        send(&mut world, vec![own.clone(); 10], 0.045);
    }
    assert!((20..=50).contains(&heard(&world, two).len()));
}

#[test]
fn a_sound_comes_from_its_player_and_only_where_the_parcel_allows() {
    let quiet =
        |content: &mut region_format::RegionContent| content.parcels[0].any_avatar_sounds = false;
    let mut world = Plan::alpha(256).content(quiet).start();
    let [owner, visitor, far] = three(&mut world);
    let sound_data = sound_trigger::SoundData {
        sound_id: AssetId::random(),
        owner_id: world[far].agent,
        object_id: Uuid::new_v4(),
        position: Vec3::new(200.0, 9.0, 22.0),
        gain: 50.0,
        ..Default::default()
    };
    for guest in [visitor, owner] {
        world[guest].send(&SoundTrigger { sound_data: sound_data.clone() });
        world.run(0.3);
    }
    let [SoundTrigger { sound_data: heard }] = &world[visitor].all()[..] else {
        panic!("only the owner should be heard");
    };
    let agent = world[owner].agent;
    assert_eq!((heard.owner_id, heard.object_id), (agent, agent.0));
    assert_eq!((heard.sound_id, heard.gain), (sound_data.sound_id, 1.0));
    assert_eq!(heard.handle, world.config.regions[0].handle);
    assert!(heard.position.distance(world[owner].position(world.now)) < 0.1);
    assert!(world[far].last::<SoundTrigger>().is_none());
}

fn go_to(world: &mut World, guest: Guest, [x, y, z]: [f64; 3], seconds: f32) -> Vec3 {
    let mut message = GenericMessage::default();
    (message.agent_data.agent_id, message.agent_data.session_id) =
        (world[guest].agent, world[guest].session);
    message.method_data.method = "autopilot".into();
    let parameter = |number: f64| generic_message::ParamList { parameter: number.to_string() };
    message.param_list = [x + 256_000.0, y + 256_000.0, z].map(parameter).into();
    world[guest].send(&message);
    world.run(seconds);
    world[guest].position(world.now)
}

#[test]
fn the_autopilot_ends_on_arrival_on_a_key_or_when_stuck() {
    let mut world = World::default();
    let one = world.enter("Test One", 9.0, 9.0);
    let stands = |world: &World| playing(world, one, one) == [Gait::Stand.animation()];
    let reached = go_to(&mut world, one, [3.0, 20.0, 21.0], 8.0);
    assert!(reached.truncate().distance([3.0, 20.0].into()) < 0.7 && stands(&world), "{reached}");

    go_to(&mut world, one, [-50.0, 20.0, 21.0], 2.0);
    assert!(!stands(&world));
    world.run(3.0);
    assert!(stands(&world));

    go_to(&mut world, one, [100.0, 20.0, 21.0], 1.0);
    for keys in [ControlFlags::AT_NEG, ControlFlags::empty()] {
        assert!(!stands(&world));
        world[one].keys = keys;
        world.run(0.5);
    }
    assert!(stands(&world));

    world[one].keys = ControlFlags::FLY;
    let reached = go_to(&mut world, one, [40.0, 40.0, 50.0], 10.0);
    assert!(reached.distance(Vec3::new(40.0, 40.0, 50.0)) < 2.5, "{reached}");
    go_to(&mut world, one, [f64::NAN, 0.0, 0.0], 0.3);
    assert!(
        world[one].last::<AlertMessage>().unwrap().alert_data.message.contains("three numbers")
    );
}

#[test]
fn only_those_who_run_the_estate_fly_where_the_region_blocks_it() {
    let mut world = Plan::alpha(256).content(|content| content.settings.block_fly = true).start();
    let [owner, visitor, _] = three(&mut world);
    for guest in [owner, visitor] {
        world[guest].keys = ControlFlags::FLY | ControlFlags::UP_POS;
    }
    world.run(3.0);
    assert!(world[owner].position(world.now).z > 35.0);
    assert!(world[visitor].position(world.now).z < 25.0);
}
