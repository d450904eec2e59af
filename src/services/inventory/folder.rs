//! Folders, and those that every person has.

use region_format::{AgentId, AssetType, FolderId};

/// Viewers know the library by these two ids on every OpenSimulator grid.
pub const LIBRARY_OWNER: AgentId = AgentId::from_u128(0x11111111_1111_0000_0000_000100bba000);
pub const LIBRARY_ROOT: FolderId = FolderId::from_u128(0x00000112_000f_0000_0000_000100bba000);

/// What a viewer keeps in a folder. The set is open: viewers add types of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FolderType(pub i16);

impl FolderType {
    /// A folder that a person made.
    pub const PLAIN: Self = Self(-1);
    pub const ROOT: Self = Self(8);
    pub const TRASH: Self = Self(14);
    pub const LOST_AND_FOUND: Self = Self(16);
    pub const CURRENT_OUTFIT: Self = Self(46);

    /// Where things of a kind go when no folder is named.
    pub fn for_asset(kind: AssetType) -> Self {
        Some(Self(kind.0.into())).filter(|folder| folder.is_system()).unwrap_or(Self::ROOT)
    }

    pub fn is_system(self) -> bool {
        SYSTEM_FOLDERS.iter().any(|(kind, _)| *kind == self.0)
    }

    /// Viewers take two of these, or one that is not directly under the root, for damage.
    pub fn is_unique(self) -> bool {
        matches!(self.0, 8 | 14 | 23 | 46 | 48 | 50)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Folder {
    pub id: FolderId,
    /// `None` for the root.
    pub parent: Option<FolderId>,
    pub name: String,
    pub kind: FolderType,
    /// Rises with each change. A viewer trusts its cache of a folder whose version it has seen.
    pub version: i32,
}

/// What viewers expect directly under the root. Some of these, if missing, hang the login.
const SYSTEM_FOLDERS: [(i16, &str); 20] = [
    (0, "Textures"),
    (1, "Sounds"),
    (2, "Calling Cards"),
    (3, "Landmarks"),
    (5, "Clothing"),
    (6, "Objects"),
    (7, "Notecards"),
    (10, "Scripts"),
    (13, "Body Parts"),
    (14, "Trash"),
    (15, "Photo Album"),
    (16, "Lost And Found"),
    (20, "Animations"),
    (21, "Gestures"),
    (23, "Favorites"),
    (46, "Current Outfit"),
    (48, "My Outfits"),
    (50, "Received Items"),
    (56, "Settings"),
    (57, "Materials"),
];

impl Folder {
    /// A plain folder with a new id.
    pub fn new(parent: FolderId, name: impl Into<String>) -> Self {
        let (id, parent) = (FolderId::random(), Some(parent));
        Self { id, parent, name: name.into(), kind: FolderType::PLAIN, version: 1 }
    }

    /// The folders of a new account, root first.
    pub fn new_skeleton() -> Vec<Self> {
        let root = Self::root(FolderId::random(), "My Inventory");
        let parent = Some(root.id);
        let children = SYSTEM_FOLDERS.map(|(kind, name)| Self {
            id: FolderId::random(),
            parent,
            name: name.to_owned(),
            kind: FolderType(kind),
            version: 1,
        });
        [root].into_iter().chain(children).collect()
    }

    pub fn library_root() -> Self {
        Self::root(LIBRARY_ROOT, "Library")
    }

    fn root(id: FolderId, name: &str) -> Self {
        Self { id, parent: None, name: name.to_owned(), kind: FolderType::ROOT, version: 1 }
    }
}
