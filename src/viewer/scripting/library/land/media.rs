//! A parcel's music and media.

use super::rights::{self, is_manager, may};
use super::{Acting, Library, Stop, bounded_list, here, parcel_here};
use crate::net::Payload;
use crate::protocol::messages::{ParcelMediaCommandMessage, ParcelMediaUpdate};
use crate::protocol::messages::{parcel_media_command_message, parcel_media_update};
use crate::scene::GroupPowers;
use crate::script::Value;
use crate::viewer::scripting::context::Arguments;
use crate::viewer::scripting::library::chat::spend_line;
use crate::viewer::scripting::library::outcome::{list, mistake};
use crate::viewer::scripting::library::rules::Rules;
use region_format::{AgentId, Parcel, ParcelMedia};

const STOP: i32 = 0;
const PAUSE: i32 = 1;
const PLAY: i32 = 2;
const LOOP: i32 = 3;
const TEXTURE: i32 = 4;
const URL: i32 = 5;
const TIME: i32 = 6;
const AGENT: i32 = 7;
const UNLOAD: i32 = 8;
const AUTO_ALIGN: i32 = 9;
const TYPE: i32 = 10;
const SIZE: i32 = 11;
const DESCRIPTION: i32 = 12;
/// A message's text has a length of one byte, and ends in a zero.
const MAX_TEXT_BYTES: usize = 254;

pub(super) fn register(library: &mut Library) {
    library.read("llGetParcelMusicURL", |me, _| {
        let parcel = me.scene.land().at(here(me));
        if parcel.owner == me.prim().owner { parcel.music_url.clone() } else { String::new() }
    });
    library.act("llSetParcelMusicURL", |me, given| {
        let is_own = parcel_here(me).owner == me.prim().owner;
        if is_own { set_address(me, given, |parcel| &mut parcel.music_url) } else { Ok(()) }
    });
    library.act("osSetParcelMusicURL", |me, given| set_address(me, given, |it| &mut it.music_url));
    library.act("osSetParcelMediaURL", |me, given| set_address(me, given, |it| &mut it.media.url));
    library.act("llParcelMediaCommandList", command);
    library.act("llParcelMediaQuery", query);
}

/// It must be empty, or begin with a scheme.
fn address(text: &str) -> Result<String, Stop> {
    let text = text.trim();
    let is_scheme = |scheme: &str| {
        scheme.starts_with(|it: char| it.is_ascii_alphabetic())
            && scheme.chars().all(|it| it.is_ascii_alphanumeric() || "+-.".contains(it))
    };
    if text.len() > MAX_TEXT_BYTES {
        return mistake(format!("an address may be {MAX_TEXT_BYTES} bytes long"));
    } else if !text.is_empty() && !text.split_once(':').is_some_and(|(it, _)| is_scheme(it)) {
        return mistake(format!("{text:?} is not a whole address"));
    }
    Ok(text.into())
}

fn set_address(
    me: &mut Acting,
    given: Arguments,
    field: fn(&mut Parcel) -> &mut String,
) -> Result<(), Stop> {
    let mut parcel = parcel_here(me).clone();
    if !is_manager(me) && !may(me, &parcel, GroupPowers::LAND_CHANGE_MEDIA)? {
        return mistake("the script's owner may not change this parcel's media");
    }
    *field(&mut parcel) = address(given.text(0))?;
    rights::store_parcel(me, parcel)
}

fn command(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    let mut parcel = parcel_here(me).clone();
    if !may(me, &parcel, GroupPowers::LAND_CHANGE_MEDIA)? {
        return Ok(());
    }
    let (media, mut rules) = (&mut parcel.media, Rules(bounded_list(given, 0)?));
    let mut order = parcel_media_command_message::CommandBlock::default();
    let (mut only, mut is_updated, mut looping) = (None, false, false);
    while let Some(rule) = rules.number()? {
        let types = match rule {
            STOP | PAUSE | PLAY | LOOP | UNLOAD => "",
            TEXTURE | URL | AGENT | TYPE | DESCRIPTION => "s",
            TIME => "f",
            AUTO_ALIGN => "i",
            SIZE => "ii",
            _ => return mistake(format!("there is no command {rule}")),
        };
        let values = rules.values(rule, types)?;
        let value = given.with(&values);
        match rule {
            TEXTURE => media.texture = value.key(0),
            URL => media.url = address(value.text(0))?,
            AGENT => only = value.key::<AgentId>(0).non_nil(),
            TYPE => media.mime_type = value.short_text(0, MAX_TEXT_BYTES).into(),
            DESCRIPTION => media.description = value.short_text(0, MAX_TEXT_BYTES).into(),
            AUTO_ALIGN => media.auto_scale = value.integer(0) != 0,
            SIZE => (media.width, media.height) = (value.integer(0), value.integer(1)),
            TIME => (order.time, order.flags) = (value.float(0), order.flags | 1 << TIME),
            _ => (order.command, order.flags) = (rule as u32, order.flags | 1 << rule),
        }
        looping = rule == LOOP || looping && rule != PLAY;
        is_updated |= !matches!(rule, STOP | PAUSE | UNLOAD | TIME | AGENT);
    }
    let update = is_updated.then(|| Payload::new(&update_of(media, looping)));
    let order = (order.flags != 0)
        .then(|| Payload::new(&ParcelMediaCommandMessage { command_block: order }));
    let local_id = parcel.local_id;
    spend_line(me)?;
    if only.is_none() {
        rights::store_parcel(me, parcel)?;
    }
    for (person, avatar) in me.region.scene.presences.roots() {
        me.spent += 30;
        if avatar.parcel == local_id && only.is_none_or(|agent| agent == person.agent) {
            for message in update.iter().chain(&order) {
                me.region.viewers.send_payload(person.agent, message);
            }
        }
    }
    Ok(())
}

fn update_of(media: &ParcelMedia, looping: bool) -> ParcelMediaUpdate {
    ParcelMediaUpdate {
        data_block: parcel_media_update::DataBlock {
            media_url: media.url.clone(),
            media_id: media.texture,
            media_auto_scale: media.auto_scale.into(),
        },
        data_block_extended: parcel_media_update::DataBlockExtended {
            media_type: media.mime_type.clone(),
            media_desc: media.description.clone(),
            media_width: media.width,
            media_height: media.height,
            media_loop: looping.into(),
        },
    }
}

/// As in OpenSimulator, the size comes as two strings.
fn query(me: &mut Acting, given: Arguments) -> Result<Vec<Value>, Stop> {
    let (parcel, mut values) = (parcel_here(me).clone(), Vec::new());
    if !may(me, &parcel, GroupPowers::LAND_CHANGE_MEDIA)? {
        return Ok(values);
    }
    let (media, mut rules) = (parcel.media, Rules(bounded_list(given, 0)?));
    while let Some(rule) = rules.number()? {
        me.spent += 50;
        values.extend(match rule {
            TEXTURE => list![media.texture],
            URL => list![media.url.clone()],
            TYPE => list![media.mime_type.clone()],
            SIZE => list![media.width.to_string(), media.height.to_string()],
            DESCRIPTION => list![media.description.clone()],
            _ => return mistake(format!("command {rule} cannot be asked about")),
        });
    }
    Ok(values)
}
