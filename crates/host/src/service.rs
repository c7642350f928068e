//! A service of the user's own: a systemd unit on Linux, a launchd agent on macOS. It runs nothing itself.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
};

use crate::{Env, user_id};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Manager {
    Systemd,
    Launchd,
}

/// A program that starts at login, and again after it has failed.
#[derive(Clone, Debug)]
pub struct Service {
    manager: Manager,
    name: String,
    /// The file that defines it.
    pub path: PathBuf,
}

impl Service {
    /// `None` on a system with neither manager, or without a home folder.
    pub fn named(name: &str, env: &Env) -> Option<Self> {
        let folder = |name| env.get(OsStr::new(name)).map(Path::new).filter(|it| it.is_absolute());
        let (manager, path) = if cfg!(target_os = "linux") {
            let usual = folder("HOME").map(|home| home.join(".config"));
            let config = folder("XDG_CONFIG_HOME").map(PathBuf::from).or(usual)?;
            (Manager::Systemd, config.join(format!("systemd/user/{name}.service")))
        } else if cfg!(target_os = "macos") {
            (Manager::Launchd, folder("HOME")?.join(format!("Library/LaunchAgents/{name}.plist")))
        } else {
            return None;
        };
        Some(Self { manager, name: name.into(), path })
    }

    /// The text of its file. No word or value may hold a control character.
    pub fn definition(&self, title: &str, command: &[&str], env: &[(&str, String)]) -> String {
        match self.manager {
            Manager::Systemd => unit(title, command, env),
            Manager::Launchd => agent(&self.name, command, env),
        }
    }

    /// The commands that put it to work once its file is written. They leave one that is running alone.
    pub fn starting(&self) -> Vec<Vec<String>> {
        match self.manager {
            Manager::Systemd => vec![
                words(["systemctl", "--user", "daemon-reload"]),
                words(["systemctl", "--user", "enable", "--now", &self.unit()]),
            ],
            Manager::Launchd => {
                let script = r#"launchctl print "$0/$1" >/dev/null 2>&1 || exec launchctl bootstrap "$0" "$2""#;
                let path = self.path.to_string_lossy();
                vec![words(["/bin/sh", "-c", script, &domain(), &self.name, &path])]
            }
        }
    }

    /// The command that stops it for good, before its file is removed.
    pub fn stopping(&self) -> Vec<String> {
        match self.manager {
            Manager::Systemd => words(["systemctl", "--user", "disable", "--now", &self.unit()]),
            Manager::Launchd => {
                words(["launchctl", "bootout", &format!("{}/{}", domain(), self.name)])
            }
        }
    }

    /// The command that keeps a user's services running while they are logged out, where there is one.
    pub fn lingering(&self) -> Option<&'static str> {
        (self.manager == Manager::Systemd).then_some("loginctl enable-linger")
    }

    fn unit(&self) -> String {
        format!("{}.service", self.name)
    }
}

fn words<const N: usize>(words: [&str; N]) -> Vec<String> {
    words.map(String::from).into()
}

fn domain() -> String {
    format!("gui/{}", user_id())
}

fn unit(title: &str, command: &[&str], env: &[(&str, String)]) -> String {
    let quoted = |word: &str| {
        format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%"))
    };
    // systemd refuses a program whose own path has a quote in it, and takes one in an argument.
    let words = [r#"exec "$0" "$@""#].iter().chain(command);
    let words: Vec<_> = words.map(|word| quoted(&word.replace('$', "$$"))).collect();
    let variable = |(name, value): &(&str, String)| {
        format!("Environment={}\n", quoted(&format!("{name}={value}")))
    };
    format!(
        "[Unit]\nDescription={title}\n\n\
         [Service]\nExecStart=/bin/sh -c {}\n{}\
         Restart=on-failure\nRestartSec=5\nSuccessExitStatus=143\nKillMode=mixed\nOOMPolicy=continue\n\n\
         [Install]\nWantedBy=default.target\n",
        words.join(" "),
        env.iter().map(variable).collect::<String>(),
    )
}

fn agent(label: &str, command: &[&str], env: &[(&str, String)]) -> String {
    let string = |text: &str| {
        let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        format!("<string>{text}</string>")
    };
    let variable = |(name, value): &(&str, String)| format!("<key>{name}</key>{}", string(value));
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key>{}
  <key>ProgramArguments</key><array>{}</array>
  <key>EnvironmentVariables</key><dict>{}</dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
</dict>
</plist>
"#,
        string(label),
        command.iter().map(|word| string(word)).collect::<String>(),
        env.iter().map(variable).collect::<String>(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    const ODD: &str = r#"/a b/项目 it's "100%" $HOME <&> \"#;

    #[test]
    fn a_unit_keeps_every_character_of_a_path() {
        let text = unit("T", &[ODD, "run"], &[("H", ODD.into())]);
        let start = r#"ExecStart=/bin/sh -c "exec \"$$0\" \"$$@\"" "/a b/项目 it's \"100%%\" $$HOME <&> \\" "run""#;
        let variable = r#"Environment="H=/a b/项目 it's \"100%%\" $HOME <&> \\""#;
        assert!(text.contains(&format!("{start}\n{variable}\n")), "{text}");
    }

    #[tokio::test]
    async fn a_reader_of_property_lists_gets_back_what_went_into_an_agent() {
        let read = "import plistlib, sys; it = plistlib.loads(sys.stdin.buffer.read())\n\
            print(it['Label'], *it['ProgramArguments'], it['EnvironmentVariables']['H'], it['RunAtLoad'], sep='|')";
        let python =
            crate::Launch::new("python3", "/", Env::default()).args(["-Xutf8", "-c", read]);
        let text = agent("label", &[ODD, "run"], &[("H", ODD.into())]);
        let output = crate::Host::new("test").output(python, text.as_bytes(), 4096).await.unwrap();
        assert_eq!(
            String::from_utf8_lossy(&output.stdout),
            format!("label|{ODD}|run|{ODD}|True\n")
        );
    }
}
