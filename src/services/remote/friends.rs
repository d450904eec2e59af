//! News of a friendship as a form for `POST /friends`.

use super::json::{Fields, Malformed};
use crate::protocol::xml::Element;
use crate::services::{FriendEvent, FriendNews, FriendRights};
use serde_json::Value;

/// A reply has two levels.
const MAX_DEPTH: usize = 4;

pub fn write(FriendNews { from, to, event }: &FriendNews) -> Vec<u8> {
    let (method, details) = match event {
        FriendEvent::Offered { text } => ("friendship_offered", vec![("Message", text.clone())]),
        FriendEvent::Approved { name } => ("friendship_approved", vec![("FromName", name.clone())]),
        FriendEvent::Denied { name } => ("friendship_denied", vec![("FromName", name.clone())]),
        FriendEvent::Terminated => ("friendship_terminated", Vec::new()),
        FriendEvent::Rights { before, after } => {
            let (before, after) = (before.bits().to_string(), after.bits().to_string());
            ("grant_rights", vec![("UserFlags", before), ("Rights", after)])
        }
        FriendEvent::Status { online } => ("status", vec![("Online", word(*online).into())]),
    };
    let head = [("METHOD", method.into()), ("FromID", from.to_string()), ("ToID", to.to_string())];
    let mut form = form_urlencoded::Serializer::new(String::new());
    form.extend_pairs(head).extend_pairs(details).finish().into()
}

pub fn read(body: &[u8]) -> Result<FriendNews, Malformed> {
    let form: Value = form_urlencoded::parse(body.trim_ascii()).collect();
    let rights = |name| {
        form.number(name).map(FriendRights::from_bits_truncate).ok_or(Malformed::field(name))
    };
    let event = match form.text("METHOD") {
        "friendship_offered" => FriendEvent::Offered { text: form.text("Message").into() },
        "friendship_approved" => FriendEvent::Approved { name: form.label("FromName") },
        "friendship_denied" => FriendEvent::Denied { name: form.label("FromName") },
        "friendship_terminated" => FriendEvent::Terminated,
        "grant_rights" => {
            FriendEvent::Rights { before: rights("UserFlags")?, after: rights("Rights")? }
        }
        "status" => {
            let online = form.text("Online").to_ascii_lowercase().parse();
            FriendEvent::Status { online: online.map_err(|_| Malformed::field("Online"))? }
        }
        _ => return Err(Malformed::field("METHOD")),
    };
    Ok(FriendNews { from: form.needed_id("FromID")?, to: form.needed_id("ToID")?, event })
}

pub fn write_verdict(is_taken: bool) -> String {
    let verdict = word(is_taken);
    format!("<?xml version=\"1.0\"?><ServerResponse><RESULT>{verdict}</RESULT></ServerResponse>")
}

pub fn read_verdict(body: &[u8]) -> Option<bool> {
    let reply = Element::parse(body, MAX_DEPTH).ok()?;
    reply.child("RESULT")?.text.to_ascii_lowercase().parse().ok()
}

fn word(yes: bool) -> &'static str {
    if yes { "True" } else { "False" }
}
