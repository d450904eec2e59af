//! The reply to a login that succeeded.

use super::destination::Destination;
use crate::protocol::llsd::{Llsd, llsd_map};
use crate::services::{
    Arrival, Folder, FolderType, Friend, Item, LIBRARY_OWNER, LIBRARY_ROOT, MAX_GROUPS, NewAgent,
    RegionInfo,
};
use crate::viewer::grid_info::GridInfo;

pub struct Inventory<'a> {
    pub folders: Vec<Folder>,
    /// The active ones.
    pub gestures: Vec<Item>,
    pub library: &'a [Folder],
}

pub fn welcome(
    grid: &GridInfo,
    region: &RegionInfo,
    agent: &NewAgent,
    home: &Destination,
    Inventory { folders, gestures, library }: &Inventory,
    friends: &[Friend],
) -> Llsd {
    let (x, y) = region.handle.metres();
    let size = region.size.metres().cast_signed();
    let roots = folders.iter().filter(|folder| folder.parent.is_none());
    let root = roots.filter(|folder| folder.kind == FolderType::ROOT).take(1);
    let now = crate::services::unix_time();
    // XML-RPC has only signed 32-bit integers. Viewers turn these back into unsigned ones.
    llsd_map! {
        "login" => "true",
        "message" => format!("Welcome to {}.", grid.name),
        "seconds_since_epoch" => now as i32,

        "agent_id" => agent.id,
        "first_name" => agent.name.first(),
        "last_name" => agent.name.last(),
        "session_id" => agent.session,
        "secure_session_id" => agent.secure_session,
        "circuit_code" => agent.circuit_code.0.cast_signed(),
        "agent_access" => "M",
        "agent_access_max" => "A",
        "max-agent-groups" => MAX_GROUPS as i32,
        // Told of a first login, a viewer ignores the outfit that it is given and invents one.
        "login-flags" => [llsd_map! {
            "ever_logged_in" => "Y",
            "gendered" => "Y",
            "daylight_savings" => "N",
            "stipend_since_login" => "N",
        }],

        "sim_ip" => region.udp.ip().to_string(),
        "sim_port" => region.udp.port(),
        "seed_capability" => agent.caps_path.seed_url(&region.server_uri),
        "region_x" => x.cast_signed(),
        "region_y" => y.cast_signed(),
        "region_size_x" => size,
        "region_size_y" => size,
        "start_location" => start_location(agent.arrival),
        "look_at" => Llsd::from(agent.look_at).to_notation(),
        "home" => home_notation(home),
        // Without it a viewer shows Second Life's map.
        "map-server-url" => &grid.login_uri,

        "inventory-root" => Llsd::from_iter(root.map(|root| llsd_map! { "folder_id" => root.id })),
        "inventory-skeleton" => Llsd::from_iter(folders.iter().map(folder)),
        "inventory-lib-root" => [llsd_map! { "folder_id" => LIBRARY_ROOT }],
        "inventory-lib-owner" => [llsd_map! { "agent_id" => LIBRARY_OWNER }],
        "inventory-skel-lib" => Llsd::from_iter(library.iter().map(folder)),
        "buddy-list" => Llsd::from_iter(friends.iter().map(buddy)),
        "gestures" => Llsd::from_iter(gestures.iter().map(gesture)),
    }
}

/// A viewer that gets another word than it asked for tells the person of the detour.
fn start_location(arrival: Arrival) -> &'static str {
    match arrival {
        Arrival::Last => "last",
        Arrival::Home => "home",
        Arrival::Chosen | Arrival::Invited => "url",
        Arrival::Default => "safe",
    }
}

fn home_notation(home: &Destination) -> String {
    let (x, y) = home.region.handle.metres();
    let home = llsd_map! {
        "region_handle" => Llsd::from_iter([x, y].map(f64::from)),
        "position" => home.position,
        "look_at" => home.look_at,
    };
    home.to_notation()
}

fn buddy(friend: &Friend) -> Llsd {
    llsd_map! {
        "buddy_id" => friend.id,
        "buddy_rights_given" => friend.given.bits(),
        "buddy_rights_has" => friend.held.bits(),
    }
}

fn gesture(item: &Item) -> Llsd {
    llsd_map! { "item_id" => item.id, "asset_id" => item.asset }
}

fn folder(folder: &Folder) -> Llsd {
    llsd_map! {
        "folder_id" => folder.id,
        "parent_id" => folder.parent.unwrap_or_default(),
        "name" => &folder.name,
        "type_default" => folder.kind.0,
        "version" => folder.version,
    }
}
