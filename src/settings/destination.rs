//! An entry of `script_http_allow` or `script_http_deny`.

use ipnet::IpNet;
use std::net::{IpAddr, SocketAddr};

/// A network, an address, or an address and a port.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Destination {
    network: IpNet,
    port: Option<u16>,
}

impl Destination {
    pub fn covers(&self, address: SocketAddr) -> bool {
        self.network.contains(&address.ip().to_canonical())
            && self.port.is_none_or(|port| port == address.port())
    }
}

impl TryFrom<String> for Destination {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let text = text.trim();
        let (network, port) = if let Ok(socket) = text.parse::<SocketAddr>() {
            (socket.ip().to_canonical().into(), Some(socket.port()))
        } else if let Ok(ip) = text.parse::<IpAddr>() {
            (ip.to_canonical().into(), None)
        } else {
            let forms = "such as 192.168.1.5, 192.168.1.5:8080 or 192.168.1.0/24";
            (text.parse().map_err(|_| format!("{text:?} is not an address {forms}"))?, None)
        };
        Ok(Self { network, port })
    }
}
