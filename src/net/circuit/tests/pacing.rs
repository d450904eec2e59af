//! Throttles, budgets and the limits on what waits.

use super::*;
use crate::net::circuit::{flight::WINDOW, queue::MAX_QUEUED_BYTES};

/// Bits a second for resends, land, wind, cloud, tasks, textures and assets.
const RATES: [f32; 7] = [80e3, 160e3, 16e3, 16e3, 800e3, 400e3, 128e3];

fn throttled(now: Instant, rates: [f32; 7]) -> Circuit {
    let mut circuit = Circuit::new(now);
    circuit.set_throttles(rates.map(f32::to_le_bytes).as_flattened());
    circuit
}

/// The bits a second sent by queues that never run dry, and then by spending the task budget.
fn measure(rates: [f32; 7], period: Duration, queued: &[Category], direct: bool) -> Vec<f32> {
    const SECONDS: f32 = 20.0;
    let mut now = Instant::now();
    let mut circuit = throttled(now, rates);
    let mut bytes = vec![0; queued.len() + 1];
    let payloads = Vec::from_iter((0..queued.len()).map(|n| Payload::new(&Note(n as u32, 1000))));
    for _ in 0..(SECONDS / period.as_secs_f32()) as u32 {
        now += period;
        for (&category, payload) in queued.iter().zip(&payloads) {
            while circuit.backlog(category) < 400_000 {
                circuit.send_payload_unreliable(category, payload);
            }
        }
        let mut out = frame(&mut circuit, now);
        for (_, Note(index, _)) in carrying(&out) {
            bytes[index as usize] += HEADER_LEN + payloads[index as usize].bytes().len();
        }
        while direct && circuit.budget(Category::Task) >= MTU {
            let (coding, delivery) = (Coding::Plain, Delivery::Unreliable);
            circuit.send_now(now, Category::Task, &[9; MAX_PAYLOAD], coding, delivery, &mut out);
            bytes[queued.len()] += MTU;
        }
    }
    bytes.into_iter().map(|bytes| bytes as f32 * 8.0 / SECONDS).collect()
}

#[track_caller]
fn assert_near(measured: f32, expected: f32) {
    assert!((measured / expected - 1.0).abs() < 0.04, "{measured} is not near {expected}");
}

#[test]
fn v31_every_category_gets_its_rate() {
    use Category::*;
    for period in [ms(11), FRAME, ms(91)] {
        let rates = measure(RATES, period, &[Land, Wind, Cloud, Texture, Asset], true);
        for (measured, own) in rates.iter().zip([160e3, 16e3, 16e3, 400e3, 128e3, 800e3]) {
            assert_near(*measured, own);
        }
    }
}

#[test]
fn a_busy_category_keeps_to_its_rate_while_the_others_are_idle() {
    for period in [ms(11), FRAME, ms(91)] {
        assert_near(measure(RATES, period, &[Category::Wind], false)[0], 16e3);
        assert_near(measure(RATES, period, &[], true)[0], 800e3);
    }
}

#[test]
fn nonsense_rates_are_clamped() {
    let low = [f32::NAN, -1.0, 0.0, f32::NEG_INFINITY, 1.0, -0.0, f32::MIN];
    let rate = measure(low, FRAME, &[], true)[0];
    assert!((1.9e3..2.6e3).contains(&rate), "{rate}");
    assert_near(measure([f32::INFINITY; 7], FRAME, &[], true)[0], 20e6 / 7.0);
}

#[test]
fn a_short_throttle_list_leaves_the_defaults() {
    let now = Instant::now();
    let mut circuit = Circuit::new(now);
    circuit.set_throttles(&[0; 27]);
    assert_eq!(circuit.budget(Category::Task), Circuit::new(now).budget(Category::Task));
}

#[test]
fn idleness_saves_up_only_a_short_burst() {
    let mut now = Instant::now();
    let mut circuit = throttled(now, RATES);
    for _ in 0..200 {
        now += FRAME;
        frame(&mut circuit, now);
    }
    let seconds = circuit.budget(Category::Task) as f32 * 8.0 / 800e3;
    assert!((0.1..0.15).contains(&seconds), "{seconds}");
}

#[test]
fn urgent_messages_pass_a_backlog_which_keeps_its_order_and_stops_direct_sends() {
    let now = Instant::now();
    let mut circuit = Circuit::new(now);
    (0..50).for_each(|number| circuit.send(Category::Task, &Note(number, 1000)));
    assert_eq!(circuit.budget(Category::Task), 0);
    (50..100).for_each(|number| circuit.send(Category::Urgent, &Note(number, 1000)));
    let out = frame(&mut circuit, now);
    let numbers: Vec<_> = carrying::<Note>(&out).iter().map(|(_, note)| note.0).collect();
    assert_eq!(numbers, Vec::from_iter((50..100).chain(0..5)));
    assert!(circuit.backlog(Category::Task) > 45_000 && circuit.budget(Category::Land) >= MTU);
}

#[test]
fn resends_are_paced_too() {
    let now = Instant::now();
    let mut circuit = throttled(now, RATES);
    (0..500).for_each(|number| circuit.send(Category::Urgent, &Note(number, 1000)));
    frame(&mut circuit, now);
    let resent: usize = (1..=100).map(|n| frame(&mut circuit, now + ms(20 * n)).len()).sum();
    assert!((10..14).contains(&resent), "{resent} in the second after they fell due");
}

#[test]
fn a_full_window_holds_back_all_but_urgent_messages() {
    let now = Instant::now();
    let (mut circuit, mut out) = (throttled(now, [1e6; 7]), Vec::new());
    (0..WINDOW).for_each(|_| _ = send_tracked(&mut circuit, now, &mut out));
    circuit.send(Category::Land, &Note(1, 0));
    circuit.send(Category::Urgent, &Note(2, 0));
    assert_eq!(frame(&mut circuit, now + FRAME).len(), 1);
    assert_eq!(circuit.budget(Category::Task), 0);
    (1..=3).for_each(|sequence| ack(&mut circuit, now + FRAME, Sequence(sequence)));
    assert_eq!(carrying::<Note>(&frame(&mut circuit, now + FRAME))[0].1, Note(1, 0));
    assert!(circuit.budget(Category::Task) > 0);
}

#[test]
fn overflow_is_reported_and_takes_no_more_memory() {
    let now = Instant::now();
    let mut circuit = Circuit::new(now);
    let payload = Payload::new(&Note(u32::MAX, 1024 - HEADER_LEN - 5));
    (0..MAX_QUEUED_BYTES / 1024).for_each(|_| circuit.send_payload(Category::Land, &payload));
    assert_eq!(circuit.health(now), Health::Alive);
    circuit.send_payload(Category::Land, &payload);
    assert_eq!(circuit.health(now), Health::Overflowed);
    assert_eq!(circuit.backlog(Category::Land), MAX_QUEUED_BYTES);

    let (mut circuit, mut out) = (Circuit::new(now), Vec::new());
    (0..=4 * WINDOW).for_each(|_| _ = send_tracked(&mut circuit, now, &mut out));
    assert_eq!(circuit.health(now), Health::Overflowed);
}
