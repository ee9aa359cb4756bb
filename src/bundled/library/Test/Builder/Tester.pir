# Tests a test module. Once this is loaded, what the shared Test::Builder writes is collected.
# `test_out`, `test_pass`, `test_fail` and `test_diag` say what it should be, and `test_test`
# compares the two, as one real test of the `plan`.

.namespace ['Test'; 'Builder'; 'Tester']

.sub 'define' :anon :load
    load_bytecode 'Test/Builder.pbc'
    $P0 = newclass ['Test'; 'Builder'; 'Tester'; 'Output']
    addattribute $P0, 'lines'
    addattribute $P0, 'diagnostics'
    $P0 = new ['Test'; 'Builder'; 'Tester'; 'Output']
    set_global '$expected', $P0
    $P0 = new ['Test'; 'Builder'; 'Tester'; 'Output']
    set_global '$actual', $P0

    .local pmc options
    options = new 'Hash'
    $P1 = get_hll_global ['Test'; 'Builder'], 'create'
    $P1 = $P1(options)
    set_global '$real_builder', $P1
    options['output'] = $P0
    $P1 = new ['Test'; 'Builder'], options
    set_global '$tested_builder', $P1
.end

.sub 'plan'
    .param int count
    $P0 = get_global '$real_builder'
    $P0.'plan'(count)
.end

.sub 'test_out'
    .param string line
    $P0 = get_global '$expected'
    $P0.'write'(line)
.end

.sub 'test_diag'
    .param string line
    $P0 = get_global '$expected'
    $P0.'diag'(line)
.end

.sub 'test_err'
    .param string line
    test_diag(line)
.end

.sub 'test_pass'
    .param string description :optional
    expect_result('ok ', description)
.end

.sub 'test_fail'
    .param string description :optional
    expect_result('not ok ', description)
.end

# The number is that of the next test, after those that are expected already.
.sub 'expect_result' :anon
    .param string line
    .param string description
    $P0 = get_global '$expected'
    $P0 = getattribute $P0, 'lines'
    $I0 = elements $P0
    $P0 = get_global '$actual'
    $P0 = getattribute $P0, 'lines'
    $I1 = elements $P0
    $I0 -= $I1
    $P0 = get_global '$tested_builder'
    $P0 = $P0.'results'()
    $I1 = elements $P0
    $I0 += $I1
    inc $I0
    $S0 = $I0
    line .= $S0
    if description == '' goto expect
    line .= ' - '
    line .= description
  expect:
    test_out(line)
.end

.sub 'test_test'
    .param string description
    .local pmc builder
    .local int passed
    $S0 = mismatch('lines', 'output')
    $S1 = mismatch('diagnostics', 'diagnostic')
    $S0 .= $S1
    passed = iseq $S0, ''
    builder = get_global '$real_builder'
    builder.'ok'(passed, description)
    builder.'diag'($S0)
    .return (passed)
.end

# Empties one list of both outputs, and says how they differed, if they did.
.sub 'mismatch' :anon
    .param string list
    .param string message
    .local string have, want
    $P0 = get_global '$actual'
    have = $P0.'take'(list)
    $P0 = get_global '$expected'
    want = $P0.'take'(list)
    if have != want goto differ
    .return ('')
  differ:
    message .= " mismatch\nhave: "
    message .= have
    message .= "\nwant: "
    message .= want
    message .= "\n"
    .return (message)
.end

.namespace ['Test'; 'Builder'; 'Tester'; 'Output']

.sub 'init' :vtable :method
    $P0 = new 'ResizableStringArray'
    setattribute self, 'lines', $P0
    $P0 = new 'ResizableStringArray'
    setattribute self, 'diagnostics', $P0
.end

.sub 'write' :method
    .param string line
    $P0 = getattribute self, 'lines'
    push $P0, line
.end

.sub 'diag' :method
    .param pmc parts :slurpy
    $S0 = join '', parts
    $P0 = getattribute self, 'diagnostics'
    push $P0, $S0
.end

.sub 'take' :method
    .param string list
    $P0 = getattribute self, list
    $S0 = join "\n", $P0
    $P0 = 0
    .return ($S0)
.end
