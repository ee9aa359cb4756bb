#!/usr/bin/env corella
# StringHandle.

.include 't/text.pir'

.sub main :main
    .include 'test_more.pir'
    $P0 = new 'StringHandle'
    nok($P0, 'false until it is opened')
    $P0.'open'('name', 'rw')
    print $P0, 1
    $I0 = $P0.'puts'(utf8:"\u20ac\nrest")
    is($I0, 8, 'puts counts bytes')
    $S0 = readline $P0
    is($S0, utf8:"1\u20ac\n", 'readline')
    $S0 = $P0.'peek'()
    is($S0, 'r', 'peek')
    $P1 = clone $P0
    $P0.'seek'(2, -2)
    $S0 = $P0.'readall'()
    is($S0, 'st', 'seek and readall')
    $I0 = $P1.'tell'()
    is($I0, 3, 'a clone has its own position')
    $S0 = $P0.'read'(1)
    nok($P0, 'false once a read finds nothing')
    $P0.'close'()
    $P0.'open'()
    $S0 = $P0.'read'(1)
    is($S0, '1', 'reopening starts again')
    $P0.'flush'()
    $S0 = $P0.'readall'()
    is($S0, '', 'flush empties it')
    .fails({$P0.'seek'(0, -1)}, 'seek failed: Invalid argument')
    done_testing()
.end
