//! A grid that is slow, down, or wants a password and TLS.

use super::Joined;
use super::double::{Mood, Options, Robust};
use super::goods::{note, root, thing};
use heartland::services::robust::PATIENCE;
use heartland::services::*;
use heartland::settings::{GridSettings, Secret};
use std::time::Duration;

#[track_caller]
fn assert_unavailable<T: std::fmt::Debug>(outcome: ServiceResult<T>, cause: &str) {
    let error = outcome.unwrap_err();
    assert!(matches!(error, ServiceError::Unavailable(_)), "{error:?}");
    let Refusal(told) = error.into();
    assert!(told.contains(cause) && !told.contains("127.0.0.1"), "{told}");
}

fn once_it_is_back<T>(grid: &Joined, call: impl Fn() -> ServiceResult<T>) -> ServiceResult<T> {
    let mut state = grid.robust.state();
    (state.mood, state.calls_left) = (Mood::Well, None);
    drop(state);
    let tries =
        (0..1000).map(|_| call()).inspect(|_| std::thread::sleep(Duration::from_millis(10)));
    { tries }.find(|it| !matches!(it, Err(ServiceError::Unavailable(_)))).expect("it stays down")
}

#[test]
fn after_a_time_out_calls_fail_at_once_and_what_is_known_still_serves() {
    let grid = Joined::with_patience(Duration::from_secs(2));
    let (services, note, session) = (&grid.services, note(10), grid.robust.log_in(grid.ann));
    services.assets.store(&note).unwrap();
    let known = services.presence.by_session(session).unwrap();
    grid.robust.state().calls.clear();
    grid.robust.state().mood = Mood::Silent;

    assert_unavailable(services.inventory.skeleton(grid.ann), "inventory service is not answering");
    assert_unavailable(services.friends.of(grid.ann), "took too long");
    assert_unavailable(services.assets.store(&super::goods::note(10)), "asset service");
    assert_unavailable(
        services.presence.by_session(region_format::SessionId::random()),
        "presence",
    );
    assert_eq!(services.presence.by_session(session).unwrap(), known);
    assert_eq!(grid.robust.state().calls, ["/xinventory"]);
    assert_eq!(services.assets.get(note.id).unwrap(), Some(note));
    assert!(services.assets.get(defaults::BLANK.asset).unwrap().is_some());

    assert_eq!(once_it_is_back(&grid, || services.friends.of(grid.ann)).unwrap(), []);
    assert!(!services.inventory.skeleton(grid.ann).unwrap().is_empty());
}

/// A handover takes the first item for a sign that all are there, and else tries again.
#[test]
fn additions_cut_short_at_any_call_are_completed_by_a_second_try() {
    let grid = Joined::with_patience(Duration::from_secs(2));
    let (inventory, root) = (&grid.services.inventory, root(&grid.services, grid.ann));
    for calls in 1.. {
        let folder = Folder::new(root, "Crate");
        let items = [(); 3].map(|()| thing(grid.ann, folder.id));
        let changes = [Change::AddFolder(folder.clone())].into_iter();
        let changes: Vec<_> = changes.chain(items.clone().map(Change::AddItem)).collect();
        grid.robust.state().calls_left = Some(calls);
        let Err(error) = inventory.change(grid.ann, changes.clone()) else {
            assert!(calls > 4);
            break;
        };
        assert!(matches!(error, ServiceError::Unavailable(_)), "{error:?}");
        if once_it_is_back(&grid, || inventory.item(grid.ann, items[0].id)).unwrap().is_none() {
            inventory.change(grid.ann, changes).unwrap();
        }
        assert_eq!(inventory.contents(grid.ann, folder.id).unwrap().unwrap().items.len(), 3);
    }
}

/// Were it reported as there, the rez would be undone, and a late deletion would then lose it.
#[test]
fn an_item_whose_removal_got_no_answer_is_not_reported_as_there() {
    let grid = Joined::with_patience(Duration::from_secs(2));
    let (inventory, oar) =
        (&grid.services.inventory, thing(grid.ann, root(&grid.services, grid.ann)));
    inventory.add_item(&oar).unwrap();
    let row = grid.robust.state().items[&oar.id.to_string()].clone();
    grid.robust.state().calls_left = Some(2);
    assert_unavailable(inventory.change(grid.ann, vec![Change::RemoveItem(oar.id)]), "inventory");
    // As if the deletion were still in the grid's queue.
    assert!(grid.robust.state().items.insert(oar.id.to_string(), row).is_none());
    assert_eq!(once_it_is_back(&grid, || inventory.item(grid.ann, oar.id)).unwrap(), None);
    assert!(!grid.robust.state().items.contains_key(&oar.id.to_string()));
}

#[test]
fn a_password_and_a_certificate_are_used_and_their_lack_is_named() {
    let robust = Robust::with(Options { basic: Some("region:sesame"), tls: true });
    let (ann, folder) = (robust.add_account("Ann Test"), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("grid.pem"), robust.certificate()).unwrap();
    let call = |password: &str, certificate: Option<&str>| {
        let (user, password) = (Some("region".into()), Some(Secret(password.into())));
        let certificate_file = certificate.map(Into::into);
        let settings = GridSettings { user, password, certificate_file, ..robust.settings() };
        super::open(&settings, &folder, PATIENCE).accounts.by_id(ann).map_err(|it| it.to_string())
    };
    assert!(call("sesame", Some("grid.pem")).unwrap().is_some());
    assert!(call("barley", Some("grid.pem")).unwrap_err().contains("user and password"));
    assert!(call("sesame", None).unwrap_err().to_lowercase().contains("certificate"));
}

#[test]
fn a_logout_that_the_grid_missed_is_reported_when_it_is_back() {
    let Joined { robust, services, ann, .. } = &Joined::with_patience(Duration::from_secs(2));
    let (session, region) = (robust.log_in(*ann), region_format::RegionId::random());
    robust.state().mood = Mood::Dead;
    let place = Place { region, position: glam::Vec3::ONE, look_at: glam::Vec3::X };
    services.grid_users.logged_out(*ann, place).unwrap();
    services.presence.logged_out(session).unwrap();
    robust.state().mood = Mood::Well;
    super::eventually(|| robust.state().sessions.is_empty());
    assert_eq!(robust.state().grid_users[&ann.to_string()]["Online"], "False");
}
