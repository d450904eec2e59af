//! Zero-coding: a run of zero bytes becomes a zero and the run's length.

use super::packet::Malformed;

/// Appends the coded form of `plain`. Pieces coded apart may be joined: the whole expands to the
/// pieces' plain bytes in order.
pub fn encode(mut plain: &[u8], out: &mut Vec<u8>) {
    while let Some(start) = plain.iter().position(|&byte| byte == 0) {
        let run = plain[start..].iter().take(255).take_while(|&&byte| byte == 0).count();
        out.extend_from_slice(&plain[..=start]);
        out.push(run as u8);
        plain = &plain[start + run..];
    }
    out.extend_from_slice(plain);
}

/// Replaces `out` with the plain form of `coded`, which may come to `limit` bytes at most.
pub fn decode(mut coded: &[u8], limit: usize, out: &mut Vec<u8>) -> Result<(), Malformed> {
    out.clear();
    while let Some(start) = coded.iter().position(|&byte| byte == 0) {
        // The viewer reads each further zero before the length as 256 more.
        let rest = &coded[start + 1..];
        let wraps = rest.iter().position(|&byte| byte != 0).ok_or(Malformed::UnfinishedRun)?;
        let length = out.len() + start + wraps * 256 + usize::from(rest[wraps]);
        if length > limit {
            return Err(Malformed::TooLong);
        }
        out.extend_from_slice(&coded[..start]);
        out.resize(length, 0);
        coded = &rest[wraps + 1..];
    }
    if out.len() + coded.len() > limit {
        return Err(Malformed::TooLong);
    }
    out.extend_from_slice(coded);
    Ok(())
}
