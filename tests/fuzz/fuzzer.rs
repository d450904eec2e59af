//! The libFuzzer binary. `FUZZ_TARGET` names the target.
#![no_main]

#[path = "../it/harness/mod.rs"]
#[allow(unused, reason = "the tests use the rest of it")]
mod harness;
#[allow(unused, reason = "the seeds use the rest of it")]
mod targets;

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::LazyLock;

/// No input of a few kilobytes should claim this much at once.
const MAX_ALLOCATION_BYTES: usize = 256 << 20;
/// The server expects these to panic on hostile shapes, and catches it.
const CONTAINED: [&str; 2] = ["/parry3d-", "/hayro-jpeg2000-"];

static TARGET: LazyLock<targets::Target> = LazyLock::new(|| {
    let abort = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.location().is_some_and(|at| CONTAINED.iter().any(|it| at.file().contains(it))) {
            abort(panic);
        }
    }));
    let wanted = std::env::var("FUZZ_TARGET").expect("FUZZ_TARGET is not set");
    targets::named(&wanted).expect("no such target")
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    TARGET(input);
});

/// libFuzzer's own `-malloc_limit_mb` works only with a sanitizer, which stable Rust lacks.
struct Limited;

#[global_allocator]
static ALLOCATOR: Limited = Limited;

// SAFETY: each call goes to the system's allocator unchanged, or reports failure.
unsafe impl GlobalAlloc for Limited {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match layout.size() {
            // SAFETY: the caller keeps the same contract.
            ..=MAX_ALLOCATION_BYTES => unsafe { System.alloc(layout) },
            _ => std::ptr::null_mut(),
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block came from `System`.
        unsafe { System.dealloc(block, layout) }
    }
}
