//! A stand-in for ROBUST on loopback, with its forms of reply and its lack of checks.

mod groups;
mod inventory;
mod people;
mod server;
mod world;

pub use server::Options;

use heartland::protocol::xml::write_element;
use heartland::settings::GridSettings;
use parking_lot::{Mutex, MutexGuard};
use region_format::{AgentId, SessionId};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

const NIL: &str = "00000000-0000-0000-0000-000000000000";

pub type Row = BTreeMap<String, String>;
/// By id.
pub type Table = BTreeMap<String, Row>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mood {
    #[default]
    Well,
    /// Reads each request and never answers.
    Silent,
    /// Closes each connection unread.
    Dead,
}

#[derive(Default)]
pub struct State {
    pub mood: Mood,
    /// It turns dead after so many more calls. The last of them takes effect and gets no answer.
    pub calls_left: Option<usize>,
    /// Each as its path and method: `/grid register`.
    pub calls: Vec<String>,
    /// The paths of the services that this grid does not run.
    pub absent: BTreeSet<&'static str>,
    /// `AllowDelete = false`
    pub forbids_deletion: bool,
    /// Those whom the authorization service turns away.
    pub unwelcome: BTreeSet<AgentId>,
    pub regions: Table,
    pub sessions: Table,
    pub accounts: Table,
    pub grid_users: Table,
    pub tiles: BTreeMap<[u32; 2], Vec<u8>>,
    /// As the XML that was posted.
    pub assets: BTreeMap<String, String>,
    pub folders: Table,
    pub items: Table,
    avatars: Table,
    preferences: Table,
    friends: BTreeMap<(String, String), String>,
    mutes: BTreeMap<[String; 3], Row>,
    messages: Vec<Row>,
    groups: groups::Groups,
}

pub struct Robust {
    state: Arc<Mutex<State>>,
    server: server::Server,
}

impl Robust {
    pub fn start() -> Self {
        Self::with(Options::default())
    }

    pub fn with(options: Options) -> Self {
        let state = Arc::<Mutex<State>>::default();
        Self { server: server::Server::start(options, state.clone()), state }
    }

    /// Of its private port, without a final slash.
    pub fn url(&self) -> &str {
        &self.server.url
    }

    /// In PEM form, if it speaks TLS.
    pub fn certificate(&self) -> &str {
        &self.server.certificate
    }

    pub fn settings(&self) -> GridSettings {
        GridSettings::at(self.url().parse().unwrap())
    }

    /// The lines of `heartland.toml` that join it.
    pub fn toml(&self) -> String {
        format!("[grid]\nprivate_url = {:?}\n", self.url())
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    /// With a new account's folders and outfit.
    pub fn add_account(&self, name: &str) -> AgentId {
        let id = AgentId::random();
        self.add_account_as(id, name);
        id
    }

    pub fn add_account_as(&self, id: AgentId, name: &str) {
        let (first, last) = name.split_once(' ').unwrap();
        let (key, mut state) = (id.to_string(), self.state());
        let account = row([
            ("FirstName", first),
            ("LastName", last),
            ("PrincipalID", &key),
            ("ScopeID", NIL),
            ("Created", "1700000000"),
            ("UserLevel", "0"),
            ("UserFlags", "0"),
            ("UserTitle", ""),
            ("UserCountry", ""),
            ("Email", &format!("{}@example.invalid", first.to_lowercase())),
            ("LocalToGrid", "True"),
            ("ServiceURLs", "HomeURI*;InventoryServerURI*;AssetServerURI*;"),
        ]);
        state.accounts.insert(key, account);
        inventory::furnish(&mut state, id);
    }

    /// What the login service does before it calls a region.
    pub fn log_in(&self, agent: AgentId) -> SessionId {
        let (session, agent, mut state) = (SessionId::random(), agent.to_string(), self.state());
        state.sessions.retain(|_, session| session["UserID"] != agent);
        state.sessions.insert(session.to_string(), row([("UserID", &agent), ("RegionID", NIL)]));
        people::grid_user(&mut state, &agent).insert("Online".into(), "True".into());
        session
    }
}

impl State {
    /// The status and body. A path that nothing serves gets an empty 200.
    fn answer(&mut self, method: &str, path: &str, body: &[u8]) -> (u16, String) {
        let form = Form(form_urlencoded::parse(body).into_owned().collect());
        self.calls.push(format!("{path} {}", form.method()).trim_end().into());
        let inner = match path {
            _ if self.absent.contains(path) => return (200, String::new()),
            _ if method == "GET" => return world::get_asset(self, path),
            "/assets/" | "/get_assets_exist" | "/authorization" => {
                return (200, world::answer_xml(self, std::str::from_utf8(body).unwrap()));
            }
            "/grid" => world::grid(self, &form),
            "/map" => world::map(self, &form),
            "/xinventory" => inventory::answer(self, &form),
            "/groups" => self.groups.answer(&form),
            "/accounts" | "/presence" | "/griduser" | "/avatar" | "/agentprefs" | "/friends"
            | "/mutelist" | "/offlineim" => people::answer(self, path, &form),
            _ => return (200, String::new()),
        };
        (200, format!("<?xml version=\"1.0\"?><ServerResponse>{inner}</ServerResponse>"))
    }
}

struct Form(Vec<(String, String)>);

impl Form {
    fn method(&self) -> &str {
        self.find("METHOD").unwrap_or_default()
    }

    fn find(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    fn get(&self, name: &str) -> &str {
        self.find(name).unwrap_or_else(|| panic!("{} lacks {name}", self.method()))
    }

    fn list(&self, name: &str) -> impl Iterator<Item = &str> {
        let name = format!("{name}[]");
        self.0.iter().filter(move |(key, _)| *key == name).map(|(_, value)| value.as_str())
    }

    /// These fields, which it must have. Their names are parted by spaces.
    fn pick(&self, names: &str) -> Row {
        names.split_whitespace().map(|name| (name.into(), self.get(name).into())).collect()
    }
}

fn row<const N: usize>(fields: [(&str, &str); N]) -> Row {
    fields.into_iter().map(|(name, value)| (name.into(), value.into())).collect()
}

fn field(name: &str, text: &str) -> String {
    let mut xml = String::new();
    write_element(&mut xml, &name.replace(' ', "_x0020_").replace(':', "_x003A_"), text);
    xml
}

fn fields(row: &Row) -> String {
    row.iter().map(|(name, text)| field(name, text)).collect()
}

fn nest(name: &str, inner: &str) -> String {
    format!("<{name} type=\"List\">{inner}</{name}>")
}

fn numbered<'a>(prefix: &str, rows: impl IntoIterator<Item = &'a Row>) -> String {
    rows.into_iter().enumerate().map(|(n, it)| nest(&format!("{prefix}{n}"), &fields(it))).collect()
}

fn one_or_null(found: Option<&Row>) -> String {
    found.map_or(field("result", "null"), |it| nest("result", &fields(it)))
}

fn many_or_null<'a>(prefix: &str, rows: impl IntoIterator<Item = &'a Row>) -> String {
    Some(numbered(prefix, rows)).filter(|xml| !xml.is_empty()).unwrap_or(one_or_null(None))
}

fn outcome(name: &str, is_done: bool) -> String {
    let words = if name == "RESULT" { ["False", "True"] } else { ["Failure", "Success"] };
    field(name, words[usize::from(is_done)])
}
