#!/usr/bin/env corella
# Bitwise ops.

.loadlib 'bit_ops'

.sub main :main
    .include 'test_more.pir'
    ints()
    strings()
    pmcs()
    done_testing()
.end

.sub ints
    $I0 = 12
    $I1 = $I0 & 10
    is($I1, 8, 'band')
    $I1 = $I0 | 10
    is($I1, 14, 'bor')
    $I1 = $I0 ~ 10
    is($I1, 6, 'bxor')
    $I1 = bnot $I0
    is($I1, -13, 'bnot')
    $I2 = $I1 >> 1
    is($I2, -7, 'shr keeps the sign')
    $I2 = $I1 >>> 60
    is($I2, 15, 'lsr does not')
    $I1 = $I0 << -2
    is($I1, 3, 'a negative count')
    $I1 = $I0 << 64
    is($I1, 0, 'a count past the width')
    $I1 = rot $I0, -3, 8
    is($I1, 129, 'rot')
    $I1 = rot $I0, 61, 64
    is($I1, -9223372036854775807, 'rot over a whole int')
.end

.sub strings
    $S0 = bands 'abc', '__'
    is($S0, 'AB', 'bands stops with the shorter string')
    $S0 = bands utf16:"abc", '__'
    is($S0, 'AB', 'the encoding does not matter')
    $S0 = bors 'ABC', '  '
    is($S0, 'abC', 'bors goes on with the longer')
    $S0 = bnots $S0
    $S0 = bnots $S0
    is($S0, 'abC', 'bnots twice')
.end

.sub pmcs
    $P0 = box 12
    $P1 = band $P0, 10
    holds($P1, 'Integer 8', 'a new PMC')
    shl $P0, $P1
    holds($P0, 'Integer 3072', 'in place')
    $P0 = box 'ab'
    bxors $P0, '  '
    holds($P0, 'String AB', 'a String in place')
.end

# `expected` is the type, a space, and the value.
.sub holds
    .param pmc got
    .param string expected
    .param string description
    $S0 = typeof got
    $S1 = got
    $S0 .= ' '
    $S0 .= $S1
    is($S0, expected, description)
.end
