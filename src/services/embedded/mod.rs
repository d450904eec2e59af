//! The services of a standalone world, kept in SQLite.
//!
//! Assets have a file of their own, so that a long import never holds up a login. Sessions and
//! running regions end with the process, so they are kept in memory only: they cost no write, none
//! is left over from a crash, and a command run beside the server cannot disturb them.

mod accounts;
mod assets;
mod avatars;
mod bakes;
mod bans;
mod database;
mod estates;
mod founding;
mod friends;
mod grid;
mod grid_users;
mod groups;
mod hasher;
mod inventory;
mod messages;
mod mutes;
mod presence;
mod profiles;
mod salted_md5;
#[cfg(test)]
mod tests;

pub use founding::Founding;
pub use salted_md5::SaltedMd5;

use super::{CachedAssets, ServiceError, ServiceResult, Services};
use database::{Database, Schema};
use std::path::Path;
use std::sync::Arc;

// A released migration never changes. Add another, and a sample of the version that it makes.
const SERVICES: Schema = Schema { file: "services.db", migrations: &[SERVICES_1] };
const SERVICES_1: &str = concat!(
    include_str!("schema/services-1/accounts.sql"),
    include_str!("schema/services-1/avatars.sql"),
    include_str!("schema/services-1/bans.sql"),
    include_str!("schema/services-1/estates.sql"),
    include_str!("schema/services-1/groups.sql"),
    include_str!("schema/services-1/inventory.sql"),
    include_str!("schema/services-1/profiles.sql"),
    include_str!("schema/services-1/mutes.sql"),
    include_str!("schema/services-1/friends.sql"),
    include_str!("schema/services-1/messages.sql"),
);
const ASSETS: Schema = Schema { file: "assets.db", migrations: &[ASSETS_1] };
const ASSETS_1: &str =
    concat!(include_str!("schema/assets-1.sql"), include_str!("schema/bakes-1.sql"));

/// The databases' names. Rows of the first refer to those of the second.
pub const FILES: [&str; 2] = [SERVICES.file, ASSETS.file];

/// Opens, or makes, the two databases in `folder`. Several processes may have them open at once.
pub fn open(folder: &Path) -> ServiceResult<Services> {
    std::fs::create_dir_all(folder)
        .map_err(|error| ServiceError::Failed(format!("{}: {error}", folder.display())))?;
    Ok(assemble(Store::new(Database::open(folder, &SERVICES)?), Database::open(folder, &ASSETS)?))
}

/// The databases in `folder` that [`open`] would refuse, and why. It changes nothing.
pub fn unreadable(folder: &Path) -> impl Iterator<Item = (std::path::PathBuf, ServiceError)> {
    [SERVICES, ASSETS].into_iter().filter_map(|schema| {
        let path = folder.join(schema.file);
        schema.check_header(&path).err().map(|error| (path, error))
    })
}

/// Services that keep nothing, for tests. Here an open asset batch holds up readers too.
pub fn in_memory() -> ServiceResult<Services> {
    Ok(assemble(Store::new(Database::in_memory(&SERVICES)?), Database::in_memory(&ASSETS)?))
}

fn assemble(store: Arc<Store>, assets: Database) -> Services {
    let assets = assets::AssetStore(Arc::new(assets));
    Services {
        accounts: store.clone(),
        authorization: None,
        avatars: store.clone(),
        backlog: Default::default(),
        bakes: Arc::new(assets.clone()),
        bans: store.clone(),
        preferences: store.clone(),
        presence: Arc::new(presence::Sessions::default()),
        groups: store.clone(),
        grid: Arc::new(grid::Regions::default()),
        grid_users: store.clone(),
        profiles: store.clone(),
        mutes: store.clone(),
        friends: store.clone(),
        offline_messages: store.clone(),
        assets: Arc::new(CachedAssets::new(assets)),
        inventory: store.clone(),
        library: Arc::default(),
        estates: store,
    }
}

/// The services that share one database, because making an account changes several of them.
struct Store {
    database: Database,
    hasher: hasher::Hasher,
}

impl Store {
    fn new(database: Database) -> Arc<Self> {
        Arc::new(Self { database, hasher: hasher::Hasher::default() })
    }
}
