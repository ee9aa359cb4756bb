# Test::More: assertions that print TAP. Each returns whether it passed, and takes an optional
# description and a named `todo` reason.
#
# Every test script compiles this file, so only the common assertions are here. The others are
# in More/, and load when they are first called.

.namespace ['Test'; 'More']

.sub 'define' :anon :load
    load_bytecode 'Test/Builder.pbc'
    $P0 = new ['Test'; 'Builder']
    set_global '_test', $P0
.end

.sub 'plan'
    .param string count
    $P0 = get_global '_test'
    $P0.'plan'(count)
.end

.sub 'done_testing'
    .param pmc count :slurpy
    $P0 = get_global '_test'
    $P0.'done_testing'(count :flat)
.end

.sub 'diag'
    .param pmc parts :slurpy
    $P0 = get_global '_test'
    $P0.'diag'(parts :flat)
.end

.sub 'ok'
    .param pmc value
    .param pmc description :optional
    .param string todo :named('todo') :optional
    $I0 = istrue value
    $P0 = get_global '_test'
    .tailcall $P0.'record'($I0, description, todo)
.end

.sub 'nok'
    .param pmc value
    .param pmc description :optional
    .param string todo :named('todo') :optional
    $I0 = isfalse value
    $P0 = get_global '_test'
    .tailcall $P0.'record'($I0, description, todo)
.end

# The type of `want` decides how to compare: as integers, strings or floats, or else with `eq`.
.sub 'is'
    .param pmc have
    .param pmc want
    .param pmc description :optional
    .param num precision :optional
    .param int has_precision :opt_flag
    .param string todo :named('todo') :optional
    .local int passed
    if null have goto identity
    if null want goto identity
    if has_precision goto floats
    $I0 = isa want, 'Integer'
    if $I0 goto integers
    $I0 = isa want, 'String'
    if $I0 goto strings
    $I0 = isa want, 'Float'
    if $I0 goto floats
    passed = iseq have, want
    goto record
  identity:
    passed = issame have, want
    goto record
  integers:
    $I0 = have
    $I1 = want
    passed = iseq $I0, $I1
    goto record
  strings:
    $S0 = have
    $S1 = want
    passed = iseq $S0, $S1
    goto record
  floats:
    $N0 = have
    $N1 = want
    passed = iseq $N0, $N1
    if passed goto record
    unless has_precision goto record
    $N0 -= $N1
    abs $N0
    passed = isle $N0, precision
  record:
    $P0 = get_global '_test'
    $P0.'record'(passed, description, todo)
    if passed goto done
    load_bytecode 'Test/More/Values.pbc'
    $P0 = get_hll_global ['Test'; 'More'; 'Deferred'], 'explain'
    $P0(have, want, '')
  done:
    .return (passed)
.end

.macro deferred(name, file)
.sub .name
    .param pmc positional :slurpy
    .param pmc named :slurpy :named
    load_bytecode .file
    $P0 = get_hll_global ['Test'; 'More'; 'Deferred'], .name
    .tailcall $P0(positional :flat, named :flat :named)
.end
.endm

.deferred('isnt', 'Test/More/Values.pbc')
.deferred('is_null', 'Test/More/Values.pbc')
.deferred('isa_ok', 'Test/More/Values.pbc')
.deferred('is_deeply', 'Test/More/Deep.pbc')
.deferred('like', 'Test/More/Text.pbc')
.deferred('substring', 'Test/More/Text.pbc')
.deferred('dies_ok', 'Test/More/Throws.pbc')
.deferred('lives_ok', 'Test/More/Throws.pbc')
.deferred('throws_like', 'Test/More/Throws.pbc')
.deferred('throws_substring', 'Test/More/Throws.pbc')
.deferred('throws_type', 'Test/More/Throws.pbc')
.deferred('skip', 'Test/More/Flow.pbc')
.deferred('skip_all', 'Test/More/Flow.pbc')
.deferred('todo', 'Test/More/Flow.pbc')
.deferred('subtest', 'Test/More/Flow.pbc')
