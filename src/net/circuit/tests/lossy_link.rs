//! Two circuits joined by a link that loses, repeats and reorders.

use super::*;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use std::collections::HashSet;

#[derive(Default)]
struct Tally {
    notes: Vec<u32>,
    sequences: HashSet<Sequence>,
    outcomes: Vec<(Sequence, Outcome)>,
}

struct Link {
    now: Instant,
    rng: StdRng,
    loss: f64,
    delay_ms: u64,
    ends: [Circuit; 2],
    tallies: [Tally; 2],
    /// When each datagram arrives, and at which end.
    travelling: Vec<(Instant, usize, Vec<u8>)>,
}

impl Link {
    fn new(seed: u64, loss: f64) -> Self {
        let now = Instant::now();
        let mut ends = [Circuit::new(now), Circuit::new(now)];
        ends[0].framer.next = Sequence(Sequence::MODULUS - 100);
        let (rng, tallies) = (StdRng::seed_from_u64(seed), Default::default());
        Self { now, rng, loss, delay_ms: 20, ends, tallies, travelling: Vec::new() }
    }

    /// Runs a frame at both ends, with a tracked packet from the first if asked.
    fn step(&mut self, track: bool) -> Option<Sequence> {
        self.now += FRAME;
        self.travelling.sort_by_key(|&(arrival, ..)| arrival);
        for (arrival, end, datagram) in self.travelling.extract_if(.., |next| next.0 <= self.now) {
            let note = deliver(&mut self.ends[end], arrival, &datagram);
            self.tallies[end].notes.extend(note.map(|note| note.0).filter(|&n| n != u32::MAX));
            self.tallies[end].sequences.insert(self.ends[end].last_sequence());
        }
        let mut tracked = None;
        for (end, circuit) in self.ends.iter_mut().enumerate() {
            let mut out = Vec::new();
            circuit.flush(self.now, &mut out);
            self.tallies[end].outcomes.extend(std::iter::from_fn(|| circuit.poll_outcome()));
            if track && end == 0 {
                tracked = Some(send_tracked(circuit, self.now, &mut out));
            }
            circuit.finish(self.now, &mut out);
            for datagram in out {
                assert!(datagram.len() <= MTU);
                let copies = usize::from(!self.rng.random_bool(self.loss))
                    + usize::from(self.rng.random_bool(self.loss / 4.0));
                for _ in 0..copies {
                    let delay = ms(self.delay_ms + self.rng.random_range(0..60));
                    self.travelling.push((self.now + delay, 1 - end, datagram.clone()));
                }
            }
        }
        tracked
    }

    fn exchange_notes(&mut self, count: u32) -> Vec<Sequence> {
        let mut tracked = Vec::new();
        for number in 0..count {
            for circuit in &mut self.ends {
                let category = Category::ALL[self.rng.random_range(0..7)];
                circuit.send(category, &Note(number, self.rng.random_range(0..MAX_PAYLOAD - 5)));
            }
            tracked.extend(self.step(true));
        }
        (0..1000).for_each(|_| _ = self.step(false));
        tracked
    }
}

#[test]
fn every_message_arrives_once_and_every_tracked_packet_has_a_true_outcome() {
    for seed in 0..8 {
        let mut link = Link::new(seed, 0.25);
        let tracked = link.exchange_notes(400);
        for (circuit, tally) in link.ends.iter().zip(&mut link.tallies) {
            tally.notes.sort_unstable();
            assert_eq!(tally.notes, Vec::from_iter(0..400), "seed {seed}");
            assert!(circuit.is_drained() && circuit.health(link.now) == Health::Alive);
            assert!(circuit.counters().resent > 0 && circuit.counters().duplicates > 0);
        }
        let [near, far] = &link.tallies;
        let reported: HashSet<_> = near.outcomes.iter().map(|&(sequence, _)| sequence).collect();
        assert_eq!((near.outcomes.len(), reported), (400, tracked.into_iter().collect()));
        for (sequence, outcome) in &near.outcomes {
            assert!(*outcome == Outcome::Lost || far.sequences.contains(sequence), "seed {seed}");
        }
    }
}

#[test]
fn a_sound_link_sees_no_resends_near_or_far() {
    for delay_ms in [0, 100, 300] {
        let mut link = Link { delay_ms, ..Link::new(1, 0.0) };
        link.exchange_notes(400);
        for circuit in &link.ends {
            assert_eq!((circuit.counters().resent, circuit.counters().lost), (0, 0), "{delay_ms}");
        }
    }
}

#[test]
fn a_link_that_slows_down_soon_stops_seeming_lossy() {
    let mut link = Link::new(1, 0.0);
    (0..120).for_each(|_| _ = link.step(true));
    link.delay_ms = 400;
    (0..60).for_each(|_| _ = link.step(true));
    let lost = link.ends[0].counters().lost;
    (0..200).for_each(|_| _ = link.step(true));
    assert!(lost > 0 && link.ends[0].counters().lost == lost);
}
