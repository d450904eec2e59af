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
pub fn decode(coded: &[u8], limit: usize, out: &mut Vec<u8>) -> Result<(), Malformed> {
    // Runs are short and many, so they are skipped in a buffer of zeros rather than written.
    out.clear();
    out.resize(limit.min(2 * coded.len()), 0);
    let (mut bytes, mut length) = (coded.iter(), 0);
    while let Some(&byte) = bytes.next() {
        if byte == 0 {
            // The viewer reads each further zero before the length as 256 more.
            let rest = bytes.as_slice();
            let wraps = bytes.position(|&byte| byte != 0).ok_or(Malformed::UnfinishedRun)?;
            length += wraps * 256 + usize::from(rest[wraps]);
            continue;
        }
        if length >= out.len() {
            out.resize(limit.min(2 * length), 0);
        }
        *out.get_mut(length).ok_or(Malformed::TooLong)? = byte;
        length += 1;
    }
    if length > limit {
        return Err(Malformed::TooLong);
    }
    out.resize(length, 0);
    Ok(())
}
