# What every generated program starts with: classes, shared data, and a way to print it all.
.HLL 'random'
.loadlib 'bit_ops'
.loadlib 'math_ops'

.sub set_up
    .local pmc base, class, list
    $P0 = box 0
    set_hll_global 'round', $P0
    base = newclass 'A'
    addattribute base, 'p'
    base.'add_attribute'('i', 'Integer')
    base.'add_attribute'('n', 'Float')
    base.'add_attribute'('s', 'String')
    class = subclass base, 'B'
    class = subclass 'Integer', 'C'
    addparent class, base
    class = newclass 'Padding'
    addattribute class, 'padding'
    class = subclass class, 'D'
    addparent class, base
    class = subclass 'Integer', 'Count'
    class = subclass 'Integer', 'Loud'
    class = subclass 'Float', 'Real'
    class = subclass 'ResizablePMCArray', 'List'

    list = instances('A', 'B', 'C', 'D')
    set_hll_global 'objects', list
    list = instances('ResizablePMCArray', 'ResizableIntegerArray', 'ResizableFloatArray', 'ResizableStringArray', 'List', 'ResizableBooleanArray', 'FixedIntegerArray')
    set_hll_global 'arrays', list
    $P0 = list[6]
    $P0 = 8
    $I0 = 0
  fill:
    $I1 = $I0 / 8
    $I2 = $I0 % 8
    $P0 = list[$I1]
    $P0[$I2] = $I0
    inc $I0
    if $I0 < 56 goto fill
    $P0 = new 'Hash'
    $P0['a'] = 1
    $P0['b'] = 2.5
    set_hll_global 'table', $P0
    $P0 = box 1
    set_hll_global 'shared', $P0
    $P0 = new 'ResizablePMCArray'
    set_hll_global 'log', $P0
.end

.sub instances
    .param pmc names :slurpy
    $P0 = new 'ResizablePMCArray'
  next:
    $S0 = shift names
    $P1 = new $S0
    push $P0, $P1
    if names goto next
    .return ($P0)
.end

.sub show
    .param pmc value
    if null value goto none
    $S0 = typeof value
    print $S0
    print ':'
    $S0 = value
    print $S0
  none:
    print ' '
.end

.sub show_world
    .local pmc log
    log = get_hll_global 'log'
  next:
    unless log goto globals
    $P0 = shift log
    show($P0)
    goto next
  globals:
    $P0 = get_hll_global 'shared'
    show($P0)
    say ''
.end

.sub report
    .param pmc error
    $S0 = error['message']
    say $S0
    $P0 = error.'backtrace_strings'()
    $S0 = join "\n", $P0
    say $S0
.end

.sub complain
    .param int value
    $I0 = value % 3
    if $I0 goto quiet
    die 'complaint'
  quiet:
    value += 5
    .return (value)
.end

.sub current_continuation
    .include 'interpinfo.pasm'
    $P0 = interpinfo .INTERPINFO_CURRENT_CONT
    .return ($P0)
.end

.sub spare_integer :method
    .return (11)
.end

.sub spare_element :method
    .param int index
    $P0 = box index
    .return ($P0)
.end

.namespace ['A']
.sub init :vtable
    $P0 = box 3
    setattribute self, 'p', $P0
    $P0 = get_hll_global 'round'
    if $P0 < 6 goto early
    $I0 = $P0
    setattribute self, 'i', $I0
  early:
.end

.namespace ['Loud']
.sub init :vtable
    $P0 = get_hll_global 'shared'
    $P0 = 7
.end

.namespace []
