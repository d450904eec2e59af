//! Acks, resends, duplicates, pings and time-outs, a packet at a time.

use super::*;
use crate::protocol::messages::PacketAck;

fn reliable(sequence: u32) -> Vec<u8> {
    datagram(Flags::RELIABLE, sequence, &Note(sequence, 0))
}

fn lone_acks(datagrams: &[Vec<u8>]) -> Vec<u32> {
    let acks = carrying::<PacketAck>(datagrams).into_iter().flat_map(|(_, ack)| ack.packets);
    acks.map(|ack| ack.id).collect()
}

#[test]
fn the_first_ack_goes_alone_and_first_and_later_ones_ride() {
    let now = Instant::now();
    let mut circuit = Circuit::new(now);
    deliver(&mut circuit, now, &reliable(1));
    circuit.send(Category::Urgent, &Note(0, 0));
    let out = frame(&mut circuit, now);
    assert_eq!((out.len(), lone_acks(&out[..1])), (2, vec![1]));

    deliver(&mut circuit, now, &reliable(2));
    circuit.send(Category::Task, &Note(1, 0));
    let out = frame(&mut circuit, now + ms(200));
    assert_eq!(out.len(), 1);
    assert_eq!(Packet::parse(&out[0]).unwrap().acks().collect::<Vec<_>>(), [Sequence(2)]);
}

#[test]
fn v28_acks_go_alone_when_old_or_many_and_duplicates_are_acked_again() {
    let now = Instant::now();
    let mut circuit = Circuit::new(now);
    assert_eq!(deliver(&mut circuit, now, &reliable(1)), Some(Note(1, 0)));
    frame(&mut circuit, now);
    assert_eq!(deliver(&mut circuit, now, &reliable(1)), None);
    assert!(frame(&mut circuit, now + ms(99)).is_empty() && !circuit.is_drained());
    assert_eq!(lone_acks(&frame(&mut circuit, now + ms(100))), [1]);
    assert!(circuit.is_drained());

    (2..600).for_each(|sequence| _ = deliver(&mut circuit, now + ms(100), &reliable(sequence)));
    let out = frame(&mut circuit, now + ms(100));
    assert_eq!(lone_acks(&out), Vec::from_iter(2..600));
    assert!(out.len() == 3 && out.iter().all(|datagram| datagram.len() <= MTU));
}

#[test]
fn duplicates_are_filtered_across_the_wrap_and_old_bits_are_forgotten() {
    let mut duplicates = Duplicates::new();
    let mut sequence = Sequence(Sequence::MODULUS - 20_000);
    for step in 0..40_000u32 {
        assert!(!duplicates.is_repeat(sequence));
        let earlier = sequence.0.wrapping_sub(step.min(8_000)) % Sequence::MODULUS;
        assert!(duplicates.is_repeat(Sequence(earlier)));
        sequence = sequence.next();
    }
    // After a jump, the packets that were skipped are new, as are those too old to tell.
    assert!(!duplicates.is_repeat(Sequence(sequence.0 + 9_000)));
    assert!((0..9_000).all(|skipped| !duplicates.is_repeat(Sequence(sequence.0 + skipped))));
}

#[test]
fn v28_a_resend_keeps_its_number_is_flagged_and_backs_off() {
    let start = Instant::now();
    let mut circuit = Circuit::new(start);
    circuit.send(Category::Task, &Note(5, 0));
    circuit.send_unreliable(Category::Task, &Note(6, 0));
    let mut sent = Vec::new();
    for time in (0..10_000).step_by(100) {
        for (packet, note) in carrying::<Note>(&frame(&mut circuit, start + ms(time))) {
            sent.push((time, note.0, packet.sequence.0, packet.flags.contains(Flags::RESENT)));
        }
    }
    assert_eq!(sent[..2], [(0, 5, 1, false), (0, 6, 2, false)]);
    assert_eq!(sent[2..], [1000, 3000, 6000, 9000].map(|time| (time, 5, 1, true)));
    ack(&mut circuit, start + ms(10_000), Sequence(1));
    assert!(circuit.is_drained());
    assert_eq!(circuit.round_trip(), None, "a resent packet's ack is no sample");
}

#[test]
fn only_a_peer_that_talks_but_never_acks_is_given_up_on() {
    for peer_talks in [false, true] {
        let mut now = Instant::now();
        let mut circuit = Circuit::new(now);
        circuit.send(Category::Task, &Note(0, 0));
        for _ in 0..290 {
            now += ms(1000);
            if peer_talks {
                deliver(&mut circuit, now, &datagram(Flags::empty(), 1, &Note(0, 0)));
            }
            frame(&mut circuit, now);
        }
        assert_eq!((circuit.is_drained(), circuit.counters().lost == 1), (peer_talks, peer_talks));
    }
}

#[test]
fn a_tracked_packet_has_one_outcome_by_the_measured_round_trip() {
    let now = Instant::now();
    let (mut circuit, mut out) = (Circuit::new(now), Vec::new());
    let first = send_tracked(&mut circuit, now, &mut out);
    ack(&mut circuit, now + ms(40), first);
    ack(&mut circuit, now + ms(41), first);
    assert_eq!(circuit.poll_outcome(), Some((first, Outcome::Acked)));
    assert_eq!(circuit.round_trip(), Some(ms(40)));

    let second = send_tracked(&mut circuit, now + ms(100), &mut out);
    assert!(frame(&mut circuit, now + ms(399)).is_empty() && circuit.poll_outcome().is_none());
    assert!(frame(&mut circuit, now + ms(400)).is_empty());
    ack(&mut circuit, now + ms(401), second);
    assert_eq!(circuit.poll_outcome(), Some((second, Outcome::Lost)));
    assert_eq!(circuit.poll_outcome(), None);
}

#[test]
fn v29_pings_are_answered_and_sent() {
    let now = Instant::now();
    let (mut near, mut far) = (Circuit::new(now), Circuit::new(now));
    near.send(Category::Task, &Note(0, 0));
    assert!(carrying::<StartPingCheck>(&frame(&mut near, now + ms(4999))).is_empty());
    let out = frame(&mut near, now + ms(5000));
    let ping = carrying::<StartPingCheck>(&out).remove(0).1.ping_id;
    assert_eq!(ping.oldest_unacked, 1);

    assert_eq!(deliver(&mut far, now, &out[0]), None);
    let out = frame(&mut far, now);
    assert_eq!(carrying::<CompletePingCheck>(&out)[0].1.ping_id.ping_id, ping.ping_id);
    assert_eq!(deliver(&mut near, now + ms(5080), &out[0]), None);
    assert_eq!(near.round_trip(), Some(ms(80)));
}

#[test]
fn v30_silence_is_borne_for_a_minute_or_five_if_paused() {
    let start = Instant::now();
    let mut circuit = Circuit::new(start);
    let heard = start + ms(7000);
    deliver(&mut circuit, heard, &reliable(1));
    for (paused, limit) in [(false, 60_000), (true, 300_000)] {
        circuit.pause(paused);
        assert_eq!(circuit.health(heard + ms(limit - 1)), Health::Alive);
        assert_eq!(circuit.health(heard + ms(limit)), Health::Silent);
    }
}

#[test]
fn a_malformed_datagram_changes_only_a_counter() {
    let now = Instant::now();
    let mut circuit = Circuit::new(now);
    let later = now + ms(60_000);
    for (body, fault) in [
        (&[0xFF, 0xFF, 0xFF, 0xFB, 2, 1, 0, 0, 0][..], Malformed::MissingAcks),
        (&[1], Malformed::ShortPing),
        (&[], Malformed::NoMessage),
    ] {
        let datagram = [&[0x40, 0, 0, 0, 1, 0], body].concat();
        assert_eq!(circuit.receive(later, &datagram, &mut Vec::new()), Err(fault));
    }
    assert_eq!((circuit.counters().malformed, circuit.health(later)), (3, Health::Silent));
    assert!(circuit.is_drained());
}

#[test]
fn v30_a_long_message_goes_unless_the_viewer_could_not_hold_it() {
    let now = Instant::now();
    let mut circuit = Circuit::new(now);
    circuit.send(Category::Wind, &Note(u32::MAX, packet::MAX_MESSAGE - 4));
    circuit.send(Category::Wind, &Note(u32::MAX, packet::MAX_MESSAGE - 5));
    let lengths: Vec<_> = frame(&mut circuit, now).iter().map(Vec::len).collect();
    assert_eq!(lengths, [packet::MAX_DATAGRAM]);
}
