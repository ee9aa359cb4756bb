# The part of Test::Builder that plain passes do not need: failures, directives and escapes.

.namespace ['Test'; 'Builder'; 'Report']

.sub 'result'
    .param pmc builder
    .param int passed
    .param string description
    .local string line
    line = count(builder, passed, passed)
    if description == '' goto write
    $I0 = is_stream(builder)
    unless $I0 goto describe
    description = escape_for_tap(description)
  describe:
    line .= ' - '
    line .= description
  write:
    builder.'write'(line)
    if passed goto done
    locate(builder)
  done:
    .return (passed)
.end

.sub 'todo'
    .param pmc builder
    .param int passed
    .param string description :optional
    .param string reason :optional
    .local string line
    line = count(builder, passed, 1)
    line .= ' # TODO '
    line .= reason
    if passed goto write
    line .= "\n\tFailed (TODO) test '"
    line .= description
    line .= "'"
  write:
    builder.'write'(line)
    if passed goto done
    locate(builder)
  done:
    .return (passed)
.end

.sub 'skip'
    .param pmc builder
    .param int remaining :optional
    .param int has_count :opt_flag
    .param string reason :optional
    .param int has_reason :opt_flag
    if has_count goto counted
    remaining = 1
  counted:
    if has_reason goto next
    reason = 'skipped'
  next:
    if remaining <= 0 goto done
    $S0 = count(builder, 1, 1)
    $S0 .= ' #skip '
    $S0 .= reason
    builder.'write'($S0)
    dec remaining
    goto next
  done:
.end

# Ends the program or, in a subtest, just the subtest.
.sub 'skip_all'
    .param pmc builder
    .param string reason
    $P0 = builder.'testplan'()
    unless $P0 goto unplanned
    die 'Cannot skip_all() with a plan!'
  unplanned:
    $S0 = concat '1..0 # SKIP ', reason
    builder.'write'($S0)
    $P0 = getattribute builder, 'run'
    $P1 = $P0['leave_subtest']
    if null $P1 goto whole_file
    $P0['skipped'] = reason
    $P1()
  whole_file:
    exit 0
.end

# The line is never indented: harnesses older than TAP 14 do not look inside subtests.
.sub 'bail_out'
    .param pmc builder
    .param string reason
    $S0 = 'Bail out!'
    if reason == '' goto write
    $S0 .= '  '
    $S0 .= reason
  write:
    $P0 = outermost_output(builder)
    $P0.'write'($S0)
    exit 0
.end

# Adds a test to the run, and returns the start of its line.
.sub 'count' :anon
    .param pmc builder
    .param int passed
    .param int counts_as_passed
    $P0 = builder.'results'()
    push $P0, counts_as_passed
    $I0 = elements $P0
    $S0 = $I0
    $S0 = concat 'ok ', $S0
    if passed goto done
    $S0 = concat 'not ', $S0
  done:
    .return ($S0)
.end

.sub 'outermost_output' :anon
    .param pmc builder
    $P0 = getattribute builder, 'run'
  outwards:
    $P1 = $P0
    $P0 = $P1['parent']
    unless null $P0 goto outwards
    $P0 = $P1['output']
    .return ($P0)
.end

# Whether the output is bound for a harness. Any other kind, such as Test::Builder::Tester's,
# collects messages to compare them, and so gets them with no escapes and no locations.
.sub 'is_stream' :anon
    .param pmc builder
    $P0 = outermost_output(builder)
    $I0 = isa $P0, ['Test'; 'Builder'; 'Output']
    .return ($I0)
.end

# Names the innermost caller that is not in Test::Builder or Test::More.
.sub 'locate' :anon
    .param pmc builder
    .local pmc interp, place
    .local string file, builder_files, more_files
    .local int depth
    $I0 = is_stream(builder)
    unless $I0 goto done

    interp = getinterp
    depth = 0
    place = interp.'caller_location'(depth)
    file = place['file']
    $I0 = index file, 'Builder/Report.'
    $S0 = substr file, 0, $I0
    builder_files = concat $S0, 'Builder'
    more_files = concat $S0, 'More'
  outwards:
    inc depth
    place = interp.'caller_location'(depth)
    if null place goto done
    file = place['file']
    $I0 = index file, builder_files
    if $I0 == 0 goto outwards
    $I0 = index file, more_files
    if $I0 == 0 goto outwards
    $S0 = place['line']
    builder.'diag'('  at ', file, ' line ', $S0, '.')
  done:
.end

# A lone backslash reads as itself, so text that holds no `#` and no pair of them stays as it is.
.sub 'escape_for_tap' :anon
    .param string text
    $I0 = index text, '#'
    if $I0 >= 0 goto special
    $I0 = index text, "\\\\"
    if $I0 < 0 goto done
  special:
    $P0 = split "\\", text
    text = join "\\\\", $P0
    $P0 = split '#', text
    text = join "\\#", $P0
  done:
    .return (text)
.end
