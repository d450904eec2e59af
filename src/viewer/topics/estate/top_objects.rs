//! The estate tools' list of the objects whose scripts cost most.

use super::{managers_only, not_yet};
use crate::protocol::llsd::{Llsd, llsd_map};
use crate::protocol::messages::land_stat_request::RequestData;
use crate::scene::{ObjectSlot, PrimPlace};
use crate::services::Services;
use crate::viewer::scripting::Usage;
use crate::viewer::topics::parcels::{Effort, spend};
use crate::viewer::{Handled, Region};
use region_format::AgentId;
use std::collections::HashMap;

const SCRIPTS: u32 = 0;
/// Which name the filter is on.
const BY_OWNER: u32 = 2;
const BY_OBJECT: u32 = 4;
const BY_PARCEL_NAME: u32 = 8;
const MAX_ROWS: usize = 100;

struct Row {
    owner: AgentId,
    basic: Llsd,
    extended: Llsd,
}

pub fn report(region: &mut Region, agent: AgentId, asked: &RequestData) -> Handled {
    let (kind, flags, filter) =
        (asked.report_type, asked.request_flags, asked.filter.to_lowercase());
    let send = move |region: &mut Region, rows: Vec<Row>| {
        let totals = llsd_map! {
            "ReportType" => Llsd::u32(kind), "RequestFlags" => Llsd::u32(flags),
            "TotalObjectCount" => Llsd::u32(rows.len() as u32),
        };
        let (basic, extended): (Vec<_>, Vec<_>) =
            rows.into_iter().map(|it| (it.basic, it.extended)).unzip();
        let reply = llsd_map! {
            "RequestData" => [totals],
            "ReportData" => Llsd::from_iter(basic), "DataExtended" => Llsd::from_iter(extended),
        };
        region.session(agent).map(|session| session.events.push("LandStatReply", reply))
    };
    let may_see = region.scene.manages_estate(agent);
    if kind != SCRIPTS || !may_see {
        // The window's buttons stay disabled until a report has come.
        send(region, Vec::new())?;
        return Err(if may_see { not_yet("list top colliders") } else { managers_only() });
    }
    spend(region, agent, Effort::Heavy)?;
    let scene = &region.scene;
    let passes = |by: u32, name: &str| flags & by == 0 || name.to_lowercase().contains(&filter);
    let wanted = |slot: ObjectSlot| {
        let (position, _) = scene.pose_for_scripts(PrimPlace { object: slot, link: 0 });
        scene.objects().get(slot).is_some_and(|object| passes(BY_OBJECT, &object.root().name))
            && passes(BY_PARCEL_NAME, &scene.land().at(position).name)
    };
    let top = region.scripts.top(region.now, MAX_ROWS, wanted);
    let rows = top.iter().filter_map(|usage| row(region, usage)).collect();
    let filter = if flags & BY_OWNER == 0 { String::new() } else { filter };
    region.with_services(agent, move |services| Ok(name_owners(services, rows, &filter)), send)
}

fn row(region: &Region, usage: &Usage) -> Option<Row> {
    let (scene, root) = (&region.scene, region.scene.objects().get(usage.slot)?.root());
    let (position, _) = scene.pose_for_scripts(PrimPlace { object: usage.slot, link: 0 });
    let ms_per_frame = usage.ms_per_second / region.simulator.settings.frames_per_second as f32;
    let basic = llsd_map! {
        "TaskLocalID" => Llsd::u32(root.local_id.0), "TaskID" => root.id, "TaskName" => &root.name,
        "LocationX" => position.x, "LocationY" => position.y, "LocationZ" => position.z,
        "Score" => ms_per_frame,
    };
    let extended = llsd_map! {
        "TimeStamp" => Llsd::u32(root.creation_date.cast_unsigned()), "OwnerID" => root.owner,
        "MonoScore" => 0.0f32, "PublicURLs" => 0, "Size" => usage.memory_bytes as f32,
        "ParcelName" => &scene.land().at(position).name,
    };
    Some(Row { owner: root.owner, basic, extended })
}

fn name_owners(services: &Services, mut rows: Vec<Row>, filter: &str) -> Vec<Row> {
    let mut names = HashMap::new();
    rows.retain_mut(|row| {
        let name =
            names.entry(row.owner).or_insert_with(|| match services.accounts.by_id(row.owner) {
                Ok(Some(account)) => account.name.to_string(),
                _ => row.owner.to_string(),
            });
        if let Llsd::Map(basic) = &mut row.basic {
            basic.insert("OwnerName".into(), name.as_str().into());
        }
        name.to_lowercase().contains(filter)
    });
    rows
}
