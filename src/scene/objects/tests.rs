//! Tests of the table and its indexes.

use super::*;
use region_format::AgentId;

fn pair(first_id: u32) -> Arc<Object> {
    let prim = |id| Prim::new_box(LocalId(id), AgentId::NIL, Vec3::ONE, Vec3::ONE);
    Arc::new(Object::linked(prim(first_id), vec![prim(first_id + 1)]))
}

#[test]
fn a_copy_keeps_its_moment_and_shares_untouched_chunks() {
    let mut objects = Objects::default();
    let slots: Vec<_> = (0..300).map(|n| objects.insert(pair(1 + 2 * n))).collect();
    let copy = objects.table().clone();
    objects.remove(slots[0]);

    assert_eq!((copy.iter().count(), objects.count(), objects.prim_count()), (300, 299, 598));
    let shared = copy
        .objects
        .chunks
        .iter()
        .zip(&objects.table.objects.chunks)
        .map(|(a, b)| Arc::ptr_eq(a, b));
    assert!(shared.eq([false, true, true]));
}

#[test]
fn prims_are_found_until_their_object_goes() {
    let mut objects = Objects::default();
    let object = pair(7);
    let slot = objects.insert(object.clone());
    let child = Some(PrimPlace { object: slot, link: 1 });
    assert_eq!(
        (objects.find_local(LocalId(8)), objects.find(object.prims()[1].id)),
        (child, child)
    );
    objects.remove(slot);
    assert_eq!((objects.find_local(LocalId(8)), objects.find(object.id())), (None, None));
}
