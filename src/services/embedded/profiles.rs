//! Profiles, notes and picks in SQLite.

use super::Store;
use crate::services::{About, Interests, MAX_PICKS, Pick, Profile, Profiles};
use crate::services::{ServiceError, ServiceResult};
use glam::DVec3;
use region_format::{AgentId, AssetId, ParcelId};
use rusqlite::{OptionalExtension, Params, Row, params};
use uuid::Uuid;

impl Profiles for Store {
    fn get(&self, agent: AgentId) -> ServiceResult<Profile> {
        self.database.read(|sql| {
            let mut query = sql.prepare_cached("SELECT * FROM profiles WHERE agent = ?")?;
            Ok(query.query_row([agent.0], profile).optional()?.unwrap_or_default())
        })
    }

    fn set_about(&self, agent: AgentId, about: &About) -> ServiceResult<()> {
        let About { text, picture, first_life_text, first_life_picture, url, publish, mature } =
            about;
        let (picture, first_life_picture) = (picture.0, first_life_picture.0);
        self.update_profile(
            agent,
            "UPDATE profiles SET text = ?, picture = ?, first_life_text = ?,
                first_life_picture = ?, url = ?, publish = ?, mature = ? WHERE agent = ?",
            (text, picture, first_life_text, first_life_picture, url, publish, mature, agent.0),
        )
    }

    fn set_interests(&self, agent: AgentId, interests: &Interests) -> ServiceResult<()> {
        let Interests { wants_mask, wants, skills_mask, skills, languages } = interests;
        self.update_profile(
            agent,
            "UPDATE profiles SET wants_mask = ?, wants = ?, skills_mask = ?, skills = ?,
                languages = ? WHERE agent = ?",
            (wants_mask, wants, skills_mask, skills, languages, agent.0),
        )
    }

    fn set_hides_online(&self, agent: AgentId, hides: bool) -> ServiceResult<()> {
        let update = "UPDATE profiles SET hides_online = ? WHERE agent = ?";
        self.update_profile(agent, update, (hides, agent.0))
    }

    fn notes(&self, author: AgentId, subject: AgentId) -> ServiceResult<String> {
        let query = "SELECT notes FROM profile_notes WHERE author = ? AND subject = ?";
        self.database.read(|sql| {
            let notes = sql.query_row(query, [author.0, subject.0], |row| row.get(0));
            Ok(notes.optional()?.unwrap_or_default())
        })
    }

    fn set_notes(&self, author: AgentId, subject: AgentId, notes: &str) -> ServiceResult<()> {
        let replace = "REPLACE INTO profile_notes VALUES (?, ?, ?)";
        self.database.write(|sql| sql.execute(replace, (author.0, subject.0, notes)).map(drop))
    }

    fn picks(&self, agent: AgentId) -> ServiceResult<Vec<Pick>> {
        self.database.read(|sql| {
            sql.prepare_cached("SELECT * FROM picks WHERE agent = ? ORDER BY number")?
                .query_map([agent.0], pick)?
                .collect()
        })
    }

    fn set_pick(&self, agent: AgentId, pick: &Pick) -> ServiceResult<()> {
        let Pick { id, name, description, picture, parcel, position: at } = pick;
        let transaction = self.database.begin()?;
        transaction.run(|sql| {
            sql.execute(
                "REPLACE INTO picks VALUES ((SELECT number FROM picks WHERE agent = ?1 AND id = ?2),
                    ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
                params![agent.0, id, name, description, picture.0, parcel.0, at.x, at.y, at.z],
            )
        })?;
        if transaction.count("picks", "agent", agent)? > MAX_PICKS {
            return Err(ServiceError::Refused(format!(
                "A profile holds {MAX_PICKS} picks at most."
            )));
        }
        transaction.commit()
    }

    fn remove_pick(&self, agent: AgentId, pick: Uuid) -> ServiceResult<()> {
        let delete = "DELETE FROM picks WHERE agent = ? AND id = ?";
        self.database.write(|sql| sql.execute(delete, [agent.0, pick]).map(drop))
    }
}

impl Store {
    fn update_profile(
        &self,
        agent: AgentId,
        update: &str,
        values: impl Params,
    ) -> ServiceResult<()> {
        self.database.write(|sql| {
            sql.execute("INSERT OR IGNORE INTO profiles (agent) VALUES (?)", [agent.0])?;
            sql.execute(update, values).map(drop)
        })
    }
}

fn profile(row: &Row) -> rusqlite::Result<Profile> {
    Ok(Profile {
        about: About {
            text: row.get("text")?,
            picture: AssetId(row.get("picture")?),
            first_life_text: row.get("first_life_text")?,
            first_life_picture: AssetId(row.get("first_life_picture")?),
            url: row.get("url")?,
            publish: row.get("publish")?,
            mature: row.get("mature")?,
        },
        interests: Interests {
            wants_mask: row.get("wants_mask")?,
            wants: row.get("wants")?,
            skills_mask: row.get("skills_mask")?,
            skills: row.get("skills")?,
            languages: row.get("languages")?,
        },
        hides_online: row.get("hides_online")?,
    })
}

fn pick(row: &Row) -> rusqlite::Result<Pick> {
    Ok(Pick {
        id: row.get("id")?,
        name: row.get("name")?,
        description: row.get("description")?,
        picture: AssetId(row.get("picture")?),
        parcel: ParcelId(row.get("parcel")?),
        position: DVec3::new(row.get("x")?, row.get("y")?, row.get("z")?),
    })
}
