//! Backups of a world in which things are on the move.

use super::*;
use heartland::protocol::messages::*;
use heartland::services::{FolderType, Item};
use heartland::viewer::Published;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IteratorRandom};
use region_format::{RegionContent, RegionStore};

const BOXES: usize = 12;
const TAKE: u8 = 4;
const MOVE_LINKSET: u8 = 9;

fn held(live: &Live, agent: AgentId) -> Vec<Item> {
    let inventory = &live.control.simulator.services.inventory;
    let folder = inventory.system_folder(agent, FolderType(6)).unwrap();
    inventory.contents(agent, folder.id).unwrap().unwrap().items
}

/// Rezzes a box, or takes one, raises it or pushes it over the border.
fn stir(live: &Live, viewer: &mut TestViewer, random: &mut StdRng) {
    let (agent_data, agent, y) =
        (viewer.agent_data(), viewer.agent, random.random_range(110.0..146.0));
    if let Some(item) = held(live, agent).first() {
        let mut rez = RezObject::default();
        (rez.agent_data.agent_id, rez.agent_data.session_id) = (agent, viewer.session);
        (rez.rez_data.bypass_raycast, rez.rez_data.ray_end) = (1, Vec3::new(245.0, y, 30.0));
        rez.inventory_data.item_id = item.id;
        viewer.send(&rez);
    }
    for (region, (inside, beyond)) in viewer.regions_mut().zip([(245.0, 262.0), (10.0, -6.0)]) {
        let boxes = region.picture.things.values().filter(|it| it.summary.full_id != agent.0);
        let Some(object_local_id) = boxes.choose(random).map(|it| it.summary.local_id) else {
            continue;
        };
        let agent_data = agent_data.clone();
        if random.random_bool(0.3) {
            let mut take = DeRezObject { agent_data, ..Default::default() };
            (take.agent_block.destination, take.agent_block.packet_count) = (TAKE, 1);
            take.object_data = vec![de_rez_object::ObjectData { object_local_id }];
            region.send(&take);
        } else {
            let x = if random.random_bool(0.6) { beyond } else { inside };
            let data = [x, y, 28.0f32].map(f32::to_le_bytes).concat();
            let block =
                multiple_object_update::ObjectData { object_local_id, r#type: MOVE_LINKSET, data };
            region.send(&MultipleObjectUpdate { agent_data, object_data: vec![block] });
        }
    }
}

fn stored(data: &Path) -> [RegionContent; 2] {
    [1, 2].map(|number| {
        let dir = data.join(format!("snapshots/{}", RegionId::from_u128(number)));
        RegionStore::open(dir).unwrap().latest().unwrap().unwrap().load().unwrap()
    })
}

fn has_departures(content: &RegionContent) -> bool {
    content.crossings.values().any(|it| it.is_departure())
}

#[test]
fn a_copy_made_during_edits_takes_and_crossings_has_everything_once() {
    let live = Live::start();
    let mut one = live.enter("Test One", "West", 250);
    let (agent, east) = (one.viewer.agent, live.local("East"));
    let names: Vec<_> = (0..BOXES).map(|number| format!("Box {number:02}")).collect();
    for (name, y) in names.iter().zip(120..) {
        live.build("West", agent, name.clone(), 245.0, y as f32);
    }
    one.until("the neighbour", |viewer| sees_ground_of(viewer, &east));

    // A copy proves little unless it has caught things on their way.
    let copies = tempfile::tempdir().unwrap();
    let copy_until_caught = || {
        let mut caught = Vec::new();
        for number in 0..200 {
            let path = copies.path().join(number.to_string());
            live.control.copy_to(&path).unwrap();
            let regions = stored(&path);
            if regions.iter().any(has_departures)
                && regions.iter().any(|it| !it.handovers.is_empty())
            {
                caught.push(path);
            } else {
                std::fs::remove_dir_all(path).unwrap();
            }
            if caught.len() == 4 {
                return caught;
            }
        }
        panic!("only {} copies held both a crossing and a handover", caught.len());
    };
    let caught = std::thread::scope(|scope| {
        let (copying, mut random) = (scope.spawn(copy_until_caught), StdRng::seed_from_u64(7));
        while !copying.is_finished() {
            stir(&live, &mut one.viewer, &mut random);
            let mut rounds = 0..2;
            one.until("a moment", |_| rounds.next().is_none());
        }
        copying.join().unwrap()
    });

    for path in caught {
        let copy = Live::open(&path);
        let content = |name| match &**copy.local(name).published.load() {
            Published::Live(view) => view.to_content(),
            Published::Stored(snapshot) => snapshot.load().unwrap(),
        };
        let regions = || ["West", "East"].map(content);
        until("rest", || regions().iter().all(|it| it.handovers.is_empty() && !has_departures(it)));
        let items = held(&copy, agent);
        let assets = &copy.control.simulator.services.assets;
        assert!(items.iter().all(|item| assets.get(item.asset).unwrap().is_some()));
        let lying =
            regions().into_iter().flat_map(|it| it.objects).map(|it| it.root().name.clone());
        let mut found: Vec<_> = lying.chain(items.into_iter().map(|item| item.name)).collect();
        found.sort();
        assert_eq!(found, names);
    }
}

#[test]
fn backing_up_now_returns_with_the_changes_in_a_snapshot() {
    let live = Live::start();
    live.build("Far", AgentId::random(), "Hut".into(), 10.0, 10.0);
    let store =
        |name| RegionStore::open(live.control.folder.region_dir(live.status(name).id)).unwrap();
    assert!(store("Far").latest().unwrap().unwrap().has_later_changes());
    for _ in 0..2 {
        live.control.back_up_now().unwrap();
        let latest = store("Far").latest().unwrap().unwrap();
        assert!(!latest.has_later_changes() && latest.summary().objects == 1);
        assert_eq!(["Far", "West"].map(|name| store(name).snapshots().unwrap().len()), [2, 1]);
    }
    until("the status", || {
        let backup = live.status("Far").backup;
        !backup.unsaved && backup.age_seconds.is_some_and(|age| age < 60)
    });
    assert!(!live.local("West").is_awake());
}
