//! The PBR materials on a prim's faces.

use super::Library;
use super::faces::{ALL_SIDES, name_of, numbers};
use super::outcome::mistake;
use crate::protocol::pbr;
use crate::scene::Scene;
use crate::script::Value;
use region_format::{AssetId, AssetType, Object, Prim};

pub(super) fn register(library: &mut Library) {
    library.act("llSetRenderMaterial", |me, given| {
        match me.asset(given.text(0), AssetType::MATERIAL) {
            Some(material) => {
                me.edit(|prim| put(prim, given.integer(1), material));
                Ok(())
            }
            None => mistake(format!("there is no material named {:?}", given.text(0))),
        }
    });
    library.read("llGetRenderMaterial", |me, given| {
        let face = if given.integer(0) == ALL_SIDES { 0 } else { given.integer(0) };
        let name = names(me.prim(), face, || is_open(me.scene, &me.object)).pop();
        name.unwrap_or_else(|| AssetId::NIL.to_string().into())
    });
    library.read("llIsLinkGLTFMaterial", |me, given| {
        me.linked_prim(given.integer(0)).is_some_and(|prim| {
            let mut faces = numbers(prim, given.integer(1)).peekable();
            faces.peek().is_some() && faces.all(|face| !pbr::material_of(prim, face).is_nil())
        })
    });
}

/// A face loses its overrides, but for the placing of its textures.
pub fn put(prim: &mut Prim, face: i32, material: AssetId) {
    for face in numbers(prim, face).collect::<Vec<_>>() {
        if pbr::set_material(prim, face, material).is_some() {
            pbr::keep_only_transforms(prim, face);
        }
    }
}

/// Whether scripts may know the keys of all its materials.
pub fn is_open(scene: &Scene, object: &Object) -> bool {
    let rights = scene.object_rights(object.root().owner, object);
    rights.may_modify && rights.may_copy && rights.transferable
}

/// For each face, the name of the item that has its material, or the key if that may be known.
pub fn names(prim: &Prim, face: i32, is_open: impl Fn() -> bool) -> Vec<Value> {
    let name = |face| {
        let material = pbr::material_of(prim, face);
        let is_held = || prim.inventory.iter().any(|item| item.asset == material);
        match material.non_nil().filter(|_| is_held() || is_open()) {
            Some(material) => name_of(prim, material).into(),
            None => AssetId::NIL.to_string().into(),
        }
    };
    numbers(prim, face).map(name).collect()
}
