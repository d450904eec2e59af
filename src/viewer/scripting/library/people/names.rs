//! People's names and keys, and what the grid knows of them.

use super::facts::everyone;
use crate::services::{Account, AvatarName, ServiceResult, Services};
use crate::viewer::allowance::Rate;
use crate::viewer::scripting::library::notecards::answer;
use crate::viewer::scripting::library::outcome::mistake;
use crate::viewer::scripting::library::{Acting, Arguments, Library, Outcome, Reading, Stop};
use crate::viewer::topics::friends::is_online;
use region_format::{AgentId, GroupId};
use std::time::{Duration, UNIX_EPOCH};
use uuid::Uuid;

/// On a grid, each is a call to its services.
const LOOKUPS: Rate = Rate { burst: 100, each: Duration::from_millis(100) };

/// As the `DATA_` constants. The level has none.
const ONLINE: i32 = 1;
const NAME: i32 = 2;
const BORN: i32 = 3;
const RATING: i32 = 4;
const LEVEL: i32 = 7;
const PAYMENT_INFO: i32 = 8;
const NO_RATINGS: &str = "0,0,0,0,0,0";

pub(super) fn register(library: &mut Library) {
    library.read("llGetDisplayName", |me, given| {
        me.scene.presences.get(given.key(0)).map(|person| person.name()).unwrap_or_default()
    });
    library.read("llGetUsername", |me, given| {
        username(&name_here(me, given.key(0)).unwrap_or_default())
    });
    library.read("llName2Key", |me, given| {
        parse(given.text(0)).and_then(|name| find(me, &name)).unwrap_or_default()
    });
    library.act("llRequestDisplayName", |me, given| request_name(me, given, |name| name.into()));
    library.act("llRequestUsername", |me, given| request_name(me, given, username));
    library.act("llRequestUserKey", |me, given| match parse(given.text(0)) {
        Some(name) => key_of(me, given, name, |me, agent| answer(me, agent.to_string())),
        None => Ok(Uuid::nil()),
    });
    library.act("osAvatarName2Key", |me, given| {
        let name = AvatarName::new(given.text(0), given.text(1));
        name.map_or(Ok(AgentId::NIL), |name| key_of(me, given, name, |_, agent| agent))
    });
    library.act("osKey2Name", |me, given| match me.region.scene.presences.get(given.key(0)) {
        Some(person) => Ok(person.name()),
        None => name_of(me, given, |_, name| name),
    });
    library.act("llRequestAgentData", agent_data);
    library.act("llIsFriend", is_friend);
}

/// The script stays in its call meanwhile, so that no restart loses the answer.
pub(super) fn look_up<T: Send + 'static, R: Outcome>(
    me: &mut Acting,
    given: Arguments,
    work: impl FnOnce(&Services) -> T + Send + 'static,
    then: impl FnOnce(&mut Acting, T) -> R + Send + 'static,
) -> Result<R, Stop> {
    me.throttle("looking people up", LOOKUPS)?;
    Err(me.wait_for(given.function, work, then))
}

/// As [`look_up`], where a service that fails must not pass for one that knows of nobody.
fn ask<T: Send + 'static, R: Outcome>(
    me: &mut Acting,
    given: Arguments,
    work: impl FnOnce(&Services) -> ServiceResult<T> + Send + 'static,
    then: impl FnOnce(&mut Acting, T) -> R + Send + 'static,
) -> Result<R, Stop> {
    look_up(me, given, work, |me, found| match found {
        Ok(found) => Ok(then(me, found)),
        Err(_) => mistake("people cannot be looked up just now"),
    })?
}

/// "First Last" or "first.last".
fn parse(text: &str) -> Option<AvatarName> {
    text.replacen('.', " ", 1).parse().ok()
}

fn username(name: &str) -> String {
    let words: Vec<_> = name.split(' ').collect();
    match words[..] {
        [first, "Resident", ..] => first.to_lowercase(),
        _ => words.join(".").to_lowercase(),
    }
}

pub(super) fn find(me: &mut Reading, name: &AvatarName) -> Option<AgentId> {
    let key = name.key();
    everyone(me).find(|person| person.name().to_lowercase() == key).map(|person| person.agent)
}

/// Whose avatar here has this name.
pub(super) fn present(me: &mut Acting, name: &AvatarName) -> Option<AgentId> {
    let mut reading = me.read();
    let (found, spent) = (find(&mut reading, name), reading.spent);
    me.spent += spent;
    found
}

/// A person's or a prim's.
fn name_here(me: &Reading, key: Uuid) -> Option<String> {
    let objects = me.scene.objects();
    let person = me.scene.presences.get(key.into()).map(|person| person.name());
    person.or_else(|| Some(objects.prim(objects.find(key.into())?)?.name.clone()))
}

fn key_of<R: Outcome + 'static>(
    me: &mut Acting,
    given: Arguments,
    name: AvatarName,
    then: fn(&mut Acting, AgentId) -> R,
) -> Result<R, Stop> {
    if let Some(agent) = present(me, &name) {
        return Ok(then(me, agent));
    }
    let fetch = move |services: &Services| services.accounts.by_name(&name);
    ask(me, given, fetch, move |me, account| then(me, account.map_or(AgentId::NIL, |it| it.id)))
}

/// Of the account that the first argument names. It is empty if there is none.
fn name_of<R: Outcome>(
    me: &mut Acting,
    given: Arguments,
    then: impl FnOnce(&mut Acting, String) -> R + Send + 'static,
) -> Result<R, Stop> {
    let agent = given.key(0);
    ask(
        me,
        given,
        move |services| services.accounts.by_id(agent),
        |me, account| then(me, account.map(|it| it.name.to_string()).unwrap_or_default()),
    )
}

fn request_name(
    me: &mut Acting,
    given: Arguments,
    form: fn(&str) -> String,
) -> Result<String, Stop> {
    let then = move |me: &mut Acting, name: String| answer(me, form(&name)).to_string();
    match name_here(&me.read(), given.key(0)) {
        Some(name) => Ok(then(me, name)),
        None if given.key::<Uuid>(0).is_nil() => Ok(String::new()),
        None => name_of(me, given, then),
    }
}

/// A question about someone who has no account is never answered.
fn agent_data(me: &mut Acting, given: Arguments) -> Result<String, Stop> {
    let (agent, what) = (given.key::<AgentId>(0), given.integer(1));
    if ![ONLINE, NAME, BORN, RATING, LEVEL, PAYMENT_INFO].contains(&what) {
        return Ok(String::new());
    } else if agent.is_nil() {
        return mistake("its first argument must be a person's key");
    }
    let known = me.region.scene.presences.get(agent).and_then(|person| match what {
        ONLINE => Some("1".into()),
        NAME => Some(person.name()),
        RATING => Some(NO_RATINGS.into()),
        _ => None,
    });
    if let Some(data) = known {
        return Ok(answer(me, data).to_string());
    }
    let simulator = me.region.simulator.clone();
    let fetch = move |services: &Services| match services.accounts.by_id(agent)? {
        Some(_) if what == ONLINE => Ok(Some(i32::from(is_online(&simulator, agent)?).to_string())),
        account => Ok(account.map(|account| fact(&account, what))),
    };
    ask(me, given, fetch, |me, data| {
        data.map_or_else(Uuid::new_v4, |it| answer(me, it)).to_string()
    })
}

fn fact(account: &Account, what: i32) -> String {
    match what {
        NAME => account.name.to_string(),
        BORN => {
            let seconds = account.created.clamp(0, u32::MAX.into()).unsigned_abs();
            let time = humantime::format_rfc3339(UNIX_EPOCH + Duration::from_secs(seconds));
            time.to_string().split('T').take(1).collect()
        }
        LEVEL => account.level.to_string(),
        PAYMENT_INFO => ((account.flags >> 2) & 3).to_string(),
        _ => NO_RATINGS.into(),
    }
}

/// One of the two must be here. A group's friends are those who have it active.
fn is_friend(me: &mut Acting, given: Arguments) -> Result<bool, Stop> {
    let (agent, root) = (given.key::<AgentId>(0), me.object.root());
    let (owner, presences) = (root.owner, &me.region.scene.presences);
    if owner.0 == root.group.0 {
        let active = presences.get(agent).and_then(|person| person.standing.active_group);
        return Ok(active == Some(GroupId(owner.0)));
    } else if agent.is_nil() || [agent, owner].iter().all(|&it| presences.avatar(it).is_none()) {
        return Ok(false);
    }
    ask(me, given, move |services| services.friends.between(owner, agent), |_, it| it.is_some())
}
