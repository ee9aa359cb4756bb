#!/usr/bin/env corella
# StringIterator.

.include 't/text.pir'
.include 'iterator.pasm'

.sub main :main
    .include 'test_more.pir'
    $P0 = box utf8:"a\u20acc"
    $P1 = iter $P0
    $P0 = 'changed'
    $S0 = shift $P1
    is($S0, 'a', 'it walks the string as it was')
    $I0 = elements $P1
    is($I0, 2, 'elements are those left')
    $S0 = $P1[1]
    is($S0, 'c', 'keys count from the position')
    $I0 = shift $P1
    is($I0, 0x20ac, 'an int is a code point')
    $P2 = shift $P1
    nok($P1, 'it finishes')
    .fails({$S0 = shift $P1}, 'StopIteration')
    $P1 = .ITERATE_FROM_END
    $S0 = pop $P1
    is($S0, 'c', 'backwards')
    .fails({$P1 = 42}, 'Wrong direction for StringIterator')
    done_testing()
.end
