//! The lines at the foot of a terminal that are redrawn in place.

use std::{
    cell::{Cell, RefCell},
    io::{self, IsTerminal, Write},
};

use console::Term;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle, WeakProgressBar};

use super::Text;

thread_local! {
    static SHOWN: RefCell<Option<WeakProgressBar>> = const { RefCell::new(None) };
    /// Whether a result that is still coming has left the terminal's cursor inside a line.
    pub(super) static IS_MID_LINE: Cell<bool> = const { Cell::new(false) };
}

/// Prints to standard error, above the lines that are being redrawn if there are any.
pub fn interject(text: &Text) {
    let start = if IS_MID_LINE.take() && io::stderr().is_terminal() { "\n" } else { "" };
    let rendered = start.to_owned() + &text.render(console::colors_enabled_stderr());
    // There is nowhere left to report this failure.
    let print = || drop(io::stderr().write_all(rendered.as_bytes()));
    match SHOWN.with_borrow(|bar| bar.as_ref()?.upgrade()) {
        Some(bar) => bar.suspend(print),
        None => print(),
    }
}

/// Dropping it clears it.
#[derive(Default)]
pub struct Live(Option<ProgressBar>);

impl Live {
    pub fn show(&mut self, text: &Text) {
        let (height, width) = Term::stderr().size();
        let rendered = text.render(console::colors_enabled_stderr()).replace('\t', " ");
        let lines: Vec<_> = rendered
            .lines()
            .take(usize::from(height).saturating_sub(2))
            .map(|line| console::truncate_str(line, usize::from(width).saturating_sub(1), "…"))
            .collect();
        let bar = self.0.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{msg}").expect("the template is valid");
            ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear)
        });
        SHOWN.set(Some(bar.downgrade()));
        bar.set_message(lines.join("\n"));
    }

    /// Makes room for ordinary printing.
    pub fn clear(&mut self) {
        self.0 = None;
    }
}
