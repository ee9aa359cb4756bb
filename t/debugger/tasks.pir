.sub main :main
    $P0 = get_global 'listen'
    $P1 = new 'Task', $P0
    schedule $P1
    pass
    $P2 = new 'Task', $P0
    schedule $P2
    debug_break
    $P1.'kill'()
    $P2.'kill'()
.end

.sub listen
    $P0 = receive
.end
