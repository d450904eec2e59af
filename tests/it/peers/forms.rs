//! The forms that OpenSimulator writes, and those that it needs to read.

use super::round_trips::Dice;
use super::{login, region};
use crate::scenery::hut;
use glam::{Quat, Vec3};
use heartland::protocol::texture_entry;
use heartland::services::remote::{Kind, Malformed, Received, decode, encode};
use heartland::services::*;
use region_format::{AgentId, AssetId, ItemId, PrimId, RegionId, SessionId, xml};
use serde_json::{Value, json};
use std::net::Ipv4Addr;

const ANN: AgentId = AgentId::from_u128(1);
const SESSION: SessionId = SessionId::from_u128(2);

fn read(method: &str, body: &Value) -> Result<Call, Malformed> {
    let path = format!("/agent/{ANN}/{}/", RegionId::from_u128(9));
    decode(method, &path, "", body.to_string().as_bytes()).map(|(_, call)| call)
}

fn written(call: &Call) -> Value {
    let [from, to] = [1, 2].map(|number| region(number, Ipv4Addr::LOCALHOST));
    serde_json::from_slice(&encode(&from, &to, call).body).unwrap()
}

fn new_agent(body: &Value) -> NewAgent {
    let Ok(Call::CreateAgent(agent)) = read("POST", body) else { panic!("{body}") };
    *agent
}

fn state(more: Value) -> Result<AgentState, Malformed> {
    let mut body = json!({
        "message_type": "AgentData", "agent_uuid": ANN, "session_uuid": SESSION,
        "circuit_code": "0", "position": "<0.5, 1E-05, -0>", "at_axis": "<0, 1, 0>",
        "body_rotation": "<0, 0, 1, 0>", "god_data": {},
    });
    body.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    let Call::UpdateAgent(state) = read("PUT", &body)? else { panic!("{body}") };
    Ok(*state)
}

#[test]
fn a_logins_flags_say_how_its_place_was_picked() {
    for (flags, start, arrival) in [
        (128, "<20, 30, 40>", Arrival::Last),
        (128 | 512, "<20, 30, 40>", Arrival::Last),
        (128 | 32, "<20, 30, 40>", Arrival::Home),
        (128 | 4096, "<20, 30, 40>", Arrival::Chosen),
        (128 | 4096, "<128, 128, 0>", Arrival::Default),
    ] {
        let agent = new_agent(&login(ANN, SESSION, RegionId::NIL, flags, start));
        assert_eq!((agent.purpose, agent.arrival), (Purpose::Login, arrival));
    }
}

#[test]
fn a_new_agents_placeholder_has_a_shape() {
    let agent = new_agent(&login(ANN, SESSION, RegionId::NIL, 0, "<1, 2, 3>"));
    let body = written(&Call::CreateAgent(agent.into()));
    assert_eq!(body["packed_appearance"]["visualparams"].as_array().map(Vec::len), Some(218));
}

#[test]
fn an_odd_name_is_let_in_and_what_we_cannot_read_goes_on() {
    let mut body = login(ANN, SESSION, RegionId::NIL, 128, "<1, 2, 3>");
    (body["first_name"], body["client_ip"]) = (json!("A.nn Marie"), json!("host_7.lan"));
    body["id0"] = json!("x".repeat(200_000));
    let agent = new_agent(&body);
    assert_eq!(agent.name.to_string(), "A_nn_Marie Test");
    let purpose = Purpose::Teleport(TeleportFlags::empty());
    let sent = written(&Call::CreateAgent(NewAgent { purpose, ..agent }.into()));
    for name in ["mac", "channel", "service_urls", "serviceurls", "circuit_code", "caps_path"] {
        assert_eq!(sent[name], body[name]);
    }
    assert_eq!([&sent["id0"], &sent["child"]], [&Value::Null, &json!(true)]);
    assert_eq!([&sent["teleport_flags"], &sent["destination_x"]], ["16", "256512"]);
}

#[test]
fn a_teleport_faces_along_its_axis_and_a_crossing_keeps_its_seat() {
    let teleport = state(json!({ "wait_for_root": true, "cb_uri": "anything" })).unwrap();
    assert_eq!((teleport.manner, teleport.wants_release), (Manner::Teleport, true));
    assert!((teleport.body_rotation * Vec3::X).abs_diff_eq(Vec3::Y, 1e-6));

    let prim = PrimId::from_u128(5);
    let seated = json!({ "crossingflags": 15, "parent_part": prim, "sit_offset": "<0, 0, 1>" });
    let crossing = state(seated).unwrap();
    assert_eq!(crossing.manner, Manner::Crossing { had_child: false });
    assert_eq!(crossing.seat, Some(Perch { prim, offset: Vec3::Z, on_target: true }));
    assert_eq!(crossing.body_rotation, Quat::from_xyzw(0.0, 0.0, 1.0, 0.0));
}

#[test]
fn an_old_peer_is_sent_only_what_it_knows() {
    let mut dice = Dice::new(1);
    let (appearance, manner) = (dice.appearance(), Manner::LegacyTeleport);
    let base = AgentState { appearance: Some(appearance.clone()), manner, ..dice.state() };
    let sent = |version| {
        written(&Call::UpdateAgent(AgentState { version: Version(version), ..base.clone() }.into()))
    };
    let count = |body: &Value, name: &str| body["packed_appearance"][name].as_array().map(Vec::len);
    let counts = |version| {
        ["wearables", "wrbls8", "textures", "bakedcache"].map(|it| count(&sent(version), it))
    };
    assert_eq!(counts(4), [Some(15), None, Some(29), Some(6)]);
    assert_eq!(counts(7), [Some(16), None, Some(29), Some(6)]);
    assert_eq!(counts(8), [Some(16), Some(1), None, Some(11)]);

    let oldest = sent(1);
    assert!(oldest["callback_uri"].as_str().unwrap().ends_with("/release/"));
    assert!(oldest["wait_for_root"].is_null() && oldest["cb_uri"].is_null());
    let back = state(oldest).unwrap().appearance.unwrap();
    let [ours, theirs] =
        [appearance, back].map(|it| texture_entry::textures(&it.textures).unwrap());
    assert_eq!(ours[..29], theirs[..29]);
}

#[test]
fn the_oldest_peers_name_one_version() {
    let call = read("QUERYACCESS", &json!({ "my_version": "SIMULATION/0.3" })).unwrap();
    let Call::QueryAccess(query) = &call else { panic!() };
    assert!(!query.by_teleport);
    let agreed = Versions::from(Version(3)).agree_with(&query.versions).unwrap();
    let reply = Kind::of(&call).write(Ok(Answer::Access(agreed)), Ipv4Addr::LOCALHOST.into());
    assert_eq!(serde_json::from_slice::<Value>(&reply.body).unwrap()["version"], "SIMULATION/0.3");
    assert_eq!(written(&call)["viaTeleport"], false);

    let answered = |version: &str| {
        let body = json!({ "success": true, "version": version }).to_string().into();
        Kind::of(&call).read(&Received { status: 200, body, reason: None })
    };
    assert_eq!(answered("SIMULATION/0.3"), Ok(Answer::Access(agreed)));
    assert!(matches!(answered("SIMULATION/0"), Err(CallError::Refused(_))));
}

#[test]
fn script_state_goes_on_unchanged_and_is_saved_as_opensimulator_saves_it() {
    let (script, item) = (ItemId::from_u128(6), ItemId::from_u128(7));
    let one = format!(r#"<State Engine="Y" UUID="{script}"><Heap>1 &lt; 2</Heap></State>"#);
    let usual = format!(
        r#"<?xml version="1.0"?><ScriptData><ScriptStates>{one}</ScriptStates></ScriptData>"#
    );
    let saved = format!(
        r#"</OtherParts><GroupScriptStates><SavedScriptState UUID="{script}">{one}</SavedScriptState></GroupScriptStates>"#
    );
    for text in [usual.as_str(), &usual.replace("><", ">\r\n<"), "<not XML"] {
        let (sog, extra) = (
            xml::write_object(&hut(1, Vec3::Z, 0.5)),
            format!("<ExtraFromItemID>{item}</ExtraFromItemID>"),
        );
        let worn = json!({ "attach_objects": [{ "sog": sog, "extra": extra, "state": text }] });
        let state = state(worn).unwrap();
        let asset = xml::write_asset([&*state.attachments[0].object]).unwrap();
        assert!(text != usual || String::from_utf8_lossy(&asset).contains(&saved));

        let object = xml::read_asset(&asset).unwrap().remove(0).into();
        let shipped = written(&Call::CreateObject(Shipment { object, ticket: None }));
        let handed = written(&Call::UpdateAgent(state.into()))["attach_objects"][0].take();
        assert_eq!([&handed["state"], &shipped["state"], &handed["extra"]], [text, text, &extra]);
        assert!(!handed["sog"].as_str().unwrap().contains("Heap"));
    }
}

#[test]
fn lists_have_limits() {
    let animations = vec![json!({ "animation": AssetId::from_u128(1) }); 256];
    for (more, cause) in [
        (json!({ "animations": animations }), "more than 255"),
        (json!({ "packed_appearance": { "visualparams": [256] } }), "visualparams"),
        (json!({ "anything": vec![0; 500_000] }), "more than 500000 values"),
        (json!({ "position": "<NaN, 0, 0>" }), "position"),
        (json!({ "attach_objects": [{ "sog": "<SceneObjectGroup/>" }] }), "no prims"),
    ] {
        let error = state(more).unwrap_err().0;
        assert!(error.contains(cause), "{error}");
    }
}
