-- Ids are UUIDs as 16 bytes.

CREATE TABLE accounts (
    id BLOB PRIMARY KEY,
    -- "first last" in lower case.
    name_key TEXT NOT NULL UNIQUE,
    first_name TEXT NOT NULL,
    last_name TEXT NOT NULL,
    -- A PHC string, which names its algorithm. Its input is the password's MD5 in lower-case hex.
    password_hash TEXT NOT NULL,
    created INTEGER NOT NULL,
    level INTEGER NOT NULL,
    flags INTEGER NOT NULL,
    title TEXT NOT NULL
) STRICT;

CREATE TABLE places (
    agent BLOB NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('last', 'home')),
    region BLOB NOT NULL,
    x REAL NOT NULL,
    y REAL NOT NULL,
    z REAL NOT NULL,
    look_x REAL NOT NULL,
    look_y REAL NOT NULL,
    look_z REAL NOT NULL,
    PRIMARY KEY (agent, kind)
) STRICT, WITHOUT ROWID;
