#!/usr/bin/env corella
# Truth, logic and comparisons.

.sub main :main
    .include 'test_more.pir'
    truth()
    ordering()
    done_testing()
.end

.sub truth
    $P0 = box '0'
    $I0 = istrue $P0
    is($I0, 0, '"0" is false')
    $P1 = box '0.0'
    $I0 = istrue $P1
    is($I0, 1, '"0.0" is true')
    $P2 = or $P0, $P1
    $I0 = issame $P2, $P1
    ok($I0, 'or gives an operand')
    $P2 = and $P0, $P1
    $I0 = issame $P2, $P0
    ok($I0, 'and gives an operand')
    $P2 = xor $P1, $P1
    holds($P2, 'String 0', 'xor of two true values')
    $P0 = box 4
    null $P2
    $P2 = not $P0
    holds($P2, 'Boolean 0', 'not')
    $I1 = 3
    $I0 = and $I1, 5
    is($I0, 5, 'and on ints')
    $I0 = xor $I1, 0
    is($I0, 3, 'xor on ints')
.end

.sub ordering
    $P0 = box '10'
    $P1 = box 9
    $I0 = cmp $P0, $P1
    is($I0, -1, 'a String compares as text')
    $I0 = cmp $P1, $P0
    is($I0, -1, 'an Integer compares as a number')
    $I0 = cmp_num $P0, $P1
    is($I0, 1, 'cmp_num')
    $I0 = cmp_str $P1, $P0
    is($I0, 1, 'cmp_str')
    $P0 = box 9.5
    $I0 = iseq $P1, $P0
    is($I0, 0, 'a fraction counts in equality')
    $I0 = cmp $P0, 9
    is($I0, 1, 'and in cmp with an int')
    $N0 = 'NaN'
    $I0 = iseq $N0, $N0
    is($I0, 0, 'NaN is not equal to itself')
    null $S0
    $I0 = iseq $S0, ''
    is($I0, 1, 'a null string equals the empty one')
    $S0 = 'b'
    $I0 = isgt $S0, 'abc'
    is($I0, 1, 'strings')
    $P0 = box 9007199254740993
    $P1 = box 9007199254740992
    $I0 = cmp_num $P0, $P1
    is($I0, 1, 'large Integers compare exactly')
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
