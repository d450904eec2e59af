//! Inviting people to a prim's group and ejecting them, with its owner's powers there.

use crate::services::{Dialog, InstantMessage, Refusal, RoleId, Services, unix_time};
use crate::viewer::Simulator;
use crate::viewer::allowance::Rate;
use crate::viewer::scripting::library::{Acting, Arguments, Library, Stop};
use crate::viewer::topics::groups::{announce, expel, send_invitations};
use region_format::{AgentId, GroupId};
use std::time::Duration;

/// Each is a write to disk, and a message to somebody.
const CHANGES: Rate = Rate { burst: 20, each: Duration::from_secs(1) };
const IS_MEMBER: i32 = 2;

type Change = fn(&Simulator, &InstantMessage, GroupId, AgentId) -> Result<bool, Refusal>;

pub(super) fn register(library: &mut Library) {
    library.act("osInviteToGroup", |me, given| {
        let person = me.region.scene.presences.get(given.key(0));
        match person.filter(|it| it.avatar().is_some() && !it.is_npc()) {
            None => Ok(0),
            Some(person) if person.standing.is_in(me.prim().group) => Ok(IS_MEMBER),
            Some(_) => {
                change(me, given, Dialog::GROUP_INVITATION, |simulator, blank, group, to| {
                    Ok(send_invitations(simulator, blank, group, &[(to, RoleId::EVERYONE)])?
                        .is_empty())
                })
            }
        }
    });
    library.act("osEjectFromGroup", |me, given| {
        change(me, given, Dialog::TEXT, |simulator, notice, group, agent| {
            let ejected = expel(simulator, notice, group, &[agent])?;
            let any = !ejected.is_empty();
            announce(simulator, ejected);
            Ok(any)
        })
    });
}

/// Whether it was done. The message is from the owner, under the object's name.
fn change(me: &mut Acting, given: Arguments, dialog: Dialog, work: Change) -> Result<i32, Stop> {
    let (agent, from, group) = (given.key(0), me.prim().owner, me.prim().group);
    if group.is_nil() || group.0 == from.0 {
        return Ok(0);
    }
    me.throttle("changing groups", CHANGES)?;
    let (from_name, simulator) = (me.object.root().name.clone(), me.region.simulator.clone());
    let message =
        InstantMessage { from, from_name, dialog, sent: unix_time(), ..Default::default() };
    let work = move |_: &Services| work(&simulator, &message, group, agent).unwrap_or(false);
    Err(me.wait_for(given.function, work, |_, is_done| is_done))
}
