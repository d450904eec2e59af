//! Objects on their way between two regions, which share no transaction.

use crate::{Object, RegionId, Ticket};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

pub type Crossings = BTreeMap<Ticket, Arc<Crossing>>;

/// One region's record of a crossing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Crossing {
    /// The object of this id is still in the scene, and may be at the destination too.
    Departure {
        to: RegionId,
        /// As it is to arrive, in the destination's frame.
        object: Arc<Object>,
    },
    /// What the sender was told, and will be told again.
    Receipt {
        /// In seconds since 1970.
        at: i64,
        refusal: Option<String>,
    },
}

impl Crossing {
    pub fn is_departure(&self) -> bool {
        matches!(self, Self::Departure { .. })
    }
}
