//! A CLI's MCP servers and plugins, through its own commands. Only what its `--help` shows is run,
//! as a CLI may take a word that it does not know for a prompt.

mod help;
mod listing;

use std::path::Path;

use flowsmith_host::{Host, Launch};
use flowsmith_protocol::inventory::{
    ExtensionAction, ExtensionOutcome, ExtensionsView, PluginView, ServerView,
};

use self::help::Entry;
use crate::{Error, Result, Site, run, text};

const HELP_SECONDS: u64 = 60;
const LIST_SECONDS: u64 = 120;
const CHANGE_SECONDS: u64 = 300;

const SERVERS: &[&str] = &["mcp"];
const PLUGINS: &[&str] = &["plugin", "plugins", "extensions"];

/// An installed CLI. The site's environment is the one that the agent runs with.
#[derive(Clone, Copy, Debug)]
pub struct Cli<'a> {
    pub host: &'a Host,
    pub site: &'a Site,
    pub agent: &'a str,
    pub program: &'a Path,
}

/// A command such as `mcp`, and those under it.
#[derive(Default)]
struct Group {
    /// `None` where they are the CLI's own commands.
    name: Option<&'static str>,
    entries: Vec<Entry>,
    /// It has no commands, and installs what follows it.
    installs: bool,
}

impl Group {
    fn command(&self, names: &[&'static str]) -> Option<Vec<&'static str>> {
        help::find(&self.entries, names)
            .map(|(name, _)| self.name.into_iter().chain([name]).collect())
    }

    fn offers(&self, action: ExtensionAction) -> Option<Vec<&'static str>> {
        match action {
            ExtensionAction::Login => self.command(&["login", "auth"]),
            ExtensionAction::Logout => self.command(&["logout"]),
            ExtensionAction::Install if self.installs => self.name.map(|name| vec![name]),
            ExtensionAction::Install => self.command(&["install", "add"]),
            ExtensionAction::Uninstall => self.command(&["uninstall", "remove"]),
        }
    }
}

/// The CLI's servers and plugins, and what can be done. To find their status, it may start the servers.
pub async fn list(cli: Cli<'_>) -> Result<ExtensionsView> {
    use ExtensionAction::{Install, Login, Logout, Uninstall};
    let top = cli.commands(None).await?;
    let (mcp, plugin) = tokio::try_join!(cli.group(&top, SERVERS), cli.group(&top, PLUGINS))?;
    let (servers, plugins) = tokio::join!(cli.servers(&mcp), cli.plugins(&plugin));
    let problems = [servers.as_ref().err(), plugins.as_ref().err()];
    let actions = [(&mcp, Login), (&mcp, Logout), (&plugin, Install), (&plugin, Uninstall)];
    let offered = actions.into_iter().filter(|(group, action)| group.offers(*action).is_some());
    Ok(ExtensionsView {
        agent: cli.agent.into(),
        problems: problems.into_iter().flatten().map(Error::line).collect(),
        actions: offered.map(|(_, action)| action).collect(),
        servers: servers.unwrap_or_default(),
        plugins: plugins.unwrap_or_default(),
    })
}

/// Signs in to or out of the MCP server `name`, or installs or uninstalls the plugin `name`. What
/// needs the person, a sign-in or their consent, is returned as a command and not run.
pub async fn act(cli: Cli<'_>, action: ExtensionAction, name: &str) -> Result<ExtensionOutcome> {
    let (kind, names) = match action {
        ExtensionAction::Login | ExtensionAction::Logout => ("an MCP server", SERVERS),
        ExtensionAction::Install | ExtensionAction::Uninstall => ("a plugin", PLUGINS),
    };
    let name = name.trim();
    if name.is_empty() || name.starts_with('-') || name.contains(char::is_control) {
        return Err(Error::BadName { kind, name: text::one_line(name, 200) });
    }
    let group = cli.group(&cli.commands(None).await?, names).await?;
    let not_offered = || Error::NotOffered { agent: cli.agent.into(), action };
    let mut words: Vec<&str> = group.offers(action).ok_or_else(not_offered)?;
    let asks = match action {
        ExtensionAction::Login => true,
        ExtensionAction::Install => help::has_flag(&cli.help(&words).await?, "--consent"),
        ExtensionAction::Logout | ExtensionAction::Uninstall => false,
    };
    words.push(name);
    if asks {
        let args = words.into_iter().map(Into::into).collect();
        return Ok(ExtensionOutcome::Interactive { program: cli.program.into(), args });
    }
    Ok(ExtensionOutcome::Done { output: text::mask(&cli.run(&words, CHANGE_SECONDS).await?) })
}

impl Cli<'_> {
    fn launch(&self, words: &[&str]) -> Launch {
        let launch = Launch::new(self.program, &self.site.folder, self.site.env.clone());
        launch.args(words).var("NO_COLOR", "1")
    }

    async fn run(&self, words: &[&str], seconds: u64) -> Result<String> {
        run::words(self.host, self.launch(words), seconds).await
    }

    async fn help(&self, words: &[&str]) -> Result<String> {
        self.run(&[words, &["--help"]].concat(), HELP_SECONDS).await
    }

    async fn commands(&self, group: Option<&str>) -> Result<Vec<Entry>> {
        let file = self.program.file_name().unwrap_or_default().to_string_lossy();
        Ok(help::commands(&self.help(group.as_slice()).await?, &[self.agent, &file], group))
    }

    async fn group(&self, top: &[Entry], names: &[&'static str]) -> Result<Group> {
        let Some((name, entry)) = help::find(top, names) else {
            // A bare `install` may install the CLI itself, so it must say what it is for.
            let is_for_these = |entry: &Entry| {
                names
                    .iter()
                    .any(|name| entry.rest.to_lowercase().contains(name.trim_end_matches('s')))
            };
            let is_bare = names == PLUGINS
                && help::find(top, &["install"]).is_some_and(|(_, it)| is_for_these(it));
            return Ok(Group {
                entries: if is_bare { top.to_vec() } else { Vec::new() },
                ..Group::default()
            });
        };
        let entries = self.commands(Some(name)).await?;
        let installs = entries.is_empty() && entry.rest.to_lowercase().contains("> install ");
        Ok(Group { name: Some(name), entries, installs })
    }

    async fn servers(&self, group: &Group) -> Result<Option<Vec<ServerView>>> {
        let Some(mut words) = group.command(&["list"]) else { return Ok(None) };
        if help::has_flag(&self.help(&words).await?, "--json") {
            words.push("--json");
            return self.listing(&words, listing::servers_from_json).await;
        }
        self.listing(&words, listing::servers_from_text).await
    }

    async fn plugins(&self, group: &Group) -> Result<Option<Vec<PluginView>>> {
        let Some(mut words) = group.command(&["list"]) else { return Ok(None) };
        let help = self.help(&words).await?;
        if help::has_flag(&help, "--json") {
            words.push("--json");
            words.extend(help::has_flag(&help, "--available").then_some("--available"));
        } else if help::has_flag(&help, "--output-format") {
            words.extend(["--output-format", "json"]);
        }
        self.listing(&words, listing::plugins).await
    }

    async fn listing<T>(
        &self,
        words: &[&str],
        read: fn(&str) -> Option<Vec<T>>,
    ) -> Result<Option<Vec<T>>> {
        let launch = self.launch(words);
        let command = run::describe(&launch);
        let output = run::output(self.host, launch, LIST_SECONDS).await?;
        let printed = run::said(&output);
        // Pi exits with 1 when a server in its list has failed.
        let said = match (read(&printed), output.exit.success()) {
            (Some(list), true) => return Ok(Some(list)),
            (Some(list), false) if !list.is_empty() && words.contains(&"--json") => {
                return Ok(Some(list));
            }
            (None, true) => {
                format!("its list has a form that is not known: {}", text::quote(&printed))
            }
            (_, false) => run::complaint(&output),
        };
        Err(Error::Command { command, said })
    }
}
