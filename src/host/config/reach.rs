//! Warns of regions that would start, but that visitors could not reach.

use super::Described;
use crate::settings::{Findings, Settings};

/// ROBUST keeps the rows up to this one for Hypergrid links.
const LAST_RESERVED_ROW: u32 = 16;

pub fn warn_of_unreachable(regions: &[Described], settings: &Settings, findings: &mut Findings) {
    regions.iter().for_each(|described| examine(described, settings, findings));
}

fn examine(described: &Described, settings: &Settings, findings: &mut Findings) {
    let (region, public) = (&described.region, settings.public_address.ip);
    let mut warn = |key, message: &str, fix: &str| {
        let message = format!("region {:?} {message}", region.name);
        findings.add(described.place(key).warning(message, fix));
    };
    if settings.grid.is_some() && region.location()[1] <= LAST_RESERVED_ROW {
        let fix = format!("give it a Location with Y above {LAST_RESERVED_ROW}");
        warn("Location", "lies where a grid takes no region", &fix);
    }
    if public.is_loopback() {
        if !region.external_host.is_loopback() {
            let fix = "to let others in, set public_address in heartland.toml";
            warn("ExternalHostName", "has a public address, but logins are on loopback", fix);
        }
    } else if region.external_host.is_loopback() || region.bind.ip().is_loopback() {
        let is_external = region.external_host.is_loopback();
        let key = if is_external { "ExternalHostName" } else { "InternalAddress" };
        let message = format!("cannot be reached by other machines: its {key} is loopback");
        warn(key, &message, "remove the line, and it follows public_address");
    } else if region.external_host.is_private() && !public.is_private() {
        let message = "cannot be reached from outside: its ExternalHostName is a LAN address";
        warn("ExternalHostName", message, "remove the line; the LAN is still given that address");
    } else if region.bind.port() == 0 && !public.is_private() {
        let message = "takes another UDP port at each start, which no firewall can follow";
        warn("InternalPort", message, "give it a fixed InternalPort");
    }
}
