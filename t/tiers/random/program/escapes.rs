//! Programs for what compiled code leaves unallocated: objects, arrays, handlers and frames.
//!
//! Every PMC variable holds a Node. The subs link them, pass them on and throw them, and the main
//! sub prints the shape of what comes back, so an object that was made twice or never shows.

use super::*;

const WORLD: &str = include_str!("../nodes.pir");

const ON_NODES: &[&str] = &[
    "{p} = node({I})",
    "{p} = node({N})",
    "$P# = new 'Node'; $P1# = box {i}; setattribute $P#, 'value', $P1#; {p} = $P#",
    "$P# = new '{Node|Leaf}'; $P1# = box {k}; setattribute $P#, 'value', $P1#; {p} = $P#",
    "{p} = {p}",
    "setattribute {p}, '{left|right}', {p}",
    "$P# = getattribute {p}, '{left|right}'; if null $P# goto L#; {p} = $P#; L#:",
    "$P# = getattribute {p}, 'value'; setattribute {p}, 'value', $P#",
    "$P# = getattribute {p}, 'value'; {inc $P#|$P# += 2|$P# = 4|$P# = 0.5|$P# *= 2.0}",
    "$P# = getattribute {p}, 'value'; {i} = $P#",
    "$P# = getattribute {p}, 'value'; $P1# = getattribute {p}, 'value'; {add|sub|mul} $P2#, $P#, $P1#; \
     {add|sub|mul} $P2#, $P2#, {3|0.5|-1}; mod $P2#, $P2#, 1000; {p} = node($P2#)",
    "$P# = getattribute {p}, 'value'; $P1# = getattribute {p}, 'value'; add $P2#, $P#, $P1#; \
     {i} = {islt|iseq|isge} $P2#, $P#; if $P2# {<|==|>} $P1# goto L#; inc {i}; L#:",
    "$P# = box 0.5; $P1# = getattribute {p}, 'value'; $P# {+=|-=|*=} $P1#; {p} = node($P#)",
    "{i} = issame {p}, {p}",
    "{i} = isa {p}, 'Leaf'",
    "{i} = {p}.'weight'()",
    "{p} = {p} + {p}",
    "$P# = new 'ResizablePMCArray'; push $P#, {p}; push $P#, {p}; {p} = {pop $P#|shift $P#|$P#[0]}",
    "$P# = new 'FixedPMCArray'; $P# = 2; $P#[0] = {p}; $P#[1] = {p}; $I# = {i} & 1; {p} = $P#[$I#]",
    "$P# = new 'ResizableIntegerArray'; push $P#, {i}; push $P#, 2; push $P#, 3; push $P#, 4; \
     push $P#, {i}; {i} = $P#[{0|4|5|-1}]; setattribute {p}, 'items', $P#",
    "$P# = new 'FixedFloatArray'; $P# = 3; $P#[{0|1|2}] = {i}; {i} = $P#[{0|1|2}]; \
     setattribute {p}, 'items', $P#",
    "$P# = getattribute {p}, 'items'; if null $P# goto L#; $P#[0] = {i}; {i} = elements $P#; L#:",
    "$P# = several({p}, {p}, {p}); $P1# = iter $P#; {p} = shift $P1#; {p} = second($P# :flat)",
    "$P# = new 'ResizablePMCArray'; push $P#, {p}; $P1# = iter $P#; L#:; unless $P1# goto M#; \
     {p} = shift $P1#; goto L#; M#:",
    "{i} += {k}",
    "{i} = get_round()",
    "$I# = get_round(); if $I# < {5|8|10} goto L#; {i} += 3; L#:",
    "$P# = get_hll_global 'changing'; {i} = $P#",
];

const ESCAPES: &[&str] = &[
    "set_hll_global 'kept', {p}",
    "{p} = get_hll_global 'kept'",
    "$P# = get_hll_global 'table'; $P#['a'] = {p}",
    "$I# = get_round(); if $I# != {6|9} goto L#; sweep 1; L#:",
];

const ON_LEXICALS: &[&str] =
    &["{p} = find_lex 'a'", "store_lex 'a', {p}", "{i} = find_lex 'b'", "store_lex 'b', {i}"];

const NEW_HANDLER: &[&str] = &[
    "$P# = new 'ExceptionHandler', {57|58}",
    "$P# = new 'ExceptionHandler'; $P#.'handle_types'({57|58}, 59)",
    "$P# = new 'ExceptionHandler'; $P#.'handle_types_except'({57|58})",
    "$P# = new 'ExceptionHandler'",
];

const CATCH: &[&str] = &[
    "$P1# = getattribute $P#, 'payload'; .return ($P1#)",
    "$P1# = getattribute $P#, 'payload'; .return ($P1#)",
    "pop_eh; $P1# = $P#['payload']; setattribute $P1#, 'left', {p}; .return ($P1#)",
    "$P1# = get_hll_global 'changing'; $I# = $P1#; $P1# = $P#['payload']; .return ($P1#)",
    "set_hll_global 'thrown', $P#; .return ({p})",
    "$P1# = $P#['resume']; $P1#()",
    "rethrow $P#",
];

pub fn generate_escapes(seed: u64) -> String {
    let mut generator = Generator { text: WORLD.to_owned(), ..Generator::new(seed) };
    for index in 0..generator.rng.usize(2..6) {
        generator.node_sub(&format!("f{index}"), None, 2);
        let cost = generator.scope.cost;
        let callee = Callee { call: format!("f{index}"), signature: Signature::default(), cost };
        generator.callees.push(callee);
    }
    generator.node_main();
    generator.text
}

impl Generator {
    /// A sub of two Nodes and an int that returns a Node, and the blocks that are nested in it.
    fn node_sub(&mut self, name: &str, outer: Option<&str>, depth: usize) {
        let nesting = outer.map_or(String::new(), |outer| format!(":outer({outer})"));
        let has_own_lexicals = depth > 0 && self.one_in(2);
        let has_lexicals = has_own_lexicals || outer.is_some();
        let mut inner = None;
        let earlier = std::mem::take(&mut self.text);
        if has_own_lexicals && !self.one_in(4) {
            self.node_sub(&format!("{name}_block"), Some(name), depth - 1);
            inner = Some((format!("{name}_block"), self.scope.cost));
        }
        let blocks = std::mem::replace(&mut self.text, earlier);

        self.scope = Scope { width: 3, repeats: 1, has_lexicals, ..Scope::default() };
        self.emit(&format!(
            ".sub {name} {nesting}; .param pmc p0; .param pmc p1; .param int i0; .local pmc p2; \
             .local int i1, i2; .local num n0, n1, n2; p2 = {{p0|node(1)}}"
        ));
        if has_own_lexicals {
            self.emit(".lex 'a', p{0|2}; .lex 'b', i{0|1}");
        }
        let handler = if self.one_in(3) { Some(self.install_handler()) } else { None };
        for _ in 0..self.rng.usize(1..3) {
            self.node_block(depth.min(1), inner.as_ref());
        }
        self.emit("$P# = node(i1); setattribute $P#, 'left', {p}; .return ({p0|p1|p2|$P#})");
        if let Some(label) = handler {
            self.emit_one_of(&format!("{label}:; .get_results ($P#); "), CATCH);
        }
        self.emit(".end");
        self.text += &blocks;
    }

    /// Gives its label.
    fn install_handler(&mut self) -> String {
        let (label, new) = (format!("caught{}", self.number()), self.pick(NEW_HANDLER));
        match self.rng.usize(..12) {
            0 | 1 => self.emit(&format!("push_eh {label}")),
            2 => self.emit(&format!(
                "{new}; set_label $P#, {label}; push_eh $P#; set_hll_global 'handler', $P#"
            )),
            _ => self.emit(&format!("{new}; set_label $P#, {label}; push_eh $P#")),
        }
        label
    }

    fn node_block(&mut self, depth: usize, inner: Option<&(String, usize)>) {
        for _ in 0..self.rng.usize(1..5) {
            let at = self.number();
            match self.rng.usize(..24) {
                0..3 if depth > 0 => {
                    self.emit(&format!("$I# = {{i}} & {{1|2|3}}; if $I# goto else{at}"));
                    self.node_block(depth - 1, inner);
                    self.emit(&format!("goto end{at}; else{at}:"));
                    self.node_block(depth - 1, inner);
                    self.emit(&format!("end{at}:"));
                }
                3 | 4 if depth > 0 => self.counted_loop(|this| this.node_block(depth - 1, inner)),
                // What a compiler emits for a loop that `last` may end.
                5 if depth > 0 => {
                    let label = self.install_handler();
                    self.counted_loop(|this| this.node_block(depth - 1, inner));
                    self.emit(&format!("{label}:; pop_eh"));
                }
                6..9 if let Some((name, cost)) = inner => {
                    let close = ["capture_lex c#; $P# = c#", "$P# = newclosure c#", "$P# = c#"];
                    let close = self.pick(&close);
                    self.node_call(&format!(".const 'Sub' c# = '{name}'; {close}; "), "$P#", *cost);
                }
                9..12 if !self.callees.is_empty() => {
                    let callee = self.pick(&self.callees.clone());
                    self.node_call("", &callee.call, callee.cost);
                }
                12..15 if self.scope.has_lexicals => self.emit_one_of("", ON_LEXICALS),
                15 => self.emit(
                    "$I# = {i} & {1|3}; if $I# goto L#; $P# = new 'Exception'; $P#['type'] = {57|58}; \
                     setattribute $P#, 'payload', {p}; throw $P#; L#:",
                ),
                16 => self.emit_one_of("", ESCAPES),
                _ => self.emit_one_of("", ON_NODES),
            }
        }
    }

    fn node_call(&mut self, before: &str, callee: &str, cost: usize) {
        if self.can_afford(cost) {
            let receiver = if self.one_in(10) { ".tailcall" } else { "{p} =" };
            self.emit(&format!("{before}{receiver} {callee}({{p}}, {{p}}, {{i}})"));
            self.scope.cost += self.scope.repeats * cost;
        }
    }

    fn node_main(&mut self) {
        self.scope = Scope { width: 2, repeats: 1, ..Scope::default() };
        self.emit(".sub main :main; .local int round; set_up(); next:; start_round(round)");
        for callee in self.callees.clone() {
            self.emit(&format!(
                "$I# = 0; L#:; push_eh M#; $P# = drive_{}($I#); show($P#); goto N#; \
                 M#:; .get_results ($P#); report($P#); N#:; pop_eh; inc $I#; if $I# < 4 goto L#",
                callee.call
            ));
        }
        self.emit(&format!(
            "end_round(); inc round; if round < {ROUNDS} goto next; say 'done'; .end"
        ));
        for callee in self.callees.clone() {
            self.emit(&format!(
                ".sub drive_{0}; .param int i0; $P0 = node(i0); $P1 = node(0.25); \
                 $P2 = {0}($P0, {{$P0|$P1}}, i0); $P3 = node(0); setattribute $P3, 'left', $P2; \
                 setattribute $P3, 'right', {{$P0|$P2}}; .return ($P3); .end",
                callee.call
            ));
        }
    }
}
