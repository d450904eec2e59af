//! Normal maps, specular maps and alpha modes. A face's material is an asset, so a script may have
//! to wait for it to be fetched or stored, and then makes its call again.

use super::faces::{ALL_SIDES, Face, each_or_hidden, paint};
use super::outcome::{list, mistake};
use super::prim_params::{ALPHA_MODE, NORMAL, SPECULAR};
use super::{Acting, Arguments, Stop};
use crate::protocol::llsd::{Llsd, llsd_map};
use crate::script::Value;
use crate::services::{ServiceResult, Services};
use crate::viewer::allowance::Rate;
use crate::viewer::scripting::kept::Shared;
use crate::viewer::topics::materials::asset_of;
use glam::Vec3;
use region_format::{Asset, AssetId, AssetType, Prim};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;
use std::time::Duration;

/// The different materials that one call may read, and those that it may work out.
const MAX_READ: usize = 1024;
const MAX_MADE: usize = 256;
/// It holds all that one call needs.
const MAX_REMEMBERED: usize = 2048;
const STORING: Rate = Rate { burst: 100, each: Duration::from_millis(200) };
/// In the machine's units: it is written out and hashed.
const COST_PER_MATERIAL: i64 = 5_000;
/// The most that any shape has.
const FACES: i32 = 9;
/// Places are stored in such parts of one.
const PARTS: f32 = 10_000.0;

static PLAIN: LazyLock<Llsd> = LazyLock::new(|| {
    let one = PARTS as i32;
    llsd_map! {
        "DiffuseAlphaMode" => 1, "SpecExp" => 51, "SpecColor" => Llsd::from_iter([255; 4]),
        "NormRepeatX" => one, "NormRepeatY" => one, "SpecRepeatX" => one, "SpecRepeatY" => one,
    }
});

/// With `None` for one that the asset service lacks.
type Materials = BTreeMap<AssetId, Option<Llsd>>;
/// The material of a link's face.
type Faces = BTreeMap<(usize, i32), AssetId>;

#[derive(Default)]
struct Remembered(Materials);

/// The materials that a call has looked at, and those of them that are still to be fetched.
#[derive(Default)]
pub struct Wanted {
    all: BTreeSet<AssetId>,
    missing: BTreeSet<AssetId>,
}

impl Wanted {
    pub fn is_at_hand(&self) -> bool {
        self.missing.is_empty()
    }
}

pub struct Lookup<'a> {
    known: Option<&'a Remembered>,
    pub wanted: Wanted,
}

impl<'a> Lookup<'a> {
    pub fn new(shared: &'a Shared) -> Self {
        Self { known: shared.find(), wanted: Wanted::default() }
    }

    fn get(&mut self, id: AssetId) -> &'a Llsd {
        let known = self.known.and_then(|known| known.0.get(&id));
        self.wanted.all.insert(id);
        self.wanted.missing.extend(id.non_nil().filter(|_| known.is_none()));
        known.and_then(Option::as_ref).unwrap_or(&PLAIN)
    }

    /// The values of one of the three rules.
    pub fn read(&mut self, id: AssetId, rule: i32) -> Vec<Value> {
        let material = self.get(id);
        if rule == ALPHA_MODE {
            return list![
                material["DiffuseAlphaMode"].as_i32(),
                material["AlphaMaskCutoff"].as_i32()
            ];
        }
        let field = |name: &str| &material[&format!("{}{name}", prefix(rule))[..]];
        let number = |name| field(name).as_i32() as f32 / PARTS;
        let pair = |x, y| Vec3::new(number(x), number(y), 0.0);
        let (repeats, offset) = (pair("RepeatX", "RepeatY"), pair("OffsetX", "OffsetY"));
        let mut values = list![field("Map").as_uuid(), repeats, offset, number("Rotation")];
        if rule == SPECULAR {
            let colour = [0usize, 1, 2].map(|at| field("Color")[at].as_i32() as f32 / 255.0);
            let (gloss, mirroring) = (field("Exp").as_i32(), material["EnvIntensity"].as_i32());
            values.extend(list![Vec3::from_array(colour), gloss, mirroring]);
        }
        values
    }
}

fn prefix(rule: i32) -> &'static str {
    if rule == NORMAL { "Norm" } else { "Spec" }
}

pub fn types_of(rule: i32) -> Option<&'static str> {
    match rule {
        NORMAL => Some("iavvf"),
        SPECULAR => Some("iavvfvii"),
        ALPHA_MODE => Some("iii"),
        _ => None,
    }
}

pub fn check_alpha(values: &[Value]) -> Result<(), Stop> {
    match values {
        [_, Value::Integer(0..=3), Value::Integer(0..=255)] => Ok(()),
        _ => mistake("an alpha mode is from 0 to 3, and its cut-off from 0 to 255"),
    }
}

/// One of the three rules, whose first value is the face.
#[derive(Clone, Copy)]
pub struct Restyling<'a> {
    pub link: i32,
    pub rule: i32,
    pub given: Arguments<'a>,
}

impl Restyling<'_> {
    fn applied_to(&self, material: &Llsd) -> Llsd {
        let (mut fields, Self { rule, given, .. }) = (material.as_map().clone(), *self);
        if rule == ALPHA_MODE {
            fields.insert("DiffuseAlphaMode".into(), given.integer(1).into());
            fields.insert("AlphaMaskCutoff".into(), given.integer(2).into());
            return fields.into();
        }
        if rule == SPECULAR {
            let colour = given.vector(5).clamp(Vec3::ZERO, Vec3::ONE).extend(1.0) * 255.0;
            let colour = Llsd::from_iter(colour.to_array().map(|part| part.round() as i32));
            fields.insert("SpecColor".into(), colour);
            fields.insert("SpecExp".into(), given.integer(6).clamp(0, 255).into());
            fields.insert("EnvIntensity".into(), given.integer(7).clamp(0, 255).into());
        }
        let repeats = given.vector(2).clamp(Vec3::splat(-100.0), Vec3::splat(100.0));
        let offset =
            given.vector(3).clamp(Vec3::splat(if rule == NORMAL { 0.0 } else { -1.0 }), Vec3::ONE);
        let numbers = [repeats.x, repeats.y, offset.x, offset.y, given.float(4)];
        for (name, number) in
            ["RepeatX", "RepeatY", "OffsetX", "OffsetY", "Rotation"].iter().zip(numbers)
        {
            fields.insert(
                format!("{}{name}", prefix(rule)),
                ((number * PARTS).round() as i32).into(),
            );
        }
        fields.insert(format!("{}Map", prefix(rule)), given.key::<uuid::Uuid>(1).into());
        fields.into()
    }
}

/// Works out each face's new material, and gives them once they are all stored.
pub fn prepare(me: &mut Acting, given: Arguments, changes: &[Restyling]) -> Result<Faces, Stop> {
    let mut faces = Faces::new();
    if changes.is_empty() {
        return Ok(faces);
    }
    let reading = me.read();
    let (mut lookup, mut made) =
        (Lookup::new(reading.shared), BTreeMap::<AssetId, (Llsd, Asset)>::new());
    let mut work = 0;
    for change in changes {
        let (face, mut successors) = (change.given.integer(0), BTreeMap::new());
        for link in reading.links(change.link) {
            // An earlier rule may have given the prim more faces.
            for face in (0..FACES).filter(|&it| face == ALL_SIDES || face == it) {
                let prim = &reading.object.prims()[link];
                let present =
                    || each_or_hidden(prim, face, Face::material).pop().unwrap_or_default();
                let id = faces.entry((link, face)).or_insert_with(present);
                let old = *id;
                *id = *successors.entry(old).or_insert_with(|| {
                    work += 1;
                    let new = change
                        .applied_to(made.get(&old).map_or_else(|| lookup.get(old), |it| &it.0));
                    let Some(asset) = asset_of(&new) else { return AssetId::NIL };
                    made.entry(asset.id).or_insert((new, asset)).1.id
                });
                if work > MAX_MADE {
                    return mistake(format!("one call may make {MAX_MADE} materials"));
                }
            }
        }
    }
    let wanted = lookup.wanted;
    me.spent += COST_PER_MATERIAL * work as i64;
    fetch(me, given, wanted)?;
    let (used, Remembered(known)) = (BTreeSet::from_iter(faces.values()), me.shared());
    made.retain(|id, _| used.contains(id) && known.get(id).is_none_or(Option::is_none));
    if made.is_empty() { Ok(faces) } else { Err(store(me, given, made.into_values().collect())?) }
}

pub fn apply(prims: &mut [Prim], faces: &Faces) {
    for (&(link, face), &material) in faces {
        paint(&mut prims[link], face, |brush| brush.material(material));
    }
}

/// Goes on at once if none is missing.
pub fn fetch(me: &mut Acting, given: Arguments, wanted: Wanted) -> Result<(), Stop> {
    if wanted.is_at_hand() {
        return Ok(());
    } else if wanted.all.len() > MAX_READ {
        return mistake(format!("one call may read {MAX_READ} materials"));
    }
    let work = move |services: &Services| {
        let read = |id| {
            let asset =
                services.assets.shared(id)?.filter(|it| it.kind == AssetType::LEGACY_MATERIAL);
            Ok((id, asset.and_then(|asset| Llsd::from_xml(&asset.data).ok())))
        };
        wanted.missing.into_iter().map(read).collect()
    };
    Err(me.wait_for(given.function, work, remember))
}

fn store(me: &mut Acting, given: Arguments, made: Vec<(Llsd, Asset)>) -> Result<Stop, Stop> {
    me.throttle("making of materials", STORING)?;
    let (materials, assets): (Materials, Vec<_>) =
        made.into_iter().map(|(material, asset)| ((asset.id, Some(material)), asset)).unzip();
    let quotas = &me.region.simulator.quotas;
    quotas.upload(me.prim().owner, &assets).map_err(|refusal| Stop::Mistake(refusal.0))?;
    let work = move |services: &Services| services.assets.store_all(&assets).map(|()| materials);
    Ok(me.wait_for(given.function, work, remember))
}

fn remember(me: &mut Acting, materials: ServiceResult<Materials>) -> Result<(), Stop> {
    let Ok(materials) = materials else { return mistake("materials cannot be reached just now") };
    let Remembered(known) = me.shared();
    if known.len() > MAX_REMEMBERED {
        known.clear();
    }
    known.extend(materials);
    Err(Stop::Again(Duration::ZERO))
}
