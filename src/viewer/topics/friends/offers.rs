//! Offers of friendship. An offer's transaction id is its sender's id, as on OpenSimulator's grids.

use crate::protocol::messages::{AcceptFriendship, DeclineFriendship};
use crate::services::{Dialog, FolderType, FriendshipOffer, InstantMessage, Item};
use crate::services::{Refusal, ServiceResult, Services};
use crate::viewer::topics::inventory::tell_changed;
use crate::viewer::topics::messaging::{check_recipient, compose, deliver};
use crate::viewer::{Handled, Region, Simulator, Whereabouts};
use region_format::{AgentId, AssetId, AssetType, PermissionMask};

pub fn offer(region: &mut Region, agent: AgentId, message: InstantMessage) -> Handled {
    if message.to == agent {
        return Err(Refusal("You cannot offer friendship to yourself.".into()));
    }
    let message = InstantMessage { id: agent.0, bucket: Vec::new(), ..message };
    let simulator = region.simulator.clone();
    region.with_services(
        agent,
        move |services| {
            if services.friends.between(agent, message.to)?.is_some() {
                return Err(Refusal("You are friends already.".into()));
            }
            check_recipient(services, &message)?;
            let offer =
                FriendshipOffer { from: agent, text: message.text.clone(), sent: message.sent };
            services.friends.offer(message.to, &offer)?;
            deliver(&simulator, message)
        },
        |_, _| Ok(()),
    )
}

/// They are shown at each login until they are answered.
pub fn waiting_offers(services: &Services, to: AgentId) -> ServiceResult<Vec<InstantMessage>> {
    let mut messages = Vec::new();
    for FriendshipOffer { from, text, sent } in services.friends.offers_to(to)? {
        messages.extend(services.accounts.by_id(from)?.map(|sender| InstantMessage {
            dialog: Dialog::FRIENDSHIP_OFFERED,
            from,
            from_name: sender.name.to_string(),
            to,
            id: from.0,
            text,
            sent,
            ..InstantMessage::default()
        }));
    }
    Ok(messages)
}

pub fn accept(region: &mut Region, agent: AgentId, request: AcceptFriendship) -> Handled {
    let (from, simulator) =
        (request.transaction_block.transaction_id.into(), region.simulator.clone());
    let answer = compose(region, agent, Dialog::FRIENDSHIP_ACCEPTED, from)?;
    region.with_services(
        agent,
        move |services| {
            // Both offered, and the other accepted first.
            if services.friends.between(agent, from)?.is_some() {
                return Ok(Ok(()));
            }
            if let Err(error) = services.friends.accept(agent, from) {
                return Ok(Err(Refusal::from(error)));
            }
            // Another simulator makes its own person's card when it hears.
            let is_afar = matches!(simulator.whereabouts(from), Ok(Whereabouts::Remote(_)));
            deliver(&simulator, answer)?;
            for (owner, friend) in
                [(agent, from)].into_iter().chain((!is_afar).then_some((from, agent)))
            {
                if let Err(error) = give_calling_card(&simulator, owner, friend) {
                    tracing::warn!(%owner, %error, "a new friend's calling card was not made");
                }
            }
            Ok(Ok(()))
        },
        move |region, accepted| {
            // The viewer listed the friend without waiting for an answer.
            accepted.inspect_err(|_| super::unlist(region, agent, from))?;
            // The other viewer asks for this by itself.
            super::tell_if_online(region, agent, from)
        },
    )
}

pub fn decline(region: &mut Region, agent: AgentId, request: DeclineFriendship) -> Handled {
    let (from, simulator) =
        (request.transaction_block.transaction_id.into(), region.simulator.clone());
    let answer = compose(region, agent, Dialog::FRIENDSHIP_DECLINED, from)?;
    region.with_services(
        agent,
        move |services| {
            if services.friends.decline(agent, from)? {
                deliver(&simulator, answer)?;
            }
            Ok(())
        },
        |_, ()| Ok(()),
    )
}

/// A card stands for its creator.
pub(super) fn give_calling_card(
    simulator: &Simulator,
    owner: AgentId,
    friend: AgentId,
) -> ServiceResult<()> {
    let Services { accounts, inventory, .. } = &simulator.services;
    let Some(account) = accounts.by_id(friend)? else { return Ok(()) };
    let kind = AssetType::CALLING_CARD;
    let folder = inventory.system_folder(owner, FolderType::for_asset(kind))?.id;
    let mut held = inventory.contents(owner, folder)?.into_iter().flat_map(|it| it.items);
    if held.any(|item| item.asset_type == kind && item.creator == friend) {
        return Ok(());
    }
    let mut card = Item::new(owner, folder, account.name.to_string(), AssetId::NIL, kind);
    card.creator = friend;
    card.permissions.base.remove(PermissionMask::TRANSFER);
    card.permissions.owner.remove(PermissionMask::TRANSFER);
    inventory.add_item(&card)?;
    simulator.with_person(owner, move |region| tell_changed(region, owner, &[], &[card]));
    Ok(())
}
