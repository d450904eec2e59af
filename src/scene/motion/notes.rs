//! State that OpenSimulator has no field for, as JSON in an element of a prim's XML, which it skips.

use region_format::{Prim, UnknownElement};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// It may come from anywhere. It holds no text, so its JSON needs no escaping.
pub trait Note: Serialize + DeserializeOwned {
    /// It is stored under this, for ever.
    const ELEMENT: &'static str;
    /// A longer one is not ours, and is not read.
    const MAX_BYTES: usize = 4096;

    fn element(prim: &Prim) -> Option<&UnknownElement> {
        prim.extras.as_ref()?.unknown.iter().find(|element| element.name == Self::ELEMENT)
    }

    fn read(prim: &Prim) -> Option<Self> {
        let element = Self::element(prim).filter(|it| it.xml.len() <= Self::MAX_BYTES)?;
        serde_json::from_str(content(element)?).ok()
    }

    fn erase(prim: &mut Prim) {
        if let Some(extras) = &mut prim.extras {
            extras.unknown.retain(|element| element.name != Self::ELEMENT);
        }
    }

    fn write(&self, prim: &mut Prim) {
        let (name, json) = (Self::ELEMENT, serde_json::to_string(self).unwrap_or_default());
        let new =
            UnknownElement { name: name.into(), xml: format!("<{name}>{json}</{name}>").into() };
        let elements = &mut prim.extras.get_or_insert_default().unknown;
        match elements.iter_mut().find(|element| element.name == name) {
            Some(old) => *old = new,
            None => elements.push(new),
        }
    }
}

/// What stands between its tags.
pub fn content(element: &UnknownElement) -> Option<&str> {
    Some(element.xml.split_once('>')?.1.rsplit_once('<')?.0.trim())
}
