//! Seeing that a message worth keeping is either acknowledged by a viewer or stored.

use super::delivery::{keep, packet};
use super::outbox;
use crate::net::{Payload, Receipt};
use crate::protocol::messages::RetrieveInstantMessages;
use crate::services::{Dialog, InstantMessage, MAX_WAITING_MESSAGES, WaitingId};
use crate::viewer::topics::{friends, gods, travel};
use crate::viewer::{Handled, Region};
use region_format::AgentId;

/// Messages on their way to one viewer.
#[derive(Default)]
pub struct Handover {
    asked_for_stored: bool,
    stored: Vec<(Receipt, WaitingId)>,
    live: Vec<(Receipt, InstantMessage)>,
}

impl Handover {
    /// Takes out the stored messages that have arrived, and forgets the live ones that have.
    fn settle(&mut self) -> Vec<WaitingId> {
        self.live.retain(|(receipt, _)| !receipt.is_acked());
        self.stored.extract_if(.., |(receipt, _)| receipt.is_acked()).map(|(_, id)| id).collect()
    }
}

/// Gets a message to its recipient, who may be here, or have been a moment ago.
pub fn show(region: &mut Region, message: &InstantMessage) {
    if is_listening(region, message.to) && !region.outbox.has_any_for(message.to) {
        present(region, message);
    } else {
        outbox::add(region, message.clone(), None);
    }
}

/// Their avatar is here, and their viewer has not been sent elsewhere.
pub(super) fn is_listening(region: &Region, agent: AgentId) -> bool {
    region.scene.presences.avatar(agent).is_some() && !travel::is_sent_on(region, agent)
}

pub(super) fn present(region: &mut Region, message: &InstantMessage) {
    if message.dialog == Dialog::KICK {
        return gods::obey_kick(region, message);
    }
    let mut payload = Payload::new(&packet(message, false));
    // More than this could not be stored anyway.
    if let Some(viewer) = region.viewers.get_mut(message.to)
        && message.dialog.is_kept()
        && viewer.handover.live.len() < MAX_WAITING_MESSAGES as usize
    {
        viewer.handover.live.push((payload.ask_receipt(), message.clone()));
    }
    region.viewers.send_payload(message.to, &payload);
}

/// Answered once a session, since nothing is stored for one who is online.
pub(super) fn retrieve(region: &mut Region, agent: AgentId, _: RetrieveInstantMessages) -> Handled {
    let Some(viewer) = region.viewers.get_mut(agent) else { return Ok(()) };
    if std::mem::replace(&mut viewer.handover.asked_for_stored, true) {
        return Ok(());
    }
    region.with_services(
        agent,
        move |services| {
            let offers = friends::waiting_offers(services, agent)?;
            Ok((services.offline_messages.waiting(agent)?, offers))
        },
        move |region, (messages, offers)| {
            for (id, message) in messages {
                let mut payload = Payload::new(&packet(&message, true));
                if let Some(viewer) = region.viewers.get_mut(agent) {
                    viewer.handover.stored.push((payload.ask_receipt(), id));
                }
                region.viewers.send_payload(agent, &payload);
            }
            offers.iter().for_each(|offer| region.viewers.send(agent, &packet(offer, true)));
            Ok(())
        },
    )
}

pub fn on_frame(region: &mut Region) {
    outbox::on_frame(region);
    let has_news = |handover: &Handover| {
        let live = handover.live.iter().map(|(receipt, _)| receipt);
        handover.stored.iter().map(|(receipt, _)| receipt).chain(live).any(Receipt::is_acked)
    };
    let viewers = region.viewers.iter().filter(|viewer| has_news(&viewer.handover));
    for agent in viewers.map(|viewer| viewer.session.agent).collect::<Vec<_>>() {
        discard_arrived(region, agent);
    }
}

/// What a crashed viewer was sent waits for its next login. What a traveller missed follows them.
pub fn on_departure(region: &mut Region, agent: AgentId, ends_login: bool) {
    discard_arrived(region, agent);
    let Some(viewer) = region.viewers.get_mut(agent) else { return };
    let (unseen, simulator) = (std::mem::take(&mut viewer.handover.live), region.simulator.clone());
    if unseen.is_empty() || !ends_login {
        return unseen.into_iter().for_each(|(sent, it)| outbox::add(region, it, Some(sent)));
    }
    let store = move || {
        for (_, message) in unseen {
            log_loss(keep(&simulator.services, &message));
        }
    };
    log_loss(viewer.session.lane.run_last(store));
}

fn log_loss<T>(outcome: Result<T, impl std::fmt::Display>) {
    if let Err(error) = outcome {
        tracing::warn!("a message for someone who has just left was not stored: {error}");
    }
}

/// If this fails, the messages are only shown again.
fn discard_arrived(region: &mut Region, agent: AgentId) {
    let Some(viewer) = region.viewers.get_mut(agent) else { return };
    let arrived = viewer.handover.settle();
    if !arrived.is_empty() {
        let _ =
            region.change_services(agent, move |it| it.offline_messages.discard(agent, &arrived));
    }
}
