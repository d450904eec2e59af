//! A real inventory archive, through the real command.

use crate::binary::World;
use crate::material;
use heartland::services::embedded;
use region_format::AssetType;

#[test]
fn an_inventory_archive_gives_eleven_items_and_their_assets() {
    let (world, file) = (World::default(), material("samples/testerparts.iar"));
    world.add_user(&["Ada Lake"], "a long password").unwrap();
    let report = world.run(&["import", "iar", file.to_str().unwrap(), "--user", "Ada Lake"]);
    assert!(report.as_ref().unwrap().contains("items: 11\n  assets: 27\n"), "{report:?}");

    let services = embedded::open(&world.path("databases")).unwrap();
    let ada = services.accounts.by_name(&"Ada Lake".parse().unwrap()).unwrap().unwrap().id;
    let folder = services.inventory.skeleton(ada).unwrap().pop().unwrap();
    let items = services.inventory.contents(ada, folder.id).unwrap().unwrap().items;
    assert_eq!((&*folder.name, items.len()), ("Tester parts", 11));
    for item in items {
        let asset = services.assets.get(item.asset).unwrap().expect(&item.name);
        assert_eq!(asset.kind, item.asset_type);
        if asset.kind != AssetType::OBJECT {
            continue;
        }
        let (object, _) = region_format::xml::read_object(&asset.data).unwrap();
        for inner in object.prims().iter().flat_map(|prim| &prim.inventory) {
            assert!(services.assets.exists(inner.asset).unwrap(), "{}", inner.name);
        }
    }
}
