//! `multi-agent` on both its routes.

use super::*;

fn report(covered: &[&str], anchor: &str) -> Value {
    json!([{"json": {"covered": covered, "conclusions": [{"text": "It calls price().", "anchor": anchor}], "leads": []}}])
}

#[test]
fn reading_takes_the_fast_path_and_a_thin_report_goes_back() {
    let shard = |id: &str| json!({"id": id, "title": id, "paths": [id]});
    let cut = |shards: &[Value]| json!([{"json": {"scope": ["shop", "tests"], "shards": shards}}]);
    let world = shop(json!([
        {"when": "Cut this read-only task", "once": true, "do": cut(&[shard("shop")])},
        {"when": "Cut this read-only task", "do": cut(&[shard("shop"), shard("tests")])},
        {"when": "Read shard shop", "once": true, "do": report(&["shop/cart.py"], "shop/cart.py:5")},
        {"when": "Read shard shop", "once": true, "do": report(&["shop"], "shop/cart.py:99")},
        {"when": "Read shard shop", "do": report(&["shop"], "shop/cart.py:5")},
        {"when": "Read shard tests", "do": report(&["tests"], "tests/test_cart.py:8")},
        {"when": "Answer this task", "do": [{"say": "Only TOTAL looks prices up."}]},
    ]));
    world
        .run("flowsmith run 'List where prices are looked up' -w multi-agent")
        .exits(0)
        .says("the fast path")
        .says("Only TOTAL");
    let run = finished(&world);
    assert_eq!(column(&run["record"]["shards"], "is_ticked"), json!([true, true]));
    has(&told(&world, "Cut this read-only task")[1], &["tests/test_cart.py"]);
    let shop = told(&world, "Read shard shop");
    has(&shop[1], &["sent back", "shop/prices.py"]);
    has(&shop[2], &["An earlier reader", "ends at line 5"]);
    assert_eq!((shop.len(), told(&world, "Read shard tests").len()), (3, 1));
    has(&told(&world, "Answer this task")[0], &["shop/cart.py:5", "tests/test_cart.py:8"]);
    has(&record_file(&run, "findings.md"), &["Only TOTAL"]);
    assert_eq!(world.sh("git log --format=%s"), "shop\nfirst");
}

#[test]
fn writing_takes_the_full_path_one_task_at_a_time_if_asked() {
    let world = shop(json!([]));
    world
        .run("flowsmith run 'Add a discount and a receipt' -w multi-agent --tdd --parallel 1")
        .exits(3)
        .says("the full path");
    reply(&world, "Approve the plan", "send-back -m 'Add a DOCSTRING'");
    approve(&world, &["Approve the plan", "Review the work"]);
    assert_eq!(finished(&world)["record"]["result"]["status"], "done");
    assert_eq!(told(&world, "Add a DOCSTRING").len(), 1);
    assert!(world.prompts().iter().all(|it| !text(&it["cwd"]).contains('@')));
    has(&world.sh("ls shop"), &["discount.py", "receipt.py"]);
}
