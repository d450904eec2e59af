//! The store under crashes and damage.

use super::*;
use crate::*;
use glam::Vec3;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;
use tempfile::{TempDir, tempdir};

type Files = BTreeMap<String, Vec<u8>>;

fn files(dir: &Path) -> Files {
    let read = |path: PathBuf| {
        (path.file_name().unwrap().to_str().unwrap().into(), fs::read(&path).unwrap())
    };
    fs::read_dir(dir).unwrap().map(|entry| read(entry.unwrap().path())).collect()
}

fn store_of(files: &Files) -> (RegionStore, TempDir) {
    let dir = tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(dir.path().join(name), bytes).unwrap());
    (RegionStore::open(dir.path()).unwrap(), dir)
}

fn sorted(snapshot: Option<Snapshot>) -> RegionContent {
    let snapshot = snapshot.unwrap();
    let mut content = snapshot.load().unwrap();
    assert_eq!(snapshot.summary().prims, content.prim_count());
    content.objects.sort_by_key(|object| object.id());
    content
}

/// A store, and what it ought to hold.
struct Model {
    store: RegionStore,
    dir: TempDir,
    content: RegionContent,
    random: StdRng,
}

impl Model {
    fn new(seed: u64) -> Self {
        let dir = tempdir().unwrap();
        let store = RegionStore::open(dir.path()).unwrap().keeping(2);
        let mut content = RegionContent::new(RegionSize::STANDARD, AgentId::NIL);
        content.parcels[0].id = ParcelId::from_u128(1);
        store.save(&content).unwrap();
        Self { store, dir, content, random: StdRng::seed_from_u64(seed) }
    }

    /// Changes the content here, without the help of `Change`, and appends the same.
    fn edit(&mut self) {
        let (content, mut change) = (&mut self.content, Change::default());
        let (number, id) = (self.random.random_range(1..200), self.random.random_range(1..6));
        let id = PrimId::from_u128(id);
        content.objects.retain(|object| object.id() != id);
        let prim = Prim { id, position: Vec3::splat(number as f32), ..Prim::default() };
        let object = (number % 4 != 0).then(|| Arc::new(Object::new(prim)));
        content.objects.extend(object.clone());
        content.objects.sort_by_key(|object| object.id());
        change.objects.insert(id, object);
        match number % 3 {
            0 => {
                content.settings.water_height = number as f32;
                change.settings = Some(content.settings.clone());
            }
            1 => {
                content.parcels[0].name = number.to_string();
                change.parcels = crate::ParcelChange::All(content.parcels.clone());
            }
            _ => {
                let before = content.terrain.clone();
                content.terrain.set(number, 70, number as f32 * 2.5);
                change.note_terrain(&before, &content.terrain);
            }
        }
        self.store.append(&change).unwrap();
    }

    fn snapshot(&mut self) {
        let generation = self.store.begin_snapshot().unwrap();
        let content = self.content.clone();
        self.edit();
        self.store.finish_snapshot(generation, &content).unwrap();
    }
}

/// Every folder that a crash could leave while `before` became `after`.
fn crash_states(before: &Files, after: &Files) -> Vec<Files> {
    let (mut states, mut now) = (Vec::new(), before.clone());
    let with = |now: &Files, name: &str, bytes| {
        now.clone().into_iter().chain([(name.into(), bytes)]).collect()
    };
    for (name, bytes) in after.iter().filter(|(name, bytes)| before.get(*name) != Some(bytes)) {
        let unfinished = format!("unfinished-{}.tmp", name.split('.').nth(1).unwrap());
        let (written, from) = before.get(name).map_or((&unfinished, 0), |old| (name, old.len()));
        // Every byte of the headers and of the end, and a sample of the rest.
        let cuts = (from..=bytes.len())
            .filter(|cut| cut - from < 20 || bytes.len() - cut < 3 || cut % 97 == 0);
        for cut in cuts {
            states.push(with(&now, written, bytes[..cut].to_vec()));
            // The length can reach the disk before the bytes, and a later block before an earlier.
            states.push(with(&now, written, [&bytes[..cut], &vec![0; bytes.len() - cut]].concat()));
            states.push(with(
                &now,
                written,
                [&bytes[..from], &vec![0; cut - from], &bytes[cut..]].concat(),
            ));
        }
        now.insert(name.clone(), bytes.clone());
        states.push(now.clone());
    }
    for name in before.keys().filter(|name| !after.contains_key(*name)) {
        now.remove(name);
        states.push(now.clone());
    }
    states
}

#[test]
fn a_crash_at_any_step_leaves_the_state_before_or_after_and_work_goes_on() {
    for seed in 0..2 {
        let (mut model, mut begun) = (Model::new(seed), None);
        model.edit();
        for step in 0..9 {
            let (files_before, before) = (files(model.dir.path()), model.content.clone());
            match (step % 4, begun.take_if(|_| step % 4 == 3)) {
                (1, _) => begun = Some((model.store.begin_snapshot().unwrap(), before.clone())),
                (_, Some((generation, then))) => {
                    drop(model.store.finish_snapshot(generation, &then).unwrap())
                }
                _ => model.edit(),
            }
            let files_after = files(model.dir.path());
            assert_eq!(sorted(store_of(&files_after).0.latest().unwrap()), model.content);
            for (number, state) in crash_states(&files_before, &files_after).iter().enumerate() {
                let (store, dir) = store_of(state);
                let content = sorted(store.latest().unwrap());
                assert!(content == before || content == model.content, "{seed} {step} {number}");
                if number % 16 == 0 {
                    let mut next = Model { store, dir, content, random: StdRng::seed_from_u64(9) };
                    next.edit();
                    assert_eq!(sorted(next.store.latest().unwrap()), next.content);
                }
            }
        }
    }
}

fn spoil(model: &Model, name: &str, at: usize) {
    let path = model.dir.path().join(name);
    let mut bytes = fs::read(&path).unwrap();
    bytes[at] ^= 1;
    // Not in place, since a snapshot may still be mapped.
    fs::remove_file(&path).unwrap();
    fs::write(path, bytes).unwrap();
}

#[test]
fn a_damaged_snapshot_loses_nothing_and_is_kept_aside() {
    for at in [0, 9, 30, 300] {
        let mut model = Model::new(1);
        model.edit();
        model.snapshot();
        spoil(&model, "0000000002.snapshot", at);
        assert!(model.store.latest().is_err());
        assert_eq!(model.store.verify().unwrap().iter().filter(|file| file.is_err()).count(), 1);

        let recovery = model.store.recover().unwrap();
        assert_eq!((recovery.faults.len(), recovery.lost_changes), (1, false));
        assert_eq!(sorted(recovery.snapshot), model.content);
        (0..3).for_each(|_| model.snapshot());
        assert_eq!(sorted(model.store.latest().unwrap()), model.content);
        let names: Vec<_> = files(model.dir.path()).into_keys().collect();
        assert_eq!((names.len(), names[0].as_str()), (5, "0000000002.snapshot.damaged"));
    }
}

#[test]
fn a_damaged_record_ends_the_replay_and_says_that_changes_were_lost() {
    let mut model = Model::new(2);
    model.edit();
    let (good, end) = (model.content.clone(), files(model.dir.path())["0000000001.journal"].len());
    (0..2).for_each(|_| model.edit());
    model.store.begin_snapshot().unwrap();
    model.edit();
    spoil(&model, "0000000001.journal", end + 20);
    let recovery = model.store.recover().unwrap();
    assert_eq!((recovery.faults.len(), recovery.lost_changes), (2, true));
    assert_eq!(sorted(recovery.snapshot), good);
}

#[test]
fn the_journal_of_a_damaged_import_is_not_replayed_on_what_it_replaced() {
    let mut model = Model::new(3);
    model.edit();
    let replaced = model.content.clone();
    model.content.objects.clear();
    model.store.save(&model.content).unwrap();
    model.edit();
    spoil(&model, "0000000002.snapshot", 300);
    let recovery = model.store.recover().unwrap();
    assert!(recovery.lost_changes);
    assert_eq!(sorted(recovery.snapshot), replaced);
}

#[test]
fn with_no_good_snapshot_nothing_is_touched_and_nothing_made_up() {
    let mut model = Model::new(4);
    model.edit();
    spoil(&model, "0000000001.snapshot", 300);
    let before = files(model.dir.path());
    assert!(model.store.recover().unwrap_err().to_string().contains("0000000001.snapshot"));
    assert_eq!(files(model.dir.path()), before);
    fs::remove_file(model.dir.path().join("0000000001.snapshot")).unwrap();
    assert!(model.store.recover().is_err());
}

#[test]
fn a_version_1_journal_is_still_replayed() {
    let files = Files::from([
        ("0000000001.snapshot".into(), include_bytes!("../../samples/version-1.snapshot").into()),
        ("0000000001.journal".into(), include_bytes!("../../samples/version-1.journal").into()),
    ]);
    let content = sorted(store_of(&files).0.latest().unwrap());
    let named = |object: &Arc<Object>| object.root().name.clone();
    assert_eq!(
        content.objects.iter().map(named).filter(|name| name == "From the journal").count(),
        1
    );
    assert_eq!((content.settings.water_height, content.terrain.get(3, 70)), (12.5, 400.25));
    assert_eq!(content.parcels[0].name, "Renamed");
    assert!(content.handovers.into_keys().eq((31..=35).map(ItemId::from_u128)));
    assert!(content.crossings.into_keys().eq((41..=43).map(Ticket::from_u128)));
}
