//! The map of a real archive, from the real server.

use crate::binary::World;
use crate::material;
use std::collections::HashSet;
use std::io::Cursor;

#[test]
fn the_tile_of_a_real_archive_shows_water_and_many_colours() {
    let (world, archive) = (World::default(), material("samples/hillpeople.oar"));
    world.run(&["import", "oar", archive.to_str().unwrap(), "--region", "Heartland"]).unwrap();
    let server = world.serve().unwrap();
    let address = server.shown("ready").unwrap().split(' ').find(|word| word.starts_with("http"));
    let mut reply = ureq::get(format!("{}map-1-1000-1000-objects.jpg", address.unwrap())).call();
    let jpeg = reply.as_mut().unwrap().body_mut().read_to_vec().unwrap();
    let bytes = zune_jpeg::JpegDecoder::new(Cursor::new(jpeg)).decode().unwrap();

    let (pixels, _) = bytes.as_chunks::<3>();
    let water = pixels.iter().filter(|[red, _, blue]| blue.saturating_sub(*red) > 40).count();
    let shades: HashSet<_> = pixels.iter().map(|pixel| pixel.map(|channel| channel / 16)).collect();
    assert_eq!(pixels.len(), 256 * 256);
    assert!((1000..60_000).contains(&water) && shades.len() > 80, "{water} {}", shades.len());
}
