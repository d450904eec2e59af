
-- Unlike assets, these are dropped when their owner wears something else.
CREATE TABLE bakes (
    number INTEGER PRIMARY KEY,
    id BLOB NOT NULL UNIQUE,
    agent BLOB NOT NULL,
    data BLOB NOT NULL
) STRICT;

CREATE INDEX bakes_by_agent ON bakes (agent);
