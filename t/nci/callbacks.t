#!/usr/bin/env corella
# Calls from C back into PIR.

.include 't/pmc/fails.pir'
.include 'datatypes.pasm'

.sub main :main
    .include 'test_more.pir'
    sorting()
    every_type()
    deferred()
    other_thread()
    waking()
    releasing()
    done_testing()
.end

# Sorts 3, 1, 2 with the C library's qsort and this comparison, and joins them.
.sub sort_with
    .param string name
    .local pmc view, numbers, qsort
    view = new 'StructView', [.DATATYPE_STRUCT; 3; .DATATYPE_INT; .DATATYPE_INT; .DATATYPE_INT]
    numbers = view.'alloc'()
    view[numbers; 0] = 3
    view[numbers; 1] = 1
    view[numbers; 2] = 2
    $P0 = get_global name
    $P0 = new_callback $P0, $P9, 'ipp'
    qsort = dlfunc $P9, 'qsort', 'vpllp'
    qsort(numbers, 3, 4, $P0)
    $S0 = view[numbers; 0]
    $S1 = view[numbers; 1]
    $S2 = view[numbers; 2]
    $S0 .= $S1
    $S0 .= $S2
    .return ($S0)
.end

.sub ascending
    .param pmc left
    .param pmc right
    $P0 = new 'StructView', [.DATATYPE_STRUCT; 1; .DATATYPE_INT]
    $I0 = $P0[left; 0]
    $I1 = $P0[right; 0]
    $I0 -= $I1
    .return ($I0)
.end

.sub descending_after_a_sort
    .param pmc left
    .param pmc right
    sort_with('ascending')
    .tailcall ascending(right, left)
.end

.sub dying
    $P0 = get_global 'count'
    inc $P0
    die 'no order'
.end

.sub leaving
    $P0 = get_global 'way out'
    $P0()
.end

.sub sorting
    $S0 = sort_with('ascending')
    is($S0, '123', 'qsort calls a sub')
    $S0 = sort_with('descending_after_a_sort')
    is($S0, '321', 'which calls C in turn')
    $P0 = box 0
    set_global 'count', $P0
    .fails({sort_with('dying')}, 'no order')
    is($P0, 1, 'after an exception C finishes with no more callbacks')
    $P0 = new 'Continuation'
    set_label $P0, left
    set_global 'way out', $P0
    $I0 = 1
    sort_with('leaving')
    $I0 = 0
  left:
    ok($I0, 'a continuation leaves through C')
.end

# A callback as a function that PIR can call.
.sub through_c
    .param pmc callback
    .param string signature
    $P0 = new 'NCI'
    $P0[signature] = callback
    .return ($P0)
.end

.sub record
    .param pmc log
    .param pmc arguments :slurpy
    $S0 = join ' ', arguments
    push log, $S0
    .return (2.5)
.end

.sub every_type
    .const 'Sub' record = 'record'
    $P0 = new 'ResizableStringArray'
    $P1 = new_callback record, $P0, 'fsfUtdl'
    $P1 = through_c($P1, 'fsfPtdl')
    $N0 = $P1(-2, 0.5, $P0, 'seed', 1e100, -3)
    $S0 = $P0[0]
    is($S0, '-2 0.5 seed 1e+100 -3', 'the user data comes first, and then the rest')
    is($N0, 2.5, 'a float goes back')
    $P2 = new 'Hash'
    .fails({$P1(0, 0, $P2, '', 0, 0)}, 'C called a callback with user data that is not its own')
    .fails({$P1 = new_callback record, $P0, 'tU'}, "Invalid callback signature 'tU': the result is a number, a pointer or void")
    .fails({$P1 = new_callback record, $P0, 'viiiiiii'}, "Invalid callback signature 'viiiiiii': it has more than 6 ints and pointers, or more than 8 floats")
.end

.sub deferred
    .const 'Sub' record = 'record'
    $I0 = 0
  next:
    $P0 = new 'ResizableStringArray'
    $P1 = new_callback record, $P0, 'vtU'
    inc $I0
    if $I0 < 300 goto next
    $P1 = through_c($P1, 'vtP')
    $P1('later', $P0)
    $S0 = join ',', $P0
    is($S0, 'later', "Parrot's kind has run once C returns, and its number has no limit")
.end

.sub note_argument
    .param pmc seen
    .param int argument
    seen = argument
.end

.sub forward
    .param pmc task
    .param int argument
    sleep 0
    task.'send'(argument)
.end

# Has a thread of C's call back in a millisecond, and waits for that as a message.
.sub await_timer
    $P0 = getinterp
    $P0 = $P0.'current_task'()
    $P1 = get_global 'forward'
    $P1 = new_callback $P1, $P0, 'vl'
    $P2 = new 'StructView', [.DATATYPE_STRUCT; 5; .DATATYPE_LONG; .DATATYPE_INT; .DATATYPE_INT; .DATATYPE_PTR; .DATATYPE_SIZED; 40; 8]
    $P3 = $P2.'alloc'()
    $P2[$P3; 0] = 42
    $P2[$P3; 2] = 2                     # SIGEV_THREAD
    $P2[$P3; 3] = $P1
    $P4 = box 0
    $P5 = dlfunc $P9, 'timer_create', 'iip4'
    $P5(1, $P3, $P4)
    $P2 = new 'StructView', [.DATATYPE_STRUCT; 4; .DATATYPE_LONG; .DATATYPE_LONG; .DATATYPE_LONG; .DATATYPE_LONG]
    $P3 = $P2.'alloc'()
    $P2[$P3; 3] = 1000000
    $P5 = dlfunc $P9, 'timer_settime', 'ilipp'
    $P5($P4, 0, $P3, $P9)
    $P6 = receive
    .return ($P6)
.end

.sub report_timer
    .param pmc maker
    $P0 = await_timer()
    maker.'send'($P0)
.end

.sub waking
    $P0 = await_timer()
    is($P0, 42, 'a call wakes a program whose tasks all wait')
    $P0 = get_global 'report_timer'
    $P0 = new 'Task', $P0
    $P1 = getinterp
    $P1 = $P1.'current_task'()
    $P0.'data'($P1)
    schedule $P0
    $P0 = receive
    is($P0, 42, '... on any thread, and neither callback keeps it from ending')
.end

.sub other_thread
    $P0 = get_global 'note_argument'
    $P1 = box 0
    $P2 = new_callback $P0, $P1, 'pl'
    $P3 = dlfunc $P9, 'pthread_create', 'i4ppl'
    $P4 = box 0
    $P3($P4, $P9, $P2, 42)
  wait:
    unless $P1 goto wait
    is($P1, 42, 'a call on another thread is run by this one')
    $P3 = dlfunc $P9, 'pthread_join', 'ilp'
    $P3($P4, $P9)
.end

.sub releasing
    .const 'Sub' record = 'record'
    $P2 = new 'ResizablePMCArray'
    push_eh full
  next:
    $P0 = new 'ResizableStringArray'
    $P1 = new_callback record, $P0, 'd'
    push $P2, $P1
    goto next
  full:
    .get_results ($P3)
    pop_eh
    is($P3, 'There are too many callbacks: release those that C is done with', 'entry points run out')
    $P1 = pop $P2
    $P1.'release'()
    nok($P1, 'a released callback is a null pointer')
    $P1 = new_callback record, $P0, 'd'
    ok($P1, 'and makes room')
    $P2 = new_callback record, $P0, 'd'
    $P3 = clone $P2
    $P2.'release'()
    $P3.'release'()
    $P1 = through_c($P1, 'd')
    $N0 = $P1()
    is($N0, 2.5, 'releasing its twin, or a clone, leaves a callback alone')
.end
