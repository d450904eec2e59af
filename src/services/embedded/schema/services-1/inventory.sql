CREATE TABLE folders (
    id BLOB PRIMARY KEY,
    owner BLOB NOT NULL,
    -- Null for the root.
    parent BLOB,
    name TEXT NOT NULL,
    kind INTEGER NOT NULL,
    version INTEGER NOT NULL
) STRICT;
CREATE INDEX folders_by_owner ON folders (owner, parent);

CREATE TABLE items (
    id BLOB PRIMARY KEY,
    owner BLOB NOT NULL,
    folder BLOB NOT NULL,
    -- For a link, the item or folder that it points to.
    asset BLOB NOT NULL,
    asset_type INTEGER NOT NULL,
    inventory_type INTEGER NOT NULL,
    name TEXT NOT NULL,
    description TEXT NOT NULL,
    creator BLOB NOT NULL,
    creator_data TEXT NOT NULL,
    group_id BLOB NOT NULL,
    base_mask INTEGER NOT NULL,
    owner_mask INTEGER NOT NULL,
    group_mask INTEGER NOT NULL,
    everyone_mask INTEGER NOT NULL,
    next_owner_mask INTEGER NOT NULL,
    flags INTEGER NOT NULL,
    sale_type INTEGER NOT NULL,
    sale_price INTEGER NOT NULL,
    created INTEGER NOT NULL
) STRICT;
CREATE INDEX items_by_folder ON items (owner, folder);
CREATE INDEX active_gestures ON items (owner) WHERE asset_type = 21 AND flags & 1;
