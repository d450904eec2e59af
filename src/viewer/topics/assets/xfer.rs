//! Taking a file from a viewer by Xfer.

use super::{PATIENCE, viewer};
use crate::net::{Category, Circuit};
use crate::protocol::messages::{AbortXfer, ConfirmXferPacket, RequestXfer, SendXferPacket};
use crate::protocol::messages::{abort_xfer, confirm_xfer_packet, request_xfer};
use crate::services::Refusal;
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region};
use region_format::AgentId;
use std::time::Instant;
use uuid::Uuid;

/// Set in the number of a file's last packet.
pub const LAST_PACKET: u32 = 1 << 31;
/// Saving a whole outfit sends this many wearables at once, at most.
const MAX_RECEIPTS: usize = 64;

pub fn register(handlers: &mut Handlers) {
    handlers.on(receive);
    handlers.on(abort);
}

/// The viewer's own codes.
#[derive(Clone, Copy)]
pub enum Fault {
    Refused = -42,
    NotFound = -43,
    Abandoned = -23016,
}

impl Fault {
    pub fn abort(self, id: u64, circuit: &mut Circuit) {
        let xfer_id = abort_xfer::XferID { id, result: self as i32 };
        circuit.send(Category::Task, &AbortXfer { xfer_id });
    }
}

/// It is given the file, or why there will be none.
type Delivery = Box<dyn FnOnce(&mut Region, Result<Vec<u8>, Refusal>) -> Handled + Send>;

#[derive(Default)]
pub struct Receipts(Vec<Receipt>);

struct Receipt {
    xfer: u64,
    file: Uuid,
    limit: usize,
    stated_size: usize,
    data: Vec<u8>,
    next_packet: u32,
    touched: Instant,
    deliver: Delivery,
}

impl Receipts {
    pub fn expire(&mut self, now: Instant, circuit: &mut Circuit) {
        for receipt in self.0.extract_if(.., |receipt| now >= receipt.touched + PATIENCE) {
            Fault::Abandoned.abort(receipt.xfer, circuit);
        }
    }

    pub fn is_receiving(&self, file: Uuid) -> bool {
        self.0.iter().any(|receipt| receipt.file == file)
    }

    fn remove(&mut self, xfer: u64) -> Option<Receipt> {
        self.0.extract_if(.., |receipt| receipt.xfer == xfer).next()
    }
}

impl Receipt {
    fn append(&mut self, mut part: &[u8], is_last: bool) -> Result<(), Refusal> {
        if self.next_packet == 0
            && let Some((size, rest)) = part.split_first_chunk()
        {
            (self.stated_size, part) = (u32::from_le_bytes(*size) as usize, rest);
        }
        if self.stated_size > self.limit {
            return Err(Refusal(format!("That upload is over the limit of {} bytes.", self.limit)));
        }
        let size = self.data.len() + part.len();
        if part.is_empty() || size > self.stated_size || is_last != (size == self.stated_size) {
            return Err(Refusal("That upload is empty, or not of the size it states.".into()));
        }
        self.data.extend_from_slice(part);
        self.next_packet += 1;
        Ok(())
    }
}

pub fn request(
    region: &mut Region,
    agent: AgentId,
    file: request_xfer::XferID,
    limit: usize,
    deliver: Delivery,
) -> Handled {
    let (touched, xfer) = (region.now, rand::random());
    let viewer = viewer(region, agent)?;
    let Receipts(receipts) = &mut viewer.exchanges.receipts;
    if receipts.len() >= MAX_RECEIPTS {
        return Err(Refusal("You have too many uploads under way.".into()));
    }
    let xfer_id = request_xfer::XferID { id: xfer, ..file };
    let (file, (stated_size, data, next_packet)) = (xfer_id.vfile_id, Default::default());
    receipts.push(Receipt { xfer, file, limit, stated_size, data, next_packet, touched, deliver });
    viewer.circuit.send(Category::Task, &RequestXfer { xfer_id });
    Ok(())
}

fn receive(region: &mut Region, agent: AgentId, packet: SendXferPacket) -> Handled {
    let (now, id) = (region.now, packet.xfer_id.id);
    let number = packet.xfer_id.packet & !LAST_PACKET;
    let is_last = number != packet.xfer_id.packet;
    let viewer = viewer(region, agent)?;
    let receipts = &mut viewer.exchanges.receipts;
    // Confirmations are reliable, so a packet that comes again needs no second one.
    let awaits = |receipt: &&mut Receipt| (receipt.xfer, receipt.next_packet) == (id, number);
    let Some(receipt) = receipts.0.iter_mut().find(awaits) else { return Ok(()) };
    receipt.touched = now;
    let appended = receipt.append(&packet.data_packet.data, is_last);
    if appended.is_ok() {
        let xfer_id = confirm_xfer_packet::XferID { id, packet: number };
        viewer.circuit.send(Category::Task, &ConfirmXferPacket { xfer_id });
    } else {
        Fault::Refused.abort(id, &mut viewer.circuit);
    }
    if (is_last || appended.is_err())
        && let Some(Receipt { data, deliver, .. }) = receipts.remove(id)
    {
        return deliver(region, appended.map(|()| data));
    }
    Ok(())
}

fn abort(region: &mut Region, agent: AgentId, abort: AbortXfer) -> Handled {
    let exchanges = &mut viewer(region, agent)?.exchanges;
    exchanges.files.abort(abort.xfer_id.id);
    exchanges.receipts.remove(abort.xfer_id.id).map_or(Ok(()), |receipt| {
        (receipt.deliver)(region, Err(Refusal("Your viewer gave up an upload.".into())))
    })
}
