//! One viewer: its login, its circuit, its picture of the scene and its event queue.

mod bot;
mod event_queue;
mod login;
mod scene;
#[cfg(test)]
mod tests;

pub use bot::{Bot, Outcome, UPDATE_PERIOD};
pub use event_queue::EventQueue;
pub use login::{Grid, Session};

/// Why a bot gave up. Reports count bots by this text, so it names no bot.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("the login failed: {0}")]
    Login(String),
    #[error("the login was refused: {0:?}")]
    Refused(String),
    #[error("the server offered another region than the one named")]
    OtherRegion,
    #[error("the server pointed to {0:?}, which is not the host of the login address")]
    OtherHost(String),
    #[error("the seed capability failed: {0}")]
    Seed(String),
    #[error("the event queue failed: {0}")]
    EventQueue(String),
    #[error("the UDP socket failed: {0}")]
    Socket(#[from] std::io::Error),
    #[error("the region did not let the avatar in")]
    NeverArrived,
    #[error("the region fell silent or stopped acking")]
    Silence,
    #[error("the region threw the avatar out: {0:?}")]
    Kicked(String),
    #[error("the region closed the circuit")]
    Closed,
}
