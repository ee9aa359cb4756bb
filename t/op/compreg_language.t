#!/usr/bin/env corella
# The language that code compiled at run time is in.

.sub main :main
    .include 'test_more.pir'
    $P0 = get_root_global ['tongue'], 'language_of'
    $S0 = $P0('')
    is($S0, 'tongue', 'it inherits the language of whoever compiles it')
    $S0 = $P0(".HLL 'parrot'\n")
    is($S0, 'parrot', 'unless it names one')
    done_testing()
.end

.HLL 'tongue'

.sub language_of
    .param string code
    code .= ".sub here :anon\n$P0 = get_hll_namespace\n.return ($P0)\n.end\n"
    $P0 = compreg 'PIR'
    $P0 = $P0(code)
    $P0 = $P0.'first_sub_in_const_table'()
    $S0 = $P0()
    .return ($S0)
.end
