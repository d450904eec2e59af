//! Looks, names, flags, permissions and owners.

use super::*;
use heartland::scene::GOD_LEVEL;

/// A request with one block, whose fields are zero but for those that are given.
macro_rules! editing {
    ($site:ident.$guest:ident, $message:ident in $module:ident { $($fields:tt)* }) => {{
        #[allow(clippy::needless_update)]
        let block = $module::ObjectData { $($fields)*, ..Default::default() };
        request!($site.$guest, $message { object_data: vec![block] })
    }};
}

#[test]
fn s11_a_reshaped_child_and_a_once_temporary_object_outlast_a_restart() {
    let mut site = Site::new();
    let ([_, child], spared, doomed) = (site.pair(), site.add(SPOT), site.add(SPOT));
    site.granted(editing!(site.builder, ObjectShape in object_shape {
        object_local_id: child, path_curve: 32, profile_curve: 5, path_scale_x: 100, path_scale_y: 100
    }));
    site.granted(site.flagging(spared, false, true));
    site.granted(site.flagging(doomed, false, true));
    site.granted(site.flagging(spared, false, false));
    site.world.run(55.0);
    assert_eq!(site.objects().len(), 3);
    site.world.run(7.0);
    assert!(!site.world[site.watcher].picture.things.contains_key(&doomed));
    let late = site.add(SPOT);
    site.granted(site.flagging(late, false, true));

    site.world = site.world.restart();
    site.world.enter("Test Two", 110.0, 90.0);
    site.world.run(62.0);
    let shapes = |it: &Object| it.prims().iter().map(|prim| prim.shape).collect::<Vec<_>>();
    let mut found: Vec<_> = site.objects().iter().map(shapes).collect();
    found.sort_by_key(Vec::len);
    assert_eq!(found, [vec![PrimShape::BOX], vec![PrimShape::BOX, PrimShape::SPHERE]]);
}

#[test]
fn each_tab_changes_the_prim_that_is_named() {
    let mut site = Site::new();
    let [root, id] = site.pair();
    let (untouched, entry) = (site.prim(root), Prim::plain_texture_entry(AssetId::random()));
    site.granted(editing!(site.builder, ObjectImage in object_image {
        object_local_id: id, texture_entry: entry.clone(), media_url: "x-mv:1".into()
    }));
    site.granted(editing!(site.builder, ObjectMaterial in object_material {
        object_local_id: id, material: 2
    }));
    site.granted(editing!(site.builder, ObjectClickAction in object_click_action {
        object_local_id: id, click_action: 1
    }));
    site.granted(editing!(site.builder, ObjectName in object_name {
        local_id: id, name: "Left\nleg".into()
    }));
    site.granted(editing!(site.builder, ObjectDescription in object_description {
        local_id: id, description: "Oak".into()
    }));
    site.granted(editing!(site.builder, ObjectCategory in object_category {
        local_id: id, category: 6
    }));
    site.granted(editing!(site.builder, ObjectIncludeInSearch in object_include_in_search {
        object_local_id: id, include_in_search: true
    }));
    let (guest, mut flags) = site.flagging(id, false, false);
    flags.extra_physics = vec![object_flag_update::ExtraPhysics {
        physics_shape_type: 1,
        density: 1e9,
        friction: 0.2,
        ..Default::default()
    }];
    site.granted((guest, flags.clone()));

    let prim = site.prim(id);
    assert_eq!((&*prim.name, &*prim.description, &*prim.media_url), ("Left leg", "Oak", "x-mv:1"));
    assert_eq!((prim.texture_entry, prim.material, prim.click_action), (entry, 2, 1));
    let (physics, category) = (prim.physics.unwrap(), prim.sale.unwrap().category);
    assert_eq!((physics.density, physics.friction, category), (22_587.0, 0.2, 6));
    assert_eq!(prim.physics_shape_type, PhysicsShapeType::None);
    assert_ne!(site.world[site.watcher].picture.things[&id].flags.bits() & 1 << 15, 0);
    assert_eq!(site.prim(root), untouched);

    flags.agent_data.object_local_id = root;
    site.refused((guest, flags), "must have a physics shape");
    let renaming = editing!(site.watcher, ObjectName in object_name { local_id: id });
    site.refused(renaming, "not allowed to modify");
    let no_entry = editing!(site.builder, ObjectImage in object_image { object_local_id: id });
    site.refused(no_entry, "damaged");
    let cut_away = editing!(site.builder, ObjectShape in object_shape {
        object_local_id: id, path_begin: 30_000, path_end: 30_000
    });
    site.refused(cut_away, "away to nothing");
    site.granted(site.updating(&[(id, 4, &[Vec3::splat(65.0)])]));
    site.refused(site.flagging(root, true, false), "physical prim must be from 0.01 to 64 m");
}

#[test]
fn extra_parameters_are_set_replaced_and_removed_one_by_one() {
    let mut site = Site::new();
    let id = site.add(SPOT);
    let setting = |site: &Site, kind, data: &[u8]| {
        editing!(site.builder, ObjectExtraParams in object_extra_params {
            object_local_id: id, param_type: kind, param_in_use: !data.is_empty(),
            param_data: data.to_vec()
        })
    };
    let steps: [(u16, &[u8]); 5] =
        [(0x10, &[9; 16]), (0x20, &[1; 16]), (0x60, &[2; 17]), (0x30, &[3; 17]), (0x10, &[])];
    steps.into_iter().for_each(|(kind, data)| site.granted(setting(&site, kind, data)));
    let wanted = [&[2, 0x20, 0, 16, 0, 0, 0][..], &[1; 16], &[0x30, 0, 17, 0, 0, 0], &[3; 17]];
    let shown = site.world[site.watcher].all::<ObjectUpdate>();
    let shown = shown.iter().flat_map(|it| &it.object_data).rfind(|it| it.id == id).unwrap();
    assert_eq!(shown.extra_params, wanted.concat());
    site.refused(setting(&site, 0x20, &[1; 3]), "damaged");
    site.refused(setting(&site, 0x80, &[13; 222]), "no room");
}

#[test]
fn permissions_stay_within_the_base_and_a_lock_holds_the_owner() {
    let mut site = Site::new();
    let [root, child] = site.pair();
    let setting = |site: &Site, whose, on, mask: PermissionMask| {
        editing!(site.builder, ObjectPermissions in object_permissions {
            object_local_id: root, field: whose, set: on, mask: mask.bits()
        })
    };
    let lock = PermissionMask::MOVE | PermissionMask::MODIFY;
    site.change(child, |prim| prim.permissions.base -= PermissionMask::COPY);
    site.granted(setting(&site, 0x1c, 1, PermissionMask::FULL));
    let masks = site.prim(root).permissions;
    assert_eq!((masks.group, masks.next_owner), (PermissionMask::FULL, PermissionMask::FULL));
    assert!(!masks.everyone.contains(PermissionMask::MODIFY));
    assert!(!site.prim(child).permissions.next_owner.contains(PermissionMask::COPY));
    let told = site.world[site.builder].last::<ObjectProperties>().unwrap();
    assert_eq!(told.object_data[0].group_mask, PermissionMask::FULL.bits());
    site.refused(setting(&site, 1, 1, PermissionMask::COPY), "base permissions");

    site.granted(setting(&site, 2, 0, lock));
    site.refused(site.updating(&[(root, 9, &[SPOT + 1.0])]), "not allowed to move");
    site.granted(setting(&site, 2, 1, lock));
    assert_eq!(site.prim(root).permissions, masks);
    let theirs = editing!(site.watcher, ObjectPermissions in object_permissions {
        object_local_id: root, field: 0x10
    });
    site.refused(theirs, "as the owner");
}

#[test]
fn selling_deeding_and_forcing_an_owner_each_need_their_right() {
    let mut site = Site::new();
    let id = site.add(SPOT);
    let selling = editing!(site.builder, ObjectSaleInfo in object_sale_info {
        local_id: id, sale_type: 2, sale_price: 10
    });
    site.granted(selling.clone());
    assert_eq!(site.prim(id).sale.map(|sale| (sale.kind, sale.price)), Some((2, 10)));

    let grouping = request!(site.builder, ObjectGroup {
        agent_data.group_id: CLUB, object_data: naming!(object_group, [id]),
    });
    let deeding = request!(site.builder, ObjectOwner {
        header_data.group_id: CLUB, object_data: naming!(object_owner, [id]),
    });
    site.refused(grouping.clone(), "not in that group");
    site.join_club(site.builder, GroupPowers::empty());
    site.granted(grouping);
    site.refused(deeding.clone(), "not allowed to deed");
    site.join_club(site.builder, GroupPowers::OBJECT_DEED | GroupPowers::OBJECT_MANIPULATE);
    site.granted(deeding);
    let deeded = site.prim(id);
    assert_eq!(deeded.owner.0, CLUB.0);
    assert!(deeded.sale.is_none_or(|sale| sale.kind == 0));
    assert!(!deeded.permissions.owner.contains(PermissionMask::COPY));
    site.refused(selling, "not allowed to sell");

    let god = site.world[site.watcher].agent;
    let forcing = request!(site.watcher, ObjectOwner {
        header_data.owner_id: god, object_data: naming!(object_owner, [id]),
    });
    site.refused(forcing.clone(), "set the owner");
    site.standing(site.watcher).god_level = GOD_LEVEL;
    site.granted(forcing);
    assert_eq!(site.prim(id).owner, god);
}
