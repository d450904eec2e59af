CREATE TABLE mutes (
    agent BLOB NOT NULL,
    -- Nil for a block by name.
    id BLOB NOT NULL,
    name TEXT NOT NULL,
    kind INTEGER NOT NULL,
    exceptions INTEGER NOT NULL,
    PRIMARY KEY (agent, id, name)
) STRICT, WITHOUT ROWID;
