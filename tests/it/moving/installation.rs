//! A small OpenSimulator installation, in SQL that SQLite and MariaDB both take.

use flate2::{Compression, write::GzEncoder};
use md5::{Digest, Md5};
use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use tempfile::TempDir;
use uuid::Uuid;

pub const PASSWORD: &str = "old secret";
pub const SALT: &str = "5a175a175a175a175a175a175a175a17";
pub const SQLITE: &str = r#"[DatabaseService]
    StorageProvider = "OpenSim.Data.SQLite.dll"
    ConnectionString = "URI=file:OpenSim.db,version=3,UseUTF16Encoding=True"
"#;

// Regions, people, prims, inventory and the rest. In SQL, `#12` stands for the id 12.
pub const FARM: u128 = 1;
pub const MILL: u128 = 2;
pub const ADA: u128 = 11;
pub const BEN: u128 = 12;

pub fn id<T: From<Uuid>>(number: u128) -> T {
    Uuid::from_u128(number).into()
}

pub struct Installation(TempDir);

impl Installation {
    pub fn new(ini: &str) -> Self {
        let it = Self(tempfile::Builder::new().prefix("open sim #1 ?").tempdir().unwrap());
        let region = |name, number, x| {
            format!("[{name}]\r\nRegionUUID = {}\r\nLocation = {x},1000\r\n", id::<Uuid>(number))
        };
        it.write("OpenSim.ini", ini);
        it.write("Regions/Regions.ini", region("Farm", FARM, 1000) + &region("Mill", MILL, 1002));
        it
    }

    pub fn with_sqlite(statements: &[String]) -> Self {
        let it = Self::new(SQLITE);
        it.execute("OpenSim.db", statements);
        it
    }

    pub fn folder(&self) -> &str {
        self.0.path().to_str().unwrap()
    }

    pub fn path(&self, within: &str) -> PathBuf {
        self.0.path().join("bin").join(within)
    }

    pub fn write(&self, within: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(within).parent().unwrap()).unwrap();
        fs::write(self.path(within), content).unwrap();
    }

    /// In UTF-16, as OpenSimulator asks, and with a log that a careless reader would bring back.
    pub fn execute(&self, file: &str, statements: &[String]) {
        let sql = rusqlite::Connection::open(self.path(file)).unwrap();
        let settings = "PRAGMA encoding = 'UTF-16le'; PRAGMA synchronous = OFF;";
        sql.execute_batch(&format!("{settings} PRAGMA journal_mode = WAL;")).unwrap();
        statements.iter().for_each(|statement| sql.execute_batch(statement).unwrap());
    }

    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        fn files(path: &Path) -> Vec<(PathBuf, Vec<u8>)> {
            match fs::read_dir(path) {
                Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path())).collect(),
                Err(_) => vec![(path.into(), fs::read(path).unwrap())],
            }
        }
        files(self.0.path()).into_iter().collect()
    }
}

/// `text` has a line for each row. Its first line has the table's name and columns.
pub fn table(text: &str) -> String {
    let mut pieces = text.split('#');
    let mut text = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let (digits, rest) = piece.split_at(piece.bytes().take_while(u8::is_ascii_digit).count());
        text += &format!("'{}'{rest}", id::<Uuid>(digits.parse().unwrap()));
    }
    let mut lines = text.lines().map(str::trim);
    let (name, columns) = lines.next().unwrap().split_once(": ").unwrap();
    let select = |row: &str| {
        let fields = row.split(", ").zip(columns.split(' '));
        let fields: Vec<_> = fields.map(|(value, name)| format!("{value} AS `{name}`")).collect();
        format!("SELECT {}", fields.join(", "))
    };
    format!("CREATE TABLE {name} AS {}", Vec::from_iter(lines.map(select)).join(" UNION ALL "))
}

pub fn blob(bytes: &[u8]) -> String {
    format!("x'{}'", String::from_iter(bytes.iter().map(|byte| format!("{byte:02x}"))))
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn password_hash() -> String {
    let md5 = |text: &str| format!("{:032x}", u128::from_be_bytes(Md5::digest(text).into()));
    md5(&format!("{}:{SALT}", md5(PASSWORD)))
}

pub fn height(x: u32, y: u32) -> f32 {
    20.0 + x as f32 / 4.0 + (y / 64) as f32
}

/// The heights that `height` gives, as a revision of the format holds them.
pub fn terrain(revision: u32) -> String {
    let cells = || (0..256).flat_map(|outer| (0..256).map(move |inner| (inner, outer)));
    let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let floats = || {
        let heights = cells().flat_map(|(x, y)| height(x, y).to_le_bytes());
        [words(&[256, 256]), heights.collect()].concat()
    };
    blob(&match revision {
        22 => floats(),
        // OpenSimulator leaves the checksum and the length out.
        23 => gzip(&floats()).split_last_chunk::<8>().unwrap().0.to_vec(),
        27 => {
            let heights = cells().flat_map(|(x, y)| ((height(x, y) * 100.0) as i16).to_le_bytes());
            [words(&[27, 256, 256, 100]), heights.collect()].concat()
        }
        _ => cells().flat_map(|(y, x)| f64::from(height(x, y)).to_le_bytes()).collect(),
    })
}

/// A standalone of today, with something of everything. `packed` is the bytes 1 to 3.
pub fn standalone(packed: &str) -> Vec<String> {
    let (hash, ground, whole) = (password_hash(), terrain(23), blob(&[0xff; 512]));
    let message = "<GridInstantMessage><fromAgentName>Ben Hill</fromAgentName><dialog>0</dialog>\
        <message>Tea &amp; cake?</message><binaryBucket>AA==</binaryBucket></GridInstantMessage>";
    let tables = format!(
        "UserAccounts: PrincipalID FirstName LastName Email Created UserLevel UserTitle
        #11, 'Ada', 'Lake', 'ada@example.org', 1300000000, 200, 'Reeve'
        #12, 'Ben', 'Hill', '', 1400000000, 0, ''
        #13, 'Cy', 'Barred', '', 1500000000, -1, ''
        '6571e388-6218-4574-87db-f9379718315e', 'GRID', 'SERVICES', '', 1, 240, ''

        auth: UUID passwordHash passwordSalt
        #11, '{hash}', '{SALT}'
        #13, '{hash}', '{SALT}'

        GridUser: UserID HomeRegionID HomePosition HomeLookAt LastRegionID LastPosition LastLookAt
        #11, #2, '<10,20,30>', '<0,1,0>', #1, '<100,100,50>', '<1,0,0>'

        Avatars: PrincipalID Name Value
        #11, 'Wearable 0:0', '00000000-0000-0000-0000-000000000029:00000000-0000-0000-0000-000000000033'
        #11, '_ap_2', #42
        #11, 'VisualParams', '1,2,3'
        #11, 'AvatarHeight', '1.75'

        AgentPrefs: PrincipalID AccessPrefs Language
        #11, 'A', 'de'

        inventoryfolders: folderID agentID parentFolderID folderName type version
        #31, #11, #0, 'My Inventory', 8, 4
        #32, #11, #31, 'Current Outfit', 46, 9
        #33, #99, #0, 'My Inventory', 8, 1

        inventoryitems: inventoryID avatarID parentFolderID assetID assetType invType inventoryName inventoryCurrentPermissions creatorID
        #41, #11, #31, #51, 13, 18, 'Größe', 4294967295, #12
        #43, #11, #32, #41, 24, 18, 'Größe', 32768, #11

        assets: id name assetType data CreatorID
        #51, 'Shape', 13, x'00ff41', #12

        regionsettings: regionUUID block_fly agent_limit maturity water_height elevation_1_nw covenant covenant_datetime TelehubObject
        #1, 1, 40, 2, 17.5, 12, #51, 7, #21
        #2, 0, 15, 0, 20, 10, #0, 0, #0

        spawn_points: RegionID Yaw Pitch Distance
        #1, 1.5, 0, 4

        regionenvironment: region_id llsd_settings
        #1, '<llsd><map><key>day_cycle</key><map/></map></llsd>'

        terrain: RegionUUID Revision Heightfield
        #1, 23, {ground}

        bakedterrain: RegionUUID Revision Heightfield
        #1, 23, x'00'

        land: UUID RegionUUID LocalLandID Bitmap Name Description OwnerUUID GroupUUID IsGroupOwned LandFlags MediaSize
        #61, #1, 3, {whole}, 'Yard', 'Muddy', #71, #71, 'True', 2147483649, '640,480'

        landaccesslist: LandUUID AccessUUID Flags Expires
        #61, #13, 2, 99

        prims: UUID SceneGroupID RegionUUID Name LinkNumber OwnerID CreatorID GroupPositionX GroupPositionY PositionZ RotationW OwnerMask TextureAnimation Density Vehicle lnkstBinData
        #23, #21, #1, 'Roof', 3, #12, #12, 100, 100, 2, 1, -1, NULL, 1000, '', NULL
        #22, #21, #1, 'Door', 2, #12, #12, 100, 100, 1, 1, -1, NULL, 1000, '', NULL
        #21, #21, #1, 'Barn', 1, #12, '00000000-0000-0000-0000-000000000063;http://far.example/;Di Far', CAST(100.123456 AS FLOAT), 100, 0, 1, -1, {packed}, 500, '<Vehicle><TYPE>2</TYPE></Vehicle>', x'010203'
        #24, #24, #9, 'Elsewhere', 0, #12, #12, 1, 1, 0, 1, -1, NULL, 1000, '', NULL

        primshapes: UUID ScaleX ScaleY ScaleZ PCode PathCurve ProfileCurve PathTwist Texture ExtraParams Media
        #21, 4, 5, 6, 9, 32, 5, -20, x'0708', x'00', '<OSMedia/>'
        #22, 1, 1, 1, 9, 16, 1, 0, x'', x'00', NULL
        #23, 1, 1, 1, 9, 16, 1, 0, x'', x'00', NULL

        primitems: itemID primID assetID assetType invType name ownerID currentPermissions
        #44, #22, #51, 10, 10, 'Hinge', #12, 32768

        estate_settings: EstateID EstateName EstateOwner PublicAccess TaxFree AllowDirectTeleport DenyMinors
        102, 'Fields', #11, 1, 0, 1, 0
        105, 'Private', #12, 0, 1, 0, 1

        estate_map: RegionID EstateID
        #1, 102
        #2, 105

        estate_managers: EstateID uuid
        102, #12

        estate_users: EstateID uuid
        105, #11

        estate_groups: EstateID uuid
        105, #71

        estateban: EstateID bannedUUID
        102, #13

        Friends: PrincipalID Friend Flags
        #11, #12, '5'
        #12, #11, '1'
        #11, #13, '0'

        userprofile: useruuid profileAboutText profileAllowPublish
        #11, 'Keeps bees', x'01'

        userpicks: pickuuid creatoruuid name posglobal
        #81, #11, 'Pond', '<256010.25,256020,22>'

        usernotes: useruuid targetuuid notes
        #11, #12, 'Owes honey'

        classifieds: classifieduuid
        #82

        MuteList: AgentID MuteID MuteName MuteType
        #11, #13, 'Cy Barred', 1

        im_offline: ID PrincipalID Message
        1, #12, '{message}'

        os_groups_groups: GroupID Location Name FounderID OwnerRoleID OpenEnrollment
        #71, '', 'Growers', #11, #72, '1'

        os_groups_roles: GroupID RoleID Name Title Powers
        #71, #0, 'Everyone', 'Grower', 0
        #71, #72, 'Owners', 'Head', 6

        os_groups_membership: GroupID PrincipalID SelectedRoleID
        #71, #11, #72

        os_groups_rolemembership: GroupID RoleID PrincipalID
        #71, #0, #11
        #71, #72, #11

        os_groups_principals: PrincipalID ActiveGroupID
        #11, #71"
    );
    self::tables(&tables)
}

/// With a blank line between them.
pub fn tables(text: &str) -> Vec<String> {
    text.split("\n\n").map(table).collect()
}
