# Assertions about text.

.namespace ['Test'; 'More'; 'Deferred']

.sub 'define_text' :anon :load
    load_bytecode 'Test/More/Values.pbc'
.end

.sub 'substring'
    .param string target
    .param string text
    .param pmc description :optional
    .param string todo :named('todo') :optional
    $I0 = index target, text
    $I0 = isge $I0, 0
    .tailcall verdict($I0, description, todo, "substring failed: '", target, "' does not contain '", text, "'")
.end

# Passes if a Perl 6 style pattern matches anywhere in `target`. A faulty pattern fails the test.
.sub 'like'
    .param string target
    .param string pattern
    .param pmc description :optional
    .param string todo :named('todo') :optional
    .local pmc program
    load_bytecode 'Test/More/Pattern.pbc'
    load_bytecode 'Test/More/Match.pbc'
    $P0 = get_hll_global ['Test'; 'More'; 'Pattern'], 'compile'
    push_eh faulty
    program = $P0(pattern)
    pop_eh
    $P0 = get_hll_global ['Test'; 'More'; 'Match'], 'search'
    $I0 = $P0(program, target)
    .tailcall verdict($I0, description, todo, "match failed: target '", target, "' does not match pattern '", pattern, "'")
  faulty:
    .get_results ($P0)
    pop_eh
    $S0 = $P0['message']
    .tailcall verdict(0, description, todo, 'rule error: ', $S0, " in pattern '", pattern, "'")
.end
