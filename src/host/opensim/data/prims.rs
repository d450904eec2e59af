//! Prims, their shapes and their inventories, gathered into linksets.

use super::report::Report;
use super::row::{Packed, Row, Value};
use super::source::{Source, Store, Table, Unwanted};
use anyhow::{Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use glam::Vec3;
use quick_xml::escape::escape;
use region_format::*;
use std::collections::HashMap;

const PRIMS: Table = Store::REGIONS.table("prims", "uuid");
const SHAPES: Table = Store::REGIONS.table("primshapes", "uuid");
const ITEMS: Table = Store::REGIONS.table("primitems", "itemid");

pub const ELSEWHERE: Unwanted = Unwanted("their region is in no region file");
const NO_PRIM: Unwanted = Unwanted("their prim is not carried over");
/// OpenSimulator stores a prim's sound only if it loops.
const LOOPING: u8 = 1;
/// Vehicles and dynamic attributes nest a few levels.
const MAX_XML_DEPTH: usize = 48;

struct Stored {
    prim: Prim,
    region: RegionId,
    root: PrimId,
    /// Its link number, which SQLite does not hold, and its place in the table.
    order: (i32, usize),
    has_shape: bool,
    of_linkset: Vec<UnknownElement>,
}

/// Each table is read once, whatever the number of regions: SQLite has no index by region.
pub fn read(
    source: &mut Source,
    is_wanted: impl Fn(RegionId) -> bool,
) -> Result<Vec<(RegionId, Object)>> {
    let (mut all, mut places) = (Vec::<Stored>::new(), HashMap::<PrimId, usize>::new());
    source.each(PRIMS, |row, report| {
        let region = row.id("regionuuid")?;
        ensure!(is_wanted(region), ELSEWHERE);
        let (id, root) = (row.id("uuid")?, row.id("scenegroupid")?);
        ensure!(!places.contains_key(&id), "another prim has its id");
        let position = row.vector(if id == root { "groupposition" } else { "position" });
        let prim = Prim { id, position, ..prim(row, report) };
        let (order, of_linkset) = ((row.get("linknumber"), all.len()), of_linkset(row));
        places.insert(id, all.len());
        all.push(Stored { prim, region, root, order, has_shape: false, of_linkset });
        Ok(())
    })?;
    source.each(SHAPES, |row, _| {
        let stored = &mut all[*places.get(&row.id("uuid")?).ok_or(NO_PRIM)?];
        stored.has_shape = true;
        give_shape(&mut stored.prim, row);
        Ok(())
    })?;
    let items = source.each(ITEMS, |row, _| {
        let prim = &mut all[*places.get(&row.id("primid")?).ok_or(NO_PRIM)?].prim;
        prim.inventory.push(item(row)?);
        // Viewers take a serial of zero for an empty prim.
        prim.inventory_serial = 1;
        Ok(())
    })?;
    source.report.carry("items in prims", items);
    Ok(link(all, &mut source.report))
}

/// A prim, its shape and an item from one row of named columns, with no database: for the fuzzer.
pub fn decode(fields: &[(&str, &[u8])]) -> Object {
    let columns = fields.iter().map(|(name, _)| name).collect();
    let values = fields.iter().map(|(_, value)| Value::Text(value.to_vec()));
    let row = Row::new(&columns, values.collect());
    let mut prim = prim(&row, &mut Report::default());
    give_shape(&mut prim, &row);
    prim.inventory.extend(item(&row));
    let mut object = Object::new(prim);
    object.unknown = of_linkset(&row);
    object
}

fn link(mut all: Vec<Stored>, report: &mut Report) -> Vec<(RegionId, Object)> {
    for Stored { prim, .. } in all.iter().filter(|it| !it.has_shape) {
        report.warnings.add(format_args!("prims \"{}\": it has no shape, and is a box", prim.id));
    }
    all.sort_by_key(|it| (it.root, it.prim.id != it.root, it.order));
    let (mut objects, mut all) = (Vec::new(), all.into_iter().peekable());
    while let Some(Stored { mut prim, region, root, of_linkset, .. }) = all.next() {
        if prim.id != root {
            let id = prim.id;
            report.skipped.add(format_args!("prims \"{id}\": its root prim, {root}, is missing"));
            continue;
        }
        trim(&mut prim);
        let children = std::iter::from_fn(|| all.next_if(|it| it.root == root));
        let mut object = Object::linked(prim, children.map(|it| it.prim).collect());
        object.unknown = of_linkset;
        objects.push((region, object));
    }
    objects
}

/// What OpenSimulator does to a root prim that it loads.
fn trim(root: &mut Prim) {
    root.flags.remove(PrimFlags::CREATE_SELECTED);
    let Permissions { base, owner, group, everyone, next_owner } = &mut root.permissions;
    for mask in [base, owner, everyone] {
        *mask &= PermissionMask::FULL | PermissionMask::EXPORT;
    }
    for mask in [group, next_owner] {
        *mask &= PermissionMask::FULL;
    }
}

/// The defaults are those that OpenSimulator's migrations give the columns that they add.
fn prim(row: &Row, report: &mut Report) -> Prim {
    let (creator, creator_data) = row.creator("creatorid");
    let (looped, usual): (AssetId, _) = (row.get("loopedsound"), PrimPhysics::default());
    Prim {
        name: row.get("name"),
        description: row.get("description"),
        creator,
        creator_data,
        owner: row.get("ownerid"),
        last_owner: row.get("lastownerid"),
        rezzer: row.get("rezzerid"),
        group: row.get("groupid"),
        creation_date: row.get("creationdate"),
        permissions: Permissions {
            base: row.get("basemask"),
            owner: row.get("ownermask"),
            group: row.get("groupmask"),
            everyone: row.get("everyonemask"),
            next_owner: row.get("nextownermask"),
        },
        flags: PrimFlags::from_bits_retain(row.get("objectflags")),
        rotation: row.rotation("rotation"),
        velocity: row.vector("velocity"),
        angular_velocity: row.vector("angularvelocity"),
        texture_animation: row.get::<Packed>("textureanimation").0,
        particles: row.get::<Packed>("particlesystem").0,
        media_url: row.get("mediaurl"),
        material: row.or("material", Prim::MATERIAL_WOOD),
        click_action: row.get("clickaction"),
        physics_shape_type: match row.get::<u8>("physicsshapetype") {
            1 => PhysicsShapeType::None,
            2 => PhysicsShapeType::Convex,
            _ => PhysicsShapeType::Prim,
        },
        hover_text: boxed(HoverText {
            text: row.get("text"),
            color: ["colorr", "colorg", "colorb", "colora"].map(|level| row.get(level)),
        }),
        sound: boxed(PrimSound {
            asset: looped,
            gain: row.get("loopedsoundgain"),
            flags: if looped.is_nil() { 0 } else { LOOPING },
            collision_asset: row.get("collisionsound"),
            collision_volume: row.get("collisionsoundvolume"),
            ..PrimSound::default()
        }),
        sit_target: boxed(SitTarget {
            position: row.vector("sittargetoffset"),
            rotation: Some(row.rotation("sittargetorient"))
                .filter(|turn| turn.length_squared() > 0.0)
                .unwrap_or_default(),
            stand_offset: row.vector("standtarget"),
            camera_eye_offset: row.vector("cameraeyeoffset"),
            camera_at_offset: row.vector("cameraatoffset"),
            active_range: row.get("sitactrange"),
        }),
        sale: boxed(Sale {
            kind: row.get("saletype"),
            price: row.get("saleprice"),
            pay_prices: ["payprice", "paybutton1", "paybutton2", "paybutton3", "paybutton4"]
                .map(|price| row.get(price)),
            ..Sale::default()
        }),
        physics: boxed(PrimPhysics {
            density: row.or("density", usual.density),
            friction: row.or("friction", usual.friction),
            restitution: row.or("restitution", usual.restitution),
            gravity_multiplier: row.or("gravitymodifier", usual.gravity_multiplier),
            acceleration: row.vector("acceleration"),
            volume_detect: row.get("volumedetect"),
            rotation_axis_locks: row.get("rotationaxislocks"),
            ..usual
        }),
        extras: boxed(PrimExtras {
            sit_name: row.get("sitname"),
            touch_name: row.get("touchname"),
            allowed_drop: row.get("alloweddrop"),
            pass_touches: row.get("passtouches"),
            pass_collisions: row.get("passcollisions"),
            script_access_pin: row.get("scriptaccesspin"),
            attached_position: row.vector("attachedpos"),
            animations: row.get("sopanims"),
            unknown: of_part(row, report),
            ..PrimExtras::default()
        }),
        ..Prim::default()
    }
}

fn boxed<T: Default + PartialEq>(group: T) -> Option<Box<T>> {
    (group != T::default()).then(|| Box::new(group))
}

fn element(name: &str, content: &str) -> UnknownElement {
    UnknownElement { name: name.into(), xml: format!("<{name}>{content}</{name}>").into() }
}

/// What Heartland does not interpret, as an archive would hold it, so that an export has it.
fn of_part(row: &Row, report: &mut Report) -> Vec<UnknownElement> {
    let text = |column| Some(row.get::<String>(column)).filter(|text| !text.trim().is_empty());
    let whole =
        |name: &str, column| Some(UnknownElement { name: name.into(), xml: text(column)?.into() });
    let kept = [
        text("dynattrs").map(|llsd| element("DynAttrs", &llsd)),
        whole("Vehicle", "vehicle"),
        whole("PhysicsInertia", "physinertia"),
    ];
    // One that is not XML would spoil every archive that the prim goes into.
    let checked = |UnknownElement { name, xml }| {
        let (id, xml) = (row.get::<String>("uuid"), sole_element(&xml, &name).map(Into::into));
        if xml.is_none() {
            report.warnings.add(format_args!("prims {id:?}: its {name} is not XML"));
        }
        Some(UnknownElement { name, xml: xml? })
    };
    kept.into_iter().flatten().filter_map(checked).collect()
}

/// A document's root, if it has this name, without what may only stand around a root.
fn sole_element<'a>(document: &'a str, name: &str) -> Option<&'a str> {
    // The strict parser recurses, so the lenient one first sees to the depth.
    crate::protocol::xml::Element::parse(document.as_bytes(), MAX_XML_DEPTH).ok()?;
    let parsed = roxmltree::Document::parse(document).ok()?;
    document.get(Some(parsed.root_element()).filter(|root| root.has_tag_name(name))?.range())
}

fn of_linkset(row: &Row) -> Vec<UnknownElement> {
    let contents = [
        ("KeyframeMotion", BASE64_STANDARD.encode(row.get::<Vec<u8>>("keyframemotion"))),
        ("StartStr", escape(row.get::<String>("startstr")).into_owned()),
        ("lnkstdt", BASE64_STANDARD.encode(row.get::<Vec<u8>>("lnkstbindata"))),
    ];
    let held = contents.iter().filter(|(_, content)| !content.is_empty());
    held.map(|(name, content)| element(name, content)).collect()
}

fn give_shape(prim: &mut Prim, row: &Row) {
    let usual = PrimShape::BOX;
    prim.scale = Some(row.vector("scale")).filter(|it| *it != Vec3::ZERO).unwrap_or(prim.scale);
    prim.shape = PrimShape {
        pcode: row.or("pcode", usual.pcode),
        state: row.get("state"),
        path_curve: row.or("pathcurve", usual.path_curve),
        profile_curve: row.or("profilecurve", usual.profile_curve),
        path_begin: row.get("pathbegin"),
        path_end: row.get("pathend"),
        path_scale_x: row.or("pathscalex", usual.path_scale_x),
        path_scale_y: row.or("pathscaley", usual.path_scale_y),
        path_shear_x: row.get("pathshearx"),
        path_shear_y: row.get("pathsheary"),
        path_twist: row.get("pathtwist"),
        path_twist_begin: row.get("pathtwistbegin"),
        path_radius_offset: row.get("pathradiusoffset"),
        path_taper_x: row.get("pathtaperx"),
        path_taper_y: row.get("pathtapery"),
        path_revolutions: row.get("pathrevolutions"),
        path_skew: row.get("pathskew"),
        profile_begin: row.get("profilebegin"),
        profile_end: row.get("profileend"),
        profile_hollow: row.get("profilehollow"),
    };
    if let Some(entry) = row.optional::<Vec<u8>>("texture").filter(|entry| !entry.is_empty()) {
        prim.texture_entry = entry;
    }
    prim.extra_params = row.get("extraparams");
    prim.extras = boxed(PrimExtras {
        last_attach_point: row.get("lastattachpoint"),
        face_media: row.get("media"),
        material_overrides: row.get("matovrd"),
        ..*prim.extras.take().unwrap_or_default()
    });
}

fn item(row: &Row) -> Result<TaskItem> {
    let (creator, creator_data) = row.creator("creatorid");
    Ok(TaskItem {
        id: row.id("itemid")?,
        asset: row.get("assetid"),
        asset_type: AssetType(row.get("assettype")),
        inventory_type: InventoryType(row.get("invtype")),
        name: row.get("name"),
        description: row.get("description"),
        creator,
        creator_data,
        owner: row.get("ownerid"),
        last_owner: row.get("lastownerid"),
        group: row.get("groupid"),
        permissions: Permissions {
            base: row.get("basepermissions"),
            owner: row.get("currentpermissions"),
            group: row.get("grouppermissions"),
            everyone: row.get("everyonepermissions"),
            next_owner: row.get("nextpermissions"),
        },
        flags: row.get("flags"),
        creation_date: row.get("creationdate"),
        ..TaskItem::default()
    })
}
