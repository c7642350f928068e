//! Tells a message that puts an agent right from one that gives it more to do, in English and Chinese.
//!
//! A cue counts only where it opens the message or a clause, since the same words inside a sentence are mostly about
//! the code: "fix the wrong import".

use std::sync::LazyLock;

use regex::{Regex, RegexSet};

/// People object first and paste afterwards, so only this much of a message is read.
const READ_CHARS: usize = 600;

/// At the start of the message.
const OPENINGS: &[&str] = &[
    r"(wrong|incorrect)( \w+)? ?([,.!:;—]|- |$)",
    r"not (like that|that (one|way|file)|quite|there|what i)\b",
    r"(don't|dont|do not|never) (ever |just )?(use|edit|touch|change|modify|do|add|run|call|put|commit|mock|delete|remove|hard-?code)\b",
    r"(always )?use [^.!?\n]{1,60}?(, not|,? instead|,? rather than)\b",
    r"actually,? (no\b|we |use |it should|that should|it has to|it must)",
    r"(不要|别|別|不能|不许|不准)(再|直接|手动|手動|随便|隨便)?(用|使用|改|修改|动|動|删|刪|加|写|寫|提交|这样|這樣|这么|這麼)",
    r"不是[^。？?\n]{1,30}[,，] ?(而是|是|应该|應該|要)",
];

/// At the start of any clause.
const CLAUSES: &[&str] = &[
    r"(that|this|it)('s|s| is| was) (still |just |all |completely )?(wrong|incorrect|backwards|the wrong|not (right|correct|what|how|where|the (right|way)))\b",
    r"(that|this|it) (isn't|wasn't) (right|correct|what|how|where)\b",
    r"you('re| are) (wrong|mistaken|not supposed|\w+ing the wrong)\b",
    r"you('ve| have)? (just |also |still )?(forgot|forgotten|missed|broke|broken|ignored|misunderstood|misread|overwrote|\w+ the wrong)\b",
    r"you (should(n't| not)? have|should've|weren't supposed|were supposed|keep \w+ing)\b",
    r"why (did|would) you (delete|remove|touch|change|ignore|revert|skip|disable)\b",
    r"(as |like )?i (already |just )?(told you|asked you|asked for|said|meant)\b",
    r"i (didn't|did not|never) (ask|say|mean|want|tell)\b",
    r"stop (using|doing|adding|changing|editing|touching|making|trying|guessing)\b",
    r"we (don't|do not|never|always|no longer) (use|edit|commit|put|do|call|run|mock)\b",
    r"we use [^.!?\n]{1,60}?, not\b",
    r"(undo|revert) (that|what you|your)\b",
    r"(from now on|next time,|next time (please|use|run|ask|don't))",
    r"(这|這|那|这样|這樣|还是|還是|完全)?(不对|不對|错了|錯了)[啊吧呀哦的]?([ ,，。.!！]|$)",
    r"(这|這)?不是(这样|這樣|这个意思|這個意思|我要的|我想要的)",
    r"你(又|好像|完全)?(搞|弄|写|寫|改|理解|用|放|看)(错|錯|坏|壞|反)",
    r"你(又|还是|還是)?(忘了|忘记|忘記|漏了|漏掉|不应该|不應該|不该|不該|怎么又|怎麼又)",
    r"我(刚才|剛才|之前|已经|已經|都|不是)?(说过|說過|说了|說了|说的是|說的是|的意思是|要的是|没有?让你|沒有?讓你)",
    r"(应该|應該|要)用[^。？?\n]{1,30}(而不是|不是|不要用)",
    r"(我们|我們|这个项目|這個專案)(从来|從來)?不用",
    r"(以后|以後|下次)(都|不要|别|別|请|請|记得|記得|一律)",
    r"(撤销|撤銷|撤回|还原|還原)(你|刚才|剛才)",
];

/// Words that may come before a cue.
const LEAD: &str =
    r"((no|but|and|hey|wait|hmm+|ugh|please|again|sorry|ok|okay)[ ,]+|[请請哎唉]|但是|可是)*";

static CUES: LazyLock<RegexSet> = LazyLock::new(|| {
    let openings = format!("^{LEAD}({})", OPENINGS.join("|"));
    let clauses = format!(r"(^|[.!?,;:—] |[\n—。！？，；：]| - ){LEAD}({})", CLAUSES.join("|"));
    // Unicode's classes would take longer to build than a hook may run.
    let plain = |cues: String| cues.replace(r"\b", r"(?-u:\b)").replace(r"\w", "[a-z]");
    RegexSet::new([openings, clauses].map(plain)).expect("the cues are valid")
});

/// A plain no, and what follows it.
static NO: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)^(no no|no|nope|nah|不是|不行|不)( ?[,.!:;—，。！]| -)+ ?(.+)")
        .expect("the pattern is valid")
});

/// After a no, these decline an offer.
#[rustfmt::skip]
const CONTENT: &[&str] = &[
    "thank", "that's all", "that's it", "that's fine", "that's ok", "that's good", "that's enough", "it's fine",
    "it's ok", "all good", "looks good", "go ahead", "carry on", "leave it", "not yet", "not now", "nothing", "no need",
    "i'm good", "you're right", "谢谢", "謝謝", "不用了", "没事", "沒事", "就这样", "就這樣", "可以了", "你说得对",
];

/// Whether `message` finds fault with the work of an agent whose last words were `reply`.
pub fn is_correction(message: &str, reply: &str) -> bool {
    let words = own_words(message);
    // After a question, a no is an answer.
    let was_asked = reply.trim_end().ends_with(['?', '？']);
    let objects = |rest: &str| !CONTENT.iter().any(|it| rest.starts_with(it));
    CUES.is_match(&words) || (!was_asked && NO.captures(&words).is_some_and(|no| objects(&no[3])))
}

/// The start of a message in lower case with single spaces, without what it quotes.
fn own_words(message: &str) -> String {
    let prose = message.trim_start_matches('\u{feff}').split("```").step_by(2);
    let lines = prose.flat_map(str::lines).map(str::trim);
    let own = lines.filter(|line| !line.is_empty() && !line.starts_with('>'));
    let start: String = own.flat_map(|line| line.chars().chain(['\n'])).take(READ_CHARS).collect();
    let unquoted: Vec<_> = start.split(['"', '`', '“', '”', '「', '」']).step_by(2).collect();
    let words = unquoted.join("_").to_lowercase().replace('’', "'");
    let tidy = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    words.lines().map(tidy).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    const CORRECTIONS: &[&str] = &[
        "No, use pnpm here.",
        "nope. the config lives in etc/",
        "No - the other handler",
        "Wrong file.",
        "That's not what I asked for",
        "That’s wrong: amounts are in cents",
        "Thanks, but you forgot the migration.",
        "you broke the build",
        "You edited the wrong module",
        "You should have run the formatter first",
        "I told you to keep the old flag",
        "hmm, I meant the staging config",
        "I didn't ask for a refactor",
        "Please don't edit generated.ts by hand",
        "Never mock the database in these tests.",
        "Use `uv`, not `pip`",
        "use the logger instead of println",
        "Stop adding comments everywhere",
        "We don't use default exports in this repo",
        "Actually, it should go through the queue",
        "Why did you delete the test?",
        "Undo that.",
        "It works. From now on run the linter too.",
        "> I used npm\n\nwe use yarn here, not npm",
        "不对，应该用 pnpm",
        "错了",
        "不是这样的，金额单位是分",
        "你搞错了，是另一个文件",
        "你忘了更新迁移脚本",
        "我说过不要动这个目录",
        "我的意思是只改前端",
        "不要用 npm",
        "请别直接改生成的文件",
        "不是 utils.ts，是 helpers.ts",
        "这里看过了，应该用事务而不是锁",
        "以后都先跑一遍测试",
        "不對，你改錯檔案了",
    ];

    const OTHERS: &[&str] = &[
        "",
        "no",
        "no problem",
        "No worries, carry on",
        "No, thanks.",
        "No, that's all for today",
        "No tests cover the parser; add some",
        "no-cache should be the default",
        "Now add paging",
        "fix the wrong import",
        "Wrong passwords should give a 401",
        "What's wrong with the build?",
        "Check whether this is wrong on Windows",
        "Don't forget the changelog",
        "Don't worry about the docs",
        "Never mind",
        "Add a flag. Don't change the default.",
        "In case you missed it, the API moved",
        "Can you stop the server?",
        "Why did you choose a heap?",
        "Use the new client to fetch users",
        "Revert commit abc123",
        "Actually that looks great",
        "Show \"Sorry, that's wrong\" after a bad answer",
        "Explain this:\n```\nerror: you forgot a semicolon\n```",
        "没问题",
        "不错，继续",
        "不用了，谢谢",
        "不，谢谢",
        "这样写对不对？",
        "修复错误的导入",
        "是不是应该加个测试？",
        "不对称加密用在哪里？",
        "别忘了更新文档",
        "别的文件也看一下",
        "不要紧，继续吧",
        "如果密码错了，就返回 401",
    ];

    #[test]
    fn corrections_count_and_other_messages_do_not_however_they_are_typed() {
        let cases =
            CORRECTIONS.iter().map(|it| (it, true)).chain(OTHERS.iter().map(|it| (it, false)));
        for (message, counts) in cases {
            let pasted = format!("\u{feff}\r\n  {}  \r\n\r\n", message.replace('\n', "\r\n"));
            for form in [(*message).into(), message.to_uppercase(), pasted] {
                assert_eq!(is_correction(&form, "Done."), counts, "{form:?}");
            }
        }
    }

    #[test]
    fn a_no_that_answers_a_question_is_no_correction() {
        assert!(!is_correction("No, only the API.", "Shall I change the client too?\n"));
        assert!(is_correction("No, I told you to leave it.", "Shall I change the client too?"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn what_follows_a_correction_does_not_undo_it(rest in "\\PC{0,700}") {
            let message = format!("You forgot the tests.\n{rest}");
            prop_assert!(is_correction(&message, &rest));
        }
    }
}
