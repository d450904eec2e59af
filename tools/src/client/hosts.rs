//! The hosts that the user named. Every address that a server gives is checked here.

use super::Failure;
use anyhow::{Context, Result};
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use ureq::http::Uri;

/// Each name with each of its addresses. No name that a server gives is ever looked up.
pub struct Hosts(Vec<(String, IpAddr)>);

#[derive(Clone, PartialEq)]
pub struct Endpoint {
    pub address: SocketAddr,
    pub host: String,
    pub path: String,
}

impl Hosts {
    pub fn look_up<'a>(names: impl Iterator<Item = &'a str>) -> Result<Self> {
        let mut hosts = Vec::new();
        for name in names {
            let found = (name, 0).to_socket_addrs();
            let found = found.with_context(|| format!("cannot find the host {name:?}"))?;
            // Regions speak IPv4 only, and may not listen on the IPv6 address of their name.
            hosts.extend(found.filter(SocketAddr::is_ipv4).map(|it| (name.to_owned(), it.ip())));
        }
        Ok(Self(hosts))
    }

    /// Takes `IP:PORT`.
    pub fn address(&self, text: &str) -> Result<SocketAddr, Failure> {
        let address: SocketAddr = text.parse().map_err(|_| Failure::BadAddress)?;
        self.find(&address.ip().to_string(), address.port())
    }

    pub fn endpoint(&self, url: &str) -> Result<Endpoint, Failure> {
        let uri = url.parse::<Uri>().ok().filter(|uri| uri.scheme_str() == Some("http"));
        let uri = uri.ok_or(Failure::BadAddress)?;
        let (host, port) = (uri.host().unwrap_or_default(), uri.port_u16().unwrap_or(80));
        let path = uri.path_and_query().map_or("/", |path| path.as_str()).to_owned();
        Ok(Endpoint { address: self.find(host, port)?, host: format!("{host}:{port}"), path })
    }

    fn find(&self, host: &str, port: u16) -> Result<SocketAddr, Failure> {
        let is_it = |(name, ip): &&(String, IpAddr)| {
            name.eq_ignore_ascii_case(host) || host.parse() == Ok(*ip)
        };
        let found = self.0.iter().find(is_it).map(|&(_, ip)| SocketAddr::new(ip, port));
        found.ok_or_else(|| Failure::OtherHost(host.to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_named_hosts_pass() {
        let hosts = Hosts::look_up(["LocalHost", "127.0.0.3"].into_iter()).unwrap();
        assert_eq!(hosts.address("127.0.0.1:9001").unwrap().port(), 9001);
        assert!(hosts.address("127.0.0.3:9001").is_ok());
        assert!(matches!(hosts.address("127.0.0.2:9001"), Err(Failure::OtherHost(_))));
        assert_eq!(hosts.endpoint("http://localhost:9002/cap").unwrap().address.port(), 9002);
        for url in ["http://127.0.0.2/cap", "http://127.0.0.1@127.0.0.2/", "http://other.invalid/"]
        {
            assert!(matches!(hosts.endpoint(url), Err(Failure::OtherHost(_))), "{url}");
        }
        assert!(matches!(hosts.endpoint("https://127.0.0.1/"), Err(Failure::BadAddress)));
    }
}
