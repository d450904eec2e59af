//! What a person asks of a region, each timed until its effect comes back.

use super::caps::MAX_ERRORS_IN_A_ROW;
use super::{Failure, Reply, Request, Viewer};
use crate::Random;
use crate::measure::{Action, Fix};
use glam::{Quat, Vec3};
use heartland::protocol::llsd::{Llsd, llsd_map};
use heartland::protocol::messages::*;
use heartland::protocol::{DecodeError, Message, MessageId};
use heartland::scene::locomotion::ControlFlags;
use rand::RngExt;
use rand::seq::IndexedRandom;
use region_format::{Prim, PrimShape, RegionHandle};
use std::time::{Duration, Instant};

const MAX_WAIT: Duration = Duration::from_secs(60);
const FOLDERS_IN_A_FETCH: usize = 8;
const CHAT_NORMAL: u8 = 1;
const RIGHT_HAND: u8 = 6;
const TO_TRASH: u8 = 6;
/// A new position for the whole linkset.
const MOVE_LINKSET: u8 = 1 | 8;

pub struct Awaited {
    pub action: Action,
    pub since: Instant,
    /// The last that came meanwhile, which is how a server refuses.
    alert: Option<String>,
}

pub struct Fetch {
    request: Request,
    is_asking: bool,
    errors: u32,
}

impl Fetch {
    pub fn next_request(&mut self) -> Option<Request> {
        (!std::mem::replace(&mut self.is_asking, true)).then(|| self.request.clone())
    }
}

impl Viewer {
    /// It waits for an answer, or to arrive somewhere.
    pub fn is_busy(&self) -> bool {
        self.awaited.is_some() || self.is_in_transit()
    }

    pub fn say(&mut self, now: Instant, message: String) {
        let chat_data = chat_from_viewer::ChatData { message, r#type: CHAT_NORMAL, channel: 0 };
        self.send(&ChatFromViewer { agent_data: self.agent_data(), chat_data });
        self.expect(now, Action::Chat);
    }

    pub fn teleport(&mut self, now: Instant, region_handle: RegionHandle, position: Vec3) {
        let info = teleport_location_request::Info { region_handle, position, look_at: Vec3::X };
        self.send(&TeleportLocationRequest { agent_data: self.agent_data(), info });
        self.expect(now, Action::Teleport);
    }

    /// Makes a box, which the calls below act on. They do nothing if it never came.
    pub fn build(&mut self, now: Instant, position: Vec3, scale: Vec3) {
        let (AgentData { agent_id, session_id }, shape) = (self.agent_data(), PrimShape::BOX);
        self.send(&ObjectAdd {
            agent_data: object_add::AgentData { agent_id, session_id, ..Default::default() },
            object_data: object_add::ObjectData {
                p_code: shape.pcode,
                material: Prim::MATERIAL_WOOD,
                path_curve: shape.path_curve,
                profile_curve: shape.profile_curve,
                path_scale_x: shape.path_scale_x,
                path_scale_y: shape.path_scale_y,
                bypass_raycast: 1,
                ray_start: self.position(now),
                ray_end: position,
                scale,
                ..Default::default()
            },
        });
        (self.scene().building, self.scene().built) = (Some(scale), None);
        self.expect(now, Action::Build);
    }

    pub fn lift_box(&mut self) {
        let Some(built) = self.scene().built else { return };
        let data = (built.position + Vec3::Z).to_array().map(f32::to_le_bytes).concat();
        let (object_local_id, r#type) = (built.local_id, MOVE_LINKSET);
        let object_data =
            vec![multiple_object_update::ObjectData { object_local_id, r#type, data }];
        self.send(&MultipleObjectUpdate { agent_data: self.agent_data(), object_data });
    }

    pub fn delete_box(&mut self, now: Instant) {
        let Some(built) = self.scene().built else { return };
        let agent_block = de_rez_object::AgentBlock {
            destination: TO_TRASH,
            transaction_id: built.id.0,
            packet_count: 1,
            ..Default::default()
        };
        let object_data = vec![de_rez_object::ObjectData { object_local_id: built.local_id }];
        self.send(&DeRezObject { agent_data: self.agent_data(), agent_block, object_data });
        self.expect(now, Action::Delete);
    }

    pub fn sit_on_box(&mut self, now: Instant) {
        let Some(built) = self.scene().built else { return };
        let target_object =
            agent_request_sit::TargetObject { target_id: built.id, offset: Vec3::ZERO };
        self.send(&AgentRequestSit { agent_data: self.agent_data(), target_object });
        self.expect(now, Action::Sit);
    }

    pub fn stand_up(&mut self, now: Instant) {
        if self.scene().seated {
            self.keys = ControlFlags::STAND_UP;
            self.expect(now, Action::Stand);
        }
    }

    pub fn wear_box(&mut self, now: Instant) {
        let Some(built) = self.scene().built else { return };
        let AgentData { agent_id, session_id } = self.agent_data();
        let (object_local_id, rotation) = (built.local_id, Quat::IDENTITY);
        self.send(&ObjectAttach {
            agent_data: object_attach::AgentData {
                agent_id,
                session_id,
                attachment_point: RIGHT_HAND,
            },
            object_data: vec![object_attach::ObjectData { object_local_id, rotation }],
        });
        self.expect(now, Action::Attach);
    }

    pub fn take_off(&mut self, now: Instant) {
        let Some(object_local_id) = self.scene().worn else { return };
        let object_data = vec![object_detach::ObjectData { object_local_id }];
        self.send(&ObjectDetach { agent_data: self.agent_data(), object_data });
        self.expect(now, Action::Detach);
    }

    /// One of the ground's textures, or plywood.
    pub fn fetch_texture(&mut self, now: Instant, random: &mut Random) {
        let link = &self.links[0];
        let ground = link.textures.unwrap_or_default().get(random.random_range(..5_usize)).copied();
        let query =
            format!("texture_id={}", ground.and_then(|id| id.non_nil()).unwrap_or(Prim::PLYWOOD));
        let cap = link.caps.granted.as_ref().and_then(|caps| caps.assets.as_ref());
        self.begin_fetch(now, Action::Texture, cap.map(|cap| Request::get(cap, &query)));
    }

    pub fn fetch_inventory(&mut self, now: Instant, random: &mut Random) {
        let folders = self.session.folders.sample(random, FOLDERS_IN_A_FETCH).map(|&folder| {
            llsd_map! {
                "folder_id" => folder,
                "owner_id" => self.session.agent,
                "fetch_folders" => true,
                "fetch_items" => true,
                "sort_order" => 0,
            }
        });
        let body = llsd_map! { "folders" => Llsd::from_iter(folders) };
        let cap = self.links[0].caps.granted.as_ref().and_then(|caps| caps.inventory.as_ref());
        self.begin_fetch(now, Action::Inventory, cap.map(|cap| Request::post(cap, &body)));
    }

    fn begin_fetch(&mut self, now: Instant, action: Action, request: Option<Request>) {
        self.expect(now, action);
        self.fetch = request.map(|request| Fetch { request, is_asking: false, errors: 0 });
        if self.fetch.is_none() {
            self.give_up("no capability on a named host".into());
        }
    }

    pub(super) fn fetched(&mut self, now: Instant, reply: Reply) {
        let (Some(Fetch { request, errors, .. }), Some(awaited)) =
            (self.fetch.take(), &self.awaited)
        else {
            return;
        };
        let is_whole = |body: &[u8]| match awaited.action {
            Action::Inventory => {
                Llsd::from_xml(body).is_ok_and(|it| !it["folders"].as_array().is_empty())
            }
            _ => !body.is_empty(),
        };
        match reply {
            Ok((200, body)) if is_whole(&body) => self.fulfil(now),
            Ok((200, _)) => self.give_up("an empty reply".into()),
            Ok((status, _)) => self.give_up(format!("http status: {status}")),
            Err(_) if errors + 1 < MAX_ERRORS_IN_A_ROW => {
                self.fetch = Some(Fetch { request, is_asking: false, errors: errors + 1 });
                self.is_eager = true;
            }
            Err(error) => self.give_up(error.to_string()),
        }
    }

    fn expect(&mut self, now: Instant, action: Action) {
        self.awaited = Some(Awaited { action, since: now, alert: None });
    }

    fn fulfil(&mut self, now: Instant) {
        if let Some(Awaited { action, since, .. }) = self.awaited.take() {
            self.diary.time(action, now - since);
        }
    }

    fn give_up(&mut self, reason: String) {
        if let Some(awaited) = self.awaited.take() {
            self.diary.fail(&Failure::Declined(awaited.action, reason));
        }
    }

    pub(super) fn read_answer(
        &mut self,
        now: Instant,
        id: MessageId,
        body: &[u8],
    ) -> Result<(), DecodeError> {
        let Some(awaited) = &mut self.awaited else { return Ok(()) };
        match (awaited.action, id) {
            (_, AlertMessage::ID) => {
                awaited.alert = Some(AlertMessage::decode(body)?.alert_data.message);
            }
            (_, AgentAlertMessage::ID) => {
                awaited.alert = Some(AgentAlertMessage::decode(body)?.alert_data.message);
            }
            (Action::Chat, ChatFromSimulator::ID)
                if ChatFromSimulator::decode(body)?.chat_data.source_id == self.session.agent.0 =>
            {
                self.fulfil(now);
            }
            (Action::Sit, AvatarSitResponse::ID) => {
                self.send(&AgentSit { agent_data: self.agent_data() });
            }
            (Action::Teleport, TeleportLocal::ID) => {
                let position = TeleportLocal::decode(body)?.info.position;
                awaited.action = Action::LocalTeleport;
                self.fulfil(now);
                self.close_journal(now);
                self.scene().place(Fix { at: now, position, velocity: Vec3::ZERO });
            }
            _ => {}
        }
        Ok(())
    }

    /// For the answers that are a change in the scene.
    pub(super) fn look_for_answer(&mut self, now: Instant) {
        let scene = &self.links[0].scene;
        let has_come = self.awaited.as_ref().is_some_and(|awaited| match awaited.action {
            Action::Build => scene.built.is_some(),
            Action::Delete => scene.built.is_none(),
            Action::Sit => scene.seated,
            Action::Stand => !scene.seated,
            Action::Attach => scene.worn.is_some(),
            Action::Detach => scene.worn.is_none(),
            _ => false,
        });
        if has_come {
            self.fulfil(now);
        }
    }

    pub(super) fn check_awaited(&mut self, now: Instant) {
        if let Some(Awaited { action, alert, .. }) =
            self.awaited.take_if(|awaited| now >= awaited.since + MAX_WAIT)
        {
            self.fetch = None;
            let declined = |alert| Failure::Declined(action, alert);
            self.diary.fail(&alert.map_or(Failure::Unanswered(action), declined));
        }
    }
}
