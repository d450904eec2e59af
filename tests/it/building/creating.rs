//! New prims and copies.

use super::*;

#[test]
fn v89_a_new_prim_has_its_makers_defaults_and_is_selected_for_them_alone() {
    let mut site = Site::new();
    let agent = site.world[site.builder].agent;
    site.join_club(site.builder, GroupPowers::empty());
    site.standing(site.builder).active_group = Some(CLUB);
    let preferences = &mut site.world.region().viewers.get_mut(agent).unwrap().preferences;
    preferences.next_owner_may = PermissionMask::COPY;
    preferences.everyone_may = PermissionMask::COPY | PermissionMask::MODIFY;

    let id = site.add(SPOT);
    let prim = site.prim(id);
    assert_eq!((prim.owner, prim.creator, prim.group), (agent, agent, CLUB));
    assert_eq!((prim.position, prim.shape), (SPOT, PrimShape::BOX));
    assert_eq!(prim.permissions.next_owner, PermissionMask::COPY | PermissionMask::MOVE);
    assert_eq!(prim.permissions.everyone, PermissionMask::COPY);
    let own = PrimFlags::CREATE_SELECTED | PrimFlags::OBJECT_YOU_OWNER;
    let flags = |site: &Site, guest| site.world[guest].picture.things[&id].flags & own;
    assert_eq!([site.builder, site.watcher].map(|it| flags(&site, it)), [own, PrimFlags::empty()]);

    site.granted(request!(
        site.builder,
        ObjectSelect { object_data: naming!(object_select, [id]) }
    ));
    site.granted(site.updating(&[(id, 9, &[SPOT + 1.0])]));
    assert_eq!(flags(&site, site.builder), PrimFlags::OBJECT_YOU_OWNER);
}

#[test]
fn v89_a_ray_passes_what_is_in_front_and_ends_against_its_target() {
    let mut site = Site::new();
    let [_, target] = [SPOT - Vec3::X * 3.0, SPOT].map(|centre| site.add(centre));
    let (guest, mut add) = site.adding(SPOT + Vec3::X * 50.0);
    let asked = &mut add.object_data;
    (asked.bypass_raycast, asked.ray_target_id) = (0, site.prim(target).id);
    (asked.ray_start, asked.ray_end) = (SPOT - Vec3::X * 9.0, SPOT + Vec3::X * 50.0);
    let id = site.made_by((guest, add));
    assert_near(site.prim(id).position, SPOT - Vec3::X * 0.5);
}

#[test]
fn a_tree_stands_on_the_spot_and_keeps_its_species() {
    let mut site = Site::new();
    let (guest, mut add) = site.adding(SPOT + Vec3::Z * 0.25);
    (add.object_data.p_code, add.object_data.state) = (PrimShape::PCODE_TREE, 3);
    let id = site.made_by((guest, add));
    let tree = site.prim(id);
    assert_eq!((tree.position, tree.shape.state, tree.flags), (SPOT, 3, PrimFlags::PHANTOM));
}

#[test]
fn a_prim_needs_a_sound_shape_a_place_in_the_region_and_leave_to_build() {
    let mut site = Site::new();
    site.refused(site.adding(SPOT.with_x(256.0)), "outside the region");
    site.refused(site.adding(SPOT.with_z(1e30)), "outside the region");
    let (guest, mut add) = site.adding(SPOT);
    add.object_data.p_code = 47;
    site.refused((guest, add.clone()), "no known kind");
    (add.object_data.p_code, add.object_data.scale.x) = (9, 300.0);
    site.refused((guest, add), "0.001 to 256 m");

    let on_plot = SPOT.with_x(BORDER + 2.0);
    site.fence(ParcelFlags::CREATE_GROUP_OBJECTS);
    site.refused(site.adding(on_plot), "does not allow you to build");
    site.join_club(site.builder, GroupPowers::empty());
    site.add(on_plot);
    site.fence(ParcelFlags::empty());
    site.refused(site.adding(on_plot), "does not allow you to build");
    site.join_club(site.builder, GroupPowers::LAND_ALLOW_CREATE);
    site.add(on_plot);
}

#[test]
fn creation_is_limited_in_rate() {
    let mut site = Site::new();
    let (guest, add) = site.adding(SPOT);
    (0..260).for_each(|_| site.world[guest].send(&add));
    site.world.run(2.0);
    assert!((200..=220).contains(&site.objects().len()));
    let alert = site.world[guest].last::<AlertMessage>().unwrap().alert_data.message;
    assert!(alert.contains("too quickly"), "{alert}");
}

#[test]
fn a_copy_has_fresh_ids_and_needs_the_right_and_the_room() {
    let mut site = Site::new();
    let [root, child] = site.pair();
    let item = TaskItem { id: ItemId::random(), ..TaskItem::default() };
    site.change(child, |prim| prim.inventory.push(item.clone()));
    let copying = request!(site.builder, ObjectDuplicate {
        shared_data.offset: Vec3::Y, shared_data.duplicate_flags: 2,
        object_data: naming!(object_duplicate, [root, child]),
    });
    let id = site.made_by(copying.clone());
    let (copy, original) = (site.object(id), site.object(root));
    assert_eq!(copy.position(), SPOT + Vec3::Y);
    for (new, old) in copy.prims().iter().zip(original.prims()) {
        assert!(new.id != old.id && new.local_id != old.local_id);
    }
    assert_ne!(copy.prims()[1].inventory[0].id, item.id);
    assert!(
        site.world[site.builder].picture.things[&id].flags.contains(PrimFlags::CREATE_SELECTED)
    );

    site.world.region().scene.stated_max_prims = Some(5);
    site.refused(copying, "full");
    site.add(SPOT);
    site.refused(site.adding(SPOT), "full");
    site.world.region().scene.stated_max_prims = None;

    let theirs =
        request!(site.watcher, ObjectDuplicate { object_data: naming!(object_duplicate, [root]) });
    site.refused(theirs.clone(), "not allowed to copy");
    site.change(child, |prim| prim.inventory.clear());
    site.change(root, |prim| prim.permissions.everyone = PermissionMask::COPY);
    let id = site.made_by(theirs);
    let taken = site.prim(id);
    assert_eq!(taken.owner, site.world[site.watcher].agent);
    assert!(!taken.permissions.owner.contains(PermissionMask::COPY));
}

#[test]
fn a_copy_on_a_ray_can_be_centred_on_its_targets_face() {
    let mut site = Site::new();
    let id = site.add(SPOT);
    let (target, aim) = (site.prim(id).id, SPOT + Vec3::Y * 0.1);
    let copy = site.made_by(request!(site.builder, ObjectDuplicateOnRay {
        agent_data.ray_start: aim + Vec3::Z * 9.0, agent_data.ray_end: aim,
        agent_data.ray_target_id: target, agent_data.copy_centers: true,
        object_data: naming!(object_duplicate_on_ray, [id]),
    }));
    assert_near(site.prim(copy).position, SPOT + Vec3::Z * 0.5);
}
