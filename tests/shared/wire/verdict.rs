//! Compares our messages with the recorded ones, and keeps the account of one case.

use super::capture::{Message, capture};
use super::differences;
use super::outline::Field;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

/// Which half of a recorded exchange is ours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Sent,
    Answered,
}

thread_local! {
    /// What this thread's case has compared, each with what was amiss.
    static COMPARED: RefCell<Vec<(Side, u8, Vec<String>)>> = RefCell::default();
}

/// All values must be the recorded ones.
pub const ALL: &str = "";

/// Ours must have the recorded fields and types, and the recorded values at the paths that begin
/// with one of the words of `equal`. The case goes on, so that it shows every difference.
pub fn compare(side: Side, number: u8, ours: &Message, equal: &str) {
    let recorded = capture(number);
    let recorded = if side == Side::Sent { recorded.request } else { recorded.reply };
    let (ours, recorded) = (ours.outline().0, recorded.outline().0);
    for word in equal.split_whitespace() {
        assert!(recorded.keys().any(|path| path.starts_with(word)), "{number} has no {word}");
    }
    let mut found = BTreeMap::new();
    for path in BTreeSet::from_iter(ours.keys().chain(recorded.keys())) {
        let both_have = |path: &str| ours.contains_key(path) && recorded.contains_key(path);
        if path.rsplit_once('.').is_some_and(|(parent, _)| !both_have(parent)) {
            continue;
        }
        let must_equal = equal.split(' ').any(|word| path.starts_with(word));
        let pair = (ours.get(path), recorded.get(path));
        let sign = match pair {
            (None, _) => '-',
            (_, None) => '+',
            (Some(ours), Some(theirs)) if ours.types != theirs.types => '~',
            (Some(ours), Some(theirs)) if must_equal && ours.values != theirs.values => '=',
            _ => continue,
        };
        let shown = format!("ours {}, recorded {}", show(pair.0), show(pair.1));
        found.insert(format!("{sign}{path}"), shown);
    }
    let mut amiss = Vec::new();
    for deliberate in differences::of(side, number) {
        if found.remove(deliberate).is_none() {
            amiss.push(format!("{side:?} {number}: {deliberate} is listed, but does not occur"));
        }
    }
    amiss.extend(found.iter().map(|(what, shown)| format!("{side:?} {number}: {what}: {shown}")));
    amiss.iter().for_each(|line| eprintln!("{line}"));
    COMPARED.with_borrow_mut(|all| all.push((side, number, amiss)));
}

fn show(field: Option<&Field>) -> String {
    field.map_or("nothing".into(), |it| {
        format!("{:.160}", format!("{:?} {:?}", it.types, it.values))
    })
}

/// Fails unless the case compared what it claims to, and found nothing amiss.
pub fn judge(case: fn(), sent: &[u8], answered: &[u8]) {
    case();
    let compared = COMPARED.take();
    for (side, numbers) in [(Side::Sent, sent), (Side::Answered, answered)] {
        for number in numbers {
            let is_compared = compared.iter().any(|it| (it.0, it.1) == (side, *number));
            assert!(is_compared, "{side:?} {number} is claimed, but was not compared");
        }
    }
    let amiss: usize = compared.iter().map(|it| it.2.len()).sum();
    assert_eq!(amiss, 0, "these differences from the recordings are not in differences.rs");
}
