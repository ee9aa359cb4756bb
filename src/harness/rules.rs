//! Which tests may run at the same time: `--rules`, and `testrules.yml`.

use std::collections::BTreeSet;
use std::env;
use std::fs::File;
use std::iter::Peekable;
use std::path::PathBuf;
use std::str::Chars;

use super::files::read_bytes;
use super::{Context, Result};

const USUAL_FILES: [&str; 2] = ["testrules.yml", "t/testrules.yml"];
/// How deeply rules, and braces in a glob, may nest.
const MAX_DEPTH: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Order {
    Parallel,
    Sequential,
}

#[derive(Clone, Debug)]
pub(super) enum Rule {
    Glob(String),
    Group(Order, Vec<Rule>),
}

impl Rule {
    /// One `--rules`.
    pub fn from_option(text: &str) -> Result<Rule> {
        match text.split_once('=') {
            Some(("par", glob)) => Ok(Rule::Glob(glob.into())),
            Some(("seq", glob)) => {
                Ok(Rule::Group(Order::Sequential, vec![Rule::Glob(glob.into())]))
            }
            _ => Err("expected par=GLOB or seq=GLOB".into()),
        }
    }

    /// The rules that were given, or else those of a file. With neither, all tests are parallel.
    pub fn load(given: &[Rule]) -> Result<Rule> {
        if !given.is_empty() {
            return Ok(Rule::Group(Order::Parallel, given.into()));
        }
        let usual = || USUAL_FILES.map(PathBuf::from).into_iter().find(|path| path.is_file());
        let file = env::var_os("HARNESS_RULESFILE").map(PathBuf::from).or_else(usual);
        let text = match file.as_ref().filter(|path| path.exists()) {
            Some(path) => File::open(path).and_then(read_bytes).cannot("read", path)?,
            None => Vec::new(),
        };
        let rule = from_yaml(&String::from_utf8_lossy(&text)).map_err(|(line, fault)| {
            format!("{} line {line}: {fault}", file.unwrap_or_default().display())
        })?;
        Ok(rule.unwrap_or_else(|| Rule::Group(Order::Parallel, vec![Rule::Glob("**".into())])))
    }
}

/// A dash, a key or a glob, and where it starts.
struct Token<'a> {
    line: usize,
    column: usize,
    text: &'a str,
}

/// A line's number, and what is wrong with it.
type Fault = (usize, &'static str);

/// Reads the block style that prove takes. A YAML library would not do, as `par: **` is not YAML.
fn from_yaml(text: &str) -> std::result::Result<Option<Rule>, Fault> {
    let mut tokens = Vec::new();
    for (whole, line) in text.lines().flat_map(|line| line.split('\r')).zip(1..) {
        let mut rest = whole.trim_start();
        while !(rest.is_empty()
            || rest.starts_with(['#', '%'])
            || ["---", "..."].contains(&word(rest)))
        {
            let is_marker = word(rest) == "-" || word(rest).ends_with(':');
            let text = if is_marker { word(rest) } else { rest };
            tokens.push(Token { line, column: whole.len() - rest.len(), text });
            rest = rest[text.len()..].trim_start();
        }
    }
    let mut tokens = tokens.into_iter().peekable();
    let rule = tokens.next().map(|first| rule_at(first, &mut tokens, 0)).transpose()?;
    match tokens.next() {
        Some(extra) => Err((extra.line, "a rule has just one key, 'par' or 'seq'")),
        None => Ok(rule),
    }
}

fn word(text: &str) -> &str {
    text.split_whitespace().next().unwrap_or_default()
}

fn rule_at<'a>(
    first: Token<'a>,
    tokens: &mut Peekable<impl Iterator<Item = Token<'a>>>,
    depth: usize,
) -> std::result::Result<Rule, Fault> {
    let order = match first.text {
        _ if depth > MAX_DEPTH => return Err((first.line, "the rules nest too deeply")),
        "par:" => Order::Parallel,
        "seq:" => Order::Sequential,
        text if text == "-" || text.ends_with(':') || depth == 0 => {
            return Err((first.line, "expected 'par:' or 'seq:'"));
        }
        text if text.starts_with('[') => {
            return Err((first.line, "write a list with one '- ' item on each line"));
        }
        text => return Ok(Rule::Glob(scalar(text))),
    };
    let mut members = Vec::new();
    while let Some(dash) = tokens.next_if(|next| next.text == "-" && next.column >= first.column) {
        let item = tokens.next_if(|next| next.column > dash.column);
        members.push(rule_at(item.ok_or((dash.line, "the item is empty"))?, tokens, depth + 1)?);
    }
    if members.is_empty()
        && let Some(only) = tokens.next_if(|next| next.column > first.column)
    {
        members.push(rule_at(only, tokens, depth + 1)?);
    }
    Ok(Rule::Group(order, members))
}

/// Without its quotes, or the comment after it.
fn scalar(text: &str) -> String {
    let within = |quote| Some(text.strip_prefix(quote)?.split_once(quote)?.0);
    let plain = || text.split(" #").next().unwrap_or_default().trim_end();
    match within('"') {
        Some(escaped) => escaped.replace(r"\\", r"\"),
        None => within('\'').unwrap_or_else(plain).into(),
    }
}

/// prove's globs have `**`, `*`, `?`, `{a,b}` and `\`. Only `**` matches a slash.
pub(super) fn matches(glob: &str, name: &str) -> bool {
    let name: Vec<char> = name.chars().collect();
    glob == "**" || ends(&mut glob.chars().peekable(), &name, [0].into(), 0).contains(&name.len())
}

/// The places in `name` to which the glob, or within braces one alternative, leads from `places`.
fn ends(
    glob: &mut Peekable<Chars>,
    name: &[char],
    mut places: BTreeSet<usize>,
    depth: usize,
) -> BTreeSet<usize> {
    while let Some(symbol) = glob.next_if(|next| depth == 0 || !matches!(next, ',' | '}')) {
        let step = |fits: &dyn Fn(char) -> bool| {
            let fitting = places.iter().filter(|&&at| name.get(at).is_some_and(|&c| fits(c)));
            fitting.map(|at| at + 1).collect()
        };
        places = match symbol {
            '*' => {
                let crosses_folders = glob.next_if_eq(&'*').is_some();
                let run = |at: usize| {
                    name[at..].iter().take_while(|&&c| crosses_folders || c != '/').count()
                };
                places.iter().flat_map(|&at| at..=at + run(at)).collect()
            }
            '?' => step(&|c| c != '/'),
            '{' if depth < MAX_DEPTH => {
                let mut reached = ends(glob, name, places.clone(), depth + 1);
                while glob.next() == Some(',') {
                    reached.extend(ends(glob, name, places.clone(), depth + 1));
                }
                reached
            }
            '\\' => {
                let escaped = glob.next();
                step(&|c| Some(c) == escaped)
            }
            _ => step(&|c| c == symbol),
        };
    }
    places
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_match_whole_names() {
        let fitting = [
            ("t/*.t", "t/a.t"),
            ("**.t", "t/x/a.t"),
            ("t/?.t", "t/é.t"),
            ("{a,b{c,}}d", "bd"),
            (r"a\*,", "a*,"),
        ];
        assert_eq!(fitting.map(|(glob, name)| matches(glob, name)), [true; 5]);
        let others =
            [("t/*.t", "t/x/a.t"), ("t?a", "t/a"), ("a", "ab"), ("{a,b}", "ab"), (r"a\*", "ab")];
        assert_eq!(others.map(|(glob, name)| matches(glob, name)), [false; 5]);
    }

    #[test]
    fn a_file_nests_by_indentation() {
        let text =
            "--- # ours\r\nseq:\n- par: **  # all\n-\n  seq:\n    - 'a b'\n    - \"c\"\n- d\n";
        assert_eq!(
            format!("{:?}", from_yaml(text).unwrap().unwrap()),
            r#"Group(Sequential, [Group(Parallel, [Glob("**")]), Group(Sequential, [Glob("a b"), Glob("c")]), Glob("d")])"#
        );
        let faults = ["par: a\nseq: b", "\nfirst: a", "par: [a]", "par:\n- \n- a"];
        assert_eq!(faults.map(|text| from_yaml(text).unwrap_err().0), [2, 2, 1, 2]);
    }
}
