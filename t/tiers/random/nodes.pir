# What every generated program on Nodes starts with: the classes, and a way to print a graph.
.loadlib 'bit_ops'

.sub set_up
    $P0 = newclass 'Node'
    addattribute $P0, 'value'
    addattribute $P0, 'left'
    addattribute $P0, 'right'
    addattribute $P0, 'items'
    $P0 = subclass $P0, 'Leaf'
    $P0 = new 'Hash'
    set_hll_global 'table', $P0
.end

# In the later rounds a global changes its class, which fails the guards on it.
.sub start_round
    .param pmc round
    set_hll_global 'round', round
    $P0 = node(7)
    set_hll_global 'kept', $P0
    $P0 = box 1
    if round < 7 goto settled
    $P0 = box '2'
  settled:
    set_hll_global 'changing', $P0
.end

.sub end_round
    $P0 = get_hll_global 'kept'
    show($P0)
    $P0 = get_hll_global 'table'
    $P0 = $P0['a']
    show($P0)
    $P0 = get_hll_global 'handler'
    if null $P0 goto no_handler
    $P0 = $P0.'caller'()
    say $P0
  no_handler:
    $P0 = get_hll_global 'thrown'
    if null $P0 goto done
    report($P0)
  done:
.end

.sub get_round
    $P0 = get_hll_global 'round'
    $I0 = $P0
    .return ($I0)
.end

.sub node
    .param pmc value
    $P0 = new 'Node'
    setattribute $P0, 'value', value
    .return ($P0)
.end

.sub several
    .param pmc all :slurpy
    .return (all)
.end

.sub second
    .param pmc first
    .param pmc wanted
    .param pmc others :slurpy
    .return (wanted)
.end

.sub report
    .param pmc error
    $I0 = error['type']
    say $I0
    $P0 = error['payload']
    show($P0)
    $P0 = error.'backtrace_strings'()
    $S0 = join ' ', $P0
    say $S0
.end

# Prints a graph breadth first. An object that has been met before is printed as its number.
.sub show
    .param pmc root
    .local pmc queue, met, object
    queue = several(root)
    met = new 'ResizablePMCArray'
  next:
    unless queue goto done
    object = shift queue
    print ' '
    if null object goto next
    $I0 = elements met
  search:
    unless $I0 goto first_time
    dec $I0
    $P0 = met[$I0]
    ne_addr $P0, object, search
    print '@'
    print $I0
    goto next
  first_time:
    push met, object
    $S0 = typeof object
    print $S0
    $I0 = isa object, 'Node'
    if $I0 goto attributes
    $I0 = does object, 'array'
    $S0 = object
    unless $I0 goto scalar
    $S0 = join ',', object
  scalar:
    print $S0
    goto next
  attributes:
    $P0 = getattribute object, 'value'
    push queue, $P0
    $P0 = getattribute object, 'left'
    push queue, $P0
    $P0 = getattribute object, 'right'
    push queue, $P0
    $P0 = getattribute object, 'items'
    push queue, $P0
    goto next
  done:
    say ''
.end

.namespace ['Node']

.sub weight :method
    .return (1)
.end

.sub add :vtable
    .param pmc other
    .param pmc old_result
    $P0 = new 'Node'
    $P1 = getattribute self, 'value'
    setattribute $P0, 'value', $P1
    setattribute $P0, 'right', other
    .return ($P0)
.end

.namespace ['Leaf']

.sub weight :method
    $P0 = getattribute self, 'value'
    .return ($P0)
.end

.sub add :vtable
    .param pmc other
    .param pmc old_result
    setattribute self, 'left', old_result
    .return (self)
.end

.namespace []
