//! Linking and unlinking.

use super::*;
use std::sync::Arc;

fn order(object: &Object) -> Vec<LocalId> {
    object.prims().iter().map(|prim| prim.local_id).collect()
}

fn unlinking(site: &Site, ids: &[LocalId]) -> (Guest, ObjectDelink) {
    request!(site.builder, ObjectDelink { object_data: naming!(object_delink, ids) })
}

#[test]
fn v51_links_keep_their_order_and_every_prim_its_place() {
    let mut site = Site::new();
    let ([a, b], c, d) = (site.pair(), site.add(SPOT + 1.0), site.add(SPOT - 1.0));
    let turn: &[Vec3] = &[quarter_turn().xyz()];
    site.granted(site.updating(&[(a, 0xa, turn), (d, 0xa, turn)]));
    let poses = [a, b, c, d].map(|id| (id, site.pose(id)));
    let check = |site: &mut Site, linksets: &[&[LocalId]]| {
        assert_eq!(site.objects().len(), linksets.len());
        for linkset in linksets {
            assert_eq!(order(&site.object(linkset[0])), *linkset);
            for (link, id) in linkset.iter().enumerate() {
                let shown = site.world[site.watcher].picture.things[id].summary;
                assert_eq!(shown.parent, (link > 0).then_some(linkset[0]));
            }
        }
        for (id, (position, rotation)) in poses {
            assert_near(site.pose(id).0, position);
            assert_near(site.pose(id).1 * Vec3::X, rotation * Vec3::X);
        }
    };
    site.granted(site.linking(&[d, a, c, b, d]));
    check(&mut site, &[&[d, a, b, c]]);
    site.granted(unlinking(&site, &[b]));
    check(&mut site, &[&[d, a, c], &[b]]);
    site.granted(unlinking(&site, &[d]));
    check(&mut site, &[&[d], &[a, c], &[b]]);
    site.granted(unlinking(&site, &[a, c]));
    check(&mut site, &[&[a], &[b], &[c], &[d]]);
    site.world.run(1.0);
    assert_eq!(site.world.on_disk().objects.len(), 4);
}

#[test]
fn links_are_refused_with_the_cause() {
    let mut site = Site::new();
    let ([root, child], other) = (site.pair(), site.add(SPOT));
    site.refused(site.linking(&[root, child, root]), "two different objects");
    let far = site.add(SPOT + Vec3::Z * 300.0);
    site.refused(site.linking(&[root, far]), "at most 256 m");

    let (owner, stranger) = (site.world[site.builder].agent, site.world[site.watcher].agent);
    let scene = &mut site.world.region().scene;
    let mut new = || Prim::new_box(scene.new_local_id(), owner, Vec3::ONE, Vec3::ONE);
    let large = Object::linked(new(), (1..255).map(|_| new()).collect());
    let large_root = large.root().local_id;
    scene.add_object(Arc::new(large));
    site.refused(site.linking(&[large_root, root]), "at most 256 prims");

    site.change(child, |prim| prim.permissions.owner -= PermissionMask::COPY);
    site.change(other, |prim| prim.permissions.owner -= PermissionMask::TRANSFER);
    site.refused(site.linking(&[other, root]), "cannot be given away");
    site.change(other, |prim| (prim.owner, prim.permissions) = (stranger, Permissions::default()));
    site.refused(site.linking(&[root, other]), "not allowed to modify");
    site.standing(site.builder).trusted_by = vec![stranger];
    site.refused(site.linking(&[root, other]), "same owner");
    site.change(root, |prim| prim.flags = PrimFlags::TEMPORARY_ON_REZ);
    site.refused(site.linking(&[root, other]), "as the owner");

    site.granted(site.updating(&[(root, 9, &[SPOT.with_x(255.0)])]));
    site.refused(unlinking(&site, &[child]), "outside the region");
}

#[test]
fn a_prim_that_may_not_be_copied_is_no_freer_under_another_root() {
    let mut site = Site::new();
    let [root, child] = site.pair();
    site.change(child, |prim| prim.permissions.owner -= PermissionMask::COPY);
    let copying =
        request!(site.builder, ObjectDuplicate { object_data: naming!(object_duplicate, [root]) });
    site.refused(copying, "not allowed to copy");
}
