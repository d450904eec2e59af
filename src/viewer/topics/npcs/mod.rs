//! NPCs coming and going, and what is known of them outside their region's scene.

mod outfit;

pub use outfit::{Costume, Outfit};

use crate::scene::{DormantNpc, Fitting, NewNpc, Scene};
use crate::viewer::{LocalRegion, Region, Simulator, scripting, unix_time};
use outfit::Piece;
use parking_lot::Mutex;
use region_format::{AgentId, AssetId, ItemId};
use std::collections::HashMap;

/// What stands in for an account and a profile.
#[derive(Clone)]
pub struct Card {
    pub first_name: String,
    pub last_name: String,
    pub about: String,
    pub image: AssetId,
    /// In seconds since 1970.
    pub born: u32,
}

/// A region's NPCs. It outlasts the region's sleep, and not a restart.
#[derive(Default)]
pub struct Roster {
    cards: Mutex<HashMap<AgentId, Card>>,
    dormant: Mutex<Vec<DormantNpc>>,
}

impl Roster {
    pub fn edit_card(&self, npc: AgentId, edit: impl FnOnce(&mut Card)) {
        self.cards.lock().entry(npc).and_modify(edit);
    }

    /// For a scene that is about to be dropped.
    pub fn keep(&self, scene: &mut Scene) {
        *self.dormant.lock() = scene.take_npcs();
    }

    pub fn wake(&self, scene: &mut Scene) {
        let dormant = std::mem::take(&mut *self.dormant.lock());
        dormant.into_iter().for_each(|npc| scene.restore_npc(npc));
    }
}

impl Simulator {
    /// Of an NPC in any region: viewers ask their own about those whom they see over a border.
    pub fn npc_card(&self, npc: AgentId) -> Option<Card> {
        let card_in = |region: &LocalRegion| region.npcs.cards.lock().get(&npc).cloned();
        self.regions().iter().find_map(|region| card_in(region))
    }
}

pub fn add(region: &mut Region, new: NewNpc, pieces: Vec<Piece>) {
    let (agent, first_name, last_name) = (new.agent, new.first_name.clone(), new.last_name.clone());
    let (about, image) = Default::default();
    let card = Card { first_name, last_name, about, image, born: unix_time() };
    region.local.npcs.cards.lock().insert(agent, card);
    region.scene.add_npc(new);
    dress(region, agent, pieces);
}

/// Says whether it was an NPC here.
pub fn remove(region: &mut Region, agent: AgentId) -> bool {
    let is_npc = region.scene.npc(agent).is_some();
    if is_npc {
        region.local.npcs.cards.lock().remove(&agent);
        region.scene.remove_presence(agent);
    }
    is_npc
}

/// In place of what it wears. A piece that cannot be worn is left out.
pub fn dress(region: &mut Region, agent: AgentId, pieces: Vec<Piece>) {
    for item in Vec::from_iter(region.scene.attachments(agent).iter().map(|worn| worn.item)) {
        scripting::detach(region, agent, item);
        region.scene.take_off(agent, item);
    }
    let scene = &mut region.scene;
    let wear = |Piece { point, asset, object }| {
        let item = ItemId::random();
        scene.wear(agent, item, object, Fitting { point, replaces: false }).ok()?;
        Some((item, asset))
    };
    let sources = pieces.into_iter().filter_map(wear).collect();
    if let Some(npc) = scene.npc_mut(agent) {
        npc.sources = sources;
    }
}
