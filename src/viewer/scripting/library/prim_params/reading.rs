//! Answering a list of rules, for prims and for those who sit on them.

use super::super::faces::{ALL_SIDES, Face, each, each_or_hidden};
use super::super::links::sitters;
use super::super::material_maps::{self, Lookup, Wanted};
use super::super::outcome::list;
use super::super::placement::local_pose;
use super::super::{Acting, looks, pbr_faces, shapes};
use super::*;
use crate::protocol::texture_entry::Property;
use crate::scene::PrimPlace;
use crate::script::Value;
use glam::{Quat, Vec3};
use region_format::{AgentId, Prim, PrimFlags};
use std::cell::{LazyCell, OnceCell};
use std::time::Duration;

/// More than a script has the memory for.
const MAX_VALUES: usize = 200_000;
/// In the machine's units.
const COST_PER_VALUE: i64 = 30;
/// Looking through so many items of a prim's contents counts as one rule.
const ITEMS_PER_STEP: usize = 256;
const FLESH: u8 = 4;
const AVATAR_FACES: usize = 21;
const AVATAR_GIRTH: glam::Vec2 = glam::vec2(0.45, 0.6);

/// A rule, and the face that it asks about.
type Question = (i32, i32);

/// Fetches any materials that the answer needs.
pub fn get(me: &mut Acting, aim: Aim, given: Arguments) -> Result<Vec<Value>, Stop> {
    let mut reading = me.read();
    let (answer, spent) = (answer(&mut reading, aim, given), reading.spent);
    me.spent += spent;
    let (found, wanted) = answer?;
    material_maps::fetch(me, given, wanted).map(|()| found)
}

pub fn get_if_at_hand(me: &mut Reading, aim: Aim, given: Arguments) -> Result<Vec<Value>, Stop> {
    let (found, wanted) = answer(me, aim, given)?;
    if wanted.is_at_hand() { Ok(found) } else { Err(Stop::Again(Duration::ZERO)) }
}

/// Each link of a target answers all the rules for that target in turn.
fn answer(me: &mut Reading, aim: Aim, given: Arguments) -> Result<(Vec<Value>, Wanted), Stop> {
    let (mut found, mut materials, mut steps) = (Vec::new(), Lookup::new(me.shared), 0);
    let Some((host, link)) = aim(me, given) else { return Ok((found, materials.wanted)) };
    let (riders, scene) = (OnceCell::new(), me.scene);
    let is_open = LazyCell::new(|| pbr_faces::is_open(scene, &host.object));
    for (link, questions) in questions(given, link)? {
        let (links, sitters) = (host.links(link), sitters(me.scene, &host, link, &riders));
        let materials_asked = questions.iter().filter(|(rule, _)| *rule == RENDER_MATERIAL);
        let faces: usize = materials_asked.map(|&(_, face)| faces_meant(face)).sum();
        let items: usize = links.iter().map(|&it| host.object.prims()[it].inventory.len()).sum();
        let more = questions.len().max(1) * (links.len() + sitters.len())
            + faces * (links.len() + items / ITEMS_PER_STEP);
        steps += more;
        check_steps(steps)?;
        me.spent += COST_PER_STEP * more as i64;
        for link in links {
            let (prim, place) = (&host.object.prims()[link], PrimPlace { link, ..host.place });
            for &(rule, face) in &questions {
                found.extend(match rule {
                    POSITION => list![me.scene.pose_for_scripts(place).0],
                    ROTATION => list![me.scene.pose_for_scripts(place).1],
                    POS_LOCAL => list![local_pose(me.scene, place).0],
                    ROT_LOCAL => list![local_pose(me.scene, place).1],
                    PHYSICS | TEMP_ON_REZ | PHANTOM => read(host.object.root(), rule, face),
                    RENDER_MATERIAL => pbr_faces::names(prim, face, || *is_open),
                    SPECULAR..=ALPHA_MODE => {
                        let ids = each(prim, face, Face::material);
                        ids.into_iter().flat_map(|id| materials.read(id, rule)).collect()
                    }
                    _ => read(prim, rule, face),
                });
                if found.len() > MAX_VALUES {
                    return mistake(format!("one call may give {MAX_VALUES} values"));
                }
            }
        }
        for &agent in sitters {
            found.extend(read_sitter(me, agent, &questions).into_iter().flatten());
        }
    }
    me.spent += COST_PER_VALUE * found.len() as i64;
    Ok((found, materials.wanted))
}

/// By link number. A last rule that lacks its number is passed over.
fn questions(given: Arguments, first_link: i32) -> Result<Vec<(i32, Vec<Question>)>, Stop> {
    let (mut rules, mut all, mut current) = (rules_of(given), Vec::new(), (first_link, Vec::new()));
    check_steps(rules.0.len())?;
    while let Some(rule) = rules.number()? {
        let takes_number = is_of_face(rule)
            || matches!(rule, LINK_TARGET | SPECULAR..=ALPHA_MODE | RENDER_MATERIAL);
        let Some(number) = (if takes_number { rules.number()? } else { Some(0) }) else { break };
        match rule {
            LINK_TARGET => all.push(std::mem::replace(&mut current, (number, Vec::new()))),
            _ => current.1.push((rule, number)),
        }
    }
    all.push(current);
    Ok(all)
}

fn is_of_face(rule: i32) -> bool {
    matches!(rule, TEXTURE..=FULLBRIGHT | TEXGEN | GLOW)
}

/// A person answers as a box of flesh with blank faces.
fn read_sitter(me: &Reading, agent: AgentId, questions: &[Question]) -> Option<Vec<Value>> {
    let (person, (_, on_root, _)) = (me.scene.presences.get(agent)?, me.scene.perch(agent)?);
    let avatar = person.avatar()?;
    let scale = AVATAR_GIRTH.extend(avatar.height);
    let stand_in = Prim { name: person.name(), material: FLESH, scale, ..Prim::default() };
    let answer = |&(rule, face): &Question| match rule {
        POSITION => list![avatar.position()],
        ROTATION => list![avatar.rotation()],
        POS_LOCAL => list![on_root.0],
        ROT_LOCAL => list![on_root.1],
        _ if is_of_face(rule) => {
            let blank: Vec<_> =
                read(&stand_in, rule, 0).iter().map(|it| it.kind().blank()).collect();
            vec![blank; if face == ALL_SIDES { AVATAR_FACES } else { 1 }].concat()
        }
        _ => read(&stand_in, rule, face),
    };
    Some(questions.iter().flat_map(answer).take(MAX_VALUES).collect())
}

/// As in OpenSimulator, an unknown rule gives nothing.
fn read(prim: &Prim, rule: i32, face: i32) -> Vec<Value> {
    match rule {
        MATERIAL => list![i32::from(prim.material)],
        PHYSICS => list![prim.flags.contains(PrimFlags::PHYSICS)],
        TEMP_ON_REZ => list![prim.flags.contains(PrimFlags::TEMPORARY_ON_REZ)],
        PHANTOM => list![prim.flags.contains(PrimFlags::PHANTOM)],
        SIZE => list![prim.scale],
        OMEGA => {
            let spin = prim.angular_velocity;
            list![spin.normalize_or_zero(), spin.length(), f32::from(spin.length() > 0.0)]
        }
        TYPE => shapes::type_of(prim),
        SLICE => list![shapes::slice(prim)],
        FLEXIBLE => shapes::flexible(prim),
        POINT_LIGHT => looks::light(prim),
        PROJECTOR => looks::projector(prim),
        REFLECTION_PROBE => looks::probe(prim),
        TEXT => looks::text(prim),
        NAME => list![prim.name.clone()],
        DESC => list![prim.description.clone()],
        PHYSICS_SHAPE_TYPE => list![prim.physics_shape_type as i32],
        SIT_TARGET => match crate::scene::target_of(prim) {
            Some(target) => list![true, target.position, target.rotation],
            None => list![false, Vec3::ZERO, Quat::IDENTITY],
        },
        TEXTURE => each(prim, face, |it| read_face(it, rule)).concat(),
        _ if is_of_face(rule) => each_or_hidden(prim, face, |it| read_face(it, rule)).concat(),
        _ => Vec::new(),
    }
}

fn read_face(face: &Face, rule: i32) -> Vec<Value> {
    let bits = |property, mask: u8| {
        i32::from((face.bytes::<1>(property)[0] & mask) >> mask.trailing_zeros())
    };
    match rule {
        TEXTURE => list![face.texture(), face.repeats(), face.offset(), face.rotation()],
        COLOR => list![face.colour(), face.alpha()],
        BUMP_SHINY => {
            list![bits(Property::Surface, SHINE_BITS), bits(Property::Surface, BUMP_BITS)]
        }
        FULLBRIGHT => list![bits(Property::Surface, FULLBRIGHT_BIT)],
        TEXGEN => list![bits(Property::Mapping, TEXGEN_BITS)],
        _ => list![bits(Property::Glow, u8::MAX) as f32 / 255.0],
    }
}
