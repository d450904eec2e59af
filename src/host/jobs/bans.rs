//! Keeping people out of the whole server, and letting them back.

use super::people::{PutOut, checked_message, put_out};
use super::{Person, World};
use crate::host::Rejection;
use crate::services::{Ban, Bans, ServiceResult, unix_time};
use crate::viewer::Farewell;
use anyhow::{Context, Result};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

#[derive(clap::Args, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Unban {
    /// First and last name in quotes, or an id
    pub name: String,
}

pub fn list(world: &World) -> Result<Vec<Ban>> {
    Ok(world.services.bans.all()?)
}

pub fn add(world: &World, request: PutOut) -> Result<Ban> {
    let message = request.message.as_deref().map(checked_message).transpose()?;
    let account = world.account(&request.name)?;
    let ban = Ban { name: account.name.to_string(), id: account.id, since: unix_time(), message };
    change(world, |bans| bans.add(&ban))?;
    tracing::info!(name = ban.name, "banned");
    if let Some(simulator) = &world.simulator {
        let outcome = put_out(simulator, ban.id, &ban.notice());
        // One of them may have been admitting the person at that very moment.
        for region in simulator.awake_regions() {
            let (agent, farewell) = (ban.id, Farewell::Kick(ban.notice()));
            region.mailbox.notify(move |region| {
                let is_here = region.session(agent).is_ok();
                if is_here && region.simulator.restrictions.check_ban(agent).is_err() {
                    region.remove_viewer(agent, farewell, || ());
                }
            });
        }
        outcome.with_context(|| format!("{} is banned, but may still be here", ban.name))?;
    }
    Ok(ban)
}

pub fn remove(world: &World, request: Unban) -> Result<Ban> {
    let person = Person::parse(&request.name)?;
    let ban = list(world)?.into_iter().find(|ban| person.is(ban.id, &ban.name));
    let not_banned = || Rejection::unknown(format!("{} is not banned", request.name.trim()));
    let ban = ban.ok_or_else(not_banned)?;
    change(world, |bans| bans.remove(ban.id))?;
    tracing::info!(name = ban.name, "no longer banned");
    Ok(ban)
}

/// Changes the store, and then the copy that the regions go by.
fn change(world: &World, edit: impl FnOnce(&dyn Bans) -> ServiceResult<()>) -> Result<()> {
    // Or an older copy could take the place of a newer.
    static TURN: Mutex<()> = Mutex::new(());
    let (_turn, _lock, bans) = (TURN.lock(), world.lock()?, &*world.services.bans);
    edit(bans)?;
    if let Some(simulator) = &world.simulator {
        simulator.restrictions.set_bans(&bans.all()?);
    }
    Ok(())
}
