//! Benchmarks of the engine's hot paths: `cargo bench`.

mod backup;
mod codecs;
mod physics;

criterion::criterion_group!(
    engine,
    backup::publishing,
    codecs::object_updates,
    codecs::terrain_patches,
    physics::falling,
    physics::steps,
    physics::waking
);
criterion::criterion_main!(engine);
