//! What objects touch, and what lies along a line, in the scene's own terms.

use super::{ObjectSlot, Objects, Presences, PrimPlace, Scene};
use crate::physics::{AvatarHandle, Piercing, Survey, Target};
use glam::Vec3;
use region_format::{AgentId, LocalId, Object};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Party {
    Land,
    /// By its root.
    Object(LocalId),
    Person(AgentId),
}

/// An attachment's root touches what its wearer does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Contact {
    pub prim: LocalId,
    pub with: Party,
}

/// Whose each body is. It is brought up to date only when it is found wanting.
#[derive(Default)]
pub(super) struct Embodied(FxHashMap<AvatarHandle, AgentId>);

pub struct Contacts<'a> {
    survey: Survey<'a>,
    objects: &'a Objects,
    presences: &'a Presences,
    embodied: &'a mut Embodied,
}

impl Contacts<'_> {
    /// After the last step. Each is there once.
    pub fn of(&mut self, slot: ObjectSlot) -> Vec<Contact> {
        let Some(object) = self.objects.get(slot) else { return Vec::new() };
        let touches = match self.objects.wearing(slot) {
            Some(worn) => {
                let body = self.presences.avatar(worn.wearer).and_then(|it| it.body());
                let touched = body.map_or(Vec::new(), |body| self.survey.of_avatar(body));
                touched.into_iter().map(|other| (object.root().local_id, other)).collect()
            }
            None if detects_volume(object) => self.survey.of_detector(slot.0),
            None => self.survey.of_object(slot.0),
        };
        let named = |(prim, other)| Some(Contact { prim, with: self.party(other)? });
        let mut contacts: Vec<_> = touches.into_iter().filter_map(named).collect();
        contacts.sort_unstable();
        contacts.dedup();
        contacts
    }

    /// What a whole object or a person touches. It may name a thing twice.
    pub fn around(&mut self, party: Party) -> Vec<Party> {
        match party {
            Party::Land => Vec::new(),
            Party::Object(root) => {
                let contacts = self.objects.slot_of(root).map_or(Vec::new(), |slot| self.of(slot));
                contacts.into_iter().map(|contact| contact.with).collect()
            }
            Party::Person(agent) => {
                let body = self.presences.avatar(agent).and_then(|it| it.body());
                let touched = body.map_or(Vec::new(), |body| self.survey.of_avatar(body));
                touched.into_iter().filter_map(|other| self.party(other)).collect()
            }
        }
    }

    /// As [`Survey::work`].
    pub fn work(&self) -> usize {
        self.survey.work
    }

    fn party(&mut self, target: Target) -> Option<Party> {
        match target {
            Target::Terrain => Some(Party::Land),
            Target::Prim(prim) => {
                Some(Party::Object(self.objects.get(self.objects.slot_of(prim)?)?.root().local_id))
            }
            Target::Avatar(body) => {
                if !self.embodied.0.contains_key(&body) {
                    let of = self.presences.roots();
                    self.embodied.0 =
                        of.filter_map(|(who, it)| Some((it.body()?, who.agent))).collect();
                }
                self.embodied.0.get(&body).copied().map(Party::Person)
            }
        }
    }
}

pub fn detects_volume(object: &Object) -> bool {
    object.root().physics.as_ref().is_some_and(|physics| physics.volume_detect)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pierced {
    Land,
    Prim(PrimPlace),
    Person(AgentId),
}

/// What a ray is to take notice of.
pub struct Sought<F> {
    pub land: bool,
    pub people: bool,
    /// Is given the prim's object, whether that is phantom, and the prim.
    pub prims: F,
    /// The shapes that are lacking are to be built for another try, if physics is running.
    pub may_wait: bool,
}

impl Scene {
    pub(super) fn is_stepping(&self) -> bool {
        !self.paused && self.in_force.enabled
    }

    /// `None` while physics stands still.
    pub fn contacts(&mut self) -> Option<Contacts<'_>> {
        let is_stepping = self.is_stepping();
        let Self { physics, objects, presences, embodied, .. } = self;
        is_stepping.then(|| Contacts { survey: physics.survey(), objects, presences, embodied })
    }

    /// What is on the line, in no order, each with the point and the normal at which it is entered.
    pub fn pierce(
        &mut self,
        line: &mut Piercing,
        sought: Sought<impl Fn(&Object, bool, LocalId) -> bool>,
    ) -> Vec<(Pierced, Vec3, Vec3)> {
        let (may_wait, objects) = (sought.may_wait && self.is_stepping(), &self.objects);
        let counts = |key, phantom, prim| {
            objects.get(ObjectSlot(key)).is_some_and(|it| (sought.prims)(it, phantom, prim))
        };
        let mut hits = line.through_prims(&mut self.physics, may_wait, counts);
        hits.extend(sought.land.then(|| line.through_terrain(&self.physics)).flatten());
        let mut found = Vec::new();
        for hit in hits {
            let what = match hit.what {
                Target::Prim(prim) => objects.find_local(prim).map(Pierced::Prim),
                _ => Some(Pierced::Land),
            };
            found.extend(what.map(|what| (what, hit.point, hit.normal)));
        }
        for (person, avatar) in self.presences.roots().take_while(|_| sought.people) {
            let hit = line.through_avatar(avatar.position(), avatar.height);
            found.extend(hit.map(|(point, normal)| (Pierced::Person(person.agent), point, normal)));
        }
        line.work += self.presences.by_slot().len() / 8;
        found
    }
}
