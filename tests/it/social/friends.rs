//! Making friends, their rights, and seeing them come and go.

use super::*;
use heartland::services::{FriendshipOffer, MAX_FRIENDS, MAX_FRIENDSHIP_OFFERS};
use uuid::Uuid;

fn accept(world: &mut World, guest: Guest, transaction: Uuid) {
    send(world, guest, |it: &mut AcceptFriendship, me| {
        (it.agent_data, it.transaction_block.transaction_id) = (me, transaction);
    });
}

pub fn befriend(world: &mut World, one: Guest, two: Guest) {
    say(world, one, world[two].agent, Dialog::FRIENDSHIP_OFFERED, "Friends?");
    accept(world, two, heard(world, two, Dialog::FRIENDSHIP_OFFERED).pop().unwrap().id);
}

pub fn grant(world: &mut World, guest: Guest, rights: &[(AgentId, i32)]) {
    let block = |&(agent_related, related_rights)| grant_user_rights::Rights {
        agent_related,
        related_rights,
    };
    send(world, guest, |it: &mut GrantUserRights, me| {
        (it.agent_data, it.rights) = (me, rights.iter().map(block).collect());
    });
}

fn friend_count(world: &World, guest: Guest) -> usize {
    world.services().friends.of(world[guest].agent).unwrap().len()
}

/// Those said to be online, and offline, since the last call.
pub fn notices(world: &mut World, guest: Guest) -> (Vec<AgentId>, Vec<AgentId>) {
    let on = world[guest].all::<OnlineNotification>().into_iter().flat_map(|it| it.agent_block);
    let off = world[guest].all::<OfflineNotification>().into_iter().flat_map(|it| it.agent_block);
    world[guest].messages.clear();
    (on.map(|it| it.agent_id).collect(), off.map(|it| it.agent_id).collect())
}

#[test]
fn v7_an_accepted_offer_gives_cards_notices_and_a_buddy_list() {
    let (mut world, one, two) = two_regions();
    let (first, second) = (world[one].agent, world[two].agent);
    befriend(&mut world, one, two);
    assert_eq!(heard(&world, one, Dialog::FRIENDSHIP_ACCEPTED)[0].from_agent_name, "Test Two");
    for (guest, friend, name) in [(one, second, "Test Two"), (two, first, "Test One")] {
        let card = world[guest].last::<BulkUpdateInventory>().unwrap().item_data.remove(0);
        assert_eq!((card.r#type, card.creator_id, &*card.name), (2, friend, name));
        assert!(world.services().inventory.item(card.owner_id, card.item_id).unwrap().is_some());
    }
    call(&mut world, one, "requestonlinenotification", &[&second]);
    assert_eq!(notices(&mut world, one), (vec![second], vec![]));
    assert_eq!(notices(&mut world, two), (vec![first], vec![]));

    grant(&mut world, one, &[(second, 7)]);
    for guest in [one, two] {
        let change = world[guest].last::<ChangeUserRights>().unwrap();
        let rights = (change.rights[0].agent_related, change.rights[0].related_rights);
        assert_eq!((change.agent_data.agent_id, rights), (first, (second, 7)));
    }
    let login = world.restart().try_login("Test One", "last");
    let [buddy] = login["buddy-list"].as_array() else { panic!("{login:?}") };
    assert_eq!(buddy["buddy_id"].as_uuid(), second.0);
    assert_eq!((buddy["buddy_rights_given"].as_i32(), buddy["buddy_rights_has"].as_i32()), (7, 1));
}

#[test]
fn an_accept_needs_an_offer_and_an_offer_waits_until_it_is_answered() {
    let (mut world, one, two) = two_regions();
    let (first, second, third) = (world[one].agent, world[two].agent, id_of(&world, "Test Three"));
    say(&mut world, one, second, Dialog::FRIENDSHIP_OFFERED, "");
    accept(&mut world, one, second.0);
    assert_eq!(world[one].last::<TerminateFriendship>().unwrap().ex_block.other_id, second);
    assert_told(&mut world, one, "no such offer");
    send(&mut world, two, |it: &mut DeclineFriendship, me| {
        (it.agent_data, it.transaction_block.transaction_id) = (me, first.0);
    });
    assert_eq!(heard(&world, one, Dialog::FRIENDSHIP_DECLINED).len(), 1);
    accept(&mut world, two, first.0);
    assert_told(&mut world, two, "no such offer");
    say(&mut world, one, first, Dialog::FRIENDSHIP_OFFERED, "");
    assert_told(&mut world, one, "yourself");
    assert_eq!(friend_count(&world, one), 0);

    say(&mut world, one, third, Dialog::FRIENDSHIP_OFFERED, "Hello");
    let mut world = world.restart();
    let ignoring = world.enter("Test Three", 9.0, 9.0);
    retrieve(&mut world, ignoring);
    let three = world.enter("Test Three", 9.0, 9.0);
    retrieve(&mut world, three);
    let [offer] = &heard(&world, three, Dialog::FRIENDSHIP_OFFERED)[..] else { panic!() };
    assert_eq!((&*offer.from_agent_name, &*offer.message), ("Test One", "Hello"));
    accept(&mut world, three, offer.id);
    assert_eq!(friend_count(&world, three), 1);
    assert_eq!(world.services().friends.offers_to(third).unwrap(), []);
}

#[test]
fn comings_and_goings_are_told_only_to_friends_with_the_right() {
    let (mut world, one, two) = two_regions();
    let (first, second) = (world[one].agent, world[two].agent);
    let stranger = world.enter("Test Three", 9.0, 20.0);
    befriend(&mut world, one, two);
    log_out(&mut world, two);
    assert_eq!(notices(&mut world, one), (vec![], vec![second]));
    let two = world.enter_at("Test Two", "last");
    assert_eq!(notices(&mut world, one), (vec![second], vec![]));
    assert_eq!(notices(&mut world, two), (vec![first], vec![]));

    grant(&mut world, two, &[(first, 0)]);
    assert_eq!(notices(&mut world, one), (vec![], vec![second]));
    log_out(&mut world, two);
    let two = world.enter_at("Test Two", "last");
    let one_again = world.enter_at("Test One", "last");
    for guest in [one_again, stranger] {
        call(&mut world, guest, "requestonlinenotification", &[&second]);
    }
    for guest in [one, one_again, stranger] {
        assert_eq!(notices(&mut world, guest), (vec![], vec![]));
    }
    grant(&mut world, two, &[(first, 1)]);
    assert_eq!(notices(&mut world, one_again), (vec![second], vec![]));

    send(&mut world, two, |it: &mut TerminateFriendship, me| {
        (it.agent_data, it.ex_block.other_id) = (me, first);
    });
    assert_eq!(world[one_again].last::<TerminateFriendship>().unwrap().ex_block.other_id, second);
    assert_eq!((friend_count(&world, one), friend_count(&world, two)), (0, 0));
}

#[test]
fn replacing_a_stale_login_is_no_news_unless_the_new_one_fails() {
    let (mut world, one, two) = two_regions();
    let (first, second) = (world[one].agent, world[two].agent);
    befriend(&mut world, one, two);
    world[two].silent = true;
    let slow = world.log_in("Test Two", "uri:Alpha&9&20&0");
    world.run(8.0);
    world.arrive(slow);
    world.run(5.0);
    assert_eq!(notices(&mut world, one), (vec![], vec![]));
    assert_eq!(notices(&mut world, slow), (vec![first], vec![]));

    world.wiring.simulator.set_logins_open(false);
    assert_eq!(world.try_login("Test Two", "last")["login"].as_str(), "false");
    world.run(5.0);
    assert_eq!(notices(&mut world, one), (vec![], vec![second]));
}

#[test]
fn only_a_friend_with_the_map_right_finds_someone() {
    let (mut world, one, two) = two_regions();
    let (first, second) = (world[one].agent, world[two].agent);
    let find = |world: &mut World, guest: Guest| {
        send(world, guest, |it: &mut FindAgent, _| {
            (it.agent_block.hunter, it.agent_block.prey) = (first, second);
        });
        world[guest].last::<FindAgent>().map(|mut it| it.location_block.remove(0))
    };
    befriend(&mut world, one, two);
    let stranger = world.enter("Test Three", 9.0, 20.0);
    let third = world[stranger].agent;
    grant(&mut world, two, &[(first, 3), (third, 3)]);
    assert_told(&mut world, two, "Only a friend");
    assert!(find(&mut world, one).is_none());
    assert_told(&mut world, one, "not allowed");

    grant(&mut world, two, &[(first, 3)]);
    let found = find(&mut world, one).unwrap();
    assert_eq!((found.global_x.round(), found.global_y.round()), (257_324.0, 256_040.0));
    assert!(find(&mut world, stranger).is_none());

    send(&mut world, one, |it: &mut TrackAgent, me| {
        (it.agent_data, it.target_data.prey_id) = (me, third);
    });
    world.run(6.0);
    let dots = world[one].last::<CoarseLocationUpdate>().unwrap();
    assert_eq!(dots.agent_data[dots.index.prey as usize].agent_id, third);
}

#[test]
fn offers_and_friends_are_limited_and_a_refusal_changes_nothing() {
    let friends = heartland::services::embedded::in_memory().unwrap().friends;
    let (popular, wanted) = (AgentId::random(), AgentId::random());
    let offer = |to| {
        let offer = FriendshipOffer { from: AgentId::random(), text: String::new(), sent: 0 };
        friends.offer(to, &offer).map(|()| offer.from)
    };
    (0..MAX_FRIENDSHIP_OFFERS).for_each(|_| _ = offer(wanted).unwrap());
    assert!(offer(wanted).is_err());
    assert_eq!(friends.offers_to(wanted).unwrap().len(), MAX_FRIENDSHIP_OFFERS as usize);

    (0..MAX_FRIENDS).for_each(|_| friends.accept(popular, offer(popular).unwrap()).unwrap());
    let late = offer(popular).unwrap();
    assert!(friends.accept(popular, late).is_err());
    assert_eq!(
        (friends.of(late).unwrap().len(), friends.offers_to(popular).unwrap().len()),
        (0, 1)
    );
}
