//! The statements of a sub: simple ones, calls, branches, loops and handlers.

use super::*;

impl Generator {
    pub(super) fn block(&mut self, depth: usize) {
        for _ in 0..self.rng.usize(1..5) {
            if depth > 0 && self.rng.bool() { self.compound(depth - 1) } else { self.simple() }
        }
    }

    pub(super) fn can_afford(&self, cost: usize) -> bool {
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

    pub(super) fn call(&mut self, callee: &Callee) {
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

    pub(super) fn counted_loop(&mut self, body: impl FnOnce(&mut Self)) {
        let at = self.number();
        self.repeating(|this, trips| {
            this.emit(&format!("$I{at} = {trips}; top{at}:; {{i}} += $I{at}"));
            body(this);
            this.emit(&format!("dec $I{at}; if $I{at} > 0 goto top{at}"));
        });
    }

    /// Writes a body with a handler that reports what it throws. Nothing returns from within.
    pub(super) fn guarded(&mut self, body: impl FnOnce(&mut Self)) {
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
