//! The texture entries that real viewers and OpenSimulator wrote.

use crate::archives::import;
use heartland::protocol::texture_entry::{Property, TextureEntry, textures};
use region_format::AssetId;

#[test]
fn a_material_is_added_to_every_real_entry_without_changing_the_rest() {
    let ((content, _), material) =
        (import("samples/hillpeople.oar", 256, 3), AssetId::from_u128(7));
    for prim in content.objects.iter().flat_map(|object| object.prims()) {
        let mut entry = TextureEntry::read(&prim.texture_entry).unwrap();
        entry.set(Property::Material, Some(2), material.0.as_bytes());
        let bytes = entry.to_bytes();
        assert!(bytes.starts_with(&prim.texture_entry), "{:?}", prim.texture_entry);
        assert_eq!(textures(&bytes), textures(&prim.texture_entry));
        assert!(TextureEntry::read(&bytes).unwrap().materials().eq([material]));
    }
}
