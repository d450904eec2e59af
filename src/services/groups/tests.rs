//! The rules of groups, through the embedded service.

use super::GroupChange::*;
use super::*;
use crate::services::{Services, embedded};
use region_format::GroupPowers as Powers;

const OWNER: AgentId = AgentId::from_u128(1);
const OFFICER: AgentId = AgentId::from_u128(2);
const MEMBER: AgentId = AgentId::from_u128(3);
const STRANGER: AgentId = AgentId::from_u128(4);
const NEW_ROLE: RoleId = RoleId(Uuid::from_u128(9));

struct Club {
    services: Services,
    id: GroupId,
    owners: RoleId,
    officers: RoleId,
}

fn profile(open: bool) -> GroupProfile {
    GroupProfile { open, shown_in_search: true, ..GroupProfile::default() }
}

fn role(title: &str, powers: Powers) -> GroupRole {
    let (name, title) = ("Crew".into(), title.into());
    GroupRole { wording: RoleWording { name, title, description: String::new() }, powers }
}

impl Club {
    fn new() -> Self {
        let services = embedded::in_memory().unwrap();
        let id = services.groups.create(OWNER, "Sailing Club", profile(true)).unwrap();
        let group = services.groups.get(id).unwrap().unwrap();
        let officers = *group.roles.iter().find(|it| it.1.wording.name == "Officers").unwrap().0;
        let club = Self { services, id, owners: group.owner_role, officers };
        club.change(OFFICER, [Join]);
        club.change(MEMBER, [Join]);
        club.change(OWNER, [Assign(OFFICER, officers), Profile(profile(false))]);
        club
    }

    #[track_caller]
    fn change(&self, actor: AgentId, changes: impl Into<Vec<GroupChange>>) -> Vec<AgentId> {
        self.services.groups.change(actor, self.id, changes.into()).unwrap()
    }

    #[track_caller]
    fn refuses(&self, actor: AgentId, changes: impl Into<Vec<GroupChange>>, because: &str) {
        let (groups, before) = (&self.services.groups, self.services.groups.get(self.id).unwrap());
        let reason = groups.change(actor, self.id, changes.into()).unwrap_err().to_string();
        assert!(reason.contains(because), "{reason}");
        assert_eq!(groups.get(self.id).unwrap(), before);
    }

    fn of(&self, agent: AgentId) -> Membership {
        self.services.groups.memberships(agent).unwrap().remove(0)
    }

    fn invite(&self, actor: AgentId, role: RoleId) -> ServiceResult<Uuid> {
        Ok(self.services.groups.invite(actor, self.id, &[(STRANGER, role)])?[0].id)
    }
}

#[test]
fn names_are_unique_however_they_are_typed_and_are_searched_as_text() {
    let groups = Club::new().services.groups;
    for name in [" sailing  CLUB ", "abc", &"x".repeat(36), "Bell\u{7}s"] {
        assert!(groups.create(OWNER, name, profile(true)).is_err(), "{name:?}");
    }
    groups.create(OWNER, "Secret Club", GroupProfile::default()).unwrap();
    groups.create(OWNER, "100% Club", GroupProfile { mature: true, ..profile(true) }).unwrap();
    let find = |text, mature, skip| -> Vec<_> {
        let found = groups.find(text, mature, skip, 10).unwrap();
        found.iter().map(|it| format!("{} {}", it.name, it.members)).collect()
    };
    assert_eq!(find("CLUB ", true, 0), ["100% Club 1", "Sailing Club 3"]);
    assert_eq!(find("club", true, 1), ["Sailing Club 3"]);
    assert_eq!(find("club", false, 0), ["Sailing Club 3"]);
    assert_eq!(find("%", true, 0), ["100% Club 1"]);
}

#[test]
fn a_change_without_its_power_is_refused_whole() {
    let club = Club::new();
    let crew = role("Crew", Powers::empty());
    let charter = GroupProfile { charter: "Mine".into(), ..profile(false) };
    for change in [
        Profile(charter),
        Profile(profile(true)),
        Eject(OFFICER),
        CreateRole(NEW_ROLE, crew.clone()),
        Reword(RoleId::EVERYONE, crew.wording),
        Empower(RoleId::EVERYONE, Powers::all()),
        DeleteRole(club.officers),
        Assign(MEMBER, club.officers),
        Unassign(OFFICER, club.officers),
    ] {
        let quiet = MemberPreferences { accepts_notices: false, listed_in_profile: false };
        club.refuses(MEMBER, [Prefer(quiet), change.clone()], "do not let you");
        club.refuses(STRANGER, [change], "not in this group");
    }
    club.refuses(STRANGER, [Join], "by invitation");
    club.refuses(MEMBER, [WearTitle(club.owners)], "one of your roles");
    assert!(club.services.groups.activate(STRANGER, Some(club.id)).is_err());
}

#[test]
fn nobody_gives_more_than_they_have() {
    let club = Club::new();
    let strong = role("Strong", Powers::GROUP_BAN_ACCESS);
    club.change(OWNER, [CreateRole(NEW_ROLE, strong.clone())]);
    club.refuses(OFFICER, [Assign(MEMBER, NEW_ROLE)], "do not let you");
    assert_eq!(club.change(OFFICER, [Assign(MEMBER, club.officers)]), [MEMBER]);
    club.refuses(OFFICER, [Eject(MEMBER)], "who has a role");

    club.change(OWNER, [Empower(club.officers, !Powers::GROUP_BAN_ACCESS)]);
    for change in [
        Assign(OFFICER, NEW_ROLE),
        Empower(RoleId::EVERYONE, Powers::all()),
        CreateRole(RoleId(Uuid::max()), strong),
    ] {
        club.refuses(OFFICER, [change], "that you do not have");
    }
    assert!(club.invite(OFFICER, NEW_ROLE).is_err());

    club.change(OWNER, [Empower(club.officers, Powers::all())]);
    club.refuses(OFFICER, [Assign(OFFICER, club.owners)], "Only an owner");
    club.refuses(OFFICER, [Unassign(OWNER, club.owners)], "themselves");
    club.refuses(OFFICER, [Eject(OWNER)], "cannot be ejected");
    club.refuses(OFFICER, [Empower(club.owners, Powers::empty())], "every power");
    club.refuses(OFFICER, [DeleteRole(club.owners)], "cannot be deleted");
    club.refuses(OFFICER, [CreateRole(club.owners, role("", Powers::empty()))], "exists");
}

#[test]
fn the_last_owner_stays_but_can_hand_over() {
    let club = Club::new();
    club.refuses(OWNER, [Leave], "last owner");
    club.refuses(OWNER, [Unassign(OWNER, club.owners)], "last owner");
    let handover = [Unassign(OWNER, club.owners), Assign(MEMBER, club.owners)];
    assert_eq!(club.change(OWNER, handover), [OWNER, MEMBER]);
    assert_eq!((&*club.of(OWNER).title, club.of(MEMBER).powers), ("Member", Powers::all()));
    assert_eq!(club.change(OWNER, [Leave]), [OWNER]);
    assert_eq!(club.services.groups.memberships(OWNER).unwrap(), []);
}

#[test]
fn a_deleted_role_takes_its_title_and_powers_with_it() {
    let club = Club::new();
    let before = club.of(MEMBER);
    let forged = role("A\nLastName", Powers::empty());
    club.refuses(OWNER, [CreateRole(NEW_ROLE, forged)], "one line");
    let crew = role("Deckhand", Powers::LAND_EDIT);
    club.change(OWNER, [CreateRole(NEW_ROLE, crew), Assign(MEMBER, NEW_ROLE)]);
    club.change(MEMBER, [WearTitle(NEW_ROLE)]);
    let (title, powers) = ("Deckhand".into(), before.powers | Powers::LAND_EDIT);
    assert_eq!(club.of(MEMBER), Membership { title, powers, ..before.clone() });
    assert_eq!(club.change(OWNER, [DeleteRole(NEW_ROLE)]), [MEMBER]);
    assert_eq!(club.of(MEMBER), before);
}

#[test]
fn an_invitation_is_for_one_person_once_and_lapses_with_its_senders_power() {
    let club = Club::new();
    let groups = &club.services.groups;
    assert!(club.invite(MEMBER, RoleId::EVERYONE).is_err());
    let invitation = club.invite(OWNER, club.officers).unwrap();
    assert!(groups.accept(AgentId::from_u128(5), invitation).is_err());
    groups.accept(STRANGER, invitation).unwrap();
    assert_eq!(club.of(STRANGER).title, "Officer");
    club.change(OWNER, [Eject(STRANGER)]);
    assert!(groups.accept(STRANGER, invitation).is_err());

    let declined = club.invite(OWNER, RoleId::EVERYONE).unwrap();
    groups.decline(STRANGER, declined).unwrap();
    assert!(groups.accept(STRANGER, declined).is_err());
    let stale = club.invite(OFFICER, club.officers).unwrap();
    club.change(OWNER, [Eject(OFFICER)]);
    assert!(groups.accept(STRANGER, stale).is_err());
}

#[test]
fn groups_roles_members_and_invitations_have_limits() {
    let club = Club::new();
    let groups = &club.services.groups;
    let roles = |count| (1..=count).map(|n| RoleId(Uuid::from_u128(n)));
    let create = |id| CreateRole(id, role("", Powers::empty()));
    club.refuses(OWNER, Vec::from_iter(roles(8).map(create)), "up to 10 roles");
    club.change(OWNER, Vec::from_iter(roles(7).map(create)));

    let first = club.invite(OWNER, RoleId::EVERYONE).unwrap();
    for n in 0..MAX_INVITATIONS {
        let founder = AgentId::from_u128(100 + u128::from(n));
        let group = groups.create(founder, &format!("Group {n}"), profile(true)).unwrap();
        groups.invite(founder, group, &[(STRANGER, RoleId::EVERYONE)]).unwrap();
        assert_eq!(groups.change(MEMBER, group, vec![Join]).is_ok(), n < 59);
    }
    assert!(groups.accept(STRANGER, first).is_err());
    assert!(groups.create(MEMBER, "One More", profile(true)).is_err());
    let joined = groups.memberships(MEMBER).unwrap();
    assert_eq!((joined.len(), joined.iter().filter(|it| it.active).count()), (MAX_GROUPS, 1));

    let mut large = Group::found(OWNER, "Large", profile(true)).unwrap();
    let admitted =
        (2..6000).filter(|&n| large.admit(AgentId::from_u128(n), RoleId::EVERYONE).is_ok());
    assert_eq!(admitted.count(), MAX_GROUP_MEMBERS - 1);
}
