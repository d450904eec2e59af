//! Moving things between the scene and an inventory so that no crash loses or doubles them.
//! docs/formats.md gives the steps.

mod claims;
pub mod packing;
mod storing;

pub use claims::{Claim, Claims};
pub use packing::{item_from_prim, item_into_prim, pack, renew, unpack};

use super::inventory::tell_removed;
use super::returns;
use crate::scene::ObjectSlot;
use crate::services::{Item, Lane, Refusal, ServiceError, ServiceResult, Workers};
use crate::viewer::{Handled, Region};
use crossbeam::channel::{Receiver, TryRecvError, bounded};
use region_format::{AgentId, Goods, Handover, ItemId, Object, PermissionMask, Shelf, Way};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};
use storing::Progress;

/// In one region. Returned objects go in bundles, so clearing a region stays below it.
const MAX_PENDING: usize = 16_384;
const RETRY_AFTER: Duration = Duration::from_secs(5);

/// Where the goods are now.
#[derive(Default)]
pub struct Arrived {
    /// In the inventory.
    pub items: Vec<Item>,
    /// In the scene.
    pub objects: Vec<ObjectSlot>,
}

type Then = Box<dyn FnOnce(&mut Region, Result<Arrived, Refusal>) + Send>;

/// How far each of the scene's handovers has come.
pub struct Transit {
    pending: BTreeMap<ItemId, Pending>,
    /// Those that have left the scene's list, but not yet the disk.
    closing: usize,
    /// For the inventories of people who are not here.
    lane: Lane,
}

struct Pending {
    step: Step,
    /// An earlier attempt may have taken effect: it failed, or the process died.
    in_doubt: bool,
    failing: bool,
    claim: Option<Claim>,
    then: Then,
}

enum Step {
    Saving,
    Due(Instant),
    Working(Receiver<ServiceResult<Progress>>),
}

impl Transit {
    /// Takes up the handovers that a scene was loaded with.
    pub fn resume(
        ids: impl Iterator<Item = ItemId>,
        claims: &Claims,
        workers: &Workers,
        now: Instant,
    ) -> Self {
        let resumed = |id| Pending {
            step: Step::Due(now),
            in_doubt: true,
            failing: false,
            claim: Some(claims.take_over(id)),
            then: Box::new(|_, _| ()),
        };
        Self {
            pending: ids.map(|id| (id, resumed(id))).collect(),
            closing: 0,
            lane: workers.lane(),
        }
    }

    pub fn is_idle(&self) -> bool {
        self.closing == 0 && self.pending.is_empty()
    }

    /// For a region that has ended. A step that outlived it could undo what its next run decides.
    pub fn wait_for_workers(&self) {
        for pending in self.pending.values() {
            if let Step::Working(answer) = &pending.step {
                let _ = answer.recv();
            }
        }
    }

    /// Whether waiting a moment will settle any.
    pub fn is_advancing(&self) -> bool {
        self.closing > 0 || self.pending.values().any(|pending| !pending.failing)
    }
}

impl Region {
    /// To be asked before anything leaves the scene.
    pub fn check_room_to_hand_over(&self, count: usize) -> Handled {
        if self.transit.pending.len() + self.transit.closing + count > MAX_PENDING {
            return Err(Refusal(
                "The region is still moving earlier things to inventories.".into(),
            ));
        }
        self.check_room_to_wait()
    }

    /// Stores goods that the caller has taken from the scene in this frame, and tells the person.
    /// `then` runs once that is certain, or once they have been put back. They may have left by then.
    pub fn hand_out(
        &mut self,
        person: AgentId,
        goods: Goods,
        shelf: Shelf,
        then: impl FnOnce(&mut Self, Result<Arrived, Refusal>) + Send + 'static,
    ) {
        let id = ItemId::random();
        let claim = self.simulator.claims.claim(id).ok();
        begin(self, id, Handover { person, way: Way::Out(shelf), goods }, claim, Box::new(then));
    }

    /// Removes an item, claimed before it was read, and puts the goods that it held in the scene.
    /// `then` runs in the frame in which they arrive, or in which it is known that they will not.
    pub fn hand_in(
        &mut self,
        person: AgentId,
        claim: Claim,
        goods: Goods,
        then: impl FnOnce(&mut Self, Result<Arrived, Refusal>) + Send + 'static,
    ) -> Handled {
        self.check_room_to_hand_over(1)?;
        begin(
            self,
            claim.item(),
            Handover { person, way: Way::In, goods },
            Some(claim),
            Box::new(then),
        );
        Ok(())
    }

    /// Stores a copy of something that stays where it is, and so needs no handover.
    pub fn hand_copy(&self, person: AgentId, goods: Goods, shelf: Shelf) -> Handled {
        self.with_services(
            person,
            move |services| Ok(storing::store(services, ItemId::random(), person, &goods, &shelf)?),
            |region, stored| {
                stored.tell(region);
                Ok(())
            },
        )
    }
}

/// A callback that shows a person the refusal, if there is one.
pub fn reporting_to(agent: AgentId) -> impl FnOnce(&mut Region, Result<Arrived, Refusal>) {
    move |region, outcome| region.report(agent, outcome.map(drop))
}

fn begin(region: &mut Region, id: ItemId, handover: Handover, claim: Option<Claim>, then: Then) {
    region.scene.add_handover(id, handover);
    let pending = Pending { step: Step::Saving, in_doubt: false, failing: false, claim, then };
    region.transit.pending.insert(id, pending);
    region.when_durable(move |region| {
        if let Some(pending) = region.transit.pending.get_mut(&id) {
            pending.step = Step::Due(region.now);
        }
    });
}

pub fn on_frame(region: &mut Region) {
    let Region { transit, scene, viewers, simulator, now, .. } = region;
    let mut answered = Vec::new();
    for (&id, pending) in &mut transit.pending {
        let Some(handover) = scene.handovers().get(&id) else { continue };
        match &pending.step {
            Step::Due(at) if *at <= *now => {
                let viewer = viewers.get(handover.person);
                let lane = viewer.map_or(&transit.lane, |viewer| &viewer.session.lane);
                let (done, answer) = bounded(1);
                let (simulator, handover, in_doubt) =
                    (simulator.clone(), handover.clone(), pending.in_doubt);
                // A job that is refused drops `done`, which reads as a failure.
                let _ = lane.run(move || {
                    let _ =
                        done.send(storing::attempt(&simulator.services, id, &handover, in_doubt));
                });
                pending.step = Step::Working(answer);
            }
            Step::Working(answer) => {
                let stopped = || Err(ServiceError::Failed("its worker stopped".into()));
                match answer.try_recv() {
                    Err(TryRecvError::Empty) => {}
                    answer => {
                        answered.push((id, handover.clone(), answer.unwrap_or_else(|_| stopped())))
                    }
                }
            }
            _ => {}
        }
    }
    for (id, handover, answer) in answered {
        if let Some(pending) = region.transit.pending.remove(&id) {
            conclude(region, id, &handover, pending, answer);
        }
    }
}

fn conclude(
    region: &mut Region,
    id: ItemId,
    handover: &Handover,
    pending: Pending,
    answer: ServiceResult<Progress>,
) {
    let (person, goods) = (handover.person, &handover.goods);
    let outcome = match answer {
        Ok(Progress::Stored(stored)) => {
            let Pending { claim, then, .. } = pending;
            let was_returned = handover.way == Way::Out(Shelf::LostAndFound);
            return close(region, id, claim, move |region| {
                stored.tell(region);
                if was_returned {
                    returns::tell_owner(region, &stored.items, "Lost And Found");
                }
                then(region, Ok(Arrived { items: stored.items, objects: Vec::new() }));
            });
        }
        Ok(Progress::Removed) => {
            tell_removed(region, person, &[id]);
            enter(region, goods.clone())
                .map(|objects| Arrived { objects, items: Vec::new() })
                .map_err(|goods| {
                    region.hand_out(person, goods, Shelf::Folder(Default::default()), |_, _| ());
                    Refusal("That object is no longer here, so your item is coming back.".into())
                })
        }
        Err(ServiceError::Refused(reason))
            if handover.way == Way::In || put_back(region, goods) =>
        {
            Err(Refusal(reason))
        }
        Err(error) => {
            if !pending.failing {
                tracing::error!(%person, item = %id, %error, "cannot settle a handover; it is kept");
            }
            let step = Step::Due(region.now + RETRY_AFTER);
            region
                .transit
                .pending
                .insert(id, Pending { step, in_doubt: true, failing: true, ..pending });
            return;
        }
    };
    close(region, id, pending.claim, |_| ());
    (pending.then)(region, outcome);
}

/// The claim lasts for as long as a crash would bring the handover back.
fn close(
    region: &mut Region,
    id: ItemId,
    claim: Option<Claim>,
    then: impl FnOnce(&mut Region) + Send + 'static,
) {
    region.scene.remove_handover(id);
    region.transit.closing += 1;
    region.when_durable(move |region| {
        region.transit.closing -= 1;
        drop(claim);
        then(region);
    });
}

/// Gives the goods back if their prim has gone.
fn enter(region: &mut Region, goods: Goods) -> Result<Vec<ObjectSlot>, Goods> {
    match &goods {
        Goods::Objects(objects) => {
            let receive = |object: &Arc<Object>| region.scene.receive_object(Object::clone(object));
            Ok(objects.iter().map(receive).collect())
        }
        Goods::Contents { prim, items } => {
            let put = region.scene.put_contents(*prim, items.clone());
            put.map(|()| Vec::new()).map_err(|_| goods)
        }
    }
}

/// Of a prim's contents, only what cannot be copied ever left it.
fn put_back(region: &mut Region, goods: &Goods) -> bool {
    let mut goods = goods.clone();
    if let Goods::Contents { items, .. } = &mut goods {
        items.retain(|item| !item.permissions.owner.contains(PermissionMask::COPY));
        if items.is_empty() {
            return true;
        }
    }
    enter(region, goods).is_ok()
}
