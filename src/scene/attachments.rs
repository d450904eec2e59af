//! Objects that avatars wear.
//!
//! A worn object is in the table with the others, placed in the frame of its point. It has no
//! body, and is never stored with the region: its item stays in the wearer's inventory.

use super::{ObjectSlot, Scene};
use glam::{Quat, Vec3};
use region_format::{AgentId, ItemId, LocalId, Object, Prim, PrimFlags, PrimId};
use std::sync::Arc;

/// For each avatar, HUDs included. Viewers have the same limit.
pub const MAX_ATTACHMENTS: usize = 38;
/// A stored offset beyond this, in metres, is a place in some region instead.
const MAX_OFFSET: f32 = 54.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AttachmentPoint(u8);

impl AttachmentPoint {
    const LEFT_HAND: Self = Self(5);

    /// From the chest to the right hind foot, as viewers number them.
    pub fn new(number: u8) -> Option<Self> {
        (1..=55).contains(&number).then_some(Self(number))
    }

    pub fn number(self) -> u8 {
        self.0
    }

    /// On the wearer's screen, where nobody else sees it.
    pub fn is_hud(self) -> bool {
        (31..=38).contains(&self.0)
    }
}

/// Where somebody asks to wear something.
#[derive(Clone, Copy, Debug)]
pub struct Fitting {
    /// With none, where it was last worn.
    pub point: Option<AttachmentPoint>,
    /// What is on that point comes off.
    pub replaces: bool,
}

/// The mark of a worn object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wearing {
    pub wearer: AgentId,
    pub avatar: LocalId,
    pub point: AttachmentPoint,
    pub item: ItemId,
}

/// One of an avatar's attachments.
pub struct Attached {
    pub slot: ObjectSlot,
    pub point: AttachmentPoint,
    pub item: ItemId,
    /// A script put it on, and it is in no inventory. As viewers expect, `item` is its root's id.
    pub is_temporary: bool,
    /// The object as it was when it was put on, or last given to be saved.
    saved: Arc<Object>,
    owed: Owed,
    /// Its scripts have changed it, which is saved only when it comes off.
    has_drifted: bool,
    /// Its name and description as its item last had them from it. Unknown after a journey.
    wording: Option<[String; 2]>,
}

/// What an item lacks even of the object as it was saved.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Owed {
    Nothing,
    /// Its point, or what its scripts have done.
    Asset,
    Everything,
}

/// A worn object that differs from its item, in the form that the item is to hold.
pub struct Alteration {
    pub item: ItemId,
    pub object: Object,
    /// Its name, description, permissions or price are among the changes.
    pub relabelled: bool,
    /// Its scripts may have changed its name or description.
    pub reworded: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CannotWear {
    #[error("Your avatar is not in this region.")]
    NoAvatar,
    #[error("You cannot wear more than {MAX_ATTACHMENTS} attachments.")]
    TooMany,
    #[error("Trees and grass cannot be worn.")]
    Foliage,
    #[error("You can wear only your own objects.")]
    NotYours,
    #[error("An object cannot be worn while somebody sits on it.")]
    SatOn,
    #[error("That object is being worn already.")]
    Worn,
}

impl Scene {
    pub fn attachments(&self, agent: AgentId) -> &[Attached] {
        self.presences.avatar(agent).map_or(&[], |avatar| &avatar.attachments)
    }

    pub fn attachment(&self, agent: AgentId, item: ItemId) -> Option<&Attached> {
        self.attachments(agent).iter().find(|worn| worn.item == item)
    }

    /// The point that the object would go on, and the items that would come off for it.
    pub fn try_on(
        &self,
        agent: AgentId,
        object: &Object,
        fitting: Fitting,
    ) -> Result<(AttachmentPoint, Vec<ItemId>), CannotWear> {
        let worn = &self.presences.avatar(agent).ok_or(CannotWear::NoAvatar)?.attachments;
        if object.prims().iter().any(|prim| prim.shape.is_foliage()) {
            return Err(CannotWear::Foliage);
        }
        let last = last_worn(object.root()).map(|(point, _)| point);
        let point = fitting.point.or(last).unwrap_or(AttachmentPoint::LEFT_HAND);
        let in_the_way = worn.iter().filter(|it| fitting.replaces && it.point == point);
        let in_the_way: Vec<_> = in_the_way.map(|it| it.item).collect();
        if worn.len() - in_the_way.len() >= MAX_ATTACHMENTS {
            return Err(CannotWear::TooMany);
        }
        Ok((point, in_the_way))
    }

    /// Puts on an item's object, under new ids, and gives the changes to what came off for it.
    /// An item that is worn already stays as it is.
    pub fn wear(
        &mut self,
        agent: AgentId,
        item: ItemId,
        mut object: Object,
        fitting: Fitting,
    ) -> Result<Vec<Alteration>, CannotWear> {
        if self.attachment(agent, item).is_some() {
            return Ok(Vec::new());
        }
        let (point, in_the_way) = self.try_on(agent, &object, fitting)?;
        let displaced = in_the_way.into_iter().filter_map(|it| self.take_off(agent, it)).collect();

        self.renumber(&mut object);
        let owed = if fit(object.root_mut(), point) { Owed::Nothing } else { Owed::Asset };
        self.fasten(agent, (item, point), object, owed)?;
        Ok(displaced)
    }

    /// Adds an object that has just left the ground, under the same ids but for the local ones.
    /// With no item, it is temporary.
    pub fn wear_lifted(
        &mut self,
        agent: AgentId,
        (item, point): (Option<ItemId>, Option<AttachmentPoint>),
        mut object: Object,
    ) -> Result<PrimId, CannotWear> {
        if item.is_some_and(|item| self.attachment(agent, item).is_some()) {
            return Err(CannotWear::Worn);
        }
        let (point, _) = self.try_on(agent, &object, Fitting { point, replaces: false })?;
        self.give_local_ids(&mut object);
        fit(object.root_mut(), point);
        let root = object.id();
        self.fasten(agent, (item.unwrap_or(ItemId(root.0)), point), object, Owed::Asset)?;
        Ok(root)
    }

    /// Puts on what someone wore in the last region, under the same ids but for the local ones.
    /// With a nil item, it is temporary.
    pub fn wear_carried(
        &mut self,
        agent: AgentId,
        (item, point): (ItemId, Option<AttachmentPoint>),
        object: &Object,
        unsaved: bool,
    ) -> Result<(), CannotWear> {
        let item = item.non_nil().unwrap_or(ItemId(object.root().id.0));
        if self.attachment(agent, item).is_some() {
            return Err(CannotWear::Worn);
        }
        let (point, _) = self.try_on(agent, object, Fitting { point, replaces: false })?;
        let mut object = object.clone();
        self.give_local_ids(&mut object);
        let owed = if unsaved { Owed::Everything } else { Owed::Nothing };
        self.fasten(agent, (item, point), object, owed)?;
        let worn = self.presences.avatar_mut(agent).and_then(|it| it.attachments.last_mut());
        worn.into_iter().for_each(|worn| worn.wording = None);
        Ok(())
    }

    /// An attachment as it goes to another region, and whether it differs from its item.
    pub fn as_carried(&self, worn: &Attached) -> Option<(Object, bool)> {
        let object = self.objects.get(worn.slot)?;
        Some((remembering(object, worn.point), worn.owed != Owed::Nothing || worn.saved != *object))
    }

    fn fasten(
        &mut self,
        agent: AgentId,
        (item, point): (ItemId, AttachmentPoint),
        mut object: Object,
        owed: Owed,
    ) -> Result<(), CannotWear> {
        object.root_mut().velocity = Vec3::ZERO;
        for prim in object.prims_mut() {
            prim.flags -= PrimFlags::PHYSICS | PrimFlags::TEMPORARY_ON_REZ;
        }
        let object = Arc::new(object);
        let avatar = self.presences.avatar_mut(agent).ok_or(CannotWear::NoAvatar)?;
        let wearing = Wearing { wearer: agent, avatar: avatar.local_id, point, item };
        let slot = self.objects.insert_worn(object.clone(), wearing);
        self.objects.note_rez_time(slot, self.calendar.since_1970());
        let is_temporary = item.0 == object.root().id.0;
        avatar.attachments.push(Attached {
            slot,
            point,
            item,
            is_temporary,
            wording: Some(wording(&object)),
            saved: object,
            owed,
            has_drifted: false,
        });
        avatar.outfit_revision = avatar.outfit_revision.wrapping_add(1);
        Ok(())
    }

    /// Gives what has changed about it, if it was worn and anything has.
    pub fn take_off(&mut self, agent: AgentId, item: ItemId) -> Option<Alteration> {
        let avatar = self.presences.avatar_mut(agent)?;
        let index = avatar.attachments.iter().position(|worn| worn.item == item)?;
        let mut worn = avatar.attachments.remove(index);
        avatar.outfit_revision = avatar.outfit_revision.wrapping_add(1);
        self.held.remove(&worn.slot);
        worn.owe_drift();
        let object = self.objects.remove(worn.slot)?;
        avatar.animations.stop_those_of(&object);
        worn.alteration(&object)
    }

    /// What has changed about their attachments since the last call.
    pub fn take_alterations(&mut self, agent: AgentId) -> Vec<Alteration> {
        let Some(avatar) = self.presences.avatar_mut(agent) else { return Vec::new() };
        let altered = |worn: &mut Attached| worn.alteration(self.objects.get(worn.slot)?);
        avatar.attachments.iter_mut().filter_map(altered).collect()
    }

    /// What scripts have done to their attachments is to be among the next alterations.
    pub fn owe_scripted_changes(&mut self, agent: AgentId) {
        let worn = self.presences.avatar_mut(agent).into_iter().flat_map(|it| &mut it.attachments);
        worn.for_each(Attached::owe_drift);
    }

    /// A script's change is about to make this of the object, which need not be saved for it.
    pub(super) fn let_drift(&mut self, slot: ObjectSlot, next: &Arc<Object>) {
        let (wearing, present) = (self.objects.wearing(slot), self.objects.get(slot));
        let avatar = wearing.and_then(|worn| self.presences.avatar_mut(worn.wearer));
        let worn = avatar.and_then(|it| it.attachments.iter_mut().find(|worn| worn.slot == slot));
        if let Some(worn) = worn.filter(|it| present.is_some_and(|now| Arc::ptr_eq(now, &it.saved)))
        {
            (worn.saved, worn.has_drifted) = (next.clone(), true);
        }
    }

    /// An alteration could not be saved, and is to be given again.
    pub fn mark_unsaved(&mut self, agent: AgentId, item: ItemId) {
        let worn = self.presences.avatar_mut(agent).into_iter().flat_map(|it| &mut it.attachments);
        worn.filter(|worn| worn.item == item).for_each(|worn| worn.owed = Owed::Everything);
    }

    /// Those with an attachment that was put on or edited since the last call.
    pub fn take_altered_wearers(&mut self) -> Vec<AgentId> {
        self.objects.take_altered_wearers()
    }

    /// A worn object as it would be if let go of: in front of its wearer.
    pub fn as_dropped(&self, agent: AgentId, item: ItemId) -> Option<Object> {
        let (avatar, worn) = (self.presences.avatar(agent)?, self.attachment(agent, item)?);
        let mut object = remembering(self.objects.get(worn.slot)?, worn.point);
        let inside = Vec3::splat(self.size().metres() as f32 - 0.5).with_z(f32::MAX);
        let root = object.root_mut();
        let ahead = avatar.position() + avatar.look_at();
        root.position = ahead.min(inside).max(Vec3::new(0.5, 0.5, f32::MIN));
        root.shape.state = 0;
        Some(object)
    }

    fn renumber(&mut self, object: &mut Object) {
        for prim in object.prims_mut() {
            (prim.id, prim.local_id) = (PrimId::random(), self.new_local_id());
        }
    }
}

impl Attached {
    fn owe_drift(&mut self) {
        if self.has_drifted && self.owed == Owed::Nothing {
            self.owed = Owed::Asset;
        }
    }

    fn alteration(&mut self, now: &Arc<Object>) -> Option<Alteration> {
        let saved = std::mem::replace(&mut self.saved, now.clone());
        let owed = std::mem::replace(&mut self.owed, Owed::Nothing);
        if self.is_temporary || owed == Owed::Nothing && saved == *now {
            return None;
        }
        let is_scripted = std::mem::take(&mut self.has_drifted) || now.has_scripts();
        let reworded = self.wording.as_ref().map_or(is_scripted, |old| *old != wording(now));
        if reworded {
            self.wording = Some(wording(now));
        }
        let labels = [saved.root(), now.root()]
            .map(|it| (&it.name, &it.description, it.permissions, &it.sale));
        let relabelled = owed == Owed::Everything || labels[0] != labels[1];
        let object = remembering(now, self.point);
        Some(Alteration { item: self.item, object, relabelled, reworded })
    }
}

fn wording(object: &Object) -> [String; 2] {
    [object.root().name.clone(), object.root().description.clone()]
}

/// Puts a root where it last was on this point, and says whether it has been there.
fn fit(root: &mut Prim, point: AttachmentPoint) -> bool {
    let offset = last_worn(root).filter(|&(last, _)| last == point).map(|(_, offset)| offset);
    (root.position, root.rotation) =
        offset.map_or((Vec3::ZERO, Quat::IDENTITY), |offset| (offset, root.rotation));
    offset.is_some()
}

/// A worn object with its point and offset noted where OpenSimulator notes them.
fn remembering(worn: &Object, point: AttachmentPoint) -> Object {
    let mut object = worn.clone();
    let root = object.root_mut();
    root.shape.state = point.0;
    let extras = root.extras.get_or_insert_default();
    (extras.last_attach_point, extras.attached_position) = (point.0, root.position);
    object
}

/// The point and the offset from it. Older objects have them only as their state and position.
fn last_worn(root: &Prim) -> Option<(AttachmentPoint, Vec3)> {
    let noted = root.extras.as_ref().map(|it| (it.last_attach_point, it.attached_position));
    let mut stated = noted.into_iter().chain([(root.shape.state, root.position)]);
    stated.find_map(|(number, offset)| {
        let offset = if offset.length() <= MAX_OFFSET { offset } else { Vec3::ZERO };
        Some((AttachmentPoint::new(number)?, offset))
    })
}
