//! Each format's row order, scale and refusals.

use super::*;

const SIZE: RegionSize = RegionSize::STANDARD;
const FORMATS: [Format; 4] = [Format::R32, Format::LindenRaw, Format::Png, Format::Terragen];

fn slope() -> Terrain {
    Terrain::from_fn(SIZE, |x, y| x as f32 / 10.0 + y as f32 / 3.0)
}

#[test]
fn every_format_holds_a_slope_to_its_step() {
    let slope = slope();
    for (format, step) in FORMATS.into_iter().zip([0.0, 0.1, 0.001, 0.001]) {
        let back = format.read(&format.write(&slope).unwrap(), SIZE).unwrap();
        for (x, y) in (0..256).flat_map(|x| [(x, 0), (x, 255), (7, x)]) {
            assert!((back.get(x, y) - slope.get(x, y)).abs() <= step, "{format:?} at {x}, {y}");
        }
    }
}

#[test]
fn an_eight_bit_colour_picture_begins_in_the_north_and_reaches_128_m() {
    let mut pixels = [0, 0, 0, 255].repeat(256 * 256);
    pixels[..8].copy_from_slice(&[255, 255, 255, 255, 255, 0, 0, 255]);
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 256, 256);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    let ground = Format::Png.read(&file, SIZE).unwrap();
    assert_eq!([ground.get(0, 255), ground.get(1, 255), ground.get(0, 0)], [128.0, 64.0, 0.0]);
}

#[test]
fn terragen_has_a_point_more_than_the_region_and_begins_in_the_south() {
    let mut file = b"TERRAGENTERRAIN SIZE\0\x01\0\0CRAD\0\0\0\0ALTW\x40\0\x0a\0".to_vec();
    file.extend((0..257 * 257).flat_map(|at| if at == 257 { [0, 0x40] } else { [0, 0] }));
    let ground = Format::Terragen.read(&file, SIZE).unwrap();
    assert_eq!([ground.get(0, 0), ground.get(0, 1)], [10.0, 26.0]);
}

#[test]
fn wrong_files_and_heights_that_do_not_fit_are_refused_with_the_cause() {
    let refusal =
        |format: Format, file: &[u8], size| format.read(file, size).unwrap_err().to_string();
    for format in FORMATS {
        let file = format.write(&slope()).unwrap();
        assert!(refusal(format, &file[..file.len() / 2], SIZE).contains("truncated"), "{format:?}");
        assert!(refusal(format, &file, 512.try_into().unwrap()).contains("512 m"), "{format:?}");
    }
    let mut ground = slope();
    ground.set(3, 5, f32::NAN);
    assert!(
        refusal(Format::R32, &Format::R32.write(&ground).unwrap(), SIZE).contains("3, 5 is NaN")
    );
    for (format, height) in [(Format::Png, 129.0), (Format::LindenRaw, 509.0), (Format::Png, -1.0)]
    {
        ground.set(3, 5, height);
        assert!(matches!(format.write(&ground), Err(TerrainError::CannotHold { .. })));
    }
    assert_eq!(Format::of(Path::new("Isle.F32")).unwrap(), Format::R32);
    assert!(Format::of(Path::new("isle.bmp")).is_err());
}
