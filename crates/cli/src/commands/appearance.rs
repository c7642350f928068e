//! `appearance`: shows and changes how the cockpit looks on this machine.

use std::{fs, path::Path};

use base64::{Engine, prelude::BASE64_STANDARD};
use flowsmith_protocol::{
    method::{
        AppearanceGet, AppearanceReset, AppearanceSet, AppearanceView, FontView,
        MAX_WALLPAPER_BYTES, Wallpaper,
    },
    rpc::Error,
};

use crate::{
    Exit, Result,
    args::{AppearanceArgs, AppearanceCommand},
    context::Context,
    ui::{Text, Tone},
};

pub async fn execute(cx: &mut Context<'_>, command: Option<AppearanceCommand>) -> Result<Exit> {
    let view = match command.unwrap_or(AppearanceCommand::Show) {
        AppearanceCommand::Show => cx.daemon.call(&AppearanceGet {}).await?,
        AppearanceCommand::Set(args) => cx.daemon.call(&change(*args)?).await?,
        AppearanceCommand::Reset => cx.daemon.call(&AppearanceReset {}).await?,
        AppearanceCommand::Fonts => {
            let fonts = cx.daemon.call(&AppearanceGet {}).await?.fonts;
            let rows: Vec<_> = fonts.iter().map(font_row).collect();
            return cx.out.result(&fonts, Text::default().table("", &rows)).map(|()| Exit::DONE);
        }
    };
    cx.out.result(&view, &describe(&view))?;
    let Some(problem) = &view.problem else { return Ok(Exit::DONE) };
    let hint = "Mend it, or run `flowsmith appearance reset`, which sets it aside.";
    cx.out.tell(&crate::render::problem(problem, Some(hint)));
    Ok(Exit::FAILED)
}

fn change(args: AppearanceArgs) -> Result<AppearanceSet> {
    Ok(AppearanceSet {
        theme: args.theme,
        skin: args.skin,
        accent: args.accent,
        wallpaper: args.wallpaper,
        wallpaper_area: args.wallpaper_area,
        wallpaper_opacity: args.wallpaper_opacity,
        wallpaper_position: args.wallpaper_position,
        font: args.font,
        code_font: args.code_font,
        app_size: args.app_size,
        chat_size: args.chat_size,
        weight: args.weight,
        line_height: args.line_height.map(finite).transpose()?,
        letter_spacing: args.letter_spacing.map(finite).transpose()?,
        image: args.image.as_deref().map(picture).transpose()?,
    })
}

/// JSON would carry any other as "no change".
fn finite(number: f64) -> Result<f64> {
    number
        .is_finite()
        .then_some(number)
        .ok_or_else(|| Error::invalid(format!("{number} is not a number")))
}

fn picture(path: &Path) -> Result<String> {
    let cannot = |why: String| Error::invalid(format!("cannot use {}: {why}", path.display()));
    let found = path.metadata().map_err(|error| cannot(error.to_string()))?;
    if !found.is_file() || found.len() > MAX_WALLPAPER_BYTES as u64 {
        return Err(cannot(format!("it is not a file of up to {} MiB", MAX_WALLPAPER_BYTES >> 20))
            .hint("The cockpit's Appearance pane takes a larger picture, and scales it down."));
    }
    fs::read(path)
        .map(|bytes| BASE64_STANDARD.encode(bytes))
        .map_err(|error| cannot(error.to_string()))
}

fn describe(AppearanceView { appearance: it, fonts, .. }: &AppearanceView) -> Text {
    let font = |id: &String| match fonts.iter().find(|font| font.id == *id) {
        Some(font) if !font.is_fetched => format!("{id} (not fetched: set it again)"),
        _ => id.clone(),
    };
    let wallpaper = match it.wallpaper {
        Wallpaper::None => it.wallpaper.to_string(),
        name => format!(
            "{name}, behind the {}, {}%, {}",
            it.wallpaper_area, it.wallpaper_opacity, it.wallpaper_position
        ),
    };
    let rows = [
        ("Theme", it.theme.map_or("as each browser has it".into(), |it| it.to_string())),
        ("Skin", it.skin.to_string()),
        ("Accent", it.accent.to_string()),
        ("Wallpaper", wallpaper),
        ("Font", font(&it.font)),
        ("Code font", font(&it.code_font)),
        ("App size", format!("{} px", it.app_size)),
        ("Chat size", format!("{} px", it.chat_size)),
        ("Weight", it.weight.to_string()),
        ("Line height", it.line_height.to_string()),
        ("Letter spacing", format!("{} em", it.letter_spacing)),
    ];
    let mut text = Text::default();
    text.table("", &rows.map(|(name, value)| vec![(Tone::Dim, name.into()), (Tone::Plain, value)]));
    text
}

fn font_row(font: &FontView) -> Vec<(Tone, String)> {
    let kind = match (font.is_for_code, font.has_chinese) {
        (true, _) => "code",
        (false, true) => "Chinese text",
        (false, false) => "text",
    };
    vec![
        (Tone::Strong, font.id.clone()),
        (Tone::Plain, font.name.clone()),
        (Tone::Dim, kind.into()),
        (Tone::Dim, format!("{} kB", font.bytes.div_ceil(1000))),
        (Tone::Good, if font.is_fetched { "fetched" } else { "" }.into()),
    ]
}
