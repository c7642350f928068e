//! Draws a count on the tray's icon, since most trays show no text beside it.

use tauri::image::Image;

const ICON: Image = tauri::include_image!("icons/tray.png");
/// The disc, in the icon's lower right corner. The icon has 64 pixels a side.
const CENTRE: usize = 42;
const RADIUS: f32 = 22.0;
const RED: [u8; 3] = [0xd9, 0x2d, 0x20];
/// Five rows of three dots, the top row first.
const DIGITS: [u16; 9] = [
    0b010_110_010_010_111,
    0b111_001_111_100_111,
    0b111_001_111_001_111,
    0b101_101_111_001_001,
    0b111_100_111_001_111,
    0b111_100_111_101_111,
    0b111_001_001_010_010,
    0b111_101_111_101_111,
    0b111_101_111_001_111,
];
const PLUS: u16 = 0b000_010_111_010_000;

pub fn icon(count: usize) -> Image<'static> {
    let (glyphs, dot) = match count {
        0 => return ICON,
        1..=9 => (vec![DIGITS[count - 1]], 6),
        _ => (vec![DIGITS[8], PLUS], 5),
    };
    let (left, top) = (CENTRE - (glyphs.len() * 4 - 1) * dot / 2, CENTRE - 5 * dot / 2);
    let is_inked = |x: usize, y: usize| {
        let (column, row) = (x.checked_sub(left)? / dot, y.checked_sub(top)? / dot);
        let glyph = glyphs.get(column / 4).filter(|_| column % 4 < 3 && row < 5)?;
        Some((glyph >> (14 - row * 3 - column % 4)) & 1 == 1)
    };
    let (mut rgba, width) = (ICON.rgba().to_vec(), ICON.width() as usize);
    for (index, pixel) in rgba.chunks_exact_mut(4).enumerate() {
        let (x, y) = (index % width, index / width);
        let off = |at: usize| at as f32 + 0.5 - CENTRE as f32;
        let cover = (RADIUS - off(x).hypot(off(y))).clamp(0.0, 1.0);
        let [red, green, blue] = if is_inked(x, y) == Some(true) { [255; 3] } else { RED };
        for (old, new) in pixel.iter_mut().zip([red, green, blue, 255]) {
            *old = (f32::from(*old) * (1.0 - cover) + f32::from(new) * cover).round() as u8;
        }
    }
    Image::new_owned(rgba, ICON.width(), ICON.height())
}
