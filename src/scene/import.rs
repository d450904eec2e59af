//! Taking in an archive's content, or new ground, while people are here.

use super::Scene;
use super::avatar::Posture;
use region_format::{Object, Parcel, RegionSettings, Terrain};

/// What is `None` stays as it is.
#[derive(Default)]
pub struct Delivery {
    pub settings: Option<RegionSettings>,
    /// Of the region's size.
    pub terrain: Option<Terrain>,
    pub parcels: Option<Vec<Parcel>>,
    pub objects: Vec<Object>,
    /// The region's own objects go, but for what is worn or is crossing a border.
    pub replaces_objects: bool,
}

impl Scene {
    /// All in one turn, so that the journal has all of it or none.
    pub fn take_delivery(&mut self, delivery: Delivery) {
        let Delivery { settings, terrain, parcels, objects, replaces_objects } = delivery;
        if replaces_objects {
            let slots: Vec<_> = self.objects.table().iter().map(|(slot, _)| slot).collect();
            slots.into_iter().for_each(|slot| _ = self.remove_object(slot));
        }
        settings.into_iter().for_each(|settings| self.set_settings(settings));
        parcels.into_iter().for_each(|parcels| self.set_parcels(parcels));
        objects.into_iter().for_each(|object| _ = self.receive_object(object));
        if let Some(terrain) = terrain {
            self.set_terrain(terrain);
            // They have no body that would follow the ground.
            let sitters = self.presences.roots();
            let sitters = sitters.filter(|(_, avatar)| matches!(avatar.posture, Posture::OnGround));
            for agent in sitters.map(|(person, _)| person.agent).collect::<Vec<_>>() {
                self.stand_up(agent);
            }
        }
        self.unseat_the_seatless();
    }
}
