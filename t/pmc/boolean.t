#!/usr/bin/env corella
# Boolean.

.sub main :main
    .include 'test_more.pir'
    values()
    done_testing()
.end

.sub values
    $P0 = new 'Boolean'
    holds($P0, 'Boolean 0', 'false at first')
    $P0 = 0.25
    holds($P0, 'Boolean 1', 'set to a float')
    $P0 = '0'
    holds($P0, 'Boolean 0', 'set to a string')
    not $P0
    holds($P0, 'Boolean 1', 'not')
    $P1 = box 7
    $I0 = iseq $P0, $P1
    ok($I0, 'equal to anything true')
    $P2 = $P1 + $P0
    holds($P2, 'Integer 8', 'it counts as 1')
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
