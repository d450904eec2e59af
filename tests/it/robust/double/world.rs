//! The double's regions, map, assets and authorization.

use super::{Form, Row, State, field, many_or_null, one_or_null, outcome};
use base64::prelude::{BASE64_STANDARD, Engine};
use heartland::protocol::xml::Element;

const REGION: &str = "uuid locX locY sizeX sizeY regionName serverIP serverHttpPort serverURI \
    serverPort regionMapTexture parcelMapTexture access regionSecret owner_uuid Token";
const ONLINE: &str = "4";
/// Serialised objects begin with a byte order mark.
const DECLARATION: &str = "\u{feff}<?xml version=\"1.0\" encoding=\"utf-8\"?>\n";

/// West, south, east and north, all inside it.
fn sides(region: &Row) -> [i64; 4] {
    let [x, y, wide, long] =
        ["locX", "locY", "sizeX", "sizeY"].map(|it| region[it].parse().unwrap());
    [x, y, x + wide - 1, y + long - 1]
}

fn reaches(region: &Row, [west, south, east, north]: [i64; 4]) -> bool {
    let own = sides(region);
    own[0] <= east && west <= own[2] && own[1] <= north && south <= own[3]
}

pub(super) fn grid(state: &mut State, form: &Form) -> String {
    let number = |name| i64::from(form.get(name).parse::<i32>().unwrap_or_default());
    let name = |region: &Row| region["regionName"].to_lowercase();
    let asked = form.find("NAME").unwrap_or_default().to_lowercase();
    let mut regions = state.regions.values();
    match form.method() {
        "register" => {
            assert_eq!([number("VERSIONMIN"), number("VERSIONMAX")], [1, 1]);
            let mut new = form.pick(REGION);
            new.insert("flags".into(), ONLINE.into());
            let mut others = regions.filter(|it| it["uuid"] != new["uuid"]);
            let refusal = if number("locY") <= 4096 {
                "Region location reserved for HG links coord Y must be higher than 16"
            } else if others.clone().any(|it| reaches(it, sides(&new))) {
                "Region overlaps another region"
            } else if others.any(|it| name(it) == name(&new)) {
                "Duplicate region name"
            } else {
                state.regions.insert(new["uuid"].clone(), new);
                return outcome("Result", true);
            };
            outcome("Result", false) + &field("Message", refusal)
        }
        "deregister" => outcome("Result", state.regions.remove(form.get("REGIONID")).is_some()),
        "get_neighbours" => {
            let own = form.get("REGIONID");
            let [west, south, east, north] = sides(&state.regions[own]);
            let around = [west - 1, south - 1, east + 1, north + 1];
            many_or_null("region", regions.filter(|it| it["uuid"] != own && reaches(it, around)))
        }
        "get_region_by_uuid" => one_or_null(state.regions.get(form.get("REGIONID"))),
        "get_region_by_name" => one_or_null(regions.find(|it| name(it) == asked)),
        "get_region_by_position" => {
            one_or_null(regions.find(|it| reaches(it, ["X", "Y", "X", "Y"].map(number))))
        }
        "get_regions_by_name" => {
            many_or_null("region", regions.filter(|it| name(it).contains(&asked)))
        }
        "get_region_range" => {
            let area = ["XMIN", "YMIN", "XMAX", "YMAX"].map(number);
            many_or_null("region", regions.filter(|it| reaches(it, area)))
        }
        "get_default_regions" | "get_fallback_regions" => many_or_null("region", regions.next()),
        "get_grid_extra_features" => {
            let names = field("GridName", "Double") + &field("GridNick", "double");
            field("map-server-url", "http://127.0.0.1:8002/")
                + &names
                + &field("ExportSupported", "true")
        }
        _ => outcome("Result", false) + &field("Message", ""),
    }
}

pub(super) fn map(state: &mut State, form: &Form) -> String {
    let cell = ["X", "Y"].map(|name| form.get(name).parse().unwrap());
    state.tiles.insert(cell, BASE64_STANDARD.decode(form.get("DATA")).unwrap());
    outcome("Result", true)
}

pub(super) fn get_asset(state: &State, path: &str) -> (u16, String) {
    let found = path.strip_prefix("/assets/").and_then(|id| state.assets.get(id));
    found.map_or((404, String::new()), |xml| (200, format!("{DECLARATION}{xml}")))
}

pub(super) fn answer_xml(state: &mut State, body: &str) -> String {
    let request = Element::parse(body.as_bytes(), 4).unwrap();
    let id = || request.child("ID").unwrap().text.clone();
    let reply = match request.name.as_str() {
        "AssetBase" => {
            state.assets.entry(id()).or_insert(body[body.find("<AssetBase").unwrap()..].into());
            field("string", &id())
        }
        "ArrayOfString" => {
            let has =
                |id: &Element| field("boolean", &state.assets.contains_key(&id.text).to_string());
            let all: String = request.children.iter().map(has).collect();
            format!("<ArrayOfBoolean>\n  {all}\n</ArrayOfBoolean>")
        }
        _ => {
            let may = !state.unwelcome.iter().any(|agent| agent.to_string() == id());
            let inner =
                field("IsAuthorized", &may.to_string()) + &field("Message", "Members only.");
            format!("<AuthorizationResponse>{inner}</AuthorizationResponse>")
        }
    };
    format!("{DECLARATION}{reply}")
}
