//! Benchmarks of the engine's hot paths: `cargo bench`.

mod codecs;

criterion::criterion_group!(engine, codecs::object_updates, codecs::terrain_patches);
criterion::criterion_main!(engine);
