//! The shell's own commands that change what later words mean.

use super::{Input, Shell};
use crate::{
    holes::{OUTPUT, is_hole},
    options::Options,
    syntax::assignment,
};

/// Linux refuses a longer path.
const MAX_PATH_BYTES: usize = 4_096;

impl Shell {
    /// `None` if the program is none of them.
    pub(super) fn builtin(
        &mut self,
        program: &str,
        words: &[String],
        input: Input,
    ) -> Option<String> {
        match program {
            "cd" | "pushd" | "popd" => {
                let folder = match (program, Options::read(words, "").operands.first()) {
                    ("popd", _) | (_, Some(&"-")) => self.values("OLDPWD").concat(),
                    (_, None) => self.values("HOME").concat(),
                    (_, Some(folder)) => (*folder).into(),
                };
                self.set("OLDPWD", self.scope.folder.to_string());
                self.enter(&folder);
            }
            "export" | "local" | "declare" | "readonly" | "typeset" => {
                for (name, _, value) in words.iter().filter_map(|word| assignment(word)) {
                    self.set(name, value.into());
                }
            }
            "alias" => {
                for (name, text) in words.iter().filter_map(|word| word.split_once('=')) {
                    self.set(&format!("alias {name}"), text.into());
                }
            }
            "unset" => words.iter().for_each(|name| self.set(name, String::new())),
            "set" => {
                let rest = Options::leading(words, "-o").1;
                if rest.first().is_some_and(|first| !first.starts_with('+')) {
                    self.set_all("@", rest.into());
                }
            }
            "shift" => {
                let rest = self.values("@").into_iter().skip(1).collect();
                self.set_all("@", rest);
            }
            "read" | "mapfile" | "readarray" => {
                let names = Options::read(
                    words,
                    if program == "read" { "-d -n -N -p -t -u" } else { "-d -n" },
                )
                .operands;
                self.spend(input.text.len());
                let line = input.text.split(['\n', '\0']).next().unwrap_or_default().trim();
                let mut fields = line.splitn(names.len(), ' ').filter(|field| !field.is_empty());
                for name in names {
                    self.set(name, fields.next().map_or(OUTPUT.into(), String::from));
                }
            }
            "source" | "." => {
                let text = self.file(words.first()?, input);
                if !text.chars().eq([OUTPUT]) {
                    return Some(self.deeper(|shell| shell.script(&text, Input::default())));
                }
            }
            "trap" => {
                if let [text, _, ..] = Options::leading(words, "").1 {
                    self.subshell(|shell| shell.script(text, Input::default()));
                }
            }
            "exit" | "return" | "true" | "false" | ":" | "test" | "[" | "[[" | "let" => {}
            _ => return None,
        }
        Some(String::new())
    }

    pub(super) fn enter(&mut self, folder: &str) {
        let mut path = self.site().resolve(folder);
        if folder.starts_with(is_hole) || path.len() > MAX_PATH_BYTES {
            path = format!("/{OUTPUT}/{OUTPUT}/{OUTPUT}");
        }
        self.scope.folder = path.into();
    }
}
