//! Named files that a viewer fetches by Xfer, such as an object's contents or a mute list.

use super::xfer::{Fault, LAST_PACKET};
use super::{PATIENCE, viewer};
use crate::net::{Category, Circuit};
use crate::protocol::messages::send_xfer_packet::{DataPacket, XferID};
use crate::protocol::messages::{ConfirmXferPacket, RequestXfer, SendXferPacket};
use crate::services::Refusal;
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region};
use region_format::AgentId;
use std::sync::Arc;
use std::time::{Duration, Instant};

const PACKET_BYTES: usize = 1000;
/// Selecting a large build asks for the contents of each prim.
const MAX_FILES: usize = 1024;
/// Room for the terrain file of the largest region.
const MAX_HELD_BYTES: usize = 256 << 20;
/// Viewers confirm unreliably, and again only when the packet comes again.
const RESEND_AFTER: Duration = Duration::from_secs(3);

pub fn register(handlers: &mut Handlers) {
    handlers.on(request);
    handlers.on(confirm);
}

#[derive(Default)]
pub struct Files(Vec<File>);

struct File {
    name: String,
    data: Arc<[u8]>,
    touched: Instant,
    sending: Option<Sending>,
}

/// Viewers drop a packet that comes out of turn, so only one is ever on its way.
struct Sending {
    xfer: u64,
    packet: u32,
    due: Instant,
}

impl Files {
    pub fn advance(&mut self, now: Instant, circuit: &mut Circuit) {
        self.0.retain_mut(|file| {
            let abandoned = now >= file.touched + PATIENCE;
            match &mut file.sending {
                Some(sending) if abandoned => Fault::Abandoned.abort(sending.xfer, circuit),
                Some(sending) if now >= sending.due && circuit.budget(Category::Asset) > 0 => {
                    sending.due = now + RESEND_AFTER;
                    circuit.send(Category::Asset, &sending.packet_of(&file.data));
                }
                _ => {}
            }
            !abandoned
        });
    }

    pub fn abort(&mut self, xfer: u64) {
        self.0.retain(|file| file.sending.as_ref().is_none_or(|sending| sending.xfer != xfer));
    }
}

impl Sending {
    fn is_last(&self, file: &[u8]) -> bool {
        (self.packet as usize + 1) * PACKET_BYTES >= file.len()
    }

    fn packet_of(&self, file: &[u8]) -> SendXferPacket {
        let size = (file.len() as u32).to_le_bytes();
        let head: &[u8] = if self.packet == 0 { &size } else { &[] };
        let part = file.chunks(PACKET_BYTES).nth(self.packet as usize).unwrap_or_default();
        let packet = if self.is_last(file) { self.packet | LAST_PACKET } else { self.packet };
        let data_packet = DataPacket { data: [head, part].concat() };
        SendXferPacket { xfer_id: XferID { id: self.xfer, packet }, data_packet }
    }
}

impl Region {
    /// Lets this person, and nobody else, fetch `data` once by `name`. The caller tells them the name.
    pub fn offer_file(
        &mut self,
        agent: AgentId,
        name: impl Into<String>,
        data: impl Into<Arc<[u8]>>,
    ) -> Handled {
        let file = File { name: name.into(), data: data.into(), touched: self.now, sending: None };
        let Files(files) = &mut viewer(self, agent)?.exchanges.files;
        let held: usize = files.iter().map(|file| file.data.len()).sum();
        if files.len() >= MAX_FILES || held + file.data.len() > MAX_HELD_BYTES {
            return Err(Refusal("You have too many downloads under way.".into()));
        }
        files.push(file);
        Ok(())
    }
}

fn request(region: &mut Region, agent: AgentId, request: RequestXfer) -> Handled {
    let (now, asked) = (region.now, request.xfer_id);
    let viewer = viewer(region, agent)?;
    let mut files = viewer.exchanges.files.0.iter_mut();
    match files.rfind(|file| file.sending.is_none() && file.name == asked.filename) {
        Some(file) => {
            file.touched = now;
            file.sending = Some(Sending { xfer: asked.id, packet: 0, due: now });
        }
        None => Fault::NotFound.abort(asked.id, &mut viewer.circuit),
    }
    Ok(())
}

fn confirm(region: &mut Region, agent: AgentId, confirmation: ConfirmXferPacket) -> Handled {
    let now = region.now;
    let confirmed = (confirmation.xfer_id.id, confirmation.xfer_id.packet & !LAST_PACKET);
    viewer(region, agent)?.exchanges.files.0.retain_mut(|file| match &mut file.sending {
        Some(sending) if (sending.xfer, sending.packet) == confirmed => {
            let finished = sending.is_last(&file.data);
            (sending.packet, sending.due, file.touched) = (sending.packet + 1, now, now);
            !finished
        }
        _ => true,
    });
    Ok(())
}
