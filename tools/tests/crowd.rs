//! A few bots in a tiny town, against a real server in this process.

use heartland::host::Server;
use heartland::host::config::Config;
use heartland::host::data_folder::DataFolder;
use heartland::services::{AvatarName, Password, embedded};
use heartland_bots::crowd::Crowd;
use heartland_bots::town::Town;
use region_format::oar::{self, Mode};
use region_format::{AgentId, RegionContent, RegionSize, RegionStore};
use std::path::Path;
use std::time::Duration;

const BOTS: usize = 6;
const TOWN: Town = Town { size: RegionSize::STANDARD, prims: 203, seed: 1 };

fn password() -> Password {
    Password::new("walk on").unwrap()
}

fn serve_town(folder: &Path) -> Server {
    let config = Config::load(DataFolder::open(folder).unwrap(), 0, 0).unwrap();
    let services = embedded::open(&config.folder.databases()).unwrap();
    let names = (0..BOTS).map(|n| AvatarName::new("Load", &format!("Bot{n}")).unwrap());
    services.accounts.create(&names.collect::<Vec<_>>(), &password()).unwrap();

    let mut archive = Vec::new();
    TOWN.write_oar(&mut archive).unwrap();
    let (region, mut land) = (config.regions[0].id, RegionContent::new(TOWN.size, AgentId::NIL));
    let archive = oar::read(&archive[..], TOWN.size, |_| Ok(())).unwrap();
    let report = archive.apply(&mut land, Mode::Replace, |_| AgentId::NIL);
    assert_eq!((report.prims, report.warnings.len()), (TOWN.prims, 0));
    RegionStore::open(config.folder.region_dir(region)).unwrap().save(&land).unwrap();

    let server = Server::start(&config, services).unwrap();
    server.open_logins();
    server
}

fn crowd(server: &Server) -> Crowd {
    Crowd {
        login_uri: server.login_uri(),
        name: "Load Bot".parse().unwrap(),
        password: password(),
        count: BOTS,
        region: "Heartland".into(),
        size: TOWN.size,
        prims: TOWN.prims,
        seed: 1,
        scene_wait: Duration::from_secs(60),
        // Every bot turns within this.
        window: Duration::from_secs(5),
        server_pid: None,
    }
}

#[test]
fn bots_get_the_whole_town_see_each_other_turn_and_log_out() {
    let folder = tempfile::tempdir().unwrap();
    let server = serve_town(folder.path());
    let report = crowd(&server).run().unwrap();
    assert!(report.failures.is_empty(), "{report}");
    assert_eq!([report.arrived, report.got_whole_scene, report.logged_out], [BOTS; 3], "{report}");
    assert!(report.pairs > 0 && report.missed_pairs == 0, "{report}");
    assert!(report.mean_metres_per_second > 0.0, "{report}");
    assert!(report.queue_events >= BOTS, "each is sent its parcel");

    let status = server.status_source()();
    assert_eq!((status.network.malformed, status.regions[0].malformed_messages), (0, 0));
    server.shutdown().unwrap();
}

#[test]
fn a_wrong_password_or_region_stops_the_run_at_the_first_login() {
    let folder = tempfile::tempdir().unwrap();
    let server = serve_town(folder.path());
    let error = |crowd: Crowd| format!("{:#}", crowd.run().unwrap_err());
    let refused = error(Crowd { password: Password::new("other").unwrap(), ..crowd(&server) });
    assert!(refused.contains("Load Bot0") && refused.contains("refused"), "{refused}");
    let elsewhere = error(Crowd { region: "Nowhere".into(), ..crowd(&server) });
    assert!(elsewhere.contains("another region"), "{elsewhere}");
    server.shutdown().unwrap();
}
