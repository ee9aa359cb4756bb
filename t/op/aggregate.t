#!/usr/bin/env corella
# Keys of several parts, null aggregates, fetch and vivify.

.include 't/pmc/fails.pir'

.sub main :main
    .include 'test_more.pir'
    .local pmc root, rows, nothing
    root = new 'Hash'
    rows = vivify root, 'rows', ['ResizablePMCArray']
    $P0 = vivify rows, 1, ['Hash']
    root['rows'; 1; 'name'] = 'ada'
    $S0 = $P0['name']
    is($S0, 'ada', 'a key of three parts')
    $P1 = vivify rows, 1, ['Hash']
    $I0 = issame $P0, $P1
    ok($I0, 'vivify gives what is there')
    $P1 = fetch rows, 0, ['Integer']
    is($P1, 0, 'fetch makes what is missing')
    $I0 = exists rows[0]
    nok($I0, 'but does not store it')

    $I0 = defined root['rows'; -1; 'name']
    ok($I0, 'defined goes inside')
    delete root['rows'; 1; 'name']
    $I0 = exists root['rows'; 1; 'name']
    nok($I0, 'so do delete and exists')
    $I0 = elements rows
    is($I0, 2, 'and only the innermost element goes')
    $P0 = root['columns'; 0]
    is_null($P0, 'reading through something missing gives null')
    .fails({root['columns'; 0] = 1}, 'Cannot autovivify nested hashes')
    .fails({rows[0; 0] = 1}, 'Cannot autovivify nested arrays')

    null nothing
    $I0 = defined nothing
    nok($I0, 'null is not defined')
    $I0 = exists nothing['x']
    nok($I0, 'and has no elements')
    .fails({$P0 = nothing[0]}, 'Null PMC access in get_pmc_keyed_int()')
    done_testing()
.end
