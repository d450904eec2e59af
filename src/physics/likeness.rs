//! Which edits physics need not hear of.

use super::shapes::is_solid;
use crate::protocol::object_update::sculpt_of;
use region_format::{Object, Prim, PrimFlags};

/// Whether the body or colliders that were made for one will do for the other.
pub fn collide_alike(one: &Object, other: &Object) -> bool {
    let conduct = |root: &Prim| {
        (
            root.velocity,
            root.angular_velocity,
            root.flags & (PrimFlags::PHYSICS | PrimFlags::PHANTOM),
        )
    };
    let mut children = one.prims().iter().zip(other.prims()).skip(1);
    one.prims().len() == other.prims().len()
        && conduct(one.root()) == conduct(other.root())
        && is_same_solid(one.root(), other.root())
        && children.all(|(old, new)| !(is_solid(old) || is_solid(new)) || is_same_solid(old, new))
}

fn is_same_solid(one: &Prim, other: &Prim) -> bool {
    let pose = |it: &Prim| (it.local_id, it.position, it.rotation);
    let form = |it: &Prim| (it.scale, it.shape, it.physics_shape_type, sculpt_of(&it.extra_params));
    pose(one) == pose(other)
        && form(one) == form(other)
        && (one.material, &one.physics) == (other.material, &other.physics)
}
