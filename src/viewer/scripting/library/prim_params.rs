//! The lists of `PRIM_` rules by which scripts set and read many properties at once.

use super::faces::{Face, each, level, name_of, paint, texture_named};
use super::identity::{MAX_DESCRIPTION_BYTES, MAX_NAME_BYTES};
use super::outcome::{list, mistake};
use super::placement::{Draft, draft, local_pose};
use super::rules::{Rules, unimplemented};
use super::{Acting, Arguments, Library, Reading, Stop, looks, shapes};
use crate::protocol::texture_entry::Property;
use crate::scene::PrimPlace;
use crate::script::Value;
use crate::viewer::scripting::context::LINK_THIS;
use region_format::{PhysicsShapeType, Prim, PrimFlags};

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
const OMEGA: i32 = 32;
const POS_LOCAL: i32 = 33;
const LINK_TARGET: i32 = 34;

/// Rules times the prims that each is for: eight rules for each face of the largest linkset.
const MAX_STEPS: usize = 16_384;
/// In the machine's units.
const COST_PER_STEP: i64 = 300;
const BUMP_BITS: u8 = 0x1f;
const FULLBRIGHT_BIT: u8 = 0x20;
const SHINE_BITS: u8 = 0xc0;
const TEXGEN_BITS: u8 = 0x06;

pub(super) fn register(library: &mut Library) {
    library.act_on_links(["llSetPrimitiveParams", "llSetLinkPrimitiveParams"], set);
    library
        .act("llSetLinkPrimitiveParamsFast", |me, given| set(me, given.integer(0), given.after(1)));
    library.read("llGetPrimitiveParams", |me, given| get(me, LINK_THIS, given.list(0)));
    library.read("llGetLinkPrimitiveParams", |me, given| get(me, given.integer(0), given.list(1)));
}

type Setter = fn(&mut Draft, Arguments);

/// The types of a rule's values, and what it does with them.
fn setter(rule: i32) -> Option<(&'static str, Setter)> {
    Some(match rule {
        MATERIAL => ("i", |draft, it| draft.prim().material = it.integer(0).clamp(0, 7) as u8),
        PHYSICS => ("i", |draft, it| draft.switch(PrimFlags::PHYSICS, it.integer(0) != 0)),
        TEMP_ON_REZ => {
            ("i", |draft, it| draft.switch(PrimFlags::TEMPORARY_ON_REZ, it.integer(0) != 0))
        }
        PHANTOM => ("i", |draft, it| draft.switch(PrimFlags::PHANTOM, it.integer(0) != 0)),
        POSITION | POS_LOCAL => ("v", |draft, it| draft.step_to(it.vector(0))),
        SIZE => ("v", |draft, it| draft.resize(it.vector(0))),
        ROTATION => ("r", |draft, it| draft.turn(it.rotation(0))),
        ROT_LOCAL => ("r", |draft, it| draft.turn_locally(it.rotation(0))),
        OMEGA => ("vff", |draft, it| draft.spin(it.vector(0), it.float(1), it.float(2))),
        TYPE => ("i", |draft, it| shapes::set_type(draft, it.integer(0), it.after(1))),
        FLEXIBLE => ("iiffffv", |draft, it| shapes::set_flexible(draft.prim(), it)),
        POINT_LIGHT => ("ivfff", |draft, it| looks::set_light(draft.prim(), it)),
        TEXT => ("svf", |draft, it| looks::set_text(draft.prim(), it)),
        NAME => ("s", |draft, it| draft.prim().name = it.short_text(0, MAX_NAME_BYTES).into()),
        DESC => ("s", |draft, it| {
            draft.prim().description = it.short_text(0, MAX_DESCRIPTION_BYTES).into()
        }),
        PHYSICS_SHAPE_TYPE => ("i", |draft, it| {
            draft.prim().physics_shape_type = match it.integer(0) {
                0 => PhysicsShapeType::Prim,
                1 if draft.link > 0 => PhysicsShapeType::None,
                2 => PhysicsShapeType::Convex,
                _ => return,
            };
        }),
        _ => return face_setter(rule),
    })
}

fn face_setter(rule: i32) -> Option<(&'static str, Setter)> {
    Some(match rule {
        TEXTURE => ("isvvf", |draft, it| {
            let texture = texture_named(draft.host, it.text(1));
            paint(draft.prim(), it.integer(0), |brush| {
                brush.texture(texture);
                brush.repeats(it.vector(2).x, it.vector(2).y);
                brush.offset(it.vector(3).x, it.vector(3).y);
                brush.rotation(it.float(4));
            });
        }),
        COLOR => ("ivf", |draft, it| {
            paint(draft.prim(), it.integer(0), |brush| {
                brush.colour(it.vector(1));
                brush.alpha(it.float(2));
            });
        }),
        BUMP_SHINY => ("iii", |draft, it| {
            paint(draft.prim(), it.integer(0), |brush| {
                brush.bits(Property::Surface, SHINE_BITS, it.integer(1) << 6);
                brush.bits(Property::Surface, BUMP_BITS, it.integer(2));
            });
        }),
        FULLBRIGHT => ("ii", |draft, it| {
            let bits = -i32::from(it.integer(1) != 0);
            paint(draft.prim(), it.integer(0), |brush| {
                brush.bits(Property::Surface, FULLBRIGHT_BIT, bits)
            });
        }),
        TEXGEN => ("ii", |draft, it| {
            let bits = i32::from(it.integer(1) != 0) << 1;
            paint(draft.prim(), it.integer(0), |brush| {
                brush.bits(Property::Mapping, TEXGEN_BITS, bits)
            });
        }),
        GLOW => ("if", |draft, it| {
            let bits = level(it.float(1)).into();
            paint(draft.prim(), it.integer(0), |brush| brush.bits(Property::Glow, u8::MAX, bits));
        }),
        _ => return None,
    })
}

/// Nothing is changed unless the whole list is sound.
fn set(me: &mut Acting, first_target: i32, given: Arguments) -> Result<(), Stop> {
    let (mut rules, mut links) = (Rules(given.list(0)), targets(me, first_target)?);
    let (mut plan, mut steps) = (Vec::new(), 0);
    while let Some(rule) = rules.number()? {
        if rule == LINK_TARGET {
            links = targets(me, rules.values(rule, "i")?[0].integer())?;
        } else {
            let (types, setter) = setter(rule).ok_or_else(|| unimplemented(rule))?;
            let mut values = rules.values(rule, types)?;
            if rule == TYPE {
                let Some(types) = shapes::types_of(values[0].integer()) else {
                    return mistake(format!("there is no type of prim {}", values[0]));
                };
                values.extend(rules.values(rule, types)?);
            }
            plan.push((links.clone(), setter, values));
        }
        steps += links.len().max(1);
        check_steps(steps)?;
    }
    me.spent += COST_PER_STEP * steps as i64;
    draft(me, |draft| {
        for (links, setter, values) in &plan {
            for &link in links {
                draft.link = link;
                setter(draft, given.with(values));
            }
        }
    });
    Ok(())
}

fn targets(me: &Acting, number: i32) -> Result<Vec<usize>, Stop> {
    let links = me.links(number);
    let is_sitter = |index: usize| index < me.region.scene.riders(me.place.object).len();
    let beyond =
        usize::try_from(number).ok().and_then(|it| it.checked_sub(me.object.prims().len() + 1));
    if beyond.is_some_and(is_sitter) {
        return Err(Stop::Fail("moving a sitter is not implemented".into()));
    }
    Ok(links)
}

fn check_steps(steps: usize) -> Result<(), Stop> {
    if steps > MAX_STEPS {
        mistake(format!("one call may follow {MAX_STEPS} rules"))
    } else {
        Ok(())
    }
}

fn get(me: &mut Reading, first_target: i32, rules: &[Value]) -> Result<Vec<Value>, Stop> {
    check_steps(rules.len())?;
    me.spent += COST_PER_STEP * rules.len() as i64;
    let (mut rules, mut links, mut found) = (Rules(rules), me.links(first_target), Vec::new());
    while let Some(rule) = rules.number()? {
        let takes_number = matches!(rule, LINK_TARGET | TEXTURE..=FULLBRIGHT | TEXGEN | GLOW);
        let number = if takes_number { rules.values(rule, "i")?[0].integer() } else { 0 };
        if rule == LINK_TARGET {
            links = me.links(number);
        } else if let [link] = links[..] {
            found.extend(read(me, link, rule, number).ok_or_else(|| unimplemented(rule))?);
        }
    }
    Ok(found)
}

fn read(me: &Reading, link: usize, rule: i32, face: i32) -> Option<Vec<Value>> {
    let (prim, place) = (&me.object.prims()[link], PrimPlace { link, ..me.place });
    let has = |flag| list![me.object.root().flags.contains(flag)];
    Some(match rule {
        MATERIAL => list![i32::from(prim.material)],
        PHYSICS => has(PrimFlags::PHYSICS),
        TEMP_ON_REZ => has(PrimFlags::TEMPORARY_ON_REZ),
        PHANTOM => has(PrimFlags::PHANTOM),
        POSITION => list![me.scene.pose_for_scripts(place).0],
        POS_LOCAL => list![local_pose(me.scene, place).0],
        SIZE => list![prim.scale],
        ROTATION => list![me.scene.pose_for_scripts(place).1],
        ROT_LOCAL => list![local_pose(me.scene, place).1],
        OMEGA => {
            let spin = prim.angular_velocity;
            list![spin.normalize_or_zero(), spin.length(), f32::from(spin.length() > 0.0)]
        }
        TYPE => shapes::type_of(prim),
        FLEXIBLE => shapes::flexible(prim),
        POINT_LIGHT => looks::light(prim),
        TEXT => looks::text(prim),
        NAME => list![prim.name.clone()],
        DESC => list![prim.description.clone()],
        PHYSICS_SHAPE_TYPE => list![prim.physics_shape_type as i32],
        TEXTURE..=FULLBRIGHT | TEXGEN | GLOW => {
            each(prim, face, |it| read_face(prim, it, rule)).concat()
        }
        _ => return None,
    })
}

fn read_face(prim: &Prim, face: &Face, rule: i32) -> Vec<Value> {
    let bits = |property, mask: u8| {
        i32::from((face.bytes::<1>(property)[0] & mask) >> mask.trailing_zeros())
    };
    match rule {
        TEXTURE => {
            list![name_of(prim, face.texture()), face.repeats(), face.offset(), face.rotation()]
        }
        COLOR => list![face.colour(), face.alpha()],
        BUMP_SHINY => {
            list![bits(Property::Surface, SHINE_BITS), bits(Property::Surface, BUMP_BITS)]
        }
        FULLBRIGHT => list![bits(Property::Surface, FULLBRIGHT_BIT)],
        TEXGEN => list![bits(Property::Mapping, TEXGEN_BITS)],
        _ => list![bits(Property::Glow, u8::MAX) as f32 / 255.0],
    }
}
