//! Changing parcels, and being refused.

use super::*;
use glam::Vec3;
use region_format::{AgentId, ParcelFlags};

#[test]
fn v42_an_edit_reaches_those_on_the_parcel_and_outlasts_a_restart() {
    let (mut world, [_, two, three]) = with_plot();
    put(&mut world, three, 70.0, 70.0, 22.0);
    let entered = told(&world, three, |sequence| sequence >= 0).unwrap();
    assert_eq!(edit(&mut world, two, llsd_map! { "name" => "Mill <&>", "media_width" => 9 }), 200);
    let renamed = told(&world, three, |sequence| sequence >= 0).unwrap();
    assert_eq!((entered["LocalID"].as_i32(), renamed["Name"].as_str()), (PLOT, "Mill <&>"));
    assert!(renamed["SequenceID"].as_i32() > entered["SequenceID"].as_i32());

    let parcel_data =
        parcel_set_other_clean_time::ParcelData { local_id: PLOT, other_clean_time: 5 };
    let agent_data = world[two].agent_data();
    ask(&mut world, two, &ParcelSetOtherCleanTime { agent_data, parcel_data });
    let kept = plot(&mut world.restart());
    assert_eq!((&*kept.name, kept.media.width, kept.auto_return_minutes), ("Mill <&>", 9, 5));
}

#[test]
fn each_property_needs_its_own_right_and_a_refusal_changes_nothing() {
    let (mut world, [one, two, three]) = with_plot();
    let mut by_udp = ParcelPropertiesUpdate::default();
    (by_udp.parcel_data.local_id, by_udp.parcel_data.name) = (PLOT, "Mine".into());
    for stranger in [one, three] {
        by_udp.agent_data = world[stranger].agent_data();
        assert_refused(&mut world, stranger, &by_udp, "not allowed");
    }
    by_udp.agent_data = world[two].agent_data();
    assert_eq!((ask(&mut world, two, &by_udp), &*plot(&mut world).name), (None, "Mine"));
    let before = plot(&mut world);
    let bad = [
        llsd_map! { "name" => "x".repeat(256) },
        llsd_map! { "user_location" => Vec3::ONE },
        llsd_map! { "group_id" => CLUB },
        llsd_map! { "sale_price" => 5, "parcel_flags" => Llsd::u32(ParcelFlags::FOR_SALE.bits()) },
    ];
    assert_eq!(bad.map(|fields| edit(&mut world, two, fields)), [403; 4]);
    assert_eq!(plot(&mut world), before);

    join_club(&mut world, three, GroupPowers::LAND_CHANGE_IDENTITY);
    join_club(&mut world, two, GroupPowers::empty());
    assert_eq!(edit(&mut world, two, llsd_map! { "group_id" => CLUB }), 200);
    assert_eq!(edit(&mut world, three, llsd_map! { "name" => "Club" }), 403);
    let data = parcel_deed_to_group::Data { group_id: CLUB, local_id: PLOT };
    let deed = ParcelDeedToGroup { agent_data: world[two].agent_data(), data };
    assert_refused(&mut world, two, &deed, "for that group");
    join_club(&mut world, two, GroupPowers::LAND_DEED);
    assert_eq!((ask(&mut world, two, &deed), plot(&mut world).owner), (None, AgentId(CLUB.0)));
    assert_eq!(edit(&mut world, three, llsd_map! { "name" => "Club", "music_url" => "x" }), 403);
    assert_eq!(plot(&mut world).name, "Mine");
    assert_eq!(edit(&mut world, three, llsd_map! { "name" => "Club" }), 200);
}

#[test]
fn only_one_owners_land_is_divided_and_joined() {
    let (mut world, [_, two, three]) = with_plot();
    let (corner, across) = ([64.0, 64.0, 72.0, 72.0], [60.0, 64.0, 72.0, 72.0]);
    let refusals = [
        (three, corner, "not allowed"),
        (two, across, "one parcel only"),
        (two, PLOT_SIDES, "only a part"),
        (two, [300.0, 0.0, 400.0, 4.0], "not in this region"),
    ];
    for (guest, sides, cause) in refusals {
        assert!(divide(&mut world, guest, sides).unwrap().contains(cause), "{cause}");
    }
    assert_eq!((divide(&mut world, two, corner), plot(&mut world).area()), (None, 1024 - 64));

    let agent_data = world[two].agent_data();
    let join = |[west, south, east, north]: [f32; 4]| ParcelJoin {
        agent_data: agent_data.clone(),
        parcel_data: parcel_join::ParcelData { west, south, east, north },
    };
    assert_refused(&mut world, two, &join(across), "not allowed");
    assert_refused(&mut world, two, &join(corner), "two parcels");
    assert_eq!(ask(&mut world, two, &join([68.0, 68.0, 76.0, 72.0])), None);
    assert_eq!((plot(&mut world).area(), world.region().scene.land().parcels().len()), (1024, 2));
}

#[test]
fn land_changes_hands_by_free_sale_release_reclaim_and_force() {
    let (mut world, [one, two, three]) = with_plot();
    let ids = [one, two, three].map(|guest| world[guest].agent);
    let mut buy = ParcelBuy { agent_data: world[three].agent_data(), ..Default::default() };
    buy.data.local_id = PLOT;
    assert_refused(&mut world, three, &buy, "not for sale");
    let for_sale = Llsd::u32(ParcelFlags::FOR_SALE.bits());
    edit(&mut world, two, llsd_map! { "parcel_flags" => for_sale, "auth_buyer_id" => ids[0] });
    assert_refused(&mut world, three, &buy, "not for sale");
    change_plot(&mut world, |plot| (plot.authorized_buyer, plot.sale_price) = (ids[2], 10));
    assert_refused(&mut world, three, &buy, "no money");
    change_plot(&mut world, |plot| plot.sale_price = 0);
    assert_eq!((ask(&mut world, three, &buy), plot(&mut world).owner), (None, ids[2]));
    assert!(!plot(&mut world).flags.contains(ParcelFlags::FOR_SALE));

    let data = parcel_release::Data { local_id: PLOT };
    let mut release = ParcelRelease { agent_data: world[two].agent_data(), data };
    assert_refused(&mut world, two, &release, "not allowed");
    release.agent_data = world[three].agent_data();
    assert_eq!((ask(&mut world, three, &release), plot(&mut world).owner), (None, ids[0]));

    let data = parcel_god_force_owner::Data { owner_id: ids[1], local_id: PLOT };
    let force = ParcelGodForceOwner { agent_data: world[one].agent_data(), data };
    assert_refused(&mut world, one, &force, "god powers");
    standing(&mut world, one).god_level = 200;
    assert_eq!((ask(&mut world, one, &force), plot(&mut world).owner), (None, ids[1]));

    let data = parcel_reclaim::Data { local_id: PLOT };
    let mut reclaim = ParcelReclaim { agent_data: world[three].agent_data(), data };
    assert_refused(&mut world, three, &reclaim, "not allowed");
    reclaim.agent_data = world[one].agent_data();
    assert_eq!((ask(&mut world, one, &reclaim), plot(&mut world).owner), (None, ids[0]));
}
