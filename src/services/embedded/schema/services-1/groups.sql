
CREATE TABLE groups (
    id BLOB PRIMARY KEY,
    -- The name in lower case.
    name_key TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    founder BLOB NOT NULL,
    owner_role BLOB NOT NULL,
    charter TEXT NOT NULL,
    insignia BLOB NOT NULL,
    shown_in_search INTEGER NOT NULL,
    published INTEGER NOT NULL,
    mature INTEGER NOT NULL,
    open INTEGER NOT NULL
) STRICT;

CREATE TABLE group_roles (
    group_id BLOB NOT NULL REFERENCES groups,
    -- Nil for Everyone.
    role BLOB NOT NULL,
    name TEXT NOT NULL,
    title TEXT NOT NULL,
    description TEXT NOT NULL,
    powers INTEGER NOT NULL,
    PRIMARY KEY (group_id, role)
) STRICT, WITHOUT ROWID;

CREATE TABLE group_members (
    group_id BLOB NOT NULL REFERENCES groups,
    agent BLOB NOT NULL,
    title_role BLOB NOT NULL,
    accepts_notices INTEGER NOT NULL,
    listed_in_profile INTEGER NOT NULL,
    active INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (group_id, agent)
) STRICT, WITHOUT ROWID;
CREATE INDEX group_members_by_agent ON group_members (agent);

-- Everyone is not listed here.
CREATE TABLE group_member_roles (
    group_id BLOB NOT NULL,
    agent BLOB NOT NULL,
    role BLOB NOT NULL,
    PRIMARY KEY (group_id, agent, role),
    FOREIGN KEY (group_id, agent) REFERENCES group_members ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

-- Row ids give their order of age.
CREATE TABLE group_invitations (
    invitee BLOB NOT NULL,
    group_id BLOB NOT NULL REFERENCES groups,
    id BLOB NOT NULL,
    inviter BLOB NOT NULL,
    role BLOB NOT NULL,
    UNIQUE (invitee, group_id)
) STRICT;
