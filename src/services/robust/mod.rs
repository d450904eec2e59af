//! The services of an existing OpenSimulator grid, reached over HTTP.
//!
//! Estates, bakes and the library stay with the embedded services, and so does what an optional
//! service would keep if the grid does not run it.

mod accounts;
mod assets;
mod authorization;
mod avatars;
pub mod disk_cache;
mod endpoint;
mod friends;
mod grid;
mod groups;
mod health;
mod inventory;
mod memo;
mod messages;
mod mutes;
mod preferences;
mod presence;
mod profiles;
mod record;

pub use disk_cache::DiskCache;

use super::{CachedAssets, ServiceError, ServiceResult, Services, http, refuse};
use crate::settings::{GridSettings, Service, Url};
use base64::prelude::{BASE64_STANDARD, Engine};
use endpoint::Endpoint;
use health::Health;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use ureq::tls::{Certificate, PemItem, parse_pem};

/// How long ROBUST may be silent in a call.
pub const PATIENCE: Duration = Duration::from_secs(10);
/// For a call whose bytes keep coming, such as a large asset on a slow line.
const LONGEST_CALL: Duration = Duration::from_secs(120);

/// Puts the grid's services in the place of `local`'s. `folder` is the data folder. It makes no call.
pub fn open(
    settings: &GridSettings,
    folder: &Path,
    local: Services,
    patience: Duration,
) -> ServiceResult<Services> {
    let agent = http::agent(LONGEST_CALL, &roots(settings, folder)?);
    let credentials = credentials(settings)?;
    let backlog = local.backlog.clone();
    let mut servers = HashMap::<String, Arc<Health>>::new();
    let mut endpoint = |name, url: &Url, path: &str, credentials| Endpoint {
        name,
        url: format!("{url}{path}"),
        agent: agent.clone(),
        credentials,
        patience,
        health: servers.entry(url.to_string()).or_default().clone(),
        absent_until: Default::default(),
        backlog: backlog.clone(),
    };
    // These two are not on the private port, and are not told its password.
    let authorization = settings.services.get(&Service::Authorization).map(|url| {
        Arc::new(authorization::Remote(endpoint("authorization", url, "", None))) as Arc<_>
    });
    let profiles = settings.services.get(&Service::Profiles).or(settings.login_url.as_ref());
    let profiles = match profiles.map(|url| endpoint("profile", url, "/", None)) {
        Some(endpoint) => Arc::new(profiles::Remote { endpoint, local: local.profiles }),
        None => local.profiles,
    };

    let mut at = |service, name, path| {
        let url = settings.services.get(&service).unwrap_or(&settings.private_url);
        endpoint(name, url, path, credentials.clone())
    };
    let cache_bytes = u64::from(settings.asset_cache_gigabytes) << 30;
    let cache = DiskCache::new(folder.join("cache/assets"), cache_bytes);
    let assets = assets::Remote::new(at(Service::Assets, "asset", ""), cache, local.assets);
    let (regions, map) = (at(Service::Grid, "region", "/grid"), at(Service::Map, "map", "/map"));
    let (avatars, preferences) = (
        at(Service::Avatars, "avatar", "/avatar"),
        at(Service::AgentPreferences, "preferences", "/agentprefs"),
    );
    Ok(Services {
        accounts: Arc::new(accounts::Remote::new(at(Service::Accounts, "account", "/accounts"))),
        assets: Arc::new(CachedAssets::new(assets)),
        authorization,
        avatars: Arc::new(avatars::Remote::new(avatars, local.avatars)),
        friends: Arc::new(friends::Remote(at(Service::Friends, "friends", "/friends"))),
        grid: Arc::new(grid::Remote::new(regions, map, local.grid)),
        grid_users: Arc::new(presence::Places(at(Service::GridUsers, "grid user", "/griduser"))),
        groups: Arc::new(groups::Remote::new(at(Service::Groups, "groups", "/groups"))),
        inventory: Arc::new(inventory::Remote::new(at(
            Service::Inventory,
            "inventory",
            "/xinventory",
        ))),
        mutes: Arc::new(mutes::Remote::new(at(Service::Mutes, "mute", "/mutelist"), local.mutes)),
        offline_messages: Arc::new(messages::Remote {
            endpoint: at(Service::OfflineMessages, "offline message", "/offlineim"),
            local: local.offline_messages,
        }),
        preferences: Arc::new(preferences::Remote::new(preferences, local.preferences)),
        presence: Arc::new(presence::Sessions::new(at(Service::Presence, "presence", "/presence"))),
        profiles,
        ..local
    })
}

fn credentials(settings: &GridSettings) -> ServiceResult<Option<String>> {
    match (&settings.user, &settings.password) {
        (None, None) => Ok(None),
        (Some(user), Some(password)) => {
            Ok(Some(format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{}", password.0)))))
        }
        _ => refuse("[grid] needs both user and password, or neither"),
    }
}

/// Those of `certificate_file`, or none.
pub fn roots(settings: &GridSettings, folder: &Path) -> ServiceResult<Vec<Certificate<'static>>> {
    let Some(file) = &settings.certificate_file else { return Ok(Vec::new()) };
    let file = &folder.join(file);
    let text = crate::settings::read_text(file);
    let text = text.map_err(|error| ServiceError::Failed(format!("{error:#}")))?;
    let found = parse_pem(text.as_bytes()).filter_map(|item| match item {
        Ok(PemItem::Certificate(certificate)) => Some(certificate),
        _ => None,
    });
    let found: Vec<_> = found.collect();
    if found.is_empty() {
        return refuse(format!("{} holds no certificate in PEM form", file.display()));
    }
    Ok(found)
}
