//! Parcels' details, lists and media.

use super::*;
use crate::parcels::{PLOT, with_plot};

const ON_PLOT: Vec3 = vec3(80.0, 80.0, GROUND + 0.5);

fn plot(world: &mut World) -> Parcel {
    world.region().scene.land().parcel(PLOT).unwrap().clone()
}

fn listed(world: &mut World, list: AccessFlags) -> Vec<AgentId> {
    let plot = plot(world);
    world.region().scene.people_on(&plot, list).into_keys().collect()
}

#[test]
fn prims_are_counted_by_whose_they_are() {
    let (mut world, [one, two, _]) = with_plot();
    run_at(&mut world, one, ON_PLOT, "", 0.0);
    run_at(&mut world, one, ON_PLOT, "", 0.0);
    let asking = "vector at = llGetPos(); list l; integer i;
        for (; i < 5; i++) l += llGetParcelPrimCount(at, i, FALSE);
        show(llList2CSV(l + llGetParcelMaxPrims(at, FALSE) + llOverMyLand(llGetKey()) + llOverMyLand(llGetOwner())));
        show(llList2CSV(llGetParcelDetails(at, [PARCEL_DETAILS_AREA, PARCEL_DETAILS_PRIM_USED, PARCEL_DETAILS_GEOMETRICCENTER])));
        l = llGetParcelPrimOwners(at);
        show((string)llGetListLength(l) + llList2String(l, llListFindList(l, [llGetOwner()]) + 1));";
    let expected = ["3, 1, 0, 2, 0, 703, 1, 0", "1024, 3, <80.000000, 80.000000, 0.000000>", "41"];
    assert_eq!(run_at(&mut world, two, ON_PLOT, asking, 2.5), expected);
    let endless = "list l = [0]; while (llGetListLength(l) < 2000) l += l; llGetParcelDetails(llGetPos(), l);";
    assert_complaint(&run(&mut world, two, endless), "may hold 1024 values");
}

#[test]
fn only_the_landowners_scripts_change_its_lists_and_a_ban_moves_the_banned_off() {
    let (mut world, [_, two, three]) = with_plot();
    let (owner, visitor) = (world[two].agent, world[three].agent);
    run_at(&mut world, three, ON_PLOT, &format!("llAddToLandPassList(\"{visitor}\", 0);"), 0.5);
    assert!(plot(&mut world).access.is_empty());

    world.region().scene.place_avatar(visitor, ON_PLOT + Vec3::ONE).unwrap();
    let banning = format!(
        r#"llAddToLandBanList("{visitor}", 0.001); llAddToLandPassList("{owner}", 1);
        llAddToLandPassList("{owner}", 0); llAddToLandPassList("{owner}", 2);"#
    );
    run_at(&mut world, two, ON_PLOT, &banning, 1.5);
    assert_eq!(listed(&mut world, AccessFlags::BAN), [visitor]);
    assert_ne!(world.region().scene.presences.avatar(visitor).unwrap().parcel, PLOT);
    world.run(4.0);
    assert_eq!(listed(&mut world, AccessFlags::BAN), []);
    let mut world = world.restart();
    let two = world.enter("Test Two", 54.0, 50.0);
    assert!(plot(&mut world).access.iter().any(|it| (it.agent, it.expires) == (owner, 0)));

    let swapping = format!(
        r#"llAddToLandBanList("{visitor}", 0); llRemoveFromLandPassList("{owner}");
        llSleep(1); llResetLandBanList();"#
    );
    run_at(&mut world, two, ON_PLOT, &swapping, 0.4);
    assert_eq!(listed(&mut world, AccessFlags::BAN), [visitor]);
    assert_eq!(listed(&mut world, AccessFlags::ACCESS), []);
    world.run(1.5);
    assert_eq!(listed(&mut world, AccessFlags::BAN), []);
}

#[test]
fn a_group_role_counts_while_its_holder_is_away() {
    let (mut world, [one, two, three]) = with_plot();
    let group = crate::groups::found(&mut world, two, false);
    let deeded = Parcel { owner: AgentId(group.0), group, group_owned: true, ..plot(&mut world) };
    world.region().scene.set_parcel(deeded);
    let [member, stranger] = [two, three].map(|guest| world[guest].agent);
    [two, three].into_iter().for_each(|guest| world[guest].log_out());
    world.run(2.0);
    assert!(world.region().scene.presences.get(member).is_none());
    for (owner, banned) in [(stranger, world[one].agent), (member, stranger)] {
        let prim =
            boxed(&world, owner, &[&doing(&format!("llAddToLandBanList(\"{banned}\", 0);"))]);
        put(&mut world, Object::new(Prim { position: ON_PLOT, ..prim }));
    }
    world.run(1.0);
    assert_eq!(listed(&mut world, AccessFlags::BAN), [stranger]);
}

#[test]
fn a_flood_of_changes_is_slowed_and_loses_none() {
    let (mut world, [_, two, _]) = with_plot();
    let source = doing("integer i; for (; i < 30; i++) llAddToLandPassList(llGenerateKey(), 0);");
    let prim = boxed(&world, world[two].agent, &[source.as_str(); 5]);
    put(&mut world, Object::new(Prim { position: ON_PLOT, ..prim }));
    world.run(5.0);
    assert!((100..135).contains(&plot(&mut world).access.len()));
    assert_complaint(&heard(&mut world, two), "too much changing of parcels");
    world.run(7.0);
    assert_eq!(plot(&mut world).access.len(), 150);
}

#[test]
fn media_commands_reach_those_on_the_parcel_and_one_persons_are_not_stored() {
    let (mut world, [one, two, three]) = with_plot();
    let visitor = world[three].agent;
    world.region().scene.place_avatar(visitor, ON_PLOT + Vec3::ONE).unwrap();
    let commands = format!(
        r#"llParcelMediaCommandList([PARCEL_MEDIA_COMMAND_URL, "http://film.invalid/", PARCEL_MEDIA_COMMAND_SIZE, 4, 3, PARCEL_MEDIA_COMMAND_LOOP]);
        llParcelMediaCommandList([PARCEL_MEDIA_COMMAND_AGENT, "{visitor}", PARCEL_MEDIA_COMMAND_URL, "http://own.invalid/", PARCEL_MEDIA_COMMAND_TIME, 5, PARCEL_MEDIA_COMMAND_PAUSE]);
        llSetParcelMusicURL(" http://radio.invalid/ ");
        show(llList2CSV(llParcelMediaQuery([PARCEL_MEDIA_COMMAND_URL, PARCEL_MEDIA_COMMAND_SIZE]) + llGetParcelMusicURL()));"#
    );
    let said = run_at(&mut world, two, ON_PLOT, &commands, 9.0);
    assert_eq!(said, ["http://film.invalid/, 4, 3, http://radio.invalid/"]);
    let updates = world[three].all::<ParcelMediaUpdate>().into_iter();
    let updates: Vec<_> =
        updates.map(|it| (it.data_block.media_url, it.data_block_extended.media_loop)).collect();
    assert_eq!(updates, [("http://film.invalid/".into(), 1), ("http://own.invalid/".into(), 0)]);
    let orders = world[three].all::<ParcelMediaCommandMessage>().into_iter();
    let orders = orders.map(|it| it.command_block).map(|it| (it.flags, it.command, it.time));
    assert_eq!(orders.collect::<Vec<_>>(), [(8, 3, 0.0), (66, 1, 5.0)]);
    assert!(world[one].all::<ParcelMediaUpdate>().is_empty());

    let before = plot(&mut world);
    assert_eq!(run_at(&mut world, three, ON_PLOT, &commands, 9.0), [""]);
    assert_eq!(plot(&mut world), before);
}

#[test]
fn the_estate_owners_script_lets_a_parcel_and_reshapes_the_land() {
    let (mut world, [one, _, three]) = with_plot();
    let (tenant, before) = (world[three].agent, plot(&mut world));
    let letting = |more: &str| {
        format!(
            r#"osSetParcelDetails(<80, 80, 0>, [PARCEL_DETAILS_NAME, "Let", PARCEL_DETAILS_OWNER, "{tenant}", {more}]);"#
        )
    };
    let said = run(&mut world, one, &letting("PARCEL_DETAILS_GROUP, llGetKey()"));
    assert_complaint(&said, "not a member");
    assert_eq!(plot(&mut world), before);
    assert!(run(&mut world, one, &letting("PARCEL_DETAILS_SEE_AVATARS, FALSE")).is_empty());
    let expected = Parcel { name: "Let".into(), owner: tenant, see_avatars: false, ..before };
    assert_eq!(plot(&mut world), expected);

    let count = "show((string)llGetListLength(osGetParcelIDs()));";
    let reshaping = format!(
        "osParcelSubdivide(<32, 32, 0>, ZERO_VECTOR); {count} osParcelJoin(<0, 0, 0>, <40, 40, 0>); {count}"
    );
    assert_eq!(run(&mut world, one, &reshaping), ["3", "2"]);
}

#[test]
fn a_change_to_one_parcel_journals_that_one_alone() {
    let (mut world, [one, two, three]) = with_plot();
    let before = world.region().scene.view();
    for guest in [one, three] {
        let banning = format!("llAddToLandBanList(\"{}\", 0);", world[guest].agent);
        run_at(&mut world, two, ON_PLOT, &banning, 0.5);
    }
    let change = world.region().scene.view().change_since(&before);
    assert!(matches!(change.parcels, ParcelChange::Some(some) if some.len() == 1));
    let parcels = world.region().scene.land().parcels().to_vec();
    assert_eq!(world.crash().on_disk().parcels, parcels);
}

#[test]
fn a_script_needs_the_group_powers_that_a_viewer_needs() {
    use heartland::scene::{GroupMembership, GroupPowers};
    let mut plan = crate::harness::Plan::alpha(256);
    plan.settings.os_threat_level = heartland::settings::Threat::High;
    let mut world = plan.start();
    let [_, two] = ["Test One", "Test Two"].map(|name| world.enter(name, 100.0, 100.0));
    let (group, member) = (GroupId::random(), world[two].agent);
    let land = |world: &mut World| world.region().scene.land().at(SPOT).clone();
    let deeded = Parcel { owner: AgentId(group.0), group, group_owned: true, ..land(&mut world) };
    world.region().scene.set_parcel(deeded);
    let changing = "llAddToLandPassList(llGetKey(), 0);
        osSetParcelDetails(llGetPos(), [PARCEL_DETAILS_NAME, \"Ours\"]);";
    for (powers, is_allowed) in [
        (GroupPowers::LAND_MANAGE_PASSES | GroupPowers::LAND_OPTIONS, false),
        (GroupPowers::LAND_MANAGE_ALLOWED | GroupPowers::LAND_CHANGE_IDENTITY, true),
    ] {
        let person = world.region().scene.presences.get_mut(member).unwrap();
        person.standing.groups = vec![GroupMembership { id: group, powers }];
        run(&mut world, two, changing);
        let parcel = land(&mut world);
        assert_eq!([!parcel.access.is_empty(), parcel.name == "Ours"], [is_allowed; 2]);
    }
    let blowing = "osSetWindParam(\"SimpleRandomWind\", \"strength\", 9);";
    assert_complaint(&run(&mut world, two, blowing), "owner and managers");
}
