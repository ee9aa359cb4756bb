#!/usr/bin/env corella
# The bundled language 'data_json'.

.sub main :main
    .include 'test_more.pir'
    .local pmc json, code
    load_language 'data_json'
    json = compreg 'data_json'
    code = json.'compile'('{"sizes": [3, 4.5]}')
    $P0 = code()
    $N0 = $P0['sizes'; 1]
    is($N0, 4.5, 'the compiled sub returns the value')
    $P1 = code()
    $I0 = issame $P0, $P1
    nok($I0, 'and a new one each time')

    $S0 = ''
    push_eh refused
    json.'compile'('[1,')
  refused:
    .get_results ($P0)
    pop_eh
    $S0 = $P0
    substring($S0, 'not a valid JSON value', 'bad text is refused when it is compiled')
    done_testing()
.end
