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
    as_queue()
    done_testing()
.end

.sub as_queue
    $P0 = new 'OrderedHash'
  again:
    push $P0, $I0
    if $I0 < 3 goto next
    delete $P0[0]
  next:
    inc $I0
    if $I0 < 20 goto again
    $P1 = new 'ResizableStringArray'
    $P2 = iter $P0
  each:
    $S0 = shift $P2
    $S0 = $P0[$S0]
    push $P1, $S0
    if $P2 goto each
    $S0 = join ' ', $P1
    is($S0, '17 18 19', 'pushing after deleting keeps every entry, in order')
.end
