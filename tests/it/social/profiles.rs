//! What a profile window asks for and saves.

use super::friends::{befriend, grant};
use super::*;
use glam::DVec3;
use heartland::services::{GridPoint, MAX_PICKS};
use region_format::AssetId;
use uuid::Uuid;

fn look(world: &mut World, guest: Guest, at: AgentId) -> avatar_properties_reply::PropertiesData {
    send(world, guest, |it: &mut AvatarPropertiesRequest, AgentData { agent_id, session_id }| {
        it.agent_data =
            avatar_properties_request::AgentData { agent_id, session_id, avatar_id: at };
    });
    let reply = world[guest].last::<AvatarPropertiesReply>().unwrap();
    assert_eq!(reply.agent_data.avatar_id, at);
    reply.properties_data
}

#[test]
fn v18_a_profile_is_written_and_read_over_udp() {
    let (mut world, one, two) = two_regions();
    let (first, picture) = (world[one].agent, AssetId::random());
    for name in ["AgentProfile", "UserInfo", "ReadOfflineMsgs", "ChatSessionRequest"] {
        assert_eq!(world.capability(one, name), None);
    }
    send(&mut world, one, |it: &mut AvatarInterestsUpdate, me| {
        let data = &mut it.properties_data;
        (it.agent_data, data.skills_mask, data.languages_text) = (me, 5, "Welsh".into());
    });
    for text in ["I build.".into(), "x".repeat(4001)] {
        send(&mut world, one, |it: &mut AvatarPropertiesUpdate, me| {
            let data = &mut it.properties_data;
            (it.agent_data, data.about_text, data.fl_image_id) = (me, text, picture);
            (data.fl_about_text, data.profile_url) = ("Tall.".into(), "https://a.example".into());
            data.allow_publish = true;
        });
    }
    assert_told(&mut world, one, "over 4000 bytes");

    let seen = look(&mut world, two, first);
    assert_eq!((&*seen.about_text, &*seen.fl_about_text), ("I build.", "Tall."));
    assert_eq!((seen.image_id, seen.fl_image_id), (AssetId::NIL, picture));
    assert_eq!((&*seen.profile_url, seen.flags, seen.born_on.len()), ("https://a.example", 17, 10));
    let interests = world[two].last::<AvatarInterestsReply>().unwrap().properties_data;
    assert_eq!((interests.skills_mask, &*interests.languages_text), (5, "Welsh"));
    assert_eq!(look(&mut world, two, AgentId::random()).about_text, "");

    call(&mut world, two, "avatarclassifiedsrequest", &[&first]);
    assert_eq!(world[two].last::<AvatarClassifiedReply>().unwrap().agent_data.target_id, first);
    send(&mut world, two, |it: &mut ClassifiedInfoUpdate, me| it.agent_data = me);
    assert_told(&mut world, two, "no classified");
    call(&mut world, two, "avatarpicksrequest", &[&"not an id"]);
    assert_told(&mut world, two, "lacks an id");
}

#[test]
fn the_online_flag_goes_by_a_friends_right_and_otherwise_by_the_preference() {
    let (mut world, one, two) = two_regions();
    let (first, second, third) = (world[one].agent, world[two].agent, id_of(&world, "Test Three"));
    let online = |world: &mut World, subject| look(world, one, subject).flags & 16 != 0;
    assert!(online(&mut world, second) && !online(&mut world, third));
    send(&mut world, two, |it: &mut UpdateUserInfo, me| {
        (it.agent_data, it.user_data.directory_visibility) = (me, "hidden".into());
    });
    send(&mut world, two, |it: &mut UserInfoRequest, me| it.agent_data = me);
    assert_eq!(
        world[two].last::<UserInfoReply>().unwrap().user_data.directory_visibility,
        "hidden"
    );
    assert!(!online(&mut world, second));
    befriend(&mut world, one, two);
    assert!(online(&mut world, second));
    grant(&mut world, two, &[(first, 0)]);
    assert!(!online(&mut world, second));
}

#[test]
fn notes_are_their_authors_alone() {
    let (mut world, one, two) = two_regions();
    let second = world[two].agent;
    for subject in [second, AgentId::random()] {
        send(&mut world, one, |it: &mut AvatarNotesUpdate, me| {
            (it.agent_data, it.data.target_id, it.data.notes) = (me, subject, "Owes me.".into());
        });
    }
    assert_told(&mut world, one, "no such person");
    for (guest, notes) in [(one, "Owes me."), (two, "")] {
        call(&mut world, guest, "avatarnotesrequest", &[&second]);
        assert_eq!(world[guest].last::<AvatarNotesReply>().unwrap().data.notes, notes);
    }
}

#[test]
fn picks_keep_their_order_are_limited_and_change_only_for_their_owner() {
    let (mut world, one, two) = two_regions();
    let (first, place) = (world[one].agent, DVec3::new(257_324.0, 256_040.0, 22.0));
    let set = |world: &mut World, guest, number: u32, name: &str| {
        send(world, guest, |it: &mut PickInfoUpdate, me| {
            (it.agent_data, it.data.pick_id) = (me, Uuid::from_u128(number.into()));
            (it.data.creator_id, it.data.name, it.data.pos_global) = (first, name.into(), place);
        });
    };
    let delete = |world: &mut World, guest, number| {
        send(world, guest, |it: &mut PickDelete, me| {
            (it.agent_data, it.data.pick_id) = (me, Uuid::from_u128(number));
        });
    };
    (0..=MAX_PICKS).for_each(|number| set(&mut world, one, number, "Old"));
    assert_told(&mut world, one, "20 picks");
    set(&mut world, one, 0, "Beach");
    delete(&mut world, one, 1);
    set(&mut world, two, 0, "Stolen");
    delete(&mut world, two, 2);

    call(&mut world, two, "avatarpicksrequest", &[&first]);
    let picks = world[two].last::<AvatarPicksReply>().unwrap().data;
    assert_eq!((picks.len(), &*picks[0].pick_name, picks[1].pick_id.as_u128()), (19, "Beach", 2));
    call(&mut world, two, "pickinforequest", &[&first, &picks[0].pick_id]);
    let pick = world[two].last::<PickInfoReply>().unwrap().data;
    assert_eq!((pick.creator_id, &*pick.sim_name, pick.pos_global), (first, "Beta", place));
    let point = GridPoint::from_parcel_id(pick.parcel_id).unwrap();
    assert_eq!(point.metres(), Some((257_324, 256_040)));
}
