//! A desk that is a host, and a laptop that is its device.

mod commands;
mod rights;
mod routes;
mod ssh;
mod tap;
mod wire;

use flowsmith_testkit::world::Rpc;

use crate::*;

/// Changes some of the remote settings, and returns the view.
fn set(desk: &mut Rpc, changes: Value) -> Value {
    let mut settings = desk.result("remote/get", json!({}))["settings"].take();
    settings.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    desk.result("remote/set", json!({"settings": settings}))
}

fn invite(desk: &mut Rpc, rights: &str) -> String {
    text(&desk.result("device/invite", json!({"rights": rights}))["code"]).into()
}

/// The whole reply.
fn add(laptop: &World, code: &str) -> Value {
    laptop.connect_as_owner().call("host/add", json!({"code": code, "name": "desk"}))
}

fn try_desk(laptop: &World) -> Result<Rpc, Value> {
    let mut rpc = laptop.connect();
    let hello = json!({"token": laptop.owner_token(), "protocol": 1, "host": "Desk"});
    match rpc.call("hello", hello)["error"].take() {
        Value::Null => Ok(rpc),
        error => Err(error),
    }
}

#[track_caller]
fn at_desk(laptop: &World) -> Rpc {
    try_desk(laptop).unwrap_or_else(|error| panic!("{error}"))
}

fn reason(reply: &Value) -> &Value {
    &reply["error"]["data"]["reason"]
}
