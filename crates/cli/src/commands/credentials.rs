//! `credentials`: lists, stores and deletes them. A value is never an argument, and is never shown.

use std::io::{IsTerminal, stdin};

use flowsmith_protocol::{
    method::{CredentialDelete, CredentialList, CredentialSet, CredentialView},
    rpc::Error,
};

use crate::{
    Exit, Result,
    args::CredentialsCommand,
    context::{Context, read_input},
    failure, render,
    target::aimed,
    ui::{Text, Tone, require_whole},
};

pub async fn execute(cx: &mut Context<'_>, command: Option<CredentialsCommand>) -> Result<Exit> {
    match command.unwrap_or(CredentialsCommand::List) {
        CredentialsCommand::List => {
            let all = cx.daemon.call(&CredentialList {}).await?;
            cx.out.result(&all, &list(&all))?;
        }
        CredentialsCommand::Set { value: Some(_), .. } => {
            return Err(Error::invalid("a value is not taken as an argument, which others can see")
                .hint("Leave it out to be asked for it, or pipe it in. Your shell's history may have this one now."));
        }
        CredentialsCommand::Set { name, value: None } => {
            let value = if stdin().is_terminal() { ask(cx, &name).await? } else { piped()? };
            let view = store(cx, name, value).await?;
            cx.out.result(&view, &Text::of(Tone::Plain, format!("Stored {}.", view.name)))?;
        }
        CredentialsCommand::Delete { name } => {
            let view = cx.daemon.call_once(&CredentialDelete { name }).await?;
            cx.out.result(&view, &Text::of(Tone::Plain, format!("Deleted {}.", view.name)))?;
        }
    }
    Ok(Exit::DONE)
}

/// On a terminal, asks for each of `names` and stores it. Elsewhere it does nothing.
pub async fn ask_for_missing(cx: &mut Context<'_>, names: &[String]) -> Result<()> {
    if !cx.out.can_ask {
        cx.out.progress(&render::plan::missing_credentials(names));
        return Ok(());
    }
    for name in names {
        let words = format!(
            "This needs the credential {name}, which will be stored encrypted. Enter goes on without it."
        );
        cx.out.tell(&Text::of(Tone::Plain, words));
        let value = ask(cx, name).await?;
        if !value.is_empty() {
            store(cx, name.clone(), value).await?;
        }
    }
    Ok(())
}

async fn store(cx: &mut Context<'_>, name: String, value: String) -> Result<CredentialView> {
    let view = cx.daemon.call(&CredentialSet { name, value }).await?;
    if !view.is_redacted {
        cx.out.tell(&Text::of(Tone::Warn, "A value this short is not hidden in output."));
    }
    Ok(view)
}

async fn ask(cx: &mut Context<'_>, name: &str) -> Result<String> {
    ask_hidden(cx, name, &format!("Pipe it in: `flowsmith credentials set {name} < FILE`.")).await
}

/// `hint` tells of another way to give it.
pub async fn ask_hidden(cx: &mut Context<'_>, name: &str, hint: &str) -> Result<String> {
    let cannot = |error| failure("cannot hide what is typed", &error);
    cx.keyboard.forget().await;
    let interrupted = flowsmith_host::terminated().map_err(cannot)?;
    let _hidden = flowsmith_host::hide_typing().map_err(cannot)?;
    let prompt = format!("{name} (hidden):");
    let typed = tokio::select! {
        typed = cx.keyboard.read(cx.out, &prompt) => typed,
        () = interrupted => None,
    };
    let typed = typed.ok_or_else(|| Error::refused(format!("{name} was not given")).hint(hint))?;
    require_whole(&typed).map_err(|error| error.hint(hint))?;
    Ok(typed)
}

/// Without the line end that `echo` and editors add.
fn piped() -> Result<String> {
    let text = read_input()?;
    let line = text.trim_end_matches(['\r', '\n']);
    // A key of several lines may be refused by its reader without its last line end.
    Ok(if line.contains('\n') { text.clone() } else { line.into() })
}

fn list(all: &[CredentialView]) -> Text {
    if all.is_empty() {
        return Text::of(
            Tone::Plain,
            aimed("No credentials. `flowsmith credentials set NAME` stores one."),
        );
    }
    let row = |it: &CredentialView| {
        let age = render::memory::ago(it.set_at, render::now());
        vec![(Tone::Strong, it.name.clone()), (Tone::Plain, format!("set {age}"))]
    };
    let mut text = Text::default();
    text.table("", &all.iter().map(row).collect::<Vec<_>>());
    text
}
