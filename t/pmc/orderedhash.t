#!/usr/bin/env corella
# OrderedHash and its iterator.

.include 'iterator.pasm'

.sub main :main
    .include 'test_more.pir'
    .local pmc hash, it
    hash = new 'OrderedHash'
    hash['z'] = 'last letter'
    hash['m'] = 'middle'
    hash['2'] = 'two'
    $S0 = hash[0]
    is($S0, 'last letter', 'by position')
    delete hash[1]
    $S0 = hash[1]
    is($S0, 'two', 'positions close up')
    push hash, 'pushed'
    $S0 = hash['2']
    is($S0, 'two', 'push overwrites nothing')
    hash[-1] = 'changed'
    $S0 = hash['3']
    is($S0, 'changed', 'and takes the next free number')
    $I0 = exists hash[3]
    nok($I0, 'past the end')
    $I0 = exists hash[-4]
    nok($I0, 'before the start')

    it = iter hash
    $S0 = shift it
    is($S0, 'z', 'forwards')
    it = .ITERATE_FROM_END
    $S0 = pop it
    is($S0, '3', 'backwards')
    $I0 = elements it
    is($I0, 2, 'what is left')
    done_testing()
.end
