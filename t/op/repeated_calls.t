#!/usr/bin/env corella
# Calls that convert, leave out or return several values give the same once their sites are warm.

.sub main :main
    .include 'test_more.pir'
    .local int round
  again:
    ($I0, $S0, $P0) = three(round)
    $S1 = $P0
    ($I1) = three(round)
    ($S2, $P1) = three(round)
    $S3 = typeof $P1
    $P2 = same_int(round)
    $S4 = typeof $P2
    $I2 = same_pmc(round)
    $S5 = same_pmc('text')
    $I3 = same_int($P2)
    $I4 = guarded(round)
    $I5 = given()
    $I6 = given(round)
    inc round
    if round < 5 goto again

    is($I0, 4, 'the first of several results')
    is($S0, 'b', 'the second')
    is($S1, 'c', 'the third')
    is($I1, 4, 'unwanted results are dropped')
    is($S2, '4', 'one of several results is converted')
    is($S3, 'String', 'and another boxed')
    is($S4, 'Integer', 'a lone result is boxed')
    is($I2, 4, 'an int is boxed and unboxed')
    is($S5, 'text', 'and so is a string')
    is($I3, 4, 'an argument is unboxed')
    is($I4, 4, 'a frame that has been captured returns')
    is($I5, 0, 'an optional argument is missing')
    is($I6, 1, 'or given')
    done_testing()
.end

.sub three
    .param int first
    $P0 = box 'c'
    .return (first, 'b', $P0)
.end

.sub same_int
    .param int value
    .return (value)
.end

.sub same_pmc
    .param pmc value
    .return (value)
.end

.sub guarded
    .param int value
    $P0 = new 'Continuation'
    .return (value)
.end

.sub given
    .param int value :optional
    .param int has_value :opt_flag
    .return (has_value)
.end
