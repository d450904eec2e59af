//! Moving, turning and resizing prims and linksets.

use super::BuildError;
use super::draft::Drafts;
use super::history::Step;
use crate::scene::{Right, Scene};
use glam::{Quat, Vec3};
use region_format::{AgentId, LocalId, Object, Prim};

/// What follows when a root is changed. A child is always changed alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reach {
    /// The others stay where they are in the world.
    Prim,
    /// The others move and turn with it.
    #[default]
    Linkset,
    /// They grow with it too.
    LinksetInProportion,
}

/// A child's position and rotation are in its root's frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reshaping {
    pub position: Option<Vec3>,
    pub rotation: Option<Quat>,
    pub scale: Option<Vec3>,
    pub reach: Reach,
}

impl Scene {
    /// Each object that changes is one step of the person's undo history.
    pub fn reshape(
        &mut self,
        agent: AgentId,
        edits: impl IntoIterator<Item = (LocalId, Reshaping)>,
    ) -> Result<(), BuildError> {
        let drafts = self.draft(agent, Right::Move, edits, |_, object, link, edit| {
            edit.apply(object, link);
            Ok(())
        })?;
        for step in self.commit_reshaped(agent, drafts)? {
            self.remember(agent, step);
        }
        Ok(())
    }

    /// Gives the steps that would take it back. More than a move of the whole is a modification.
    pub(super) fn commit_reshaped(
        &mut self,
        agent: AgentId,
        drafts: Drafts,
    ) -> Result<Vec<Step>, BuildError> {
        let mut steps = Vec::new();
        for (&slot, after) in &drafts {
            let before = self.present(slot)?;
            let (from, to) = (Step::of(&before), Step::of(after));
            if !from.has_form_of(&to) {
                self.require(agent, Right::Modify, &before)?;
            }
            steps.extend((from != to).then_some(from));
        }
        self.commit(agent, drafts)?;
        Ok(steps)
    }
}

impl Reshaping {
    pub(super) fn apply(self, object: &mut Object, link: usize) {
        let prims = object.prims_mut();
        let prim = &mut prims[link];
        let (old_frame, old_scale) = (Frame::of(prim), prim.scale);
        prim.position = self.position.unwrap_or(prim.position);
        prim.rotation = self.rotation.unwrap_or(prim.rotation);
        prim.scale = self.scale.unwrap_or(prim.scale);
        let (frame, growth) = (Frame::of(prim), prim.scale.length() / old_scale.length());
        if link > 0 {
            return;
        }
        for child in &mut prims[1..] {
            match self.reach {
                Reach::Prim if frame != old_frame => {
                    old_frame.release(child);
                    frame.adopt(child);
                }
                Reach::LinksetInProportion if self.scale.is_some() => {
                    child.position *= growth;
                    child.scale *= growth;
                }
                _ => {}
            }
        }
    }
}

/// A root's pose.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Frame(Vec3, Quat);

impl Frame {
    pub fn of(root: &Prim) -> Self {
        Self(root.position, root.rotation)
    }

    /// Restates a child's pose in the region's frame.
    pub fn release(self, prim: &mut Prim) {
        prim.position = self.0 + self.1 * prim.position;
        prim.rotation = self.1 * prim.rotation;
    }

    /// Restates a pose that is in the region's frame in this one.
    pub fn adopt(self, prim: &mut Prim) {
        prim.position = self.1.conjugate() * (prim.position - self.0);
        prim.rotation = self.1.conjugate() * prim.rotation;
    }
}
