//! `llHTTPRequest`.

use super::fetching::{Fetch, Fetched, is_http};
use super::{identity, serving};
use crate::net::http::{Request, Response};
use crate::script::Value;
use crate::viewer::allowance::{Allowance, Rate};
use crate::viewer::scripting::agenda::{event, post_to_prim};
use crate::viewer::scripting::background::{self, Answer};
use crate::viewer::scripting::library::outcome::mistake;
use crate::viewer::scripting::library::{Acting, Arguments, Library, Stop};
use crate::viewer::{Region, Simulator};
use region_format::AgentId;
use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::time::Duration;
use ureq::http::header::{CONTENT_TYPE, PRAGMA};
use ureq::http::{HeaderMap, HeaderName, HeaderValue, Method};
use url::Url;
use uuid::Uuid;

const HTTP_METHOD: i32 = 0;
const HTTP_MIMETYPE: i32 = 1;
const HTTP_BODY_MAXLENGTH: i32 = 2;
const HTTP_VERIFY_CERT: i32 = 3;
const HTTP_VERBOSE_THROTTLE: i32 = 4;
const HTTP_CUSTOM_HEADER: i32 = 5;
const HTTP_PRAGMA_NO_CACHE: i32 = 6;

/// Of one script, and of one owner's scripts in a region.
const REQUESTS: Rate = Rate { burst: 25, each: Duration::from_millis(800) };
const OWNERS_REQUESTS: Rate = Rate { burst: 100, each: Duration::from_millis(40) };
const MAX_URL_BYTES: usize = 8 << 10;
const MAX_BODY_BYTES: usize = 256 << 10;
const USUAL_REPLY_BYTES: usize = 2048;
const REPLY_BYTES: RangeInclusive<i32> = 64..=16_384;
const MAX_CUSTOM_HEADERS: usize = 8;
const MAX_HEADER_BYTES: usize = 4096;
/// In the machine's units: it starts a thread.
const COST: i64 = 40_000;

/// Beginnings, and whole names, of the headers that frame a request or say where it is from.
const RESERVED_PREFIXES: [&str; 4] = ["x-secondlife-", "x-forwarded-", "proxy-", "sec-"];
const RESERVED: &str = "accept-encoding connection content-length expect forwarded host keep-alive \
    te trailer transfer-encoding upgrade via x-real-ip";

#[derive(Default)]
struct OwnersRequests(HashMap<AgentId, Allowance>);

pub(super) fn register(library: &mut Library) {
    library.raises(&["http_response"]);
    library.act("llHTTPRequest", request);
}

fn request(me: &mut Acting, given: Arguments) -> Result<Uuid, Stop> {
    let mut fetch = read(given)?;
    let (owner, now, simulator) = (me.prim().owner, me.region.now, me.region.simulator.clone());
    let slow_down = |me: &mut Acting| me.slow_down("HTTP", REQUESTS.each);
    let berth = simulator.outside.fetches.berth(owner).ok_or_else(|| slow_down(me))?;
    me.throttle("HTTP", REQUESTS)?;
    if !me.shared::<OwnersRequests>().0.entry(owner).or_default().take(now, OWNERS_REQUESTS) {
        return Err(slow_down(me));
    }
    me.spent += COST;
    for (name, value) in identity(me) {
        set_header(&mut fetch.headers, name, &value)?;
    }

    let (key, id) = (Uuid::new_v4(), me.id);
    let life_of = move |region: &Region| region.scripts.instances.get(&id).map(|it| it.life);
    let life = life_of(me.region);
    let answer = background::expect(me.region, move |region, fetched: Option<Fetched>| {
        let place = Acting::of(region, id).map(|me| me.place);
        let Some(place) = place.filter(|_| life_of(region) == life) else { return };
        let Fetched { status, body } =
            fetched.unwrap_or_else(|| Fetched::failure("the server is too busy"));
        let (status, metadata) = (i32::from(status).into(), Vec::<Value>::new().into());
        let arguments = [key.to_string().into(), status, metadata, body.into()];
        post_to_prim(region, place, &event("http_response", arguments));
    });
    let is_local = fetch.url.as_str().starts_with(&serving::base(&me.region.local.info));
    // If there is no thread to be had, the dropped answer says so.
    let _ = std::thread::Builder::new().name("script-http".into()).spawn(move || {
        let account = simulator.services.accounts.by_id(owner).ok().flatten();
        let name = account.map(|account| account.name.to_string()).unwrap_or_default();
        let _ = set_header(&mut fetch.headers, "X-SecondLife-Owner-Name", &name);
        match is_local {
            true => hand_over(&simulator, fetch, answer),
            false => answer.give(Some(fetch.make(&simulator.settings))),
        }
        drop(berth);
    });
    Ok(key)
}

/// A call to a script of this server needs no network, which may not lead back here.
fn hand_over(simulator: &Simulator, fetch: Fetch, answer: Answer<Fetched>) {
    let mut request = Request::new(fetch.method.as_str(), fetch.url.as_str());
    request.peer = (simulator.settings.public_address.ip, 0).into();
    request.body = fetch.body.into();
    for (name, value) in &fetch.headers {
        request.headers.push(name.as_str(), &String::from_utf8_lossy(value.as_bytes()));
    }
    serving::deliver(simulator, request, move |Response { status, body, .. }| {
        let body = &body[..body.len().min(fetch.max_reply_bytes)];
        answer.give(Some(Fetched::new(status, body)));
    });
}

fn read(given: Arguments) -> Result<Fetch, Stop> {
    let (text, body) = (given.text(0), given.text(2));
    if text.len() > MAX_URL_BYTES || body.len() > MAX_BODY_BYTES {
        return mistake(format!(
            "a URL has at most {MAX_URL_BYTES} bytes, and a body {MAX_BODY_BYTES}"
        ));
    }
    // Old scripts put a version and headers after the URL.
    let mut lines = text.trim().lines();
    let first = lines.next().unwrap_or_default();
    let url = Url::parse(first.split_once(" HTTP/").map_or(first, |(url, _)| url));
    let Some(url) = url.ok().filter(is_http) else {
        return mistake("its first argument must be an http or https URL");
    };
    let mut fetch = Fetch {
        url,
        method: Method::GET,
        headers: HeaderMap::new(),
        body: body.into(),
        max_reply_bytes: USUAL_REPLY_BYTES,
        verifies_certificate: true,
    };
    if !body.is_empty() {
        set_header(&mut fetch.headers, CONTENT_TYPE.as_str(), "text/plain;charset=utf-8")?;
    }
    let legacy = lines.take_while(|line| !line.is_empty()).filter_map(|line| line.split_once(':'));
    let mut custom: Vec<_> = legacy.map(|(name, value)| (name.into(), value.into())).collect();
    follow_options(&mut fetch, given.list(1), &mut custom)?;
    if custom.len() > MAX_CUSTOM_HEADERS {
        return mistake(format!("it takes at most {MAX_CUSTOM_HEADERS} custom headers"));
    }
    for (name, value) in custom {
        let name = name.trim().to_ascii_lowercase();
        let is_reserved = RESERVED.split(' ').any(|it| it == name)
            || RESERVED_PREFIXES.iter().any(|prefix| name.replace('_', "-").starts_with(prefix));
        if !is_reserved {
            set_header(&mut fetch.headers, &name, &value)?;
        }
    }
    Ok(fetch)
}

fn follow_options(
    fetch: &mut Fetch,
    mut options: &[Value],
    custom: &mut Vec<(String, String)>,
) -> Result<(), Stop> {
    while let Some(option) = options.split_off_first() {
        let (&Value::Integer(option), Some(value)) = (option, options.first()) else {
            return mistake("each option is an HTTP_ constant and then its value");
        };
        let value = value.to_string();
        let number = value.parse::<i32>().unwrap_or_default();
        match option {
            HTTP_METHOD => match value.to_ascii_uppercase().parse() {
                Ok(method) if method != Method::CONNECT => fetch.method = method,
                _ => return mistake("HTTP_METHOD is not followed by a method"),
            },
            HTTP_MIMETYPE => set_header(&mut fetch.headers, CONTENT_TYPE.as_str(), &value)?,
            HTTP_BODY_MAXLENGTH => {
                fetch.max_reply_bytes =
                    number.clamp(*REPLY_BYTES.start(), *REPLY_BYTES.end()) as usize;
            }
            HTTP_VERIFY_CERT => fetch.verifies_certificate = number != 0,
            HTTP_VERBOSE_THROTTLE => {}
            HTTP_PRAGMA_NO_CACHE if number == 0 => _ = fetch.headers.remove(PRAGMA),
            HTTP_PRAGMA_NO_CACHE => set_header(&mut fetch.headers, PRAGMA.as_str(), "no-cache")?,
            // Any number of names and values may follow the one constant.
            HTTP_CUSTOM_HEADER => {
                while let [name, value, rest @ ..] = options
                    && !matches!(name, Value::Integer(_))
                    && custom.len() <= MAX_CUSTOM_HEADERS
                {
                    custom.push((name.to_string(), value.to_string()));
                    options = rest;
                }
                continue;
            }
            _ => return mistake(format!("there is no option {option}")),
        }
        options = &options[1..];
    }
    Ok(())
}

/// Control characters become spaces, so that no text can start a line of its own.
fn set_header(headers: &mut HeaderMap, name: &str, value: &str) -> Result<(), Stop> {
    if name.len() + value.len() > MAX_HEADER_BYTES {
        return mistake(format!("a header has at most {MAX_HEADER_BYTES} bytes"));
    }
    let value = value.replace(|c: char| c.is_ascii_control(), " ");
    match (name.parse::<HeaderName>(), HeaderValue::from_bytes(value.trim().as_bytes())) {
        (Ok(name), Ok(value)) => _ = headers.insert(name, value),
        _ => return mistake(format!("{name:?} is not a header's name")),
    }
    Ok(())
}
