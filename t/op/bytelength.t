#!/usr/bin/env corella
# bytelength remembers what it has counted, so strings that share characters must not confuse it.

.macro size(text, expected, description)
    $I0 = bytelength .text
    is($I0, .expected, .description)
.endm

.sub main :main
    .include 'test_more.pir'
    .local string start, longer, fork
    start = repeat utf8:"\x{e9}a", 100
    start .= 'b'
    .size(start, 301, 'a buffer')
    longer = concat start, utf8:"\x{e9}"
    .size(longer, 303, 'that has grown')
    .size(start, 301, 'what it was before')
    fork = concat start, utf8:"\x{4e2d}"
    .size(fork, 304, 'another continuation of that')
    $S0 = substr longer, 1
    .size($S0, 301, 'its end')
    $S0 = substr longer, 0, 100
    .size($S0, 150, 'its start')
    $I0 = find_encoding 'utf16'
    $S0 = trans_encoding fork, $I0
    .size($S0, 404, 'the same characters in another encoding')

    .local int round, wrong
  again:
    $I1 = round % 7
    $I2 = 80 - $I1
    $S0 = repeat utf8:"\x{e9}", $I1
    $S1 = repeat utf8:"a", $I2
    $S0 .= $S1
    $I0 = bytelength $S0
    $I1 += 80
    $I0 = isne $I0, $I1
    wrong += $I0
    sweep 1
    inc round
    if round < 30 goto again
    is(wrong, 0, 'new strings where freed ones were')
    done_testing()
.end
