//! Real Chromium on pages that the tests serve.

use std::{
    fs,
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::{
    Router,
    extract::Request,
    http::header::{COOKIE, SET_COOKIE},
    response::{Html, IntoResponse, Redirect, Response},
};
use flowsmith_actions::{Done, Result, browser};
use flowsmith_protocol::Capability::{self, Browser, BrowserEvaluate, FsWrite, Net};
use serde_json::{Value, json};
use tokio::{net::TcpListener, sync::Notify};

use super::{Step, fails, passes, with};

#[derive(Clone)]
struct Site {
    /// Host and port.
    place: String,
    asked: Arc<Mutex<Vec<String>>>,
    hanging: Arc<Notify>,
}

impl Site {
    async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let place = listener.local_addr().unwrap().to_string();
        let site = Self { place, asked: Arc::default(), hanging: Arc::default() };
        let own = site.clone();
        let pages = Router::new().fallback(move |request| own.clone().answer(request));
        tokio::spawn(async { axum::serve(listener, pages).await });
        site
    }

    async fn answer(self, request: Request) -> Response {
        let (path, query) = (request.uri().path(), request.uri().query().unwrap_or_default());
        self.asked.lock().unwrap().push(path.into());
        match path {
            "/form" => Html(include_str!("form.html")).into_response(),
            "/slow" => {
                tokio::time::sleep(Duration::from_millis(300)).await;
                Html(format!("<h1>Thanks</h1><xmp>{query}</xmp>")).into_response()
            }
            "/app/away" => Redirect::to(&format!("http://{query}/redirected")).into_response(),
            "/sign-in" => ([(SET_COOKIE, "who=me; Max-Age=600")], Html("Welcome")).into_response(),
            "/who" => Html(format!("<p>{:?}", request.headers().get(COOKIE))).into_response(),
            "/hang" => {
                self.hanging.notify_one();
                std::future::pending().await
            }
            _ => Html("<h1>Plain</h1>").into_response(),
        }
    }

    fn open(&self, path: &str) -> Value {
        json!({"action": "open", "url": format!("http://{}{path}", self.place)})
    }

    fn step(&self) -> Step {
        Step::new(&[
            (Browser, &[]),
            (BrowserEvaluate, &[]),
            (Net, &[&self.place]),
            (FsWrite, &["out"]),
        ])
    }
}

async fn run(step: &Step, actions: Value) -> Result<Done> {
    browser::run(with(json!({"actions": actions})), &step.reach).await
}

#[tokio::test]
async fn all_thirteen_actions_work_a_form() {
    let site = Site::start().await;
    let (step, odd) = (site.step(), "\"');alert(1)//`${x}` 名😀");
    let text =
        |selector, name| json!({"action": "get-text", "selector": selector, "output_var": name});
    let value =
        |selector, name| json!({"action": "get-value", "selector": selector, "output_var": name});
    let actions = json!([
        site.open("/form"),
        {"action": "scroll", "amount": "300.0"},
        {"action": "wait", "text": "SCROLLED"},
        {"action": "fill", "selector": "text=Name", "value": odd},
        {"action": "fill", "selector": "#day", "value": "2027-01-02"},
        {"action": "fill", "selector": "id=gone", "value": null},
        {"action": "type", "selector": "#note", "value": "B é"},
        {"action": "press", "key": "Control+a"},
        {"action": "press", "key": "7"},
        // Chromium checks spelling, and would fetch a dictionary, once it is idle.
        {"action": "evaluate", "expression": "new Promise((idle) => setTimeout(() => requestIdleCallback(() => idle(0)), 1500))"},
        {"action": "select", "selector": "#size", "value": "Small"},
        {"action": "select", "selector": "#size", "value": 2},
        {"action": "hover", "selector": "#help"},
        {"action": "wait", "selector": "#tip"},
        {"action": "click", "selector": "button:has-text('count')", "count": 2},
        {"action": "click", "selector": "\"Count\"", "button": "right"},
        {"action": "click", "selector": "#far"},
        value("#name", "name"), value("#day", "day"), value("#gone", "gone"),
        text("#shadow i", "shade"), text("li >> nth=-1 >> b", "last"), text("//li[1]", "first"),
        {"action": "evaluate", "expression": "events", "output_var": "events"},
        {"action": "evaluate", "value": "async () => ({half: '😀😀'.slice(0, 3)})", "output_var": "made"},
        {"action": "screenshot", "output_var": "unnamed"},
        {"action": "screenshot", "path": "out/页 1.png"},
        {"action": "fill", "selector": "#name", "value": "Ann"},
        {"action": "click", "selector": "data-testid=send"},
        text("h1", "next"), text("xmp", "sent"),
        {"action": "wait", "url_pattern": "**/{slow,fast}?name=*"},
    ]);
    let mut done = passes(run(&step, actions.clone()).await);
    let unnamed = done.data["values"].as_object_mut().unwrap().remove("unnamed").unwrap();
    let events = [
        "B",
        " ",
        "^Control",
        "^a",
        "7",
        "changed",
        "changed",
        "dblclick",
        "contextmenu",
        "far false",
    ];
    let values = json!({
        "name": odd, "day": "2027-01-02", "gone": "", "shade": "In the shade", "last": "2", "first": "One 1",
        "events": events, "made": {"half": "😀\u{fffd}"}, "next": "Thanks", "sent": "name=Ann&note=7&size=2",
    });
    let (count, shot) = (actions.as_array().unwrap().len(), step.reach.folder.join("out/页 1.png"));
    assert_eq!(
        done.data,
        json!({"actions_executed": count, "values": values, "screenshot_path": shot})
    );
    assert_eq!(std::path::Path::new(unnamed.as_str().unwrap()).parent(), shot.parent());
    let png = fs::read(shot).unwrap();
    let side = |at: usize| u32::from_be_bytes(png[at..at + 4].try_into().unwrap());
    assert!(png.starts_with(b"\x89PNG") && side(16) == 1280 && side(20) > 1500, "the whole page");
    // The proxy sees all that Chromium asks for, so it asked for nothing by itself.
    assert!(!done.output.contains("kept out"), "{}", done.output);
    assert!(!step.has_processes());
}

#[tokio::test]
async fn a_scope_holds_for_all_that_a_page_asks_for() {
    let (site, other) = (Site::start().await, Site::start().await);
    let step = Step::new(&[
        (Browser, &[]),
        (BrowserEvaluate, &[]),
        (Net, &[&format!("http://{}/app", site.place)]),
    ]);
    let script = "const end = (it) => new Promise((go) => { it.onerror = it.onload = it.onmessage = go });
        const worker = `fetch('http://OTHER/worker').finally(() => postMessage(1))`;
        open('http://OTHER/popup');
        Promise.allSettled([
            fetch('/app/allowed'), fetch('/private'), fetch('http://OTHER/fetch'), fetch('/app/away?OTHER'),
            end(Object.assign(new Image(), {src: 'http://OTHER/image'})), end(new WebSocket('ws://OTHER/socket')),
            end(document.body.appendChild(Object.assign(document.createElement('iframe'), {src: 'http://OTHER/frame'}))),
            end(new Worker(URL.createObjectURL(new Blob([worker])))),
        ]).then(() => 1)";
    let ask = json!({"action": "evaluate", "expression": script.replace("OTHER", &other.place)});
    let away = site.open(&format!("/app/away?{}", other.place));
    let (asked, redirected) = tokio::join!(run(&step, json!([site.open("/app/"), ask])), async {
        run(&site.step(), json!([away])).await
    });
    // One entry is the browser's refusal, and one the proxy's, of the socket.
    let output = passes(asked).output;
    assert!(output.contains(&format!("kept out: {}, ", other.place)), "{output}");
    fails(
        &redirected,
        &["action 1 (open", &format!("`net` does not allow {}", other.place), "needs: {net:"],
    );
    assert_eq!(*other.asked.lock().unwrap(), [""; 0]);
    let asked = site.asked.lock().unwrap();
    assert!(
        asked.contains(&"/app/allowed".into()) && !asked.contains(&"/private".into()),
        "{asked:?}"
    );
}

#[tokio::test]
async fn a_failed_action_is_named_with_its_cause_and_earlier_values_are_kept() {
    let site = Site::start().await;
    let cases: [(Value, &[&str]); 3] = [
        (
            json!({"action": "click", "selector": "#under", "timeout": 1500}),
            &["action 3 (click `#under`): timed out after 1500 ms"],
        ),
        (
            json!({"action": "fill", "selector": "a'); alert(1", "value": "hush"}),
            &["(fill `a'); alert(1`): it is no selector"],
        ),
        (
            json!({"action": "evaluate", "expression": "nothing.here"}),
            &["threw ReferenceError: nothing is not defined"],
        ),
    ];
    for (action, words) in cases {
        let title = json!({"action": "get-text", "selector": "title", "output_var": "title"});
        let result = run(&site.step(), json!([site.open("/form"), title, action])).await;
        assert!(!fails(&result, words).contains("hush"));
        let data =
            json!({"actions_executed": 2, "screenshot_path": null, "values": {"title": "Order"}});
        assert_eq!(result.unwrap().data, data);
    }
}

#[tokio::test]
async fn a_profile_keeps_a_sign_in_and_outlasts_a_cancelled_step() {
    let site = Site::start().await;
    let step = site.step();
    let run = |actions: Value| {
        browser::run(with(json!({"actions": actions, "profile": "out/me"})), &step.reach)
    };
    passes(run(json!([site.open("/sign-in")])).await);
    let second = async {
        site.hanging.notified().await;
        assert!(step.has_processes());
        fails(
            &run(json!([site.open("/who")])).await,
            &["another step is using the browser profile"],
        );
    };
    tokio::select! {
        ended = run(json!([site.open("/hang")])) => panic!("{ended:?}"),
        () = second => {}
    }
    assert!(!step.has_processes());
    let who = json!({"action": "get-text", "selector": "p", "output_var": "who"});
    assert_eq!(
        passes(run(json!([site.open("/who"), who])).await).data["values"]["who"],
        "Some(\"who=me\")"
    );
}

#[tokio::test]
async fn mistakes_and_undeclared_access_are_refused_before_a_browser_starts() {
    let needs: [(Capability, &[&str]); 2] = [(Browser, &[]), (Net, &["127.0.0.1"])];
    let mut step = Step::new(&needs);
    step.set("FLOWSMITH_CHROMIUM", "/no/chromium");
    let open = |url| json!({"action": "open", "url": url});
    let cases: [(Value, &[&str]); 13] = [
        (
            json!({"action": "evaluate", "expression": "1"}),
            &["action 2 (evaluate)", "not have `browser:evaluate`"],
        ),
        (json!({"action": "screenshot"}), &["not have `fs:write`"]),
        (open("http://localhost/"), &["`net` does not allow localhost"]),
        (open("file:///a.html"), &["another scheme"]),
        (open(" JavaScript:alert(1)"), &["another scheme"]),
        (open("data:text/html,<script>1</script>"), &["another scheme"]),
        (open("view-source:http://127.0.0.1/"), &["another scheme"]),
        (json!({"action": "tap"}), &["no such action", "get-text"]),
        (json!({"action": "click", "selector": null}), &["needs `selector`", "starts with `#`"]),
        (json!({"action": "wait", "urlPattern": "x"}), &["no field `urlPattern`", "url_pattern"]),
        (json!({"action": "scroll", "timeout": "5s"}), &["`timeout` must be a whole number"]),
        (json!({"action": "press", "key": "Hyper+x"}), &["no key \"Hyper+x\""]),
        (json!({"action": "Press", "key": "enter"}), &["FLOWSMITH_CHROMIUM names /no/chromium"]),
    ];
    for (action, words) in cases {
        fails(&run(&step, json!([open("http://127.0.0.1/"), action])).await, words);
    }
    let elsewhere = with(json!({"actions": [{"action": "scroll"}], "profile": "me"}));
    fails(&browser::run(elsewhere, &step.reach).await, &["not have `fs:write`"]);
    let broken = step.write("broken", "#!/bin/sh\necho 'Missing X server or $DISPLAY' >&2; exit 1");
    step.set("FLOWSMITH_CHROMIUM", broken.to_str().unwrap());
    fails(
        &run(&step, json!([{"action": "scroll"}])).await,
        &["ended with exit code 1", "X server", "headless"],
    );
}
