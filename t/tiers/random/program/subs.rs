//! The subs that a program is made of.

use super::*;

impl Generator {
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

    pub(super) fn program(&mut self) {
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

    pub(super) fn long_program(&mut self, statements: usize) {
        self.sub("spare_sub", &plain("p", "p"));
        self.sub("spare_method :method", &plain("i", "p"));
        let cost = self.sub("f0", &plain("p", "p"));
        self.offer("f0", plain("p", "p"), cost);

        let width = self.rng.usize(2..40);
        self.start_wide_sub("long", &plain("ip", "ip"), width);
        // It reaches its end, and many variables stay live all the way.
        self.scope.results = None;
        let body = |this: &mut Self| {
            let end = this.serial + statements;
            while this.serial < end {
                this.scope.cost = 0;
                this.block(1);
            }
        };
        match self.rng.usize(..3) {
            0 => self.guarded(body),
            1 => self.guarded(|this| this.counted_loop(body)),
            _ => body(self),
        }
        self.emit("$P0 = get_hll_global 'log'");
        for index in 0..width {
            for (kind, _) in KINDS {
                self.emit(&format!("push $P0, {kind}{index}"));
            }
        }
        self.emit(".return ({i}, {p}); .end");
        self.callees.clear();
        self.offer("long", plain("ip", "ip"), BUDGET + 1);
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
        let width = self.rng.usize(1..4);
        self.start_wide_sub(header, signature, width);
    }

    fn start_wide_sub(&mut self, header: &str, signature: &Signature, width: usize) {
        self.scope = Scope {
            width,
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

    pub(super) fn leave(&mut self) {
        let Some(results) = self.scope.results.clone() else { return };
        let is_odd = self.one_in(6);
        let values = results.iter().map(|&kind| format!("{{{}}}", if is_odd { 'v' } else { kind }));
        self.emit(&format!(".return ({})", list(values)));
    }
}
