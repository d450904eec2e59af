//! HTTP out and in, and messages between objects.

pub mod destinations;
mod fetching;
mod mail;
mod messages;
mod requests;
pub mod serving;
mod urls;

use super::{Acting, Library};
use region_format::RegionId;

/// Every request from a script has it, and a grid's private routes refuse what does.
pub const SHARD_HEADER: &str = "X-SecondLife-Shard";

/// What must outlast a region's sleep, or is shared by all regions. None of it is stored.
#[derive(Default)]
pub struct Outside {
    fetches: fetching::Fetches,
    urls: urls::Directory,
    mail: mail::PostOffice,
}

impl Outside {
    pub fn is_idle(&self) -> bool {
        self.fetches.is_idle()
    }

    pub fn forget_region(&self, region: RegionId) {
        self.urls.close_region(region);
    }
}

pub(super) fn register(library: &mut Library) {
    mail::register(library);
    messages::register(library);
    requests::register(library);
    serving::register(library);
    urls::register(library);
}

fn region_and_corner(me: &Acting) -> String {
    let info = &me.region.local.info;
    let (x, y) = info.handle.metres();
    format!("{} ({x}, {y})", info.name)
}

/// The headers that say which prim a request or an answer is from.
fn identity(me: &Acting) -> [(&'static str, String); 8] {
    let tuple = |parts: &[f32]| {
        format!("({})", Vec::from_iter(parts.iter().map(|part| format!("{part:.6}"))).join(", "))
    };
    let (prim, scene) = (me.prim(), &me.region.scene);
    let (position, rotation) = scene.pose_for_scripts(me.place);
    let velocity = scene.objects().table().motion(me.place.object).map(|motion| motion.velocity);
    [
        (SHARD_HEADER, "OpenSim".into()),
        ("X-SecondLife-Object-Name", prim.name.clone()),
        ("X-SecondLife-Object-Key", prim.id.to_string()),
        ("X-SecondLife-Region", region_and_corner(me)),
        ("X-SecondLife-Local-Position", tuple(&position.to_array())),
        ("X-SecondLife-Local-Velocity", tuple(&velocity.unwrap_or_default().to_array())),
        ("X-SecondLife-Local-Rotation", tuple(&rotation.to_array())),
        ("X-SecondLife-Owner-Key", prim.owner.to_string()),
    ]
}
