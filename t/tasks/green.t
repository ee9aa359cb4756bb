#!/usr/bin/env corella
# Tasks on one thread: turns, messages, failures, kills and deadlocks.

.include 't/tasks/common.pir'
.include 'interpinfo.pasm'
.include 'green_threads.pir'

.sub main :main
    .include 'test_more.pir'
    take_turns_only()
    turns()
    messages()
    kills()
    failures()
    deadlocks()
    objects()
    queue()
    events()
    coroutines()
    done_testing()
.end

.sub twice
    .param string name
    note(name)
    pass
    note(name)
.end

.sub turns
    $P0 = start('twice', 'a')
    $P1 = start('twice', 'b')
    note('main')
    wait $P0
    wait $P1
    noted('main a b a b', 'tasks take turns in the order that they were scheduled')
    schedule_local $P0
    .fails({schedule_local $P0}, 'The task is already scheduled')
    wait $P0
    noted('a a', 'a task that has ended can be scheduled again')
    $P0 = start('split_call')
    $P1 = start('split_call')
    wait $P1
    noted('passed passed', 'arguments that are on their way belong to their task')
    $P0 = get_global 'twice'
    $P0 = gt_spawn($P0, 'g')
    wait $P0
    noted('g g', 'gt_spawn')
.end

.sub split_call
    $P0 = get_global 'note'
    set_args '0', 'passed'
    pass
    invokecc $P0
.end

.sub echo
  again:
    $P0 = receive
    if null $P0 goto done
    note($P0)
    goto again
  done:
.end

.sub messages
    $P0 = get_global 'echo'
    $P0 = new 'Task', $P0
    $P0.'send'('early')
    schedule_local $P0
    pass
    $P0.'send'(2)
    null $P1
    $P0.'send'($P1)
    wait $P0
    noted('early 2', 'messages arrive in order, even those sent before the start')
    $P0 = getinterp
    $P0 = $P0.'current_task'()
    $P1 = interpinfo .INTERPINFO_CURRENT_TASK
    $I0 = issame $P0, $P1
    ok($I0, 'the main task has one Task')
    $P0.'send'($P0)
    $P1 = receive
    $I0 = issame $P0, $P1
    ok($I0, 'on one thread a message is the object itself')
.end

.sub stubborn
    push_eh caught
    note('asleep')
    sleep 1000
  caught:
    note('awake')
.end

.sub kills_itself
    $P0 = interpinfo .INTERPINFO_CURRENT_TASK
    note('before')
    $P0.'kill'()
    note('after')
.end

.sub terminates
    note('before')
    terminate
    note('after')
.end

.sub kills
    $P0 = start('stubborn')
    pass
    $P0.'kill'()
    wait $P0
    noted('asleep', 'kill ends a sleep, and runs no handler')
    $S0 = $P0.'status'()
    is($S0, 'killed', 'the status says so')
    $P0 = start('stubborn')
    $P0.'kill'()
    schedule_local $P0
    pass
    noted('', 'a killed task never starts')
    $P0 = start('kills_itself')
    $P1 = start('terminates')
    wait $P1
    noted('before before', 'a task can end itself')
.end

.sub fail_with
    .param string message
    die message
.end

.sub failures
    .local pmc errors, old
    errors = new 'StringHandle'
    errors.'open'('errors', 'w')
    $P0 = getinterp
    old = $P0.'stderr_handle'(errors)
    push_eh wrongly_caught
    $P1 = start('fail_with', 'broken')
    pass
    pop_eh
    $P0.'stderr_handle'(old)
    $S0 = errors.'readall'()
    substring($S0, "Uncaught in a task: broken\ncurrent instr.: 'fail_with'", 'a failure is reported')
    $S0 = $P1.'status'()
    is($S0, 'failed', 'the status says so')
    .fails({wait $P1}, 'broken')
    .fails({wait $P1}, 'broken')
    $P0 = box 1
    .fails({wait $P0}, 'Argument to wait op must be a Task')
    .fails({schedule_local $P0}, 'Can only schedule Tasks and Subs')
    .return ()
  wrongly_caught:
    ok(0, "a task does not see its scheduler's handlers")
.end

.sub deadlocks
    .fails({$P0 = receive}, 'Deadlock: every task is waiting for another')
    $P0 = start('echo')
    .fails({wait $P0}, 'Deadlock: every task is waiting for another')
    $P0.'send'('alive')
    pass
    noted('alive', 'the others can go on after a deadlock')
    $P0 = interpinfo .INTERPINFO_CURRENT_TASK
    .fails({wait $P0}, 'Deadlock: a task cannot wait for itself')
.end

.sub objects
    $P0 = subclass 'Task', 'Greeter'
    addattribute $P0, 'name'
    $P0 = new 'Greeter'
    $P1 = box 'greeted'
    setattribute $P0, 'name', $P1
    schedule_local $P0
    wait $P0
    noted('greeted', "a subclass's invoke is its code")

    $P0 = start('twice', 'c')
    pass
    $P1 = clone $P0
    $S0 = freeze $P0
    $P2 = thaw $S0
    schedule_local $P1
    schedule_local $P2
    $P3 = box 5
    copy $P0, $P3
    wait $P2
    noted('c c c c c c', 'a copy of a running task starts afresh, and overwriting one does not stop it')
    $P1()
    noted('c c', 'calling a task runs it at once')
    push $P1, 7
    $P2 = pop $P1
    is($P2, 7, 'push and pop')
.end

.sub queue
    .local pmc scheduler
    scheduler = new 'Scheduler'
    $P0 = start('note', 'x')
    $P1 = start('note', 'y')
    $I0 = scheduler
    is($I0, 2, 'a Scheduler counts the tasks that are ready')
    $P2 = scheduler.'active_tasks'()
    $I0 = elements $P2
    is($I0, 3, 'active_tasks has the running one too')
    $P2 = shift scheduler
    $P3 = clone $P2
    $P3.'data'('z')
    unshift scheduler, $P3
    pass
    push scheduler, $P2
    pass
    noted('z y x', 'shift, unshift and push')
.end

.sub events
    $P0 = new 'Hash'
    $P0['type'] = 'ping'
    $P1 = get_global 'note'
    $P0['code'] = $P1
    $P1 = new 'EventHandler', $P0
    addhandler $P1
    $P2 = new 'SchedulerMessage', $P0
    schedule_local $P2
    $P2 = new 'SchedulerMessage'
    $P2 = 'pong'
    schedule_local $P2
    check_events
    noted('ping', 'an event goes to the handler of its type')
.end

.sub count_slowly
  again:
    inc $I0
    pass
    .yield ($I0)
    goto again
.end

.sub take_number
    $S0 = count_slowly()
    note($S0)
.end

.sub coroutines
    $P0 = start('take_number')
    pass
    .fails({count_slowly()}, 'Cannot resume a coroutine that another task is running')
    wait $P0
    take_number()
    $P0 = start('take_number')
    pass
    .fails({count_slowly()}, 'Cannot resume a coroutine that another task is running')
    wait $P0
    noted('1 2 3', 'tasks can take turns with a coroutine')
    $P0 = start('take_number')
    pass
    $P0.'kill'()
    $I0 = count_slowly()
    is($I0, 5, 'one that a killed task was running goes on from its last yield')
.end

.namespace ['Greeter']

.sub invoke :vtable :method
    $P0 = getattribute self, 'name'
    note($P0)
.end
