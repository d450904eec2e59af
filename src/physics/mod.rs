//! Bodies, colliders and ray casts: the only module that names rapier or parry. Z is up.

mod avatar;
mod body;
mod contacts;
mod footing;
mod likeness;
mod mass;
mod motors;
mod objects;
mod piercing;
mod pool;
mod queries;
mod scenery;
mod seams;
mod shapes;
mod steering;
mod sway;
mod terrain;
mod touches;
mod urges;
pub mod vehicle;
mod world;

pub use avatar::{AvatarHandle, AvatarState, CEILING, DEFAULT_AVATAR_HEIGHT};
pub use avatar::{MAX_HEIGHT as MAX_AVATAR_HEIGHT, MIN_HEIGHT as MIN_AVATAR_HEIGHT};
pub use body::{BodyState, Grip, MAX_SPEED, MAX_SPIN, unit};
pub use contacts::{Collision, Event};
pub use likeness::collide_alike;
pub use mass::{KILOGRAMS, avatar_mass, friction_and_bounce, object_mass, rough_centre_of_mass};
pub use motors::{Driven, Motor};
pub use piercing::Piercing;
pub use queries::{Hit, RayFilter, Target};
pub use shapes::{Purpose, Recipe, Workshop};
pub use steering::Drive;
pub use sway::Sway;
pub use touches::Survey;
pub use urges::{Facing, Goal, Hover, Urges};
pub use world::World;

#[cfg(test)]
mod tests;
