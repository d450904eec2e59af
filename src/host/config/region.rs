//! One region, as a section of a region file describes it.

use super::ini::Section;
use crate::settings::{Finding, Findings, Host, check_name, interface_for, nearest};
use anyhow::{Context, Result, anyhow, ensure};
use glam::Vec3;
use region_format::{RegionHandle, RegionId, RegionSize};
use std::net::{Ipv4Addr, SocketAddrV4};
use std::str::FromStr;

const CELL_METRES: u32 = RegionSize::STANDARD.metres();
/// The far edge of the largest region must still fit in a handle.
const MAX_CELL: u32 = (u32::MAX - RegionSize::MAX.metres()) / CELL_METRES;
const DEFAULT_MAX_AGENTS: u32 = 1000;

const KEYS: &str = "RegionUUID Location SizeX SizeY InternalAddress InternalPort \
    ExternalHostName MaxAgents MaxPrims DefaultLanding";
/// OpenSimulator's own keys that look like one of those.
const LOOKALIKES: [&str; 2] = ["SizeZ", "MaxPrimsPerUser"];
/// One slip in four letters.
const NEAR_MISS: f64 = 0.74;

// OpenSimulator's bounds on a landing point, in metres.
const LANDING_MARGIN: f32 = 5.0;
const LANDING_LOWEST: f32 = -100.0;
const LANDING_HIGHEST: f32 = 50_000.0;

#[derive(Clone, Debug, PartialEq)]
pub struct RegionConfig {
    pub id: RegionId,
    pub name: String,
    pub handle: RegionHandle,
    pub size: RegionSize,
    /// Where the region listens for UDP; port 0 takes any that is free.
    pub bind: SocketAddrV4,
    /// The address that viewers are told to send to.
    pub external_host: Ipv4Addr,
    pub max_agents: u32,
    /// `None` leaves it to the region's size.
    pub max_prims: Option<u32>,
    /// Always inside the region.
    pub default_landing: Option<Vec3>,
}

impl RegionConfig {
    /// `None` if the section has an error. All of its faults go to `findings`.
    pub(super) fn read(
        section: &Section,
        public_address: Ipv4Addr,
        findings: &mut Findings,
    ) -> Option<Self> {
        let Section { name, place, .. } = section;
        warn_of_near_misses(section, findings);
        let named = findings.keep(check_name(name).map_err(|it| place.error(it, "rename it")));
        let lacks = |key, example: &str| {
            let fix = format!("add a line such as {key} = {example}");
            place.error(format!("region {name:?} has no {key}"), fix)
        };
        let fresh = RegionId::random().to_string();
        let id = section.get("RegionUUID", &fresh, parse_id);
        let id = findings.keep(id.and_then(|id| id.ok_or_else(|| lacks("RegionUUID", &fresh))));
        let handle = section.get("Location", "1000,1000", parse_location);
        let handle = handle.and_then(|it| it.ok_or_else(|| lacks("Location", "1000,1000")));
        let handle = findings.keep(handle);
        let size = findings.keep(read_size(section));

        let (address, port) = (expect("an IPv4 address"), expect("a port from 0 to 65535"));
        let host = findings.keep(section.get("ExternalHostName", "SYSTEMIP", Host::resolve));
        let address = findings.keep(section.get("InternalAddress", "0.0.0.0", address));
        let port = findings.keep(section.get("InternalPort", "9000", port));
        let max_agents = findings.keep(section.get("MaxAgents", "100", expect("a whole number")));
        let max_prims = findings.keep(section.get("MaxPrims", "45000", expect("a whole number")));
        let landing = findings.keep(section.get("DefaultLanding", "<128,128,30>", parse_point));

        let (external_host, size) =
            (host?.map_or(public_address, |host| host.ip), named.and(size)?);
        Some(Self {
            id: id?,
            name: name.to_string(),
            handle: handle?,
            size,
            bind: SocketAddrV4::new(
                address?.unwrap_or(interface_for(external_host)),
                port?.unwrap_or(0),
            ),
            external_host,
            max_agents: max_agents?.unwrap_or(DEFAULT_MAX_AGENTS),
            max_prims: max_prims?.filter(|prims| *prims > 0),
            default_landing: landing?.map(|point| bring_inside(point, size)),
        })
    }

    /// Whether a key of a region file has any effect here.
    pub fn reads(key: &str) -> bool {
        KEYS.split(' ').any(|known| known.eq_ignore_ascii_case(key))
    }

    /// The south-west corner in cells of 256 m, as in the file.
    pub fn location(&self) -> [u32; 2] {
        let (x, y) = self.handle.metres();
        [x / CELL_METRES, y / CELL_METRES]
    }

    /// Every cell of the grid that the region covers.
    pub fn cells(&self) -> impl Iterator<Item = [u32; 2]> {
        let ([west, south], side) = (self.location(), self.size.metres() / CELL_METRES);
        (south..south + side).flat_map(move |y| (west..west + side).map(move |x| [x, y]))
    }
}

/// Other unknown keys pass in silence: OpenSimulator's modules keep their own here.
fn warn_of_near_misses(section: &Section, findings: &mut Findings) {
    for entry in section.entries.iter().filter(|entry| !RegionConfig::reads(entry.key)) {
        if !LOOKALIKES.iter().any(|key| key.eq_ignore_ascii_case(entry.key))
            && let Some(meant) = nearest(entry.key, KEYS.split(' '), NEAR_MISS)
        {
            let message = format!("the key {:?} is ignored", entry.key);
            findings.add(entry.place.warning(message, format!("did you mean {meant}?")));
        }
    }
}

fn read_size(section: &Section) -> Result<RegionSize, Finding> {
    let side =
        |key| section.get(key, "512", parse_side).map(|it| it.unwrap_or(RegionSize::STANDARD));
    let (size, depth) = (side("SizeX")?, side("SizeY")?);
    if size == depth {
        return Ok(size);
    }
    let (name, x, y) = (section.name, size.metres(), depth.metres());
    let message = format!("region {name:?} is {x} by {y} m, but must be square");
    Err(section.place.error(message, "make SizeX and SizeY equal"))
}

fn expect<T: FromStr>(what: &str) -> impl FnOnce(&str) -> Result<T> {
    move |text| text.parse().map_err(|_| anyhow!("expected {what}"))
}

fn comma_separated<T: FromStr, const N: usize>(text: &str) -> Option<[T; N]> {
    let parts: Option<Vec<T>> = text.split(',').map(|part| part.trim().parse().ok()).collect();
    parts?.try_into().ok()
}

fn parse_id(text: &str) -> Result<RegionId> {
    let id = text.parse().ok().map(RegionId).and_then(RegionId::non_nil);
    id.context("expected a UUID other than zero: hexadecimal digits in groups of 8-4-4-4-12")
}

fn parse_location(text: &str) -> Result<RegionHandle> {
    let [x, y]: [u32; 2] = comma_separated(text).context("expected two whole numbers")?;
    ensure!(x.max(y) <= MAX_CELL, "the grid ends at {MAX_CELL}");
    Ok(RegionHandle::from_metres(x * CELL_METRES, y * CELL_METRES))
}

fn parse_side(text: &str) -> Result<RegionSize> {
    let metres: u32 = expect("a whole number of metres")(text)?;
    Ok(metres.try_into()?)
}

fn parse_point(text: &str) -> Result<Vec3> {
    let point = comma_separated(text.trim_matches(['<', '>'])).map(Vec3::from_array);
    point.filter(|point| point.is_finite()).context("expected a point")
}

fn bring_inside(point: Vec3, size: RegionSize) -> Vec3 {
    let far = size.metres() as f32 - LANDING_MARGIN;
    point.clamp(
        Vec3::new(LANDING_MARGIN, LANDING_MARGIN, LANDING_LOWEST),
        Vec3::new(far, far, LANDING_HIGHEST),
    )
}
