//! Compiles each grammar with room for its two parse tables in place of the tables, and compresses those.
//!
//! The tables are a third of a program that links the grammars' own crates, and shrink to a tenth.

#![expect(clippy::print_stdout, reason = "cargo reads it")]

mod tables;

use std::{env, fmt::Write as _, fs, io::Write, path::Path};

use anyhow::{Context, Result};
use cargo_metadata::MetadataCommand;
use flate2::{Compression, write::DeflateEncoder};

/// Each grammar's name, its crate after `tree-sitter-`, and the folder of its `parser.c` there.
const GRAMMARS: &[(&str, &str, &str)] = &[
    ("bash", "bash", "src"),
    ("c", "c", "src"),
    ("c_sharp", "c-sharp", "src"),
    ("cpp", "cpp", "src"),
    ("go", "go", "src"),
    ("java", "java", "src"),
    ("javascript", "javascript", "src"),
    ("kotlin", "kotlin-ng", "src"),
    ("php", "php", "php/src"),
    ("python", "python", "src"),
    ("ruby", "ruby", "src"),
    ("rust", "rust", "src"),
    ("swift", "swift", "src"),
    ("tsx", "typescript", "tsx/src"),
    ("typescript", "typescript", "typescript/src"),
];

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=Cargo.toml");
    let out = env::var_os("OUT_DIR").context("cargo sets OUT_DIR")?;
    let options = ["--locked".into(), "--filter-platform".into(), env::var("TARGET")?];
    let packages = MetadataCommand::new().other_options(options).exec()?.packages;
    let mut calls = String::new();
    for (name, package, folder) in GRAMMARS {
        let package = packages.iter().find(|it| *it.name == format!("tree-sitter-{package}"));
        let manifest = &package.with_context(|| format!("no crate has {name}"))?.manifest_path;
        let bytes = build(name, manifest.with_file_name(folder).as_ref(), out.as_ref())
            .with_context(|| format!("cannot build the grammar of {name}"))?;
        writeln!(calls, r#"grammar!({name}, "{name}", {bytes});"#)?;
    }
    Ok(fs::write(Path::new(&out).join("grammars.rs"), calls)?)
}

/// Gives the size of the tables.
fn build(name: &str, source: &Path, out: &Path) -> Result<usize> {
    let (code, cells) = tables::take_out(&fs::read_to_string(source.join("parser.c"))?)?;
    let is_big_endian = env::var("CARGO_CFG_TARGET_ENDIAN")? == "big";
    let in_order = if is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
    let bytes: Vec<_> = cells.into_iter().flat_map(in_order).collect();
    let mut packed = DeflateEncoder::new(Vec::new(), Compression::new(3));
    packed.write_all(&bytes)?;
    fs::write(out.join(name).with_extension("tables"), packed.finish()?)?;

    let parser = out.join(name).with_extension("c");
    fs::write(&parser, code)?;
    cc::Build::new()
        .std("c11")
        .warnings(false)
        .flag_if_supported("-utf-8")
        .define("ts_parse_table", &*format!("flowsmith_tables_{name}"))
        .define(&format!("tree_sitter_{name}"), &*format!("flowsmith_grammar_{name}"))
        .include(source)
        .file(parser)
        .files(Some(source.join("scanner.c")).filter(|it| it.exists()))
        .try_compile(&format!("flowsmith-grammar-{name}"))?;
    Ok(bytes.len())
}
