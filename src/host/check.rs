//! Finds what `serve` would refuse or warn of, without starting or changing anything.

use super::config::{Described, examine_regions, list_region_files, warn_of_unreachable};
use super::data_folder::DataFolder;
use super::wiring::check_size;
use crate::services::library::Library;
use crate::services::{embedded, robust};
use crate::settings::{Finding, Findings, Place, SettingsFile, interface_for};
use region_format::RegionStore;
use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, SocketAddrV4, TcpListener, UdpSocket};

/// It looks up host names, but calls no grid.
pub fn check(folder: &DataFolder) -> Findings {
    let mut findings = Findings::default();
    let root = Place::whole(folder.root());
    match folder.root().read_dir() {
        Ok(_) => examine(folder, &mut findings),
        Err(error) if error.kind() == ErrorKind::NotFound => findings
            .add(root.warning("there is no world here yet", "serve makes one; or correct --data")),
        Err(error) => {
            findings.add(root.error(error, "correct --data, or run as the folder's owner"))
        }
    }
    findings
}

fn examine(folder: &DataFolder, findings: &mut Findings) {
    let (path, dir) = (folder.settings_file(), folder.region_files());
    let file = SettingsFile::examine(&path, findings);
    let files = if dir.exists() { list_region_files(&dir, findings) } else { Vec::new() };
    let regions = examine_regions(&files, &file.settings, findings);
    warn_of_unreachable(&regions, &file.settings, findings);
    if !folder.is_locked() {
        try_ports(&file, &regions, findings);
    }
    findings.keep(open_library(folder, &file));
    if let Some(grid) = &file.settings.grid
        && let Err(error) = robust::roots(grid, folder.root())
    {
        let fix = "name a file of PEM certificates, by a path from the data folder";
        findings.add(file.place("grid.certificate_file").error(error, fix));
    }
    for (path, error) in embedded::unreadable(&folder.databases()) {
        let fix = "use the Heartland that wrote it, or restore it from a backup";
        findings.add(Place::whole(&path).error(error, fix));
    }
    for described in &regions {
        let stored = survey_content(folder, described, findings);
        findings.keep(stored);
    }
}

fn try_ports(file: &SettingsFile, regions: &[Described], findings: &mut Findings) {
    let settings = &file.settings;
    let public = SocketAddrV4::new(interface_for(settings.public_address.ip), settings.port);
    let admin = SocketAddrV4::new(Ipv4Addr::LOCALHOST, settings.admin_port);
    // A flag may choose another port, and what holds one now may be about to stop.
    let warning = |place: Place, key, at: SocketAddrV4, error: io::Error| {
        let fix = format!("stop what uses the port, or choose another {key}");
        place.warning(format!("cannot listen on {at}: {error}"), fix)
    };
    for (key, at) in [("port", public), ("admin_port", admin)] {
        findings.keep(TcpListener::bind(at).map_err(|it| warning(file.place(key), key, at, it)));
    }
    for described in regions {
        let at = described.region.bind;
        findings.keep(UdpSocket::bind(at).map_err(|error| match error.kind() {
            ErrorKind::AddrNotAvailable => described.place("InternalAddress").error(
                format!("{} is not an address of this machine", at.ip()),
                "write InternalAddress = 0.0.0.0",
            ),
            _ => warning(described.place("InternalPort"), "InternalPort", at, error),
        }));
    }
}

fn open_library(folder: &DataFolder, file: &SettingsFile) -> Result<(), Finding> {
    let Some(path) = &file.settings.default_library else { return Ok(()) };
    let open = || {
        let (scratch, path) = (embedded::in_memory()?, folder.root().join(path));
        Library::open(&file.settings.library_name, Some(&path), &*scratch.assets)
    };
    open().map(drop).map_err(|error| {
        let fix = "name a sound Libraries.xml by a path from the data folder, or remove the line";
        file.place("default_library").error(error, fix)
    })
}

fn survey_content(
    folder: &DataFolder,
    described: &Described,
    findings: &mut Findings,
) -> Result<(), Finding> {
    let (region, dir) = (&described.region, folder.region_dir(described.region.id));
    if !dir.exists() {
        return Ok(());
    }
    let (place, name) = (Place::whole(&dir), &region.name);
    let recovery = RegionStore::open(&dir).and_then(|store| store.survey()).map_err(|error| {
        let fix = "use the Heartland that wrote it, or restore the folder from a backup";
        place.error(format!("region {name:?} cannot be read: {error}"), fix)
    })?;
    for fault in &recovery.faults {
        let fix = "serve keeps the file aside, and rebuilds the region from what it can read";
        findings.add(place.warning(format!("region {name:?}: {fault}"), fix));
    }
    let Some(snapshot) = recovery.snapshot else { return Ok(()) };
    check_size(snapshot.summary().size, region).map_err(|error| {
        let text = format!("region {name:?}: {error}");
        let (message, fix) = text.rsplit_once("; ").unwrap_or((&text, "put the size back"));
        described.place("SizeX").error(message, fix)
    })
}
