//! Getting news of a friendship to the other friend, on this simulator or another.
//!
//! Offers and their answers travel as messages do, and so wait for one who is between regions.

use super::offers::give_calling_card;
use super::{online, rights_notice, unlist};
use crate::services::{Call, Dialog, FriendEvent, FriendNews, FriendRights, InstantMessage};
use crate::services::{Refusal, RegionInfo, Reply, ServiceResult, unix_time};
use crate::viewer::topics::building::refresh_trust;
use crate::viewer::topics::messaging;
use crate::viewer::{Handled, Region, Simulator, Whereabouts};
use region_format::AgentId;
use std::sync::Arc;

/// For worker threads only. The change is stored, so one who is not told sees it at their login.
pub(super) fn send(simulator: &Simulator, here: &RegionInfo, news: FriendNews) {
    if matches!(news.event, FriendEvent::Terminated | FriendEvent::Rights { .. }) {
        refresh_trust_everywhere(simulator, news.to);
    }
    match simulator.whereabouts(news.to) {
        Ok(Whereabouts::Remote(there)) => {
            simulator.send(here, &there, Call::Friends(news), Reply::unwanted());
        }
        _ => tell(simulator, news),
    }
}

/// For worker threads only. They may build wherever they look in.
pub(super) fn refresh_trust_everywhere(simulator: &Simulator, agent: AgentId) {
    for session in simulator.sessions.of_one(agent) {
        let _ = session.region.mailbox.post(move |region| refresh_trust(region, agent));
    }
}

/// A viewer takes these notices from any region, so a child agent serves while they travel.
fn tell(simulator: &Simulator, FriendNews { from, to, event }: FriendNews) {
    let Some(session) = simulator.sessions.nearest(to) else { return };
    let _ = session.region.mailbox.post(move |region: &mut Region| match event {
        FriendEvent::Terminated => unlist(region, to, from),
        FriendEvent::Rights { before, after } => {
            region.viewers.send(to, &rights_notice(from, to, after));
            if (before ^ after).contains(FriendRights::SEE_ONLINE) {
                online::tell(region, to, &[from], after.contains(FriendRights::SEE_ONLINE));
            }
        }
        FriendEvent::Status { online } => online::tell(region, to, &[from], online),
        FriendEvent::Offered { .. } | FriendEvent::Approved { .. } | FriendEvent::Denied { .. } => {
        }
    });
}

/// The call that carries a message to another simulator. OpenSimulator shows nothing of an offer
/// or an answer that comes as a plain message.
pub fn call_for(message: InstantMessage) -> Call {
    let event = match message.dialog {
        Dialog::FRIENDSHIP_OFFERED => FriendEvent::Offered { text: message.text },
        Dialog::FRIENDSHIP_ACCEPTED => FriendEvent::Approved { name: message.from_name },
        Dialog::FRIENDSHIP_DECLINED => FriendEvent::Denied { name: message.from_name },
        _ => return Call::Message(Box::new(message)),
    };
    Call::Friends(FriendNews { from: message.from, to: message.to, event })
}

/// Takes news from another simulator, and never waits.
pub fn take(simulator: &Simulator, news: FriendNews) -> Handled {
    let session = simulator.sessions.nearest(news.to);
    let session = session.ok_or_else(|| Refusal("That person is not here.".into()))?;
    let lane = session.lane.clone();
    session.region.mailbox.notify(move |region| {
        let simulator = region.simulator.clone();
        let _ = lane.run(move || {
            if let Err(error) = verify_and_tell(&simulator, news) {
                tracing::warn!(%error, "news of a friend was not passed on");
            }
        });
    });
    Ok(())
}

/// The other simulator stored the change before it called, and only what is stored is believed.
fn verify_and_tell(simulator: &Arc<Simulator>, news: FriendNews) -> ServiceResult<()> {
    let (services, FriendNews { from, to, event }) = (&simulator.services, news);
    let held = services.friends.between(to, from)?.map(|friend| friend.held);
    let show = |dialog, text| -> ServiceResult<()> {
        let Some(sender) = services.accounts.by_id(from)? else { return Ok(()) };
        let (from_name, id, sent) = (sender.name.to_string(), from.0, unix_time());
        let blank = InstantMessage::default();
        let message = InstantMessage { dialog, from, from_name, to, id, text, sent, ..blank };
        // If they have just left, they see it at their login.
        let _ = messaging::take(simulator, message);
        Ok(())
    };
    let event = match (event, held) {
        (FriendEvent::Offered { text }, _) => {
            let is_made = services.friends.offers_to(to)?.iter().any(|offer| offer.from == from);
            let is_true = is_made || held.is_some();
            return if is_true { show(Dialog::FRIENDSHIP_OFFERED, text) } else { Ok(()) };
        }
        (FriendEvent::Approved { .. }, Some(_)) => {
            show(Dialog::FRIENDSHIP_ACCEPTED, String::new())?;
            return give_calling_card(simulator, to, from);
        }
        (FriendEvent::Denied { .. }, None) => {
            return show(Dialog::FRIENDSHIP_DECLINED, String::new());
        }
        (FriendEvent::Terminated, None) => FriendEvent::Terminated,
        (FriendEvent::Rights { before, .. }, Some(after)) => FriendEvent::Rights { before, after },
        (status @ FriendEvent::Status { .. }, Some(held))
            if held.contains(FriendRights::SEE_ONLINE) =>
        {
            status
        }
        _ => return Ok(()),
    };
    if !matches!(event, FriendEvent::Status { .. }) {
        refresh_trust_everywhere(simulator, to);
    }
    tell(simulator, FriendNews { from, to, event });
    Ok(())
}
