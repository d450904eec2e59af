//! What one bot knows of one region. Terse and compressed updates, nearly all that it receives,
//! are read in place, and only as far as is needed.

use super::Land;
use super::ids::{Avatars, IdSet, Standing};
use crate::Random;
use crate::measure::{Fix, Journal};
use glam::Vec3;
use heartland::net::Sequence;
use heartland::protocol::messages::{KillObject, ObjectUpdate, ObjectUpdateCached};
use heartland::protocol::object_update::{Motion, PCODE_AVATAR, Summary, Terse};
use heartland::protocol::{DecodeError, Message};
use rand::{RngExt, SeedableRng};
use region_format::{AgentId, LocalId, PrimFlags, PrimId};
use std::time::Instant;

/// The region's handle and time dilation.
const REGION_DATA_BYTES: usize = 10;
const AVATAR_TERSE_BYTES: usize = 60;
/// How many avatars' positions a bot keeps, for the position error.
const FOLLOWED: usize = 16;

/// When a packet came, and its number.
#[derive(Clone, Copy)]
pub struct Receipt {
    pub at: Instant,
    pub sequence: Sequence,
}

pub struct Scene {
    agent: AgentId,
    land: Land,
    own_id: Option<LocalId>,
    own_sequence: Option<Sequence>,
    own_fix: Option<Fix>,
    /// When an earlier fix took the avatar to the border.
    border: Option<Instant>,
    pub seated: bool,
    pub worn: Option<LocalId>,
    /// The size of a prim that the bot has asked for, by which it knows it.
    pub building: Option<Vec3>,
    pub built: Option<Built>,
    avatars: Avatars,
    /// A fair sample of the `avatars_met`.
    followed: Vec<Followed>,
    avatars_met: usize,
    random: Random,
    prims: IdSet,
    pub journal: Option<Journal>,
}

#[derive(Clone, Copy)]
pub struct Built {
    pub local_id: LocalId,
    pub id: PrimId,
    pub position: Vec3,
}

struct Followed {
    id: LocalId,
    /// None while it sits, when its position is relative to the seat.
    fix: Option<Fix>,
}

impl Scene {
    pub fn new(agent: AgentId, land: Land) -> Self {
        Self {
            agent,
            land,
            own_id: None,
            own_sequence: None,
            own_fix: None,
            border: None,
            seated: false,
            worn: None,
            building: None,
            built: None,
            avatars: Avatars::default(),
            followed: Vec::new(),
            avatars_met: 0,
            random: Random::seed_from_u64(agent.0.as_u64_pair().1),
            prims: IdSet::default(),
            journal: None,
        }
    }

    pub fn prims(&self) -> usize {
        self.prims.count
    }

    pub fn own_fix(&self) -> Option<Fix> {
        self.own_fix
    }

    /// Where a teleport or a crossing has put the avatar.
    pub fn place(&mut self, fix: Fix) {
        (self.own_fix, self.border) = (Some(fix), None);
    }

    /// When the avatar, extrapolated as in a viewer, came to the edge of the region.
    pub fn reached_border(&self, now: Instant) -> Option<Instant> {
        self.border.or_else(|| self.own_fix?.leaves(self.land.size, now))
    }

    pub fn forget_border(&mut self) {
        self.border = None;
    }

    /// Opens a journal if there is none, and notes where the followed avatars seem to be.
    pub fn keep_journal(&mut self, now: Instant) {
        let Some((id, fix)) = self.own_id.zip(self.own_fix) else { return };
        let region = self.land.handle;
        let journal = self.journal.get_or_insert_with(|| Journal::open(now, region, id, fix));
        let seeming = |other: &Followed| Some((other.id, other.fix?.extrapolate(now)));
        journal.look_around(now, self.followed.iter().filter_map(seeming));
    }

    pub fn read_terse(&mut self, receipt: Receipt, body: &[u8]) -> Result<(), DecodeError> {
        let &[.., low, high] =
            body.first_chunk::<REGION_DATA_BYTES>().ok_or(DecodeError::Truncated)?;
        let dilation = f32::from(u16::from_le_bytes([low, high])) / f32::from(u16::MAX);
        for_each_block(body, |input| {
            let data = take_prefixed::<1>(input)?;
            let _textures = take_prefixed::<2>(input)?;
            data.try_into().map_or(Ok(()), |data| self.avatar_moved(receipt, dilation, data))
        })
    }

    /// As in a viewer, a terse update of something unknown is dropped.
    fn avatar_moved(
        &mut self,
        receipt: Receipt,
        dilation: f32,
        data: &[u8; AVATAR_TERSE_BYTES],
    ) -> Result<(), DecodeError> {
        // The rotation's Z and W come last but for the spin.
        let [a, b, c, d, .., z0, z1, w0, w1, _, _, _, _, _, _] = *data;
        let id = LocalId(u32::from_le_bytes([a, b, c, d]));
        if self.own_id == Some(id) {
            self.locate_self(receipt, &Terse::decode(data)?.motion);
        } else if let Some(avatar) = self.avatars.get(id) {
            let [z, w] = [[z0, z1], [w0, w1]].map(u16::from_le_bytes);
            if let Some(journal) = &mut self.journal
                && (!avatar.has_turned || avatar.turned_to != z)
            {
                (avatar.has_turned, avatar.turned_to) = (true, z);
                journal.saw(receipt.at, id, [z, w]);
            }
            if avatar.standing == Standing::Followed
                && let Some(Followed { fix: Some(fix), .. }) =
                    self.followed.iter_mut().find(|other| other.id == id)
            {
                *fix = Fix::of(receipt.at, &Terse::decode(data)?.motion);
                // A viewer extrapolates more slowly when the region says that it runs slow.
                fix.velocity *= dilation;
            }
        }
        Ok(())
    }

    pub fn read_compressed(&mut self, receipt: Receipt, body: &[u8]) -> Result<(), DecodeError> {
        for_each_block(body, |input| {
            let flags = take(input, 4)?.first_chunk().map_or(0, |bits| u32::from_le_bytes(*bits));
            let data = take_prefixed::<2>(input)?;
            let &[.., a, b, c, d, pcode] =
                data.first_chunk::<21>().ok_or(DecodeError::Truncated)?;
            if pcode == PCODE_AVATAR || is_own(flags) {
                self.add(receipt, flags, &Summary::of_compressed(data)?);
            } else {
                self.prims.insert(LocalId(u32::from_le_bytes([a, b, c, d])));
            }
            Ok(())
        })
    }

    pub fn read_full(&mut self, receipt: Receipt, body: &[u8]) -> Result<(), DecodeError> {
        for block in &ObjectUpdate::decode(body)?.object_data {
            self.add(receipt, block.update_flags, &Summary::of_full(block)?);
        }
        Ok(())
    }

    /// Returns the prims to ask for.
    pub fn read_cached(&self, body: &[u8]) -> Result<Vec<LocalId>, DecodeError> {
        let offered = ObjectUpdateCached::decode(body)?.object_data.into_iter();
        Ok(offered.map(|block| block.id).filter(|&id| !self.prims.contains(id)).collect())
    }

    pub fn read_kill(&mut self, body: &[u8]) -> Result<(), DecodeError> {
        for block in KillObject::decode(body)?.object_data {
            self.avatars.remove(block.id);
            self.followed.retain(|other| other.id != block.id);
            self.prims.remove(block.id);
            self.worn.take_if(|worn| *worn == block.id);
            self.built.take_if(|built| built.local_id == block.id);
        }
        Ok(())
    }

    fn add(&mut self, receipt: Receipt, flags: u32, thing: &Summary) {
        if thing.pcode != PCODE_AVATAR {
            self.prims.insert(thing.local_id);
            if is_own(flags) {
                self.add_own_prim(thing);
            }
        } else if thing.full_id == self.agent.0 {
            self.add_self(receipt, thing);
        } else {
            self.add_avatar(receipt.at, thing);
        }
    }

    fn add_own_prim(
        &mut self,
        &Summary { local_id, full_id, parent, scale, motion, .. }: &Summary,
    ) {
        if parent.is_some() && parent == self.own_id {
            self.worn = Some(local_id);
            self.built.take_if(|built| built.local_id == local_id);
        } else if self.building.take_if(|size| size.abs_diff_eq(scale, 1e-4)).is_some() {
            self.built = Some(Built { local_id, id: full_id.into(), position: motion.position });
        }
    }

    fn add_self(&mut self, receipt: Receipt, avatar: &Summary) {
        if self.own_id.replace(avatar.local_id) != Some(avatar.local_id) {
            self.worn = None;
            if let Some(journal) = &mut self.journal {
                journal.avatar = avatar.local_id;
            }
        }
        self.seated = avatar.parent.is_some();
        self.locate_self(receipt, &avatar.motion);
    }

    fn add_avatar(&mut self, now: Instant, avatar: &Summary) {
        let id = avatar.local_id;
        if self.avatars.insert(id) {
            self.avatars_met += 1;
            let place = self.random.random_range(..self.avatars_met);
            if self.followed.len() == FOLLOWED && place < FOLLOWED {
                let dropped = self.followed.swap_remove(place).id;
                self.set_standing(dropped, Standing::Known);
            }
            if self.followed.len() < FOLLOWED {
                self.followed.push(Followed { id, fix: None });
                self.set_standing(id, Standing::Followed);
            }
        }
        if let Some(other) = self.followed.iter_mut().find(|other| other.id == id) {
            other.fix = avatar.parent.is_none().then(|| Fix::of(now, &avatar.motion));
        }
    }

    fn set_standing(&mut self, id: LocalId, standing: Standing) {
        if let Some(avatar) = self.avatars.get(id) {
            avatar.standing = standing;
        }
    }

    fn locate_self(&mut self, Receipt { at, sequence }: Receipt, motion: &Motion) {
        if self.own_sequence.is_some_and(|newest| newest.is_after(sequence)) {
            return;
        }
        let fix = match self.own_fix {
            Some(last) if self.seated => Fix { at, velocity: Vec3::ZERO, ..last },
            _ => Fix::of(at, motion),
        };
        self.border = self.reached_border(at);
        (self.own_fix, self.own_sequence) = (Some(fix), Some(sequence));
        if let Some(journal) = &mut self.journal {
            journal.moved(fix);
        }
    }
}

fn is_own(update_flags: u32) -> bool {
    update_flags & PrimFlags::OBJECT_YOU_OWNER.bits() != 0
}

fn for_each_block(
    mut body: &[u8],
    mut read: impl FnMut(&mut &[u8]) -> Result<(), DecodeError>,
) -> Result<(), DecodeError> {
    take(&mut body, REGION_DATA_BYTES)?;
    let count = body.split_off_first().copied().unwrap_or(0);
    (0..count).try_for_each(|_| read(&mut body))
}

fn take<'a>(input: &mut &'a [u8], length: usize) -> Result<&'a [u8], DecodeError> {
    input.split_off(..length).ok_or(DecodeError::Truncated)
}

fn take_prefixed<'a, const WIDTH: usize>(input: &mut &'a [u8]) -> Result<&'a [u8], DecodeError> {
    let length = take(input, WIDTH)?.iter().rfold(0, |sum, &byte| sum << 8 | usize::from(byte));
    take(input, length)
}
