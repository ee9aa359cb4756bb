# PASM, whose registers have no `$`, and whose last sub gets an `end`.

.pcc_sub scope:
    get_params "0", P0
    new P1, 'ResizablePMCArray'
    .lex 'start', P2
    box P2, 20
    .const 'Sub' P3 = 'count'
    newclosure P4, P3
    push P1, P4
    set_returns "0", P1
    returncc

.pcc_sub :outer(scope) count:
    find_lex P0, 'start'
    set I0, P0
    set N0, 0.5
    set S0, "x"
again:
    concat S0, S0, "o"
    add N0, N0, 1
    dec I0
    gt I0, 17, again
    set_returns "0, 0, 0", I0, N0, S0
    returncc

.pcc_sub unfinished:
    noop
