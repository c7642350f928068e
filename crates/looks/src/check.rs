//! What an appearance may hold. The cockpit writes these values into a style sheet.

use std::{fmt::Display, ops::RangeInclusive};

use base64::{Engine, prelude::BASE64_STANDARD};
use flowsmith_protocol::{
    method::{Appearance, MAX_WALLPAPER_BYTES},
    rpc::Error,
};

use crate::{
    Result,
    catalogue::{FONTS, Kind},
};

const STANDARD: &str = "standard";
const INSTALLED: &str = "installed:";
const MAX_NAME: usize = 100;
const PICTURES: [&str; 5] = ["png", "jpg", "webp", "gif", "avif"];

/// With its fonts spelled as they are stored.
pub(crate) fn appearance(it: Appearance) -> Result<Appearance> {
    within("the wallpaper's opacity", it.wallpaper_opacity, 0..=100)?;
    within("the app's text size", it.app_size, 11..=17)?;
    within("the chat's text size", it.chat_size, 12..=22)?;
    within("the weight", it.weight, 300..=500)?;
    within("the line height", it.line_height, 1.3..=2.0)?;
    within("the letter spacing", it.letter_spacing, -0.02..=0.12)?;
    Ok(Appearance { font: font(&it.font, false)?, code_font: font(&it.code_font, true)?, ..it })
}

fn within<T: PartialOrd + Display>(what: &str, value: T, range: RangeInclusive<T>) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    let (least, most) = range.into_inner();
    Err(Error::invalid(format!("{what} is from {least} to {most}, and cannot be {value}")))
}

fn font(choice: &str, is_for_code: bool) -> Result<String> {
    let choice = choice.trim();
    if let Some((start, name)) = choice.split_at_checked(INSTALLED.len())
        && start.eq_ignore_ascii_case(INSTALLED)
    {
        let name = name.trim().trim_matches(['"', '\'']).trim();
        let is_plain = |it: char| it.is_alphanumeric() || " -_.+&()".contains(it);
        if name.is_empty() || name.chars().count() > MAX_NAME || !name.chars().all(is_plain) {
            let why = format!(
                "a font's name has 1 to {MAX_NAME} letters, digits, spaces and any of -_.+&()"
            );
            return Err(Error::invalid(why).hint("Name one family, as your system lists it."));
        }
        return Ok(format!("{INSTALLED}{name}"));
    }
    let fitting = FONTS.iter().filter(|font| !is_for_code || font.kind == Kind::Code);
    let known: Vec<_> =
        [(STANDARD, STANDARD)].into_iter().chain(fitting.map(|it| (it.id, it.name))).collect();
    let found = known
        .iter()
        .find(|(id, name)| choice.eq_ignore_ascii_case(id) || choice.eq_ignore_ascii_case(name));
    found.map(|(id, _)| (*id).into()).ok_or_else(|| {
        let ids: Vec<_> = known.iter().map(|(id, _)| *id).collect();
        let (kind, shown) =
            (if is_for_code { "code font" } else { "font" }, choice.chars().take(MAX_NAME));
        Error::invalid(format!("there is no {kind} `{}`", String::from_iter(shown))).hint(format!(
            "Choose one of {}, or write `{INSTALLED}NAME` for a font of this machine.",
            ids.join(", ")
        ))
    })
}

/// Known by its content. SVG is left out, since it can hold scripts and need have no size.
pub(crate) fn picture(base64: &str) -> Result<Vec<u8>> {
    let too_large =
        || Error::invalid(format!("a wallpaper has at most {} MiB", MAX_WALLPAPER_BYTES >> 20));
    if base64.len() > MAX_WALLPAPER_BYTES.div_ceil(3) * 4 {
        return Err(too_large());
    }
    let bytes = BASE64_STANDARD
        .decode(base64)
        .map_err(|_| Error::invalid("the picture is not in base64"))?;
    if bytes.len() > MAX_WALLPAPER_BYTES {
        return Err(too_large());
    }
    match infer::get(&bytes).map(|kind| kind.extension()) {
        Some(kind) if PICTURES.contains(&kind) => Ok(bytes),
        kind => {
            let found = kind.map_or("no picture".into(), str::to_uppercase);
            Err(Error::invalid(format!(
                "a wallpaper is PNG, JPEG, WebP, GIF or AVIF, and this is {found}"
            )))
        }
    }
}
