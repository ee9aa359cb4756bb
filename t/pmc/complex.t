#!/usr/bin/env corella
# Complex.

.include 't/pmc/fails.pir'

.sub main :main
    .include 'test_more.pir'
    text()
    arithmetic()
    done_testing()
.end

.sub text
    $P0 = new 'Complex'
    $P0 = '- 2.5 + j'
    holds($P0, 'Complex -2.5+1i', 'spaces and a bare unit')
    $P0 = '1e+09-2i'
    holds($P0, 'Complex 1e+09-2i', 'it reads what it prints')
    .fails({$P0 = 'i + 1'}, 'Complex: malformed string')  # the real part comes first
.end

.sub arithmetic
    $P0 = new 'Complex'
    $P0['real'] = 3
    $P0[1] = 4
    $N0 = $P0
    is($N0, 5.0, 'as a float it is its size')
    $P1 = $P0 * $P0
    holds($P1, 'Complex -7+24i', 'mul')
    $P2 = $P1.'sqrt'()
    holds($P2, 'Complex 3+4i', 'sqrt')
    $P1 = box 20
    $P1 += $P0
    holds($P1, 'Complex 23+4i', 'added to an Integer in place')
    $P0 = 2
    $P1 = $P0.'asin'()
    holds($P1, 'Complex 1.5708-1.31696i', 'on a branch cut')
    .fails({$P1 = $P0 / 0}, 'Divide by zero')  # div by zero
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
