//! The command against a real server in this process, for correctness only.

use heartland::admin::AdminServer;
use heartland::host::Server;
use heartland::host::config::Config;
use heartland::host::data_folder::DataFolder;
use heartland::host::status::Monitor;
use heartland::services::{AvatarName, Password, embedded};
use heartland_bots::report::{Figure, Report};
use region_format::oar::{self, Mode};
use region_format::{AgentId, RegionContent, RegionStore};
use std::fs::File;
use std::path::Path;
use std::process::{Command, Output};

const MIXED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../perf/mixed.toml");
const PASSWORD: &str = "walk on";

fn bots(folder: &Path, password: &str, arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_heartland-bots"));
    command.current_dir(folder).env("HEARTLAND_BOTS_PASSWORD", password);
    command.args(arguments).output().unwrap()
}

fn serve(folder: &Path) -> Server {
    let made = bots(folder, "", &["world", MIXED, "."]);
    let count: usize = str::from_utf8(&made.stdout).unwrap().trim().parse().unwrap();
    let config = Config::load(DataFolder::open(folder).unwrap(), 0, 0).unwrap();
    let services = embedded::open(&config.folder.databases()).unwrap();
    let names = (0..count).map(|n| AvatarName::new("Load", &format!("Bot{n}")).unwrap());
    services
        .accounts
        .create(&names.collect::<Vec<_>>(), &Password::new(PASSWORD).unwrap())
        .unwrap();

    let (west, town) = (&config.regions[0], File::open(folder.join("towns/West.oar")).unwrap());
    let mut land = RegionContent::new(west.size, AgentId::NIL);
    let archive = oar::read(town, west.size, |_| Ok(())).unwrap();
    let report = archive.apply(&mut land, Mode::Replace, |_| AgentId::NIL);
    assert_eq!((report.prims, report.warnings.len()), (203, 0));
    RegionStore::open(config.folder.region_dir(west.id)).unwrap().save(&land).unwrap();

    let server = Server::start(&config, services).unwrap();
    server.open_logins();
    server
}

#[test]
fn every_behaviour_works_and_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    let server = serve(folder.path());
    let admin = AdminServer::start(0, server.control().clone()).unwrap();
    let (login, status) = (server.login_uri(), format!("http://{}/status", admin.address()));
    let options = ["--status-uri", &status, "--json", "report.json", "--html", "report.html"];
    let arguments = [&["run", MIXED, "--login-uri", &login], &options[..]].concat();
    let output = bots(folder.path(), PASSWORD, &arguments);
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat())
    );

    let report = Report::load(&folder.path().join("report.json")).unwrap();
    let done = "crossing,teleport,relog,chat,build,delete,sit,stand,attach,texture,inventory";
    for action in done.split(',').chain(["turn lag"]) {
        assert!(report.times_ms.contains_key(action), "no {action} in {report}");
    }
    assert!(report.get(Figure::MeanMetresPerSecond) > Some(0.0), "{report}");
    assert!(!report.position_error.is_empty(), "{report}");
    assert!(std::fs::read_to_string(folder.path().join("report.html")).unwrap().contains("<svg"));

    let status = server.control().status();
    assert_eq!((status.network.malformed, status.regions[0].malformed_messages), (0, 0));
    server.shutdown().unwrap();
}

#[test]
fn a_wrong_password_or_region_stops_the_run_at_the_first_login() {
    let folder = tempfile::tempdir().unwrap();
    let server = serve(folder.path());
    let error = |scenario, password| {
        let arguments = ["run", scenario, "--login-uri", &server.login_uri()];
        let output = bots(folder.path(), password, &arguments);
        assert_eq!(output.status.code(), Some(2));
        String::from_utf8(output.stderr).unwrap()
    };
    let refused = error(MIXED, "other");
    assert!(refused.contains("Load Bot0") && refused.contains("refused"), "{refused}");
    let crowd = MIXED.replace("mixed.toml", "crowd-100.toml");
    let elsewhere = error(&crowd, PASSWORD);
    assert!(elsewhere.contains("another region"), "{elsewhere}");
    server.shutdown().unwrap();

    let other_world = bots(folder.path(), "", &["world", &crowd, "."]);
    assert!(String::from_utf8_lossy(&other_world.stderr).contains("has other regions"));
}
