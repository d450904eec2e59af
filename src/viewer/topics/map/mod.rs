//! The world map: which regions there are, and what is marked on them.

mod blocks;
mod items;

use crate::viewer::dispatch::Handlers;

/// Names are up to 255 bytes long, and this many entries then still fit in a datagram.
const NAMED_ENTRIES_PER_MESSAGE: usize = 4;
/// The part of a request's flags that says which of the viewer's windows is asking.
const LAYER: u32 = 0xffff;

pub fn register(handlers: &mut Handlers) {
    blocks::register(handlers);
    handlers.on(items::list);
}
