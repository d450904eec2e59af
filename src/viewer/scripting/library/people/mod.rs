//! What scripts learn of people, and do to them.

mod facts;
mod groups;
mod health;
mod money;
mod names;
mod teleports;
mod wearing;

pub use health::heal;

use super::Library;

pub(super) fn register(library: &mut Library) {
    facts::register(library);
    groups::register(library);
    health::register(library);
    money::register(library);
    names::register(library);
    teleports::register(library);
    wearing::register(library);
}
