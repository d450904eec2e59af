//! Objects that cross a border, and those who ride on them. docs/formats.md gives the steps.

mod receiving;
mod sending;

pub use receiving::{awaits_riders, note_query, receive};
pub use sending::launch;

use crate::scene::Exit;
use crate::services::RegionInfo;
use crate::transfer::offset_between;
use crate::viewer::Region;
use region_format::Ticket;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Shipping {
    outgoing: BTreeMap<Ticket, sending::Outgoing>,
    announced: Vec<receiving::Announced>,
    parked: Vec<receiving::Parked>,
    /// The revision of the neighbours that the scene's exits were made from.
    exits_as_of: u32,
}

impl Shipping {
    pub fn is_idle(&self) -> bool {
        self.outgoing.is_empty() && self.parked.is_empty()
    }
}

pub fn on_frame(region: &mut Region) {
    refresh_exits(region);
    sending::on_frame(region);
    receiving::on_frame(region);
}

fn refresh_exits(Region { travel, scene, local, simulator, .. }: &mut Region) {
    let revision = travel.neighbours.revision();
    if std::mem::replace(&mut travel.shipping.exits_as_of, revision) != revision
        && !simulator.settings.travel.disable_object_transfer
    {
        let exit = |to: &RegionInfo| Exit {
            region: to.id,
            corner: offset_between(to.handle, local.info.handle),
            side: to.size.metres() as f32,
        };
        scene.set_exits(travel.neighbours.known().into_iter().flatten().map(exit).collect());
    }
}
