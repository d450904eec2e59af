//! Decoding what viewers send most, and encoding what they are sent most: prims, motion and ground.

use criterion::Criterion;
use heartland::net::{Category, Circuit};
use heartland::protocol::Message;
use heartland::protocol::messages::AgentUpdate;
use heartland::protocol::object_update::PrimUpdate;
use heartland::protocol::packet::Packet;
use heartland::protocol::terrain::Patch;
use region_format::{LocalId, Prim, RegionSize, Terrain};
use std::hint::black_box;

pub fn datagrams(criterion: &mut Criterion) {
    let (now, mut sent, mut scratch) =
        (std::time::Instant::now(), Vec::<Vec<u8>>::new(), Vec::new());
    let mut circuit = Circuit::new(now);
    circuit.send_unreliable(Category::Urgent, &AgentUpdate::default());
    circuit.flush(now, &mut sent);
    criterion.bench_function("datagram/decode AgentUpdate", |bencher| {
        bencher.iter(|| {
            let packet = Packet::parse(black_box(&sent[0])).unwrap();
            AgentUpdate::decode(packet.message(&mut scratch).unwrap().1).unwrap()
        });
    });
}

pub fn object_updates(criterion: &mut Criterion) {
    let prim = Prim::default();
    let update = PrimUpdate::new(&prim, Some(LocalId(1)));
    let mut out = Vec::new();
    criterion.bench_function("object_update/compressed", |bencher| {
        bencher.iter(|| {
            out.clear();
            black_box(&update).write_compressed(black_box(&mut out))
        });
    });
    criterion.bench_function("object_update/terse", |bencher| {
        bencher.iter(|| {
            out.clear();
            black_box(&update).terse().write_block(black_box(&mut out));
        });
    });
}

pub fn terrain_patches(criterion: &mut Criterion) {
    let hill = |x, y| 40.0 + 20.0 * (x as f32 / 23.0).sin() * (y as f32 / 17.0).cos();
    for (name, terrain) in [
        ("terrain_patch/flat", Terrain::flat(RegionSize::STANDARD, 21.0)),
        ("terrain_patch/hilly", Terrain::from_fn(RegionSize::STANDARD, hill)),
    ] {
        criterion.bench_function(name, |bencher| {
            bencher.iter(|| Patch::encode(black_box(&terrain), 5, 9));
        });
    }
}
