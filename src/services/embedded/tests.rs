//! Tests of the embedded services, through their traits.

use super::*;
use crate::services::*;
use glam::Vec3;
use region_format::{AgentId, Asset, AssetId, AssetType, RegionHandle, RegionId, SessionId};
use rusqlite::Connection;
use tempfile::tempdir;

fn name(text: &str) -> AvatarName {
    text.parse().unwrap()
}

fn password() -> Password {
    Password::new("secret").unwrap()
}

fn add(services: &Services, text: &str) -> Account {
    services.accounts.create(&[name(text)], &password()).unwrap().remove(0)
}

fn asset(id: u128, data: &[u8]) -> Asset {
    Asset::new(AssetId::from_u128(id), AssetType::NOTECARD, data.into())
}

fn region(name: &str, cell_x: u32, cell_y: u32, metres: u32) -> RegionInfo {
    RegionInfo {
        id: RegionId::random(),
        name: name.to_owned(),
        handle: RegionHandle::from_metres(cell_x * 256, cell_y * 256),
        size: metres.try_into().unwrap(),
        udp: "127.0.0.1:9000".parse().unwrap(),
        server_uri: "http://127.0.0.1:9000/".to_owned(),
    }
}

#[test]
fn only_the_right_name_and_password_authenticate() {
    let services = in_memory().unwrap();
    let ada = add(&services, "Åda Lake");
    let accounts = services.accounts;
    assert_eq!(accounts.by_id(ada.id).unwrap().unwrap().name.first(), "Åda");
    assert_eq!(accounts.authenticate(&name("åDA lake"), &password()).unwrap(), Some(ada));
    let wrong = Password::new("Secret").unwrap();
    assert_eq!(accounts.authenticate(&name("Åda Lake"), &wrong).unwrap(), None);
    assert_eq!(accounts.authenticate(&name("No Body"), &password()).unwrap(), None);
}

#[test]
fn one_taken_name_refuses_all() {
    let services = in_memory().unwrap();
    let names = ["Bot One", "Bot Two", "BOT one"].map(name);
    let error = services.accounts.create(&names, &password()).unwrap_err();
    assert_eq!(error.to_string(), "there already is an account named Bot One");
    assert_eq!(services.accounts.by_name(&names[1]).unwrap(), None);
    assert_eq!(services.estates.of_region(RegionId::random()).unwrap().owner, None);
}

#[test]
fn the_first_account_owns_the_estate_of_old_and_new_regions() {
    let services = in_memory().unwrap();
    let early = RegionId::random();
    assert_eq!(services.estates.of_region(early).unwrap().owner, None);
    let made = services.accounts.create(&["Bot One", "Bot Two"].map(name), &password()).unwrap();
    for region in [early, RegionId::random()] {
        assert_eq!(services.estates.of_region(region).unwrap().owner, Some(made[0].id));
    }
}

#[test]
fn data_outlives_a_restart_and_sessions_do_not() {
    let folder = tempdir().unwrap();
    let services = open(folder.path()).unwrap();
    let ada = add(&services, "Ada Lake");
    let place = |x| Place { region: RegionId::from_u128(7), position: x, look_at: Vec3::Y };
    let (last, home) = (place(Vec3::new(0.1, 2.0, 3.0)), place(Vec3::ONE));
    services.grid_users.set_last(ada.id, home).unwrap();
    services.grid_users.set_last(ada.id, last).unwrap();
    services.grid_users.set_home(ada.id, home).unwrap();
    assert!(services.grid_users.set_last(ada.id, place(Vec3::NAN)).is_err());
    services.presence.logged_in(ada.id, SessionId::random()).unwrap();
    let folders = services.inventory.skeleton(ada.id).unwrap();
    let note = Asset { name: "Note".into(), creator: ada.id, ..asset(1, b"text") };
    services.assets.store(&note).unwrap();
    drop(services);

    let services = open(folder.path()).unwrap();
    let expected = GridUser { last: Some(last), home: Some(home) };
    assert_eq!(services.grid_users.get(ada.id).unwrap(), expected);
    assert_eq!(services.inventory.skeleton(ada.id).unwrap(), folders);
    assert_eq!(services.assets.get(note.id).unwrap(), Some(note));
    assert_eq!(services.presence.by_agent(ada.id).unwrap(), None);
}

#[test]
fn equal_data_is_stored_once_and_an_id_is_never_overwritten() {
    let folder = tempdir().unwrap();
    let assets = open(folder.path()).unwrap().assets;
    assert!(assets.store(&asset(1, b"same")).unwrap());
    assert!(assets.store(&asset(2, b"same")).unwrap());
    assert!(assets.store(&asset(3, b"")).unwrap());
    assert!(!assets.store(&asset(1, b"other")).unwrap());
    for stored in [asset(1, b"same"), asset(2, b"same"), asset(3, b"")] {
        assert_eq!(assets.get(stored.id).unwrap(), Some(stored));
    }
    let sql = Connection::open(folder.path().join(ASSETS.file)).unwrap();
    assert_eq!(sql.query_row("SELECT count(*) FROM contents", [], |row| row.get(0)), Ok(2));
}

#[test]
fn an_open_batch_holds_up_nobody_and_rolls_back_when_dropped() {
    let folder = tempdir().unwrap();
    let services = open(folder.path()).unwrap();
    // More than SQLite's page cache, so that it spills into the log.
    let large = asset(1, &vec![7; 4 << 20]);
    let mut batch = services.assets.batch().unwrap();
    assert!(batch.store(&large).unwrap());

    assert!(!services.assets.exists(large.id).unwrap());
    let ada = add(&open(folder.path()).unwrap(), "Ada Lake");
    assert_eq!(services.accounts.authenticate(&ada.name, &password()).unwrap(), Some(ada));

    drop(batch);
    assert!(services.assets.store(&asset(2, b"later")).unwrap());
    assert!(!services.assets.exists(large.id).unwrap());
}

#[test]
fn a_batch_that_filled_the_disk_stores_nothing_more() {
    let database = Database::in_memory(&ASSETS).unwrap();
    database.write(|sql| sql.pragma_update(None, "max_page_count", 20)).unwrap();
    let assets = super::assets::AssetStore(database.into());
    let mut batch = assets.batch().unwrap();
    batch.store(&asset(1, b"first")).unwrap();
    assert!(batch.store(&asset(2, &[7; 200_000])).unwrap_err().to_string().contains("full"));
    assert!(batch.store(&asset(3, b"last")).is_err() && batch.commit().is_err());
    assert!([1, 2, 3].iter().all(|&id| !assets.exists(AssetId::from_u128(id)).unwrap()));
}

#[test]
fn several_may_make_the_same_world_at_once() {
    let folder = tempdir().unwrap();
    let path = &folder.path().join("new");
    let names = ["Bot A", "Bot B", "Bot C", "Bot D"];
    std::thread::scope(|scope| {
        for text in names {
            scope.spawn(move || add(&open(path).unwrap(), text));
        }
    });
    let accounts = open(path).unwrap().accounts;
    assert!(names.iter().all(|text| accounts.by_name(&name(text)).unwrap().is_some()));
}

#[test]
fn version_1_files_are_read() {
    let folder = tempdir().unwrap();
    let samples = [
        (SERVICES.file, include_str!("samples/services-1.sql")),
        (ASSETS.file, include_str!("samples/assets-1.sql")),
    ];
    for (file, sample) in samples {
        Connection::open(folder.path().join(file)).unwrap().execute_batch(sample).unwrap();
    }
    let services = open(folder.path()).unwrap();
    let ada = services.accounts.authenticate(&name("Ada Lake"), &password()).unwrap().unwrap();
    let region = RegionId::from_u128(2);
    assert_eq!(services.estates.of_region(region).unwrap().owner, Some(ada.id));
    let last = Place { region, position: Vec3::new(10.0, 20.0, 30.0), look_at: Vec3::Y };
    assert_eq!(services.grid_users.get(ada.id).unwrap(), GridUser { last: Some(last), home: None });
    assert_eq!(services.inventory.skeleton(ada.id).unwrap()[1].name, "Textures");
    assert_eq!(services.assets.get(AssetId::from_u128(5)).unwrap(), Some(asset(5, b"abc")));
    assert_eq!(services.groups.memberships(ada.id).unwrap().len(), 1);
    assert_eq!(services.mutes.of(ada.id).unwrap().len(), 1);
    assert_eq!(services.profiles.get(ada.id).unwrap().about.text, "Sample text");
    assert!(services.avatars.appearance(ada.id).unwrap().is_some());

    // A table or column that was added without a migration would be missing here.
    let fresh = tempdir().unwrap();
    open(fresh.path()).unwrap();
    for file in [SERVICES.file, ASSETS.file] {
        assert_eq!(columns(&folder.path().join(file)), columns(&fresh.path().join(file)));
    }
}

fn columns(file: &Path) -> String {
    let all =
        "SELECT group_concat(t.name || '.' || c.name || ' ' || c.type ORDER BY t.name, c.name)
        FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'";
    Connection::open(file).unwrap().query_row(all, [], |row| row.get(0)).unwrap()
}

#[test]
fn migrations_run_once_and_all_or_not_at_all() {
    const FIRST: &str = "CREATE TABLE t (n); INSERT INTO t VALUES (1)";
    const SECOND: &str = "UPDATE t SET n = n + 1";
    let folder = tempdir().unwrap();
    let value = |migrations| {
        Database::open(folder.path(), &Schema { file: "test.db", migrations })?
            .read(|sql| sql.query_row("SELECT n FROM t", [], |row| row.get::<_, i32>(0)))
    };
    assert_eq!(value(&[FIRST]).unwrap(), 1);
    assert!(value(&[FIRST, SECOND, "nonsense"]).is_err());
    assert_eq!(value(&[FIRST]).unwrap(), 1);
    assert_eq!(value(&[FIRST, SECOND]).unwrap(), 2);
    assert_eq!(value(&[FIRST, SECOND]).unwrap(), 2);
    let refusal = value(&[FIRST]).unwrap_err().to_string();
    assert!(refusal.contains("test.db is of version 2, written by a newer"), "{refusal}");
}

#[test]
fn a_file_that_is_no_database_is_named_and_left_alone() {
    let folder = tempdir().unwrap();
    let path = folder.path().join(SERVICES.file);
    std::fs::write(&path, [b'x'; 1000]).unwrap();
    let error = open(folder.path()).err().unwrap().to_string();
    assert!(error.contains("services.db: file is not a database"), "{error}");
    assert_eq!(std::fs::read(path).unwrap(), [b'x'; 1000]);
}

#[test]
fn a_late_logout_does_not_end_the_next_session() {
    let presence = in_memory().unwrap().presence;
    let (agent, region) = (AgentId::random(), RegionId::random());
    let (old, id) = (SessionId::random(), SessionId::random());
    presence.logged_in(agent, old).unwrap();
    presence.logged_in(agent, id).unwrap();
    assert!(presence.report(old, region).is_err());
    presence.logged_out(old).unwrap();
    presence.report(id, region).unwrap();
    assert_eq!(
        presence.by_agent(agent).unwrap(),
        Some(Session { id, agent, region: Some(region) })
    );
    presence.logged_out(id).unwrap();
    assert_eq!(presence.by_session(id).unwrap(), None);
}

#[test]
fn regions_may_touch_but_not_overlap_or_share_a_name() {
    let grid = in_memory().unwrap().grid;
    let wide = region("Wide", 1000, 1000, 512);
    let east = region("East", 1002, 1001, 256);
    for region in [&wide, &east, &wide] {
        grid.register(region.clone()).unwrap();
    }
    let refusal = |region| grid.register(region).unwrap_err().to_string();
    assert_eq!(
        refusal(region("Inner", 1001, 1001, 256)),
        r#"region "Inner" (256 m, at 1001,1001) overlaps region "Wide" (512 m, at 1000,1000)"#
    );
    assert!(refusal(region("Corner", 999, 1001, 512)).contains("overlaps"));
    assert!(refusal(region("WIDE", 5, 5, 256)).contains("two regions are named"));

    assert_eq!(grid.by_name("eAST").unwrap().as_ref(), Some(&east));
    assert_eq!(grid.by_position(256_511, 256_511).unwrap().as_ref(), Some(&wide));
    assert_eq!(grid.by_position(256_512, 256_255).unwrap(), None);
    assert_eq!(grid.default_region().unwrap().as_ref(), Some(&wide));
    grid.deregister(wide.id).unwrap();
    assert_eq!(grid.by_id(wide.id).unwrap(), None);
    assert_eq!(grid.default_region().unwrap(), Some(east));
}
