//! Messages that reach other objects of the region as `dataserver` events.

use crate::script::{Event, Value};
use crate::viewer::allowance::Rate;
use crate::viewer::scripting::agenda::{event, post_to_object, post_to_prim};
use crate::viewer::scripting::library::outcome::mistake;
use crate::viewer::scripting::library::{Acting, Arguments, Library, Stop};
use std::time::Duration;

const MESSAGES: Rate = Rate { burst: 500, each: Duration::from_millis(5) };
/// It counts against the memory of somebody else's script.
const MAX_BYTES: usize = 64 << 10;
const OS_ATTACH_MSG_ALL: i32 = -65535;
const OS_ATTACH_MSG_INVERT_POINTS: i32 = 1;
const OS_ATTACH_MSG_OBJECT_CREATOR: i32 = 2;
const OS_ATTACH_MSG_SCRIPT_CREATOR: i32 = 4;

pub(super) fn register(library: &mut Library) {
    library.act("osMessageObject", |me, given| {
        let Some(place) = me.region.scene.objects().find(given.key(0)) else {
            return mistake("no prim in the region has that key");
        };
        let message = message(me, given)?;
        post_to_prim(me.region, place, &message);
        Ok(())
    });
    library.act("osMessageAttachments", to_attachments);
}

fn message(me: &mut Acting, given: Arguments) -> Result<Event, Stop> {
    if given.text(1).len() > MAX_BYTES {
        return mistake(format!("a message has at most {MAX_BYTES} bytes"));
    }
    me.throttle("messaging", MESSAGES)?;
    Ok(event("dataserver", [me.prim().id.to_string().into(), given.text(1).into()]))
}

fn to_attachments(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    let (message, item) = (message(me, given)?, me.own().item);
    let asks = |option| given.integer(3) & option != 0;
    let points: Vec<_> = given.list(2).iter().map(Value::integer).collect();
    let script = me.prim().inventory.iter().find(|it| it.id == item);
    let (objects, maker) = (me.region.scene.objects(), me.prim().creator);
    let worn = me.region.scene.attachments(given.key(0)).iter().map(|worn| worn.slot);
    let is_meant = |slot: &_| {
        let Some((worn, object)) = objects.wearing(*slot).zip(objects.get(*slot)) else {
            return false;
        };
        let creator = object.root().creator;
        let is_listed =
            [OS_ATTACH_MSG_ALL, worn.point.number().into()].iter().any(|it| points.contains(it));
        is_listed != asks(OS_ATTACH_MSG_INVERT_POINTS)
            && (!asks(OS_ATTACH_MSG_OBJECT_CREATOR) || creator == maker)
            && (!asks(OS_ATTACH_MSG_SCRIPT_CREATOR)
                || script.is_some_and(|it| it.creator == creator))
    };
    let slots: Vec<_> = worn.filter(is_meant).collect();
    me.spent += (points.len() * (1 + slots.len())) as i64;
    slots.into_iter().for_each(|slot| post_to_object(me.region, slot, &message));
    Ok(())
}
