//! The sky and water of the region and of its parcels.

use super::*;
use crate::harness::Plan;
use heartland::protocol::llsd::llsd_map;
use region_format::{Asset, AssetId, AssetType};

const PARCEL_SKIES: u32 = 1 << 9;

/// As OpenSimulator writes it in an archive.
const ARCHIVED: &str = "<? llsd/notation ?>{'day_cycle':{'frames':{\
    '1':{'type':'water','name':'Pond'},'2':{'type':'sky','name':'Dusk'}},'name':'Old','tracks':[\
    [{'key_keyframe':r0,'key_name':'1'}],[{'key_keyframe':r0.5,'key_name':'2'}],[],[],[]],\
    'type':'daycycle'},'day_length':i28800,'day_offset':i3600,'flags':i0,'env_version':i7,\
    'track_altitudes':[r500,r600,r700]}";

fn url(world: &mut World, guest: Guest, query: &str) -> String {
    world.capability(guest, "ExtEnvironment").unwrap() + query
}

fn fetch(world: &mut World, guest: Guest, query: &str) -> Llsd {
    let url = url(world, guest, query);
    get(world, &url)["environment"].clone()
}

/// `Undef` deletes. Gives the environment that results, or the text of the refusal.
fn change(world: &mut World, guest: Guest, query: &str, asked: Llsd) -> Result<Llsd, String> {
    let method = if asked.is_undef() { "DELETE" } else { "PUT" };
    let body = llsd_map! { "environment" => asked }.to_xml().into();
    let request = Request { body, ..Request::new(method, &url(world, guest, query)) };
    let answer = Llsd::from_xml(&world.http_awaiting_disk(request).body).unwrap();
    world.run(0.5);
    let outcome = answer["success"].as_bool().then(|| answer["environment"].clone());
    outcome.ok_or_else(|| answer["message"].to_text())
}

fn first_frame(environment: &Llsd, track: usize) -> &Llsd {
    let day = &environment["day_cycle"];
    &day["frames"][day["tracks"][track][0]["key_name"].as_str()]
}

fn archived_day() -> Llsd {
    let day = Llsd::from_notation(ARCHIVED.as_bytes()).unwrap()["day_cycle"].clone();
    llsd_map! { "day_cycle" => day }
}

#[test]
fn v67_v68_a_new_region_has_a_whole_day_and_its_parcel_none() {
    let mut world = World::default();
    let two = world.enter("Test Two", 9.0, 9.0);
    let region = fetch(&mut world, two, "");
    assert_eq!(region["region_id"].as_uuid(), world.config.regions[0].id.0);
    let numbers = ["parcel_id", "day_length", "day_offset"].map(|key| region[key].as_i32());
    assert_eq!(numbers, [-1, 14_400, 57_600]);
    assert_eq!(region["track_altitudes"].as_vec3().z, 3000.0);
    assert!(region["is_default"].as_bool() && !region["env_version"].is_undef());
    assert_eq!([0, 1].map(|track| first_frame(&region, track)["type"].as_str()), ["water", "sky"]);
    let parcel = fetch(&mut world, two, "?parcelid=1");
    assert!(parcel["parcel_id"].as_i32() == 1 && parcel["day_cycle"].is_undef());
}

#[test]
fn v68_an_archives_sky_shows_and_a_change_prompts_a_refetch_and_is_kept() {
    let plan = Plan::alpha(256).content(|content| content.settings.environment = ARCHIVED.into());
    let mut world = plan.start();
    let (one, two) = owner_and_guest(&mut world);
    let imported = fetch(&mut world, two, "");
    assert_eq!(first_frame(&imported, 1)["name"].as_str(), "Dusk");
    assert_eq!(
        (imported["day_length"].as_i32(), imported["is_default"].as_bool()),
        (28_800, false)
    );

    let asked = llsd_map! { "day_offset" => 60, "track_altitudes" => Llsd::from_iter([9, 3, 6]) };
    let changed = change(&mut world, one, "", asked).unwrap();
    assert_eq!((changed["env_version"].as_i32(), changed["track_altitudes"][0].as_i32()), (8, 3));
    assert_eq!(changed["day_cycle"], imported["day_cycle"]);
    assert_eq!(world[two].all::<RegionInfo>().len(), 1);

    let mut world = world.restart();
    let one = world.enter("Test One", 9.0, 9.0);
    assert_eq!(fetch(&mut world, one, ""), changed);
    assert!(world.region().scene.settings().environment.starts_with("<? llsd/notation ?>{"));
    assert!(change(&mut world, one, "", Llsd::Undef).unwrap()["is_default"].as_bool());
}

#[test]
fn an_asset_fills_a_track_and_a_track_can_be_emptied() {
    let mut world = World::default();
    let one = world.enter("Test One", 9.0, 9.0);
    change(&mut world, one, "", archived_day()).unwrap();
    let sky = llsd_map! { "type" => "sky", "name" => "Storm" };
    let data = [b"<? LLSD/Binary ?>\n", &sky.to_binary()[..]].concat();
    let asset = Asset::new(AssetId::random(), AssetType::SETTINGS, data);
    world.services().assets.store(&asset).unwrap();
    let asked = llsd_map! { "day_asset" => asset.id };
    let names = |day: Llsd| [0, 1, 3].map(|track| first_frame(&day, track)["name"].to_text());

    assert!(change(&mut world, one, "?trackno=0", asked.clone()).unwrap_err().contains("no water"));
    let high = change(&mut world, one, "?trackno=3", asked.clone()).unwrap();
    assert_eq!(names(high), ["Pond", "Dusk", "Storm"]);
    assert_eq!(names(change(&mut world, one, "", asked).unwrap()), ["Pond", "Storm", "Storm"]);
    let emptied = change(&mut world, one, "?trackno=3", Llsd::Undef).unwrap();
    assert_eq!(emptied["day_cycle"]["frames"].as_map().len(), 2);
    let reset = change(&mut world, one, "?trackno=0", Llsd::Undef).unwrap();
    assert_eq!(first_frame(&reset, 0)["type"].as_str(), "water");
}

#[test]
fn v67_a_parcel_has_its_own_sky_while_the_estate_allows_it() {
    let mut world = World::default();
    let (one, two) = owner_and_guest(&mut world);
    let told = |world: &World| {
        let block = &world[two].events_named("ParcelProperties").pop().unwrap()["ParcelEnvironmentBlock"]
            [0];
        (
            block["RegionAllowEnvironmentOverride"].as_bool(),
            block["ParcelEnvironmentVersion"].as_i32(),
        )
    };
    assert!(change(&mut world, one, "?parcelid=1", archived_day()).unwrap_err().contains("estate"));
    set_flags(&mut world, one, PUBLIC | PARCEL_SKIES);
    assert_eq!(told(&world), (true, -1));
    assert!(
        change(&mut world, two, "?parcelid=1", archived_day()).unwrap_err().contains("may not")
    );
    change(&mut world, one, "?parcelid=1", archived_day()).unwrap();
    assert_eq!(told(&world), (true, 1));
    assert_eq!(first_frame(&fetch(&mut world, two, "?parcelid=1"), 1)["name"].as_str(), "Dusk");
    assert!(fetch(&mut world, two, "")["is_default"].as_bool());

    set_flags(&mut world, one, PUBLIC);
    assert_eq!(told(&world), (false, -1));
    assert!(fetch(&mut world, two, "?parcelid=1")["day_cycle"].is_undef());
}

#[test]
fn a_parcels_sky_is_on_disk_by_the_time_that_it_is_confirmed() {
    let mut world = World::default();
    let (one, _) = owner_and_guest(&mut world);
    set_flags(&mut world, one, PUBLIC | PARCEL_SKIES);
    let body = llsd_map! { "environment" => archived_day() }.to_xml().into();
    let request = Request { body, ..Request::new("PUT", &url(&mut world, one, "?parcelid=1")) };
    assert!(Llsd::from_xml(&world.http(request).body).unwrap()["success"].as_bool());
    assert!(world.on_disk().parcels[0].environment.contains("Dusk"));
}

#[test]
fn a_refused_environment_changes_nothing() {
    let mut world = World::default();
    let (one, two) = owner_and_guest(&mut world);
    let huge = llsd_map! { "type" => "sky", "name" => "x".repeat(300_000) };
    let requests = [
        (two, "", archived_day(), "owner and managers"),
        (two, "", Llsd::Undef, "owner and managers"),
        (one, "?trackno=5", archived_day(), "no track 5"),
        (one, "?parcelid=x", archived_day(), "whole number"),
        (one, "?parcelid=9", archived_day(), "no such parcel"),
        (one, "", llsd_map! {}, "no environment"),
        (one, "", llsd_map! { "day_length" => 0 }, "length"),
        (one, "", llsd_map! { "day_cycle" => llsd_map! {} }, "no sky"),
        (one, "", llsd_map! { "day_cycle" => huge }, "256 KB"),
        (one, "", llsd_map! { "day_asset" => AssetId::random() }, "not found"),
    ];
    for (guest, query, asked, cause) in requests {
        let refusal = change(&mut world, guest, query, asked).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
    assert_eq!(world.region().scene.settings().environment, "");
}
