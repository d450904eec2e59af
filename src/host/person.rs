//! Somebody as an operator names them: by name or by id.

use super::Rejection;
use crate::services::{Account, AvatarName, ServiceResult, Services};
use anyhow::Result;
use region_format::AgentId;

pub enum Person {
    Id(AgentId),
    Name(AvatarName),
}

impl Person {
    pub fn parse(text: &str) -> Result<Self> {
        match uuid::Uuid::try_parse(text.trim()) {
            Ok(id) => Ok(Self::Id(id.into())),
            Err(_) => text.parse().map(Self::Name).map_err(Rejection::invalid),
        }
    }

    pub fn account(&self, services: &Services) -> ServiceResult<Option<Account>> {
        match self {
            Self::Id(id) => services.accounts.by_id(*id),
            Self::Name(name) => services.accounts.by_name(name),
        }
    }

    pub fn is(&self, id: AgentId, name: &str) -> bool {
        match self {
            Self::Id(wanted) => *wanted == id,
            Self::Name(wanted) => wanted.key() == name.to_lowercase(),
        }
    }
}
