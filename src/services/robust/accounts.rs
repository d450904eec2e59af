//! The grid's accounts, which only the grid makes and checks.

use super::endpoint::Endpoint;
use super::memo::Memo;
use super::record::{Form, Record};
use super::refuse;
use crate::protocol::xml::Element;
use crate::services::{Account, Accounts, AvatarName, Password, ServiceResult};
use region_format::AgentId;

const NOT_OURS: &str = "accounts belong to the grid";

pub struct Remote {
    endpoint: Endpoint,
    known: Memo<AgentId, Account>,
}

impl Remote {
    pub fn new(endpoint: Endpoint) -> Self {
        Self { endpoint, known: Memo::new(60) }
    }

    fn one(&self, form: &Form) -> ServiceResult<Option<Account>> {
        Ok(self.endpoint.ask(form)?.record("result").and_then(account))
    }
}

impl Accounts for Remote {
    fn by_id(&self, id: AgentId) -> ServiceResult<Option<Account>> {
        self.known.find(id, || self.one(&Form::new("getaccount").with("UserID", id)))
    }

    fn by_name(&self, name: &AvatarName) -> ServiceResult<Option<Account>> {
        let form = Form::new("getaccount").with("FirstName", name.first());
        self.one(&form.with("LastName", name.last()))
    }

    fn search(&self, text: &str, skip: usize, limit: usize) -> ServiceResult<Vec<Account>> {
        let text = text.to_lowercase();
        let words: Vec<_> = text.split_whitespace().take(2).collect();
        // Given two words, ROBUST would look for the first in first names only.
        let Some(longest) = words.iter().max_by_key(|word| word.len()) else { return Ok(vec![]) };
        let reply = self.endpoint.ask(&Form::new("getaccounts").with("query", longest))?;
        let mut found: Vec<_> = reply.records().filter_map(account).collect();
        found.retain(|it| words.iter().all(|word| it.name.key().contains(word)));
        found.sort_by_cached_key(|it| (!it.name.key().starts_with(words[0]), it.name.key()));
        Ok(found.into_iter().skip(skip).take(limit).collect())
    }

    fn create_at_level(
        &self,
        _: &[AvatarName],
        _: &Password,
        _: i32,
    ) -> ServiceResult<Vec<Account>> {
        refuse("accounts belong to the grid: make them there, with ROBUST's `create user`")
    }

    fn all(&self) -> ServiceResult<Vec<Account>> {
        refuse(NOT_OURS)
    }

    fn set_password(&self, _: AgentId, _: &Password) -> ServiceResult<()> {
        refuse(NOT_OURS)
    }

    fn set_level(&self, _: AgentId, _: i32) -> ServiceResult<()> {
        refuse(NOT_OURS)
    }

    fn authenticate(&self, _: &AvatarName, _: &Password) -> ServiceResult<Option<Account>> {
        refuse("Only the grid's own login checks passwords.")
    }
}

fn account(record: &Element) -> Option<Account> {
    Some(Account {
        id: record.id::<AgentId>("PrincipalID").non_nil()?,
        name: AvatarName::from_grid(record.text("FirstName"), record.text("LastName")).ok()?,
        created: record.number("Created"),
        level: record.number("UserLevel"),
        flags: record.bits("UserFlags"),
        title: record.text("UserTitle").into(),
    })
}
