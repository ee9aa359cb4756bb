#!/usr/bin/env corella
# PMCList.

.include 't/pmc/fails.pir'

.sub main :main
    .include 'test_more.pir'
    .local pmc list
    $P0 = subclass 'PMCList', 'Agenda'
    list = new 'Agenda'
    .fails({$P0 = shift list}, "Can't shift from an empty list")
    list.'insert_by_number'(5)
    list.'insert_by_number'(1.5)
    list.'insert_by_number'('05')
    list.'insert_by_number'(3)
    $S0 = list
    is($S0, '[ 1.5 3 5 05 ]', 'insert_by_number keeps equal items in their order')
    $P1 = clone list
    $P2 = shift $P1
    $P3 = list.'shift'()
    $I0 = issame $P2, $P3
    ok($I0, 'a clone shares the items')
    $P2 = pop list
    unshift list, $P2
    $S0 = freeze list
    $P1 = thaw $S0
    $S0 = $P1
    is($S0, '[ 05 3 5 ]', 'it freezes')
    push list, list
    .fails({$S0 = list}, 'maximum recursion depth exceeded')
    list = root_new ['parrot'; 'PMCList']
    $I0 = list.'declared_early'()
    is($I0, 7, 'it has the methods that were declared before its first use')
    done_testing()
.end

.namespace ['PMCList']

.sub declared_early :method
    .return (7)
.end
