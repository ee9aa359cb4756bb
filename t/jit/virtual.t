#!/usr/bin/env corella
# Objects, handlers and frames that compiled code leaves out are there when a program looks.

.include 'except_types.pasm'

.sub main :main
    .include 'test_more.pir'
    $P0 = newclass 'Pair'
    addattribute $P0, 'left'
    addattribute $P0, 'right'
    shared_parts()
    counters()
    early_returns()
    mixed_numbers()
    done_testing()
.end

# The last round escapes, with one array in both attributes.
.sub shared_parts
    .local int i, total
    .local pmc pair, list
  again:
    list = new 'ResizablePMCArray'
    push list, i
    pair = new 'Pair'
    setattribute pair, 'left', list
    setattribute pair, 'right', list
    $P0 = getattribute pair, 'right'
    $I0 = $P0[0]
    total += $I0
    inc i
    if i < 100 goto again
    is(total, 4950, 'values go through objects that nothing keeps')
    $P0 = getattribute pair, 'left'
    $P1 = getattribute pair, 'right'
    $I0 = issame $P0, $P1
    ok($I0, 'what was shared is one object')
    push $P0, 7
    $S0 = join ',', list
    is($S0, '99,7', 'which can grow')
.end

.sub counters
    .local int i
    .local pmc all
    all = new 'ResizablePMCArray'
  again:
    $P0 = counter(i)
    $P0()
    push all, $P0
    inc i
    if i < 100 goto again
    $P0 = all[50]
    $I0 = $P0()
    is($I0, 52, 'each closure has its own scope')
    $P0 = all[99]
    $I0 = $P0()
    is($I0, 101, 'the last too')
.end

.sub counter
    .param int start
    $P0 = box start
    .lex '$count', $P0
    .const 'Sub' step = 'step'
    $P1 = newclosure step
    .return ($P1)
.end

.sub step :outer('counter')
    $P0 = find_lex '$count'
    $P0 = $P0 + 1
    store_lex '$count', $P0
    .return ($P0)
.end

.sub early_returns
    .local int i, total
  again:
    $I0 = clamp(i, .CONTROL_RETURN)
    total += $I0
    inc i
    if i < 100 goto again
    is(total, 3725, 'an inner block returns from its sub by exception')
    push_eh passed_on
    clamp(70, .CONTROL_LOOP_LAST)
  passed_on:
    .get_results ($P0)
    pop_eh
    $I0 = $P0['type']
    is($I0, .CONTROL_LOOP_LAST, 'another type passes that handler by')
    $P1 = $P0['resume']
    $I0 = defined $P1
    ok($I0, 'and is a whole exception')
.end

.sub clamp
    .param pmc number
    .param pmc type
    .lex '$number', number
    .lex '$type', type
    $P0 = new 'ExceptionHandler'
    set_label $P0, returned
    $P0.'handle_types'(.CONTROL_RETURN)
    push_eh $P0
    .const 'Sub' block = 'clamp_block'
    capture_lex block
    block()
    .return (number)
  returned:
    .get_results ($P1)
    $P2 = getattribute $P1, 'payload'
    .return ($P2)
.end

.sub clamp_block :outer('clamp')
    $P0 = find_lex '$number'
    if $P0 <= 50 goto done
    $P1 = new 'Exception'
    $P2 = find_lex '$type'
    $I0 = $P2
    $P1['type'] = $I0
    $P2 = box 50
    setattribute $P1, 'payload', $P2
    throw $P1
  done:
.end

.sub mixed_numbers
    .local int i, integers
    .local pmc values, total
    values = new 'ResizablePMCArray'
    push values, 3
    push values, 0.5
    total = box 0
  again:
    $I0 = i % 2
    $P0 = values[$I0]
    $P1 = double($P0)
    total = total + $P1
    $I0 = isa $P1, 'Integer'
    integers += $I0
    inc i
    if i < 100 goto again
    is(total, 350, 'one instruction adds Integers and Floats by turns')
    is(integers, 50, 'and each keeps its type')
    $P0 = box 0x4000000000000000
    $S0 = double($P0)
    is($S0, '9223372036854775808', 'an overflow there still gives a BigInt')
.end

.sub double
    .param pmc number
    $P0 = number + number
    .return ($P0)
.end
