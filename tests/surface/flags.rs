//! The commands, with their flags, values and defaults.

use clap::{Arg, ArgAction, Command, CommandFactory};
use itertools::Itertools;

use crate::cli::args::Cli;
use crate::snapshot;

/// Each command under `command`, with the words that call it.
fn commands(command: &Command) -> Vec<(String, &Command)> {
    let inner = command.get_subcommands().filter(|it| it.get_name() != "help").flat_map(commands);
    let inner = inner.map(|(words, it)| (format!("{} {words}", command.get_name()), it));
    inner.chain([(command.get_name().to_owned(), command)]).collect()
}

/// A line for the flag, and one for each further thing that a script can rely on.
fn lines(arg: &Arg) -> Vec<String> {
    let takes_value = arg.get_action().takes_values();
    let name = match (arg.get_long(), arg.get_index()) {
        (Some(long), _) => format!("--{long}"),
        (None, place) => format!("<{}>", place.unwrap()),
    };
    let mut facts = vec![if takes_value { "takes a value" } else { "takes no value" }.to_owned()];
    facts.extend(arg.get_short().map(|short| format!("is also -{short}")));
    facts.extend((!arg.is_required_set()).then(|| "is optional".to_owned()));
    facts.extend(matches!(arg.get_action(), ArgAction::Append).then(|| "repeats".to_owned()));
    let defaults = arg.get_default_values().iter().filter(|_| takes_value);
    facts.extend(defaults.map(|value| format!("is {} by default", value.display())));
    let values = arg.get_possible_values().into_iter().filter(|_| takes_value);
    let values = values.map(|value| format!("{name} {}", value.get_name()));
    values.chain([format!("{name} {}", facts.iter().format(", "))]).collect()
}

fn built() -> Command {
    let mut cli = Cli::command().name("linsat");
    cli.build();
    cli
}

#[test]
fn the_flags_stay() {
    let (cli, mut all) = (built(), Vec::new());
    for (words, command) in commands(&cli) {
        let own = command.get_arguments().filter(|arg| arg.get_id() != "help");
        all.extend(own.flat_map(lines).map(|line| format!("{words} {line}")));
    }
    snapshot("flags.txt", all);
}

#[test]
fn every_command_and_flag_has_help() {
    for (words, command) in commands(&built()) {
        assert!(command.get_about().is_some(), "{words}");
        for arg in command.get_arguments() {
            assert!(arg.get_help().is_some(), "{words}: {}", arg.get_id());
        }
    }
}
