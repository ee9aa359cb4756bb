# Writes lines of TAP to two handles, `output` and `diag_output`. Both default to standard output.

.namespace ['Test'; 'Builder'; 'Output']

.sub 'define' :anon :load
    $P0 = newclass ['Test'; 'Builder'; 'Output']
    addattribute $P0, 'output'
    addattribute $P0, 'diag_output'
.end

.sub 'init' :vtable :method
    $P0 = getstdout
    setattribute self, 'output', $P0
    setattribute self, 'diag_output', $P0
.end

.sub 'init_pmc' :vtable :method
    .param pmc handles
    $P0 = handle_or_stdout(handles, 'output')
    setattribute self, 'output', $P0
    $P0 = handle_or_stdout(handles, 'diag_output')
    setattribute self, 'diag_output', $P0
.end

.sub 'handle_or_stdout' :anon
    .param pmc handles
    .param string name
    $P0 = handles[name]
    unless null $P0 goto given
    $P0 = getstdout
  given:
    .return ($P0)
.end

.sub 'output' :method
    $P0 = getattribute self, 'output'
    .return ($P0)
.end

.sub 'diag_output' :method
    $P0 = getattribute self, 'diag_output'
    .return ($P0)
.end

.sub 'write' :method
    .param string message
    $P0 = getattribute self, 'output'
    emit($P0, message)
.end

.sub 'diag' :method
    .param pmc parts :slurpy
    $S0 = join '', parts
    if $S0 == '' goto done
    $I0 = ord $S0
    if $I0 == 35 goto commented    # '#'
    $S0 = concat '# ', $S0
  commented:
    $P0 = getattribute self, 'diag_output'
    emit($P0, $S0)
  done:
.end

# Lines after the first become comments, so that no text can pass for a result.
.sub 'emit' :anon
    .param pmc handle
    .param string message
    if message == '' goto done
    $I0 = index message, "\n"
    if $I0 < 0 goto one_line
    $P0 = split "\n", message
    message = join "\n# ", $P0
    $P0 = split "\n# #", message
    message = join "\n#", $P0
  one_line:
    message .= "\n"
    handle.'print'(message)
  done:
.end
