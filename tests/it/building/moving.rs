//! Positions, rotations and sizes, and taking them back.

use super::*;
use crate::attachments::stock;
use heartland::scene::Fitting;
use heartland::services::FriendRights;

#[test]
fn v91_a_linkset_moves_turns_and_grows_as_one_for_all_to_see() {
    let mut site = Site::new();
    let [root, child] = site.pair();
    let to = SPOT + 3.0;
    site.granted(site.updating(&[(root, 0x1f, &[to, quarter_turn().xyz(), Vec3::ONE])]));
    assert_near(site.pose(child).0, to + Vec3::Y * 4.0);
    for guest in [site.builder, site.watcher] {
        let [root, child] = [root, child].map(|id| site.world[guest].picture.things[&id].summary);
        assert_eq!((root.motion.position, root.scale), (to, Vec3::ONE));
        assert_near(child.motion.position, Vec3::X * 4.0);
        assert_near(child.scale, Vec3::ONE);
    }
}

#[test]
fn v91_a_root_or_a_child_can_be_changed_alone() {
    let mut site = Site::new();
    let [root, child] = site.pair();
    site.granted(site.updating(&[(root, 7, &[SPOT - 1.0, quarter_turn().xyz(), Vec3::ONE])]));
    let (position, rotation) = site.pose(child);
    assert_near(position, SPOT + Vec3::X * 2.0);
    assert_near(rotation * Vec3::X, Vec3::X);
    assert_eq!(site.prim(child).scale, Vec3::splat(0.5));

    site.granted(site.updating(&[(child, 1, &[Vec3::X])]));
    assert_near(site.pose(child).0, SPOT - 1.0 + Vec3::Y);
    assert_eq!(site.pose(root).0, SPOT - 1.0);
}

#[test]
fn the_single_purpose_messages_work_too() {
    let mut site = Site::new();
    let object_local_id = site.add(SPOT);
    let (position, rotation, scale) = (SPOT + 1.0, quarter_turn(), Vec3::ONE);
    site.granted(request!(
        site.builder,
        ObjectPosition {
            object_data: vec![object_position::ObjectData { object_local_id, position }],
        }
    ));
    site.granted(request!(
        site.builder,
        ObjectRotation {
            object_data: vec![object_rotation::ObjectData { object_local_id, rotation }],
        }
    ));
    site.granted(request!(
        site.builder,
        ObjectScale { object_data: vec![object_scale::ObjectData { object_local_id, scale }] }
    ));
    let prim = site.prim(object_local_id);
    assert_eq!((prim.position, prim.scale), (position, scale));
    assert_near(prim.rotation * Vec3::X, Vec3::Y);
}

#[test]
fn v91_a_refusal_changes_nothing_and_is_followed_by_the_truth() {
    let mut site = Site::new();
    let ([root, child], other) = (site.pair(), site.add(SPOT));
    let cases: [(LocalId, u8, &[Vec3], &str); 8] = [
        (root, 9, &[Vec3::NAN], "out of all range"),
        (root, 9, &[Vec3::splat(1e30)], "out of all range"),
        (root, 0xd, &[SPOT], "out of all range"),
        (root, 9, &[SPOT.with_x(-1.0)], "outside the region"),
        (root, 4, &[Vec3::NEG_ONE], "Each side"),
        (root, 0x1c, &[Vec3::splat(257.0)], "Each side"),
        (child, 1, &[Vec3::Z * 300.0], "at most 256 m"),
        (LocalId(999), 9, &[SPOT], "no longer here"),
    ];
    for (id, kind, values, cause) in cases {
        let sent = site.world[site.builder].picture.arrivals.len();
        site.refused(site.updating(&[(other, 9, &[SPOT + 1.0]), (id, kind, values)]), cause);
        assert!(site.world[site.builder].picture.arrivals[sent..].contains(&other), "{cause}");
    }
}

#[test]
fn another_may_move_or_modify_only_as_far_as_they_are_let() {
    let mut site = Site::new();
    let id = site.add(SPOT);
    let moving = site.by_watcher(site.updating(&[(id, 9, &[SPOT + 1.0])]).1);
    let resizing = |site: &Site, side| site.by_watcher(site.updating(&[(id, 4, &[side])]).1);
    site.refused(moving.clone(), "not allowed to move");
    site.change(id, |prim| prim.permissions.everyone = PermissionMask::MOVE);
    site.granted(moving);
    site.refused(resizing(&site, Vec3::ONE), "not allowed to modify");

    let [owner, friend] = [site.builder, site.watcher].map(|guest| site.world[guest].agent);
    let offer = heartland::services::FriendshipOffer { from: owner, text: String::new(), sent: 0 };
    site.world.services().friends.offer(friend, &offer).unwrap();
    site.world.services().friends.accept(friend, owner).unwrap();
    let granting = |site: &Site, rights: FriendRights| {
        let to = grant_user_rights::Rights { agent_related: friend, related_rights: rights.bits() };
        request!(site.builder, GrantUserRights { rights: vec![to] })
    };
    site.granted(granting(&site, FriendRights::MODIFY_OBJECTS));
    assert!(site.world[site.watcher].picture.things[&id].flags.contains(PrimFlags::OBJECT_MODIFY));
    site.granted(resizing(&site, Vec3::ONE));
    site.granted(granting(&site, FriendRights::SEE_ONLINE));
    site.refused(resizing(&site, Vec3::splat(2.0)), "not allowed to modify");
}

#[test]
fn a_parcel_can_refuse_entry_and_counts_all_that_comes_at_once() {
    let mut site = Site::new();
    let ([root, _], single) = (site.pair(), site.add(SPOT));
    let there = [SPOT.with_x(BORDER + 2.0)];
    site.fence(ParcelFlags::ALLOW_GROUP_OBJECT_ENTRY);
    site.refused(site.updating(&[(root, 9, &there)]), "to enter");
    site.fence(ParcelFlags::ALLOW_ALL_OBJECT_ENTRY);
    site.world.region().scene.stated_max_prims = Some(4);
    site.refused(site.updating(&[(root, 9, &there), (single, 9, &there)]), "full");
    site.granted(site.updating(&[(root, 9, &there)]));
    site.refused(site.updating(&[(single, 9, &there)]), "full");
}

#[test]
fn undo_and_redo_step_through_one_objects_edits() {
    let mut site = Site::new();
    let ([root, child], other) = (site.pair(), site.add(SPOT));
    let object_id = site.prim(root).id;
    let undo = request!(site.builder, Undo { object_data: vec![undo::ObjectData { object_id }] });
    let redo = request!(site.builder, Redo { object_data: vec![redo::ObjectData { object_id }] });
    let mut states = vec![site.object(root)];
    for (id, kind, value) in [(root, 9, SPOT + 1.0), (child, 4, Vec3::ONE)] {
        site.granted(site.updating(&[(id, kind, &[value]), (other, 9, &[SPOT - 1.0])]));
        states.push(site.object(root));
    }
    for step in [1, 0, 0] {
        site.granted(undo.clone());
        assert_eq!(site.object(root), states[step]);
    }
    assert_eq!(site.pose(other).0, SPOT - 1.0);
    site.granted(redo.clone());
    assert_eq!(site.object(root), states[1]);
    site.granted(site.updating(&[(root, 9, &[SPOT + 2.0])]));
    site.granted(redo);
    assert_eq!(site.pose(root).0, SPOT + 2.0);
}

#[test]
fn only_its_wearer_adjusts_a_worn_object_and_in_their_own_frame() {
    let mut site = Site::new();
    let (agent, item) = (site.world[site.builder].agent, stock(&site.world, site.builder));
    let mut hat = Prim::new_box(LocalId(1), agent, Vec3::ZERO, Vec3::ONE);
    hat.permissions.everyone = PermissionMask::MOVE;
    let scene = &mut site.world.region().scene;
    scene.wear(agent, item, Object::new(hat), Fitting { point: None, replaces: false }).unwrap();
    let id = scene.objects().get(scene.attachments(agent)[0].slot).unwrap().root().local_id;

    let lowering = site.updating(&[(id, 9, &[Vec3::splat(-0.25)])]);
    site.refused(site.by_watcher(lowering.1.clone()), "not allowed to move");
    site.granted(lowering);
    let shown = site.world[site.watcher].picture.things[&id].summary;
    assert_eq!(shown.motion.position, Vec3::splat(-0.25));
    let other = site.add(SPOT);
    site.refused(site.linking(&[other, id]), "is worn");
}
