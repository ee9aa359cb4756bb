#!/usr/bin/env corella
# Continuations, and the addresses of labels.

.include 't/pmc/fails.pir'
.include 'interpinfo.pasm'

.sub main :main
    .include 'test_more.pir'
    many_shots()
    escaping()
    returning_again()
    out_of_native_code()
    addresses()
    done_testing()
.end

.sub many_shots
    $P0 = new 'Continuation'
    nok($P0, 'one with no label is false')
    .fails({$P0()}, 'Continuation invoked without a label to go to')
    set_label $P0, again
    $S0 = $P0
    substring($S0, "Sub 'many_shots'", 'its text says where it goes')
    $I0 = 0
  again:
    inc $I0
    if $I0 == 3 goto done
    $P0()
  done:
    is($I0, 3, 'it can be invoked again, and restores no register')
.end

.sub escaping
    $P0 = new 'Continuation'
    set_label $P0, escaped
    descend($P0, 20)
    ok(0, 'the calls never return')
  escaped:
    .get_results ($S0, $I0)
    is($S0, 'bottom', 'it leaves any number of calls')
    is($I0, 7, '... with values')
.end

.sub descend
    .param pmc way_out
    .param int depth
    if depth goto deeper
    way_out('bottom', 7)
  deeper:
    dec depth
    descend(way_out, depth)
.end

.sub returning_again
    $S0 = ''
    ($P0, $I0) = middle()
    $S1 = $I0
    $S0 .= $S1
    if $I0 == 30 goto done
    $I0 /= 10
    inc $I0
    sweep 1
    $P0($P0, $I0)
  done:
    is($S0, '102030', 'subs that have returned can return again')
.end

.sub middle
    ($P0, $I0) = own_return()
    $I0 *= 10
    .return ($P0, $I0)
.end

.sub own_return
    $P0 = interpinfo .INTERPINFO_CURRENT_CONT
    .return ($P0, 1)
.end

.sub out_of_native_code
    $P0 = new 'Continuation'
    set_label $P0, escaped
    set_global 'way_out', $P0
    $P1 = new 'FixedPMCArray', 2
    $P1[0] = 1
    $P1[1] = 2
    $P2 = get_global 'abandon'
    $I0 = 0
  escaped:
    inc $I0
    if $I0 == 100 goto done
    $P1.'sort'($P2)
  done:
    is($I0, 100, "it leaves a sort's comparison")
.end

.sub abandon
    $P0 = get_global 'way_out'
    $P0()
.end

.sub addresses
    $P0 = new 'ResizableIntegerArray'
    $I0 = set_addr landed
    push $P0, $I0
    $I1 = pop $P0
    jump $I1
    ok(0, 'jump goes on')
  landed:
    $I2 = 0
    local_branch $P0, bump
    local_branch $P0, bump
    is($I2, 2, 'addresses travel through registers and arrays')
    .fails({jump_to($I0)}, 'Address must be within the current sub')
    .fails({jump_to(12345)}, 'Address must be within the current sub')
    .return ()
  bump:
    inc $I2
    local_return $P0
.end

.sub jump_to
    .param int address
    jump address
.end
