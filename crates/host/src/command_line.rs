//! Windows gives a program one line of text, which each kind of program splits by its own rules. No IO, so that
//! it is tested on every system.

/// Who splits the line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reader {
    /// A program on Microsoft's C runtime, or one that follows it, as those in Rust, Go and Node do.
    Native,
    /// A program of Git for Windows' POSIX layer, such as `sh`. It expands what is not in quotes.
    Posix,
    /// `cmd.exe`, on the way to a batch file.
    Batch,
}

/// The line for `program` and `args`. `None` if no quoting gets one of them past `cmd.exe` unchanged.
pub(crate) fn line(reader: Reader, program: &str, args: &[&str]) -> Option<String> {
    let mut line = format!("\"{program}\"");
    for arg in args {
        line.push(' ');
        line += &quoted(reader, arg);
    }
    if reader != Reader::Batch {
        return Some(line);
    }
    let is_safe = |word: &&str| !word.contains(['"', '%', '\r', '\n']);
    // No AutoRun commands, no expansion of `!name!`, and exactly the outer quotes are removed.
    args.iter()
        .chain([&program])
        .all(is_safe)
        .then(|| format!("cmd.exe /d /e:on /v:off /s /c \"{line}\""))
}

fn quoted(reader: Reader, word: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_./:".contains(letter);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    if reader == Reader::Posix {
        return format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\""));
    }
    // Backslashes are special only before a quote, be it the closing one.
    let parts =
        word.split('"').map(|part| [part, &part[part.trim_end_matches('\\').len()..]].concat());
    format!("\"{}\"", parts.collect::<Vec<_>>().join("\\\""))
}

/// What a `.cmd` file that npm wrote starts, relative to its folder. Starting that directly spares arguments the
/// limits of `cmd.exe`, which no prompt would pass.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Shim<'a> {
    Node(&'a str),
    Program(&'a str),
}

impl<'a> Shim<'a> {
    /// `None` for any other batch file, and for a shim that also sets variables or passes options.
    pub fn read(text: &'a str) -> Option<Self> {
        let call = text.trim_end().lines().last()?.strip_suffix("%*")?.trim_end();
        let (before, target) = call.strip_suffix('"')?.rsplit_once(r#""%dp0%\"#)?;
        if target.contains(['"', '%']) || text.contains("@SET ") {
            None
        } else if before.trim_end().ends_with(r#""%_prog%""#)
            && text.contains(r#"SET "_prog=node""#)
        {
            Some(Self::Node(target))
        } else {
            (before.is_empty() && target.ends_with(".exe")).then_some(Self::Program(target))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Reader::*, *};

    #[test]
    fn each_reader_gets_the_quoting_that_it_undoes() {
        for (word, native, posix) in [
            ("--flag", "--flag", "--flag"),
            ("", r#""""#, r#""""#),
            ("项目 it's *", r#""项目 it's *""#, r#""项目 it's *""#),
            (r"a\\b\", r#""a\\b\\""#, r#""a\\\\b\\""#),
            (r#"say \"hi""#, r#""say \\\"hi\"""#, r#""say \\\"hi\"""#),
            ("a\nb", "\"a\nb\"", "\"a\nb\""),
        ] {
            assert_eq!(line(Native, "p", &[word]), Some(format!("\"p\" {native}")));
            assert_eq!(line(Posix, "p", &[word]), Some(format!("\"p\" {posix}")));
        }
    }

    #[test]
    fn a_batch_file_gets_nothing_that_cmd_would_act_on() {
        assert_eq!(
            line(Batch, r"C:\a b\x.cmd", &["-v", "a&b|c^!"]).unwrap(),
            r#"cmd.exe /d /e:on /v:off /s /c ""C:\a b\x.cmd" -v "a&b|c^!"""#
        );
        for word in ["a\"b", "%PATH%", "a\nb", "a\rb"] {
            assert_eq!(line(Batch, "x.cmd", &[word]), None);
            assert_eq!(line(Batch, word, &[]), None);
        }
    }

    #[test]
    fn only_a_plain_shim_is_seen_through() {
        let node = |options| {
            format!(
                "SET \"_prog=node\"\r\nendLocal & \"%_prog%\" {options} \"%dp0%\\m\\a b.js\" %*\r\n"
            )
        };
        assert_eq!(Shim::read(&node("")), Some(Shim::Node(r"m\a b.js")));
        assert_eq!(
            Shim::read("CALL :find_dp0\r\n\"%dp0%\\m\\a.exe\"   %*\r\n"),
            Some(Shim::Program(r"m\a.exe"))
        );
        assert_eq!(Shim::read(&node("--no-warnings")), None);
        assert_eq!(Shim::read(&node("").replace("=node", "=python")), None);
        assert_eq!(Shim::read(&format!("@SET A=1\r\n{}", node(""))), None);
        assert_eq!(Shim::read("echo %*"), None);
    }
}
