//! A prim's contents, as the text file that a viewer fetches.

use super::holder;
use crate::protocol::messages::{ReplyTaskInventory, reply_task_inventory};
use crate::viewer::topics::inventory::asset_type_name;
use crate::viewer::{Handled, Region};
use region_format::{AgentId, AssetId, InventoryType, PrimId, TaskItem};
use uuid::Uuid;

/// Viewers stop reading the file at a line of 255 bytes.
const TEXT_BYTES: usize = 240;

/// Brings a viewer's list up to date, after a change or in place of a refused one.
pub fn after(region: &mut Region, agent: AgentId, prim: PrimId, change: Handled) -> Handled {
    change.and(send(region, agent, prim))
}

/// Anybody may see what is inside, as a buyer must, but not which assets it is made of.
pub fn send(region: &mut Region, agent: AgentId, task_id: PrimId) -> Handled {
    let Ok((object, prim)) = holder(&region.scene, task_id) else { return Ok(()) };
    let (serial, mut filename) = (prim.inventory_serial as i16, String::new());
    if !prim.inventory.is_empty() {
        let rights = region.scene.rights_over_contents(agent, object);
        let mut file = format!(
            "\tinv_object\t0\n\t{{\n\t\tobj_id\t{task_id}\n\t\tparent_id\t{}\n\
             \t\ttype\tcategory\n\t\tname\tContents|\n\t}}\n",
            Uuid::nil()
        );
        for item in &prim.inventory {
            let is_shown = rights(item).may_read || item.owner == agent;
            file += &entry(task_id, item, if is_shown { item.asset } else { AssetId::NIL });
        }
        filename = format!("inventory_{}.tmp", Uuid::new_v4());
        region.offer_file(agent, &filename, file.into_bytes())?;
    }
    let inventory_data = reply_task_inventory::InventoryData { task_id, serial, filename };
    region.viewers.send(agent, &ReplyTaskInventory { inventory_data });
    Ok(())
}

fn entry(prim: PrimId, item: &TaskItem, asset: AssetId) -> String {
    let TaskItem { id, creator, owner, last_owner, group, flags, creation_date, .. } = item;
    let masks = item.permissions;
    let [base, own, shared, everyone, next] =
        [masks.base, masks.owner, masks.group, masks.everyone, masks.next_owner]
            .map(|it| it.bits());
    let is_deeded = !group.is_nil() && group.0 == owner.0;
    let (owner, is_deeded) = if is_deeded { (AgentId::NIL, 1) } else { (*owner, 0) };
    let kind = asset_type_name(item.asset_type).unwrap_or("unknown");
    let use_of = match item.inventory_type {
        InventoryType::LSL => "script",
        InventoryType::SNAPSHOT => "snapshot",
        InventoryType::ATTACHMENT => "attach",
        InventoryType::WEARABLE => "wearable",
        InventoryType::ANIMATION => "animation",
        _ => kind,
    };
    let (name, description) = (line(&item.name), line(&item.description));
    format!(
        "\tinv_item\t0\n\t{{\n\t\titem_id\t{id}\n\t\tparent_id\t{prim}\n\
         \tpermissions 0\n\t{{\n\t\tbase_mask\t{base:08x}\n\t\towner_mask\t{own:08x}\n\
         \t\tgroup_mask\t{shared:08x}\n\t\teveryone_mask\t{everyone:08x}\n\
         \t\tnext_owner_mask\t{next:08x}\n\t\tcreator_id\t{creator}\n\t\towner_id\t{owner}\n\
         \t\tlast_owner_id\t{last_owner}\n\t\tgroup_id\t{group}\n\
         \t\tgroup_owned\t{is_deeded}\n\t}}\n\
         \t\tasset_id\t{asset}\n\t\ttype\t{kind}\n\t\tinv_type\t{use_of}\n\t\tflags\t{flags:08x}\n\
         \tsale_info\t0\n\t{{\n\t\tsale_type\tnot\n\t\tsale_price\t0\n\t}}\n\
         \t\tname\t{name}|\n\t\tdesc\t{description}|\n\t\tcreation_date\t{creation_date}\n\t}}\n"
    )
}

/// The format has no escapes.
fn line(text: &str) -> String {
    text[..text.floor_char_boundary(TEXT_BYTES)].replace(|c: char| c == '|' || c.is_control(), " ")
}
