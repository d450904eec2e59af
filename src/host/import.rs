//! Brings an archive into a region's content, and its assets into the grid.

use crate::services::Services;
use anyhow::Result;
use region_format::oar::{self, Mode, Report};
use region_format::{AgentId, RegionContent, RegionId};
use std::cell::{Cell, RefCell};
use std::io::{self, Read};

pub struct Imported {
    /// Not yet saved.
    pub content: RegionContent,
    pub report: Report,
    /// The people in the archive who have no account here.
    pub unknown_owners: usize,
}

/// Stores the assets only if the whole archive is good, and before any region can refer to them.
///
/// What unknown people own goes to the estate owner, or to the nil id until there is one.
pub fn import_oar(
    archive: impl Read,
    mode: Mode,
    region: RegionId,
    mut content: RegionContent,
    services: &Services,
) -> Result<Imported> {
    let estate_owner = services.estates.of_region(region)?.owner.unwrap_or(AgentId::NIL);
    let mut assets = services.assets.batch()?;
    let store = |asset| assets.store(&asset).map(drop).map_err(io::Error::other);
    let archive = oar::read(archive, content.size(), store)?;

    let (unknown_owners, failure) = (Cell::new(0), RefCell::new(Ok(())));
    let report = archive.apply(&mut content, mode, |owner| {
        match services.accounts.by_id(owner) {
            Ok(Some(_)) => return owner,
            Ok(None) => unknown_owners.update(|count| count + usize::from(!owner.is_nil())),
            Err(error) => *failure.borrow_mut() = Err(error),
        }
        estate_owner
    });
    // A failed look-up must not cost anybody their property.
    failure.into_inner()?;
    assets.commit()?;
    Ok(Imported { content, report, unknown_owners: unknown_owners.get() })
}
