//! The XML-RPC call that carries an instant message.

use super::Malformed;
use crate::protocol::llsd::{Llsd, llsd_map};
use crate::protocol::xmlrpc;
use crate::services::{Dialog, InstantMessage};
use base64::prelude::{BASE64_STANDARD, Engine};
use glam::Vec3;
use uuid::Uuid;

pub const METHOD: &str = "grid_instant_message";

pub fn word(yes: bool) -> &'static str {
    if yes { "TRUE" } else { "FALSE" }
}

/// A call whose one parameter is a struct.
pub fn write_call(method: &str, fields: Llsd) -> Vec<u8> {
    xmlrpc::Call { method: method.into(), params: vec![fields] }.to_xml().into()
}

pub fn read_call(method: &str, body: &[u8]) -> Result<Llsd, Malformed> {
    let call = xmlrpc::Call::from_xml(body).map_err(Malformed::from)?;
    let fields = call.params.into_iter().next().filter(|_| call.method == method);
    fields.ok_or_else(|| Malformed(format!("it is not a call of {method}")))
}

pub fn write(message: &InstantMessage) -> Vec<u8> {
    // OpenSimulator reads a position with a fraction as zero.
    let [x, y, z] = message.position.to_array().map(|metres| (metres as i32).to_string());
    let fields = llsd_map! {
        "from_agent_id" => message.from, "from_agent_session" => Uuid::nil(),
        "from_agent_name" => &message.from_name, "from_group" => word(message.from_group),
        "to_agent_id" => message.to, "im_session_id" => message.id, "message" => &message.text,
        "dialog" => BASE64_STANDARD.encode([message.dialog.0]),
        "offline" => BASE64_STANDARD.encode([0]),
        "binary_bucket" => BASE64_STANDARD.encode(&message.bucket),
        "timestamp" => message.sent.to_string(), "parent_estate_id" => message.estate.to_string(),
        "region_id" => message.region, "region_handle" => 0,
        "position_x" => x, "position_y" => y, "position_z" => z,
    };
    write_call(METHOD, fields)
}

pub fn read(body: &[u8]) -> Result<InstantMessage, Malformed> {
    let fields = read_call(METHOD, body)?;
    let bytes = |name: &str| {
        BASE64_STANDARD.decode(fields[name].as_str().trim()).map_err(|_| Malformed::field(name))
    };
    let to = Some(fields["to_agent_id"].as_uuid()).filter(|id| !id.is_nil());
    let position = ["position_x", "position_y", "position_z"].map(|it| fields[it].as_f64() as f32);
    Ok(InstantMessage {
        dialog: Dialog(bytes("dialog")?.first().copied().unwrap_or(0)),
        from: fields["from_agent_id"].as_uuid().into(),
        from_name: fields["from_agent_name"].to_text(),
        from_group: fields["from_group"].as_str() == word(true),
        to: to.ok_or_else(|| Malformed::field("to_agent_id"))?.into(),
        id: fields["im_session_id"].as_uuid(),
        text: fields["message"].to_text(),
        bucket: bytes("binary_bucket")?,
        estate: fields["parent_estate_id"].as_f64() as u32,
        region: fields["region_id"].as_uuid().into(),
        position: Some(Vec3::from(position)).filter(|it| it.is_finite()).unwrap_or_default(),
        sent: fields["timestamp"].as_f64() as u32,
    })
}
