//! The forms in which objects, parcels and settings have been written.

use super::*;
use crate::*;
use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{Quat, Vec3};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const ID: &str = "00000000-0000-0000-0000-00000000002a";

fn group(parts: &str) -> String {
    format!("<SceneObjectGroup>{parts}</SceneObjectGroup>")
}

fn part(fields: &str) -> String {
    format!("<SceneObjectPart>{fields}</SceneObjectPart>")
}

fn prim_with_warnings(fields: &str) -> (Prim, Vec<String>) {
    let (object, warnings) = read_object(group(&part(fields)).as_bytes()).unwrap();
    (object.root().clone(), warnings)
}

fn prim(fields: &str) -> Prim {
    let (prim, warnings) = prim_with_warnings(fields);
    assert_eq!(warnings, [""; 0]);
    prim
}

fn error(xml: &str) -> String {
    read_object(xml.as_bytes()).unwrap_err().to_string()
}

#[test]
fn default_and_derived_values_take_no_memory() {
    let fields = "<Color><R>0</R><G>0</G><B>0</B><A>255</A></Color><Text /><PayPrice0>-2</PayPrice0>
        <ParentID>7</ParentID><SoundGain>0</SoundGain><Density>1000</Density><Flags>None</Flags>
        <Shape><SculptData /><LightIntensity>1</LightIntensity><LightEntry>false</LightEntry></Shape>";
    assert_eq!(prim(fields), Prim::default());
}

#[test]
fn ids_are_read_wrapped_or_bare() {
    for form in [format!("<UUID>{ID}</UUID>"), format!(" <Guid>{ID}</Guid>"), ID.to_uppercase()] {
        assert_eq!(prim(&format!("<OwnerID>{form}</OwnerID>")).owner, AgentId::from_u128(42));
    }
}

#[test]
fn flags_are_names_or_numbers() {
    let both = PrimFlags::PHANTOM | PrimFlags::TEMPORARY_ON_REZ;
    for form in ["Phantom TemporaryOnRez", "Phantom, TemporaryOnRez", "536871936"] {
        assert_eq!(prim(&format!("<Flags>{form}</Flags>")).flags, both);
    }
    let (prim, warnings) = prim_with_warnings("<Flags>Sparkly Phantom</Flags>");
    assert_eq!(prim.flags, PrimFlags::PHANTOM);
    assert!(warnings[0].contains("Sparkly"));
}

#[test]
fn numbers_may_be_signed_unsigned_or_local() {
    let prim = prim(
        "<BaseMask>-1</BaseMask><GroupPosition><x>1,5</x><y> 2E1 </y><z>3</z></GroupPosition>
        <Shape><PathShearX>-10</PathShearX><PathTwist>246</PathTwist><ProfileCurve>1</ProfileCurve>
        <ProfileShape>HalfCircle</ProfileShape><HollowShape>32</HollowShape>
        <Scale><X>4</X><Y>5</Y><Z>6</Z></Scale></Shape>",
    );
    assert_eq!(prim.permissions.base.bits(), u32::MAX);
    assert_eq!((prim.position, prim.scale), (Vec3::new(1.5, 20.0, 3.0), Vec3::new(4.0, 5.0, 6.0)));
    let shape = prim.shape;
    assert_eq!((shape.path_shear_x, shape.path_twist, shape.profile_curve), (246, -10, 0x25));
}

#[test]
fn impossible_numbers_are_replaced_and_named() {
    let (prim, warnings) = prim_with_warnings(
        "<Name>ball</Name><GroupPosition><X>NaN</X><Y>2</Y><Z>-Infinity</Z></GroupPosition>
        <Material>300</Material><Scale><X>1e30</X><Y>1</Y><Z>1</Z></Scale>
        <RotationOffset><X>0</X><Y>0</Y><Z>0</Z><W>0</W></RotationOffset>",
    );
    assert_eq!((prim.position, prim.scale.x), (Vec3::new(0.0, 2.0, 0.0), 65_536.0));
    assert_eq!((prim.rotation, prim.material), (Quat::IDENTITY, Prim::MATERIAL_WOOD));
    let causes = [r#""NaN" in "GroupPosition""#, "-Infinity", "Material", r#"scale of "ball""#];
    assert_eq!(warnings.len(), causes.len());
    assert!(warnings.iter().zip(causes).all(|(line, cause)| line.contains(cause)), "{warnings:?}");
}

#[test]
fn what_dot_net_writes_is_read() {
    let xml = "\u{feff}<?xml version=\"1.0\" encoding=\"utf-16\"?>\r\n<SceneObjectGroup>\r\n\
        <SceneObjectPart xmlns:xmlns:xsi=\"x\"><Name> é&#x1;&#0;&lt;<![CDATA[&]]>\r\n</Name>\
        </SceneObjectPart></SceneObjectGroup>\0";
    assert_eq!(read_object(xml.as_bytes()).unwrap().0.root().name, " é\u{1}\0<&\n");
}

#[test]
fn children_come_in_link_order_in_either_dialect() {
    let linked = |number: u32| {
        part(&format!(
            "<LinkNum>{number}</LinkNum><GroupPosition><X>50</X></GroupPosition>
            <OffsetPosition><X>{number}</X></OffsetPosition>"
        ))
    };
    let [root, second, third] = [1, 2, 3].map(linked);
    for parts in [
        format!("{root}<OtherParts>{third}{second}</OtherParts>"),
        format!(
            "<RootPart>{root}</RootPart>
            <OtherParts><Part>{third}</Part><Part>{second}</Part></OtherParts>"
        ),
    ] {
        let (object, _) = read_object(group(&parts).as_bytes()).unwrap();
        let places: Vec<_> = object.prims().iter().map(|prim| prim.position.x).collect();
        assert_eq!(places, [50.0, 2.0, 3.0]);
    }
}

#[test]
fn unknown_elements_are_kept_as_written() {
    let odd = "<Odd a='1'> <B>&amp;</B></Odd>";
    let fields = format!(
        "{odd}<Shape>{odd}</Shape>
        <TaskInventory><TaskInventoryItem>{odd}</TaskInventoryItem></TaskInventory>"
    );
    let (object, _) = read_object(group(&(part(&fields) + odd)).as_bytes()).unwrap();
    let (extras, item) = (object.root().extras.as_ref().unwrap(), &object.root().inventory[0]);
    for kept in [&object.unknown, &extras.unknown, &extras.unknown_shape, &item.unknown] {
        assert_eq!(kept[..], [UnknownElement { name: "Odd".into(), xml: odd.into() }]);
    }
}

#[test]
fn switches_add_and_remove_extra_parameters() {
    let params = |fields: &str| prim(&format!("<Shape>{fields}</Shape>")).extra_params;
    let sculpt = params(&format!(
        "<SculptTexture>{ID}</SculptTexture><SculptType>5</SculptType><SculptEntry>1</SculptEntry>"
    ));
    assert_eq!(sculpt, [&[1, 0x30, 0, 17, 0, 0, 0], &[0; 15][..], &[42, 5]].concat());
    let wire = format!("<ExtraParams>{}</ExtraParams>", BASE64_STANDARD.encode(&sculpt));
    assert_eq!(params(&wire), sculpt);
    assert_eq!(params(&format!("{wire}<SculptEntry>True</SculptEntry>")), sculpt);
    assert_eq!(params(&format!("{wire}<SculptEntry>false</SculptEntry>")), [0]);

    // The bytes are those that OpenSimulator writes beside these values.
    let flexible = params(
        "<FlexiSoftness>2</FlexiSoftness><FlexiTension>1</FlexiTension><FlexiDrag>2</FlexiDrag>
        <FlexiGravity>0.3</FlexiGravity><FlexiWind>0.1</FlexiWind><FlexiEntry>true</FlexiEntry>",
    );
    assert_eq!(flexible, [&[1, 0x10, 0, 16, 0, 0, 0, 0x8a, 20, 103, 1], &[0; 12][..]].concat());
    let light = params(
        "<LightColorR>0.9725491</LightColorR><LightRadius>20</LightRadius>
        <LightFalloff>0.75</LightFalloff><LightEntry>true</LightEntry>",
    );
    assert_eq!(light[7..], [248, 0, 0, 255, 0, 0, 0xa0, 0x41, 0, 0, 0, 0, 0, 0, 0x40, 0x3f]);

    let (cut, warnings) = prim_with_warnings("<Shape><ExtraParams>ATAAEQAA</ExtraParams></Shape>");
    assert_eq!(cut.extra_params, [0]);
    assert!(warnings[0].contains("cut short"));
}

#[test]
fn broken_and_outsized_documents_are_refused_with_the_cause() {
    assert!(error("<SceneObjectGroup><SceneObjectPart>").contains("ends inside an element"));
    assert!(error(&group(&part("<Name>&what;</Name>"))).contains("unknown entity"));
    assert!(error("<LandData/>").contains("not a SceneObjectGroup"));
    assert!(error(&group(&part("")).repeat(2)).contains("not a SceneObjectGroup"));
    assert!(error(&group("<OtherParts/>")).contains("no prims"));
    assert!(error(&"<Part>".repeat(65)).contains("more than 64 deep"));
    assert!(error(&group(&"<SceneObjectPart/>".repeat(16_385))).contains("more than 16384 prims"));
}

#[test]
fn settings_keep_corners_spawn_points_and_what_is_unknown() {
    let xml = format!(
        "<RegionSettings><GroundTextures><Texture2>{}</Texture2><PBR4>{ID}</PBR4>
        <ElevationLowNW>11</ElevationLowNW><ElevationHighSE>62</ElevationHighSE></GroundTextures>
        <Telehub><TelehubObject>{ID}</TelehubObject><SpawnPoint>1,0.5,8</SpawnPoint></Telehub>
        <Environment><data>{{}}</data></Environment><Estate><A>1</A></Estate><B/></RegionSettings>",
        AssetId::NIL
    );
    let notes = &mut Notes { source: "", warnings: &mut Warnings::default() };
    let kept = |name: &str, xml: &str| UnknownElement { name: name.into(), xml: xml.into() };
    let expected = RegionSettings {
        terrain_materials: [0, 0, 0, 42].map(AssetId::from_u128),
        terrain_start_heights: [10.0, 11.0, 10.0, 10.0],
        terrain_height_ranges: [60.0, 60.0, 62.0, 60.0],
        telehub: Some(PrimId::from_u128(42)),
        spawn_points: vec![SpawnPoint { yaw: 1.0, pitch: 0.5, distance: 8.0 }],
        environment: "{}".into(),
        unknown: vec![kept("Estate/A", "<A>1</A>"), kept("B", "<B/>")],
        ..RegionSettings::default()
    };
    assert_eq!(settings(xml.as_bytes(), notes).unwrap(), expected);
}

proptest! {
    #![proptest_config(Config {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_mangled_object_is_refused_or_finite(
        edits in prop::collection::vec((any::<prop::sample::Index>(), "[<>&/;#!?e9é,\u{feff}-]"), 1..4),
    ) {
        let vector = "<X>1e37</X><Y>-3e38</Y><Z>300000000000000000000</Z>";
        let fields = format!(
            "<Name>é&#x41;</Name><Scale>{vector}</Scale><OffsetPosition>{vector}</OffsetPosition>
            <RotationOffset>{vector}</RotationOffset>"
        );
        let mut xml = group(&part(&fields).repeat(2)).into_bytes();
        for (place, text) in edits {
            let place = place.index(xml.len());
            xml.splice(place..place, text.bytes());
        }
        if let Ok((object, _)) = read_object(&xml) {
            prop_assert!(object.radius().is_finite());
            prop_assert!(object.prims().iter().all(|prim| prim.rotation.is_normalized()));
        }
    }
}

#[test]
fn objects_in_inventory_come_back_with_their_offsets() {
    let at = |x| Prim::new_box(LocalId(1), AgentId::random(), Vec3::new(x, 9.0, 30.0), Vec3::ONE);
    let child = Prim { name: " <é>\r\n&\u{1}".into(), position: Vec3::Z, ..at(0.0) };
    let pair = [Object::linked(at(10.0), vec![child]), Object::new(at(14.0))];
    assert_eq!(read_asset(&write_asset(&pair[..1]).unwrap()).unwrap(), pair[..1]);

    let xml = write_asset(&pair).unwrap();
    assert!(xml.starts_with(br#"<CoalescedObject x="5" y="1" z="2">"#));
    let read = read_asset(&xml).unwrap();
    let offsets: Vec<_> = read.iter().map(Object::position).collect();
    assert_eq!(offsets, [Vec3::splat(0.5), Vec3::new(4.5, 0.5, 0.5)]);
    assert_eq!(read[0].prims()[1], pair[0].prims()[1]);
    assert!(write_asset([]).is_err() && read_asset(b"<CoalescedObject/>").is_err());
}
