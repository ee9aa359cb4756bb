# N random expression trees of polymorphic nodes, each printed once and evaluated under 20 sets of variables.
# size: 3200

.sub main :main
    .param pmc argv
    .local int n, round, check
    .local pmc tree, scope
    n = argv[1]
    $P0 = box 1
    set_global 'seed', $P0
    $P0 = newclass 'Literal'
    addattribute $P0, 'value'
    $P0 = newclass 'Variable'
    addattribute $P0, 'name'
    $P0 = newclass 'Binary'
    addattribute $P0, 'left'
    addattribute $P0, 'right'
    $P1 = subclass $P0, 'Sum'
    $P1 = subclass $P0, 'Product'
    $P1 = subclass $P0, 'Larger'
    $P0 = split ' ', 'Sum Product Larger'
    set_global 'operators', $P0
    $P0 = split ' ', 'width height depth'
    set_global 'names', $P0

    scope = new 'Hash'
    check = 0
  next_tree:
    tree = grow(7)
    $S0 = tree.'show'()
    $I0 = length $S0
    check += $I0
    round = 0
  evaluate:
    scope['width'] = round
    scope['height'] = n
    $I0 = check % 100
    scope['depth'] = $I0
    $I0 = tree.'evaluate'(scope)
    check *= 31
    check += $I0
    check %= 1000000007
    inc round
    if round < 20 goto evaluate
    dec n
    if n > 0 goto next_tree
    say check
.end

.sub grow
    .param int depth
    .local pmc node
    if depth == 0 goto leaf
    $I0 = random(5)
    if $I0 == 0 goto leaf
    $P0 = get_global 'operators'
    $I0 = random(3)
    $S0 = $P0[$I0]
    node = new $S0
    dec depth
    $P0 = grow(depth)
    setattribute node, 'left', $P0
    $P0 = grow(depth)
    setattribute node, 'right', $P0
    .return (node)
  leaf:
    $I0 = random(6)
    if $I0 < 3 goto variable
    node = new 'Literal'
    $P0 = random(100)
    setattribute node, 'value', $P0
    .return (node)
  variable:
    node = new 'Variable'
    $P0 = get_global 'names'
    $P0 = $P0[$I0]
    setattribute node, 'name', $P0
    .return (node)
.end

.namespace ['Literal']

.sub evaluate :method
    .param pmc scope
    $P0 = getattribute self, 'value'
    .return ($P0)
.end

.sub show :method
    $P0 = getattribute self, 'value'
    $S0 = $P0
    .return ($S0)
.end

.namespace ['Variable']

.sub evaluate :method
    .param pmc scope
    $P0 = getattribute self, 'name'
    $I0 = scope[$P0]
    .return ($I0)
.end

.sub show :method
    $P0 = getattribute self, 'name'
    .return ($P0)
.end

.namespace ['Binary']

.sub evaluate :method
    .param pmc scope
    $P0 = getattribute self, 'left'
    $I0 = $P0.'evaluate'(scope)
    $P0 = getattribute self, 'right'
    $I1 = $P0.'evaluate'(scope)
    .tailcall self.'apply'($I0, $I1)
.end

.sub show :method
    .local string text
    $P0 = getattribute self, 'left'
    $S0 = $P0.'show'()
    text = '(' . $S0
    $S0 = self.'symbol'()
    text .= $S0
    $P0 = getattribute self, 'right'
    $S0 = $P0.'show'()
    text .= $S0
    text .= ')'
    .return (text)
.end

.namespace ['Sum']

.sub symbol :method
    .return (' + ')
.end

.sub apply :method
    .param int a
    .param int b
    $I0 = a + b
    .return ($I0)
.end

.namespace ['Product']

.sub symbol :method
    .return (' * ')
.end

.sub apply :method
    .param int a
    .param int b
    $I0 = a * b
    $I0 %= 10007
    .return ($I0)
.end

.namespace ['Larger']

.sub symbol :method
    .return (' max ')
.end

.sub apply :method
    .param int a
    .param int b
    if a > b goto first
    .return (b)
  first:
    .return (a)
.end

.namespace []

# A seeded random number below `bound`.
.sub random
    .param int bound
    $P0 = get_hll_global 'seed'
    $I0 = $P0
    $I0 *= 48271
    $I0 %= 2147483647
    $P0 = $I0
    $I0 %= bound
    .return ($I0)
.end
