#!/usr/bin/env corella
# String.

.include 't/pmc/fails.pir'

.sub main :main
    .include 'test_more.pir'
    values()
    methods()
    done_testing()
.end

.sub values
    $P0 = box '4'
    $P0 += 1.5
    holds($P0, 'String 5.5', 'it stays a String')
    $P0 = 'plum'
    $S0 = $P0[-1]
    is($S0, 'm', 'a character')
    $I0 = $P0[0]
    is($I0, 112, 'a code')
    $P0[2] = 'ot'
    is($P0, 'plot', 'overwriting')
    $I0 = exists $P0[4]
    nok($I0, 'exists')
.end

.sub methods
    $P0 = box 'a-b--c'
    $P0.'replace'('-', '+-')
    is($P0, 'a+-b+-+-c', 'replace')
    $P0.'replace'('', 'x')
    is($P0, 'a+-b+-+-c', 'replacing nothing')
    $I0 = $P0.'reverse_index'('+-', 5)
    is($I0, 4, 'reverse_index')
    $P0.'reverse'(utf8:"añb")
    is($P0, utf8:"bña", 'reverse')
    $P0 = 'zZ'
    $I0 = $P0.'to_int'(36)
    is($I0, 1295, 'to_int')
    .fails({$P0.'to_int'(10)}, 'invalid conversion to int - bad char z')  # a bad digit
    $I0 = $P0.'is_integer'('-12')
    ok($I0, 'is_integer')
    $I0 = $P0.'is_integer'('-')
    nok($I0, 'a sign alone')
    $P1 = new 'FixedIntegerArray', 128
    $P1[97] = 111
    $S0 = $P0.'trans'('banana', $P1)
    is($S0, 'bonono', 'trans')
    $P0 = 'a\tb\x21'
    $S0 = $P0.'unescape'('ascii')
    is($S0, "a\tb!", 'unescape')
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
