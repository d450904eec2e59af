//! The estate's own tabs: its flags, its lists and its covenant.

use super::{Request, change_estate, managers_only};
use crate::protocol::llsd::{Llsd, llsd_map};
use crate::protocol::messages::estate_covenant_reply::Data;
use crate::protocol::messages::{EstateCovenantReply, EstateCovenantRequest};
use crate::scene::EstateList;
use crate::services::{Refusal, Services};
use crate::viewer::caps::{Answer, Call, Capability, llsd_response};
use crate::viewer::{Handled, Region, unix_time};
use region_format::{AgentId, AssetId, AssetType, Estate, EstateFlags};
use uuid::Uuid;

/// Firestorm reads the lists from here only, when a `setaccess` message prompts it.
pub const ESTATE_ACCESS: Capability = Capability::new("EstateAccess", get_lists);

/// As many as fit in a datagram.
const IDS_PER_MESSAGE: usize = 56;
/// More changes follow, and only the last is to be answered.
const NO_REPLY: u32 = 1 << 10;
/// What the window offers that has nothing to go by here.
const UNSUPPORTED_FLAGS: [(u32, &str); 4] = [
    (1 << 23, "payment information"),
    (1 << 28, "voice"),
    (1 << 30, "age checks"),
    (1 << 31, "register of bots"),
];

fn terminated(text: impl ToString) -> Vec<u8> {
    [text.to_string().as_bytes(), &[0]].concat()
}

pub(super) fn send_info(region: &mut Region, request: &Request) {
    let estate = region.scene.estate();
    // The second id is the parent estate's. The constants are the sun's hour, an unused field and
    // an address for abuse reports.
    let fields = [
        terminated(&estate.name),
        terminated(estate.owner.unwrap_or_default()),
        terminated(estate.id),
        terminated(estate.flags.bits()),
        terminated(0),
        terminated(estate.id),
        terminated(estate.covenant),
        terminated(estate.covenant_changed),
        terminated(1),
        terminated(""),
    ];
    request.answer(region, "estateupdateinfo", fields.into_iter());
}

pub(super) fn send_info_and_lists(region: &mut Region, request: &Request) -> Handled {
    send_info(region, request);
    EstateList::ALL.into_iter().for_each(|list| send_list(region, request, list));
    Ok(())
}

fn send_list(region: &mut Region, request: &Request, list: EstateList) {
    let (estate, members) = (region.scene.estate().id, list.members(region.scene.estate()));
    for ids in members.chunks(IDS_PER_MESSAGE).chain(members.is_empty().then_some(&[][..])) {
        let counts = EstateList::ALL.map(|each| if each == list { ids.len() } else { 0 });
        let head = [terminated(estate), terminated(1 << list as u32)];
        let ids = ids.iter().map(|id| id.as_bytes().to_vec());
        let params = head.into_iter().chain(counts.map(terminated)).chain(ids);
        request.answer(region, "setaccess", params);
    }
}

fn get_lists(call: &Call) -> Answer {
    let agent = call.session.agent;
    let estate = call.session.region.mailbox.ask(move |region| {
        region.scene.manages_estate(agent).then(|| region.scene.estate().clone())
    });
    let estate = estate.map_err(Refusal::from)?.ok_or_else(managers_only)?;
    let entries = |list: EstateList, entry: fn(Uuid) -> Llsd| {
        list.members(&estate).into_iter().map(entry).collect::<Llsd>()
    };
    // A date that begins with a zero is shown as unknown.
    let ban = |id| llsd_map! { "id" => id, "ban_date" => "0000-00-00 00:00:00" };
    Ok(llsd_response(&llsd_map! {
        "AllowedAgents" => entries(EstateList::Allowed, |id| llsd_map! { "id" => id }),
        "AllowedGroups" => entries(EstateList::Groups, |id| llsd_map! { "id" => id }),
        "BannedAgents" => entries(EstateList::Banned, ban),
        "Managers" => entries(EstateList::Managers, |id| llsd_map! { "agent_id" => id }),
    }))
}

pub(super) fn change_flags(region: &mut Region, request: Request) -> Handled {
    let bits: u32 = request.value(1)?;
    if let Some((_, what)) = UNSUPPORTED_FLAGS.iter().find(|(bit, _)| bits & bit != 0) {
        // So that the window shows what still holds.
        send_info(region, &request);
        return Err(Refusal(format!("Heartland has no {what}, so the estate was not changed.")));
    }
    let edit = move |_: &Services, estate: &mut Estate| {
        estate.flags = EstateFlags::from_bits_truncate(bits);
        Ok(())
    };
    change_estate(region, request.agent, edit, move |region| {
        send_info(region, &request);
        Ok(())
    })
}

pub(super) fn change_list(region: &mut Region, request: Request) -> Handled {
    let (bits, id): (u32, Uuid) = (request.value(1)?, request.value(2)?);
    // From bit 2 up, each list has a bit for adding and then one for removing.
    let is_asked =
        move |list: EstateList, removal: u32| bits >> (2 + 2 * list as u32 + removal) & 1 == 1;
    let lists = EstateList::ALL.into_iter();
    let touched: Vec<_> = lists.filter(|&list| is_asked(list, 0) || is_asked(list, 1)).collect();
    if touched.is_empty() {
        return Err(Refusal("The request names none of the estate's lists.".into()));
    }
    let officer = region.scene.officer(request.agent);
    let edit = move |_: &Services, estate: &mut Estate| {
        // Removals first, so that one request can move a person from one list to another.
        let asked =
            |removal| EstateList::ALL.into_iter().filter(move |&list| is_asked(list, removal));
        asked(1)
            .try_for_each(|list| list.remove(estate, id, officer))
            .and_then(|()| asked(0).try_for_each(|list| list.add(estate, id, officer)))
            .map_err(|error| Refusal(error.to_string()))
    };
    change_estate(region, request.agent, edit, move |region| {
        if bits & NO_REPLY == 0 {
            touched.into_iter().for_each(|list| send_list(region, &request, list));
        }
        Ok(())
    })
}

pub(super) fn change_covenant(region: &mut Region, request: &Request) -> Handled {
    let (agent, covenant) = (request.agent, AssetId(request.value(0)?));
    let edit = move |services: &Services, estate: &mut Estate| {
        if !covenant.is_nil()
            && services.assets.get(covenant)?.is_none_or(|it| it.kind != AssetType::NOTECARD)
        {
            return Err(Refusal("A covenant must be a notecard that has been saved.".into()));
        }
        (estate.covenant, estate.covenant_changed) = (covenant, unix_time());
        Ok(())
    };
    change_estate(region, agent, edit, move |region| {
        send_covenant(region, agent, EstateCovenantRequest::default())
    })
}

pub(super) fn send_covenant(
    region: &mut Region,
    agent: AgentId,
    _: EstateCovenantRequest,
) -> Handled {
    let estate = region.scene.estate();
    let data = Data {
        covenant_id: estate.covenant,
        covenant_timestamp: estate.covenant_changed,
        estate_name: estate.name.clone(),
        estate_owner_id: region.scene.estate_owner(),
    };
    region.viewers.send(agent, &EstateCovenantReply { data });
    Ok(())
}
