//! What an attachment does to its wearer, which goes with them to other regions.

use super::super::{Acting, Library};
use crate::physics::{Hover, Sway};
use crate::viewer::scripting::kept::Kept;
use crate::viewer::scripting::storing;
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// In the machine's units.
const COST_PER_SCRIPT: i64 = 20;

/// The object's, as kept by the script that last changed it. A goal belongs to one region.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Lift {
    acceleration: Vec3,
    buoyancy: f32,
    hover: Option<Hover>,
}

impl Kept for Lift {
    const NAME: &'static str = "lift";
}

impl Lift {
    fn is_sound(&self) -> bool {
        let is_sound = |it: Hover| it.height.is_finite() && it.tau > 0.0;
        self.acceleration.is_finite()
            && self.buoyancy.is_finite()
            && self.hover.is_none_or(is_sound)
    }
}

pub(super) fn register(library: &mut Library) {
    library.starts.push(|me| {
        let Some(lift) = me.own().kept.find::<Lift>().map(std::mem::take) else { return };
        if me.is_just_rezzed() || lift == Lift::default() || !lift.is_sound() {
            return;
        }
        *me.own().kept.get() = lift;
        let (slot, Lift { acceleration, buoyancy, hover }) = (me.place.object, lift);
        me.region.scene.sway_wearer(slot, |it| *it = Sway { acceleration, buoyancy, hover, ..*it });
    });
}

/// Says whether the object is worn.
pub(super) fn sway(me: &mut Acting, change: impl FnOnce(&mut Sway)) -> bool {
    let (slot, mut lift) = (me.place.object, Lift::default());
    let is_worn = me.region.scene.sway_wearer(slot, |it| {
        change(it);
        lift = Lift { acceleration: it.acceleration, buoyancy: it.buoyancy, hover: it.hover };
    });
    if !is_worn {
        return false;
    }
    for id in me.region.scripts.in_object(slot).collect::<Vec<_>>() {
        me.spent += COST_PER_SCRIPT;
        let instance = me.region.scripts.instances.get_mut(&id);
        let kept = instance.and_then(|it| it.own.kept.find::<Lift>());
        if kept.is_some_and(|kept| std::mem::take(kept) != Lift::default()) {
            storing::note_change(me.region, id);
        }
    }
    *me.own().kept.get() = lift;
    true
}
