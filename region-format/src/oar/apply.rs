//! Puts an archive's content into a region.

use super::{Archive, land};
use crate::warnings::{Warnings, quoted};
use crate::{AgentId, LocalId, Object, Parcel, ParcelId, Prim, PrimId, RegionContent, RegionSize};
use glam::Vec3;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use uuid::Uuid;

/// The heights between which OpenSimulator keeps objects.
const LOWEST: f32 = -100.0;
const HIGHEST: f32 = 50_000.0;
/// How far inside the edge an object from outside is put.
const EDGE_MARGIN: f32 = 0.5;
/// An import that would pass this numbers the region afresh, to leave room for what comes after.
const MAX_LOCAL_ID: u32 = u32::MAX / 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Replaces all objects, and whichever of terrain, parcels and settings the archive has.
    Replace,
    /// Adds the objects and changes nothing else.
    Merge,
}

/// What came from an archive.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    pub objects: usize,
    pub prims: usize,
    pub parcels: usize,
    pub assets: usize,
    /// Objects that lay outside the region. The warnings name them.
    pub moved_inside: usize,
    /// From both reading and applying, fit to print.
    pub warnings: Vec<String>,
}

impl Archive {
    /// Moves every object.
    pub fn displace(&mut self, by: Vec3) {
        self.objects.iter_mut().for_each(|object| object.root_mut().position += by);
    }

    /// What shares an id with something in another region will get a new one: a viewer that saw
    /// one id in two regions would take them for one prim.
    pub fn avoid_ids_of(&mut self, other: &RegionContent) {
        let theirs: HashSet<_> =
            ids(other.objects.iter().map(|it| &**it), &other.parcels).collect();
        self.taken.extend(ids(&self.objects, &self.parcels).filter(|id| theirs.contains(id)));
    }

    /// `owners` gives the owner here for an owner in the archive, and is asked once for each. Land
    /// that the archive does not cover goes to its answer for the nil id.
    pub fn apply(
        mut self,
        content: &mut RegionContent,
        mode: Mode,
        owners: impl Fn(AgentId) -> AgentId,
    ) -> Report {
        let mut answers = HashMap::new();
        let mut owner_of = |owner| *answers.entry(owner).or_insert_with(|| owners(owner));
        let mut report = Report {
            objects: self.objects.len(),
            prims: self.objects.iter().map(|object| object.prims().len()).sum(),
            assets: self.assets,
            ..Report::default()
        };
        let last_id = last_local_id(content);

        // The object that the settings in force will name as their telehub.
        let mut telehub = None;
        if mode == Mode::Replace {
            report.parcels = self.parcels.len();
            self.replace_land(content, &mut owner_of);
            content.objects.clear();
            telehub = content.settings.telehub.take();
        }

        let first_new = content.objects.len();
        for mut object in self.objects {
            let is_telehub = telehub.take_if(|id| *id == object.id()).is_some();
            let moved = bring_inside(&mut object, content.size(), &mut self.warnings);
            report.moved_inside += usize::from(moved);
            for prim in object.prims_mut() {
                if mode == Mode::Merge || !claim(&mut self.taken, prim.id.0) {
                    prim.id = PrimId::random();
                }
                adopt(prim, &mut owner_of);
            }
            if is_telehub {
                content.settings.telehub = Some(object.id());
            }
            content.objects.push(Arc::new(object));
        }
        if let Some(missing) = telehub {
            content.settings.spawn_points.clear();
            self.warnings.add(format_args!("the telehub {missing} is not in the archive: unset"));
        }

        if u64::from(last_id) + report.prims as u64 <= u64::from(MAX_LOCAL_ID) {
            number(&mut content.objects[first_new..], last_id);
        } else {
            number(&mut content.objects, 0);
        }
        Report { warnings: self.warnings.into_lines(), ..report }
    }

    fn replace_land(
        &mut self,
        content: &mut RegionContent,
        owner_of: &mut impl FnMut(AgentId) -> AgentId,
    ) {
        if let Some(settings) = self.settings.take() {
            content.settings = settings;
        }
        if let Some(heights) = self.terrain.take() {
            content.terrain = heights.laid_over(&content.terrain);
        }
        if !self.parcels.is_empty() {
            let mut parcels = std::mem::take(&mut self.parcels);
            for parcel in &mut parcels {
                if !claim(&mut self.taken, parcel.id.0) {
                    parcel.id = ParcelId::random();
                }
                let owner = owner_of(parcel.owner);
                parcel.group_owned &= owner == parcel.owner;
                parcel.owner = owner;
            }
            let estate_owner = owner_of(AgentId::NIL);
            content.parcels =
                land::divide(parcels, content.size(), estate_owner, &mut self.warnings);
        }
    }
}

fn ids<'a>(
    objects: impl IntoIterator<Item = &'a Object>,
    parcels: &'a [Parcel],
) -> impl Iterator<Item = Uuid> {
    let prims = objects.into_iter().flat_map(Object::prims).map(|prim| prim.id.0);
    prims.chain(parcels.iter().map(|parcel| parcel.id.0))
}

/// Whether the id was free.
fn claim(taken: &mut HashSet<Uuid>, id: Uuid) -> bool {
    !id.is_nil() && taken.insert(id)
}

fn adopt(prim: &mut Prim, owner_of: &mut impl FnMut(AgentId) -> AgentId) {
    prim.owner = owner_of(prim.owner);
    if !prim.last_owner.is_nil() {
        prim.last_owner = owner_of(prim.last_owner);
    }
    for item in &mut prim.inventory {
        item.owner = owner_of(item.owner);
    }
}

/// Whether the object had to move.
fn bring_inside(object: &mut Object, size: RegionSize, warnings: &mut Warnings) -> bool {
    let side = size.metres() as f32;
    let inside = |at: f32| {
        if (0.0..side).contains(&at) { at } else { at.clamp(EDGE_MARGIN, side - EDGE_MARGIN) }
    };
    let root = object.root_mut();
    let from = root.position;
    let to = Vec3::new(inside(from.x), inside(from.y), from.z.clamp(LOWEST, HIGHEST));
    if to != from {
        (root.position, root.velocity) = (to, Vec3::ZERO);
        let name = quoted(&root.name);
        warnings.add(format_args!("{name} was outside the region at {from}, and is now at {to}"));
    }
    to != from
}

fn last_local_id(content: &RegionContent) -> u32 {
    let prims = content.objects.iter().flat_map(|object| object.prims());
    prims.map(|prim| prim.local_id.0).max().unwrap_or(0)
}

fn number(objects: &mut [Arc<Object>], after: u32) {
    let prims = objects.iter_mut().flat_map(|object| Arc::make_mut(object).prims_mut());
    for (prim, id) in prims.zip(after + 1..) {
        prim.local_id = LocalId(id);
    }
}
