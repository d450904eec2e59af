//! What a viewer that has been here before is sent.

use crate::harness::{Guest, Plan, World};
use crate::scenery::village;
use heartland::protocol::messages::*;
use region_format::LocalId;
use std::collections::BTreeMap;

// The handshake replies of Firestorm.
const WITH_CACHE: u32 = 0x05;
const WITH_EMPTY_CACHE: u32 = 0x07;

/// CRCs by local id.
type Cache = BTreeMap<LocalId, u32>;

/// Answers probes as Firestorm does. It gives the prims that it downloaded.
fn visit(world: &mut World, flags: u32, cache: &mut Cache) -> (Guest, Vec<u32>) {
    let guest = world.log_in("Test One", "uri:Alpha&128&128&0");
    world[guest].draw_distance = 256.0;
    world[guest].open_circuit();
    world.until("the handshake", |world| world[guest].last::<RegionHandshake>().is_some());
    let (agent_data, region_info) =
        (world[guest].agent_data(), region_handshake_reply::RegionInfo { flags });
    world[guest].send(&RegionHandshakeReply { agent_data, region_info });
    world[guest].complete_movement();
    let mut answered = 0;
    for _ in 0..60 {
        world.run(0.25);
        for probes in world[guest].all::<ObjectUpdateCached>().into_iter().skip(answered) {
            answered += 1;
            let misses = probes.object_data.iter().filter(|it| cache.get(&it.id) != Some(&it.crc));
            let object_data = misses
                .map(|it| request_multiple_objects::ObjectData { cache_miss_type: 0, id: it.id })
                .collect();
            let agent_data = world[guest].agent_data();
            world[guest].send(&RequestMultipleObjects { agent_data, object_data });
        }
    }
    let mut downloaded = Vec::new();
    for block in world[guest].all::<ObjectUpdateCompressed>().iter().flat_map(|it| &it.object_data)
    {
        let word = |at: usize| u32::from_le_bytes(block.data[at..at + 4].try_into().unwrap());
        cache.insert(LocalId(word(16)), word(22));
        downloaded.push(word(16));
    }
    (guest, downloaded)
}

#[test]
fn v49_v50_a_returning_viewer_downloads_only_what_changed() {
    let (mut world, mut cache) = (Plan::alpha(256).content(village).start(), Cache::new());
    let (first, downloaded) = visit(&mut world, WITH_EMPTY_CACHE, &mut cache);
    assert_eq!(downloaded.len(), 768);
    assert!(world[first].last::<ObjectUpdateCached>().is_none());
    let scene = &mut world.region().scene;
    let slot = scene.objects().slot_of(LocalId(5)).unwrap();
    scene.edit_object(slot, |hut| hut.prims_mut()[1].scale.x = 3.0).unwrap();
    let cache_id = world[first].last::<RegionHandshake>().unwrap().region_info.cache_id;

    let mut world = world.restart();
    let (second, downloaded) = visit(&mut world, WITH_CACHE, &mut cache);
    assert_eq!(downloaded, [5]);
    assert_eq!(world[second].last::<RegionHandshake>().unwrap().region_info.cache_id, cache_id);
    let probes = world[second].all::<ObjectUpdateCached>();
    let probes: Vec<_> = probes.iter().flat_map(|it| &it.object_data).collect();
    assert_eq!(probes.len(), 768);
    let flags = world[second].picture.things[&LocalId(5)].flags.bits();
    assert!(probes.iter().all(|probe| probe.update_flags == flags));
}

#[test]
fn v50_each_miss_is_sent_once_and_losses_are_made_up() {
    let mut world = Plan::alpha(256).content(village).start();
    assert_eq!(visit(&mut world, WITH_CACHE, &mut Cache::new()).1.len(), 768);
    let mut world = world.restart();
    world.loss = 0.1;
    let (guest, _) = visit(&mut world, WITH_CACHE, &mut Cache::new());
    assert_eq!(world[guest].picture.prim_count(), 768);
}

#[test]
fn a_client_that_sets_no_flags_is_not_probed() {
    let mut world = Plan::alpha(256).content(village).start();
    let (guest, downloaded) = visit(&mut world, 0, &mut Cache::new());
    assert!(downloaded.len() == 768 && world[guest].last::<ObjectUpdateCached>().is_none());
}
