//! An object on its way: one that crosses a border, or an attachment.

use super::json::{self, Fields, Malformed};
use crate::services::{Carried, Shipment};
use region_format::{ItemId, Object, xml};
use serde_json::{Value, json};
use std::sync::Arc;
use uuid::Uuid;

const TICKET: &str = "heartland_ticket";
const ITEM_TAGS: [&str; 2] = ["<ExtraFromItemID>", "</ExtraFromItemID>"];

fn write(object: &Object, item: ItemId, modified: bool) -> Value {
    let (sog, state) = xml::write_travelling(object);
    let [start, end] = ITEM_TAGS;
    json!({ "sog": sog, "extra": format!("{start}{item}{end}"), "modified": modified, "state": state })
}

fn read(body: &Value) -> Result<Object, Malformed> {
    xml::read_travelling(body.text("sog"), body.text("state")).map_err(Malformed::from)
}

pub fn write_shipment(shipment: &Shipment) -> Value {
    let position = json::vector(shipment.object.position());
    let rest = json!({ "new_position": position, TICKET: shipment.ticket });
    json::merged([write(&shipment.object, ItemId::NIL, true), rest])
}

pub fn read_shipment(body: &Value) -> Result<Shipment, Malformed> {
    let mut object = read(body)?;
    // The one in the XML is in the sender's frame.
    if let Some(position) = body.vector("new_position") {
        object.root_mut().position = position;
    }
    Ok(Shipment { object: Arc::new(object), ticket: body.needed_id(TICKET).ok() })
}

pub fn write_attachment(worn: &Carried) -> Value {
    let mut object = Object::clone(&worn.object);
    let root = object.root_mut();
    root.shape.state = worn.point;
    root.extras.get_or_insert_default().attached_position = root.position;
    write(&object, worn.item, worn.unsaved)
}

pub fn read_attachment(body: &Value) -> Result<Carried, Malformed> {
    let ([start, end], object) = (ITEM_TAGS, read(body)?);
    let item = body.text("extra").split_once(start).and_then(|(_, rest)| rest.split_once(end));
    Ok(Carried {
        item: item.and_then(|(id, _)| Uuid::try_parse(id).ok()).unwrap_or_default().into(),
        point: object.root().shape.state,
        object: Arc::new(object),
        unsaved: body.flag("modified"),
    })
}
