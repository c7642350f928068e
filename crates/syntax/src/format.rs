//! Tells a file's format from its name or its `#!` line.

use crate::languages::{Language, c, jvm, others, python, ruby, rust, script};

#[derive(Clone, Copy)]
pub(crate) enum Format {
    Code(&'static Language),
    Markdown,
    Rst,
    AsciiDoc,
    /// A document with no headings that can be told.
    Prose,
}

impl Format {
    pub(crate) fn of_path(path: &str) -> Option<Self> {
        let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
        let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
        Some(Self::Code(match (stem, extension) {
            (_, "rs") => &rust::RUST,
            (_, "ts" | "mts" | "cts") => &script::TYPESCRIPT,
            (_, "tsx") => &script::TSX,
            (_, "js" | "jsx" | "mjs" | "cjs") => &script::JAVASCRIPT,
            (_, "py" | "pyi" | "pyw") => &python::PYTHON,
            (_, "go") => &others::GO,
            (_, "java") => &jvm::JAVA,
            (_, "kt" | "kts") => &jvm::KOTLIN,
            (_, "c") => &c::C,
            // A `.h` file may be either, and the grammar of C++ reads both.
            (_, "h" | "cc" | "cpp" | "cxx" | "c++" | "hh" | "hpp" | "hxx" | "h++") => &c::CPP,
            (_, "inl" | "ipp" | "tpp" | "cu" | "cuh" | "ino") => &c::CPP,
            (_, "cs" | "csx") => &others::C_SHARP,
            (_, "rb" | "rake" | "gemspec" | "ru") | ("rakefile" | "gemfile", "") => &ruby::RUBY,
            (_, "php" | "phtml") => &others::PHP,
            (_, "swift") => &others::SWIFT,
            (_, "sh" | "bash" | "zsh" | "ksh") | ("", "bashrc" | "zshrc") => &others::SHELL,
            (_, "md" | "mdx" | "mdc" | "markdown") => return Some(Self::Markdown),
            (_, "rst") => return Some(Self::Rst),
            (_, "adoc" | "asciidoc") => return Some(Self::AsciiDoc),
            ("cmakelists", "txt") => return None,
            (_, "txt") if stem.contains("requirements") => return None,
            (_, "txt" | "org") => return Some(Self::Prose),
            ("readme" | "changelog" | "changes" | "news" | "contributing" | "license", "") => {
                return Some(Self::Prose);
            }
            _ => return None,
        }))
    }

    pub(crate) fn of_shebang(text: &str) -> Option<Self> {
        let line = text.strip_prefix("#!")?.lines().next()?;
        // Any word may be the program, as in `/usr/bin/env -S uv run python3.12`.
        line.split_whitespace().find_map(|word| {
            let program = word.rsplit('/').next()?;
            let program = program.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
            Some(Self::Code(match program {
                "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" => &others::SHELL,
                "python" | "pypy" | "uv" => &python::PYTHON,
                "node" | "nodejs" => &script::JAVASCRIPT,
                "deno" | "bun" | "tsx" | "ts-node" => &script::TYPESCRIPT,
                "ruby" => &ruby::RUBY,
                "php" => &others::PHP,
                "swift" => &others::SWIFT,
                "kotlin" => &jvm::KOTLIN,
                _ => return None,
            }))
        })
    }
}
