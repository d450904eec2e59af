//! Following a list of rules, for prims and for those who sit on them.

use super::super::links::sitters;
use super::super::material_maps::{self, Restyling};
use super::super::placement::draft;
use super::super::rules::Rules;
use super::super::{Acting, faces, land, looks, shapes};
use super::setters::{Setter, setter};
use super::*;
use crate::scene::building::Keep;
use crate::script::Value;
use crate::viewer::allowance::Rate;
use crate::viewer::scripting::storing;
use region_format::{AssetId, AssetType};
use std::sync::Arc;
use std::time::Duration;

/// How often one owner's changes to objects without scripts are journalled. The rest wait for a
/// snapshot.
const JOURNALLING: Rate = Rate { burst: 20, each: Duration::from_secs(1) };

struct Step {
    link: i32,
    rule: i32,
    /// `None` for the maps of a material, which are assets.
    setter: Option<Setter>,
    values: Vec<Value>,
}

impl Step {
    /// How many plain steps it counts as, for each prim.
    fn weight(&self) -> usize {
        let faces = faces_meant(self.values[0].integer());
        match self.rule {
            // It rewrites all the prim's materials and overrides for each face.
            RENDER_MATERIAL => 6 * faces,
            SPECULAR..=ALPHA_MODE => faces,
            _ => 1,
        }
    }
}

/// As in OpenSimulator, the rules before a mistake are followed.
pub fn set(me: &mut Acting, aim: Aim, given: Arguments) -> Result<(), Stop> {
    let Some((host, link)) = aim(&me.read(), given) else { return Ok(()) };
    let mut plan = Vec::new();
    let ending = read_plan(me, rules_of(given), link, &mut plan);
    let steps_of = |step: &Step| host.links(step.link).len().max(1) * step.weight();
    let steps: usize = plan.iter().map(steps_of).sum();
    me.spent += COST_PER_STEP * steps.min(MAX_STEPS) as i64;
    check_steps(steps)?;
    edit_other(me, host, |me| follow(me, &plan, given))?;
    ending
}

/// `osSetProjectionParams`, which may take a link or a key first.
pub fn project(me: &mut Acting, given: Arguments) {
    let aim = match given.values {
        [Value::Integer(_), _, _, _, _, _] => LINKED,
        [_, _, _, _, _, _] if !given.key::<PrimId>(0).is_nil() => KEYED,
        _ => OWN,
    };
    let Some((host, link)) = aim(&me.read(), given) else { return };
    let given = given.after(given.values.len() - 5);
    // With no values there is no texture, which switches it off.
    let settings = if given.integer(0) == 0 { given.with(&[]) } else { given.after(1) };
    edit_other(me, host, |me| me.edit_links(link, |prim| looks::set_projector(prim, settings)));
}

/// The object may be the script's own.
fn edit_other<T>(me: &mut Acting, host: Host, edit: impl FnOnce(&mut Acting) -> T) -> T {
    let (slot, before) = (host.place.object, host.object.clone());
    let is_own = slot == me.place.object;
    me.visit(host, |me| {
        let result = edit(me);
        if !is_own
            && !Arc::ptr_eq(&before, &me.object)
            && !storing::plan_with_scripts(me.region, slot)
            // What is worn is saved when it comes off, since each save is a lasting asset.
            && me.region.scene.objects().wearing(slot).is_none()
            && land::owner_allows(me, "journalling", JOURNALLING)
        {
            me.pay_for_copy();
            me.region.scene.annotate(slot, Keep::Now, |_| ());
        }
        result
    })
}

/// A last rule that is cut short is passed over in silence.
fn read_plan(
    own: &Host,
    mut rules: Rules,
    mut link: i32,
    plan: &mut Vec<Step>,
) -> Result<(), Stop> {
    while let Some(rule) = rules.number()? {
        check_steps(plan.len())?;
        let (types, setter) = match (setter(rule), material_maps::types_of(rule)) {
            (Some((types, setter)), _) => (types, Some(setter)),
            (None, Some(types)) => (types, None),
            _ if rule == LINK_TARGET => ("i", None),
            _ => return mistake(format!("rule {rule} is not supported")),
        };
        let Some(mut values) = take(own, &mut rules, rule, types)? else { break };
        match (rule, values[0].integer()) {
            (LINK_TARGET, number) => {
                link = number;
                continue;
            }
            (TYPE, kind) => {
                let Some(types) = shapes::types_of(kind) else {
                    return mistake(format!("there is no type of prim {kind}"));
                };
                let Some(more) = take(own, &mut rules, rule, types)? else { break };
                values.extend(more);
            }
            (ALPHA_MODE, _) => material_maps::check_alpha(&values)?,
            _ => {}
        }
        plan.push(Step { link, rule, setter, values });
    }
    Ok(())
}

/// A rule's values, with a key for any name of an item in the script's own prim.
fn take(own: &Host, rules: &mut Rules, rule: i32, types: &str) -> Result<Option<Vec<Value>>, Stop> {
    if rules.0.len() < types.len() {
        return Ok(None);
    }
    let mut values = rules.values(rule, types)?;
    if let Some(at) = types.find('a') {
        let name: &str = values[at].text();
        let asset = match rule {
            RENDER_MATERIAL => own.asset(name, AssetType::MATERIAL),
            TEXTURE | TYPE => faces::texture_named(own, name).or(Some(AssetId::NIL)),
            _ => own.asset(name, AssetType::TEXTURE),
        };
        let Some(asset) = asset.or(name.is_empty().then_some(AssetId::NIL)) else {
            return mistake(format!("rule {rule} names {name:?}, which is not in the prim"));
        };
        values[at] = asset.to_string().into();
    }
    Ok(Some(values))
}

fn follow(me: &mut Acting, plan: &[Step], given: Arguments) -> Result<(), Stop> {
    let maps = plan.iter().filter(|step| step.setter.is_none());
    let maps =
        maps.map(|it| Restyling { link: it.link, rule: it.rule, given: given.with(&it.values) });
    let materials = material_maps::prepare(me, given, &maps.collect::<Vec<_>>())?;
    let links: Vec<_> = plan.iter().map(|step| me.links(step.link)).collect();
    // Seats move their sitters many times a second, which is no reason to copy the object.
    if links.iter().any(|links| !links.is_empty()) {
        draft(me, |draft| {
            for (step, links) in plan.iter().zip(links) {
                let Some(setter) = step.setter else { continue };
                for link in links {
                    draft.link = link;
                    setter(draft, given.with(&step.values));
                }
            }
            material_maps::apply(draft.prims, &materials);
        });
    }
    move_sitters(me, plan, given);
    Ok(())
}

/// Their places are in the root's frame. The other rules do nothing to people.
fn move_sitters(me: &mut Acting, plan: &[Step], given: Arguments) {
    let host = Host::clone(me);
    let (scene, riders) = (&me.region.scene, std::cell::OnceCell::new());
    let mut poses = std::collections::BTreeMap::new();
    for step in
        plan.iter().filter(|it| matches!(it.rule, POSITION | POS_LOCAL | ROTATION | ROT_LOCAL))
    {
        let value = given.with(&step.values);
        for &agent in sitters(scene, &host, step.link, &riders) {
            let Some((_, pose, _)) = scene.perch(agent) else { continue };
            let (position, rotation) = poses.entry(agent).or_insert(pose);
            match step.rule {
                // As for a child prim, it is turned by the object's rotation once more.
                ROTATION => *rotation = scene.pose_for_scripts(host.place).1 * value.rotation(0),
                ROT_LOCAL => *rotation = value.rotation(0),
                _ => *position = value.vector(0),
            }
        }
    }
    me.spent += COST_PER_STEP * poses.len() as i64;
    poses.into_iter().for_each(|(agent, pose)| me.region.scene.move_sitter(agent, pose));
}
