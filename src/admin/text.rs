//! Keeps users' text from acting on the terminal that shows it.

use serde::Serialize;

/// Control characters, and those that turn the direction of text.
fn is_active(it: char) -> bool {
    it.is_control() || matches!(it, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Writes out what a terminal would act on.
pub fn plain(text: &str) -> String {
    let write = |it: char| if is_active(it) { it.escape_default().to_string() } else { it.into() };
    text.chars().map(write).collect()
}

/// Indented JSON. serde_json escapes only ASCII's control characters, so this does the rest.
pub fn json(value: &impl Serialize) -> serde_json::Result<String> {
    let mut text = String::new();
    for it in serde_json::to_string_pretty(value)?.chars() {
        match is_active(it) && it != '\n' {
            true => text += &format!("\\u{:04x}", u32::from(it)),
            false => text.push(it),
        }
    }
    Ok(text)
}
