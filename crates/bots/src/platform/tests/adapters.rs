//! The adapters, held to one behaviour on all three mocks.

use std::{sync::Arc, time::Duration};

use flowsmith_protocol::method::BotPlatform;
use flowsmith_testkit::{
    chat::Chat,
    services::{Site, reply},
};
use serde_json::json;
use tokio::{runtime::Runtime, sync::mpsc, task::JoinHandle};

use super::on_each;
use crate::platform::{
    Account, Button, Event, Fault, Message, Platform, Said,
    api::{Api, time},
    bot::{Adapter, Inbox, Timing, Unsent},
    dingtalk::DingTalk,
    feishu::Feishu,
    open_with,
    telegram::Telegram,
};

const QUICK: Timing = Timing { pause: Duration::from_millis(10), ..Timing::USUAL };

fn account(name: &str, chat: &Chat) -> Account {
    Account {
        platform: serde_json::from_value(json!(name)).unwrap(),
        id: chat.id().into(),
        secret: chat.secret().into(),
        endpoint: Some(chat.url().into()),
    }
}

fn client() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap()
}

fn runtime() -> Runtime {
    tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap()
}

fn check(account: Account) -> Result<String, Fault> {
    runtime().block_on(open_with(account, client(), QUICK)?.check())
}

fn message(text: &str, buttons: &[(&str, &str)]) -> Message {
    let buttons =
        buttons.iter().map(|&(label, says)| Button { label: label.into(), says: says.into() });
    Message { text: text.into(), buttons: buttons.collect() }
}

struct Running {
    bot: Arc<dyn Platform>,
    events: mpsc::Receiver<Event>,
    listening: JoinHandle<Fault>,
    runtime: Runtime,
}

impl Running {
    fn with(account: Account, timing: Timing) -> Self {
        let bot = open_with(account, client(), timing).unwrap();
        let (runtime, (sender, events), same) = (runtime(), mpsc::channel(16), bot.clone());
        let listening = runtime.spawn(async move { same.listen(sender).await });
        Self { bot, events, listening, runtime }
    }

    fn event(&mut self) -> Event {
        let next =
            async { tokio::time::timeout(Duration::from_secs(60), self.events.recv()).await };
        self.runtime.block_on(next).expect("an event comes").expect("it listens")
    }

    fn said(&mut self) -> Said {
        loop {
            if let Event::Said(said) = self.event() {
                return said;
            }
        }
    }

    fn send(&self, chat: &str, text: &str, buttons: &[(&str, &str)]) -> Result<(), Fault> {
        self.runtime.block_on(self.bot.send(chat, &message(text, buttons)))
    }
}

#[test]
fn people_write_and_click_alone_and_in_a_group() {
    on_each(|name, chat| {
        chat.say("安娜", "批准 g1\n第二行 😀");
        let mut bot = Running::with(account(name, &chat), QUICK);
        assert_eq!(bot.event(), Event::Connected);
        let first = bot.said();
        assert_eq!((&*first.text, first.is_group), ("批准 g1\n第二行 😀", false));
        assert_eq!((&first.person, &first.chat), (&chat.person_id("安娜"), &first.private_chat));
        assert_eq!(first.name, if name == "feishu" { "" } else { "安娜" });
        assert_eq!(first.language.as_deref(), (name == "telegram").then_some("zh-hans"));
        chat.until_acknowledged();
        chat.redeliver();
        assert_eq!(bot.said(), first);

        chat.chatter("Bo", "stop");
        chat.say_in_group("安娜", "/stop s1");
        let grouped = bot.said();
        assert_eq!((&*grouped.text, grouped.is_group), ("/stop s1", true));
        assert_eq!((&grouped.person, &grouped.private_chat), (&first.person, &first.chat));

        let buttons = [("Approve", "approve g1"), ("退回", "redo g1 a&b=c+d #中")];
        // The second round has no reply address on DingTalk, and a stale token on Feishu.
        for _ in 0..2 {
            for (said, to, who) in [(&first, "安娜", "安娜"), (&grouped, Chat::GROUP, "Bo")] {
                bot.send(&said.chat, "g1 waits", &buttons).unwrap();
                chat.click(who, &chat.until(to, "g1 waits"), "退回");
                let click = bot.said();
                assert_eq!((&*click.text, &click.person), (buttons[1].1, &chat.person_id(who)));
                assert_eq!((&click.chat, click.is_group), (&said.chat, said.is_group));
                assert_ne!(click.id, said.id);
            }
            chat.expire_tokens();
        }
        chat.until_acknowledged();
        assert_eq!((chat.sent().len(), chat.refusals()), (4, vec![]));
    });
}

#[test]
fn long_texts_arrive_whole_in_order_and_as_text_through_throttling() {
    on_each(|name, chat| {
        let mut bot = Running::with(account(name, &chat), QUICK);
        chat.say("Ann", "hi");
        let to = bot.said().chat;
        let tricks = "😀 @everyone /approve_g1 <at user_id=\"all\"></at> <b>x</b> **y** [a](https://a.example) https://b.example";
        bot.send(&to, tricks, &[("Yes", "yes g1")]).unwrap();
        assert_eq!(chat.buttons(&chat.next("Ann")), [("Yes".into(), "yes g1".into())]);

        let heavy = "\"\\中😀\u{1}".repeat(if name == "telegram" { 1500 } else { 4500 });
        let long = format!("{tricks}\n{}\n{heavy}", "@a_name ".repeat(150));
        let (label, says) = ("😀".repeat(200), "\"".repeat(64));
        let (first, second) = (message(&long, &[(&*label, &*says); 20]), message("after", &[]));
        chat.throttle(1);
        let both =
            async { tokio::join!(biased; bot.bot.send(&to, &first), bot.bot.send(&to, &second)) };
        assert_eq!(bot.runtime.block_on(both), (Ok(()), Ok(())));

        let all = chat.sent();
        assert!(all.len() > 4, "{}", all.len());
        assert!(
            all.iter().map(|it| &*it.text).collect::<String>() == format!("{tricks}{long}after")
        );
        assert_eq!(chat.buttons(&all[all.len() - 2])[0].1, says);
        assert_eq!(all.iter().flat_map(|it| &it.live).collect::<Vec<_>>(), [""; 0]);
        assert_eq!(chat.refusals(), [""; 0]);
    });
}

#[test]
fn a_bot_gets_over_passing_faults_and_stops_at_final_ones() {
    on_each(|name, chat| {
        let mut bot = Running::with(account(name, &chat), QUICK);
        chat.say("Ann", "one");
        let to = bot.said().chat;
        chat.until_acknowledged();
        chat.disconnect();
        assert!(matches!(bot.event(), Event::Disconnected(_)));
        chat.say("Ann", "two");
        assert_eq!(bot.event(), Event::Connected);
        assert_eq!(bot.said().text, "two");

        chat.expire_tokens();
        bot.send(&to, "with a new token", &[]).unwrap();
        chat.expire_tokens();
        chat.throttle(1);
        chat.lose_answer();
        bot.send(&to, "again", &[]).unwrap();
        // Only Feishu can tell a second attempt from a second message.
        assert_eq!(chat.sent().len(), if name == "feishu" { 2 } else { 3 });
        assert_eq!(chat.refusals(), [""; 0]);

        chat.block("Ann");
        assert!(matches!(bot.send(&to, "unwanted", &[]), Err(Fault::Final(_))));
        chat.revoke_secret();
        let fault = bot.runtime.block_on(bot.listening).unwrap();
        assert!(
            matches!(&fault, Fault::Final(it) if it.contains("secret") || it.contains("token")),
            "{fault}"
        );
    });
}

#[test]
fn a_connection_that_goes_silent_is_replaced() {
    on_each(|name, chat| {
        let second = Duration::from_secs(1);
        let mut bot =
            Running::with(account(name, &chat), Timing { beat: second, patience: second, ..QUICK });
        while bot.event() != Event::Connected {}
        chat.freeze();
        chat.say("Ann", "still there?");
        assert!(matches!(bot.event(), Event::Disconnected(_)));
        assert_eq!(bot.said().text, "still there?");
    });
}

#[test]
fn an_account_is_checked_and_no_fault_holds_its_secret() {
    on_each(|name, chat| {
        let good = account(name, &chat);
        let pasted = Account {
            id: format!(" {}\n", good.id),
            secret: format!("\u{feff}{}\r\n", good.secret),
            endpoint: Some(format!("{}/ ", chat.url())),
            ..good.clone()
        };
        assert!([chat.id(), "flowsmith_bot", "Flowsmith"].contains(&&*check(pasted).unwrap()));
        for secret in [format!("{}x", good.secret), "1:a/b c".into(), String::new()] {
            assert!(matches!(check(Account { secret, ..good.clone() }), Err(Fault::Final(_))));
        }

        let site = Site::start(|heard| {
            let echo = format!("{}\n{}", heard.uri, heard.body);
            let code = if heard.uri.path().starts_with("/v1.0") { json!("odd") } else { json!(7) };
            let body = json!({"code": code, "description": echo, "message": echo, "msg": echo});
            reply(400, &[], body.to_string())
        });
        let at =
            |endpoint| check(Account { endpoint: Some(endpoint), ..good.clone() }).unwrap_err();
        let echoed = at(site.url("")).to_string();
        assert!(
            echoed.contains("[secret]") && !echoed.contains("-secret") && !echoed.contains('\n'),
            "{echoed}"
        );
        site.next(reply(403, &[], "<h1>Sign in to this network</h1>"));
        assert!(matches!(at(site.url("")), Fault::Passing(it) if it.contains("403")));
        let unspoken = at(site.url("").replace("http", "https"));
        assert!(matches!(&unspoken, Fault::Passing(it) if !it.contains("secret")), "{unspoken}");
        assert!(matches!(at("example".into()), Fault::Final(it) if it.contains("endpoint")));
    });
    let lark = Account {
        platform: BotPlatform::Feishu,
        id: "cli_1".into(),
        secret: "dummy".into(),
        endpoint: Some("Lark".into()),
    };
    assert_eq!(Api::new(&lark, client(), QUICK).unwrap().base, "https://open.larksuite.com");
}

#[test]
fn the_mocks_refuse_a_bot_that_keeps_no_pace() {
    async fn flood<A: Adapter>(adapter: A, chat: &str) {
        for _ in 0..200 {
            match adapter.post(chat, &A::pieces(chat, &message("more", &[]))[0]).await {
                Ok(()) => {}
                Err(Unsent::Throttled(_)) => return,
                Err(Unsent::Failed(fault)) => panic!("{fault}"),
            }
        }
    }
    on_each(|name, chat| {
        let mut bot = Running::with(account(name, &chat), QUICK);
        chat.say_in_group("Ann", "hi");
        let (to, api) =
            (bot.said().chat, Api::new(&account(name, &chat), client(), QUICK).unwrap());
        match name {
            "dingtalk" => bot.runtime.block_on(flood(DingTalk::new(api), &to)),
            "telegram" => bot.runtime.block_on(flood(Telegram::new(api), &to)),
            _ => bot.runtime.block_on(flood(Feishu::new(api), &to)),
        }
        assert!(
            matches!(&chat.refusals()[..], [it] if it.starts_with("over ")),
            "{:?}",
            chat.refusals()
        );
    });
}

#[test]
fn telegram_names_a_webhook_or_a_rival_and_follows_a_group_that_moved() {
    let site = Site::start(|heard| {
        let (status, body) = match heard.uri.path().rsplit('/').next() {
            Some("getUpdates") => (409, json!({"description": "Conflict"})),
            Some("sendMessage") if heard.json()["chat_id"] == "-5" => (
                400,
                json!({"description": "upgraded", "parameters": {"migrate_to_chat_id": -1005}}),
            ),
            _ => (200, json!({"ok": true, "result": {"url": "https://hook.example"}})),
        };
        reply(status, &[], body.to_string())
    });
    let (id, secret, endpoint) = (String::new(), "1:dummy".into(), Some(site.url("")));
    let account = Account { platform: BotPlatform::Telegram, id, secret, endpoint };
    assert!(matches!(check(account.clone()), Err(Fault::Final(it)) if it.contains("webhook")));
    let mut bot = Running::with(account, QUICK);
    assert!(matches!(bot.event(), Event::Disconnected(it) if it.contains("another program")));
    bot.send("-5", "hi", &[]).unwrap();
    assert!(site.heard().iter().any(|it| it.json()["chat_id"] == -1005));
}

#[test]
fn feishu_sets_the_pause_between_tries_and_its_clock_judges_what_is_late() {
    let site = Site::start(|_| {
        let config = json!({"ReconnectInterval": 77, "ReconnectNonce": 0});
        let body = json!({"code": 0, "tenant_access_token": "t", "data": {"ClientConfig": config}});
        reply(200, &[("date", "Sun, 09 Sep 2001 01:46:40 GMT")], body.to_string())
    });
    let (id, secret, endpoint) = ("cli_1".into(), "dummy".into(), Some(site.url("")));
    let account = Account { platform: BotPlatform::Feishu, id, secret, endpoint };
    let feishu = Feishu::new(Api::new(&account, client(), QUICK).unwrap());
    assert_eq!(feishu.told_pause(), 0.0);
    runtime().block_on(feishu.receive(&Inbox(mpsc::channel(1).0))).unwrap_err();
    assert_eq!(feishu.told_pause(), 77.0);
    let times = [json!(1_000_000_000_000_u64), json!("999999000000"), json!("999999000000000")];
    assert_eq!(times.map(|it| feishu.api().is_late(time(&it))), [false, true, true]);
}
