//! The few words that the app shows by itself, in the cockpit's language.

use serde::Deserialize;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    En,
    Zh,
}

/// The system's, until the page has told its own.
impl Default for Language {
    fn default() -> Self {
        let is_chinese = sys_locale::get_locale().is_some_and(|locale| locale.starts_with("zh"));
        if is_chinese { Self::Zh } else { Self::En }
    }
}

impl Language {
    fn pick<T>(self, en: T, zh: T) -> T {
        match self {
            Self::En => en,
            Self::Zh => zh,
        }
    }

    pub fn open(self) -> &'static str {
        self.pick("Open Flowsmith", "打开 Flowsmith")
    }

    pub fn settings(self) -> &'static str {
        self.pick("Settings", "设置")
    }

    pub fn quit(self) -> &'static str {
        self.pick("Quit (runs go on)", "退出（运行不受影响）")
    }

    pub fn connecting(self) -> &'static str {
        self.pick("Connecting…", "正在连接…")
    }

    pub fn stopped(self) -> &'static str {
        self.pick("The daemon has stopped: start it", "后台服务已停止：点击启动")
    }

    pub fn waiting(self, count: usize) -> String {
        match count {
            0 => self.pick("Nothing waits for you", "没有等待你处理的事项").into(),
            1 => self.pick("1 gate waits for you", "1 个关卡等待你处理").into(),
            _ => self
                .pick(format!("{count} gates wait for you"), format!("{count} 个关卡等待你处理")),
        }
    }

    pub fn cannot_start(self) -> &'static str {
        self.pick("Flowsmith cannot start", "Flowsmith 无法启动")
    }

    pub fn no_program(self) -> &'static str {
        self.pick(
            "The program flowsmith is neither beside this app nor on PATH.\n\n\
             Install it, or put it in this app's folder, and start the app again.",
            "在本应用所在的文件夹和 PATH 中都找不到 flowsmith 程序。\n\n\
             请先安装它，或把它放到本应用所在的文件夹，然后重新启动应用。",
        )
    }
}

/// Text from a person or an agent, made fit for a menu or a notification.
pub fn one_line(text: &str, most: usize) -> String {
    let is_gap = |it: char| it.is_whitespace() || it.is_control();
    let line = Vec::from_iter(text.split(is_gap).filter(|word| !word.is_empty())).join(" ");
    match line.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
