//! Reading and making notecards, and reading landmarks.

use super::contents::{check_staying, excuse, prepare_change, put};
use super::outcome::mistake;
use super::{Acting, Arguments, Library, Outcome, Stop};
use crate::protocol::notecard;
use crate::script::Value;
use crate::services::{Item, Refusal, Services};
use crate::viewer::Simulator;
use crate::viewer::scripting::agenda::{event, post_to_prim};
use crate::viewer::topics::handover::item_into_prim;
use crate::viewer::topics::travel::read_landmark;
use glam::{DVec3, UVec2};
use region_format::{
    AgentId, Asset, AssetId, AssetType, FolderId, PermissionMask, RegionHandle, TaskItem,
};
use std::collections::VecDeque;
use std::sync::Arc;
use uuid::Uuid;

const END_OF_FILE: &str = "\n\n\n";
const NAK: &str = "\n\u{15}\n";
/// What OSSL's functions give for a notecard that is not there.
const ERROR: &str = "ERROR!";
const MAX_LINE_BYTES: usize = 1024;
const MAX_MADE_BYTES: usize = 64 << 10;
const MAX_NAME_BYTES: usize = 63;
/// Scripts read line by line, so a region keeps the last few notecards.
const MAX_REMEMBERED: usize = 32;

#[derive(Default)]
struct Remembered(VecDeque<(AssetId, Arc<Notecard>)>);

struct Notecard {
    text: String,
    line_starts: Vec<u32>,
}

impl Notecard {
    fn fetch(services: &Services, id: AssetId) -> Result<Self, String> {
        let asset =
            services.assets.get(id).map_err(|_| "the notecard cannot be fetched just now")?;
        let asset = asset.filter(|asset| asset.kind == AssetType::NOTECARD);
        let text = notecard::text(&asset.ok_or("there is no such notecard")?.data);
        let starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1));
        let line_starts = starts.filter(|&at| at < text.len()).map(|at| at as u32).collect();
        Ok(Self { text, line_starts })
    }

    fn line(&self, number: i32, most_bytes: usize) -> String {
        let Ok(number) = usize::try_from(number) else { return String::new() };
        let Some(&start) = self.line_starts.get(number) else { return END_OF_FILE.into() };
        let rest = &self.text[start as usize..];
        rest[..rest.floor_char_boundary(most_bytes)].lines().next().unwrap_or_default().into()
    }
}

pub(super) fn register(library: &mut Library) {
    library.raises(&["dataserver"]);
    library.act("llGetNotecardLine", |me, given| {
        let number = given.integer(1);
        read(me, given, Uuid::nil(), move |me, it| answer(me, it.line(number, MAX_LINE_BYTES)))
    });
    library.act("llGetNumberOfNotecardLines", |me, given| {
        read(me, given, Uuid::nil(), |me, it| answer(me, it.line_starts.len().to_string()))
    });
    library.act("llGetNotecardLineSync", |me, given| match given.integer(1) {
        ..0 => Ok(NAK.to_owned()),
        number => read(me, given, NAK.into(), move |_, it| it.line(number, MAX_LINE_BYTES)),
    });
    library.act("osGetNotecardLine", |me, given| {
        let number = given.integer(1);
        read(me, given, ERROR.into(), move |_, notecard| notecard.line(number, usize::MAX))
    });
    library.act("osGetNumberOfNotecardLines", |me, given| {
        read(me, given, -1, |_, notecard| notecard.line_starts.len() as i32)
    });
    library.act("osGetNotecard", |me, given| {
        read(me, given, ERROR.to_owned(), |me, notecard| {
            me.spent += notecard.text.len() as i64;
            notecard.text.lines().flat_map(|line| [line, "\n"]).collect()
        })
    });
    library.act("osMakeNotecard", make);
    library.act("llRequestInventoryData", locate_landmark);
}

/// The notecard that the first argument names. The script stays in the call until it is here, so
/// that no restart loses the answer. If there is none, the owner is told and the result is `missing`.
fn read<R: Outcome + Send + 'static>(
    me: &mut Acting,
    given: Arguments,
    missing: R,
    then: impl FnOnce(&mut Acting, &Notecard) -> R + Send + 'static,
) -> Result<R, Stop> {
    let function = given.function.name;
    let Some(id) = me.asset(given.text(0), AssetType::NOTECARD) else {
        let cause = format!("there is no notecard named {:?}", given.text(0));
        return excuse(me, function, mistake(cause), missing);
    };
    let known = me.shared::<Remembered>().0.iter().find(|(known, _)| *known == id);
    if let Some(known) = known.map(|(_, notecard)| notecard.clone()) {
        return Ok(then(me, &known));
    }
    let then = move |me: &mut Acting, fetched: Result<Notecard, String>| {
        let outcome = fetched.map_err(Stop::Mistake).map(|notecard| {
            let (notecard, Remembered(all)) = (Arc::new(notecard), me.shared());
            all.retain(|(known, _)| *known != id);
            all.truncate(MAX_REMEMBERED - 1);
            all.push_front((id, notecard.clone()));
            then(me, &notecard)
        });
        excuse(me, function, outcome, missing)
    };
    Err(me.wait_for(given.function, move |services| Notecard::fetch(services, id), then))
}

/// Every script in the prim hears it, and knows its own by the key.
pub(super) fn answer(me: &mut Acting, data: String) -> Uuid {
    let (query, place) = (Uuid::new_v4(), me.place);
    post_to_prim(me.region, place, &event("dataserver", [query.to_string().into(), data.into()]));
    query
}

/// Of a string, or of a list with an item for each line. It is there when the call returns.
fn make(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    let (prim, owner) = (me.prim().id, me.prim().owner);
    if given.text(0).is_empty() {
        return mistake("a notecard needs a name");
    }
    prepare_change(me, prim, 1)?;
    let mut text: String = match given.values.get(1) {
        Some(Value::List(lines)) => lines.iter().map(|line| format!("{line}\n")).collect(),
        _ => format!("{}\n", given.text(1)),
    };
    text.truncate(text.floor_char_boundary(MAX_MADE_BYTES));
    let name = given.short_text(0, MAX_NAME_BYTES).to_owned();
    let simulator = me.region.simulator.clone();
    let work =
        move |_: &Services| store(&simulator, owner, [&name, "Script generated notecard"], &text);
    Err(me.wait_for(given.function, work, move |me, stored| {
        let item = stored?;
        check_staying(me)?;
        put(me, prim, vec![item])
    }))
}

/// Makes a notecard with full permissions, for a prim of `owner`'s. It belongs on a worker.
pub(super) fn store(
    simulator: &Simulator,
    owner: AgentId,
    [name, description]: [&str; 2],
    text: &str,
) -> Result<TaskItem, Refusal> {
    let data = notecard::with_text(text).into_bytes();
    let mut asset = Asset::new(AssetId::random(), AssetType::NOTECARD, data);
    (asset.name, asset.creator) = (name[..name.floor_char_boundary(MAX_NAME_BYTES)].into(), owner);
    simulator.quotas.upload(owner, [&asset])?;
    simulator.services.assets.store(&asset)?;
    let mut item = Item::new(owner, FolderId::NIL, name, asset.id, asset.kind);
    item.description = description.into();
    item.permissions.next_owner = PermissionMask::FULL;
    Ok(item_into_prim(item, owner))
}

/// The answer is its place from this region's corner, or empty if that is not known.
fn locate_landmark(me: &mut Acting, given: Arguments) -> Result<Uuid, Stop> {
    let item = me.item_named(given.text(0)).filter(|item| item.asset_type == AssetType::LANDMARK);
    let Some(id) = item.map(|item| item.asset) else { return Ok(answer(me, String::new())) };
    let corner = |handle: RegionHandle| UVec2::from(handle.metres()).as_dvec2().extend(0.0);
    let here = corner(me.region.local.info.handle);
    let locate = move |services: &Services| -> Option<DVec3> {
        let place = read_landmark(&String::from_utf8_lossy(&services.assets.get(id).ok()??.data))?;
        let region = services.grid.by_id(place.region).ok()??;
        Some(corner(region.handle) - here + place.position.as_dvec3())
    };
    Err(me.wait_for(given.function, locate, |me, offset| {
        answer(me, offset.map(|offset| Value::from(offset).to_string()).unwrap_or_default())
    }))
}
