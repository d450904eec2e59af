//! What the world made of `installation::standalone` must hold, whichever database that was in.

use super::installation::*;
use crate::binary::World;
use glam::Vec3;
use heartland::services::*;
use region_format::*;
use std::collections::BTreeSet;

pub fn services(world: &World) -> Services {
    embedded::open(&world.path("databases")).unwrap()
}

pub fn content(world: &World, region: u128) -> RegionContent {
    let store = RegionStore::open(world.path(&format!("snapshots/{}", id::<RegionId>(region))));
    store.unwrap().latest().unwrap().unwrap().load().unwrap()
}

pub fn check(world: &World) {
    check_regions(world);
    let services = services(world);
    check_estates(&services);
    check_people(&services);
    check_society(&services);
}

fn check_regions(world: &World) {
    let farm = content(world, FARM);
    assert!(farm.terrain == Terrain::from_fn(RegionSize::STANDARD, height));
    let settings = &farm.settings;
    assert_eq!((settings.block_fly, settings.maturity, settings.water_height), (true, 2, 17.5));
    assert_eq!(settings.terrain_start_heights, [10.0, 12.0, 10.0, 10.0]);
    assert_eq!((settings.telehub, settings.spawn_points[0].distance), (Some(id(21)), 4.0));
    assert!(settings.environment.contains("day_cycle"));
    assert_eq!((settings.agent_limit, content(world, MILL).settings.agent_limit), (0, 15));
    assert_eq!(content(world, MILL).parcels[0].owner, id(BEN));

    let [yard] = &farm.parcels[..] else { panic!("{:?}", farm.parcels) };
    assert_eq!((yard.id, yard.local_id, &*yard.description), (id(61), 3, "Muddy"));
    assert_eq!((yard.owner, yard.group_owned, yard.flags.bits()), (id(71), true, 0x8000_0001));
    assert_eq!((yard.media.width, yard.media.height), (640, 480));
    assert_eq!(yard.access, [AccessEntry { agent: id(13), expires: 99, flags: AccessFlags::BAN }]);

    let [object] = &farm.objects[..] else { panic!("{:?}", farm.objects) };
    let [barn, door, roof] = object.prims() else { panic!("{object:?}") };
    assert_eq!([barn.id, door.id, roof.id], [21, 22, 23].map(id));
    assert_eq!(barn.position, Vec3::new(100.123_46, 100.0, 0.0));
    assert_eq!((roof.position, barn.scale), (Vec3::Z * 2.0, Vec3::new(4.0, 5.0, 6.0)));
    assert_eq!(barn.shape, PrimShape { path_twist: -20, ..PrimShape::SPHERE });
    assert_eq!((&*barn.texture_entry, &*barn.texture_animation), (&[7, 8][..], &[1, 2, 3][..]));
    assert_eq!((barn.owner, barn.permissions.owner), (id(BEN), Permissions::default().owner));
    assert_eq!(door.permissions.owner.bits(), u32::MAX);
    assert_eq!((barn.creator, &*barn.creator_data), (id(99), "http://far.example/;Di Far"));
    assert_eq!((barn.physics.as_ref().unwrap().density, &door.physics), (500.0, &None));
    assert_eq!((&*door.inventory[0].name, door.inventory[0].asset), ("Hinge", id(51)));
    let exported = xml::write_object(object);
    for kept in ["<Vehicle><TYPE>2</TYPE></Vehicle>", "<lnkstdt>AQID</lnkstdt>", "&lt;OSMedia/"] {
        assert!(exported.contains(kept), "{kept} is not in {exported}");
    }
}

fn check_estates(services: &Services) {
    let [fields, private] = [FARM, MILL].map(|it| services.estates.of_region(id(it)).unwrap());
    assert_eq!((fields.id, &*fields.name, fields.owner), (102, "Fields", Some(id(ADA))));
    assert_eq!((fields.flags, fields.covenant), (EstateFlags::default(), id(51)));
    assert_eq!((fields.managers, fields.banned), ([id(BEN)].into(), [id(13)].into()));
    assert_eq!((private.id, private.owner), (105, Some(id(BEN))));
    assert_eq!((private.flags, private.managers), (EstateFlags::empty(), BTreeSet::new()));
    assert_eq!((private.allowed, private.allowed_groups), ([id(ADA)].into(), [id(71)].into()));
}

fn check_people(services: &Services) {
    let ada = id(ADA);
    let account = services.accounts.by_id(ada).unwrap().unwrap();
    assert_eq!((account.level, account.created, &*account.title), (200, 1_300_000_000, "Reeve"));
    assert_eq!(services.accounts.search("GRID", 0, 9).unwrap(), []);
    let home = services.grid_users.get(ada).unwrap().home.unwrap();
    assert_eq!((home.region, home.position), (id(MILL), Vec3::new(10.0, 20.0, 30.0)));
    assert_eq!(services.preferences.get(ada).unwrap().maturity, 2);

    let worn = Worn { kind: 0, item: id(41), asset: id(51) };
    assert_eq!(services.avatars.wearables(ada).unwrap(), [worn]);
    assert_eq!(services.avatars.attachments(ada).unwrap(), [WornObject { point: 2, item: id(42) }]);
    assert_eq!(services.avatars.appearance(ada).unwrap().unwrap().visual_params, [1, 2, 3]);
    let shape = services.inventory.item(ada, id(41)).unwrap().unwrap();
    assert_eq!((&*shape.name, shape.folder, shape.creator), ("Größe", id(31), id(BEN)));
    assert_eq!(shape.permissions.owner.bits(), u32::MAX);
    let outfit = |owner| {
        let folder = services.inventory.system_folder(owner, FolderType::CURRENT_OUTFIT).unwrap();
        services.inventory.contents(owner, folder.id).unwrap().unwrap().items
    };
    assert_eq!(Vec::from_iter(outfit(ada).iter().map(Item::link_target)), [Some(id(41))]);
    assert_eq!(services.inventory.skeleton(ada).unwrap().len(), Folder::new_skeleton().len());
    assert!(!outfit(id(BEN)).is_empty(), "one who had no inventory gets a first outfit");
    let asset = services.assets.get(id(51)).unwrap().unwrap();
    assert_eq!((asset.kind, asset.data), (AssetType::BODY_PART, vec![0, 0xff, 0x41]));
}

fn check_society(services: &Services) {
    let (ada, ben) = (id(ADA), id(BEN));
    let held = FriendRights::SEE_ONLINE;
    let friend = Friend { id: ben, given: held | FriendRights::MODIFY_OBJECTS, held };
    assert_eq!(services.friends.of(ada).unwrap(), [friend]);
    assert_eq!(services.friends.offers_to(ada).unwrap()[0].from, id(13));
    let about = services.profiles.get(ada).unwrap().about;
    assert_eq!((&*about.text, about.publish), ("Keeps bees", true));
    assert_eq!(services.profiles.picks(ada).unwrap()[0].position.x, 256_010.25);
    assert_eq!(services.profiles.notes(ada, ben).unwrap(), "Owes honey");
    assert!(services.mutes.blocks_text(ada, id(13)).unwrap());
    assert_eq!(services.offline_messages.waiting(ben).unwrap()[0].1.text, "Tea & cake?");
    let [growers] = &services.groups.memberships(ada).unwrap()[..] else { panic!() };
    assert_eq!((growers.group, &*growers.title, growers.active), (id(71), "Head", true));
    assert_eq!(growers.powers.bits(), 6);
}
