#!/usr/bin/env corella
# BigInt.

.include 't/pmc/fails.pir'

.sub main :main
    .include 'test_more.pir'
    arithmetic()
    powers()
    done_testing()
.end

.sub arithmetic
    $P0 = new 'BigInt'
    $P0 = '-100000000000000000001'
    $P1 = $P0 % 7
    holds($P1, 'BigInt 4', 'mod')
    $P1 = fdiv $P0, 10
    holds($P1, 'BigInt -10000000000000000001', 'fdiv')
    .fails({$P1 = $P0 / 0}, 'Divide by zero')  # div by zero
    .fails({$I0 = $P0}, 'bigint_get_long: number too big')  # too big for an int
    $P1 = clone $P0
    $P0 -= $P0
    holds($P0, 'BigInt 0', 'both operands are one object')
    $I0 = cmp $P1, $P0
    is($I0, -1, 'a clone is separate')
    $S0 = freeze $P1
    $P1 = thaw $S0
    holds($P1, 'BigInt -100000000000000000001', 'freeze and thaw')
.end

.sub powers
    $P0 = new 'BigInt'
    $P0 = 2
    $P1 = $P0.'pow'(68)
    $S0 = $P1[16]
    is($S0, '100000000000000000', 'pow, in base 16')
    .fails({$P0.'pow'(9223372036854775807)}, 'BigInt: the result would have more than 1073741824 bits')  # a huge power
.end

# `expected` is the type, a space, and the value.
.sub holds
    .param pmc got
    .param string expected
    .param string description
    $S0 = typeof got
    $S1 = got
    $S0 .= ' '
    $S0 .= $S1
    is($S0, expected, description)
.end
