//! What the services promise about regions and people, whichever back end keeps the promise.

use super::{Joined, assert_refused};
use glam::{DVec3, Vec3};
use heartland::services::*;
use region_format::*;
use uuid::Uuid;

super::on_both!(
    regions_are_found_by_id_name_and_place,
    accounts_are_found_by_id_name_and_part,
    places_and_preferences_are_kept,
    what_is_worn_is_replaced_part_by_part,
    friends_offer_accept_grant_and_part,
    mutes_and_messages_are_kept,
    groups_have_members_roles_and_titles,
    profiles_are_kept,
);

const AWKWARD: &str = "Å & <b>=c+d%20 \"e\"";

pub fn region(name: &str, [x, y]: [u32; 2], metres: u32) -> RegionInfo {
    RegionInfo {
        id: RegionId::random(),
        name: name.into(),
        handle: RegionHandle::from_metres(x * 256, y * 256),
        size: metres.try_into().unwrap(),
        udp: "127.0.0.1:9001".parse().unwrap(),
        server_uri: "http://127.0.0.1:9000/".into(),
    }
}

pub fn regions_are_found_by_id_name_and_place(services: &Services, _: AgentId, _: AgentId) {
    let (grid, wide) = (&services.grid, region("Alpha", [1000, 1000], 512));
    let small = region("Alpha & Omega", [1002, 1000], 256);
    [&wide, &small].into_iter().for_each(|it| grid.register(it.clone()).unwrap());
    assert_refused(grid.register(region("Other", [1001, 1001], 256)), "overlaps");
    assert_refused(grid.register(region("alpha", [1010, 1010], 256)), "name");

    assert_eq!(grid.by_id(small.id).unwrap().as_ref(), Some(&small));
    assert_eq!(grid.by_name(" ALPHA ").unwrap().as_ref(), Some(&wide));
    assert_eq!(grid.by_position(256_511, 256_511).unwrap().as_ref(), Some(&wide));
    assert_eq!(grid.by_position(256_512, 256_256).unwrap(), None);
    assert_eq!(grid.by_position(u32::MAX, 0).unwrap(), None);
    assert_eq!(
        grid.in_area((256_300, 256_300), (u32::MAX, u32::MAX)).unwrap(),
        std::slice::from_ref(&wide)
    );
    assert_eq!(grid.search("lph", 5).unwrap(), [wide.clone(), small.clone()]);
    for gone in [&small, &small] {
        grid.deregister(gone.id).unwrap();
    }
    assert_eq!(grid.by_id(small.id).unwrap(), None);
    assert_eq!(grid.default_region().unwrap().as_ref(), Some(&wide));
    grid.deregister(wide.id).unwrap();
    assert_eq!(grid.by_position(256_511, 256_511).unwrap(), None);
}

pub fn accounts_are_found_by_id_name_and_part(services: &Services, ann: AgentId, bob: AgentId) {
    let accounts = &services.accounts;
    assert_eq!(accounts.by_id(ann).unwrap().unwrap().name.to_string(), "Ann Test");
    assert_eq!(accounts.by_name(&"bob TEST".parse().unwrap()).unwrap().unwrap().id, bob);
    assert_eq!(accounts.by_id(AgentId::random()).unwrap(), None);
    let found = |text, skip| accounts.search(text, skip, 1).unwrap().first().map(|it| it.id);
    assert_eq!([found("test", 0), found("test", 1), found("est BO", 0)], [ann, bob, bob].map(Some));
    assert_eq!(found("nobody", 0), None);
}

pub fn places_and_preferences_are_kept(services: &Services, ann: AgentId, _: AgentId) {
    let place = |x| Place {
        region: RegionId::random(),
        position: Vec3::new(x, 2.5, 30.0),
        look_at: -Vec3::X,
    };
    let (users, [home, last, left]) = (&services.grid_users, [1.0, 300.25, 7.0].map(place));
    assert_eq!(users.get(AgentId::random()).unwrap(), GridUser::default());
    users.set_home(ann, home).unwrap();
    users.set_last(ann, last).unwrap();
    assert_eq!(users.get(ann).unwrap(), GridUser { home: Some(home), last: Some(last) });
    users.logged_out(ann, left).unwrap();
    assert_eq!(users.get(ann).unwrap().last, Some(left));

    assert_eq!(services.preferences.get(AgentId::random()).unwrap(), Preferences::default());
    services.preferences.set(ann, &chosen()).unwrap();
    assert_eq!(services.preferences.get(ann).unwrap(), chosen());
}

pub fn chosen() -> Preferences {
    let (language, everyone_may) = ("fr".into(), PermissionMask::COPY);
    let usual = Preferences::default();
    Preferences {
        maturity: 2,
        hover_height: -0.5,
        language,
        everyone_may,
        language_is_public: false,
        ..usual
    }
}

pub fn look() -> Appearance {
    Appearance { visual_params: (0..253).collect(), height: 1.75, ..Appearance::default() }
}

pub fn what_is_worn_is_replaced_part_by_part(services: &Services, ann: AgentId, _: AgentId) {
    let avatars = &services.avatars;
    let worn = |kind| Worn { kind, item: ItemId::random(), asset: AssetId::random() };
    let objects = [2, 2, 31].map(|point| WornObject { point, item: ItemId::random() });
    let (clothes, look) = ([0, 4, 4, 13].map(worn), Appearance { textures: vec![1; 20], ..look() });
    avatars.set_appearance(ann, &look).unwrap();
    for (garments, attached) in [(4, 3), (2, 1), (1, 0)] {
        avatars.set_wearables(ann, &clothes[..garments]).unwrap();
        avatars.set_attachments(ann, &objects[..attached]).unwrap();
        assert_eq!(avatars.wearables(ann).unwrap(), clothes[..garments]);
        let found = avatars.attachments(ann).unwrap();
        assert!(found.len() == attached && objects[..attached].iter().all(|it| found.contains(it)));
    }
    assert_eq!(avatars.appearance(ann).unwrap(), Some(look));
    assert_eq!(avatars.appearance(AgentId::random()).unwrap(), None);
}

pub fn friends_offer_accept_grant_and_part(services: &Services, ann: AgentId, bob: AgentId) {
    let (friends, see) = (&services.friends, FriendRights::SEE_ONLINE);
    let offer = FriendshipOffer { from: ann, text: "Hello".into(), sent: 1 };
    friends.offer(bob, &offer).unwrap();
    assert_eq!(friends.offers_to(bob).unwrap()[0].from, ann);
    assert_eq!(friends.of(bob).unwrap(), []);
    assert_refused(friends.accept(ann, bob), "no such offer");
    assert_refused(friends.grant(bob, &[(ann, see)]), "Only a friend");
    assert_eq!([(); 2].map(|()| friends.decline(bob, ann).unwrap()), [true, false]);

    friends.offer(bob, &offer).unwrap();
    friends.accept(bob, ann).unwrap();
    friends.grant(ann, &[(bob, FriendRights::all())]).unwrap();
    assert_eq!(
        friends.of(bob).unwrap(),
        [Friend { id: ann, given: see, held: FriendRights::all() }]
    );
    assert_eq!([(); 2].map(|()| friends.end(bob, ann).unwrap()), [true, false]);
    assert_eq!([ann, bob].map(|it| friends.offers_to(it).unwrap().len()), [0, 0]);
}

pub fn mutes_and_messages_are_kept(services: &Services, ann: AgentId, bob: AgentId) {
    let mute = |id, name: &str| Mute { id, name: name.into(), kind: 1, exceptions: 2 };
    let kept = [mute(Uuid::nil(), "a | b"), mute(bob.0, "Bob Test")];
    for mute in [&mute(bob.0, "An old name"), &kept[1], &kept[0]] {
        services.mutes.set(ann, mute).unwrap();
    }
    assert_eq!(services.mutes.of(ann).unwrap(), kept);
    services.mutes.remove(ann, bob.0, "").unwrap();
    assert_eq!(services.mutes.of(ann).unwrap(), kept[..1]);

    let message = InstantMessage {
        dialog: Dialog::INVENTORY_OFFERED,
        from: ann,
        from_name: "Ann Test".into(),
        to: bob,
        id: Uuid::new_v4(),
        text: AWKWARD.into(),
        bucket: (230..=255).collect(),
        position: Vec3::ONE,
        sent: 1_700_000_000,
        ..InstantMessage::default()
    };
    let messages = &services.offline_messages;
    messages.keep(&message).unwrap();
    let [first, again] = [(); 2].map(|()| messages.waiting(bob).unwrap());
    assert_eq!((&first, first.len(), &first[0].1), (&again, 1, &message));
    messages.discard(bob, &[first[0].0]).unwrap();
    assert_eq!(messages.waiting(bob).unwrap(), []);
}

pub fn groups_have_members_roles_and_titles(services: &Services, ann: AgentId, bob: AgentId) {
    use GroupChange::*;
    let (groups, name) = (&services.groups, format!("Rowers {}", rand::random::<u32>()));
    let profile =
        GroupProfile { charter: AWKWARD.into(), shown_in_search: true, ..Default::default() };
    let id = groups.create(ann, &name, profile.clone()).unwrap();
    let of = |agent| groups.memberships(agent).unwrap().into_iter().find(|it| it.group == id);
    assert_refused(groups.create(bob, &name, profile.clone()), "");
    assert_eq!(groups.get(id).unwrap().unwrap().profile, profile);
    assert_eq!(groups.name(id).unwrap(), Some(name.clone()));
    assert_eq!(groups.find(&name, false, 0, 9).unwrap(), [FoundGroup { id, name, members: 1 }]);
    assert_refused(groups.change(bob, id, vec![Join]), "invitation only");
    assert_refused(groups.activate(bob, Some(id)), "not in that group");

    let invite = || groups.invite(ann, id, &[(bob, RoleId::EVERYONE)]).unwrap()[0].id;
    let declined = invite();
    groups.decline(bob, declined).unwrap();
    assert_refused(groups.accept(bob, declined), "no longer valid");
    assert_refused(groups.accept(ann, invite()), "no longer valid");
    groups.accept(bob, invite()).unwrap();
    assert!(of(bob).unwrap().active);
    assert_refused(groups.change(bob, id, vec![Eject(ann)]), "do not let you");

    let (cox, power) = (RoleId(Uuid::new_v4()), GroupPowers::MEMBER_EJECT);
    let wording =
        RoleWording { name: "Cox".into(), title: "Coxswain".into(), description: "".into() };
    let role = GroupRole { wording, powers: power };
    assert_eq!(
        groups.change(ann, id, vec![CreateRole(cox, role), Assign(bob, cox)]).unwrap(),
        [bob]
    );
    // The power comes with the role, whichever title is worn.
    assert!(of(bob).is_some_and(|it| it.powers.contains(power) && it.title != "Coxswain"));
    let preferences = MemberPreferences { accepts_notices: false, listed_in_profile: true };
    groups.change(bob, id, vec![WearTitle(cox), Prefer(preferences)]).unwrap();
    groups.activate(bob, None).unwrap();
    let now = of(bob).unwrap();
    assert_eq!((&*now.title, now.preferences, now.active), ("Coxswain", preferences, false));
    assert_eq!(groups.get(id).unwrap().unwrap().members[&bob].title, cox);

    groups.change(ann, id, vec![Unassign(bob, cox), Empower(cox, GroupPowers::empty())]).unwrap();
    assert!(!of(bob).unwrap().powers.contains(power));
    let open = Profile(GroupProfile { open: true, ..profile });
    groups.change(ann, id, vec![DeleteRole(cox), Eject(bob), open]).unwrap();
    assert_eq!((of(bob), groups.get(id).unwrap().unwrap().roles.get(&cox)), (None, None));
    for (change, is_member) in [(Join, true), (Leave, false)] {
        groups.change(bob, id, vec![change]).unwrap();
        assert_eq!(of(bob).is_some(), is_member);
    }
    assert_refused(groups.change(ann, id, vec![Leave]), "last owner");
}

pub fn profiles_are_kept(services: &Services, ann: AgentId, bob: AgentId) {
    let profiles = &services.profiles;
    let about = About { text: AWKWARD.into(), picture: AssetId::random(), ..About::default() };
    let interests = Interests { wants_mask: 5, languages: "Sami".into(), ..Interests::default() };
    profiles.set_about(ann, &about).unwrap();
    profiles.set_interests(ann, &interests).unwrap();
    profiles.set_hides_online(ann, true).unwrap();
    assert_eq!(profiles.get(ann).unwrap(), Profile { about, interests, hides_online: true });
    profiles.set_notes(ann, bob, AWKWARD).unwrap();
    assert_eq!([(ann, bob), (bob, ann)].map(|(a, b)| profiles.notes(a, b).unwrap()), [AWKWARD, ""]);

    let pick = Pick {
        id: Uuid::new_v4(),
        name: "Pier".into(),
        description: AWKWARD.into(),
        picture: AssetId::random(),
        parcel: ParcelId::random(),
        position: DVec3::new(256_010.5, 256_020.0, 22.0),
    };
    profiles.set_pick(ann, &pick).unwrap();
    let stored = profiles.picks(ann).unwrap();
    assert_eq!(stored, [Pick { id: stored[0].id, ..pick.clone() }]);
    profiles.set_pick(bob, &Pick { name: "Not hers".into(), ..stored[0].clone() }).unwrap();
    profiles.remove_pick(bob, stored[0].id).unwrap();
    assert_eq!(profiles.picks(ann).unwrap(), stored);
    profiles.remove_pick(ann, pick.id).unwrap();
    assert_eq!(profiles.picks(ann).unwrap(), []);
}

pub fn sessions_are_followed(services: &Services, agent: AgentId, log_in: &dyn Fn() -> SessionId) {
    let (presence, id, region) = (&services.presence, log_in(), RegionId::random());
    assert_eq!(presence.by_session(id).unwrap(), Some(Session { id, agent, region: None }));
    presence.report(id, region).unwrap();
    assert_eq!(presence.by_agent(agent).unwrap().unwrap().region, Some(region));
    [id, id].into_iter().for_each(|id| presence.logged_out(id).unwrap());
    assert_eq!((presence.by_session(id).unwrap(), presence.by_agent(agent).unwrap()), (None, None));
    assert_refused(presence.report(id, region), "ended");

    let left_over = log_in();
    presence.report(left_over, region).unwrap();
    presence.log_out_region(region).unwrap();
    assert_eq!(presence.by_session(left_over).unwrap(), None);
    assert_refused(presence.logged_in(agent, id), "own login");
}

#[test]
fn a_session_is_the_grids_to_start_and_ours_to_follow() {
    let grid = Joined::start();
    sessions_are_followed(&grid.services, grid.ann, &|| grid.robust.log_in(grid.ann));
}

#[test]
fn what_one_server_stores_another_finds() {
    let grid = Joined::start();
    grid.services.preferences.set(grid.ann, &chosen()).unwrap();
    grid.services.avatars.set_appearance(grid.ann, &look()).unwrap();
    let (other, alder) = (grid.reopened(), region("Alder", [1000, 1000], 512));
    grid.services.grid.register(alder.clone()).unwrap();
    assert_eq!(other.grid.by_id(alder.id).unwrap().as_ref(), Some(&alder));
    assert_eq!(other.grid.by_position(256_511, 256_300).unwrap(), Some(alder));
    assert_eq!(other.preferences.get(grid.ann).unwrap(), chosen());
    assert_eq!(other.avatars.appearance(grid.ann).unwrap(), Some(look()));
}

#[test]
fn a_grid_without_the_optional_services_still_works() {
    let Joined { robust, services, ann, bob, .. } = &Joined::start();
    robust.state().absent = ["/groups", "/mutelist", "/offlineim", "/agentprefs"].into();
    mutes_and_messages_are_kept(services, *ann, *bob);
    places_and_preferences_are_kept(services, *ann, *bob);
    assert_eq!(services.groups.memberships(*ann).unwrap(), []);
    assert_refused(services.groups.create(*ann, "Rowers", Default::default()), "no groups service");
    assert_eq!(robust.state().calls.iter().filter(|it| it.starts_with("/groups")).count(), 1);
}

#[test]
fn a_second_region_admits_a_person_with_one_call() {
    let Joined { robust, services, ann, .. } = &Joined::start();
    let (session, ours) = (robust.log_in(*ann), region("Alder", [1000, 1000], 256));
    services.grid.register(ours.clone()).unwrap();
    services.groups.create(*ann, "Rowers", Default::default()).unwrap();
    for _ in 0..2 {
        robust.state().calls.clear();
        services.grid.by_position(256_000, 256_000).unwrap().unwrap();
        services.presence.by_session(session).unwrap().unwrap();
        heartland::viewer::Papers::standing(services, *ann).unwrap();
        services.preferences.get(*ann).unwrap();
    }
    assert_eq!(robust.state().calls, ["/presence getagent"]);
}
