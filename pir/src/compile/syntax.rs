//! One line as a [`Statement`]. The grammar has checked the order of the tokens that are read here.

use super::error::{Fault, fault};
use super::line_cache::LineCache;
use super::reader::{string_end, word};
use crate::Kind;
use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};

#[derive(pest_derive::Parser)]
#[grammar = "compile/pir.pest"]
struct Grammar;

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub rule: Rule,
    pub text: &'a str,
}

#[derive(Debug)]
pub enum Term<'a> {
    Value(Token<'a>),
    /// A key that stands alone.
    Key(Vec<Token<'a>>),
    /// A key that indexes the term before it.
    Index(Vec<Token<'a>>),
}

impl<'a> Term<'a> {
    pub fn token(&self) -> Option<&Token<'a>> {
        match self {
            Term::Value(token) => Some(token),
            Term::Key(_) | Term::Index(_) => None,
        }
    }
}

/// `:name` or `:name(values)`.
#[derive(Debug)]
pub struct Flag<'a> {
    pub name: &'a str,
    pub values: Vec<Term<'a>>,
}

/// A value with its flags: an argument, a result or a declared variable.
#[derive(Debug)]
pub struct Item<'a> {
    pub value: Token<'a>,
    pub flags: Vec<Flag<'a>>,
}

#[derive(Debug)]
pub struct Call<'a> {
    pub invocant: Option<Token<'a>>,
    pub callee: Token<'a>,
    pub arguments: Vec<Item<'a>>,
    /// `None` for a tail call.
    pub results: Option<Vec<Item<'a>>>,
}

/// A `directive` is the word after the dot.
#[derive(Debug)]
pub enum Statement<'a> {
    Empty,
    /// An op, or sugar that can mean only one op.
    Op {
        name: &'a str,
        operands: Vec<Term<'a>>,
    },
    /// `target = head terms`, where `head` may be a value or an op. The target is the first term.
    Assign {
        head: Token<'a>,
        terms: Vec<Term<'a>>,
    },
    Call(Box<Call<'a>>),
    /// `.sub` or `.pcc_sub`.
    Sub {
        directive: &'a str,
        name: Token<'a>,
        flags: Vec<Flag<'a>>,
    },
    /// `.local` or `.param`.
    Declare {
        is_parameter: bool,
        kind: Kind,
        variables: Vec<Item<'a>>,
    },
    Constant {
        is_global: bool,
        class: Token<'a>,
        name: Token<'a>,
        value: Token<'a>,
    },
    Lex {
        name: Token<'a>,
        variable: Token<'a>,
    },
    Annotate {
        key: Token<'a>,
        value: Token<'a>,
    },
    Namespace(Vec<Token<'a>>),
    /// `.HLL`, `.loadlib` or `.file`.
    Setting {
        directive: &'a str,
        value: Token<'a>,
    },
    Line {
        number: Token<'a>,
        file: Option<Token<'a>>,
    },
    /// `.return`, `.yield` or `.get_results`.
    Transfer {
        directive: &'a str,
        items: Vec<Item<'a>>,
    },
    /// A line of a long-form call, return or yield.
    LongForm {
        directive: &'a str,
        items: Vec<Item<'a>>,
    },
    End,
}

#[derive(Debug)]
pub struct ParsedLine<'a> {
    pub labels: Vec<&'a str>,
    pub statement: Statement<'a>,
}

pub fn kind_named(name: &str) -> Option<Kind> {
    Kind::ALL.into_iter().find(|kind| kind.keyword() == name)
}

/// Parses lines, and keeps its buffer between them.
#[derive(Default)]
pub struct LineParser<'a> {
    /// Ends with `EOI`, which is never taken.
    tokens: Vec<Token<'a>>,
    next: usize,
}

impl<'a> LineParser<'a> {
    pub fn parse(
        &mut self,
        line: &'a str,
        cache: &mut LineCache,
    ) -> Result<ParsedLine<'a>, Fault<'a>> {
        let (mut labels, mut line) = (Vec::new(), line.trim_ascii_start());
        while let Some(label) = leading_label(line) {
            labels.push(label);
            line = line[label.len() + 1..].trim_ascii_start();
        }
        if line.is_empty() {
            return Ok(ParsedLine { labels, statement: Statement::Empty });
        }
        self.next = 0;
        self.tokens.clear();
        if !cache.recall(line, &mut self.tokens) {
            let pairs = Grammar::parse(Rule::line, line).map_err(|error| explain(line, &error))?;
            self.tokens
                .extend(pairs.map(|pair| Token { rule: pair.as_rule(), text: pair.as_str() }));
            cache.learn(line, &self.tokens);
        }
        Ok(ParsedLine { labels, statement: self.statement()? })
    }

    fn peek(&self) -> Rule {
        self.tokens[self.next].rule
    }

    fn take(&mut self) -> Token<'a> {
        let token = self.tokens[self.next];
        self.next += usize::from(token.rule != Rule::EOI);
        token
    }

    fn eat(&mut self, rule: Rule) -> Option<Token<'a>> {
        if self.peek() == rule { Some(self.take()) } else { None }
    }

    /// Skips a token that only separates, and takes the one after it.
    fn take_second(&mut self) -> Token<'a> {
        self.take();
        self.take()
    }

    fn at_value(&self) -> bool {
        matches!(self.peek(), Rule::register | Rule::name | Rule::string | Rule::int | Rule::num)
    }

    fn statement(&mut self) -> Result<Statement<'a>, Fault<'a>> {
        if self.at_value() {
            return self.instruction();
        }
        let Token { rule, text: directive } = self.take();
        Ok(match rule {
            Rule::goto => op("branch", [self.take()]),
            Rule::condition => self.conditional(directive == "if")?,
            Rule::open => {
                let results = self.items();
                self.eat(Rule::close);
                let head = self.take_second();
                self.call(head, Some(results))
            }
            Rule::tailcall => {
                let head = self.take();
                self.call(head, None)
            }
            Rule::annotate => Statement::Annotate { key: self.take(), value: self.take() },
            Rule::declare => Statement::Declare {
                is_parameter: directive == "param",
                kind: kind_named(self.take().text).unwrap_or(Kind::Pmc),
                variables: self.items(),
            },
            Rule::transfer => {
                self.take();
                Statement::Transfer { directive, items: self.items() }
            }
            Rule::marker if directive == "end" => Statement::End,
            Rule::marker | Rule::call_part | Rule::call_target => {
                Statement::LongForm { directive, items: self.items() }
            }
            Rule::sub => Statement::Sub { directive, name: self.take(), flags: self.flags() },
            Rule::pcc_sub => Statement::Sub { directive, flags: self.flags(), name: self.take() },
            Rule::constant => Statement::Constant {
                is_global: directive == "globalconst",
                class: self.take(),
                name: self.take(),
                value: self.take_second(),
            },
            Rule::lex => Statement::Lex { name: self.take(), variable: self.take() },
            Rule::namespace => Statement::Namespace(self.key()),
            Rule::setting => Statement::Setting { directive, value: self.take() },
            Rule::line_number => {
                Statement::Line { number: self.take(), file: self.eat(Rule::string) }
            }
            _ => Statement::Empty,
        })
    }

    fn instruction(&mut self) -> Result<Statement<'a>, Fault<'a>> {
        let first = self.take();
        Ok(match self.peek() {
            Rule::equals => {
                self.take();
                self.assignment(first)
            }
            Rule::open | Rule::dot => self.call(first, Some(Vec::new())),
            Rule::update => {
                let operator = self.take().text;
                op(binary_op(&operator[..operator.len() - 1]), [first, self.take()])
            }
            _ => {
                let mut operands = self.terms(Vec::new());
                if let (Some(_), Some(Term::Key(key))) =
                    (self.eat(Rule::equals), operands.first_mut())
                {
                    let (key, value) = (std::mem::take(key), self.take());
                    let operands = vec![Term::Value(first), Term::Index(key), Term::Value(value)];
                    Statement::Op { name: "set", operands }
                } else if first.rule == Rule::name {
                    Statement::Op { name: first.text, operands }
                } else {
                    let message =
                        format!("syntax error, unexpected '{}', expecting an op", first.text);
                    return fault(first.text, message);
                }
            }
        })
    }

    fn assignment(&mut self, target: Token<'a>) -> Statement<'a> {
        let head = self.take();
        match (head.rule, head.text, self.peek()) {
            (Rule::unary, "!", _) => op("not", [target, self.take()]),
            (Rule::unary, "-", _) => op("neg", [target, self.take()]),
            (Rule::unary, ..) => op("bnot", [target, self.take()]),
            (.., Rule::binary) => op(binary_op(self.take().text), [target, head, self.take()]),
            (.., Rule::open | Rule::dot) => {
                self.call(head, Some(vec![Item { value: target, flags: Vec::new() }]))
            }
            _ => {
                let mut terms = Vec::with_capacity(3);
                terms.push(Term::Value(target));
                Statement::Assign { head, terms: self.terms(terms) }
            }
        }
    }

    fn conditional(&mut self, when: bool) -> Result<Statement<'a>, Fault<'a>> {
        let null = self.eat(Rule::null);
        let left = self.take();
        let comparison = self.eat(Rule::comparison).map(|relation| (relation.text, self.take()));
        self.eat(Rule::goto);
        let label = self.take();
        let pick = |if_op, unless_op| if when { if_op } else { unless_op };
        Ok(match (null, comparison) {
            (None, None) => op(pick("if", "unless"), [left, label]),
            (Some(_), None) => op(pick("if_null", "unless_null"), [left, label]),
            (Some(_), Some((relation, _))) => {
                return fault(relation, format!("syntax error, unexpected '{relation}'"));
            }
            (None, Some((relation, right))) => {
                let name = match relation {
                    "==" => pick("eq", "ne"),
                    "!=" => pick("ne", "eq"),
                    "<" => pick("lt", "ge"),
                    "<=" => pick("le", "gt"),
                    ">" => pick("gt", "le"),
                    _ => pick("ge", "lt"),
                };
                op(name, [left, right, label])
            }
        })
    }

    fn call(&mut self, head: Token<'a>, results: Option<Vec<Item<'a>>>) -> Statement<'a> {
        let (invocant, callee) = match self.eat(Rule::dot) {
            Some(_) => (Some(head), self.take()),
            None => (None, head),
        };
        self.take();
        Statement::Call(Box::new(Call { invocant, callee, arguments: self.items(), results }))
    }

    fn terms(&mut self, mut terms: Vec<Term<'a>>) -> Vec<Term<'a>> {
        loop {
            terms.push(match self.peek() {
                Rule::open_key => Term::Key(self.key()),
                Rule::index => Term::Index(self.key()),
                _ if self.at_value() => Term::Value(self.take()),
                _ => return terms,
            });
        }
    }

    fn key(&mut self) -> Vec<Token<'a>> {
        self.take();
        let mut parts = Vec::new();
        while self.at_value() {
            parts.push(self.take());
        }
        self.take();
        parts
    }

    fn items(&mut self) -> Vec<Item<'a>> {
        let mut items = Vec::new();
        while self.at_value() {
            let value = self.take();
            items.push(if self.eat(Rule::arrow).is_some() {
                let mut item = Item { value: self.take(), flags: self.flags() };
                item.flags.push(Flag { name: ":named", values: vec![Term::Value(value)] });
                item
            } else {
                Item { value, flags: self.flags() }
            });
        }
        items
    }

    fn flags(&mut self) -> Vec<Flag<'a>> {
        let mut flags = Vec::new();
        while let Some(flag) = self.eat(Rule::flag) {
            let mut values = Vec::new();
            if self.eat(Rule::open).is_some() {
                values = self.terms(values);
                self.take();
            }
            flags.push(Flag { name: flag.text, values });
        }
        flags
    }
}

/// A word and a colon are a label, unless they are the encoding of a string.
fn leading_label(line: &str) -> Option<&str> {
    let (name, rest) = line.split_at(word(line).len());
    let is_name = name.starts_with(|c: char| !c.is_ascii_digit());
    (is_name && rest.starts_with(':') && !rest.starts_with(":\"")).then_some(name)
}

fn op<'a, const N: usize>(name: &'a str, operands: [Token<'a>; N]) -> Statement<'a> {
    Statement::Op { name, operands: operands.map(Term::Value).into() }
}

fn binary_op(operator: &str) -> &'static str {
    match operator {
        "+" => "add",
        "-" => "sub",
        "*" => "mul",
        "/" => "div",
        "//" => "fdiv",
        "%" => "mod",
        "**" => "pow",
        "." => "concat",
        "<<" => "shl",
        ">>" => "shr",
        ">>>" => "lsr",
        "&&" => "and",
        "||" => "or",
        "~~" => "xor",
        "&" => "band",
        "|" => "bor",
        "~" => "bxor",
        "==" => "iseq",
        "!=" => "isne",
        "<" => "islt",
        "<=" => "isle",
        ">" => "isgt",
        _ => "isge",
    }
}

/// Says what is wrong with a line, with the names for tokens that Parrot's messages use.
fn explain<'a>(line: &'a str, error: &pest::error::Error<Rule>) -> Fault<'a> {
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    let rest = line[at..].trim_ascii_start();
    let expected = match &error.variant {
        ErrorVariant::ParsingError { positives, .. } => &positives[..],
        ErrorVariant::CustomError { .. } => &[],
    };
    let Some(first) = rest.chars().next() else {
        return unexpected(rest, "'\\n'".into(), expected);
    };
    let name = word(rest);
    let (at, message) = match first {
        _ if expected.contains(&Rule::annotate) => {
            (name, format!("syntax error, unknown macro or directive '.{name}'"))
        }
        '$' if !is_register(&rest[..=word(&rest[1..]).len()]) => {
            let name = &rest[..=word(&rest[1..]).len()];
            (name, format!("'{name}' is not a valid register name (syntax error)"))
        }
        '"' | '\'' => {
            let string = &rest[..string_end(rest.as_bytes(), 0)];
            if Grammar::parse(Rule::string, string).is_ok() {
                return unexpected(string, "STRINGC".into(), expected);
            }
            (string, "syntax error, the string is not closed on its line".into())
        }
        '$' => return unexpected(&rest[..=word(&rest[1..]).len()], "register".into(), expected),
        '0'..='9' => return unexpected(name, "number".into(), expected),
        '.' => return unexpected(&rest[..=word(&rest[1..]).len()], "DOT".into(), expected),
        '<' if rest.starts_with("<<") => {
            return unexpected(&rest[..2], "SHIFT_LEFT".into(), expected);
        }
        _ if !name.is_empty() => return unexpected(name, "IDENTIFIER".into(), expected),
        _ => return unexpected(&rest[..first.len_utf8()], format!("{first:?}"), expected),
    };
    Fault { message, at }
}

fn is_register(text: &str) -> bool {
    Grammar::parse(Rule::register, text).is_ok()
}

fn unexpected<'a>(at: &'a str, found: String, expected: &[Rule]) -> Fault<'a> {
    let describe = |rule: &Rule| match rule {
        Rule::int | Rule::num => Some("a value"),
        Rule::name if !expected.contains(&Rule::int) => Some("a name"),
        Rule::string if !expected.contains(&Rule::int) => Some("a string"),
        Rule::kind => Some("int, num, string or pmc"),
        Rule::goto => Some("goto"),
        Rule::equals => Some("'='"),
        Rule::open => Some("'('"),
        Rule::close => Some("')'"),
        Rule::open_key if !expected.contains(&Rule::int) => Some("'['"),
        Rule::close_key => Some("']'"),
        Rule::EOI => Some("the end of the line"),
        _ => None,
    };
    let mut wanted: Vec<_> = expected.iter().filter_map(describe).collect();
    wanted.sort_unstable();
    wanted.dedup();
    let mut message = format!("syntax error, unexpected {found}");
    if !wanted.is_empty() {
        message += &format!(", expecting {}", wanted.join(" or "));
    }
    Fault { message, at }
}
