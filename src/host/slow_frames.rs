//! Names the cause of a slow frame, while the avatar or object behind it is still there.

use super::timing::milliseconds;
use crate::profiler::{Frame, Lap, Phase, Suspect};
use crate::viewer::{Region, unix_time};
use region_format::{AgentId, Object};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;
use uuid::Uuid;

/// An avatar or object stands out if it accounts for one part in this many of its phase.
const STANDS_OUT: u64 = 4;

/// A frame that takes longer than this is slow, and its cause is kept.
pub fn slow_after(period: Duration) -> Duration {
    period / 2
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SlowFrame {
    pub region: String,
    pub unix_time: u64,
    /// With the turns since the frame before.
    pub ms: f64,
    /// The longest.
    pub phase: Phase,
    pub phase_ms: f64,
    pub phases_ms: BTreeMap<Phase, f64>,
    pub cause: Option<Cause>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Cause {
    Message {
        avatar: Named,
        message: String,
        ms: f64,
    },
    Serving {
        avatar: Named,
        ms: f64,
    },
    Encoding {
        object: Named,
        prims: usize,
        ms: f64,
    },
    Script {
        object: Named,
        ms: f64,
    },
    /// The solver does not time its bodies, so this goes by the share of the moving prims.
    Body {
        object: Named,
        prims: usize,
    },
    Command {
        ms: f64,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Named {
    pub id: Uuid,
    /// `None` for an avatar that left during the frame.
    pub name: Option<String>,
}

impl SlowFrame {
    pub fn explain(frame: &Frame, longest: Option<Lap>, region: &Region) -> Self {
        let phase = frame.longest_phase();
        let cause = match longest.filter(|lap| lap.time * STANDS_OUT >= frame.phase(phase)) {
            Some(lap) => name_suspect(lap, region),
            None if phase == Phase::Physics => heaviest_body(region),
            None => None,
        };
        Self {
            region: region.local.info.name.clone(),
            unix_time: unix_time().into(),
            ms: milliseconds(frame.cost()),
            phase,
            phase_ms: milliseconds(frame.phase(phase)),
            phases_ms: Phase::ALL.iter().map(|&it| (it, milliseconds(frame.phase(it)))).collect(),
            cause,
        }
    }
}

fn name_suspect(lap: Lap, region: &Region) -> Option<Cause> {
    let (ms, objects) = (milliseconds(lap.time), region.scene.objects());
    let avatar = |agent: AgentId| Named {
        id: agent.0,
        name: region.session(agent).ok().map(|session| session.name.to_string()),
    };
    Some(match lap.suspect {
        Suspect::Message(agent, name) => {
            Cause::Message { avatar: avatar(agent), message: name.into(), ms }
        }
        Suspect::Serving(agent) => Cause::Serving { avatar: avatar(agent), ms },
        Suspect::Encoding(prim) => {
            let object = objects.get(objects.slot_of(prim)?)?;
            Cause::Encoding { object: Named::object(object), prims: object.prims().len(), ms }
        }
        Suspect::Script(root) => {
            Cause::Script { object: Named::object(objects.get(objects.slot_of(root)?)?), ms }
        }
        Suspect::Command => Cause::Command { ms },
    })
}

fn heaviest_body(region: &Region) -> Option<Cause> {
    let scene = &region.scene;
    let heaviest = scene.moving_objects().max_by_key(|object| object.prims().len())?;
    let moving: usize = scene.moving_objects().map(|object| object.prims().len()).sum();
    let (prims, all) = (heaviest.prims().len(), moving + scene.presences.roots().count());
    let stands_out = prims > 1 && prims as u64 * STANDS_OUT >= all as u64;
    stands_out.then(|| Cause::Body { object: Named::object(heaviest), prims })
}

impl Named {
    fn object(object: &Object) -> Self {
        Self { id: object.root().id.0, name: Some(object.root().name.to_string()) }
    }
}

/// Quoted and escaped, since people choose these names.
impl fmt::Display for Named {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.name {
            Some(name) => write!(out, "{name:?}"),
            None => write!(out, "{}", self.id),
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Message { avatar, message, ms } => {
                write!(out, "{message} from {avatar}, {ms:.1} ms")
            }
            Self::Serving { avatar, ms } => write!(out, "serving {avatar}, {ms:.1} ms"),
            Self::Encoding { object, prims, ms } => {
                write!(out, "encoding {object} of {prims} prims, {ms:.1} ms")
            }
            Self::Script { object, ms } => write!(out, "a script in {object}, {ms:.1} ms"),
            Self::Body { object, prims } => write!(out, "moving {object} of {prims} prims"),
            Self::Command { ms } => write!(out, "a command from another thread, {ms:.1} ms"),
        }
    }
}
