//! Friendships, profiles, block lists and waiting messages.

use super::people::People;
use super::row::Row;
use super::source::{Source, Store, Table};
use crate::protocol::xml::Element;
use crate::services::*;
use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use std::collections::HashMap;
use uuid::Uuid;

const FRIENDS: Table = Store("FriendsService").table("Friends", "principalid").or_realm();
const PROFILES: Store = Store("UserProfilesService");
const MUTES: Table = Store("MuteListStore").table("MuteList", "agentid");
const MESSAGES: Table = Store("Messaging").table("im_offline", "id");
const MESSAGE_DEPTH: usize = 4;

pub fn carry(source: &mut Source, services: &Services, people: &People) -> Result<()> {
    friends(source, &*services.friends, people)?;
    profiles(source, &*services.profiles, people)?;
    let count = source.each(MUTES, |row, _| {
        let (id, name) = (row.get("muteid"), row.get("mutename"));
        let mute = Mute { id, name, kind: row.or("mutetype", 1), exceptions: row.get("muteflags") };
        Ok(services.mutes.set(people.named(row, "agentid")?, &mute)?)
    })?;
    source.report.carry("entries of block lists", count);
    let count = source.each(MESSAGES, |row, _| {
        let to = people.named(row, "principalid")?;
        Ok(services.offline_messages.keep(&InstantMessage { to, ..message(row)? })?)
    })?;
    source.report.carry("offline messages", count);
    Ok(())
}

/// A friendship is a row on each side. An offer is a row on the recipient's side alone.
fn friends(source: &mut Source, friends: &dyn Friends, people: &People) -> Result<()> {
    let offer = FriendshipOffer::without_text;
    let (mut unanswered, mut count) = (HashMap::new(), 0);
    source.each(FRIENDS, |row, _| {
        let (agent, friend) = (people.named(row, "principalid")?, people.named(row, "friend")?);
        ensure!(agent != friend, "it names the same person twice");
        let given = FriendRights::from_bits_truncate(row.get("flags"));
        let Some(held) = unanswered.remove(&(friend, agent)) else {
            unanswered.insert((agent, friend), given);
            return Ok(());
        };
        friends.offer(agent, &offer(friend))?;
        friends.accept(agent, friend)?;
        friends.grant(agent, &[(friend, given)])?;
        friends.grant(friend, &[(agent, held)])?;
        count += 1;
        Ok(())
    })?;
    source.report.carry("friendships", count);
    let mut count = 0;
    for (to, from) in unanswered.into_keys() {
        match friends.offer(to, &offer(from)) {
            Ok(()) => count += 1,
            Err(ServiceError::Refused(why)) => {
                source.report.skipped.add(format_args!("Friends \"{to}\": {why}"));
            }
            Err(error) => return Err(error.into()),
        }
    }
    source.report.carry("offers of friendship", count);
    Ok(())
}

fn profiles(source: &mut Source, profiles: &dyn Profiles, people: &People) -> Result<()> {
    let count = source.each(PROFILES.table("userprofile", "useruuid"), |row, _| {
        let agent = people.named(row, "useruuid")?;
        let about = About {
            text: row.get("profileabouttext"),
            picture: row.get("profileimage"),
            first_life_text: row.get("profilefirsttext"),
            first_life_picture: row.get("profilefirstimage"),
            url: row.get("profileurl"),
            publish: row.get("profileallowpublish"),
            mature: row.get("profilematurepublish"),
        };
        let interests = Interests {
            wants_mask: row.get("profilewanttomask"),
            wants: row.get("profilewanttotext"),
            skills_mask: row.get("profileskillsmask"),
            skills: row.get("profileskillstext"),
            languages: row.get("profilelanguages"),
        };
        profiles.set_about(agent, &about)?;
        Ok(profiles.set_interests(agent, &interests)?)
    })?;
    source.report.carry("profiles", count);
    let count = source.each(PROFILES.table("userpicks", "pickuuid"), |row, _| {
        let pick = Pick {
            id: row.id("pickuuid")?,
            name: row.get("name"),
            description: row.get("description"),
            picture: row.get("snapshotuuid"),
            parcel: row.get::<Uuid>("parceluuid").into(),
            position: row.get("posglobal"),
        };
        Ok(profiles.set_pick(people.named(row, "creatoruuid")?, &pick)?)
    })?;
    source.report.carry("picks", count);
    let count = source.each(PROFILES.table("usernotes", "useruuid"), |row, _| {
        let (author, subject) = (people.named(row, "useruuid")?, row.id("targetuuid")?);
        Ok(profiles.set_notes(author, subject, &row.get::<String>("notes"))?)
    })?;
    source.report.carry("notes on people", count);
    Ok(())
}

/// .NET's XML for a `GridInstantMessage`.
fn message(row: &Row) -> Result<InstantMessage> {
    let xml: String = row.get("message");
    // The parser's own words could quote what is private.
    let root = Element::parse(xml.as_bytes(), MESSAGE_DEPTH).ok().context("it is not XML")?;
    let text = |name| root.child(name).map_or("", |child| &child.text);
    let id = |name| Uuid::try_parse(text(name)).unwrap_or_default();
    let axis = |name| root.child("Position")?.child(name)?.text.parse::<f32>().ok();
    let axis = |name| axis(name).filter(|metres| metres.is_finite()).unwrap_or_default();
    Ok(InstantMessage {
        dialog: Dialog(text("dialog").parse().context("it has no dialog")?),
        from: id("fromAgentID").into(),
        from_name: text("fromAgentName").into(),
        from_group: text("fromGroup") == "true",
        id: id("imSessionID"),
        text: text("message").into(),
        bucket: BASE64_STANDARD.decode(text("binaryBucket")).context("its bucket")?,
        estate: text("ParentEstateID").parse().unwrap_or_default(),
        region: id("RegionID").into(),
        position: ["X", "Y", "Z"].map(axis).into(),
        sent: text("timestamp").parse().unwrap_or_default(),
        ..InstantMessage::default()
    })
}
