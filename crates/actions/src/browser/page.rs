//! Carries out one action on the page. Selectors and values travel as arguments, and never as part of a script.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use flowsmith_protocol::rpc::Error;
use serde_json::{Value, json};

use super::{
    keys::Chord,
    script::{Action, Kind},
    wire::{Wire, parse},
};
use crate::{Result, child::failed};

const HELPER: &str = include_str!("page.js");
const RETRY_AFTER: Duration = Duration::from_millis(25);
const WIDTH: f64 = 1280.0;
const HEIGHT: f64 = 720.0;
/// A screenshot is cut at this many pixels each way.
const MAX_SHOT: f64 = 16384.0;
/// Calls a function, and gives any result as JSON.
const AS_JSON: &str = "async function () { return JSON.stringify((typeof this === 'function' ? await this() : this) ?? null) }";

pub(super) struct Page<'a> {
    pub wire: Wire<'a>,
    /// Why the action has not finished yet.
    pub waiting: String,
    mouse: (f64, f64),
}

pub(super) enum Gave {
    Nothing,
    Value(Value),
    Picture { png: Vec<u8>, path: Option<String> },
}

impl<'a> Page<'a> {
    pub fn new(wire: Wire<'a>) -> Self {
        Self { wire, waiting: String::new(), mouse: (WIDTH / 2.0, HEIGHT / 2.0) }
    }

    pub async fn open(&mut self, is_scoped: bool) -> Result<()> {
        // Asked of the whole browser, it covers frames, workers and pop-ups too.
        if is_scoped {
            self.wire.call("Fetch.enable", json!({"patterns": [{"urlPattern": "*"}]})).await?;
        }
        self.wire.call("Browser.setDownloadBehavior", json!({"behavior": "deny"})).await?;
        self.wire.attach().await?;
        let size =
            json!({"width": WIDTH, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": false});
        self.wire.call("Page.enable", json!({})).await?;
        self.wire.call("Emulation.setDeviceMetricsOverride", size).await?;
        self.wire
            .call("Emulation.setFocusEmulationEnabled", json!({"enabled": true}))
            .await
            .map(drop)
    }

    pub async fn perform(&mut self, action: &Action) -> Result<Gave> {
        self.waiting = "the page does not answer".into();
        let selector = action.selector.as_deref();
        match &action.kind {
            Kind::Open(url) => {
                self.waiting = "the server does not answer".into();
                let went = self.wire.call("Page.navigate", json!({"url": url.as_str()})).await?;
                if let Some(error) = went["errorText"].as_str().filter(|it| !it.is_empty()) {
                    let error = if went["isDownload"] == true {
                        "it is a download, which `http.request` can save"
                    } else {
                        error
                    };
                    return Err(Error::failed(format!("the page did not open: {error}")));
                }
                self.until("loaded", None, "").await?;
            }
            Kind::Click { button, count } => {
                self.point_at("click", selector).await?;
                for count in 1..=*count {
                    for kind in ["mousePressed", "mouseReleased"] {
                        self.mouse(json!({"type": kind, "button": button, "clickCount": count}))
                            .await?;
                    }
                }
            }
            Kind::Hover => self.point_at("hover", selector).await?,
            Kind::Scroll { right, down } => {
                // A page takes no wheel before it has been drawn.
                self.until("settle", None, "").await?;
                self.mouse(json!({"type": "mouseWheel", "deltaX": right, "deltaY": down})).await?;
            }
            Kind::Fill(text) => {
                if self.until("fill", selector, text).await? == true {
                    match text.as_str() {
                        "" => self.press(&Chord::parse("Delete")?).await?,
                        text => {
                            drop(self.wire.call("Input.insertText", json!({"text": text})).await?)
                        }
                    }
                }
            }
            Kind::Type(text) => {
                self.until("focus", selector, "").await?;
                for character in text.replace("\r\n", "\n").chars() {
                    // As a key, a tab would send the rest to the next field.
                    if character == '\n' || (' '..='~').contains(&character) {
                        self.press(&Chord::of(character)).await?;
                    } else {
                        self.wire.call("Input.insertText", json!({"text": character})).await?;
                    }
                }
            }
            Kind::Press(chord) => {
                if selector.is_some() {
                    self.until("focus", selector, "").await?;
                }
                self.press(chord).await?;
            }
            Kind::Select(option) => drop(self.until("select", selector, option).await?),
            Kind::GetText => return self.until("get-text", selector, "").await.map(Gave::Value),
            Kind::GetValue => return self.until("get-value", selector, "").await.map(Gave::Value),
            Kind::WaitForElement => drop(self.until("shown", selector, "").await?),
            Kind::WaitForAddress(pattern) => drop(self.until("address", None, pattern).await?),
            Kind::WaitForText(text) => drop(self.until("text", None, text).await?),
            Kind::Screenshot(path) => {
                return Ok(Gave::Picture { png: self.screenshot().await?, path: path.clone() });
            }
            Kind::Evaluate(expression) => {
                let value = self.evaluate(expression).await?;
                return self.settle().await.map(|()| Gave::Value(value));
            }
        }
        self.settle().await.map(|()| Gave::Nothing)
    }

    /// Waits for any page that the action set out for, so that the next action does not read the old one.
    async fn settle(&mut self) -> Result<()> {
        self.until("settle", None, "").await?;
        while self.wire.is_navigating {
            self.waiting = "the next page is still loading".into();
            self.wire.pause(RETRY_AFTER).await?;
        }
        Ok(())
    }

    /// Gives the helper a job until it is done.
    async fn until(&mut self, job: &str, selector: Option<&str>, given: &str) -> Result<Value> {
        loop {
            let world = json!({"frameId": self.wire.frame, "worldName": "flowsmith"});
            // Either command is refused when the document goes away under it.
            let answer = match self.wire.ask("Page.createIsolatedWorld", world).await? {
                Ok(world) => {
                    let call = json!({
                        "functionDeclaration": HELPER, "executionContextId": world["executionContextId"],
                        "arguments": [{"value": job}, {"value": selector}, {"value": given}],
                        "awaitPromise": true, "returnByValue": true,
                    });
                    self.wire.ask("Runtime.callFunctionOn", call).await?
                }
                refused => refused,
            };
            self.waiting = match answer {
                Ok(answer) => {
                    let mut said = result(answer)?["value"].take();
                    match (said["fail"].as_str(), said["wait"].as_str()) {
                        (Some(why), _) => return Err(Error::failed(why)),
                        (_, Some(why)) => why.into(),
                        _ => return Ok(said["value"].take()),
                    }
                }
                Err(refusal) => refusal,
            };
            self.wire.pause(RETRY_AFTER).await?;
        }
    }

    async fn point_at(&mut self, job: &str, selector: Option<&str>) -> Result<()> {
        // The pointer's own move can shift the page, so the element is found again after it.
        for moves in 0..3 {
            let point = self.until(job, selector, "").await?;
            let point = point["x"].as_f64().zip(point["y"].as_f64()).unwrap_or(self.mouse);
            self.waiting = "the page does not answer".into();
            if moves > 0 && point == self.mouse {
                break;
            }
            self.mouse = point;
            self.mouse(json!({"type": "mouseMoved"})).await?;
            // What a hover opens may well cover it.
            if job == "hover" {
                break;
            }
        }
        Ok(())
    }

    async fn mouse(&mut self, mut event: Value) -> Result<()> {
        (event["x"], event["y"]) = (self.mouse.0.into(), self.mouse.1.into());
        self.wire.call("Input.dispatchMouseEvent", event).await.map(drop)
    }

    async fn press(&mut self, chord: &Chord) -> Result<()> {
        for event in chord.events() {
            self.wire.call("Input.dispatchKeyEvent", event).await?;
        }
        Ok(())
    }

    async fn evaluate(&mut self, expression: &str) -> Result<Value> {
        self.waiting = "the expression has not finished".into();
        let request = json!({"expression": expression, "awaitPromise": true, "userGesture": true});
        let mut given = result(self.wire.call("Runtime.evaluate", request).await?)?;
        if given["objectId"].is_null() {
            return Ok(given["value"].take());
        }
        let call = json!({"functionDeclaration": AS_JSON, "objectId": given["objectId"], "awaitPromise": true});
        let text = result(self.wire.call("Runtime.callFunctionOn", call).await?)?;
        parse(text["value"].as_str().unwrap_or("null").as_bytes())
    }

    /// The whole page, as a PNG.
    async fn screenshot(&mut self) -> Result<Vec<u8>> {
        let size =
            self.wire.call("Page.getLayoutMetrics", json!({})).await?["cssContentSize"].take();
        let side =
            |name: &str, least: f64| size[name].as_f64().unwrap_or(least).clamp(least, MAX_SHOT);
        let clip = json!({"x": 0, "y": 0, "width": side("width", WIDTH), "height": side("height", HEIGHT), "scale": 1});
        let request = json!({"format": "png", "clip": clip, "captureBeyondViewport": true});
        let shot = self.wire.call("Page.captureScreenshot", request).await?;
        BASE64_STANDARD.decode(shot["data"].as_str().unwrap_or_default()).map_err(failed)
    }
}

/// What a script gave, unless it threw.
fn result(mut answer: Value) -> Result<Value> {
    let Some(details) = answer.get("exceptionDetails") else { return Ok(answer["result"].take()) };
    let thrown = &details["exception"];
    let said = thrown["description"].as_str().and_then(|it| it.split("\n    at ").next());
    Err(Error::failed(format!(
        "the script threw {}",
        said.map_or_else(|| thrown["value"].to_string(), String::from)
    )))
}
