//! PNG cost maps and height maps.

use png::{BitDepth, ColorType};
use throng_flow::{Cell, CostGrid, HeightMap, Picture};
use throng_math::vec2;

fn png(width: u32, colour: ColorType, depth: BitDepth, row: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, 1);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    if colour == ColorType::Indexed {
        encoder.set_palette(&[255, 255, 255, 0, 0, 0, 200, 200, 200][..]);
    }
    encoder.write_header().unwrap().write_image_data(row).unwrap();
    bytes
}

#[test]
fn every_colour_type_gives_the_same_costs() {
    use BitDepth::{Eight, Sixteen, Two};
    for (colour, depth, row) in [
        (ColorType::Grayscale, Eight, &[255, 0, 200][..]),
        (ColorType::Grayscale, Sixteen, &[255, 255, 0, 0, 200, 7]),
        (ColorType::GrayscaleAlpha, Eight, &[0, 0, 0, 255, 200, 255]),
        (ColorType::Rgb, Eight, &[255, 255, 255, 0, 0, 0, 250, 200, 150]),
        (ColorType::Rgba, Eight, &[9, 9, 9, 0, 0, 0, 0, 255, 0, 0, 0, 55]),
        (ColorType::Indexed, Two, &[0b0001_1000]),
    ] {
        let picture = Picture::decode(&png(3, colour, depth, row)).unwrap();
        assert_eq!(picture.costs().costs(), [1, CostGrid::WALL, 55], "{colour:?}");
    }
}

#[test]
fn heights_keep_sixteen_bits() {
    let bytes = png(3, ColorType::Grayscale, BitDepth::Sixteen, &[0, 0, 0, 1, 255, 255]);
    let heights = Picture::decode(&bytes).unwrap().heights(0.0, 65535.0);
    assert_eq!(heights.heights(), [0.0, 1.0, 65535.0]);
}

#[test]
fn pictures_that_are_cut_short_or_too_large_are_refused() {
    let bytes = png(3, ColorType::Grayscale, BitDepth::Eight, &[1, 2, 3]);
    // The last 16 bytes are a checksum and the end mark.
    assert!((0..bytes.len() - 20).all(|end| Picture::decode(&bytes[..end]).is_err()));
    let wide = png(4097, ColorType::Grayscale, BitDepth::Eight, &[0; 4097]);
    assert!(Picture::decode(&wide).unwrap_err().to_string().contains("from 1 to 4096"));
}

#[test]
fn a_plane_has_its_own_height_and_slope_everywhere() {
    let grid = CostGrid::new(9, 9).unwrap();
    let plane = HeightMap::new(&grid, |cell| 3.0 * cell.x as f32 - 4.0 * cell.y as f32);
    assert!(grid.cells().all(|cell| plane.rise(cell) == 5.0));
    assert_eq!(plane.at(vec2(2.75, 6.0)), 3.0 * 2.25 - 4.0 * 5.5);
    assert_eq!(plane.at(vec2(-7.0, 99.0)), plane.of(Cell::new(0, 8)));
}
