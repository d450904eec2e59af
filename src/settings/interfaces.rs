//! This machine's IPv4 networks and their routers.

use anyhow::{Context, Result};
use if_addrs::IfAddr;
use std::net::Ipv4Addr;

#[derive(Clone, Debug, Default)]
pub struct Interfaces {
    /// Each of its addresses other than loopback, with its mask.
    pub networks: Vec<(Ipv4Addr, Ipv4Addr)>,
    /// The default gateways.
    pub routers: Vec<Ipv4Addr>,
}

impl Interfaces {
    pub fn of_this_machine() -> Result<Self> {
        let all = if_addrs::get_if_addrs().context("cannot list the network interfaces")?;
        let usable = all.into_iter().filter(|one| one.is_oper_up() && !one.is_loopback());
        let networks = usable.filter_map(|one| match one.addr {
            IfAddr::V4(address) => Some((address.ip, address.netmask)),
            IfAddr::V6(_) => None,
        });
        let routes = std::fs::read_to_string("/proc/net/route").unwrap_or_default();
        Ok(Self {
            networks: networks.collect(),
            routers: routes.lines().filter_map(gateway).collect(),
        })
    }

    pub fn has(&self, ip: Ipv4Addr) -> bool {
        ip.is_loopback() || self.networks.iter().any(|(own, _)| *own == ip)
    }

    /// This machine's address on the network that `other` is on, if they share one.
    pub fn facing(&self, other: Ipv4Addr) -> Option<Ipv4Addr> {
        if other.is_loopback() {
            return Some(Ipv4Addr::LOCALHOST);
        }
        let shared = self.networks.iter().rev().filter(|(own, mask)| own & mask == other & mask);
        shared.max_by_key(|(_, mask)| *mask).map(|(own, _)| *own)
    }

    /// The address on the way to the internet, rather than a container bridge's.
    pub fn main_address(&self) -> Ipv4Addr {
        let outward = self.routers.iter().find_map(|router| self.facing(*router));
        outward.or(self.networks.first().map(|(own, _)| *own)).unwrap_or(Ipv4Addr::LOCALHOST)
    }
}

/// A line has the interface, the destination and the gateway, each address as a number in hex.
fn gateway(route: &str) -> Option<Ipv4Addr> {
    let mut numbers = route.split_whitespace().skip(1).map(|it| u32::from_str_radix(it, 16).ok());
    let (destination, gateway) = (numbers.next()??, numbers.next()??);
    (destination == 0 && gateway != 0).then(|| gateway.to_ne_bytes().into())
}
