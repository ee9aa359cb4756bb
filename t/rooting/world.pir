# What every program starts with: overrides that collect and allocate, and the driver of a case.

.sub set_up
    $P0 = newclass 'Loud'
    $P0.'add_attribute'('digits', 'String')
    $P0 = subclass 'Integer', 'LoudInteger'
    $P0 = subclass 'Float', 'LoudFloat'
    $P0 = subclass 'String', 'LoudString'
    $P0 = subclass 'ResizablePMCArray', 'LoudArray'
    $P0 = subclass 'Hash', 'LoudHash'
    $P0 = new 'ResizableIntegerArray'
    set_global 'seen', $P0
    $P0 = new 'ResizablePMCArray'
    set_global 'fragile', $P0
    $P0 = new 'Boolean'
    set_global 'is_collecting', $P0
    sweepoff
    $P0 = filler()
    $S0 = freeze $P0
    sweepon
    $P0 = box $S0
    set_global 'filler', $P0
.end

# Cells of each size that a case uses, none of which holds a value that it expects.
.sub filler
    $P0 = new 'ResizablePMCArray'
    $I0 = 900000
  next:
    $S0 = $I0
    push $P0, $S0
    push $P0, $I0
    push $P0, 0.5
    $P1 = loud($I0)
    push $P0, $P1
    $I1 = $I0 % 24
    $P1 = new 'ResizablePMCArray', $I1
    push $P0, $P1
    inc $I0
    if $I0 < 900100 goto next
    .return ($P0)
.end

# Frees whatever the collector cannot see, and writes over it.
.sub churn
    $P0 = get_global 'is_collecting'
    unless $P0 goto done
    # An aggregate that has been flattened must not be what keeps its elements alive.
    $P0 = get_global 'fragile'
  next:
    unless $P0 goto collect
    $P1 = pop $P0
    $P2 = typeof $P1
    $P2 = new $P2
    copy $P1, $P2
    goto next
  collect:
    sweep 1
    $P0 = get_global 'filler'
    $S0 = $P0
    $P0 = thaw $S0
  done:
.end

.sub loud
    .param string digits
    $P0 = new 'Loud'
    setattribute $P0, 'digits', digits
    .return ($P0)
.end

# The objects that a case takes its values from, in a round whose first value is `base`.
.sub make_stock
    .param int base
    .param int count
    .param int is_loud
    $P0 = new 'ResizablePMCArray'
    count += base
  next:
    if base == count goto done
    $P1 = box base
    unless is_loud goto add
    $P1 = loud(base)
  add:
    push $P0, $P1
    inc base
    goto next
  done:
    .return ($P0)
.end

# Runs a case for some quiet rounds, in which its sites warm up, and then for two that collect.
# Each round prints the values that arrived, less `base`.
.sub run_case
    .param string language
    .param int count
    .param int quiet_rounds
    .param int loud_from
    .param int mapped_from
    .local pmc home, start, seen, is_collecting, stock
    .local int round, base
    home = get_root_namespace
    home = home[language]
    $P0 = home['set_up']
    $P0()
    start = home['start']
    seen = get_global 'seen'
    is_collecting = get_global 'is_collecting'
  next_round:
    if round != mapped_from goto mapped
    $P0 = home['map']
    $P0()
  mapped:
    if round < quiet_rounds goto quiet
    # The values then take the first free cells, which are also the first to be used again.
    sweep 1
    is_collecting = 1
  quiet:
    base = round * 100
    base += 100000
    $I0 = round >= loud_from
    stock = make_stock(base, count, $I0)
    start(base, stock)
    is_collecting = 0
    $P0 = get_global 'fragile'
    $P0 = 0
    print language
  next_value:
    unless seen goto shown
    $I0 = shift seen
    $I0 -= base
    print ' '
    print $I0
    goto next_value
  shown:
    say ''
    inc round
    $I0 = round - quiet_rounds
    if $I0 < 2 goto next_round
.end

.macro convert(entry, register)
.sub .entry :vtable
    churn()
    $S0 = getattribute self, 'digits'
    .register = $S0
    .return (.register)
.end
.endm

.macro forward(parent, entry)
.sub .entry :vtable
    .param pmc arguments :slurpy
    churn()
    $P0 = get_class .parent
    $P0 = $P0.'find_vtable'(.entry)
    .tailcall $P0(self, arguments :flat)
.end
.endm

.macro initialize()
.sub init :vtable
    churn()
.end
.endm

.namespace ['Loud']
.convert('get_integer', $I0)
.convert('get_number', $N0)
.convert('get_string', $S1)

.namespace ['LoudInteger']
.initialize()
.forward('Integer', 'set_integer_native')

.namespace ['LoudFloat']
.initialize()
.forward('Float', 'set_number_native')

.namespace ['LoudString']
.initialize()
.forward('String', 'set_string_native')

.namespace ['LoudArray']
.initialize()
.forward('ResizablePMCArray', 'push_integer')
.forward('ResizablePMCArray', 'push_string')
.forward('ResizablePMCArray', 'push_pmc')

.namespace ['LoudHash']
.initialize()
.forward('Hash', 'set_pmc_keyed')
.forward('Hash', 'set_integer_keyed')

.namespace []
