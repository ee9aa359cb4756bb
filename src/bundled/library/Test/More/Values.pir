# Assertions about single values, and the diagnostics that they share with the others.

.namespace ['Test'; 'More'; 'Deferred']

.sub 'isnt'
    .param pmc have
    .param pmc unwanted
    .param pmc description :optional
    .param string todo :named('todo') :optional
    .local int passed
    if null have goto identity
    if null unwanted goto identity
    passed = isne have, unwanted
    goto record
  identity:
    passed = isntsame have, unwanted
  record:
    verdict(passed, description, todo)
    if passed goto done
    explain(have, unwanted, 'not ')
  done:
    .return (passed)
.end

.sub 'is_null'
    .param pmc have
    .param pmc description :optional
    .param string todo :named('todo') :optional
    null $P0
    $P1 = get_hll_global ['Test'; 'More'], 'is'
    .tailcall $P1(have, $P0, description, 'todo' => todo)
.end

.sub 'isa_ok'
    .param pmc object
    .param pmc class
    .param string name :optional
    .param int has_name :opt_flag
    .param string todo :named('todo') :optional
    .local int passed
    .local string wanted, actual
    if has_name goto named
    name = 'The object'
  named:
    wanted = class
    passed = 0
    actual = 'null'
    if null object goto record
    passed = isa object, class
    actual = typeof object
  record:
    $S0 = concat name, ' isa '
    $S0 .= wanted
    .tailcall verdict(passed, $S0, todo, name, " isn't a ", wanted, " it's a ", actual)
.end

# Records a result. If it is a failure, any further arguments are joined into its diagnostic.
.sub 'verdict'
    .param int passed
    .param pmc description
    .param string todo
    .param pmc diagnostic :slurpy
    $P0 = get_hll_global ['Test'; 'More'], '_test'
    $P0.'record'(passed, description, todo)
    if passed goto done
    unless diagnostic goto done
    $P0.'diag'(diagnostic :flat)
  done:
    .return (passed)
.end

.sub 'explain'
    .param pmc have
    .param pmc want
    .param string negation
    $S0 = show(have)
    $S1 = show(want)
    $P0 = get_hll_global ['Test'; 'More'], '_test'
    $P0.'diag'('Have: ', $S0, "\nWant: ", negation, $S1)
.end

# A value as text. One that has no string form is shown by its type, so the script can go on.
.sub 'show'
    .param pmc value
    unless null value goto present
    .return ('null')
  present:
    push_eh opaque
    $S0 = value
    pop_eh
    .return ($S0)
  opaque:
    .get_results ($P0)
    finalize $P0
    pop_eh
    $S0 = typeof value
    $S0 = concat '(', $S0
    $S0 .= ')'
    .return ($S0)
.end
