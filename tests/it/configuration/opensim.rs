//! What becomes of an installation's settings.

use super::{assert_has, install, read};
use heartland::host::opensim::settings::{Fate, RULES, rule_for};
use heartland::host::opensim::{Carried, Installation, Mode};
use heartland::settings::{Service, Settings};

const DEFAULTS: &str = "[Startup]\nFrameTime = 0.0909\nPhysicalPrimMax = 64\nphysics = ubODE
    save_crashes = false\n[InterestManagement]\nObjectsCullingByDistance = false";
const OWN: &str = "[Const]
Port = 9100
[Startup]
PhysicalPrimMax = 32
NonPhysicalPrimMax = 256
physics = BulletSim
save_crashes = false
regionload_regionsdir = Land\\Files
[Network]
http_listener_port = ${Const|Port}
[AccessControl]
DeniedClients = Copybot, Other
[InterestManagement]
ReprioritizationInterval = 2500.0
[EntityTransfer]
AllowAvatarCrossing = False
[Chat]
say_distance = 0
[GridInfoService]
gridname = Café Hill
[YEngine]
Enabled = true
MinTimerInterval = 0.5
";
const REGION: &str = "[Farm]\nRegionUUID = 00000000-0000-0000-0000-00000000000a
Location = 1000,1000\nExternalHostName = 192.0.2.7\nMaxAgent = 5";

fn carry(own: &[u8]) -> Carried {
    let files = [
        ("OpenSimDefaults.ini", DEFAULTS.as_bytes()),
        ("OpenSim.ini", own),
        ("land/files/Regions.ini", REGION.as_bytes()),
    ];
    Installation::read(install(&files).path()).unwrap().carry_settings()
}

fn notes(carried: &Carried) -> String {
    carried.notes.iter().map(|note| format!("{note}\n")).collect()
}

#[test]
fn a_standalone_keeps_what_differs_and_hears_why_the_rest_is_left() {
    let carried = carry(OWN.as_bytes());
    let expected = r#"public_address = "192.0.2.7"
grid_name = "Café Hill"
port = 9100
max_physical_prim_size = 32
denied_viewers = ["Copybot", "Other"]

[interest]
reprioritization_seconds = 2.5

[travel]
allow_avatar_crossing = false
"#;
    assert_eq!((carried.toml.as_str(), carried.http_port), (expected, 9100));
    let notes = notes(&carried);
    assert_has(
        &notes,
        &[
            "[Startup] PhysicalPrimMax became max_physical_prim_size = 32",
            "[Startup] NonPhysicalPrimMax not carried: the same as",
            "[Startup] physics not carried: there is one physics engine",
            "[YEngine] Enabled not carried: Heartland has its own script engine",
            "[YEngine] MinTimerInterval not carried: scripts' limits and delays are fixed",
            "OpenSim.ini, line 18: say_distance cannot become say_distance: must be a number from 1",
            "did you mean MaxAgents?",
        ],
    );
    assert!(!notes.contains("save_crashes") && !notes.contains("FrameTime"), "{notes}");
}

#[test]
fn the_settings_are_the_same_however_the_file_was_saved_or_typed() {
    let typed = |open: &str, close: &str| {
        let line = |line: &str| match line.split_once(" = ") {
            Some((key, value)) => format!("\t{}={open}{value}{close}\n\n", key.to_lowercase()),
            None => format!("  ; a = \"\n# note\n{} ; note\n", line.to_uppercase()),
        };
        OWN.lines().map(line).collect::<String>().into_bytes()
    };
    let marked = format!("\u{feff}{}", OWN.replace('\n', "\r\n"));
    for form in [
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.into_bytes(),
        [b"; caf\xe9\n", OWN.replace("False", "Off # for now").as_bytes()].concat(),
        typed("", " ; note"),
        typed(" \"", "\";"),
        typed("“", "”"),
    ] {
        assert_eq!(carry(&form).toml, carry(OWN.as_bytes()).toml, "{}", form.escape_ascii());
    }
}

#[test]
fn a_grid_installation_becomes_a_grid_table_and_no_note_holds_a_secret() {
    let own = r#"[Modules]
        EntityTransferModule = HGEntityTransferModule
        [GridService]
        NetworkConnector = "Connectors.dll:GridServicesConnector"
        GridServerURI = "http://192.0.2.1:8003/"
        [GridInfo]
        GridInfoURI = "http://192.0.2.1:8002"
        [Network]
        AuthType = BasicHttpAuthentication
        HttpAuthUsername = region
        HttpAuthPassword = "hunter2;#\x"
        [DatabaseService]
        ConnectionString = "Data Source=db;Password=hunter2${x}"
        [AssetService]
        AssetServerURI = http://192.0.2.2
        [InventoryService]
        InventoryServerURI = http://192.0.2.1:8003
        [AvatarService]
        AvatarServerURI = http://me:hunter2@192.0.2.3
        [Groups]
        GroupsServerURI = http://192.0.2.4/xmlrpc.php"#;
    let installation = read(&[("OpenSim.ini", own)]).unwrap();
    assert!(installation.mode() == Mode::Grid && installation.uses_hypergrid());
    let carried = installation.carry_settings();
    let grid = toml::from_str::<Settings>(&carried.toml).unwrap().grid.unwrap();
    assert_eq!(grid.private_url.to_string(), "http://192.0.2.1:8003");
    assert_eq!(grid.login_url.unwrap().to_string(), "http://192.0.2.1:8002");
    assert_eq!(grid.password.unwrap().0, r"hunter2;#\x");
    assert_eq!(Vec::from_iter(grid.services.into_keys()), [Service::Assets]);
    let notes = notes(&carried);
    assert_has(&notes, &["Hypergrid is not supported", "HttpAuthPassword became grid.password\n"]);
    assert!(!notes.contains("hunter2"), "{notes}");
}

#[test]
fn the_threat_level_is_carried_and_a_high_one_is_warned_of() {
    let level = |name: &str| {
        let own = format!("[OSSL]\nOSFunctionThreatLevel = {name}\nAllow_osKickAvatar = false");
        let carried = carry(own.as_bytes());
        let is_warned = notes(&carried).contains("Allow_ keys no longer narrow it");
        (
            carried
                .toml
                .lines()
                .find_map(|it| it.strip_prefix("os_threat_level = "))
                .map(String::from),
            is_warned,
        )
    };
    assert_eq!(level("veryhigh"), (Some("\"VeryHigh\"".into()), true));
    assert_eq!(level("NoAccess"), (Some("\"None\"".into()), false));
    assert_eq!([level("VeryLow"), level("Lots")], [(None, false), (None, false)]);
}

#[test]
fn the_addresses_that_scripts_may_call_are_carried() {
    let own = "[Network]\nOutboundDisallowForUserScriptsExcept = 192.0.2.9:80|192.0.2.16/28
        OutboundDisallowForUserScripts = 198.51.100.0/24";
    let lines = [
        r#"script_http_allow = ["192.0.2.9:80", "192.0.2.16/28"]"#,
        r#"script_http_deny = ["198.51.100.0/24"]"#,
    ];
    assert_has(&carry(own.as_bytes()).toml, &lines);
    let usual = read(&[("OpenSimDefaults.ini", own), ("OpenSim.ini", "")]).unwrap();
    assert!(!usual.carry_settings().toml.contains("script_http_deny"));
}

#[test]
fn every_rule_can_apply_and_the_manual_shows_them_all() {
    let code = |names: &str| format!("`{}`", names.replace(' ', "`, `"));
    let mut rows = String::new();
    for rule in RULES {
        let first = |names: &str| names.split(' ').next().unwrap().replace(['*', '?'], "x");
        let found = rule_for(&first(rule.sections), &first(rule.keys)).unwrap();
        assert_eq!((found.sections, found.keys), (rule.sections, rule.keys));
        let fate = match rule.fate {
            Fate::Becomes(ours, _) => {
                let refusal =
                    toml::from_str::<Settings>(&format!("{ours} = 1979-05-27")).unwrap_err();
                assert!(!refusal.message().contains("`, expected one of"), "{refusal}");
                code(ours)
            }
            Fate::Ignored(reason) => format!("None: {reason}"),
            Fate::Unenforced(remedy) => format!("None, with a warning: {remedy}"),
        };
        rows += &format!("| {} | {} | {fate} |\n", code(rule.sections), code(rule.keys));
    }
    let manual = include_str!("../../../docs/opensim-settings.md");
    assert!(manual.contains(&format!("---|\n{rows}\n")), "the table should be:\n{rows}");
}
