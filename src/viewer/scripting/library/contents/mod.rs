//! The items in prims: listing, changing, giving and rezzing them.

mod changing;
mod giving;
mod listing;
mod rez_rules;
mod rezzing;

use super::floods::{Flood, parts_when_saved};
use super::{Acting, Arguments, Library, Stop};
use crate::scene::{BadEdit, MAX_CONTENTS};
use crate::services::Refusal;
use crate::viewer::allowance::Rate;
use crate::viewer::scripting::agenda::admit;
use crate::viewer::scripting::calls::MISTAKE_DELAY;
use crate::viewer::scripting::context::{Host, cost_of_copy};
use region_format::{PermissionMask, Prim, PrimId, TaskItem};
use std::time::Duration;

/// Each writes a whole object to the journal.
const CHANGES: Rate = Rate { burst: 1000, each: Duration::from_millis(50) };
/// Each may make an asset, which stays for good.
const WORN_CHANGES: Flood = Flood {
    what: "changing of attachments' contents",
    rate: Rate { burst: 200, each: Duration::from_secs(10) },
};
/// A change counts once more for each so many parts, which keeps it to about the pace of uploads.
const PARTS_PER_WORN_CHANGE: usize = 250;

pub(super) fn register(library: &mut Library) {
    changing::register(library);
    giving::register(library);
    listing::register(library);
    rezzing::register(library);
}

impl From<Refusal> for Stop {
    fn from(Refusal(reason): Refusal) -> Self {
        Self::Mistake(reason)
    }
}

fn refused(error: BadEdit) -> Stop {
    Refusal::from(error).into()
}

/// As a mistake, for a function whose result is then not the blank one.
pub(super) fn excuse<T>(
    me: &mut Acting,
    function: &str,
    outcome: Result<T, Stop>,
    or: T,
) -> Result<T, Stop> {
    let Err(Stop::Mistake(cause)) = outcome else { return outcome };
    (me.own().warning, me.delay) = (Some(format!("{function}: {cause}")), Some(MISTAKE_DELAY));
    Ok(or)
}

/// To be asked before acting on a worker's answer. A script that has set off for another region
/// meanwhile will make its call again there.
pub(super) fn check_staying(me: &mut Acting) -> Result<(), Stop> {
    admit(me.region, me.id).then_some(()).ok_or(Stop::Again(Duration::ZERO))
}

fn named<'a>(prim: &'a Prim, name: &str) -> Option<&'a TaskItem> {
    prim.inventory.iter().find(|item| item.name == name)
}

fn required<'a>(prim: &'a Prim, given: Arguments, index: usize) -> Result<&'a TaskItem, Stop> {
    let name = given.text(index);
    named(prim, name).ok_or_else(|| Stop::Mistake(format!("there is no item named {name:?}")))
}

fn is_copyable(item: &TaskItem) -> bool {
    item.permissions.owner.contains(PermissionMask::COPY)
}

/// To be asked before a prim's contents are changed, with the number of items that it is to gain.
pub(super) fn prepare_change(me: &mut Acting, prim: PrimId, more: usize) -> Result<(), Stop> {
    let objects = me.region.scene.objects();
    let place = objects.find(prim).ok_or_else(|| refused(BadEdit::Gone))?;
    if more > 0 && objects.prim(place).is_some_and(|it| it.inventory.len() + more > MAX_CONTENTS) {
        return Err(Stop::Mistake(format!("a prim holds at most {MAX_CONTENTS} items")));
    }
    me.region.scene.check_room_for_items(prim, more).map_err(Refusal::from)?;
    me.spent += objects.get(place.object).map_or(0, |it| cost_of_copy(it));
    if objects.wearing(place.object).is_none() {
        return me.throttle("changing of contents", CHANGES);
    }
    let count = 1 + parts_when_saved(me, place.object) / PARTS_PER_WORN_CHANGE;
    WORN_CHANGES.throttle(me, count)
}

pub(super) fn put(me: &mut Acting, prim: PrimId, items: Vec<TaskItem>) -> Result<(), Stop> {
    me.region.scene.put_contents(prim, items).map_err(refused)
}

/// The turn ends if it is a script, which may be the caller.
fn remove(me: &mut Acting, prim: PrimId, item: &TaskItem) -> Result<(), Stop> {
    if item.is_script() {
        me.afterwards(|_| ());
    }
    me.region.scene.remove_contents(prim, &[item.id]).map_err(refused)
}
