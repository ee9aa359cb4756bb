//! Puts routes and values together into programs, and says what each must print.

use crate::routes::Route;
use crate::values::{Style, Values, declare};
use fastrand::Rng;
use std::fmt::Write;

/// When a case's language maps its boxes and slurpies to classes with overrides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mapping {
    Never,
    AtOnce,
    OnceWarm,
}

#[derive(Clone)]
pub struct Case {
    pub route: &'static Route,
    pub style: Style,
    pub count: usize,
    pub mapping: Mapping,
    pub seed: u64,
}

impl Case {
    /// Its subs, and the statement that runs it.
    fn code(&self, number: usize, quiet_rounds: usize) -> (String, String) {
        let mut rng = Rng::with_seed(self.seed);
        let values = Values::new(&mut rng, self.style, self.count);
        let (arguments, parameters) = (values.arguments(), values.parameters());
        // Compiled code that meets an override here leaves with every value live.
        let mut make = values.make();
        if rng.u8(..3) == 0 && self.count > 0 {
            make = format!("$P104 = stock[0]; {make}$S104 = $P104; null $P104; ");
        }
        // A long sub is called, where a short one is inlined.
        make += &"inc $I104; ".repeat([0, 80][rng.usize(..2)]);
        make += values.expose();

        let declared =
            |directive| String::from_iter(parameters.iter().map(|it| declare(directive, it)));
        let results = parameters.iter().map(|(name, flags)| format!("{name} {flags}"));
        let mut text = self.route.template.to_owned();
        while let Some((before, rest)) = text.split_once("{sub ") {
            let (header, after) = rest.split_once('}').unwrap();
            let locals = if header == "start" { declared(".local") } else { String::new() };
            text = format!(
                "{before}.sub {header}; .param int base; .param pmc stock; {locals}{after}"
            );
        }
        if arguments.is_empty() {
            text = text.replace(", {send}", "");
        }
        let text = (include_str!("case.pir").to_owned() + &text)
            .replace(":outer(start)", ":outer('start#')")
            .replace(".sub start;", ".sub start :subid('start#');")
            .replace('#', &number.to_string())
            .replace("{make}", &make)
            .replace("{send}", &arguments.join(", "))
            .replace(
                "{set_args}",
                &String::from_iter(arguments.iter().map(|it| format!(".set_arg {it}; "))),
            )
            .replace("{params}", &declared(".param"))
            .replace("{results}", &Vec::from_iter(results).join(", "))
            .replace("{record}", &values.record())
            .replace("{churn}", "$P105 = get_root_global ['parrot'], 'churn'; $P105()");

        let loud_from = if rng.u8(..3) == 0 { 0 } else { quiet_rounds };
        let mapped_from = match self.mapping {
            Mapping::Never => -1,
            Mapping::AtOnce => 0,
            Mapping::OnceWarm => quiet_rounds as i64,
        };
        let (name, Case { style, count, mapping, .. }) = (self.route.name, self);
        (
            format!(
                "\n# {name}: {count} values, {style:?}, mapped {mapping:?}\n{}\n",
                text.replace("; ", "\n")
            ),
            format!(
                "run_case('case{number}', {count}, {quiet_rounds}, {loud_from}, {mapped_from})\n"
            ),
        )
    }
}

pub fn source(cases: &[Case], quiet_rounds: usize) -> String {
    let (subs, calls): (String, String) =
        cases.iter().enumerate().map(|(number, case)| case.code(number, quiet_rounds)).unzip();
    let world = include_str!("world.pir");
    format!(".include 'interpinfo.pasm'\n{world}\n.sub main :main\nset_up()\n{calls}.end\n{subs}")
}

/// The first case that did not print its values, in order, in each round.
pub fn first_fault(cases: &[Case], quiet_rounds: usize, printed: &str) -> Option<String> {
    let mut lines = printed.lines();
    for (number, case) in cases.iter().enumerate() {
        let mut expected = format!("case{number}");
        for at in 0..case.count {
            write!(expected, " {at}").unwrap();
        }
        for round in 0..quiet_rounds + 2 {
            let line = lines.next();
            if line != Some(&expected) {
                let (name, Case { style, count, mapping, .. }) = (case.route.name, case);
                return Some(format!(
                    "case{number} ({name}: {count} values, {style:?}, mapped {mapping:?}), \
                     round {round}, printed {line:?}"
                ));
            }
        }
    }
    None
}
