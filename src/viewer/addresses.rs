//! Who is calling, and at which of this machine's addresses they can reach it.

use crate::net::http::Request;
use crate::services::RegionInfo;
use crate::settings::{Host, Interfaces, Settings};
use std::net::{IpAddr, Ipv4Addr, SocketAddrV4};

const FORWARDED_FOR: &str = "X-Forwarded-For";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Visitor {
    /// Unspecified if the proxy did not say.
    pub address: IpAddr,
    /// This machine's address, for one who is on its own side of the router.
    pub nearby: Option<Ipv4Addr>,
}

impl From<IpAddr> for Visitor {
    fn from(address: IpAddr) -> Self {
        Self { address, nearby: None }
    }
}

pub struct Addresses {
    public: Host,
    port: u16,
    proxy: Option<Proxy>,
    /// None on a grid: ROBUST and other simulators give out the public address, and a viewer must
    /// not know one region by two.
    interfaces: Option<Interfaces>,
}

struct Proxy {
    /// The host in `public_url`.
    host: String,
    /// With none, it is on loopback.
    address: Option<Ipv4Addr>,
}

impl Addresses {
    /// `port` is the HTTP port that was bound.
    pub fn new(settings: &Settings, port: u16, interfaces: Interfaces) -> Self {
        let address = settings.proxy_address.as_ref().map(|host| host.ip);
        Self {
            public: settings.public_address.clone(),
            port,
            proxy: settings
                .public_url
                .as_ref()
                .map(|url| Proxy { host: url.host().into(), address }),
            interfaces: settings.grid.is_none().then_some(interfaces),
        }
    }

    pub fn visitor(&self, request: &Request) -> Visitor {
        let peer = request.peer.ip().to_canonical();
        let is_sender = |proxy: &&Proxy| proxy.address.map_or(peer.is_loopback(), |it| it == peer);
        let forwarded = request.headers.all(FORWARDED_FOR).last();
        let (address, dialled) = match self.proxy.as_ref().filter(is_sender) {
            Some(proxy) => {
                // The proxy wrote the last entry. Those before it are the visitor's own claims.
                let last = forwarded.and_then(|list| list.rsplit(',').next()?.trim().parse().ok());
                let address: IpAddr = last.unwrap_or(Ipv4Addr::UNSPECIFIED.into());
                (address.to_canonical(), proxy.host.as_str())
            }
            // Some other proxy: where it stands says nothing of where the visitor does, and must
            // not lend them the rights of this machine.
            None if forwarded.is_some() && peer.is_loopback() => {
                return IpAddr::from(Ipv4Addr::UNSPECIFIED).into();
            }
            None if forwarded.is_some() => return peer.into(),
            None => {
                let host = request.headers.get("Host").unwrap_or_default();
                (peer, host.split(':').next().unwrap_or_default())
            }
        };
        let nearby = match address {
            IpAddr::V4(client) => self.nearby(client, dialled),
            IpAddr::V6(_) => None,
        };
        Visitor { address, nearby }
    }

    /// `dialled` is the host that the visitor asked for, which tells how they came.
    fn nearby(&self, client: Ipv4Addr, dialled: &str) -> Option<Ipv4Addr> {
        let interfaces = self.interfaces.as_ref()?;
        let facing = interfaces.facing(client);
        if let Ok(dialled) = dialled.parse::<Ipv4Addr>() {
            // Any other address took them through a router or a tunnel, and so will again.
            let is_direct =
                interfaces.has(dialled) && dialled.is_loopback() == client.is_loopback();
            let is_routed_lan = is_private(client) && dialled != self.public.ip;
            return facing.or(is_routed_lan.then_some(dialled)).filter(|_| is_direct);
        }
        // A router puts its own address on what it turns back, and some do so on all they forward.
        let is_relayed = interfaces.routers.contains(&client);
        // On this machine the name means what it does to us, unless a tunnel ends here.
        let has_our_view =
            interfaces.has(client) && dialled.eq_ignore_ascii_case(&self.public.name);
        facing.filter(|_| !is_relayed && !has_our_view)
    }

    /// The address of the HTTP port for a nearby visitor, if it is not the usual one.
    pub fn server_uri(&self, nearby: Option<Ipv4Addr>) -> Option<String> {
        // With a loopback public address the port listens nowhere else.
        let is_usual = self.proxy.is_some() || self.public.ip.is_loopback();
        let ip = nearby.filter(|ip| !is_usual && *ip != self.public.ip)?;
        Some(format!("http://{ip}:{}/", self.port))
    }

    /// One of this server's regions, which listens on `interface`, as a nearby visitor reaches it.
    pub fn seen_from(
        &self,
        nearby: Ipv4Addr,
        region: RegionInfo,
        interface: Ipv4Addr,
    ) -> RegionInfo {
        let ip = if interface.is_unspecified() { nearby } else { interface };
        let server_uri = self.server_uri(Some(nearby)).unwrap_or(region.server_uri);
        RegionInfo { udp: SocketAddrV4::new(ip, region.udp.port()), server_uri, ..region }
    }
}

/// With 100.64.0.0/10, which private networks that span the internet use.
fn is_private(ip: Ipv4Addr) -> bool {
    ip.is_private() || matches!(ip.octets(), [100, 64..=127, ..])
}
