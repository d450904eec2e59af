CREATE TABLE profiles (
    agent BLOB PRIMARY KEY,
    text TEXT NOT NULL DEFAULT '',
    picture BLOB NOT NULL DEFAULT (zeroblob(16)),
    first_life_text TEXT NOT NULL DEFAULT '',
    first_life_picture BLOB NOT NULL DEFAULT (zeroblob(16)),
    url TEXT NOT NULL DEFAULT '',
    publish INTEGER NOT NULL DEFAULT 0,
    mature INTEGER NOT NULL DEFAULT 0,
    wants_mask INTEGER NOT NULL DEFAULT 0,
    wants TEXT NOT NULL DEFAULT '',
    skills_mask INTEGER NOT NULL DEFAULT 0,
    skills TEXT NOT NULL DEFAULT '',
    languages TEXT NOT NULL DEFAULT '',
    hides_online INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE profile_notes (
    author BLOB NOT NULL,
    subject BLOB NOT NULL,
    notes TEXT NOT NULL,
    PRIMARY KEY (author, subject)
) STRICT;

CREATE TABLE picks (
    -- Gives their order.
    number INTEGER PRIMARY KEY,
    agent BLOB NOT NULL,
    id BLOB NOT NULL,
    name TEXT NOT NULL,
    description TEXT NOT NULL,
    picture BLOB NOT NULL,
    parcel BLOB NOT NULL,
    x REAL NOT NULL,
    y REAL NOT NULL,
    z REAL NOT NULL,
    UNIQUE (agent, id)
) STRICT;
