//! What groups and rank let a person do with objects and land.

use super::*;
use crate::scenery::hut;
use glam::Vec3;
use heartland::scene::{GOD_LEVEL, GroupMembership, ObjectTerms, Standing};
use region_format::{PermissionMask as Mask, PrimFlags as Flags, *};
use std::sync::Arc;

const EDIT: Flags = Flags::OBJECT_MODIFY.union(Flags::OBJECT_MOVE);
const COPY: Flags = Flags::OBJECT_COPY;
const YOURS: Flags = Flags::OBJECT_YOU_OWNER;

fn object(
    first: u32,
    owner: AgentId,
    group: GroupId,
    change: impl FnOnce(&mut Prim),
) -> Arc<Object> {
    let mut object = hut(first, Vec3::splat(30.0), 1.0);
    let root = Arc::make_mut(&mut object).root_mut();
    (root.owner, root.group) = (owner, group);
    change(root);
    object
}

#[test]
fn v52_rights_follow_ownership_sharing_powers_locks_and_contents() {
    let (me, other, group) = (AgentId::from_u128(1), AgentId::from_u128(2), GroupId::from_u128(3));
    let member = |powers| Standing {
        groups: vec![GroupMembership { id: group, powers }],
        ..Standing::default()
    };
    let (plain, handler) = (member(GroupPowers::empty()), member(GroupPowers::OBJECT_MANIPULATE));
    let (stranger, god) =
        (Standing::default(), Standing { god_level: GOD_LEVEL, ..Standing::default() });
    let rights = |owner, standing: &Standing, change: fn(&mut Prim)| {
        ObjectTerms::of(&object(1, owner, group, change)).as_flags(me, standing)
            & (EDIT | COPY | YOURS)
    };
    let (all, none, deeded) = (EDIT | COPY | YOURS, Flags::empty(), AgentId(group.0));
    let share: fn(&mut Prim) = |root| root.permissions.group = Mask::FULL;
    let lock: fn(&mut Prim) = |root| root.permissions.owner -= Mask::MOVE;
    let no_transfer: fn(&mut Prim) = |root| {
        root.permissions.owner -= Mask::TRANSFER;
        root.permissions.group = Mask::FULL;
    };
    let no_copy_inside: fn(&mut Prim) = |root| {
        let permissions = Permissions { owner: Mask::TRANSFER, ..Permissions::default() };
        root.inventory.push(TaskItem { permissions, ..TaskItem::default() });
    };

    assert_eq!(rights(me, &stranger, |_| ()), all);
    assert_eq!(rights(me, &stranger, lock), COPY | YOURS);
    assert_eq!(rights(me, &stranger, no_copy_inside), EDIT | YOURS);
    assert_eq!(rights(other, &stranger, share), none);
    assert_eq!(
        rights(other, &stranger, |it| it.permissions.everyone = Mask::FULL),
        COPY | Flags::OBJECT_MOVE
    );
    assert_eq!(rights(other, &handler, |_| ()), none);
    assert_eq!(rights(other, &plain, share), EDIT | COPY);
    assert_eq!(rights(other, &plain, no_transfer), EDIT);
    assert_eq!(rights(deeded, &plain, |_| ()), none);
    assert_eq!(rights(deeded, &handler, |_| ()), all);
    assert_eq!(rights(deeded, &handler, no_transfer), EDIT | YOURS);
    assert_eq!((rights(other, &god, lock), rights(me, &god, lock)), (all, COPY | YOURS));
}

#[test]
fn v49_v52_only_objects_whose_flags_change_are_sent_again_and_with_a_new_crc() {
    let mut world = World::default();
    let (two, _, group) = founder_and_stranger(&mut world, true);
    let owner = world[two].agent;
    let shared = object(101, owner, group, |root| root.permissions.group = Mask::FULL);
    world.region().scene.add_object(shared);
    world.region().scene.add_object(object(104, owner, group, |_| ()));
    world.run(1.0);
    // Only what has stood since the region woke is sent in the form that has a CRC.
    let mut world = world.restart();
    let (two, three) = (world.enter("Test Two", 9.0, 9.0), world.enter("Test Three", 20.0, 9.0));
    // A viewer keeps the flags that came with a CRC until another CRC comes.
    let updates = |world: &World, id: u32| {
        let blocks =
            world[three].all::<ObjectUpdateCompressed>().into_iter().flat_map(|it| it.object_data);
        let of_prim = blocks.filter(|block| block.data[16..20] == id.to_le_bytes());
        let mut sent: Vec<_> =
            of_prim.map(|it| (it.data[22..26].to_vec(), it.update_flags)).collect();
        let count = sent.len();
        sent.dedup_by_key(|(crc, _)| crc.clone());
        (count, Flags::from_bits_retain(sent.last().unwrap().1) & EDIT)
    };
    assert_eq!(updates(&world, 102), (1, Flags::empty()));
    assert!(join(&mut world, three, group));
    assert_eq!(updates(&world, 102), (2, EDIT));
    assert!(eject(&mut world, two, three, group));
    assert_eq!(updates(&world, 102), (3, Flags::empty()));
    assert_eq!(updates(&world, 105), (1, Flags::empty()));

    let agent = world[three].agent;
    world.region().scene.presences.get_mut(agent).unwrap().standing.god_level = GOD_LEVEL;
    world.run(1.0);
    assert_eq!(updates(&world, 105), (2, EDIT));
}

#[test]
fn those_who_run_the_estate_may_return_what_they_may_not_edit() {
    let mut world = World::default();
    let [one, two, three] = ["Test One", "Test Two", "Test Three"].map(|name| {
        let guest = world.enter(name, 9.0, 9.0);
        world[guest].agent
    });
    let scene = &mut world.region().scene;
    scene.set_parcels(vec![Parcel::whole_region(scene.size(), AgentId::random())]);
    let thing = object(101, two, GroupId::NIL, |_| ());
    let rights = [one, two, three].map(|agent| scene.object_rights(agent, &thing));
    assert_eq!(
        rights.map(|it| (it.may_return, it.may_modify)),
        [(true, false), (true, true), (false, false)]
    );
}

#[test]
fn membership_opens_a_groups_parcel_and_ejection_closes_it() {
    let mut world = World::default();
    let (two, three, group) = founder_and_stranger(&mut world, true);
    let mut parcel =
        Parcel { group, ..Parcel::whole_region(world.region().scene.size(), world[two].agent) };
    parcel.flags |= ParcelFlags::USE_ACCESS_LIST | ParcelFlags::USE_ACCESS_GROUP;
    let may_enter = |world: &mut World| {
        let (agent, scene) = (world[three].agent, &world.region().scene);
        scene.barrier(agent, &scene.presences.get(agent).unwrap().standing, &parcel).is_none()
    };
    assert!(!may_enter(&mut world));
    assert!(join(&mut world, three, group) && may_enter(&mut world));
    assert!(eject(&mut world, two, three, group) && !may_enter(&mut world));
}

#[test]
fn a_private_estate_admits_the_members_of_its_groups() {
    let mut world = World::default();
    let (_, _, group) = founder_and_stranger(&mut world, false);
    let estates = &world.services().estates;
    let mut estate = estates.of_region(world.config.regions[0].id).unwrap();
    estate.flags -= EstateFlags::PUBLIC;
    estate.allowed_groups.insert(group);
    estate.revision += 1;
    assert!(estates.store(&estate).unwrap());
    let mut world = world.restart();
    let mut admits = |name| world.try_login(name, "uri:Alpha&9&9&0")["login"].as_str() == "true";
    assert_eq!((admits("Test Two"), admits("Test Three")), (true, false));
}
