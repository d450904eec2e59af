//! Health, and the objects that harm those whom they hit.

use super::teleports::depart;
use crate::protocol::messages::{HealthMessage, health_message::HealthData};
use crate::scene::{ObjectSlot, Party, Scene, detects_volume};
use crate::viewer::Region;
use crate::viewer::scripting::library::{Acting, Library, Reading};
use crate::viewer::topics::{npcs, travel};
use region_format::{AgentId, LocalId};
use std::collections::BTreeMap;
use std::time::Instant;

const FULL: f32 = 100.0;
/// In points a second.
const USUAL_HEALING: f32 = 0.5;
/// In the units of a survey, so a millisecond or two. Those that are left go first next frame.
const WORK_PER_FRAME: usize = 20_000;

#[derive(Clone, Copy)]
struct Health {
    points: f32,
    healing: f32,
    /// What their viewer shows.
    shown: f32,
    as_of: Instant,
    /// Of the avatar, so that it lasts for one stay.
    avatar: LocalId,
}

/// Only those who are hurt, or heal at another rate.
#[derive(Default)]
struct Patients(BTreeMap<AgentId, Health>);

#[derive(Default)]
struct Weapons {
    /// By root.
    damages: BTreeMap<LocalId, f32>,
    /// Where the last frame left off.
    next: usize,
}

pub(super) fn register(library: &mut Library) {
    library.frames.push(strike);
    for name in ["llGetHealth", "osGetHealth"] {
        library.read(name, |me, given| read(me, given.key(0)).map_or(-1.0, |it| it.0));
    }
    library.read("osGetHealRate", |me, given| read(me, given.key(0)).map_or(0.0, |it| it.1));
    library.act("osSetHealth", |me, given| {
        treat(me.region, given.key(0), |it| it.points = given.float(1).max(1.0));
    });
    library.act("osSetHealRate", |me, given| {
        treat(me.region, given.key(0), |it| it.healing = given.float(1).clamp(0.0, FULL));
    });
    library.act("osCauseHealing", |me, given| {
        treat(me.region, given.key(0), |it| it.points = (it.points + given.float(1)).max(0.0));
    });
    library.act("osCauseDamage", |me, given| {
        let (agent, damage, scene) = (given.key(0), given.float(1), &me.region.scene);
        if scene.allows_damage_at(scene.pose_for_scripts(me.place).0) {
            me.afterwards(move |region| harm(region, agent, damage));
        }
    });
    library.act("llSetDamage", |me, given| arm(me, given.float(0)));
}

/// Their points, and how fast they heal.
fn read(me: &Reading, agent: AgentId) -> Option<(f32, f32)> {
    me.scene.presences.get(agent)?;
    let health = me.shared.find::<Patients>().and_then(|all| all.0.get(&agent));
    Some(health.map_or((FULL, USUAL_HEALING), |it| (it.points, it.healing)))
}

/// Gives the points that they are left with.
fn treat(region: &mut Region, agent: AgentId, change: impl FnOnce(&mut Health)) -> Option<f32> {
    let (avatar, as_of) = (region.scene.presences.avatar(agent)?.local_id, region.now);
    let well = Health { points: FULL, healing: USUAL_HEALING, shown: FULL, as_of, avatar };
    let health = region.scripts.shared.get::<Patients>().0.entry(agent).or_insert(well);
    change(health);
    health.points = health.points.min(FULL);
    Some(health.points)
}

/// One who dies is well again at home, but an NPC is gone.
fn harm(region: &mut Region, agent: AgentId, damage: f32) {
    if treat(region, agent, |it| it.points -= damage).is_some_and(|left| left <= 0.0)
        && !npcs::remove(region, agent)
    {
        treat(region, agent, |it| it.points = FULL);
        region.alert(agent, "You died!");
        depart(region, agent, travel::Target::Home);
    }
}

/// Viewers are told in whole points.
pub(super) fn heal(Region { scripts, scene, viewers, now, .. }: &mut Region) {
    scripts.shared.get::<Patients>().0.retain(|&agent, it| {
        if scene.presences.avatar(agent).is_none_or(|avatar| avatar.local_id != it.avatar) {
            return false;
        }
        let since = now.saturating_duration_since(std::mem::replace(&mut it.as_of, *now));
        it.points = (it.points + it.healing * since.as_secs_f32()).min(FULL);
        if it.points.floor() != it.shown {
            it.shown = it.points.floor();
            viewers.send(agent, &HealthMessage { health_data: HealthData { health: it.shown } });
        }
        it.points < FULL || it.healing != USUAL_HEALING
    });
}

fn arm(me: &mut Acting, damage: f32) {
    let root = me.object.root().local_id;
    let Weapons { damages, .. } = me.shared();
    _ = if damage > 0.0 { damages.insert(root, damage) } else { damages.remove(&root) };
}

/// The object of this root, if it can do harm as and where it is.
fn at_large(scene: &Scene, root: LocalId) -> Option<ObjectSlot> {
    let objects = scene.objects();
    let slot = objects.slot_of(root).filter(|&slot| objects.wearing(slot).is_none())?;
    let object = objects.get(slot).filter(|it| !detects_volume(it))?;
    let position = objects.table().motion(slot).map_or(object.position(), |it| it.position);
    scene.allows_damage_at(position).then_some(slot)
}

fn is_exposed(scene: &Scene, agent: AgentId) -> bool {
    let avatar = scene.presences.avatar(agent);
    avatar.is_some_and(|it| scene.allows_damage_at(it.position())) && !scene.is_god(agent)
}

impl Weapons {
    /// Objects and the people whom they touch. It asks the weapons or the people, whichever are fewer.
    fn touches(&mut self, scene: &mut Scene) -> Vec<(LocalId, AgentId)> {
        let people = scene.presences.count() + scene.presences.npcs().len();
        let asked: Vec<_> = if self.damages.len() <= people {
            let roots = self.damages.keys().copied();
            roots.filter(|&it| at_large(scene, it).is_some()).map(Party::Object).collect()
        } else {
            let people = scene.presences.roots().map(|(person, _)| person.agent);
            people.filter(|&it| is_exposed(scene, it)).map(Party::Person).collect()
        };
        let mut found = Vec::new();
        let Some(first) = self.next.checked_rem(asked.len()) else { return found };
        let Some(mut contacts) = scene.contacts() else { return found };
        for index in (first..asked.len()).chain(0..first) {
            if contacts.work() > WORK_PER_FRAME {
                self.next = index;
                break;
            }
            let pair = |other| match (asked[index], other) {
                (Party::Object(root), Party::Person(agent))
                | (Party::Person(agent), Party::Object(root)) => Some((root, agent)),
                _ => None,
            };
            found.extend(contacts.around(asked[index]).into_iter().filter_map(pair));
        }
        found
    }
}

/// An object that does harm is used up by it.
fn strike(region: &mut Region) {
    let (scene, weapons) = (&mut region.scene, region.scripts.shared.get::<Weapons>());
    weapons.damages.retain(|&root, _| scene.objects().slot_of(root).is_some());
    for (root, agent) in weapons.touches(scene) {
        let (scene, weapons) = (&mut region.scene, region.scripts.shared.get::<Weapons>());
        if let Some(&damage) = weapons.damages.get(&root)
            && let Some(slot) = at_large(scene, root)
            && is_exposed(scene, agent)
            && scene.remove_object(slot).is_some()
        {
            harm(region, agent, damage);
        }
    }
}
