//! Writing and reading what is stored and exchanged: objects as XML, LLSD, and a town's snapshot.

use criterion::Criterion;
use glam::Vec3;
use heartland::protocol::llsd::{Llsd, llsd_map};
use region_format::*;
use std::hint::black_box;
use std::sync::Arc;

pub fn linkset(number: u32) -> Arc<Object> {
    let prim =
        |link, at| Prim::new_box(LocalId(1 + 5 * number + link), AgentId::NIL, at, Vec3::ONE);
    let root = prim(0, Vec3::new((number % 173 * 23) as f32, (number / 173 * 23) as f32, 30.0));
    Arc::new(Object::linked(root, (1..5).map(|link| prim(link, Vec3::Z * link as f32)).collect()))
}

pub fn documents(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("serialization");
    let object = linkset(0);
    let text = xml::write_object(&object);
    group.bench_function("write a linkset as XML", |it| {
        it.iter(|| xml::write_object(black_box(&object)))
    });
    group.bench_function("read a linkset from XML", |it| {
        it.iter(|| xml::read_object(text.as_bytes()).unwrap())
    });

    let item = |number: i32| {
        llsd_map! { "item_id" => AssetId::random(), "name" => format!("Item {number}"), "type" => number }
    };
    let items: Llsd = (0..100).map(item).collect();
    let (text, binary) = (items.to_xml(), items.to_binary());
    group.bench_function("write LLSD as XML", |it| it.iter(|| black_box(&items).to_xml()));
    group.bench_function("read LLSD from XML", |it| {
        it.iter(|| Llsd::from_xml(text.as_bytes()).unwrap())
    });
    group.bench_function("write binary LLSD", |it| it.iter(|| black_box(&items).to_binary()));
    group.bench_function("read binary LLSD", |it| it.iter(|| Llsd::from_binary(&binary).unwrap()));
    group.finish();
}

pub fn snapshots(criterion: &mut Criterion) {
    let mut content = RegionContent::new(RegionSize::MAX, AgentId::NIL);
    content.objects = (0..3000).map(linkset).collect();
    let folder = tempfile::tempdir().unwrap();
    let snapshot = RegionStore::open(folder.path()).unwrap().save(&content).unwrap();
    let mut group = criterion.benchmark_group("snapshot");
    group.bench_function("open, 15000 prims", |it| {
        it.iter(|| Snapshot::open(snapshot.path()).unwrap())
    });
    group.bench_function("load, 15000 prims", |it| it.iter(|| snapshot.load().unwrap()));
    group.finish();
}
