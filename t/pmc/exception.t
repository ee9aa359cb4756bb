#!/usr/bin/env corella
# Exception as a value: its initialisers, keys and equality.

.include 't/pmc/fails.pir'

.sub main :main
    .include 'test_more.pir'
    $P0 = new 'Exception', 55
    $I0 = $P0['type']
    is($I0, 55, 'an int is the type')
    $I0 = $P0['severity']
    is($I0, 2, 'the severity starts as an error')
    $P1 = box 'oops'
    $P0 = new 'Exception', $P1
    is($P0, 'oops', 'a string is the message')
    $P0['payload'] = $P1
    $P2 = clone $P0
    $I0 = iseq $P0, $P2
    ok($I0, 'a clone is equal')
    $P2['exit_code'] = 3
    $I0 = iseq $P0, $P2
    nok($I0, '... until it is changed')
    .fails({$S0 = $P0['type']}, "No such string attribute 'type'")
    .fails({$P3 = $P0['colour']}, "No such attribute 'colour'")
    done_testing()
.end
