-- A sample of this database at version 1, kept to show that it still opens. Never edit it.
PRAGMA foreign_keys = OFF;
BEGIN TRANSACTION;
CREATE TABLE accounts (
    id BLOB PRIMARY KEY,
    name_key TEXT NOT NULL UNIQUE,
    first_name TEXT NOT NULL,
    last_name TEXT NOT NULL,
    password_hash TEXT NOT NULL,
    created INTEGER NOT NULL,
    level INTEGER NOT NULL,
    flags INTEGER NOT NULL,
    title TEXT NOT NULL
) STRICT;
INSERT INTO "accounts" VALUES(X'00000000000000000000000000000001','ada lake','Ada','Lake','$argon2id$v=19$m=19456,t=2,p=1$PzkAspo7fwLZ+Yf8T1FBUg$pChMO+ndG1utqYnwBD19RPtD/lpImUchkVu7VYjcFYY',1798000000,0,0,'');
CREATE TABLE estate_regions (
    region BLOB PRIMARY KEY,
    estate INTEGER NOT NULL REFERENCES estates
) STRICT, WITHOUT ROWID;
INSERT INTO "estate_regions" VALUES(X'00000000000000000000000000000002',101);
CREATE TABLE estates (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    owner BLOB,
    revision INTEGER NOT NULL DEFAULT 0,
    flags INTEGER,
    covenant BLOB,
    covenant_changed INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO "estates" VALUES(101,'My Estate',X'00000000000000000000000000000001',0,NULL,NULL,0);
CREATE TABLE estate_lists (
    estate INTEGER NOT NULL REFERENCES estates,
    list TEXT NOT NULL,
    -- An account, or in the list of groups a group.
    member BLOB NOT NULL,
    PRIMARY KEY (estate, list, member)
) STRICT, WITHOUT ROWID;
CREATE TABLE folders (
    id BLOB PRIMARY KEY,
    owner BLOB NOT NULL,
    parent BLOB,
    name TEXT NOT NULL,
    kind INTEGER NOT NULL,
    version INTEGER NOT NULL
) STRICT;
INSERT INTO "folders" VALUES(X'00000000000000000000000000000003',X'00000000000000000000000000000001',NULL,'My Inventory',8,1);
INSERT INTO "folders" VALUES(X'00000000000000000000000000000004',X'00000000000000000000000000000001',X'00000000000000000000000000000003','Textures',0,1);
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
INSERT INTO "places" VALUES(X'00000000000000000000000000000001','last',X'00000000000000000000000000000002',10.0,20.0,30.0,0.0,1.0,0.0);
CREATE INDEX folders_by_owner ON folders (owner);
COMMIT;
PRAGMA user_version = 1;
