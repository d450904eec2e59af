//! `heartland import opensim` against a throwaway MariaDB server on a Unix socket.

#[path = "../it/moving/installation.rs"]
pub mod installation;
#[path = "../it/moving/standalone.rs"]
mod standalone;

use crate::binary::World;
use heartland::services::Password;
use installation::{Installation, PASSWORD};
use mysql::prelude::Queryable;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(60);

struct Server(Child);

impl Server {
    /// With no tables of accounts, which would take most of the time to make.
    fn start(folder: &Path) -> (Self, mysql::Conn) {
        let (socket, log) = (folder.join("socket"), folder.join("log"));
        let mut command = Command::new("mariadbd");
        command.env("PATH", format!("{}:/usr/sbin", std::env::var("PATH").unwrap()));
        command.args(["--no-defaults", "--skip-networking", "--skip-grant-tables", "--user=root"]);
        command.args(["--innodb-log-file-size=8M", "--innodb-flush-log-at-trx-commit=0"]);
        command.arg("--datadir").arg(folder).arg("--socket").arg(&socket);
        command.stderr(File::create(&log).unwrap());
        let mut server = Self(command.spawn().expect("install mariadb-server-core"));
        let deadline = Instant::now() + PATIENCE;
        loop {
            if let Ok(sql) = mysql::Conn::new(mysql::OptsBuilder::new().socket(socket.to_str())) {
                return (server, sql);
            }
            let is_starting = server.0.try_wait().unwrap().is_none() && Instant::now() < deadline;
            assert!(is_starting, "{}", fs::read_to_string(&log).unwrap());
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn a_standalone_moves_over_from_mariadb() {
    let folder = tempfile::tempdir().unwrap();
    let (_server, mut sql) = Server::start(folder.path());
    sql.query_drop("CREATE DATABASE `old;sim` CHARACTER SET utf8; USE `old;sim`").unwrap();
    for statement in installation::standalone("x'010203'") {
        sql.query_drop(statement).unwrap();
    }
    let from = Installation::new(&format!(
        "[DatabaseService]\nStorageProvider = OpenSim.Data.MySQL.dll
        ConnectionString = \"Data Source={}/socket; database = 'old;sim';User ID=sim;Password=hush;Old Guids=true;\"",
        folder.path().display()
    ));
    let world = World::default();
    let report = world.run(&["import", "opensim", from.folder()]).unwrap();
    assert!(!report.contains("hush") && !report.contains("Skipped"), "{report}");
    standalone::check(&world);
    let (name, password) = ("Ada Lake".parse().unwrap(), Password::new(PASSWORD).unwrap());
    assert!(
        standalone::services(&world).accounts.authenticate(&name, &password).unwrap().is_some()
    );
}
