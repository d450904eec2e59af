//! The ground, the region, the estate and the grid.

use super::*;
use crate::harness::Plan;
use crate::travel::pair;
use heartland::settings::Threat;

#[test]
fn the_grounds_lie_is_that_of_the_place_asked_about() {
    let slope =
        Terrain::from_fn(RegionSize::STANDARD, |x, _| GROUND + x.saturating_sub(150) as f32);
    let mut world = Plan::alpha(256).content(|it| it.terrain = slope).start();
    let one = world.enter("Test One", 100.0, 100.0);
    let asking = "vector east = <60, 0, 0>;
        show((string)(llGroundNormal(ZERO_VECTOR) == <0, 0, 1> && llGroundSlope(ZERO_VECTOR) == ZERO_VECTOR));
        show((string)(llVecDist(llGroundNormal(east), <-0.7071, 0, 0.7071>) < 0.001));
        show((string)(llVecDist(llGroundSlope(east), <-0.7071, 0, -0.7071>) < 0.001));
        show((string)(llVecDist(llGroundContour(east), <0, -0.7071, 0>) < 0.001));
        show((string)(llGroundNormal(<1e30, 1e30, 0>) == <0, 0, 1>));
        vector wind = llWind(east); osSetWindParam(\"SimpleRandomWind\", \"strength\", 0);
        show((string)(wind != ZERO_VECTOR && llVecMag(wind) < 1.5 && llWind(east) == ZERO_VECTOR));";
    assert_eq!(run(&mut world, one, asking), ["1"; 6]);
}

#[test]
fn scripts_shape_only_the_ground_that_their_owner_may_and_within_its_limits() {
    let mut plan = Plan::alpha(256);
    plan.settings.os_threat_level = Threat::High;
    let mut world = plan.start();
    let [one, two] = ["Test One", "Test Two"].map(|name| world.enter(name, 90.0, 90.0));
    let shaping = "llModifyLand(LAND_RAISE, LAND_SMALL_BRUSH); osTerrainFlush();
        show(llList2CSV([osSetTerrainHeight(5, 6, 30), osSetTerrainHeight(7, 6, 900)]));
        show(llList2CSV([llGround(ZERO_VECTOR), osGetTerrainHeight(5, 6), osGetTerrainHeight(7, 6), osGetTerrainHeight(6, 6)]));
        osSetRegionWaterHeight(12);";
    let said = run(&mut world, two, shaping);
    assert_eq!(said[..2], ["0, 0", "21.000000, 21.000000, 21.000000, 21.000000"]);
    assert_complaint(&said[2..], "owner and managers");
    assert_eq!(world.region().scene.settings().water_height, 20.0);

    let said = run(&mut world, one, shaping);
    assert_eq!(said, ["1, 1", "21.250000, 30.000000, 121.000000, 21.000000"]);
    assert_eq!(world[two].last::<RegionHandshake>().unwrap().region_info.water_height, 12.0);
    assert_eq!(world.on_disk().terrain.get(5, 6), 30.0);

    let painting = r#"osSetTerrainTexture(0, TEXTURE_BLANK); osSetTerrainTextureHeight(1, 3, 4);
        osSetTerrainTextures(["", "", TEXTURE_BLANK, ""], 1);"#;
    assert!(run(&mut world, one, painting).is_empty());
    let settings = world.on_disk().settings;
    assert_eq!(settings.terrain_textures[1..], RegionSettings::DEFAULT_TERRAIN_TEXTURES[1..]);
    assert_eq!(settings.terrain_textures[0], settings.terrain_materials[2]);
    assert_eq!((settings.terrain_start_heights[1], settings.terrain_height_ranges[1]), (3.0, 4.0));
}

#[test]
fn a_managers_script_keeps_the_estates_lists() {
    let (mut world, one) = start();
    let two = world.enter("Test Two", 100.0, 103.0);
    let [owner, visitor] = [one, two].map(|guest| world[guest].agent);
    let manage = |action: &str, id: AgentId| {
        format!("show((string)llManageEstateAccess(ESTATE_ACCESS_{action}, \"{id}\"));")
    };
    assert_eq!(run(&mut world, two, &manage("ALLOWED_AGENT_ADD", visitor)), ["0"]);
    let steps = [
        manage("BANNED_AGENT_ADD", owner),
        manage("ALLOWED_GROUP_ADD", visitor),
        manage("ALLOWED_AGENT_REMOVE", visitor),
        manage("ALLOWED_AGENT_ADD", visitor),
        manage("BANNED_AGENT_ADD", visitor),
    ];
    assert_eq!(run(&mut world, one, &steps.concat()), ["0", "0", "0", "1", "1"]);
    world.until("the eviction", |world| world[two].disconnected.is_some());
    let estate = world.services().estates.of_region(world.info(0).id).unwrap();
    assert!(estate.allowed.is_empty() && estate.banned.iter().eq([&visitor]));
}

#[test]
fn a_script_knows_of_the_regions_around() {
    let mut world = pair(false).start();
    let one = world.enter("Test One", 100.0, 100.0);
    let source = r#"default {
        state_entry() {
            vector at = llGetPos();
            llOwnerSay(llList2CSV([llEdgeOfWorld(at, <1, 0, 0>), llEdgeOfWorld(at, <2, 1, 0>), llEdgeOfWorld(at, <1, 2, 0>), llEdgeOfWorld(at, <-1, 0, 0>)]));
            llRequestSimulatorData("beta", DATA_SIM_POS); llRequestSimulatorData("Beta", DATA_SIM_RATING);
        }
        dataserver(key query, string data) { llOwnerSay(data); }
    }"#;
    build(&mut world, one, &[source]);
    world.run(3.0);
    let expected = ["0, 0, 1, 1", "<256256.000000, 256000.000000, 0.000000>", "PG"];
    assert_eq!(heard(&mut world, one), expected);
}

#[test]
fn the_regions_figures_are_its_own_and_dozing_is_no_lag() {
    let (mut world, one) = start();
    world.run(4.0);
    let asking = r#"list all = osGetRegionStats(); integer frame = (integer)llGetEnv("frame_number"); llSleep(1);
        show(llList2CSV([llList2Integer(all, STATS_ROOT_AGENTS), llList2Integer(all, STATS_TOTAL_PRIMS),
            llFabs(llGetSimStats(SIM_STAT_FRAME_MS) - 45.5) < 1, llGetRegionFPS() > 54, osGetSimulatorMemoryKB() > 1000,
            llAbs((integer)llGetEnv("frame_number") - frame - 23) < 4, llGetSimulatorHostname(), osGetGridNick()]));"#;
    assert_eq!(run(&mut world, one, asking), ["1, 1, 1, 1, 1, 1, 127.0.0.1, heartland"]);
    let watcher = r#"default {
        state_entry() { llSetTimerEvent(2); }
        timer() { if (llGetRegionTimeDilation() < 0.9) llSetObjectName("slow"); llSetObjectDesc((string)llGetRegionAgentCount()); }
    }"#;
    let id = build(&mut world, one, &[watcher]);
    world[one].log_out();
    world.run(45.0);
    let watcher = prim(&mut world, id);
    assert_eq!([watcher.name, watcher.description], ["Box", "0"]);
}

#[test]
fn a_managers_script_gives_notice_and_plans_a_restart() {
    let (mut world, one) = start();
    let two = world.enter("Test Two", 100.0, 103.0);
    let notices = r#"osRegionNotice(llGetOwner(), "own"); osRegionNotice("all"); osRegionRestart(60, "why");"#;
    run(&mut world, one, notices);
    let alerts = world[two].all::<AlertMessage>().into_iter().map(|it| it.alert_data.message);
    assert_eq!(
        alerts.collect::<Vec<_>>(),
        ["all", "why", "The region will restart in 60 seconds."]
    );
    assert_eq!(run(&mut world, one, "show((string)osRegionRestart(0));"), ["1"]);
    assert!(world.region().countdown.is_none());
}

fn listener(arguments: &str) -> String {
    format!(
        "default {{ state_entry() {{ osListenRegex(5, {arguments}); }}
        listen(integer channel, string name, key id, string text) {{ llOwnerSay(llGetSubString(text, 0, 9)); }} }}"
    )
}

#[test]
fn a_listens_patterns_filter_what_it_hears_after_a_restart_too() {
    let (mut world, one) = start();
    let scripts = [r#""One$", NULL_KEY, "(?i)^open", 3"#, r#""One$", NULL_KEY, ".", 2"#];
    build(&mut world, one, &[&listener(scripts[0]), &listener(scripts[1])]);
    assert_eq!(say(&mut world, one, 5, "Open up"), ["Open up"]);
    let mut world = world.restart();
    let one = world.enter("Test One", 100.0, 100.0);
    assert!(say(&mut world, one, 5, "reopen").is_empty());
    assert_eq!(say(&mut world, one, 5, "opened"), ["opened"]);
}

#[test]
fn costly_patterns_are_refused_or_miss_lines() {
    let (mut world, one) = start();
    build(&mut world, one, &[&listener(r#""", NULL_KEY, "a{999}", 2"#)]);
    assert_complaint(&heard(&mut world, one), "osListenRegex");
    build(&mut world, one, &[listener(r#""", NULL_KEY, "^a{150}", 2"#).as_str(); 20]);
    let said = say(&mut world, one, 5, &"a".repeat(1000));
    assert_eq!(said.iter().filter(|line| *line == "aaaaaaaaaa").count(), 7, "{said:?}");
    assert!(said.iter().any(|line| line.contains("a line was missed")), "{said:?}");
}
