#!/usr/bin/env corella
# is_deeply finds the first difference between two structures.

.sub 'main' :main
    .include 'test_more.pir'
    prints('alike', <<'TAP')
ok 1
ok 2
TAP
    prints('nested', <<'TAP')
not ok 1
# Mismatch at [k][1]: expected 2, received 2.5
not ok 2
# Mismatch at [k]: expected 3 elements, received 2
TAP
    prints('shapes', <<'TAP')
not ok 1
# Mismatch: expected (array), received (hash)
not ok 2
# Mismatch at [a]: expected 1, received nonexistent
TAP
    prints('cycles', <<'TAP')
ok 1
TAP
    done_testing()
.end

.sub 'alike'
    $P0 = list(1, 'two')
    $P1 = list(1, 'two')
    $P2 = table('k' => $P0, 'n' => 2.5)
    $P3 = table('n' => 2.5, 'k' => $P1)
    is_deeply($P2, $P3)
    $P0 = split ',', 'a,b'
    $P1 = list('a', 'b')
    is_deeply($P0, $P1)
.end

.sub 'nested'
    $P0 = list(1, 2)
    $P1 = list(1, 2.5)
    $P2 = table('k' => $P0)
    $P3 = table('k' => $P1)
    is_deeply($P2, $P3)
    push $P0, 3
    is_deeply($P2, $P3)
.end

.sub 'shapes'
    $P0 = list()
    $P1 = table()
    is_deeply($P0, $P1)
    $P0 = table('a' => 1)
    $P1 = table('b' => 1)
    is_deeply($P0, $P1)
.end

.sub 'cycles'
    $P0 = list()
    push $P0, $P0
    push $P0, $P0
    $P1 = list()
    push $P1, $P1
    push $P1, $P1
    is_deeply($P0, $P1)
.end

.sub 'list'
    .param pmc items :slurpy
    .return (items)
.end

.sub 'table'
    .param pmc entries :slurpy :named
    .return (entries)
.end

.include 't/library/capture.pir'
