#!/usr/bin/env corella
# Code that is collected leaves nothing behind that later code could mistake for its own.

.sub main :main
    .include 'test_more.pir'
    .local int round, wrong
    .local pmc compiler, class
    compiler = compreg 'PIR'
    class = newclass 'Holder'
  loop:
    $S0 = round
    $S0 = concat ".sub made :anon\n.param pmc unused\n$I0 = 5\nspin:\ndec $I0\nif $I0 goto spin\n.return (", $S0
    $S0 .= ")\n.end\n"
    $P0 = compiler.'compile'($S0)
    $P0 = $P0.'all_subs'()
    $P0 = $P0[0]
    class.'add_method'('made', $P0)
    set_global 'made', $P0
    $I0 = call_often($P0, round)
    wrong += $I0
    class.'remove_method'('made')
    null $P0
    set_global 'made', $P0
    sweep 1
    inc round
    if round < 20 goto loop
    is(wrong, 0, 'each call reaches the sub that is there now')
    done_testing()
.end

.sub call_often
    .param pmc callee
    .param int expected
    .local int round, wrong
    $P0 = new 'Holder'
  loop:
    $I0 = callee($P0)
    $I1 = $P0.'made'()
    $I2 = made($P0)
    $I0 += $I1
    $I0 += $I2
    $I1 = 3 * expected
    $I0 = isne $I0, $I1
    wrong += $I0
    inc round
    if round < 10 goto loop
    .return (wrong)
.end
