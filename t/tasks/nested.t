#!/usr/bin/env corella
# Tasks that wait below native code: here, in an override that `join` calls.

.include 't/tasks/common.pir'

.sub main :main
    .include 'test_more.pir'
    take_turns_only()
    $P0 = newclass 'Slow'

    $P0 = start('joins', 'a')
    pass
    $P0.'send'('1')
    wait $P0
    noted('a<1>', 'the main task runs while another waits in an override')

    $P0 = start('joins', 'a')
    $P1 = start('joins', 'b')
    pass
    $P0.'send'('1')
    pass
    sweep 1
    note('second')
    $P1.'send'('2')
    wait $P0
    wait $P1
    noted('second a<1> b<2>', 'a native call ends only after those that began later')

    $P0 = start('joins', 'a')
    $P1 = start('joins', 'b')
    pass
    $P0.'kill'()
    pass
    $P1.'kill'()
    wait $P0
    wait $P1
    noted('', 'both can be killed')

    $P0 = start('joins', 'a')
    $P1 = start('joins', 'b')
    pass
    null $P2
    $P0.'send'($P2)
    pass
    sweep 1
    note('second')
    $P1.'send'('2')
    wait $P0
    noted('caught second finalized b<2>', 'an exception unwinds once the calls above have ended')

    $P0 = start('joins', 'a')
    .fails({wait $P0}, 'Deadlock: every task is waiting for another')
    $P1 = start('joins', 'b')
    pass
    done_testing()
    # It must get out through both of their loops.
    exit 0
.end

.sub joins
    .param string name
    $P0 = new 'ResizablePMCArray'
    push $P0, name
    $P1 = new 'Slow'
    push $P0, $P1
    push_eh caught
    $S0 = join '', $P0
    note($S0)
    .return ()
  caught:
    .get_results ($P0)
    note('caught')
    finalize $P0
    note('finalized')
.end

.namespace ['Slow']

.sub get_string :vtable :method
    $P0 = receive
    $S0 = $P0
    $S0 = '<' . $S0
    $S0 .= '>'
    .return ($S0)
.end
