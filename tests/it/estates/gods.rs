//! Who may be a god, and what that lets them do.

use super::*;
use crate::harness::PASSWORD;
use heartland::services::Password;

fn level_after(world: &mut World, guest: Guest, godlike: bool) -> Result<u8, String> {
    let mut request =
        RequestGodlikePowers { agent_data: world[guest].agent_data(), ..Default::default() };
    request.request_block.godlike = godlike;
    match alerts_after(world, guest, &request) {
        refusal if !refusal.is_empty() => Err(refusal),
        _ => Ok(world[guest].last::<GrantGodlikePowers>().unwrap().grant_data.god_level),
    }
}

fn kick(world: &mut World, god: Guest, target: Guest) -> String {
    let user_info = god_kick_user::UserInfo {
        god_id: world[god].agent,
        god_session_id: world[god].session,
        agent_id: world[target].agent,
        kick_flags: 0,
        reason: "Enough".into(),
    };
    alerts_after(world, god, &GodKickUser { user_info })
}

#[test]
fn powers_go_by_level_and_must_be_taken_up_before_they_are_used() {
    let mut world = World::default();
    let (name, password) = (["Grid God".parse().unwrap()], Password::new(PASSWORD).unwrap());
    world.services().accounts.create_at_level(&name, &password, 250).unwrap();
    let (one, two) = owner_and_guest(&mut world);
    let god = world.enter("Grid God", 40.0, 20.0);
    assert!(level_after(&mut world, two, true).is_err());
    assert!(kick(&mut world, one, two).contains("powers"));
    assert!(ask(&mut world, god, "setregiondebug", &["Y", "N", "N"]).contains("managers"));

    assert_eq!(level_after(&mut world, one, true), Ok(220));
    assert_eq!(level_after(&mut world, god, true), Ok(250));
    assert_eq!(ask(&mut world, god, "setregiondebug", &["Y", "N", "N"]), "");
    assert!(kick(&mut world, one, god).contains("outrank"));
    assert_eq!(kick(&mut world, one, two), "");
    assert_eq!(kicked(&world, two), "Enough");
    assert_eq!(level_after(&mut world, god, false), Ok(0));
    assert!(kick(&mut world, god, one).contains("powers"));
}

#[test]
fn the_god_tools_set_the_flags_that_a_region_has_and_refuse_a_new_name() {
    let mut world = World::default();
    let (one, two) = owner_and_guest(&mut world);
    let mut request =
        GodUpdateRegionInfo { agent_data: world[one].agent_data(), ..Default::default() };
    (request.region_info.estate_id, request.region_info.region_flags) = (101, 1);
    assert!(alerts_after(&mut world, one, &request).contains("powers"));
    level_after(&mut world, one, true).unwrap();
    assert!(alerts_after(&mut world, one, &request).contains("rename"));
    assert!(!world.region().scene.settings().allow_damage);
    request.region_info.sim_name = "Alpha".into();
    assert_eq!(alerts_after(&mut world, one, &request), "");
    assert!(
        world.region().scene.settings().allow_damage && kicked(&world, two).contains("private")
    );
}
