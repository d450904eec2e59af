//! Damaged rows, and installations that cannot be moved.

use super::installation::*;
use super::standalone::{content, services};
use super::{assert_says, import, moved};
use crate::binary::World;
use crate::commands::assert_refused;
use heartland::services::{FolderType, MAX_FOLDER_DEPTH};
use std::fs;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

#[test]
fn a_bad_row_is_named_and_the_rest_is_carried() {
    let (ground, huge) = (terrain(22), blob(&[0xff; 16]));
    let from = Installation::with_sqlite(&tables(&format!(
        "UserAccounts: PrincipalID FirstName LastName
        #11, 'Ada', 'van Lake'
        #12, 'ADA', 'van_lake'
        'no\u{1b}id', 'Cy', 'Barred'

        terrain: RegionUUID Revision Heightfield
        #1, 22, {ground}
        #2, 22, {huge}

        land: UUID RegionUUID Bitmap
        #61, #1, x'ffffff'

        prims: UUID SceneGroupID RegionUUID GroupPositionX VelocityX RotationW Vehicle
        #21, #21, #1, 900, 9e999, 7, '<Vehicle>'
        #22, #29, #1, 1, 0, 1, ''

        assets: id assetType data
        #51, 0, NULL
        #52, 0, x'01'"
    )));
    let (world, report) = moved(&from);
    let (warnings, skipped) = report.split_once("Skipped as damaged:").unwrap();
    assert_says(
        warnings,
        &[
            "it now logs in as \"Ada van_Lake\"",
            "15\": its velocityx is unreadable",
            "15\": its Vehicle is not XML",
            "15\": it has no shape",
            "was outside the region",
        ],
    );
    assert_says(
        skipped,
        &[
            "0c\": Ada van_Lake",
            "UserAccounts \"no\\u{1b}id\"",
            "02\": the terrain claims to be",
            "3d\": its bitmap",
            "16\": its root prim",
            "33\": it has no data",
        ],
    );
    let farm = content(&world, FARM);
    assert_eq!((farm.prim_count(), farm.terrain.get(8, 64)), (1, height(8, 64)));
    assert!(farm.objects[0].root().rotation.is_normalized());
    assert_eq!(farm.parcels[0].area(), 65_536);
    assert!(services(&world).assets.exists(id(52)).unwrap());
}

#[test]
fn a_tangled_inventory_loses_nothing() {
    let deep: String = (100..200).map(|n| format!("\n#{}, #11, #{n}, 'Deep', -1", n + 1)).collect();
    let from = Installation::with_sqlite(&tables(&format!(
        "UserAccounts: PrincipalID FirstName LastName
        #11, 'Ada', 'Lake'

        inventoryfolders: folderID agentID parentFolderID folderName type
        #30, #11, #0, 'Second root', 8
        #31, #11, #0, 'My Inventory', 8
        #32, #11, #31, 'Trash', 14
        #33, #11, #31, 'Trash again', 14
        #34, #11, #35, 'Hen', -1
        #35, #11, #34, 'Egg', -1
        #36, #11, #37, 'Child of an orphan', -1
        #37, #11, #98, 'Orphan', 46
        #100, #11, #31, 'Deep', -1{deep}

        inventoryitems: inventoryID avatarID parentFolderID inventoryName
        #41, #11, #97, '{}'",
        "é".repeat(200)
    )));
    let (world, _) = moved(&from);
    let inventory = services(&world).inventory;
    let folder = |which| inventory.folder(id(ADA), which).unwrap().unwrap();
    let lost = inventory.system_folder(id(ADA), FolderType::LOST_AND_FOUND).unwrap().id;
    for number in (30..=37).chain(100..=200) {
        let path = std::iter::successors(Some(id(number)), |id| folder(*id).parent);
        assert_eq!(path.take(MAX_FOLDER_DEPTH).last(), Some(id(31)), "folder {number}");
    }
    assert_eq!([30, 32, 33, 37].map(|number| folder(id(number)).kind.0), [-1, 14, -1, -1]);
    assert_eq!([36, 37].map(|number| folder(id(number)).parent), [Some(id(37)), Some(lost)]);
    let item = inventory.item(id(ADA), id(41)).unwrap().unwrap();
    assert_eq!((item.folder, item.name), (lost, "é".repeat(127)));
}

#[test]
fn a_refusal_names_the_cause_and_leaves_nothing() {
    let refused = |from: &Installation, words: &[&str]| {
        let world = World::default();
        let outcome = import(&world, from, &[]);
        assert!(!format!("{outcome:?}").contains("hush"), "{outcome:?}");
        assert_refused(outcome, words);
        assert!(!world.path("").exists());
    };
    let using = |provider: &str, connection: &str| {
        Installation::new(&format!(
            "[DatabaseService]\nStorageProvider = OpenSim.Data.{provider}.dll
            ConnectionString = \"Database=sim;Password=hush;{connection}\""
        ))
    };
    refused(&using("PGSQL", ""), &["PGSQL", "save oar", "save iar"]);
    refused(&using("MySQL", "SslMode=Required"), &["TLS"]);
    refused(&using("MySQL", "User ID='hush"), &["open quote"]);
    let nowhere = tempfile::tempdir().unwrap();
    let socket = format!("Data Source={}/socket", nowhere.path().display());
    refused(&using("MySQL", &socket), &["the MySQL database \"sim\""]);

    let from = Installation::with_sqlite(&standalone("''"));
    from.write("OpenSim.db-journal", "unfinished");
    refused(&from, &["OpenSim.db", "did not stop cleanly"]);
    fs::remove_file(from.path("OpenSim.db-journal")).unwrap();

    // Unlike a lack of rights, a link to itself stops root too.
    std::os::unix::fs::symlink("config", from.path("config")).unwrap();
    refused(&from, &["cannot read", "config"]);
    fs::remove_file(from.path("config")).unwrap();

    let mut stand_in = Command::new("cat");
    stand_in.arg0("./OpenSim").current_dir(from.path("")).stdin(Stdio::piped());
    let mut stand_in = stand_in.spawn().unwrap();
    refused(&from, &["OpenSimulator is running", &stand_in.id().to_string()]);
    stand_in.wait().unwrap();

    // Damage that is met only after the regions and people have been written.
    let store = "[Groups]\nConnectionString = URI=file:groups.db";
    from.write("OpenSim.ini", format!("{SQLITE}{store}"));
    from.write("groups.db", [7; 4096]);
    refused(&from, &["groups.db", "not a database"]);
}

#[test]
fn a_world_is_never_replaced_but_an_interrupted_import_is() {
    let (from, world) = (Installation::new(SQLITE), World::default());
    fs::create_dir_all(world.path("unfinished-import/Regions")).unwrap();
    fs::write(world.path("unfinished-import/Regions/Stale.ini"), "").unwrap();
    assert_says(&import(&world, &from, &[]).unwrap(), &["OpenSim.db does not exist"]);
    assert!(!world.path("Regions/Stale.ini").exists());
    assert_refused(import(&world, &from, &[]), &["already holds a world", "--data"]);
    assert!(world.path("Regions/Regions.ini").exists());
}
