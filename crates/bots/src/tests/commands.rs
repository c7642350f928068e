use flowsmith_protocol::{GateId, RunId, Tier, WorkspaceId};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};

use crate::command::{Command, Id, Reply, Verb, folded};

fn parse(text: &str) -> Command {
    crate::command::parse(text, "My_Bot")
}

fn at(gate: u64, reply: Reply) -> Command {
    Command::Gate { gate: GateId(gate), reply, mark: None }
}

#[test]
fn commands_read_as_people_type_them() {
    let options = vec![("工作流".into(), "standard".into()), ("Ticket".into(), "7".into())];
    let workspace = Some(WorkspaceId(2));
    let cases = [
        ("\u{feff}/LIST@my_bot\r\n", Command::List),
        ("/list@other", Command::ForAnotherBot),
        ("/start", Command::Help),
        ("？", Command::Help),
        ("/start 12345678", Command::Bind("12345678".into())),
        ("绑定：１２３４　５６７８", Command::Bind("12345678".into())),
        ("bind 123", Command::Bind(String::new())),
        ("进入w2", Command::Attach(Id::Workspace(WorkspaceId(2)))),
        ("权限 只读", Command::Tier(Some(Tier::ReadOnly))),
        ("model Codex:GPT-5.1", Command::Model(Some("Codex:GPT-5.1".into()))),
        ("stop r3", Command::Abort(RunId(3))),
        ("next r3", Command::Status(Some(Id::Run(RunId(3))))),
        ("r3", Command::Status(Some(Id::Run(RunId(3))))),
        ("", Command::Text(String::new())),
        ("G4", at(4, Reply::Show)),
        ("回答g4用红色，好吗？", at(4, Reply::Text("用红色，好吗？".into()))),
        ("批准g4吗", Command::Misused(Some(Verb::Approve))),
        ("approve g4 but not yet", Command::Misused(Some(Verb::Approve))),
        ("ok g4", Command::Misused(Some(Verb::Approve))),
        ("好的！", Command::Unnamed("好的！".into())),
        ("/lsit", Command::Misused(None)),
        ("/say stop", Command::Say("stop".into())),
        ("new w2 Hi\nthere", Command::New { workspace, text: "Hi\nthere".into() }),
        (
            "运行 W2 工作流＝standard Ticket=7 Set x=1",
            Command::Run { workspace, options, task: "Set x=1".into() },
        ),
    ];
    for (text, command) in cases {
        assert_eq!(parse(text), command, "{text}");
    }
}

#[test]
fn a_sentence_that_begins_with_a_command_goes_to_the_chat() {
    let sentences = "stop using tabs|run the tests|list the files|new tests, please|model the data as rows|\
        bind 8080 to the server|push it|say hello|help me|show the diff|#12345678 is broken|停止使用全局变量|运行测试|模型 有问题";
    for text in sentences.split('|') {
        assert_eq!(parse(text), Command::Text(text.into()));
    }
}

fn wide(text: &str) -> String {
    let widen =
        |it: char| if it == ' ' { '\u{3000}' } else { char::from_u32(it as u32 + 0xfee0).unwrap() };
    text.chars().map(widen).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 512, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_message_answers_a_gate_that_it_does_not_name(
        pieces in prop::collection::vec(prop_oneof![
            8 => select(vec![
                "approve", "批准", "ok", "next", "answer", "pick", "deny", "run", "bind", "model", "g", "g1", "Ｇ２", "r1",
                "w1", "1", "99999999999999999999", " ", " ", " ", "/", "#", "#abcdef01 ", "@", "=", "：", "?", "。", "-", "\n",
            ]).prop_map(String::from),
            1 => any::<char>().prop_map(String::from),
        ], 0..7),
    ) {
        let text = pieces.concat();
        match parse(&text) {
            Command::Gate { gate, .. } => prop_assert!(folded(&text).contains(&gate.to_string())),
            Command::Text(kept) | Command::Unnamed(kept) => prop_assert!(text.contains(&kept)),
            _ => {}
        }
    }

    #[test]
    fn case_and_width_change_no_command_and_free_text_is_kept(
        gate in any::<u64>(),
        form in select(vec!["answer", "/answer", "/answer@my_bot"]),
        words in "[A-Za-z好Ｑ][ -~你Ａ，！\n]{0,30}[a-z。]",
    ) {
        let head = format!("{form} g{gate} ");
        for head in [head.to_uppercase(), wide(&head), format!("回答g{gate}："), head] {
            prop_assert_eq!(parse(&format!("{head}{words}")), at(gate, Reply::Text(words.clone())));
        }
    }
}
