//! The world map: tiles, regions and dots.

use crate::harness::{Guest, Plan, World};
use glam::{Quat, Vec3};
use heartland::net::http::Request;
use heartland::protocol::messages::*;
use heartland::viewer::Published;
use region_format::{AgentId, LocalId, Object, ParcelFlags, Prim, RegionHandle, Terrain};
use std::io::Cursor;
use std::sync::Arc;

/// Alpha, and beside it Alpha Wide, whose south half is under water.
fn two_regions() -> World {
    let plan = Plan::alpha(256).region("Alpha Wide", [1002, 1000], 512);
    let plan = plan.content(|content| {
        let height = |_, y| if y < 256 { 5.0 } else { 25.0 };
        content.terrain = Terrain::from_fn(content.terrain.size(), height);
        content.parcels[0].flags |= ParcelFlags::FOR_SALE;
    });
    plan.start()
}

/// The strongest colour at each pixel, counted from the south-west.
fn colours<const N: usize>(world: &mut World, tile: &str, at: [(usize, usize); N]) -> [char; N] {
    let reply = world.http(Request::new("GET", &format!("/map-{tile}-objects.jpg")));
    let pixels = zune_jpeg::JpegDecoder::new(Cursor::new(&reply.body[..])).decode().unwrap();
    assert_eq!(pixels.len(), 256 * 256 * 3);
    at.map(|(x, y)| pixels[((255 - y) * 256 + x) * 3..].iter().zip("rgb".chars()).max().unwrap().1)
}

#[test]
fn v81_tiles_of_every_level_are_served_from_sleeping_regions() {
    let mut world = two_regions();
    assert_eq!(colours(&mut world, "1-1003-1000", [(9, 200)]), ['b']);
    assert_eq!(colours(&mut world, "1-1003-1001", [(9, 9)]), ['g']);
    assert_eq!(colours(&mut world, "2-1002-1000", [(200, 100), (200, 150)]), ['b', 'g']);
    let thirds = [(30, 30), (100, 30), (200, 100), (200, 200)];
    assert_eq!(colours(&mut world, "3-1000-1000", thirds), ['g', 'b', 'g', 'b']);
    assert_eq!(colours(&mut world, "8-896-896", [(214, 211), (9, 9)]), ['g', 'b']);
    for nothing in ["1-1001-1000", "0-1000-1000", "9-768-768", "8-4294967295-0", "1-1000"] {
        let request = Request::new("GET", &format!("/map-{nothing}-objects.jpg"));
        assert_eq!(world.http(request).status, 404, "{nothing}");
    }
    assert!(matches!(**world.control(1).local.published.load(), Published::Stored(_)));
}

#[test]
fn v81_a_new_prim_appears_turned_and_tinted_but_redrawing_is_rationed() {
    let mut world = World::default();
    let build = |world: &mut World, id: u32, at: Vec3| {
        let mut prim = Prim::new_box(LocalId(id), AgentId::NIL, at, Vec3::new(100.0, 12.0, 1.0));
        prim.rotation = Quat::from_rotation_z(45f32.to_radians());
        // The tint follows the texture, inverted: this leaves red.
        prim.texture_entry[18..20].fill(0xff);
        world.region().scene.add_object(Arc::new(Object::new(prim)));
        world.run(0.2);
    };
    let diagonals = [(150, 150), (106, 150)];
    build(&mut world, 1, Vec3::new(128.0, 128.0, 1000.0));
    assert_eq!(colours(&mut world, "1-1000-1000", diagonals), ['g', 'g']);
    build(&mut world, 2, Vec3::new(128.0, 128.0, 30.0));
    assert_eq!(colours(&mut world, "1-1000-1000", diagonals), ['r', 'g']);
    let shown = [40, 80, 200].map(|x| {
        build(&mut world, x as u32, Vec3::new(x as f32, 40.0, 30.0));
        colours(&mut world, "1-1000-1000", [(x, 40)])[0]
    });
    assert_eq!(shown, ['r', 'r', 'g']);
}

type Block = (u16, u16, String, u8, u16);

fn blocks(world: &mut World, guest: Guest, flags: u32) -> Vec<Block> {
    world.run(0.5);
    let replies = world[guest].all::<MapBlockReply>();
    world[guest].messages.clear();
    assert!(
        replies.iter().all(|it| it.agent_data.flags == flags && it.size.len() == it.data.len())
    );
    let entries = replies.into_iter().flat_map(|it| it.data.into_iter().zip(it.size));
    entries.map(|(it, size)| (it.x, it.y, it.name, it.access, size.size_x)).collect()
}

#[test]
fn v82_v83_regions_are_found_by_place_and_by_name() {
    let mut world = two_regions();
    let one = world.enter("Test One", 9.0, 9.0);
    let alpha = (1000, 1000, "Alpha".to_owned(), 13, 256);
    let wide = (1002, 1000, "Alpha Wide".to_owned(), 13, 512);
    let mut by_area = |flags: u32, [min_x, max_x, min_y, max_y]: [u16; 4]| {
        let position_data = map_block_request::PositionData { min_x, max_x, min_y, max_y };
        let mut request = MapBlockRequest { position_data, ..Default::default() };
        let it = &mut request.agent_data;
        (it.agent_id, it.session_id, it.flags) = (world[one].agent, world[one].session, flags);
        world[one].send(&request);
        blocks(&mut world, one, flags & 2)
    };
    assert_eq!(by_area(2, [0, u16::MAX, 0, u16::MAX]), [alpha.clone(), wide.clone()]);
    assert_eq!(by_area(0x1_0000, [1003, 1003, 1001, 1001]), std::slice::from_ref(&wide));
    assert_eq!(by_area(0x1_0000, [1001, 1001, 1000, 1000]), [(1001, 1000, "".into(), 255, 256)]);

    for flags in [0, 2] {
        let mut request = MapNameRequest::default();
        let it = &mut request.agent_data;
        (it.agent_id, it.session_id, it.flags) = (world[one].agent, world[one].session, flags);
        request.name_data.name = "ALPHA".into();
        world[one].send(&request);
        let end = (0, 0, "ALPHA".into(), 255, 256);
        assert_eq!(blocks(&mut world, one, flags), [alpha.clone(), wide.clone(), end]);
    }
}

#[test]
fn people_in_other_regions_and_land_for_sale_are_marked() {
    let mut world = two_regions();
    let one = world.enter("Test One", 9.0, 9.0);
    let two = world.enter_at("Test Two", "uri:Alpha Wide&300&400&30");
    let marks = |world: &mut World, item_type| {
        world.run(3.0);
        let region_handle = RegionHandle::from_metres(1002 * 256, 1000 * 256);
        let request_data = map_item_request::RequestData { item_type, region_handle };
        let mut request = MapItemRequest { request_data, ..Default::default() };
        let it = &mut request.agent_data;
        (it.agent_id, it.session_id) = (world[one].agent, world[one].session);
        world[one].send(&request);
        world.run(0.5);
        let items = world[one].last::<MapItemReply>().unwrap().data.into_iter();
        items.map(|it| (it.x - 1002 * 256, it.y - 1000 * 256, it.extra)).collect::<Vec<_>>()
    };
    assert_eq!(marks(&mut world, 6), [(300, 400, 1)]);
    world[two].log_out();
    assert_eq!(marks(&mut world, 6), [(1, 1, 0)]);
    assert_eq!(marks(&mut world, 7), [(2, 2, 512 * 512)]);
}
