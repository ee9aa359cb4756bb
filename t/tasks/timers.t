#!/usr/bin/env corella
# Sleeping, Alarm, Timer and preemption.

.include 't/tasks/common.pir'
.include 'timer.pasm'

.sub main :main
    .include 'test_more.pir'
    take_turns_only()
    sleeping()
    alarms()
    timers()
    preemption()
    done_testing()
.end

.sub nap
    .param num seconds
    sleep seconds
    note(seconds)
.end

.sub sleeping
    $P0 = start('nap', 1000)
    $N0 = time
    $P1 = start('nap', 0.01)
    wait $P1
    $N1 = time
    $P0.'kill'()
    noted('0.01', 'sleep stops only its own task')
    $N1 -= $N0
    $I0 = $N1 >= 0.01
    ok($I0, 'and for as long as it says')
.end

.sub set_alarm
    .param num when
    .param string name
    $P0 = get_global 'note'
    $P0 = new 'Task', $P0
    $P0.'data'(name)
    $P1 = new 'Alarm'
    $P1[.PARROT_ALARM_TIME] = when
    $P1[.PARROT_ALARM_TASK] = $P0
    $P1()
    .return ($P0)
.end

.sub alarms
    $P0 = set_alarm(2, 'second')
    set_alarm(1, 'first')
    sweep 1
    wait $P0
    noted('first second', 'alarms go off in the order of their times')
    $P0 = new 'Alarm'
    .fails({$P0()}, 'The Alarm has no task')
.end

.sub tick
    $P0 = get_global 'listener'
    $P0.'send'('tick')
.end

.sub timers
    .local pmc timer
    $P0 = getinterp
    $P0 = $P0.'current_task'()
    set_global 'listener', $P0
    timer = new 'Timer'
    timer[.PARROT_TIMER_SEC] = 2
    timer[.PARROT_TIMER_USEC] = 250000
    $N0 = timer[.PARROT_TIMER_NSEC]
    is($N0, 2.25, 'seconds and microseconds add up')
    $P0 = get_global 'tick'
    timer[.PARROT_TIMER_HANDLER] = $P0
    timer[.PARROT_TIMER_NSEC] = 0.001
    timer[.PARROT_TIMER_REPEAT] = 2
    timer()
    $P0 = receive
    $P0 = receive
    $P0 = receive
    $I0 = timer[.PARROT_TIMER_RUNNING]
    is($I0, 0, 'a timer ticks once more than it repeats, and stops')
    timer[.PARROT_TIMER_RUNNING] = 1
    timer[.PARROT_TIMER_RUNNING] = 0
    .fails({$P0 = receive}, 'Deadlock: every task is waiting for another')
.end

.sub raise
    .param pmc flag
    flag = 1
.end

.sub spin
    .param int count
  again:
    dec count
    if count goto again
.end

.sub preemption
    .local pmc flag
    # The clock was set for a long turn, and must not be waited for.
    $P0 = new 'Scheduler'
    $P0.'preempt_randomly'(1)
    flag = box 0
    disable_preemption
    start('raise', flag)
    spin(500)
    is(flag, 0, 'disable_preemption keeps the others from running')
    enable_preemption
    spin(500)
    is(flag, 1, 'enable_preemption lets them')
    $P0.'preempt_randomly'()
.end
