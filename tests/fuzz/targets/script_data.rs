//! The target for what OpenSimulator's scripts leave in objects and notecards.

use super::text;
use heartland::host::opensim::decode_prim;
use heartland::physics::vehicle::{limited, of_kind};
use heartland::protocol::texture_entry::{Property, TextureEntry};
use heartland::protocol::{media, object_animations};
use heartland::scene::motion::imported;
use heartland::viewer::Outfit;
use region_format::xml::Vehicle;
use region_format::{LinksetData, Prim};

const HAS_MEDIA: u8 = 1;

/// A kind's number, then keyframes, linkset data, a vehicle, faces' media, a prim's animations or
/// an appearance notecard. What can be written back must then be read again.
pub fn script_data(input: &[u8]) -> bool {
    let Some((&kind, data)) = input.split_first() else { return false };
    let holding = |column| decode_prim(&[(column, data)]);
    match kind % 6 {
        0 => imported::read(&holding("keyframemotion")).is_some(),
        1 => {
            let mut object = holding("lnkstbindata");
            let read = LinksetData::of(&object);
            read.put_in(&mut object);
            assert!(LinksetData::of(&object).names().eq(read.names()));
            read.used() > 0
        }
        2 => {
            let mut root = holding("vehicle").root().clone();
            let vehicle = Vehicle::of(&root, of_kind).map(limited);
            Vehicle::store(vehicle.as_ref(), &mut root);
            assert_eq!(Vehicle::of(&root, of_kind).is_some(), vehicle.is_some());
            vehicle.is_some()
        }
        3 => {
            let mut faces = TextureEntry::plain(Prim::PLYWOOD);
            faces.set(Property::Mapping, None, &[HAS_MEDIA]);
            let root = Prim { texture_entry: faces.to_bytes(), ..holding("media").root().clone() };
            let entries = media::entries(&root);
            entries
                .iter()
                .filter_map(media::tidied)
                .for_each(|it| _ = media::admits(&it, "http://a/"));
            !entries.is_empty()
        }
        4 => {
            let mut root = holding("name").root().clone();
            root.extras.get_or_insert_default().animations = data.into();
            object_animations::Playlist::of(&root).put_in(&mut root);
            object_animations::message(&root);
            object_animations::has_played(&root)
        }
        _ => Outfit::read(&text(data)).is_ok(),
    }
}
