#!/usr/bin/env corella
# Signs, floors, orders and deletions give the same once they are hot, at the edges too.

.sub main :main
    .include 'test_more.pir'
    is_hot('signs', '7 -7 0', '-7,7,-7,7 7,7,7,7 0,0,0,0', 'Integer')
    is_hot('signs', '1.5 -1.5 0 -0', '-1.5,1.5,-1.5,1.5 1.5,1.5,1.5,1.5 -0,0,-0,0 0,0,0,0', 'Float')
    is_hot('floors', '7 -7 -6 0', '2,1,-3,-2,2,1 -3,2,2,-1,-3,2 -2,0,2,0,-2,0 0,0,0,0,0,0', 'Integer')
    is_hot('float_floors', '5 -5', '3,0.5,5,0.5,2.5 -4,1,-5,1,-2.5', 'Float')
    is_hot('orders', '2 3 4', '-1,-1,1 0,0,0 1,1,-1', 'Integer')
    is_hot('orders', '2.5 3 4.5', '-1,-1,1 0,0,0 1,1,-1', 'Float')
    is_hot('deletions', '5 -5 1000000000000000000', '1,1 1,1 1,1', 'Integer')
    done_testing()
.end

# Runs the sub on each of the numbers, many times over, and checks the last round.
.sub is_hot
    .param string name
    .param string numbers
    .param string expected
    .param string type
    .local pmc function, texts, each, results, number
    .local int round
    function = get_global name
    texts = split ' ', numbers
  again:
    results = new 'ResizableStringArray'
    each = iter texts
  next:
    $S0 = shift each
    number = new type
    if type == 'Float' goto fraction
    $I0 = $S0
    number = $I0
    goto run
  fraction:
    $N0 = $S0
    number = $N0
  run:
    ($P0 :slurpy) = function(number)
    $S0 = join ',', $P0
    push results, $S0
    if each goto next
    inc round
    if round < 50 goto again
    $S0 = join ' ', results
    $S1 = name . ' of '
    $S1 .= type
    is($S0, expected, $S1)
.end

.sub signs
    .param pmc number
    $P0 = neg number
    $P1 = abs number
    $P2 = clone number
    neg $P2
    $P3 = clone number
    abs $P3
    .return ($P0, $P1, $P2, $P3)
.end

.sub floors
    .param pmc number
    $I0 = number
    $I1 = fdiv $I0, 3
    $I2 = mod $I0, 3
    $I3 = fdiv $I0, -3
    $I4 = mod $I0, -3
    $P0 = fdiv number, 3
    mod number, 3
    .return ($I1, $I2, $I3, $I4, $P0, number)
.end

.sub float_floors
    .param pmc number
    $N0 = number
    $N1 = fdiv $N0, 1.5
    $N2 = mod $N0, 1.5
    $N3 = mod $N0, 0.0
    $P0 = clone number
    mod $P0, 1.5
    div number, 2
    .return ($N1, $N2, $N3, $P0, number)
.end

.sub orders
    .param pmc number
    $P0 = box 3
    $P1 = box 3.0
    $I0 = cmp number, $P0
    $I1 = cmp number, 3
    $I2 = cmp $P1, number
    .return ($I0, $I1, $I2)
.end

# An int and its spelling are one key.
.sub deletions
    .param int key
    .local pmc outer, inner
    outer = new 'Hash'
    inner = new 'Hash'
    outer['inner'] = inner
    $S0 = key
    outer[$S0] = 1
    inner[key] = 2
    inner['kept'] = 3
    delete outer[key]
    delete outer['inner'; $S0]
    delete outer['missing'; $S0]
    $I0 = elements outer
    $I1 = elements inner
    .return ($I0, $I1)
.end
