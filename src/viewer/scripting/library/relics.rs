//! Functions that have no effect in OpenSimulator either, and `print`.

use super::{Library, Stop};
use crate::viewer::allowance::Rate;
use std::time::Duration;

const SILENT: [&str; 4] = ["llCollisionSprite", "llPointAt", "llScriptProfiler", "llStopPointAt"];

/// Each with what has taken its place. XML-RPC and mail to people are off there by default.
const WITHDRAWN: [(&str, &str); 15] = [
    ("llCloseRemoteDataChannel", "llReleaseURL"),
    ("llMakeExplosion", "llParticleSystem"),
    ("llMakeFire", "llParticleSystem"),
    ("llMakeFountain", "llParticleSystem"),
    ("llMakeSmoke", "llParticleSystem"),
    ("llOpenRemoteDataChannel", "llRequestURL"),
    ("llRefreshPrimURL", "llSetPrimMediaParams"),
    ("llReleaseCamera", "llClearCameraParams"),
    ("llRemoteDataReply", "llHTTPResponse"),
    ("llRemoteLoadScript", "llRemoteLoadScriptPin"),
    ("llSetPrimURL", "llSetPrimMediaParams"),
    ("llSound", "llPlaySound"),
    ("llSoundPreload", "llPreloadSound"),
    ("llTakeCamera", "llSetCameraParams"),
    ("llTargetedEmail", "llInstantMessage"),
];

const PRINTING: Rate = Rate { burst: 100, each: Duration::from_secs(1) };
const MAX_PRINTED_BYTES: usize = 1024;

pub(super) fn register(library: &mut Library) {
    SILENT.into_iter().for_each(|name| library.relic(name, || ()));
    library.relic("llCloud", || 0.0f32);
    for (name, successor) in WITHDRAWN {
        let warning =
            move || Err::<(), _>(Stop::Mistake(format!("it does nothing: use {successor}")));
        library.relic(name, warning);
    }
    library.act("print", |me, given| {
        me.throttle("printing", PRINTING).map(|()| {
            let (prim, text) = (me.prim().id, given.short_text(0, MAX_PRINTED_BYTES));
            tracing::info!("a script in {prim} printed {text:?}");
        })
    });
}
