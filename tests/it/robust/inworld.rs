//! Regions on a virtual clock, with one or two of their services on the grid.

use super::Joined;
use super::double::Mood;
use crate::attachments::{shift, stored_offset, wear_new};
use crate::harness::{World, llsd_of, post};
use glam::Vec3;
use heartland::host::publisher::Publication;
use heartland::protocol::messages::LogoutReply;
use heartland::services::Services;
use heartland::services::robust::PATIENCE;
use heartland::settings::Service;
use std::time::Duration;

fn world_with(change: impl FnOnce(&mut Services)) -> World {
    let world = World::default();
    let mut services = world.services().clone();
    change(&mut services);
    world.crash_into(services)
}

#[test]
fn one_whom_the_authorization_service_turns_away_is_told_why() {
    let Joined { robust, folder, .. } = &Joined::start();
    let mut settings = robust.settings();
    let url = format!("{}/authorization", robust.url());
    settings.services.insert(Service::Authorization, url.parse().unwrap());
    let judge = super::open(&settings, folder, PATIENCE).authorization;
    let mut world = world_with(|services| services.authorization = judge);
    let two = world.services().accounts.by_name(&"Test Two".parse().unwrap()).unwrap().unwrap();
    robust.state().unwelcome.insert(two.id);
    world.enter("Test One", 100.0, 100.0);
    let reply = format!("{:?}", world.try_login("Test Two", "last"));
    assert!(reply.contains("Members only."), "{reply}");
}

#[test]
fn an_edit_that_the_grid_missed_is_saved_after_its_wearer_has_left() {
    let grid = Joined::with_patience(Duration::from_secs(2));
    let mut world = world_with(|services| services.assets = grid.services.assets.clone());
    let [one, two] = ["Test One", "Test Two"].map(|name| world.enter(name, 100.0, 100.0));
    let item = wear_new(&mut world, one, 2);
    world.run(1.0);
    grid.robust.state().mood = Mood::Dead;
    shift(&mut world, one, item, Vec3::Y);
    world[one].log_out();
    world.until("the logout", |world| world[one].last::<LogoutReply>().is_some());
    world.run(1.0);
    let stays = world[two].agent;
    assert!(world.region().scene.presences.avatar(stays).is_some());
    assert_ne!(stored_offset(&world, one, item), Vec3::Y);

    grid.robust.state().mood = Mood::Well;
    super::eventually(|| stored_offset(&world, one, item) == Vec3::Y);
}

#[test]
fn the_map_and_rating_follow_a_change_and_viewers_get_the_grids_features() {
    let Joined { robust, services: remote, .. } = &Joined::start();
    let mut world = world_with(|services| services.grid = remote.grid.clone());
    let one = world.enter("Test One", 100.0, 100.0);
    let (mut publication, start) = (Publication::default(), world.now);
    let mut refresh = |world: &World, minutes: u64| {
        robust.state().calls.clear();
        publication.refresh(start + Duration::from_mins(minutes), world.simulator(0), &|| false);
        robust.state().calls.clone()
    };
    assert_eq!(refresh(&world, 0), ["/map add", "/grid register"]);
    assert_eq!(refresh(&world, 10), [""; 0]);

    let mut settings = region_format::RegionSettings::clone(world.region().scene.settings());
    (settings.water_height, settings.maturity) = (60.0, 2);
    world.region().scene.set_settings(settings);
    world.run(0.2);
    assert_eq!(refresh(&world, 20), ["/map add", "/grid register"]);
    assert_eq!(robust.state().regions.values().next().unwrap()["access"], "42");

    let url = world.capability(one, "SimulatorFeatures").unwrap();
    let features = llsd_of(&world.http(post(&url, "")));
    assert_eq!(features["OpenSimExtras"]["GridName"], "Double".into());
}
