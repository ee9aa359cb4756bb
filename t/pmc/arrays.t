#!/usr/bin/env corella
# The fixed and resizable arrays, and their iterator.

.include 'iterator.pasm'
.include 't/pmc/fails.pir'

.sub main :main
    .include 'test_more.pir'
    .local pmc types
    types = split ' ', 'PMC String Integer Float Boolean'
  next_type:
    $S0 = shift types
    fixed($S0)
    resizable($S0)
    if types goto next_type
    conversions()
    descriptions()
    missing_elements()
    splicing()
    equality()
    iteration()
    done_testing()
.end

.sub holds
    .param pmc array
    .param string expected
    .param string description
    $S0 = join ',', array
    is($S0, expected, description)
.end

.sub list
    .param pmc items :slurpy
    .return (items)
.end

.sub fixed
    .param string type
    type = 'Fixed' . type
    type .= 'Array'
    $P0 = new type, 3
    $P0.'fill'(0)
    $P0[-1] = 1
    holds($P0, '0,0,1', type)
    $P1 = clone $P0
    $P1.'reverse'()
    holds($P1, '1,0,0', 'a reversed clone')
    holds($P0, '0,0,1', 'leaves the original')
    .fails({$P0 = 4}, "Can't resize")
    .fails({$I0 = $P0[3]}, 'index out of bounds')
    .fails({$P0[-4] = 1}, 'index out of bounds')
    .fails({$P0 = new type, -1}, 'illegal argument')
.end

.sub resizable
    .param string type
    type = 'Resizable' . type
    type .= 'Array'
    $P0 = new type
    push $P0, 0
    unshift $P0, 1
    $P0[2] = 1
    holds($P0, '1,0,1', type)
    $I0 = $P0[9]
    is($I0, 0, 'reading past the end gives zero')
    delete $P0[0]
    $I0 = pop $P0
    is($I0, 1, 'pop')
    $I0 = shift $P0
    is($I0, 0, 'shift')
    nok($P0, 'empty is false')
    .fails({$I0 = pop $P0}, "Can't pop from an empty array")
    .fails({$I0 = shift $P0}, "Can't shift from an empty array")
    .fails({$P0[0x7fffffffffffffff] = 1}, 'array too large')
    push $P0, 1
    $P0 = 0
    $P0 = 1
    $I0 = $P0[0]
    is($I0, 0, 'growing again does not bring back old elements')
.end

.sub conversions
    $P0 = new 'ResizableIntegerArray'
    push $P0, 2.9
    push $P0, '17 geese'
    holds($P0, '2,17', 'ints')
    $P0 = new 'ResizableBooleanArray'
    push $P0, 0.5
    push $P0, '0'
    push $P0, 'no'
    holds($P0, '1,0,1', 'booleans')
    $P1 = $P0[0]
    $S0 = typeof $P1
    is($S0, 'Boolean', 'are boxed as Boolean')
.end

.sub descriptions
    $P0 = list('a', 2)
    $S0 = $P0
    is($S0, '2', 'an array of PMCs is its size as a string')
    $S0 = get_repr $P0
    is($S0, '[ a, 2 ]', 'get_repr')
    $P1 = new 'ResizableStringArray'
    $P1.'append'($P0)
    $S0 = $P1
    is($S0, '[ "a", "2" ]', 'strings are quoted')
    push $P0, $P0
    .fails({$S0 = get_repr $P0}, 'maximum recursion depth exceeded')
.end

.sub missing_elements
    $P0 = new 'ResizablePMCArray', 2
    $P1 = new 'Undef'
    $P0[1] = $P1
    $I0 = exists $P0[0]
    nok($I0, 'a null element does not exist')
    $S0 = $P0[0]
    is($S0, '', 'and reads as the empty string')
    $I0 = exists $P0[1]
    ok($I0, 'an Undef exists')
    $I0 = defined $P0[1]
    nok($I0, 'but is not defined')
    $I0 = exists $P0[-3]
    nok($I0, 'nothing exists before the start')
    .fails({$I0 = $P0[-3]}, 'get: index out of bounds')
    .fails({delete $P0[2]}, 'delete: index out of bounds')
    $P9 = new 'ResizablePMCArray'
    delete $P9[0]
    is($P9, 0, 'deleting the first element of none does nothing')
.end

.sub splicing
    $P0 = list(1, 2, 3, 4)
    $P1 = list('x')
    splice $P0, $P1, 1, 2
    holds($P0, '1,x,4', 'splice shrinks')
    splice $P0, $P0, -1, 0
    holds($P0, '1,x,1,x,4,4', 'an array spliced into itself')
    splice $P0, $P1, 2, 0x7fffffffffffffff
    holds($P0, '1,x,x', 'the count stops at the end')
    .fails({splice $P0, $P1, 0, -1}, 'illegal argument')
    $P1 = split '', 'ab'
    assign $P0, $P1
    holds($P0, 'a,b', 'assign takes the elements of any array')
.end

.sub equality
    $P0 = list(1, 'a')
    $P1 = list(1, 'a')
    $I0 = iseq $P0, $P1
    ok($I0, 'equal elements')
    null $P2
    $P1[1] = $P2
    $I0 = iseq $P0, $P1
    nok($I0, 'a null element differs')
.end

.sub iteration
    $P0 = list('a', 'b', 'c')
    $P1 = iter $P0
    $S0 = shift $P1
    $S1 = $P1[1]
    is($S1, 'c', 'an index counts from the position')
    push $P0, 'd'
    $I0 = elements $P1
    is($I0, 2, 'elements added later are not visited')
    $P2 = clone $P1
    $P1 = .ITERATE_FROM_END
    $S0 = pop $P1
    is($S0, 'd', 'backwards')
    $S0 = shift $P2
    is($S0, 'b', 'a clone has its own position')
    $S0 = shift $P2
    .fails({$S0 = shift $P2}, 'StopIteration')
.end
