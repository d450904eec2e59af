//! Real region files and archives, through the real command.

use crate::binary::World;
use crate::material;
use heartland::host::config::Config;
use heartland::host::data_folder::DataFolder;
use std::fs;

#[test]
fn a_started_world_holds_every_prim_of_its_archives() {
    // In the order of the regions.
    let archives = [
        ("Alpha", "samples/hillpeople.oar", (253, 682)),
        ("Beta", "samples/penrose.oar", (1, 1)),
        ("Wide", "wire/oars/birch-512.oar", (6, 8)),
        ("Far", "wire/oars/alder-256.oar", (6, 8)),
    ];
    let ini = fs::read_to_string(material("journeys/Regions.ini")).unwrap();
    let world = World::with_regions(&on_any_port(&ini));
    for (region, file, _) in archives {
        let file = material(file);
        world.run(&["import", "oar", file.to_str().unwrap(), "--region", region]).unwrap();
    }
    for _ in ["start", "restart"] {
        let server = world.serve().unwrap();
        let regions = server.status().regions;
        let held: Vec<_> =
            regions.iter().map(|one| (&*one.name, (one.objects, one.prims))).collect();
        assert_eq!(held, archives.map(|(region, _, counts)| (region, counts)));
        assert!(server.stop("TERM").success());
    }
}

#[test]
fn a_distributions_region_file_is_read_as_it_is() {
    let ini = fs::read_to_string(material("samples/Regions-var512.ini")).unwrap();
    let world = World::with_regions(&ini);
    let config = Config::load(DataFolder::open(world.path("")).unwrap(), 0, 0).unwrap();
    let [region] = &config.regions[..] else { panic!("{:?}", config.regions) };
    assert_eq!((&*region.name, region.location()), ("My World", [5000, 5000]));
    assert_eq!((region.size.metres(), &*region.bind.to_string()), (512, "0.0.0.0:9000"));
}

fn on_any_port(ini: &str) -> String {
    ini.replace("InternalPort", "; InternalPort")
}
