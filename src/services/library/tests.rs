//! The generated library, and small trees in OpenSimulator's layout.

use super::*;
use crate::services::embedded;
use region_format::AssetId;
use std::fs;

const FILES: [(&str, &str); 6] = [
    (
        "inventory/Libraries.xml",
        r#"<Nini><Section Name="Root"><Key Name="RootVersion" Value="3"/></Section>
        <Section Name="Site"><Key Name="foldersFile" Value="Site\Folders.xml"/>
        <Key Name="itemsFile" Value="Site/Items.xml"/></Section></Nini>"#,
    ),
    (
        "inventory/Site/Folders.xml",
        r#"<Nini><Section Name="Signs"><Key Name="name" Value="Signs &amp; maps"/>
        <Key Name="folderID" Value="00000000-0000-0000-0000-000000000001"/></Section></Nini>"#,
    ),
    (
        "inventory/Site/Items.xml",
        r#"<Nini><!-- one item --><Section Name="Rules"><Key Name="name" Value="Rules"/>
        <Key Name="inventoryID" Value="00000000-0000-0000-0000-000000000002"/>
        <Key Name="folderID" Value="00000000-0000-0000-0000-000000000001"/>
        <Key Name="assetID" Value="00000000-0000-0000-0000-000000000003"/>
        <Key Name="inventoryType" Value="7"/></Section></Nini>"#,
    ),
    (
        "assets/AssetSets.xml",
        r#"<Nini><Section Name="Site"><Key Name="file" Value="Set.xml"/></Section></Nini>"#,
    ),
    (
        "assets/Set.xml",
        r#"<Nini><Section Name="Rules"><Key Name="fileName" Value="rules.txt"/>
        <Key Name="assetID" Value="00000000-0000-0000-0000-000000000003"/>
        <Key Name="assetType" Value="7"/></Section></Nini>"#,
    ),
    ("assets/rules.txt", "Be kind."),
];

/// The library and the data of its one asset, after each file has been through `edit`.
fn open(edit: impl Fn(&str) -> String) -> Result<(Library, Vec<u8>), String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in FILES {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, if name.ends_with(".xml") { edit(text) } else { text.into() }).unwrap();
    }
    let (assets, file) = (embedded::in_memory().unwrap().assets, folder.path().join(FILES[0].0));
    let library = Library::open("Ours", Some(&file), &*assets);
    let asset = assets.get(AssetId::from_u128(3)).unwrap();
    assert_eq!(asset.is_some(), library.is_ok());
    Ok((library.map_err(|error| format!("{error:#}"))?, asset.unwrap().data))
}

#[test]
fn a_tree_is_read_however_it_was_saved() {
    let (library, data) = open(str::to_owned).unwrap();
    assert_eq!(data, b"Be kind.");
    let names: Vec<_> = library.skeleton().iter().map(|folder| &*folder.name).collect();
    assert_eq!(names, ["Ours", "Signs & maps"]);
    let rules = library.item(ItemId::from_u128(2)).unwrap();
    assert_eq!((rules.owner, rules.asset_type.0), (LIBRARY_OWNER, 7));
    assert_eq!(library.contents(FolderId::from_u128(1)).unwrap().items.first(), Some(rules));

    let typed = |text: &str| {
        let text = text.replace('\n', "\r\n").replace("ID\"", "Id\"").replace("ue=\"", "ue = \" ");
        format!("\u{feff}{text}\r\n")
    };
    assert_eq!(open(typed).unwrap().0.skeleton(), library.skeleton());
}

#[test]
fn a_changed_library_has_another_version() {
    let version = |name| {
        let edit = |text: &str| text.replace("Value=\"Rules\"", name);
        open(edit).unwrap().0.contents(FolderId::from_u128(1)).unwrap().folder.version
    };
    assert_ne!(version("Value=\"Rules\""), version("Value=\"Laws\""));
}

#[test]
fn an_error_names_the_file_and_the_cause() {
    let cases = [
        ("Site/Items", "Site/Gone", "Gone.xml", "cannot read"),
        ("rules.txt", "gone.txt", "gone.txt", "cannot read the asset"),
        ("0002\"", "2\"", "Items.xml, section \"Rules\"", "inventoryID cannot be"),
        ("0001\"/>\n", "0009\"/>\n", "Items.xml", "is not listed"),
        ("0001\"/></Section></Nini>", "0001\"/>", "Folders.xml", "ends before"),
        ("<!-- one item -->", "\n<Item/>", "Items.xml: line 2", "<Item> does not belong"),
        ("sFile", "s", "Libraries.xml", "no folder or item"),
    ];
    for (from, to, file, cause) in cases {
        let error = open(|text| text.replace(from, to)).unwrap_err();
        assert!(error.contains(file) && error.contains(cause), "{error}");
    }
}

#[test]
fn the_generated_library_is_the_same_at_each_start() {
    let assets = embedded::in_memory().unwrap().assets;
    let [first, second] = [(); 2].map(|()| Library::open("Library", None, &*assets).unwrap());
    assert!(first.items.len() > 20);
    assert_eq!((first.skeleton, first.items), (second.skeleton, second.items));
}
