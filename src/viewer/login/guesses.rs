//! Slows the guessing of passwords.
//!
//! Only wrong passwords count, and the tight limit is for each name, so a crowd behind one address
//! is not held up by one forgetful member. Nor can a stranger elsewhere lock an account. Attempts
//! already being checked when a limit is reached still finish, and are counted.

use crate::services::AvatarName;
use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::time::{Duration, Instant};

/// For one name from one address.
const PER_NAME: Limit = Limit { burst: 5, then_every: Duration::from_secs(30) };
/// For all names from one address.
const PER_ADDRESS: Limit = Limit { burst: 100, then_every: Duration::from_secs(3) };
/// Past this many counts, the one nearest to being forgiven is dropped.
const MAX_COUNTS: usize = 10_000;

struct Limit {
    burst: u32,
    then_every: Duration,
}

type Key = (IpAddr, Option<String>);

/// For each count, the time when all its wrong guesses will have been forgiven.
#[derive(Default)]
pub struct Guesses(HashMap<Key, Instant>);

impl Guesses {
    /// How long until the next attempt is allowed; zero if it is now.
    pub fn wait(&self, peer: IpAddr, name: &AvatarName, now: Instant) -> Duration {
        let waits = counts(peer, name).into_iter().filter_map(|(key, limit)| {
            let debt = self.0.get(&key)?.saturating_duration_since(now);
            debt.checked_sub(limit.then_every * (limit.burst - 1))
        });
        waits.max().unwrap_or_default()
    }

    pub fn count_wrong(&mut self, peer: IpAddr, name: &AvatarName, now: Instant) {
        for (key, limit) in counts(peer, name) {
            if self.0.len() >= MAX_COUNTS && !self.0.contains_key(&key) {
                let mildest = self.0.values().min().copied();
                self.0.retain(|_, forgiven| *forgiven > now && Some(*forgiven) != mildest);
            }
            let forgiven = self.0.entry(key).or_insert(now);
            *forgiven = now.max(*forgiven) + limit.then_every;
        }
    }
}

fn counts(peer: IpAddr, name: &AvatarName) -> [(Key, Limit); 2] {
    let address = match peer.to_canonical() {
        // One subscriber holds a whole /64.
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    };
    [((address, Some(name.key())), PER_NAME), ((address, None), PER_ADDRESS)]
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
            assert_eq!(guesses.wait(host(number), &bot(number), now), Duration::ZERO);
            guesses.count_wrong(host(number), &bot(number), now);
        }
        assert_eq!(guesses.wait(host(999), &bot(999), now), PER_ADDRESS.then_every);
        let elsewhere = "2001:db8:1::".parse().unwrap();
        assert_eq!(guesses.wait(elsewhere, &bot(0), now), Duration::ZERO);
    }

    #[test]
    fn a_full_table_keeps_its_worst_offender() {
        let (mut guesses, now) = (Guesses::default(), Instant::now());
        let host = |number: u32| IpAddr::from(number.to_be_bytes());
        (0..PER_NAME.burst).for_each(|_| guesses.count_wrong(host(0), &bot(0), now));
        for number in 1..MAX_COUNTS as u32 * 3 / 5 {
            guesses.count_wrong(host(number), &bot(0), now);
            assert!(guesses.0.len() <= MAX_COUNTS);
        }
        assert_eq!(guesses.wait(host(0), &bot(0), now), PER_NAME.then_every);
    }
}
