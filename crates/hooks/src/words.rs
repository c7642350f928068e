//! What prompts and paths mean for the memory gate, and cutting text to size.

use std::path::Path;

/// How a prompt begins that steers work which is under way, and starts none.
const DIRECTIVES: &str = "yes yep yeah y no nope n ok okay sure fine good great thanks thank please continue go proceed \
    carry keep resume retry again next stop wait done do commit push merge ship undo revert approved lgtm looks sounds";
const CHINESE_DIRECTIVES: &str =
    "好 是 对 不 行 可以 继续 接着 提交 推送 合并 谢谢 停 重试 再试 下一";
const GUIDANCE_FOLDERS: [&str; 4] = ["guidance", "guides", "docs", "doc"];

pub(crate) fn start(text: &str, bytes: usize) -> String {
    text[..text.floor_char_boundary(bytes)].into()
}

/// Its two ends, if it is longer than `bytes`: a request stands before or after what is pasted with it.
pub(crate) fn ends(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.into();
    }
    let last = &text[text.ceil_char_boundary(text.len() - bytes / 2)..];
    format!("{}\n\n{last}", start(text, bytes / 2))
}

/// Whether a prompt sets a task, and does not merely steer one.
pub fn starts_work(prompt: &str) -> bool {
    !is_command(prompt) && !is_directive(prompt)
}

/// Such as "yes", "ok, commit it" and "继续".
fn is_directive(prompt: &str) -> bool {
    if prompt.len() > 60 {
        return false;
    }
    let prompt = prompt.to_lowercase();
    let words: Vec<_> =
        prompt.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let Some(first) = words.first() else { return true };
    if !first.is_ascii() {
        let length = prompt.chars().filter(|c| c.is_alphanumeric()).count();
        return length <= 3
            || length <= 8 && CHINESE_DIRECTIVES.split(' ').any(|it| first.starts_with(it));
    }
    let is_listed = |word: &str| DIRECTIVES.split_whitespace().any(|it| it == word);
    // "Please" and "do" also open real requests and questions.
    let most = if ["please", "do", "go", "keep"].contains(first) { 3 } else { 5 };
    words.len() == 1 || words.len() <= most && is_listed(first)
}

/// A command of the agent's own, such as `/clear`, and not a path.
pub fn is_command(prompt: &str) -> bool {
    let word = prompt.split_whitespace().next().and_then(|word| word.strip_prefix('/'));
    word.is_some_and(|name| !name.is_empty() && !name.contains('/'))
}

/// A document of the project's that the prompt does not ask for by name. `path` is from the project's top.
pub(crate) fn is_unasked_guidance(path: &Path, prompt: &str) -> bool {
    let path = path.to_string_lossy().to_lowercase();
    let mut parts = path.rsplit('/');
    let name = parts.next().unwrap_or_default();
    [".md", ".mdx", ".rst"].iter().any(|ending| name.ends_with(ending))
        && parts.any(|folder| GUIDANCE_FOLDERS.contains(&folder))
        && !prompt.to_lowercase().contains(name)
}

/// From `folder`, if it lies there.
pub fn shown(path: &Path, folder: &Path) -> String {
    path.strip_prefix(folder).unwrap_or(path).to_string_lossy().into()
}
