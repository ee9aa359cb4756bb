#!/usr/bin/env corella
# Capture.

.include 't/pmc/fails.pir'

.sub main :main
    .include 'test_more.pir'
    .local pmc node
    $P0 = subclass 'Capture', 'Node'
    node = new $P0
    push node, 'child'
    node['0'] = 'named'
    $S0 = node[0]
    is($S0, 'child', 'an int key is positional')
    $S0 = node['0']
    is($S0, 'named', 'a string key is not')
    $P0 = node.'list'()
    push $P0, 'second'
    $I0 = elements node
    is($I0, 2, 'list is the array itself')
    $P0 = node.'hash'()
    delete $P0['0']
    $I0 = exists node['0']
    nok($I0, 'hash is the Hash itself')
    $P0 = clone node
    $S0 = pop $P0
    $I0 = elements node
    is($I0, 2, 'a clone has its own parts')
    $P0 = box 1
    .fails({setref node, $P0}, 'Can only set a capture to another capture')
    setattribute node, 'array', node
    .fails({$S0 = node[0]}, 'maximum recursion depth exceeded')
    done_testing()
.end
