//! Targets for what other simulators and ROBUST send.

use super::{fields, parts, text};
use heartland::net::Network;
use heartland::net::http::{Handler, Request, Responder, Response};
use heartland::services::remote::{self, Kind, Received};
use heartland::services::{FolderType, RegionInfo, ServiceResult, Services, embedded, robust};
use heartland::settings::GridSettings;
use parking_lot::Mutex;
use region_format::{AgentId, RegionHandle, RegionId, RegionSize};
use std::collections::VecDeque;
use std::net::{Ipv4Addr, SocketAddrV4};
use std::sync::{Arc, LazyLock};
use uuid::Uuid;

pub fn region() -> RegionInfo {
    RegionInfo {
        id: RegionId::from_u128(1),
        name: "Alpha".into(),
        handle: RegionHandle::from_metres(256_000, 256_000),
        size: RegionSize::STANDARD,
        udp: SocketAddrV4::new(Ipv4Addr::LOCALHOST, 9000),
        server_uri: "http://127.0.0.1:9000/".into(),
    }
}

/// A call's method, path, query and body, and a reply to it.
pub fn peers(input: &[u8]) -> bool {
    let [method, path, query, body, reply] = fields(input);
    let Ok((_, call)) = remote::decode(&text(method), &text(path), &text(query), body) else {
        return false;
    };
    // What came is passed on when the person travels further.
    remote::encode(&region(), &region(), &call);
    _ = Kind::of(&call).read(&Received { status: 200, body: reply.into(), reason: None });
    true
}

/// Gives these replies in turn, whatever is asked, and then 404.
#[derive(Default)]
struct Replies(Mutex<VecDeque<Vec<u8>>>);

impl Handler for Replies {
    fn handle(&self, _: Request, responder: Responder) {
        let reply = self.0.lock().pop_front().map(|body| Response::new(200).body(body));
        responder.respond(reply.unwrap_or(Response::new(404)));
    }
}

const ID: Uuid = Uuid::from_u128(1);
const ANN: AgentId = AgentId(ID);

pub const QUESTIONS: [fn(&Services) -> ServiceResult<()>; 27] = [
    |it| it.accounts.by_id(ANN).map(drop),
    |it| it.accounts.search("Ann", 0, 10).map(drop),
    |it| it.assets.get(ID.into()).map(drop),
    |it| it.avatars.appearance(ANN).map(drop),
    |it| it.avatars.wearables(ANN).map(drop),
    |it| it.avatars.attachments(ANN).map(drop),
    |it| it.friends.of(ANN).map(drop),
    |it| it.friends.offers_to(ANN).map(drop),
    |it| it.grid.by_id(ID.into()).map(drop),
    |it| it.grid.in_area((0, 0), (u32::MAX / 2, u32::MAX / 2)).map(drop),
    |it| it.grid.features().map(drop),
    |it| it.grid_users.get(ANN).map(drop),
    |it| it.groups.get(ID.into()).map(drop),
    |it| it.groups.find("A", true, 0, 10).map(drop),
    |it| it.groups.memberships(ANN).map(drop),
    |it| it.inventory.skeleton(ANN).map(drop),
    |it| it.inventory.contents(ANN, ID.into()).map(drop),
    |it| it.inventory.item(ANN, ID.into()).map(drop),
    |it| it.inventory.system_folder(ANN, FolderType::ROOT).map(drop),
    |it| it.mutes.of(ANN).map(drop),
    |it| it.offline_messages.waiting(ANN).map(drop),
    |it| it.preferences.get(ANN).map(drop),
    |it| it.presence.by_session(ID.into()).map(drop),
    |it| it.presence.regions_of(&[ANN]).map(drop),
    |it| it.profiles.get(ANN).map(drop),
    |it| it.profiles.notes(ANN, ANN).map(drop),
    |it| it.profiles.picks(ANN).map(drop),
];

/// A question's number, then the replies to the requests that it leads to.
pub fn robust(input: &[u8]) -> bool {
    static GRID: LazyLock<(Network, Arc<Replies>, GridSettings, Services)> = LazyLock::new(|| {
        let (network, replies) = (Network::start().unwrap(), Arc::<Replies>::default());
        let address = network.listen_http(([127, 0, 0, 1], 0).into(), replies.clone()).unwrap();
        let mut settings = GridSettings::at(format!("http://{address}").parse().unwrap());
        settings.login_url = Some(settings.private_url.clone());
        (network, replies, settings, embedded::in_memory().unwrap())
    });
    let Some((&question, input)) = input.split_first() else { return false };
    let ((_, replies, settings, local), folder) = (&*GRID, tempfile::tempdir().unwrap());
    *replies.0.lock() = parts(input).into_iter().map(<[u8]>::to_vec).collect();
    // Anew each time, because they remember answers.
    let services = robust::open(settings, folder.path(), local.clone(), robust::PATIENCE).unwrap();
    QUESTIONS[usize::from(question) % QUESTIONS.len()](&services).is_ok()
}
