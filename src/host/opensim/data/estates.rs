//! Estates, their lists, and which regions they have.

use super::people::People;
use super::prims::ELSEWHERE;
use super::regions::Region;
use super::report::Report;
use super::row::Row;
use super::source::{Source, Store, Table, Unwanted};
use crate::services::embedded::Founding;
use anyhow::{Result, ensure};
use region_format::{Estate, EstateFlags, RegionId};
use std::collections::{BTreeMap, HashMap};
use uuid::Uuid;

const MAP: Table = Store::ESTATES.table("estate_map", "regionid");
const SETTINGS: Table = Store::ESTATES.table("estate_settings", "estateid");
const UNUSED: Unwanted = Unwanted("their estate has none of these regions");

/// Each list's table, and how a member joins it.
type List = (&'static str, fn(&mut Estate, Uuid) -> bool);
const LISTS: [List; 4] = [
    ("estate_managers", |estate, id| estate.managers.insert(id.into())),
    ("estate_users", |estate, id| estate.allowed.insert(id.into())),
    ("estate_groups", |estate, id| estate.allowed_groups.insert(id.into())),
    ("estateban", |estate, id| estate.banned.insert(id.into())),
];

/// Switches that Heartland lacks, each with its value when it has no effect.
const UNKEPT: [(&str, bool); 8] = [
    ("DenyAnonymous", false),
    ("DenyMinors", false),
    ("ResetHomeOnTeleport", false),
    ("EstateSkipScripts", false),
    ("FixedSun", false),
    ("AllowLandmark", true),
    ("AllowParcelChanges", true),
    ("AllowSetHome", true),
];

/// `people` is `None` on a grid, whose accounts are not known here.
pub fn carry(
    source: &mut Source,
    world: &Founding,
    regions: &[Region],
    people: Option<&People>,
) -> Result<()> {
    let module = source.installation.value(Store::ESTATES.0, "LocalServiceModule");
    let (mut of_region, mut estates) = Default::default();
    if module.is_some_and(|module| module.text.contains("Remote")) {
        source.report.warnings.add("the grid keeps the estates, and they are not carried over");
    } else {
        (of_region, estates) = read(source, regions)?;
    }
    let report = &mut source.report;
    report.carry("estates", estates.len());

    // Not one of the others, whose managers and bans would then hold for these regions too.
    let spare = (101..).find(|id| !estates.contains_key(id)).unwrap_or_default();
    for config in regions.iter().map(|region| region.config) {
        if !of_region.get(&config.id).is_some_and(|id| estates.contains_key(id)) {
            let new = || Estate { id: spare, name: "My Estate".into(), ..Estate::default() };
            estates.entry(spare).or_insert_with(new);
            of_region.insert(config.id, spare);
            let warning = "it has no estate, and gets a new one that is open to all";
            report.warnings.add(format_args!("region {:?}: {warning}", config.name));
        }
    }

    for estate in estates.values_mut() {
        if let Some(people) = people
            && !estate.owner.is_some_and(|owner| people.has(owner))
        {
            estate.owner = people.oldest().map(|account| account.id);
            let heir = people.oldest().map_or("the first account".into(), |it| it.name.to_string());
            let warning = format!("no account owns it, so it goes to {heir}");
            report.warnings.add(format_args!("estate {:?}: {warning}", estate.name));
        }
        let own = regions.iter().filter(|it| of_region.get(&it.config.id) == Some(&estate.id));
        let own: Vec<_> = own.collect();
        choose_covenant(estate, &own, report);
    }
    Ok(world.set_estates(estates.values(), &of_region)?)
}

fn read(
    source: &mut Source,
    regions: &[Region],
) -> Result<(HashMap<RegionId, u32>, BTreeMap<u32, Estate>)> {
    let (mut of_region, mut estates) = (HashMap::new(), BTreeMap::new());
    source.each(MAP, |row, _| {
        let region: RegionId = row.id("regionid")?;
        ensure!(regions.iter().any(|it| it.config.id == region), ELSEWHERE);
        of_region.insert(region, row.get::<u32>("estateid"));
        Ok(())
    })?;
    source.each(SETTINGS, |row, report| {
        let estate = estate(row);
        ensure!(of_region.values().any(|id| *id == estate.id), UNUSED);
        for (switch, usual) in UNKEPT {
            if row.or(&switch.to_lowercase(), usual) != usual {
                let warning = format!("{switch} is {}, and Heartland has no such switch", !usual);
                report.warnings.add(format_args!("estate {:?}: {warning}", estate.name));
            }
        }
        estates.insert(estate.id, estate);
        Ok(())
    })?;
    for (table, add) in LISTS {
        source.each(Store::ESTATES.table(table, "uuid|banneduuid"), |row, _| {
            let estate = estates.get_mut(&row.get::<u32>("estateid")).ok_or(UNUSED)?;
            add(estate, row.id("uuid|banneduuid")?);
            Ok(())
        })?;
    }
    Ok((of_region, estates))
}

fn estate(row: &Row) -> Estate {
    let mut flags = EstateFlags::empty();
    flags.set(EstateFlags::PUBLIC, row.get("publicaccess"));
    flags.set(EstateFlags::DIRECT_TELEPORT, row.or("allowdirectteleport", true));
    // OpenSimulator keeps the opposite in this old column.
    flags.set(EstateFlags::PARCELS_LIMIT_ACCESS, !row.get::<bool>("taxfree"));
    flags.set(EstateFlags::PARCELS_SET_ENVIRONMENT, row.get("allowenviromentoverride"));
    Estate {
        id: row.get("estateid"),
        name: row.get("estatename"),
        owner: row.get::<region_format::AgentId>("estateowner").non_nil(),
        flags,
        ..Estate::default()
    }
}

/// The newest of its regions'.
fn choose_covenant(estate: &mut Estate, regions: &[&Region], report: &mut Report) {
    let having = || regions.iter().filter(|region| !region.covenant.1.is_nil());
    let newest = having().map(|region| region.covenant).max();
    (estate.covenant_changed, estate.covenant) = newest.unwrap_or_default();
    for Region { config, covenant: (_, own), .. } in having() {
        if *own != estate.covenant {
            let warning = format!("its covenant, {own}, gives way to its estate's newest");
            report.warnings.add(format_args!("region {:?}: {warning}", config.name));
        }
    }
}
