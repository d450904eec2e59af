//! Removing items, and letting others put them in.

use super::super::outcome::mistake;
use super::super::{Acting, Arguments, Library, Stop};
use super::giving::copy_for_prim;
use super::listing::mask;
use super::{Host, is_copyable, named, prepare_change, put, remove, required};
use crate::viewer::scripting::{control, storing};
use region_format::{PermissionMask, Permissions, PrimFlags, PrimId, ScriptNote};
use std::time::Duration;

pub(super) fn register(library: &mut Library) {
    library.act_on_links(["llRemoveInventory", "osRemoveLinkInventory"], |me, link, given| {
        let object = Host::clone(me);
        let found =
            object.linked_prim(link).and_then(|it| Some((it.id, named(it, given.text(0))?)));
        let Some((prim, item)) = found else { return Ok(()) };
        prepare_change(me, prim, 0).and_then(|()| remove(me, prim, item))
    });
    library.act("llSetInventoryPermMask", set_mask);
    library.act("llSetObjectPermMask", |me, given| {
        if me.region.scene.is_god(me.prim().owner) {
            me.edit(|prim| _ = change_mask(&mut prim.permissions, given));
        }
    });
    library.act("llAllowInventoryDrop", |me, given| {
        me.edit_links(0, |root| {
            root.extras.get_or_insert_default().allowed_drop = given.integer(0) != 0;
            root.flags.set(PrimFlags::ALLOW_INVENTORY_DROP, given.integer(0) != 0);
        });
    });
    library.act("llSetRemoteScriptAccessPin", |me, given| {
        me.edit(|prim| prim.extras.get_or_insert_default().script_access_pin = given.integer(0));
    });
    library.act("llRemoteLoadScriptPin", load_script);
}

/// For the script of a god who has their powers on. Anybody else's is ignored.
fn set_mask(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    let (prim, is_god) = (me.prim().id, me.region.scene.is_god(me.prim().owner));
    let Some(mut item) = me.item_named(given.text(0)).filter(|_| is_god).cloned() else {
        return Ok(());
    };
    let Some(()) = change_mask(&mut item.permissions, given.after(1)) else { return Ok(()) };
    prepare_change(me, prim, 0).and_then(|()| put(me, prim, vec![item]))
}

/// `None` if there is no such mask.
fn change_mask(masks: &mut Permissions, given: Arguments) -> Option<()> {
    let chosen = mask(masks, given.integer(0))?;
    let asked = PermissionMask::from_bits_retain(given.integer(1).cast_unsigned());
    *chosen = (*chosen - PermissionMask::FULL) | (asked & PermissionMask::FULL);
    for owners in [&mut masks.base, &mut masks.owner, &mut masks.next_owner] {
        // Nothing is both no-copy and no-transfer.
        if !owners.contains(PermissionMask::COPY) {
            *owners |= PermissionMask::TRANSFER;
        }
    }
    Some(())
}

/// A wrong pin passes in silence. A script of the same name is replaced.
fn load_script(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    let Some(target) = given.key::<PrimId>(0).non_nil() else {
        return mistake("its first argument must be a prim's key");
    };
    if target == me.prim().id {
        me.delay = Some(Duration::ZERO);
        return Ok(());
    }
    let script = required(me.prim(), given, 1)?;
    if !script.is_script() || !is_copyable(script) {
        return mistake(format!("{:?} is not a script that can be copied", script.name));
    }
    let scene = &me.region.scene;
    let place = scene.objects().find(target);
    let place = place.filter(|&to| scene.may_load_script(me.prim(), script, to, given.integer(2)));
    let Some(holder) = place.and_then(|place| scene.objects().prim(place)) else { return Ok(()) };
    let old = named(holder, &script.name).filter(|old| old.is_script()).cloned();
    let mut script = copy_for_prim(script);
    script.set_mark(ScriptNote::Stopped, given.integer(3) == 0);
    let (item, parameter) = (script.id, given.integer(4));
    prepare_change(me, target, old.is_none().into())?;
    old.map(|old| remove(me, target, &old)).transpose()?;
    put(me, target, vec![script])?;
    me.afterwards(move |region| {
        let Some(id) = control::find(region, target, item) else { return };
        region.scripts.instances.entry(id).and_modify(|it| it.own.start_parameter = parameter);
        storing::note_change(region, id);
    });
    Ok(())
}
