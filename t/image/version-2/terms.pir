# Saves a graph that has every term which format version 2 adds, in two frames.
.sub main :main
    .param pmc argv
    .local pmc all, record, chain, json
    json = new 'JSONCodec'
    all = json.'decode'('[-16, 15, 16, -8192, 8192, 0.5, 0.1, "oat", "oat", [], {}]')
    null chain
    $I0 = 0
  more:
    record = new 'Hash'
    $I1 = $I0 % 12
    record[$I1] = chain
    chain = record
    push all, $I0
    inc $I0
    if $I0 < 70 goto more
    push all, chain
    $P0 = new 'ResizableFloatArray'
    push $P0, 0.25
    push all, $P0
    $S0 = repeat 'hay ', 16400
    push all, $S0
    $P0 = subclass 'Class', 'Breed'
    $P0 = new $P0
    push all, $P0
    $P0 = new 'ImageCodec'
    $S0 = argv[1]
    $P0.'save'($S0, all)
.end
