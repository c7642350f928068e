//! Credentials are stored encrypted, reach the steps that name them, and are nowhere else.

use serde_json::json;

use crate::{permits::listener, terminal::Terminal, *};

const STORED: &str = "tst/st0red \"v4lue\"+密码&more";
const INHERITED: &str = "tst-inh3rited-v4lue";
const VARIABLE: &str = "tst-v4riable-v4lue";
const LINES: &str = "tst-first-l1ne-of-a-key\r\ntst-second-l1ne-of-a-key\r\n";

fn names(world: &World) -> Vec<String> {
    let all = world.run("flowsmith credentials list --json").exits(0).json();
    all.as_array().unwrap().iter().map(|it| text(&it["name"]).into()).collect()
}

/// What a step that names it gets.
fn value(world: &World, name: &str) -> String {
    world.workflow(&format!(
        "isolation: none\nsteps: [{{id: a, run: 'printf %s. \"${name}\" > got', needs: {{credentials: {name}}}}}]"
    ));
    world.sh("flowsmith run -w flow > /dev/null; cat got")
}

#[test]
fn no_secret_is_in_the_data_folder_or_in_any_output() {
    let world = world();
    let (port, heads) = listener();
    world.write("../stored", STORED);
    world.write("../lines", LINES);
    world.write("../inherited", INHERITED);
    world.write("../variable", VARIABLE);
    world.sh(
        "flowsmith credentials set STORED < ../stored; flowsmith credentials set LINES < ../lines",
    );
    world.write(
        "print.py",
        "import base64, json, os, sys, time, urllib.parse as url\nit = os.environ['STORED']\n\
         for form in [json.dumps(it), json.dumps(it, ensure_ascii=False), url.quote(it), url.quote_plus(it)]: print(form)\n\
         for before in ['', 'a', 'ab']: print(base64.b64encode((before + it + '!').encode()).decode())\n\
         for stream in [sys.stdout, sys.stderr]:\n    \
             for letter in it + '\\n': stream.write(letter); stream.flush(); time.sleep(0.001)\n",
    );
    world.agent(json!([{"do": [
        {"shell": "cat kept; env | grep -c INHERITED= > agent-env"},
        {"say": format!("It says {}", &INHERITED[..9])},
        {"say": format!("{}.", &INHERITED[9..])},
    ]}]));
    world.workflow(&format!(
        r#"isolation: none
steps:
  - id: named
    needs: {{credentials: [STORED, LINES, INHERITED]}}
    run: |
      printf '%s\n' "{{{{ credentials.STORED }}}}" "$INHERITED" {{{{ env.MY_API_KEY }}}} "$LINES" | tee kept
      python3 -S print.py; echo "$LINES" | tail -n +2 >&2; echo plain: {{{{ env.PLAIN }}}}
      cat /proc/[0-9]*/cmdline > arguments
  - {{id: other, run: 'cat kept; echo "[$STORED$LINES$INHERITED]" {{{{ steps.named.output }}}} > other-got'}}
  - {{id: checked, check: cat kept}}
  - {{id: asked, agent: Look.}}
  - {{id: data, action: value.set, with: {{value: {{deep: ['{{{{ credentials.STORED }}}}']}}}}}}
  - id: sent
    action: http.request
    with: {{url: 'http://127.0.0.1:{port}/', headers: {{X-Key: '{{{{ credentials.INHERITED }}}}'}}}}
  - {{id: fails, run: 'cat kept >&2; exit 7'}}
"#
    ));
    let env = "INHERITED=$(cat ../inherited) MY_API_KEY=$(cat ../variable) PLAIN=shown-as-it-is";
    let mut said = world.run(&format!("{env} flowsmith run -w flow")).exits(1).to_string();
    assert_eq!(step(&world.status("r1"), "fails")["status"], "failed", "{said}");
    for command in
        ["logs r1", "logs r1 --json", "status r1", "status r1 --json", "credentials list"]
    {
        said += &world.sh(&format!("flowsmith {command}"));
    }
    assert_eq!(
        world.sh("cat kept"),
        [STORED, INHERITED, VARIABLE, LINES.trim_end_matches('\n')].join("\n")
    );
    assert!(heads.lock().unwrap()[0].contains(INHERITED));
    assert!(world.sh("cat other-got").starts_with("[] [redacted]"));
    assert_eq!(world.sh("cat agent-env"), "0");
    assert!(said.contains("plain: shown-as-it-is") && said.contains("[redacted]"), "{said}");

    // Parts that each value and each of its encodings has.
    let parts = ["st0red", "inh3r", "v4lue", "l1ne", "L3N0MHJl", "C9zdDByZW", "Qvc3QwcmVk"];
    let printed = world.sh("STORED=$(cat ../stored) python3 -S print.py");
    assert!(parts[4..].iter().all(|part| printed.contains(part)), "{printed}");
    world.write("../said", &said);
    let patterns = parts.map(|part| format!("-e {part}")).join(" ");
    let search = format!("grep -raoF {patterns} \"$FLOWSMITH_HOME\" ../said arguments other-got");
    assert_eq!(world.run(&search).exits(1).stdout, "");
}

#[test]
fn a_value_comes_from_a_pipe_or_a_hidden_prompt_and_never_from_an_argument() {
    let world = world();
    world.sh(r"printf '\357\273\277from-windows\r\n' | flowsmith credentials set PIPED");
    assert_eq!(value(&world, "PIPED"), "from-windows.");
    let mut terminal = Terminal::open(&world, "flowsmith credentials set TYPED");
    terminal.sees("(hidden):").types("typed-unseen\n").sees("Stored TYPED").exits(0);
    assert!(!world.sh("cat ../screen").contains("unseen"));
    assert_eq!(value(&world, "TYPED"), "typed-unseen.");

    for words in ["A unquoted-value", "A=unquoted-value", "A"] {
        let said = world.run(&format!("flowsmith credentials set {words}")).exits(2);
        assert!(!said.stderr.contains("unquoted-value"), "{said}");
    }
    world.run("seq 20000 | flowsmith credentials set A").exits(2).says("64 kB");
    assert_eq!(names(&world), ["PIPED", "TYPED"]);
    world.sh("flowsmith credentials delete TYPED");
    world.run("flowsmith credentials delete TYPED").exits(1).says("credentials list");
    world.run("flowsmith run -w flow").exits(1).says("flowsmith credentials set TYPED");
    Terminal::open(&world, "flowsmith run -w flow")
        .sees("TYPED (hidden):")
        .types("asked-for\n")
        .exits(0);
    assert_eq!(world.sh("cat got"), "asked-for.");
    assert_eq!(
        world.sh("cd \"$FLOWSMITH_HOME\"; find credentials.json credentials.key -perm /077"),
        ""
    );
}

#[test]
fn a_store_that_cannot_be_opened_is_left_as_it_is() {
    let world = world();
    world.sh(
        "echo first-value | flowsmith credentials set A; cp \"$FLOWSMITH_HOME\"/credentials.* ..",
    );
    for (damage, words) in [
        ("rm credentials.key", "is gone"),
        ("sed -i 's/\"entries\":\"/&AAAA/' credentials.json", "damaged"),
        ("sed -i 's/\"version\":1/\"version\":2/' credentials.json", "newer Flowsmith"),
    ] {
        let stored = world.sh(&format!("cd \"$FLOWSMITH_HOME\"; {damage}; cat credentials.json"));
        world.run("echo second-value | flowsmith credentials set B").exits(1).says(words);
        assert_eq!(
            world.sh("cd \"$FLOWSMITH_HOME\"; cat credentials.json; cp ../credentials.* ."),
            stored
        );
    }
    world.sh("flowsmith daemon stop");
    assert_eq!(value(&world, "A"), "first-value.");
    world.workflow("steps: [{id: a, run: 'cat \"$FLOWSMITH_HOME\"/credentials.key'}]");
    world.run("rm got; flowsmith run -w flow").exits(1).says("No such file");
}
