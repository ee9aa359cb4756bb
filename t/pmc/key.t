#!/usr/bin/env corella
# Key.

.include 't/pmc/fails.pir'

.sub main :main
    .include 'test_more.pir'
    .local pmc key, tail
    key = new 'Key'
    key = 'row'
    tail = new 'Key'
    tail = 3
    push key, tail
    $S0 = get_repr key
    is($S0, "[ 'row' ; 3 ]", 'get_repr')
    $S0 = join '/', key
    is($S0, 'row/3', 'parts by position')
    $P0 = shift key
    $I0 = issame $P0, tail
    ok($I0, 'shift gives the rest')
    $I0 = elements key
    is($I0, 2, 'and changes nothing')
    .fails({push key, 1}, 'Can only push another Key onto a Key PMC.')
    .fails({push tail, key}, 'A Key cannot contain itself, or more than 65536 parts')
    done_testing()
.end
