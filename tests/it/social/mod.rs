//! Instant messages, friends, profiles, mute lists and homes.

mod afar;
mod borders;
mod friends;
mod home;
mod lures;
mod messages;
mod mutes;
mod profiles;

use crate::harness::{Guest, PASSWORD, Plan, World};
use heartland::protocol::Message;
use heartland::protocol::messages::improved_instant_message::MessageBlock;
use heartland::protocol::messages::*;
use heartland::services::{Dialog, Password};
use region_format::AgentId;

/// Test One in Alpha, and Test Two in Beta.
fn two_regions() -> (World, Guest, Guest) {
    add_beta(Plan::alpha(256))
}

fn two_simulators() -> (World, Guest, Guest) {
    add_beta(Plan::alpha(256).simulator())
}

fn add_beta(plan: Plan) -> (World, Guest, Guest) {
    let mut world = plan.region("Beta", [1004, 1000], 512).start();
    let one = world.enter("Test One", 9.0, 9.0);
    let two = world.enter_at("Test Two", "uri:Beta&300&40&0");
    (world, one, two)
}

fn id_of(world: &World, name: &str) -> AgentId {
    world.services().accounts.by_name(&name.parse().unwrap()).unwrap().unwrap().id
}

/// Sends what `fill` makes of a blank message and the sender's block, and waits for the answers.
fn send<M: Message + Default>(
    world: &mut World,
    guest: Guest,
    fill: impl FnOnce(&mut M, AgentData),
) {
    let mut message = M::default();
    fill(&mut message, world[guest].agent_data());
    world[guest].send(&message);
    world.run(0.3);
}

fn im(
    world: &World,
    from: Guest,
    to: AgentId,
    dialog: Dialog,
    text: &str,
) -> ImprovedInstantMessage {
    let message_block = MessageBlock {
        to_agent_id: to.0,
        dialog: dialog.0,
        message: text.into(),
        ..Default::default()
    };
    ImprovedInstantMessage {
        agent_data: world[from].agent_data(),
        message_block,
        ..Default::default()
    }
}

fn say(world: &mut World, from: Guest, to: AgentId, dialog: Dialog, text: &str) {
    let message = im(world, from, to, dialog, text);
    send(world, from, |blank, _| *blank = message);
}

fn heard(world: &World, guest: Guest, dialog: Dialog) -> Vec<MessageBlock> {
    let all = world[guest].all::<ImprovedInstantMessage>().into_iter();
    all.map(|it| it.message_block).filter(|it| it.dialog == dialog.0).collect()
}

fn retrieve(world: &mut World, guest: Guest) {
    send(world, guest, |it: &mut RetrieveInstantMessages, me| it.agent_data = me);
}

fn call(world: &mut World, guest: Guest, method: &str, parameters: &[&dyn ToString]) {
    send(world, guest, |it: &mut GenericMessage, me| {
        (it.agent_data.agent_id, it.agent_data.session_id) = (me.agent_id, me.session_id);
        it.method_data.method = method.into();
        let block = |it: &&dyn ToString| generic_message::ParamList { parameter: it.to_string() };
        it.param_list = parameters.iter().map(block).collect();
    });
}

fn log_out(world: &mut World, guest: Guest) {
    world[guest].log_out();
    world.run(3.0);
}

/// Checks the newest alert, and forgets all that the viewer has been sent.
#[track_caller]
fn assert_told(world: &mut World, guest: Guest, words: &str) {
    let alert = world[guest].last::<AlertMessage>().expect("no alert").alert_data.message;
    assert!(alert.contains(words), "{alert:?} lacks {words:?}");
    world[guest].messages.clear();
}
