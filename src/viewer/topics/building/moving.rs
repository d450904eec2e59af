//! Moving, turning and resizing, by the edit tool or by hand, and taking that back.

use super::attempt;
use crate::protocol::messages::*;
use crate::protocol::object_update::Transform;
use crate::scene::BadEdit;
use crate::scene::building::{Reach, Reshaping};
use crate::viewer::dispatch::Handlers;
use crate::viewer::scripting::library::touch;
use crate::viewer::{Handled, Region};
use region_format::{AgentId, LocalId};

pub fn register(handlers: &mut Handlers) {
    handlers.on(update);
    handlers.on(|region, agent, request: ObjectPosition| {
        let edit = |position| Reshaping { position: Some(position), ..Reshaping::default() };
        let edits = request.object_data.iter().map(|it| (it.object_local_id, edit(it.position)));
        reshape(region, agent, edits.collect())
    });
    handlers.on(|region, agent, request: ObjectRotation| {
        let edit = |rotation| Reshaping { rotation: Some(rotation), ..Reshaping::default() };
        let edits = request.object_data.iter().map(|it| (it.object_local_id, edit(it.rotation)));
        reshape(region, agent, edits.collect())
    });
    handlers.on(|region, agent, request: ObjectScale| {
        let edit = |scale| Reshaping { scale: Some(scale), ..Reshaping::default() };
        let edits = request.object_data.iter().map(|it| (it.object_local_id, edit(it.scale)));
        reshape(region, agent, edits.collect())
    });
    handlers.on(|region, agent, request: Undo| {
        let prims: Vec<_> = request.object_data.iter().map(|it| it.object_id).collect();
        Ok(region.scene.undo(agent, &prims)?)
    });
    handlers.on(|region, agent, request: Redo| {
        let prims: Vec<_> = request.object_data.iter().map(|it| it.object_id).collect();
        Ok(region.scene.redo(agent, &prims)?)
    });
    handlers.on(|region, agent, grab: ObjectGrab| {
        touch::begin(region, agent, &grab);
        Ok(())
    });
    handlers.on(|region, agent, grab: ObjectGrabUpdate| {
        touch::go_on(region, agent, &grab);
        let it = grab.object_data;
        Ok(region.scene.drag(agent, it.object_id, Some(it.grab_position), None)?)
    });
    handlers.on(|region, agent, ObjectSpinUpdate { object_data: it, .. }| {
        Ok(region.scene.drag(agent, it.object_id, None, Some(it.rotation))?)
    });
    handlers.on(|region, agent, grab: ObjectDeGrab| {
        touch::end(region, agent, &grab);
        let_go(region, agent, grab)
    });
    handlers.on(let_go::<ObjectSpinStop>);
}

fn update(region: &mut Region, agent: AgentId, request: MultipleObjectUpdate) -> Handled {
    let prims: Vec<_> = request.object_data.iter().map(|it| it.object_local_id).collect();
    let decode = |block: &multiple_object_update::ObjectData| -> Result<_, BadEdit> {
        let Transform { position, rotation, scale, whole_linkset, uniform } =
            Transform::decode(block.r#type, &block.data).map_err(|_| BadEdit::OutOfRange)?;
        let reach = match (whole_linkset, uniform) {
            (false, _) => Reach::Prim,
            (true, false) => Reach::Linkset,
            (true, true) => Reach::LinksetInProportion,
        };
        Ok((block.object_local_id, Reshaping { position, rotation, scale, reach }))
    };
    let edits: Result<Vec<_>, _> = request.object_data.iter().map(decode).collect();
    attempt(region, agent, &prims, |scene| scene.reshape(agent, edits?))
}

fn reshape(region: &mut Region, agent: AgentId, edits: Vec<(LocalId, Reshaping)>) -> Handled {
    let prims: Vec<_> = edits.iter().map(|(prim, _)| *prim).collect();
    attempt(region, agent, &prims, |scene| scene.reshape(agent, edits))
}

fn let_go<M>(region: &mut Region, agent: AgentId, _: M) -> Handled {
    region.scene.let_go(agent);
    Ok(())
}
