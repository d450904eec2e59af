//! A viewer that starts up as Firestorm does, and gets stuck wherever Firestorm would.
//!
//! It follows the OpenSim build of Firestorm 7.2.5: `llstartup.cpp` for the states, and
//! `llvoavatar.cpp` for leaving the cloud. It shares the server's codecs and circuit, so it proves
//! order and content, not encoding.

mod assets;
mod capabilities;
mod dressing;
mod hearing;
mod inventory;
mod rows;
mod start_up;
mod tests;

use crate::harness::{Guest, World};
use dressing::Wardrobe;
use hearing::Heard;
use heartland::protocol::llsd::Llsd;
use heartland::protocol::{Message, MessageId};
use inventory::Inventory;
use region_format::RegionHandle;
use std::time::{Duration, Instant};

/// The start-up states that depend on the server, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum State {
    LoginResponse,
    SeedWait,
    WorldWait,
    AgentWait,
    InventorySkeleton,
    InventoryCallbacks,
    Precache,
    WearablesWait,
    Started,
}

/// Where the person is left, and why.
#[derive(Debug)]
struct Stuck(State, String);

/// The error says what Firestorm would not get past.
type Checked<T = ()> = Result<T, String>;

fn require(holds: bool, otherwise: &str) -> Checked {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

/// Takes a part of the server's answers away, to show that the viewer needs it.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Withheld {
    Message(MessageId),
    Capability(&'static str),
}

struct Firestorm {
    guest: Guest,
    state: State,
    since: Instant,
    withheld: Option<Withheld>,
    region: RegionHandle,
    /// The seed's answer.
    granted: Llsd,
    heard: Heard,
    inventory: Inventory,
    wardrobe: Wardrobe,
}

impl Firestorm {
    fn log_in(world: &mut World, name: &str, start: &str) -> Self {
        let guest = world.log_in(name, start);
        Self {
            guest,
            state: State::LoginResponse,
            since: world.now,
            withheld: None,
            region: RegionHandle(0),
            granted: Llsd::Undef,
            heard: Heard::default(),
            inventory: Inventory::default(),
            wardrobe: Wardrobe::default(),
        }
    }

    fn frame(&mut self, world: &mut World) -> Checked {
        self.hear(world)?;
        self.start_up(world)?;
        if self.state >= State::Precache {
            self.dress(world)?;
            self.fetch_ground(world)?;
            self.fetch_bakes(world)?;
        }
        Ok(())
    }

    fn send(&self, world: &mut World, message: &impl Message) {
        world[self.guest].send(message);
    }

    /// In the world, dressed, on whole ground, and with every answer that it asked for.
    fn is_at_home(&self, world: &World) -> bool {
        self.state == State::Started
            && self.wardrobe.is_announced
            && self.heard.lacks(world, self.guest).is_none()
    }
}

/// Longer than any of the states' own time limits.
const PATIENCE: Duration = Duration::from_secs(70);

/// Gives every viewer its frames until the goal is reached. The first viewer is blamed if it never is.
fn run_until<const N: usize>(
    world: &mut World,
    mut viewers: [&mut Firestorm; N],
    goal: impl Fn(&World, &[&mut Firestorm; N]) -> bool,
) -> Result<(), Stuck> {
    let deadline = world.now + PATIENCE;
    while !goal(world, &viewers) {
        if world.now > deadline {
            let lack = viewers[0].heard.lacks(world, viewers[0].guest).unwrap_or("nothing else");
            return Err(Stuck(viewers[0].state, format!("waits for ever, and lacks {lack}")));
        }
        for viewer in &mut viewers {
            viewer.frame(world).map_err(|cause| Stuck(viewer.state, cause))?;
        }
        world.run(0.001);
    }
    Ok(())
}
