//! The real command on a grid: from its settings, through start and stop, to the other commands.

use super::Joined;
use super::contract::region;
use super::double::{Mood, Robust};
use crate::binary::World;

const REGIONS: &str = "[Alder]\nRegionUUID = 00000000-0000-0000-0000-00000000000a\n\
    Location = 1000,1000\nSizeX = 256\nSizeY = 256\nInternalPort = 0\n\
    [Birch]\nRegionUUID = 00000000-0000-0000-0000-00000000000b\n\
    Location = 1001,1000\nInternalPort = 0\n";

fn world(robust: &Robust, more: &str) -> World {
    let world = World::with_regions(REGIONS);
    std::fs::write(world.path("heartland.toml"), robust.toml() + more).unwrap();
    world
}

#[test]
fn a_server_registers_shows_its_map_sends_logins_away_and_deregisters() {
    let Joined { robust, services, ann, .. } = &Joined::start();
    let (crashed, alder) = (robust.log_in(*ann), region_format::RegionId::from_u128(10));
    services.presence.report(crashed, alder).unwrap();
    let more = "estate_owner = 'ann test'\nlogin_url = 'http://127.0.0.1:8002'";
    let world = world(robust, more);
    let server = world.serve().unwrap();
    assert!(server.printed.contains("log in at http://127.0.0.1:8002/"), "{}", server.printed);
    assert!(robust.state().sessions.is_empty());
    let found = services.grid.by_id(alder).unwrap().unwrap();
    assert_eq!(services.grid.listing(alder).unwrap().owner, *ann);

    let login = "<methodCall><methodName>login_to_simulator</methodName></methodCall>";
    let reply = ureq::post(&found.server_uri).send(login).unwrap().body_mut().read_to_string();
    assert!(reply.unwrap().contains("Log in at http://127.0.0.1:8002/"));

    super::eventually(|| {
        let state = robust.state();
        state.regions.values().all(|it| state.assets.contains_key(&it["regionMapTexture"]))
    });
    let tiles = robust.state().tiles.clone();
    assert!(tiles.keys().eq(&[[1000, 1000], [1001, 1000]]));
    assert!(
        tiles
            .values()
            .all(|it| zune_jpeg::JpegDecoder::new(std::io::Cursor::new(it)).decode().is_ok())
    );

    assert!(server.stop("TERM").success());
    assert!(robust.state().regions.is_empty());
    assert_eq!(robust.state().calls.last().unwrap(), "/presence logoutregion");
}

#[test]
fn a_start_that_fails_names_the_cause_and_leaves_nothing_registered() {
    let Joined { robust, services, .. } = &Joined::start();
    let refusal = |more| world(robust, more).serve().unwrap_err();
    services.grid.register(region("Taken", [1001, 1000], 256)).unwrap();
    let overlap = refusal("");
    assert!(overlap.contains("\"Birch\"") && overlap.contains("overlaps another"), "{overlap}");
    assert_eq!(robust.state().regions.len(), 1);
    for (more, cause) in [
        ("estate_owner = 'No One'", "has no account \"No One\""),
        ("user = 'region'", "both user and password"),
        ("login_url = 'grid.example.org:8002'", "expected an address"),
        ("login_url = 'http://127.0.0.1:80020'", "the port must be"),
        ("certificate_file = 'heartland.toml'", "no certificate"),
    ] {
        assert!(refusal(more).contains(cause), "{}", refusal(more));
    }
    robust.state().absent = ["/grid"].into();
    assert!(refusal("").contains("private port"));
    robust.state().mood = Mood::Dead;
    assert!(refusal("").contains("is not answering"));
}

#[test]
fn a_server_stops_cleanly_while_the_grid_is_down() {
    let robust = Robust::start();
    let world = world(&robust, "");
    let server = world.serve().unwrap();
    robust.state().mood = Mood::Dead;
    assert_eq!(server.status().regions.len(), 2);
    assert!(server.stop("TERM").success());
}

#[test]
fn the_other_commands_use_the_grid_or_say_why_not() {
    let Joined { robust, services, ann, bob, .. } = &Joined::start();
    let (note, root) = (super::goods::note(10), super::goods::root(services, *ann));
    services.assets.store(&note).unwrap();
    services
        .inventory
        .add_item(&heartland::services::Item::new(*ann, root, "Log", note.id, note.kind))
        .unwrap();
    let world = world(robust, "");
    assert!(world.add_user(&["Cat Test"], "secret").unwrap_err().contains("ROBUST's console"));

    let file = world.path("ann.iar");
    let file = file.to_str().unwrap();
    world.run(&["export", "iar", file, "--user", "Ann Test"]).unwrap();
    robust.state().assets.clear();
    world.run(&["import", "iar", file, "--user", "Bob Test"]).unwrap();
    let state = robust.state();
    assert!(state.assets.contains_key(&note.id.to_string()));
    assert!(state.items.values().any(|it| it["Name"] == "Log" && it["Owner"] == bob.to_string()));
}
