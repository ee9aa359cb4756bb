#!/usr/bin/env corella
# Coroutines.

.include 't/pmc/fails.pir'

.sub main :main
    .include 'test_more.pir'
    life_cycle()
    arguments()
    copies()
    exceptions()
    as_comparison()
    with_continuation()
    done_testing()
.end

.sub with_continuation
    $P0 = get_global 'one_two_three'
    $P0 = clone $P0
    $P1 = new 'Continuation'
    set_label $P1, ended
    $S0 = ''
  again:
    .begin_call
    .call $P0, $P1
    .get_result $S1
    .end_call
    $S0 .= $S1
    goto again
  ended:
    .get_results ($S1)
    $S0 .= '.'
    $S0 .= $S1
    is($S0, '12.3', 'only its return goes to the continuation of a call')
.end

.sub life_cycle
    $P0 = get_global 'one_two_three'
    $S0 = take($P0, 3)
    is($S0, '123', 'it carries on after each yield, and then returns')
    .fails({$P0()}, 'Cannot resume dead coroutine')
    $P0.'reset'()
    $P0.'autoreset'()
    $S0 = take($P0, 5)
    is($S0, '12312', 'reset and autoreset start it afresh')
    .fails({selfish()}, 'Cannot resume a running coroutine')
.end

.sub one_two_three
    .yield (1)
    .yield (2)
    .return (3)
.end

.sub selfish
    selfish()
    .yield ()
.end

.sub take
    .param pmc source
    .param int count
    $S0 = ''
  next:
    $S1 = source()
    $S0 .= $S1
    sweep 1
    dec count
    if count goto next
    .return ($S0)
.end

.sub arguments
    count_from(5)
    $I0 = count_from(100)
    is($I0, 6, 'only the first call sets the parameters')
    running_total(1)
    running_total(2, 10)
    $I0 = running_total(3, 100)
    is($I0, 321, "a .param after a yield takes the next call's arguments")
.end

.sub count_from
    .param int n
  next:
    .yield (n)
    inc n
    goto next
.end

.sub running_total
    .param int total
  next:
    .yield (total)
    .param int amount
    .param int times
    amount *= times
    total += amount
    goto next
.end

.sub copies
    $P0 = generator('a')
    $P1 = generator('b')
    $P0()
    $S0 = take($P0, 2)
    $S1 = take($P1, 2)
    $S0 .= $S1
    is($S0, 'aaaaabbb', 'each closure has its own state and scope')
.end

.sub generator
    .param pmc letter
    .lex 'letter', letter
    .const 'Sub' lengthen = 'lengthen'
    $P0 = newclosure lengthen
    .return ($P0)
.end

.sub lengthen :outer(generator)
    $S0 = ''
  next:
    $P0 = find_lex 'letter'
    $S1 = $P0
    $S0 .= $S1
    .yield ($S0)
    goto next
.end

.sub exceptions
    guarded()
    .fails({die 'while it is suspended'}, 'while it is suspended')
    $S0 = guarded()
    is($S0, 'caught inside', 'its handler lasts across a yield')
    .fails({guarded()}, "goes to the latest caller")
.end

.sub guarded
    push_eh caught
    .yield ()
    die 'inside'
  caught:
    pop_eh
    .yield ('caught inside')
    die "goes to the latest caller"
.end

.sub as_comparison
    $P0 = new 'FixedPMCArray', 3
    $P0[0] = 1
    $P0[1] = 2
    $P0[2] = 3
    $P1 = get_global 'descending'
    $P0.'sort'($P1)
    $S0 = join '', $P0
    is($S0, '321', 'it can yield to native code')
.end

.sub descending
    .param int left
    .param int right
  next:
    $I0 = right - left
    .yield ($I0)
    .param int left
    .param int right
    goto next
.end
