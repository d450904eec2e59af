//! One region, as a section of a region file describes it.

use super::ini::Section;
use crate::settings::{Host, check_name, interface_for};
use anyhow::{Context, Result, anyhow, ensure};
use glam::Vec3;
use region_format::{RegionHandle, RegionId, RegionSize};
use std::net::{Ipv4Addr, SocketAddrV4};
use std::str::FromStr;

const CELL_METRES: u32 = RegionSize::STANDARD.metres();
/// The far edge of the largest region must still fit in a handle.
const MAX_CELL: u32 = (u32::MAX - RegionSize::MAX.metres()) / CELL_METRES;
const DEFAULT_MAX_AGENTS: u32 = 1000;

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
    /// Ignores keys that it has no use for: OpenSimulator's modules keep their own here.
    pub(super) fn read(section: &Section, public_address: Ipv4Addr) -> Result<Self> {
        let Section { name, place, .. } = section;
        check_name(name).with_context(|| place.to_string())?;
        let lacks = |key, example: &dyn std::fmt::Display| {
            anyhow!("{place}: region {name:?} has no {key}; add a line such as {key} = {example}")
        };
        let id = section.get("RegionUUID", parse_id)?;
        let id = id.ok_or_else(|| lacks("RegionUUID", &RegionId::random()))?;
        let handle = section.get("Location", parse_location)?;
        let handle = handle.ok_or_else(|| lacks("Location", &"1000,1000"))?;

        let side = |key| anyhow::Ok(section.get(key, parse_side)?.unwrap_or(RegionSize::STANDARD));
        let (size, depth) = (side("SizeX")?, side("SizeY")?);
        ensure!(
            size == depth,
            "{place}: region {name:?} is {} by {} m, but must be square; make SizeX and SizeY equal",
            size.metres(),
            depth.metres()
        );

        let external_host = section.get("ExternalHostName", Host::resolve)?;
        let external_host = external_host.map_or(public_address, |host| host.ip);
        let address = section.get("InternalAddress", expect("an IPv4 address such as 0.0.0.0"))?;
        let port = section.get("InternalPort", expect("a port from 0 to 65535"))?;
        let max_agents = section.get("MaxAgents", expect("a whole number"))?;
        let max_prims = section.get("MaxPrims", expect("a whole number"))?;
        let landing = section.get("DefaultLanding", parse_point)?;
        Ok(Self {
            id,
            name: name.to_string(),
            handle,
            size,
            bind: SocketAddrV4::new(
                address.unwrap_or(interface_for(external_host)),
                port.unwrap_or(0),
            ),
            external_host,
            max_agents: max_agents.unwrap_or(DEFAULT_MAX_AGENTS),
            max_prims: max_prims.filter(|prims| *prims > 0),
            default_landing: landing.map(|point| bring_inside(point, size)),
        })
    }

    /// The south-west corner in cells of 256 m, as in the file.
    pub fn location(&self) -> [u32; 2] {
        let (x, y) = self.handle.metres();
        [x / CELL_METRES, y / CELL_METRES]
    }

    /// Every cell of the grid that the region covers.
    pub(super) fn cells(&self) -> impl Iterator<Item = [u32; 2]> {
        let ([west, south], side) = (self.location(), self.size.metres() / CELL_METRES);
        (south..south + side).flat_map(move |y| (west..west + side).map(move |x| [x, y]))
    }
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
    let [x, y]: [u32; 2] =
        comma_separated(text).context("expected two whole numbers, such as 1000,1000")?;
    ensure!(x.max(y) <= MAX_CELL, "the grid ends at {MAX_CELL}");
    Ok(RegionHandle::from_metres(x * CELL_METRES, y * CELL_METRES))
}

fn parse_side(text: &str) -> Result<RegionSize> {
    let metres: u32 = expect("a whole number of metres, such as 512")(text)?;
    Ok(metres.try_into()?)
}

fn parse_point(text: &str) -> Result<Vec3> {
    let point = comma_separated(text.trim_matches(['<', '>'])).map(Vec3::from_array);
    point.filter(|point| point.is_finite()).context("expected a point such as <128,128,30>")
}

fn bring_inside(point: Vec3, size: RegionSize) -> Vec3 {
    let far = size.metres() as f32 - LANDING_MARGIN;
    point.clamp(
        Vec3::new(LANDING_MARGIN, LANDING_MARGIN, LANDING_LOWEST),
        Vec3::new(far, far, LANDING_HIGHEST),
    )
}
