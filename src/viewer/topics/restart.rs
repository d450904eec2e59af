//! The countdown to a restart, and the leave-taking before a stop. The host does the rest.

use super::travel::{Target, teleport};
use crate::protocol::llsd::llsd_map;
use crate::protocol::messages::{AlertMessage, alert_message};
use crate::services::{Refusal, TeleportFlags};
use crate::viewer::{Farewell, Handled, Region};
use region_format::AgentId;
use std::time::{Duration, Instant};

pub const MAX_DELAY_SECONDS: u32 = 24 * 3600;
/// People are reminded with so many seconds to go.
const REMINDERS: [u64; 7] = [3600, 900, 300, 120, 60, 30, 10];
/// What the viewer's "Cancel Restart" sends for a delay.
pub const CANCEL: i64 = -1;
/// Seconds that the viewer's own text still puts well.
const MOST_SECONDS: u64 = 120;

pub struct Countdown {
    until: Instant,
    /// The seconds that were left when people were last told.
    told: u64,
}

impl Countdown {
    pub fn is_over(&self, now: Instant) -> bool {
        now >= self.until
    }

    fn seconds_left(&self, now: Instant) -> u64 {
        self.until.saturating_duration_since(now).as_secs_f64().ceil() as u64
    }
}

/// For an estate manager's request.
pub fn ask(region: &mut Region, agent: AgentId, seconds: i64) -> Handled {
    if seconds == CANCEL {
        region.countdown.take().ok_or_else(|| Refusal("No restart is planned.".into()))?;
        region.alert_everyone("The region's restart has been cancelled.");
    } else {
        let delay = u32::try_from(seconds).ok().filter(|it| *it <= MAX_DELAY_SECONDS);
        let range = || Refusal(format!("The delay must be 0 to {MAX_DELAY_SECONDS} seconds."));
        schedule(region, delay.ok_or_else(range)?);
    }
    tracing::info!(region = region.local.info.name, %agent, seconds, "a manager set the restart");
    Ok(())
}

/// It replaces any earlier countdown.
pub fn schedule(region: &mut Region, seconds: u32) {
    let until = region.now + Duration::from_secs(seconds.into());
    region.countdown = Some(Countdown { until, told: u64::MAX });
}

pub(super) fn on_frame(region: &mut Region) {
    let Some(countdown) = &mut region.countdown else { return };
    let (left, told) = (countdown.seconds_left(region.now), countdown.told);
    if told == u64::MAX || REMINDERS.iter().any(|at| (left..told).contains(at)) {
        countdown.told = left;
        people(region).into_iter().for_each(|agent| warn(region, agent));
    }
}

/// The viewer knows this notice by its name, and shows a countdown of its own.
pub(super) fn warn(region: &mut Region, agent: AgentId) {
    let Some(left) = region.countdown.as_ref().map(|it| it.seconds_left(region.now)) else {
        return;
    };
    let (notice, unit, count) = match left {
        ..=MOST_SECONDS => ("RegionRestartSeconds", "SECONDS", left),
        _ => ("RegionRestartMinutes", "MINUTES", left / 60),
    };
    // The message has room for 255 bytes of XML, and a name may take six for each of its own.
    let name = region.local.info.name.as_str();
    let params = |name: &str| llsd_map! { "NAME" => name, unit => count as i32 }.to_xml();
    let mut shorter = (0..=name.len()).rev().filter_map(|end| name.get(..end)).map(params);
    let extra_params = shorter.find(|xml| xml.len() < 255).unwrap_or_default();
    let message = format!("The region will restart in {count} {}.", unit.to_lowercase());
    let alert = AlertMessage {
        alert_data: alert_message::AlertData { message },
        alert_info: vec![alert_message::AlertInfo { message: notice.into(), extra_params }],
        ..AlertMessage::default()
    };
    region.viewers.send(agent, &alert);
}

/// Those whose avatars are here.
pub fn people(region: &Region) -> Vec<AgentId> {
    region.scene.presences.visitors().map(|(person, _)| person.agent).collect()
}

/// Their avatar is here, and on no trip.
pub fn is_staying(region: &Region, agent: AgentId) -> bool {
    region.scene.presences.avatar(agent).is_some()
        && region.viewers.get(agent).is_some_and(|viewer| !viewer.journey.is_travelling())
}

/// Sends someone to a refuge, or with none disconnects them. If the trip fails they are still here.
pub fn send_away(region: &mut Region, agent: AgentId, refuge: Option<Target>, reason: &str) {
    match refuge {
        _ if !is_staying(region, agent) => {}
        None => region.remove_viewer(agent, Farewell::Kick(reason.into()), || ()),
        Some(target) => {
            let way = match target {
                Target::Home => TeleportFlags::VIA_HOME,
                _ => TeleportFlags::VIA_LOCATION,
            };
            let _ = teleport(region, agent, target, way | TeleportFlags::DISABLE_CANCEL);
        }
    }
}
