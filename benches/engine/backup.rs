//! What backup costs the frame of a region of 4,096 m with 150,000 prims, and what it costs a worker.

use crate::serialization::linkset;
use criterion::Criterion;
use heartland::scene::Scene;
use region_format::*;

const LINKSETS: u32 = 30_000;

fn large_scene() -> Scene {
    let mut content = RegionContent::new(RegionSize::MAX, AgentId::NIL);
    content.terrain =
        Terrain::from_fn(RegionSize::MAX, |x, y| 25.0 + (x * 7 + y * 3) as f32 * 1e-4);
    content.objects = (0..LINKSETS).map(linkset).collect();
    Scene::new(content, Estate::default()).unwrap()
}

pub fn publishing(criterion: &mut Criterion) {
    let mut scene = large_scene();
    let slot = scene.objects().slot_of(LocalId(1)).unwrap();
    let mut views = [scene.view(), scene.view(), scene.view()];
    // The view that is published, the one that the journal's worker is given, and the one it last had.
    criterion.bench_function("backup/edit and publish", |bencher| {
        bencher.iter(|| {
            scene.edit_object(slot, |object| object.root_mut().material ^= 1).unwrap();
            scene.take_changed_objects();
            let published = scene.view();
            views = [views[2].clone(), published.clone(), published];
        });
    });
    criterion.bench_function("backup/find the change", |bencher| {
        bencher.iter(|| views[2].change_since(&views[0]));
    });
    let folder = tempfile::tempdir().unwrap();
    let store = RegionStore::open(folder.path()).unwrap().keeping(1);
    let mut group = criterion.benchmark_group("backup");
    group.sample_size(10).bench_function("write a snapshot", |bencher| {
        bencher.iter(|| store.save(&views[2].to_content()).unwrap());
    });
}
