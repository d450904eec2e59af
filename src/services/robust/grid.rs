//! The grid's list of regions, and its map.

use super::endpoint::Endpoint;
use super::memo::Memo;
use super::record::{Form, Record};
use super::refuse;
use crate::protocol::xml::Element;
use crate::services::{Grid, GridFeatures, Listing, RegionInfo, ServiceError, ServiceResult};
use crate::settings::Host;
use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use region_format::{RegionHandle, RegionId, RegionSize};
use std::net::{Ipv4Addr, SocketAddrV4};
use std::sync::Arc;
use uuid::Uuid;

const CELL: u32 = RegionSize::STANDARD.metres();
/// ROBUST reads places as signed, and adds a region's side to them.
const FARTHEST: u32 = i32::MAX as u32 - 2 * RegionSize::MAX.metres();
/// In a region's flags.
const ONLINE: u32 = 4;
const HYPERLINK: u32 = 512;

pub struct Remote {
    endpoint: Endpoint,
    map: Endpoint,
    /// Those that we have registered, which take no call to find.
    ours: Arc<dyn Grid>,
    by_id: Memo<RegionId, RegionInfo>,
    by_cell: Memo<(u32, u32), RegionInfo>,
    /// Never fresh: a neighbour that has just come up must be found.
    areas: Memo<[(u32, u32); 2], Vec<RegionInfo>>,
    listings: Memo<RegionId, Listing>,
    addresses: Memo<String, Ipv4Addr>,
    features: Mutex<Option<GridFeatures>>,
}

impl Remote {
    pub fn new(endpoint: Endpoint, map: Endpoint, ours: Arc<dyn Grid>) -> Self {
        Self {
            endpoint,
            map,
            ours,
            by_id: Memo::new(5),
            by_cell: Memo::new(5),
            areas: Memo::new(0),
            listings: Memo::new(3600),
            addresses: Memo::new(120),
            features: Mutex::default(),
        }
    }

    fn look_up(&self, form: Form) -> ServiceResult<Vec<RegionInfo>> {
        let reply = self.endpoint.ask(&form.with("SCOPEID", Uuid::nil()))?;
        Ok(reply.records().filter_map(|record| self.region(record)).collect())
    }

    /// `None` for one that is not running, or is a link to another grid.
    fn region(&self, record: &Element) -> Option<RegionInfo> {
        if record.child("flags").is_some() && record.bits("flags") & (ONLINE | HYPERLINK) != ONLINE
        {
            return None;
        }
        // Viewers know only square regions, and old grids give no size.
        let side = record.number::<u32>("sizeX").min(record.number("sizeY"));
        let host = record.text("serverIP");
        let uri = match record.text("serverURI").trim().trim_end_matches('/') {
            "" => format!("http://{host}:{}", record.text("serverHttpPort")),
            given => given.to_owned(),
        };
        let region = RegionInfo {
            id: record.id::<RegionId>("uuid").non_nil()?,
            name: record.text("regionName").into(),
            handle: RegionHandle::from_metres(record.number("locX"), record.number("locY")),
            size: side.clamp(CELL, RegionSize::MAX.metres()).try_into().ok()?,
            udp: SocketAddrV4::new(self.address_of(host), record.number("serverPort")),
            server_uri: uri + "/",
        };
        let (access, owner) = (record.number("access"), record.id("owner_uuid"));
        let map_texture = record.id("regionMapTexture");
        self.listings.put(region.id, Listing { access, owner, map_texture });
        self.by_id.put(region.id, region.clone());
        Some(region)
    }

    /// Unspecified if the name has never been found: the region is still on the map.
    fn address_of(&self, host: &str) -> Ipv4Addr {
        self.addresses.fresh(&host.into()).unwrap_or_else(|| {
            let found = Host::resolve(host).ok().map(|host| host.ip);
            let address = found.or_else(|| self.addresses.last(&host.into()));
            let address = address.unwrap_or(Ipv4Addr::UNSPECIFIED);
            self.addresses.put(host.into(), address);
            address
        })
    }

    fn forget(&self, id: RegionId) {
        self.by_id.forget(&id);
        self.by_cell.forget_those(|_, region| region.id == id);
    }
}

impl Grid for Remote {
    fn register(&self, region: RegionInfo) -> ServiceResult<()> {
        self.register_as(region, Listing::default())
    }

    fn register_as(&self, region: RegionInfo, listing: Listing) -> ServiceResult<()> {
        let ((x, y), side) = (region.handle.metres(), region.size.metres());
        let uri = region.server_uri.parse::<ureq::http::Uri>();
        let uri = uri.map_err(|error| ServiceError::Failed(format!("bad address: {error}")))?;
        let form = Form::new("register")
            .with("SCOPEID", Uuid::nil())
            .with("VERSIONMIN", 1)
            .with("VERSIONMAX", 1)
            .with("uuid", region.id)
            .with("locX", x)
            .with("locY", y)
            .with("sizeX", side)
            .with("sizeY", side)
            .with("regionName", &region.name)
            .with("serverIP", region.udp.ip())
            .with("serverHttpPort", uri.port_u16().unwrap_or(80))
            .with("serverURI", &region.server_uri)
            .with("serverPort", region.udp.port())
            .with("regionMapTexture", listing.map_texture)
            .with("parcelMapTexture", Uuid::nil())
            .with("access", listing.access)
            .with("regionSecret", Uuid::new_v4())
            .with("owner_uuid", listing.owner)
            .with("Token", "");
        let reply = self.endpoint.call(&form)?;
        self.forget(region.id);
        if reply.is_success() {
            self.listings.put(region.id, listing);
            return self.ours.register(region);
        }
        let (x, y, reason) = (x / CELL, y / CELL, reply.text("Message"));
        refuse(format!("the grid refuses it ({side} m, at {x},{y}): {reason:?}"))
    }

    fn deregister(&self, id: RegionId) -> ServiceResult<()> {
        self.ours.deregister(id)?;
        // Its only failure is that there is no such region.
        let outcome = self.endpoint.call(&Form::new("deregister").with("REGIONID", id));
        self.forget(id);
        outcome.map(drop)
    }

    fn by_id(&self, id: RegionId) -> ServiceResult<Option<RegionInfo>> {
        let form = Form::new("get_region_by_uuid").with("REGIONID", id);
        let theirs = || self.by_id.find(id, || Ok(self.look_up(form)?.pop()));
        self.ours.by_id(id)?.map_or_else(theirs, |ours| Ok(Some(ours)))
    }

    fn by_name(&self, name: &str) -> ServiceResult<Option<RegionInfo>> {
        let found = self.look_up(Form::new("get_region_by_name").with("NAME", name.trim()))?;
        // It reads the name as an address, and may answer with its default region.
        Ok(found.into_iter().find(|it| it.name.to_lowercase() == name.trim().to_lowercase()))
    }

    fn by_position(&self, x: u32, y: u32) -> ServiceResult<Option<RegionInfo>> {
        let form = Form::new("get_region_by_position").with("X", x).with("Y", y);
        let ask = || Ok(self.look_up(form)?.into_iter().find(|region| region.contains(x, y)));
        let theirs = || self.by_cell.find((x / CELL, y / CELL), ask);
        self.ours.by_position(x, y)?.map_or_else(theirs, |ours| Ok(Some(ours)))
    }

    fn in_area(&self, low: (u32, u32), high: (u32, u32)) -> ServiceResult<Vec<RegionInfo>> {
        let bounds = [("XMIN", low.0), ("XMAX", high.0), ("YMIN", low.1), ("YMAX", high.1)];
        let form = (bounds.into_iter()).fold(Form::new("get_region_range"), |form, (name, at)| {
            form.with(name, at.min(FARTHEST))
        });
        let mut found = self.areas.get([low, high], || self.look_up(form))?;
        found.retain(|region| region.reaches_into(low, high));
        Ok(found)
    }

    fn search(&self, part: &str, limit: usize) -> ServiceResult<Vec<RegionInfo>> {
        let form = Form::new("get_regions_by_name").with("NAME", part.trim());
        let mut found = self.look_up(form.with("MAX", limit.min(i32::MAX as usize)))?;
        found.sort_by_cached_key(|region| (region.name.len(), region.name.clone()));
        found.truncate(limit);
        Ok(found)
    }

    fn default_region(&self) -> ServiceResult<Option<RegionInfo>> {
        let mut found = self.look_up(Form::new("get_default_regions"))?;
        if found.is_empty() {
            found = self.look_up(Form::new("get_fallback_regions").with("X", 0).with("Y", 0))?;
        }
        Ok(found.into_iter().next())
    }

    fn listing(&self, id: RegionId) -> Option<Listing> {
        self.listings.fresh(&id)
    }

    fn features(&self) -> ServiceResult<GridFeatures> {
        if let Some(features) = &*self.features.lock() {
            return Ok(features.clone());
        }
        // An old grid answers with a failure, and so has none.
        let reply = self.endpoint.call(&Form::new("get_grid_extra_features"))?;
        let fields = reply.children.iter().filter(|_| !reply.is_failure());
        let features = fields.map(|it| (it.name.clone(), it.text.clone())).collect();
        Ok(self.features.lock().insert(features).clone())
    }

    fn set_tile(&self, x: u32, y: u32, jpeg: &[u8]) -> ServiceResult<()> {
        let form = Form::new("add").with("X", x).with("Y", y).with("SCOPE", Uuid::nil());
        self.map.order(&form.with("TYPE", "image/jpeg").with("DATA", BASE64_STANDARD.encode(jpeg)))
    }
}
