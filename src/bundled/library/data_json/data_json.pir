# The language 'data_json', on JSONCodec. Compiling JSON text gives a sub that returns its value.

.HLL 'data_json'
.namespace ['JSON'; 'Compiler']

.sub '' :anon :load
    $P0 = newclass ['JSON'; 'Compiler']
    $P0 = new $P0
    compreg 'data_json', $P0
.end

.sub 'compile' :method
    .param string text
    .param pmc options :slurpy :named
    .lex 'text', text
    .const 'Sub' value = 'value'
    $S0 = options['target']
    if $S0 == 'pir' goto no_pir
    $P0 = newclosure value
    push_eh invalid
    $P0()
    pop_eh
    .return ($P0)
  invalid:
    .get_results ($P1)
    pop_eh
    $S0 = $P1
    $S0 = 'not a valid JSON value: ' . $S0
    die $S0
  no_pir:
    die "The bundled data_json makes no PIR; bring Parrot's own for that"
.end

# Each call gives a new value.
.sub 'value' :anon :outer('compile')
    $S0 = find_lex 'text'
    $P0 = root_new ['parrot'; 'JSONCodec']
    .tailcall $P0.'decode'($S0)
.end
