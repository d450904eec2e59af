//! Sky, water and day cycle, for the region and for each parcel.

mod day;
mod stored;

pub use day::{Day, Track, rotation};
pub use stored::{DEFAULT, Environment};

use super::estate::{managers_only, send_region_info_to_all};
use crate::net::http::Response;
use crate::protocol::llsd::{Llsd, llsd_map};
use crate::scene::{GroupPowers, Scene};
use crate::services::{Refusal, Services};
use crate::viewer::caps::{Answer, Call, Capability, llsd_response};
use crate::viewer::{Handled, Region};
use crossbeam::channel::{Sender, bounded};
use region_format::{AgentId, AssetId, AssetType, EstateFlags, Parcel, RegionSettings};
use stored::read_document;

/// A day of the largest size that is stored, as XML.
const BODY_LIMIT: usize = 2 << 20;
/// Stands for the region among parcels' ids, and for no version.
const NONE: i32 = -1;

pub const EXT_ENVIRONMENT: Capability =
    Capability { body_limit: BODY_LIMIT, ..Capability::new("ExtEnvironment", serve) };

/// A viewer fetches the environment of the parcel that it is on whenever this changes.
pub fn parcel_version(scene: &Scene, parcel: &Parcel) -> i32 {
    Environment::read(text_in_force(scene, parcel)).map_or(NONE, |own| own.version)
}

pub fn parcels_may_override(scene: &Scene) -> bool {
    scene.estate().flags.contains(EstateFlags::PARCELS_SET_ENVIRONMENT)
}

pub fn text_in_force<'a>(scene: &Scene, parcel: &'a Parcel) -> &'a str {
    if parcels_may_override(scene) { &parcel.environment } else { "" }
}

/// The stored texts that bear on a request.
#[derive(Clone, PartialEq)]
struct Texts {
    region: String,
    /// `None` when the request is about the region.
    parcel: Option<String>,
}

impl Texts {
    fn of(scene: &Scene, parcel: Option<i32>) -> Self {
        let text = |id| scene.land().parcel(id).map_or("", |it| text_in_force(scene, it)).into();
        Self { region: scene.settings().environment.clone(), parcel: parcel.map(text) }
    }

    fn own(&mut self) -> &mut String {
        self.parcel.as_mut().unwrap_or(&mut self.region)
    }
}

/// A viewer shows the message of a refusal only if it comes with status 200.
fn serve(call: &Call) -> Answer {
    let outcome = match call.request.method.as_str() {
        "GET" => fetch(call),
        "PUT" | "DELETE" => change(call),
        _ => return Err(Response::new(405).header("Allow", "GET, PUT, DELETE")),
    };
    Ok(llsd_response(&match outcome {
        Ok(environment) => llsd_map! { "success" => true, "environment" => environment },
        Err(Refusal(message)) => llsd_map! { "success" => false, "message" => message },
    }))
}

fn number_in_query(call: &Call, name: &str) -> Result<Option<i32>, Refusal> {
    let mut pairs = call.request.query.split('&').filter_map(|pair| pair.split_once('='));
    let Some((_, text)) = pairs.find(|(key, _)| *key == name) else { return Ok(None) };
    let number = text.parse().map_err(|_| Refusal(format!("{name} must be a whole number.")))?;
    Ok((number != NONE).then_some(number))
}

fn fetch(call: &Call) -> Result<Llsd, Refusal> {
    let parcel = number_in_query(call, "parcelid")?;
    let agent = call.session.agent;
    let texts = call.session.region.mailbox.ask(move |region| {
        let texts = Texts::of(&region.scene, parcel);
        let own = region.viewers.get(agent).and_then(|viewer| viewer.environment.clone());
        Texts { region: own.unwrap_or(texts.region), ..texts }
    })?;
    Ok(describe(call, parcel, &texts))
}

fn describe(call: &Call, parcel: Option<i32>, texts: &Texts) -> Llsd {
    let of_region = Environment::read(&texts.region);
    let altitudes = of_region.as_ref().unwrap_or(&DEFAULT).altitudes;
    let own = texts.parcel.as_deref().map_or(of_region, Environment::read);
    let is_default = own.is_none();
    let body = match own {
        Some(own) => own.to_llsd(),
        None if parcel.is_some() => llsd_map! { "env_version" => NONE },
        None => DEFAULT.to_llsd(),
    };
    let whose = llsd_map! {
        "region_id" => call.session.region.info.id, "parcel_id" => parcel.unwrap_or(NONE),
        "is_default" => is_default, "track_altitudes" => Llsd::from_iter(altitudes),
    };
    Llsd::Map(body.as_map().clone().into_iter().chain(whose.as_map().clone()).collect())
}

/// The region lends its texts, which are edited here on the worker and then given back.
fn change(call: &Call) -> Result<Llsd, Refusal> {
    let (agent, mailbox) = (call.session.agent, &call.session.region.mailbox);
    let parcel = number_in_query(call, "parcelid")?;
    let track = number_in_query(call, "trackno")?.map(Track::new).transpose()?;
    let lend = move |region: &Region| {
        check_right(&region.scene, agent, parcel).map(|()| Texts::of(&region.scene, parcel))
    };
    let before = mailbox.ask(move |region| lend(region))??;

    let mut after = before.clone();
    let start = Environment::read(after.own()).or_else(|| Environment::read(&before.region));
    let mut environment = start.unwrap_or_else(|| Environment::clone(&DEFAULT));
    environment.version = environment.version.saturating_add(1);
    *after.own() = match (call.request.method.as_str(), track) {
        ("PUT", _) => update(call, &mut environment, track).and_then(|()| environment.to_text())?,
        (_, Some(track)) => environment.reset(track).and_then(|()| environment.to_text())?,
        (_, None) => String::new(),
    };

    let (text, (storing, stored)) = (after.own().clone(), bounded(0));
    mailbox.ask(move |region| {
        if lend(region)? != before {
            return Err(Refusal("Someone else has just changed this environment.".into()));
        }
        store(region, parcel, text, storing)
    })??;
    // The change holds either way, and a failing disk must not keep this worker.
    let _ = stored.recv_timeout(std::time::Duration::from_secs(5));
    Ok(describe(call, parcel, &after))
}

fn check_right(scene: &Scene, agent: AgentId, parcel: Option<i32>) -> Handled {
    let Some(id) = parcel else {
        return if scene.manages_estate(agent) { Ok(()) } else { Err(managers_only()) };
    };
    let refusal = match scene.land().parcel(id) {
        None => "There is no such parcel.",
        Some(_) if !parcels_may_override(scene) => {
            "This estate does not let parcels have an environment of their own."
        }
        Some(parcel)
            if scene.land_powers(agent, parcel).contains(GroupPowers::LAND_ALLOW_ENVIRONMENT) =>
        {
            return Ok(());
        }
        Some(_) => "You may not change this parcel's environment.",
    };
    Err(Refusal(refusal.into()))
}

fn update(call: &Call, environment: &mut Environment, track: Option<Track>) -> Handled {
    let body = call.llsd().map_err(|it| Refusal(String::from_utf8_lossy(&it.body).into()))?;
    let asked = &body["environment"];
    if asked.as_map().is_empty() {
        return Err(Refusal("The request holds no environment.".into()));
    }
    environment.take_numbers(asked)?;
    let mut day = match (&asked["day_cycle"], &asked["day_asset"]) {
        (Llsd::Undef, Llsd::Undef) => return Ok(()),
        (Llsd::Undef, id) => fetch_day(&call.simulator.services, id.as_uuid().into())?,
        (inline, _) => Day::read(inline),
    };
    if let Llsd::String(name) = &asked["day_name"] {
        day.name.clone_from(name);
    }
    environment.take_day(day, track)
}

pub fn fetch_day(services: &Services, id: AssetId) -> Result<Day, Refusal> {
    let asset = services.assets.get(id)?.filter(|asset| asset.kind == AssetType::SETTINGS);
    let asset = asset.ok_or_else(|| Refusal("Those settings were not found.".into()))?;
    Ok(Day::read(&read_document(&asset.data).map_err(|error| Refusal(error.to_string()))?))
}

/// Nothing is sent on `storing`: it is dropped when the change may be confirmed.
fn store(
    region: &mut Region,
    parcel: Option<i32>,
    environment: String,
    storing: Sender<()>,
) -> Handled {
    if let Some(id) = parcel {
        region.check_room_to_wait()?;
        if let Some(parcel) = region.scene.land().parcel(id) {
            region.scene.set_parcel(Parcel { environment, ..parcel.clone() });
        }
        region.when_durable(move |_| drop(storing));
        return Ok(());
    }
    let settings = RegionSettings { environment, ..region.scene.settings().clone() };
    region.save_settings(settings, move |region| {
        drop(storing);
        send_region_info_to_all(region);
    })
}
