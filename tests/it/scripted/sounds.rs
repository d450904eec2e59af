//! The sounds that scripts play.

use super::keeping::taken;
use super::*;
use crate::travel::pair;

const BELL: AssetId = AssetId::from_u128(0xbe11);

fn with_bell(world: &World, owner: Guest, statements: &str) -> Prim {
    let mut prim = boxed(world, world[owner].agent, &[&doing(statements)]);
    let (id, name, asset_type) = (ItemId::random(), "bell".into(), AssetType::SOUND);
    prim.inventory.push(TaskItem { id, name, asset: BELL, asset_type, ..TaskItem::default() });
    prim
}

fn play(world: &mut World, owner: Guest, statements: &str) -> PrimId {
    let prim = with_bell(world, owner, statements);
    put(world, Object::new(prim))
}

fn attached(world: &World, guest: Guest) -> Vec<(AssetId, f32, u8)> {
    let blocks = world[guest].heard::<AttachedSound>().into_iter().map(|it| it.data_block);
    blocks.map(|it| (it.sound_id, it.gain, it.flags)).collect()
}

fn triggered(world: &World, guest: Guest) -> Vec<f32> {
    world[guest].heard::<SoundTrigger>().iter().map(|it| it.sound_data.gain).collect()
}

#[test]
fn attached_sounds_are_sent_in_order_and_only_a_loop_stays_on_the_prim() {
    let (mut world, one) = start();
    let id = play(
        &mut world,
        one,
        r#"llPlaySound("bell", 7); llPlaySound("none", 1); llPlaySoundSlave("bell", 0.5); llStopSound();
        llSetSoundQueueing(TRUE); llLoopSoundMaster("bell", 0.25); llAdjustSoundVolume(-1); llPreloadSound("bell");"#,
    );
    let wanted = [(BELL, 1.0, 0), (BELL, 0.5, 4), (AssetId::NIL, 0.0, 32), (BELL, 0.25, 19)];
    assert_eq!(attached(&world, one), wanted);
    let sound = prim(&mut world, id).sound.unwrap();
    assert_eq!((sound.asset, sound.gain, sound.flags, sound.radius), (BELL, 0.25, 19, 100.0));
    assert_eq!(world[one].heard::<AttachedSoundGainChange>()[0].data_block.gain, 0.0);
    assert_eq!(world[one].heard::<PreloadSound>()[0].data_block[0].sound_id, BELL);
    for ending in ["llStopSound();", r#"llPlaySound("bell", 1);"#] {
        let id = play(&mut world, one, &format!(r#"llLoopSound("bell", 1); {ending}"#));
        assert_eq!(
            prim(&mut world, id).sound.map(|it| (it.asset, it.flags)),
            Some((AssetId::NIL, 0))
        );
    }
}

#[test]
fn links_are_sounded_by_number() {
    let (mut world, one) = start();
    let statements = r#"llLinkPlaySound(LINK_SET, "bell", 1, SOUND_LOOP | SOUND_SYNC); llLinkStopSound(1);
        osSetSoundRadius(2, 5); osSetSoundRadius(LINK_SET, 9); osTriggerSound(2, "bell", 0.5);"#;
    let root = with_bell(&world, one, statements);
    let child = Prim { position: Vec3::X, ..boxed(&world, world[one].agent, &[]) };
    let child_id = child.id;
    let id = put(&mut world, Object::linked(root, vec![child]));
    let sounds =
        [id, child_id].map(|id| prim(&mut world, id).sound.map(|it| (it.flags, it.radius)));
    assert_eq!(sounds, [Some((0, 100.0)), Some((5, 5.0))]);
    let sound = world[one].heard::<SoundTrigger>().remove(0).sound_data;
    assert_eq!(
        (sound.object_id, sound.parent_id, sound.position),
        (child_id.0, id.0, SPOT + Vec3::X)
    );
}

#[test]
fn a_radius_or_a_box_limits_who_hears() {
    let (mut world, one) = start();
    let two = world.enter("Test Two", 152.0, 100.0);
    play(
        &mut world,
        one,
        r#"llTriggerSound("bell", 1); llTriggerSoundLimited("bell", 1, <200, 200, 99>, <150, 0, 0>);
        llSetSoundRadius(10); llTriggerSound("bell", 0.25); llPlaySound("bell", 1);"#,
    );
    assert_eq!((triggered(&world, one), attached(&world, one).len()), (vec![1.0, 0.25], 1));
    let far = triggered(&world, two);
    assert!(far.len() == 2 && (far[1] - 0.5).abs() < 0.01, "{far:?}");
    assert_eq!(attached(&world, two), []);
}

#[test]
fn sounds_carry_over_a_border() {
    let mut world = pair(false).start();
    let one = world.enter_at("Test One", "uri:Beta&5&100&22");
    world.run(3.0);
    let prim = with_bell(&world, one, r#"llTriggerSound("bell", 1); llPlaySound("bell", 1);"#);
    put(&mut world, Object::new(Prim { position: SPOT.with_x(250.0), ..prim }));
    assert_eq!((triggered(&world, one).len(), attached(&world, one).len()), (1, 1));
}

#[test]
fn only_its_wearer_hears_what_a_hud_plays() {
    let (mut world, one) = start();
    let two = world.enter("Test Two", 100.0, 103.0);
    let source = format!(
        r#"default {{ attach(key id) {{ llPlaySound("{BELL}", 1); llTriggerSound("{BELL}", 1); }} }}"#
    );
    let id = build(&mut world, one, &[&source]);
    let item_id = taken(&mut world, one, id);
    let object_data = rez_single_attachment_from_inv::ObjectData {
        item_id,
        attachment_pt: 35,
        ..Default::default()
    };
    let agent_data = world[one].agent_data();
    world[one].send(&RezSingleAttachmentFromInv { agent_data, object_data });
    world.run(0.5);
    let counts = [one, two].map(|it| (attached(&world, it).len(), triggered(&world, it).len()));
    assert_eq!(counts, [(1, 1), (0, 1)]);
}

#[test]
fn a_flood_of_sounds_is_slowed_and_its_owner_told() {
    let (mut world, one) = start();
    play(&mut world, one, r#"while (TRUE) llTriggerSound("bell", 1);"#);
    world.run(1.0);
    assert!((1..=330).contains(&triggered(&world, one).len()));
    assert!(heard(&mut world, one)[0].contains("too much sound"));
}

#[test]
fn each_prim_that_sounds_counts_towards_a_flood() {
    let (mut world, one) = start();
    let flood = r#"while (TRUE) llLinkPlaySound(LINK_SET, "bell", 1, SOUND_TRIGGER);"#;
    let root = with_bell(&world, one, flood);
    let child = |_| Prim { position: Vec3::X, ..boxed(&world, world[one].agent, &[]) };
    let object = Object::linked(root, (0..9).map(child).collect());
    put(&mut world, object);
    world.run(1.0);
    assert!((1..=330).contains(&triggered(&world, one).len()));
}
