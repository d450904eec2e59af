//! Things on their way between a region and an inventory, which share no transaction.

use crate::{AgentId, FolderId, ItemId, Object, PrimId, TaskItem};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

/// By the id of the inventory item that is to be made or removed.
pub type Handovers = BTreeMap<ItemId, Arc<Handover>>;

/// Holds the goods for as long as it is not known for certain which side has them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Handover {
    /// Whose inventory it is.
    pub person: AgentId,
    pub way: Way,
    pub goods: Goods,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Way {
    /// The goods enter the region once the item has left the inventory.
    In,
    Out(Shelf),
}

/// Where in an inventory things go. A folder that is not there stands for the usual one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shelf {
    Folder(FolderId),
    NewFolder { parent: FolderId, name: String },
    Trash,
    LostAndFound,
}

/// They change owner, if at all, on arrival, so that they can go back as they were.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Goods {
    /// They make one item together.
    Objects(Vec<Arc<Object>>),
    Contents {
        prim: PrimId,
        items: Vec<TaskItem>,
    },
}
