# Freeze and thaw of N random expression trees, of four classes, whose leaves share 200 symbols.
# size: 2500

.include 'timing.inc'

.sub define
    .param string name
    .param pmc attributes :slurpy
    $P0 = newclass name
  more:
    $S0 = shift attributes
    addattribute $P0, $S0
    if attributes goto more
.end

.sub build
    .param int n
    .local pmc symbols, trees, tree
    .local int i, state
    define('Symbol', 'name')
    define('Literal', 'value')
    define('Operation', 'operator', 'left', 'right')
    define('Call', 'callee', 'arguments')
    symbols = new 'ResizablePMCArray'
    i = 0
  each_symbol:
    $S0 = i
    $S0 = 'name' . $S0
    $P0 = new 'Symbol'
    $P1 = box $S0
    setattribute $P0, 'name', $P1
    push symbols, $P0
    inc i
    if i < 200 goto each_symbol
    trees = new 'ResizablePMCArray'
    state = 1
  each_tree:
    (tree, state) = expression(9, symbols, state)
    push trees, tree
    dec n
    if n goto each_tree
    .return (trees)
.end

.sub expression
    .param int depth
    .param pmc symbols
    .param int state
    .local pmc node, arguments
    .local int kind, rest
    .next_random()
    kind = state % 8
    rest = state / 8
    if depth goto choose
    kind %= 2
  choose:
    dec depth
    if kind == 0 goto symbol
    if kind == 1 goto literal
    if kind == 2 goto call
    node = new 'Operation'
    $I0 = rest % 4
    $S0 = substr '+-*/', $I0, 1
    $P0 = box $S0
    setattribute node, 'operator', $P0
    ($P0, state) = expression(depth, symbols, state)
    setattribute node, 'left', $P0
    ($P0, state) = expression(depth, symbols, state)
    setattribute node, 'right', $P0
    .return (node, state)
  symbol:
    $I0 = rest % 200
    node = symbols[$I0]
    .return (node, state)
  literal:
    node = new 'Literal'
    $I0 = rest % 1000
    $P0 = box $I0
    setattribute node, 'value', $P0
    .return (node, state)
  call:
    node = new 'Call'
    $I0 = rest % 200
    $P0 = symbols[$I0]
    setattribute node, 'callee', $P0
    arguments = new 'ResizablePMCArray'
    setattribute node, 'arguments', arguments
    rest %= 3
  each_argument:
    unless rest goto done
    ($P0, state) = expression(depth, symbols, state)
    push arguments, $P0
    dec rest
    goto each_argument
  done:
    .return (node, state)
.end

.sub walk
    .param pmc node
    .param int check :optional
    $S0 = typeof node
    if $S0 == 'Symbol' goto symbol
    if $S0 == 'Literal' goto literal
    if $S0 == 'Call' goto call
    if $S0 == 'Operation' goto operation
    $P0 = iter node
  each:
    unless $P0 goto done
    $P1 = shift $P0
    check = walk($P1, check)
    goto each
  symbol:
    $P0 = getattribute node, 'name'
    $S0 = $P0
    $I0 = length $S0
    .mix($I0)
    goto done
  literal:
    $P0 = getattribute node, 'value'
    $I0 = $P0
    .mix($I0)
    goto done
  call:
    $P0 = getattribute node, 'callee'
    check = walk($P0, check)
    $P0 = getattribute node, 'arguments'
    .tailcall walk($P0, check)
  operation:
    $P0 = getattribute node, 'operator'
    $S0 = $P0
    $I0 = ord $S0
    .mix($I0)
    $P0 = getattribute node, 'left'
    check = walk($P0, check)
    $P0 = getattribute node, 'right'
    check = walk($P0, check)
  done:
    .return (check)
.end
