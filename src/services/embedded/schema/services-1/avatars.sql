
CREATE TABLE appearances (
    agent BLOB PRIMARY KEY,
    -- A texture entry, and a byte for each visual parameter, as viewers send them.
    textures BLOB NOT NULL,
    visual_params BLOB NOT NULL,
    height REAL NOT NULL,
    -- 17 bytes for each bake: its texture slot, and the viewer's hash of what went into it.
    bake_keys BLOB NOT NULL
) STRICT;

CREATE TABLE wearables (
    agent BLOB NOT NULL,
    position INTEGER NOT NULL,
    kind INTEGER NOT NULL,
    item BLOB NOT NULL,
    asset BLOB NOT NULL,
    PRIMARY KEY (agent, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE attachments (
    agent BLOB NOT NULL,
    item BLOB NOT NULL,
    point INTEGER NOT NULL,
    PRIMARY KEY (agent, item)
) STRICT, WITHOUT ROWID;

CREATE TABLE preferences (
    agent BLOB PRIMARY KEY,
    maturity INTEGER NOT NULL,
    hover_height REAL NOT NULL,
    language TEXT NOT NULL,
    language_is_public INTEGER NOT NULL,
    everyone_may INTEGER NOT NULL,
    group_may INTEGER NOT NULL,
    next_owner_may INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
