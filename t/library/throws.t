#!/usr/bin/env corella
# Assertions about exceptions, on source and on subs.

.sub 'main' :main
    .include 'test_more.pir'
    prints('source', <<'TAP')
ok 1
not ok 2
# no luck
ok 3
ok 4
ok 5
TAP
    prints('quiet', <<'TAP')
ok 1
not ok 2
# no error thrown
not ok 3 - q: expected to throw but doesn't
TAP
    prints('typed', <<'TAP')
ok 1 - a: throws expected type
# exception message is: "seven"
not ok 2 - b: throws expected type
# Have: 7
# Want: 8
# exception message is: "seven"
TAP
    done_testing()
.end

.sub 'source'
    $S0 = ".sub x\ndie 'no luck'\n.end"
    dies_ok($S0)
    lives_ok($S0)
    throws_like($S0, ':s no l.ck')
    throws_substring($S0, 'luck')
    dies_ok('not PIR')
.end

.sub 'quiet'
    $S0 = ".sub x\n.end"
    lives_ok($S0)
    dies_ok($S0)
    throws_type($S0, 1, 'q')
.end

.sub 'typed'
    $P0 = get_global 'throws_seven'
    throws_type($P0, 7, 'a')
    throws_type($P0, 8, 'b')
.end

.sub 'throws_seven'
    $P0 = new 'Exception'
    $P0['type'] = 7
    $P0['message'] = 'seven'
    throw $P0
.end

.include 't/library/capture.pir'
