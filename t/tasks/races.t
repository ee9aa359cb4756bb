#!/usr/bin/env corella
# Seeded rounds of messages, kills and preemption. Each worker keeps a sum in every frame of a
# recursion, so a frame that is lost, shared or collected gives a wrong answer.

.include 't/tasks/common.pir'
.macro_const WORKERS 5

.sub main :main
    .include 'test_more.pir'
    .local pmc scheduler
    scheduler = new 'Scheduler'
    # Compiled code is preempted by the clock, since random turns keep a task in the interpreter.
    scheduler.'quantum'(0.00005)
    round(1)
    by_the_clock()
    .local int seed
    seed = 2
  again:
    scheduler.'preempt_randomly'(seed)
    round(seed)
    inc seed
    if seed < 4 goto again
    done_testing()
.end

.sub random
    .param pmc state
    .param int limit
    $I0 = state
    $I0 *= 48271
    $I0 %= 2147483647
    state = $I0
    $I0 %= limit
    .return ($I0)
.end

# The sum from 1 to n, in objects.
.sub triangle
    .param int n
    .local pmc own
    own = box n
    if n == 0 goto done
    $S0 = n
    $P1 = box $S0
    $I0 = n - 1
    $P0 = triangle($I0)
    $I0 = $P1
    own = $P0 + $I0
  done:
    .return (own)
.end

.sub worker
    .param pmc tally
  again:
    $P0 = receive
    if null $P0 goto done
    $I0 = $P0
    $P1 = triangle($I0)
    $I1 = $I0 + 1
    $I1 *= $I0
    $I1 /= 2
    if $P1 != $I1 goto again
    inc tally
    goto again
  done:
.end

.sub round
    .param int seed
    .local pmc state, workers, tallies, sent
    .local int i, which, wrong
    state = box seed
    workers = new 'ResizablePMCArray'
    tallies = new 'ResizablePMCArray'
    sent = new 'FixedIntegerArray', .WORKERS
    which = 0
  hire:
    replace(workers, tallies, sent, which)
    inc which
    if which < .WORKERS goto hire

    i = 0
  step:
    which = random(state, .WORKERS)
    $P0 = workers[which]
    $I0 = random(state, 8)
    if $I0 > 0 goto message
    $P0.'kill'()
    $P1 = tallies[which]
    $I1 = $P1
    replace(workers, tallies, sent, which)
    pass
    wait $P0
    if $P1 == $I1 goto next
    inc wrong
    goto next
  message:
    $P0.'send'($I0)
    $I1 = sent[which]
    inc $I1
    sent[which] = $I1
    if $I0 > 3 goto next
    pass
  next:
    inc i
    if i < 30 goto step

    which = 0
  dismiss:
    $P0 = workers[which]
    null $P1
    $P0.'send'($P1)
    wait $P0
    $I0 = tallies[which]
    $I1 = sent[which]
    $I0 = $I0 != $I1
    wrong += $I0
    inc which
    if which < .WORKERS goto dismiss
    $S0 = seed
    $S0 = 'each message is answered rightly, and none after a kill, with seed ' . $S0
    is(wrong, 0, $S0)
.end

.sub replace
    .param pmc workers
    .param pmc tallies
    .param pmc sent
    .param int which
    $P0 = box 0
    tallies[which] = $P0
    sent[which] = 0
    $P0 = start('worker', $P0)
    workers[which] = $P0
.end

# Neither task waits or passes, so each gets on only when the other is preempted.
.sub by_the_clock
    $P0 = box 0
    $P1 = start('count_on', $P0)
    inc $P0
    count_on($P0, 1)
    wait $P1
    is($P0, 21, 'loops that never wait are preempted')
.end

.sub count_on
    .param pmc counter
    .param int has_even_turns :optional
    .local int left
    left = 10
  spin:
    $I0 = parity(counter)
    if $I0 == has_even_turns goto spin
    inc counter
    dec left
    if left goto spin
.end

.sub parity
    .param pmc counter
    $I0 = counter
    $I0 &= 1
    .return ($I0)
.end
