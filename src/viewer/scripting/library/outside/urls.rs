//! The URLs at which scripts can be called. One lasts until it is released, its script is reset or
//! leaves the region, or the region stops. It outlasts the region's sleep.

use super::serving;
use crate::viewer::Region;
use crate::viewer::scripting::ScriptId;
use crate::viewer::scripting::agenda::{event, post};
use crate::viewer::scripting::library::{Acting, Arguments, Ending, Library};
use parking_lot::RwLock;
use region_format::{ItemId, PrimId, RegionId};
use std::collections::HashMap;
use std::sync::Arc;
use uuid::Uuid;

const MAX_PER_REGION: usize = 15_000;
const MAX_PER_SCRIPT: usize = 64;

/// A script, as it is known from one waking of its region to the next.
pub type Address = (PrimId, ItemId);

pub struct Site {
    pub region: RegionId,
    pub script: Address,
    /// Pages from anywhere may read its answers.
    pub is_shared: bool,
}

#[derive(Default)]
pub struct Directory(RwLock<Entries>);

#[derive(Default)]
struct Entries {
    sites: HashMap<Uuid, Arc<Site>>,
    regions: HashMap<RegionId, Leases>,
}

#[derive(Default)]
struct Leases {
    by_script: HashMap<Address, Vec<Uuid>>,
    count: usize,
}

impl Directory {
    pub fn find(&self, code: Uuid) -> Option<Arc<Site>> {
        self.0.read().sites.get(&code).cloned()
    }

    fn free(&self, region: RegionId) -> usize {
        MAX_PER_REGION - self.0.read().regions.get(&region).map_or(0, |leases| leases.count)
    }

    fn has_any(&self, region: RegionId, script: Address) -> bool {
        self.0.read().regions.get(&region).is_some_and(|it| it.by_script.contains_key(&script))
    }

    fn open(&self, code: Uuid, site: Site) -> Result<(), &'static str> {
        let Entries { sites, regions } = &mut *self.0.write();
        let leases = regions.entry(site.region).or_default();
        let held = leases.by_script.get(&site.script).map_or(0, Vec::len);
        if leases.count >= MAX_PER_REGION || held >= MAX_PER_SCRIPT {
            return Err("Too many URLs are open");
        }
        leases.count += 1;
        leases.by_script.entry(site.script).or_default().push(code);
        sites.insert(code, Arc::new(site));
        Ok(())
    }

    /// Those of a script's that are `unwanted`.
    pub fn close(&self, region: RegionId, script: Address, unwanted: impl Fn(Uuid) -> bool) {
        let Entries { sites, regions } = &mut *self.0.write();
        let Some(Leases { by_script, count }) = regions.get_mut(&region) else { return };
        let Some(codes) = by_script.get_mut(&script) else { return };
        for code in codes.extract_if(.., |code| unwanted(*code)) {
            sites.remove(&code);
            *count -= 1;
        }
        if codes.is_empty() {
            by_script.remove(&script);
        }
    }

    pub fn close_region(&self, region: RegionId) {
        let Entries { sites, regions } = &mut *self.0.write();
        let leases = regions.remove(&region).unwrap_or_default();
        leases.by_script.values().flatten().for_each(|code| _ = sites.remove(code));
    }
}

/// The scripts here that have had a URL. When one is removed, its prim may be gone already.
#[derive(Default)]
struct Lessees(HashMap<ScriptId, Address>);

pub(super) fn register(library: &mut Library) {
    for name in ["llRequestURL", "osRequestURL"] {
        library.act(name, |me, given| request(me, given, "http"));
    }
    for name in ["llRequestSecureURL", "osRequestSecureURL"] {
        library.act(name, |me, given| request(me, given, "https"));
    }
    library.act("llReleaseURL", release);
    library.act("llGetFreeURLs", |me, _| {
        me.region.simulator.outside.urls.free(me.region.local.info.id)
    });
    library.starts.push(|me| {
        let script = address(me);
        if me.region.simulator.outside.urls.has_any(me.region.local.info.id, script) {
            note_lease(me);
        }
    });
    library.endings.push(release_all);
}

fn address(me: &mut Acting) -> Address {
    (me.prim().id, me.own().item)
}

fn note_lease(me: &mut Acting) {
    let (id, script) = (me.id, address(me));
    me.shared::<Lessees>().0.insert(id, script);
    me.own().awaits_region_start = true;
}

/// `scheme` is what the URL must begin with.
fn request(me: &mut Acting, given: Arguments, scheme: &str) -> String {
    let is_shared = given.list(0).iter().any(|option| &**option.text() == "allowXss");
    let site = Site { region: me.region.local.info.id, script: address(me), is_shared };
    let (code, base) = (Uuid::new_v4(), serving::base(&me.region.local.info));
    let opened = match base.starts_with(scheme) {
        true => me.region.simulator.outside.urls.open(code, site),
        false => Err("This server has no https address"),
    };
    let (verdict, body) = match opened {
        Ok(()) => {
            note_lease(me);
            ("URL_REQUEST_GRANTED", format!("{base}{code}/"))
        }
        Err(cause) => ("URL_REQUEST_DENIED", cause.into()),
    };
    // Not the code, which is a secret, whereas scripts say their requests' keys aloud.
    let key = Uuid::new_v4().to_string();
    post(
        me.region,
        me.id,
        event("http_request", [key.clone().into(), verdict.into(), body.into()]),
    );
    key
}

/// Any script of the prim may release a URL.
fn release(me: &mut Acting, given: Arguments) {
    let (urls, info) = (&me.region.simulator.outside.urls, &me.region.local.info);
    let rest = given.text(0).strip_prefix(&serving::base(info));
    let Some(code) = rest.and_then(|it| Uuid::try_parse(it.trim_end_matches('/')).ok()) else {
        return;
    };
    if let Some(site) = urls.find(code).filter(|site| site.script.0 == me.prim().id) {
        urls.close(info.id, site.script, |other| other == code);
    }
}

fn release_all(region: &mut Region, id: ScriptId, ending: Ending) {
    if ending != Ending::StateChange
        && let Some(script) = region.scripts.shared.get::<Lessees>().0.remove(&id)
    {
        region.simulator.outside.urls.close(region.local.info.id, script, |_| true);
        region.scripts.instances.entry(id).and_modify(|it| it.own.awaits_region_start = false);
    }
}
