//! Accounts, with their passwords, places, outfits and preferences.

use super::report::Report;
use super::row::Row;
use super::source::{Source, Store, Table, Unwanted};
use crate::services::embedded::{Founding, SaltedMd5};
use crate::services::{Account, Appearance, AvatarName, AvatarPairs, Place, Preferences, Services};
use anyhow::{Context, Result, ensure};
use region_format::{AgentId, PermissionMask, RegionId};
use std::collections::{BTreeMap, HashMap};

const STORE: Store = Store("UserAccountService");
const ACCOUNTS: Table = STORE.table("UserAccounts", "principalid").or_realm();
const PASSWORDS: Table = Store("AuthenticationService").table("auth", "uuid").or_realm();
/// Before version 0.7, one table held accounts and passwords.
const OLD_USERS: Table = STORE.table("users", "uuid");
const PLACES: Table = Store("GridUserService").table("GridUser", "userid").or_realm();
const AVATARS: Table = Store("AvatarService").table("Avatars", "principalid").or_realm();
const PREFERENCES: Table = Store("AgentPreferencesService").table("AgentPrefs", "principalid");

/// "GRID SERVICES", in whose name OpenSimulator's services act.
const SERVICES_AGENT: AgentId = AgentId::from_u128(0x6571e388_6218_4574_87db_f9379718315e);
pub const STRANGER: Unwanted = Unwanted("they concern someone who has no account here");

pub struct People(BTreeMap<AgentId, Account>);

impl People {
    pub fn has(&self, id: AgentId) -> bool {
        self.0.contains_key(&id)
    }

    /// The account that a column names. Visitors from other grids have none.
    pub fn named(&self, row: &Row, column: &str) -> Result<AgentId> {
        Ok(row.id(column).ok().filter(|id| self.has(*id)).ok_or(STRANGER)?)
    }

    pub fn all(&self) -> impl Iterator<Item = &Account> {
        self.0.values()
    }

    pub fn oldest(&self) -> Option<&Account> {
        self.all().min_by_key(|account| account.created)
    }
}

pub fn carry(source: &mut Source, world: &Founding) -> Result<People> {
    let people = accounts(source, world)?;
    places(source, &world.services, &people)?;
    outfits(source, &world.services, &people)?;
    let count = source.each(PREFERENCES, |row, _| {
        Ok(world.services.preferences.set(people.named(row, "principalid")?, &preferences(row))?)
    })?;
    source.report.carry("sets of preferences", count);
    Ok(people)
}

fn accounts(source: &mut Source, world: &Founding) -> Result<People> {
    let password = |row: &Row| {
        SaltedMd5::new(&row.get::<String>("passwordhash"), &row.get::<String>("passwordsalt"))
    };
    let mut passwords = HashMap::<AgentId, _>::new();
    source.each(PASSWORDS, |row, _| {
        passwords.insert(row.id("uuid")?, password(row).context("its hash is no MD5 digest")?);
        Ok(())
    })?;
    let mut people = BTreeMap::new();
    let mut add = |row: &Row, report: &mut Report| {
        let account = account(row, report)?;
        let password = passwords.remove(&account.id).or_else(|| password(row));
        let is_internal = account.id == SERVICES_AGENT && password.is_none();
        ensure!(!is_internal, Unwanted("GRID SERVICES is OpenSimulator's own account"));
        world.add_account(&account, password.as_ref())?;
        if password.is_none() {
            let warning = "it has no password, and cannot log in until it is given one";
            report.warnings.add(format_args!("account {:?}: {warning}", account.name.to_string()));
        }
        if account.level < 0 {
            let warning = "it stays suspended for as long as its level is negative";
            report.warnings.add(format_args!("account {:?}: {warning}", account.name.to_string()));
        }
        people.insert(account.id, account);
        Ok(())
    };
    if source.each(ACCOUNTS, &mut add)? == 0 {
        source.each(OLD_USERS, &mut add)?;
    }
    if !passwords.is_empty() {
        source.report.ignore("auth", passwords.len() as u64, STRANGER.0);
    }
    source.report.carry("accounts", people.len());
    Ok(People(people))
}

fn account(row: &Row, report: &mut Report) -> Result<Account> {
    let [first, last] = ["firstname|username", "lastname|surname"].map(|it| row.get::<String>(it));
    let name = AvatarName::from_grid(&first, &last)?;
    let (old, new) = (format!("{} {}", first.trim(), last.trim()), name.to_string());
    if old != new {
        report.warnings.add(format_args!("account {old:?}: it now logs in as {new:?}"));
    }
    Ok(Account {
        id: row.id("principalid|uuid")?,
        name,
        created: row.get("created"),
        level: row.get("userlevel|godlevel"),
        flags: row.get("userflags"),
        title: row.get("usertitle|customtype"),
    })
}

fn places(source: &mut Source, services: &Services, people: &People) -> Result<()> {
    let count = source.each(PLACES, |row, _| {
        let agent = people.named(row, "userid")?;
        let place = |kind: &str| {
            Some(Place {
                region: row.get::<RegionId>(&format!("{kind}regionid")).non_nil()?,
                position: row.get(&format!("{kind}position")),
                look_at: row.get(&format!("{kind}lookat")),
            })
        };
        place("home").map(|home| services.grid_users.set_home(agent, home)).transpose()?;
        place("last").map(|last| services.grid_users.set_last(agent, last)).transpose()?;
        Ok(())
    })?;
    source.report.carry("homes and last places", count);
    Ok(())
}

fn outfits(source: &mut Source, services: &Services, people: &People) -> Result<()> {
    let mut avatars = HashMap::<AgentId, AvatarPairs>::new();
    source.each(AVATARS, |row, _| {
        let pairs = avatars.entry(people.named(row, "principalid")?).or_default();
        pairs.0.insert(row.get("name"), row.get("value"));
        Ok(())
    })?;
    for (&agent, pairs) in &avatars {
        let (visual_params, height) = pairs.shape();
        if !visual_params.is_empty() {
            let appearance = Appearance { visual_params, height, ..Appearance::default() };
            services.avatars.set_appearance(agent, &appearance)?;
        }
        services.avatars.set_wearables(agent, &pairs.wearables())?;
        services.avatars.set_attachments(agent, &pairs.attachments())?;
    }
    source.report.carry("outfits", avatars.len());
    Ok(())
}

fn preferences(row: &Row) -> Preferences {
    let usual = Preferences::default();
    // Zero stands for "never set".
    let next_owner_may =
        row.optional::<PermissionMask>("permnextowner").filter(|it| !it.is_empty());
    Preferences {
        maturity: Preferences::maturity_of(&row.get::<String>("accessprefs")),
        hover_height: row.get("hoverheight"),
        language: row.or("language", usual.language),
        language_is_public: row.or("languageispublic", usual.language_is_public),
        everyone_may: row.get("permeveryone"),
        group_may: row.get("permgroup"),
        next_owner_may: next_owner_may.unwrap_or(usual.next_owner_may),
    }
}
