//! Rights that must outlast linking, taking and giving.

use super::*;
use heartland::scene::building::BuildError;
use region_format::Sale;

fn owner_masks(world: &mut World) -> Vec<Mask> {
    let objects = standing(world);
    let prims = objects.iter().flat_map(|object| object.prims());
    prims.map(|prim| prim.permissions.owner & Mask::FULL).collect()
}

#[test]
fn a_friend_cannot_link_an_object_under_one_that_is_for_sale_or_free_to_copy() {
    let (mut world, one, two) = start();
    let (owner, friend) = (world[one].agent, world[two].agent);
    let [prize, plain] = [(); 2].map(|()| build(&mut world, owner, |_| ()));
    let free = build(&mut world, owner, |prim| prim.permissions.everyone = Mask::COPY);
    let on_sale = build(&mut world, owner, |prim| {
        prim.sale = Some(Sale { kind: 1, price: 0, ..Sale::default() }.into());
    });
    let scene = &mut world.region().scene;
    scene.presences.get_mut(friend).unwrap().standing.trusted_by = vec![owner];
    for root in [free, on_sale] {
        let refusal = BuildError::NotAllowed("act as the owner of");
        assert_eq!(scene.link(friend, &[root, prize]), Err(refusal));
    }
    assert_eq!(scene.link(friend, &[plain, prize]), Ok(()));
    assert_eq!(scene.link(owner, &[on_sale, prize]), Ok(()));
}

#[test]
fn a_no_copy_item_does_not_make_the_no_transfer_one_beside_it_transferable() {
    let (mut world, one, _) = start();
    let agent = world[one].agent;
    build(&mut world, agent, |prim| {
        prim.inventory = [Mask::COPY, Mask::TRANSFER].map(|it| note(agent, lacking(it))).into();
    });
    let object = standing(&mut world).remove(0);
    assert!(!world.region().scene.object_rights(agent, &object).transferable);
}

#[test]
fn taking_and_rezzing_a_linkset_leaves_each_prim_its_own_rights() {
    let (mut world, one, _) = start();
    let agent = world[one].agent;
    let own = build(&mut world, agent, |_| ());
    let bought = build(&mut world, agent, |prim| prim.permissions = lacking(Mask::COPY));
    world.region().scene.link(agent, &[own, bought]).unwrap();
    assert_eq!(derez(&mut world, one, TAKE, &[own]), "");
    let item = items(&world, agent, OBJECTS).remove(0);
    assert_eq!(rez(&mut world, one, item.id), "");
    assert_eq!(owner_masks(&mut world), [Mask::FULL, Mask::FULL - Mask::COPY]);
    assert_eq!(items(&world, agent, OBJECTS), []);
}

#[test]
fn what_a_giver_withholds_from_a_coalesced_item_is_withheld_from_its_objects() {
    let (mut world, one, two) = start();
    let (giver, taker) = (world[one].agent, world[two].agent);
    let open = |prim: &mut Prim| prim.permissions.next_owner = Mask::FULL;
    let ids = [(); 2].map(|()| build(&mut world, giver, open));
    assert_eq!(derez(&mut world, one, TAKE, &ids), "");
    let mut item = items(&world, giver, OBJECTS).remove(0);
    item.permissions.next_owner -= Mask::COPY;
    world.services().inventory.update_item(&item).unwrap();
    let offer = gift(&world, one, taker, item.id);
    ask(&mut world, one, &offer);
    let given = items(&world, taker, OBJECTS).remove(0);
    assert_eq!(rez(&mut world, two, given.id), "");
    assert_eq!(owner_masks(&mut world), [Mask::FULL - Mask::COPY; 2]);
}
