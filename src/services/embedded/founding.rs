//! Fills new databases with what comes from elsewhere, under the ids that it had there.

use super::database::Database;
use super::{ASSETS, SERVICES, SaltedMd5, Store, accounts, assemble, estates, groups, inventory};
use crate::services::{Account, Folder, Group, Item, ServiceResult, Services, refuse};
use region_format::{AgentId, Estate, RegionId};
use rusqlite::params;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

/// Nothing is synced: the caller drops this and then syncs the files, or else deletes them.
pub struct Founding {
    pub services: Services,
    store: Arc<Store>,
}

impl Founding {
    pub fn open(folder: &Path) -> ServiceResult<Self> {
        let open = |schema| Database::open(folder, schema)?.without_syncing();
        let store = Store::new(open(&SERVICES)?);
        Ok(Self { services: assemble(store.clone(), open(&ASSETS)?), store })
    }

    /// Without an inventory. Refused if its id or name is taken.
    pub fn add_account(
        &self,
        account: &Account,
        password: Option<&SaltedMd5>,
    ) -> ServiceResult<()> {
        let known = &self.services.accounts;
        if let Some(holder) = known.by_name(&account.name)?.or(known.by_id(account.id)?) {
            return refuse(format!("{}, {}, has the same name or id", holder.name, holder.id));
        }
        let hash = password.unwrap_or(&SaltedMd5::locked()).to_stored();
        self.store.database.write(|sql| accounts::insert(sql, account, &hash).map(drop))
    }

    /// `folders` are a whole and sound tree.
    pub fn add_folders(&self, owner: AgentId, folders: &[Folder]) -> ServiceResult<()> {
        self.store.database.write(|sql| {
            folders.iter().try_for_each(|folder| inventory::rows::insert_folder(sql, owner, folder))
        })
    }

    /// Each is in a folder of its owner's.
    pub fn add_items(&self, items: &[Item]) -> ServiceResult<()> {
        self.store.database.write(|sql| {
            items.iter().try_for_each(|item| inventory::rows::put_item(sql, item.owner, item))
        })
    }

    pub fn add_group(&self, group: &Group) -> ServiceResult<()> {
        self.store.database.write(|sql| groups::rows::save(sql, &Group::default(), group))
    }

    /// They take the place of the default estate, so there must be one at least.
    pub fn set_estates<'a>(
        &self,
        all: impl IntoIterator<Item = &'a Estate>,
        of_region: &HashMap<RegionId, u32>,
    ) -> ServiceResult<()> {
        self.store.database.write(|sql| {
            sql.execute("DELETE FROM estates", [])?;
            for estate in all {
                sql.execute("INSERT INTO estates (id, name) VALUES (?, '')", [estate.id])?;
                estates::update(sql, &Estate { revision: 1, ..estate.clone() })?;
            }
            let mut insert = sql.prepare("INSERT INTO estate_regions VALUES (?, ?)")?;
            of_region
                .iter()
                .try_for_each(|(region, id)| insert.execute(params![region.0, id]).map(drop))
        })
    }
}
