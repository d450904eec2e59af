//! The sun, LightShare and environments.

use super::*;
use heartland::net::http::Request;
use heartland::protocol::llsd::Llsd;

/// The sun swings from the east to the zenith and back; from 1,000 m up it stays in the north.
const DAY: &str = "<? llsd/notation ?>{'type':'daycycle','name':'Swing','frames':{'w':{'type':'water'},\
    'a':{'type':'sky','sun_rotation':[r0,r0,r0,r1]},'b':{'type':'sky','sun_rotation':[r0,r-0.7071068,r0,r0.7071068]},\
    'n':{'type':'sky','sun_rotation':[r0,r0,r0.7071068,r0.7071068]}},'tracks':[[{'key_keyframe':r0,'key_name':'w'}],\
    [{'key_keyframe':r0.25,'key_name':'a'},{'key_keyframe':r0.75,'key_name':'b'}],[{'key_keyframe':r0,'key_name':'n'}],[],[]]}";

fn stored_day(world: &World) -> AssetId {
    let asset = Asset::new(AssetId::random(), AssetType::SETTINGS, DAY.as_bytes().into());
    world.services().assets.store(&asset).unwrap();
    asset.id
}

/// As that person's viewer gets it.
fn shown(world: &mut World, guest: Guest, query: &str) -> Llsd {
    let url = world.capability(guest, "ExtEnvironment").unwrap() + query;
    Llsd::from_xml(&world.http(Request::new("GET", &url)).body).unwrap()["environment"].clone()
}

fn day_shown(world: &mut World, guest: Guest, query: &str) -> String {
    shown(world, guest, query)["day_cycle"]["name"].to_text()
}

#[test]
fn the_sun_follows_the_day_that_a_script_has_set() {
    let (mut world, one) = start();
    let two = world.enter("Test Two", 100.0, 103.0);
    let day = stored_day(&world);
    let replacing =
        format!("show((string)osReplaceRegionEnvironment(0, \"{day}\", 6, -2, 0, 0, 0));");
    assert_eq!(run(&mut world, two, &replacing), ["-3"]);
    assert_eq!(run(&mut world, one, &replacing), ["1"]);
    assert!(world[two].last::<RegionInfo>().is_some());
    assert_eq!(day_shown(&mut world, two, ""), "Swing");

    let asking = "show(llList2CSV([llGetDayLength(), llGetRegionDayOffset()]));
        float time = ((llGetUnixTime() + 79200) % 21600) / 21600.0; float share = llFabs(time - 0.25);
        if (share > 0.5) share = 1 - share;
        show((string)(llVecDist(llGetSunDirection(), <llCos(share * PI), 0, llSin(share * PI)>) < 0.01));
        show((string)(llVecDist(llGetRegionSunDirection(), <0, 1, 0>) < 0.01));
        show((string)(llAbs((integer)osGetApparentTimeString(TRUE) - llFloor(time * 24)) % 23 <= 1));";
    assert_eq!(run(&mut world, two, asking), ["21600, 79200", "1", "0", "1"]);
    assert_eq!(run_at(&mut world, two, SPOT.with_z(3500.0), asking, 0.5)[1..3], ["0", "1"]);
    let resetting = "show((string)osResetEnvironment(0, 0)); show((string)llGetDayLength());";
    assert_eq!(run(&mut world, one, resetting), ["1", "14400"]);
}

#[test]
fn a_parcel_or_a_person_gets_a_sky_of_their_own() {
    let (mut world, one) = start();
    let two = world.enter("Test Two", 100.0, 103.0);
    let (day, person) = (stored_day(&world), world[two].agent);
    let for_parcel = format!("show((string)osReplaceParcelEnvironment(0, \"{day}\"));");
    assert_eq!(run(&mut world, one, &for_parcel), ["-1"]);
    let mut estate = world.region().scene.estate().clone();
    estate.flags |= EstateFlags::PARCELS_SET_ENVIRONMENT;
    world.region().scene.set_estate(estate);
    assert_eq!(run(&mut world, two, &for_parcel), ["-3"]);
    assert_eq!(run(&mut world, one, &for_parcel), ["1"]);
    assert_eq!(["?parcelid=1", ""].map(|it| day_shown(&mut world, two, it)), ["Swing", "Day"]);

    let for_person =
        |day: &str| format!("show((string)osReplaceAgentEnvironment(\"{person}\", 0, \"{day}\"));");
    assert_eq!(run(&mut world, two, &for_person(&day.to_string())), ["-2"]);
    assert_eq!(run(&mut world, one, &for_person(&day.to_string())), ["1"]);
    assert_eq!([one, two].map(|guest| day_shown(&mut world, guest, "")), ["Day", "Swing"]);
    assert_eq!(run(&mut world, one, &for_person("")), ["1"]);
    assert_eq!(day_shown(&mut world, two, ""), "Day");
}

#[test]
fn lightshare_sets_a_still_sky_that_reads_back_the_same() {
    let (mut world, one) = start();
    let two = world.enter("Test Two", 100.0, 103.0);
    let setting = "lsSetWindlightScene([WL_WATER_COLOR, <64, 128, 0>, WL_AMBIENT, <0.25, 0.5, 0, 1>, WL_EAST_ANGLE, 0.125,
        WL_SUN_MOON_POSITION, 0.375, WL_WATER_FOG_DENSITY_EXPONENT, 3, WL_SUN_GLOW_SIZE, 1.5, WL_CLOUD_SCROLL_X_LOCK, TRUE, WL_CLOUD_SCROLL_X, 2.0]);";
    assert_complaint(&run(&mut world, two, setting), "owner and managers");
    let mistaken = "lsSetWindlightScene([WL_SCENE_GAMMA, 2.0, WL_AMBIENT, 1]);";
    assert_complaint(&run(&mut world, one, mistaken), "rule 20");
    assert!(world.region().scene.settings().environment.is_empty());

    assert!(
        run(&mut world, one, &format!("{setting} cmSetWindlightScene([WL_MAX_ALTITUDE, 900]);"))
            .is_empty()
    );
    let frames = shown(&mut world, two, "")["day_cycle"]["frames"].clone();
    assert_eq!(frames["water"]["water_fog_color"].as_vec3(), vec3(0.25, 0.5, 0.0));
    assert_eq!(frames["water"]["water_fog_density"].as_f64(), 8.0);
    assert_eq!(frames["sky"]["legacy_haze"]["ambient"].as_vec3(), vec3(0.75, 1.5, 0.0));
    let asking = "show(llList2CSV(lsGetWindlightScene([WL_SUN_MOON_POSITION, WL_EAST_ANGLE, 77, WL_MAX_ALTITUDE, WL_SUN_GLOW_SIZE, WL_CLOUD_SCROLL_X, WL_WATER_FOG_DENSITY_EXPONENT])));
        show((string)(llVecDist(llGetSunDirection(), <-0.5, 0.5, 0.7071>) + llVecMag(llGetSunDirection() + llGetMoonDirection()) < 0.01));";
    let read = "36, 0.375000, 21, 0.125000, 18, 900, 23, 1.500000, 31, 0.000000, 1, 3.000000";
    assert_eq!(run(&mut world, two, asking), [read, "1"]);
    run(&mut world, one, "lsClearWindlightScene();");
    assert!(world.on_disk().settings.environment.is_empty());
}

#[test]
fn two_changes_to_the_sky_at_once_are_both_kept() {
    let (mut world, one) = start();
    let [length, offset] = ["6, 99", "0, 2"]
        .map(|it| doing(&format!("osReplaceRegionEnvironment(0, \"\", {it}, 0, 0, 0);")));
    build(&mut world, one, &[&length, &offset]);
    world.run(2.0);
    let asking = "show(llList2CSV([llGetDayLength(), llGetDayOffset()]));";
    assert_eq!(run(&mut world, one, asking), ["21600, 7200"]);
}
