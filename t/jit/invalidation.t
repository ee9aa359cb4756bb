#!/usr/bin/env corella
# A change in the middle of a hot loop takes effect at once.

.HLL 'changing'

# `probe` gives 1 until `change` has run, and 2 afterwards.
.macro check(probe, change, description)
    round = 0
    sum = 0
  .label $loop:
    if round != 90 goto .$go
    .change(subject)
  .label $go:
    $I0 = .probe(subject)
    sum += $I0
    inc round
    if round < 150 goto .$loop
    is(sum, 210, .description)
.endm

.sub main :main
    .include 'test_more.pir'
    .local int round, sum
    .local pmc subject
    $P0 = newclass 'Base'
    $P1 = subclass $P0, 'Derived'
    $P1 = subclass $P0, 'Dynamic'
    $P1 = subclass $P0, 'Tailed'
    $P1 = subclass 'Integer', 'Count'
    $P1 = subclass 'Integer', 'Mapped'
    .const 'Sub' one = 'one'
    set_hll_global 'named', one

    subject = new 'Derived'
    .check('call_method', 'add_method', 'a method that hides an inherited one')
    unused_method_behind_tail_call()
    subject = new 'Dynamic'
    .check('call_method', 'override_find_method', 'an override of find_method')
    subject = new 'Count'
    subject = 1
    .check('unbox', 'override_get_integer', 'an override of a native entry')
    .check('call_named', 'set_named', 'a global that holds a sub')
    .check('call_constant', 'assign_sub', 'a sub that is given other code')
    .check('call_shadowed', 'give_scope', 'a new scope with a lexical of the name')
    .check('box_kind', 'map_integer', 'hll_map')
    subject = new 'Count'
    .check('call_multi', 'add_candidate', 'a closer candidate')
    done_testing()
.end

.sub one
    .return (1)
.end

.sub two
    .return (2)
.end

.sub call_method
    .param pmc subject
    $I0 = subject.'value'()
    .return ($I0)
.end

.sub add_method
    .param pmc subject
    .const 'Sub' two = 'two'
    $P0 = class subject
    $P0.'add_method'('value', two)
.end

.sub tail_call_method
    .param pmc subject
    .param int depth
    unless depth goto last
    $I0 = tail_call_method(subject, 0)
  last:
    .tailcall subject.'value'()
.end

.sub unused
    .return (2)
.end

.sub unused_method_behind_tail_call
    .const 'Sub' unused = 'unused'
    $P0 = get_class 'Tailed'
    $P1 = new $P0
    $I0 = tail_call_method($P1, 1)
    $P0.'add_method'('value', unused)
  loop:
    inc $I0
    if $I0 < 200 goto loop
    $I0 = tail_call_method($P1, 1)
    is($I0, 2, 'a method that has never run, behind a tail call')
.end

.sub find_two
    .const 'Sub' two = 'two'
    .return (two)
.end

.sub override_find_method
    .param pmc subject
    .const 'Sub' find_two = 'find_two'
    $P0 = class subject
    $P0.'add_vtable_override'('find_method', find_two)
.end

.sub unbox
    .param pmc subject
    $I0 = subject
    .return ($I0)
.end

.sub override_get_integer
    .param pmc subject
    .const 'Sub' two = 'two'
    $P0 = class subject
    $P0.'add_vtable_override'('get_integer', two)
.end

.sub call_named
    $I0 = named()
    .return ($I0)
.end

.sub set_named
    .const 'Sub' two = 'two'
    set_hll_global 'named', two
    .const 'Sub' one = 'one'
    set_hll_global 'shadowed', one
.end

.sub replaced
    .return (1)
.end

.sub call_constant
    $I0 = replaced()
    .return ($I0)
.end

.sub assign_sub
    .const 'Sub' replaced = 'replaced'
    .const 'Sub' two = 'two'
    assign replaced, two
.end

.sub call_shadowed
    $I0 = shadowed()
    .return ($I0)
.end

.sub give_scope
    .const 'Sub' two = 'two'
    .lex 'shadowed', $P0
    $P0 = two
    $P1 = getinterp
    $P1 = $P1['context']
    .const 'Sub' call_shadowed = 'call_shadowed'
    call_shadowed.'set_outer_ctx'($P1)
.end

.sub box_kind
    $P0 = box 1
    $I0 = isa $P0, 'Mapped'
    inc $I0
    .return ($I0)
.end

.sub map_integer
    $P0 = getinterp
    $P0.'hll_map'('Integer', 'Mapped')
.end

.sub pick :multi(_)
    .return (1)
.end

.sub closer :multi(Count)
    .return (2)
.end

.sub call_multi
    .param pmc subject
    $I0 = pick(subject)
    .return ($I0)
.end

.sub add_candidate
    $P0 = get_global 'pick'
    $P1 = get_global 'closer'
    $P1 = $P1[0]
    push $P0, $P1
.end

.namespace ['Base']
.sub value :method
    .return (1)
.end
