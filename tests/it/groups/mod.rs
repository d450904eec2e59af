//! Groups as viewers use them.

mod membership;
mod rights;
mod window;

use crate::harness::{Guest, World};
use heartland::protocol::Message;
use heartland::protocol::messages::*;
use region_format::GroupId;

/// Sends a request whose fields are zero but for the sender's and those that are given.
macro_rules! request {
    ($world:ident, $guest:expr, $message:ident { $($($field:ident).+: $value:expr),* $(,)? }) => {{
        let mut message = $message::default();
        message.agent_data.agent_id = $world[$guest].agent;
        message.agent_data.session_id = $world[$guest].session;
        $(message.$($field).+ = $value;)*
        $world[$guest].send(&message);
        $world.run(0.5);
    }};
}
use request;

#[track_caller]
fn last<M: Message>(world: &World, guest: Guest) -> M {
    world[guest].last().unwrap_or_else(|| panic!("no {} came", M::NAME))
}

fn alert(world: &World, guest: Guest) -> String {
    last::<AlertMessage>(world, guest).alert_data.message
}

pub fn found(world: &mut World, founder: Guest, open: bool) -> GroupId {
    request!(world, founder, CreateGroupRequest {
        group_data.name: "Sailing Club".into(), group_data.open_enrollment: open,
        group_data.show_in_list: true,
    });
    last::<CreateGroupReply>(world, founder).reply_data.group_id
}

fn join(world: &mut World, guest: Guest, group: GroupId) -> bool {
    request!(world, guest, JoinGroupRequest { group_data.group_id: group });
    last::<JoinGroupReply>(world, guest).group_data.success
}

fn eject(world: &mut World, by: Guest, whom: Guest, group: GroupId) -> bool {
    let ejectees = vec![eject_group_member_request::EjectData { ejectee_id: world[whom].agent }];
    request!(world, by, EjectGroupMemberRequest { group_data.group_id: group, eject_data: ejectees });
    last::<EjectGroupMemberReply>(world, by).eject_data.success
}

/// Test Two, who has founded a group, and Test Three, who is not in it.
fn founder_and_stranger(world: &mut World, open: bool) -> (Guest, Guest, GroupId) {
    let (two, three) = (world.enter("Test Two", 9.0, 9.0), world.enter("Test Three", 20.0, 9.0));
    (two, three, found(world, two, open))
}
