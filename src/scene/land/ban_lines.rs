//! Keeping avatars off the parcels that are closed to them.

use super::{Area, cell_of};
use crate::physics::Drive;
use crate::scene::{Barrier, Presence, Scene, Standing};
use glam::{Vec2, Vec3, Vec3Swizzles};
use region_format::{AgentId, Parcel};

const CELL: f32 = Parcel::CELL_METRES as f32;
/// Avatars come to rest, and are put down, this far from a ban line.
const CLEARANCE: f32 = 0.5;
/// How many cells ahead a ban line begins to slow an avatar: enough to stop from full flight.
const CELLS_AHEAD: u8 = 4;
/// The speed allowed towards a ban line, for each metre that is left.
const APPROACH_RATE: f32 = 2.5;
/// A viewer is told of a ban line that its avatar is heading for from this near.
const WARNING_METRES: f32 = 8.0;

/// The closed parcel that an avatar is up against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BanLine {
    pub parcel: i32,
    pub barrier: Barrier,
}

/// Someone was found on land that is closed to them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Expulsion {
    pub agent: AgentId,
    pub barrier: Barrier,
    /// All other land here is closed to them too, so they are still there.
    pub stranded: bool,
}

impl Scene {
    /// `wanted` if they may be there, or else the nearest place on land that is open to them, no
    /// lower than the ground. `None` if there is no such land.
    pub fn nearest_allowed(
        &self,
        agent: AgentId,
        standing: &Standing,
        wanted: Vec3,
    ) -> Option<Vec3> {
        if self.barrier_at(agent, standing, wanted).is_none() {
            return Some(wanted);
        }
        self.nearest_on(wanted, |parcel| self.barrier(agent, standing, parcel).is_none())
    }

    pub(super) fn nearest_on(&self, from: Vec3, is_open: impl Fn(&Parcel) -> bool) -> Option<Vec3> {
        let nearest_in = |area: Area| {
            let [low, high] = area.corners();
            let point = from.xy().max(low + CLEARANCE).min(high - CLEARANCE);
            (point.distance(from.xy()), point)
        };
        let mut open: Vec<_> = (self.land.with_extents().enumerate())
            .filter(|(_, (parcel, extent))| extent.square_metres > 0 && is_open(parcel))
            .map(|(index, (_, extent))| (nearest_in(extent.bounds).0, index, extent.bounds))
            .collect();
        open.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut best: Option<(f32, Vec2)> = None;
        for (at_least, index, bounds) in open {
            if best.is_some_and(|(metres, _)| metres <= at_least) {
                break;
            }
            let cells = bounds.cells().filter(|&cell| self.land.index_at(cell) == index);
            let points = cells.map(|low| nearest_in(Area { low, high: low + 1 }));
            best = points.chain(best).min_by(|a, b| a.0.total_cmp(&b.0));
        }
        best.map(|(_, at)| at.extend(from.z.max(self.terrain.height_at(at.x, at.y))))
    }

    /// Those who were moved off a parcel, or could not be, since the last call.
    pub fn take_expulsions(&mut self) -> Vec<Expulsion> {
        std::mem::take(&mut self.expulsions)
    }

    /// Before a step: slows those who are heading for a ban line. Gives where everybody is.
    pub(in crate::scene) fn brake_at_ban_lines(&mut self) -> Vec<(AgentId, Vec3)> {
        if !self.land.has_barriers {
            return Vec::new();
        }
        let people = self.presences.roots();
        let before: Vec<_> = people.map(|(who, avatar)| (who.agent, avatar.position())).collect();
        for &(agent, _) in &before {
            let braked = self.presences.get(agent).and_then(|person| self.braked(person));
            if let Some(((drive, line), avatar)) = braked.zip(self.presences.avatar_mut(agent)) {
                (avatar.drive, avatar.ban_line) = (drive, line);
            }
        }
        before
    }

    /// Each level axis is limited alone, so that an avatar slides along a line.
    fn braked(&self, person: &Presence) -> Option<(Drive, Option<BanLine>)> {
        let (avatar, mut warning) = (person.avatar()?, None);
        let mut brake = |mut wish: Vec2| {
            for axis in 0..2 {
                let ahead = self.line_ahead(person, axis, wish[axis]);
                let Some((metres, line)) = ahead else { continue };
                let limit = (metres - CLEARANCE).max(0.0) * APPROACH_RATE;
                wish[axis] = wish[axis].abs().min(limit).copysign(wish[axis]);
                warning = warning.or((metres < WARNING_METRES).then_some(line));
            }
            wish
        };
        let drive = match avatar.drive {
            Drive::Walk(along) => Drive::Walk(brake(along)),
            Drive::Jump { along, up } => Drive::Jump { along: brake(along), up },
            Drive::Fly(wish) => Drive::Fly(brake(wish.xy()).extend(wish.z)),
        };
        Some((drive, warning))
    }

    fn line_ahead(&self, person: &Presence, axis: usize, speed: f32) -> Option<(f32, BanLine)> {
        if speed == 0.0 {
            return None;
        }
        let here = person.position();
        let into_cell = here[axis].rem_euclid(CELL);
        let to_edge = if speed > 0.0 { CELL - into_cell } else { into_cell };
        let mut passed = self.land.index_at(cell_of(here));
        (0..CELLS_AHEAD).find_map(|cells| {
            let metres = to_edge + f32::from(cells) * CELL;
            let probe = here + Vec3::AXES[axis] * (metres + CELL / 2.0).copysign(speed);
            let index = self.land.index_at(cell_of(probe));
            if std::mem::replace(&mut passed, index) == index {
                return None;
            }
            Some((metres, self.line_at(person, probe)?))
        })
    }

    fn line_at(&self, person: &Presence, at: Vec3) -> Option<BanLine> {
        let barrier = self.barrier_at(person.agent, &person.standing, at)?;
        Some(BanLine { parcel: self.land.at(at).local_id, barrier })
    }

    /// After a step: undoes it for those who got over a line all the same, by a corner, a fall or
    /// a push, and moves out those who were behind one already.
    pub(in crate::scene) fn turn_back_trespassers(&mut self, before: Vec<(AgentId, Vec3)>) {
        for (agent, from) in before {
            let Some(person) = self.presences.get(agent) else { continue };
            let to = person.position();
            // At the highest speed a step is longer than a cell.
            let crossed = |to: Vec3| {
                let midway = (cell_of(from) != cell_of(to)).then(|| from.midpoint(to));
                self.line_at(person, to).or_else(|| self.line_at(person, midway?))
            };
            let Some(line) = crossed(to) else { continue };
            let place = if self.line_at(person, from).is_none() {
                let slides = [to.with_x(from.x), to.with_y(from.y), to.with_z(from.z), from];
                slides.into_iter().find(|&place| crossed(place).is_none())
            } else if self.line_at(person, to).is_none() {
                continue;
            } else {
                let outside = self.nearest_allowed(agent, &person.standing, to);
                let (barrier, stranded) = (line.barrier, outside.is_none());
                self.expulsions.push(Expulsion { agent, barrier, stranded });
                outside.and_then(|outside| self.room_to_stand(agent, outside))
            };
            if place.and_then(|place| self.place_avatar(agent, place)).is_some()
                && let Some(avatar) = self.presences.avatar_mut(agent)
            {
                avatar.ban_line = Some(line);
            }
        }
    }

    pub(super) fn room_to_stand(&self, agent: AgentId, near: Vec3) -> Option<Vec3> {
        Some(self.physics.free_spot(near, self.presences.avatar(agent)?.height))
    }
}
