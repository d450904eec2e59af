//! Tests of the three encodings and the conversions.

use super::*;
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const ID: &str = "d7f4aeca-88f1-42a1-b385-b9db18abb255";

/// Any text that XML can hold.
const TEXT: &str =
    "[^\\x00-\\x08\\x0b\\x0c\\x0e-\\x1f\\x{fffe}\\x{ffff}]{0,6}[<>&'\"\\\\\r\n ]{0,4}";

fn values() -> impl Strategy<Value = Llsd> {
    let scalar = prop_oneof![
        Just(Llsd::Undef),
        any::<bool>().prop_map(Llsd::Bool),
        any::<i32>().prop_map(Llsd::Integer),
        any::<f64>().prop_map(Llsd::Real),
        TEXT.prop_map(Llsd::String),
        TEXT.prop_map(Llsd::Uri),
        any::<u128>().prop_map(|bits| Uuid::from_u128(bits).into()),
        any::<u32>().prop_map(|quarters| Llsd::Date(f64::from(quarters) / 4.0)),
        vec(any::<u8>(), 0..9).prop_map(Llsd::Binary),
    ];
    scalar.prop_recursive(3, 20, 4, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Llsd::Array),
            btree_map(TEXT, inner, 0..4).prop_map(Llsd::Map),
        ]
    })
}

type Decoder = fn(&[u8]) -> Result<Llsd, LlsdError>;

fn encodings(value: &Llsd) -> [(Vec<u8>, Decoder); 3] {
    [
        (value.to_xml().into(), Llsd::from_xml),
        (value.to_binary(), Llsd::from_binary),
        (value.to_notation().into(), Llsd::from_notation),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn values_survive_each_encoding(value in values()) {
        for (bytes, decode) in encodings(&value) {
            prop_assert_eq!(&decode(&bytes)?, &value);
        }
    }

    #[test]
    fn a_cut_document_is_refused(value in values(), cut: prop::sample::Index) {
        for (bytes, decode) in encodings(&Llsd::from([value])) {
            prop_assert!(decode(&bytes[..cut.index(bytes.len())]).is_err());
        }
    }

    #[test]
    fn what_is_read_from_a_damaged_document_can_be_written(
        value in values(),
        place: prop::sample::Index,
        byte: u8,
    ) {
        for (mut bytes, decode) in encodings(&value) {
            *place.get_mut(&mut bytes) = byte;
            if let Ok(damaged) = decode(&bytes) {
                prop_assert!(roxmltree::Document::parse(&damaged.to_xml()).is_ok());
            }
        }
    }
}

#[test]
fn xml_stays_well_formed_whatever_the_text() {
    let text: String = ('\0'..='\u{ff}').chain("]]>\u{fffe}\u{ffff}".chars()).collect();
    let xml = llsd_map! { &text => &text }.to_xml();
    let document = roxmltree::Document::parse(&xml).unwrap();
    let string = document.descendants().find(|node| node.has_tag_name("string")).unwrap();
    assert_eq!(string.text().unwrap().chars().count(), text.chars().count());
}

#[test]
fn xml_is_read_as_others_write_it() {
    let xml = "\u{feff}<?xml version='1.0'?>\r\n<!-- note --><llsd>\r\n <array>
        <integer /><uuid/><real/><date/><boolean>true</boolean><integer> 7.9 </integer>
        <string> a&amp;&#x42;<![CDATA[<c>]]></string><date>2006-02-01T14:29:53.50Z</date>
        <binary encoding='base64'>AQ\n ID</binary><binary encoding='base16'>0aFF</binary>
        </array></llsd>";
    let expected = Llsd::from([
        0.into(),
        Uuid::nil().into(),
        0.0.into(),
        Llsd::Date(0.0),
        true.into(),
        7.into(),
        " a&B<c>".into(),
        Llsd::Date(1_138_804_193.5),
        vec![1_u8, 2, 3].into(),
        vec![10_u8, 255].into(),
    ]);
    assert_eq!(Llsd::from_xml(xml.as_bytes()).unwrap(), expected);
    assert_eq!(Llsd::from_xml(b"<llsd/>").unwrap(), Llsd::Undef);
}

#[test]
fn notation_is_read_in_all_its_spellings() {
    let notation = format!(
        "<? llsd/notation ?>\n{{ \"a\" : [t, FALSE, 1, i-3, r1e2, u{ID}],
        s(1)\"b\":['\\x41\\n\\'', b(2)\"\"'\", b16\"0aFF\", l\"x\"] }}"
    );
    let id: Uuid = ID.parse().unwrap();
    let expected = llsd_map! {
        "a" => [true.into(), false.into(), true.into(), (-3).into(), 100.0.into(), id.into()],
        "b" => ["A\n'".into(), b"\"'"[..].into(), vec![10_u8, 255].into(), Llsd::Uri("x".into())],
    };
    assert_eq!(Llsd::from_notation(notation.as_bytes()).unwrap(), expected);
    assert_eq!(Llsd::from(Vec3::X).to_notation(), "[r1,r0,r0]");
}

#[test]
fn binary_has_the_viewers_byte_order() {
    let value = llsd_map! { "k" => [258.into(), 1.0.into(), Llsd::Date(1.0)] };
    let bytes = b"{\0\0\0\x01k\0\0\0\x01k[\0\0\0\x03\
        i\0\0\x01\x02r\x3f\xf0\0\0\0\0\0\0d\0\0\0\0\0\0\xf0\x3f]}";
    assert_eq!(value.to_binary(), bytes);
    assert_eq!(Llsd::from_binary(&[b"<? LLSD/Binary ?>\n", &bytes[..]].concat()).unwrap(), value);
}

#[test]
fn nesting_and_size_are_limited() {
    let deepest = (0..MAX_DEPTH).fold(Llsd::from(1), |inner, _| [inner].into());
    for (bytes, decode) in encodings(&deepest) {
        assert_eq!(decode(&bytes).unwrap(), deepest);
    }
    for (bytes, decode) in encodings(&[deepest].into()) {
        assert!(decode(&bytes).unwrap_err().to_string().contains("nested more than"));
        assert!(matches!(decode(&vec![b' '; MAX_BYTES + 1]), Err(LlsdError::TooLarge)));
    }
    assert!(Llsd::from_xml("<array>".repeat(500_000).as_bytes()).is_err());
    assert!(matches!(Llsd::from_binary(b"[\xff\xff\xff\xff!"), Err(LlsdError::Truncated)));
}

#[test]
fn accessors_convert_or_give_defaults() {
    let value = llsd_map! { "id" => ID, "count" => "12.7", "flag" => "false", "nan" => f64::NAN };
    assert_eq!(value["id"].as_uuid().to_string(), ID);
    assert_eq!(value["count"].as_i32(), 12);
    assert!(value["flag"].as_bool() && !value["nan"].as_bool());
    assert!(value["absent"][3]["deeper"].is_undef());
    assert_eq!(value["absent"].as_str(), "");
    assert_eq!(Llsd::from(Vec3::Y).as_vec3(), Vec3::Y);
    assert_eq!(Llsd::Date(f64::INFINITY).to_text(), "9999-12-31T23:59:59Z");
}

#[test]
fn v25_unsigned_numbers_are_big_endian_binary() {
    assert_eq!(Llsd::u32(512).as_binary(), [0, 0, 2, 0]);
    assert_eq!(Llsd::u64(1 << 32).as_binary(), [0, 0, 0, 1, 0, 0, 0, 0]);
    assert_eq!(Llsd::ip(Ipv4Addr::LOCALHOST).as_binary(), [127, 0, 0, 1]);
    assert_eq!(Llsd::from(512).as_u32(), 0);
}
