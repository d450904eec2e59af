//! Neighbours, crossings and teleports, as the event queues announce them.

use super::link::Link;
use super::{Failure, Land, Viewer};
use crate::measure::{Action, Fix};
use glam::Vec3;
use heartland::protocol::llsd::Llsd;
use region_format::RegionHandle;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::{Duration, Instant};

const MAX_LINKS: usize = 128;
const MAX_TRANSIT: Duration = Duration::from_secs(30);
/// A crossing back as soon as this is not of the bot's making.
const BOUNCE: Duration = Duration::from_secs(1);

/// From `CrossedRegion` or `TeleportFinish` until `AgentMovementComplete`.
pub struct Transit {
    action: Action,
    began: Instant,
    to: SocketAddr,
}

impl Viewer {
    pub fn is_in_transit(&self) -> bool {
        self.transit.is_some()
    }

    /// The regions that the avatar could walk into.
    pub fn neighbours(&self) -> impl Iterator<Item = Land> {
        let greeted = self.links.iter().filter(|link| link.textures.is_some());
        greeted.map(|link| link.land).filter(|land| land.shares_a_side_with(&self.land()))
    }

    pub(super) fn on_event(
        &mut self,
        now: Instant,
        from: SocketAddr,
        event: &Llsd,
    ) -> Result<(), Failure> {
        let body = &event["body"];
        match event["message"].as_str() {
            "EnableSimulator" => {
                let opened = self.open(now, &body["SimulatorInfo"][0], ["IP", "Port", "Handle"]);
                self.put_up_with(opened.map(drop));
            }
            "EstablishAgentCommunication" => {
                let address = self.session.hosts.address(body["sim-ip-and-port"].as_str());
                if let Some(link) = address.ok().and_then(|address| self.link_at(address)) {
                    let seeded = self.set_seed(link, &body["seed-capability"]);
                    self.put_up_with(seeded);
                }
            }
            "CrossedRegion" => self.cross(now, &body["RegionData"][0])?,
            "TeleportFinish" => {
                let info = &body["Info"][0];
                let link = self.open(now, info, ["SimIP", "SimPort", "RegionHandle"])?;
                let asked = self.awaited.take_if(|awaited| awaited.action == Action::Teleport);
                self.go_to(link, info, Action::Teleport, asked.map_or(now, |it| it.since))?;
            }
            "TeleportFailed" => self.teleport_failed(body["Info"][0]["Reason"].to_text()),
            "DisableSimulator" => self.link_at(from).map_or(Ok(()), |link| self.disable(link))?,
            _ => {}
        }
        Ok(())
    }

    /// Trouble with a neighbour does not end the session.
    fn put_up_with(&mut self, result: Result<(), Failure>) {
        if let Err(failure) = result {
            self.diary.fail(&failure);
        }
    }

    fn address_in(&self, ip: &Llsd, port: &Llsd) -> Result<SocketAddr, Failure> {
        let ip = Ipv4Addr::from_bits(ip.as_u32());
        self.session.hosts.address(&format!("{ip}:{}", port.as_i32()))
    }

    /// As in a viewer, a circuit that is open already is kept, and named again.
    fn open(&mut self, now: Instant, info: &Llsd, keys: [&str; 3]) -> Result<usize, Failure> {
        let [ip, port, handle] = keys.map(|key| &info[key]);
        let address = self.address_in(ip, port)?;
        // Servers differ in whether these are binary or integers.
        let side = |key: &str| info[key].as_u32().max(info[key].as_i32().cast_unsigned());
        let size = ["RegionSizeX", "RegionSizeY"].map(side);
        let land = Land::new(RegionHandle(handle.as_u64()), size);
        let index = self.link_at(address).unwrap_or(self.links.len());
        if index == MAX_LINKS {
            return Err(Failure::TooManyRegions);
        } else if index == self.links.len() {
            self.links.push(Link::new(now, &self.session, address, land));
        }
        self.links[index].use_circuit_code(&self.session);
        Ok(index)
    }

    fn set_seed(&mut self, link: usize, url: &Llsd) -> Result<(), Failure> {
        self.links[link].caps.set_seed(self.session.hosts.endpoint(url.as_str())?);
        Ok(())
    }

    fn cross(&mut self, now: Instant, info: &Llsd) -> Result<(), Failure> {
        let address = self.address_in(&info["SimIP"], &info["SimPort"])?;
        let link = self.link_at(address).ok_or(Failure::NoCircuit)?;
        let handle = self.links[link].land.handle;
        if self.came_from.is_some_and(|(left, at)| left == handle && now < at + BOUNCE) {
            self.diary.fail(&Failure::Bounce);
        }
        let began = self.scene().reached_border(now).unwrap_or(now);
        self.go_to(link, info, Action::Crossing, began)
    }

    fn go_to(
        &mut self,
        link: usize,
        info: &Llsd,
        action: Action,
        began: Instant,
    ) -> Result<(), Failure> {
        self.set_seed(link, &info["SeedCapability"])?;
        self.links[link].complete_movement(&self.session);
        let transit = Transit { action, began, to: self.links[link].address };
        if let Some(overtaken) = self.transit.replace(transit) {
            self.diary.fail(&Failure::Unanswered(overtaken.action));
        }
        Ok(())
    }

    pub(super) fn arrive(&mut self, now: Instant, link: usize, position: Vec3) {
        let address = self.links[link].address;
        let Some(transit) = self.transit.take_if(|transit| transit.to == address) else { return };
        self.diary.time(transit.action, now - transit.began);
        let crossed = transit.action == Action::Crossing;
        let corner = self.links[link].land.corner_from(&self.land()).extend(0.0);
        if crossed && let Some(journal) = &mut self.scene().journal {
            // The walk over the border counts as distance too.
            journal.moved(Fix { at: now, position: position + corner, velocity: Vec3::ZERO });
        }
        self.close_journal(now);
        self.came_from = crossed.then_some((self.land().handle, now));
        let last = self.scene().own_fix().filter(|_| crossed);
        self.links.swap(0, link);
        let velocity = last.map_or(Vec3::ZERO, |fix| fix.velocity);
        self.scene().place(Fix { at: now, position, velocity });
        self.set_throttles();
        if self.is_leaving() {
            self.ask_to_log_out();
        }
    }

    pub(super) fn teleport_failed(&mut self, reason: String) {
        let asked = self.awaited.take_if(|awaited| awaited.action == Action::Teleport).is_some();
        if self.transit.take_if(|transit| transit.action == Action::Teleport).is_some() || asked {
            self.diary.fail(&Failure::Declined(Action::Teleport, reason));
        }
    }

    /// A viewer that loses the region it is in logs out.
    pub(super) fn disable(&mut self, link: usize) -> Result<(), Failure> {
        if link == 0 {
            return Err(Failure::Closed);
        }
        self.links.remove(link);
        Ok(())
    }

    pub(super) fn check_transit(&self, now: Instant) -> Result<(), Failure> {
        let overdue = self.transit.as_ref().filter(|transit| now >= transit.began + MAX_TRANSIT);
        overdue.map_or(Ok(()), |transit| Err(Failure::Unanswered(transit.action)))
    }
}
