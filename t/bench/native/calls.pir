# Prints the nanoseconds that a call of each function in small.c takes, with its loop.
# The arguments are the library and the number of calls.

.macro timed(name, statement)
    $N9 = time
    count = calls
  .label $again:
    .statement
    dec count
    if count goto .$again
    report(.name, $N9, calls)
.endm

.sub main :main
    .param pmc arguments
    .local pmc library, add, scale, first, items
    .local int calls, count
    $S0 = arguments[1]
    calls = arguments[2]
    library = loadlib $S0
    add = dlfunc library, 'add', 'iii'
    scale = dlfunc library, 'scale', 'ddi'
    first = dlfunc library, 'first', 'lp'
    items = new 'ManagedStruct'
    items = 8
    $I0 = 0
    $N0 = 1.5
    .timed('add', {$I0 = add($I0, 1)})
    .timed('scale', {$N1 = scale($N0, count)})
    .timed('first', {$I0 = first(items)})
.end

.sub report
    .param string name
    .param num start
    .param int calls
    $N0 = time
    $N0 -= start
    $N0 *= 1e9
    $N0 /= calls
    $P0 = new 'ResizablePMCArray'
    push $P0, name
    push $P0, $N0
    $S0 = sprintf '%s %.1f ns', $P0
    say $S0
.end
