//! Profiles by JSON-RPC on the grid's public port, or here if it does not keep them.

use super::endpoint::{Endpoint, Repeat};
use super::refuse;
use crate::services::{About, Interests, MAX_PICKS, Pick, Profile, Profiles, ServiceResult};
use glam::DVec3;
use region_format::AgentId;
use serde_json::{Value, json};
use std::sync::Arc;
use uuid::Uuid;

const NO_SUCH_METHOD: [i64; 2] = [-32600, -32601];

pub struct Remote {
    pub endpoint: Endpoint,
    pub local: Arc<dyn Profiles>,
}

impl Remote {
    /// `None` if the grid keeps no profiles.
    fn call(&self, method: &str, params: Value) -> ServiceResult<Option<Value>> {
        let id = Uuid::new_v4();
        let body = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        let (kind, body) = ("application/json-rpc", super::record::storable(&body.to_string()));
        let reply = self.endpoint.post("", kind, body.as_bytes(), Repeat::Harmless)?;
        let Some(reply) = reply else { return Ok(None) };
        let failed = |cause| self.endpoint.fault(format_args!("failed at {method}: {cause}"));
        let reply = serde_json::from_slice(&reply);
        let mut reply: serde_json::Map<_, _> = reply.map_err(|error| failed(error.to_string()))?;
        match reply.get("error") {
            None => Ok(Some(reply.remove("result").unwrap_or_default())),
            Some(error) if NO_SUCH_METHOD.iter().any(|code| error["code"] == *code) => Ok(None),
            Some(error) => Err(failed(error["message"].to_string())),
        }
    }

    fn properties(&self, agent: AgentId) -> ServiceResult<Option<Value>> {
        self.call("avatar_properties_request", json!({"UserId": agent}))
    }

    /// An update does nothing until a request has made the profile's row.
    fn update(&self, agent: AgentId, method: &str, params: Value) -> ServiceResult<Option<()>> {
        self.properties(agent)?.map(|_| self.call(method, params).map(drop)).transpose()
    }

    fn pick_ids(&self, agent: AgentId) -> ServiceResult<Option<Vec<Uuid>>> {
        let list = self.call("avatarpicksrequest", json!({"creatorId": agent}))?;
        let ids = |list: Value| {
            list.as_array().into_iter().flatten().map(|pick| id(&pick["pickuuid"])).collect()
        };
        Ok(list.map(ids))
    }
}

impl Profiles for Remote {
    fn get(&self, agent: AgentId) -> ServiceResult<Profile> {
        let local = self.local.get(agent)?;
        let Some(it) = self.properties(agent)? else { return Ok(local) };
        let mask = |name: &str| it[name].as_i64().unwrap_or_default() as u32;
        let about = About {
            text: text(&it["AboutText"]),
            picture: id(&it["ImageId"]),
            first_life_text: text(&it["FirstLifeText"]),
            first_life_picture: id(&it["FirstLifeImageId"]),
            url: text(&it["WebUrl"]),
            publish: it["PublishProfile"] == true,
            mature: it["PublishMature"] == true,
        };
        let interests = Interests {
            wants_mask: mask("WantToMask"),
            wants: text(&it["WantToText"]),
            skills_mask: mask("SkillsMask"),
            skills: text(&it["SkillsText"]),
            languages: text(&it["Language"]),
        };
        Ok(Profile { about, interests, ..local })
    }

    fn set_about(&self, agent: AgentId, about: &About) -> ServiceResult<()> {
        let params = json!({
            "UserId": agent,
            "AboutText": about.text,
            "ImageId": about.picture,
            "FirstLifeText": about.first_life_text,
            "FirstLifeImageId": about.first_life_picture,
            "WebUrl": about.url,
            "PublishProfile": about.publish,
            "PublishMature": about.mature,
        });
        let done = self.update(agent, "avatar_properties_update", params)?;
        done.map_or_else(|| self.local.set_about(agent, about), Ok)
    }

    fn set_interests(&self, agent: AgentId, interests: &Interests) -> ServiceResult<()> {
        let params = json!({
            "UserId": agent,
            "WantToMask": interests.wants_mask as i32,
            "WantToText": interests.wants,
            "SkillsMask": interests.skills_mask as i32,
            "SkillsText": interests.skills,
            "Language": interests.languages,
        });
        let done = self.update(agent, "avatar_interests_update", params)?;
        done.map_or_else(|| self.local.set_interests(agent, interests), Ok)
    }

    /// The grid's flag for this is off for all who never set it, and so says nothing.
    fn set_hides_online(&self, agent: AgentId, hides: bool) -> ServiceResult<()> {
        self.local.set_hides_online(agent, hides)
    }

    fn notes(&self, author: AgentId, subject: AgentId) -> ServiceResult<String> {
        let params = json!({"UserId": author, "TargetId": subject});
        let reply = self.call("avatarnotesrequest", params)?;
        reply.map_or_else(|| self.local.notes(author, subject), |it| Ok(text(&it["Notes"])))
    }

    fn set_notes(&self, author: AgentId, subject: AgentId, notes: &str) -> ServiceResult<()> {
        let params = json!({"UserId": author, "TargetId": subject, "Notes": notes});
        let reply = self.call("avatar_notes_update", params)?;
        reply.map_or_else(|| self.local.set_notes(author, subject, notes), |_| Ok(()))
    }

    fn picks(&self, agent: AgentId) -> ServiceResult<Vec<Pick>> {
        let Some(ids) = self.pick_ids(agent)? else { return self.local.picks(agent) };
        let pick = |pick_id: Uuid| {
            let params = json!({"CreatorId": agent, "PickId": pick_id});
            let it = self.call("pickinforequest", params)?.unwrap_or_default();
            Ok(Pick {
                id: pick_id,
                name: text(&it["Name"]),
                description: text(&it["Desc"]),
                picture: id(&it["SnapshotId"]),
                parcel: id(&it["ParcelId"]),
                position: position(&text(&it["GlobalPos"])).unwrap_or_default(),
            })
        };
        ids.into_iter().take(MAX_PICKS as usize).map(pick).collect()
    }

    fn set_pick(&self, agent: AgentId, pick: &Pick) -> ServiceResult<()> {
        let Some(ids) = self.pick_ids(agent)? else { return self.local.set_pick(agent, pick) };
        let (id, DVec3 { x, y, z }) = (own_id(agent, &ids, pick.id), pick.position);
        if !ids.contains(&id) && ids.len() >= MAX_PICKS as usize {
            return refuse(format!("A profile holds at most {MAX_PICKS} picks."));
        }
        let params = json!({
            "PickId": id,
            "CreatorId": agent,
            "Name": pick.name,
            "Desc": pick.description,
            "SnapshotId": pick.picture,
            "ParcelId": pick.parcel,
            "GlobalPos": format!("<{x}, {y}, {z}>"),
            "Enabled": true,
        });
        self.call("picks_update", params).map(drop)
    }

    fn remove_pick(&self, agent: AgentId, pick: Uuid) -> ServiceResult<()> {
        let Some(ids) = self.pick_ids(agent)? else { return self.local.remove_pick(agent, pick) };
        self.call("picks_delete", json!({"pickId": own_id(agent, &ids, pick)})).map(drop)
    }
}

/// The grid knows a pick by its id alone, so one that a viewer chose could name another person's.
fn own_id(agent: AgentId, theirs: &[Uuid], asked: Uuid) -> Uuid {
    if theirs.contains(&asked) { asked } else { Uuid::new_v5(&agent.0, asked.as_bytes()) }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

fn id<T: From<Uuid>>(value: &Value) -> T {
    Uuid::try_parse(&text(value)).unwrap_or_default().into()
}

fn position(text: &str) -> Option<DVec3> {
    let parts = text.trim_matches(['<', '>']).split(',').map(|part| part.trim().parse().ok());
    Some(DVec3::from_array(parts.collect::<Option<Vec<_>>>()?.try_into().ok()?))
}
