//! Selecting, dragging and spinning.

use super::*;
use crate::harness::{llsd_of, post};
use heartland::protocol::llsd::{Llsd, llsd_map};

#[test]
fn v90_each_selected_prim_is_described_and_so_is_one_that_is_pointed_at() {
    let mut site = Site::new();
    let ids = site.pair();
    site.change(ids[0], |prim| prim.name = "Bench".into());
    let [root, child] = ids.map(|id| site.prim(id));
    site.granted(request!(site.watcher, ObjectSelect { object_data: naming!(object_select, ids) }));
    site.granted(request!(site.watcher, RequestObjectPropertiesFamily {
        object_data.object_id: child.id, object_data.request_flags: 4,
    }));
    let viewer = &site.world[site.watcher];
    let told = viewer.last::<ObjectProperties>().unwrap().object_data;
    let names: Vec<_> = told.iter().map(|it| (it.object_id, &*it.name, it.owner_id)).collect();
    assert_eq!(names, [(root.id, "Bench", root.owner), (child.id, "Object", root.owner)]);
    assert_eq!(told[0].creation_date, root.creation_date as u64 * 1_000_000);
    let family = viewer.last::<ObjectPropertiesFamily>().unwrap().object_data;
    assert_eq!((family.object_id, family.request_flags, &*family.name), (root.id, 4, "Bench"));
    let physics = &viewer.events_named("ObjectPhysicsProperties")[0]["ObjectData"].as_array()[1];
    assert_eq!((physics["LocalID"].as_i32(), physics["Density"].as_f64()), (ids[1].0 as i32, 1e3));

    let question = llsd_map! { "object_ids" => Llsd::from_iter([child.id, PrimId::random()]) };
    for (name, field, value) in [
        ("GetObjectCost", "linked_set_resource_cost", 2.0),
        ("GetObjectPhysicsData", "Density", 1e3),
    ] {
        let url = site.world.capability(site.watcher, name).unwrap();
        let answer = llsd_of(&site.world.http(post(&url, question.to_xml())));
        assert_eq!(answer.as_map().len(), 1);
        assert_eq!(answer[&*child.id.to_string()][field].as_f64(), value);
    }
}

#[test]
fn a_selected_body_is_held_until_it_is_deselected_or_its_holder_leaves() {
    let mut site = Site::new();
    let ids = [SPOT, SPOT + Vec3::X * 3.0].map(|centre| site.add(centre));
    site.granted(request!(site.builder, ObjectSelect { object_data: naming!(object_select, ids) }));
    site.granted(request!(site.watcher, ObjectSelect { object_data: naming!(object_select, ids) }));
    ids.into_iter().for_each(|id| site.granted(site.flagging(id, true, false)));
    let fallen = |site: &mut Site| {
        site.world.run(3.0);
        ids.map(|id| site.pose(id).0.z < GROUND + 1.0)
    };
    assert_eq!(fallen(&mut site), [false, false]);
    site.granted(request!(
        site.builder,
        ObjectDeselect { object_data: naming!(object_deselect, ids[..1]) }
    ));
    assert_eq!(fallen(&mut site), [true, false]);
    site.world[site.builder].log_out();
    assert_eq!(fallen(&mut site), [true, true]);
}

#[test]
fn a_drag_places_a_still_object_and_pulls_a_body_until_it_is_let_go() {
    let mut site = Site::new();
    let id = site.add(SPOT);
    let object_id = site.prim(id).id;
    let dragging = |site: &Site, to| {
        request!(site.builder, ObjectGrabUpdate {
            object_data.object_id: object_id, object_data.grab_position: to,
        })
    };
    site.granted(request!(site.watcher, ObjectGrabUpdate {
        object_data.object_id: object_id, object_data.grab_position: SPOT + 2.0,
    }));
    assert_eq!(site.pose(id).0, SPOT);
    site.granted(dragging(&site, SPOT + 1.0));
    site.granted(request!(site.builder, ObjectSpinUpdate {
        object_data.object_id: object_id, object_data.rotation: quarter_turn(),
    }));
    assert_eq!(site.pose(id).0, SPOT + 1.0);
    assert_near(site.pose(id).1 * Vec3::X, Vec3::Y);
    site.refused(dragging(&site, SPOT.with_x(-5.0)), "outside the region");
    assert_eq!(site.ask(dragging(&site, SPOT.with_x(-6.0))), None);

    site.granted(site.flagging(id, true, false));
    site.granted(dragging(&site, SPOT + 3.0));
    site.world.run(3.0);
    assert!(site.pose(id).0.distance(SPOT + 3.0) < 0.5);
    site.granted(request!(site.builder, ObjectDeGrab { object_data.local_id: id }));
    site.world.run(4.0);
    assert!(site.pose(id).0.z < GROUND + 1.0);
}
