//! Writes the region file and the towns of a scenario, for a server on this machine.

use crate::scenario::{MAX_BOTS, Region, Scenario};
use crate::town::Town;
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::Path;
use uuid::Uuid;

const DEFAULT_LOCATION: [u32; 2] = [1000, 1000];
/// Room for what the bots build.
const SPARE_PRIMS: usize = 45_000;

/// Makes `Regions/Regions.ini` and, for each region with prims, `towns/NAME.oar`. A folder that
/// has these very regions is left as it is. Without `first_port`, regions take any free port.
pub fn write(scenario: &Scenario, folder: &Path, first_port: Option<u16>) -> Result<()> {
    let regions: Vec<_> = scenario.each_region().collect();
    let (mut text, mut towns) = (String::new(), Vec::new());
    for (number, region) in (0_u16..).zip(&regions) {
        let Region { name, size, prims, endless_scripts, location } = region;
        let is_plain = |letter: char| letter.is_alphanumeric() || " -_".contains(letter);
        ensure!(
            !name.is_empty() && name.trim() == name && name.chars().all(is_plain),
            "to make the region {name:?}, name it with letters, digits, spaces, - and _"
        );
        ensure!(location.is_some() || regions.len() == 1, "the region {name:?} needs a location");
        let port = first_port.map_or(Some(0), |first| first.checked_add(number));
        ensure!(endless_scripts <= prims, "the region {name:?} has more scripts than prims");
        let seed = scenario.seed + u64::from(number);
        let town = Town { size: *size, prims: *prims, endless_scripts: *endless_scripts, seed };
        text += &section(region, &town, port.context("the ports would go past 65535")?);
        towns.extend((*prims > 0).then(|| (folder.join(format!("towns/{name}.oar")), town)));
    }

    let file = folder.join("Regions/Regions.ini");
    if file.exists() {
        let is_same = fs::read(&file).is_ok_and(|present| present == text.as_bytes());
        ensure!(is_same, "{} has other regions than this scenario", file.display());
        return Ok(());
    }
    for inner in ["towns", "Regions"].map(|name| folder.join(name)) {
        fs::create_dir_all(&inner).with_context(|| format!("cannot make {}", inner.display()))?;
    }
    towns.iter().try_for_each(|(path, town)| town.save(path))?;
    // Last, since it says that the rest is there.
    fs::write(&file, text).with_context(|| format!("cannot write {}", file.display()))
}

fn section(
    region: &Region,
    Town { size, prims, endless_scripts, seed }: &Town,
    port: u16,
) -> String {
    let (name, side) = (&region.name, size.metres());
    let id = Uuid::new_v5(&Uuid::NAMESPACE_OID, name.as_bytes());
    let ([x, y], max_prims) = (region.location.unwrap_or(DEFAULT_LOCATION), prims + SPARE_PRIMS);
    format!(
        "; {prims} prims, {endless_scripts} scripts, seed {seed}\n[{name}]\nRegionUUID = {id}\nLocation = {x},{y}\n\
         SizeX = {side}\nSizeY = {side}\nInternalAddress = 127.0.0.1\nInternalPort = {port}\n\
         ExternalHostName = 127.0.0.1\nMaxAgents = {MAX_BOTS}\nMaxPrims = {max_prims}\n\n"
    )
}
