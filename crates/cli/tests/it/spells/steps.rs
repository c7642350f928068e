//! Bash, agent, wait, prompt, memory and custom steps.

use super::{tools::with_programs, *};

#[test]
fn a_value_reaches_bash_as_data_however_it_is_quoted() {
    let world = world();
    let spell = r#"
arguments: { note: { type: string, required: true } }
steps:
  - id: say-it
    type: bash
    config:
      command: |
        printf '%s\n' {args.note} "{note}" '{note}' "$(printf %s {note})"
        cat <<'END'
        {note}
        END
  - id: keep
    type: bash
    config:
      command: |
        cat > out <<'END'
        {say-it.stdout}
        $HOME `id` \n
        END
"#;
    world.write("../spell.yaml", spell);
    for note in
        ["x; touch marker", r#"a'; touch marker; " $(touch marker) `touch marker` {{ 1 }} * 项目"#]
    {
        let note_arg = format!("note={note}");
        let words = ["spell", "cast", "-f", "../spell.yaml", "--arg", &note_arg];
        let cast = world.command("flowsmith").args(words).output().unwrap();
        assert!(cast.status.success(), "{cast:?}");
        assert_eq!(out(&world), format!("{note}\n").repeat(5) + r"$HOME `id` \n");
        assert_eq!(world.sh("ls"), "a.txt");
    }
}

#[test]
fn a_value_keeps_its_text_in_the_corners_of_bash() {
    let world = world();
    let spell = r#"
arguments: { v: { default: "a  b" }, n: { type: number, default: 3 } }
steps:
  - id: a
    command: |
      exec > out
      echo "$(case a in b) ;; a) echo '{v}';; esac)" '{v}' case
      echo $'it\'s {v}\t.' {1..{n}} {{n}..4}
      cat <<'THE-END'
      {v} $HOME
      THE-END
"#;
    cast(&world, spell, "").exits(0);
    assert_eq!(out(&world), "a  b a  b case\nit's a  b\t. 1 2 3 3 4\na  b $HOME");
}

#[test]
fn a_value_cannot_break_out_of_code_for_a_second_shell() {
    let world = world();
    let cases = [
        ("bash -c 'echo {v}'", "x; touch marker", false),
        ("env sh -c \"echo {v}\"", "x\ntouch marker", false),
        ("eval \"echo '{v}'\"", "'; touch marker; '", false),
        ("trap 'echo \"{v}\"' EXIT", "$(touch marker)", false),
        ("bash <<END\necho {v}\nEND", "x && touch marker", false),
        ("declare -a all={v}", "($(touch marker))", false),
        // These stay data, or are the command that was asked for.
        ("bash -c 'echo \"{v}\"'", "x; touch marker", true),
        ("sh -c 'echo \"$1\"' sh {v}", "$(touch marker)", true),
        ("bash -c \"cd . && {v}\"", "true; true", true),
    ];
    let steps = cases.map(|(command, ..)| command).into_iter().enumerate().map(|(n, command)| {
        let command = command.replace("{v}", &format!("{{v{n}}}"));
        json!({"id": format!("s{n}"), "command": command, "continueOnError": true})
    });
    let values =
        cases.iter().enumerate().map(|(n, it)| (format!("v{n}"), json!({"default": it.1})));
    let spell =
        json!({"arguments": serde_json::Map::from_iter(values), "steps": Vec::from_iter(steps)});
    let run = cast(&world, &spell.to_string(), "--json").json();
    for (n, (command, _, runs)) in cases.into_iter().enumerate() {
        let step = &run["steps"][n];
        assert_eq!(step["status"] == "done", runs, "{command}: {step}");
        assert_eq!(step["error"].to_string().contains("a value "), !runs, "{command}: {step}");
    }
    assert_eq!(world.sh("ls"), "a.txt");
}

#[test]
fn a_cast_tells_what_matters_of_each_step() {
    let world = world();
    let said =
        cast(&world, "steps: [{id: few, command: echo one}, {id: many, command: seq 201}]", "");
    let start = "== few ==\none\n== many, the last 200 lines of `flowsmith logs r1` ==\n2\n";
    assert!(said.stdout.starts_with(start), "{said}");
    assert!(said.stdout.ends_with("\n201\nRun r1: done\n"), "{said}");
    let spell = r#"
steps:
  - id: save
    command: "set -euo pipefail\necho saving\ntouch /var/lib/no-such-folder/a"
"#;
    cast(&world, spell, "").exits(1).says("save  echo saving").says("the script exited with 1");
}

#[test]
fn a_scope_beyond_the_folder_is_refused_before_any_step() {
    let world = world();
    let spell = r#"
steps:
  - { id: first, command: touch out }
  - { id: save, command: touch ~/reports/a, capabilities: { "fs:write": [~/reports] } }
"#;
    world.sh("mkdir ~/reports");
    for flags in ["--dry-run", ""] {
        cast(&world, spell, flags)
            .exits(1)
            .says("reports, which is outside its folder")
            .says("sandbox.write");
    }
    world.sh("test ! -e out");
    world.settings("sandbox: { write: [~/reports] }");
    cast(&world, spell, "").exits(0);
    world.sh("test -e ~/reports/a");
}

#[test]
fn in_the_home_folder_a_command_is_warned_of_and_an_agent_refused() {
    let world = world();
    world.write("command.yaml", "steps: [{ name: a, command: ls }]");
    world.write("agent.yaml", "steps: [{ id: a, type: agent, config: { prompt: Tidy up. } }]");
    let at_home = |file: &str| {
        world.run(&format!(r#"here=$PWD; cd; flowsmith spell cast -f "$here/{file}""#))
    };
    at_home("command.yaml").exits(0).says("dotfiles too");
    at_home("agent.yaml").exits(1).says("could change your dotfiles");
}

#[test]
fn braces_that_are_no_variable_reach_bash_as_they_are() {
    let world = with_programs(world());
    let spell = r#"
arguments: { n: { type: number, default: 7 } }
steps:
  - id: a
    type: bash
    config:
      command: |
        n=shell; all=(a b)
        {
          echo ${n} ${#all[@]} x{1,2} | awk '{print}'
          find a.txt -exec echo {} +
          echo '{{.Name}} {% if %} {# #} %{http_code} {user.name} {"n":{n}} {{n}}'
        } > out
"#;
    world.write("../spell.yaml", spell);
    world.run("flowsmith run -w ../spell.yaml").exits(0);
    assert_eq!(
        out(&world),
        "shell 2 x1 x2\na.txt\n{{.Name}} {% if %} {# #} %{http_code} {user.name} {\"n\":7} {7}"
    );
}

#[test]
fn a_bash_step_gives_its_outputs_and_fails_unless_told_otherwise() {
    let world = world();
    let spell = r#"
steps:
  - { id: a, type: bash, output: first, config: { command: 'echo "  out "; echo " err" >&2; exit 3', failOnError: false } }
  - { id: slow, type: bash, continueOnError: true, config: { command: sleep 600, timeout: 50 } }
  - { id: flaky, type: bash, retry: { attempts: 3, backoffMs: 1 }, config: { command: 'echo >> tries; [ $(wc -l < tries) = 3 ]' } }
  - { id: tell, command: 'echo "[{first.stdout}][{a.stderr}] {a.exitCode} {a.timedOut} {slow.timedOut} {env.PLACE}" > out' }
  - { id: stop, command: exit 4 }
  - { id: never, command: echo never >> out }
"#;
    world.write("../spell.yaml", spell);
    world.run("PLACE=here flowsmith spell cast -f ../spell.yaml").exits(1).says("exited with 4");
    assert_eq!(out(&world), "[out][err] 3 false true here");
}

#[test]
fn agent_steps_work_and_so_does_a_command_that_asks_claude() {
    let world = world();
    world.agent(
        json!([{"when": "Review", "do": [{"say": "Two faults."}]}, {"do": [{"say": "Mended."}]}]),
    );
    let spell = r#"
steps:
  - { id: review, type: agent, config: { prompt: "Review {env.PLACE} for {{ braces }}", agentType: reviewer } }
  - { id: mend, type: bash, config: { command: 'claude -p "Mend: {review.result}"' } }
  - { id: tell, command: 'echo {review.agentType} {mend.stdout} {mend.exitCode} > out' }
"#;
    world.write("../spell.yaml", spell);
    world.run("PLACE=a.txt flowsmith spell cast -f ../spell.yaml").exits(0);
    assert_eq!(out(&world), "reviewer Mended. 0");
    assert!(
        text(&world.prompts()[0]["prompt"])
            .contains("Your role: reviewer.\n\nReview a.txt for {{ braces }}")
    );
    assert!(text(&world.prompts()[1]["prompt"]).contains("Mend: Two faults."));
}

#[test]
fn a_prompt_takes_its_default_unattended_and_an_answer_otherwise() {
    let world = world();
    let spell = r#"
arguments: { ms: { type: number, default: 5 } }
steps:
  - { id: ask, type: prompt, config: { message: Where?, options: [test, live], default: test, outputVar: place } }
  - { id: nap, type: wait, config: { duration: "{ms}" } }
  - { id: tell, command: 'echo {place} {ask.interactive} {nap.waited} {ask.options.1} > out' }
"#;
    cast(&world, spell, "").exits(0);
    assert_eq!(out(&world), "test false 5 live");
    world.run("flowsmith run -w ../spell.yaml").exits(3).says("Where?");
    world.sh("flowsmith answer g1 live; flowsmith wait r2");
    assert_eq!(out(&world), "live true 5 live");
}

#[test]
fn what_a_spell_stores_is_there_for_its_next_run_on_any_branch() {
    let world = with_programs(world());
    let spell = r#"
steps:
  - { id: last, type: memory, config: { action: read, namespace: state, key: since } }
  - { id: since, type: prompt, config: { message: Since?, default: "{last.value}", fallbackDaysAgo: 3 } }
  - { id: keep, type: memory, config: { action: write, namespace: state, key: since, value: 1.10 } }
  - { id: put, type: memory, config: { action: write, namespace: state, key: box, value: { sizes: [1, 2], by: "{keep.key}" } } }
  - { id: get, type: memory, config: { action: read, namespace: state, key: box } }
  - { id: find, type: memory, config: { action: search, namespace: state, query: box } }
  - id: tell
    command: echo {last.found} {put.written} {get.value.sizes.1} {get.value.sizes.length} {get.value.by} {find.results.0.key} {since.response} > out
"#;
    world.sh("git switch -qc side");
    cast(&world, spell, "").exits(0);
    let first = out(&world);
    let date = first.strip_prefix("false true 2 2 since box ").unwrap_or_else(|| panic!("{first}"));
    assert_eq!(
        world.sh(&format!("echo $(( ($(date +%s) - $(date -d {date} +%s) + 43200) / 86400 ))")),
        "3"
    );
    world.sh("git switch -q main");
    cast(&world, spell, "").exits(0);
    assert_eq!(out(&world), "true true 2 2 since box 1.10");
}

#[test]
fn a_custom_step_gets_its_inputs_as_data() {
    let world = world();
    let step = "
name: note
inputs: { text: { type: string, required: true }, mark: { type: string, default: '!' } }
actions:
  - command: echo {inputs.text}{inputs.mark} >> out
  - command: wc -l < out
";
    world.write("../steps/note.yaml", step);
    let spell = r#"
steps:
  - { id: a, type: note, config: { text: "x; touch marker" } }
  - { id: b, type: note, config: { text: "{a.actionCount} {a.results.1.stdout} {a.inputs.mark}", mark: "?" } }
"#;
    cast(&world, spell, "").exits(0);
    assert_eq!(out(&world), "x; touch marker!\n2 1 !?");
    assert_eq!(world.sh("ls"), "a.txt");
}
