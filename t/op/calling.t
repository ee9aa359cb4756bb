#!/usr/bin/env corella
# The calling conventions: arguments, results, tail calls, and how a callee is found.

.include 't/pmc/fails.pir'
.include 'errors.pasm'

.sub main :main
    .include 'test_more.pir'
    conversions()
    optional_and_named()
    spreading()
    arity()
    results()
    tail_calls()
    written_out()
    finding_the_callee()
    done_testing()
.end

.sub conversions
    $S0 = kinds('12.7', 3, 4.5, 6)
    is($S0, '12 3 4.5 Integer', 'arguments take the kinds of the parameters')
    $P0 = box 2.5
    $S0 = kinds($P0, $P0, $P0, 'a')
    is($S0, '2 2.5 2.5 String', '... and PMCs are unboxed')
    $I0 = 1
    $P0 = box 1
    change($I0, $P0)
    is($I0, 1, 'an int is passed by value')
    is($P0, 2, 'a PMC is passed by reference')
    $I0 = is_blank()
    $I1 = is_blank()
    $I0 &= $I1
    ok($I0, 'every call starts with blank registers')
.end

.sub kinds
    .param int i
    .param num n
    .param string s
    .param pmc p
    $S0 = typeof p
    .tailcall words(i, n, s, $S0)
.end

.sub words
    .param pmc all :slurpy
    $S0 = join ' ', all
    .return ($S0)
.end

.sub change
    .param int i
    .param pmc p
    inc i
    inc p
.end

.sub is_blank
    $I0 = isnull $P1
    $P1 = box 1
    .return ($I0)
.end

.sub optional_and_named
    $S0 = flexible(1)
    is($S0, '1 0 0 0 0', 'a missing optional is zero, and so is its flag')
    $S0 = flexible(1, 2)
    is($S0, '1 2 1 0 0', 'an optional positional')
    $S0 = flexible(1, 'c' => 3)
    is($S0, '1 0 0 3 1', 'an optional named')
    $S1 = 'c'
    $S0 = flexible(1, 2, 4 :named($S1))
    is($S0, '1 2 1 4 1', 'a name in a register')
    $S0 = pair(2 :named('right'), 1 :named('left'))
    is($S0, '1 2', 'names come in any order')
    $S0 = pair(1, 2)
    is($S0, '1 2', 'positionals fill named parameters')
    $S0 = named_slurpy('only' => 'one')
    is($S0, 'one', 'a parameter with a name slurps nothing')
.end

.sub named_slurpy
    .param pmc only :named('only') :slurpy
    .return (only)
.end

.sub flexible
    .param int a
    .param int b :optional
    .param int has_b :opt_flag
    .param int c :named('c') :optional
    .param int has_c :opt_flag
    .tailcall words(a, b, has_b, c, has_c)
.end

.sub pair
    .param int left :named('left')
    .param int right :named('right')
    .tailcall words(left, right)
.end

.sub spreading
    $P0 = split ' ', 'b c'
    $S0 = words('a', $P0 :flat, 'd', $P0 :flat)
    is($S0, 'a b c d b c', 'arrays flatten in place')
    $P0 = new 'Hash'
    $P0['right'] = 2
    $S0 = pair('left' => 1, $P0 :flat :named)
    is($S0, '1 2', 'a hash flattens to names')
    ($P1, $P2) = gather(1, 2, 3, 'known' => 4, 'other' => 5)
    $S0 = join ' ', $P1
    is($S0, '2 3', ':slurpy takes the other positionals')
    $I0 = elements $P2
    .local int other
    other = $P2['other']
    is(other, 5, ':slurpy :named takes the other names')
    is($I0, 1, '... and only those')
    $P0 = new 'ResizableIntegerArray'
    $P0 = 300
    ($P1, $P2) = gather($P0 :flat, 'known' => 1)
    $I0 = elements $P1
    is($I0, 299, 'hundreds of arguments')
.end

.sub gather
    .param int first
    .param pmc rest :slurpy
    .param int known :named('known')
    .param pmc others :slurpy :named
    .return (rest, others)
.end

.sub arity
    .fails({change(1)}, 'too few positional arguments: 1 passed, 2 (or more) expected')
    .fails({change(1, 2, 3)}, 'too many positional arguments: 3 passed, 2 expected')
    .fails({pair('left' => 1)}, "too few named arguments: no argument for required parameter 'right'")
    .fails({pair('left' => 1, 'left' => 2)}, 'duplicate named argument in call')
    $I0 = is_blank(1, 'two', 'three' => 3)
    ok($I0, 'a sub with no .param takes anything')
    errorsoff .PARROT_ERRORS_PARAM_COUNT_FLAG
    $S0 = flexible()
    is($S0, '0 0 0 0 0', 'errorsoff lifts the check')
.end

.sub results
    ($I0, $S0, $P0) = three()
    $S0 = words($I0, $S0, $P0)
    is($S0, '1 2 3', 'several results')
    $I0 = three()
    is($I0, 1, 'extra results are dropped')
    ($I0, $P0 :slurpy) = three()
    $S0 = join ' ', $P0
    is($S0, '2 3', 'results can be slurped')
    ($I0, $I0, $I0, $I1 :optional, $I2 :opt_flag) = three()
    is($I2, 0, '... or optional')
    ('b' => $I0, 'a' => $I1) = named_results()
    $S0 = words($I0, $I1)
    is($S0, '2 1', '... or named')
    counted_results()
.end

.sub counted_results
    errorson .PARROT_ERRORS_RESULT_COUNT_FLAG
    $I0 = 0
    push_eh too_many
    three()
    goto next
  too_many:
    inc $I0
  next:
    pop_eh
    push_eh too_few
    ($I1, $I1, $I1, $I1) = three()
    goto done
  too_few:
    inc $I0
  done:
    pop_eh
    errorsoff .PARROT_ERRORS_RESULT_COUNT_FLAG
    is($I0, 2, 'errorson counts the results')
.end

.sub three
    .return (1, 2, 3)
.end

.sub named_results
    .return ('a' => 1, 'b' => 2)
.end

.sub tail_calls
    $P0 = getinterp
    $P0.'recursion_limit'(30)
    $I0 = count_down(50, 0)
    is($I0, 50, 'tail calls go past the recursion limit')
    $P0 = box 'abc'
    $S0 = by_method($P0)
    is($S0, 'cba', 'a tail call of a native method')
    $S0 = guarded_tail()
    is($S0, 'caught', "a callee with no parameters sees its tail caller's handlers")
    ($S0, $I0) = dynamic_tail()
    $S0 = words($S0, $I0)
    is($S0, 'seen 2', '... and its lexicals')
    push_eh outer
    $S0 = guarded_tail_with_argument()
    goto compare
  outer:
    $S0 = 'outer'
  compare:
    pop_eh
    is($S0, 'outer', 'a callee that takes parameters does not')
    $P0 = box 100000
    set_global 'left', $P0
    $S0 = ping()
    is($S0, 'ping 2', 'a loop of tail calls with no parameters keeps only the frames that matter')
.end

.sub guarded_tail
    push_eh caught
    .tailcall fail_at_once()
  caught:
    .return ('caught')
.end

.sub guarded_tail_with_argument
    push_eh caught
    .tailcall fail_with('oops')
  caught:
    .return ('caught')
.end

.sub fail_at_once
    die 'oops'
.end

.sub fail_with
    .param string message
    die message
.end

.sub ping
    .lex 'player', $P0
    $P0 = box 'ping'
    .tailcall pong()
.end

.sub pong
    $P0 = get_global 'left'
    dec $P0
    unless $P0 goto done
    .tailcall ping()
  done:
    $P1 = find_dynamic_lex 'player'
    $P2 = getinterp
    $I0 = 0
  deeper:
    inc $I0
    $P3 = $P2['sub'; $I0]
    $S0 = $P3
    if $S0 != 'tail_calls' goto deeper
    $S0 = words($P1, $I0)
    .return ($S0)
.end

.sub dynamic_tail
    .lex '$*SETTING', $P0
    $P0 = box 'seen'
    .tailcall read_setting()
.end

.sub read_setting
    $P0 = find_dynamic_lex '$*SETTING'
    .return ($P0, 2)
.end

.sub count_down
    .param int left
    .param int total
    if left goto more
    .return (total)
  more:
    dec left
    inc total
    .tailcall count_down(left, total)
.end

.sub by_method
    .param pmc text
    .tailcall text.'reverse'()
.end

.sub written_out
    $P0 = get_global 'words'
    .begin_call
    .set_arg 1
    .set_arg 'a'
    .call $P0
    .get_result $S0
    .end_call
    is($S0, '1 a', 'the long form')
    set_args '0,0', 2, 'b'
    invokecc $P0
    get_results '0', $S0
    is($S0, '2 b', 'the ops')
.end

.sub finding_the_callee
    $P0 = get_global 'three'
    set_global 'replaced', $P0
    $I0 = replaced()
    is($I0, 0, 'a call to a sub of this file ignores set_global')
    set_global 'late', $P0
    $I0 = late()
    is($I0, 1, 'any other name is found when it is called')
    .fails({absent()}, 'Could not find sub absent')
    $P0 = get_global ['Bell'], 'ring'
    $I0 = isnull $P0
    ok($I0, 'a method is not in its namespace')
    $P0 = get_global ['Bell'], 'toll'
    $I0 = isnull $P0
    nok($I0, '... without :nsentry')
    $P0 = box 'variable'
    set_global 'Bell', $P0
    $P0 = get_global 'Bell'
    $P1 = get_global ['Bell'], 'toll'
    $S0 = words($P0, $P1)
    is($S0, 'variable toll', 'one name is a variable and a namespace')
.end

.sub replaced
    .return (0)
.end

.namespace ['Bell']
.sub ring :method
.end
.sub toll :method :nsentry
.end
