//! `corella completions` and `corella manual`, both made from the declarations of the options.

use super::options::{self, ENVIRONMENT, command_names};
use super::{bundle, debug, image, merge, prefix, tools};
use clap::{Arg, Command, CommandFactory, ValueHint};
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};
use std::io;

/// What the help shows of `declared`. The generators would offer its hidden options too.
fn visible(name: &'static str, declared: &Command) -> Command {
    let with_hint = |option: &Arg| match (option.get_value_hint(), option.get_value_names()) {
        (ValueHint::AnyPath, Some([name])) if name == "DIR" => {
            option.clone().value_hint(ValueHint::DirPath)
        }
        (ValueHint::AnyPath, _) => option.clone().value_hint(ValueHint::FilePath),
        _ => option.clone(),
    };
    let mut command = Command::new(name).version(env!("CARGO_PKG_VERSION"));
    if let Some(usage) = declared.get_overridden_usage() {
        command = command.override_usage(usage.clone());
    }
    command
        .about(declared.get_about().cloned().unwrap_or_default())
        .disable_help_subcommand(true)
        .args(declared.get_arguments().filter(|option| !option.is_hide_set()).map(with_hint))
}

/// `corella FILE`.
fn run() -> Command {
    visible("corella", &options::Options::command())
}

fn commands() -> impl Iterator<Item = Command> {
    let tools = tools::Command::command();
    command_names().map(move |name| {
        let declared = match name {
            "bundle" => bundle::Options::command(),
            "debug" => debug::Options::command(),
            "image" => image::Options::command(),
            "merge" => merge::Options::command(),
            "prefix" => prefix::Options::command(),
            "prove" => crate::harness::declared_options(),
            _ => tools.find_subcommand(name).expect("the help lists only commands").clone(),
        };
        visible(name, &declared)
    })
}

pub fn completions(shell: Shell) -> String {
    let generate = |mut command: Command, name| {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut command, name, &mut script);
        String::from_utf8_lossy(&script).into_owned()
    };
    // The first word is a command or a file, and the generators for these two know only one or the
    // other. So each form gets a function, and a short script chooses between them.
    let chooser = match shell {
        Shell::Bash => include_str!("corella.bash"),
        Shell::Zsh => include_str!("corella.zsh"),
        _ => return generate(run().subcommands(commands()), "corella"),
    };
    let of_commands = Command::new("corella").disable_help_subcommand(true).subcommands(commands());
    let functions = generate(run(), "corella_file") + &generate(of_commands, "corella_command");
    let names = command_names().collect::<Vec<_>>().join(" ");
    chooser.replace("@COMMANDS@", &names).replace("# @FUNCTIONS@", &functions)
}

/// One page, with a section for each command.
pub fn manual() -> String {
    type Section = fn(&Man, &mut dyn io::Write) -> io::Result<()>;
    let render = |man: &Man, sections: &[Section]| {
        let mut text = Vec::new();
        for section in sections {
            section(man, &mut text).expect("a vector takes any write");
        }
        String::from_utf8_lossy(&text).into_owned()
    };
    let main = Man::new(run().about("run PIR, the language of the Parrot virtual machine"));
    let mut page = Roff::new()
        .control("TH", ["CORELLA", "1", "\"\"", concat!("Corella ", env!("CARGO_PKG_VERSION"))])
        .render();
    page += &render(
        &main,
        &[Man::render_name_section, Man::render_synopsis_section, Man::render_options_section],
    );
    for command in commands() {
        let title = format!("corella {}", command.get_name());
        page += &Roff::new().control("SH", [&*title.to_uppercase()]).render();
        let mut command =
            command.bin_name(title).disable_help_flag(true).disable_version_flag(true);
        // The generator's own synopsis leaves out the values of options.
        let usage = command.render_usage().to_string().replace("Usage: ", "");
        let sections = render(
            &Man::new(command.override_usage(usage)),
            &[
                Man::render_description_section,
                Man::render_synopsis_section,
                Man::render_options_section,
            ],
        );
        page += &sections.replace(".SH DESCRIPTION\n", "").replace("\n.SH ", "\n.SS ");
    }
    let mut environment = Roff::new();
    environment.control("SH", ["ENVIRONMENT"]);
    for (names, effect) in ENVIRONMENT.lines().filter_map(|line| line.trim().split_once("  ")) {
        environment.control("TP", []).text([bold(names)]).text([roman(effect.trim())]);
    }
    page + &environment.render()
}
