//! The two worlds that a machine runs in: one that can only be read, and the region itself.

use super::context::{Acting, Afterwards, Arguments, Reading, Setting};
use super::instance::Own;
use super::library::{Ending, Implementation, LIBRARY, Stop};
use super::{ScriptId, control, threats};
use crate::script::table::Function;
use crate::script::{Call, Notice, Reply, Value, World};
use crate::viewer::Region;
use std::time::{Duration, Instant};

/// As in OpenSimulator, a script sleeps this long after a mistake that does not stop it.
pub const MISTAKE_DELAY: Duration = Duration::from_secs(1);

/// What the machine is to be told. `delay` replaces the function's usual one.
pub fn reply(
    outcome: Result<Option<Value>, Stop>,
    delay: Option<Duration>,
    function: &Function,
    own: &mut Own,
) -> Reply {
    match (outcome, delay) {
        (Ok(value), None) => Reply::Done(value),
        (Ok(value), Some(delay)) => Reply::DoneAfter(value, delay),
        (Err(Stop::Mistake(cause)), _) => {
            own.warning = Some(format!("{}: {cause}", function.name));
            Reply::DoneAfter(function.result.map(|kind| kind.blank()), MISTAKE_DELAY)
        }
        (Err(Stop::Fail(cause)), _) => Reply::Fail(cause),
        (Err(Stop::Again(_) | Stop::Waiting), _) => Reply::Wait,
    }
}

fn heed(notice: Notice, own: &mut Own) -> Option<Ending> {
    match notice {
        Notice::StateChanged => Some(Ending::StateChange),
        Notice::Reset => Some(Ending::Reset),
        Notice::Warning(text) => {
            own.warning = Some(text);
            None
        }
    }
}

/// What the calls of one turn have cost beyond what the machine counts.
pub struct Meter {
    pub spent: i64,
    slice: i64,
    calls: u32,
    /// In real time, for a function that is dearer than it says.
    deadline: Instant,
}

impl Meter {
    const CALLS_PER_LOOK: u32 = 32;

    pub fn new(slice: u32, deadline: Instant) -> Self {
        Self { spent: 0, slice: slice.into(), calls: 0, deadline }
    }

    fn allows_call(&mut self) -> bool {
        self.calls += 1;
        self.spent < self.slice
            && (!self.calls.is_multiple_of(Self::CALLS_PER_LOOK) || Instant::now() < self.deadline)
    }
}

/// Whatever needs more than this world has is told to wait, and is called again in a [`Live`] one.
pub struct Frozen<'a> {
    pub setting: Setting<'a>,
    pub own: &'a mut Own,
    /// Until this has been seen to, what the script holds is that of its old state.
    pub ending: Option<Ending>,
    pub meter: Meter,
}

impl World for Frozen<'_> {
    fn call(&mut self, call: &Call) -> Reply {
        let read = match LIBRARY.implementation(call.function) {
            None => return Reply::Unimplemented,
            Some(Implementation::Read(read) | Implementation::Either(read, _))
                if self.ending.is_none() && self.meter.allows_call() =>
            {
                read
            }
            Some(_) => return Reply::Wait,
        };
        let Some(mut me) = Reading::new(self.setting, self.own) else { return Reply::Wait };
        let outcome = read(&mut me, Arguments::of(call));
        self.meter.spent += me.spent;
        reply(outcome, None, call.function, self.own)
    }

    fn permits(&mut self, function: &'static Function) -> bool {
        Reading::new(self.setting, self.own).is_some_and(|me| threats::permits(&me, function))
    }

    fn notice(&mut self, notice: Notice) {
        self.ending = self.ending.max(heed(notice, self.own));
    }
}

pub struct Live<'a> {
    region: &'a mut Region,
    id: ScriptId,
    pub meter: Meter,
    /// The call in which it waits is to be made again after this long.
    pub again: Option<Duration>,
    pub has_ended: bool,
    pub afterwards: Option<Afterwards>,
}

impl<'a> Live<'a> {
    pub fn new(region: &'a mut Region, id: ScriptId, meter: Meter) -> Self {
        Self { region, id, meter, again: None, has_ended: false, afterwards: None }
    }

    fn put_off(&mut self) -> Reply {
        self.again = Some(Duration::ZERO);
        Reply::Wait
    }
}

impl World for Live<'_> {
    fn call(&mut self, call: &Call) -> Reply {
        let Some(implementation) = LIBRARY.implementation(call.function) else {
            return Reply::Unimplemented;
        };
        let is_spent = !self.meter.allows_call();
        let me = Acting::of(self.region, self.id);
        let me = me.filter(|me| !is_spent && !me.region.scene.is_leaving(me.place.object));
        let Some(mut me) = me else { return self.put_off() };
        let outcome = match implementation {
            Implementation::Read(read) => {
                let mut reading = me.read();
                let outcome = read(&mut reading, Arguments::of(call));
                self.meter.spent += reading.spent;
                outcome
            }
            Implementation::Act(act) | Implementation::Either(_, act) => {
                act(&mut me, Arguments::of(call))
            }
        };
        if let Err(Stop::Again(delay)) = outcome {
            self.again = Some(delay);
        }
        self.meter.spent += me.spent;
        self.afterwards = me.afterwards.take();
        let mut delay = me.delay;
        if self.afterwards.is_some() {
            // The least of sleeps ends the turn.
            delay = Some(delay.unwrap_or(call.function.delay).max(Duration::from_nanos(1)));
        }
        reply(outcome, delay, call.function, me.own())
    }

    fn permits(&mut self, function: &'static Function) -> bool {
        Acting::of(self.region, self.id)
            .is_some_and(|mut me| threats::permits(&me.read(), function))
    }

    fn notice(&mut self, notice: Notice) {
        let instance = self.region.scripts.instances.get_mut(&self.id);
        if let Some(ending) = instance.and_then(|instance| heed(notice, &mut instance.own)) {
            control::end(self.region, self.id, ending);
            self.has_ended = true;
        }
    }
}
