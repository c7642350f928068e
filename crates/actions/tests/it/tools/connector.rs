//! Connectors in sh and Python.

use std::{fs, os::unix::fs::PermissionsExt};

use flowsmith_actions::{Done, Result, connector};
use flowsmith_protocol::Capability::Shell;
use serde_json::json;

use super::{Step, fails, passes, with};

async fn run(file: &str, text: &str) -> Result<Done> {
    let step = Step::new(&[(Shell, &[])]);
    step.write(format!(".flowsmith/connectors/{file}"), text);
    connector::run(with(json!({"name": "it", "inputs": null})), &step.reach).await
}

#[tokio::test]
async fn a_connector_gets_the_request_and_the_steps_variables() {
    let mut step = Step::new(&[(Shell, &[])]);
    step.reach.variables.push(("TOKEN".into(), "t1".into()));
    let script = "#!/usr/bin/env python3\nimport json, os, sys\n\
        outputs = {'request': json.load(sys.stdin), 'token': os.environ['TOKEN'], 'in': os.path.basename(os.getcwd())}\n\
        print(json.dumps({'version': 1, 'outputs': outputs, 'message': 'sent', 'error': None}, indent=2))";
    step.write(".flowsmith/connectors/tickets.py", script);
    let inputs = json!({"title": "x; touch marker $(id) 票", "labelIds": [1, 2]});
    let request = json!({"name": "tickets", "action": "open", "inputs": inputs});
    let done = passes(connector::run(with(request), &step.reach).await);
    let request = json!({"version": 1, "name": "tickets", "action": "open", "inputs": inputs});
    assert_eq!(done.data, json!({"outputs": {"request": request, "token": "t1", "in": "project"}}));
    assert_eq!(done.output, "sent");
}

#[tokio::test]
async fn the_projects_executable_is_found_first_and_no_name_leaves_the_folders() {
    let step = Step::new(&[(Shell, &[])]);
    let find = |name| connector::find(name, &step.reach.project, &step.reach.settings);
    let own = step.write(step.reach.settings.join("connectors/Notify"), "#!/bin/sh\n");
    assert_eq!(find("notify"), Some(own));
    let notes = step.write(".flowsmith/connectors/notify.md", "Notes");
    fs::set_permissions(&notes, fs::Permissions::from_mode(0o644)).unwrap();
    let run = |name| connector::run(with(json!({"name": name})), &step.reach);
    fails(&run("notify").await, &["notify.md is not executable", "chmod +x"]);
    step.write(".flowsmith/connectors/notify.bash~", "#!/bin/sh\n");
    let shared = step.write(".flowsmith/connectors/notify.sh", "#!/bin/sh\n");
    assert_eq!([find("notify"), find("notify.sh")], [Some(shared.clone()), Some(shared)]);

    step.write(".flowsmith/outside", "#!/bin/sh\necho {}");
    for name in ["../outside", "/bin/true", "", "."] {
        fails(&run(name).await, &["there is no connector", ".flowsmith/connectors", "JavaScript"]);
    }
}

#[tokio::test]
async fn a_failing_connector_keeps_its_outputs() {
    let said =
        run("it.sh", "#!/bin/sh\necho '{\"outputs\": {\"sent\": 2}, \"error\": \"no quota\"}'")
            .await;
    fails(&said, &["`it` failed: no quota"]);
    let exited =
        run("it", "#!/bin/sh\necho '{\"outputs\": {\"sent\": 2}}'; echo oops >&2; exit 3").await;
    fails(&exited, &["exit code 3", "oops"]);
    assert_eq!([&said, &exited].map(|it| &it.as_ref().unwrap().data["outputs"]["sent"]), [2, 2]);
}

#[tokio::test]
async fn what_is_wrong_with_a_connector_is_named() {
    let cases: &[(&str, &str, &[&str])] = &[
        (
            "it.sh",
            "#!/bin/sh\nseq 90000 >&2; echo last >&2; exit 2",
            &["exit code 2", "90000\nlast"],
        ),
        ("it.sh", "#!/bin/sh\n", &["gave no reply", "prints one JSON object"]),
        ("it.sh", "#!/bin/sh\necho Working; echo {}", &["cannot be read", "output ends:\nWorking"]),
        ("it.sh", "#!/bin/sh\necho '{\"total\": 3}'", &["unknown field `total`"]),
        ("it.sh", "#!/bin/sh\necho '{\"outputs\": [1]}'", &["outputs: invalid type"]),
        ("it.sh", "#!/bin/sh\necho '{\"version\": 2, \"new\": 1}'", &["version 2", "reads 1"]),
        ("it.sh", "#!/bin/sh\nyes", &["larger than 4 MB"]),
        ("it.sh", "#!/bin/sh\r\necho {}\r\n", &["CRLF"]),
        ("it.sh", "\u{feff}#!/bin/sh\necho {}", &["byte-order mark"]),
        ("it.sh", "echo {}", &["does not name its interpreter"]),
        ("it.rb", "#!/no/ruby\n", &["the interpreter that", "was not found"]),
        ("it.js", "export default { type: 'it' }", &["JavaScript module", "#!/usr/bin/env node"]),
    ];
    for (file, text, words) in cases {
        assert!(fails(&run(file, text).await, words).len() < 3000);
    }
}
