//! Reading notecards.

use super::outcome::mistake;
use super::{Acting, Arguments, Library, Stop};
use crate::protocol::notecard;
use crate::services::Services;
use crate::viewer::scripting::agenda::{event, post_to_prim};
use region_format::{AssetId, AssetType};
use std::collections::VecDeque;
use uuid::Uuid;

const END_OF_FILE: &str = "\n\n\n";
const MAX_LINE_BYTES: usize = 1024;
/// Scripts read line by line, so a region keeps the last few notecards.
const MAX_REMEMBERED: usize = 32;

#[derive(Default)]
struct Remembered(VecDeque<(AssetId, Notecard)>);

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

    fn line(&self, number: i32) -> &str {
        let start = usize::try_from(number).ok().and_then(|it| self.line_starts.get(it));
        let Some(rest) = start.map(|&start| &self.text[start as usize..]) else {
            return END_OF_FILE;
        };
        rest[..rest.floor_char_boundary(MAX_LINE_BYTES)].lines().next().unwrap_or_default()
    }
}

pub(super) fn register(library: &mut Library) {
    library.raises(&["dataserver"]);
    library.act("llGetNotecardLine", |me, given| {
        let number = given.integer(1);
        ask(me, given, move |notecard| notecard.line(number).into())
    });
    library.act("llGetNumberOfNotecardLines", |me, given| {
        ask(me, given, |notecard| notecard.line_starts.len().to_string())
    });
}

/// The script stays in the call until the notecard is here, so that no restart loses the answer.
fn ask(
    me: &mut Acting,
    given: Arguments,
    read: impl FnOnce(&Notecard) -> String + Send + 'static,
) -> Result<Uuid, Stop> {
    let Some(id) = me.asset(given.text(0), AssetType::NOTECARD) else {
        return mistake(format!("there is no notecard named {:?}", given.text(0)));
    };
    if let Some((_, known)) = me.shared::<Remembered>().0.iter().find(|(known, _)| *known == id) {
        let data = read(known);
        return Ok(answer(me, data));
    }
    let then = move |me: &mut Acting, fetched: Result<Notecard, String>| {
        let notecard = fetched.map_err(Stop::Mistake)?;
        let (data, Remembered(all)) = (read(&notecard), me.shared());
        all.retain(|(known, _)| *known != id);
        all.truncate(MAX_REMEMBERED - 1);
        all.push_front((id, notecard));
        Ok(answer(me, data))
    };
    Err(me.wait_for(given.function, move |services| Notecard::fetch(services, id), then))
}

/// Every script in the prim hears it, and knows its own by the key.
fn answer(me: &mut Acting, data: String) -> Uuid {
    let (query, place) = (Uuid::new_v4(), me.place);
    post_to_prim(me.region, place, &event("dataserver", [query.to_string().into(), data.into()]));
    query
}
