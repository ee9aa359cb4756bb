#!/usr/bin/env corella
# Handlers, resuming, and exceptions that cross native code.

.include 't/pmc/fails.pir'
.include 'except_types.pasm'
.include 'except_severity.pasm'

# Resuming a native call that has been unwound, by `finalize` or by the end of the handler's frame.
.macro_const NO_RUNLOOP 'missing runloop: the native call that this code returns to has ended'

.sub main :main
    .include 'test_more.pir'
    $P0 = newclass 'Touchy'
    handlers()
    filters()
    rethrowing()
    resuming()
    resuming_into_native_code()
    leftovers()
    finalizing()
    done_testing()
.end

.sub handlers
    $I0 = 0
    push_eh caught
    die 'first'
  caught:
    inc $I0
    if $I0 > 1 goto done
    die 'second'
  done:
    is($I0, 2, 'a handler stays installed after it catches')
    $I0 = count_eh
    is($I0, 1, '... and is counted')
    pop_eh
    leave_a_handler()
    .fails({die 'ours'}, 'ours')
    .fails({$I0 = 1 / $I9}, 'Divide by zero')
    push_eh no_operator
    $P0 = new 'Hash'
    $P0 = $P0 + 1
  no_operator:
    .get_results ($P0)
    pop_eh
    $I0 = $P0['type']
    is($I0, .EXCEPTION_METHOD_NOT_FOUND, 'a missing operator is a missing method')
.end

.sub leave_a_handler
    push_eh never
    .return ()
  never:
    ok(0, 'a handler ends with its sub')
.end

.sub filters
    $S0 = catcher_of(.EXCEPT_ERROR, .CONTROL_RETURN)
    is($S0, 'type', 'a handler can choose by type')
    $S0 = catcher_of(.EXCEPT_WARNING, .EXCEPTION_DIE)
    is($S0, 'severity', '... or by severity')
    $S0 = catcher_of(.EXCEPT_ERROR, .EXCEPTION_DIE)
    is($S0, 'any', 'the others pass it on')
.end

.sub catcher_of
    .param int severity
    .param int type
    push_eh any
    $P0 = new 'ExceptionHandler'
    set_label $P0, by_severity
    $P0.'max_severity'(.EXCEPT_WARNING)
    push_eh $P0
    $P0 = new 'ExceptionHandler'
    set_label $P0, by_type
    $P0.'handle_types'(.CONTROL_RETURN)
    push_eh $P0
    $P0 = new 'Exception'
    $P0['severity'] = severity
    $P0['type'] = type
    throw $P0
  any:
    .return ('any')
  by_severity:
    .return ('severity')
  by_type:
    .return ('type')
.end

.sub rethrowing
    push_eh outer
    pass_on()
  outer:
    .get_results ($P0)
    pop_eh
    is($P0, 'deep', 'rethrow goes to the next handler')
    $P1 = $P0.'backtrace'()
    $S0 = $P1[0; 'sub']
    is($S0, 'pass_on', '... and keeps the place of the throw')
.end

.sub pass_on
    push_eh inner
    die 'deep'
  inner:
    .get_results ($P0)
    rethrow $P0
.end

.sub resuming
    $S0 = ''
    push_eh resume
    die 'a'
    $S0 .= '1'
    exit 3
    $S0 .= '2'
    $S1 = complain()
    pop_eh
    is($S0, 'a12b', 'die and exit can be resumed')
    is($S1, 'finished', '... in a callee too')
    .return ()
  resume:
    .get_results ($P0)
    $S9 = $P0
    $S0 .= $S9
    $P1 = $P0['resume']
    $P1()
.end

.sub complain
    die 'b'
    .return ('finished')
.end

# `join` calls the override from native code, which must still be there to take its result.
.sub resuming_into_native_code
    $P0 = touchy_array()
    $I0 = 0
    push_eh resume
    $S0 = join '-', $P0
    pop_eh
    is($S0, 'calm-calm', 'a handler resumes into a nested loop')
    is($I0, 2, '... each time')
    .return ()
  resume:
    .get_results ($P1)
    inc $I0
    $P1 = $P1['resume']
    $P1()
.end

.sub touchy_array
    $P0 = new 'ResizablePMCArray'
    $P1 = new 'Touchy'
    push $P0, $P1
    push $P0, $P1
    .return ($P0)
.end

.sub leftovers
    $P0 = touchy_array()
    $I0 = 0
    push_eh again
  again:
    inc $I0
    if $I0 > 60 goto done
    $S0 = join '', $P0
  done:
    pop_eh
    is($I0, 61, 'handlers can leave more native calls behind than are kept')
    $P1 = catch_and_return($P0)
    $P1 = $P1['resume']
    .fails({$P1()}, .NO_RUNLOOP)
.end

.sub catch_and_return
    .param pmc array
    push_eh caught
    $S0 = join '', array
  caught:
    .get_results ($P0)
    pop_eh
    .return ($P0)
.end

.sub finalizing
    $P0 = touchy_array()
    push_eh caught
    $S0 = join '', $P0
  caught:
    .get_results ($P1)
    pop_eh
    finalize $P1
    $P1 = $P1['resume']
    .fails({$P1()}, .NO_RUNLOOP)
.end

.namespace ['Touchy']
.sub get_string :vtable
    die 'touched'
    .return ('calm')
.end
