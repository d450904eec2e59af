//! The Telehub window, which works on the object that is selected.

use super::Request;
use crate::protocol::messages::{TelehubInfo, telehub_info::*};
use crate::scene::Telehub;
use crate::services::Refusal;
use crate::viewer::{Handled, Region};
use region_format::{AgentId, LocalId};

pub(super) fn serve(region: &mut Region, request: &Request) -> Handled {
    let (scene, agent) = (&region.scene, request.agent);
    let selected = || {
        let slot = scene.objects().slot_of(LocalId(request.value(1)?));
        let object = slot.and_then(|slot| scene.objects().get(slot));
        object.ok_or_else(|| Refusal("That object is not in this region.".into()))
    };
    let mut settings = scene.settings().clone();
    match request.text(0)? {
        "info ui" => {
            send_info(region, agent);
            return Ok(());
        }
        "connect" => (settings.telehub, settings.spawn_points) = (Some(selected()?.id()), vec![]),
        "delete" => (settings.telehub, settings.spawn_points) = (None, vec![]),
        "spawnpoint add" => {
            let hub = scene.telehub().ok_or_else(|| Refusal("Connect a telehub first.".into()))?;
            let most = Telehub::MAX_SPAWN_POINTS;
            if settings.spawn_points.len() >= most {
                return Err(Refusal(format!("A telehub has at most {most} spawn points.")));
            }
            settings.spawn_points.push(hub.spawn_point_at(selected()?.position()));
        }
        "spawnpoint remove" => {
            let index: usize = request.value(1)?;
            if index >= settings.spawn_points.len() {
                return Err(Refusal("The telehub has no such spawn point.".into()));
            }
            settings.spawn_points.remove(index);
        }
        other => return Err(Refusal(format!("{other:?} is not a request for a telehub."))),
    }
    region.save_settings(settings, move |region| send_info(region, agent))
}

fn send_info(region: &mut Region, agent: AgentId) {
    let info = region.scene.telehub().map(|hub| {
        let (root, point) = (hub.object.root(), |at| SpawnPointBlock { spawn_point_pos: at });
        TelehubInfo {
            telehub_block: TelehubBlock {
                object_id: root.id,
                object_name: root.name.clone(),
                telehub_pos: root.position,
                telehub_rot: root.rotation,
            },
            spawn_point_block: hub.offsets().map(point).collect(),
        }
    });
    region.viewers.send(agent, &info.unwrap_or_default());
}
