//! Parcels, as their owners and their visitors meet them.

mod access;
mod editing;
mod privacy;
mod reading;

use crate::harness::{Guest, World, post};
use heartland::protocol::Message;
use heartland::protocol::llsd::{Llsd, llsd_map};
use heartland::protocol::messages::*;
use heartland::scene::{GroupMembership, GroupPowers, Standing};
use region_format::{GroupId, Parcel};

const CLUB: GroupId = GroupId::from_u128(77);
/// The local id of the plot, and its west, south, east and north.
pub const PLOT: i32 = 2;
const PLOT_SIDES: [f32; 4] = [64.0, 64.0, 96.0, 96.0];

/// Test One runs the estate and has the rest of it. Test Two owns the plot. Test Three is 10 m to
/// the west of the plot, facing it. None of them is on it.
pub fn with_plot() -> (World, [Guest; 3]) {
    let mut world = World::default();
    let places = [("Test One", 40.0), ("Test Two", 50.0), ("Test Three", 80.0)];
    let [one, two, three] = places.map(|(name, y)| world.enter(name, 54.0, y));
    assert_eq!(divide(&mut world, one, PLOT_SIDES), None);
    let owner = world[two].agent;
    change_plot(&mut world, |plot| plot.owner = owner);
    (world, [one, two, three])
}

/// Sends a message, and gives the alert that it brought, if any.
pub fn ask(world: &mut World, guest: Guest, message: &impl Message) -> Option<String> {
    let before = world[guest].all::<AlertMessage>().len();
    world[guest].send(message);
    world.run(0.4);
    world[guest].all::<AlertMessage>().into_iter().nth(before).map(|it| it.alert_data.message)
}

#[track_caller]
fn assert_refused(world: &mut World, guest: Guest, message: &impl Message, cause: &str) {
    let before = world.region().scene.land().clone();
    let alert = ask(world, guest, message).expect("it was not refused");
    assert!(alert.contains(cause), "{alert}");
    assert!(world.region().scene.land().is_same(&before));
}

fn divide(world: &mut World, guest: Guest, [west, south, east, north]: [f32; 4]) -> Option<String> {
    let parcel_data = parcel_divide::ParcelData { west, south, east, north };
    ask(world, guest, &ParcelDivide { agent_data: world[guest].agent_data(), parcel_data })
}

/// Edits the plot through the capability, and gives the status.
fn edit(world: &mut World, guest: Guest, fields: Llsd) -> u16 {
    let mut body = fields.as_map().clone();
    body.extend(llsd_map! { "local_id" => PLOT }.as_map().clone());
    let url = world.capability(guest, "ParcelPropertiesUpdate").unwrap();
    let status = world.http(post(&url, Llsd::Map(body).to_xml())).status;
    world.run(0.4);
    status
}

fn plot(world: &mut World) -> Parcel {
    world.region().scene.land().parcel(PLOT).unwrap().clone()
}

fn change_plot(world: &mut World, change: impl FnOnce(&mut Parcel)) {
    let mut plot = plot(world);
    change(&mut plot);
    world.region().scene.set_parcel(plot);
    world.run(0.4);
}

fn standing(world: &mut World, guest: Guest) -> &mut Standing {
    let agent = world[guest].agent;
    &mut world.region().scene.presences.get_mut(agent).unwrap().standing
}

fn join_club(world: &mut World, guest: Guest, powers: GroupPowers) {
    standing(world, guest).groups = vec![GroupMembership { id: CLUB, powers }];
}

fn put(world: &mut World, guest: Guest, x: f32, y: f32, z: f32) {
    let agent = world[guest].agent;
    world.region().scene.place_avatar(agent, [x, y, z].into()).unwrap();
    world.run(1.0);
}

/// The newest `ParcelProperties` whose sequence id is wanted.
fn told(world: &World, guest: Guest, wanted: impl Fn(i32) -> bool) -> Option<Llsd> {
    let all = world[guest].events_named("ParcelProperties").into_iter();
    let mut data = all.map(|body| body["ParcelData"].as_array()[0].clone());
    data.rfind(|data| wanted(data["SequenceID"].as_i32()))
}
