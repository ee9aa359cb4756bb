# Assertions about exceptions. The code to try is something invokable, or PIR source.

.namespace ['Test'; 'More'; 'Deferred']

.sub 'define_throws' :anon :load
    load_bytecode 'Test/More/Text.pbc'
.end

.sub 'dies_ok'
    .param pmc code
    .param pmc description :optional
    .param string todo :named('todo') :optional
    ($I0, $S0) = attempt(code)
    .tailcall verdict($I0, description, todo, 'no error thrown')
.end

.sub 'lives_ok'
    .param pmc code
    .param pmc description :optional
    .param string todo :named('todo') :optional
    ($I0, $S0) = attempt(code)
    $I0 = not $I0
    .tailcall verdict($I0, description, todo, $S0)
.end

.sub 'throws_like'
    .param pmc code
    .param string pattern
    .param pmc description :optional
    .param string todo :named('todo') :optional
    ($I0, $S0) = attempt(code)
    if $I0 goto threw
    .tailcall verdict(0, description, todo, 'no error thrown')
  threw:
    .tailcall like($S0, pattern, description, 'todo' => todo)
.end

.sub 'throws_substring'
    .param pmc code
    .param string text
    .param pmc description :optional
    .param string todo :named('todo') :optional
    ($I0, $S0) = attempt(code)
    if $I0 goto threw
    .tailcall verdict(0, description, todo, 'no error thrown')
  threw:
    .tailcall substring($S0, text, description, 'todo' => todo)
.end

.sub 'throws_type'
    .param pmc code
    .param int wanted
    .param string description :optional
    .param string todo :named('todo') :optional
    .local string message
    .local int type, passed
    ($I0, message, type) = attempt(code)
    if $I0 goto threw
    description .= ": expected to throw but doesn't"
    .tailcall verdict(0, description, todo)
  threw:
    description .= ': throws expected type'
    passed = iseq type, wanted
    verdict(passed, description, todo, 'Have: ', type, "\nWant: ", wanted)
    $P0 = get_hll_global ['Test'; 'More'], 'diag'
    $P0('exception message is: "', message, '"')
    .return (passed)
.end

# Returns whether the code threw, with the exception's message and type. Source that does not
# compile counts as throwing.
.sub 'attempt' :anon
    .param pmc code
    push_eh threw
    $I0 = isa code, 'String'
    if $I0 goto compile
    $I0 = does code, 'invokable'
    if $I0 goto run
    $I0 = isa code, 'Object'
    if $I0 goto run
  compile:
    $S0 = code
    $P0 = compreg 'PIR'
    $P0 = $P0($S0)
    code = $P0.'first_sub_in_const_table'()
  run:
    code()
    pop_eh
    .return (0, '', 0)
  threw:
    .get_results ($P0)
    finalize $P0
    pop_eh
    $S0 = $P0['message']
    $I0 = $P0['type']
    .return (1, $S0, $I0)
.end
