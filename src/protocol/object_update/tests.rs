//! Each form is laid out as the viewer reads it.

use super::*;
use crate::protocol::messages::{improved_terse_object_update, object_update::ObjectData};
use crate::protocol::{Block, DecodeError};
use glam::{Quat, Vec3, Vec4};
use region_format::{AgentId, AssetId, HoverText, ItemId, LocalId, PermissionMask};
use region_format::{Prim, PrimFlags, PrimId, PrimShape, PrimSound};

/// Where the optional parts of a compressed update begin, after the bits and the owner.
const PARTS_AT: usize = 84;
const LIGHT: [u8; 9] = [1, 0x20, 0, 2, 0, 0, 0, 8, 9];

fn plain() -> Prim {
    Prim {
        id: PrimId::from_u128(0xAB),
        local_id: LocalId(7),
        owner: AgentId::from_u128(0xCD),
        position: Vec3::new(1000.5, 2.0, 3.0),
        rotation: Quat::from_xyzw(0.5, -0.5, 0.5, 0.5),
        texture_entry: vec![0xEE; 3],
        ..Prim::default()
    }
}

fn decorated() -> Prim {
    let asset = AssetId::from_u128(5);
    Prim {
        angular_velocity: Vec3::Z,
        hover_text: Some(Box::new(HoverText { text: "hi".into(), color: [1, 2, 3, 250] })),
        media_url: "m".into(),
        particles: vec![0xAA; 86],
        extra_params: LIGHT.into(),
        sound: Some(Box::new(PrimSound { asset, gain: 1.0, flags: 1, ..Default::default() })),
        texture_animation: vec![0xBB; 16],
        shape: PrimShape { path_begin: 2, path_skew: -1, profile_hollow: 3, ..PrimShape::BOX },
        ..plain()
    }
}

fn worn(prim: &Prim) -> PrimUpdate<'_> {
    let attachment = Some(Attachment { point: 0x23, item: Some(ItemId::NIL) });
    PrimUpdate { prim, parent: Some(LocalId(9)), attachment }
}

fn compressed(update: PrimUpdate) -> Vec<u8> {
    let mut out = vec![0xFF];
    let crc = update.write_compressed(&mut out).unwrap();
    assert_eq!(out[23..27], crc.to_le_bytes());
    out.split_off(1)
}

fn read_whole<B: Block>(mut bytes: &[u8]) -> B {
    let block = B::read(&mut bytes).unwrap();
    assert!(bytes.is_empty());
    block
}

fn full(update: PrimUpdate) -> ObjectData {
    let mut out = Vec::new();
    update.write_full_block(PrimFlags::TOUCH, &mut out);
    set_full_block_flags(&mut out, PrimFlags::PHANTOM);
    read_whole(&out)
}

#[test]
fn v48_compressed_parts_come_in_the_viewers_order() {
    let data = compressed(worn(&decorated()));
    assert_eq!(data[16..22], [7, 0, 0, 0, 9, 0x32]);
    let expected: [&[u8]; 16] = [
        &0x3FC_u32.to_le_bytes(),
        &0xCD_u128.to_be_bytes(),
        &[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x80, 0x3F],
        &[9, 0, 0, 0],
        b"hi\0\x01\x02\x03\x05",
        b"m\0",
        &[0xAA; 86],
        &LIGHT,
        &5_u128.to_be_bytes(),
        &[0, 0, 0x80, 0x3F, 1, 0, 0, 0, 0],
        b"AttachItemID STRING RW SV 00000000-0000-0000-0000-000000000000\0",
        &[0x10, 2, 0, 0, 0, 100, 100, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF],
        &[1, 0, 0, 0, 0, 3, 0],
        &[3, 0, 0, 0, 0xEE, 0xEE, 0xEE],
        &[16, 0, 0, 0],
        &[0xBB; 16],
    ];
    assert_eq!(data[64..], expected.concat());
}

#[test]
fn v48_new_particles_come_last() {
    let data = compressed(PrimUpdate::new(&Prim { particles: vec![0xAA; 98], ..plain() }, None));
    assert_eq!(data[64..68], 0x400_u32.to_le_bytes());
    assert_eq!(data[PARTS_AT + 1 + 23 + 7..], [0xAA; 98]);
}

#[test]
fn v48_a_prim_over_the_limit_is_left_to_the_full_form() {
    let of_size = |size: usize| Prim { texture_entry: vec![1; size - 112], ..plain() };
    assert_eq!(compressed(PrimUpdate::new(&of_size(2048), None)).len(), 2048);
    let (large, mut out) = (of_size(2049), vec![1]);
    assert_eq!(PrimUpdate::new(&large, None).write_compressed(&mut out), Err(TooLarge(2049)));
    assert_eq!(out, [1]);
    assert_eq!(full(PrimUpdate::new(&large, None)).texture_entry, large.texture_entry);
}

#[test]
fn v49_the_crc_follows_what_a_viewer_can_see() {
    let crc_after = |change: fn(&mut Prim)| {
        let mut prim = plain();
        change(&mut prim);
        PrimUpdate::new(&prim, None).write_compressed(&mut Vec::new())
    };
    let before = crc_after(|_| {});
    assert_eq!(crc_after(|prim| prim.description.push('x')), before);
    assert_ne!(crc_after(|prim| prim.position.z += 0.001), before);
    assert_ne!(crc_after(|prim| prim.texture_entry[2] = 0), before);
    assert_ne!(crc_after(|prim| prim.flags = PrimFlags::PHANTOM), before);
    assert_ne!(crc_after(|prim| prim.owner = AgentId::NIL), before);
    assert_ne!(crc_after(|prim| prim.permissions.everyone = PermissionMask::COPY), before);
}

#[test]
fn v44_a_full_block_reads_as_the_message_table_has_it() {
    let prim = decorated();
    let block = full(worn(&prim));
    assert_eq!((block.state, block.update_flags), (0x32, PrimFlags::PHANTOM.bits()));
    assert_eq!((block.path_curve, block.profile_curve), (0x10, 1));
    assert_eq!((block.path_begin, block.path_skew, block.profile_hollow), (2, -1, 3));
    assert_eq!((&block.text[..], block.text_color), ("hi", [1, 2, 3, 5]));
    assert_eq!((&block.media_url[..], &block.ps_block), ("m", &prim.particles));
    assert_eq!((&block.extra_params[..], &block.texture_anim[..]), (&LIGHT[..], &[0xBB; 16][..]));
    assert_eq!((block.sound, block.owner_id), (AssetId::from_u128(5), prim.owner));
    assert!(block.name_value.starts_with("AttachItemID STRING RW SV 0000"));

    let expected = Summary {
        local_id: prim.local_id,
        full_id: prim.id.0,
        parent: Some(LocalId(9)),
        pcode: 9,
        scale: prim.scale,
        motion: Motion::of(&prim),
    };
    assert_eq!(Summary::of_full(&block), Ok(expected));
    assert_eq!(Summary::of_compressed(&compressed(worn(&prim))), Ok(expected));
}

#[test]
fn only_foliage_and_attachments_have_a_state() {
    for (stored, sent, state) in [(255, 255, 6), (111, 255, 6), (95, 95, 6), (9, 9, 0), (47, 9, 0)]
    {
        let prim =
            Prim { shape: PrimShape { pcode: stored, state: 6, ..PrimShape::BOX }, ..plain() };
        let update = PrimUpdate::new(&prim, None);
        let (data, block) = (compressed(update), full(update));
        assert_eq!([data[20], data[21], data[PARTS_AT]], [sent, state, state]);
        assert_eq!([block.p_code, block.state, update.terse().state], [sent, state, state]);
        assert_eq!(block.data, if state == 0 { vec![] } else { vec![6] });
    }
}

#[test]
fn damaged_stored_bytes_cannot_shift_what_follows_them() {
    let sound = Prim { extra_params: LIGHT.into(), media_url: "m".into(), ..plain() };
    let damaged = Prim {
        extra_params: [&[3], &LIGHT[1..], &LIGHT[1..8]].concat(),
        media_url: "m\0more".into(),
        particles: vec![1; 40],
        texture_animation: vec![1; 3],
        ..plain()
    };
    let [sound, damaged] = [&sound, &damaged].map(|prim| PrimUpdate::new(prim, None));
    assert_eq!(compressed(damaged), compressed(sound));
    assert_eq!(full(damaged), full(sound));
}

#[test]
fn a_full_block_keeps_the_whole_parameters_that_fit() {
    let materials = [&[0x80, 0, 250, 0, 0, 0][..], &[1; 250]].concat();
    let prim = Prim { extra_params: [&[2], &materials[..], &LIGHT[1..]].concat(), ..plain() };
    assert_eq!(full(PrimUpdate::new(&prim, None)).extra_params, LIGHT);
}

#[test]
fn only_a_mesh_has_its_token_cuts_widened() {
    let shape = PrimShape { profile_begin: 1, profile_hollow: 1, ..PrimShape::BOX };
    for (sculpt_type, expected) in [(5, (9375, 27500)), (1, (1, 1))] {
        let extra_params = [&[1, 0x30, 0, 17, 0, 0, 0][..], &[7; 16], &[sculpt_type]].concat();
        let block = full(PrimUpdate::new(&Prim { shape, extra_params, ..plain() }, None));
        assert_eq!((block.profile_begin, block.profile_hollow), expected);
    }
}

#[test]
fn v45_a_name_or_title_cannot_add_a_line() {
    let motion = Motion { velocity: Vec3::X, ..Motion::of(&plain()) };
    let avatar = AvatarUpdate {
        first_name: "Zoë\0",
        last_name: &"é".repeat(2000),
        title: "x\nFirstName STRING RW SV God",
        foot_plane: Vec4::W,
        motion,
        ..AvatarUpdate::default()
    };
    let mut out = Vec::new();
    avatar.write_full_block(&mut out);
    let block: ObjectData = read_whole(&out);
    let expected = [
        "FirstName STRING RW SV Zoë ",
        &format!("LastName STRING RW SV {}", "é".repeat(127)),
        "Title STRING RW SV x FirstName STRING RW SV God",
    ];
    assert_eq!(block.name_value, expected.join("\n"));
    assert_eq!(block.object_data.len(), 76);
    let summary = Summary::of_full(&block).unwrap();
    assert_eq!((summary.pcode, summary.parent, summary.motion), (47, None, motion));
}

fn terse_data(terse: Terse) -> Vec<u8> {
    let mut out = Vec::new();
    terse.write_block(&mut out);
    read_whole::<improved_terse_object_update::ObjectData>(&out).data
}

#[test]
fn v46_terse_motion_is_scaled_to_the_viewers_ranges() {
    let motion = Motion {
        velocity: Vec3::new(-500.0, 64.0, f32::INFINITY),
        acceleration: Vec3::new(32.0, f32::NAN, 0.0),
        spin: Vec3::new(-32.0, 0.0, 64.0),
        rotation: -Quat::IDENTITY,
        ..Motion::default()
    };
    let data = terse_data(Terse { motion, ..Terse::default() });
    let zero = 0x8000;
    let words =
        [0, 0xBFFF, 0xFFFF, 0xBFFF, zero, zero, zero, zero, zero, 0xFFFF, 0x4000, zero, 0xFFFF];
    assert_eq!(data[18..], *words.map(u16::to_le_bytes).as_flattened());
}

#[test]
fn v47_a_standstill_reads_as_exactly_zero() {
    let motion = Motion { position: Vec3::splat(4000.25), ..Motion::default() };
    for (foot_plane, size) in [(None, 44), (Some(Vec4::W), 60)] {
        let terse = Terse { local_id: LocalId(3), state: 4, foot_plane, motion };
        let data = terse_data(terse);
        assert_eq!((data.len(), Terse::decode(&data)), (size, Ok(terse)));
    }
}

#[test]
fn a_cut_update_is_refused() {
    let prim = decorated();
    let (data, terse) = (compressed(worn(&prim)), terse_data(worn(&prim).terse()));
    for length in 0..PARTS_AT + 16 {
        assert_eq!(Summary::of_compressed(&data[..length]), Err(DecodeError::Truncated));
    }
    for length in 0..terse.len() {
        assert_eq!(Terse::decode(&terse[..length]), Err(DecodeError::Truncated));
    }
    assert!(Summary::of_full(&ObjectData::default()).is_err());
}
