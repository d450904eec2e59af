//! Benchmarks of the engine's hot paths: `cargo bench`.

mod backup;
mod codecs;
mod crowd;
mod culling;
mod physics;
mod profiler;
mod scripts;
mod serialization;

criterion::criterion_group!(
    engine,
    backup::publishing,
    codecs::datagrams,
    codecs::object_updates,
    codecs::terrain_patches,
    culling::crowd,
    physics::falling,
    physics::steps,
    physics::waking,
    profiler::recording,
    scripts::computing,
    scripts::idling,
    serialization::documents,
    serialization::snapshots
);
criterion::criterion_main!(engine);
