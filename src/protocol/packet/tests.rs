//! Framing and zero-coding, against bytes laid out by hand and by their properties.

use super::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn read(datagram: &[u8]) -> Result<(MessageId, Vec<u8>), Malformed> {
    let mut scratch = Vec::new();
    let (id, blocks) = Packet::parse(datagram)?.message(&mut scratch)?;
    Ok((id, blocks.to_vec()))
}

#[test]
fn v27_coding_covers_the_number_but_not_the_acks() {
    let datagram = [0xD0, 0, 0, 1, 2, 0, 0xFF, 0xFF, 0, 1, 80, 7, 0, 3, 0, 0, 1, 0, 0, 0, 0, 9, 2];
    let packet = Packet::parse(&datagram).unwrap();
    assert_eq!(packet.flags, Flags::ZERO_CODED | Flags::RELIABLE | Flags::ACKS);
    assert_eq!(packet.sequence, Sequence(258));
    assert_eq!(packet.acks().collect::<Vec<_>>(), [Sequence(256), Sequence(9)]);
    assert_eq!(read(&datagram), Ok((MessageId::Low(80), vec![7, 0, 0, 0])));
}

#[test]
fn the_extra_header_follows_the_number() {
    assert_eq!(read(&[0, 0, 0, 0, 1, 2, 4, 0xAA, 0xBB, 5]), Ok((MessageId::High(4), vec![5])));
}

#[test]
fn a_second_zero_means_256_more() {
    assert_eq!(read(&[0x80, 0, 0, 0, 1, 0, 4, 0, 0, 2]), Ok((MessageId::High(4), vec![0; 258])));
}

#[test]
fn each_fault_is_named() {
    let coded = |body: &[u8]| [&[0x80, 0, 0, 0, 1, 0, 4], body].concat();
    for (datagram, fault) in [
        (vec![0; 5], Malformed::ShortHeader),
        (vec![0, 0, 0, 0, 1, 9, 4, 1], Malformed::ShortHeader),
        (vec![0, 0, 0, 0, 1, 0], Malformed::NoMessage),
        (vec![0, 0, 0, 0, 1, 0, 0xFF, 0xFF, 1], Malformed::NoMessage),
        (vec![0x10, 0, 0, 0, 1, 0], Malformed::MissingAcks),
        (vec![0x10, 0, 0, 0, 1, 0, 4, 0, 0, 0, 1, 2], Malformed::MissingAcks),
        (vec![1; MAX_DATAGRAM + 1], Malformed::TooLong),
        (coded(&[0, 255].repeat(33)), Malformed::TooLong),
        (coded(&[[0, 255].repeat(32), vec![1; 26]].concat()), Malformed::TooLong),
        (coded(&[1, 0]), Malformed::UnfinishedRun),
    ] {
        assert_eq!(read(&datagram), Err(fault));
    }
    let longest = coded(&[[0, 255].repeat(32), vec![1; 25]].concat());
    assert_eq!(read(&longest).unwrap().1.len(), MAX_MESSAGE - 1);
}

#[test]
fn sequence_numbers_compare_across_either_wrap() {
    let last = Sequence(Sequence::MODULUS - 1);
    assert_eq!(last.next(), Sequence(0));
    for before in [last, Sequence(u32::MAX)] {
        assert!(Sequence(3).is_after(before) && !before.is_after(Sequence(3)));
    }
    assert!(!last.is_after(last));
}

/// Bytes with runs of zeros of every length that matters.
fn sparse_bytes() -> impl Strategy<Value = Vec<u8>> {
    let zeros = prop_oneof![0..3usize, 253..258usize, 509..513usize];
    vec((zeros, vec(any::<u8>(), 0..4)), 0..4).prop_map(|runs| {
        runs.into_iter().flat_map(|(zeros, rest)| [vec![0; zeros], rest].concat()).collect()
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn pieces_coded_apart_expand_as_one(pieces in vec(sparse_bytes(), 0..4)) {
        let (mut coded, mut plain) = (Vec::new(), vec![9]);
        pieces.iter().for_each(|piece| zero_code::encode(piece, &mut coded));
        // Not every client knows the form with two zeros.
        prop_assert!(!coded.windows(2).any(|pair| pair == [0, 0]));
        zero_code::decode(&coded, MAX_MESSAGE, &mut plain)?;
        prop_assert_eq!(plain, pieces.concat());
    }

    #[test]
    fn v30_framing_survives_and_acks_stay_within_the_mtu(
        sequence: u32,
        blocks in sparse_bytes(),
        acks in vec(any::<u32>().prop_map(Sequence), 0..300),
    ) {
        let mut datagram = vec![9];
        begin(&mut datagram, Flags::RELIABLE, Sequence(sequence));
        MessageId::Medium(6).write(&mut datagram);
        datagram.extend(&blocks);
        let count = append_acks(&mut datagram, &acks);
        prop_assert!(count == 0 || datagram.len() <= MTU);
        prop_assert!(count == acks.len().min(255) || datagram.len() + 5 > MTU);
        let packet = Packet::parse(&datagram)?;
        prop_assert_eq!(packet.sequence, Sequence(sequence));
        prop_assert_eq!(packet.acks().collect::<Vec<_>>(), &acks[..count]);
        prop_assert_eq!(read(&datagram)?, (MessageId::Medium(6), blocks));
    }

    #[test]
    fn any_bytes_are_refused_or_stay_within_the_limit(
        datagram in vec(prop_oneof![Just(0), Just(0xFF), any::<u8>()], 0..200),
    ) {
        prop_assert!(read(&datagram).map_or(0, |(_, blocks)| blocks.len()) < MAX_MESSAGE);
    }
}
