//! Making and breaking links, with the rights that the owner has in a viewer.

use super::outcome::mistake;
use super::permissions::granter;
use super::{Acting, Arguments, Library, Stop};
use crate::scene::Scene;
use crate::scene::building::{BuildError, Joining};
use crate::viewer::allowance::Rate;
use crate::viewer::scripting::context::Host;
use region_format::{AgentId, LocalId};
use std::time::Duration;

/// As the `PERMISSION_` constant.
const CHANGE_LINKS: i32 = 0x80;
/// For each owner. Each change is journalled. The largest linkset can be taken apart prim by prim at once.
const RELINKING: Rate = Rate { burst: 256, each: Duration::from_millis(200) };
const LINKING_DELAY: Duration = Duration::from_secs(1);
/// In the machine's units.
const COST_PER_PRIM: i64 = 5_000;

type Relink = fn(&mut Acting, Arguments) -> Result<(), Stop>;

pub(super) fn register(library: &mut Library) {
    let functions: [(&str, &str, Relink); 3] = [
        ("llCreateLink", "osForceCreateLink", create),
        ("llBreakLink", "osForceBreakLink", |me, given| {
            let prim = me.linked_prim(given.integer(0)).map(|prim| prim.local_id);
            free(me, Vec::from_iter(prim))
        }),
        ("llBreakAllLinks", "osForceBreakAllLinks", |me, _| {
            free(me, me.object.prims()[1..].iter().map(|prim| prim.local_id).collect())
        }),
    ];
    for (asking, forcing, relink) in functions {
        library.act(forcing, relink);
        library.act(asking, move |me, given| {
            if granter(&mut me.read(), CHANGE_LINKS) != Some(me.prim().owner) {
                return mistake("the owner has not given PERMISSION_CHANGE_LINKS");
            }
            relink(me, given)
        });
    }
}

fn create(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    let Some(other) = Host::named(&me.region.scene, given.key(0)) else { return Ok(()) };
    if !me.region.scene.may_script_edit(me.prim().owner, &other.object) {
        return Ok(());
    }
    let (own, other) = (me.object.root().local_id, other.object.root().local_id);
    let roots = if given.integer(1) == 0 { [other, own] } else { [own, other] };
    me.delay = Some(LINKING_DELAY);
    relink(me, |scene, owner| scene.link_at(owner, &roots, Joining::AfterRoot))
}

fn free(me: &mut Acting, prims: Vec<LocalId>) -> Result<(), Stop> {
    if prims.is_empty() || me.object.prims().len() == 1 {
        return Ok(());
    }
    relink(me, |scene, owner| scene.unlink(owner, &prims))
}

/// What OpenSimulator refuses too passes in silence, and the owner is told of the limits.
fn relink(
    me: &mut Acting,
    change: impl FnOnce(&mut Scene, AgentId) -> Result<(), BuildError>,
) -> Result<(), Stop> {
    super::land::spend(me, "linking", RELINKING)?;
    me.spent += COST_PER_PRIM * me.object.prims().len() as i64;
    let owner = me.prim().owner;
    // The script is to go on only once the engine knows where every script now is.
    me.afterwards(|_| ());
    match change(&mut me.region.scene, owner) {
        Ok(()) | Err(BuildError::NotAllowed(_) | BuildError::Invalid(_)) => Ok(()),
        Err(cause) => mistake(cause.to_string()),
    }
}
