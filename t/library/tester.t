#!/usr/bin/env corella
# Test::Builder::Tester, Test::Builder::Test and parrotlib.

.namespace ['Test'; 'Builder'; 'Tester']

.sub main :main
    load_bytecode 'Test/Builder/Tester.pbc'
    load_bytecode 'Test/Builder/Test.pbc'
    load_bytecode 'parrotlib.pbc'
    .local pmc builder, facts
    builder = new ['Test'; 'Builder']
    plan(6)
    test_pass('first')
    test_fail()
    test_diag("two\nlines")
    builder.'ok'(1, 'first')
    builder.'ok'(0)
    builder.'diag'('two')
    builder.'diag'('lines')
    test_test('results and diagnostics')

    # The verdict on a mismatch goes to a string, since it is a failure.
    $P0 = get_global '$real_builder'
    $P1 = new 'StringHandle'
    $P1.'open'('verdict', 'w')
    facts = new 'Hash'
    facts['output'] = $P1
    facts['diag_output'] = $P1
    $P2 = new ['Test'; 'Builder'; 'Output'], facts
    facts['output'] = $P2
    $P2 = get_hll_global ['Test'; 'Builder'], 'create'
    $P2 = $P2(facts)
    set_global '$real_builder', $P2
    test_out('ok 3 - wanted')
    builder.'ok'(1, 'got')
    $I0 = test_test('differs')
    set_global '$real_builder', $P0
    $S0 = $P1.'readall'()
    $I0 = index $S0, "# output mismatch\n# have: ok 3 - got\n# want: ok 3 - wanted\n"
    $I0 = isgt $I0, 0
    $P0.'ok'($I0, 'a mismatch is shown')

    $P1 = get_hll_global ['Test'; 'Builder'; 'Test'], 'create'
    facts = new 'Hash'
    facts['number'] = 3
    facts['description'] = 'adds'
    $P2 = $P1(facts)
    $S0 = $P2.'report'()
    same($S0, 'not ok 3 - adds')
    facts['skip'] = 1
    facts['reason'] = 'slow'
    $P2 = $P1(facts)
    $P2 = $P2.'status'()
    $S0 = $P2['reason']
    same($S0, 'slow')

    $P1 = get_hll_global ['_parrotlib'], 'include_file_location'
    $S0 = $P1('stdio.pasm')
    same($S0, 'corella:stdio.pasm')
    $S0 = $P1('absent.pasm')
    same($S0, '')
.end

.sub same :anon
    .param string have
    .param string want
    $I0 = iseq have, want
    $P0 = get_global '$real_builder'
    $P0.'ok'($I0, want)
.end
