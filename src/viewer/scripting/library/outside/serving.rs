//! Requests to scripts' URLs, and the scripts' answers.

use super::identity;
use super::urls::Site;
use crate::net::http::{Headers, Request, Responder, Response};
use crate::services::RegionInfo;
use crate::viewer::scripting::agenda::{event, post};
use crate::viewer::scripting::background::{self, Answer};
use crate::viewer::scripting::library::{Acting, Arguments, Ending, Library};
use crate::viewer::scripting::{ScriptId, control};
use crate::viewer::{Region, Simulator};
use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};
use uuid::Uuid;

pub const PATH: &str = "/lslhttp/";
pub const BODY_LIMIT: usize = 64 << 10;
const MAX_ANSWER_BYTES: usize = 1 << 20;
const PATIENCE: Duration = Duration::from_secs(25);
/// Requests that wait for an answer: at one URL, which is what a script's queue holds, and in a region.
const MAX_WAITING_PER_URL: usize = 64;
const MAX_WAITING: usize = 2048;

const PLAIN: &str = "text/plain; charset=utf-8";
const HTML: &str = "text/html; charset=utf-8";
/// By the `CONTENT_TYPE_` constants.
const CONTENT_TYPES: [&str; 9] = [
    PLAIN,
    HTML,
    "application/xml",
    "application/xhtml+xml",
    "application/atom+xml",
    "application/json",
    "application/llsd+xml",
    "application/x-www-form-urlencoded",
    "application/rss+xml",
];

type Respond = Box<dyn FnOnce(Response) + Send + Sync>;

struct Call {
    /// Its count of references says how many calls wait at the URL.
    site: Arc<Site>,
    code: Uuid,
    caller: IpAddr,
    path: String,
    query: String,
    headers: Headers,
    content_type: String,
    respond: Respond,
}

struct Pending {
    call: Call,
    script: ScriptId,
    deadline: Instant,
    /// Keeps the region's frames going meanwhile.
    _answer: Answer<()>,
}

/// By the key that the script was given.
#[derive(Default)]
struct Waiting(HashMap<Uuid, Pending>);

pub(super) fn register(library: &mut Library) {
    library.raises(&["http_request"]);
    library.act("llHTTPResponse", respond);
    library.act("llGetHTTPHeader", |me, given| header(me, given).unwrap_or_default());
    library.act("llSetContentType", set_content_type);
    library.act("osSetContentType", |me, given| {
        call(me, given)
            .into_iter()
            .for_each(|it| it.content_type = given.short_text(1, 255).into());
    });
    library.frames.push(|region| {
        let now = region.now;
        give_up(region, |pending| pending.deadline <= now);
    });
    library.endings.push(|region, id, ending| {
        if ending == Ending::Removal {
            give_up(region, |pending| pending.script == id);
        }
    });
}

/// What every URL of this server's scripts begins with.
pub(super) fn base(region: &RegionInfo) -> String {
    format!("{}{PATH}", region.server_uri.trim_end_matches('/'))
}

fn too_late() -> Response {
    Response::text(504, "The script did not answer.")
}

fn not_found() -> Response {
    Response::text(404, "No script has this URL.")
}

fn too_many() -> Response {
    Response::text(503, "The script has too many requests waiting.")
}

/// For the event loop: it does not wait.
pub fn handle(simulator: &Simulator, request: Request, responder: Responder) {
    responder.park(PATIENCE, too_late());
    deliver(simulator, request, |response| responder.respond(response));
}

/// It wakes the script's region.
pub(super) fn deliver(
    simulator: &Simulator,
    request: Request,
    respond: impl FnOnce(Response) + Send + Sync + 'static,
) {
    let rest = request.path.split_once(PATH).map_or("", |(_, rest)| rest);
    let (code, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let code = Uuid::try_parse(code).unwrap_or_default();
    let site = simulator.outside.urls.find(code);
    let Some((local, site)) = site.and_then(|it| Some((simulator.region(it.region)?, it))) else {
        return respond(not_found());
    };
    // The directory holds one reference.
    if Arc::strong_count(&site) - 1 > MAX_WAITING_PER_URL {
        return respond(too_many());
    }
    if request.body.len() > BODY_LIMIT {
        return respond(Response::text(413, "The body is too large for a script."));
    }
    let (caller, path) = (simulator.addresses.visitor(&request).address, path.into());
    let Request { method, query, headers, body, .. } = request;
    let (content_type, respond) = (PLAIN.into(), Box::new(respond));
    let call = Call { site, code, caller, path, query, headers, content_type, respond };
    local.mailbox.notify(move |region| arrive(region, call, method, &body));
}

fn arrive(region: &mut Region, call: Call, method: String, body: &[u8]) {
    let Site { script: (prim, item), region: home, .. } = *call.site;
    let Some(id) = control::find(region, prim, item) else {
        // It was removed while the region slept.
        region.simulator.outside.urls.close(home, (prim, item), |_| true);
        return (call.respond)(not_found());
    };
    if region.scripts.shared.get::<Waiting>().0.len() >= MAX_WAITING {
        return (call.respond)(too_many());
    }
    let (key, body) = (Uuid::new_v4(), String::from_utf8_lossy(body).into_owned());
    let (deadline, _answer) = (region.now + PATIENCE, background::expect(region, |_, _| ()));
    let entry = Pending { call, script: id, deadline, _answer };
    region.scripts.shared.get::<Waiting>().0.insert(key, entry);
    post(region, id, event("http_request", [key.to_string().into(), method.into(), body.into()]));
}

fn give_up(region: &mut Region, is_lost: impl Fn(&Pending) -> bool) {
    let lost = region.scripts.shared.get::<Waiting>().0.extract_if(|_, pending| is_lost(pending));
    lost.for_each(|(_, pending)| (pending.call.respond)(too_late()));
}

/// Its key is all that a script needs, so one may pass a request on to another.
fn call<'a>(me: &'a mut Acting, given: Arguments) -> Option<&'a mut Call> {
    me.shared::<Waiting>().0.get_mut(&given.key::<Uuid>(0)).map(|pending| &mut pending.call)
}

fn header(me: &mut Acting, given: Arguments) -> Option<String> {
    let (base, name) = (base(&me.region.local.info), given.short_text(1, 255).to_ascii_lowercase());
    let call = call(me, given)?;
    Some(match name.as_str() {
        "x-script-url" => format!("{base}{}", call.code),
        "x-path-info" => call.path.clone(),
        "x-query-string" => call.query.clone(),
        "x-remote-ip" => call.caller.to_string(),
        _ => call.headers.get(&name)?.into(),
    })
}

/// HTML is only for the browser in the owner's own viewer, while they are in the region.
fn set_content_type(me: &mut Acting, given: Arguments) {
    let owner = me.region.simulator.sessions.root_of(me.prim().owner);
    let owner = owner.filter(|session| session.region.info.id == me.region.local.info.id);
    let Some(call) = call(me, given) else { return };
    let is_viewer = call.headers.get("User-Agent").is_some_and(|it| it.contains("SecondLife"));
    let is_owner = is_viewer && owner.is_some_and(|session| session.address == call.caller);
    let asked = usize::try_from(given.integer(1)).ok().and_then(|it| CONTENT_TYPES.get(it));
    call.content_type = (*asked.filter(|it| **it != HTML || is_owner).unwrap_or(&PLAIN)).into();
}

fn respond(me: &mut Acting, given: Arguments) {
    let Some(Pending { call, .. }) = me.shared::<Waiting>().0.remove(&given.key::<Uuid>(0)) else {
        return;
    };
    let status = u16::try_from(given.integer(1)).ok().filter(|it| (200..600).contains(it));
    let body = given.short_text(2, MAX_ANSWER_BYTES);
    me.spent += body.len() as i64 / 8;
    let mut response = Response::new(status.unwrap_or(500))
        .content_type(call.content_type)
        .header("X-Content-Type-Options", "nosniff")
        .body(body);
    if call.site.is_shared {
        response = response.header("Access-Control-Allow-Origin", "*");
    }
    let headers = identity(me).into_iter();
    (call.respond)(headers.fold(response, |it, (name, value)| it.header(name, value)));
}
