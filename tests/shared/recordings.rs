//! Our codecs and login against HTTP traffic recorded from a real OpenSimulator grid.

use crate::wire::capture::{Capture, capture, files};
use glam::Vec3;
use heartland::protocol::llsd::Llsd;
use heartland::protocol::xmlrpc::{self, Call};
use heartland::services::{
    NewAgent, Password, Reception, Refusal, RegionInfo, ServiceResult, embedded,
};
use heartland::viewer::grid_info::{self, GridInfo};
use heartland::viewer::login::Login;
use region_format::{AgentId, RegionHandle, RegionId, RegionSize, SessionId};
use std::mem::discriminant;
use std::net::Ipv4Addr;
use std::sync::Arc;

/// The bodies of a capture's request and response.
fn bodies(number: u8) -> [Vec<u8>; 2] {
    let Capture { request, reply, .. } = capture(number);
    [request.body, reply.body]
}

fn recorded_grid() -> GridInfo {
    let login_uri = "http://127.0.0.1:18002/".into();
    GridInfo { name: "Loopback test grid".into(), nick: "loopback".into(), login_uri }
}

/// Admits only whom the recorded login asks for.
struct Alder;

impl Reception for Alder {
    fn create_agent(&self, _: RegionId, agent: NewAgent) -> Result<(), Refusal> {
        assert_eq!(agent.position, Vec3::new(244.0, 100.0, 23.0));
        assert_eq!(agent.viewer, "Hippolyzer 0.15.6");
        Ok(())
    }

    fn close_agent(&self, _: RegionId, _: AgentId, _: SessionId, _: &str) -> ServiceResult<()> {
        unreachable!("nobody is logged in")
    }
}

/// Our reply and the recorded one to a capture's request, on a grid like the recorded one.
fn replies(number: u8) -> (Llsd, Llsd) {
    let services = embedded::in_memory().unwrap();
    let right = Call::from_xml(&bodies(11)[0]).unwrap();
    let password = Password::from_login(right.params[0]["passwd"].as_str());
    services.accounts.create(&["Tess Tester".parse().unwrap()], &password).unwrap();
    let alder = RegionInfo {
        id: RegionId::random(),
        name: "Alder".into(),
        handle: RegionHandle::from_metres(256_000, 256_000),
        size: RegionSize::STANDARD,
        udp: "127.0.0.1:18010".parse().unwrap(),
        server_uri: "http://127.0.0.1:18010/".into(),
    };
    services.grid.register(alder).unwrap();
    let [request, recorded] = bodies(number);
    let login = Login::new(services, Arc::new(Alder), recorded_grid());
    let ours = login.answer(&request, std::net::IpAddr::from(Ipv4Addr::LOCALHOST));
    (xmlrpc::parse_response(ours.as_bytes()).unwrap(), xmlrpc::parse_response(&recorded).unwrap())
}

/// Everything that we send is in the recording, with the same type. Inner structs are complete.
fn assert_same_types(path: &str, ours: &Llsd, recorded: &Llsd) {
    assert_eq!(discriminant(ours), discriminant(recorded), "{path}: {ours:?}, {recorded:?}");
    for (key, value) in ours.as_map() {
        assert_same_types(&format!("{path}.{key}"), value, &recorded[key.as_str()]);
    }
    for item in ours.as_array() {
        assert!(item.as_map().keys().eq(recorded[0].as_map().keys()), "{path}");
        assert_same_types(path, item, &recorded[0]);
    }
}

#[test]
fn the_recorded_login_gets_a_reply_of_the_recorded_form() {
    let (ours, recorded) = replies(11);
    assert_same_types("reply", &ours, &recorded);
    let equal = "login first_name last_name sim_ip sim_port region_x region_y region_size_x \
        region_size_y start_location agent_access_max login-flags inventory-lib-root \
        inventory-lib-owner map-server-url";
    for field in equal.split(' ') {
        assert!(!ours[field].is_undef(), "{field}");
        assert_eq!(ours[field], recorded[field], "{field}");
    }
    for field in ["home", "look_at"] {
        let [ours, recorded] = [&ours, &recorded]
            .map(|reply| Llsd::from_notation(reply[field].as_str().as_bytes()).unwrap());
        assert_same_types(field, &ours, &recorded);
    }
}

#[test]
fn the_recorded_wrong_password_is_refused_in_the_recorded_form() {
    let (ours, recorded) = replies(55);
    assert!(ours.as_map().keys().eq(recorded.as_map().keys()));
    assert_eq!((&ours["login"], &ours["reason"]), (&recorded["login"], &recorded["reason"]));
}

#[test]
fn v1_grid_info_equals_the_recorded_one() {
    assert_eq!(grid_info::document(&recorded_grid()).as_bytes(), bodies(88)[1]);
}

#[test]
fn every_recorded_llsd_and_xml_rpc_body_is_read() {
    let (mut llsd, mut xml_rpc) = (0, 0);
    for (number, file) in files() {
        let capture = file.display().to_string();
        for body in bodies(number) {
            let text = String::from_utf8_lossy(&body);
            if text.trim_end().ends_with("</llsd>") {
                let value = Llsd::from_xml(&body).expect(&capture);
                assert_eq!(value.to_xml().matches("<key>").count(), text.matches("<key>").count());
                assert_eq!(Llsd::from_xml(value.to_xml().as_bytes()).unwrap(), value, "{capture}");
                llsd += 1;
            } else if text.contains("<methodCall>") {
                assert!(!Call::from_xml(&body).expect(&capture).params[0].as_map().is_empty());
                xml_rpc += 1;
            } else if text.contains("<methodResponse>") {
                assert!(!xmlrpc::parse_response(&body).expect(&capture).as_map().is_empty());
                xml_rpc += 1;
            }
        }
    }
    assert!(llsd >= 18 && xml_rpc >= 10, "only {llsd} LLSD and {xml_rpc} XML-RPC bodies");
}

#[test]
fn v25_unsigned_fields_equal_the_recorded_ones() {
    let events = Llsd::from_xml(&bodies(35)[1]).unwrap();
    let info = &events["events"][0]["body"]["Info"][0];
    assert_eq!(info["RegionHandle"], RegionHandle::from_metres(256_000, 256_000).into());
    assert_eq!(info["SimIP"], Llsd::ip(Ipv4Addr::LOCALHOST));
    assert_eq!(info["SimPort"], 18010_u16.into());
    assert_eq!(info["RegionSizeX"], Llsd::u32(256));
}
