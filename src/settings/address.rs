//! Turns the host names that operators write into the IPv4 addresses that viewers need.

use super::Interfaces;
use anyhow::{Context, Error, Result, ensure};
use serde::Deserialize;
use std::net::{IpAddr, Ipv4Addr, ToSocketAddrs};

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Host {
    /// Safe to put in a URL as it is.
    pub name: String,
    pub ip: Ipv4Addr,
}

impl Host {
    /// Takes an IPv4 address, a host name, or `SYSTEMIP` for this machine's own address.
    pub fn resolve(text: &str) -> Result<Self> {
        let text = text.trim();
        if text.eq_ignore_ascii_case("SYSTEMIP") {
            return Ok(Interfaces::of_this_machine()?.main_address().into());
        }
        if let Ok(ip) = text.parse::<Ipv4Addr>() {
            ensure!(!ip.is_unspecified(), "viewers cannot connect to {ip}; give the real address");
            return Ok(ip.into());
        }
        // The resolver would take a mistyped address such as 192.168.1 for a number.
        ensure!(
            text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte))
                && text.bytes().any(|byte| byte.is_ascii_alphabetic()),
            "expected an IPv4 address, SYSTEMIP, or a host name without http:// or a port"
        );
        let found = (text, 0).to_socket_addrs().context("cannot look up the host name")?;
        let ip = found.map(|address| address.ip()).find_map(only_v4);
        let ip = ip.context("the host has no IPv4 address, which viewers need")?;
        Ok(Self { name: text.to_owned(), ip })
    }
}

impl From<Ipv4Addr> for Host {
    fn from(ip: Ipv4Addr) -> Self {
        Self { name: ip.to_string(), ip }
    }
}

impl TryFrom<String> for Host {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        Self::resolve(&text)
    }
}

/// What to listen on in order to be reached at `public`, which behind NAT is not our own address.
pub fn interface_for(public: Ipv4Addr) -> Ipv4Addr {
    if public.is_loopback() { public } else { Ipv4Addr::UNSPECIFIED }
}

fn only_v4(ip: IpAddr) -> Option<Ipv4Addr> {
    match ip {
        IpAddr::V4(ip) => Some(ip),
        IpAddr::V6(_) => None,
    }
}
