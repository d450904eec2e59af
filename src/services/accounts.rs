//! Who may log in.

use super::{AvatarName, Password, ServiceResult};
use region_format::AgentId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Account {
    pub id: AgentId,
    pub name: AvatarName,
    /// Seconds since 1970 began.
    pub created: i64,
    /// 0 for most people, 200 and up for the grid's gods.
    pub level: i32,
    pub flags: u32,
    pub title: String,
}

pub trait Accounts: Send + Sync {
    fn by_id(&self, id: AgentId) -> ServiceResult<Option<Account>>;

    fn by_name(&self, name: &AvatarName) -> ServiceResult<Option<Account>>;

    /// Those whose name holds each of the first two words of `text`, in any letter case. Names that
    /// begin with the first word come first.
    fn search(&self, text: &str, skip: usize, limit: usize) -> ServiceResult<Vec<Account>>;

    /// Makes an account with its inventory folders for each name, or none if one name is taken.
    /// The password is hashed once for all of them.
    fn create_at_level(
        &self,
        names: &[AvatarName],
        password: &Password,
        level: i32,
    ) -> ServiceResult<Vec<Account>>;

    fn create(&self, names: &[AvatarName], password: &Password) -> ServiceResult<Vec<Account>> {
        self.create_at_level(names, password, 0)
    }

    /// In the order of their names.
    fn all(&self) -> ServiceResult<Vec<Account>>;

    fn set_password(&self, id: AgentId, password: &Password) -> ServiceResult<()>;

    fn set_level(&self, id: AgentId, level: i32) -> ServiceResult<()>;

    /// An unknown name and a wrong password both give `None`, after the same work.
    fn authenticate(
        &self,
        name: &AvatarName,
        password: &Password,
    ) -> ServiceResult<Option<Account>>;
}
