#!/usr/bin/env corella
# Compiled code hands the interpreter everything that the program can still read.

.include 'interpinfo.pasm'

.sub main :main
    .include 'test_more.pir'
    exit_from_init()
    failing_init()
    handler_changes_register()
    call_returns_again()
    late_local_branch()
    null_after_inlined_loop()
    override_gets_destination()
    box_returned_twice()
    deep_recursion_with_callbacks()
    done_testing()
.end

.sub exit_from_init
    $P0 = newclass 'Late'
    addattribute $P0, 'round'
    .local int round, made
  loop:
    $P0 = box round
    set_hll_global 'round', $P0
    $P1 = new 'Late'
    $P2 = getattribute $P1, 'round'
    $I0 = issame $P0, $P2
    made += $I0
    inc round
    if round < 100 goto loop
    is(made, 100, 'new gives its object when init takes a path for the first time')
.end

.sub failing_init
    $P0 = newclass 'Failing'
    .local int round, leaks
    push_eh failed
  loop:
    null $P1
    $P1 = new 'Failing'
  failed:
    if null $P1 goto next
    inc leaks
  next:
    inc round
    if round < 100 goto loop
    pop_eh
    is(leaks, 0, 'new gives nothing when init throws')
.end

.sub handler_changes_register
    .local int round, sum, mark, zero
    push_eh caught
  loop:
    mark = 1
    $I0 = round / zero
    sum += mark
    inc round
    if round < 100 goto loop
    pop_eh
    is(sum, 700, 'resumed code sees what the handler has set')
    .return ()
  caught:
    .get_results ($P0)
    $P0 = $P0['resume']
    mark = 7
    $P0()
.end

.sub here
    $P0 = interpinfo .INTERPINFO_CURRENT_CONT
    .return ($P0)
.end

.sub call_returns_again
    .local int round, mark, seen
  loop:
    mark = round
    if round != 90 goto next
    mark = -1
    $P0 = here()
    seen = mark
    if round > 90 goto done
  next:
    inc round
    if round < 95 goto loop
    $P0($P0)
  done:
    is(seen, 94, 'a continuation sees the latest registers')
.end

.sub late_local_branch
    .local int round, sum, result
    $P0 = new 'ResizableIntegerArray'
  loop:
    local_branch $P0, part
    if round < 90 goto next
    result = 0
    local_branch $P0, part
    sum += result
  next:
    inc round
    if round < 100 goto loop
    is(sum, 945, 'local_return keeps registers for a branch that is new')
    .return ()
  part:
    $I0 = 3
  spin:
    result = round
    dec $I0
    if $I0 goto spin
    local_return $P0
.end

.sub spin
    .param pmc value
    .param int reads
    if reads goto read
    $I0 = 2
    goto loop
  read:
    $I0 = value
  loop:
    dec $I0
    if $I0 > 0 goto loop
.end

.sub spin_reversed
    .param pmc value
    .param int reads
    unless reads goto skip
    $I0 = value
    goto loop
  skip:
    $I0 = 2
  loop:
    dec $I0
    if $I0 > 0 goto loop
.end

.sub null_after_inlined_loop
    .local int round, nulls
    $P0 = new 'FixedPMCArray', 2
    $P0[1] = 2
  loop:
    $I0 = round & 1
    $P1 = $P0[$I0]
    spin($P1, $I0)
    spin_reversed($P1, $I0)
    $I1 = isnull $P1
    nulls += $I1
    inc round
    if round < 100 goto loop
    is(nulls, 50, 'a check on one way into a loop proves nothing of the other')
.end

.sub add_into
    .param pmc left
    .param pmc destination
    destination = add left, 1
    .return (destination)
.end

.sub override_gets_destination
    .local int round
    $P0 = newclass 'Adding'
    $P3 = new 'FixedPMCArray', 2
    $P3[0] = 1
    $P1 = new 'Adding'
    $P3[1] = $P1
  loop:
    $I0 = iseq round, 99
    $P1 = $P3[$I0]
    $P2 = box round
    $P2 = add_into($P1, $P2)
    inc round
    if round < 100 goto loop
    is($P2, 100, "an override of add gets the old value of the op's result")
.end

.sub twice
    .param pmc value
    .return (value, value)
.end

.sub box_returned_twice
    .local int round, same
  loop:
    $P0 = box round
    ($S0, $P1) = twice($P0)
    $I0 = issame $P0, $P1
    same += $I0
    inc round
    if round < 500 goto loop
    is(same, 500, 'a box stays one object when one of its copies is converted')
.end

.sub descend
    .param int depth
    .param pmc list
    $S0 = join '', list
    unless depth goto bottom
    dec depth
    $I0 = descend(depth, list)
    inc $I0
    .return ($I0)
  bottom:
    .return (0)
.end

.sub deep_recursion_with_callbacks
    $P0 = getinterp
    $P0.'recursion_limit'(1000000)
    $P0 = newclass 'Text'
    $P1 = new 'FixedPMCArray', 1
    $P0 = new 'Text'
    $P1[0] = $P0
    $I0 = descend(100, $P1)
    $I1 = 60000
    $P2 = new 'Env'
    $I0 = exists $P2['CORELLA_TORTURE']
    unless $I0 goto deep
    $I1 = 200
  deep:
    $I0 = descend($I1, $P1)
    is($I0, $I1, 'deep calls leave stack for native code')
.end

.namespace ['Late']
.sub init :vtable
    $P0 = get_hll_global 'round'
    setattribute self, 'round', $P0
    if $P0 < 90 goto early
    $I0 = 1
  early:
.end

.namespace ['Failing']
.sub init :vtable
    $I0 = 0
    $I0 = 1 / $I0
.end

.namespace ['Adding']
.sub add_int :vtable
    .param int amount
    .param pmc destination
    destination += amount
    .return (destination)
.end

.namespace ['Text']
.sub get_string :vtable
    .return ('text')
.end
