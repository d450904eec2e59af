//! The double's services for people, but for their inventories and groups.

use super::*;
use base64::prelude::{BASE64_STANDARD, Engine};

const PREFERENCES: &str = "PrincipalID AccessPrefs HoverHeight Language LanguageIsPublic \
    PermEveryone PermGroup PermNextOwner";
const MESSAGE: &str = "BinaryBucket Dialog FromAgentID FromAgentName FromGroup SessionID Message \
    Offline EstateID Position RegionID Timestamp ToAgentID";

/// A new one has every field, with nil for a place that is not known.
pub(super) fn grid_user<'a>(state: &'a mut State, agent: &str) -> &'a mut Row {
    let (zero, never) = ("<0, 0, 0>", "1/1/1970 12:00:00 AM");
    state.grid_users.entry(agent.into()).or_insert(row([
        ("UserID", agent),
        ("HomeRegionID", NIL),
        ("HomePosition", zero),
        ("HomeLookAt", zero),
        ("LastRegionID", NIL),
        ("LastPosition", zero),
        ("LastLookAt", zero),
        ("Online", "False"),
        ("Login", never),
        ("Logout", never),
    ]))
}

pub(super) fn answer(state: &mut State, path: &str, form: &Form) -> String {
    let user = || form.get("UserID").to_owned();
    let mute = || ["agentid", "muteid", "mutename"].map(|name| form.get(name).to_owned());
    let is_done = match (path, form.method()) {
        ("/accounts", "getaccount") => {
            let is_asked = |it: &&Row| match form.find("UserID") {
                Some(id) => it["PrincipalID"] == id,
                None => ["FirstName", "LastName"]
                    .iter()
                    .all(|name| it[*name].eq_ignore_ascii_case(form.get(name))),
            };
            return one_or_null(state.accounts.values().find(is_asked));
        }
        ("/accounts", "getaccounts") => {
            let holds =
                |name: &String| name.to_lowercase().contains(&form.get("query").to_lowercase());
            let is_asked = |it: &&Row| holds(&it["FirstName"]) || holds(&it["LastName"]);
            return many_or_null("account", state.accounts.values().filter(is_asked));
        }

        ("/presence", "getagent") => return one_or_null(state.sessions.get(form.get("SessionID"))),
        ("/presence", "getagents") => {
            let is_asked = |it: &&Row| form.list("uuids").any(|id| it["UserID"] == id);
            return many_or_null("presence", state.sessions.values().filter(is_asked));
        }
        ("/presence", "report") => {
            let session = state.sessions.get_mut(form.get("SessionID"));
            session.map(|it| it.extend(form.pick("RegionID"))).is_some()
        }
        ("/presence", "logout") => state.sessions.remove(form.get("SessionID")).is_some(),
        ("/presence", "logoutregion") => {
            state.sessions.retain(|_, it| it["RegionID"] != form.get("RegionID"));
            true
        }

        ("/griduser", "getgriduserinfo") if let Some(found) = state.grid_users.get(&user()) => {
            return one_or_null(Some(found));
        }
        ("/griduser", method @ ("sethome" | "setposition" | "loggedout")) => {
            let kind = if method == "sethome" { "Home" } else { "Last" };
            let place = form.pick("RegionID Position LookAt").into_iter();
            let known = grid_user(state, &user());
            known.extend(place.map(|(name, value)| (format!("{kind}{name}"), value)));
            if method == "loggedout" {
                known.insert("Online".into(), "False".into());
            }
            true
        }

        ("/avatar", "getavatar") => {
            let blank = row([("AvatarType", "1")]);
            return one_or_null(state.avatars.get(&user()).or(Some(&blank)));
        }
        ("/avatar", "setavatar") => {
            let is_pair = |it: &&(String, _)| {
                !["VERSIONMIN", "VERSIONMAX", "METHOD", "UserID"].contains(&it.0.as_str())
            };
            state.avatars.insert(user(), form.0.iter().filter(is_pair).cloned().collect());
            true
        }
        ("/avatar", "setitems") => {
            let pairs =
                form.list("Names").map(String::from).zip(form.list("Values").map(String::from));
            state.avatars.entry(user()).or_default().extend(pairs);
            true
        }
        ("/avatar", "removeitems") => {
            let pairs = state.avatars.entry(user()).or_default();
            pairs.retain(|name, _| form.list("Names").all(|gone| gone != name));
            true
        }

        ("/agentprefs", "getagentprefs") => {
            return state.preferences.get(&user()).map(fields).unwrap_or_default();
        }
        ("/agentprefs", "setagentprefs") => {
            state.preferences.insert(form.get("PrincipalID").into(), form.pick(PREFERENCES));
            true
        }

        ("/friends", _) => return friends(state, form),

        ("/mutelist", "get") => {
            let theirs = state.mutes.iter().filter(|([agent, ..], _)| agent == form.get("agentid"));
            let line = |([_, id, name], it): (&[String; 3], &Row)| {
                format!("{} {id} {name}|{}\n", it["mutetype"], it["muteflags"])
            };
            return field("result", &BASE64_STANDARD.encode(theirs.map(line).collect::<String>()));
        }
        ("/mutelist", "update") => {
            state.mutes.insert(mute(), form.pick("mutetype muteflags"));
            true
        }
        ("/mutelist", "delete") => state.mutes.remove(&mute()).is_some(),

        ("/offlineim", "STORE") => {
            state.messages.push(form.pick(MESSAGE));
            return outcome("RESULT", true);
        }
        ("/offlineim", "GET") => {
            let theirs =
                state.messages.extract_if(.., |it| it["ToAgentID"] == form.get("PrincipalID"));
            return nest("RESULT", &numbered("im-", &theirs.collect::<Vec<_>>()));
        }
        _ => false,
    };
    outcome("result", is_done)
}

fn friends(state: &mut State, form: &Form) -> String {
    let key = |one, other| (form.get(one).to_owned(), form.get(other).to_owned());
    let is_done = match form.method() {
        "getfriends" => {
            let theirs =
                state.friends.iter().filter(|((one, _), _)| one == form.get("PRINCIPALID"));
            let rows = theirs.map(|((one, other), flags)| {
                let back = state.friends.get(&(other.clone(), one.clone())).map_or("-1", |it| it);
                row([
                    ("PrincipalID", one),
                    ("Friend", other),
                    ("MyFlags", flags),
                    ("TheirFlags", back),
                ])
            });
            return many_or_null("friend", &rows.collect::<Vec<_>>());
        }
        "storefriend" => {
            state.friends.insert(key("PrincipalID", "Friend"), form.get("MyFlags").into());
            true
        }
        "deletefriend_string" => state.friends.remove(&key("PRINCIPALID", "FRIEND")).is_some(),
        _ => false,
    };
    outcome("Result", is_done)
}
