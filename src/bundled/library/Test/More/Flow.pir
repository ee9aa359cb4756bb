# Skipping, TODO tests and subtests.

.namespace ['Test'; 'More'; 'Deferred']

# skip(), skip(count), skip(reason) or skip(count, reason).
.sub 'skip'
    .param pmc arguments :slurpy
    $I0 = elements arguments
    if $I0 != 1 goto record
    $P0 = arguments[0]
    $I0 = isa $P0, 'String'
    unless $I0 goto record
    unshift arguments, 1
  record:
    $P0 = get_hll_global ['Test'; 'More'], '_test'
    $P0.'skip'(arguments :flat)
.end

.sub 'skip_all'
    .param string reason :optional
    $P0 = get_hll_global ['Test'; 'More'], '_test'
    $P0.'skip_all'(reason)
.end

# todo(passed, description, reason)
.sub 'todo'
    .param pmc arguments :slurpy
    $P0 = get_hll_global ['Test'; 'More'], '_test'
    .tailcall $P0.'todo'(arguments :flat)
.end

# Runs `body` as an indented run of its own, which counts as one test of the enclosing run. It
# passes if it ran some tests, none failed, and it kept any plan that it made.
.sub 'subtest'
    .param string name
    .param pmc body
    .param string todo :named('todo') :optional
    .local pmc builder, run, outer
    .local int passed
    builder = get_hll_global ['Test'; 'More'], '_test'
    $S0 = concat '# Subtest: ', name
    builder.'write'($S0)

    # Every builder holds the same Hash, so it is its contents that change.
    run = getattribute builder, 'run'
    $P0 = get_hll_global ['Test'; 'Builder'], 'new_run'
    outer = $P0()
    $P0 = new ['Test'; 'More'; 'Indented']
    $P1 = run['output']
    setattribute $P0, 'outer', $P1
    outer['output'] = $P0
    exchange(run, outer)
    run['parent'] = outer
    $P0 = new 'Continuation'
    set_label $P0, skipped
    run['leave_subtest'] = $P0

    push_eh threw
    body()
    pop_eh
    builder.'finish'()
    passed = all_passed(builder)
    exchange(run, outer)
    .tailcall builder.'record'(passed, name, todo)
  skipped:
    pop_eh
    $S0 = run['skipped']
    exchange(run, outer)
    builder.'skip'(1, $S0)
    .return (1)
  threw:
    .get_results ($P0)
    pop_eh
    exchange(run, outer)
    rethrow $P0
.end

.sub 'exchange' :anon
    .param pmc one
    .param pmc other
    $P0 = split ' ', 'output testplan results footer parent leave_subtest skipped'
  next:
    $S0 = shift $P0
    $P1 = one[$S0]
    $P2 = other[$S0]
    one[$S0] = $P2
    other[$S0] = $P1
    if $P0 goto next
.end

.sub 'all_passed' :anon
    .param pmc builder
    .local pmc results, plan
    .local int remaining
    results = builder.'results'()
    remaining = elements results
    if remaining == 0 goto failed
    plan = builder.'testplan'()
    unless plan goto next
    $S0 = plan.'footer'(remaining)
    if $S0 != '' goto failed
  next:
    dec remaining
    $I0 = results[remaining]
    unless $I0 goto failed
    if remaining goto next
    .return (1)
  failed:
    .return (0)
.end

# A subtest's output: it indents each line and hands it to the enclosing output.
.namespace ['Test'; 'More'; 'Indented']

.sub 'define_indented' :anon :load
    $P0 = newclass ['Test'; 'More'; 'Indented']
    addattribute $P0, 'outer'
.end

.sub 'write' :method
    .param string message
    .local pmc outer, lines
    .local string margin
    if message == '' goto done
    outer = getattribute self, 'outer'
    lines = split "\n", message
    margin = '    '
  next:
    $S0 = shift lines
    $S0 = concat margin, $S0
    outer.'write'($S0)
    margin = '    # '
    if lines goto next
  done:
.end

.sub 'diag' :method
    .param string message
    if message == '' goto done
    message = concat '# ', message
    self.'write'(message)
  done:
.end
