//! Groups: founding, joining and running them, and what a person's groups make of them.

mod directory;
mod editing;
mod joining;
mod standing;
mod unsupported;
mod window;

pub use directory::{list_in_profile, search};
pub use joining::{answer_invitation, expel, send_invitations};
pub use standing::{GroupState, announce, count_in, refresh};
pub use unsupported::refuse_notice;

use crate::net::MAX_PAYLOAD;
use crate::protocol::{Block, Message, split};
use crate::services::{GroupChange, Refusal, Services};
use crate::viewer::allowance::Rate;
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region};
use region_format::{AgentId, GroupId};
use std::time::Duration;

/// Each is a write to disk, and may be news to every member.
const CHANGES: Rate = Rate { burst: 100, each: Duration::from_millis(500) };
/// The most that a message's number takes.
const NUMBER_BYTES: usize = 4;

pub fn register(handlers: &mut Handlers) {
    directory::register(handlers);
    editing::register(handlers);
    joining::register(handlers);
    standing::register(handlers);
    unsupported::register(handlers);
    window::register(handlers);
}

/// Has `work` change something, and brings those whom it names up to date. `reply` is told whether
/// it succeeded; if not, the person is also told why.
fn commit(
    region: &mut Region,
    agent: AgentId,
    work: impl FnOnce(&Services) -> Result<Vec<AgentId>, Refusal> + Send + 'static,
    reply: impl FnOnce(&mut Region, bool) + Send + 'static,
) -> Handled {
    let (allowed, simulator) = (pace(region, agent), region.simulator.clone());
    let work = move |services: &Services| {
        let affected = allowed.and_then(|()| work(services));
        Ok(affected.map(|affected| standing::announce(&simulator, affected)))
    };
    region.with_services(agent, work, |region, outcome| {
        reply(region, outcome.is_ok());
        outcome
    })
}

/// [`commit`], for changes within one group.
fn change(
    region: &mut Region,
    agent: AgentId,
    group: GroupId,
    changes: Vec<GroupChange>,
    reply: impl FnOnce(&mut Region, bool) + Send + 'static,
) -> Handled {
    commit(region, agent, move |services| Ok(services.groups.change(agent, group, changes)?), reply)
}

fn no_reply(_: &mut Region, _: bool) {}

fn pace(region: &mut Region, agent: AgentId) -> Handled {
    let viewer = region.viewers.get_mut(agent);
    let allowed = viewer.is_some_and(|viewer| viewer.groups.changes.take(region.now, CHANGES));
    allowed.then_some(()).ok_or_else(|| Refusal("You are changing groups too fast.".into()))
}

/// A list in messages of a datagram each. An empty one takes a message too, since it is awaited.
fn pages<B: Block, M: Message>(blocks: Vec<B>, wrap: impl Fn(Vec<B>) -> M) -> Vec<M> {
    if blocks.is_empty() {
        vec![wrap(blocks)]
    } else {
        split(blocks, MAX_PAYLOAD - NUMBER_BYTES, wrap)
    }
}

/// Sends the messages that `look_up` makes on a worker.
fn answer<M: Message + Send + 'static>(
    region: &Region,
    agent: AgentId,
    look_up: impl FnOnce(&Services) -> Result<Vec<M>, Refusal> + Send + 'static,
) -> Handled {
    region.with_services(agent, look_up, move |region, messages| {
        messages.iter().for_each(|message| region.viewers.send(agent, message));
        Ok(())
    })
}
