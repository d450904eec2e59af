//! A short way for the commonest steps on vectors, which moves no whole [`Value`] about.

use super::super::operators::{Operator, component};
use super::super::program::{Op, Program, Routine, Slot};
use super::super::value::{Type, Value};
use super::memory::{Frame, Memory};
use glam::DVec3;

impl Memory {
    /// `None` leaves the step to the general way, which also reports any fault.
    #[inline(always)]
    pub(super) fn step_on_vectors(
        &mut self,
        (program, routine): (&Program, &Routine),
        frame: Frame,
        op: &Op,
    ) -> Option<()> {
        let vector = |slot| match self.value(program, frame, slot)? {
            Value::Vector(vector) => Some(*vector),
            _ => None,
        };
        let float = |slot| match slot {
            Slot::Float(index) => {
                Some(f64::from_bits(self.registers[frame.registers as usize + usize::from(index)]))
            }
            _ => None,
        };
        let (to, result) = match *op {
            Op::Move(to, from) => (to, vector(from)?),
            Op::Apply(to, left, right, Operator::Add) => (to, vector(left)? + vector(right)?),
            Op::Apply(to, left, right, Operator::Subtract) => (to, vector(left)? - vector(right)?),
            Op::Apply(to, left, right, Operator::Multiply) => (to, vector(left)? * float(right)?),
            Op::Build(to, parts, Type::Vector) => {
                let [x, y, z] = *routine.operands[parts as usize] else { return None };
                (to, DVec3::new(float(x)?, float(y)?, float(z)?))
            }
            Op::Component(Slot::Float(to), of, axis) => {
                let part = component(self.value(program, frame, of)?, axis);
                self.registers[frame.registers as usize + usize::from(to)] = part.to_bits();
                return Some(());
            }
            _ => return None,
        };
        let Value::Vector(place) = self.value_mut(frame, to)? else { return None };
        *place = result;
        Some(())
    }
}
