//! Instant messages, live and stored.

use super::*;
use heartland::services::{InstantMessage, MAX_WAITING_FROM_ONE_SENDER, MAX_WAITING_MESSAGES};
use heartland::viewer::unix_time;
use region_format::RegionId;
use uuid::Uuid;

fn texts(world: &World, guest: Guest) -> Vec<String> {
    heard(world, guest, Dialog::TEXT).into_iter().map(|it| it.message).collect()
}

pub fn waiting(world: &World, agent: AgentId) -> usize {
    world.services().offline_messages.waiting(agent).unwrap().len()
}

#[test]
fn a_message_crosses_regions_and_its_sender_is_the_sessions() {
    let (mut world, one, two) = two_regions();
    let (from, to) = (world[one].agent, world[two].agent);
    let mut message = im(&world, one, to, Dialog::TEXT, "héllo");
    let block = &mut message.message_block;
    (block.from_agent_name, block.from_group, block.offline) = ("The Grid".into(), true, 1);
    (block.region_id, block.id, block.binary_bucket) = (RegionId::random(), to.0, b"Title".into());
    world[one].send(&message);
    world.run(0.3);

    let got = world[two].last::<ImprovedInstantMessage>().unwrap();
    assert_eq!((got.agent_data.agent_id, got.agent_data.session_id.is_nil()), (from, true));
    let got = got.message_block;
    assert_eq!((&*got.message, &*got.from_agent_name), ("héllo", "Test One"));
    assert_eq!((got.from_group, got.offline, got.binary_bucket.len()), (false, 0, 0));
    assert_eq!((got.region_id, got.position.x.round()), (world.config.regions[0].id, 9.0));
    assert_eq!(got.id.as_u128(), from.0.as_u128() ^ to.0.as_u128());

    // A message box, an object's message and a god's summons are not a viewer's to send.
    for dialog in [1, 19, 25] {
        say(&mut world, one, to, Dialog(dialog), "obey");
    }
    assert_eq!(world[two].all::<ImprovedInstantMessage>().len(), 1);
    log_out(&mut world, two);
    assert_eq!(waiting(&world, to), 0);
}

#[test]
fn typing_notices_and_busy_replies_are_passed_on_but_never_stored() {
    let (mut world, one, two) = two_regions();
    let (online, offline) = (world[two].agent, id_of(&world, "Test Three"));
    for dialog in [Dialog::TYPING_STARTED, Dialog::TYPING_STOPPED, Dialog::BUSY_REPLY] {
        say(&mut world, one, online, dialog, "x");
        say(&mut world, one, offline, dialog, "x");
        assert_eq!(heard(&world, two, dialog).len(), 1);
    }
    assert_eq!(waiting(&world, offline), 0);
    assert!(world[one].last::<AlertMessage>().is_none());
}

#[test]
fn stored_messages_stay_until_a_viewer_has_acknowledged_them() {
    let (mut world, one, _) = two_regions();
    let (to, before) = (id_of(&world, "Test Three"), unix_time());
    for text in ["first", "second"] {
        say(&mut world, one, to, Dialog::TEXT, text);
        assert_told(&mut world, one, "was saved");
    }

    let crashing = world.enter("Test Three", 9.0, 20.0);
    let request = RetrieveInstantMessages { agent_data: world[crashing].agent_data() };
    world[crashing].send(&request);
    world.run(0.01);
    world[crashing].silent = true;
    world.run(1.0);
    assert_eq!((texts(&world, crashing).len(), waiting(&world, to)), (2, 2));

    let three = world.enter("Test Three", 9.0, 20.0);
    retrieve(&mut world, three);
    retrieve(&mut world, three);
    assert_eq!(texts(&world, three), ["first", "second"]);
    let first = &heard(&world, three, Dialog::TEXT)[0];
    assert!(first.offline == 1 && (before..=unix_time()).contains(&first.timestamp));
    assert_eq!(waiting(&world, to), 0);
}

#[test]
fn a_message_to_a_crashed_viewer_waits_for_the_next_login() {
    let (mut world, one, two) = two_regions();
    let to = world[two].agent;
    say(&mut world, one, to, Dialog::TEXT, "seen");
    world.run(1.0);
    world[two].silent = true;
    say(&mut world, one, to, Dialog::TEXT, "unseen");
    let again = world.enter_at("Test Two", "last");
    retrieve(&mut world, again);
    assert_eq!(texts(&world, again), ["unseen"]);
}

#[test]
fn the_sender_is_told_why_a_message_was_not_saved() {
    let (mut world, one, two) = two_regions();
    let to = id_of(&world, "Test Three");
    say(&mut world, one, AgentId::random(), Dialog::TEXT, "x");
    assert_told(&mut world, one, "no such person");

    let fill = |world: &World, from: &dyn Fn() -> AgentId, count| {
        for _ in 0..count {
            let message = InstantMessage { from: from(), to, ..Default::default() };
            world.services().offline_messages.keep(&message).unwrap();
        }
    };
    fill(&world, &|| world[one].agent, MAX_WAITING_FROM_ONE_SENDER);
    say(&mut world, one, to, Dialog::TEXT, "x");
    assert_told(&mut world, one, "not saved. 100 of your messages");
    say(&mut world, two, to, Dialog::TEXT, "x");
    assert_told(&mut world, two, "was saved");
    fill(&world, &AgentId::random, MAX_WAITING_MESSAGES - MAX_WAITING_FROM_ONE_SENDER - 1);
    say(&mut world, two, to, Dialog::TEXT, "x");
    assert_told(&mut world, two, "not saved. Too many");

    // A full box comes whole over a poor link.
    let three = world.enter("Test Three", 9.0, 20.0);
    world.loss = 0.2;
    retrieve(&mut world, three);
    world.until("an empty box", |world| waiting(world, to) == 0);
    assert_eq!(texts(&world, three).len(), MAX_WAITING_MESSAGES as usize);
}

#[test]
fn a_flood_is_cut_off_and_the_allowance_comes_back() {
    let (mut world, one, two) = two_regions();
    let to = world[two].agent;
    let message = im(&world, one, to, Dialog::TEXT, "x");
    (0..200).for_each(|_| world[one].send(&message));
    world.run(3.0);
    assert_eq!(texts(&world, two).len(), 120);
    assert_told(&mut world, one, "too fast");
    say(&mut world, one, to, Dialog::TEXT, "later");
    assert_eq!(texts(&world, two).last().unwrap(), "later");
}

#[test]
fn v24_group_chat_and_conferences_are_refused_in_words() {
    let (mut world, one, two) = two_regions();
    let to = world[two].agent;
    for dialog in [Dialog::GROUP_CHAT_START, Dialog::CONFERENCE_START] {
        let (mut start, id) = (im(&world, one, to, dialog, ""), Uuid::new_v4());
        start.message_block.id = id;
        send(&mut world, one, |blank, _| *blank = start);
        let reply = world[one].events_named("ChatterBoxSessionStartReply").pop().unwrap();
        assert_eq!((&reply["success"], reply["temp_session_id"].as_uuid()), (&false.into(), id));
        assert_told(&mut world, one, "no group or conference chat");
    }
    assert!(world[two].last::<ImprovedInstantMessage>().is_none());
}
