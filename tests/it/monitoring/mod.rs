//! What monitoring sees. `.ci/monitoring` has the checks that need Chromium or etcd.

mod census;
mod logs;
mod routes;

use crate::binary::Running;
use heartland::llsd_map;
use heartland::protocol::llsd::Llsd;
use heartland::protocol::xmlrpc;
use heartland::services::Password;

/// What a viewer sends in a password's place.
fn digest(password: &str) -> String {
    Password::new(password).unwrap().to_login().replace("$1$", "")
}

fn login_call(first: &str, last: &str, password: &str) -> String {
    let passwd = format!("$1${}", digest(password));
    let fields = llsd_map! { "first" => first, "last" => last, "passwd" => passwd };
    xmlrpc::Call { method: "login_to_simulator".into(), params: vec![fields] }.to_xml()
}

fn send_login(server: &Running, call: &str) -> Llsd {
    let mut reply = ureq::post(server.shown("Grid address").unwrap()).send(call).unwrap();
    xmlrpc::parse_response(&reply.body_mut().read_to_vec().unwrap()).unwrap()
}
