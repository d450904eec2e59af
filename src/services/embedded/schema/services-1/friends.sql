-- A friendship is two rows, one for each side.
CREATE TABLE friends (
    agent BLOB NOT NULL,
    friend BLOB NOT NULL,
    -- What the agent lets the friend do.
    rights INTEGER NOT NULL,
    PRIMARY KEY (agent, friend)
) STRICT, WITHOUT ROWID;

CREATE TABLE friendship_offers (
    recipient BLOB NOT NULL,
    sender BLOB NOT NULL,
    text TEXT NOT NULL,
    sent INTEGER NOT NULL,
    PRIMARY KEY (recipient, sender)
) STRICT;
