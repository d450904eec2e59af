//! Keeping a mute list, and handing it back.

use super::*;
use heartland::services::{MAX_MUTES, Mute};
use uuid::Uuid;

fn mute(world: &mut World, guest: Guest, id: Uuid, name: &str, flags: u32) {
    send(world, guest, |it: &mut UpdateMuteListEntry, me| {
        let data = &mut it.mute_data;
        (it.agent_data, data.mute_id, data.mute_name) = (me, id, name.into());
        (data.mute_type, data.mute_flags) = ((!id.is_nil()).into(), flags);
    });
}

fn ask(world: &mut World, guest: Guest, crc: u32) {
    world[guest].messages.clear();
    send(world, guest, |it: &mut MuteListRequest, me| {
        (it.agent_data, it.mute_data.mute_crc) = (me, crc);
    });
}

#[test]
fn v15_the_list_is_empty_cached_or_sent_as_the_viewer_writes_it() {
    let mut world = World::default();
    let one = world.enter("Test One", 9.0, 9.0);
    ask(&mut world, one, 0);
    assert_eq!(world[one].last::<GenericMessage>().unwrap().method_data.method, "emptymutelist");

    let [nil, low, high] = [0, 0xff, 1 << 127].map(Uuid::from_u128);
    let entries =
        [(high, "Old Name"), (high, "New Name"), (low, "Low"), (nil, "a|b\nc"), (nil, "Gone")];
    entries.into_iter().for_each(|(id, name)| mute(&mut world, one, id, name, 2));
    send(&mut world, one, |it: &mut RemoveMuteListEntry, me| {
        (it.agent_data, it.mute_data.mute_name) = (me, "Gone".into());
    });
    let file = format!("0 {nil} a b c|\n1 {low} Low|2\n1 {high} New Name|2\n");

    ask(&mut world, one, 0);
    let filename = world[one].last::<MuteListUpdate>().unwrap().mute_data.filename;
    send(&mut world, one, |it: &mut RequestXfer, _| it.xfer_id.filename = filename);
    let sent = world[one].last::<SendXferPacket>().unwrap().data_packet.data;
    assert_eq!(String::from_utf8_lossy(&sent[4..]), file);

    ask(&mut world, one, crc32fast::hash(file.as_bytes()));
    assert!(world[one].last::<UseCachedMuteList>().is_some());
    assert!(world[one].last::<MuteListUpdate>().is_none());
}

#[test]
fn nothing_is_stored_from_a_sender_whose_text_is_muted() {
    let (mut world, one, two) = two_regions();
    let three = world.enter("Test Three", 9.0, 20.0);
    let [first, second, third] = [one, two, three].map(|guest| world[guest].agent);
    mute(&mut world, three, first.0, "Test One", 0);
    mute(&mut world, three, second.0, "Test Two", 1);
    log_out(&mut world, three);
    for dialog in [Dialog::TEXT, Dialog::FRIENDSHIP_OFFERED] {
        say(&mut world, one, third, dialog, "x");
        assert_told(&mut world, one, "not taking messages");
    }
    say(&mut world, two, third, Dialog::TEXT, "x");
    let waiting = world.services().offline_messages.waiting(third).unwrap();
    assert_eq!(waiting.iter().map(|(_, it)| it.from).collect::<Vec<_>>(), [second]);
    assert_eq!(world.services().friends.offers_to(third).unwrap(), []);
}

#[test]
fn a_full_list_takes_changes_but_no_more_entries() {
    let (mutes, agent) =
        (heartland::services::embedded::in_memory().unwrap().mutes, AgentId::random());
    let set = |number: u32| {
        let id = Uuid::from_u128(number.into());
        mutes.set(agent, &Mute { id, name: "x".into(), kind: 1, exceptions: 0 })
    };
    (1..=MAX_MUTES).for_each(|number| set(number).unwrap());
    assert!(set(1).is_ok() && set(MAX_MUTES + 1).is_err());
    assert_eq!(mutes.of(agent).unwrap().len(), MAX_MUTES as usize);
}
