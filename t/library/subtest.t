#!/usr/bin/env corella
# A subtest is an indented run that counts as one test.

.sub 'main' :main
    .include 'test_more.pir'
    prints('nesting', <<'TAP')
ok 1
# Subtest: outer
    # Subtest: inner
        1..1
        ok 1 - fine
    ok 1 - inner
    1..1
ok 2 - outer
ok 3
TAP
    prints('failing', <<'TAP')
# Subtest: bad
    not ok 1
    # Have: 1
    # Want: 2
    1..1
not ok 1 - bad
TAP
    prints('unfinished', <<'TAP')
# Subtest: short
    1..2
    ok 1
    Expected 2 but ran 1
not ok 1 - short
# Subtest: idle
    1..0
not ok 2 - idle
TAP
    prints('skipping', <<'TAP')
# Subtest: off
    1..0 # SKIP not here
ok 1 #skip not here
ok 2
TAP
    prints('throwing', <<'TAP')
# Subtest: boom
ok 1
TAP
    done_testing()
.end

.sub 'nesting'
    ok(1)
    $P0 = get_global 'has_inner'
    subtest('outer', $P0)
    ok(1)
.end

.sub 'failing'
    $P0 = get_global 'fails'
    subtest('bad', $P0)
.end

.sub 'unfinished'
    $P0 = get_global 'stops_short'
    subtest('short', $P0)
    $P0 = get_global 'does_nothing'
    subtest('idle', $P0)
.end

.sub 'skipping'
    $P0 = get_global 'skips'
    subtest('off', $P0)
    ok(1)
.end

.sub 'throwing'
    push_eh caught
    $P0 = get_global 'throws'
    subtest('boom', $P0)
  caught:
    .get_results ($P0)
    pop_eh
    is($P0, 'bang')
.end

.sub 'has_inner'
    $P0 = get_global 'passes'
    subtest('inner', $P0)
.end

.sub 'passes'
    plan(1)
    ok(1, 'fine')
.end

.sub 'fails'
    is(1, 2)
    done_testing()
.end

.sub 'stops_short'
    plan(2)
    ok(1)
.end

.sub 'does_nothing'
.end

.sub 'skips'
    skip_all('not here')
    ok(0)
.end

.sub 'throws'
    die 'bang'
.end

.include 't/library/capture.pir'
