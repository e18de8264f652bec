//! `echolot hunt`: opens, resumes, closes and shows investigations.

pub mod views;

use echolot_project::Project;
use echolot_text::inert;

use super::status::Situation;
use crate::config_args::{ConfigArgs, scenario_without_config};
use crate::investigation::no_such_hunt;
use crate::invocation::Invocation;
use crate::outcome::{Exit, Failure, Outcome};
use crate::terminal;

/// Open, resume, close or look up an investigation
///
/// An investigation files traces and reports under the question that they answer. With no
/// arguments this prints a recap of the latest one.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  echolot hunt \"cold start went from 0.9 s to 1.4 s\" --since \"the tabs redesign\""
)]
pub struct Args {
    /// The question; it opens a new investigation
    #[arg(value_name = "WORDS")]
    question: Vec<String>,

    /// The change after which it got slower
    #[arg(long, value_name = "CHANGE")]
    since: Option<String>,

    /// The scenario to investigate [default: the config's first]
    #[arg(long, value_name = "NAME")]
    scenario: Option<String>,

    /// Carry on with the open investigation
    #[arg(long)]
    resume: bool,

    /// Close the open investigation with its conclusion
    #[arg(long, value_name = "TEXT")]
    done: Option<String>,

    /// List all investigations, newest first
    #[arg(long)]
    list: bool,

    /// Show one, by its number or by words of its question
    #[arg(long, value_name = "N|WORDS")]
    show: Option<String>,

    #[command(flatten)]
    files: ConfigArgs,
}

pub fn run(args: Args, call: &mut Invocation) -> Outcome {
    call.config(args.files.path());
    let project = Project::beside(args.files.path());
    let situation = || Situation::of(project.clone(), args.files.path());
    let question = args.question.join(" ");
    if args.list {
        say(views::list(&project))
    } else if let Some(wanted) = &args.show {
        match project.hunts().find(wanted) {
            Some(hunt) => say(views::show(&project, &hunt)),
            None => fail(&no_such_hunt(wanted), call),
        }
    } else if !question.trim().is_empty() {
        if args.done.is_some() {
            terminal::warn(
                "the loose words open a new investigation, and --done is ignored; a conclusion goes in quotes",
            );
        }
        open(&args, question.trim(), &project, call)
    } else if let Some(conclusion) = &args.done {
        conclude(conclusion, &situation(), call)
    } else if args.resume {
        resume(&situation(), call)
    } else {
        say(views::recap(&situation()))
    }
}

fn open(args: &Args, question: &str, project: &Project, call: &mut Invocation) -> Outcome {
    let config = args.files.load(call)?;
    let about = match (&config, args.scenario.as_deref()) {
        (Some(config), name) => Some((config, config.scenario(name)?)),
        (None, Some(name)) => return Err(scenario_without_config(name)),
        (None, None) => None,
    };
    let opened = project.hunts().start(question, args.since.as_deref(), about)?;
    let leftovers = views::leftovers(project, config.as_ref());
    call.fact("hunt", "opened");
    call.fact("scenario", &opened.hunt.scenario);
    call.fact("leftover_markers", leftovers.lines.len());
    terminal::print(inert::line(&format!("opened {}", views::title(&opened.hunt))))?;

    let situation = Situation::of(project.clone(), args.files.path());
    let notes = [
        about
            .filter(|(config, _)| config.scenarios.len() > 1)
            .map(|(_, one)| format!("scenario {}", one.name)),
        opened
            .abandoned
            .map(|hunt| format!("{} was still open, and is now abandoned", views::title(&hunt))),
        opened
            .set_aside
            .map(|dir| {
                let dir = project.relative(&dir);
                let word = inert::shell_word(&dir);
                format!("earlier traces were set aside in {dir}; if they show this, start with `echolot analyze {word}`")
            }),
        views::leftover_warning(&leftovers).map(|warning| format!("warning: {warning}")),
        Some(format!("the loop runs through {}", situation.layer.choice.way_in())),
        Some(format!(
            "by hand: `{}`{}, then `echolot hunt --done \"<conclusion>\"`",
            situation.manual_command(),
            if about.is_some() { ", `echolot analyze`" } else { "" }
        )),
    ];
    notes.iter().flatten().for_each(|note| terminal::note(inert::line(note)));
    Ok(Exit::Done)
}

fn conclude(conclusion: &str, situation: &Situation, call: &mut Invocation) -> Outcome {
    if conclusion.trim().is_empty() && situation.open_hunt().is_some() {
        return Err(Failure::input("--done needs the conclusion; \"nothing found\" is one too"));
    }
    let Some(hunt) = situation.project.hunts().conclude(conclusion)? else {
        return fail(
            "no investigation is open, and a conclusion is never overwritten; `echolot hunt --list` shows them",
            call,
        );
    };
    record("concluded", situation, call);
    if let Some(warning) =
        views::leftover_warning(&views::leftovers(&situation.project, situation.config()))
    {
        terminal::warn(inert::line(&warning));
    }
    say(inert::line(&format!("concluded {}", views::title(&hunt))).into_owned())
}

/// The recap is of the investigation as it was found, so it still tells how long it lay idle.
fn resume(situation: &Situation, call: &mut Invocation) -> Outcome {
    if situation.hunt.is_none() {
        return fail(
            "there is no investigation to resume; `echolot hunt \"<what got slower>\"` opens one",
            call,
        );
    }
    if situation.project.hunts().touch()?.is_some() {
        record("resumed", situation, call);
    }
    say(views::recap(situation))
}

fn record(event: &str, situation: &Situation, call: &mut Invocation) {
    call.fact("hunt", event);
    if situation.config().is_some_and(|config| config.scenarios.len() > 1) {
        call.fact("scenario", situation.open_hunt().and_then(|hunt| hunt.scenario.as_ref()));
    }
}

fn say(text: String) -> Outcome {
    terminal::print(text).map(|()| Exit::Done)
}

fn fail(reason: &str, call: &mut Invocation) -> Outcome {
    call.error(reason);
    terminal::note(reason);
    Ok(Exit::Failed)
}
