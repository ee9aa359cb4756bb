#!/usr/bin/env corella
# Computed jumps, resized arrays, routes and globals whose names vary, in hot code.

.sub main :main
    .include 'test_more.pir'
    $I0 = backtrack(20000)
    is($I0, 1070000, 'jump goes to each label, also to one that it has not met')
    $I0 = call_locally()
    is($I0, 600000, 'local_return comes back with the registers as they are')
    $S0 = jump_nowhere()
    is($S0, '19999 Address must be within the current sub', 'a made-up address throws')
    $S0 = return_nowhere()
    is($S0, '20000', 'so does local_return with an empty stack')
    $I0 = resize()
    is($I0, 120000, 'arrays shrink, grow and get their size')
    $I0 = routes()
    is($I0, 400060000, 'optional and boxed arguments reach two subs from one site')
    $I0 = globals()
    is($I0, 35000, 'a global whose name varies is found once it is there')
    $S0 = reassign()
    is($S0, '1 2', 'assigning to a sub changes what its hot callers run')
    done_testing()
.end

.sub backtrack
    .param int count
    .local int i, sum
    .local pmc marks
    marks = new 'ResizableIntegerArray'
  again:
    set_addr $I0, next
    push marks, $I0
    set_addr $I0, add_one
    if i < 15000 goto chosen
    set_addr $I0, add_ten
  chosen:
    push marks, $I0
    $N0 = 50.25
  fail:
    $I0 = pop marks
    jump $I0
  add_ten:
    sum += 10
  add_one:
    inc sum
    goto fail
  next:
    $I1 = $N0
    sum += $I1
    inc i
    if i < count goto again
    .return (sum)
.end

.sub twice_locally
    .param int value
    .param pmc stack
    $P0 = box value
    local_branch stack, double
    $I1 = value
    local_branch stack, double
    value += $I1
    $I1 = $P0
    value -= $I1
    .return (value)
  double:
    value *= 2
    local_return stack
.end

.sub call_locally
    $P0 = new 'ResizableIntegerArray'
  again:
    $I1 = twice_locally(6, $P0)
    $I2 += $I1
    inc $I0
    if $I0 < 20000 goto again
    $I1 = elements $P0
    $I2 += $I1
    .return ($I2)
.end

.sub jump_nowhere
    push_eh caught
  again:
    set_addr $I1, there
    $I2 = $I0 / 19999
    $I2 <<= 40
    $I1 += $I2
    jump $I1
  there:
    inc $I0
    goto again
  caught:
    .get_results ($P0)
    $S0 = $I0
    $S1 = $P0
    $S0 .= ' '
    $S0 .= $S1
    .return ($S0)
.end

.sub return_nowhere
    $P0 = new 'ResizableIntegerArray'
    push_eh caught
  again:
    if $I0 == 20000 goto leave
    local_branch $P0, leave
    inc $I0
    goto again
  leave:
    local_return $P0
  caught:
    $S0 = $I0
    .return ($S0)
.end

.sub resize
    .local pmc stack, fixed
    stack = new 'ResizablePMCArray'
  again:
    push stack, 7
    push stack, 8
    $I1 = $I0 % 3
    assign stack, $I1
    stack = 3
    $P0 = stack[2]
    $I1 = isnull $P0
    $I2 += $I1
    fixed = new 'FixedFloatArray'
    fixed = 5
    $I1 = elements fixed
    $I2 += $I1
    inc $I0
    if $I0 < 20000 goto again
    .return ($I2)
.end

.sub with_option
    .param pmc first
    .param int second :optional
    .param int has_second :opt_flag
    .param int third :optional
    .param int has_third :opt_flag
    $I0 = first
    $I0 += second
    $I0 += has_second
    $I0 += has_third
    .return ($I0, first)
.end

.sub with_none
    .param int first
    .param int second
    first += second
    first += 3
    .return (first, first)
.end

.sub routes
    $P0 = get_global 'with_option'
    $P1 = get_global 'with_none'
  again:
    ($I1, $I3) = $P0($I0, 1)
    $I2 += $I1
    $I2 += $I3
    $P2 = $P0
    $P0 = $P1
    $P1 = $P2
    inc $I0
    if $I0 < 20000 goto again
    $I2 -= 20000
    .return ($I2)
.end

.sub globals
    $P0 = split ' ', 'early late'
    $P1 = box 3
    set_global 'early', $P1
  again:
    if $I0 != 10000 goto read
    $P1 = box 1
    set_global 'late', $P1
  read:
    $I1 = $I0 % 2
    $S0 = $P0[$I1]
    $P2 = get_global $S0
    if null $P2 goto next
    $I1 = $P2
    $I2 += $I1
  next:
    inc $I0
    if $I0 < 20000 goto again
    .return ($I2)
.end

.sub one
    .return (1)
.end

.sub two
    .return (2)
.end

.sub reassign
    .const 'Sub' one = 'one'
    .const 'Sub' two = 'two'
    $P0 = new 'Sub'
    assign $P0, one
    $P1 = new 'ResizableIntegerArray'
  again:
    $I1 = $P0()
    inc $I0
    $I2 = $I0 % 10000
    if $I2 goto again
    push $P1, $I1
    assign $P0, two
    if $I0 < 20000 goto again
    $S0 = join ' ', $P1
    .return ($S0)
.end
