//! One-liners in other languages. Only well-known calls whose first argument is written out are seen.

use super::{Call, Finding, delete, deny, foreign_code, quote, sql, worst};
use crate::{
    holes::FOREIGN,
    options::{Options, among},
    syntax::unescape,
};

const RUNS: &str =
    "system popen Popen exec execSync run call check_call check_output shell_exec getoutput";
const DELETES: &str = "rmtree rmSync rmdirSync rm_rf rm_r remove_tree";
const QUERIES: &str = "execute executescript exec_driver_sql query prepare";
const HOMES: [&str; 5] =
    ["Path.home())", "os.homedir(),", "Dir.home)", "os.environ['HOME'])", "process.env.HOME,"];

pub(super) fn is_interpreter(program: &str) -> bool {
    let name = program.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
    among(name, "python node bun perl ruby php awk gawk mawk mongo mongosh")
}

pub(super) fn judge(call: &mut Call) -> Option<Finding> {
    let flags = if call.program.starts_with("python") { "-c" } else { "-e -E -r --eval" };
    let options = Options::read(call.words, &format!("{flags} -m"));
    let mut texts: Vec<_> = options.values(flags).collect();
    let is_mongo = call.program.starts_with("mongo");
    let names_no_file = is_mongo || options.operands.first().is_none_or(|first| *first == "-");
    if call.program.ends_with("awk") {
        texts.clone_from(&options.operands);
    } else if texts.is_empty() && !options.has("-m") && names_no_file {
        texts.push(call.input);
    }
    let foreign = foreign_code().filter(|_| texts.iter().any(|text| text.contains(FOREIGN)));
    worst(texts.into_iter().map(|text| calls(call, text, is_mongo)).chain([foreign]))
}

fn calls(call: &mut Call, mut text: &str, is_mongo: bool) -> Option<Finding> {
    let is_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let (mut found, mut earlier) = (None, [""; 3]);
    let keeps_data = !text.contains(":memory:");
    while let Some(first) = text.chars().next() {
        if let Some((_, rest)) = string(text) {
            text = rest;
            continue;
        }
        if first == '#' || text.starts_with("//") {
            text = text.split_once('\n').map_or("", |(_, rest)| rest);
            continue;
        }
        let length = text.find(|letter| !is_name(letter)).unwrap_or(text.len());
        let (name, rest) = text.split_at(length.max(first.len_utf8()));
        text = rest;
        if length == 0 {
            continue;
        }
        let argument = rest.trim_start_matches([' ', '(']);
        let finding = match name {
            "dropDatabase" if is_mongo => deny("drop the MongoDB database and all its data"),
            "drop" if is_mongo && rest.starts_with('(') => {
                deny("drop a MongoDB collection and all its data")
            }
            "deleteMany" | "remove" if is_mongo && argument.starts_with("{})") => {
                deny("delete every document of a MongoDB collection")
            }
            "fork"
                if rest.trim_start_matches(['(', ')', ' ']).starts_with("while")
                    || matches!(earlier, ["while", "True" | "1", "os"]) =>
            {
                deny("start processes without end (a fork bomb), until the machine stalls")
            }
            _ if among(name, RUNS) => {
                call.scripts.extend(command(argument));
                // As in `db.exec("…")`. The shell has a `truncate` too.
                let is_sql =
                    |text: &String| keeps_data && name == "exec" && !text.starts_with("truncate");
                query(argument).filter(is_sql).and_then(|it| sql::statements(&it, false, true))
            }
            _ if keeps_data && among(name, QUERIES) => {
                query(argument).and_then(|it| sql::statements(&it, false, true))
            }
            _ if among(name, DELETES) => {
                path(argument, call.site.home).and_then(|it| delete(&call.site, &it, true))
            }
            _ => None,
        };
        (found, earlier) = (worst([found, finding]), [earlier[1], earlier[2], name]);
    }
    found
}

/// The string at the front, and what follows it.
fn string(text: &str) -> Option<(&str, &str)> {
    let mark = ["\"\"\"", "'''", "\"", "'", "`"].into_iter().find(|mark| text.starts_with(mark))?;
    let (inside, mut at) = (&text.as_bytes()[mark.len()..], 0);
    while at < inside.len() && !inside[at..].starts_with(mark.as_bytes()) {
        at += if inside[at] == b'\\' { 2 } else { 1 };
    }
    let (inside, rest) = text[mark.len()..].split_at(at.min(inside.len()));
    Some((inside, rest.strip_prefix(mark).unwrap_or(rest)))
}

/// A string that is a whole argument.
fn literal(text: &str) -> Option<(String, &str)> {
    let (inside, rest) = string(text.trim_start())?;
    let rest = rest.trim_start();
    (rest.is_empty() || rest.starts_with([',', ')', ']', ';']))
        .then(|| (unescape(inside, false), rest))
}

fn command(argument: &str) -> Option<String> {
    let Some(mut rest) = argument.strip_prefix('[') else {
        // Many functions have these names, so text that is no command must not raise a doubt.
        return literal(argument)
            .map(|(text, _)| text)
            .filter(|it| crate::syntax::parse(it, crate::syntax::MAX_DEPTH / 2).is_ok());
    };
    let mut words = Vec::new();
    while let Some((word, after)) = literal(rest) {
        words.push(quote(&word));
        rest = after.strip_prefix(',').unwrap_or("");
    }
    Some(words.join(" "))
}

/// A single word, as in `query("delete")`, is no statement.
fn query(argument: &str) -> Option<String> {
    let (text, _) = literal(argument.strip_prefix("text(").unwrap_or(argument))?;
    text.contains(' ').then_some(text)
}

fn path(argument: &str, home: &str) -> Option<String> {
    if HOMES.iter().any(|spelling| argument.starts_with(spelling)) {
        return Some(home.into());
    }
    match argument.strip_prefix("os.path.expanduser(") {
        Some(inner) => Some(literal(inner)?.0.replacen('~', home, 1)),
        None => Some(literal(argument)?.0),
    }
}
