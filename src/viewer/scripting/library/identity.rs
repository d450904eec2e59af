//! The names, keys and owners of a script's prim and of what else is in the region.

use super::{Arguments, Library, Reading};
use region_format::{AgentId, GroupId, PermissionMask, Permissions, Prim, PrimId};
use uuid::Uuid;

/// As much as a viewer lets people type.
pub const MAX_NAME_BYTES: usize = 63;
pub const MAX_DESCRIPTION_BYTES: usize = 127;

pub(super) fn register(library: &mut Library) {
    library.read("llGetKey", |me, _| me.prim().id);
    library.read("llGetOwner", |me, _| me.prim().owner);
    library.read("llGetCreator", |me, _| me.prim().creator);
    library.read("llGetObjectName", |me, _| me.prim().name.clone());
    library.read("llGetObjectDesc", |me, _| me.prim().description.clone());
    library.act("llSetObjectName", |me, given| {
        me.edit(|prim| prim.name = given.short_text(0, MAX_NAME_BYTES).into());
    });
    library.act("llSetObjectDesc", |me, given| {
        me.edit(|prim| prim.description = given.short_text(0, MAX_DESCRIPTION_BYTES).into());
    });
    library.read("llGetAttached", |me, _| {
        me.scene.objects().wearing(me.place.object).map_or(0, |worn| i32::from(worn.point.number()))
    });
    library.read("llGetOwnerKey", |me, given| {
        prim(me, given.key(0)).map_or(given.key::<AgentId>(0), |prim| prim.owner)
    });
    library.read("llKey2Name", |me, given| {
        let person = me.scene.presences.get(given.key(0)).map(|person| person.name());
        person.or_else(|| Some(prim(me, given.key(0))?.name.clone())).unwrap_or_default()
    });
    library.read("llGetObjectPrimCount", |me, given| {
        let objects = me.scene.objects();
        let slot = objects.slot_of_id(given.key(0)).filter(|&slot| objects.wearing(slot).is_none());
        slot.and_then(|slot| objects.get(slot)).map_or(0, |object| object.prims().len())
    });
    library.read("llSameGroup", same_group);
    library.read("llGetObjectPermMask", |me, given| {
        let Permissions { base, owner, group, everyone, next_owner } = me.prim().permissions;
        let masks = [base, owner, group, everyone, next_owner];
        let mask = usize::try_from(given.integer(0)).ok().and_then(|index| masks.get(index));
        mask.map_or(-1, |&mask| match mask & PermissionMask::FULL {
            PermissionMask::FULL => i32::MAX,
            some => some.bits().cast_signed(),
        })
    });
}

fn prim<'a>(me: &Reading<'a>, id: PrimId) -> Option<&'a Prim> {
    me.scene.objects().prim(me.scene.objects().find(id)?)
}

/// An attachment counts as its wearer.
fn same_group(me: &mut Reading, given: Arguments) -> bool {
    let (key, group, objects) = (given.key::<Uuid>(0), me.object.root().group, me.scene.objects());
    let slot = objects.slot_of_id(PrimId(key));
    let agent =
        slot.and_then(|slot| objects.wearing(slot)).map_or(AgentId(key), |worn| worn.wearer);
    let person = me.scene.presences.get(agent).filter(|person| person.avatar().is_some());
    let theirs = person.map(|person| person.standing.active_group.unwrap_or_default());
    let theirs = theirs.or_else(|| Some(objects.get(slot?)?.root().group));
    theirs.or(GroupId(key).non_nil()) == Some(group)
}
