//! Assets and files on their way to and from a viewer.

mod fetch;
mod files;
mod transactions;
mod transfers;
mod xfer;

pub use fetch::capabilities;

use crate::net::Circuit;
use crate::services::Refusal;
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Region, Viewer};
use region_format::AgentId;
use std::time::{Duration, Instant};

/// How long either side may leave an exchange untouched before it counts as abandoned.
const PATIENCE: Duration = Duration::from_secs(60);

pub fn register(handlers: &mut Handlers) {
    files::register(handlers);
    transactions::register(handlers);
    transfers::register(handlers);
    xfer::register(handlers);
}

/// All that is under way on one viewer's circuit. It ends with the viewer.
#[derive(Default)]
pub struct Exchanges {
    files: files::Files,
    receipts: xfer::Receipts,
    transactions: transactions::Transactions,
    transfers: transfers::Transfers,
}

impl Exchanges {
    /// Once a frame: sends what is due, and drops what was abandoned.
    pub fn advance(&mut self, now: Instant, circuit: &mut Circuit) {
        self.files.advance(now, circuit);
        self.transfers.advance(circuit);
        self.receipts.expire(now, circuit);
        self.transactions.expire(now, &self.receipts, circuit);
    }
}

fn viewer(region: &mut Region, agent: AgentId) -> Result<&mut Viewer, Refusal> {
    region.viewers.get_mut(agent).ok_or_else(|| Refusal("You have left.".into()))
}
