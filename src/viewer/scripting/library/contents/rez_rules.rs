//! What a script asks of an object that it rezzes.

use super::super::outcome::mistake;
use super::super::rules::Rules;
use super::super::{Acting, Arguments, Stop, sounds};
use crate::scene::{ObjectSlot, PrimPlace};
use crate::viewer::Region;
use crate::viewer::topics::collision_sounds::SILENCE;
use glam::{Quat, Vec3};
use region_format::{AssetId, AssetType, Object, Prim, PrimFlags, xml};

const REZ_PARAM: i32 = 0;
const REZ_FLAGS: i32 = 1;
const REZ_POS: i32 = 2;
const REZ_ROT: i32 = 3;
const REZ_VEL: i32 = 4;
const REZ_OMEGA: i32 = 7;
const REZ_SOUND: i32 = 9;
const REZ_SOUND_COLLIDE: i32 = 10;
const REZ_LOCK_AXES: i32 = 11;
/// The types of each rule's values, by its number. Those that are not named above have no effect in
/// OpenSimulator either: acceleration, damage, and a string that no function of its reads.
const TYPES: [&str; 14] =
    ["i", "i", "vii", "ri", "vii", "vi", "", "viff", "f", "sfi", "sf", "v", "i", "s"];
/// By the `REZ_FLAG_` constants.
const SWITCHES: [(i32, PrimFlags); 3] =
    [(1, PrimFlags::TEMPORARY_ON_REZ), (2, PrimFlags::PHYSICS), (4, PrimFlags::PHANTOM)];
const REZ_FLAG_BLOCK_GRAB_OBJECT: i32 = 128;
/// In metres or radians a second.
const MAX_SPEED: f32 = 256.0;

#[derive(Default)]
pub struct Launch {
    pub position: Vec3,
    /// Whether `position` is the root's, and not the middle's.
    pub at_root: bool,
    pub rotation: Quat,
    pub velocity: Vec3,
    pub parameter: i32,
    /// For `llRezObjectWithParams`.
    pub extras: Option<Extras>,
}

#[derive(Default)]
pub struct Extras {
    flags: i32,
    spin: Option<Vec3>,
    /// With its volume, and whether it loops.
    sound: Option<(AssetId, f32, bool)>,
    collision_sound: Option<(AssetId, f32)>,
    locks: u8,
}

impl Launch {
    pub fn from_rules(me: &Acting, given: Arguments) -> Result<Self, Stop> {
        let scene = &me.region.scene;
        let (here, facing) = scene.pose_for_scripts(me.place);
        let (mut launch, mut extras) =
            (Self { position: here, ..Self::default() }, Extras::default());
        let mut rules = Rules(given.list(1));
        while let Some(rule) = rules.number()? {
            let types = usize::try_from(rule).ok().and_then(|rule| TYPES.get(rule));
            let Some(types) = types.filter(|types| !types.is_empty()) else {
                return mistake(format!("there is no rule {rule}"));
            };
            let values = rules.values(rule, types)?;
            let asked = given.with(&values);
            let is_relative = asked.integer(1) != 0;
            let frame = if is_relative { facing } else { Quat::IDENTITY };
            let sound = || {
                let asset = me.asset(asked.text(0), AssetType::SOUND).unwrap_or_default();
                (asset, asked.float(1).clamp(0.0, 1.0))
            };
            match rule {
                REZ_PARAM => launch.parameter = asked.integer(0),
                REZ_FLAGS => extras.flags = asked.integer(0),
                REZ_POS => {
                    // As in OpenSimulator, an offset is along the region's axes.
                    launch.position = asked.vector(0) + if is_relative { here } else { Vec3::ZERO };
                    launch.at_root = asked.integer(2) != 0;
                }
                REZ_ROT => launch.rotation = frame * asked.rotation(0),
                REZ_VEL => {
                    let inherited = if asked.integer(2) == 0 {
                        Vec3::ZERO
                    } else {
                        scene.moved_velocity(me.place.object)
                    };
                    launch.velocity = frame * asked.vector(0) + inherited;
                }
                REZ_OMEGA => {
                    let spin = frame * asked.vector(0) * asked.float(2);
                    extras.spin = (asked.float(3) > 0.0).then_some(spin);
                }
                REZ_SOUND => {
                    let (asset, volume) = sound();
                    extras.sound = asset.non_nil().map(|it| (it, volume, asked.integer(2) != 0));
                }
                REZ_SOUND_COLLIDE => {
                    let (asset, volume) = sound();
                    extras.collision_sound = Some((asset.non_nil().unwrap_or(SILENCE), volume));
                }
                REZ_LOCK_AXES => {
                    extras.locks = (asked.vector(0).cmpne(Vec3::ZERO).bitmask() << 1) as u8;
                }
                _ => {}
            }
        }
        Ok(Self { extras: Some(extras), ..launch })
    }

    /// The first object takes the rotation, and the others keep their places about it.
    pub fn place(&self, objects: &mut [Object]) {
        let Some(first) = objects.first() else { return };
        let turn = self.rotation * first.root().rotation.conjugate();
        let anchor = match &*objects {
            _ if self.at_root => first.position(),
            [only] => only.position() + only.root().rotation * only.geometric_centre(),
            several => {
                let (low, high) = xml::bounds(&several.iter().collect::<Vec<_>>());
                low.midpoint(high)
            }
        };
        for root in objects.iter_mut().map(Object::root_mut) {
            root.position = self.position + turn * (root.position - anchor);
            root.rotation = (turn * root.rotation).normalize();
        }
    }

    /// All but the place, as edits of the new object, so that the limits of building apply.
    pub fn set_off(&self, region: &mut Region, slot: ObjectSlot, is_copy: bool) {
        let (scene, root) = (&mut region.scene, PrimPlace { object: slot, link: 0 });
        // It may be too large to be physical.
        let mut edit = |moves| scene.edit_by_script(slot, |prims| self.apply(prims, moves));
        let _ = edit(true).or_else(|_| edit(false));
        // OpenSimulator has all that scripts rez die at the edge, but forgets that when it is
        // stored. Here it lasts, so it is only for projectiles.
        let is_shot =
            is_copy && scene.objects().prim(root).is_some_and(|it| it.velocity != Vec3::ZERO);
        let flags = self.extras.as_ref().map(|extras| extras.flags);
        scene.change_conduct(root, |conduct| {
            conduct.dies_at_edge |= is_shot;
            conduct.blocks_grab_of_object = flags
                .map_or(conduct.blocks_grab_of_object, |it| it & REZ_FLAG_BLOCK_GRAB_OBJECT != 0);
        });
        if let Some((asset, volume, loops)) = self.extras.as_ref().and_then(|extras| extras.sound) {
            sounds::start_with(region, root, (asset, volume), loops);
        }
    }

    fn apply(&self, prims: &mut [Prim], may_be_physical: bool) {
        if let Some(extras) = &self.extras {
            let detects = prims[0].physics.as_ref().is_some_and(|it| it.volume_detect);
            for (bit, flag) in SWITCHES {
                let is_on =
                    extras.flags & bit != 0 && (may_be_physical || flag != PrimFlags::PHYSICS);
                if !detects || flag == PrimFlags::TEMPORARY_ON_REZ {
                    prims.iter_mut().for_each(|it| it.flags.set(flag, is_on));
                }
            }
            let root = &mut prims[0];
            root.angular_velocity = extras.spin.map_or(root.angular_velocity, bounded);
            if extras.locks != 0 {
                root.physics.get_or_insert_default().rotation_axis_locks = extras.locks;
            }
            if let Some(asked) = extras.collision_sound {
                let sound = root.sound.get_or_insert_default();
                (sound.collision_asset, sound.collision_volume) = asked;
            }
        }
        if prims[0].flags.contains(PrimFlags::PHYSICS) {
            prims[0].velocity = bounded(self.velocity);
        }
    }
}

fn bounded(speed: Vec3) -> Vec3 {
    if speed.length().is_finite() { speed.clamp_length_max(MAX_SPEED) } else { Vec3::ZERO }
}
