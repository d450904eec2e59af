//! The XML-RPC call that begins a session. It blocks.

use super::{Endpoint, Failure, Hosts, Land};
use anyhow::{Context, Result, ensure};
use glam::Vec3;
use heartland::protocol::CircuitCode;
use heartland::protocol::llsd::{Llsd, llsd_map};
use heartland::protocol::xmlrpc::{self, Call};
use heartland::services::{AvatarName, Password};
use region_format::{AgentId, FolderId, RegionHandle, SessionId};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};
use ureq::http::Uri;

const TIMEOUT: Duration = Duration::from_secs(60);
const MAX_REPLY_BYTES: u64 = 16 << 20;
/// Of an inventory's folders, those that are remembered.
const MAX_FOLDERS: usize = 64;

/// The server under test.
pub struct Grid {
    http: ureq::Agent,
    login_uri: Uri,
    hosts: Arc<Hosts>,
}

pub struct Session {
    pub requested: Instant,
    pub agent: AgentId,
    pub id: SessionId,
    pub circuit_code: CircuitCode,
    pub address: SocketAddr,
    pub land: Land,
    pub seed: Endpoint,
    pub folders: Vec<FolderId>,
    pub hosts: Arc<Hosts>,
}

/// Goes only where it is told: through no proxy, and after no redirection.
pub fn direct_http(timeout: Duration) -> ureq::Agent {
    // Each viewer makes connections of its own.
    let config = ureq::Agent::config_builder().max_idle_connections(0);
    config.proxy(None).max_redirects(0).timeout_global(Some(timeout)).build().new_agent()
}

impl Grid {
    pub fn new(login_uri: &str, other_hosts: &[String]) -> Result<Self> {
        let advice = || format!("{login_uri:?} is not a login address like http://host:9000/");
        let login_uri: Uri = login_uri.trim().parse().with_context(advice)?;
        ensure!(login_uri.scheme_str() == Some("http"), advice());
        let names = login_uri.host().into_iter().chain(other_hosts.iter().map(String::as_str));
        let hosts = Arc::new(Hosts::look_up(names)?);
        Ok(Self { http: direct_http(TIMEOUT), login_uri, hosts })
    }

    pub fn log_in(
        &self,
        name: &AvatarName,
        password: &Password,
        region: &str,
        position: Vec3,
    ) -> Result<Session, Failure> {
        let call = login_call(name, password, region, position).to_xml();
        let requested = Instant::now();
        let reply = self.post(&call).map_err(|error| Failure::Login(error.to_string()))?;
        if reply["login"].to_text() != "true" {
            return Err(Failure::Refused(reply["message"].to_text()));
        }
        if reply["start_location"].as_str() != "url" {
            return Err(Failure::OtherRegion);
        }
        let number = |key: &str| reply[key].as_i32().cast_unsigned();
        let address = format!("{}:{}", reply["sim_ip"].as_str(), number("sim_port"));
        let handle = RegionHandle::from_metres(number("region_x"), number("region_y"));
        let folders = reply["inventory-skeleton"].as_array().iter().take(MAX_FOLDERS);
        Ok(Session {
            requested,
            agent: reply["agent_id"].as_uuid().into(),
            id: reply["session_id"].as_uuid().into(),
            circuit_code: CircuitCode(number("circuit_code")),
            address: self.hosts.address(&address)?,
            land: Land::new(handle, [number("region_size_x"), number("region_size_y")]),
            seed: self.hosts.endpoint(reply["seed_capability"].as_str())?,
            folders: folders.map(|folder| folder["folder_id"].as_uuid().into()).collect(),
            hosts: self.hosts.clone(),
        })
    }

    fn post(&self, call: &str) -> Result<Llsd> {
        let mut reply = self.http.post(&self.login_uri).content_type("text/xml").send(call)?;
        ensure!(reply.status().is_success(), "http status: {}", reply.status().as_u16());
        let body = reply.body_mut().with_config().limit(MAX_REPLY_BYTES).read_to_vec()?;
        Ok(xmlrpc::parse_response(&body)?)
    }
}

fn login_call(name: &AvatarName, password: &Password, region: &str, position: Vec3) -> Call {
    let [x, y, z] = position.to_array();
    let fields = llsd_map! {
        "first" => name.first(),
        "last" => name.last(),
        "passwd" => password.to_login(),
        "start" => format!("uri:{region}&{x:.1}&{y:.1}&{z:.1}"),
        "channel" => env!("CARGO_PKG_NAME"),
        "version" => env!("CARGO_PKG_VERSION"),
        "mac" => "",
        "id0" => "",
        "options" => Llsd::from_iter(["inventory-root", "inventory-skeleton"]),
    };
    Call { method: "login_to_simulator".to_owned(), params: vec![fields] }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_login_address_is_plain_http() {
        for typed in ["", "127.0.0.1:9000", "https://127.0.0.1/"] {
            let error = Grid::new(typed, &[]).err().unwrap();
            assert!(error.to_string().contains("not a login address"));
        }
    }
}
