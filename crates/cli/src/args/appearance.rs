//! The arguments of `appearance`. Doc comments here are the help text.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use flowsmith_protocol::method::{
    Accent, ColourMode, Skin, Wallpaper, WallpaperArea, WallpaperPosition,
};

use super::word;

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum AppearanceCommand {
    /// Show the present choices
    Show,
    /// Change some of them, at once in every open window
    #[command(arg_required_else_help = true)]
    Set(Box<AppearanceArgs>),
    /// List the fonts that can be fetched
    Fonts,
    /// Go back to the standard look, and remove the copy of your picture and the fetched fonts
    Reset,
}

#[derive(Debug, Args)]
pub struct AppearanceArgs {
    /// Light, dark, or as the system is
    #[arg(long, ignore_case = true, value_parser = word::<ColourMode>(ColourMode::WORDS))]
    pub theme: Option<ColourMode>,
    /// The surfaces, lines, corners and code colours
    #[arg(long, ignore_case = true, value_parser = word::<Skin>(Skin::WORDS))]
    pub skin: Option<Skin>,
    /// The colour of buttons and links; `skin` is the skin's own
    #[arg(long, ignore_case = true, value_parser = word::<Accent>(Accent::WORDS))]
    pub accent: Option<Accent>,
    /// One from the gallery; `image` is the picture that you last gave
    #[arg(long, ignore_case = true, value_parser = word::<Wallpaper>(Wallpaper::WORDS))]
    pub wallpaper: Option<Wallpaper>,
    /// Make a PNG, JPEG, WebP, GIF or AVIF of up to 5 MiB the wallpaper
    #[arg(long, value_name = "FILE", conflicts_with = "wallpaper")]
    pub image: Option<PathBuf>,
    /// What the wallpaper is behind
    #[arg(long, value_name = "AREA", ignore_case = true, value_parser = word::<WallpaperArea>(WallpaperArea::WORDS))]
    pub wallpaper_area: Option<WallpaperArea>,
    /// From 0 to 100
    #[arg(long, value_name = "PERCENT")]
    pub wallpaper_opacity: Option<u32>,
    /// The part that stays in view when it is cropped
    #[arg(long, value_name = "SIDE", ignore_case = true, value_parser = word::<WallpaperPosition>(WallpaperPosition::WORDS))]
    pub wallpaper_position: Option<WallpaperPosition>,
    /// `standard`, one that `appearance fonts` lists, which is then fetched, or `installed:NAME`
    #[arg(long)]
    pub font: Option<String>,
    /// The same, for code and the terminal
    #[arg(long, value_name = "FONT")]
    pub code_font: Option<String>,
    /// The size of the app's text, from 11 to 17
    #[arg(long, value_name = "PIXELS")]
    pub app_size: Option<u32>,
    /// The size of messages, from 12 to 22
    #[arg(long, value_name = "PIXELS")]
    pub chat_size: Option<u32>,
    /// From 300 to 500
    #[arg(long)]
    pub weight: Option<u32>,
    /// From 1.3 to 2
    #[arg(long, value_name = "TIMES")]
    pub line_height: Option<f64>,
    /// From -0.02 to 0.12
    #[arg(long, value_name = "EMS", allow_negative_numbers = true)]
    pub letter_spacing: Option<f64>,
}
