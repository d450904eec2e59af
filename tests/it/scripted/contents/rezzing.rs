//! Scripts rez objects and remove them.

use super::*;

const TELLER: &str = r#"default { on_rez(integer n) {
    llOwnerSay((string)n + " " + (string)llGetStartParameter() + " " + osGetRezzingObject()); } }"#;

fn packed(world: &World, objects: &[Object]) -> TaskItem {
    item(world, "thing", AssetType::OBJECT, xml::write_asset(objects).unwrap())
}

fn thing(world: &World, owner: AgentId, sources: &[&str]) -> TaskItem {
    packed(world, &[Object::new(boxed(world, owner, sources))])
}

fn rezzed_by(world: &mut World, rezzer: PrimId) -> Vec<Arc<Object>> {
    let objects = world.region().scene.objects().table().iter().map(|(_, object)| object);
    objects.filter(|object| object.root().rezzer.0 == rezzer.0).cloned().collect()
}

#[test]
fn an_object_is_placed_by_its_middle_or_its_root_and_both_sides_are_told() {
    let (mut world, one) = start();
    let owner = world[one].agent;
    let child = Prim { position: Vec3::X * 2.0, ..boxed(&world, owner, &[]) };
    let items =
        vec![packed(&world, &[Object::linked(boxed(&world, owner, &[TELLER]), vec![child])])];
    let source = r#"default {
        state_entry() { rotation r = llEuler2Rot(<0, 0, PI_BY_TWO>);
            llRezAtRoot("thing", llGetPos() + <0, 0, 3>, <1, 0, 0>, r, 7); llSleep(0.3);
            llRezObject("thing", llGetPos() + <0, 0, 3>, ZERO_VECTOR, r, -8); llSleep(0.3);
            llRezObject("thing", llGetPos() + <0, 0, 10.1>, ZERO_VECTOR, r, 9); }
        object_rez(key id) { llOwnerSay(id); } }"#;
    let id = stock(&mut world, one, source, items);
    let lines = after(&mut world, one, 2.0);
    let [at_root, centred] = rezzed_by(&mut world, id).try_into().unwrap();
    let keys = [&at_root, &centred].map(|it| it.id().to_string());
    assert_eq!(lines, [[format!("7 7 {id}"), format!("-8 -8 {id}")], keys].concat());
    assert!(at_root.world_pose(1).0.abs_diff_eq(SPOT + vec3(0.0, 2.0, 3.0), 1e-3));
    assert!(centred.position().abs_diff_eq(SPOT + vec3(0.0, -1.0, 3.0), 1e-3));
    assert_eq!((at_root.root().velocity, &*at_root.root().name), (Vec3::ZERO, "thing"));
}

#[test]
fn several_objects_in_an_item_keep_their_places() {
    let (mut world, one) = start();
    let at = |x| {
        Object::new(Prim { position: SPOT + Vec3::X * x, ..boxed(&world, world[one].agent, &[]) })
    };
    let items = vec![packed(&world, &[at(0.0), at(4.0)])];
    let source = doing(
        r#"llRezObject("thing", llGetPos(), ZERO_VECTOR, llEuler2Rot(<0, 0, PI_BY_TWO>), 0);"#,
    );
    let id = stock(&mut world, one, &source, items);
    let [first, second] = rezzed_by(&mut world, id).try_into().unwrap();
    assert!(first.position().abs_diff_eq(SPOT - Vec3::Y * 2.0, 1e-3));
    assert!(second.position().abs_diff_eq(SPOT + Vec3::Y * 2.0, 1e-3));
}

#[test]
fn rules_make_a_bullet() {
    let (mut world, one) = start();
    let items = vec![thing(&world, world[one].agent, &[])];
    let source = doing(
        r#"show(llRezObjectWithParams("thing", [REZ_FLAGS, REZ_FLAG_TEMP | REZ_FLAG_PHYSICAL, REZ_POS, <0, 0, 8>, TRUE, TRUE,
            REZ_VEL, <10, 0, 0>, TRUE, FALSE, REZ_LOCK_AXES, <0, 0, 1>, REZ_DAMAGE, 5, REZ_PARAM_STRING, "x"]));
        show(llRezObjectWithParams("thing", [6]));"#,
    );
    let mut gun = stocked(&world, world[one].agent, &source, items);
    gun.rotation = glam::Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
    let id = put(&mut world, Object::new(gun));
    world.run(0.3);
    let [bullet] = rezzed_by(&mut world, id).try_into().unwrap();
    let objects = world.region().scene.objects();
    let (now, _) = objects.world_pose(objects.find(bullet.id()).unwrap()).unwrap();
    assert!(now.y > SPOT.y + 2.0 && (now.x - SPOT.x).abs() < 0.1 && now.z > SPOT.z + 4.0, "{now}");
    assert!(bullet.root().flags.contains(PrimFlags::TEMPORARY_ON_REZ));
    assert_eq!(bullet.root().physics.as_ref().unwrap().rotation_axis_locks, 8);
    let wanted = [
        &*bullet.id().to_string(),
        "0: llRezObjectWithParams: there is no rule 6",
        &PrimId::NIL.to_string(),
    ];
    assert_eq!(after(&mut world, one, 1.5), wanted);
}

#[test]
fn what_cannot_be_copied_is_rezzed_once_by_two_scripts_and_outlives_a_crash() {
    let (mut world, one) = start();
    let source = doing(r#"llRezObject("thing", llGetPos(), ZERO_VECTOR, ZERO_ROTATION, 0);"#);
    let twin = item(&world, "twin", AssetType::LSL_TEXT, source.clone());
    let items = vec![twin, limited(thing(&world, world[one].agent, &[]), NO_COPY)];
    let id = stock(&mut world, one, &source, items);
    let lines = after(&mut world, one, 1.5);
    assert_eq!(lines, [r#"twin: llRezObject: there is no item named "thing""#]);
    let mut world = world.crash();
    world.run(2.0);
    assert_eq!((rezzed_by(&mut world, id).len(), names(&mut world, id).len()), (1, 2));
}

#[test]
fn the_land_decides_whether_or_not_the_owner_is_here() {
    let (mut world, _) = start();
    let (stranger, group) = (AgentId::random(), GroupId::random());
    let source = doing(r#"llRezObject("thing", llGetPos(), ZERO_VECTOR, ZERO_ROTATION, 0);"#);
    for (flags, its_group, count) in [
        (ParcelFlags::empty(), group, 0),
        (ParcelFlags::CREATE_GROUP_OBJECTS, GroupId::random(), 0),
        (ParcelFlags::CREATE_GROUP_OBJECTS, group, 1),
        (ParcelFlags::CREATE_OBJECTS, GroupId::NIL, 1),
    ] {
        let scene = &mut world.region().scene;
        let flags = flags | ParcelFlags::ALLOW_OTHER_SCRIPTS;
        scene.set_parcels(vec![Parcel { flags, group, ..scene.land().at(SPOT).clone() }]);
        let items = vec![limited(thing(&world, stranger, &[]), NO_COPY)];
        let rezzer = Prim { group: its_group, ..stocked(&world, stranger, &source, items) };
        let id = put(&mut world, Object::new(rezzer));
        let rezzed = rezzed_by(&mut world, id);
        assert_eq!((rezzed.len(), names(&mut world, id).len()), (count, 2 - count), "{flags:?}");
        assert!(
            rezzed.iter().all(|it| (it.root().owner, it.root().group) == (stranger, its_group))
        );
    }
}

#[test]
fn an_object_that_rezzes_itself_is_slowed_and_its_owner_is_told() {
    let (mut world, one) = start();
    let source =
        doing(r#"while (TRUE) llRezObject("thing", llGetPos(), ZERO_VECTOR, ZERO_ROTATION, 0);"#);
    let seed = TaskItem {
        name: "thing".into(),
        asset: AssetId::random(),
        asset_type: AssetType::OBJECT,
        ..TaskItem::default()
    };
    let (asset, goo) = (seed.asset, stocked(&world, world[one].agent, &source, vec![seed]));
    let data = xml::write_asset([&Object::new(goo.clone())]).unwrap();
    world.services().assets.store(&Asset::new(asset, AssetType::OBJECT, data)).unwrap();
    put(&mut world, Object::new(goo));
    let lines = after(&mut world, one, 2.7);
    let count = world.region().scene.objects().count();
    assert!((500..=651).contains(&count), "{count}");
    assert!(lines.contains(&"0: too much rezzing, so it is being slowed down".into()), "{lines:?}");
}

#[test]
fn a_script_removes_only_what_its_object_has_rezzed() {
    let (mut world, one) = start();
    let other = build(&mut world, one, &[]);
    let source = format!(
        r#"integer n; default {{
        state_entry() {{ integer i; for (; i < 3; i++) llRezObject("thing", llGetPos(), ZERO_VECTOR, ZERO_ROTATION, 0);
            osDie("{other}"); llOwnerSay((string)llDerezObject("{other}", 0)); }}
        object_rez(key id) {{ if (n < 2) llOwnerSay((string)llDerezObject(id, n++)); else osDie(id); }} }}"#
    );
    let items = vec![thing(&world, world[one].agent, &[])];
    let id = stock(&mut world, one, &source, items);
    assert_eq!(after(&mut world, one, 1.0), ["0", "1", "1"]);
    let [left] = rezzed_by(&mut world, id).try_into().unwrap();
    assert!(left.root().flags.contains(PrimFlags::TEMPORARY_ON_REZ));
    assert_eq!(world.region().scene.objects().count(), 3);
}

#[test]
fn only_a_gods_script_rezzes_by_an_assets_key() {
    let (mut world, one) = start();
    let (agent, asset) = (world[one].agent, thing(&world, AgentId::random(), &[]).asset);
    let source = format!(
        r#"default {{ touch_start(integer n) {{ llGodLikeRezObject("{asset}", <9, 9, 50>); }} }}"#
    );
    let id = build(&mut world, one, &[&source]);
    assert!(touch(&mut world, one, id)[0].contains("a god's powers"));
    world.run(1.0);
    world.region().scene.presences.get_mut(agent).unwrap().standing.god_level = 200;
    touch(&mut world, one, id);
    let [made] = rezzed_by(&mut world, id).try_into().unwrap();
    assert_eq!((made.position(), made.root().owner), (vec3(9.0, 9.0, 50.0), agent));
}

#[test]
fn an_object_that_crosses_in_the_middle_of_the_call_rezzes_once() {
    let mut world = crate::travel::pair(false).start();
    let one = world.enter("Test One", 250.0, 100.0);
    world.run(1.5);
    let owner = world[one].agent;
    let source = doing(r#"llRezObjectWithParams("thing", []); show(llGetRegionName());"#);
    let mover =
        item(&world, "mover", AssetType::LSL_TEXT, doing("llSetPos(llGetPos() + <8, 0, 0>);"));
    let items = vec![mover, limited(thing(&world, owner, &[]), NO_COPY)];
    let rezzer = Prim { position: SPOT.with_x(252.0), ..stocked(&world, owner, &source, items) };
    put(&mut world, Object::new(rezzer));
    assert_eq!(after(&mut world, one, 3.0), ["Beta"]);
    let held = |index| {
        let objects = world.region_at(index).scene.objects().table().iter();
        objects.map(|(_, object)| object.root().inventory.len()).collect::<Vec<_>>()
    };
    assert_eq!([0, 1].map(held), [vec![], vec![2, 0]]);
}

#[test]
fn rules_start_sounds_and_only_a_copy_that_is_shot_dies_at_the_edge() {
    let (mut world, one) = start();
    let status = r#"default { on_rez(integer n) {
        llOwnerSay(llList2CSV([llGetStatus(STATUS_DIE_AT_EDGE), llGetStatus(STATUS_BLOCK_GRAB_OBJECT)])); } }"#;
    let (copy, bang) = (thing(&world, world[one].agent, &[status]), AssetId::random());
    let unique =
        TaskItem { name: "unique".into(), id: ItemId::random(), ..limited(copy.clone(), NO_COPY) };
    let source = doing(&format!(
        r#"list shot = [REZ_FLAGS, REZ_FLAG_PHYSICAL, REZ_VEL, <0, 1, 0>, FALSE, FALSE];
        llRezObjectWithParams("thing", [REZ_FLAGS, REZ_FLAG_BLOCK_GRAB_OBJECT, REZ_SOUND, "{bang}", 0.5, TRUE]);
        llRezObjectWithParams("thing", shot + [REZ_SOUND, "{bang}", 1, FALSE]);
        llRezObjectWithParams("unique", shot);"#
    ));
    let id = stock(&mut world, one, &source, vec![copy, unique]);
    world.run(1.0);
    let triggered = world[one].heard::<SoundTrigger>();
    assert_eq!(triggered.iter().filter(|it| it.sound_data.sound_id == bang).count(), 1);
    assert_eq!(heard(&mut world, one), ["0, 1", "1, 0", "0, 0"]);
    let sound = rezzed_by(&mut world, id)[0].root().sound.clone().unwrap();
    assert_eq!((sound.asset, sound.gain, sound.flags), (bang, 0.5, 1));
}

#[test]
fn what_an_object_holds_counts_against_the_rate() {
    let (mut world, one) = start();
    let mut heavy = boxed(&world, world[one].agent, &[]);
    // Worth 2,000 items, and quicker to read.
    let mut load = card(&world, "load", PermissionMask::FULL);
    load.set_note(ScriptNote::State, Some(&"A".repeat(4000 << 10)));
    heavy.inventory.push(load);
    let items = vec![packed(&world, &[Object::new(heavy)])];
    let source =
        doing(r#"while (TRUE) llRezObject("thing", llGetPos(), ZERO_VECTOR, ZERO_ROTATION, 0);"#);
    let id = stock(&mut world, one, &source, items);
    let lines = after(&mut world, one, 2.5);
    assert_eq!(lines, ["0: too much rezzing of prims and items, so it is being slowed down"]);
    let count = rezzed_by(&mut world, id).len();
    assert!((10..=12).contains(&count), "{count}");
}

#[test]
fn a_region_takes_no_more_once_its_prims_hold_too_many_items() {
    let (mut world, one) = start();
    world.region().scene.stated_max_prims = Some(10);
    let owner = world[one].agent;
    let note = card(&world, "note", PermissionMask::FULL);
    let mut chest = boxed(&world, owner, &[]);
    chest.inventory = (0..400).map(|_| TaskItem { id: ItemId::random(), ..note.clone() }).collect();
    let source = r#"default { touch_start(integer n) {
        llRezObject("thing", llGetPos(), ZERO_VECTOR, ZERO_ROTATION, 0); } }"#;
    let items = vec![packed(&world, &[Object::new(chest)])];
    let id = stock(&mut world, one, source, items);
    let lines: Vec<_> = (0..3).flat_map(|_| touch(&mut world, one, id)).collect();
    let refusal = "The objects in this region may hold at most 1000 items together.";
    assert_eq!(lines, [format!("0: llRezObject: {refusal}")]);
    let [first, ..]: [_; 2] = rezzed_by(&mut world, id).try_into().unwrap();

    let scene = &mut world.region().scene;
    scene.remove_object(scene.objects().slot_of_id(first.id()).unwrap());
    assert_eq!(scene.objects().item_count(), 402);
    touch(&mut world, one, id);
    world.run(2.0);
    assert_eq!(rezzed_by(&mut world, id).len(), 2);
}
