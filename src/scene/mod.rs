//! A region's state and rules. Only the region's heartbeat changes it, so nothing here locks.

pub mod allowance;
mod animations;
mod appearance;
mod attachments;
mod autopilot;
mod avatar;
mod bodies;
mod border;
pub mod building;
mod calendar;
mod contacts;
mod contents;
mod estate;
mod handovers;
mod import;
pub mod land;
pub mod locomotion;
pub mod motion;
mod npc;
mod objects;
mod people;
mod permissions;
mod presence;
mod receipts;
mod seats;
mod slots;
mod standing;
mod telehub;
pub mod terraform;
mod travel;
mod vehicles;
mod view;

pub use animations::{Animations, MAX_ANIMATIONS, Playing, TooManyAnimations};
pub use appearance::Look;
pub use attachments::{Alteration, Attached, AttachmentPoint, CannotWear, Fitting};
pub use attachments::{MAX_ATTACHMENTS, Wearing};
pub use avatar::{Activity, Avatar};
pub use bodies::{BadEdit, PhysicsSwitches, is_physical};
pub use border::{Exit, Outbound};
pub use contacts::{Contact, Contacts, Party, Pierced, Sought, detects_volume};
pub use contents::MAX_CONTENTS;
pub use estate::{EstateList, ListError};
pub use import::Delivery;
pub use land::Land;
pub use npc::{DormantNpc, MAX_NPCS, Manner, NewNpc, Npc};
pub use objects::{Edit, ObjectSlot, ObjectTable, Objects, PrimPlace};
pub use permissions::{Barrier, Exclusion, ObjectRights, ObjectTerms, Officer};
pub use permissions::{ContentRights, NoSale, Taking, Ware, changes_hands, folded_permissions};
pub use permissions::{NoEntry, Right, Whose, endangers_scripts};
pub use permissions::{for_next_owner, for_next_owner_of_object, may_read_own, narrowed};
pub use permissions::{item_changes_hands, may_give, returnee, sale_of};
pub use permissions::{share_out_permissions, take_on_permissions};
pub use presence::{Presence, Presences, Role};
pub use receipts::MAX_RECEIPTS;
pub use seats::{CannotSit, Seat, Sitting, target_of};
pub use slots::{LIGHT_GRAIN, PARALLEL_GRAIN, Slots};
pub use standing::{GOD_LEVEL, GroupMembership, GroupPowers, Standing};
pub use telehub::Telehub;
pub use view::{Revision, SceneView};

use crate::physics::World;
use region_format::{
    AgentId, Estate, LocalId, Object, Parcel, RegionContent, RegionSettings, RegionSize, Terrain,
};
use rustc_hash::FxHashSet;
use std::io;
use std::sync::Arc;

pub struct Scene {
    pub presences: Presences,
    estate: Estate,
    settings: Arc<RegionSettings>,
    terrain: Terrain,
    land: Land,
    /// The region file's `MaxPrims`.
    pub stated_max_prims: Option<u32>,
    pub size_limits: building::SizeLimits,
    workshop: building::Workshop,
    tally: land::Tally,
    expulsions: Vec<land::Expulsion>,
    calendar: calendar::Calendar,
    objects: Objects,
    embodied: contacts::Embodied,
    handovers: Arc<region_format::Handovers>,
    crossings: Arc<region_format::Crossings>,
    receipts_swept_at: i64,
    border: border::Border,
    revision: Revision,
    last_local_id: u32,
    /// Objects that stay still even if they are physical.
    held: FxHashSet<ObjectSlot>,
    motions: motion::Motions,
    switches: PhysicsSwitches,
    /// The switches, less what the region's settings turn off.
    in_force: PhysicsSwitches,
    paused: bool,
    /// Last, so that it is dropped after everything that refers to it.
    physics: World,
}

impl Scene {
    /// Land and objects that have no owner go to the estate's.
    pub fn new(content: RegionContent, estate: Estate) -> io::Result<Self> {
        let estate_owner = estate.owner.unwrap_or_default();
        let RegionContent { settings, terrain, mut parcels, objects, handovers, crossings } =
            content;
        for parcel in parcels.iter_mut().filter(|parcel| parcel.owner.is_nil()) {
            parcel.owner = estate_owner;
        }
        let mut scene = Self {
            presences: Presences::default(),
            estate,
            settings: Arc::new(settings),
            land: Land::new(terrain.size(), parcels),
            stated_max_prims: None,
            size_limits: building::SizeLimits::default(),
            workshop: building::Workshop::default(),
            tally: land::Tally::default(),
            expulsions: Vec::new(),
            calendar: calendar::Calendar::today(),
            objects: Objects::default(),
            embodied: contacts::Embodied::default(),
            handovers: Arc::new(handovers),
            crossings: Arc::new(crossings),
            receipts_swept_at: 0,
            border: border::Border::default(),
            revision: Revision::default(),
            last_local_id: 0,
            held: FxHashSet::default(),
            motions: motion::Motions::default(),
            switches: PhysicsSwitches::default(),
            in_force: PhysicsSwitches::default(),
            paused: false,
            physics: World::new(terrain.clone())?,
            terrain,
        };
        scene.apply_switches();
        for mut object in objects {
            if object.root().owner.is_nil() {
                adopt(Arc::make_mut(&mut object), estate_owner);
            }
            scene.add_object(object);
        }
        scene.resume_departures();
        scene.revision = Revision::default();
        Ok(scene)
    }

    pub fn size(&self) -> RegionSize {
        self.terrain.size()
    }

    pub fn estate(&self) -> &Estate {
        &self.estate
    }

    pub fn set_estate(&mut self, estate: Estate) {
        self.estate = estate;
    }

    pub fn estate_owner(&self) -> AgentId {
        self.estate.owner.unwrap_or_default()
    }

    pub fn settings(&self) -> &RegionSettings {
        &self.settings
    }

    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    pub fn land(&self) -> &Land {
        &self.land
    }

    pub fn set_settings(&mut self, settings: RegionSettings) {
        self.settings = Arc::new(settings);
        self.apply_switches();
        self.revision.0 += 1;
    }

    pub fn set_parcels(&mut self, parcels: Vec<Parcel>) {
        let land = self.land.succeeded_by(self.size(), parcels);
        if !land.has_borders_of(&self.land) {
            for (slot, _) in self.objects.table().iter() {
                self.tally.recount(&land, &self.objects, slot);
            }
        }
        self.land = land;
        self.revision.0 += 1;
    }

    pub fn objects(&self) -> &Objects {
        &self.objects
    }

    /// By the region's own clock.
    pub fn since_1970(&self) -> std::time::Duration {
        self.calendar.since_1970()
    }

    pub fn revision(&self) -> Revision {
        self.revision
    }

    pub fn view(&self) -> SceneView {
        SceneView {
            revision: self.revision,
            settings: self.settings.clone(),
            terrain: self.terrain.clone(),
            land: self.land.clone(),
            objects: self.objects.table().clone(),
            handovers: self.handovers.clone(),
            crossings: self.crossings.clone(),
        }
    }

    /// An id that no prim or avatar here has had since the region was loaded.
    pub fn new_local_id(&mut self) -> LocalId {
        loop {
            self.last_local_id = self.last_local_id.checked_add(1).unwrap_or(1);
            let id = LocalId(self.last_local_id);
            if self.objects.slot_of(id).is_none() {
                return id;
            }
        }
    }
}

fn adopt(object: &mut Object, owner: AgentId) {
    for prim in object.prims_mut() {
        prim.owner = owner;
        prim.inventory.iter_mut().for_each(|item| item.owner = owner);
    }
}
