//! Sends results to standard output, and progress and errors to standard error. A closed pipe is no error.

use std::{
    cell::{Cell, OnceCell},
    io::{self, IsTerminal, Write},
};

use flowsmith_protocol::rpc::Error;
use serde::Serialize;
use serde_json::json;

use super::{Text, live::IS_MID_LINE};
use crate::{Exit, Result, failure, render};

pub struct Out {
    pub json: bool,
    /// Whether a person is there to be asked.
    pub can_ask: bool,
    /// Whether progress can be redrawn in place.
    pub can_draw: bool,
    pub stdout_is_terminal: bool,
    has_printed: Cell<bool>,
    /// Why standard output takes no more.
    broken: OnceCell<io::Error>,
}

impl Out {
    pub fn new(json: bool) -> Self {
        let is_watched = !json && io::stderr().is_terminal();
        Self {
            json,
            can_ask: is_watched && io::stdin().is_terminal(),
            can_draw: is_watched && !console::is_dumb(),
            stdout_is_terminal: io::stdout().is_terminal(),
            has_printed: Cell::new(false),
            broken: OnceCell::new(),
        }
    }

    /// Prints a command's result in the form that was asked for.
    pub fn result(&self, value: &impl Serialize, text: &Text) -> Result<()> {
        if self.json {
            self.raw(&(to_json(value)? + "\n"));
        } else {
            self.print(text);
        }
        Ok(())
    }

    pub fn print(&self, text: &Text) {
        self.raw(&text.render(console::colors_enabled()));
    }

    /// Prints to standard output as it is.
    pub fn raw(&self, text: &str) {
        if !text.is_empty() {
            IS_MID_LINE.set(self.stdout_is_terminal && !text.ends_with('\n'));
            self.write(|| io::stdout().write_all(text.as_bytes()));
        }
    }

    /// Lets a library print the whole result.
    pub fn write_with(&self, print: impl FnOnce() -> io::Result<()>) -> Result<Exit> {
        self.write(print);
        Ok(Exit::DONE)
    }

    fn write(&self, print: impl FnOnce() -> io::Result<()>) {
        self.has_printed.set(true);
        if !self.is_closed()
            && let Err(error) = print().and_then(|()| io::stdout().flush())
        {
            self.broken.get_or_init(|| error);
        }
    }

    /// Whether nobody reads the result any more.
    pub fn is_closed(&self) -> bool {
        self.broken.get().is_some()
    }

    /// Prints to standard error, except with `--json`.
    pub fn progress(&self, text: &Text) {
        if !self.json {
            self.tell(text);
        }
    }

    /// Prints to standard error.
    pub fn tell(&self, text: &Text) {
        // There is nowhere left to report this failure.
        io::stderr().write_all(text.render(console::colors_enabled_stderr()).as_bytes()).ok();
    }

    /// Reports the error that ended the command.
    pub fn fail(&self, error: &Error) {
        let (Error { message, data, .. }, hint) = (error, render::hint(error));
        let value = json!({"error": {"message": message, "reason": data.reason, "hint": hint}});
        if !self.has_printed.get() {
            self.result(&value, &Text::default()).ok();
        }
        self.tell(&render::error(error));
    }

    /// Fails if a result was lost, other than to a reader that had seen enough.
    pub fn finish(&self) -> Result<()> {
        match self.broken.get().filter(|error| error.kind() != io::ErrorKind::BrokenPipe) {
            Some(error) => Err(failure("cannot write to standard output", error)),
            None => Ok(()),
        }
    }
}

/// JSON that is safe on a terminal: serde_json leaves the control characters above 0x7e as they are.
pub fn to_json(value: &(impl Serialize + ?Sized)) -> Result<String> {
    let mut json =
        serde_json::to_string(value).map_err(|error| failure("cannot write JSON", &error))?;
    while let Some(control) = json.chars().find(|c| c.is_control()) {
        json = json.replace(control, &format!("\\u{:04x}", u32::from(control)));
    }
    Ok(json)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_keeps_its_meaning_and_holds_no_control_character() {
        let text = "项\x1b[2J\u{9b}2J\x7f";
        let json = to_json(text).unwrap();
        assert!(!json.contains(char::is_control), "{json:?}");
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
    }
}
