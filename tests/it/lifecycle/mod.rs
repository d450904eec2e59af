//! Regions that stop, start and fail, and worlds that are copied, on real sockets and the real clock.

mod commands;
mod copies;
mod failures;
mod names;
mod restarts;

use crate::harness::{GROUND, LiveViewer, PASSWORD, TestViewer};
use glam::Vec3;
use heartland::host::config::Config;
use heartland::host::data_folder::DataFolder;
use heartland::host::status::{Monitor, RegionStatus};
use heartland::host::{Control, Server};
use heartland::protocol::llsd::{Llsd, llsd_map};
use heartland::protocol::xmlrpc;
use heartland::services::{AvatarName, Password, embedded};
use heartland::viewer::{LocalRegion, Region};
use region_format::{AgentId, Object, PermissionMask, Prim, RegionId};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tempfile::TempDir;

/// West is the default region, and the varregion East lies beside it. Far is out of sight.
fn three_regions() -> String {
    let section = |(number, name, at, side)| {
        let id = RegionId::from_u128(number);
        format!(
            "[{name}]\nRegionUUID = {id}\nLocation = {at},1000\nSizeX = {side}\nSizeY = {side}\n"
        )
    };
    [(1, "West", 1000, 256), (2, "East", 1001, 512), (3, "Far", 1020, 256)].map(section).concat()
}

/// A server in this process. Test One owns it, and Test Two has an account.
struct Live {
    server: Option<Server>,
    control: Arc<Control>,
    _folder: Option<TempDir>,
}

impl Live {
    fn start() -> Self {
        let temporary = tempfile::tempdir().unwrap();
        let folder = DataFolder::open(temporary.path()).unwrap();
        std::fs::write(folder.region_files().join("Regions.ini"), three_regions()).unwrap();
        let mut live = Self::open(temporary.path());
        let names = ["Test One", "Test Two"].map(|name| name.parse().unwrap());
        let accounts = &live.control.simulator.services.accounts;
        accounts.create(&names, &Password::new(PASSWORD).unwrap()).unwrap();
        live._folder = Some(temporary);
        live
    }

    fn open(data: &Path) -> Self {
        let config = Config::load(DataFolder::open(data).unwrap(), 0, 0).unwrap();
        let services = embedded::open(&config.folder.databases()).unwrap();
        let server = Server::start(&config, services).unwrap();
        let starting = server.control().status();
        assert!(!starting.ready && starting.regions.iter().all(|region| region.health == 0));
        server.open_logins();
        Self { control: server.control().clone(), server: Some(server), _folder: None }
    }

    fn try_login(&self, name: &str, start: &str) -> Llsd {
        let name: AvatarName = name.parse().unwrap();
        let fields = llsd_map! {
            "first" => name.first(), "last" => name.last(), "start" => start,
            "passwd" => Password::new(PASSWORD).unwrap().to_login(),
        };
        let call = xmlrpc::Call { method: "login_to_simulator".into(), params: vec![fields] };
        let uri = self.server.as_ref().unwrap().login_uri();
        let mut reply = ureq::post(uri).send(call.to_xml()).unwrap();
        xmlrpc::parse_response(&reply.body_mut().read_to_vec().unwrap()).unwrap()
    }

    fn enter(&self, name: &str, region: &str, x: u32) -> LiveViewer {
        let login = self.try_login(name, &format!("uri:{region}&{x}&128&0"));
        assert_eq!(login["login"].as_str(), "true", "{login:?}");
        LiveViewer::arrive(login)
    }

    fn local(&self, name: &str) -> Arc<LocalRegion> {
        self.control.simulator.regions().into_iter().find(|it| it.info.name == name).unwrap()
    }

    fn status(&self, name: &str) -> RegionStatus {
        self.control.status().regions.into_iter().find(|it| it.name == name).unwrap()
    }

    /// Adds a box that cannot be copied, and waits until it is in the journal.
    fn build(&self, region: &str, owner: AgentId, name: String, x: f32, y: f32) {
        let (done, saved) = crossbeam::channel::bounded(1);
        let add = move |region: &mut Region| {
            let (id, at) = (region.scene.new_local_id(), Vec3::new(x, y, GROUND + 5.0));
            let mut prim = Prim { name, ..Prim::new_box(id, owner, at, Vec3::ONE) };
            prim.permissions.base -= PermissionMask::COPY;
            prim.permissions.owner -= PermissionMask::COPY;
            region.scene.add_object(Arc::new(Object::new(prim)));
            region.when_durable(move |_| done.send(()).unwrap());
        };
        self.local(region).mailbox.post(add).unwrap();
        saved.recv().unwrap();
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        let stopped = self.server.take().unwrap().shutdown();
        assert!(stopped.is_ok() || std::thread::panicking(), "{stopped:?}");
    }
}

/// Runs a command while a viewer goes on talking, until it is done or the viewer is disconnected.
fn beside<T: Send>(viewer: &mut LiveViewer, command: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let running = scope.spawn(command);
        viewer.until("the command", |it| running.is_finished() || it.disconnected.is_some());
        running.join().unwrap()
    })
}

#[track_caller]
pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !holds() {
        assert!(Instant::now() < deadline, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn sees_ground_of(viewer: &TestViewer, region: &LocalRegion) -> bool {
    viewer.region(region.info.handle).is_some_and(|it| !it.picture.patches.is_empty())
}
