//! What a test's world starts with.

use super::{PASSWORD, World};
use heartland::host::config::{Config, RegionConfig};
use heartland::host::data_folder::DataFolder;
use heartland::services::{Password, embedded};
use heartland::settings::Settings;
use region_format::{AgentId, RegionContent, RegionHandle, RegionId, RegionSize, RegionStore};
use std::net::{Ipv4Addr, SocketAddrV4};
use std::sync::Arc;

#[derive(Default)]
pub struct Plan {
    pub settings: Settings,
    /// With none, the world gets Alpha.
    pub regions: Vec<(RegionConfig, RegionContent)>,
    /// The number of the first region of each simulator after the first.
    pub splits: Vec<usize>,
}

impl Plan {
    /// Adds a flat region whose south-west corner is at this cell of the grid.
    pub fn region(mut self, name: &str, [x, y]: [u32; 2], metres: u32) -> Self {
        let (number, size) = (self.regions.len() as u16 + 1, RegionSize::try_from(metres).unwrap());
        let config = RegionConfig {
            id: RegionId::from_u128(number.into()),
            name: name.into(),
            handle: RegionHandle::from_metres(x * 256, y * 256),
            size,
            bind: SocketAddrV4::new(Ipv4Addr::LOCALHOST, 9000 + number),
            external_host: Ipv4Addr::LOCALHOST,
            max_agents: 1000,
            max_prims: None,
            default_landing: None,
        };
        self.regions.push((config, RegionContent::new(size, AgentId::NIL)));
        self
    }

    /// The regions that follow are run by another simulator, on the same services.
    pub fn simulator(mut self) -> Self {
        self.splits.push(self.regions.len());
        self
    }

    pub fn alpha(metres: u32) -> Self {
        Self::default().region("Alpha", [1000, 1000], metres)
    }

    /// Changes what the region added last holds. What has no owner goes to Test One.
    pub fn content(mut self, change: impl FnOnce(&mut RegionContent)) -> Self {
        change(&mut self.regions.last_mut().expect("add a region first").1);
        self
    }

    pub fn start(mut self) -> World {
        if self.regions.is_empty() {
            return Self { settings: self.settings, ..Self::alpha(256) }.start();
        }
        let temporary = tempfile::tempdir().unwrap();
        let mut configs = Vec::new();
        for (number, &first) in [&[0], &self.splits[..]].concat().iter().enumerate().rev() {
            let folder = DataFolder::open(temporary.path().join(number.to_string())).unwrap();
            let store = |(region, content): (RegionConfig, RegionContent)| {
                RegionStore::open(folder.region_dir(region.id)).unwrap().save(&content).unwrap();
                region
            };
            let regions = self.regions.drain(first..).map(store).collect();
            let (settings, port) = (self.settings.clone(), 9000 + number as u16);
            configs.insert(0, Config { folder, settings, regions, port, admin_port: 0 });
        }
        let services = embedded::in_memory().unwrap();
        let names = ["Test One", "Test Two", "Test Three"].map(|name| name.parse().unwrap());
        services.accounts.create(&names, &Password::new(PASSWORD).unwrap()).unwrap();
        World::start(configs, services, Arc::new(temporary))
    }
}
