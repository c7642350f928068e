use futures_util::{FutureExt, SinkExt, StreamExt, future::ready};
use proptest::{prelude::*, test_runner::RngSeed};
use tokio::task::JoinHandle;
use tokio_util::sync::PollSender;

use super::*;
use crate::{
    key::Identity,
    noise::handshake,
    wire::{Input, Output, Wire},
};

/// `meddle` gets each frame with its number, and returns what is delivered in its place.
fn pipe(mut meddle: impl FnMut(usize, String) -> Vec<String> + Send + 'static) -> (Output, Input) {
    let (sender, mut receiver) = mpsc::channel(4);
    let frames = futures_util::stream::poll_fn(move |context| receiver.poll_recv(context));
    let frames =
        frames.enumerate().flat_map(move |(n, it)| futures_util::stream::iter(meddle(n, it)));
    let output = PollSender::new(sender).sink_map_err(|_| "closed".to_owned());
    (Box::pin(output), frames.then(|it| ready(Ok(it))).boxed())
}

struct Pair {
    device: Arc<Link>,
    opened: mpsc::UnboundedReceiver<Channel>,
    host_end: JoinHandle<String>,
}

async fn pair(meddle: impl FnMut(usize, String) -> Vec<String> + Send + 'static) -> Pair {
    let ((up, from_device), (down, from_host)) = (pipe(meddle), pipe(|_, frame| vec![frame]));
    let (host, device) = (Identity::default(), Identity::default());
    let (at_host, at_device) = tokio::join!(
        handshake(Wire { output: down, input: from_device }, &host, None),
        handshake(Wire { output: up, input: from_host }, &device, Some(&host.public)),
    );
    let at_host = at_host.unwrap();
    assert_eq!(at_host.peer, device.public);
    let (sender, opened) = mpsc::unbounded_channel();
    let host_end = tokio::spawn(Link::new(at_host, Side::Host).1.run(move |event| {
        if let Event::Opened(channel) = event {
            let _ = sender.send(channel);
        }
    }));
    let (device, driver) = Link::new(at_device.unwrap(), Side::Device);
    tokio::spawn(driver.run(drop));
    Pair { device, opened, host_end }
}

impl Pair {
    async fn channel(&mut self) -> (Channel, Channel) {
        (self.device.open().unwrap(), self.opened.recv().await.unwrap())
    }
}

fn run<T>(test: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(test)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn whatever_is_done_to_one_frame_only_the_messages_before_it_arrive(
        victim in 0..4usize, harm in 0..4, at in any::<prop::sample::Index>(),
    ) {
        let mut held = None;
        // The handshake and the opening come first.
        let meddle = move |n: usize, mut frame: String| match (n == victim + 2, harm) {
            (false, _) => [frame].into_iter().chain(held.take()).collect(),
            (true, 0) => {
                let at = at.index(frame.len());
                frame.replace_range(at..=at, if &frame[at..=at] == "A" { "g" } else { "A" });
                vec![frame]
            }
            (true, 1) => vec![frame.clone(), frame],
            (true, 2) => Vec::new(),
            (true, _) => { held = Some(frame); Vec::new() }
        };
        let (heard, end) = run(async {
            let mut pair = pair(meddle).await;
            let (mut device, mut host) = pair.channel().await;
            for n in 0..6 {
                device.sender.send(&n.to_string()).await;
            }
            let mut heard = Vec::new();
            while let Some(message) = host.receiver.receive().await {
                heard.push(message.parse::<usize>().unwrap());
            }
            (heard, pair.host_end.await.unwrap())
        });
        prop_assert_eq!(heard, (0..victim + usize::from(harm == 1)).collect::<Vec<_>>());
        prop_assert_eq!(end, "a frame was changed, repeated or out of order");
    }

    #[test]
    fn any_bytes_are_a_frame_that_encodes_the_same_or_none(kind in 0..9u8, rest in prop::collection::vec(any::<u8>(), 0..12)) {
        let frame = Frame::decode(&[&[kind], &rest[..]].concat());
        prop_assert_eq!(frame.is_some(), if kind == 5 { rest.len() == 8 } else { rest.len() >= 4 });
        prop_assert_eq!(frame.as_ref().and_then(|it| Frame::decode(&it.encode())), frame);
    }
}

#[tokio::test]
async fn a_channel_that_is_not_read_holds_up_no_other_and_loses_nothing() {
    let mut pair = pair(|_, frame| vec![frame]).await;
    let ((mut slow, mut writer), (mut quick, mut echo)) =
        (pair.channel().await, pair.channel().await);
    let large = "界".repeat(WINDOW / 3 + PIECE);
    let messages = [large, String::new(), "x".repeat(PIECE)];
    let sent = messages.clone();
    let mut writing = tokio::spawn(async move {
        for message in sent {
            assert!(writer.sender.send(&message).await);
        }
        drop(writer);
    });
    for _ in 0..40 {
        echo.sender.send("a").await;
        assert_eq!(quick.receiver.receive().await.unwrap(), "a");
    }
    assert!((&mut writing).now_or_never().is_none());
    for message in messages {
        assert!(slow.receiver.receive().await.unwrap() == message);
    }
    assert_eq!(slow.receiver.receive().await, None);
    assert!(!slow.sender.send("late").await);

    let more: Vec<_> = std::iter::from_fn(|| pair.device.open()).collect();
    assert_eq!(more.len(), MAX_CHANNELS - 1);
}

#[tokio::test]
async fn a_peer_that_ignores_its_credit_is_cut_off() {
    let mut pair = pair(|_, frame| vec![frame]).await;
    let _unread = pair.channel().await;
    for _ in 0..WINDOW / PIECE {
        pair.device.push(Frame::Piece { channel: 1, bytes: vec![0; PIECE], is_last: true }, None);
    }
    assert_eq!(pair.host_end.await.unwrap(), "the other side sent more than it had credit for");
}
