//! The points at which travel to another grid would differ from travel within one.

use crate::scene::Presence;
use crate::services::{Call, Refusal, RegionInfo, Reply, Services, Simulation};
use region_format::AgentId;

pub trait Gateway: Send + Sync {
    /// The region that a map entry stands for. It runs on a worker.
    fn final_destination(&self, _: &Services, found: RegionInfo) -> Result<RegionInfo, Refusal> {
        Ok(found)
    }

    fn validate(&self, _traveller: &Presence, _to: &RegionInfo) -> Result<(), Refusal> {
        Ok(())
    }

    /// Every call to another region passes here, the creation and update of an agent among them.
    fn dispatch(
        &self,
        simulation: &dyn Simulation,
        (from, to): (&RegionInfo, &RegionInfo),
        call: Call,
        reply: Reply,
    ) {
        simulation.call(from, to, call, reply);
    }

    /// Whether the region that someone leaves closes their agent, or keeps it as a child.
    fn needs_closing(&self, _to: &RegionInfo, stays_in_view: bool) -> bool {
        !stays_in_view
    }

    fn has_moved_away(&self, _agent: AgentId, _to: &RegionInfo) {}
}

pub struct SameGrid;

impl Gateway for SameGrid {}
