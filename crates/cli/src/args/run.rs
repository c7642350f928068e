//! The arguments of `run`. Doc comments here are the help text.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use flowsmith_protocol::{Dirty, Landing, Lens, StageScope, Tailoring, Tier, Worker};

use super::{AgentArgs, either, pair, word};

#[derive(Debug, Args)]
pub struct RunArgs {
    /// What to do, in your own words and in quotes
    pub task: Option<String>,
    /// The workflow to run; with --help, shows its own flags [default: the one named default]
    #[arg(short, long, value_name = "NAME|FILE", value_hint = ValueHint::FilePath)]
    pub workflow: Option<String>,
    /// A repository to work on; repeat it for several [default: the one you stand in]
    #[arg(long, value_name = "PATH", value_hint = ValueHint::DirPath)]
    pub repo: Vec<PathBuf>,
    /// Take the repositories and their bases from this workspace, by its id or name
    #[arg(long, conflicts_with = "repo")]
    pub workspace: Option<String>,
    /// The branch to start from and land on [default: the current one]
    #[arg(long, value_name = "BRANCH")]
    pub base: Option<String>,
    /// How the work lands [default: as the workflow says]
    #[arg(long, ignore_case = true, value_parser = word::<Landing>(Landing::WORDS))]
    pub landing: Option<Landing>,
    #[command(flatten)]
    pub who: AgentArgs,
    /// Set one of the workflow's args
    #[arg(long, value_name = "K=V", value_parser = pair)]
    pub arg: Vec<(String, String)>,
    /// What becomes of uncommitted changes
    #[arg(long, ignore_case = true, value_parser = word::<Dirty>(Dirty::WORDS))]
    pub dirty: Option<Dirty>,
    /// Return once the run has started
    #[arg(long)]
    pub detach: bool,
    /// Inside tmux, show each lane's agent in a pane of its own
    #[arg(long, conflicts_with = "detach")]
    pub panes: bool,
    /// Show what would happen and change nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub tailoring: TailoringArgs,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "For a workflow with stages")]
pub struct TailoringArgs {
    /// Run only these stages, in this order
    #[arg(long, value_name = "STAGE,...", value_delimiter = ',')]
    stages: Option<Vec<String>>,
    /// Leave these stages and hooks out
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    without: Vec<String>,
    /// The agent of a STAGE, a STAGE/LANE or a hook:HOOK, as in design=codex:gpt-5
    #[arg(long = "use", value_name = "WHERE=AGENT[:MODEL]", value_parser = casting)]
    cast: Vec<(Part, Worker)>,
    /// The projects that a stage works in or, with no stage, that the run may write
    #[arg(long = "in", value_name = "[STAGE=]PROJECT,...", value_parser = projects)]
    within: Vec<(String, Setting)>,
    /// A review's lenses: correctness, security, performance, conventions [default stage: review]
    #[arg(long, value_name = "[STAGE=]LENS,...", value_parser = lenses)]
    lenses: Vec<(String, Setting)>,
    /// A stage's tier, gate or scope, as in design.gate=false
    #[arg(long, value_name = "STAGE.KEY=VALUE", value_parser = setting)]
    set: Vec<(String, Setting)>,
    /// Go on between gates without waiting for `flowsmith next`
    #[arg(long, overrides_with = "no_auto")]
    auto: bool,
    /// Wait after every stage, whatever the workflow says
    #[arg(long)]
    no_auto: bool,
}

#[derive(Clone, Debug)]
enum Part {
    Stage(String),
    Lane(String, String),
    Hook(String),
}

#[derive(Clone, Debug)]
enum Setting {
    Tier(Tier),
    Gate(bool),
    Scope(StageScope),
    Projects(Vec<String>),
    Lenses(Vec<Lens>),
}

impl From<TailoringArgs> for Tailoring {
    fn from(args: TailoringArgs) -> Self {
        let auto = either(args.auto, args.no_auto);
        let mut all = Self { order: args.stages, without: args.without, auto, ..Self::default() };
        for (part, worker) in args.cast {
            match part {
                Part::Stage(stage) => {
                    let choice = all.stages.entry(stage).or_default();
                    (choice.agent, choice.model) = (worker.agent, worker.model);
                }
                Part::Lane(stage, lane) => {
                    all.stages.entry(stage).or_default().lanes.insert(lane, worker);
                }
                Part::Hook(hook) => drop(all.hooks.insert(hook, worker)),
            }
        }
        for (stage, setting) in [args.within, args.lenses, args.set].concat() {
            if let ("", Setting::Projects(more)) = (&*stage, &setting) {
                all.write_in.get_or_insert_default().extend(more.iter().cloned());
                continue;
            }
            let choice = all.stages.entry(stage).or_default();
            match setting {
                Setting::Tier(tier) => choice.tier = Some(tier),
                Setting::Gate(gate) => choice.gate = Some(gate),
                Setting::Scope(scope) => choice.scope = Some(scope),
                Setting::Projects(more) => choice.projects.get_or_insert_default().extend(more),
                Setting::Lenses(more) => choice.lenses.get_or_insert_default().extend(more),
            }
        }
        all
    }
}

/// One spelling, so that two flags about a stage meet.
fn id(text: &str) -> String {
    text.trim().to_lowercase()
}

fn items(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(str::trim).filter(|item| !item.is_empty())
}

fn casting(text: &str) -> Result<(Part, Worker), &'static str> {
    const FORM: &str =
        "write where, `=` and an agent, as in design=codex or develop/api=claude:opus";
    let (part, worker) = text.split_once('=').ok_or(FORM)?;
    let (agent, model) = worker.split_once(':').unwrap_or((worker, ""));
    let [agent, model] =
        [agent, model].map(|it| Some(it.trim().to_owned()).filter(|it| !it.is_empty()));
    if agent.is_none() && model.is_none() {
        return Err(FORM);
    }
    let part = match (part.split_once('/'), id(part).strip_prefix("hook:")) {
        (Some((stage, lane)), _) => Part::Lane(id(stage), lane.trim().into()),
        (None, Some(hook)) => Part::Hook(id(hook)),
        (None, None) => Part::Stage(id(part)),
    };
    Ok((part, Worker { agent, model }))
}

fn projects(text: &str) -> Result<(String, Setting), &'static str> {
    let (stage, names) = text.split_once('=').unwrap_or(("", text));
    items(names).next().ok_or("it needs a project, as in api,web or develop=api,web")?;
    Ok((id(stage), Setting::Projects(items(names).map(Into::into).collect())))
}

fn lenses(text: &str) -> Result<(String, Setting), String> {
    let (stage, names) = text.split_once('=').unwrap_or(("review", text));
    Ok((id(stage), Setting::Lenses(items(names).map(str::parse).collect::<Result<_, _>>()?)))
}

fn setting(text: &str) -> Result<(String, Setting), String> {
    let parts = text.split_once('=').and_then(|(name, it)| Some((name.rsplit_once('.')?, it)));
    let ((stage, key), value) =
        parts.ok_or("write a stage, `.`, a key, `=` and a value, as in design.gate=false")?;
    let setting = match id(key).as_str() {
        "tier" => Setting::Tier(value.parse()?),
        "gate" => Setting::Gate(id(value).parse().map_err(|_| "a gate is true or false")?),
        "scope" => Setting::Scope(value.parse()?),
        _ => return Err(format!("`{key}` is not one of: tier, gate, scope")),
    };
    Ok((id(stage), setting))
}
