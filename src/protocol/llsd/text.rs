//! How scalars are spelt in the text encodings.

use super::LlsdError;
use base64::prelude::{BASE64_STANDARD, Engine};
use std::str::FromStr;
use std::time::{Duration, UNIX_EPOCH};

/// The end of the year 9999, the last that RFC 3339 can write.
const LAST_DATE: Duration = Duration::from_secs(253_402_300_799);

pub fn real(value: f64) -> String {
    match value {
        _ if value.is_nan() => "nan".to_owned(),
        // Spares writing hundreds of zeros.
        _ if value != 0.0 && !(1e-9..1e16).contains(&value.abs()) => format!("{value:e}"),
        _ => value.to_string(),
    }
}

pub fn date(seconds: f64) -> String {
    let since_epoch = Duration::from_millis((seconds * 1000.0).round() as u64).min(LAST_DATE);
    let time = UNIX_EPOCH + since_epoch;
    match since_epoch.subsec_millis() {
        0 => humantime::format_rfc3339_seconds(time).to_string(),
        _ => humantime::format_rfc3339_millis(time).to_string(),
    }
}

/// Dates that cannot be read, or lie before 1970, become the null date, which is the epoch.
pub fn parse_date(text: &str) -> f64 {
    let time = humantime::parse_rfc3339_weak(text.trim()).unwrap_or(UNIX_EPOCH);
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64()
}

pub fn parse_bool(text: &str) -> bool {
    text.trim() == "1" || text.trim().eq_ignore_ascii_case("true")
}

/// No text stands for the type's default.
pub fn parse<T: FromStr + Default>(text: &str, what: &'static str) -> Result<T, LlsdError> {
    match text.trim() {
        "" => Ok(T::default()),
        text => text.parse().map_err(|_| LlsdError::Expected(what)),
    }
}

pub fn base64(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(bytes)
}

/// Some writers break the text into lines.
pub fn parse_base64(text: &str) -> Result<Vec<u8>, LlsdError> {
    let text: String = text.split_ascii_whitespace().collect();
    BASE64_STANDARD.decode(text).map_err(|_| LlsdError::Expected("base64"))
}

pub fn parse_base16(text: &str) -> Result<Vec<u8>, LlsdError> {
    text.trim().as_bytes().chunks(2).map(hex_byte).collect()
}

pub fn hex_byte(digits: &[u8]) -> Result<u8, LlsdError> {
    let digit = |index| char::from(*digits.get(index)?).to_digit(16);
    let (high, low) = digit(0).zip(digit(1)).ok_or(LlsdError::Expected("two hex digits"))?;
    Ok((high << 4 | low) as u8)
}
