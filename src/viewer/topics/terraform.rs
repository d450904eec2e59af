//! The land tools of the edit window.

use crate::protocol::messages::{ModifyLand, UndoLand};
use crate::scene::terraform::{Action, Dab, Reach, Strokes};
use crate::services::Refusal;
use crate::viewer::allowance::{Allowance, Rate};
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region};
use glam::Vec2;
use region_format::AgentId;
use std::time::Duration;

/// By their numbers on the wire.
pub const ACTIONS: [Action; 6] = [
    Action::Flatten,
    Action::Raise,
    Action::Lower,
    Action::Smooth,
    Action::Roughen,
    Action::Revert,
];
/// The radii of the three brushes of clients that state none, in metres.
const OLD_BRUSHES: [f32; 3] = [1.0, 2.0, 4.0];
/// A viewer dabs once in each of its frames.
const DABS: Rate = Rate { burst: 200, each: Duration::from_millis(5) };
const SELECTIONS: Rate = Rate { burst: 8, each: Duration::from_millis(500) };
/// A held brush would otherwise be refused aloud in every frame.
const COMPLAINTS: Rate = Rate { burst: 1, each: Duration::from_secs(3) };

#[derive(Default)]
pub struct Terraforming {
    strokes: Strokes,
    dabs: Allowance,
    selections: Allowance,
    complaints: Allowance,
}

pub fn register(handlers: &mut Handlers) {
    handlers.on(modify);
    handlers.on(undo);
}

fn modify(region: &mut Region, agent: AgentId, request: ModifyLand) -> Handled {
    let Some(viewer) = region.viewers.get_mut(agent) else { return Ok(()) };
    let (tools, now) = (&mut viewer.terraforming, region.now);
    let dab = dab_of(&request).ok_or_else(|| Refusal("There is no such land tool.".into()))?;
    let is_brush = matches!(dab.reach, Reach::Brush { .. });
    if is_brush && !tools.dabs.take(now, DABS) {
        return Ok(());
    }
    if !is_brush && !tools.selections.take(now, SELECTIONS) {
        return Err(Refusal("You are changing the terrain too quickly.".into()));
    }
    let baked = &mut *region.local.baked_terrain.lock();
    match region.scene.terraform(now, agent, dab, (baked, &mut tools.strokes)) {
        Err(cause) if !is_brush || tools.complaints.take(now, COMPLAINTS) => {
            Err(Refusal(cause.to_string()))
        }
        _ => Ok(()),
    }
}

/// Clients name one place in each message.
fn dab_of(request: &ModifyLand) -> Option<Dab> {
    let (tool, place) = (&request.modify_block, request.parcel_data.first()?);
    let (low, high) = (Vec2::new(place.west, place.south), Vec2::new(place.east, place.north));
    let reach = if low == high {
        let stated = request.modify_block_extended.first().map(|block| block.brush_size);
        let radius = stated.or(OLD_BRUSHES.get(usize::from(tool.brush_size)).copied())?;
        Reach::Brush { centre: low, radius }
    } else {
        Reach::Selection { low, high, parcel: Some(place.local_id).filter(|&id| id != -1) }
    };
    let action = *ACTIONS.get(usize::from(tool.action))?;
    Some(Dab { action, reach, strength: tool.seconds, level: tool.height })
}

fn undo(region: &mut Region, agent: AgentId, _: UndoLand) -> Handled {
    if let Some(viewer) = region.viewers.get_mut(agent) {
        let baked = &mut *region.local.baked_terrain.lock();
        region.scene.undo_terraforming(agent, baked, &mut viewer.terraforming.strokes);
    }
    Ok(())
}
