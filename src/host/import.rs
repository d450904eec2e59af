//! Brings an archive into regions' content, and its assets into the grid.

use super::config::RegionConfig;
use crate::services::Services;
use anyhow::{Context, Result};
use glam::Vec3;
use region_format::oar::{self, Mode, Offset, Report};
use region_format::{AgentId, RegionContent};
use std::cell::{Cell, RefCell};
use std::io::{self, Read};

pub struct Import<'a> {
    pub services: &'a Services,
    /// All of the world's.
    pub regions: &'a [RegionConfig],
    /// Takes the archive's first region. The others go to the same places beside it.
    pub first: &'a RegionConfig,
    pub mode: Mode,
    pub displacement: Vec3,
}

pub struct Imported<'a> {
    pub region: &'a RegionConfig,
    /// Not yet saved.
    pub content: RegionContent,
    pub report: Report,
    /// The people in the archive who have no account here.
    pub unknown_owners: usize,
}

impl<'a> Import<'a> {
    /// Stores the assets only if the whole archive is good, and before any region can refer to them.
    ///
    /// `starting` gives the content of a region that is to change, and `other` that of one which
    /// is not. What unknown people own goes to the estate owner, or to the nil id until there is one.
    pub fn run(
        &self,
        archive: impl Read,
        starting: impl Fn(&RegionConfig) -> Result<RegionContent>,
        other: impl Fn(&RegionConfig) -> Option<RegionContent>,
    ) -> Result<Vec<Imported<'a>>> {
        let mut assets = self.services.assets.batch()?;
        let store = |asset| assets.store(&asset).map(drop).map_err(io::Error::other);
        let mut archives = oar::read_regions(archive, |at| Some(self.region_at(at)?.size), store)?;
        let targets: Option<Vec<_>> = archives.iter().map(|it| self.region_at(it.offset)).collect();
        let targets = targets.context("a region of the archive has no place")?;

        if self.mode == Mode::Replace {
            let others = self.regions.iter().filter(|it| targets.iter().all(|to| to.id != it.id));
            for content in others.filter_map(other) {
                archives.iter_mut().for_each(|archive| archive.avoid_ids_of(&content));
            }
        }
        let mut imported: Vec<Imported<'a>> = Vec::new();
        for (mut archive, region) in archives.into_iter().zip(targets) {
            imported.iter().for_each(|done| archive.avoid_ids_of(&done.content));
            archive.displace(self.displacement);
            imported.push(self.apply(archive, region, starting(region)?)?);
        }
        assets.commit()?;
        Ok(imported)
    }

    fn region_at(&self, [east, north]: Offset) -> Option<&'a RegionConfig> {
        let [x, y] = self.first.location();
        let location = [x.checked_add_signed(east)?, y.checked_add_signed(north)?];
        self.regions.iter().find(|region| region.location() == location)
    }

    fn apply(
        &self,
        archive: oar::Archive,
        region: &'a RegionConfig,
        mut content: RegionContent,
    ) -> Result<Imported<'a>> {
        let estate_owner =
            self.services.estates.of_region(region.id)?.owner.unwrap_or(AgentId::NIL);
        let (unknown_owners, failure) = (Cell::new(0), RefCell::new(Ok(())));
        let report = archive.apply(&mut content, self.mode, |owner| {
            match self.services.accounts.by_id(owner) {
                Ok(Some(_)) => return owner,
                Ok(None) => unknown_owners.update(|count| count + usize::from(!owner.is_nil())),
                Err(error) => *failure.borrow_mut() = Err(error),
            }
            estate_owner
        });
        // A failed look-up must not cost anybody their property.
        failure.into_inner()?;
        Ok(Imported { region, content, report, unknown_owners: unknown_owners.get() })
    }
}
