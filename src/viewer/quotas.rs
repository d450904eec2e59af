//! Limits on how fast one person may fill the disk or others' inventories. They outlast a logout.

use super::Handled;
use super::allowance::{Allowance, Debts, Rate};
use crate::services::Refusal;
use parking_lot::Mutex;
use region_format::{AgentId, Asset};
use std::collections::HashMap;
use std::time::{Duration, Instant};

/// In KiB: 1 GiB at once, which is some hundreds of the largest textures, then 176 MiB an hour.
const UPLOADS: Rate = Rate { burst: 1 << 20, each: Duration::from_millis(20) };
/// In items and folders: room for handing a large outfit to each guest at a party.
const GIFTS: Rate = Rate { burst: 10_000, each: Duration::from_secs(1) };
/// What one owner's scripts give to all others. Each recipient may have `GIFTS` of it.
const SCRIPTS_GIFTS: Rate = Rate { burst: 100_000, each: Duration::from_millis(100) };

/// Whose allowance a script's gift is beyond.
pub enum Spent {
    Givers,
    Recipients,
}

/// Holds a few bytes for each account that has used one since start-up.
#[derive(Default)]
pub struct Quotas {
    uploads: Mutex<HashMap<AgentId, Allowance>>,
    gifts: Mutex<HashMap<AgentId, Allowance>>,
    /// By owner and recipient. With none, it is for all but the owner.
    scripts_gifts: Mutex<Debts<(AgentId, Option<AgentId>)>>,
}

impl Quotas {
    pub fn upload<'a>(
        &self,
        agent: AgentId,
        assets: impl IntoIterator<Item = &'a Asset>,
    ) -> Handled {
        // The one more stands for its row.
        let kib = assets.into_iter().map(|asset| asset.data.len() / 1024 + 1).sum();
        spend(&self.uploads, agent, UPLOADS, kib, "uploaded")
    }

    pub fn give(&self, agent: AgentId, things: usize) -> Handled {
        spend(&self.gifts, agent, GIFTS, things, "given away")
    }

    /// Apart from gifts by hand, since it is visitors who set a shop's scripts going.
    pub fn give_by_script(
        &self,
        (from, to): (AgentId, AgentId),
        things: usize,
        now: Instant,
    ) -> Result<(), Spent> {
        let (mut debts, pair, all) = (self.scripts_gifts.lock(), (from, Some(to)), (from, None));
        if !debts.allows(&pair, now, GIFTS) {
            return Err(if from == to { Spent::Givers } else { Spent::Recipients });
        }
        if from != to {
            debts.allows(&all, now, SCRIPTS_GIFTS).then_some(()).ok_or(Spent::Givers)?;
            debts.charge(all, now, SCRIPTS_GIFTS, things);
        }
        debts.charge(pair, now, GIFTS, things);
        Ok(())
    }
}

fn spend(
    all: &Mutex<HashMap<AgentId, Allowance>>,
    agent: AgentId,
    rate: Rate,
    amount: usize,
    deed: &str,
) -> Handled {
    let amount = u32::try_from(amount).unwrap_or(u32::MAX);
    if all.lock().entry(agent).or_default().take_many(Instant::now(), rate, amount) {
        return Ok(());
    }
    let minutes = (rate.each * amount).as_secs().div_ceil(60).max(1);
    Err(Refusal(format!("You have {deed} too much lately. Try again in {minutes} min.")))
}
