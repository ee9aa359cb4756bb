#!/usr/bin/env corella
# StringBuilder.

.include 't/text.pir'

.sub main :main
    .include 'test_more.pir'
    $P0 = list('a', 1)
    $P0 = new 'StringBuilder', $P0
    $S0 = $P0
    $P1 = clone $P0
    push $P0, utf8:"\u20ac"
    push $P0, 33
    $P0 .= 'z'
    is($P0, utf8:"a1\u20ac!z", 'appending')
    is($S0, 'a1', 'an earlier string stays')
    is($P1, 'a1', 'and so does a clone')
    $I0 = $P0.'get_string_length'()
    is($I0, 5, 'get_string_length')
    $S0 = substr $P0, -2, 1
    is($S0, '!', 'substr')
    $P0 = ''
    $P0.'append_format'('%1%0 (%,) %n %q %7%%0 %', 'a', 2, 'n' => 'named')
    is($P0, '2a (a, 2) named %q %0 %', 'append_format')
    done_testing()
.end
