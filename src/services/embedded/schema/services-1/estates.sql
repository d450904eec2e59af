CREATE TABLE estates (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    owner BLOB
) STRICT;
-- Viewers take the lowest ids for Second Life's own estates.
INSERT INTO estates (id, name) VALUES (101, 'My Estate');

CREATE TABLE estate_regions (
    region BLOB PRIMARY KEY,
    estate INTEGER NOT NULL REFERENCES estates
) STRICT, WITHOUT ROWID;
