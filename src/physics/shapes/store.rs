//! The shapes in use, shared between equal prims and built away from the frame.

use super::recipe::Recipe;
use super::{Placed, Purpose, Solid};
use parking_lot::Mutex;
use parry3d::math::Pose;
use parry3d::shape::SharedShape;
use region_format::{AssetId, LocalId, Prim};
use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::{Arc, Weak};

/// However much a region needs, it leaves most of the workers to others.
const MAX_WORKERS: usize = 2;
/// A shape that nothing has used for one to two times this many steps is dropped.
const STEPS_BETWEEN_SWEEPS: u32 = 512;
/// Shapes for prims that have a stand-in are begun only while fewer orders than this wait.
const REFITS_PER_STEP: usize = 8;
/// Past it, a prim keeps its stand-in and asks again.
const MAX_REFITS: usize = 4096;

/// Where shapes are built, and what from.
pub trait Workshop: Send + Sync {
    /// Runs a job on another thread. `false` if it cannot now, and should be asked again.
    fn start(&self, job: Box<dyn FnOnce() + Send>) -> bool;

    /// An asset's bytes, or why there are none. It may wait: only jobs call it.
    fn asset(&self, id: AssetId) -> Result<Vec<u8>, String>;
}

enum Stock {
    Ordered,
    Ready { shape: SharedShape, idle: bool },
}

/// A prim that a script has lately reshaped, and may reshape faster than shapes can be built.
#[derive(Default)]
struct Fitting {
    /// The newest shape that it has had, with its pose in the prim.
    stand_in: Option<(Pose, SharedShape)>,
    /// Its one open order, which may be for a form that it has left since.
    ordered: Option<Recipe>,
    idle: bool,
}

/// What the world shares with its jobs, which hold it weakly and so end with the world.
#[derive(Default)]
struct Bench {
    orders: VecDeque<Recipe>,
    done: Vec<(Recipe, Result<SharedShape, String>)>,
    workers: usize,
}

#[derive(Default)]
pub struct Shapes {
    /// Without one, shapes are built within the step, and there are no assets.
    pub workshop: Option<Arc<dyn Workshop>>,
    stock: HashMap<Recipe, Stock>,
    fittings: HashMap<(LocalId, Purpose), Fitting>,
    /// The orders that hold nobody still, and so give way to the others.
    refits: VecDeque<Recipe>,
    bench: Arc<Mutex<Bench>>,
    /// The assets that have been logged as unusable. `None` stands for any prim without one.
    pub reported: HashSet<Option<AssetId>>,
    steps: u32,
}

impl Shapes {
    /// Lets a prim's shape stand in for its next one.
    pub fn note_reshaping(&mut self, before: &Prim, after: &Prim) {
        for purpose in [Purpose::Fixed, Purpose::Body] {
            let recipe = Recipe::of(before, purpose);
            if recipe == Recipe::of(after, purpose) {
                return;
            }
            let fitting = self.fittings.entry((after.local_id, purpose)).or_default();
            fitting.idle = false;
            match self.stock.get(&recipe) {
                Some(Stock::Ordered) => fitting.ordered = fitting.ordered.or(Some(recipe)),
                Some(Stock::Ready { shape, .. }) => {
                    fitting.stand_in = Some((Pose::IDENTITY, shape.clone()));
                }
                None => fitting.stand_in = recipe.analytic().or(fitting.stand_in.take()),
            }
        }
    }

    /// `None`, or a stand-in, while it is being built, which this sets going.
    pub fn order(&mut self, prim: &Placed, purpose: Purpose) -> Option<Solid> {
        let recipe = Recipe::of(prim.prim, purpose);
        if let Some((pose, shape)) = recipe.analytic() {
            return Some(prim.with(pose, shape));
        }
        if let Some(Stock::Ready { shape, idle }) = self.stock.get_mut(&recipe) {
            *idle = false;
            return Some(prim.with(Pose::IDENTITY, shape.clone()));
        }
        let mut unfitted = Fitting::default();
        let fitting =
            self.fittings.get_mut(&(prim.prim.local_id, purpose)).unwrap_or(&mut unfitted);
        fitting.idle = false;
        match fitting.ordered.and_then(|earlier| self.stock.get(&earlier)) {
            Some(Stock::Ordered) => {}
            Some(Stock::Ready { shape, .. }) => {
                (fitting.stand_in, fitting.ordered) = (Some((Pose::IDENTITY, shape.clone())), None);
            }
            None => fitting.ordered = None,
        }
        let is_urgent = fitting.stand_in.is_none();
        if fitting.ordered.is_none() && (is_urgent || self.refits.len() < MAX_REFITS) {
            fitting.ordered = Some(recipe);
            match self.stock.insert(recipe, Stock::Ordered) {
                Some(_) => {}
                None if is_urgent => self.bench.lock().orders.push_back(recipe),
                None => self.refits.push_back(recipe),
            }
        }
        let (pose, shape) = fitting.stand_in.clone()?;
        Some(Solid { is_stand_in: true, ..prim.with(pose, shape) })
    }

    /// Whether [`at_once`](Self::at_once) has nothing to build.
    pub fn has(&self, prim: &Placed) -> bool {
        let recipe = Recipe::of(prim.prim, Purpose::Fixed);
        matches!(self.stock.get(&recipe), Some(Stock::Ready { .. })) || recipe.analytic().is_some()
    }

    /// For a query, which cannot wait. `None` only for a mesh or a sculpt that is not built.
    pub fn at_once(&self, prim: &Placed) -> Option<Solid> {
        let recipe = Recipe::of(prim.prim, Purpose::Fixed);
        let (pose, shape) = match (recipe.analytic(), self.stock.get(&recipe)) {
            (Some(analytic), _) => analytic,
            (_, Some(Stock::Ready { shape, .. })) => (Pose::IDENTITY, shape.clone()),
            _ if recipe.asset().is_some() => return None,
            _ => (Pose::IDENTITY, recipe.build(&[]).unwrap_or_else(|_| recipe.plain_box())),
        };
        Some(prim.with(pose, shape))
    }

    /// Counts a step, and now and then drops what is no longer used.
    pub fn age(&mut self) {
        self.steps = (self.steps + 1) % STEPS_BETWEEN_SWEEPS;
        if self.steps == 0 {
            self.fittings.retain(|_, fitting| {
                let order = fitting.ordered.and_then(|recipe| self.stock.get(&recipe));
                matches!(order, Some(Stock::Ordered)) || !std::mem::replace(&mut fitting.idle, true)
            });
            self.stock.retain(|_, stock| match stock {
                Stock::Ready { shape, idle } if Arc::strong_count(&shape.0) == 1 => {
                    !std::mem::replace(idle, true)
                }
                _ => true,
            });
        }
    }

    /// Takes in what has been built since the last step, and says whether there was anything.
    pub fn collect(&mut self) -> bool {
        self.age();
        let done = std::mem::take(&mut self.bench.lock().done);
        let any = !done.is_empty();
        done.into_iter().for_each(|(recipe, built)| self.shelve(recipe, built));
        any
    }

    fn shelve(&mut self, recipe: Recipe, built: Result<SharedShape, String>) {
        let shape = built.unwrap_or_else(|cause| {
            if self.reported.insert(recipe.asset()) {
                let asset = recipe.asset().map(tracing::field::display);
                tracing::warn!(asset, ?cause, "a prim collides as a plain box");
            }
            recipe.plain_box()
        });
        self.stock.insert(recipe, Stock::Ready { shape, idle: false });
    }

    /// Sets workers to what has been ordered.
    pub fn dispatch(&mut self) {
        if !self.refits.is_empty() {
            let mut bench = self.bench.lock();
            let room = REFITS_PER_STEP.saturating_sub(bench.orders.len());
            bench.orders.extend(self.refits.drain(..room.min(self.refits.len())));
        }
        let Some(workshop) = &self.workshop else {
            let Bench { orders, done, .. } = &mut *self.bench.lock();
            return done.extend(orders.drain(..).map(|recipe| (recipe, recipe.build(&[]))));
        };
        let wanted = {
            let mut bench = self.bench.lock();
            let wanted = bench.orders.len().min(MAX_WORKERS - bench.workers);
            bench.workers += wanted;
            wanted
        };
        for _ in 0..wanted {
            let (bench, assets) = (Arc::downgrade(&self.bench), workshop.clone());
            if !workshop.start(Box::new(move || while work(&bench, &*assets).is_some() {})) {
                self.bench.lock().workers -= 1;
            }
        }
    }
}

/// Builds the next order, if there is one.
fn work(bench: &Weak<Mutex<Bench>>, workshop: &dyn Workshop) -> Option<()> {
    let bench = bench.upgrade()?;
    let recipe = {
        let mut bench = bench.lock();
        bench.workers -= usize::from(bench.orders.is_empty());
        bench.orders.pop_front()?
    };
    let asset = recipe.asset().map_or(Ok(Vec::new()), |id| workshop.asset(id));
    let built = asset.and_then(|asset| recipe.build(&asset));
    bench.lock().done.push((recipe, built));
    Some(())
}
