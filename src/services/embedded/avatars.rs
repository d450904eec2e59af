//! Appearances, wearables and preferences in SQLite.

use super::Store;
use crate::services::WornObject;
use crate::services::{AgentPreferences, Appearance, Avatars, Preferences, ServiceResult, Worn};
use region_format::{AgentId, AssetId, ItemId, PermissionMask};
use rusqlite::{OptionalExtension, Row, params};
use uuid::Uuid;

impl Avatars for Store {
    fn appearance(&self, agent: AgentId) -> ServiceResult<Option<Appearance>> {
        self.database.read(|sql| {
            let mut query = sql.prepare_cached("SELECT * FROM appearances WHERE agent = ?")?;
            query.query_row([agent.0], appearance).optional()
        })
    }

    fn set_appearance(&self, agent: AgentId, appearance: &Appearance) -> ServiceResult<()> {
        let Appearance { textures, visual_params, height, bake_keys } = appearance;
        let pack = |&(slot, key): &(u8, Uuid)| [slot].into_iter().chain(key.into_bytes());
        let bake_keys: Vec<u8> = bake_keys.iter().flat_map(pack).collect();
        self.database.write(|sql| {
            sql.prepare_cached(
                "REPLACE INTO appearances (agent, textures, visual_params, height, bake_keys)
                 VALUES (?, ?, ?, ?, ?)",
            )?
            .execute(params![agent.0, textures, visual_params, height, bake_keys])
            .map(drop)
        })
    }

    fn wearables(&self, agent: AgentId) -> ServiceResult<Vec<Worn>> {
        let worn = |row: &Row| {
            let (item, asset) = (ItemId(row.get("item")?), AssetId(row.get("asset")?));
            Ok(Worn { kind: row.get("kind")?, item, asset })
        };
        self.database.read(|sql| {
            sql.prepare_cached("SELECT * FROM wearables WHERE agent = ? ORDER BY position")?
                .query_map([agent.0], worn)?
                .collect()
        })
    }

    fn set_wearables(&self, agent: AgentId, wearables: &[Worn]) -> ServiceResult<()> {
        self.database.write(|sql| {
            sql.prepare_cached("DELETE FROM wearables WHERE agent = ?")?.execute([agent.0])?;
            let mut insert = sql.prepare_cached(
                "INSERT INTO wearables (agent, position, kind, item, asset) VALUES (?, ?, ?, ?, ?)",
            )?;
            (0u32..).zip(wearables).try_for_each(|(position, Worn { kind, item, asset })| {
                insert.execute(params![agent.0, position, kind, item.0, asset.0]).map(drop)
            })
        })
    }

    fn attachments(&self, agent: AgentId) -> ServiceResult<Vec<WornObject>> {
        let worn = |row: &Row| Ok(WornObject { point: row.get(0)?, item: ItemId(row.get(1)?) });
        self.database.read(|sql| {
            sql.prepare_cached("SELECT point, item FROM attachments WHERE agent = ?")?
                .query_map([agent.0], worn)?
                .collect()
        })
    }

    fn set_attachments(&self, agent: AgentId, attachments: &[WornObject]) -> ServiceResult<()> {
        self.database.write(|sql| {
            sql.prepare_cached("DELETE FROM attachments WHERE agent = ?")?.execute([agent.0])?;
            let mut insert = sql
                .prepare_cached("REPLACE INTO attachments (agent, item, point) VALUES (?, ?, ?)")?;
            (attachments.iter())
                .try_for_each(|it| insert.execute(params![agent.0, it.item.0, it.point]).map(drop))
        })
    }
}

fn appearance(row: &Row) -> rusqlite::Result<Appearance> {
    let bake_keys: Vec<u8> = row.get("bake_keys")?;
    let unpack = |&[slot, key @ ..]: &[u8; 17]| (slot, Uuid::from_bytes(key));
    Ok(Appearance {
        textures: row.get("textures")?,
        visual_params: row.get("visual_params")?,
        height: row.get("height")?,
        bake_keys: bake_keys.as_chunks().0.iter().map(unpack).collect(),
    })
}

impl AgentPreferences for Store {
    fn get(&self, agent: AgentId) -> ServiceResult<Preferences> {
        self.database.read(|sql| {
            let mut query = sql.prepare_cached("SELECT * FROM preferences WHERE agent = ?")?;
            Ok(query.query_row([agent.0], preferences).optional()?.unwrap_or_default())
        })
    }

    fn set(&self, agent: AgentId, preferences: &Preferences) -> ServiceResult<()> {
        self.database.write(|sql| {
            sql.prepare_cached(
                "REPLACE INTO preferences (agent, maturity, hover_height, language,
                 language_is_public, everyone_may, group_may, next_owner_may)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            )?
            .execute(params![
                agent.0,
                preferences.maturity,
                preferences.hover_height,
                preferences.language,
                preferences.language_is_public,
                preferences.everyone_may.bits(),
                preferences.group_may.bits(),
                preferences.next_owner_may.bits(),
            ])
            .map(drop)
        })
    }
}

fn preferences(row: &Row) -> rusqlite::Result<Preferences> {
    let mask = |column| row.get(column).map(PermissionMask::from_bits_retain);
    Ok(Preferences {
        maturity: row.get("maturity")?,
        hover_height: row.get("hover_height")?,
        language: row.get("language")?,
        language_is_public: row.get("language_is_public")?,
        everyone_may: mask("everyone_may")?,
        group_may: mask("group_may")?,
        next_owner_may: mask("next_owner_may")?,
    })
}
