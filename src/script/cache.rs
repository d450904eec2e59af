//! Lets equal sources share one program for as long as any script uses it.

use super::compiler::{CompileError, compile, digest};
use super::program::Program;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::{Arc, Weak};

#[derive(Default)]
pub struct Programs(Mutex<HashMap<[u8; 16], Weak<Program>>>);

impl Programs {
    /// May compile, so it is for a worker and not for a frame.
    pub fn get(&self, source: &str) -> Result<Arc<Program>, CompileError> {
        let digest = digest(source);
        if let Some(known) = self.0.lock().get(&digest).and_then(Weak::upgrade) {
            return Ok(known);
        }
        let program = Arc::new(compile(source)?);
        let mut programs = self.0.lock();
        if programs.len() == programs.capacity() {
            programs.retain(|_, program| program.strong_count() > 0);
        }
        let entry = programs.entry(digest).or_default();
        // Another thread may have compiled the same source meanwhile.
        Ok(entry.upgrade().unwrap_or_else(|| {
            *entry = Arc::downgrade(&program);
            program
        }))
    }
}
