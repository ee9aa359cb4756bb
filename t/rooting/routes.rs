//! The ways that values travel from one sub to another, as templates.
//!
//! Each defines `start`. `{sub NAME}` opens a sub that takes the round's `base` and `stock`.
//! `{make}` makes the values and `{send}` lists them. `{params}` or `{results}` receives them, and
//! `{record}` notes what arrived. `#` is the case's number, and `; ` ends a line.

use crate::values::Style;
use std::ops::RangeInclusive;

pub struct Route {
    pub name: &'static str,
    pub template: &'static str,
    pub styles: &'static [Style],
    pub counts: RangeInclusive<usize>,
}

pub const MOST_VALUES: usize = 20;

const fn any(name: &'static str, template: &'static str) -> Route {
    Route { name, template, styles: &Style::ALL, counts: 0..=MOST_VALUES }
}

const fn unnamed(name: &'static str, template: &'static str) -> Route {
    Route { styles: &Style::UNNAMED, ..any(name, template) }
}

/// For an op's operands, which are so many and all plain.
const fn fixed(name: &'static str, count: usize, template: &'static str) -> Route {
    Route { name, template, styles: &[Style::Plain], counts: count..=count }
}

pub const ARGUMENTS: &[Route] = &[
    any("call", "{sub start}; {make}; take({send}); .end; .sub take; {params}; {record}; .end"),
    any(
        "tail call",
        "{sub start}; {make}; .tailcall take({send}); .end; .sub take; {params}; {record}; .end",
    ),
    any(
        "call by name",
        "{sub start}; $P0 = get_global 'take'; set_global 'alias', $P0; {make}; alias({send}); .end
         .sub take; {params}; {record}; .end",
    ),
    any(
        "method call",
        "{sub start}; {make}; $P0 = get_global 'peer'; $P0.'take'({send}); .end
         .namespace ['Peer']; .sub take :method; {params}; {record}; .end",
    ),
    any(
        "tail method call on a new object",
        "{sub start}; {make}; $P0 = new 'Peer'; .tailcall $P0.'take'({send}); .end
         .namespace ['Peer']; .sub take :method; {params}; {record}; $P0 = self.'check'(); .end
         .sub check :method; .return (self); .end",
    ),
    Route {
        styles: &[Style::Plain, Style::Slurpy, Style::Named],
        ..any(
            "method that an override finds",
            "{sub start}; {make}; $P0 = new 'Peer'; $S0 = base; .tailcall $P0.$S0({send}); .end
         .sub take; .param pmc object; {params}; {record}; .end
         .namespace ['Peer']; .sub find_method :vtable; .param string name; {churn}
         $P0 = get_hll_global 'take'; $P0 = clone $P0; .return ($P0); .end",
        )
    },
    any(
        "tail call of a new closure",
        "{sub start}; .lex 'base', base; {make}; .const 'Sub' take = 'take#'
         $P0 = newclosure take; .tailcall $P0({send}); .end
         .sub take# :outer(start); {params}; {record}; $I0 = find_lex 'base'; .end",
    ),
    any(
        "multi call",
        "{sub start}; {make}; take('which', {send}); .end
         .sub take :multi(string); .param string which; {params}; {record}; .end
         .sub take :multi(Peer); .param pmc which; die 'wrong candidate'; .end",
    ),
    any(
        "tail call of a new multi",
        "{sub start}; .lex 'base', base; {make}; .const 'Sub' take = 'take#'; $P0 = newclosure take
         $P1 = new 'MultiSub'; push $P1, $P0; $P1 = clone $P1; .tailcall $P1(base, {send}); .end
         .sub take# :outer(start) :anon; .param int base; {params}; {record}
         $I0 = find_lex 'base'; if $I0 == base goto done; die 'stale candidate'; done:; .end",
    ),
    any(
        "multis that take each other's address",
        "{sub start}; $I0 = 0; again:; $I1 = $I0 & 1; $I2 = which($I1); {churn}
         if $I1 == $I2 goto right; die 'stale candidate'; right:; inc $I0; if $I0 < 6 goto again
         {make}; take({send}); .end; .sub take; {params}; {record}; .end
         .sub which; .param int index; $P0 = get_global 'multis'; unless null $P0 goto made
         $P0 = new 'ResizablePMCArray'; set_global 'multis', $P0
         .const 'Sub' zero = 'zero#'; $P1 = new 'MultiSub'; push $P1, zero; push $P0, $P1
         .const 'Sub' one = 'one#'; $P1 = new 'MultiSub'; push $P1, one; push $P0, $P1
         made:; $P0 = $P0[index]; $P0 = clone $P0; $I0 = $P0(1); .return ($I0); .end
         .sub zero#; .param int x; .return (0); .end; .sub one#; .param int x; .return (1); .end",
    ),
    any(
        "start of a coroutine",
        "{sub start}; {make}; $P0 = get_global 'take'; $P0 = clone $P0; .tailcall $P0({send}); .end
         .sub take; {params}; {record}; .yield (); .end",
    ),
    any(
        "resumption of a coroutine",
        "{sub start}; $P0 = get_global 'take'; $P0 = clone $P0; $P0(); {make}
         .tailcall $P0({send}); .end; .sub take; .yield (); {params}; {record}; .yield (); .end",
    ),
    any(
        "invoke override",
        "{sub start}; {make}; $P0 = new 'Peer'; .tailcall $P0({send}); .end
         .namespace ['Peer']; .sub invoke :vtable; {params}; {record}; .end",
    ),
    any(
        "native callee",
        "{sub start}; {make}; $P0 = get_global 'take'; $P1 = new 'MultiSub'; push $P1, $P0
         .tailcall native_invoke($P1, {send}); .end; .sub take; {params}; {record}; .end",
    ),
    any(
        "signature passed on",
        "{sub start}; {make}; .tailcall relay({send}); .end
         .sub relay; .param pmc all :call_sig; .tailcall take(all :call_sig); .end
         .sub take; {params}; {record}; .end",
    ),
    any(
        "slurpies passed on",
        "{sub start}; {make}; .tailcall relay({send}); .end
         .sub relay; .param pmc rest :slurpy; .param pmc named :slurpy :named
         .tailcall take(rest :flat, named :flat :named); .end
         .sub take; {params}; {record}; .end",
    ),
    any(
        "set_args and invoke",
        "{sub start}; {make}; $P0 = new 'Continuation'; set_label $P0, back
         .begin_call; {set_args}; .call take, $P0; back:; .end_call; .end
         .sub take; {params}; {record}; .end",
    ),
    fixed(
        "operand of an override",
        1,
        "{sub start}; {make}; $P0 = get_global 'peer'; push $P0, {send}; .end; .namespace ['Peer']
         .sub push_integer :vtable; {params}; {record}; .end
         .sub push_float :vtable; {params}; {record}; .end
         .sub push_string :vtable; {params}; {record}; .end
         .sub push_pmc :vtable; {params}; {record}; .end",
    ),
    unnamed(
        "native method",
        "{sub start}; $P0 = new 'StringBuilder'; fill(base, stock, $P0); $S0 = $P0
         $P0 = split ', ', $S0; $P1 = get_root_global ['parrot'], 'seen'; $P1.'append'($P0); .end
         {sub fill}; .param pmc text; {make}; .tailcall text.'append_format'('%,', {send}); .end",
    ),
];

pub const RESULTS: &[Route] = &[
    any(
        "return",
        "{sub start}; ({results}) = give(base, stock); {record}; .end
         {sub give}; {make}; .return ({send}); .end",
    ),
    any(
        "return through tail calls",
        "{sub start}; ({results}) = relay(base, stock); {record}; .end
         {sub relay}; .tailcall give(base, stock); .end; {sub give}; {make}; .return ({send}); .end",
    ),
    any(
        "return from a method",
        "{sub start}; $P0 = get_global 'peer'; ({results}) = $P0.'give'(base, stock); {record}; .end
         .namespace ['Peer']; {sub give :method}; {make}; .return ({send}); .end",
    ),
    any(
        "return from a multi",
        "{sub start}; ({results}) = give(base, stock); {record}; .end
         {sub give :multi(int, _)}; {make}; .return ({send}); .end
         {sub give :multi(Peer, _)}; die 'wrong candidate'; .end",
    ),
    any(
        "return from under a handler",
        "{sub start}; push_eh failed; ({results}) = give(base, stock); pop_eh; {record}; .return ()
         failed:; .get_results ($P0); rethrow $P0; .end
         {sub give}; push_eh caught; {make}; die 'thrown'; caught:; pop_eh; .return ({send}); .end",
    ),
    any(
        "yield",
        "{sub start}; ({results}) = relay(base, stock); {record}; .end
         {sub relay}; $P0 = get_global 'give'; $P0 = clone $P0; .tailcall $P0(base, stock); .end
         {sub give}; {make}; .yield ({send}); .end",
    ),
    any(
        "return from a coroutine",
        "{sub start}; $P0 = get_global 'give'; $P0 = clone $P0; $P0(base, stock)
         ({results}) = $P0(); {record}; .end
         {sub give}; {make}; .yield (); .return ({send}); .end",
    ),
    any(
        "continuation to a label",
        "{sub start}; $P0 = new 'Continuation'; set_label $P0, back; give(base, stock, $P0)
         die 'returned'; back:; .get_results ({results}); {record}; .end
         {sub give}; .param pmc back; {make}; back({send}); .end",
    ),
    any(
        "return continuation",
        "{sub start}; ({results}) = relay(base, stock); {record}; .end
         {sub relay}; $P0 = interpinfo .INTERPINFO_CURRENT_CONT; give(base, stock, $P0); .end
         {sub give}; .param pmc back; {make}; .tailcall back({send}); .end",
    ),
    any(
        "continuation out of an override",
        "{sub start}; $P0 = new 'Continuation'; set_label $P0, back; $P1 = new 'ResizablePMCArray'
         $P2 = new 'Peer'; push $P1, $P2; $P3 = box base
         setprop $P2, 'base', $P3; setprop $P2, 'stock', stock; setprop $P2, 'back', $P0
         $S0 = join '', $P1; die 'returned'; back:; .get_results ({results}); {record}; .end
         {sub give#}; .param pmc back; {make}; back({send}); .end
         .namespace ['Peer']; .sub get_string :vtable; $P0 = getprop self, 'base'
         $P1 = getprop self, 'stock'; $P2 = getprop self, 'back'; give#($P0, $P1, $P2); .end",
    ),
    any(
        "return from an invoke override",
        "{sub start}; $P0 = get_global 'peer'; ({results}) = $P0(base, stock); {record}; .end
         .namespace ['Peer']; {sub invoke :vtable}; {make}; .return ({send}); .end",
    ),
    unnamed(
        "return from a native callee",
        "{sub start}; $P0 = get_global 'give'; $P1 = new 'MultiSub'; push $P1, $P0
         ({results}) = native_invoke($P1, base, stock); {record}; .end
         {sub give}; {make}; .return ({send}); .end",
    ),
    unnamed(
        "return from a native tail callee",
        "{sub start}; ({results}) = relay(base, stock); {record}; .end
         {sub relay}; $P0 = get_global 'give'; $P1 = new 'MultiSub'; push $P1, $P0
         .tailcall native_invoke($P1, base, stock); .end
         {sub give}; {make}; .return ({send}); .end",
    ),
    fixed(
        "result of an override",
        1,
        "{sub start}; $P0 = get_global 'peer'; set_global 'stock', stock
         {results} = $P0[base]; {record}; .end
         .sub give#; .param int base; .local pmc stock; stock = get_global 'stock'; {make}
         .return ({send}); .end; .namespace ['Peer']
         .sub get_integer_keyed_int :vtable; .param int base; .tailcall give#(base); .end
         .sub get_number_keyed_int :vtable; .param int base; .tailcall give#(base); .end
         .sub get_string_keyed_int :vtable; .param int base; .tailcall give#(base); .end
         .sub get_pmc_keyed_int :vtable; .param int base; .tailcall give#(base); .end",
    ),
];

/// These call the Rust functions of `embedding.rs`.
pub const THROUGH_RUST: &[Route] = &[
    unnamed(
        "arguments through Rust",
        "{sub start}; {make}; $P0 = get_root_global ['parrot'], 'rust_call'
         $P1 = get_global 'take'; .tailcall $P0($P1, {send}); .end
         .sub take; {params}; {record}; .end",
    ),
    unnamed(
        "arguments of a method through Rust",
        "{sub start}; {make}; $P0 = get_root_global ['parrot'], 'rust_call_take'
         $P1 = new 'Peer'; .tailcall $P0($P1, {send}); .end
         .namespace ['Peer']; .sub take :method; {params}; {record}; .end",
    ),
    unnamed(
        "results through Rust",
        "{sub start}; $P0 = get_root_global ['parrot'], 'rust_call'; $P1 = get_global 'give'
         ({results}) = $P0($P1, base, stock); {record}; .end
         {sub give}; {make}; .return ({send}); .end",
    ),
    unnamed(
        "results that Rust reads one by one",
        "{sub start}; $P0 = get_root_global ['parrot'], 'rust_call_into'; $P1 = get_global 'give'
         ({results}) = $P0($P1, base, stock); {record}; .end
         {sub give}; {make}; .return ({send}); .end",
    ),
    Route {
        counts: 6..=6,
        ..unnamed(
            "arguments and results in a tuple",
            "{sub start}; ({results}) = give(base, stock); {record}; .end; {sub give}; {make}
             $P0 = get_root_global ['parrot'], 'rust_six'; .tailcall $P0({send}); .end",
        )
    },
    Route {
        counts: 6..=6,
        ..unnamed(
            "results that Rust takes in a tuple",
            "{sub start}; $P0 = get_root_global ['parrot'], 'rust_call_for_six'
             $P1 = get_global 'give'; ({results}) = $P0($P1, base, stock); {record}; .end
             {sub give}; {make}; .return ({send}); .end",
        )
    },
];
