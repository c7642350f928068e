//! Reads the two parse tables of a generated `parser.c`, which has a value or a few to each line.

use std::collections::HashMap;

use anyhow::{Context, Result};

const SYMBOLS: &str = "enum ts_symbol_identifiers {";
const LARGE: &str = "static const uint16_t ts_parse_table[LARGE_STATE_COUNT][SYMBOL_COUNT] = {";
const SMALL: &str = "static const uint16_t ts_small_parse_table[] = {";

/// The code with one empty array in place of both tables, and what belongs in that array.
pub fn take_out(code: &str) -> Result<(String, Vec<u16>)> {
    let symbols = Symbols::of(code)?;
    let (before, large, rest) = block(code, LARGE)?;
    let (between, small, after) = block(rest, SMALL)?;

    let width = constant(code, "SYMBOL_COUNT")?;
    let small_start = constant(code, "LARGE_STATE_COUNT")? * width;
    let (mut cells, mut row) = (vec![0; small_start], 0);
    for (index, value) in large.lines().filter_map(designated) {
        let index = usize::from(symbols.value(index)?);
        match value {
            "{" => row = index * width,
            _ => cells[row + index] = symbols.value(value)?,
        }
    }
    for line in small.lines() {
        let values = match designated(line) {
            Some((index, values)) => {
                cells.resize(small_start + index.parse::<usize>()?, 0);
                values
            }
            None => line,
        };
        for value in values.split(',').map(str::trim).filter(|it| !it.is_empty()) {
            cells.push(symbols.value(value)?);
        }
    }
    let room = format!(
        "uint16_t ts_parse_table[1][{}];\n#define ts_small_parse_table (&ts_parse_table[0][{small_start}])\n",
        cells.len()
    );
    Ok(([before, &room, between, after].concat(), cells))
}

/// What comes before the declaration, inside its braces, and after it.
fn block<'a>(code: &'a str, opening: &str) -> Result<(&'a str, &'a str, &'a str)> {
    let (before, rest) = code.split_once(opening).with_context(|| format!("no `{opening}`"))?;
    let (inside, after) =
        rest.split_once("\n};").with_context(|| format!("`{opening}` is open"))?;
    Ok((before, inside, after))
}

fn constant(code: &str, name: &str) -> Result<usize> {
    let start = format!("#define {name} ");
    let value = code.lines().find_map(|line| line.strip_prefix(&start));
    Ok(value.with_context(|| format!("no {name}"))?.parse()?)
}

/// Of `[index] = value,`.
fn designated(line: &str) -> Option<(&str, &str)> {
    let (index, value) = line.trim_ascii_start().strip_prefix('[')?.split_once(']')?;
    Some((index, value.strip_prefix(" = ")?.trim_end_matches(',')))
}

struct Symbols<'a>(HashMap<&'a str, u16>);

impl<'a> Symbols<'a> {
    fn of(code: &'a str) -> Result<Self> {
        let mut symbols = HashMap::from([("ts_builtin_sym_end", 0)]);
        for (name, value) in block(code, SYMBOLS)?.1.lines().filter_map(|it| it.split_once(" = ")) {
            symbols.insert(name.trim(), value.trim_end_matches(',').parse()?);
        }
        Ok(Self(symbols))
    }

    /// Of a number, a symbol, `STATE(number)` or `ACTIONS(number)`.
    fn value(&self, text: &str) -> Result<u16> {
        let wrapped = text.strip_prefix("STATE(").or(text.strip_prefix("ACTIONS("));
        let number = wrapped.and_then(|it| it.strip_suffix(')')).unwrap_or(text);
        let value = number.parse().ok().or_else(|| self.0.get(text).copied());
        value.with_context(|| format!("cannot read `{text}`"))
    }
}
