//! Giving items and folders.

use super::*;
use heartland::services::Mute;
use improved_instant_message::MessageBlock;

fn message(
    world: &World,
    from: Guest,
    to: AgentId,
    dialog: u8,
    id: Uuid,
) -> ImprovedInstantMessage {
    let message_block = MessageBlock { to_agent_id: to.0, dialog, id, ..Default::default() };
    let agent_data = world[from].agent_data();
    ImprovedInstantMessage { agent_data, message_block, ..Default::default() }
}

fn offer(world: &World, from: Guest, to: AgentId, things: &[(u8, Uuid)]) -> ImprovedInstantMessage {
    let mut offer = message(world, from, to, 4, Uuid::new_v4());
    let entries = things.iter().flat_map(|(kind, id)| [*kind].into_iter().chain(id.into_bytes()));
    offer.message_block.binary_bucket = entries.collect();
    offer
}

fn heard(world: &World, guest: Guest) -> MessageBlock {
    world[guest].last::<ImprovedInstantMessage>().unwrap().message_block
}

#[test]
fn gifts_stop_at_a_quota() {
    let (mut world, one, two) = start();
    let (giver, taker) = (world[one].agent, world[two].agent);
    let folder = new_folder(&world, giver, system(&world, giver, 7), "Heap");
    (0..100).for_each(|_| _ = new_item(&world, giver, folder, Mask::empty()));
    world.wiring.simulator.quotas.give(giver, 10_000 - 101).unwrap();
    let request = offer(&world, one, taker, &[(8, folder.0)]);
    done(&mut world, one, &request);
    refused(&mut world, one, &request, "given away too much");
}

#[test]
fn a_gift_has_the_next_owners_permissions_and_is_accepted_or_declined() {
    let (mut world, one, two) = start();
    let (giver, taker) = (world[one].agent, world[two].agent);
    let item = new_item(&world, giver, system(&world, giver, 7), Mask::empty());
    for (dialog, folder) in [(5, 7), (6, 14)] {
        let request = offer(&world, one, taker, &[(7, item.id.0)]);
        done(&mut world, one, &request);
        let offered = heard(&world, two);
        assert_eq!(offered.binary_bucket, [&[7][..], offered.id.as_bytes()].concat());
        let told = world[two].last::<BulkUpdateInventory>().unwrap();
        assert_eq!((offered.dialog, told.item_data[0].item_id.0), (4, offered.id));

        let answer = message(&world, two, giver, dialog, offered.id);
        done(&mut world, two, &answer);
        assert_eq!(heard(&world, one).dialog, dialog);
        let gift = stored(&world, taker, offered.id.into()).unwrap();
        assert_eq!((gift.asset, gift.creator), (item.asset, giver));
        assert_eq!(gift.folder, system(&world, taker, folder));
        assert_eq!(
            [gift.permissions.base, gift.permissions.owner],
            [Mask::MOVE | Mask::TRANSFER; 2]
        );
    }
    assert_eq!(stored(&world, giver, item.id), Some(item));
}

#[test]
fn no_copy_changes_hands_once_and_no_transfer_never() {
    let (mut world, one, two) = start();
    let (giver, taker) = (world[one].agent, world[two].agent);
    let folder = new_folder(&world, giver, system(&world, giver, 8), "Box");
    let [unique, bound] =
        [Mask::COPY, Mask::TRANSFER].map(|lacks| new_item(&world, giver, folder, lacks));
    let cases = [
        (offer(&world, one, taker, &[(7, bound.id.0)]), "permission to give"),
        (offer(&world, one, taker, &[(8, folder.0)]), "permission to give"),
        (offer(&world, one, AgentId::random(), &[(7, unique.id.0)]), "another person"),
        (offer(&world, one, taker, &[]), "not in your"),
    ];
    for (request, reason) in cases {
        refused(&mut world, one, &request, reason);
    }
    let theft = offer(&world, two, giver, &[(7, unique.id.0)]);
    refused(&mut world, two, &theft, "not in your");

    let request = offer(&world, one, taker, &[(7, unique.id.0)]);
    done(&mut world, one, &request);
    assert!(stored(&world, taker, heard(&world, two).id.into()).is_some());
    let removed = world[one].last::<RemoveInventoryItem>().unwrap();
    assert_eq!(removed.inventory_data[0].item_id, unique.id);
    refused(&mut world, one, &request, "not in your");
}

#[test]
fn a_folder_waits_for_somebody_who_is_offline() {
    let (mut world, one, _) = start();
    let giver = world[one].agent;
    let taker = world.services().accounts.by_name(&"Test Three".parse().unwrap());
    let taker = taker.unwrap().unwrap().id;
    let outer = new_folder(&world, giver, system(&world, giver, 8), "Outer");
    let inner = new_folder(&world, giver, outer, "Inner");
    let [meant, _] = [(); 2].map(|()| new_item(&world, giver, inner, Mask::empty()));
    let request = offer(&world, one, taker, &[(8, outer.0), (8, inner.0), (7, meant.id.0)]);
    assert!(ask(&mut world, one, &request).contains("offline"));

    let three = world.enter("Test Three", 125.0, 128.0);
    let agent_data = world[three].agent_data();
    done(&mut world, three, &RetrieveInstantMessages { agent_data });
    world.until("the offer", |world| world[three].last::<ImprovedInstantMessage>().is_some());
    let offered = heard(&world, three);
    assert_eq!((&*offered.message, offered.binary_bucket[0]), ("Outer", 8));
    let child = fetch(&mut world, three, offered.id.into())["categories"][0].clone();
    let contents = fetch(&mut world, three, child["category_id"].as_uuid().into());
    let [item] = contents["items"].as_array() else { panic!("{contents:?}") };
    assert_eq!((child["name"].as_str(), &item["asset_id"]), ("Inner", &meant.asset.into()));

    let answer = message(&world, three, giver, 6, offered.id);
    done(&mut world, three, &answer);
    let trash = system(&world, taker, 14);
    assert_eq!(fetch(&mut world, three, trash)["categories"][0]["category_id"], offered.id.into());
}

#[test]
fn one_who_is_blocked_cannot_give() {
    let (mut world, one, two) = start();
    let (giver, taker) = (world[one].agent, world[two].agent);
    let block = Mute { id: giver.0, name: "Test One".into(), kind: 1, exceptions: 0 };
    world.services().mutes.set(taker, &block).unwrap();
    let item = new_item(&world, giver, system(&world, giver, 7), Mask::COPY);
    let request = offer(&world, one, taker, &[(7, item.id.0)]);
    refused(&mut world, one, &request, "not taking");
}
