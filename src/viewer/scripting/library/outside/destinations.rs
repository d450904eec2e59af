//! Which addresses scripts may connect to.

use crate::settings::{Destination, Settings};
use ipnet::IpNet;
use std::net::{IpAddr, SocketAddr};
use std::sync::LazyLock;

/// What IANA's registries of special addresses do not call globally reachable, multicast, and the
/// IPv6 ranges that tunnel to an IPv4 address. The first three IPv6 ones are all but 2000::/3.
static NOT_PUBLIC: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    let networks = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 \
        192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 \
        203.0.113.0/24 224.0.0.0/3 \
        ::/3 4000::/2 8000::/1 2001::/23 2001:db8::/32 2002::/16 3fff::/20";
    networks.split_whitespace().map(|it| it.parse().expect("it is a network")).collect()
});

/// A call from this machine to itself passes its firewall, so it may reach only its web site.
const OWN_OPEN_PORTS: [u16; 2] = [80, 443];

#[derive(Clone, Debug)]
pub struct Destinations {
    allowed: Vec<Destination>,
    denied: Vec<Destination>,
    own: Vec<IpAddr>,
}

impl Destinations {
    /// `interfaces` are this machine's addresses.
    pub fn new(settings: &Settings, interfaces: impl IntoIterator<Item = IpAddr>) -> Self {
        Self {
            allowed: settings.script_http_allow.clone(),
            denied: settings.script_http_deny.clone(),
            own: interfaces.into_iter().chain([settings.public_address.ip.into()]).collect(),
        }
    }

    pub fn permit(&self, address: SocketAddr) -> bool {
        let ip = address.ip().to_canonical();
        let lists = |entries: &[Destination]| entries.iter().any(|entry| entry.covers(address));
        let is_refused = lists(&self.denied)
            || NOT_PUBLIC.iter().any(|network| network.contains(&ip))
            || (self.own.contains(&ip) && !OWN_OPEN_PORTS.contains(&address.port()));
        !is_refused || lists(&self.allowed)
    }
}
