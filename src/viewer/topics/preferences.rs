//! A person's hover height, language, maturity rating and permissions for new objects.

use crate::protocol::llsd::{Llsd, llsd_map};
use crate::services::{Preferences, Refusal};
use crate::viewer::caps::{Answer, Call, Capability, bad_request, llsd_response};
use region_format::PermissionMask;

/// Viewers send different fields to each, and read the same answer.
pub const CAPABILITIES: [Capability; 3] = [
    Capability::new("AgentPreferences", update),
    Capability::new("UpdateAgentLanguage", update),
    Capability::new("UpdateAgentInformation", update),
];

const RATINGS: [&str; 3] = ["PG", "M", "A"];
/// As far as viewers' sliders go, either way.
const MAX_HOVER_METRES: f32 = 3.0;
const MAX_LANGUAGE_BYTES: usize = 35;

fn update(call: &Call) -> Answer {
    let (agent, service) = (call.session.agent, &call.simulator.services.preferences);
    let before = service.get(agent)?;
    let after = changed(before.clone(), &call.llsd()?).map_err(bad_request)?;
    let answer = llsd_response(&document(&after));
    if after != before {
        service.set(agent, &after)?;
        // What they build across a border gets the same permissions.
        for session in call.simulator.sessions.of_one(agent) {
            let after = after.clone();
            let posted = session.region.mailbox.post(move |region| {
                if let Some(viewer) = region.viewers.get_mut(agent) {
                    viewer.preferences = after;
                    super::appearance::show(region, agent);
                }
            });
            posted.map_err(Refusal::from)?;
        }
    }
    Ok(answer)
}

fn changed(mut preferences: Preferences, request: &Llsd) -> Result<Preferences, &'static str> {
    let given = |key| request.as_map().get(key);
    if let Some(access) = given("access_prefs") {
        let rating = (0..).zip(RATINGS).find(|(_, name)| *name == access["max"].as_str());
        preferences.maturity = rating.ok_or("The maturity rating must be PG, M or A.")?.0;
    }
    if let Some(masks) = given("default_object_perm_masks") {
        let mask = |whose: &str| PermissionMask::from_bits_truncate(masks[whose].as_i32() as u32);
        preferences.everyone_may = mask("Everyone");
        preferences.group_may = mask("Group");
        preferences.next_owner_may = mask("NextOwner");
    }
    if let Some(height) = given("hover_height").map(|height| height.as_f64() as f32) {
        if height.is_nan() {
            return Err("The hover height must be a number.");
        }
        preferences.hover_height = height.clamp(-MAX_HOVER_METRES, MAX_HOVER_METRES);
    }
    if let Some(language) = given("language").map(Llsd::as_str) {
        if language.len() > MAX_LANGUAGE_BYTES {
            return Err("The language must be a short code, such as en-us.");
        }
        preferences.language = language.into();
    }
    if let Some(public) = given("language_is_public") {
        preferences.language_is_public = public.as_bool();
    }
    Ok(preferences)
}

fn document(preferences: &Preferences) -> Llsd {
    let rating = RATINGS[usize::from(preferences.maturity).min(RATINGS.len() - 1)];
    llsd_map! {
        "access_prefs" => llsd_map! { "max" => rating },
        "default_object_perm_masks" => llsd_map! {
            "Everyone" => preferences.everyone_may.bits() as i32,
            "Group" => preferences.group_may.bits() as i32,
            "NextOwner" => preferences.next_owner_may.bits() as i32,
        },
        "hover_height" => preferences.hover_height,
        "language" => &preferences.language,
        "language_is_public" => preferences.language_is_public,
    }
}
