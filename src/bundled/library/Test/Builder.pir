# Test::Builder numbers results and turns them into TAP. Test modules are built on it.
#
# A builder is a handle on a run: a Hash of `output`, `testplan` and `results` (1 for each test
# that counts as passed, 0 for the others). `new` gives a handle on the shared run, and `create`
# one on a run of its own. Both take a Hash that may replace `output` and `testplan`.
#
# Every test script compiles this file, so what only failures need is in Builder/Report.pir.

.namespace ['Test'; 'Builder']

.sub 'define' :anon :load
    load_bytecode 'Test/Builder/Output.pbc'
    load_bytecode 'Test/Builder/TestPlan.pbc'
    $P0 = newclass ['Test'; 'Builder']
    addattribute $P0, 'run'
    # `new` stores each key of its Hash in an attribute, so the options must be attributes too.
    addattribute $P0, 'output'
    addattribute $P0, 'testplan'
    $P0 = new_run()
    set_global '$shared_run', $P0
.end

.sub 'new_run'
    .local pmc run
    run = new 'Hash'
    $P0 = new ['Test'; 'Builder'; 'Output'], run
    run['output'] = $P0
    $P0 = new ['Test'; 'Builder'; 'TestPlan']
    run['testplan'] = $P0
    $P0 = new 'ResizableIntegerArray'
    run['results'] = $P0
    .return (run)
.end

.sub 'init' :vtable :method
    $P0 = get_global '$shared_run'
    setattribute self, 'run', $P0
.end

.sub 'init_pmc' :vtable :method
    .param pmc options
    $P0 = get_global '$shared_run'
    attach(self, $P0, options)
.end

.sub 'create'
    .param pmc options
    $P0 = new ['Test'; 'Builder']
    $P1 = new_run()
    attach($P0, $P1, options)
    .return ($P0)
.end

.sub 'attach' :anon
    .param pmc builder
    .param pmc run
    .param pmc options
    setattribute builder, 'run', run
    $P0 = options['output']
    if null $P0 goto same_output
    run['output'] = $P0
  same_output:
    $P0 = options['testplan']
    if null $P0 goto same_plan
    run['testplan'] = $P0
  same_plan:
.end

.sub 'output' :method
    $P0 = getattribute self, 'run'
    $P0 = $P0['output']
    .return ($P0)
.end

.sub 'testplan' :method
    $P0 = getattribute self, 'run'
    $P0 = $P0['testplan']
    .return ($P0)
.end

.sub 'results' :method
    $P0 = getattribute self, 'run'
    $P0 = $P0['results']
    .return ($P0)
.end

.sub 'write' :method
    .param string line
    $P0 = self.'output'()
    $P0.'write'(line)
.end

.sub 'diag' :method
    .param pmc parts :slurpy
    $S0 = join '', parts
    $P0 = self.'output'()
    $P0.'diag'($S0)
.end

.sub 'plan' :method
    .param string count
    $P0 = self.'testplan'()
    if count == 'no_plan' goto announce
    $P0.'set_tests'(count)
  announce:
    $S0 = $P0.'header'()
    self.'write'($S0)
.end

.sub 'done_testing' :method
    .param string count :optional
    .param int has_count :opt_flag
    if has_count goto announce
    $P0 = self.'testplan'()
    if $P0 goto finish
    count = 'no_plan'
  announce:
    self.'plan'(count)
  finish:
    self.'finish'()
.end

# Writes the plan's last line, but never the same one twice.
.sub 'finish' :method
    .local pmc run
    run = getattribute self, 'run'
    $P0 = run['results']
    $I0 = elements $P0
    $P0 = run['testplan']
    $S0 = $P0.'footer'($I0)
    if $S0 == '' goto done
    $P0 = run['footer']
    if null $P0 goto write
    $S1 = $P0
    if $S0 == $S1 goto done
  write:
    run['footer'] = $S0
    self.'write'($S0)
  done:
.end

.sub 'ok' :method
    .param pmc passed
    .param pmc description :optional
    $I0 = istrue passed
    .tailcall self.'record'($I0, description, '')
.end

# Records a result, as a TODO test if `todo` gives a reason. `description` may be null.
.sub 'record' :method
    .param int passed
    .param pmc description
    .param string todo
    .local pmc run, results
    .local string text, line
    text = ''
    if null description goto described
    text = description
  described:
    unless todo goto counts
    .tailcall self.'todo'(passed, text, todo)
  counts:
    unless passed goto report
    if text == '' goto plain
    $I0 = index text, '#'
    if $I0 >= 0 goto report
    $I0 = index text, "\\\\"
    if $I0 >= 0 goto report
  plain:
    run = getattribute self, 'run'
    results = run['results']
    push results, 1
    $I0 = elements results
    line = $I0
    line = concat 'ok ', line
    if text == '' goto write
    line .= ' - '
    line .= text
  write:
    $P0 = run['output']
    $P0.'write'(line)
    .return (1)
  report:
    .tailcall reporter('result', self, passed, text)
.end

.sub 'todo' :method
    .param pmc arguments :slurpy
    .tailcall reporter('todo', self, arguments :flat)
.end

.sub 'skip' :method
    .param pmc arguments :slurpy
    reporter('skip', self, arguments :flat)
.end

.sub 'skip_all' :method
    .param string reason :optional
    reporter('skip_all', self, reason)
.end

.sub 'BAILOUT' :method
    .param string reason :optional
    reporter('bail_out', self, reason)
.end

.sub 'reporter' :anon
    .param string name
    .param pmc arguments :slurpy
    load_bytecode 'Test/Builder/Report.pbc'
    $P0 = get_hll_global ['Test'; 'Builder'; 'Report'], name
    .tailcall $P0(arguments :flat)
.end
