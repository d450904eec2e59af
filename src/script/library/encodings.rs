//! Base64, URL escapes and hashes.

use super::{Arguments, Outcome, Pure, ok};
use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, PAD, STANDARD};
use hmac::{EagerHash, Hmac, KeyInit, Mac};
use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha224, Sha256, Sha384, Sha512};
use std::fmt::Write;

/// .NET ignores the spare bits of the last digit.
const LENIENT: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));

pub fn find(name: &str) -> Option<Pure> {
    Some(match name {
        "llStringToBase64" => |a| ok(STANDARD.encode(&**a.text(0))),
        "llBase64ToString" => |a| {
            let bytes = decode(a.text(0)).unwrap_or_else(|| {
                a.warn("the text is not base64");
                Vec::new()
            });
            ok(&*String::from_utf8_lossy(&bytes))
        },
        "llIntegerToBase64" => |a| ok(STANDARD.encode(a.integer(0).to_be_bytes())),
        "llBase64ToInteger" => |a| {
            let bytes = if a.text(0).len() > 8 { Vec::new() } else { decode_start(a.text(0)) };
            ok(i32::from_be_bytes(std::array::from_fn(|index| {
                bytes.get(index).copied().unwrap_or(0)
            })))
        },
        "llXorBase64" => |a| {
            let (data, key) = (decode_start(a.text(0)), decode_start(a.text(1)));
            if a.text(1).is_empty() {
                ok(a.text(0).clone())
            } else {
                ok(STANDARD.encode(xor(&data, &key)))
            }
        },
        "llXorBase64StringsCorrect" => {
            |a| with_key(a, |data| STANDARD.encode(xor(&data, &decode_start(a.text(1)))))
        }
        "llXorBase64Strings" => |a| with_key(a, |_| xor_digits(a.text(0), a.text(1))),
        "llEscapeURL" => |a| ok(escape(a.text(0))),
        "llUnescapeURL" => |a| ok(unescape(a.text(0))),
        "llMD5String" => |a| ok(hash::<Md5>(&format!("{}:{}", &**a.text(0), a.integer(1)))),
        "llSHA1String" => |a| ok(hash::<Sha1>(a.text(0))),
        "llSHA256String" | "osSHA256" => |a| ok(hash::<Sha256>(a.text(0))),
        "llComputeHash" => |a| {
            let text = a.text(0);
            ok(match &**a.text(1) {
                "md5" => hash::<Md5>(text),
                "md5_sha1" => hash::<Md5>(text) + &hash::<Sha1>(text),
                "sha1" => hash::<Sha1>(text),
                "sha224" => hash::<Sha224>(text),
                "sha256" => hash::<Sha256>(text),
                "sha384" => hash::<Sha384>(text),
                "sha512" => hash::<Sha512>(text),
                _ => String::new(),
            })
        },
        "llHMAC" => |a| {
            let sign = match &**a.text(2) {
                _ if a.text(0).is_empty() || a.text(1).is_empty() => return ok(""),
                "md5" => sign::<Md5>,
                "sha1" => sign::<Sha1>,
                "sha224" => sign::<Sha224>,
                "sha256" => sign::<Sha256>,
                "sha384" => sign::<Sha384>,
                "sha512" => sign::<Sha512>,
                _ => return ok(""),
            };
            ok(sign(a.text(0), a.text(1)))
        },
        _ => return None,
    })
}

fn hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}

fn hash<D: Digest>(text: &str) -> String {
    hex(&D::digest(text))
}

fn sign<D: EagerHash>(key: &str, message: &str) -> String {
    let signer = Hmac::<D>::new_from_slice(key.as_bytes());
    signer
        .map(|signer| hex(&signer.chain_update(message).finalize().into_bytes()))
        .unwrap_or_default()
}

fn decode(text: &str) -> Option<Vec<u8>> {
    LENIENT.decode(text.replace([' ', '\t', '\r', '\n'], "")).ok()
}

fn digit(symbol: u8) -> Option<u8> {
    base64::alphabet::STANDARD
        .as_str()
        .bytes()
        .position(|known| known == symbol)
        .map(|place| place as u8)
}

/// The whole bytes before the first character that is no digit.
fn decode_start(text: &str) -> Vec<u8> {
    let digits = text
        .bytes()
        .take_while(|symbol| symbol.is_ascii_alphanumeric() || b"+/".contains(symbol))
        .count();
    let digits = digits - usize::from(digits % 4 == 1);
    decode(&[&text[..digits], &"=="[..digits.wrapping_neg() % 4]].concat()).unwrap_or_default()
}

fn xor(data: &[u8], key: &[u8]) -> Vec<u8> {
    data.iter()
        .zip(key.iter().cycle().chain(std::iter::repeat(&0)))
        .map(|(byte, key)| byte ^ key)
        .collect()
}

fn with_key(a: &Arguments, mix: impl Fn(Vec<u8>) -> String) -> Outcome {
    if a.text(1).is_empty() {
        ok(a.text(0).clone())
    } else {
        ok(decode(a.text(0)).map(mix).unwrap_or_default())
    }
}

/// The oldest of the three repeats the key's digits, not its bytes.
fn xor_digits(data: &str, key: &str) -> String {
    let digits = |text: &str| {
        text.trim_end_matches('=')
            .bytes()
            .map(|symbol| digit(symbol).unwrap_or(0))
            .collect::<Vec<_>>()
    };
    let mixed = xor(&digits(data), &digits(key));
    let symbols = base64::alphabet::STANDARD.as_str().as_bytes();
    let text: String = mixed.iter().map(|digit| char::from(symbols[usize::from(*digit)])).collect();
    text + &"=".repeat(data.len() - mixed.len())
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) {
            escaped.push(byte.into());
        } else {
            let _ = write!(escaped, "%{byte:02X}");
        }
    }
    escaped
}

/// Escapes that make no UTF-8 stay as they are.
fn unescape(mut rest: &str) -> String {
    let byte = |triple: &[u8]| match *triple {
        [b'%', high, low] => {
            Some((char::from(high).to_digit(16)? * 16 + char::from(low).to_digit(16)?) as u8)
        }
        _ => None,
    };
    let mut text = String::new();
    while let Some(first) = rest.chars().next() {
        let bytes: Vec<_> = rest.as_bytes().chunks(3).take(4).map_while(byte).collect();
        let escaped = bytes.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
        text.push(escaped.unwrap_or(first));
        rest = &rest[escaped.map_or(first.len_utf8(), |character| 3 * character.len_utf8())..];
    }
    text
}
