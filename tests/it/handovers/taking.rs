//! Taking, rezzing and buying objects.

use super::*;
use region_format::{ParcelFlags, PrimFlags, Sale};

#[test]
fn an_object_is_taken_and_rezzed_with_new_ids_and_all_that_it_held() {
    let (mut world, one, two) = start();
    let agent = world[one].agent;
    let id =
        build(&mut world, agent, |prim| prim.inventory.push(note(agent, Permissions::default())));
    let before = standing(&mut world).remove(0);
    assert_eq!(derez(&mut world, one, TAKE, &[id]), "");
    let item = items(&world, agent, OBJECTS).remove(0);
    let told = world[one].last::<UpdateCreateInventoryItem>().unwrap().inventory_data.remove(0);
    assert_eq!((told.item_id, told.name.as_str()), (item.id, "Crate"));
    assert!(world[one].last::<DeRezAck>().unwrap().transaction_data.success);
    assert_eq!(world[two].picture.prim_count(), 0);

    let mut request = rez_request(&world, one, item.id);
    request.rez_data.rez_selected = true;
    assert_eq!(ask(&mut world, one, &request), "");
    let after = standing(&mut world).remove(0);
    assert_ne!(after.id(), before.id());
    assert_eq!(after.position(), Vec3::new(125.0, 125.0, 40.5));
    assert_eq!(after.root().permissions, before.root().permissions);
    assert_eq!(after.root().inventory[0].asset, before.root().inventory[0].asset);
    let is_selected = |guest: Guest| {
        world[guest].picture.find(after.id()).unwrap().flags.contains(PrimFlags::CREATE_SELECTED)
    };
    assert_eq!([one, two].map(is_selected), [true, false]);

    let mut restore =
        RezRestoreToWorld { agent_data: world[one].agent_data(), ..Default::default() };
    restore.inventory_data.item_id = item.id;
    assert_eq!(ask(&mut world, one, &restore), "");
    assert_eq!(standing(&mut world)[1].position(), SPOT);
    assert_eq!(items(&world, agent, OBJECTS), [item]);
}

#[test]
fn a_request_in_two_packets_makes_one_coalesced_item() {
    let (mut world, one, _) = start();
    let agent = world[one].agent;
    let ids = [0.0, 4.0].map(|x| build(&mut world, agent, |prim| prim.position.x += x));
    let mut request = derez_request(&world, one, TAKE, &ids[1..]);
    (request.agent_block.packet_count, request.agent_block.packet_number) = (2, 1);
    ask(&mut world, one, &request);
    assert_eq!(standing(&mut world).len(), 2);
    (request.agent_block.packet_number, request.object_data[0].object_local_id) = (0, ids[0]);
    ask(&mut world, one, &request);
    let all = items(&world, agent, OBJECTS);
    assert_eq!((all.len(), all[0].flags, standing(&mut world).len()), (1, 0x20_0000, 0));

    assert_eq!(rez(&mut world, one, all[0].id), "");
    let mut places: Vec<_> = standing(&mut world).iter().map(|it| it.position().x).collect();
    places.sort_by(f32::total_cmp);
    assert_eq!(places, [123.0, 127.0]);
}

#[test]
fn a_stranger_may_only_copy_what_is_free_and_gets_the_next_owners_rights() {
    let (mut world, one, two) = start();
    let (owner, stranger) = (world[one].agent, world[two].agent);
    let id = build(&mut world, owner, |_| ());
    for destination in [COPY, TAKE, GODS_COPY, DELETE, RETURN] {
        assert!(derez(&mut world, two, destination, &[id]).contains("permission"));
        assert!(!world[two].last::<DeRezAck>().unwrap().transaction_data.success);
    }
    let free = build(&mut world, owner, |prim| prim.permissions.everyone = Mask::COPY);
    assert_eq!(derez(&mut world, two, COPY, &[free]), "");
    assert_eq!(standing(&mut world).len(), 2);
    let item = items(&world, stranger, OBJECTS).remove(0);
    assert_eq!(item.permissions.owner & Mask::FULL, Mask::MOVE | Mask::TRANSFER);
}

#[test]
fn deleting_goes_to_the_owners_trash_and_only_a_god_destroys() {
    let (mut world, one, two) = start();
    let visitor = world[two].agent;
    let ids = [(); 3].map(|()| build(&mut world, visitor, |_| ()));
    assert_eq!(derez(&mut world, one, DELETE, &ids[..1]), "");
    assert_eq!(items(&world, visitor, FolderType::TRASH).len(), 1);
    assert!(
        world[two]
            .last::<ImprovedInstantMessage>()
            .unwrap()
            .message_block
            .message
            .contains("Trash")
    );

    let mut destroy = ObjectDelete::default();
    (destroy.agent_data.agent_id, destroy.agent_data.session_id) =
        (world[one].agent, world[one].session);
    destroy.object_data.push(object_delete::ObjectData { object_local_id: ids[1] });
    assert!(ask(&mut world, one, &destroy).contains("Only a god"));
    let mut powers =
        RequestGodlikePowers { agent_data: world[one].agent_data(), ..Default::default() };
    powers.request_block.godlike = true;
    ask(&mut world, one, &powers);
    assert_eq!(ask(&mut world, one, &destroy) + &derez(&mut world, one, GODS_COPY, &ids[2..]), "");
    assert_eq!(
        (standing(&mut world).len(), items(&world, world[one].agent, OBJECTS).len()),
        (1, 1)
    );
}

#[test]
fn a_gift_is_rezzed_with_the_next_owners_rights_inside_and_out() {
    let (mut world, one, two) = start();
    let (giver, taker) = (world[one].agent, world[two].agent);
    let id = build(&mut world, giver, |prim| {
        prim.permissions.next_owner = Mask::FULL;
        prim.inventory.push(note(giver, Permissions::default()));
    });
    derez(&mut world, one, TAKE, &[id]);
    let offer = gift(&world, one, taker, items(&world, giver, OBJECTS)[0].id);
    ask(&mut world, one, &offer);
    let item = items(&world, taker, OBJECTS).remove(0);
    assert_eq!(rez(&mut world, two, item.id), "");
    let root = standing(&mut world)[0].root().clone();
    assert_eq!((root.owner, root.last_owner, root.inventory[0].owner), (taker, giver, taker));
    assert_eq!(root.permissions.owner & Mask::FULL, Mask::FULL - Mask::COPY);
    assert_eq!(root.inventory[0].permissions.owner & Mask::FULL, Mask::MOVE | Mask::TRANSFER);
    assert_eq!(items(&world, taker, OBJECTS), []);
}

#[test]
fn a_refused_rez_leaves_a_no_copy_item_where_it_was() {
    let (mut world, one, two) = start();
    let item = taken(&mut world, two, lacking(Mask::COPY));
    assert!(rez(&mut world, one, item.id).contains("not in your inventory"));
    let mut outside = rez_request(&world, two, item.id);
    outside.rez_data.ray_end.x = 900.0;
    assert!(ask(&mut world, two, &outside).contains("outside"));
    let scene = &mut world.region().scene;
    let mut parcels = scene.land().parcels().to_vec();
    parcels[0].flags -= ParcelFlags::CREATE_OBJECTS;
    scene.set_parcels(parcels);
    assert!(rez(&mut world, two, item.id).contains("does not allow"));
    assert_eq!((standing(&mut world).len(), items(&world, item.owner, OBJECTS)), (0, vec![item]));
}

#[test]
fn only_what_is_free_and_for_sale_is_bought() {
    let (mut world, one, two) = start();
    let (seller, buyer) = (world[one].agent, world[two].agent);
    let buy = |world: &mut World, [kind, sale_type]: [u8; 2], price: i32, lacks: Mask| {
        let object_local_id = build(world, seller, |prim| {
            prim.sale = Some(Sale { kind, price, ..Sale::default() }.into());
            prim.inventory =
                vec![note(seller, Permissions::default()), note(seller, lacking(lacks))];
        });
        let mut request = ObjectBuy::default();
        (request.agent_data.agent_id, request.agent_data.session_id) = (buyer, world[two].session);
        request.object_data.push(object_buy::ObjectData {
            object_local_id,
            sale_type,
            sale_price: price,
        });
        (ask(world, two, &request), standing(world).pop().unwrap().root().clone())
    };
    assert!(buy(&mut world, [2, 2], 10, Mask::empty()).0.contains("no money"));
    assert!(buy(&mut world, [2, 1], 0, Mask::empty()).0.contains("not for sale"));
    assert!(buy(&mut world, [2, 2], 0, Mask::COPY).0.contains("permission"));
    assert!(buy(&mut world, [3, 3], 0, Mask::TRANSFER).0.contains("permission"));
    assert_eq!(items(&world, buyer, OBJECTS), []);

    let (_, original) = buy(&mut world, [1, 1], 0, Mask::empty());
    assert_eq!((original.owner, original.sale), (buyer, None));
    let (_, copied) = buy(&mut world, [2, 2], 0, Mask::empty());
    assert_eq!((copied.owner, items(&world, buyer, OBJECTS).len()), (seller, 1));
    let (_, emptied) = buy(&mut world, [3, 3], 0, Mask::COPY);
    let inventory = &world.services().inventory;
    let folder = inventory.skeleton(buyer).unwrap().into_iter().find(|it| it.name == "Crate");
    let bought = inventory.contents(buyer, folder.unwrap().id).unwrap().unwrap().items;
    assert_eq!((emptied.inventory.len(), bought.len()), (1, 2));
}
