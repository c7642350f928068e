//! Reads a program's arguments as `getopt_long` does: in any order, combined, abbreviated, and ended by `--`.

/// Whether a list of words that are separated by spaces has this one.
pub(crate) fn among(word: &str, list: &str) -> bool {
    list.split(' ').any(|one| one == word) && !word.is_empty()
}

#[derive(Default)]
pub(crate) struct Options<'a> {
    given: Vec<Given<'a>>,
    pub operands: Vec<&'a str>,
}

struct Given<'a> {
    name: &'a str,
    is_long: bool,
    value: Option<&'a str>,
}

impl Given<'_> {
    /// `names` is like `-r -R --recursive`.
    fn is(&self, names: &str) -> bool {
        names.split(' ').any(|name| match name.strip_prefix("--") {
            Some(long) => self.is_long && !self.name.is_empty() && long.starts_with(self.name),
            None => !self.is_long && name.strip_prefix('-') == Some(self.name),
        })
    }
}

impl<'a> Options<'a> {
    /// `valued` lists the options that take a value.
    pub fn read(words: &'a [String], valued: &str) -> Self {
        let (mut options, mut rest) = (Self::default(), words);
        loop {
            let has_ended = options.take(&mut rest, valued);
            match rest.split_first() {
                Some((operand, after)) if !has_ended => {
                    options.operands.push(operand);
                    rest = after;
                }
                _ => break,
            }
        }
        options.operands.extend(rest.iter().map(String::as_str));
        options
    }

    /// The options before the first operand, and the words from there on.
    pub fn leading(mut words: &'a [String], valued: &str) -> (Self, &'a [String]) {
        let mut options = Self::default();
        options.take(&mut words, valued);
        (options, words)
    }

    /// Takes options from the front, and tells whether `--` ended them.
    fn take(&mut self, words: &mut &'a [String], valued: &str) -> bool {
        while let Some(word) = words.first().filter(|word| word.len() > 1 && word.starts_with('-'))
        {
            *words = &words[1..];
            let mut next = || words.split_off_first().map(String::as_str);
            if word == "--" {
                return true;
            }
            if let Some(long) = word.strip_prefix("--") {
                let (name, value) = match long.split_once('=') {
                    Some((name, value)) => (name, Some(value)),
                    None => (long, among(word, valued).then(next).flatten()),
                };
                self.given.push(Given { name, is_long: true, value });
                continue;
            }
            for (at, letter) in word.char_indices().skip(1) {
                let (name, rest) = word[at..].split_at(letter.len_utf8());
                let given = Given { name, is_long: false, value: None };
                if given.is(valued) {
                    let value = if rest.is_empty() { next() } else { Some(rest) };
                    self.given.push(Given { value, ..given });
                    break;
                }
                self.given.push(given);
            }
        }
        false
    }

    /// Whether one of the options is given, and no later `--no-…` takes it back.
    pub fn has(&self, names: &str) -> bool {
        let is_undone = |given: &Given| {
            let name = given.name.strip_prefix("no-");
            name.is_some_and(|name| among(&format!("--{name}"), names))
        };
        let last = self.given.iter().rfind(|given| given.is(names) || is_undone(given));
        last.is_some_and(|given| given.is(names))
    }

    pub fn has_long(&self, fits: impl Fn(&str) -> bool) -> bool {
        self.given.iter().any(|given| given.is_long && fits(given.name))
    }

    pub fn values(&self, names: &str) -> impl Iterator<Item = &'a str> {
        self.given.iter().filter(move |given| given.is(names)).filter_map(|given| given.value)
    }

    pub fn value(&self, names: &str) -> Option<&'a str> {
        self.values(names).last()
    }
}
