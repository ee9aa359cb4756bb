# The families of ops that `ops.pir` holds but cannot run on plain values.

.include 'scope.inc'
.include 'interpinfo.pasm'

.sub aggregates :outer(scope) :tag('frozen')
    $P0 = split ',', 'b,c,d'
    unshift $P0, 'a'
    push $P0, 'e'
    $S0 = pop $P0
    $S1 = shift $P0
    $P1 = split '', 'xy'
    splice $P0, $P1, 1, 1
    delete $P0[0]
    $I0 = elements $P0
    $S2 = join '-', $P0
    $P2 = iter $P0
    $S3 = shift $P2
    $P3 = new 'Hash'
    $P4 = fetch $P3, 'a', 'Integer'
    $I1 = exists $P3['a']
    $P4 = vivify $P3, 'a', 'Integer'
    $I2 = defined $P3['a']
    $S4 = sprintf '%s/%3s/%s', $P0
    .return ($S0, $S1, $I0, $S2, $S3, $I1, $I2, $S4)
.end

.sub objects :outer(scope) :tag('frozen')
    $P0 = newclass 'Animal'
    addattribute $P0, 'name'
    $P1 = subclass $P0, 'Goat'
    $P2 = new 'Role'
    addrole $P1, $P2
    .const 'Sub' legs = 'legs'
    addmethod $P1, 'legs', legs
    $P3 = new 'Goat'
    $P4 = find_lex 'pmc'
    setattribute $P3, 'name', $P4
    $P5 = clone $P3
    $P6 = getattribute $P5, ['Animal'], 'name'
    $I0 = isa $P5, 'Animal'
    $I1 = can $P5, 'legs'
    $I2 = does $P5, $P2
    $I3 = $P5.'legs'()
    $S0 = typeof $P5
    $P7 = inspect $P1, 'name'
    setprop $P5, 'mood', $P4
    $P8 = getprop $P5, 'mood'
    delprop $P5, 'mood'
    $P9 = getprop $P5, 'mood'
    $P10 = box 'text'
    copy $P10, $P4
    $S1 = typeof $P10
    .return ($P6, $I0, $I1, $I2, $I3, $S0, $P7, $P8, $P9, $S1)
.end

.sub legs :method :anon
    .return (4)
.end

.sub globals :outer(scope) :tag('frozen')
    $P0 = find_lex 'pmc'
    set_global 'a', $P0
    set_hll_global ['Barn'], 'b', $P0
    set_root_global ['parrot'; 'Barn'], 'c', $P0
    $P1 = get_hll_global 'a'
    $P2 = get_root_global ['parrot'; 'Barn'], 'b'
    $P3 = get_global ['Barn'], 'c'
    $P4 = get_namespace ['Barn']
    $P5 = find_name 'a'
    .return ($P1, $P2, $P3, $P4, $P5)
.end

.sub dynamic_lexicals :outer(scope) :tag('frozen')
    .lex '$*depth', $P0
    $P0 = box 1
    $P1 = deeper()
    .return ($P0, $P1)
.end

.sub deeper
    $P0 = find_dynamic_lex '$*depth'
    $P0 = $P0 + 1
    store_dynamic_lex '$*depth', $P0
    $P0 = find_caller_lex 'pmc'
    .return ($P0)
.end

.sub exceptions :outer(scope) :tag('frozen')
    push_eh outer
    $P0 = new 'ExceptionHandler'
    set_label $P0, inner
    push_eh $P0
    $I0 = count_eh
    $P1 = new 'Exception'
    $P1['message'] = 'thrown'
    throw $P1
  inner:
    .get_results ($P2)
    rethrow $P2
  outer:
    .get_results ($P3)
    finalize $P3
    .return ($I0, $P3)
.end

.sub machine :outer(scope) :tag('frozen')
    $P0 = compreg 'PIR'
    $P0(".sub compiled\n.return (6)\n.end")
    $I0 = 'compiled'()
    $P1 = interpinfo .INTERPINFO_CURRENT_SUB
    $P2 = getinterp
    $S0 = typeof $P2
    $P3 = get_context
    $S1 = typeof $P3
    sweep 1
    .return ($I0, $P1, $S0, $S1)
.end

.sub handles :outer(scope) :tag('frozen')
    $P0 = new 'StringHandle'
    $P0.'open'('text', 'w')
    print $P0, "first\n"
    print $P0, 25
    close $P0
    $P0.'open'('text', 'r')
    $S0 = readline $P0
    $S1 = read $P0, 1
    $S2 = gmtime 86400
    .return ($S0, $S1, $S2)
.end

.sub images :outer(scope) :tag('frozen')
    $P0 = find_lex 'pmc'
    $S0 = freeze $P0
    $P1 = thaw $S0
    .return ($P1)
.end
