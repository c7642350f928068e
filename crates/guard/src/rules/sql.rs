//! Statements given to a database's client. Strings and comments are not statements.

use std::collections::BTreeSet;

use super::{Call, Finding, ask, deny, worst};
use crate::{
    holes::{FOREIGN, named},
    options::{Options, among},
};

pub(super) const CLIENTS: &str = "psql pgcli mysql mariadb mycli sqlite3 sqlite litecli duckdb sqlcmd \
    sqlplus clickhouse clickhouse-client cockroach cqlsh usql snowsql";
pub(super) const KEY_STORES: &str = "redis-cli valkey-cli keydb-cli";

pub(super) fn client(call: &mut Call) -> Option<Finding> {
    let is_mysql = among(call.program, "mysql mariadb mycli");
    let takes_operands = among(call.program, "sqlite3 sqlite duckdb");
    if takes_operands && call.words.iter().any(|word| word == ":memory:") {
        return None;
    }
    let flags = match call.program {
        "psql" | "pgcli" | "usql" => "-c --command",
        "mysql" | "mariadb" | "mycli" => "-e --execute --init-command",
        _ => "-e -q -Q --execute --query",
    };
    // The letters of a name or password that is joined to its option are no options.
    let joined = if is_mysql { "-u -h -D" } else { "-U -h -d -f -v -S -P" };
    let words: Vec<_> =
        call.words.iter().filter(|word| !(is_mysql && word.starts_with("-p"))).cloned().collect();
    let options = Options::read(&words, &format!("{flags} {joined}"));
    let mut texts: Vec<_> = match takes_operands {
        true => words.iter().map(String::as_str).collect(),
        false => options.values(flags).collect(),
    };
    texts.push(call.input);
    if call.input.contains(FOREIGN) {
        return worst([statements(call.input, is_mysql, true), super::foreign_code()]);
    }
    for line in texts.iter().flat_map(|text| text.lines()) {
        let script =
            ["\\!", ".shell ", ".system "].iter().find_map(|it| line.trim_start().strip_prefix(it));
        call.scripts.extend(script.map(String::from));
    }
    worst(texts.iter().map(|text| statements(text, is_mysql, true)))
}

/// Statements given to the tool of a service that hosts databases.
pub(super) fn hosted(call: &Call) -> Option<Finding> {
    let options = || Options::read(call.words, "-c --command");
    let has = |verb: &str| call.words.iter().any(|word| word == verb);
    let texts = match call.program.split('@').next()? {
        "wrangler" if has("d1") => options().values("--command").collect(),
        "heroku" if has("pg:psql") => options().values("-c --command").collect(),
        "turso" if has("shell") => [&options().operands[..], &[call.input]].concat(),
        _ => return None,
    };
    worst(texts.iter().map(|text| statements(text, false, true)))
}

pub(super) fn key_store(call: &Call) -> Option<Finding> {
    let rest =
        Options::leading(call.words, "-h -p -a -n -u -s -r -i --user --pass --cacert --cert --key")
            .1;
    let lines = call.input.lines().filter_map(|line| line.split_whitespace().next());
    let mut verbs = rest.first().map(String::as_str).into_iter().chain(lines);
    verbs.find(|verb| among(&verb.to_ascii_lowercase(), "flushall flushdb"))?;
    deny("delete every key in the Redis database")
}

/// `is_outer` is false for the body of a `DO` block.
pub(super) fn statements(text: &str, is_mysql: bool, is_outer: bool) -> Option<Finding> {
    let tokens = tokens(text, is_mysql);
    let is = |at: usize, list: &str| {
        tokens.get(at).is_some_and(|it| list.split(' ').any(|word| it.eq_ignore_ascii_case(word)))
    };
    let (mut first, mut temporary) = (0, BTreeSet::new());
    worst((0..tokens.len()).map(|at| {
        let starts = at == 0 || is(at - 1, "; begin then loop analyze go");
        first = if starts { at } else { first };
        // As in `WITH gone AS (DELETE …)` and `WITH old AS (…) DELETE …`.
        let starts = starts || (is(first, "with") && is(at - 1, "( )"));
        let name_at =
            |from: usize| (from..tokens.len()).find(|at| !is(*at, "if not exists table from only"));
        let name = |from: usize| {
            named(name_at(from).map_or("", |at| tokens[at].trim_matches(['"', '`', ';'])))
        };
        if is(first, "alter") && is(at, "drop") && is(at + 1, "column") {
            return ask(format!("drop the column {} and its data", name(at + 2)));
        }
        // T-SQL needs no semicolon, as in `IF … DROP TABLE a`.
        let drops = is(at, "drop")
            && is(at + 1, "table database")
            && !is(first, "alter grant revoke create");
        if !starts && !drops {
            return None;
        }
        // A temporary table hides any other of its name, until it is dropped.
        let only_table = || {
            name_at(at + 1)
                .filter(|at| at + 1 == tokens.len() || is(at + 1, ";"))
                .map(|at| tokens[at])
        };
        match tokens[at].to_ascii_lowercase().as_str() {
            "create" if is(at + 1, "temporary temp") && is(at + 2, "table") => {
                temporary.insert(tokens[name_at(at + 2)?]);
                None
            }
            "drop" if only_table().is_some_and(|it| temporary.remove(it)) => None,
            "truncate" | "delete" if only_table().is_some_and(|it| temporary.contains(it)) => None,
            "drop" if is(at + 1, "temporary temp") => None,
            "drop" => {
                let kind = named(&tokens.get(at + 1)?.to_ascii_lowercase());
                if among(&kind, "database schema table tables keyspace tablespace owned") {
                    deny(format!("drop the {kind} {} and all its data", name(at + 2)))
                } else {
                    ask(format!("drop the {kind} {}", name(at + 2)))
                }
            }
            "truncate" if !is(at + 1, "(") => deny(format!("delete every row of {}", name(at + 1))),
            "delete" if takes_all(&tokens[at..]) => {
                deny(format!("delete every row of {}", name(at + 1)))
            }
            "update" if takes_all(&tokens[at..]) => {
                ask(format!("overwrite every row of {}", name(at + 1)))
            }
            "do" if is_outer => {
                let body = tokens.get(at + 1)?.strip_prefix('$')?.split_once('$')?.1;
                statements(body, is_mysql, false)
            }
            _ => None,
        }
    }))
}

/// Whether the statement at the front has no condition, or one that is always true.
fn takes_all(tokens: &[&str]) -> bool {
    const MAX_TOKENS: usize = 500;
    let mut open = 0;
    let own = tokens.iter().take(MAX_TOKENS).map_while(|token| {
        open += i32::from(*token == "(") - i32::from(*token == ")");
        (open >= 0 && *token != ";").then_some((open, *token))
    });
    let is_limit = |token: &str| ["where", "limit"].iter().any(|it| token.eq_ignore_ascii_case(it));
    let mut rest =
        own.skip_while(|(open, token)| *open > 0 || !is_limit(token)).map(|(_, token)| token);
    let Some(word) = rest.next() else { return true };
    let condition: Vec<_> = rest.filter(|token| !among(token, "( )")).take(4).collect();
    word.eq_ignore_ascii_case("where")
        && match condition[..] {
            [only] => only == "1" || only.eq_ignore_ascii_case("true"),
            [left, "=", right] => left == right,
            _ => false,
        }
}

/// Words, signs and whole strings, without comments and the client's own commands.
fn tokens(mut text: &str, is_mysql: bool) -> Vec<&str> {
    let mut tokens: Vec<&str> = Vec::new();
    loop {
        text = text.trim_start();
        let Some(first) = text.chars().next() else { return tokens };
        let through = |from: usize, end: &str| {
            text[from..].find(end).map_or(text.len(), |at| from + at + end.len())
        };
        let is_word =
            |letter: char| letter.is_alphanumeric() || "_.".contains(letter) || !letter.is_ascii();
        let run =
            |from: usize| text[from..].find(|it| !is_word(it)).map_or(text.len(), |at| from + at);
        let (length, token) = match first {
            '-' if text.starts_with("--") => (through(0, "\n"), None),
            '#' if is_mysql => (through(0, "\n"), None),
            // MySQL runs what is in `/*!50000 … */`.
            '/' if is_mysql && text.starts_with("/*!") => {
                (3 + text[3..].bytes().take_while(u8::is_ascii_digit).count(), None)
            }
            '/' if text.starts_with("/*") => (through(2, "*/"), None),
            '\\' => (through(0, "\n"), Some(";")),
            '.' if tokens.last().is_none_or(|last| *last == ";") => (through(0, "\n"), None),
            '\'' | '"' | '`' => {
                let escapes = is_mysql || tokens.last().is_some_and(|last| among(last, "E e"));
                let mut is_escaped = false;
                let end = text[1..].find(|letter| {
                    let is_end = letter == first && !is_escaped;
                    is_escaped = escapes && letter == '\\' && !is_escaped;
                    is_end
                });
                let length = end.map_or(text.len(), |at| at + 2);
                (length, Some(&text[..length]))
            }
            _ => {
                let length = match first {
                    '$' if !is_mysql && text[run(1)..].starts_with('$') => {
                        through(run(1) + 1, &text[..=run(1)])
                    }
                    _ => run(0).max(first.len_utf8()),
                };
                (length, Some(&text[..length]))
            }
        };
        tokens.extend(token);
        text = &text[length..];
    }
}
