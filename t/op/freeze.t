#!/usr/bin/env corella
# The freeze and thaw ops: overrides, subs, iterators, and what cannot be frozen.

.sub main :main
    .include 'test_more.pir'
    overrides()
    subs()
    closures()
    named_things()
    iterators()
    refusals()
    done_testing()
.end

.sub trip
    .param pmc original
    $S0 = freeze original
    $P0 = thaw $S0
    .return ($P0)
.end

# The message of the error that a round trip raises.
.sub refusal
    .param pmc original
    push_eh caught
    trip(original)
    pop_eh
    .return ('no error')
  caught:
    .get_results ($P0)
    finalize $P0
    pop_eh
    $S0 = $P0
    .return ($S0)
.end

.sub overrides
    .local pmc log, first, second
    log = new 'ResizableStringArray'
    set_global ['Diary'], 'log', log
    $P0 = newclass 'Diary'
    addattribute $P0, 'other'
    first = new 'Diary'
    second = new 'Diary'
    setattribute first, 'other', second
    setattribute second, 'other', first
    first = trip(first)
    $S0 = join ' ', log
    is($S0, 'freeze visit4 freeze visit4 thaw visit5 thaw visit5 finish finish', 'order of overrides')
    $P0 = getprop first, 'shifted'
    is($P0, '7 2.5 text nested', 'what freeze pushes, thaw shifts')
    $P0 = getprop first, 'cycle'
    ok($P0, 'a pushed PMC keeps its identity')

    $P0 = newclass 'Forgetful'
    $P0 = new 'Forgetful'
    $S0 = refusal($P0)
    is($S0, "Cannot thaw: class 'Forgetful' does not shift all that its freeze pushed", 'left over')
    $P0 = newclass 'Secret'
    $P0 = new 'Secret'
    $S0 = refusal($P0)
    is($S0, 'not to be stored', 'an exception leaves through freeze')
.end

.sub subs
    $P0 = get_global 'twice'
    $P1 = trip($P0)
    $I0 = $P1(21)
    is($I0, 42, 'a thawed sub runs')
    $P1 = $P1.'get_namespace'()
    $P2 = get_namespace
    $I0 = issame $P1, $P2
    ok($I0, 'in its own namespace')

    $P0 = get_global 'describe'
    $P1 = trip($P0)
    $S0 = $P1('x')
    is($S0, 'string', 'a thawed multi dispatches')

    $P0 = arguments(1, 'x' :named('name'))
    $P0 = trip($P0)
    $I0 = $P0[0]
    $S0 = $P0['name']
    $S0 = repeat $S0, $I0
    is($S0, 'x', 'the arguments of a call')

    $P0 = get_global 'counting'
    $P1 = trip($P0)
    $P1()
    $I0 = $P1()
    is($I0, 2, 'a coroutine that has not started')
    $S0 = refusal($P1)
    is($S0, 'Cannot freeze the Coroutine at root: it holds state of the running process', 'one that has')
.end

.sub arguments
    .param pmc all :call_sig
    .return (all)
.end

.sub twice
    .param int n
    n *= 2
    .return (n)
.end

.sub describe :multi(int)
    .param int value
    .return ('int')
.end

.sub describe :multi(string)
    .param string value
    .return ('string')
.end

.sub counting
    .yield (1)
    .yield (2)
.end

.sub make_account
    .param int opening
    .lex 'balance', opening
    .lex 'pair', $P0
    .const 'Sub' deposit = 'deposit'
    .const 'Sub' balance = 'balance'
    $P0 = new 'ResizablePMCArray'
    $P1 = newclosure deposit
    push $P0, $P1
    $P1 = newclosure balance
    push $P0, $P1
    .return ($P0)
.end

.sub deposit :outer(make_account) :anon
    .param int amount
    $I0 = find_lex 'balance'
    $I0 += amount
    store_lex 'balance', $I0
.end

.sub balance :outer(make_account) :anon
    $I0 = find_lex 'balance'
    $P0 = find_lex 'pair'
    .return ($I0, $P0)
.end

.sub closures
    .local pmc original, copy
    original = make_account(10)
    copy = trip(original)
    $P0 = copy[0]
    $P0(5)
    $P0 = copy[1]
    ($I0, $P1) = $P0()
    is($I0, 15, 'thawed closures share their variables')
    $I0 = issame $P1, copy
    ok($I0, 'a cycle through a lexical')
    $P0 = original[1]
    $I0 = $P0()
    is($I0, 10, 'the originals keep their own')
.end

.sub named_things
    $P0 = newclass ['Farm'; 'Goat']
    same_after_trip($P0, 'a class')
    $P0 = get_namespace ['Farm']
    same_after_trip($P0, 'a namespace')
    $P1 = new 'Hash'
    $P1['name'] = 'Grazes'
    $P0 = new 'Role', $P1
    same_after_trip($P0, 'a role')
.end

.sub same_after_trip
    .param pmc original
    .param string description
    $P0 = trip(original)
    $I0 = issame $P0, original
    ok($I0, description)
.end

.sub iterators
    resumes('Hash')
    resumes('OrderedHash')

    $P0 = new 'Hash'
    $P0.'set_key_type'(3)
    $P1 = box 'key'
    $P0[$P1] = 'value'
    $P0 = trip($P0)
    $S0 = $P0[$P1]
    is($S0, 'value', 'a hash with PMC keys finds them again')
.end

.sub resumes
    .param string type
    $P0 = new type
    $P0['a'] = 1
    $P0['b'] = 2
    $P0['c'] = 3
    delete $P0['a']
    $P1 = iter $P0
    $S0 = shift $P1
    $P1 = trip($P1)
    $S0 = shift $P1
    is($S0, 'c', 'an iterator carries on where it was')
    nok($P1, 'and then ends')
.end

.sub refusals
    $P0 = new 'Hash'
    $P1 = getstdout
    $P0['log'] = $P1
    $S0 = refusal($P0)
    is($S0, "Cannot freeze the FileHandle at root['log']: it is open", 'an open handle')
    $P1 = new 'FileHandle'
    $S0 = refusal($P1)
    is($S0, 'no error', 'a closed one')

    $P1 = new 'Continuation'
    set_label $P1, later
    $P0 = box 1
    setprop $P0, 'next', $P1
    $S0 = refusal($P0)
    is($S0, "Cannot freeze the Continuation at root.(properties)['next']: it holds state of the running process", 'a continuation')
  later:
    $P0 = new 'Class'
    $P1 = get_global 'twice'
    $P0.'add_method'('twice', $P1)
    $P0 = new $P0
    $S0 = refusal($P0)
    is($S0, 'Cannot freeze the object at root: a class that has methods needs a name to be found by', 'an anonymous class with methods')
.end

.namespace ['Diary']

.sub record
    .param string event
    $P0 = get_global 'log'
    push $P0, event
.end

.sub freeze :vtable :method
    .param pmc info
    record('freeze')
    push info, 7
    push info, 2.5
    push info, 'text'
    $P0 = box 'nested'
    $S0 = freeze $P0
    push info, $S0
    push info, self
.end

.sub visit :vtable :method
    .param pmc info
    $I0 = info
    $S0 = $I0
    $S0 = 'visit' . $S0
    record($S0)
.end

.sub thaw :vtable :method
    .param pmc info
    record('thaw')
    $P0 = new 'ResizablePMCArray'
    $I0 = shift info
    $N0 = shift info
    $S0 = shift info
    $S1 = shift info
    $P1 = thaw $S1
    push $P0, $I0
    push $P0, $N0
    push $P0, $S0
    push $P0, $P1
    $S0 = join ' ', $P0
    $P0 = box $S0
    setprop self, 'shifted', $P0
    $P0 = shift info
    $I0 = issame $P0, self
    $P0 = box $I0
    setprop self, 'cycle', $P0
.end

.sub thawfinish :vtable :method
    .param pmc info
    record('finish')
.end

.namespace ['Forgetful']

.sub freeze :vtable :method
    .param pmc info
    push info, 1
.end

.namespace ['Secret']

.sub freeze :vtable :method
    .param pmc info
    die 'not to be stored'
.end
