//! The recorded grid's people, regions and inventories, put into the double for ROBUST.

use super::capture::{Message, capture};
use crate::robust::double::{Robust, Row};
use heartland::protocol::xml::Element;
use heartland::services::{Services, embedded, robust};
use heartland::settings::GridSettings;
use region_format::{AgentId, RegionId, SessionId};
use std::io::{BufReader, Write};
use std::net::TcpStream;
use std::path::Path;

pub const OLIVE: AgentId = AgentId::from_u128(0x11111111_aaaa_4aaa_8aaa_000000000001);
pub const TESS: AgentId = AgentId::from_u128(0x22222222_bbbb_4bbb_8bbb_000000000002);
pub const SESSION: SessionId = SessionId::from_u128(0xa81de82b_6e65_43ae_bd42_d40ea664b532);
pub const ALDER: RegionId = RegionId::from_u128(0xaaaaaaaa_1111_4111_8111_000000000001);
pub const BIRCH: RegionId = RegionId::from_u128(0xbbbbbbbb_2222_4222_8222_000000000002);
pub const CEDAR: RegionId = RegionId::from_u128(0xcccccccc_3333_4333_8333_000000000003);

/// The records at any depth of a recorded reply that have this field.
pub fn records(number: u8, having: &str) -> Vec<Row> {
    let (mut found, mut left) =
        (Vec::new(), vec![Element::parse(&capture(number).reply.body, 8).unwrap()]);
    while let Some(element) = left.pop() {
        if element.child(having).is_some() {
            found.push(element.children.into_iter().map(|it| (it.name, it.text)).collect());
        } else {
            left.extend(element.children);
        }
    }
    found
}

pub fn region(id: RegionId) -> Row {
    let mut all = [23, 63].into_iter().flat_map(|number| records(number, "locX"));
    all.find(|region| region["uuid"] == id.to_string()).unwrap()
}

/// With both accounts, and Tess just logged in. Inventories are empty, and no region is up.
pub fn start() -> Robust {
    let robust = Robust::start();
    robust.add_account_as(OLIVE, "Olive Owner");
    robust.add_account_as(TESS, "Tess Tester");
    let (session, mut state) = (robust.log_in(TESS), robust.state());
    let session = state.sessions.remove(&session.to_string()).unwrap();
    state.sessions.insert(SESSION.to_string(), session);
    (state.folders, state.items) = Default::default();
    drop(state);
    robust
}

/// Stores the folders and items that these replies hold.
pub fn stock(robust: &Robust, numbers: &[u8]) {
    let by_id = |record: Row| (record["ID"].clone(), record);
    for &number in numbers {
        robust.state().folders.extend(records(number, "ParentID").into_iter().map(by_id));
        robust.state().items.extend(records(number, "AssetID").into_iter().map(by_id));
        for listing in records(number, "FID") {
            let version = ("Version".into(), listing["VERSION"].clone());
            robust.state().folders.get_mut(&listing["FID"]).unwrap().extend([version]);
        }
    }
}

/// Gives the double the asset that this reply holds.
pub fn stock_asset(robust: &Robust, number: u8) {
    ask(robust, &capture(84).request.with_body(capture(number).reply.body));
}

pub fn ask(robust: &Robust, request: &Message) -> Message {
    let mut socket = TcpStream::connect(robust.url().trim_start_matches("http://")).unwrap();
    socket.write_all(&request.on_the_wire().concat()).unwrap();
    Message::read(&mut BufReader::new(socket)).expect("the double hung up")
}

/// Our services for the grid at this address.
pub fn join(url: &str, folder: &Path) -> Services {
    let settings = GridSettings::at(url.parse().unwrap());
    robust::open(&settings, folder, embedded::in_memory().unwrap(), robust::PATIENCE).unwrap()
}
