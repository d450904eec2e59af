//! Gives each message to its handler, once it is known to come from whom it says.

use super::{Region, topics};
use crate::protocol::{Message, MessageId};
use crate::services::Refusal;
use region_format::AgentId;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// A handler that refuses must have changed nothing. The person is shown the reason.
pub type Handled = Result<(), Refusal>;

/// The message could not be read, or named another agent or session than its circuit's.
struct Unsound;

type Handler = Box<dyn Fn(&mut Region, AgentId, &[u8]) -> Result<(), Unsound> + Send + Sync>;

#[derive(Default)]
pub struct Handlers(FxHashMap<MessageId, (&'static str, Handler)>);

impl Handlers {
    /// The handler is given the agent whose circuit the message came on.
    pub fn on<M: Message + 'static>(&mut self, handler: fn(&mut Region, AgentId, M) -> Handled) {
        let checked = move |region: &mut Region, agent: AgentId, blocks: &[u8]| {
            let message = M::decode(blocks).map_err(|_| Unsound)?;
            let session = region.session(agent).map_err(|_| Unsound)?.id;
            if message.claimed_agent().is_some_and(|claimed| claimed != agent)
                || message.claimed_session().is_some_and(|claimed| claimed != session)
            {
                return Err(Unsound);
            }
            let handled = handler(region, agent, message);
            region.report(agent, handled);
            Ok(())
        };
        let earlier = self.0.insert(M::ID, (M::NAME, Box::new(checked)));
        assert!(earlier.is_none(), "{} has two handlers", M::NAME);
    }
}

/// A message with no handler has been acknowledged, and that is all that it gets.
/// Gives the name of a message that has one, and whether it was sound.
pub fn dispatch(
    region: &mut Region,
    agent: AgentId,
    id: MessageId,
    blocks: &[u8],
) -> (Option<&'static str>, bool) {
    static HANDLERS: LazyLock<Handlers> = LazyLock::new(topics::handlers);
    let Some((name, handler)) = HANDLERS.0.get(&id) else { return (None, true) };
    (Some(name), handler(region, agent, blocks).is_ok())
}
