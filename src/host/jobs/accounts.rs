//! Listing, making and changing the accounts of a standalone world.

use super::World;
use crate::host::Rejection;
use crate::services::{Account, AvatarName, BadName, Password};
use crate::settings::Settings;
use anyhow::Result;
use region_format::AgentId;
use serde::{Deserialize, Serialize};

const MAX_COUNT: u32 = 100_000;

#[derive(Serialize, Deserialize)]
pub struct User {
    pub name: String,
    pub id: AgentId,
    pub level: i32,
    /// Seconds since 1970 began.
    pub created: i64,
}

impl From<Account> for User {
    fn from(Account { id, name, created, level, .. }: Account) -> Self {
        Self { name: name.to_string(), id, level, created }
    }
}

#[derive(clap::Args, Serialize, Deserialize)]
#[group(skip)]
#[serde(deny_unknown_fields)]
pub struct Add {
    /// First and last name, in quotes: "Ada Lake"
    pub name: String,
    #[arg(skip)]
    pub password: String,
    /// Make N accounts with one password: "Ada Lake0", "Ada Lake1" and so on
    #[arg(long, value_name = "N")]
    pub count: Option<u32>,
    /// The account's level, up to 255. From 200 it is a god in every region
    #[arg(long, value_name = "N", default_value_t = 0)]
    #[serde(default)]
    pub level: u8,
}

#[derive(clap::Args, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SetPassword {
    /// First and last name, in quotes: "Ada Lake"
    pub name: String,
    #[arg(skip)]
    pub password: String,
}

#[derive(clap::Args, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SetLevel {
    /// First and last name, in quotes: "Ada Lake"
    pub name: String,
    /// Up to 255. From 200 the account is a god in every region
    pub level: u8,
}

pub fn check_are_ours(settings: &Settings) -> Result<()> {
    if settings.grid.is_some() {
        return Err(Rejection::conflict(
            "this world is on a grid, and accounts belong to the grid: use `create user`, \
             `reset user password` or `set user level` in ROBUST's console",
        ));
    }
    Ok(())
}

pub fn list(world: &World) -> Result<Vec<User>> {
    check_are_ours(&world.settings)?;
    Ok(world.services.accounts.all()?.into_iter().map(User::from).collect())
}

impl Add {
    pub fn names(&self) -> Result<Vec<AvatarName>> {
        let name: AvatarName = self.name.parse().map_err(Rejection::invalid)?;
        let Some(count) = self.count else { return Ok(vec![name]) };
        if !(1..=MAX_COUNT).contains(&count) {
            return Err(Rejection::invalid(format!("the count must be from 1 to {MAX_COUNT}")));
        }
        let numbered = |n| AvatarName::new(name.first(), &format!("{}{n}", name.last()));
        (0..count).map(numbered).collect::<Result<_, BadName>>().map_err(Rejection::invalid)
    }
}

pub fn add(world: &World, request: Add) -> Result<Vec<User>> {
    check_are_ours(&world.settings)?;
    let password = Password::new(&request.password).map_err(Rejection::invalid)?;
    let (names, level) = (request.names()?, request.level);
    let made = world.services.accounts.create_at_level(&names, &password, level.into())?;
    tracing::info!(name = request.name, count = made.len(), level, "accounts added");
    Ok(made.into_iter().map(User::from).collect())
}

pub fn set_password(world: &World, request: SetPassword) -> Result<User> {
    check_are_ours(&world.settings)?;
    let password = Password::new(&request.password).map_err(Rejection::invalid)?;
    let account = world.account(&request.name)?;
    world.services.accounts.set_password(account.id, &password)?;
    tracing::info!(name = account.name.to_string(), "password changed");
    Ok(account.into())
}

/// One who is here and loses the right to a god's powers loses the powers too.
pub fn set_level(world: &World, request: SetLevel) -> Result<User> {
    check_are_ours(&world.settings)?;
    let account = Account { level: request.level.into(), ..world.account(&request.name)? };
    let (agent, level) = (account.id, account.level);
    world.services.accounts.set_level(agent, level)?;
    tracing::info!(name = account.name.to_string(), level, "level changed");
    for session in world.simulator.iter().flat_map(|it| it.sessions.of_one(agent)) {
        session.region.mailbox.notify(move |region| region.scene.set_account_level(agent, level));
    }
    Ok(account.into())
}
