//! Versions of the protocol between simulators, and how two agree on one.

use super::Refusal;
use crate::services::{Appearance, Worn};
use std::ops::RangeInclusive;

/// In tenths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u8);

/// The wearable types up to physics, and the texture slots up to the six classic bakes.
const CLASSIC_WEARABLES: u8 = 16;
const CLASSIC_SLOTS: u8 = 29;

impl Version {
    pub const NEWEST: Self = Self(8);
    /// From it on, a viewer is sent on before its avatar is.
    pub const WAITS_FOR_ROOT: Self = Self(2);
    pub const VARREGIONS: Self = Self(3);
    /// From it on, the destination closes the child agents that are out of view.
    pub const HANDS_ON_CHILDREN: Self = Self(7);

    pub fn from_number(number: f32) -> Self {
        Self((number * 10.0).round() as u8)
    }

    pub fn number(self) -> f32 {
        f32::from(self.0) / 10.0
    }

    /// How many types of wearable may be sent. `None` is all of them.
    pub fn wearable_types(self) -> Option<u8> {
        match self.0 {
            ..5 => Some(CLASSIC_WEARABLES - 1),
            5 => Some(CLASSIC_WEARABLES),
            _ => None,
        }
    }

    /// Whether a region of this version could show the outfit.
    pub fn carries(self, wearables: &[Worn], appearance: Option<&Appearance>) -> bool {
        let mut bakes = appearance.into_iter().flat_map(Appearance::bakes);
        self >= Self::NEWEST
            || wearables.iter().all(|worn| worn.kind < CLASSIC_WEARABLES)
                && bakes.all(|(slot, _)| slot < CLASSIC_SLOTS)
    }
}

/// What a simulator can send, and what it can take.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Versions {
    pub supported: RangeInclusive<Version>,
    pub accepted: RangeInclusive<Version>,
}

/// In and out as the caller sees them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Agreed {
    pub inbound: Version,
    pub outbound: Version,
}

impl Versions {
    pub fn from(oldest: Version) -> Self {
        Self { supported: oldest..=Version::NEWEST, accepted: oldest..=Version::NEWEST }
    }

    pub fn agree_with(&self, caller: &Self) -> Result<Agreed, Refusal> {
        let newest_in_both = |ours: &RangeInclusive<Version>, theirs: &RangeInclusive<Version>| {
            let newest = *ours.end().min(theirs.end());
            (ours.contains(&newest) && theirs.contains(&newest)).then_some(newest).ok_or_else(
                || {
                    let [a, b, c, d] = [theirs.start(), theirs.end(), ours.start(), ours.end()]
                        .map(|it| it.number());
                    Refusal(format!(
                        "Your region speaks protocol {a} to {b}, and the destination {c} to {d}."
                    ))
                },
            )
        };
        Ok(Agreed {
            outbound: newest_in_both(&self.accepted, &caller.supported)?,
            inbound: newest_in_both(&self.supported, &caller.accepted)?,
        })
    }
}
