//! What a viewer asks for when it logs in.

use super::Denial;
use crate::protocol::xmlrpc::Call;
use crate::services::{AvatarName, Password};
use glam::Vec3;

/// How much of the viewer's channel and version is kept.
const MAX_VIEWER_CHARS: usize = 128;

pub struct Request {
    pub name: AvatarName,
    pub password: Password,
    pub start: Start,
    pub viewer: String,
}

#[derive(Debug, PartialEq)]
pub enum Start {
    Last,
    Home,
    Chosen { region: String, position: Option<Vec3> },
}

impl Request {
    /// Ignores `options`: every viewer gets every part of the reply.
    pub fn parse(body: &[u8]) -> Result<Self, Denial> {
        let call = Call::from_xml(body)?;
        let ("login_to_simulator", [fields, ..]) = (call.method.as_str(), &call.params[..]) else {
            return Err(Denial::NotALogin);
        };
        let viewer = format!("{} {}", fields["channel"].as_str(), fields["version"].as_str());
        Ok(Self {
            name: AvatarName::new(fields["first"].as_str(), fields["last"].as_str())
                .map_err(|_| Denial::ImpossibleName)?,
            password: Password::from_login(fields["passwd"].as_str()),
            start: Start::parse(fields["start"].as_str()),
            viewer: viewer.trim().chars().take(MAX_VIEWER_CHARS).collect(),
        })
    }
}

impl Start {
    fn parse(start: &str) -> Self {
        let start = start.trim();
        let Some(uri) = start.strip_prefix("uri:") else {
            return if start.eq_ignore_ascii_case("home") { Self::Home } else { Self::Last };
        };
        // Some viewers escape this field before their XML writer escapes it again.
        let uri = uri.replace("&amp;", "&");
        let (region, position) = split_position(&uri).unzip();
        Self::Chosen { region: region.unwrap_or(&uri).to_owned(), position }
    }
}

/// Splits `Region&x&y&z` from the right, because a region's name may hold `&`.
fn split_position(uri: &str) -> Option<(&str, Vec3)> {
    let mut parts = uri.rsplitn(4, '&');
    let mut number = || parts.next()?.trim().parse().ok();
    let (z, y, x) = (number()?, number()?, number()?);
    Some((parts.next()?, Vec3::new(x, y, z)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn start_locations_are_read() {
        let chosen = |region: &str, position| Start::Chosen { region: region.into(), position };
        let position = Some(Vec3::new(1.0, 2.5, 3.0));
        assert_eq!(Start::parse("uri:Hill & Dale&1&2.5&3"), chosen("Hill & Dale", position));
        assert_eq!(Start::parse("uri:Hill&amp;1&amp;2.5&amp;3"), chosen("Hill", position));
        assert_eq!(Start::parse("uri:Hill"), chosen("Hill", None));
        assert_eq!(Start::parse(" Home\n"), Start::Home);
        assert_eq!(Start::parse(""), Start::Last);
    }
}
