//! Labelled prompts, the arithmetic, and what a model's judgement can and cannot do.

use flowsmith_protocol::method::{PromptBand, PromptScene};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;

use super::*;

const PRIVATE: &str = "Convert this week's numbers into our team's ZQX format.";
const TASK: &str = "Make `total()` in src/cart.rs round to 2 places, and show \"Sold out\" for empty shelves. Do not change the public API.";

fn judged(quadrant: u8, rating: f64, rewrite: Option<&str>) -> Value {
    let names = schema()["properties"]["ratings"]["required"].clone();
    let ratings = names
        .as_array()
        .unwrap()
        .iter()
        .map(|name| (name.as_str().unwrap().to_owned(), json!(rating)));
    json!({"quadrant": quadrant, "ratings": serde_json::Map::from_iter(ratings), "rewrite": rewrite, "faults": null})
}

fn kinds(prompt: &str) -> Vec<String> {
    score(prompt, None).unwrap().faults.into_iter().map(|fault| fault.kind).collect()
}

/// The lines whose score does not fit their label.
fn misses(samples: &str) -> Vec<String> {
    let rows = samples
        .lines()
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.split_once(' '));
    let miss = |(label, prompt): (&str, &str)| {
        let it = score(&prompt.replace("\\n", "\n"), None).unwrap();
        let fits = match label {
            "capped" => it.quadrant == 4 && it.score <= 2.0,
            "fed" => it.quadrant == 4 && it.score >= 7.0,
            "good" => it.score >= 7.0,
            "weak" => it.quadrant != 4 && it.score < 6.0,
            "open" => it.quadrant != 4,
            _ => panic!("no label {label}"),
        };
        (!fits).then(|| {
            format!(
                "{label}, but {} in quadrant {} {:?}: {prompt}",
                it.score, it.quadrant, it.undefined_terms
            )
        })
    };
    rows.filter_map(miss).collect()
}

#[test]
fn labelled_prompts_score_as_labelled() {
    let misses = misses(include_str!("samples/tuning.txt"));
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

/// Jargon made of ordinary words, and public abbreviations that no list here holds, need a model.
#[test]
fn the_later_prompts_miss_only_where_patterns_cannot_tell() {
    let misses = misses(include_str!("samples/later.txt"));
    let known = ["tier-2 whales", "NMEA"];
    assert!(
        misses.iter().all(|miss| known.iter().any(|it| miss.contains(it))),
        "{}",
        misses.join("\n")
    );
}

#[test]
fn definitions_or_an_example_alone_lift_the_cap_but_not_to_seven() {
    for more in ["ZQX is a line of region, total and change.", "For example: EMEA|1200|+4%"] {
        let it = score(&format!("{PRIVATE} {more}"), None).unwrap();
        assert!(it.score > 2.0 && it.score < 7.0, "{more}: {}", it.score);
    }
}

#[test]
fn each_fault_is_found_in_a_prompt_that_has_it() {
    let cases = [
        ("undefined-terms", PRIVATE),
        ("mixed-goals", "Fix the navbar. By the way, translate my lease into French."),
        ("no-success-criterion", "Refactor the importer."),
        ("conflicting-constraints", "Explain monads. Be brief, and cover every detail."),
        ("mismatched-role", "You are a pastry chef. Write a SQL query for late orders."),
        ("incomplete-examples", "Normalise phone numbers. Example:\nInput: 555 0100"),
        (
            "partial-definitions",
            "Send the QRT to the Falcon pipeline, e.g. row 4. QRT means the risk table.",
        ),
        ("over-built", "You are a mathematician. First read, then think, finally add 2 and 2."),
        ("partial-criteria", "The importer should cope with odd spreadsheets."),
        ("uncheckable-constraints", "Write an elegant, world-class parser."),
        ("vague-goal", "Make the importer better."),
        ("format", "Why is the sky blue?"),
        ("wordiness", "Hi, sorry, could you maybe just please sort this list? Thanks!"),
    ];
    assert_eq!(cases.map(|case| case.0), faults::KINDS.map(|kind| kind.0));
    for (kind, prompt) in cases {
        assert!(kinds(prompt).iter().any(|it| it == kind), "{kind}: {:?}", kinds(prompt));
    }
    assert_eq!(kinds(TASK), [""; 0]);
}

#[test]
fn a_dialogue_gets_four_checks() {
    let met =
        |prompt| Vec::from_iter(score(prompt, None).unwrap().dialogue.iter().map(|it| it.is_met));
    assert_eq!(
        met("Ask me about my project, one question at a time. Stop when you know enough."),
        [false, true, true, false]
    );
    assert_eq!(
        met("先不要给结论，每次只问我一个问题，只问会影响结论的，信息足够就停。"),
        [true; 4]
    );
    assert!(met(TASK).is_empty());
}

#[test]
fn each_scene_has_its_weights() {
    let long = TASK.repeat(2);
    let cases = [
        ("Sort this list.", 1, PromptScene::Simple, 6.0),
        (&long, 1, PromptScene::Complex, 8.0),
        ("Sort this list.", 2, PromptScene::Learning, 7.0),
        ("Sort this list.", 4, PromptScene::Private, 8.0),
    ];
    for (prompt, quadrant, scene, total) in cases {
        let mut judgement = judged(quadrant, 10.0, None);
        judgement["ratings"]["goal"] = json!(0);
        judgement["score"] = json!(10);
        let it = score(prompt, Some(&judgement)).unwrap();
        assert_eq!((it.scene, it.score), (scene, total));
    }
    let bands = [9.0, 8.9, 7.0, 6.9, 5.0, 4.9, 3.0, 2.9].map(rubric::band);
    use PromptBand::*;
    assert_eq!(
        bands,
        [UseAsIs, Polish, Polish, Improve, Improve, Restructure, Restructure, Rewrite]
    );
}

#[test]
fn a_model_cannot_lift_a_cap_and_can_bring_one() {
    let it = score(PRIVATE, Some(&judged(1, 10.0, None))).unwrap();
    assert_eq!((it.score, it.quadrant, &*it.faults[0].kind), (2.0, 4, "undefined-terms"));

    let mut judgement = judged(4, 10.0, None);
    judgement["undefined_terms"] = json!(["not in the prompt"]);
    assert_eq!(score("Reflow the wibbles.", Some(&judgement)).unwrap().score, 8.5);
    judgement["undefined_terms"] = json!(["Wibbles"]);
    assert_eq!(score("Reflow the wibbles.", Some(&judgement)).unwrap().score, 2.0);
}

#[test]
fn a_judgement_that_does_not_fit_is_refused() {
    let validator = jsonschema::validator_for(&schema()).unwrap();
    assert!(validator.is_valid(&judged(1, 5.0, None)));
    for (judgement, says) in [
        (judged(5, 5.0, None), "`quadrant` is 5"),
        (judged(1, 11.0, None), "`ratings.goal` is 11"),
        (json!({"quadrant": 1}), "ratings"),
    ] {
        assert!(!validator.is_valid(&judgement));
        assert!(score(TASK, Some(&judgement)).unwrap_err()[0].contains(says), "{says}");
    }
}

#[test]
fn a_rewrite_that_drops_part_of_the_task_is_refused_with_that_part() {
    let cases = [
        (TASK, TASK.replace("src/cart.rs", "the cart"), "`src/cart.rs`"),
        (TASK, TASK.replace("`total()`", "the sum"), "`total()`"),
        (TASK, TASK.replace('2', "3"), "numbers of the task: `2`"),
        (TASK, TASK.replace("Sold out", "Gone"), "Sold out"),
        (
            TASK,
            TASK.replace("Do not change", "Do not add files. Change"),
            "`Do not change the public API`",
        ),
        ("Add paging to the orders list", "Write a poem about autumn".into(), "`paging`, `orders`"),
        (
            "给订单列表增加分页，不要修改数据库",
            "给订单列表增加分页，并修改数据库".into(),
            "不要修改数据库",
        ),
        ("给订单列表增加分页", "Add paging to the orders list".into(), "language of the task"),
        (
            "Why does this panic?\n```\nlet a = b[9];\n```",
            "Explain why this code panics.".into(),
            "b[9]",
        ),
    ];
    for (task, rewrite, says) in cases {
        let refusal = score(task, Some(&judged(1, 5.0, Some(&rewrite)))).unwrap_err().join("\n");
        assert!(refusal.contains(says), "{refusal}");
    }
}

#[test]
fn an_honest_rewrite_is_taken() {
    let cases = [
        (
            TASK,
            "Goal: in `./src/cart.rs`, total() rounds to two decimal places.\nAn empty shelf shows “Sold out”.\n\nOut of scope:\n- The public API",
        ),
        (
            "hey can you make the search faster, i don't know why it's so slow",
            "Find out why search is slow, and reduce its latency to <target>.",
        ),
        (
            "1. Parse logs\n2. Keep 1,000 lines within 200ms, without new dependencies",
            "Parse the logs, keeping 1000 lines in 200 ms. Use only the existing dependencies.",
        ),
        (
            "帮我优化一下订单列表的加载速度，别改接口",
            "目标：缩短订单列表页的加载时间。\n约束：接口保持不变。",
        ),
        ("fix it", "Fix <what is broken> in <file>."),
    ];
    for (task, rewrite) in cases {
        let it = score(task, Some(&judged(1, 5.0, Some(rewrite)))).unwrap();
        assert_eq!((it.rewrite.as_deref(), it.skeleton), (Some(rewrite), None));
    }
}

#[test]
fn without_a_model_there_is_a_skeleton_and_no_rewrite() {
    let it = score(PRIVATE, None).unwrap();
    assert_eq!((it.rewrite, it.remedy), (None, PromptRemedy::Rebuild));
    assert!(it.skeleton.unwrap().contains("\"ZQX\" means: <"));
    let it = score("弄一下", None).unwrap();
    assert_eq!(it.remedy, PromptRemedy::Template);
    assert!(it.skeleton.unwrap().contains("目标："));
}

#[test]
fn an_empty_or_huge_prompt_is_refused() {
    assert_eq!(score("\u{feff} \r\n", None).unwrap_err(), ["the prompt is empty"]);
    assert!(score(&"a".repeat(MAX_BYTES + 1), None).unwrap_err()[0].contains("over 1 MB"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 200, ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_in_range_whatever_its_line_ends_and_is_its_own_rewrite(
        text in "a(our |team's |ZQX|Falcon |format| is a |e\\.g\\. |don't |不要|天枢|系统|例如|src/a\\.rs|```|[\"'`“「」(:)\n .é😀İ]|[0-9]){0,30}",
    ) {
        let it = score(&text, None).unwrap();
        prop_assert!((0.0..=10.0).contains(&it.score));
        let windows = format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
        prop_assert_eq!(&score(&windows, None).unwrap(), &it);
        prop_assert_eq!(score(&text, Some(&judged(1, 5.0, Some(&text)))).err(), None);
        prop_assert!(crate::profile::of(&text).keywords.len() <= 8);
    }
}
