//! The double's Groups V2 service. It checks no powers.

use super::*;
use uuid::Uuid;

const PROFILE: &str =
    "Charter InsigniaID ShownInList AllowPublish MaturePublish OpenEnrollment MembershipFee";
const ROLE: &str = "RoleID Name Title Description Powers";

#[derive(Default)]
pub struct Groups {
    groups: BTreeMap<String, Group>,
    active: BTreeMap<String, String>,
    invitations: Table,
}

#[derive(Default)]
struct Group {
    record: Row,
    roles: Table,
    members: BTreeMap<String, Member>,
}

struct Member {
    roles: BTreeSet<String>,
    selected: String,
    preferences: Row,
}

impl Group {
    fn admit(&mut self, agent: &str, role: &str) {
        let (roles, selected) = ([NIL, role].map(String::from).into(), role.into());
        let preferences = row([("AcceptNotices", "True"), ("ListInProfile", "True")]);
        self.members.entry(agent.into()).or_insert(Member { roles, selected, preferences });
    }

    /// Its powers are those of the selected role alone, and it always claims to be active.
    fn membership(&self, agent: &str) -> Option<Row> {
        let member = self.members.get(agent)?;
        let role = self.roles.get(&member.selected);
        let of_role = |name: &str| role.map_or("", |role| &role[name]);
        let mut all = row([
            ("AgentID", agent),
            ("Active", "True"),
            ("GroupID", &self.record["GroupID"]),
            ("GroupName", &self.record["GroupName"]),
            ("GroupPicture", &self.record["InsigniaID"]),
            ("GroupPowers", of_role("Powers")),
            ("GroupTitle", of_role("Title")),
            ("Title", of_role("Title")),
        ]);
        all.extend(member.preferences.clone());
        Some(all)
    }
}

fn one(found: Row) -> String {
    nest("RESULT", &fields(&found))
}

fn many(rows: impl Iterator<Item = Row>) -> Option<String> {
    let rows: Vec<_> = rows.collect();
    (!rows.is_empty()).then(|| nest("RESULT", &numbered("m-", &rows)))
}

impl Groups {
    pub(super) fn answer(&mut self, form: &Form) -> String {
        form.get("RequestingAgentID");
        self.find(form).unwrap_or(field("RESULT", "NULL") + &field("REASON", "Not found"))
    }

    fn find(&mut self, form: &Form) -> Option<String> {
        let (id, agent) = (form.get("GroupID"), form.find("AgentID").unwrap_or_default());
        match (form.method(), form.find("OP").unwrap_or_default()) {
            ("PUTGROUP", "ADD") => return self.create(form),
            ("FINDGROUPS", _) => {
                let query = form.get("Query").to_lowercase();
                let hits = self.groups.values().filter(|it| {
                    it.record["ShownInList"] == "true"
                        && it.record["GroupName"].to_lowercase().contains(&query)
                });
                return many(hits.map(|Group { record, members, .. }| {
                    let count = members.len().to_string();
                    row([
                        ("GroupID", &record["GroupID"]),
                        ("Name", &record["GroupName"]),
                        ("NMembers", &count),
                    ])
                }));
            }
            ("GETMEMBERSHIP", _) if form.find("ALL").is_some() => {
                return many(self.groups.values().filter_map(|it| it.membership(agent)));
            }
            ("GETMEMBERSHIP", _) => {
                return self.groups.get(self.active.get(agent)?)?.membership(agent).map(one);
            }
            ("SETACTIVE", "GROUP") => {
                self.active.insert(agent.into(), id.into());
                return self.groups.get(id)?.membership(agent).map(one);
            }
            ("INVITE", "GET") => {
                return self.invitations.get(form.get("InviteID")).cloned().map(one);
            }
            ("INVITE", "DELETE") => _ = self.invitations.remove(form.get("InviteID")),
            ("INVITE", "ADD") => {
                let invitation = form.pick("InviteID GroupID RoleID AgentID");
                self.invitations.insert(form.get("InviteID").into(), invitation);
            }
            (method, operation) => {
                if method == "ADDAGENTTOGROUP" {
                    self.active.insert(agent.into(), id.into());
                }
                return within(self.groups.get_mut(id)?, (method, operation), agent, form);
            }
        }
        Some(outcome("RESULT", true))
    }

    fn create(&mut self, form: &Form) -> Option<String> {
        if self.groups.values().any(|it| it.record["GroupName"] == form.get("GroupName")) {
            return None;
        }
        let [id, owners] = [(); 2].map(|()| Uuid::new_v4().to_string());
        let mut group = Group { record: form.pick(PROFILE), ..Group::default() };
        group.record.extend(form.pick("GroupName FounderID"));
        group.record.extend(row([("GroupID", &id), ("OwnerRoleID", &owners)]));
        for (role, name, powers) in [(NIL, "Member", 1 << 16), (&owners, "Owner", (1u64 << 52) - 2)]
        {
            let (title, powers) =
                (format!("{name} of {}", form.get("GroupName")), powers.to_string());
            let values = [role, name, &title, "", &powers].map(String::from);
            group
                .roles
                .insert(role.into(), ROLE.split(' ').map(String::from).zip(values).collect());
        }
        group.admit(form.get("FounderID"), &owners);
        self.active.insert(form.get("FounderID").into(), id.clone());
        Some(one(self.groups.entry(id).or_insert(group).record.clone()))
    }
}

fn within(group: &mut Group, call: (&str, &str), agent: &str, form: &Form) -> Option<String> {
    let role = form.find("RoleID").unwrap_or_default().to_owned();
    match call {
        ("GETGROUP", _) => return Some(one(group.record.clone())),
        ("PUTGROUP", "UPDATE") => {
            group.record.extend(form.pick(PROFILE));
            return Some(one(group.record.clone()));
        }
        ("GETGROUPROLES", _) => return many(group.roles.values().cloned()),
        ("GETGROUPMEMBERS", _) => {
            return many(group.members.keys().filter_map(|it| group.membership(it)));
        }
        ("GETAGENTROLES", _) => {
            let roles = group.members.get(agent)?.roles.iter();
            return many(roles.filter_map(|it| group.roles.get(it).cloned()));
        }
        ("GETROLEMEMBERS", _) => {
            group.members.get(form.get("RequestingAgentID"))?;
            return many(group.members.iter().flat_map(|(agent, member)| {
                member.roles.iter().map(|role| row([("MemberID", agent), ("RoleID", role)]))
            }));
        }
        ("ADDAGENTTOGROUP", _) => {
            group.admit(agent, &role);
            return group.membership(agent).map(one);
        }
        ("REMOVEAGENTFROMGROUP", _) => _ = group.members.remove(agent),
        ("PUTROLE", _) => _ = group.roles.insert(role, form.pick(ROLE)),
        ("REMOVEROLE", _) => _ = group.roles.remove(&role),
        ("AGENTROLE", "ADD") => {
            let member = group.members.get_mut(agent)?;
            member.roles.insert(role.clone());
            member.selected = role;
        }
        ("AGENTROLE", "DELETE") => _ = group.members.get_mut(agent)?.roles.remove(&role),
        ("SETACTIVE", "ROLE") => group.members.get_mut(agent)?.selected = role,
        ("UPDATEMEMBERSHIP", _) => {
            group.members.get_mut(agent)?.preferences = form.pick("AcceptNotices ListInProfile");
        }
        _ => return None,
    }
    Some(outcome("RESULT", true))
}
