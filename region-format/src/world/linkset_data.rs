//! The names and values that an object's scripts share, kept in OpenSimulator's `lnkstdt` element.

use crate::{Object, UnknownElement};
use base64::prelude::{BASE64_STANDARD, Engine};
use std::collections::BTreeMap;
use std::sync::Arc;

const ELEMENT: &str = "lnkstdt";
const VERSION: u8 = 1;
/// In UTF-16 units. Data from a simulator that allowed more keeps its own limit, up to the largest.
const USUAL_LIMIT: usize = 32 << 10;
const LARGEST_LIMIT: usize = 256 << 10;

/// The version, the limit, and each name, value and password. .NET's `BinaryWriter` writes counts
/// and strings exactly as postcard does.
type Stored<'a> = (u8, usize, Vec<(&'a str, &'a str, &'a str)>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinksetData {
    entries: BTreeMap<String, Entry>,
    limit: usize,
    used: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Entry {
    value: String,
    /// Empty if there is none, and then any password opens it.
    password: String,
}

/// Why nothing has changed, by the `LINKSETDATA_` constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unwritten {
    Full = 1,
    NoName = 2,
    Protected = 3,
    NotFound = 4,
    Same = 5,
}

impl Entry {
    fn opens_to(&self, password: &str) -> bool {
        self.password.is_empty() || self.password == password
    }
}

fn units<const N: usize>(texts: [&str; N]) -> usize {
    texts.iter().map(|text| text.encode_utf16().count()).sum()
}

impl Default for LinksetData {
    fn default() -> Self {
        Self { entries: BTreeMap::new(), limit: USUAL_LIMIT, used: 0 }
    }
}

impl LinksetData {
    /// The stored form, which is the same pointer for as long as the data is unchanged.
    pub fn element_of(object: &Object) -> Option<&Arc<str>> {
        object.unknown.iter().find(|kept| kept.name == ELEMENT).map(|kept| &kept.xml)
    }

    /// Empty if the object has none, or it is damaged.
    pub fn of(object: &Object) -> Self {
        Self::element_of(object).and_then(|xml| Self::decode(xml)).unwrap_or_default()
    }

    fn decode(xml: &str) -> Option<Self> {
        let bytes = BASE64_STANDARD.decode(xml.split(['<', '>']).nth(2)?.trim()).ok()?;
        let (_, limit, entries) = postcard::from_bytes::<Stored>(&bytes).ok()?;
        let mut data = Self { limit: limit.clamp(USUAL_LIMIT, LARGEST_LIMIT), ..Self::default() };
        entries.into_iter().for_each(|(name, value, password)| data.adopt(name, value, password));
        Some(data)
    }

    pub fn put_in(&self, object: &mut Object) {
        object.unknown.retain(|kept| kept.name != ELEMENT);
        if self.entries.is_empty() {
            return;
        }
        let entries = self.entries.iter().map(|(name, it)| (&**name, &*it.value, &*it.password));
        let stored: Stored = (VERSION, self.limit, entries.collect());
        let bytes = postcard::to_stdvec(&stored).expect("numbers and strings can be encoded");
        let xml = format!("<{ELEMENT}>{}</{ELEMENT}>", BASE64_STANDARD.encode(bytes)).into();
        // In an asset, OpenSimulator looks for it straight after the keyframes, and nowhere else.
        let place = object.unknown.iter().take_while(|kept| kept.name == "KeyframeMotion").count();
        object.unknown.insert(place, UnknownElement { name: ELEMENT.into(), xml });
    }

    /// For objects that are being linked. `object` gains the names that it lacks, while they fit.
    pub fn merge(object: &mut Object, other: &Object) {
        let other = Self::of(other);
        if !other.entries.is_empty() {
            let mut data = Self::of(object);
            data.limit = data.limit.max(other.limit);
            other.entries.iter().for_each(|(name, it)| data.adopt(name, &it.value, &it.password));
            data.put_in(object);
        }
    }

    fn adopt(&mut self, name: &str, value: &str, password: &str) {
        if !self.entries.contains_key(name) {
            let _ = self.write(name, value, password);
        }
    }

    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    pub fn used(&self) -> usize {
        self.used
    }

    pub fn available(&self) -> usize {
        self.limit - self.used
    }

    pub fn read(&self, name: &str, password: &str) -> Option<&str> {
        self.entries.get(name).filter(|entry| entry.opens_to(password)).map(|entry| &*entry.value)
    }

    /// An empty value removes the name. Only a new name takes the password.
    pub fn write(&mut self, name: &str, value: &str, password: &str) -> Result<(), Unwritten> {
        let (password, freed) = match self.entries.get(name) {
            _ if name.is_empty() => return Err(Unwritten::NoName),
            None if value.is_empty() => return Err(Unwritten::NotFound),
            None => (password, 0),
            Some(old) if !old.opens_to(password) => return Err(Unwritten::Protected),
            Some(old) if old.value == value => return Err(Unwritten::Same),
            Some(old) => (&*old.password, units([name, &old.value, &old.password])),
        };
        let needed = if value.is_empty() { 0 } else { units([name, value, password]) };
        if needed > self.available() + freed {
            return Err(Unwritten::Full);
        }
        let entry = Entry { value: value.into(), password: password.into() };
        self.used = self.used - freed + needed;
        match value {
            "" => self.entries.remove(name),
            _ => self.entries.insert(name.into(), entry),
        };
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Prim;

    fn kept(name: &str, bytes: &[u8]) -> UnknownElement {
        let xml = format!("<{name}>{}</{name}>", BASE64_STANDARD.encode(bytes)).into();
        UnknownElement { name: name.into(), xml }
    }

    fn holding(unknown: &[UnknownElement]) -> Object {
        let mut object = Object::new(Prim::default());
        object.unknown = unknown.into();
        object
    }

    #[test]
    fn opensimulators_layout_is_read_and_written_in_its_place() {
        let data = kept(ELEMENT, b"\x01\x80\x80\x08\x02\x01a\x02\xc3\xa9\x00\x01b\x01v\x02pw");
        let (motion, states) = (kept("KeyframeMotion", b""), kept("GroupScriptStates", b""));
        let mut object = holding(&[motion.clone(), states.clone(), data.clone()]);
        let read = LinksetData::of(&object);
        let values = [("a", ""), ("b", ""), ("b", "pw")].map(|(name, pass)| read.read(name, pass));
        assert_eq!((values, read.available()), ([Some("é"), None, Some("v")], (128 << 10) - 6));
        read.put_in(&mut object);
        assert_eq!(object.unknown, [motion, data, states]);
    }

    #[test]
    fn damaged_data_is_empty() {
        for bytes in [&b""[..], b"\x01\x01\xff\xff\xff\xff\x0f", b"\x01\x01\x01\x01\xff\x01v\x00"] {
            assert_eq!(LinksetData::of(&holding(&[kept(ELEMENT, bytes)])), LinksetData::default());
        }
    }

    #[test]
    fn a_merge_keeps_the_first_objects_values_and_its_limit() {
        let large = "x".repeat(20_000);
        let sides =
            [[("a", "1"), ("b", &*large), ("z", "1")], [("a", "2"), ("c", &large), ("d", "2")]];
        let [mut first, second] = sides.map(|entries| {
            let (mut object, mut data) = (holding(&[]), LinksetData::default());
            entries.iter().for_each(|(name, value)| data.write(name, value, "").unwrap());
            data.put_in(&mut object);
            object
        });
        LinksetData::merge(&mut first, &second);
        let data = LinksetData::of(&first);
        assert!(data.names().eq(["a", "b", "d", "z"]) && data.read("a", "") == Some("1"));
    }
}
