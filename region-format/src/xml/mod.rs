//! OpenSimulator's XML for objects (XML2), parcels and region settings.
//!
//! Each record is one `record!` table of element names and the fields that they stand for.

mod asset;
pub(crate) mod extra_params;
mod inventory_item;
mod land;
mod object;
mod part;
mod shape;
#[cfg(test)]
mod tests;
mod travelling;
mod tree;
mod value;
mod vehicle;
mod writer;

pub use asset::{bounds, read_asset, write_asset};
pub(crate) use inventory_item::inventory_item;
pub(crate) use inventory_item::write_inventory_item;
pub(crate) use land::{parcel, settings};
pub(crate) use land::{write_parcel, write_settings};
pub use object::write_object;
pub(crate) use object::{checked, object};
pub use travelling::{forget_foreign_states, read_travelling, stopped_elsewhere, write_travelling};
pub(crate) use tree::{Element, with_root};
pub(crate) use value::Notes;
pub use value::triple;
pub use vehicle::{Effect, Motor, Vehicle, force_mouselook, forces_mouselook};

use crate::Object;
use crate::warnings::Warnings;
use writer::{Dialect, Writer};

#[derive(Debug, thiserror::Error)]
pub enum XmlError {
    #[error("bad XML near byte {at}: {cause:?}")]
    Malformed { at: u64, cause: String },
    #[error("it is not a {0} document")]
    WrongRoot(&'static str),
    #[error("the object has no prims")]
    NoPrims,
    #[error("the object has more than {0} prims")]
    TooManyPrims(usize),
    #[error("the XML is nested more than {} deep", tree::MAX_DEPTH)]
    TooDeep,
    #[error("the XML has more than {} elements", tree::MAX_ELEMENTS)]
    TooManyElements,
}

/// Reads one linkset, with a warning for each value that had to be replaced.
pub fn read_object(xml: &[u8]) -> Result<(Object, Vec<String>), XmlError> {
    let mut warnings = Warnings::default();
    let object = object(xml, &mut Notes { source: "object", warnings: &mut warnings })?;
    Ok((object, warnings.into_lines()))
}
