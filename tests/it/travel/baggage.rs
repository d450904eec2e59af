//! What an avatar takes along, by teleport and on foot.

use super::*;
use crate::appearance::{bake, seen};
use crate::attachments::{drop_prim, stored_offset, wear_new};
use crate::expression::animate;
use heartland::scene::locomotion::Gait;
use region_format::ItemId;

const OFFSET: Vec3 = Vec3::new(0.1, 0.2, 0.3);

#[test]
fn v87_looks_animations_group_and_attachments_arrive_and_none_is_killed() {
    for (apart, walks) in [(false, true), (true, true), (true, false)] {
        let (mut world, two) = traveller(pair(apart), 253.0);
        let three = world.enter_at("Test Three", "uri:Beta&9&104&0");
        let (agent, wave) = (world[two].agent, AssetId::random());
        let (look, _) = bake(&mut world, two, 1);
        world[two].send(&look);
        animate(&mut world, two, &[(wave, true)]);
        let group_id = crate::groups::found(&mut world, two, true);
        let mut activation = ActivateGroup::default();
        let (data, session) = (&mut activation.agent_data, world[two].session);
        (data.agent_id, data.session_id, data.group_id) = (agent, session, group_id);
        world[two].send(&activation);
        let hat = wear_new(&mut world, two, 2);
        world.run(1.0);
        let scene = &mut world.region().scene;
        let slot = scene.attachment(agent, hat).unwrap().slot;
        scene.edit_object(slot, |it| it.root_mut().position = OFFSET).unwrap();
        let prims: Vec<_> =
            scene.objects().get(slot).unwrap().prims().iter().map(|it| it.id).collect();
        let animations = &mut scene.presences.avatar_mut(agent).unwrap().animations;
        animations.set_override(Gait::Run, Some(wave));
        let title = scene.presences.avatar(agent).unwrap().title.clone();

        if walks {
            head(&mut world, two, EAST);
            await_arrival(&mut world, two, 1);
            world[two].keys = ControlFlags::empty();
        } else {
            teleport(&mut world, two, 1, Vec3::new(5.0, 100.0, GROUND));
        }
        world.run(3.0);
        for guest in [two, three] {
            let picture = &world[guest].picture;
            let avatar = picture.find(agent).unwrap();
            assert!(avatar.animations.contains(&wave));
            let shown = seen(&world, guest, two).unwrap();
            assert_eq!(shown.object_data.texture_entry, look.object_data.texture_entry);
            assert!(prims.iter().all(|&prim| picture.find(prim).is_some()));
            let root = picture.find(prims[0]).unwrap().summary;
            assert_eq!(
                (root.parent, root.motion.position),
                (Some(avatar.summary.local_id), OFFSET)
            );
            assert!(world[guest].regions().all(|region| region.picture.kills.is_empty()));
        }
        assert!(world[two].heard::<KillObject>().is_empty());
        let presence = world.region_at(1).scene.presences.get(agent).unwrap();
        assert_eq!(presence.standing.active_group, Some(group_id));
        assert!(!title.is_empty() && presence.avatar().unwrap().title == title);
        assert_eq!(presence.avatar().unwrap().animations.overrides(), [(Gait::Run, wave)]);
        assert_eq!(stored_offset(&world, two, hat), OFFSET);
        assert_eq!(world.region().scene.attachments(agent).len(), 0);

        let scene = &mut world.region_at(1).scene;
        let slot = scene.attachment(agent, hat).unwrap().slot;
        scene.edit_object(slot, |it| it.root_mut().position = -OFFSET).unwrap();
        world[two].log_out();
        world.run(1.0);
        assert_eq!(stored_offset(&world, two, hat), -OFFSET);
    }
}

#[test]
fn those_who_stay_behind_see_a_traveller_go_with_all_that_they_wear() {
    let (mut world, two) = traveller(trio(), 100.0);
    let three = world.enter("Test Three", 104.0, 100.0);
    wear_new(&mut world, two, 2);
    world.run(1.0);
    assert_eq!(world[three].picture.things.len(), 5);
    teleport(&mut world, two, 2, SPOT);
    world.run(5.0);
    assert_eq!([two, three].map(|it| world[it].picture.things.len()), [4, 1]);
}

#[test]
fn what_has_been_packed_cannot_be_dropped_behind() {
    let (mut world, two) = traveller(trio(), 100.0);
    let (agent, hat) = (world[two].agent, wear_new(&mut world, two, 2));
    let scene = &world.region().scene;
    let slot = scene.attachment(agent, hat).unwrap().slot;
    let root = scene.objects().get(slot).unwrap().root().local_id;
    world[two].ignores = vec!["TeleportFinish"];
    ask_for(&mut world, two, 2, SPOT);
    world.until("the handing over", |world| sent(world, "UpdateAgent") > 0);
    drop_prim(&mut world, two, root);
    assert!(alerts(&world, two).iter().any(|alert| alert.contains("on the way")));
    assert!(world.region().scene.attachment(agent, hat).is_some());
}

#[test]
fn temporary_attachments_travel_without_an_item_and_are_not_saved() {
    let (mut world, two) = traveller(trio(), 100.0);
    let agent = world[two].agent;
    for first in [100, 200] {
        let object = crate::scenery::hut(first, OFFSET, 0.1);
        world.region().scene.wear_carried(agent, (ItemId::NIL, None), &object, true).unwrap();
    }
    world.run(2.0);
    let hat = wear_new(&mut world, two, 2);
    teleport(&mut world, two, 2, SPOT);
    world.run(2.0);
    let handed = world.link.sent.iter().find_map(|sent| match &sent.call {
        Call::UpdateAgent(state) => Some(state.attachments.iter().map(|it| it.item)),
        _ => None,
    });
    assert_eq!(handed.unwrap().collect::<Vec<_>>(), [ItemId::NIL, ItemId::NIL, hat]);
    assert_eq!(world.region_at(2).scene.attachments(agent).len(), 3);
    assert_eq!(world.services().avatars.attachments(agent).unwrap().len(), 1);
}
