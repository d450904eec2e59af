//! The double that the other tests use for ROBUST, given the recorded requests.

use super::capture::capture;
use super::grid::{self, ALDER, CEDAR, OLIVE, SESSION, TESS, ask};
use super::verdict::{ALL, Side, compare};
use crate::robust::double::Robust;
use region_format::{AgentId, RegionId};

fn replay(robust: &Robust, numbers: &[u8]) {
    for &number in numbers {
        compare(Side::Answered, number, &ask(robust, &capture(number).request), ALL);
    }
}

pub fn regions() {
    let robust = &grid::start();
    let add = |id: RegionId| robust.state().regions.insert(id.to_string(), grid::region(id));
    add(ALDER);
    add(CEDAR);
    replay(robust, &[2, 8, 4, 5, 6, 7, 9, 23, 62, 63, 64, 54, 8]);
    assert!(robust.state().tiles.keys().eq(&[[1001, 1001]]));
}

pub fn people() {
    let robust = &grid::start();
    let place =
        || robust.state().sessions.get(&SESSION.to_string()).map(|it| it["RegionID"].clone());
    replay(robust, &[14, 15, 16, 61, 65, 66, 69, 72, 17, 18, 1]);
    assert_eq!(place(), Some(ALDER.to_string()));
    replay(robust, &[51, 52]);
    assert_eq!(place(), None);

    replay(robust, &[26, 67, 73]);
    // These steps came between the recorded ones.
    let (hat, logout) = (super::avatars::hat, capture(51).request);
    ask(robust, &capture(26).request.replacing(hat(13), hat(30)));
    let logout = logout.replacing("255.99%2c+200%2c+22.03416", "50%2c+60%2c+22.033836");
    ask(robust, &logout.replacing(TESS, OLIVE).replacing(ALDER, CEDAR));
    let chosen = capture(73).request.replacing(AgentId::NIL, OLIVE);
    ask(robust, &chosen.replacing("PermNextOwner=0", "PermNextOwner=532480"));
    replay(robust, &[68, 70, 71]);
}

pub fn assets() {
    let robust = &grid::start();
    grid::stock_asset(robust, 20);
    for id in capture(87).request.outline().values("ArrayOfString.string") {
        robust.state().assets.insert(id.clone(), String::new());
    }
    replay(robust, &[3, 20, 84, 85, 87]);
    for number in [3, 84] {
        let id: String = capture(number).request.get("AssetBase.ID");
        assert!(robust.state().assets.contains_key(&id));
    }
}

pub fn inventories() {
    let robust = &grid::start();
    let root: String = capture(76).request.get("ID");
    let version = || robust.state().folders[&root]["Version"].clone();
    grid::stock(robust, &[19, 75, 77, 80]);
    replay(robust, &[19, 75, 76, 77, 80, 81, 82, 83]);
    assert_eq!(version(), "24");
    let (item, folder) = (capture(82).request, capture(83).request);
    assert_eq!(
        robust.state().items[&item.get::<String>("ID")]["AssetID"],
        item.get::<String>("AssetID")
    );
    assert_eq!(robust.state().folders[&folder.get::<String>("ID")]["Name"], "Test & folder");

    for number in [78, 79] {
        let robust = &grid::start();
        grid::stock(robust, &[19, 75, number]);
        replay(robust, &[number]);
    }
}
