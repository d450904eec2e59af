//! Nothing is lost or doubled, wherever the process dies and whatever else is asked meanwhile.

use super::contents::{move_request, new_note, put_request};
use super::*;
use heartland::services::{AssetBatch, Assets, Change, ServiceError, ServiceResult, Services};
use region_format::{Asset, Goods, Handover, RegionStore, Shelf, Way};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// How many are in the region, how many in the inventory, and how many handovers are pending.
fn census(world: &mut World, agent: AgentId, kind: FolderType) -> [usize; 3] {
    let content = world.region().scene.view().to_content();
    let count = |it: &Arc<Object>| if kind == OBJECTS { 1 } else { it.root().inventory.len() };
    [
        content.objects.iter().map(count).sum(),
        items(world, agent, kind).len(),
        content.handovers.len(),
    ]
}

/// Crashes after each tick of what `begin` sends, until well after it has reached `end`.
fn crash_at_every_tick(kind: FolderType, end: [usize; 3], begin: impl Fn(&mut World, Guest)) {
    let mut caught_pending = 0;
    for ticks in 0..24 {
        let mut world = World::default();
        let one = world.enter("Test One", 128.0, 128.0);
        let agent = world[one].agent;
        begin(&mut world, one);
        let told = world[one].all::<UpdateCreateInventoryItem>().len();
        (0..ticks).for_each(|_| world.tick());
        let was_told = world[one].all::<UpdateCreateInventoryItem>().len() > told;
        let is_pending = !world.on_disk().handovers.is_empty();
        assert!(!(was_told && is_pending), "told too early, after {ticks} ticks");
        caught_pending += usize::from(is_pending);

        // The second crash comes before what the first start settled is on disk.
        let mut world = world.crash().crash();
        let found = census(&mut world, agent, kind);
        assert!(matches!(found, [1, 0, 0] | [0, 1, 0]), "{found:?} after {ticks} ticks");
        assert!(ticks < 20 || found == end, "{found:?} at the end");
    }
    assert!(caught_pending >= 2);
}

#[test]
fn a_take_survives_a_crash_at_every_tick() {
    crash_at_every_tick(OBJECTS, [0, 1, 0], |world, one| {
        let id = build(world, world[one].agent, |_| ());
        let request = derez_request(world, one, TAKE, &[id]);
        world[one].send(&request);
    });
}

#[test]
fn a_no_copy_rez_survives_a_crash_at_every_tick() {
    crash_at_every_tick(OBJECTS, [1, 0, 0], |world, one| {
        let item = taken(world, one, lacking(Mask::COPY));
        let request = rez_request(world, one, item.id);
        world[one].send(&request);
    });
}

#[test]
fn a_no_copy_item_survives_a_crash_on_its_way_into_a_prim() {
    crash_at_every_tick(NOTECARDS, [1, 0, 0], |world, one| {
        let id = build(world, world[one].agent, |_| ());
        let item = new_note(world, world[one].agent, lacking(Mask::COPY));
        let request = put_request(world, one, id, item.id);
        world[one].send(&request);
    });
}

#[test]
fn a_no_copy_item_survives_a_crash_on_its_way_out_of_a_prim() {
    crash_at_every_tick(NOTECARDS, [0, 1, 0], |world, one| {
        let item = note(world[one].agent, lacking(Mask::COPY));
        let id = build(world, item.owner, |prim| prim.inventory.push(item.clone()));
        let request = move_request(world, one, id, item.id);
        world[one].send(&request);
    });
}

/// A tick holds both the write of a handover and the inventory's step, so these are made by hand.
#[test]
fn a_crash_before_or_after_the_inventorys_step_is_settled_by_whether_the_item_is_there() {
    let out = Way::Out(Shelf::Folder(Default::default()));
    for (way, is_there, expected) in [
        (Way::In, true, [0, 1, 0]),
        (Way::In, false, [1, 0, 0]),
        (out.clone(), true, [0, 1, 0]),
        (out, false, [0, 1, 0]),
    ] {
        let (mut world, one, _) = start();
        let item = taken(&mut world, one, lacking(Mask::COPY));
        let person = item.owner;
        world.stop();
        if !is_there {
            world.services().inventory.change(person, vec![Change::RemoveItem(item.id)]).unwrap();
        }
        let object = Object::new(Prim::new_box(LocalId(1), person, SPOT, Vec3::ONE));
        let handover = Handover { person, way, goods: Goods::Objects(vec![Arc::new(object)]) };
        let mut content = world.on_disk();
        content.handovers.insert(item.id, Arc::new(handover));
        let folder = world.config.folder.region_dir(world.config.regions[0].id);
        RegionStore::open(folder).unwrap().save(&content).unwrap();
        assert_eq!(census(&mut world.crash(), person, OBJECTS), expected);
    }
}

#[test]
fn a_no_copy_item_that_is_rezzed_twice_and_given_away_meanwhile_exists_once() {
    let (mut world, one, two) = start();
    let item = taken(&mut world, one, lacking(Mask::COPY));
    let (request, offer) =
        (rez_request(&world, one, item.id), gift(&world, one, world[two].agent, item.id));
    world[one].send(&request);
    world[one].send(&request);
    assert_eq!(ask(&mut world, one, &offer).matches("already being moved").count(), 2);
    assert_eq!(census(&mut world, item.owner, OBJECTS), [1, 0, 0]);
    assert_eq!(items(&world, world[two].agent, OBJECTS), []);
}

#[test]
fn a_stop_waits_for_a_take() {
    let (mut world, one, _) = start();
    let agent = world[one].agent;
    let id = build(&mut world, agent, |_| ());
    let request = derez_request(&world, one, TAKE, &[id]);
    world[one].send(&request);
    world.run(0.05);
    world.stop();
    assert_eq!((items(&world, agent, OBJECTS).len(), world.on_disk().handovers.len()), (1, 0));
}

#[test]
fn what_an_inventory_refuses_is_put_back() {
    let (mut world, one, _) = start();
    let id = build(&mut world, AgentId::from_u128(77), |_| ());
    let before = standing(&mut world).remove(0);
    assert!(derez(&mut world, one, RETURN, &[id]).contains("did not take"));
    let after = world.on_disk();
    assert_eq!((after.objects[0].id(), after.objects[0].position()), (before.id(), SPOT));
    assert!(after.handovers.is_empty());
}

/// An asset service that stores nothing while it is down.
struct Unsteady {
    assets: Arc<dyn Assets>,
    is_down: AtomicBool,
}

impl Assets for Unsteady {
    fn get(&self, id: AssetId) -> ServiceResult<Option<Asset>> {
        self.assets.get(id)
    }

    fn exists(&self, id: AssetId) -> ServiceResult<bool> {
        self.assets.exists(id)
    }

    fn batch(&self) -> ServiceResult<Box<dyn AssetBatch + '_>> {
        if self.is_down.load(SeqCst) {
            return Err(ServiceError::Failed("it is down".into()));
        }
        self.assets.batch()
    }
}

#[test]
fn a_take_outlasts_a_failing_service_and_a_stop_does_not_wait_for_one() {
    let world = World::default();
    let steady = world.services().clone();
    let assets = Arc::new(Unsteady { assets: steady.assets.clone(), is_down: false.into() });
    let mut world = world.crash_into(Services { assets: assets.clone(), ..steady.clone() });
    let one = world.enter("Test One", 128.0, 128.0);
    let agent = world[one].agent;
    let ids = [(); 2].map(|()| build(&mut world, agent, |_| ()));

    assets.is_down.store(true, SeqCst);
    derez(&mut world, one, TAKE, &ids[..1]);
    assert_eq!(census(&mut world, agent, OBJECTS), [1, 0, 1]);
    assets.is_down.store(false, SeqCst);
    world.run(6.0);
    assert_eq!(census(&mut world, agent, OBJECTS), [1, 1, 0]);

    assets.is_down.store(true, SeqCst);
    derez(&mut world, one, TAKE, &ids[1..]);
    world.stop();
    assert_eq!(census(&mut world.crash_into(steady), agent, OBJECTS), [0, 2, 0]);
}
