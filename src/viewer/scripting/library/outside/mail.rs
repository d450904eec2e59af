//! E-mail between the prims of one server.

use super::region_and_corner;
use crate::viewer::scripting::agenda::{event, post_to_prim};
use crate::viewer::scripting::library::outcome::mistake;
use crate::viewer::scripting::library::{Acting, Arguments, Library, Stop};
use parking_lot::Mutex;
use region_format::{AgentId, PrimId};
use std::collections::HashMap;
use std::time::Duration;
use uuid::Uuid;

/// Senders are given the first.
const DOMAINS: [&str; 2] = ["lsl.opensim.local", "lsl.secondlife.com"];
/// Of the subject and the message together.
const MAX_BYTES: usize = 4096;
/// Letters that have not been read: for one prim, from one owner's prims, and in all.
const MAX_PER_PRIM: usize = 100;
const MAX_PER_OWNER: usize = 2_000;
const MAX_LETTERS: usize = 20_000;
const KEPT_FOR: Duration = Duration::from_secs(2 * 3600);
const SWEEP_PERIOD: Duration = Duration::from_secs(60);

struct Letter {
    /// Since 1970.
    sent: Duration,
    from: PrimId,
    owner: AgentId,
    subject: String,
    message: String,
}

#[derive(Default)]
pub struct PostOffice(Mutex<Boxes>);

#[derive(Default)]
struct Boxes {
    by_prim: HashMap<PrimId, Vec<Letter>>,
    counts_by_owner: HashMap<AgentId, usize>,
    count: usize,
    swept: Duration,
}

impl Boxes {
    fn put(&mut self, to: PrimId, letter: Letter) -> Result<(), &'static str> {
        if letter.sent.abs_diff(self.swept) >= SWEEP_PERIOD {
            self.sweep(letter.sent);
        }
        if self.by_prim.get(&to).is_some_and(|letters| letters.len() >= MAX_PER_PRIM) {
            return Err("that prim's mailbox is full");
        }
        let theirs = self.counts_by_owner.entry(letter.owner).or_default();
        if *theirs >= MAX_PER_OWNER || self.count >= MAX_LETTERS {
            return Err("too much mail is waiting to be read");
        }
        (*theirs, self.count) = (*theirs + 1, self.count + 1);
        self.by_prim.entry(to).or_default().push(letter);
        Ok(())
    }

    /// The oldest that is wanted, and how many letters are left.
    fn take(&mut self, prim: PrimId, wanted: impl Fn(&Letter) -> bool) -> Option<(Letter, usize)> {
        let letters = self.by_prim.get_mut(&prim)?;
        let letter = letters.remove(letters.iter().position(wanted)?);
        self.counts_by_owner.entry(letter.owner).and_modify(|count| *count -= 1);
        self.count -= 1;
        Some((letter, letters.len()))
    }

    fn sweep(&mut self, now: Duration) {
        self.by_prim.retain(|_, letters| {
            letters.retain(|letter| now < letter.sent + KEPT_FOR);
            !letters.is_empty()
        });
        (self.counts_by_owner, self.count, self.swept) = (HashMap::new(), 0, now);
        for letter in self.by_prim.values().flatten() {
            *self.counts_by_owner.entry(letter.owner).or_default() += 1;
            self.count += 1;
        }
    }
}

pub(super) fn register(library: &mut Library) {
    library.raises(&["email"]);
    library.act("llEmail", send);
    library.act("llGetNextEmail", receive);
}

fn prim_at(address: &str) -> Option<PrimId> {
    let (key, domain) = address.trim().split_once('@')?;
    let is_ours = DOMAINS.iter().any(|ours| ours.eq_ignore_ascii_case(domain));
    Uuid::try_parse(key).ok().filter(|_| is_ours).map(PrimId)
}

fn send(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    let (subject, text) = (given.text(1), given.text(2));
    let Some(to) = prim_at(given.text(0)) else {
        return mistake(format!("mail goes only to prims, as KEY@{}", DOMAINS[0]));
    };
    if subject.len() + text.len() > MAX_BYTES {
        return mistake(format!("a subject and its message have at most {MAX_BYTES} bytes"));
    }
    let (prim, scene, region) = (me.prim(), &me.region.scene, region_and_corner(me));
    let [x, y, z] = scene.pose_for_scripts(me.place).0.as_ivec3().to_array();
    let name = &prim.name;
    let letter = Letter {
        sent: scene.since_1970(),
        from: prim.id,
        owner: prim.owner,
        subject: subject.into(),
        message: format!(
            "Object-Name: {name}\nRegion: {region}\nLocal-Position: ({x}, {y}, {z})\n\n{text}"
        ),
    };
    me.region.simulator.outside.mail.0.lock().put(to, letter).or_else(mistake)
}

fn receive(me: &mut Acting, given: Arguments) {
    let (sender, subject) = (given.text(0), given.text(1));
    let from = prim_at(sender);
    let wanted = |letter: &Letter| {
        (sender.is_empty() || from == Some(letter.from))
            && (subject.is_empty() || subject.eq_ignore_ascii_case(&letter.subject))
    };
    let found = me.region.simulator.outside.mail.0.lock().take(me.prim().id, wanted);
    let Some((Letter { sent, from, subject, message, .. }, left)) = found else { return };
    let (time, from) = (sent.as_secs().to_string(), format!("{from}@{}", DOMAINS[0]));
    let arguments =
        [time.into(), from.into(), subject.into(), message.into(), (left as i32).into()];
    let place = me.place;
    post_to_prim(me.region, place, &event("email", arguments));
}
