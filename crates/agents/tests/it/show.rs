//! Events as lines that are easy to compare and to read.

use flowsmith_agents::Event;
use flowsmith_protocol::{Item, TurnOutcome};

/// Joins fragments of one passage, so the result does not depend on where reads ended.
pub fn show(events: &[Event]) -> String {
    let mut joined: Vec<Event> = Vec::new();
    for event in events {
        match (joined.last_mut(), event) {
            (Some(Event::Item(Item::Text { text })), Event::Item(Item::Text { text: more }))
            | (
                Some(Event::Item(Item::Reasoning { text })),
                Event::Item(Item::Reasoning { text: more }),
            ) => text.push_str(more),
            (_, Event::Send(_)) => {}
            _ => joined.push(event.clone()),
        }
    }

    joined.iter().map(|event| line(event) + "\n").collect()
}

fn line(event: &Event) -> String {
    match event {
        Event::Item(Item::Tool(call)) => {
            let nested = if call.parent.is_some() { "  " } else { "" };
            let (kind, status, title) = (call.kind, call.status, &call.title);
            format!("{nested}{kind} {status}: {title} {:?} -> {:?}", call.input, call.output)
        }
        Event::Item(item) => format!("{item:?}"),
        Event::Native(native) => format!("session {} {}", native.id, native.totals.input_tokens),
        Event::Asked { ask, .. } => format!("{ask:?}"),
        Event::End(end) => {
            let outcome = match &end.outcome {
                TurnOutcome::Failed { fault } => format!("{}: {}", fault.kind, fault.message),
                other => format!("{other:?}"),
            };
            let usage = end.usage;
            let tokens = [usage.input_tokens, usage.cached_tokens, usage.output_tokens];
            let usd = usage.usd.map_or(String::new(), |usd| format!(" ${usd:.4}"));
            let context = end.context.map(|fill| (fill.used, fill.window.unwrap_or_default()));
            format!("== {outcome} {:?} {tokens:?}{usd} {context:?}", end.text)
        }
        other => format!("{other:?}"),
    }
}
