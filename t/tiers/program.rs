//! Random PIR programs that end, and print all that they compute.
//!
//! Loops count down, and a sub calls only those that were made before it, as far as its share of
//! the running time allows.

use crate::statements::*;
use fastrand::Rng;

const KINDS: [(char, &str); 4] = [('i', "int"), ('n', "num"), ('s', "string"), ('p', "pmc")];
/// Roughly how many statements one call of a sub may run.
const BUDGET: usize = 150;
const ROUNDS: usize = 12;

#[derive(Clone, Copy, PartialEq)]
enum Passing {
    Plain,
    Optional,
    Named,
    Slurpy,
    OtherNamed,
    Signature,
}

#[derive(Clone, Default)]
struct Signature {
    parameters: Vec<(char, Passing)>,
    results: Vec<char>,
}

#[derive(Clone)]
struct Callee {
    /// A template that calls it, up to the arguments.
    call: String,
    signature: Signature,
    cost: usize,
}

/// The sub being written.
#[derive(Default)]
struct Scope {
    /// How many variables it has of each kind.
    width: usize,
    /// Whether it keeps to what compiled code can do with no frame.
    is_light: bool,
    /// Whether it sees the lexicals `a` and `b`.
    has_lexicals: bool,
    results: Option<Vec<char>>,
    /// How often the statement being written runs in one call.
    repeats: usize,
    cost: usize,
}

struct Generator {
    rng: Rng,
    text: String,
    serial: usize,
    callees: Vec<Callee>,
    has_objects: bool,
    scope: Scope,
}

pub fn generate(seed: u64) -> String {
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        text: include_str!("world.pir").to_owned(),
        serial: 100_000,
        callees: Vec::new(),
        has_objects: false,
        scope: Scope::default(),
    };
    generator.program();
    generator.text
}

fn plain(parameters: &str, results: &str) -> Signature {
    Signature {
        parameters: parameters.chars().map(|kind| (kind, Passing::Plain)).collect(),
        results: results.chars().collect(),
    }
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(items).join(", ")
}

impl Generator {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.rng.usize(..odds) == 0
    }

    fn kind(&mut self) -> char {
        self.pick(&['i', 'i', 'p', 'p', 'p', 'n', 's'])
    }

    /// Usually the same kind, so that some values need converting.
    fn kind_like(&mut self, kind: char) -> char {
        if self.one_in(5) { self.kind() } else { kind }
    }

    fn fill(&mut self, hole: &str) -> String {
        match hole {
            "i" | "n" | "s" | "p" => format!("{hole}{}", self.rng.usize(..self.scope.width)),
            "I" | "N" | "S" if self.rng.bool() => self.fill(&hole.to_lowercase()),
            "I" => self.pick(INTS).into(),
            "N" => self.pick(NUMS).into(),
            "S" => self.pick(STRINGS).into(),
            "P" => self.fill("p"),
            "v" | "V" => {
                let kind = self.kind();
                self.fill(&if hole == "v" { kind } else { kind.to_ascii_uppercase() }.to_string())
            }
            "k" => self.rng.usize(1..9).to_string(),
            choices => self.pick(&Vec::from_iter(choices.split('|'))).into(),
        }
    }

    fn number(&mut self) -> usize {
        self.serial += 1;
        self.serial
    }

    fn emit(&mut self, template: &str) {
        let number = self.number().to_string();
        let mut pieces = template.split(['{', '}']);
        let mut text = String::new();
        while let Some(literal) = pieces.next() {
            text += literal;
            text.extend(pieces.next().map(|hole| self.fill(hole)));
        }
        self.text += &(text.replace('#', &number).replace("; ", "\n") + "\n");
        self.scope.cost += self.scope.repeats;
    }

    fn emit_one_of(&mut self, before: &str, templates: &[&str]) {
        let template = self.pick(templates);
        self.emit(&format!("{before}{template}"));
    }

    fn signature(&mut self) -> Signature {
        let mut parameters = Vec::new();
        for _ in 0..self.rng.usize(..4) {
            parameters.push((self.kind(), Passing::Plain));
        }
        match self.pick(&[
            Passing::Optional,
            Passing::Named,
            Passing::Slurpy,
            Passing::OtherNamed,
            Passing::Signature,
        ]) {
            _ if self.rng.bool() => {}
            passing @ (Passing::Optional | Passing::Named) => {
                parameters.push((self.kind(), passing))
            }
            Passing::Signature => parameters = vec![('p', Passing::Signature)],
            passing => parameters.push(('p', passing)),
        }
        let results = (0..self.pick(&[0, 1, 1, 1, 2])).map(|_| self.kind()).collect();
        Signature { parameters, results }
    }

    fn program(&mut self) {
        self.sub("spare_sub", &plain("p", "p"));
        let cost = self.sub("f0", &plain("p", "p"));
        self.sub("spare_method :method", &plain("i", "p"));
        let compared = self.pick(&["pp", "ii", "pi"]);
        self.sub("order", &plain(compared, "i"));
        self.emit(".namespace ['A']");
        self.sub("add_int :vtable", &plain("ip", "p"));
        self.sub("set_integer_keyed_int :vtable", &plain("ii", ""));
        self.sub("push_pmc :vtable", &plain("p", ""));
        self.sub("get_bool :vtable", &plain("", "i"));
        self.sub("get_integer :vtable", &plain("", "i"));
        self.sub("get_string :vtable", &plain("", "s"));
        self.sub("elements :vtable", &plain("", "i"));
        self.sub("get_pmc_keyed_int :vtable", &plain("i", "p"));
        self.sub("m0 :method", &plain("i", "p"));
        self.emit(".namespace []");
        self.has_objects = true;
        self.offer("f0", plain("p", "p"), cost);
        self.offer("by_name", plain("p", "p"), cost);
        self.offer("$P#.'m0'", plain("i", "p"), cost);
        for index in 1..self.rng.usize(3..7) {
            match self.rng.usize(..9) {
                0 | 1 => self.methods(index),
                2 => self.multi(index),
                3 => self.closure(index),
                4 => self.coroutine(index),
                5 => self.recursion(index),
                _ => {
                    let signature = self.signature();
                    let cost = self.sub(&format!("f{index}"), &signature);
                    self.offer(&format!("f{index}"), signature, cost);
                }
            }
        }
        self.main();
    }

    fn offer(&mut self, call: &str, signature: Signature, cost: usize) {
        self.callees.push(Callee { call: call.to_owned(), signature, cost });
    }

    fn methods(&mut self, index: usize) {
        let (signature, mut cost) = (self.signature(), 0);
        for class in ["A", self.pick(&["B", "C", "D"])] {
            self.emit(&format!(".namespace ['{class}']"));
            cost = cost.max(self.sub(&format!("m{index} :method"), &signature));
        }
        self.emit(".namespace []");
        self.offer(&format!("$P#.'m{index}'"), signature, cost);
    }

    fn multi(&mut self, index: usize) {
        let costs = ["Integer", "Float", "_"]
            .map(|class| self.sub(&format!("g{index} :multi({class})"), &plain("p", "p")));
        self.offer(&format!("g{index}"), plain("p", "p"), costs.into_iter().sum());
    }

    fn closure(&mut self, index: usize) {
        let signature = self.signature();
        let earlier = std::mem::take(&mut self.text);
        self.start_sub(&format!("inner{index} :outer(outer{index})"), &signature);
        self.scope.has_lexicals = true;
        let cost = self.finish_sub();
        self.offer(&format!("$P2# = get_hll_global 'closure{index}'; $P2#"), signature, cost);
        let (call, inner) =
            (self.callees.last().cloned(), std::mem::replace(&mut self.text, earlier));

        self.start_sub(&format!("outer{index}"), &Signature::default());
        self.emit(&format!(
            ".lex 'a', p0; .lex 'b', i0; .const 'Sub' c# = 'inner{index}'; $P# = newclosure c#; \
             set_hll_global 'closure{index}', $P#"
        ));
        self.scope.has_lexicals = true;
        self.counted_loop(|this| call.iter().for_each(|callee| this.call(callee)));
        let cost = self.finish_sub();
        self.text += &inner;
        self.offer(&format!("outer{index}"), Signature::default(), cost);
        self.emit(&format!(".sub start{index} :init; $P# = get_hll_global 'starters'; \
             unless null $P# goto L#; $P# = new 'ResizablePMCArray'; set_hll_global 'starters', $P#; \
             L#:; .const 'Sub' c# = 'outer{index}'; push $P#, c#; .end"));
    }

    fn coroutine(&mut self, index: usize) {
        self.start_sub(&format!("co{index}"), &Signature::default());
        self.scope.results = None;
        self.emit("again:; push_eh failed");
        self.block(1);
        self.emit(
            "failed:; pop_eh; .yield ({V}); {add|sub} {i}, {I}; .yield ({p}); goto again; .end",
        );
        self.offer(&format!("co{index}"), plain("", "p"), self.scope.cost);
    }

    fn recursion(&mut self, index: usize) {
        let kind = self.kind();
        self.start_sub(&format!("r{index}"), &plain(&format!("i{kind}"), &kind.to_string()));
        self.emit(&format!(
            "$I# = x0 % 6; unless $I# goto L#; dec $I#; {{{kind}}} = r{index}($I#, {{{kind}}}); L#:"
        ));
        let cost = self.finish_sub();
        self.offer(&format!("r{index}"), plain(&format!("i{kind}"), &kind.to_string()), 4 * cost);
    }

    fn main(&mut self) {
        self.start_sub("main :main", &Signature::default());
        (self.scope.is_light, self.scope.results) = (false, None);
        self.emit(
            ".local int round; set_up(); .const 'Sub' c# = 'f0'; set_hll_global 'by_name', c#; \
             $P# = get_hll_global 'starters'; if null $P# goto next; \
             L#:; $P1# = shift $P#; push_eh M#; $P1#(); M#:; pop_eh; if $P# goto L#; next:",
        );
        self.emit("$P# = get_hll_global 'round'; $P# = round");
        for _ in 0..self.rng.usize(..4) {
            let event = self.pick(EVENTS);
            self.emit(&format!(
                "if round != {{4|5|6|7|8|9}} goto M#; push_eh N#; {event}; N#:; pop_eh; M#:"
            ));
        }
        for _ in 0..4 {
            self.scope.cost = 0;
            self.guarded(|this| {
                let callee = this.pick(&this.callees.clone());
                this.emit("{i} += round");
                this.counted_loop(|this| {
                    this.call(&callee);
                    this.block(1);
                });
            });
        }
        for index in 0..self.scope.width {
            self.emit(&format!(
                "print i{index}; print ' '; print n{index}; print ' '; print s{index}; \
                 push_eh L#; show(p{index}); L#:; pop_eh"
            ));
        }
        self.guarded(|this| this.emit("show_world()"));
        self.emit(&format!("inc round; if round < {ROUNDS} goto next; say 'done'; .end"));
    }

    /// Returns its cost.
    fn sub(&mut self, header: &str, signature: &Signature) -> usize {
        self.start_sub(header, signature);
        self.finish_sub()
    }

    fn start_sub(&mut self, header: &str, signature: &Signature) {
        self.scope = Scope {
            width: self.rng.usize(1..4),
            is_light: !self.one_in(4),
            results: Some(signature.results.clone()),
            repeats: 1,
            ..Scope::default()
        };
        self.emit(&format!(".sub {header}"));
        let mut copies = Vec::new();
        for (index, &(kind, passing)) in signature.parameters.iter().enumerate() {
            let name = KINDS.iter().find(|known| known.0 == kind).unwrap().1;
            let (flags, copy) = match passing {
                Passing::Plain => ("", format!("{{{kind}}} = x{index}")),
                Passing::Named => (":named('x')", format!("{{{kind}}} = x{index}")),
                Passing::Optional => (
                    ":optional; .param int given :opt_flag",
                    format!("unless given goto L#; {{{kind}}} = x{index}; L#:"),
                ),
                Passing::OtherNamed => (":slurpy :named", format!("{{p}} = x{index}['x']")),
                Passing::Signature => (":call_sig", format!("{{i}} = elements x{index}")),
                Passing::Slurpy => (
                    ":slurpy",
                    format!(
                        "{{i}} = elements x{index}; unless x{index} goto L#; {{p}} = x{index}[0]; L#:"
                    ),
                ),
            };
            self.emit(&format!(".param {name} x{index} {flags}"));
            copies.push(copy);
        }
        for index in 0..self.scope.width {
            for (kind, name) in KINDS {
                self.emit(&format!(".local {name} {kind}{index}"));
            }
            self.emit(&format!("s{index} = {{'a'|'7'}}; p{index} = box {{1|2|3|0.5}}"));
        }
        copies.iter().for_each(|copy| self.emit(copy));
        self.scope.cost = 2;
    }

    fn finish_sub(&mut self) -> usize {
        let depth = self.rng.usize(..3);
        self.block(depth);
        if self.rng.bool() {
            self.emit("$P# = get_hll_global 'log'; push $P#, {v}");
        }
        self.leave();
        self.emit(".end");
        self.scope.cost
    }

    fn leave(&mut self) {
        let Some(results) = self.scope.results.clone() else { return };
        let is_odd = self.one_in(6);
        let values = results.iter().map(|&kind| format!("{{{}}}", if is_odd { 'v' } else { kind }));
        self.emit(&format!(".return ({})", list(values)));
    }

    fn block(&mut self, depth: usize) {
        for _ in 0..self.rng.usize(1..5) {
            if depth > 0 && self.rng.bool() { self.compound(depth - 1) } else { self.simple() }
        }
    }

    fn can_afford(&self, cost: usize) -> bool {
        self.scope.cost + self.scope.repeats * cost <= BUDGET
    }

    /// A template that puts one of the first `count` elements of a global array in `$P#`.
    fn element_of(&mut self, global: &str, count: usize) -> String {
        let index = match self.one_in(3) {
            true => format!("{{i}} % {count}"),
            false => self.rng.usize(..count).to_string(),
        };
        format!("$P# = get_hll_global '{global}'; $I3# = {index}; $P# = $P#[$I3#]; ")
    }

    fn object(&mut self) -> String {
        if self.one_in(3) {
            "$P# = new '{A|B|C|D}'; ".into()
        } else {
            self.element_of("objects", 4)
        }
    }

    fn simple(&mut self) {
        let (before, templates) = match self.rng.usize(..40) {
            0..4 if self.scope.has_lexicals => {
                let uses = [
                    "{p} = find_lex 'a'",
                    "{i} = find_lex 'b'",
                    "store_lex 'a', {p}",
                    "store_lex 'b', {i}",
                ];
                return self.emit_one_of("", &uses);
            }
            4..12 if !self.callees.is_empty() => {
                let callee = self.pick(&self.callees.clone());
                return if self.can_afford(callee.cost) {
                    self.call(&callee)
                };
            }
            12..15 => (self.element_of("arrays", 7), ON_ARRAY),
            15..17 => (self.element_of("arrays", 6), ON_LIST),
            17 => ("$P# = get_hll_global 'table'; ".into(), ON_TABLE),
            18..22 if self.has_objects => (self.object(), ON_OBJECT),
            22 if self.one_in(3) => (String::new(), MAY_THROW),
            23..31 => (String::new(), NATIVE),
            _ => (String::new(), BOXED),
        };
        self.emit_one_of(&before, templates);
    }

    fn call(&mut self, callee: &Callee) {
        let mut before = if callee.call.contains("$P#.") { self.object() } else { String::new() };
        let mut arguments = Vec::new();
        for &(kind, passing) in &callee.signature.parameters {
            let value = format!("{{{}}}", self.kind_like(kind).to_ascii_uppercase());
            match passing {
                Passing::Optional if self.rng.bool() => {}
                Passing::Named | Passing::OtherNamed => arguments.push(format!("'x' => {value}")),
                Passing::Slurpy => arguments.extend((0..self.rng.usize(..3)).map(|_| "{V}".into())),
                _ => arguments.push(value),
            }
        }
        if let Some(last) = arguments.last_mut().filter(|last| !last.contains("=>"))
            && self.one_in(6)
        {
            before += &format!("$P4# = new 'ResizablePMCArray'; push $P4#, {last}; ");
            *last = "$P4# :flat".into();
        }
        let (setup, name) = callee.call.rsplit_once("; ").unwrap_or(("noop", &callee.call));
        let is_tail = self
            .scope
            .results
            .as_ref()
            .is_some_and(|own| own.len() == callee.signature.results.len());
        let receiver = match &*callee.signature.results {
            _ if is_tail && self.one_in(4) => ".tailcall ".to_owned(),
            kinds if kinds.is_empty() || self.one_in(8) => String::new(),
            kinds => {
                let results = kinds.iter().map(|&kind| format!("{{{}}}", self.kind_like(kind)));
                format!("({}) = ", list(results))
            }
        };
        self.emit(&format!("{before}{setup}; {receiver}{name}({})", list(arguments)));
        self.scope.cost += self.scope.repeats * callee.cost;
    }

    fn branch_to(&mut self, label: &str) {
        let condition = self.pick(CONDITIONS);
        self.emit(&format!("{condition} goto {label}"));
    }

    /// Writes a body that runs several times, and gives it that count.
    fn repeating(&mut self, body: impl FnOnce(&mut Self, usize)) {
        let trips = if self.can_afford(20) { self.rng.usize(2..6) } else { 1 };
        self.scope.repeats *= trips;
        body(self, trips);
        self.scope.repeats /= trips;
    }

    fn counted_loop(&mut self, body: impl FnOnce(&mut Self)) {
        let at = self.number();
        self.repeating(|this, trips| {
            this.emit(&format!("$I{at} = {trips}; top{at}:; {{i}} += $I{at}"));
            body(this);
            this.emit(&format!("dec $I{at}; if $I{at} > 0 goto top{at}"));
        });
    }

    /// Writes a body with a handler that reports what it throws. Nothing returns from within.
    fn guarded(&mut self, body: impl FnOnce(&mut Self)) {
        let at = self.number();
        self.emit(&format!("push_eh catch{at}"));
        body(self);
        self.emit(&format!(
            "goto end{at}; catch{at}:; .get_results ($P#); finalize $P#; report($P#); end{at}:; pop_eh"
        ));
    }

    fn compound(&mut self, depth: usize) {
        let at = self.number();
        match self.rng.usize(..if self.scope.is_light { 8 } else { 13 }) {
            0..4 => {
                self.branch_to(&format!("else{at}"));
                self.block(depth);
                if self.one_in(5) {
                    self.leave();
                }
                self.emit(&format!("goto end{at}; else{at}:"));
                if self.rng.bool() {
                    self.block(depth);
                }
                self.emit(&format!("end{at}:"));
            }
            4..7 => self.counted_loop(|this| this.block(depth)),
            // A loop with two ways in.
            7 => self.repeating(|this, trips| {
                this.emit(&format!("$I{at} = {trips}"));
                this.branch_to(&format!("middle{at}"));
                this.emit(&format!("top{at}:"));
                this.block(depth);
                this.emit(&format!("middle{at}:"));
                this.block(depth);
                this.emit(&format!("dec $I{at}; if $I{at} > 0 goto top{at}"));
            }),
            8 => self.guarded(|this| {
                this.block(depth);
                this.emit_one_of("", MAY_THROW);
            }),
            // A handler that changes a register for the code that it resumes.
            9 => {
                self.emit(&format!("push_eh catch{at}; $I{at} = {{i}}; $P{at} = box {{I}}"));
                let throws = ["$I# = {i} % 3; div {i}, {i}, $I#", "{i} = complain({i})", "die 'again'"];
                self.emit_one_of("", &throws);
                self.emit(&format!(
                    "pop_eh; {{i}} = $I{at}; {{p}} = $P{at}; goto end{at}; catch{at}:; \
                     .get_results ($P#); $P# = $P#['resume']; $I{at} = {{I}}; $P{at} = box {{N}}; \
                     $P#(); exit 1; end{at}:"
                ));
            }
            // A call that returns several times, to find a register changed.
            10 => self.repeating(|this, trips| {
                this.emit(&format!(
                    "$I{at} = {trips}; $I1{at} = 0; $P{at} = current_continuation(); {{i}} = $I1{at}"
                ));
                this.block(depth);
                this.emit(&format!(
                    "$I1{at} = {{I}}; dec $I{at}; if $I{at} <= 0 goto end{at}; $P{at}($P{at}); end{at}:"
                ));
            }),
            11 => {
                self.emit(&format!(
                    "$P{at} = new 'ResizableIntegerArray'; local_branch $P{at}, part{at}; \
                     {{i}} = $I{at}; goto end{at}; part{at}:; $I{at} = {{I}}"
                ));
                self.block(depth);
                self.emit(&format!("local_return $P{at}; end{at}:"));
            }
            _ => self.emit("print {v}"),
        }
    }
}
