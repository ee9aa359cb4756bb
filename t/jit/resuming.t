#!/usr/bin/env corella
# An op that fails and is resumed leaves its result as it was, even if the handler is a caller's.

.sub main :main
    .include 'test_more.pir'
    push_eh caught
    $I0 = sum_of_quotients()
    is($I0, 2, 'the quotient before a division by zero counts twice')
    done_testing()
    .return ()
  caught:
    .get_results ($P0)
    $P0 = $P0['resume']
    $P0()
.end

.include 't/jit/quotients.pir'
