//! `heartland import opensim`, on small databases.

mod faults;
mod installation;
mod standalone;

use crate::binary::{Outcome, Running, World};
use crate::harness::LiveViewer;
use heartland::protocol::llsd::{Llsd, llsd_map};
use heartland::protocol::xmlrpc;
use heartland::services::Password;
use installation::*;
use region_format::{Prim, PrimId, RegionSize, Terrain};
use standalone::{content, services};
use std::fs;

fn import(world: &World, from: &Installation, flags: &[&str]) -> Outcome {
    world.run(&[&["import", "opensim", from.folder()], flags].concat())
}

fn moved(from: &Installation) -> (World, String) {
    let world = World::default();
    let report = import(&world, from, &[]).unwrap();
    (world, report)
}

#[track_caller]
fn assert_says(report: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(report.contains(phrase), "{phrase:?} is not in:\n{report}");
    }
}

fn log_in(server: &Running, name: &str, password: &str) -> Llsd {
    let (first, last) = name.split_once(' ').unwrap();
    let fields = llsd_map! {
        "first" => first, "last" => last, "start" => "last",
        "passwd" => Password::new(password).unwrap().to_login(),
    };
    let call = xmlrpc::Call { method: "login_to_simulator".into(), params: vec![fields] };
    let mut reply = ureq::post(server.shown("Grid address").unwrap()).send(call.to_xml()).unwrap();
    xmlrpc::parse_response(&reply.body_mut().read_to_vec().unwrap()).unwrap()
}

#[test]
fn a_standalone_moves_unchanged_and_its_people_log_in_with_their_old_passwords() {
    let from = Installation::with_sqlite(&standalone("'AQID'"));
    let before = from.files();
    let (world, report) = moved(&from);
    assert!(from.files() == before, "the installation changed");
    standalone::check(&world);
    assert_says(
        &report,
        &[
            "region \"Farm\": 1 objects, 3 prims, 1 parcels",
            "accounts: 3",
            "prims (1 row): their region is in no region file",
            "inventoryfolders (1 row): they concern someone who has no account here",
            "bakedterrain (1 row)",
            "classifieds (1 row)",
            "estate \"Private\": DenyMinors is true",
            "account \"Ben Hill\": it has no password",
            "account \"Cy Barred\": it stays suspended",
        ],
    );
    assert!(!report.contains(SALT) && !report.contains("Skipped"), "{report}");
    assert!(
        fs::read(world.path("Regions/Regions.ini")).unwrap()
            == before[&from.path("Regions/Regions.ini")]
    );
    assert!(!world.path("unfinished-import").exists());

    let server = world.serve().unwrap();
    assert!(!server.printed.contains("Estate Owner"), "{}", server.printed);
    for (name, password) in [("Ada Lake", "wrong"), ("Ben Hill", PASSWORD)] {
        assert_eq!(log_in(&server, name, password)["login"].as_str(), "false", "{name}");
    }
    assert_says(log_in(&server, "Cy Barred", PASSWORD)["message"].as_str(), &["suspended"]);
    let stored = || {
        let sql = rusqlite::Connection::open(world.path("databases/services.db")).unwrap();
        let query = "SELECT password_hash FROM accounts WHERE first_name = 'Ada'";
        sql.query_row(query, [], |row| row.get::<_, String>(0)).unwrap()
    };
    assert!(stored().contains(SALT));
    let mut ada = LiveViewer::arrive(log_in(&server, "Ada Lake", PASSWORD));
    assert_eq!(ada.viewer.agent, id(ADA));
    ada.until("the barn", |viewer| (21..=23).all(|it| viewer.find(id::<PrimId>(it)).is_some()));
    assert!(stored().starts_with("$argon2id$"), "the first login replaces the old hash");
    assert_eq!(log_in(&server, "Ada Lake", PASSWORD)["login"].as_str(), "true");
}

#[test]
fn a_dry_run_reports_the_same_and_makes_nothing() {
    let (from, world) = (Installation::with_sqlite(&standalone("'AQID'")), World::default());
    let json = |flags| -> serde_json::Value {
        serde_json::from_str(&import(&world, &from, flags).unwrap()).unwrap()
    };
    let mut dry = json(&["--dry-run", "--json"]);
    assert_eq!(fs::read_dir(world.path("").parent().unwrap()).unwrap().count(), 0);
    assert_eq!((dry["dry_run"].take(), &dry["regions"][0]["prims"]), (true.into(), &3.into()));
    dry["dry_run"] = false.into();
    assert_eq!(dry, json(&["--json"]));
}

#[test]
fn an_old_schema_is_read_by_its_own_names_and_defaults() {
    let from = Installation::new(&format!(
        "{SQLITE}[InventoryService]\nConnectionString = \"Data Source=.\\Data\\Inventory.db;Version=3\""
    ));
    let (hash, whole) = (password_hash(), blob(&[0xff; 512]));
    let (ancient, scaled) = (terrain(1_250_000_000), terrain(27));
    let regions = format!(
        "users: UUID username surname passwordHash passwordSalt created
        '0000000000000000000000000000000b', 'Ada', 'Lake', '{hash}', '{SALT}', 5

        terrain: RegionUUID Revision Heightfield
        #1, 1250000000, {ancient}
        #1, 1240000000, x'00'
        #2, 27, {scaled}

        land: UUID RegionUUID LocalLandID Bitmap Desc OwnerUUID
        #61, #1, '1', {whole}, 'Muddy', #11

        prims: UUID SceneGroupID RegionUUID Name GroupPositionX RotationW SitTargetOrientW
        #21, #21, #1, 'Barn', 9.5, 1, 0

        primshapes: UUID ScaleX ScaleY ScaleZ
        #21, 1, 2, 3

        assets: UUID Name Type Data
        '00000000000000000000000000000033', 'Note', 7, x'41'"
    );
    from.execute("OpenSim.db", &tables(&regions));
    fs::create_dir(from.path("data")).unwrap();
    let inventory = "inventoryfolders: UUID name agentID parentID type version
        #31, 'My Inventory', #11, #0, 9, 1

        inventoryitems: UUID avatarID parentFolderID assetID assetType inventoryName creatorsID
        #41, #11, #31, #51, 7, 'Note', #12";
    from.execute("data/inventory.db", &tables(inventory));

    let (world, report) = moved(&from);
    assert_says(&report, &["region \"Farm\": it has no estate", "so it goes to Ada Lake"]);
    let (farm, slope) = (content(&world, FARM), Terrain::from_fn(RegionSize::STANDARD, height));
    assert!(farm.terrain == slope && content(&world, MILL).terrain == slope);
    assert_eq!((&*farm.parcels[0].description, farm.parcels[0].see_avatars), ("Muddy", true));
    let barn = farm.objects[0].root();
    assert_eq!((barn.material, barn.owner), (Prim::MATERIAL_WOOD, id(ADA)));
    assert_eq!((&barn.physics, &barn.sit_target), (&None, &None));
    let note = services(&world).inventory.item(id(ADA), id(41)).unwrap().unwrap();
    assert_eq!((note.folder, note.creator), (id(31), id(BEN)));
    assert_eq!(services(&world).assets.get(note.asset).unwrap().unwrap().data, b"A");
    let reply = log_in(&world.serve().unwrap(), "Ada Lake", PASSWORD);
    assert_eq!(reply["inventory-root"].as_array()[0]["folder_id"].as_uuid(), id::<uuid::Uuid>(31));
}

#[test]
fn assets_come_from_files_and_from_the_deduplicating_store() {
    let from = Installation::new(&format!(
        "{SQLITE}[AssetService]\nBaseDirectory = ./fs\nSpoolDirectory = spool\nRealm = files"
    ));
    from.write("fs/AB/CD/EF/0123/ABCDEF012345.gz", gzip(b"packed"));
    from.write("spool/ABCDEF999999.asset", "spooled");
    let stores = "files: id type hash
        #51, 7, 'ABCDEF012345'
        #52, 7, 'ABCDEF999999'
        #53, 7, '../../OpenSim.ini'

        XAssetsMeta: ID Hash AssetType
        #54, x'01', 0
        #55, x'02', 0

        XAssetsData: Hash Data
        x'01', x'78'

        assets: id assetType data
        #51, 7, x'00'";
    from.execute("OpenSim.db", &tables(stores));
    let (world, report) = moved(&from);
    let data = |number| services(&world).assets.get(id(number)).unwrap().map(|asset| asset.data);
    assert_eq!([51, 52, 54].map(data), ["packed", "spooled", "x"].map(|it| Some(it.into())));
    assert_says(&report, &["35\": its hash is not hexadecimal", "37\": it has no data"]);
}

#[test]
fn settings_that_kept_people_out_are_warned_of() {
    let from = Installation::new(&format!(
        "{SQLITE}[AuthorizationService]\nRegion_Farm = DisallowResidents
        [LoginService]\nMinLoginLevel = 0\nDeniedMacs = 00ff
        [AccessControl]\nDeniedClients = .*Copybot"
    ));
    let (_, report) = moved(&from);
    assert_says(&report, &["Region_Farm no longer keeps", "DeniedMacs no longer", "the beginning"]);
    assert!(!report.contains("MinLoginLevel no longer"), "{report}");
}

#[test]
fn the_library_outlives_the_installation() {
    let from = Installation::new("[LibraryService]\nDefaultLibrary = ./inventory/Libraries.xml");
    let nini = |keys: &[(&str, &str)]| {
        let keys = keys.iter().map(|(name, value)| format!("<Key Name='{name}' Value='{value}'/>"));
        format!("<Nini><Section Name='One'>{}</Section></Nini>", String::from_iter(keys))
    };
    let item = id::<uuid::Uuid>(51).to_string();
    from.write("inventory/Libraries.xml", nini(&[("itemsFile", "Own/Items.xml")]));
    from.write("inventory/Own/Items.xml", nini(&[("inventoryID", &item), ("name", "Straw")]));
    from.write("assets/AssetSets.xml", nini(&[("file", "Set.xml")]));
    from.write("assets/Set.xml", nini(&[("assetID", &item), ("fileName", "straw.jp2")]));
    from.write("assets/straw.jp2", "straw");
    let (world, report) = moved(&from);
    assert_says(&report, &["became default_library = \"library/Libraries.xml\""]);

    from.write("inventory/Own/Items.xml", "<Nini>");
    let (without, report) = moved(&from);
    assert_says(&report, &["the library is not carried over", "Items.xml"]);
    drop(from);
    assert_eq!(services(&world).assets.get(id(51)).unwrap().unwrap().data, b"straw");
    assert!(world.path("library/Own/Items.xml").exists());
    assert!(world.serve().is_ok() && without.serve().is_ok());
}

#[test]
fn a_grid_installation_brings_its_regions_and_estates_only() {
    let from = Installation::new(&format!(
        "{SQLITE}[Modules]\nGridServices = RemoteGridServicesConnector
        [GridService]\nGridServerURI = http://127.0.0.1:8003"
    ));
    from.execute("OpenSim.db", &standalone("'AQID'"));
    let (world, report) = moved(&from);
    assert_says(&report, &["UserAccounts (4 rows): on a grid", "stay with the grid"]);
    assert_says(&fs::read_to_string(world.path("heartland.toml")).unwrap(), &["[grid]", ":8003"]);
    assert_eq!(content(&world, FARM).objects[0].root().owner, id(BEN));
    assert_eq!(services(&world).estates.of_region(id(MILL)).unwrap().owner, Some(id(BEN)));
    assert_eq!(services(&world).accounts.by_id(id(ADA)).unwrap(), None);
}
