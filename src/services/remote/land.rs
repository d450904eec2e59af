//! The XML-RPC call that asks another simulator about a parcel.

use super::{Malformed, json, message};
use crate::protocol::llsd::{Llsd, llsd_map};
use crate::protocol::xmlrpc;
use crate::services::{GridPoint, LandData, RegionInfo};
use glam::{UVec2, Vec3};
use region_format::{Parcel, ParcelFlags, RegionHandle, xml};

pub const METHOD: &str = "land_data";
/// `RegionAccess`, by maturity.
const ACCESS: [u8; 3] = [13, 21, 42];

pub fn write_request(point: GridPoint) -> Vec<u8> {
    let (handle, x, y) = (point.handle.0.to_string(), point.x.to_string(), point.y.to_string());
    message::write_call(METHOD, llsd_map! { "region_handle" => handle, "x" => x, "y" => y })
}

pub fn read_request(body: &[u8]) -> Result<GridPoint, Malformed> {
    let fields = message::read_call(METHOD, body)?;
    let point = || {
        let handle = RegionHandle(fields["region_handle"].to_text().parse().ok()?);
        let [x, y] = ["x", "y"].map(|name| fields[name].to_text().parse().ok());
        Some(GridPoint { handle, x: x?, y: y? })
    };
    point().ok_or_else(|| Malformed::field("place"))
}

pub fn write_reply(found: Option<&LandData>) -> String {
    let Some(land @ LandData { parcel, .. }) = found else {
        return xmlrpc::response(&Llsd::Map(Default::default()));
    };
    let [low, high] = land.corners.map(|corner| json::vector(corner.extend(0.0)));
    xmlrpc::response(&llsd_map! {
        "AABBMin" => low, "AABBMax" => high, "Area" => land.area.to_string(),
        "AuctionID" => parcel.auction_id.to_string(), "Description" => &parcel.description,
        "Flags" => parcel.flags.bits().to_string(), "GlobalID" => parcel.id,
        "Name" => &parcel.name, "OwnerID" => parcel.owner,
        "SalePrice" => parcel.sale_price.to_string(), "SnapshotID" => parcel.snapshot,
        "UserLocation" => json::vector(parcel.landing_point),
        "RegionAccess" => ACCESS[usize::from(land.maturity.min(2))].to_string(),
        "Dwell" => land.dwell.to_string(),
    })
}

/// `position` is the point of `region` that was asked about.
pub fn read_reply(
    body: &[u8],
    region: RegionInfo,
    position: UVec2,
) -> Result<Option<LandData>, Malformed> {
    let fields = xmlrpc::parse_response(body).map_err(Malformed::from)?;
    if fields.as_map().is_empty() {
        return Ok(None);
    }
    let vector = |name: &str| Vec3::from(xml::triple(fields[name].as_str()).unwrap_or_default());
    let whole = |name: &str| fields[name].as_f64() as u32;
    let parcel = Parcel {
        id: fields["GlobalID"].as_uuid().into(),
        name: fields["Name"].to_text(),
        description: fields["Description"].to_text(),
        owner: fields["OwnerID"].as_uuid().into(),
        flags: ParcelFlags::from_bits_retain(whole("Flags")),
        sale_price: fields["SalePrice"].as_i32(),
        auction_id: whole("AuctionID"),
        snapshot: fields["SnapshotID"].as_uuid().into(),
        landing_point: vector("UserLocation"),
        ..Parcel::default()
    };
    // A region that does not say is taken for adult.
    let access = fields["RegionAccess"].to_text().parse().unwrap_or(u8::MAX);
    Ok(Some(LandData {
        region,
        maturity: ACCESS.iter().position(|&most| access <= most).unwrap_or(2) as u8,
        parcel,
        area: whole("Area"),
        corners: ["AABBMin", "AABBMax"].map(|name| vector(name).truncate()),
        position,
        dwell: fields["Dwell"].as_f64() as f32,
    }))
}
