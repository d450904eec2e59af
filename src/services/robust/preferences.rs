//! Viewer preferences on the grid, or here if it does not keep them.

use super::endpoint::{Endpoint, Repeat};
use super::memo::Memo;
use super::record::{Form, Record};
use crate::services::{AgentPreferences, Preferences, ServiceResult};
use region_format::{AgentId, PermissionMask};
use std::sync::Arc;

pub struct Remote {
    endpoint: Endpoint,
    local: Arc<dyn AgentPreferences>,
    known: Memo<AgentId, Preferences>,
}

impl Remote {
    pub fn new(endpoint: Endpoint, local: Arc<dyn AgentPreferences>) -> Self {
        Self { endpoint, local, known: Memo::new(15) }
    }

    fn fetch(&self, agent: AgentId) -> ServiceResult<Preferences> {
        let form = Form::new("getagentprefs").with("UserID", agent);
        let Some(reply) = self.endpoint.call_if_offered(&form, Repeat::Harmless)? else {
            return self.local.get(agent);
        };
        let usual = Preferences::default();
        if reply.child("AccessPrefs").is_none() {
            return Ok(usual);
        }
        let mask = |name| PermissionMask::from_bits_retain(reply.bits(name));
        let hover_height = Some(reply.number::<f32>("HoverHeight")).filter(|it| it.is_finite());
        // The grid writes zero for "never set".
        let next_owner_may = Some(mask("PermNextOwner")).filter(|mask| !mask.is_empty());
        Ok(Preferences {
            maturity: Preferences::maturity_of(reply.text("AccessPrefs")),
            hover_height: hover_height.unwrap_or_default(),
            language: reply.text("Language").into(),
            language_is_public: reply.flag("LanguageIsPublic"),
            everyone_may: mask("PermEveryone"),
            group_may: mask("PermGroup"),
            next_owner_may: next_owner_may.unwrap_or(usual.next_owner_may),
        })
    }
}

impl AgentPreferences for Remote {
    fn get(&self, agent: AgentId) -> ServiceResult<Preferences> {
        self.known.get(agent, || self.fetch(agent))
    }

    fn set(&self, agent: AgentId, preferences: &Preferences) -> ServiceResult<()> {
        let form = Form::new("setagentprefs")
            .with("PrincipalID", agent)
            .with("AccessPrefs", Preferences::RATINGS[usize::from(preferences.maturity.min(2))])
            .with("HoverHeight", preferences.hover_height)
            .with("Language", &preferences.language)
            .with("LanguageIsPublic", preferences.language_is_public)
            .with("PermEveryone", preferences.everyone_may.bits() as i32)
            .with("PermGroup", preferences.group_may.bits() as i32)
            .with("PermNextOwner", preferences.next_owner_may.bits() as i32);
        match self.endpoint.call_if_offered(&form, Repeat::Harmless)? {
            Some(reply) => self.endpoint.confirm(&form, &reply)?,
            None => self.local.set(agent, preferences)?,
        }
        self.known.put(agent, preferences.clone());
        Ok(())
    }
}
