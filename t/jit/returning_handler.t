#!/usr/bin/env corella
# As resuming.t, with a sub for a handler, which carries on by returning.

.sub main :main
    .include 'test_more.pir'
    .const 'Sub' ignore = 'ignore'
    push_eh ignore
    $I0 = sum_of_quotients()
    is($I0, 2, 'the quotient before a division by zero counts twice')
    done_testing()
.end

.sub ignore
    .param pmc exception
.end

.include 't/jit/quotients.pir'
