//! Who may do what. Every such decision is made here, in a file for each subject.

mod attachments;
pub(super) mod building;
mod conduct;
mod entry;
mod estate;
mod giving;
mod home;
mod land;
mod masks;
mod objects;
mod people;
mod reading;
mod scripts;
mod seats;
mod taking;
mod terrain;

pub use building::{Right, Whose};
pub use entry::NoEntry;
pub use estate::{Exclusion, Officer};
pub use giving::may_give;
pub use land::Barrier;
pub use objects::{ObjectRights, ObjectTerms};

pub use masks::{for_next_owner, for_next_owner_of_object, narrowed};
pub use reading::{ContentRights, may_read_own};
pub use scripts::endangers_scripts;
pub use taking::{NoSale, Taking, Ware, changes_hands, folded_permissions, item_changes_hands};
pub use taking::{returnee, sale_of, share_out_permissions, take_on_permissions};
