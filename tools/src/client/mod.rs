//! One viewer: its login, and for each region in view a circuit, an event queue and a picture of
//! the scene.

mod actions;
mod caps;
mod hosts;
mod http;
mod ids;
mod link;
mod login;
mod scene;
#[cfg(test)]
mod tests;
mod travel;
mod viewer;

pub use caps::Purpose;
pub use hosts::{Endpoint, Hosts};
pub use http::{Connection, Reply, Request};
pub use link::{Land, Post};
pub use login::{Grid, Session, direct_http};
pub use viewer::{UPDATE_PERIOD, Viewer};

use crate::measure::Action;

/// What went wrong for a bot. Reports count by this text, so it names no bot.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("the login failed: {0}")]
    Login(String),
    #[error("the login was refused: {0:?}")]
    Refused(String),
    #[error("the server offered another region than the one named")]
    OtherRegion,
    #[error("the server pointed to the host {0:?}; if that is yours, give it with --allow-host")]
    OtherHost(String),
    #[error("the server gave an address that is missing, malformed or not plain HTTP")]
    BadAddress,
    #[error("the seed capability failed: {0}")]
    Seed(String),
    #[error("the event queue failed: {0}")]
    EventQueue(String),
    #[error("the UDP socket failed: {0}")]
    Socket(#[from] std::io::Error),
    #[error("a datagram could not be decoded")]
    Undecodable,
    #[error("the region did not let the avatar in")]
    NeverArrived,
    #[error("the region fell silent or stopped acking")]
    Silence,
    #[error("a neighbour fell silent or stopped acking")]
    SilentNeighbour,
    #[error("the server announced more regions than a bot keeps")]
    TooManyRegions,
    #[error("the region threw the avatar out: {0:?}")]
    Kicked(String),
    #[error("the region closed the circuit")]
    Closed,
    #[error("the logout got no reply")]
    NoLogoutReply,
    #[error("{0}: not completed in time")]
    Unanswered(Action),
    #[error("{0}: refused with {1:?}")]
    Declined(Action, String),
    #[error("crossing: no neighbour is in view")]
    NoNeighbour,
    #[error("crossing: the avatar could not get to the border")]
    NoWayToBorder,
    #[error("crossing: the avatar reached the border and was not taken over")]
    HeldAtBorder,
    #[error("crossing: the avatar was sent to a region with which it has no circuit")]
    NoCircuit,
    #[error("crossing: the avatar bounced back")]
    Bounce,
}
