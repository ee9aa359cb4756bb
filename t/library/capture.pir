# Runs `body` against a Test::Builder of its own, and returns the TAP that it printed.
.sub 'capture'
    .param pmc body
    .local pmc handle, options, usual
    handle = new 'StringHandle'
    handle.'open'('tap', 'w')
    options = new 'Hash'
    options['output'] = handle
    options['diag_output'] = handle
    $P0 = new ['Test'; 'Builder'; 'Output'], options
    options = new 'Hash'
    options['output'] = $P0
    $P0 = get_hll_global ['Test'; 'Builder'], 'create'
    $P0 = $P0(options)

    usual = get_hll_global ['Test'; 'More'], '_test'
    set_hll_global ['Test'; 'More'], '_test', $P0
    body()
    set_hll_global ['Test'; 'More'], '_test', usual
    $S0 = handle.'readall'()
    .return ($S0)
.end

# Asserts that the sub called `name` prints `expected`, apart from the locations of failures.
.sub 'prints'
    .param string name
    .param string expected
    .local pmc lines, kept
    $P0 = get_global name
    $S0 = capture($P0)
    lines = split "\n", $S0
    kept = new 'ResizableStringArray'
  next:
    $S0 = shift lines
    $I0 = index $S0, '#   at '
    if $I0 >= 0 goto dropped
    push kept, $S0
  dropped:
    if lines goto next
    $S0 = join "\n", kept
    is($S0, expected, name)
.end
