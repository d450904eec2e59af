//! The edits of an object's properties that have rules of their own.

use super::BuildError;
use crate::scene::permissions::{building::set_owner, changes_hands};
use crate::scene::{Right, Scene, Whose};
use region_format::{
    AgentId, GroupId, LocalId, Object, PermissionMask, PhysicsShapeType, Prim, PrimFlags,
    PrimPhysics, PrimShape,
};

/// The whole of a path or a profile, in the units of its cuts and its hollow.
const WHOLE: u32 = 50_000;
const SALE_OF_COPIES: u8 = 2;
const LAST_SALE_KIND: u8 = 3;

/// The switches that all the prims of a linkset share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Behaviour {
    pub physical: bool,
    pub temporary: bool,
    pub phantom: bool,
}

impl Behaviour {
    pub(super) fn of(prim: &Prim) -> Self {
        Self {
            physical: prim.flags.contains(PrimFlags::PHYSICS),
            temporary: prim.flags.contains(PrimFlags::TEMPORARY_ON_REZ),
            phantom: prim.flags.contains(PrimFlags::PHANTOM),
        }
    }

    pub(super) fn give_to(self, prim: &mut Prim) {
        prim.flags.set(PrimFlags::PHYSICS, self.physical);
        prim.flags.set(PrimFlags::TEMPORARY_ON_REZ, self.temporary);
        prim.flags.set(PrimFlags::PHANTOM, self.phantom);
    }
}

pub(super) fn check_shape(shape: &PrimShape) -> Result<(), BuildError> {
    let leaves_some = |begin: u16, end: u16| u32::from(begin) + u32::from(end) < WHOLE;
    let is_sound = shape.pcode == PrimShape::PCODE_PRIM
        && shape.profile_curve & 0x0f <= PrimShape::PROFILE_HALF_CIRCLE
        && leaves_some(shape.path_begin, shape.path_end)
        && leaves_some(shape.profile_begin, shape.profile_end)
        && leaves_some(shape.profile_hollow, 0);
    let cause = "That shape is of no known kind, or is cut or hollowed away to nothing.";
    is_sound.then_some(()).ok_or(BuildError::Invalid(cause))
}

impl Scene {
    pub fn set_shapes(
        &mut self,
        agent: AgentId,
        edits: impl IntoIterator<Item = (LocalId, PrimShape)>,
    ) -> Result<(), BuildError> {
        self.edit_prims(agent, Right::Modify, edits, |_, object, link, asked| {
            let shape = &mut object.prims_mut()[link].shape;
            *shape = PrimShape { pcode: shape.pcode, state: shape.state, ..asked };
            check_shape(shape)
        })
    }

    /// Of `physics`, the four values in the edit window count, within the window's ranges.
    pub fn set_behaviour(
        &mut self,
        agent: AgentId,
        prim: LocalId,
        behaviour: Behaviour,
        physics: Option<(PhysicsShapeType, PrimPhysics)>,
    ) -> Result<(), BuildError> {
        self.edit_prims(agent, Right::Modify, [(prim, physics)], |scene, object, link, physics| {
            // With a child's physics come the child's flags, which an archive may have left unset.
            if link == 0 || physics.is_none() {
                if behaviour.temporary && !Behaviour::of(object.root()).temporary {
                    // It is a way to delete it.
                    scene.require(agent, Right::Own, object)?;
                }
                object.prims_mut().iter_mut().for_each(|prim| behaviour.give_to(prim));
            }
            let Some((shape_type, asked)) = physics else { return Ok(()) };
            if link == 0 && shape_type == PhysicsShapeType::None {
                return Err(BuildError::Invalid("A root prim must have a physics shape."));
            }
            let prim = &mut object.prims_mut()[link];
            prim.physics_shape_type = shape_type;
            let values = prim.physics.get_or_insert_default();
            values.density = asked.density.clamp(1.0, 22_587.0);
            values.friction = asked.friction.clamp(0.0, 255.0);
            values.restitution = asked.restitution.clamp(0.0, 1.0);
            values.gravity_multiplier = asked.gravity_multiplier.clamp(-1.0, 28.0);
            Ok(())
        })
    }

    /// Each edit is a kind of sale and a price.
    pub fn set_sales(
        &mut self,
        agent: AgentId,
        edits: impl IntoIterator<Item = (LocalId, (u8, i32))>,
    ) -> Result<(), BuildError> {
        self.edit_prims(agent, Right::Own, edits, |scene, object, _, (kind, price)| {
            if kind > LAST_SALE_KIND || price < 0 {
                return Err(BuildError::Invalid(
                    "That kind of sale or that price is not possible.",
                ));
            } else if kind != 0 {
                scene.may_sell(agent, object, kind == SALE_OF_COPIES)?;
            }
            let sale = object.root_mut().sale.get_or_insert_default();
            (sale.kind, sale.price) = (kind, price);
            Ok(())
        })
    }

    /// Each edit sets or clears some bits of one mask, on the whole linkset.
    pub fn set_permissions(
        &mut self,
        agent: AgentId,
        edits: impl IntoIterator<Item = (LocalId, (Whose, PermissionMask, bool))>,
    ) -> Result<(), BuildError> {
        self.edit_prims(agent, Right::Own, edits, |scene, object, _, edit| {
            for prim in object.prims_mut() {
                prim.permissions = scene.with_permission(agent, prim.permissions, edit)?;
            }
            Ok(())
        })
    }

    pub fn set_group(
        &mut self,
        agent: AgentId,
        prims: &[LocalId],
        group: GroupId,
    ) -> Result<(), BuildError> {
        self.edit_owned(agent, prims, |scene, object| {
            scene.may_set_group(agent, object, group)?;
            object.prims_mut().iter_mut().for_each(|prim| prim.group = group);
            Ok(())
        })
    }

    pub fn deed(
        &mut self,
        agent: AgentId,
        prims: &[LocalId],
        group: GroupId,
    ) -> Result<(), BuildError> {
        self.unworn_objects(agent, Right::Own, prims)?;
        self.edit_owned(agent, prims, |scene, object| {
            scene.may_deed(agent, object, group)?;
            changes_hands(object, AgentId(group.0));
            Ok(())
        })
    }

    /// A god's doing, which leaves the permissions as they are.
    pub fn force_owner(
        &mut self,
        agent: AgentId,
        prims: &[LocalId],
        owner: AgentId,
    ) -> Result<(), BuildError> {
        if !self.is_god(agent) {
            return Err(BuildError::NotAllowed("set the owner of"));
        }
        self.unworn_objects(agent, Right::Own, prims)?;
        self.edit_owned(agent, prims, |_, object| {
            set_owner(object, owner);
            Ok(())
        })
    }

    fn edit_owned(
        &mut self,
        agent: AgentId,
        prims: &[LocalId],
        apply: impl Fn(&Self, &mut Object) -> Result<(), BuildError>,
    ) -> Result<(), BuildError> {
        let mut prims = prims.to_vec();
        prims.sort_by_key(|&prim| self.objects.slot_of(prim));
        prims.dedup_by_key(|prim| self.objects.slot_of(*prim));
        let edits = prims.into_iter().map(|prim| (prim, ()));
        self.edit_prims(agent, Right::Own, edits, |scene, object, _, ()| apply(scene, object))
    }
}
