//! The rules of an estate's lists of people and groups.

use super::Officer;
use region_format::{AgentId, Estate, GroupId};
use std::collections::BTreeSet;
use uuid::Uuid;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EstateList {
    Allowed,
    Groups,
    Banned,
    Managers,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ListError {
    #[error("Only the estate's owner can appoint or dismiss managers.")]
    OwnerOnly,
    #[error("The request names nobody.")]
    Nobody,
    #[error("The estate's owner cannot be banned.")]
    BansOwner,
    #[error("An estate manager cannot be banned. Dismiss them first.")]
    BansManager,
    #[error("Someone who is banned cannot be a manager. Lift the ban first.")]
    AppointsBanned,
    #[error("That list is full: it holds {0} entries.")]
    Full(usize),
}

impl EstateList {
    /// In the order in which messages count them.
    pub const ALL: [Self; 4] = [Self::Allowed, Self::Groups, Self::Banned, Self::Managers];

    /// As many as viewers let a person add.
    pub const fn limit(self) -> usize {
        match self {
            Self::Allowed => 500,
            Self::Groups => 63,
            Self::Banned => 750,
            Self::Managers => 20,
        }
    }

    pub fn members(self, estate: &Estate) -> Vec<Uuid> {
        let people = match self {
            Self::Groups => return estate.allowed_groups.iter().map(|group| group.0).collect(),
            Self::Allowed => &estate.allowed,
            Self::Banned => &estate.banned,
            Self::Managers => &estate.managers,
        };
        people.iter().map(|agent| agent.0).collect()
    }

    /// Nobody is both allowed and banned: the later entry takes the place of the earlier.
    pub fn add(self, estate: &mut Estate, id: Uuid, by: Officer) -> Result<(), ListError> {
        self.check_right(estate, by)?;
        let agent = AgentId(id).non_nil().ok_or(ListError::Nobody)?;
        match self {
            Self::Groups => self.insert(&mut estate.allowed_groups, GroupId(id)),
            Self::Allowed => {
                self.insert(&mut estate.allowed, agent).map(|()| _ = estate.banned.remove(&agent))
            }
            Self::Banned if estate.owner == Some(agent) => Err(ListError::BansOwner),
            Self::Banned if estate.managers.contains(&agent) => Err(ListError::BansManager),
            Self::Banned => {
                self.insert(&mut estate.banned, agent).map(|()| _ = estate.allowed.remove(&agent))
            }
            Self::Managers if estate.banned.contains(&agent) => Err(ListError::AppointsBanned),
            Self::Managers => self.insert(&mut estate.managers, agent),
        }
    }

    pub fn remove(self, estate: &mut Estate, id: Uuid, by: Officer) -> Result<(), ListError> {
        self.check_right(estate, by)?;
        match self {
            Self::Groups => estate.allowed_groups.remove(&GroupId(id)),
            Self::Allowed => estate.allowed.remove(&AgentId(id)),
            Self::Banned => estate.banned.remove(&AgentId(id)),
            Self::Managers => estate.managers.remove(&AgentId(id)),
        };
        Ok(())
    }

    fn check_right(self, estate: &Estate, by: Officer) -> Result<(), ListError> {
        if self == Self::Managers && !by.appoints_in(estate) {
            return Err(ListError::OwnerOnly);
        }
        Ok(())
    }

    fn insert<T: Ord>(self, members: &mut BTreeSet<T>, id: T) -> Result<(), ListError> {
        if members.len() >= self.limit() && !members.contains(&id) {
            return Err(ListError::Full(self.limit()));
        }
        members.insert(id);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OWNER: Officer = Officer { agent: AgentId::from_u128(1), is_god: false };

    fn estate() -> Estate {
        Estate { owner: Some(OWNER.agent), ..Estate::default() }
    }

    #[test]
    fn each_list_fills_to_its_limit_and_then_refuses_only_new_entries() {
        for list in EstateList::ALL {
            let mut estate = estate();
            let mut add = |n: usize| list.add(&mut estate, Uuid::from_u128(n as u128 + 2), OWNER);
            (0..list.limit()).try_for_each(&mut add).unwrap();
            assert_eq!(add(list.limit()), Err(ListError::Full(list.limit())));
            assert_eq!(add(0), Ok(()));
            assert_eq!(list.members(&estate).len(), list.limit());
        }
    }

    #[test]
    fn nobody_is_on_two_lists_that_disagree() {
        let (mut estate, id) = (estate(), Uuid::from_u128(2));
        EstateList::Allowed.add(&mut estate, id, OWNER).unwrap();
        EstateList::Banned.add(&mut estate, id, OWNER).unwrap();
        assert!(estate.allowed.is_empty());
        let appointed = EstateList::Managers.add(&mut estate, id, OWNER);
        assert_eq!(appointed, Err(ListError::AppointsBanned));
        EstateList::Allowed.add(&mut estate, id, OWNER).unwrap();
        assert!(estate.banned.is_empty());
        EstateList::Managers.add(&mut estate, id, OWNER).unwrap();
        assert_eq!(EstateList::Banned.add(&mut estate, id, OWNER), Err(ListError::BansManager));
    }
}
