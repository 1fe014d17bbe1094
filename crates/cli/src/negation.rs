//! Gives every switch an opposite, such as `--no-crawl`, which turns off what `sitegauge.toml` turns on.

use clap::{Arg, ArgAction, ArgMatches, Command};

/// The command with an opposite for each switch of its subcommands. The help names them in one line.
pub fn with_opposites(command: Command) -> Command {
    let is_switch = |flag: &&Arg| matches!(flag.get_action(), ArgAction::SetTrue) || flag.is_require_equals_set();
    let opposite_of = |flag: &Arg| {
        // clap keeps names for as long as the program runs.
        let name: &str = opposite(flag.get_long()?).leak();
        let is_taken = command.get_arguments().any(|other| other.get_long() == Some(name));
        let opposite = Arg::new(name).long(name).action(ArgAction::SetTrue).hide(true);
        (!is_taken).then(|| opposite.overrides_with(flag.get_id().clone()))
    };
    let opposites: Vec<Arg> = command.get_arguments().filter(is_switch).filter_map(opposite_of).collect();
    command.args(opposites).mut_subcommands(with_opposites)
}

/// Whether the command line turns this switch off.
pub fn is_turned_off(switch: &str, matches: &ArgMatches) -> bool {
    matches.try_get_one::<bool>(&opposite(switch)).ok().flatten() == Some(&true)
}

fn opposite(switch: &str) -> String {
    switch.strip_prefix("no-").map_or_else(|| format!("no-{switch}"), String::from)
}
