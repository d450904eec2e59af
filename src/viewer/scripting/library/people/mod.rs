//! What scripts learn of people, and do to them.

mod facts;
mod groups;
mod health;
mod money;
mod names;
mod teleports;
mod wearing;

use super::Library;
use crate::viewer::Region;

pub(super) fn register(library: &mut Library) {
    facts::register(library);
    groups::register(library);
    health::register(library);
    money::register(library);
    names::register(library);
    teleports::register(library);
    wearing::register(library);
}

/// Once a frame, even if the last script has gone.
pub fn on_frame(region: &mut Region) {
    health::heal(region);
    if !region.is_closed() {
        wearing::detach_those_due(region);
    }
}
