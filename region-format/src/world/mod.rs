//! The types that a region's content is held and stored as.
//!
//! Snapshots encode these by position: any change to their fields needs a new snapshot version.

mod asset;
mod content;
mod crossing;
mod flags;
mod handover;
mod item;
mod linkset_data;
mod object;
mod parcel;
mod prim;
mod prim_details;
mod settings;
mod shape;
mod terrain;

pub use asset::*;
pub use content::*;
pub use crossing::*;
pub use flags::*;
pub use handover::*;
pub use item::*;
pub use linkset_data::*;
pub use object::*;
pub use parcel::*;
pub use prim::*;
pub use prim_details::*;
pub use settings::*;
pub use shape::*;
pub use terrain::*;

/// An XML element that Heartland does not interpret, kept so that export can give it back.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct UnknownElement {
    /// Its name; in region settings, its path, such as `Estate/AllowDirectTeleport`.
    pub name: String,
    /// The whole element as it stood in the file, tags included. Shared, since a script's state is
    /// large and each edit copies its object.
    pub xml: std::sync::Arc<str>,
}
