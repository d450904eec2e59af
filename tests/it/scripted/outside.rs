//! HTTP out and in, and e-mail. Requests go only to a mock on loopback.

use super::*;
use crate::harness::Plan;
use heartland::host::status::RegionState;
use heartland::net::Network;
use heartland::net::http::{Handler, Request, Responder, Response};
use heartland::settings::{Destination, Settings};
use heartland::viewer::scripting::library::outside::destinations::Destinations;
use parking_lot::Mutex;
use std::net::SocketAddr;

/// Redirects to where its query says, and otherwise echoes.
#[derive(Default)]
struct Site(Mutex<Vec<Request>>);

impl Handler for Site {
    fn handle(&self, request: Request, responder: Responder) {
        let response = match request.path.as_str() {
            "/see" => Response::new(303).header("Location", &request.query),
            "/moved" => Response::new(307).header("Location", &request.query),
            "/loop" => Response::new(302).header("Location", "loop"),
            "/long" => Response::text(200, "a".repeat(20_000)),
            _ => Response::new(201).body([request.method.as_bytes(), &request.body].concat()),
        };
        self.0.lock().push(request);
        responder.respond(response);
    }
}

fn mock(network: &Network) -> (Arc<Site>, SocketAddr) {
    let site = Arc::<Site>::default();
    (site.clone(), network.listen_http(([127, 0, 0, 1], 0).into(), site).unwrap())
}

fn destinations(texts: &[&str]) -> Vec<Destination> {
    texts.iter().map(|text| text.to_string().try_into().unwrap()).collect()
}

fn start_allowing(address: SocketAddr) -> (World, Guest) {
    let mut plan = Plan::default();
    plan.settings.script_http_allow = destinations(&[&address.to_string()]);
    let mut world = plan.start();
    let one = world.enter("Test One", 100.0, 100.0);
    (world, one)
}

fn asking(statements: &str) -> String {
    format!(
        r#"key asked; default {{ state_entry() {{ {statements} }}
        http_response(key id, integer status, list data, string body) {{
            if (llStringLength(body) > 60) body = (string)llStringLength(body);
            llOwnerSay((string)status + " " + body);
        }} }}"#
    )
}

fn ask(world: &mut World, guest: Guest, arguments: &str) -> Vec<String> {
    build(world, guest, &[&asking(&format!("llHTTPRequest({arguments});"))]);
    heard(world, guest)
}

const REFUSED: &str = "499 this server does not let scripts call that address";

#[test]
fn only_public_addresses_are_permitted_unless_the_settings_say_otherwise() {
    let permitted = |settings: &Settings, all: &'static str| {
        let rule = Destinations::new(settings, ["8.8.4.4".parse().unwrap()]);
        Vec::from_iter(all.split_whitespace().filter(|it| rule.permit(it.parse().unwrap())))
    };
    let private = "127.0.0.1:80 127.9.9.9:80 0.0.0.0:80 10.1.2.3:80 172.16.0.1:80 172.31.255.255:80 \
        192.168.1.1:80 169.254.0.1:80 100.64.0.1:80 224.0.0.1:80 255.255.255.255:80 [::1]:80 [::]:80 \
        [::ffff:10.0.0.1]:80 [::10.0.0.1]:80 [fe80::1]:80 [fd00::1]:80 [ff02::1]:80 \
        [64:ff9b::a00:1]:80 [2002:a00:1::]:80 [2001::1]:80 8.8.4.4:8003";
    let public = "1.1.1.1:80 172.32.0.1:9000 8.8.4.4:443 [::ffff:1.1.1.1]:80 [2600::1]:80";
    let mut settings = Settings::default();
    assert_eq!(permitted(&settings, private), [""; 0]);
    assert_eq!(permitted(&settings, public).len(), 5);

    settings.script_http_allow = destinations(&["10.0.0.0/8", "127.0.0.1:81", "1.1.1.1"]);
    settings.script_http_deny = destinations(&["0.0.0.0/0"]);
    assert_eq!(permitted(&settings, private), ["10.1.2.3:80", "[::ffff:10.0.0.1]:80"]);
    assert_eq!(permitted(&settings, public), ["1.1.1.1:80", "[::ffff:1.1.1.1]:80", "[2600::1]:80"]);
    assert!(Destination::try_from("example.org".to_owned()).unwrap_err().contains("such as"));
}

#[test]
fn loopback_is_refused_by_number_by_name_and_after_a_redirect() {
    let network = Network::start().unwrap();
    let ((open, address), (closed, other)) = (mock(&network), mock(&network));
    let (mut world, one) = start_allowing(address);
    let port = other.port();
    for url in [
        format!("http://{other}/"),
        format!("http://localhost:{port}/"),
        format!("http://2130706433:{port}/"),
        format!("http://[::ffff:127.0.0.1]:{port}/"),
        format!("http://{address}/moved?http://localhost:{port}/"),
    ] {
        assert_eq!(ask(&mut world, one, &format!(r#""{url}", [], """#)), [REFUSED], "{url}");
    }
    assert_eq!((open.0.lock().len(), closed.0.lock().len()), (1, 0));
}

#[test]
fn a_request_carries_its_options_and_who_made_it() {
    let network = Network::start().unwrap();
    let (site, address) = mock(&network);
    let (mut world, one) = start_allowing(address);
    let options = r#"HTTP_METHOD, "post", HTTP_MIMETYPE, "a/b", HTTP_CUSTOM_HEADER, "X-A", "1\nX-B: 2",
        "X-SecondLife-Owner-Name", "Another", HTTP_CUSTOM_HEADER, "Host", "a", HTTP_PRAGMA_NO_CACHE, 1"#;
    let arguments = format!(r#""http://me:a%20b@{address}/a b?c=d#e", [{options}], "é""#);
    assert_eq!(ask(&mut world, one, &arguments), ["201 POSTé"]);
    let request = site.0.lock().pop().unwrap();
    assert_eq!((request.path.as_str(), request.query.as_str()), ("/a%20b", "c=d"));
    for (name, value) in [
        ("Content-Type", "a/b"),
        ("X-A", "1 X-B: 2"),
        ("Pragma", "no-cache"),
        ("Host", &address.to_string()),
        ("Authorization", "Basic bWU6YSBi"),
        ("X-SecondLife-Shard", "OpenSim"),
        ("X-SecondLife-Owner-Name", "Test One"),
        ("X-SecondLife-Object-Name", "Box"),
        ("X-SecondLife-Region", "Alpha (256000, 256000)"),
        ("X-SecondLife-Local-Position", "(102.000000, 100.000000, 21.500000)"),
    ] {
        assert_eq!(Vec::from_iter(request.headers.all(name)), [value]);
    }

    for (path, options, answer) in [
        ("moved?/", r#"HTTP_METHOD, "PUT""#, "201 PUTx"),
        ("see?/", r#"HTTP_METHOD, "PUT""#, "201 GET"),
        ("", r#"HTTP_METHOD, "DELETE""#, "201 DELETE"),
        ("loop", "", "499 there are more than 10 redirects"),
        ("see?file:///a", "", "499 a redirect leads away from HTTP"),
        ("long", "", "200 2048"),
        ("long", "HTTP_BODY_MAXLENGTH, 1000000", "200 16384"),
        ("", "99, 1", "there is no option 99"),
        ("", "HTTP_METHOD", "and then its value"),
    ] {
        let heard =
            ask(&mut world, one, &format!(r#""http://{address}/{path}", [{options}], "x""#));
        assert!(heard.len() == 1 && heard[0].ends_with(answer), "{path} {heard:?}");
    }
}

#[test]
fn a_flood_of_requests_is_slowed_and_its_owner_told() {
    let network = Network::start().unwrap();
    let (site, address) = mock(&network);
    let (mut world, one) = start_allowing(address);
    let flood = doing(&format!(r#"while (TRUE) llHTTPRequest("http://{address}/", [], "");"#));
    build(&mut world, one, &[&flood]);
    world.run(8.0);
    assert!((30..=36).contains(&site.0.lock().len()), "{}", site.0.lock().len());
    assert!(heard(&mut world, one)[0].contains("too much HTTP"));
}

/// Puts its URL in its description, and answers with what it was asked.
const SERVER: &str = r#"default {
    state_entry() { llRequestURL(); }
    changed(integer what) { if (what & CHANGED_REGION_START) llResetScript(); }
    http_request(key id, string method, string body) {
        if (method == URL_REQUEST_GRANTED) { llSetObjectDesc(body); return; }
        if (body == "hush") return;
        if (body == "release") llReleaseURL(llGetObjectDesc());
        llSetContentType(id, (integer)body);
        llHTTPResponse(id, 202, llList2CSV([method, body, llGetHTTPHeader(id, "x-path-info"),
            llGetHTTPHeader(id, "x-query-string"), llGetHTTPHeader(id, "x-remote-ip")]));
        if (body == "reset") llResetScript();
    }
}"#;

#[test]
fn a_script_answers_at_its_url_until_that_is_released_or_it_is_reset() {
    let (mut world, one) = start();
    let server = build(&mut world, one, &[SERVER]);
    let url = prim(&mut world, server).description;
    let answer = world.post_to(&format!("{url}a/b?c=d"), "5");
    assert_eq!((answer.status, &*answer.body), (202, &b"POST, 5, /a/b, c=d, 127.0.0.1"[..]));
    assert_eq!(answer.headers.get("Content-Type"), Some("application/json"));
    let as_html = world.post_to(&url, "1");
    assert_eq!(as_html.headers.get("Content-Type"), Some("text/plain; charset=utf-8"));
    let mut from_viewer = Request { body: "1".into(), ..Request::new("POST", &url) };
    from_viewer.headers.push("User-Agent", "SecondLife/7");
    let as_html = world.http(from_viewer);
    assert_eq!(as_html.headers.get("Content-Type"), Some("text/html; charset=utf-8"));

    let from_script = ask(&mut world, one, &format!(r#""{url}", [HTTP_METHOD, "PUT"], "a""#));
    assert_eq!(from_script, ["202 PUT, a, /, , 127.0.0.1"]);
    assert_eq!(world.post_to(&url, "hush").status, 504);
    assert_eq!(["reset", ""].map(|body| world.post_to(&url, body).status), [202, 404]);
    world.run(0.5);
    let url = prim(&mut world, server).description;
    assert_eq!(["release", ""].map(|body| world.post_to(&url, body).status), [202, 404]);
}

#[test]
fn requests_past_what_a_script_can_queue_are_refused_at_once() {
    let (mut world, one) = start();
    let server = build(&mut world, one, &[SERVER]);
    let url = prim(&mut world, server).description;
    let hush = || Request { body: "hush".into(), ..Request::new("POST", &url) };
    let answers = Vec::from_iter((0..100).map(|_| world.begin_http(hush())));
    let statuses = Vec::from_iter(answers.iter().filter_map(|it| Some(it.try_recv().ok()?.status)));
    assert!((36..=37).contains(&statuses.len()) && statuses.iter().all(|it| *it == 503));
}

#[test]
fn a_url_outlasts_its_regions_sleep_and_is_renewed_unbidden_after_a_restart() {
    let mut world = World::default();
    let owner = world.region().scene.estate_owner();
    let server = Object::new(boxed(&world, owner, &[SERVER]));
    let server = put(&mut world, server);
    let url = prim(&mut world, server).description;
    world.tick_length = std::time::Duration::from_millis(250);
    let is_asleep = |world: &World| world.control(0).status.load().state == RegionState::Asleep;
    for _ in 0..2 {
        world.until("sleep", is_asleep);
        assert_eq!(world.post_to(&url, "a").status, 202);
    }

    let mut world = world.restart();
    world.run(1.0);
    assert!(world.awake(0).is_some());
    let renewed = prim(&mut world, server).description;
    assert_eq!([url, renewed].map(|url| world.post_to(&url, "a").status), [404, 202]);
}

#[test]
fn mail_waits_for_its_prim_and_is_read_by_subject() {
    let (mut world, one) = start();
    let reader = r#"default {
        touch_start(integer n) { llGetNextEmail("", "two"); llGetNextEmail("", ""); llGetNextEmail("", ""); }
        email(string time, string from, string subject, string text, integer left) {
            llOwnerSay(llList2CSV([llGetSubString(from, 36, -1), subject, text, left]));
        }
    }"#;
    let reader = build(&mut world, one, &[reader]);
    let send = |to: &str, subject: &str| doing(&format!(r#"llEmail("{to}", "{subject}", "hi");"#));
    build(&mut world, one, &[&send(&format!("{reader}@lsl.secondlife.com"), "one")]);
    build(&mut world, one, &[&send(&format!("{reader}@LSL.opensim.local"), "Two")]);
    build(&mut world, one, &[&send("a@example.invalid", "three")]);
    assert!(heard(&mut world, one)[0].contains("mail goes only to prims"));
    let text =
        "Object-Name: Box\nRegion: Alpha (256000, 256000)\nLocal-Position: (102, 100, 21)\n\nhi";
    let told = [("Two", 1), ("one", 0)]
        .map(|(it, left)| format!("@lsl.opensim.local, {it}, {text}, {left}"));
    assert_eq!(touch(&mut world, one, reader), told);
}

#[test]
fn a_message_reaches_a_prim_and_the_attachments_that_it_is_for() {
    let (mut world, one) = start();
    let ear =
        "default { dataserver(key from, string text) { llOwnerSay(llKey2Name(from) + text); } }";
    let standing = build(&mut world, one, &[ear]);
    let worn = build(&mut world, one, &[ear]);
    let object_local_id = prim(&mut world, worn).local_id;
    let (agent_id, session_id) = (world[one].agent, world[one].session);
    let agent_data = object_attach::AgentData { agent_id, session_id, attachment_point: 2 };
    let object_data = vec![object_attach::ObjectData { object_local_id, ..Default::default() }];
    send(&mut world, one, &ObjectAttach { agent_data, object_data });
    world.run(2.0);
    let sender = doing(&format!(
        r#"osMessageObject("{standing}", "1"); key me = llGetOwner();
        osMessageAttachments(me, "2", [ATTACH_HEAD], 0); osMessageAttachments(me, "3", [ATTACH_CHEST], 0);
        osMessageAttachments(me, "4", [ATTACH_CHEST], OS_ATTACH_MSG_INVERT_POINTS);"#
    ));
    build(&mut world, one, &[&sender]);
    assert_eq!(heard(&mut world, one), ["Box1", "Box2", "Box4"]);
}
