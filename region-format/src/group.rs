//! The powers of a group's roles, which services store and permissions go by.

bitflags::bitflags! {
    /// What a member's roles let them do, with the wire's values.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct GroupPowers: u64 {
        const MEMBER_INVITE = 1 << 1;
        const MEMBER_EJECT = 1 << 2;
        const MEMBER_OPTIONS = 1 << 3;
        const ROLE_CREATE = 1 << 4;
        const ROLE_DELETE = 1 << 5;
        const ROLE_PROPERTIES = 1 << 6;
        const ROLE_ASSIGN_MEMBER_LIMITED = 1 << 7;
        const ROLE_ASSIGN_MEMBER = 1 << 8;
        const ROLE_REMOVE_MEMBER = 1 << 9;
        const ROLE_CHANGE_ACTIONS = 1 << 10;
        const GROUP_CHANGE_IDENTITY = 1 << 11;
        const LAND_DEED = 1 << 12;
        const LAND_RELEASE = 1 << 13;
        const LAND_SET_SALE_INFO = 1 << 14;
        const LAND_DIVIDE_JOIN = 1 << 15;
        const SESSION_JOIN = 1 << 16;
        const LAND_FIND_PLACES = 1 << 17;
        const LAND_CHANGE_IDENTITY = 1 << 18;
        const LAND_SET_LANDING_POINT = 1 << 19;
        const LAND_CHANGE_MEDIA = 1 << 20;
        const LAND_EDIT = 1 << 21;
        const LAND_OPTIONS = 1 << 22;
        const LAND_ALLOW_EDIT_LAND = 1 << 23;
        const LAND_ALLOW_FLY = 1 << 24;
        const LAND_ALLOW_CREATE = 1 << 25;
        const LAND_ALLOW_LANDMARK = 1 << 26;
        const SESSION_VOICE = 1 << 27;
        const LAND_ALLOW_SET_HOME = 1 << 28;
        const LAND_MANAGE_ALLOWED = 1 << 29;
        const LAND_MANAGE_BANNED = 1 << 30;
        const LAND_MANAGE_PASSES = 1 << 31;
        const LAND_ADMIN = 1 << 32;
        const LAND_RETURN_GROUP_SET = 1 << 33;
        const LAND_RETURN_NON_GROUP = 1 << 34;
        const LAND_GARDENING = 1 << 35;
        const OBJECT_DEED = 1 << 36;
        const SESSION_MODERATOR = 1 << 37;
        const OBJECT_MANIPULATE = 1 << 38;
        const OBJECT_SET_SALE = 1 << 39;
        const ACCOUNTING_ACCOUNTABLE = 1 << 40;
        const LAND_ALLOW_HOLD_EVENT = 1 << 41;
        const NOTICES_SEND = 1 << 42;
        const NOTICES_RECEIVE = 1 << 43;
        const PROPOSAL_START = 1 << 44;
        const PROPOSAL_VOTE = 1 << 45;
        const LAND_ALLOW_ENVIRONMENT = 1 << 46;
        const MEMBER_VISIBLE_IN_DIR = 1 << 47;
        const LAND_RETURN_GROUP_OWNED = 1 << 48;
        const EXPERIENCE_ADMIN = 1 << 49;
        const EXPERIENCE_CREATOR = 1 << 50;
        const GROUP_BAN_ACCESS = 1 << 51;
    }
}
