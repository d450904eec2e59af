//! The lists of `PRIM_` rules by which scripts set and read many properties at once.

mod reading;
mod setters;
mod setting;

use super::outcome::mistake;
use super::{Arguments, Library, Reading, Stop};
use crate::viewer::scripting::context::{Host, LINK_THIS};
use region_format::PrimId;

const MATERIAL: i32 = 2;
const PHYSICS: i32 = 3;
const TEMP_ON_REZ: i32 = 4;
const PHANTOM: i32 = 5;
const POSITION: i32 = 6;
const SIZE: i32 = 7;
const ROTATION: i32 = 8;
const TYPE: i32 = 9;
const TEXTURE: i32 = 17;
const COLOR: i32 = 18;
const BUMP_SHINY: i32 = 19;
const FULLBRIGHT: i32 = 20;
const FLEXIBLE: i32 = 21;
const TEXGEN: i32 = 22;
const POINT_LIGHT: i32 = 23;
const GLOW: i32 = 25;
const TEXT: i32 = 26;
const NAME: i32 = 27;
const DESC: i32 = 28;
const ROT_LOCAL: i32 = 29;
const PHYSICS_SHAPE_TYPE: i32 = 30;
const PHYSICS_MATERIAL: i32 = 31;
const OMEGA: i32 = 32;
const POS_LOCAL: i32 = 33;
const LINK_TARGET: i32 = 34;
const SLICE: i32 = 35;
pub const SPECULAR: i32 = 36;
pub const NORMAL: i32 = 37;
pub const ALPHA_MODE: i32 = 38;
const SIT_TARGET: i32 = 41;
const PROJECTOR: i32 = 42;
const REFLECTION_PROBE: i32 = 44;
const RENDER_MATERIAL: i32 = 49;

/// Rules times the prims that each is for: eight rules for each face of the largest linkset.
/// A dear rule counts as several.
const MAX_STEPS: usize = 16_384;
/// In the machine's units.
const COST_PER_STEP: i64 = 300;
const BUMP_BITS: u8 = 0x1f;
const FULLBRIGHT_BIT: u8 = 0x20;
const SHINE_BITS: u8 = 0xc0;
const TEXGEN_BITS: u8 = 0x06;

/// The prim from which a function counts links, and the link that its first rules are for.
type Aim = fn(&Reading, Arguments) -> Option<(Host, i32)>;

const OWN: Aim = |me, _| Some((Host::clone(me), LINK_THIS));
const LINKED: Aim = |me, given| Some((Host::clone(me), given.integer(0)));
const KEYED: Aim = |me, given| Some((editable(me, given.key(0))?, LINK_THIS));

pub(super) fn register(library: &mut Library) {
    for (name, aim) in [
        ("llSetPrimitiveParams", OWN),
        ("llSetLinkPrimitiveParams", LINKED),
        ("llSetLinkPrimitiveParamsFast", LINKED),
        ("osSetPrimitiveParams", KEYED),
    ] {
        library.act(name, move |me, given| setting::set(me, aim, given));
    }
    for (name, aim) in [
        ("llGetPrimitiveParams", OWN),
        ("llGetLinkPrimitiveParams", LINKED),
        ("osGetLinkPrimitiveParams", LINKED),
        ("osGetPrimitiveParams", KEYED),
    ] {
        library.read_or_act(
            name,
            move |me, given| reading::get_if_at_hand(me, aim, given),
            move |me, given| reading::get(me, aim, given),
        );
    }
    library.act("osSetProjectionParams", setting::project);
}

fn editable(me: &Reading, prim: PrimId) -> Option<Host> {
    Host::named(me.scene, prim).filter(|it| me.scene.may_script_edit(me.prim().owner, &it.object))
}

/// Each function's last argument.
fn rules_of(given: Arguments<'_>) -> super::rules::Rules<'_> {
    super::rules::Rules(given.list(given.values.len().saturating_sub(1)))
}

/// At most.
fn faces_meant(face: i32) -> usize {
    if face == super::faces::ALL_SIDES { 9 } else { 1 }
}

fn check_steps(steps: usize) -> Result<(), Stop> {
    if steps > MAX_STEPS {
        mistake(format!("one call may follow {MAX_STEPS} rules"))
    } else {
        Ok(())
    }
}
