#!/usr/bin/env corella
# set, assign, setref, box and null.

.include 't/pmc/fails.pir'

.sub main :main
    .include 'test_more.pir'
    conversions()
    aliases()
    done_testing()
.end

.sub conversions
    $N0 = -2.75
    $I0 = $N0
    is($I0, -2, 'a float is truncated')
    $S0 = $N0
    is($S0, '-2.75', 'a float as a string')
    $S0 = '12 apples'
    $I0 = $S0
    is($I0, 12, 'a string as an int')
    null $S0
    $I0 = isnull $S0
    ok($I0, 'null')
    $S1 = clone $S0
    $I0 = isnull $S1
    nok($I0, 'a clone is never null')
.end

.sub aliases
    $P0 = box 1
    $P1 = $P0
    $P1 = 2.5
    holds($P0, 'Float 2.5', 'set shares, and a store shows through')
    $P2 = box 'text'
    assign $P0, $P2
    $P2 = 'other'
    holds($P1, 'String text', 'assign copies')
    $P0 = box 1
    $P2 = box 2.5
    setref $P0, $P2
    holds($P0, 'Integer 2', 'setref keeps the type')
    $P2 = new 'Undef'
    assign $P0, $P2
    holds($P0, 'Undef ', 'assigning an Undef')
    .const 'Float' half = '0.5'
    holds(half, 'Float 0.5', 'a constant has its declared type')
    null $P0
    .fails({$P0 = 1}, 'Null PMC access in set_integer_native()')  # a store into null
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
