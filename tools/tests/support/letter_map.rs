//! A map with a letter on it, which no turn or reflection leaves the same.

use std::path::Path;

use glam::{Vec2, vec2};

/// Each character is a square of 8 cells of a metre.
pub const LETTER: [&str; 7] =
    ["......", ".@@@@.", ".@....", ".@@@..", ".@....", ".@....", "......"];
pub const EXTENT: Vec2 = vec2(48.0, 56.0);

/// Writes the map as a PNG or as a Moving AI file, by its name, and gives a scenario that has it.
pub fn write(path: &Path) -> String {
    let widen = |row: &str| row.bytes().flat_map(|sign| [sign; 8]).collect::<Vec<_>>();
    let rows: Vec<_> = LETTER.iter().flat_map(|row| vec![widen(row); 8]).collect();
    let mut bytes = Vec::new();
    if path.extension().unwrap() == "png" {
        let greys =
            Vec::from_iter(rows.concat().iter().map(|&it| if it == b'@' { 0 } else { 255 }));
        png::Encoder::new(&mut bytes, 48, 56)
            .write_header()
            .unwrap()
            .write_image_data(&greys)
            .unwrap();
    } else {
        bytes = [b"type octile\nheight 56\nwidth 48\nmap\n".into(), rows.join(&b'\n')].concat();
    }
    std::fs::write(path, bytes).unwrap();
    format!(
        "map = {{ file = '{}', cell = 1 }}
        units.post = {{ speed = 0 }}
        armies = [{{ unit = 'post', team = 0, count = 4, area = [38, 46, 42, 50] }}]",
        path.display()
    )
}

/// Reads the letter from a picture, given the pixel of each place on the map. Only grass is green.
pub fn read(pixels: &[[u8; 3]], width: u32, pixel_of: impl Fn(Vec2) -> Vec2) -> Vec<String> {
    let sign = |x: u8, y: u8| {
        let pixel = pixel_of(vec2(x.into(), y.into()) * 8.0 + 4.5).as_uvec2();
        let [_, green, blue] = pixels[(pixel.y * width + pixel.x) as usize].map(f32::from);
        if green > 1.35 * blue { '.' } else { '@' }
    };
    (0..7).map(|y| (0..6).map(|x| sign(x, y)).collect()).collect()
}
