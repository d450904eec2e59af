//! Profiles. A change always goes to the sender's own, whatever ids the message carries.

mod picks;

pub use picks::{list_picks, show_pick};

use crate::protocol::Message;
use crate::protocol::messages::*;
use crate::services::{About, FriendRights, Interests, Profile};
use crate::services::{Refusal, Services};
use crate::viewer::dispatch::Handlers;
use crate::viewer::topics::npcs::Card;
use crate::viewer::{Handled, Region};
use region_format::AgentId;
use std::time::{Duration, UNIX_EPOCH};

/// Of an about text, a note or a pick's description. A viewer reads only the first 1,200.
const MAX_TEXT_BYTES: usize = 4_000;

const PUBLISH: u32 = 1;
const MATURE: u32 = 1 << 1;
const ONLINE: u32 = 1 << 4;

const NPC_TITLE: &str = "Non Player Character (NPC)";
const HIDDEN: &str = "hidden";

pub fn register(handlers: &mut Handlers) {
    handlers.on(show);
    handlers.on(set_about);
    handlers.on(set_interests);
    handlers.on(set_notes);
    handlers.on(show_preferences);
    handlers.on(set_preferences);
    handlers.on(place_classified);
    handlers.on(picks::set);
    handlers.on(picks::remove);
}

fn answer<M: Message + Send + 'static>(
    region: &Region,
    agent: AgentId,
    reply: impl FnOnce(&Services) -> Result<M, Refusal> + Send + 'static,
) -> Handled {
    region.with_services(agent, reply, move |region, reply| {
        region.viewers.send(agent, &reply);
        Ok(())
    })
}

fn check_length(text: &str) -> Handled {
    if text.len() > MAX_TEXT_BYTES {
        return Err(Refusal(format!(
            "That text was not saved: it is over {MAX_TEXT_BYTES} bytes."
        )));
    }
    Ok(())
}

/// An id that is nobody's gets a blank profile, so that its window does not wait.
fn show(region: &mut Region, agent: AgentId, request: AvatarPropertiesRequest) -> Handled {
    let subject = request.agent_data.avatar_id;
    let simulator = region.simulator.clone();
    let sees_all = agent == subject || region.scene.is_god(agent);
    region.with_services(
        agent,
        move |services| {
            if let Some(Card { about: text, image: picture, born, .. }) =
                simulator.npc_card(subject)
            {
                let about = About { text, picture, ..About::default() };
                let origin = (born.into(), NPC_TITLE.into());
                return Ok((Some(origin), Profile { about, ..Profile::default() }, true));
            }
            let profile = services.profiles.get(subject)?;
            let may_see = match services.friends.between(agent, subject)? {
                Some(friend) => friend.held.contains(FriendRights::SEE_ONLINE),
                None => !profile.hides_online,
            };
            let online = (may_see || sees_all) && super::friends::is_online(&simulator, subject)?;
            let origin = services.accounts.by_id(subject)?.map(|it| (it.created, it.title));
            Ok((origin, profile, online))
        },
        move |region, (origin, Profile { about, interests, .. }, online)| {
            let properties = AvatarPropertiesReply {
                agent_data: avatar_properties_reply::AgentData {
                    agent_id: agent,
                    avatar_id: subject,
                },
                properties_data: properties(origin, about, online),
            };
            region.viewers.send(agent, &properties);
            let interests = AvatarInterestsReply {
                agent_data: avatar_interests_reply::AgentData {
                    agent_id: agent,
                    avatar_id: subject,
                },
                properties_data: avatar_interests_reply::PropertiesData {
                    want_to_mask: interests.wants_mask,
                    want_to_text: interests.wants,
                    skills_mask: interests.skills_mask,
                    skills_text: interests.skills,
                    languages_text: interests.languages,
                },
            };
            region.viewers.send(agent, &interests);
            super::groups::list_in_profile(region, agent, subject)
        },
    )
}

/// `origin` is when the account was made, and its title.
fn properties(
    origin: Option<(i64, String)>,
    about: About,
    online: bool,
) -> avatar_properties_reply::PropertiesData {
    let (born_on, title) = origin.map(|(made, title)| (born_on(made), title)).unwrap_or_default();
    let flags = [(about.publish, PUBLISH), (about.mature, MATURE), (online, ONLINE)];
    avatar_properties_reply::PropertiesData {
        image_id: about.picture,
        fl_image_id: about.first_life_picture,
        partner_id: AgentId::NIL,
        about_text: about.text,
        fl_about_text: about.first_life_text,
        born_on,
        profile_url: about.url,
        // A lone zero stands for "Resident".
        charter_member: [title.as_bytes(), &[0]].concat(),
        flags: flags.iter().map(|&(is_set, bit)| if is_set { bit } else { 0 }).sum(),
    }
}

/// Month, day and year, as viewers parse it.
fn born_on(created: i64) -> String {
    let since = Duration::from_secs(u32::try_from(created).unwrap_or(0).into());
    let date = humantime::format_rfc3339_seconds(UNIX_EPOCH + since).to_string();
    format!("{}/{}/{}", &date[5..7], &date[8..10], &date[..4])
}

fn set_about(region: &mut Region, agent: AgentId, update: AvatarPropertiesUpdate) -> Handled {
    let update = update.properties_data;
    check_length(&update.about_text)?;
    let about = About {
        text: update.about_text,
        picture: update.image_id,
        first_life_text: update.fl_about_text,
        first_life_picture: update.fl_image_id,
        url: update.profile_url,
        publish: update.allow_publish,
        mature: update.mature_publish,
    };
    region.change_services(agent, move |services| services.profiles.set_about(agent, &about))
}

fn set_interests(region: &mut Region, agent: AgentId, update: AvatarInterestsUpdate) -> Handled {
    let update = update.properties_data;
    let interests = Interests {
        wants_mask: update.want_to_mask,
        wants: update.want_to_text,
        skills_mask: update.skills_mask,
        skills: update.skills_text,
        languages: update.languages_text,
    };
    region
        .change_services(agent, move |services| services.profiles.set_interests(agent, &interests))
}

pub fn show_notes(region: &mut Region, agent: AgentId, target_id: AgentId) -> Handled {
    answer(region, agent, move |services| {
        let notes = services.profiles.notes(agent, target_id)?;
        let agent_data = avatar_notes_reply::AgentData { agent_id: agent };
        Ok(AvatarNotesReply { agent_data, data: avatar_notes_reply::Data { target_id, notes } })
    })
}

fn set_notes(region: &mut Region, agent: AgentId, update: AvatarNotesUpdate) -> Handled {
    let avatar_notes_update::Data { target_id, notes } = update.data;
    check_length(&notes)?;
    region.change_services(agent, move |services| {
        super::messaging::check_exists(services, target_id)?;
        services.profiles.set_notes(agent, target_id, &notes)
    })
}

/// No address is known, so nothing is ever sent by e-mail.
fn show_preferences(region: &mut Region, agent: AgentId, _: UserInfoRequest) -> Handled {
    answer(region, agent, move |services| {
        let visibility =
            if services.profiles.get(agent)?.hides_online { HIDDEN } else { "default" };
        let mut reply = UserInfoReply::default();
        reply.agent_data.agent_id = agent;
        reply.user_data.directory_visibility = visibility.into();
        Ok(reply)
    })
}

fn set_preferences(region: &mut Region, agent: AgentId, update: UpdateUserInfo) -> Handled {
    let hides = update.user_data.directory_visibility == HIDDEN;
    region.change_services(agent, move |services| services.profiles.set_hides_online(agent, hides))
}

pub fn list_classifieds(region: &mut Region, agent: AgentId, target_id: AgentId) -> Handled {
    let agent_data = avatar_classified_reply::AgentData { agent_id: agent, target_id };
    region.viewers.send(agent, &AvatarClassifiedReply { agent_data, data: Vec::new() });
    Ok(())
}

fn place_classified(_: &mut Region, _: AgentId, _: ClassifiedInfoUpdate) -> Handled {
    Err(Refusal("This world has no classified advertisements.".into()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_birthday_is_month_day_year() {
        assert_eq!(super::born_on(1_000_000_000 + 86_400), "09/10/2001");
        assert_eq!(super::born_on(i64::MIN), "01/01/1970");
    }
}
