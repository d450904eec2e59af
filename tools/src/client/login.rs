//! The blocking part of a login: the XML-RPC call and the seed capability.

use super::Failure;
use anyhow::{Context, Result, ensure};
use glam::Vec3;
use heartland::protocol::CircuitCode;
use heartland::protocol::llsd::{Llsd, llsd_map};
use heartland::protocol::xmlrpc::{self, Call};
use heartland::services::{AvatarName, Password};
use region_format::{AgentId, SessionId};
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::time::{Duration, Instant};
use ureq::http::Uri;

const TIMEOUT: Duration = Duration::from_secs(60);
const MAX_REPLY_BYTES: u64 = 1 << 20;
const EVENT_QUEUE: &str = "EventQueueGet";

/// The server under test. No request goes to another host, whatever a reply says.
pub struct Grid {
    http: ureq::Agent,
    login_uri: Uri,
    addresses: Vec<IpAddr>,
}

pub struct Session {
    pub requested: Instant,
    pub agent: AgentId,
    pub id: SessionId,
    pub circuit_code: CircuitCode,
    pub region: SocketAddr,
    pub event_queue: Endpoint,
}

#[derive(Clone)]
pub struct Endpoint {
    pub uri: Uri,
    pub address: SocketAddr,
}

impl Grid {
    pub fn new(login_uri: &str) -> Result<Self> {
        let advice = || format!("{login_uri:?} is not a login address like http://host:9000/");
        let login_uri: Uri = login_uri.trim().parse().with_context(advice)?;
        ensure!(login_uri.scheme_str() == Some("http"), advice());
        let addresses = resolve(&login_uri).with_context(|| format!("cannot find {login_uri}"))?;
        // Each viewer makes connections of its own.
        let config = ureq::Agent::config_builder().max_idle_connections(0);
        let config = config.proxy(None).max_redirects(0).timeout_global(Some(TIMEOUT));
        let addresses = addresses.map(|address| address.ip()).collect();
        Ok(Self { http: config.build().new_agent(), login_uri, addresses })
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
        let reply = self.post(&self.login_uri, "text/xml", &call);
        let reply = reply.and_then(|body| Ok(xmlrpc::parse_response(&body)?));
        let reply = reply.map_err(|error| Failure::Login(error.to_string()))?;
        if reply["login"].to_text() != "true" {
            return Err(Failure::Refused(reply["message"].to_text()));
        }
        if reply["start_location"].as_str() != "url" {
            return Err(Failure::OtherRegion);
        }
        Ok(Session {
            requested,
            agent: reply["agent_id"].as_uuid().into(),
            id: reply["session_id"].as_uuid().into(),
            circuit_code: CircuitCode(reply["circuit_code"].as_i32().cast_unsigned()),
            region: self.region_address(&reply)?,
            event_queue: self.ask_seed(&self.endpoint(reply["seed_capability"].as_str())?)?,
        })
    }

    fn region_address(&self, reply: &Llsd) -> Result<SocketAddr, Failure> {
        let text = format!("{}:{}", reply["sim_ip"].as_str(), reply["sim_port"].as_i32());
        let address = text.parse().ok().filter(|address| self.is_ours(address));
        address.ok_or(Failure::OtherHost(text))
    }

    fn ask_seed(&self, seed: &Endpoint) -> Result<Endpoint, Failure> {
        let wanted = Llsd::from_iter([EVENT_QUEUE]).to_xml();
        let granted = self.post(&seed.uri, "application/llsd+xml", &wanted);
        let granted = granted.and_then(|body| Ok(Llsd::from_xml(&body)?));
        self.endpoint(granted.map_err(|e| Failure::Seed(e.to_string()))?[EVENT_QUEUE].as_str())
    }

    fn endpoint(&self, url: &str) -> Result<Endpoint, Failure> {
        let uri: Uri = url.parse().map_err(|_| Failure::Seed("an address is missing".into()))?;
        let address = resolve(&uri).ok().and_then(|mut all| all.find(|one| self.is_ours(one)));
        let host = || Failure::OtherHost(uri.host().unwrap_or_default().to_owned());
        Ok(Endpoint { address: address.ok_or_else(host)?, uri })
    }

    /// Regions speak IPv4 only, and may not listen on the IPv6 address of their name.
    fn is_ours(&self, address: &SocketAddr) -> bool {
        address.is_ipv4() && self.addresses.contains(&address.ip())
    }

    fn post(&self, uri: &Uri, content_type: &str, body: &str) -> Result<Vec<u8>> {
        let mut reply = self.http.post(uri).content_type(content_type).send(body)?;
        ensure!(reply.status().is_success(), "http status: {}", reply.status().as_u16());
        Ok(reply.body_mut().with_config().limit(MAX_REPLY_BYTES).read_to_vec()?)
    }
}

fn resolve(uri: &Uri) -> std::io::Result<impl Iterator<Item = SocketAddr> + use<>> {
    (uri.host().unwrap_or_default(), uri.port_u16().unwrap_or(80)).to_socket_addrs()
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
    fn a_reply_cannot_send_the_bots_to_another_host() {
        let grid = Grid::new("http://127.0.0.1:9000/").unwrap();
        let region = |ip| grid.region_address(&llsd_map! { "sim_ip" => ip, "sim_port" => 9001 });
        assert_eq!(region("127.0.0.1").unwrap().port(), 9001);
        assert!(matches!(region("127.0.0.2"), Err(Failure::OtherHost(_))));
        assert_eq!(grid.endpoint("http://127.0.0.1:9002/cap").unwrap().address.port(), 9002);
        assert!(matches!(grid.endpoint("http://127.0.0.2/cap"), Err(Failure::OtherHost(_))));
    }

    #[test]
    fn a_login_address_is_plain_http() {
        for typed in ["", "127.0.0.1:9000", "https://127.0.0.1/"] {
            assert!(Grid::new(typed).err().unwrap().to_string().contains("not a login address"));
        }
    }
}
