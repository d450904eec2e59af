CREATE TABLE folders (
    id BLOB PRIMARY KEY,
    owner BLOB NOT NULL,
    -- Null for the root.
    parent BLOB,
    name TEXT NOT NULL,
    kind INTEGER NOT NULL,
    version INTEGER NOT NULL
) STRICT;
CREATE INDEX folders_by_owner ON folders (owner);
