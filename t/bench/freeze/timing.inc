# What the programs here share. Each supplies `build`, which makes its graph, and `walk`, which sums one up.
# Arguments: SIZE ROUNDS [json]. It prints the best time of ROUNDS, so 1 gives what a user gets.

.macro mix(value)
    check *= 31
    check += .value
    check %= 1000000007
.endm

.macro next_random()
    state *= 48271
    state %= 2147483647
.endm

.sub main :main
    .param pmc argv
    .local pmc graph, copy, json, figures
    .local string image
    .local num start, took, freeze_s, thaw_s
    .local int round
    null json
    $S0 = argv[3]
    if $S0 != 'json' goto make
    json = new 'JSONCodec'
  make:
    $I0 = argv[1]
    graph = 'build'($I0)
    freeze_s = 1000000.0
    thaw_s = 1000000.0

    round = argv[2]
  freeze_again:
    null image
    start = time
    if null json goto binary_freeze
    image = json.'encode'(graph)
    goto frozen
  binary_freeze:
    image = freeze graph
  frozen:
    took = time
    took -= start
    if took >= freeze_s goto slower_freeze
    freeze_s = took
  slower_freeze:
    dec round
    if round goto freeze_again

    round = argv[2]
  thaw_again:
    null copy
    start = time
    if null json goto binary_thaw
    copy = json.'decode'(image)
    goto thawed
  binary_thaw:
    copy = thaw image
  thawed:
    took = time
    took -= start
    if took >= thaw_s goto slower_thaw
    thaw_s = took
  slower_thaw:
    dec round
    if round goto thaw_again

    figures = new 'ResizablePMCArray'
    push figures, freeze_s
    push figures, thaw_s
    $I0 = bytelength image
    push figures, $I0
    $I0 = 'walk'(copy)
    push figures, $I0
    $S0 = sprintf 'freeze_s=%.6f thaw_s=%.6f bytes=%d check=%d', figures
    say $S0
.end
