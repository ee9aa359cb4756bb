#!/usr/bin/env corella
# What is surprising about PIR's values, and what real programs rely on.

.include 't/pmc/fails.pir'

.sub main :main
    .include 'test_more.pir'
    aliases()
    numbers()
    $P0 = get_root_global ['mapped'], 'types'
    $S0 = $P0()
    is($S0, 'Number Number Integer', 'hll_map affects box and arguments, but not new')
    done_testing()
.end

.sub aliases
    $P0 = box 1
    $P1 = $P0
    $P1 += 1
    is($P0, 2, '+= changes the object')
    $P1 = $P1 + 1
    is($P0, 2, 'a = a + 1 makes another')
    $P1 = $P0
    $P1 = 2.5
    isa_ok($P0, 'Float', 'a shared Integer that is given a float')
    $P0 = box 'text'
    $P0 = 2.5
    isa_ok($P0, 'String', 'a String that is given a float')
    $P0 = box 9223372036854775807
    $P1 = $P0
    $P1 += 1
    $S0 = $P0
    is($S0, '9223372036854775808', 'overflow makes the shared object a BigInt')
.end

.sub numbers
    nok('0', '"0" is false')
    ok('0.0', '"0.0" is true')
    $I0 = -7
    $I1 = $I0 % 3
    is($I1, 2, 'a remainder has the sign of the divisor')
    $I1 = $I0 / 2
    is($I1, -3, 'an int quotient is truncated')
    $I2 = 0
    $I1 = $I0 % $I2
    is($I1, -7, 'a native x % 0 is x')
    $P0 = box 7
    $P1 = box 0
    .fails({$P2 = $P0 % $P1}, 'int modulus by zero')
    $P1 = 2
    $P2 = $P0 / $P1
    is($P2, '3', 'Integer / Integer is whole')
    $P2 = $P0 / 2
    is($P2, '3.5', '... but not with a native divisor')
    $P0 /= $P1
    is($P0, '3.5', '... nor in place')
    $N0 = 0.0
    .fails({$N1 = 1.0 / $N0}, 'Divide by zero')
    $N0 = 0.1
    $N0 += 0.2
    $S0 = $N0
    is($S0, '0.3', 'a float prints 15 digits')
.end

.HLL 'mapped'

.sub types
    $P0 = get_class 'Integer'
    $P1 = subclass $P0, 'Number'
    $P2 = getinterp
    $P2.'hll_map'($P0, $P1)
    $P0 = box 1
    $P1 = new 'Integer'
    .tailcall names($P0, 1, $P1)
.end

.sub names
    .param pmc boxed
    .param pmc argument
    .param pmc made
    $S0 = typeof boxed
    $S1 = typeof argument
    $S2 = typeof made
    $P0 = new 'ResizableStringArray'
    push $P0, $S0
    push $P0, $S1
    push $P0, $S2
    $S0 = join ' ', $P0
    .return ($S0)
.end
