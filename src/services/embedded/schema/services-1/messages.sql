CREATE TABLE offline_messages (
    -- Never used twice, so that a late discard cannot hit a newer message.
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    recipient BLOB NOT NULL,
    sender BLOB NOT NULL,
    sender_name TEXT NOT NULL,
    from_group INTEGER NOT NULL,
    dialog INTEGER NOT NULL,
    id BLOB NOT NULL,
    text TEXT NOT NULL,
    bucket BLOB NOT NULL,
    estate INTEGER NOT NULL,
    region BLOB NOT NULL,
    x REAL NOT NULL,
    y REAL NOT NULL,
    z REAL NOT NULL,
    sent INTEGER NOT NULL
) STRICT;
CREATE INDEX offline_messages_by_recipient ON offline_messages (recipient, sender);
