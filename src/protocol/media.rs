//! The web pages on a prim's faces: an LLSD map for each, stored in OpenSimulator's XML.

use super::llsd::{Llsd, LlsdMap};
use super::texture_entry::{FACES, Property, TextureEntry};
use regex_lite::Regex;
use region_format::{AgentId, Prim};

/// As a viewer's.
pub const MAX_TEXT_BYTES: usize = 1024;
pub const MAX_PATTERNS: usize = 64;
/// In a face's [`Property::Mapping`].
const HAS_MEDIA: u8 = 1;

#[derive(Clone, Copy)]
pub enum Field {
    Switch,
    Number,
    Url,
    Patterns,
}

/// In the order of the `PRIM_MEDIA_` constants.
pub const FIELDS: [(&str, Field); 15] = [
    ("alt_image_enable", Field::Switch),
    ("controls", Field::Number),
    ("current_url", Field::Url),
    ("home_url", Field::Url),
    ("auto_loop", Field::Switch),
    ("auto_play", Field::Switch),
    ("auto_scale", Field::Switch),
    ("auto_zoom", Field::Switch),
    ("first_click_interact", Field::Switch),
    ("width_pixels", Field::Number),
    ("height_pixels", Field::Number),
    ("whitelist_enable", Field::Switch),
    ("whitelist", Field::Patterns),
    ("perms_interact", Field::Number),
    ("perms_control", Field::Number),
];

/// Every field and nothing else, or undefined for no page. `None` if it is past a limit.
pub fn tidied(stated: &Llsd) -> Option<Llsd> {
    let Llsd::Map(_) = stated else { return Some(Llsd::Undef) };
    let tidy = |(key, kind): (&str, Field)| {
        let value = match (kind, &stated[key]) {
            (Field::Switch, it) => it.as_bool().into(),
            (Field::Number, it) => it.as_i32().into(),
            (Field::Url, it) => Some(it.to_text()).filter(|it| it.len() <= MAX_TEXT_BYTES)?.into(),
            (Field::Patterns, it) => {
                let patterns = it.as_array().iter().map(Llsd::as_str);
                let bytes: usize = patterns.clone().map(str::len).sum();
                (patterns.len() <= MAX_PATTERNS && bytes <= MAX_TEXT_BYTES)
                    .then(|| patterns.collect())?
            }
        };
        Some((key.to_string(), value))
    };
    FIELDS.into_iter().map(tidy).collect::<Option<LlsdMap>>().map(Llsd::Map)
}

fn llsd_element(xml: &str) -> Option<&str> {
    xml.get(xml.find("<llsd>")?..xml.rfind("</llsd>")? + "</llsd>".len())
}

fn stored(prim: &Prim) -> Vec<Llsd> {
    let xml = prim.extras.as_ref().and_then(|extras| llsd_element(&extras.face_media));
    let all = xml.and_then(|xml| Llsd::from_xml(xml.as_bytes()).ok()).unwrap_or_default();
    all.as_array().iter().take(FACES).cloned().collect()
}

/// By face, as far as any has had one. Those of faces that are not marked count for nothing.
pub fn entries(prim: &Prim) -> Vec<Llsd> {
    let faces = TextureEntry::read(&prim.texture_entry).unwrap_or_default();
    let shown = |(face, entry)| match faces.get(Property::Mapping, face)[0] & HAS_MEDIA {
        0 => Llsd::Undef,
        _ => entry,
    };
    (0..).zip(stored(prim)).map(shown).collect()
}

/// Viewers ask for a prim's entries again when its number rises, and are told who has raised it.
pub fn version(prim: &Prim) -> String {
    if prim.media_url.is_empty() { version_text(0, AgentId::NIL) } else { prim.media_url.clone() }
}

fn version_text(number: u32, by: AgentId) -> String {
    format!("x-mv:{number:010}/{by}")
}

/// Puts [`tidied`] entries on faces, which are below [`FACES`].
pub fn change(prim: &mut Prim, by: AgentId, changes: impl IntoIterator<Item = (u8, Llsd)>) {
    let Some(mut faces) = TextureEntry::read(&prim.texture_entry) else { return };
    let mut all = stored(prim);
    for (face, entry) in changes {
        let mark = if entry.is_undef() { 0 } else { HAS_MEDIA };
        faces.change(Property::Mapping, Some(face), |it| it[0] = it[0] & !HAS_MEDIA | mark);
        // OpenSimulator looks up any face that the prim has, which is at most nine.
        all.resize(all.len().max(usize::from(face) + 1).max(9), Llsd::Undef);
        all[usize::from(face)] = entry;
    }
    let is_bare = all.iter().all(Llsd::is_undef);
    if is_bare && prim.media_url.is_empty() {
        return;
    }
    let xml = Llsd::Array(all).to_xml();
    let wrapped =
        |it| format!(r#"<OSMedia type="sl" version="0.1"><OSData>{it}</OSData></OSMedia>"#);
    prim.extras.get_or_insert_default().face_media =
        llsd_element(&xml).filter(|_| !is_bare).map(wrapped).unwrap_or_default();
    let number = prim.media_url.get(5..15).and_then(|it| it.parse::<u32>().ok()).unwrap_or(0);
    (prim.texture_entry, prim.media_url) =
        (faces.to_bytes(), version_text(number.wrapping_add(1), by));
}

/// Whether an entry's whitelist lets it show a URL, by the rule that viewers apply.
pub fn admits(entry: &Llsd, url: &str) -> bool {
    let patterns = entry["whitelist"].as_array();
    let fits = |(pattern, part): (&str, &str)| {
        let expression = format!("(?i)^{}$", regex_lite::escape(pattern).replace(r"\*", ".*"));
        pattern.is_empty() || Regex::new(&expression).is_ok_and(|it| it.is_match(part))
    };
    let matches = |pattern: &Llsd| parts(pattern.as_str()).into_iter().zip(parts(url)).all(fits);
    !entry["whitelist_enable"].as_bool() || patterns.is_empty() || patterns.iter().any(matches)
}

/// The scheme, the authority and the path.
fn parts(url: &str) -> [&str; 3] {
    let url = url.split(['?', '#']).next().unwrap_or_default();
    let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    [scheme, authority, path]
}
