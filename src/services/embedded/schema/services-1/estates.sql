CREATE TABLE estates (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    owner BLOB,
    revision INTEGER NOT NULL DEFAULT 0,
    -- NULL until they are first changed.
    flags INTEGER,
    covenant BLOB,
    covenant_changed INTEGER NOT NULL DEFAULT 0
) STRICT;
-- Viewers take the lowest ids for Second Life's own estates.
INSERT INTO estates (id, name) VALUES (101, 'My Estate');

CREATE TABLE estate_regions (
    region BLOB PRIMARY KEY,
    estate INTEGER NOT NULL REFERENCES estates
) STRICT, WITHOUT ROWID;

CREATE TABLE estate_lists (
    estate INTEGER NOT NULL REFERENCES estates,
    list TEXT NOT NULL,
    -- An account, or in the list of groups a group.
    member BLOB NOT NULL,
    PRIMARY KEY (estate, list, member)
) STRICT, WITHOUT ROWID;
