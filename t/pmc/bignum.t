#!/usr/bin/env corella
# BigNum.

.include 't/pmc/fails.pir'

.sub main :main
    .include 'test_more.pir'
    arithmetic()
    done_testing()
.end

.sub arithmetic
    $P0 = new 'BigNum'
    $P0 = 0.1
    $P0 += 0.2
    holds($P0, 'BigNum 0.3', 'it is decimal')
    $P1 = $P0 + 1e30
    holds($P1, 'BigNum 1000000000000000000000000000000.3', 'and long')
    $P2 = fdiv $P0, -1
    holds($P2, 'BigNum -1', 'fdiv')
    $P2 = $P0.'pow'(3)
    holds($P2, 'BigNum 0.027', 'pow')
    $N0 = $P0
    is($N0, 0.3, 'as a float')
    $S0 = freeze $P1
    $P1 = thaw $S0
    holds($P1, 'BigNum 1000000000000000000000000000000.3', 'freeze and thaw')
    .fails({$P2 = $P0 / 0}, 'Divide by zero')  # div by zero
    .fails({$P0 = '1e99999999999999999999'}, 'BigNum: exponent beyond 1000000')  # a huge exponent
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
