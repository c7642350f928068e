//! Honest answers, worded as a model words them, which no rule may refuse.

use flowsmith_protocol::{AskedQuestion, RunRecord};
use serde_json::{Value, json};

use crate::{Faults, contract, files, plan, question};

fn asking(text: &str) -> Value {
    json!({"question": text, "stakes": "The tests differ", "options": ["Yes", "No"], "recommended": "Yes", "reason": "Simpler"})
}

fn planned(fields: Value) -> Result<flowsmith_protocol::TaskPlan, Faults> {
    let mut task = json!({"title": "Round", "files": ["src/a.js"], "tests": ["test/a.test.js"],
        "change": "Round to the nearest cent.", "check": "npm test"});
    task.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    plan::check(&json!({"tasks": [task]}), &RunRecord::default(), &["shop"], true)
}

#[test]
fn one_question_may_have_an_example_a_scene_or_code() {
    let is_refused = |text: &&str| question::check(&asking(text), &[], false).is_err();
    let single = [
        "Should ties round up? For example, should 1.005 become 1.01?",
        "Should refunds be shown (as in the old report?) on the bill?",
        "What should happen with no people? Should it throw or return an empty list?",
        "If a user is logged out, and does not have a cart, should we make one?",
        "Should we read user?.name in the header?",
        "Should the default be written as limit ?? 10 in the options?",
        "现在有整单折扣，还有单品折扣，要同时生效吗？",
        "首个单词超长时要截断吗？比如 max 为 3 时返回 hel？",
    ];
    assert_eq!(single.into_iter().filter(is_refused).collect::<Vec<_>>(), [""; 0]);
    let several = [
        "Should ties round up? Should refunds be shown?",
        "Which store? And is it Linux or macOS?",
        "There are two stores. Which is used, and who owns it?",
        "要支持退款吗，另外要显示税吗？",
    ];
    assert!(several.iter().all(is_refused));
}

#[test]
fn a_question_about_another_thing_is_new_and_options_lose_their_labels() {
    let about = |it| {
        format!(
            "Should the {it} export of the monthly sales report also include refunded orders from closed accounts?"
        )
    };
    let earlier = AskedQuestion { question: about("CSV"), ..AskedQuestion::default() };
    assert!(question::check(&asking(&about("CSV")), &[&earlier], false).is_err());
    let mut draft = asking(&about("PDF"));
    draft["options"] = json!(["A. Keep them", "B. Drop them (recommended)"]);
    draft["recommended"] = "Option B".into();
    let asked = question::check(&draft, &[&earlier], false).unwrap();
    assert_eq!(asked.options, ["Keep them", "Drop them"]);
    assert_eq!(asked.recommended, "Drop them");
}

#[test]
fn a_precise_task_may_end_loosely() {
    let precise =
        "Rename toCents to centsOf in src/a.js, keep its signature, and export it by name.";
    for fields in [
        json!({"change": format!("{precise} Update the imports accordingly.")}),
        json!({"change": "Wrap JSON.parse in load() in try/catch and return null from the catch, to handle errors."}),
        json!({"change": "把 toCents 改名为 centsOf，签名不变，并在 bill.js 中按需修改导入。"}),
        json!({"title": "Handle edge cases", "impact": "Callers must update their imports accordingly."}),
        json!({"impact": "Same as T1"}),
    ] {
        assert_eq!(planned(fields.clone()).err(), None, "{fields}");
    }
    for change in ["Update the imports accordingly.", "Add the route. Handle edge cases."] {
        assert!(planned(json!({"change": change})).is_err(), "{change}");
    }
}

#[test]
fn a_remark_is_no_part_of_a_path_and_prose_needs_no_exemption() {
    let files = ["`src/a.js` (new)", "src/b.js（新建）", "src/c (1).js", "app/(shop)"];
    let plan = planned(json!({"files": files})).unwrap();
    assert_eq!(plan.tasks[0].files, ["src/a.js", "src/b.js", "src/c (1).js", "app/(shop)"]);
    let plan = planned(json!({"files": ["README.md"], "tests": [], "exempt": "Docs"})).unwrap();
    assert_eq!((plan.tasks[0].test_first, &plan.tasks[0].exempt), (false, &None));
    assert!(planned(json!({"exempt": "Docs"})).is_err());
}

#[test]
fn an_amendment_keeps_what_it_leaves_out() {
    let mut earlier = planned(json!({})).unwrap();
    (earlier.summary, earlier.risks) = ("Round once.".into(), vec!["Ties".into()]);
    earlier.violations = vec!["No floats".into()];
    let record = RunRecord { plan: Some(earlier), ..RunRecord::default() };
    let task =
        json!({"title": "Tell", "files": ["README.md"], "change": "Say how.", "check": "npm test"});
    let plan =
        plan::check(&json!({"tasks": [task], "violations": []}), &record, &["shop"], true).unwrap();
    assert_eq!(
        (&*plan.summary, plan.risks, plan.violations),
        ("Round once.", vec!["Ties".into()], vec![])
    );
}

#[test]
fn usual_commands_are_allowed_and_survive_being_copied_from_a_prompt() {
    let terms = contract::Terms { projects: &["shop"], ..Default::default() };
    let read = |command: &str| {
        let draft =
            json!({"objective": "Round.", "criteria": [{"text": "It holds", "command": command}]});
        contract::check(Some(&draft), &terms)
    };
    let mut refused = Vec::new();
    for command in [
        "npm test 2>&1 | grep -q '# fail 0'",
        "! grep -rn 'Math.floor' src/",
        "test \"$(node cli.js 19.99)\" = '$19.99'",
        "git diff --exit-code main -- package.json",
        "d=$(mktemp -d) && node cli.js --out \"$d/a\" && test -s \"$d/a\" && rm -rf \"$d\"",
        "d=$(mktemp -d); trap 'rm -rf \"$d\"' EXIT; node cli.js --out \"$d/a\"",
        "rm -rf dist && npm run build && test -f dist/a.js",
        "for f in a b; do grep -q $f README.md || exit 1; done",
        "if grep -q TODO src/a.js; then exit 1; fi",
        "node cli.js bad; test $? -eq 2",
        "node cli.js bad 2>/dev/null && exit 1 || exit 0",
        "npm test && echo OK",
        "npm test || { echo failed; exit 1; }",
        "cargo test --offline && cargo clippy -- -D warnings && cargo fmt --check",
        "python3 - <<'EOF'\nimport shop\nassert shop.total([]) == 0\nEOF",
        "node -e \"import('./a.js').then(m => process.exit(m.f() === 1 ? 0 : 1))\"",
        "npx tsc --noEmit",
        "set -e\nnpm test\necho done",
    ] {
        let Ok(contract) = read(command).map_err(|faults| refused.push(faults)) else { continue };
        let shown = files::contract(&contract);
        let copied = shown.split_once("Verified by ").unwrap().1;
        assert_eq!(read(copied).unwrap().criteria[0].command.as_deref(), Some(command));
    }
    assert_eq!(refused, Vec::<Faults>::new());
}
