//! Messages and friends, for people who travel or are on another simulator.

use super::friends::{befriend, grant, notices};
use super::messages::waiting;
use super::*;
use crate::harness::Fate;
use crate::travel::{EAST, ask_for_cell, await_arrival, head, pair};
use glam::Vec3;
use heartland::services::{
    Call, FriendEvent, FriendNews, FriendRights, InstantMessage, Reply, remote,
};

const SPOT: Vec3 = Vec3::new(50.0, 50.0, 22.0);

fn texts(world: &World, guest: Guest) -> Vec<String> {
    let all = world[guest].heard::<ImprovedInstantMessage>().into_iter();
    all.map(|it| it.message_block.message).collect()
}

fn call_beta(world: &mut World, call: Call) {
    world.simulator(1).receive(world.info(1).id, call, Reply::unwanted());
    world.run(0.3);
}

#[test]
fn messages_keep_their_order_on_an_uneven_link_and_are_stored_if_it_fails() {
    let (mut world, one, two) = two_simulators();
    let (to, mut delay) = (world[two].agent, 0.8);
    world.link.set_rule(move |_| {
        delay /= 2.0;
        Fate::Delayed { call: delay, answer: 0.0 }
    });
    for text in ["1", "2", "3"] {
        let message = im(&world, one, to, Dialog::TEXT, text);
        world[one].send(&message);
    }
    world.run(2.0);
    assert_eq!((texts(&world, two).concat(), waiting(&world, to)), ("123".into(), 0));

    for (count, fate) in [(1, Fate::Unreachable), (2, Fate::CallLost)] {
        world.link.set_rule(move |_| fate.clone());
        say(&mut world, one, to, Dialog::TEXT, "x");
        world.run(11.0);
        assert_eq!(waiting(&world, to), count);
        assert_told(&mut world, one, "was saved");
    }
}

#[test]
fn a_traveller_gets_every_message_once() {
    for apart in [false, true] {
        let mut world = pair(apart).region("Far", [1010, 1010], 256).start();
        let (one, two) = (world.enter("Test One", 9.0, 9.0), world.enter("Test Two", 250.0, 9.0));
        world.link.set_rule(|_| Fate::Delayed { call: 0.05, answer: 0.05 });
        let (to, mut sent) = (world[two].agent, Vec::new());
        let mut chatter = |world: &mut World| {
            for _ in 0..60 {
                let message =
                    im(world, one, to, Dialog::TEXT, sent.push_mut(format!("{:03}", sent.len())));
                world[one].send(&message);
                world.run(0.08);
            }
            world.run(6.0);
        };
        head(&mut world, two, EAST);
        chatter(&mut world);
        await_arrival(&mut world, two, 1);
        for (cell, region) in [([1010, 1010], 2), ([1000, 1000], 0)] {
            ask_for_cell(&mut world, two, cell, SPOT);
            chatter(&mut world);
            await_arrival(&mut world, two, region);
        }
        world.run(20.0);
        let mut got = texts(&world, two);
        got.sort();
        assert_eq!((got, waiting(&world, to)), (sent, 0));
    }
}

#[test]
fn a_gift_from_another_simulator_is_shown_before_its_offer() {
    let (mut world, one, two) = two_simulators();
    let item = crate::attachments::stock(&world, one);
    let mut offer = im(&world, one, world[two].agent, Dialog::INVENTORY_OFFERED, "");
    offer.message_block.binary_bucket = [&[6][..], item.0.as_bytes()].concat();
    send(&mut world, one, |blank, _| *blank = offer);
    let shown = world[two].last::<BulkUpdateInventory>().unwrap().item_data.remove(0);
    assert_eq!(heard(&world, two, Dialog::INVENTORY_OFFERED)[0].id, shown.item_id.0);
    assert!(world[one].last::<AlertMessage>().is_none());
}

#[test]
fn the_grids_kick_ends_a_login_and_a_mortals_does_not() {
    let (mut world, _, two) = two_simulators();
    let (to, grid) = (world[two].agent, 0x6571e388_6218_4574_87db_f9379718315e);
    for (from, is_obeyed) in
        [(id_of(&world, "Test Three"), false), (AgentId::from_u128(grid), true)]
    {
        let kick = InstantMessage { dialog: Dialog::KICK, from, to, ..Default::default() };
        call_beta(&mut world, Call::Message(kick.into()));
        assert_eq!(world[two].last::<KickUser>().is_some(), is_obeyed);
        assert_eq!(world.services().presence.by_agent(to).unwrap().is_none(), is_obeyed);
    }
    assert!(world[two].last::<ImprovedInstantMessage>().is_none());
}

#[test]
fn a_friendship_is_made_changed_and_ended_across_simulators() {
    let (mut world, one, two) = two_simulators();
    let (first, second) = (world[one].agent, world[two].agent);
    befriend(&mut world, one, two);
    assert_eq!(heard(&world, one, Dialog::FRIENDSHIP_ACCEPTED)[0].from_agent_name, "Test Two");
    assert_eq!(world[one].last::<BulkUpdateInventory>().unwrap().item_data[0].creator_id, second);
    assert_eq!(notices(&mut world, two), (vec![first], vec![]));
    assert!(!world.link.sent.iter().any(|sent| matches!(sent.call, Call::Message(_))));

    // What the friends service does not bear out is not shown.
    let event = FriendEvent::Terminated;
    call_beta(&mut world, Call::Friends(FriendNews { from: first, to: second, event }));
    assert!(world[two].last::<TerminateFriendship>().is_none());

    grant(&mut world, one, &[(second, 6)]);
    assert_eq!(world[two].last::<ChangeUserRights>().unwrap().rights[0].related_rights, 6);
    assert_eq!(notices(&mut world, two), (vec![], vec![first]));
    grant(&mut world, two, &[(first, 3)]);
    send(&mut world, one, |FindAgent { agent_block: it, .. }, _| {
        (it.hunter, it.prey) = (first, second)
    });
    assert_eq!(world[one].last::<FindAgent>().unwrap().location_block[0].global_x, 257_280.0);

    send(&mut world, one, |it: &mut TerminateFriendship, me| {
        (it.agent_data, it.ex_block.other_id) = (me, second);
    });
    assert_eq!(world[two].last::<TerminateFriendship>().unwrap().ex_block.other_id, first);
}

#[test]
fn friends_hear_of_a_login_and_a_logout_once_wherever_they_happen_and_nothing_of_travel() {
    let (mut world, one, two) = two_simulators();
    let (first, second) = (world[one].agent, world[two].agent);
    befriend(&mut world, one, two);
    log_out(&mut world, two);
    assert_eq!(notices(&mut world, one), (vec![], vec![second]));
    for _ in 0..2 {
        let two = world.enter_at("Test Two", "uri:Beta&9&9&0");
        assert_eq!(notices(&mut world, two), (vec![first], vec![]));
        ask_for_cell(&mut world, two, [1000, 1000], SPOT);
        await_arrival(&mut world, two, 0);
        world.run(30.0);
        assert_eq!(notices(&mut world, one), (vec![second], vec![]));
        log_out(&mut world, two);
        assert_eq!(notices(&mut world, one), (vec![], vec![second]));
        assert!((0..2).all(|index| !world.simulator(index).shown_online.contains(second)));
    }
}

#[test]
fn news_of_friends_has_opensimulators_form() {
    let world = Plan::alpha(256).start();
    let (here, from, to) = (world.info(0), AgentId::from_u128(1), AgentId::from_u128(2));
    let (before, after) = (FriendRights::SEE_ONLINE, FriendRights::all());
    for (event, method, rest) in [
        (
            FriendEvent::Offered { text: "a=b & c".into() },
            "friendship_offered",
            "&Message=a%3Db+%26+c",
        ),
        (FriendEvent::Approved { name: "A B".into() }, "friendship_approved", "&FromName=A+B"),
        (FriendEvent::Denied { name: "A B".into() }, "friendship_denied", "&FromName=A+B"),
        (FriendEvent::Terminated, "friendship_terminated", ""),
        (FriendEvent::Rights { before, after }, "grant_rights", "&UserFlags=1&Rights=7"),
        (FriendEvent::Status { online: false }, "status", "&Online=False"),
    ] {
        let news = FriendNews { from, to, event };
        let form = format!("METHOD={method}&FromID={from}&ToID={to}{rest}").into_bytes();
        assert_eq!(remote::encode(&here, &here, &Call::Friends(news.clone())).body, form);
        let (_, read) = remote::decode("POST", "/friends", "", &form).unwrap();
        assert!(matches!(read, Call::Friends(read) if read == news));
    }
    assert!(remote::decode("POST", "/friends", "", b"METHOD=status&Online=True").is_err());
    for (word, is_taken) in [("True", true), ("False", false)] {
        let body = format!(
            "<?xml version=\"1.0\"?><ServerResponse><RESULT>{word}</RESULT></ServerResponse>"
        );
        let reply = remote::Received { status: 200, body: body.into(), reason: None };
        assert_eq!(remote::Kind::Friends.read(&reply).is_ok(), is_taken);
    }
}
