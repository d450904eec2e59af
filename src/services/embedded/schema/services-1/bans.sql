CREATE TABLE bans (
    agent BLOB PRIMARY KEY,
    name TEXT NOT NULL,
    since INTEGER NOT NULL,
    message TEXT
) STRICT;
