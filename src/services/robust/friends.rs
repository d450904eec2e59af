//! Friendships on the grid: a row on each side. An offer is a row on the recipient's side alone.

use super::endpoint::Endpoint;
use super::record::{Form, Record};
use super::refuse;
use crate::services::{Friend, FriendRights, Friends, FriendshipOffer, ServiceResult};
use crate::services::{MAX_FRIENDS, MAX_FRIENDSHIP_OFFERS};
use region_format::AgentId;
use std::fmt::Display;

pub struct Remote(pub Endpoint);

struct Row {
    friend: Friend,
    /// As the grid writes it, which for someone of another grid is more than the id.
    key: String,
    is_offer: bool,
}

impl Remote {
    fn rows(&self, agent: AgentId) -> ServiceResult<Vec<Row>> {
        let reply = self.0.ask(&Form::new("getfriends").with("PRINCIPALID", agent))?;
        let rows = reply.records().map(|record| {
            let rights = |name| FriendRights::from_bits_truncate(record.number(name));
            let (given, held) = (rights("MyFlags"), rights("TheirFlags"));
            Row {
                friend: Friend { id: record.id("Friend"), given, held },
                key: record.text("Friend").into(),
                is_offer: record.number::<i32>("TheirFlags") == -1,
            }
        });
        Ok(rows.filter(|row| !row.friend.id.is_nil()).collect())
    }

    fn row(&self, agent: AgentId, other: AgentId) -> ServiceResult<Option<Row>> {
        Ok(self.rows(agent)?.into_iter().find(|row| row.friend.id == other))
    }

    fn store(
        &self,
        one: impl Display,
        other: impl Display,
        rights: FriendRights,
    ) -> ServiceResult<()> {
        let form = Form::new("storefriend").with("PrincipalID", one).with("Friend", other);
        self.0.order(&form.with("MyFlags", rights.bits()))
    }

    /// Its only failure is that there is no such row.
    fn delete(&self, one: impl Display, other: impl Display) -> ServiceResult<()> {
        let form = Form::new("deletefriend_string").with("PRINCIPALID", one).with("FRIEND", other);
        self.0.call(&form).map(drop)
    }
}

impl Friends for Remote {
    fn of(&self, agent: AgentId) -> ServiceResult<Vec<Friend>> {
        Ok(self.rows(agent)?.into_iter().filter(|it| !it.is_offer).map(|it| it.friend).collect())
    }

    fn offer(&self, to: AgentId, offer: &FriendshipOffer) -> ServiceResult<()> {
        let rows = self.rows(to)?;
        if rows.iter().any(|row| row.friend.id == offer.from) {
            return Ok(());
        }
        // Two offers would read as a friendship without rights.
        if self.row(offer.from, to)?.is_some() {
            return self.accept(offer.from, to);
        }
        if rows.iter().filter(|row| row.is_offer).count() >= MAX_FRIENDSHIP_OFFERS as usize {
            return refuse("Too many offers of friendship are waiting for their answer.");
        }
        self.store(to, offer.from, FriendRights::empty())
    }

    fn offers_to(&self, agent: AgentId) -> ServiceResult<Vec<FriendshipOffer>> {
        let offers = self.rows(agent)?.into_iter().filter(|row| row.is_offer);
        Ok(offers.map(|row| FriendshipOffer::without_text(row.friend.id)).collect())
    }

    fn accept(&self, agent: AgentId, from: AgentId) -> ServiceResult<()> {
        let Some(offer) = self.row(agent, from)?.filter(|row| row.is_offer) else {
            return refuse("There is no such offer of friendship.");
        };
        if self.of(agent)?.len().max(self.of(from)?.len()) >= MAX_FRIENDS as usize {
            return refuse(format!("One of you has {MAX_FRIENDS} friends, which is the limit."));
        }
        // Until the second is stored, it is still an offer.
        self.store(agent, &offer.key, FriendRights::SEE_ONLINE)?;
        self.store(&offer.key, agent, FriendRights::SEE_ONLINE)
    }

    fn decline(&self, agent: AgentId, from: AgentId) -> ServiceResult<bool> {
        let Some(offer) = self.row(agent, from)?.filter(|it| it.is_offer) else { return Ok(false) };
        self.delete(agent, offer.key).map(|()| true)
    }

    fn end(&self, agent: AgentId, friend: AgentId) -> ServiceResult<bool> {
        let Some(row) = self.row(agent, friend)?.filter(|it| !it.is_offer) else {
            return Ok(false);
        };
        self.delete(&row.key, agent)?;
        self.delete(agent, &row.key).map(|()| true)
    }

    fn grant(&self, agent: AgentId, rights: &[(AgentId, FriendRights)]) -> ServiceResult<()> {
        let rows = self.rows(agent)?;
        let grants = rights.iter().map(|(friend, rights)| {
            Some((&rows.iter().find(|row| row.friend.id == *friend && !row.is_offer)?.key, *rights))
        });
        let Some(grants) = grants.collect::<Option<Vec<_>>>() else {
            return refuse("Only a friend can be given rights.");
        };
        grants.into_iter().try_for_each(|(friend, rights)| self.store(agent, friend, rights))
    }
}
