//! Parameters and results of the methods about how the cockpit looks on this machine.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::words;

words! {
    ColourMode { System = "system", Light = "light", Dark = "dark" }
}

words! {
    Skin {
        Graphite = "graphite",
        Vellum = "vellum",
        Blueprint = "blueprint",
        Moss = "moss",
        Afterglow = "afterglow",
        Foundry = "foundry",
    }
}

words! {
    Accent {
        /// The one that the skin was made with.
        Skin = "skin",
        Crimson = "crimson",
        Ember = "ember",
        Amber = "amber",
        Olive = "olive",
        Jade = "jade",
        Teal = "teal",
        Sky = "sky",
        Cobalt = "cobalt",
        Iris = "iris",
        Orchid = "orchid",
        Rose = "rose",
        Slate = "slate",
    }
}

words! {
    Wallpaper {
        None = "none",
        Aurora = "aurora",
        Ridges = "ridges",
        Contours = "contours",
        Tide = "tide",
        Orbits = "orbits",
        Tiles = "tiles",
        /// The person's own.
        Image = "image",
    }
}

words! {
    WallpaperArea { Chat = "chat", Window = "window" }
}

words! {
    /// The part of the picture that stays in view when it is cropped.
    WallpaperPosition { Center = "center", Top = "top", Bottom = "bottom", Left = "left", Right = "right" }
}

macro_rules! appearance {
    ($($(#[$doc:meta])* $name:ident: $kind:ty = $default:expr,)+) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
        #[serde(default)]
        pub struct Appearance {
            /// `None` until one is chosen, and each browser keeps its own.
            pub theme: Option<ColourMode>,
            $($(#[$doc])* pub $name: $kind,)+
        }

        impl Default for Appearance {
            fn default() -> Self {
                Self { theme: None, $($name: $default),+ }
            }
        }

        /// Changes what it names, or nothing if any of that is refused. It first fetches a font that it names.
        #[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
        #[serde(deny_unknown_fields)]
        #[ts(optional_fields)]
        pub struct AppearanceSet {
            pub theme: Option<ColourMode>,
            $(pub $name: Option<$kind>,)+
            /// A picture in base64, which becomes the wallpaper.
            pub image: Option<String>,
        }

        impl Appearance {
            #[must_use]
            pub fn with(self, change: AppearanceSet) -> Self {
                Self { theme: change.theme.or(self.theme), $($name: change.$name.unwrap_or(self.$name)),+ }
            }
        }
    };
}

appearance! {
    skin: Skin = Skin::Graphite,
    accent: Accent = Accent::Skin,
    wallpaper: Wallpaper = Wallpaper::None,
    wallpaper_area: WallpaperArea = WallpaperArea::Chat,
    /// In percent.
    wallpaper_opacity: u32 = 80,
    wallpaper_position: WallpaperPosition = WallpaperPosition::Center,
    /// `standard`, the id of a font that can be fetched, or `installed:` and a family's name.
    font: String = "standard".into(),
    code_font: String = "standard".into(),
    /// In pixels.
    app_size: u32 = 13,
    chat_size: u32 = 14,
    weight: u32 = 400,
    /// As a multiple of the size.
    line_height: f64 = 1.6,
    /// In ems.
    letter_spacing: f64 = 0.0,
}

pub const MAX_WALLPAPER_BYTES: usize = 5 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct AppearanceView {
    pub appearance: Appearance,
    /// Whether all but the theme is as it is at first.
    pub is_standard: bool,
    /// The name of the person's picture, for `appearance/file`. It changes with the picture.
    pub image: Option<String>,
    pub fonts: Vec<FontView>,
    /// Why the stored appearance is not the one shown.
    pub problem: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct FontView {
    pub id: String,
    pub name: String,
    pub is_for_code: bool,
    pub has_chinese: bool,
    pub bytes: u32,
    pub is_fetched: bool,
    pub faces: Vec<FontFaceView>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct FontFaceView {
    /// For `appearance/file`.
    pub file: String,
    /// One weight, or the least and the most, as in CSS.
    pub weight: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct AppearanceGet {}

/// Answers as `appearance/get` does, and then sends `appearance/changed`.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct AppearanceWatch {}

/// Also removes the copy of the person's picture, and the fetched fonts.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct AppearanceReset {}

/// The picture or a face of a fetched font, in base64.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct AppearanceFile {
    pub name: String,
}
