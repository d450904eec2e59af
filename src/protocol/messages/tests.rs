//! The rules that hold for every message of the table.

use super::table::*;
use super::*;
use crate::protocol::{MAX_BLOCKS, split};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

fn encoded(message: &impl Message) -> Vec<u8> {
    let mut body = Vec::new();
    message.encode(&mut body);
    body
}

pub(super) fn recode<M: Message>(body: &[u8]) -> Result<Vec<u8>, DecodeError> {
    M::decode(body).map(|message| encoded(&message))
}

/// Appends a field in the one form that encoding gives its value.
fn random_field(wire: WireType, rng: &mut StdRng, out: &mut Vec<u8>) {
    let mut floats = |count, width| {
        for _ in 0..count {
            let x: f32 = rng.random_range(-1e6..1e6);
            if width == 4 { x.put(out) } else { f64::from(x).put(out) }
        }
    };
    let length = match wire {
        WireType::F32 => return floats(1, 4),
        WireType::Vec3 => return floats(3, 4),
        WireType::Vec4 => return floats(4, 4),
        WireType::F64 => return floats(1, 8),
        WireType::DVec3 => return floats(3, 8),
        WireType::Bool => return rng.random::<bool>().put(out),
        // Exact in binary, so that normalising changes no bit.
        WireType::Quat => return Vec3::new(0.5, -0.5, 0.5).put(out),
        WireType::Variable(width) => {
            let length: usize = rng.random_range(2..40);
            out.extend(&length.to_le_bytes()[..width]);
            out.extend((1..length).map(|_| rng.random_range(b' '..=b'~')));
            return out.push(0);
        }
        WireType::U8 | WireType::I8 => 1,
        WireType::U16 | WireType::I16 | WireType::Port => 2,
        WireType::U32 | WireType::I32 | WireType::Address => 4,
        WireType::U64 => 8,
        WireType::Uuid => 16,
        WireType::Fixed(length) => length,
    };
    out.extend((0..length).map(|_| rng.random::<u8>()));
}

fn random_body(schema: &MessageSchema, rng: &mut StdRng) -> Vec<u8> {
    let mut body = Vec::new();
    for block in schema.blocks {
        let count = if block.repeats { rng.random_range(0..4) } else { 1 };
        body.extend(block.repeats.then_some(count));
        for _ in 0..count {
            block.fields.iter().for_each(|&(_, wire)| random_field(wire, rng, &mut body));
        }
    }
    body
}

#[test]
fn every_message_round_trips() {
    let mut rng = StdRng::seed_from_u64(1);
    for schema in schemas() {
        for _ in 0..8 {
            let body = random_body(schema, &mut rng);
            assert_eq!((schema.recode)(&body), Ok(body), "{}", schema.name);
        }
    }
}

#[test]
fn a_damaged_body_is_refused_or_yields_a_sound_message() {
    let mut rng = StdRng::seed_from_u64(2);
    for schema in schemas() {
        for _ in 0..40 {
            let mut body = random_body(schema, &mut rng);
            let damage = rng.random_range(0.0..1.0_f64).powi(3);
            for byte in &mut body {
                if rng.random_bool(damage) {
                    *byte = [0, 0x7F, 0xFF, rng.random()][rng.random_range(0..4)];
                }
            }
            body.truncate(rng.random_range(0..=2 * body.len()));
            if let Ok(again) = (schema.recode)(&body) {
                assert!((schema.recode)(&again).is_ok(), "{} {body:?}", schema.name);
            }
        }
    }
}

#[test]
fn every_number_is_distinct_and_reads_back() {
    let mut seen = std::collections::HashSet::new();
    for schema in schemas() {
        assert!(seen.insert(schema.id), "{}", schema.name);
        let mut bytes = Vec::new();
        schema.id.write(&mut bytes);
        assert_eq!(MessageId::read(&bytes[..bytes.len() - 1]), Err(DecodeError::Truncated));
        bytes.push(0xFF);
        assert_eq!(MessageId::read(&bytes), Ok((schema.id, &[0xFF][..])));
    }
}

#[test]
fn v27_numbers_are_big_endian_and_bodies_little_endian() {
    let mut bytes = Vec::new();
    UseCircuitCode::ID.write(&mut bytes);
    PacketAck::ID.write(&mut bytes);
    PacketAck { packets: vec![packet_ack::Packets { id: 0x0102 }] }.encode(&mut bytes);
    assert_eq!(bytes, [0xFF, 0xFF, 0, 3, 0xFF, 0xFF, 0xFF, 0xFB, 1, 2, 1, 0, 0]);
}

#[test]
fn v32_trailing_blocks_may_be_missing_or_extra() {
    let message = ImprovedInstantMessage::default();
    let mut body = encoded(&message);
    let without = |bytes| ImprovedInstantMessage::decode(&body[..body.len() - bytes]);
    assert_eq!(without(1).as_ref(), Ok(&message));
    assert_eq!(without(5).as_ref(), Ok(&message));
    assert_eq!(without(6), Err(DecodeError::Truncated));
    body.extend([1, 2, 3]);
    assert_eq!(ImprovedInstantMessage::decode(&body), Ok(message));
    assert_eq!(PacketAck::decode(&[2, 1, 0, 0, 0]), Err(DecodeError::Truncated));
}

#[test]
fn floats_that_are_not_finite_are_refused() {
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let mut update = AgentUpdate::default();
        update.agent_data.camera_center.y = bad;
        assert_eq!(AgentUpdate::decode(&encoded(&update)), Err(DecodeError::NotFinite));
    }
}

#[test]
fn v44_rotations_travel_as_unit_quaternions_with_w_not_negative() {
    let rotation = Quat::from_rotation_z(5.0);
    let mut bytes = Vec::new();
    (rotation * 3.0).put(&mut bytes);
    assert!(Quat::take(&mut &bytes[..]).unwrap().abs_diff_eq(-rotation, 1e-6));

    bytes.clear();
    Vec3::splat(f32::MAX).put(&mut bytes);
    assert!(Quat::take(&mut &bytes[..]).unwrap().is_normalized());
}

#[test]
fn text_is_cut_between_characters_and_read_lossily() {
    let mut alert = AlertMessage::default();
    alert.alert_data.message = "語".repeat(100);
    let back = AlertMessage::decode(&encoded(&alert)).unwrap();
    assert_eq!(back.alert_data.message, "語".repeat(84));
    let unterminated = AlertMessage::decode(&[2, b'a', 0xFF]).unwrap();
    assert_eq!(unterminated.alert_data.message, "a\u{FFFD}");
}

fn kills(count: u32) -> Vec<kill_object::ObjectData> {
    (0..count).map(|id| kill_object::ObjectData { id: LocalId(id) }).collect()
}

#[test]
fn a_list_ends_where_its_count_does() {
    let body = encoded(&KillObject { object_data: kills(300) });
    assert_eq!(body.len(), 1 + 4 * MAX_BLOCKS);
    assert_eq!(KillObject::decode(&body).unwrap().object_data, kills(255));
}

#[test]
fn v30_split_keeps_every_block_within_size_and_count() {
    for (max_body, sizes) in [(401, vec![100, 100, 100]), (1200, vec![255, 45]), (0, vec![1; 300])]
    {
        let messages = split(kills(300), max_body, |object_data| KillObject { object_data });
        assert_eq!(messages.iter().map(|m| m.object_data.len()).collect::<Vec<_>>(), sizes);
        assert!(messages.into_iter().flat_map(|m| m.object_data).eq(kills(300)));
    }
}

#[test]
fn a_claim_is_the_sender_and_never_the_subject() {
    let (god, session) = (AgentId::from_u128(1), SessionId::from_u128(2));
    let mut kick = GodKickUser::default();
    kick.user_info.god_id = god;
    kick.user_info.god_session_id = session;
    kick.user_info.agent_id = AgentId::from_u128(3);
    assert_eq!((kick.claimed_agent(), kick.claimed_session()), (Some(god), Some(session)));
    assert_eq!(UUIDNameRequest::default().claimed_agent(), None);
}
