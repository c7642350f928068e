//! The fonts that can be fetched. All are under the SIL Open Font License 1.1, as Fontsource packages them.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Latin,
    Chinese,
    Code,
}

#[derive(Debug)]
pub(crate) struct Font {
    pub(crate) id: &'static str,
    pub(crate) name: &'static str,
    pub(crate) kind: Kind,
    /// With its version.
    pub(crate) package: &'static str,
    pub(crate) faces: &'static [Face],
}

#[derive(Debug)]
pub(crate) struct Face {
    pub(crate) file: &'static str,
    pub(crate) weight: &'static str,
    pub(crate) bytes: u32,
    pub(crate) sha256: &'static str,
}

pub(crate) fn find(id: &str) -> Option<&'static Font> {
    FONTS.iter().find(|font| font.id == id)
}

pub(crate) const FONTS: &[Font] = &[
    Font {
        id: "ibm-plex-sans",
        name: "IBM Plex Sans",
        kind: Kind::Latin,
        package: "@fontsource-variable/ibm-plex-sans@5.3.1",
        faces: &[
            Face {
                file: "ibm-plex-sans-latin-ext-wght-normal.woff2",
                weight: "100 700",
                bytes: 30_964,
                sha256: "d160e20920ae4d6556518d352d3af27a74e9b0de3d8fe17b1c1044fc75aa2f81",
            },
            Face {
                file: "ibm-plex-sans-latin-wght-normal.woff2",
                weight: "100 700",
                bytes: 45_712,
                sha256: "e2291e842cf5af167122a22881a740c7f2dda7716f1e8cd76680264f4a859470",
            },
        ],
    },
    Font {
        id: "atkinson-hyperlegible-next",
        name: "Atkinson Hyperlegible Next",
        kind: Kind::Latin,
        package: "@fontsource-variable/atkinson-hyperlegible-next@6.0.1",
        faces: &[
            Face {
                file: "atkinson-hyperlegible-next-latin-ext-wght-normal.woff2",
                weight: "200 800",
                bytes: 19_328,
                sha256: "77c6af2ac092ee6ea11dabe8b9029ae1b8e8130ef3e0239d0dbc584eefb5dd05",
            },
            Face {
                file: "atkinson-hyperlegible-next-latin-wght-normal.woff2",
                weight: "200 800",
                bytes: 33_260,
                sha256: "0a86f2809c02d36f64c82fb06bab8feb83f7148d6debfcc1d173617d8f537c5d",
            },
        ],
    },
    Font {
        id: "nunito",
        name: "Nunito",
        kind: Kind::Latin,
        package: "@fontsource-variable/nunito@5.3.1",
        faces: &[
            Face {
                file: "nunito-latin-ext-wght-normal.woff2",
                weight: "200 1000",
                bytes: 35_588,
                sha256: "2c8d792869818ecb253a46bc3c63c7013df7aac2f69291c3c85e5cdc94160960",
            },
            Face {
                file: "nunito-latin-wght-normal.woff2",
                weight: "200 1000",
                bytes: 39_128,
                sha256: "ba344451eab25b217a165363b1982048a5e5830a0daf36577973955a04cac793",
            },
        ],
    },
    Font {
        id: "source-serif-4",
        name: "Source Serif 4",
        kind: Kind::Latin,
        package: "@fontsource-variable/source-serif-4@5.3.2",
        faces: &[
            Face {
                file: "source-serif-4-latin-ext-wght-normal.woff2",
                weight: "200 900",
                bytes: 42_212,
                sha256: "d10ccbbd0dc4ebae2938958dc1f622a53460fe297e9c958564742dd684309c3f",
            },
            Face {
                file: "source-serif-4-latin-wght-normal.woff2",
                weight: "200 900",
                bytes: 50_936,
                sha256: "382475f38242c52d42a3e5ff8dc69b5d73f10d0d21e4550b5fe232984688779a",
            },
        ],
    },
    Font {
        id: "noto-sans-sc",
        name: "Noto Sans SC",
        kind: Kind::Chinese,
        package: "@fontsource/noto-sans-sc@5.3.1",
        faces: &[
            Face {
                file: "noto-sans-sc-chinese-simplified-400-normal.woff2",
                weight: "400",
                bytes: 1_142_552,
                sha256: "95e3633b6a98f764ba3adfb54504a0cd4799328c009adf9081d6c1850f9c4c78",
            },
            Face {
                file: "noto-sans-sc-chinese-simplified-600-normal.woff2",
                weight: "600",
                bytes: 1_162_352,
                sha256: "578fb41a3dc2817b703611ad94b5c27dac96a3907c9d6b843c513217b562e1a2",
            },
        ],
    },
    Font {
        id: "lxgw-wenkai",
        name: "LXGW WenKai",
        kind: Kind::Chinese,
        package: "@fontsource/lxgw-wenkai@5.3.0",
        faces: &[Face {
            file: "lxgw-wenkai-latin-500-normal.woff2",
            weight: "400",
            bytes: 7_231_496,
            sha256: "013fa90e3e7c3b30aeb0a5311ef92d9aee0d3def5817bc27c357198796d34306",
        }],
    },
    Font {
        id: "fira-code",
        name: "Fira Code",
        kind: Kind::Code,
        package: "@fontsource-variable/fira-code@5.3.0",
        faces: &[
            Face {
                file: "fira-code-latin-ext-wght-normal.woff2",
                weight: "300 700",
                bytes: 13_272,
                sha256: "801677342d1191c5e964719bbcb5834f5da3c39a00e1e1501f450b1379fcc116",
            },
            Face {
                file: "fira-code-latin-wght-normal.woff2",
                weight: "300 700",
                bytes: 36_276,
                sha256: "771bf4b79a97fc005d12866168bd39d868a9dd3d5903008fe8b796723c8a56f4",
            },
        ],
    },
    Font {
        id: "source-code-pro",
        name: "Source Code Pro",
        kind: Kind::Code,
        package: "@fontsource-variable/source-code-pro@5.3.2",
        faces: &[
            Face {
                file: "source-code-pro-latin-ext-wght-normal.woff2",
                weight: "200 900",
                bytes: 33_568,
                sha256: "ab316ee7e4a28a149fe9f74a3e9173c3d14a11bb7d4df898dd2fe10da7b7fe24",
            },
            Face {
                file: "source-code-pro-latin-wght-normal.woff2",
                weight: "200 900",
                bytes: 22_044,
                sha256: "8b774aaa5137a38ef40f4ac9d36db9a5eee152b2f66589dfdc82ff007fc87135",
            },
        ],
    },
];
