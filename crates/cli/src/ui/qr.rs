//! Draws a QR code with two modules to a character, which makes them about square.

use std::fmt::Write;

/// The light border that the standard asks for, and the least that is drawn.
const MARGINS: [usize; 2] = [4, 2];
/// Of the 256 colours, these two are no theme's to change.
const BLACK: u8 = 16;
const WHITE: u8 = 231;

/// `rows` has `1` for dark. Gives `None` if it does not fit in `columns`. Without colour the light modules are ink,
/// which suits a dark theme.
pub fn draw(rows: &[String], columns: usize, colour: bool) -> Option<String> {
    let margin = MARGINS.into_iter().find(|margin| rows.len() + 2 * margin <= columns)?;
    let side = rows.len() + 2 * margin;
    let is_dark = |x: usize, y: usize| {
        let row = rows.get(y.wrapping_sub(margin));
        row.and_then(|row| row.as_bytes().get(x.wrapping_sub(margin))) == Some(&b'1')
    };
    let mut drawn = String::new();
    for y in (0..side).step_by(2) {
        let mut ground = None;
        for (upper, lower) in (0..side).map(|x| (is_dark(x, y), is_dark(x, y + 1))) {
            // A background fills the gap between lines, which a block character may not.
            if colour && ground.replace(upper) != Some(upper) {
                let (back, fore) = if upper { (BLACK, WHITE) } else { (WHITE, BLACK) };
                write!(drawn, "\x1b[48;5;{back};38;5;{fore}m").ok();
            }
            drawn.push(match (upper, lower) {
                _ if colour && upper == lower => ' ',
                _ if colour => '▄',
                (true, true) => ' ',
                (true, false) => '▄',
                (false, true) => '▀',
                (false, false) => '█',
            });
        }
        drawn.push_str(if colour { "\x1b[0m\n" } else { "\n" });
    }
    Some(drawn)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_margin_shrinks_before_the_code_is_left_out() {
        let rows = ["110", "011", "101"].map(String::from);
        assert_eq!(draw(&rows, 6, false), None);
        assert_eq!(draw(&rows, 7, false).unwrap(), "███████\n██▄ ▀██\n██▄█▄██\n███████\n");
        assert_eq!(draw(&rows, 80, false).unwrap().lines().next(), Some("███████████"));
    }

    #[test]
    fn with_colour_no_module_is_left_to_the_theme() {
        let drawn = draw(&["110", "011", "101"].map(String::from), 7, true).unwrap();
        let (light, dark) = ("\x1b[48;5;231;38;5;16m", "\x1b[48;5;16;38;5;231m");
        assert_eq!(drawn.lines().nth(1).unwrap(), format!("{light}  {dark}▄ {light}▄  \x1b[0m"));
    }
}
