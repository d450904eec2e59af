//! Shaping the ground with the viewer's brushes, and taking strokes back.

use super::Scene;
use glam::{UVec2, Vec2, Vec3};
use region_format::{AgentId, Terrain, TerrainTile};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The viewer's slider goes from 1 to 11 m.
const BRUSH_RADII: [f32; 2] = [0.5, 16.0];
/// A selection may be as large as a square of this side, in metres.
const MAX_SELECTION_SIDE: usize = 512;
const MAX_SELECTION_POINTS: usize = (MAX_SELECTION_SIDE + 1).pow(2);
/// No brush takes the ground beyond these, as in OpenSimulator.
const HEIGHTS: [f32; 2] = [0.0, 4000.0];
/// Smoothing looks this far around a point at most, in metres.
const MAX_SMOOTHING_REACH: u32 = 4;
/// A held brush dabs in each of the viewer's frames, so a longer pause ends the stroke.
const STROKE_PAUSE: Duration = Duration::from_millis(400);
const MAX_STROKES: usize = 32;
/// Changed heights in one person's history: 8 MB.
const MAX_REMEMBERED: usize = 2 * MAX_SELECTION_POINTS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TerraformError {
    #[error("You are not allowed to edit the terrain there.")]
    Forbidden,
    #[error("That brush's place, size or strength is out of range.")]
    OutOfRange,
    #[error("Select no more land than {MAX_SELECTION_SIDE} m by {MAX_SELECTION_SIDE} m.")]
    TooLarge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Flatten,
    Raise,
    Lower,
    Smooth,
    Roughen,
    Revert,
}

#[derive(Clone, Copy, Debug)]
pub enum Reach {
    Brush { centre: Vec2, radius: f32 },
    Selection { low: Vec2, high: Vec2, parcel: Option<i32> },
}

/// One application of a tool.
#[derive(Clone, Copy, Debug)]
pub struct Dab {
    pub action: Action,
    pub reach: Reach,
    pub strength: f32,
    /// The height to flatten to.
    pub level: f32,
}

/// The ground that limits and reverting go by. It holds only the tiles edited since it was baked.
#[derive(Default)]
pub struct Baked(FxHashMap<usize, Arc<TerrainTile>>);

/// One person's strokes, oldest first.
#[derive(Default)]
pub struct Strokes {
    done: VecDeque<Vec<Changed>>,
    /// The tool of the stroke that may still go on, and its last use.
    open: Option<(Action, Instant)>,
}

struct Changed {
    at: UVec2,
    before: f32,
    after: f32,
}

impl Baked {
    /// To be asked before the height there is changed.
    fn height(&mut self, terrain: &Terrain, at: UVec2) -> f32 {
        let (tile, within) = (at / Terrain::TILE_SIDE, at % Terrain::TILE_SIDE);
        let index = (tile.y * terrain.tiles_across() + tile.x) as usize;
        let heights = self.0.entry(index).or_insert_with(|| terrain.tiles()[index].clone());
        heights[(within.y * Terrain::TILE_SIDE + within.x) as usize]
    }
}

impl Strokes {
    fn note(&mut self, now: Instant, dab: &Dab, changes: Vec<Changed>) {
        let is_brush = matches!(dab.reach, Reach::Brush { .. });
        let earlier = std::mem::replace(&mut self.open, is_brush.then_some((dab.action, now)));
        let goes_on = is_brush
            && earlier.is_some_and(|(action, at)| action == dab.action && now < at + STROKE_PAUSE);
        match self.done.back_mut() {
            Some(stroke) if goes_on && stroke.len() < MAX_SELECTION_POINTS => {
                stroke.extend(changes);
            }
            _ if changes.is_empty() => self.open = None,
            _ => self.done.push_back(changes),
        }
        while self.done.len() > MAX_STROKES
            || self.done.iter().map(Vec::len).sum::<usize>() > MAX_REMEMBERED
        {
            self.done.pop_front();
        }
    }
}

impl Dab {
    /// The first and last points that it covers. What lies outside the region is left out.
    fn span(&self, side: u32) -> Result<[UVec2; 2], TerraformError> {
        let (low, high) = match self.reach {
            Reach::Brush { centre, radius } => {
                let [least, most] = BRUSH_RADII;
                (least..=most).contains(&radius).then_some(()).ok_or(TerraformError::OutOfRange)?;
                ((centre - radius).round(), (centre + radius).round())
            }
            Reach::Selection { low, high, .. } => (low, high),
        };
        let is_finite = [self.strength, self.level].iter().all(|number| number.is_finite());
        if !(is_finite && self.strength >= 0.0 && low.cmple(high).all()) {
            return Err(TerraformError::OutOfRange);
        }
        let [low, high] = [low, high].map(|at| at.as_uvec2().min(UVec2::splat(side - 1)));
        if (high - low + 1).element_product() as usize > MAX_SELECTION_POINTS {
            return Err(TerraformError::TooLarge);
        }
        Ok([low, high])
    }

    /// Its strength at a point: metres for the tools that add, else the share of the way to go.
    /// The factors are OpenSimulator's, so that the tools feel as they do there.
    fn strength_at(&self, at: Vec2) -> f32 {
        let Reach::Brush { centre, radius } = self.reach else {
            return self.strength
                * match self.action {
                    Action::Flatten => 0.04,
                    Action::Raise | Action::Lower => 1.0,
                    Action::Smooth => 0.002,
                    Action::Roughen => 0.08,
                    Action::Revert => 2.0,
                };
        };
        let out = at.distance(centre) / radius;
        let falloff = match self.action {
            Action::Raise | Action::Lower if out < 1.0 => (out * FRAC_PI_2).cos(),
            Action::Flatten => 1.0 - out * out / 2.0,
            _ => 1.0 - out * out,
        };
        self.strength * falloff.max(0.0)
    }

    fn smoothing_reach(&self, [low, high]: [UVec2; 2]) -> UVec2 {
        let reach = match self.reach {
            Reach::Brush { radius, .. } => UVec2::splat(radius.round() as u32),
            Reach::Selection { .. } => (high - low + 1) / 2,
        };
        reach.min(UVec2::splat(MAX_SMOOTHING_REACH))
    }
}

/// The mean height around each point of a span, row by row. It is taken along rows and then along
/// columns, which costs a fifth of taking it over squares.
fn blurred(terrain: &Terrain, [low, high]: [UVec2; 2], reach: UVec2) -> Vec<f32> {
    let [width, depth] = (high - low + 1).to_array().map(|count| count as usize);
    let window = reach * 2 + 1;
    let mut rows = Vec::new();
    for y in (low.y..high.y + window.y).map(|y| y.saturating_sub(reach.y)) {
        let around = |x: u32| (x..x + window.x).map(|x| terrain.get(x.saturating_sub(reach.x), y));
        rows.extend((low.x..=high.x).map(|x| around(x).sum::<f32>()));
    }
    let sum = |at: usize| rows[at..].iter().step_by(width).take(window.y as usize).sum::<f32>();
    (0..width * depth).map(|at| sum(at) / window.element_product() as f32).collect()
}

impl Scene {
    /// Physics, viewers and the journal follow. It must be of the region's size.
    pub fn set_terrain(&mut self, terrain: Terrain) {
        self.physics.set_terrain(terrain.clone());
        self.terrain = terrain;
        self.revision.0 += 1;
    }

    /// Changes those points under the tool that the person may change.
    pub fn terraform(
        &mut self,
        now: Instant,
        agent: AgentId,
        dab: Dab,
        (baked, strokes): (&mut Baked, &mut Strokes),
    ) -> Result<(), TerraformError> {
        let span @ [low, high] = dab.span(self.size().metres())?;
        let means = match dab.action {
            Action::Smooth => blurred(&self.terrain, span, dab.smoothing_reach(span)),
            _ => Vec::new(),
        };
        let only = if let Reach::Selection { parcel, .. } = dab.reach { parcel } else { None };
        let [deepest, highest] = self.terraform_limits(agent);
        let points = (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| UVec2::new(x, y)));
        let mut is_open = self.open_ground(agent, only);
        let mut points = points.enumerate().filter(move |&(_, at)| is_open(at)).peekable();
        points.peek().ok_or(TerraformError::Forbidden)?;
        let change = |(index, at): (usize, UVec2)| {
            let (before, base) = (self.terrain.get(at.x, at.y), baked.height(&self.terrain, at));
            let strength = dab.strength_at(at.as_vec2());
            let towards = |goal: f32| {
                if strength < 1.0 { before + (goal - before) * strength } else { goal }
            };
            let wanted = match dab.action {
                Action::Flatten => towards(dab.level),
                Action::Raise => before + strength,
                Action::Lower => before - strength,
                Action::Smooth => towards(means[index]),
                Action::Roughen => before + strength * rand::random_range(-1.0f32..=1.0),
                Action::Revert => towards(base),
            };
            // Ground that is beyond a limit already may stay, or come back.
            let floor = (base + deepest).max(HEIGHTS[0].min(base)).min(before);
            let ceiling = (base + highest).min(HEIGHTS[1].max(base)).max(before);
            let after = wanted.max(floor).min(ceiling);
            (after != before).then_some(Changed { at, before, after })
        };
        let changes: Vec<_> = points.filter_map(change).collect();
        if !changes.is_empty() {
            let mut terrain = self.terrain.clone();
            changes.iter().for_each(|it| terrain.set(it.at.x, it.at.y, it.after));
            self.set_terrain(terrain);
        }
        strokes.note(now, &dab, changes);
        Ok(())
    }

    /// Takes back a person's last stroke, except where the ground has changed since or is no
    /// longer theirs to change.
    pub fn undo_terraforming(&mut self, agent: AgentId, baked: &mut Baked, strokes: &mut Strokes) {
        strokes.open = None;
        let Some(stroke) = strokes.done.pop_back() else { return };
        let (mut terrain, mut is_open) = (self.terrain.clone(), self.open_ground(agent, None));
        for Changed { at, before, after } in
            stroke.into_iter().rev().filter(move |it| is_open(it.at))
        {
            if terrain.get(at.x, at.y) == after {
                // A bake since the stroke must go on holding what it found.
                baked.height(&terrain, at);
                terrain.set(at.x, at.y, before);
            }
        }
        self.set_terrain(terrain);
    }

    pub fn revert_terrain(&mut self, baked: &mut Baked) {
        let (mut terrain, side) = (self.terrain.clone(), Terrain::TILE_SIDE);
        let across = terrain.tiles_across();
        for (index, heights) in baked.0.drain() {
            let (west, south) = (index as u32 % across * side, index as u32 / across * side);
            for (at, &height) in (0..).zip(heights.iter()) {
                terrain.set(west + at % side, south + at / side, height);
            }
        }
        self.set_terrain(terrain);
    }

    /// Tells whether the person may change a point, and whether it is on the `only` parcel meant.
    fn open_ground(&self, agent: AgentId, only: Option<i32>) -> impl FnMut(UVec2) -> bool {
        let mut verdicts = FxHashMap::default();
        move |at| {
            let parcel = self.land.at(Vec3::from((at.as_vec2(), 0.0)));
            only.is_none_or(|id| id == parcel.local_id)
                && *verdicts
                    .entry(parcel.local_id)
                    .or_insert_with(|| self.may_terraform(agent, parcel))
        }
    }
}
