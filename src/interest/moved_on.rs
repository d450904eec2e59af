//! Avatars and objects that have gone on to another region.
//!
//! A viewer that hears of one from its new region just moves it there, and then ignores a kill
//! from the old one. Killed first, it would be drawn again from nothing. So these kills are late,
//! and a traveller's own viewer gets none.

use region_format::{AgentId, LocalId};
use rustc_hash::FxHashMap;
use std::time::{Duration, Instant};

const KILL_DELAY: Duration = Duration::from_secs(1);
/// Every viewer has noticed the loss by then.
const REMEMBERED_FOR: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct MovedOn(FxHashMap<LocalId, (Instant, Option<AgentId>)>);

impl MovedOn {
    pub fn note(&mut self, now: Instant, ids: Vec<LocalId>, traveller: Option<AgentId>) {
        self.0.retain(|_, (then, _)| now < *then + REMEMBERED_FOR);
        self.0.extend(ids.into_iter().map(|id| (id, (now, traveller))));
    }

    /// Moves the kills that must wait to `waiting`, and those whose time has come back.
    pub fn delay(
        &self,
        now: Instant,
        viewer: AgentId,
        kills: &mut Vec<LocalId>,
        waiting: &mut Vec<LocalId>,
    ) {
        kills.append(waiting);
        kills.retain(|id| match self.0.get(id) {
            Some(&(_, traveller)) if traveller == Some(viewer) => false,
            Some(&(then, _)) if now < then + KILL_DELAY => {
                waiting.push(*id);
                false
            }
            _ => true,
        });
    }
}
