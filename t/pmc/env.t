#!/usr/bin/env corella
# Env.

.include 't/text.pir'

.sub main :main
    .include 'test_more.pir'
    $P0 = new 'Env'
    $I0 = elements $P0
    $P0['CORELLA_EXAMPLE'] = utf8:"caf\xe9"
    $P1 = new 'Env'
    $I1 = elements $P1
    $I1 -= $I0
    is($I1, 1, 'every Env is the same environment')
    $S0 = output_of('printf %s "$CORELLA_EXAMPLE"')
    is($S0, utf8:"caf\xe9", 'commands inherit it')
    delete $P0['CORELLA_EXAMPLE']
    $I0 = exists $P0['CORELLA_EXAMPLE']
    nok($I0, 'delete')
    $S0 = $P0['CORELLA_EXAMPLE']
    is($S0, '', 'a variable that is not set is empty')
    $P1 = iter $P0
    $S0 = shift $P1
    $I0 = exists $P0[$S0]
    ok($I0, 'iteration gives names')
    .fails({$P0['A=B'] = 'x'}, "Unable to set environment variable 'A=B'")
    done_testing()
.end
