-- Ids are UUIDs as 16 bytes. Assets with equal data share one row of `contents`.

CREATE TABLE contents (
    sha256 BLOB PRIMARY KEY,
    data BLOB NOT NULL
) STRICT;

CREATE TABLE assets (
    id BLOB PRIMARY KEY,
    kind INTEGER NOT NULL,
    name TEXT NOT NULL,
    description TEXT NOT NULL,
    creator BLOB NOT NULL,
    sha256 BLOB NOT NULL REFERENCES contents
) STRICT, WITHOUT ROWID;
