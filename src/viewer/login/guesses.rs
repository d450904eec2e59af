//! Slows the guessing of passwords.
//!
//! Only wrong passwords count, and only the name that was tried is held up, so a crowd behind one
//! address gets in whatever one member does. Nor can a stranger elsewhere lock an account. Attempts
//! already being checked when a limit is reached still finish, and are counted.

use crate::net::http::subscriber;
use crate::services::AvatarName;
use std::collections::HashMap;
use std::net::IpAddr;
use std::time::{Duration, Instant};

/// For one name from one address.
const PER_NAME: Limit = Limit { burst: 5, then_every: Duration::from_secs(30) };
/// For all names from one address. Past it the address is suspect.
const PER_ADDRESS: Limit = Limit { burst: 100, then_every: Duration::from_secs(3) };
/// How long one wrong password shuts a name to a suspect address, and the longest that suspicion
/// outlasts the guessing.
pub const PENALTY: Duration = Duration::from_secs(300);
/// Past this many counts, the one nearest to being forgiven is dropped.
const MAX_COUNTS: usize = 10_000;

struct Limit {
    burst: u32,
    then_every: Duration,
}

impl Limit {
    fn free_debt(&self) -> Duration {
        self.then_every * (self.burst - 1)
    }
}

type Key = (IpAddr, Option<String>);

/// For each count, the time when all its wrong guesses will have been forgiven.
#[derive(Default)]
pub struct Guesses(HashMap<Key, Instant>);

impl Guesses {
    /// How long until this name may be tried; zero if it is now.
    pub fn wait(&self, peer: IpAddr, name: &AvatarName, now: Instant) -> Duration {
        self.excess(&(subscriber(peer), Some(name.key())), &PER_NAME, now)
    }

    pub fn suspects(&self, peer: IpAddr, now: Instant) -> bool {
        !self.excess(&(subscriber(peer), None), &PER_ADDRESS, now).is_zero()
    }

    fn excess(&self, key: &Key, limit: &Limit, now: Instant) -> Duration {
        let debt = self.0.get(key).map(|forgiven| forgiven.saturating_duration_since(now));
        debt.unwrap_or_default().saturating_sub(limit.free_debt())
    }

    /// With no name it counts against the address alone, so that made-up names fill no table.
    pub fn count_wrong(&mut self, peer: IpAddr, name: Option<&AvatarName>, now: Instant) {
        if let Some(name) = name {
            let is_suspect = self.suspects(peer, now);
            let cost =
                if is_suspect { PER_NAME.free_debt() + PENALTY } else { PER_NAME.then_every };
            self.charge((subscriber(peer), Some(name.key())), &PER_NAME, cost, now);
        }
        self.charge((subscriber(peer), None), &PER_ADDRESS, PER_ADDRESS.then_every, now);
    }

    fn charge(&mut self, key: Key, limit: &Limit, cost: Duration, now: Instant) {
        if self.0.len() >= MAX_COUNTS && !self.0.contains_key(&key) {
            let mildest = self.0.values().min().copied();
            self.0.retain(|_, forgiven| *forgiven > now && Some(*forgiven) != mildest);
        }
        let forgiven = self.0.entry(key).or_insert(now);
        *forgiven = (now.max(*forgiven) + cost).min(now + limit.free_debt() + PENALTY);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bot(number: u32) -> AvatarName {
        AvatarName::new("Bot", &number.to_string()).unwrap()
    }

    #[test]
    fn guesses_spread_over_names_and_one_network_add_up() {
        let (mut guesses, now) = (Guesses::default(), Instant::now());
        let host = |number: u32| format!("2001:db8::{number}").parse().unwrap();
        for number in 0..PER_ADDRESS.burst {
            assert!(!guesses.suspects(host(number), now));
            guesses.count_wrong(host(number), Some(&bot(number)), now);
        }
        assert!(guesses.suspects(host(999), now));
        assert!(!guesses.suspects("2001:db8:1::".parse().unwrap(), now));
        (0..1000).for_each(|_| guesses.count_wrong(host(0), None, now));
        assert!(!guesses.suspects(host(0), now + PENALTY));
    }

    #[test]
    fn a_full_table_keeps_its_worst_offender() {
        let (mut guesses, now) = (Guesses::default(), Instant::now());
        let host = |number: u32| IpAddr::from(number.to_be_bytes());
        (0..PER_NAME.burst).for_each(|_| guesses.count_wrong(host(0), Some(&bot(0)), now));
        for number in 1..MAX_COUNTS as u32 * 3 / 5 {
            guesses.count_wrong(host(number), Some(&bot(0)), now);
            assert!(guesses.0.len() <= MAX_COUNTS);
        }
        assert_eq!(guesses.wait(host(0), &bot(0), now), PER_NAME.then_every);
    }
}
