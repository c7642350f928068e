//! Conditions, loops and parallel steps.

use super::*;

/// A step for each word: `a` writes its name, and `a?T:E` is a condition that holds on the passes that `a` lists.
fn jumping(words: &str) -> String {
    let step = |word: &str| match word.split_once('?') {
        None => format!("- {{ id: {word}, command: 'printf {word} >> out' }}\n"),
        Some((test, ways)) => {
            let (id, test) = test.split_once('=').unwrap();
            let (then, other) = ways.split_once(':').unwrap();
            format!(
                "- {{ id: {id}, type: condition, config: {{ if: '{test}', then: {then}, else: {other} }} }}\n"
            )
        }
    };
    // `n` counts the times that it has run.
    let count = "- { id: n, command: 'printf n >> out; tr -cd n < out | wc -c' }\n";
    let steps = words.split(' ').map(|word| if word == "n" { count.into() } else { step(word) });
    format!("steps:\n{}", steps.collect::<String>())
}

#[test]
fn a_jump_carries_on_down_the_list_from_its_target() {
    let world = world();
    for (steps, expected) in [
        ("if=10>9?a:b a b c", "abc"),
        ("if=0?a:b a b c", "bc"),
        ("if=x==x?c:null a also=1?d:null b c d", "cd"),
        ("a n again={n.stdout}<3?n:c b c", "annnc"),
        // The jump back runs the steps that the first jump had passed.
        ("if=1?n:null a b n again={n.stdout}>=2?null:a c", "nabnc"),
    ] {
        cast(&world, &jumping(steps), "").exits(0);
        assert_eq!(out(&world), expected, "{steps}");
    }
}

#[test]
fn a_jump_back_is_bounded_and_a_passed_step_has_no_outputs() {
    let world = world();
    cast(&world, &jumping("a again=true?a:null"), "").exits(1).says("20 steps have run");
    assert_eq!(out(&world), "a".repeat(10));
    let spell = jumping("if=false?a:b a b")
        + "- { id: use, command: 'echo {if.branch} {if.nextStep} >> out' }\n";
    cast(&world, &(spell + "- { id: bad, command: 'echo x{a.stdout} >> out' }"), "")
        .exits(1)
        .says("it uses an output of \"a\", which was skipped");
    assert_eq!(out(&world), "belse b");
}

#[test]
fn loops_nest_drop_what_is_past_their_limit_and_give_their_rounds() {
    let world = world();
    let spell = r#"
arguments: { names: { type: "string[]", default: [a, b, c] } }
steps:
  - { id: lines, command: 'printf "x y\n\nz\n"' }
  - id: outer
    type: loop
    config: { over: "{names}", maxIterations: 2, itemVar: name, indexVar: i }
    steps:
      - id: inner
        type: loop
        config: { over: "{lines.stdout}" }
        steps:
          - { id: say, command: 'echo "{loop.i}{name}{index}{item}" >> out' }
      - { id: shout, command: 'echo {name} | tr a-z A-Z' }
  - id: objects
    type: loop
    continueOnError: true
    config: { over: [{ n: 1 }, { n: "{outer.totalItems}" }] }
    steps:
      - { id: odd, command: '[ {item.n} = 3 ]' }
      - { id: rest, command: 'echo rest {item.n} >> out' }
  - id: tell
    command: echo {outer.iterations} {outer.truncated} {outer.items} {shout.stdout} {outer.iterationOutputs.0.shout.stdout} >> out
"#;
    cast(&world, spell, "").exits(0);
    assert_eq!(out(&world), "0a0x y\n0a1z\n1b0x y\n1b1z\nrest 3\n2 true [\"a\",\"b\"] B A");
}

#[test]
fn parallel_steps_run_at_once_and_without_fail_fast_all_of_them_run() {
    let world = world();
    let spell = r#"
steps:
  - id: both
    type: parallel
    steps:
      - { id: ping, command: 'touch ping; until [ -e pong ]; do sleep 0.01; done; echo one' }
      - { id: pong, command: 'touch pong; until [ -e ping ]; do sleep 0.01; done; echo two' }
  - id: all
    type: parallel
    config: { maxConcurrency: 1, failFast: FAST }
    steps:
      - { id: bad, command: 'echo {both.stepOutputs.ping.stdout} {pong.stdout} > out; false' }
      - { id: good, command: echo good >> out }
  - { id: never, command: echo never >> out }
"#;
    cast(&world, &spell.replace("FAST", "true"), "").exits(1);
    assert_eq!(out(&world), "one two");
    cast(&world, &spell.replace("FAST", "false"), "").exits(1).says("these steps failed: bad");
    assert_eq!(out(&world), "one two\ngood");
}

#[test]
fn a_converted_spell_does_the_same() {
    let world = world();
    let spell = "steps:\n- { name: Say it, command: 'echo {first.stdout} > out', depends_on: first }\n- { name: first, command: echo 1 }";
    cast(&world, spell, "").exits(0);
    assert_eq!(out(&world), "1");
    world.sh(
        "flowsmith spell convert -f ../spell.yaml > ../flow.yaml; flowsmith run -w ../flow.yaml",
    );
    assert_eq!(out(&world), "1");
}
