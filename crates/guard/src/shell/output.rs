//! What a program would print, as far as its arguments and input tell.

use base64::Engine;

use super::{Input, Shell};
use crate::{
    holes::{FILTERED, FOREIGN, LISTED, OUTPUT, is_hole},
    options::{Options, among},
    syntax::unescape,
};

fn ls(words: &[String]) -> String {
    let options = Options::read(words, "-I -w --ignore --hide --sort");
    let paths = if options.operands.is_empty() { &["."] } else { &options.operands[..] };
    let keeps_paths = options.has("-d --directory");
    let line = |path: &&str| match keeps_paths || path.contains(['*', LISTED]) {
        true => format!("{path}\n"),
        false => format!("{LISTED}{path}/*\n"),
    };
    paths.iter().map(line).collect()
}

impl Shell {
    pub(super) fn output(&mut self, program: &str, words: &[String], input: Input) -> String {
        let operands = || Options::read(words, "").operands;
        let only = || operands().pop().filter(|_| operands().len() == 1);
        if !self.spend(input.text.len()) {
            return String::new();
        }
        match program {
            "echo" => {
                let is_flag = |word: &&String| among(word, "-n -e -E -ne -en");
                let (flags, words) = words.split_at(words.iter().take_while(is_flag).count());
                let end = if flags.iter().any(|flag| flag.contains('n')) { "" } else { "\n" };
                // dash reads escapes even without -e.
                unescape(&words.join(" "), true) + end
            }
            "printf" => self.printf(words),
            "yes" => words.join(" ") + "\n",
            "cat" if operands().is_empty() => input.text.into(),
            "cat" => operands().into_iter().map(|path| self.file(path, input)).collect(),
            "tee" => {
                let appends = Options::read(words, "").has("-a --append");
                operands().into_iter().for_each(|path| self.store(path, input.text, appends));
                input.text.into()
            }
            "pwd" => self.values("PWD").concat(),
            "git" if words.iter().any(|word| word == "--show-toplevel") => self.start.clone(),
            "mktemp" => format!("/tmp/tmp.{OUTPUT}"),
            "which" | "command" if let Some(name) = only() => name.into(),
            "realpath" | "readlink" if let Some(path) = only() => self.site().resolve(path),
            "dirname" if let Some(path) = only().filter(|path| !path.contains(is_hole)) => {
                self.site().resolve(&format!("{path}/.."))
            }
            "ls" | "gls" => ls(words),
            "git" if let Some(names) = crate::rules::git_listing(words) => names,
            "sort" | "uniq" | "tac" if input.text.contains(LISTED) => input.text.into(),
            "find" | "gfind" => self.find(words),
            "curl" | "wget" | "fetch" | "http" | "https" | "xh" | "nc" | "ncat" | "socat" => {
                FOREIGN.into()
            }
            "base64" if Options::read(words, "").has("-d -D --decode") => {
                let code: String = input.text.split_whitespace().collect();
                let bytes =
                    base64::engine::general_purpose::STANDARD.decode(code).unwrap_or_default();
                format!("{}\n{FOREIGN}", String::from_utf8_lossy(&bytes))
            }
            "base32" | "basenc" | "xxd" | "uudecode" | "rev" => FOREIGN.into(),
            "openssl" if words.iter().any(|word| word == "-d") => FOREIGN.into(),
            _ if input.text.contains(FOREIGN) => FOREIGN.into(),
            _ if input.text.is_empty() => OUTPUT.into(),
            _ => FILTERED.into(),
        }
    }

    fn printf(&mut self, words: &[String]) -> String {
        let (options, rest) = Options::leading(words, "-v");
        let Some((format, mut values)) = rest.split_first() else { return String::new() };
        let (format, mut text) = (unescape(format, false), String::new());
        while self.spend(format.len()) {
            let (mut rest, waiting) = (format.as_str(), values.len());
            while let Some((before, after)) = rest.split_once('%') {
                text += before;
                let mut after =
                    after.trim_start_matches(|it| "-+ #.0123456789".contains(it)).chars();
                let kind = after.next();
                let mut next = || values.split_off_first().map_or("", String::as_str);
                match kind {
                    Some('%') | None => text.push('%'),
                    Some('b') => text += &unescape(next(), true),
                    Some('q') => text += &crate::rules::quote(next()),
                    Some(_) => text += next(),
                }
                rest = after.as_str();
            }
            text += rest;
            if values.is_empty() || values.len() == waiting {
                break;
            }
        }
        if let Some(name) = options.value("-v") {
            self.set(name, std::mem::take(&mut text));
        }
        text
    }
}
