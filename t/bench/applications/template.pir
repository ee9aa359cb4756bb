# A text template with fields, filters and sections is compiled once and rendered for N orders.
# size: 65000

.sub main :main
    .param pmc argv
    .local int n, check
    .local pmc template, order, out, filters
    n = argv[1]
    $P0 = box 1
    set_global 'seed', $P0
    $P0 = newclass 'Text'
    addattribute $P0, 'text'
    $P0 = newclass 'Field'
    addattribute $P0, 'name'
    addattribute $P0, 'filter'
    $P0 = newclass 'Section'
    addattribute $P0, 'name'
    addattribute $P0, 'children'
    filters = new 'Hash'
    $P0 = get_global 'shout'
    filters['shout'] = $P0
    $P0 = get_global 'escape_html'
    filters['escape'] = $P0
    $P0 = split ',', 'salt & pepper,tea,fish & chips,marmalade,bread'
    set_global 'goods', $P0

    $P0 = split '%', '<h1>Order %id% for %customer|shout%</h1><ul>%#items%<li>%count% of %name|escape% for %customer%</li>%/%</ul>'
    template = new 'Section'
    template.'compile'($P0, filters)
    check = 0
  loop:
    order = invent_order(n)
    $P0 = new 'ResizablePMCArray'
    out = new 'ResizableStringArray'
    template.'render_with'(order, $P0, out)
    $S0 = join '', out
    $I0 = length $S0
    check *= 31
    check += $I0
    check %= 1000000007
    dec n
    if n > 0 goto loop
    say $S0
    say check
.end

.sub invent_order
    .param int id
    .local pmc order, items, item, goods
    .local int count
    goods = get_global 'goods'
    order = new 'Hash'
    order['id'] = id
    $S0 = random(500)
    $S0 = 'guest ' . $S0
    order['customer'] = $S0
    items = new 'ResizablePMCArray'
    order['items'] = items
    count = random(6)
  next_item:
    item = new 'Hash'
    $I0 = random(5)
    $S0 = goods[$I0]
    item['name'] = $S0
    $I0 = random(12)
    item['count'] = $I0
    push items, item
    dec count
    if count >= 0 goto next_item
    .return (order)
.end

.sub shout
    .param string text
    text = upcase text
    .return (text)
.end

.sub escape_html
    .param string text
    $P0 = split '&', text
    text = join '&amp;', $P0
    .return (text)
.end

.sub look_up
    .param pmc scopes
    .param string name
    $I0 = elements scopes
  outer:
    dec $I0
    $P0 = scopes[$I0]
    $P0 = $P0[name]
    if null $P0 goto outer
    .return ($P0)
.end

.namespace ['Text']

.sub render :method
    .param pmc scopes
    .param pmc out
    $P0 = getattribute self, 'text'
    push out, $P0
.end

.namespace ['Field']

.sub render :method
    .param pmc scopes
    .param pmc out
    .local pmc filter
    $P0 = getattribute self, 'name'
    $S0 = look_up(scopes, $P0)
    filter = getattribute self, 'filter'
    if null filter goto emit
    $S0 = filter($S0)
  emit:
    push out, $S0
.end

.namespace ['Section']

# `pieces` alternates between text and tags.
.sub compile :method
    .param pmc pieces
    .param pmc filters
    .local pmc children, node
    .local string tag
    children = new 'ResizablePMCArray'
    setattribute self, 'children', children
  piece:
    node = new 'Text'
    $P0 = shift pieces
    setattribute node, 'text', $P0
    push children, node
    unless pieces goto done
    tag = shift pieces
    if tag == '/' goto done
    $S0 = substr tag, 0, 1
    if $S0 == '#' goto section
    node = new 'Field'
    $P1 = split '|', tag
    $P0 = shift $P1
    setattribute node, 'name', $P0
    push children, node
    unless $P1 goto piece
    $S0 = shift $P1
    $P0 = filters[$S0]
    setattribute node, 'filter', $P0
    goto piece
  section:
    node = new 'Section'
    $S0 = substr tag, 1
    $P0 = box $S0
    setattribute node, 'name', $P0
    node.'compile'(pieces, filters)
    push children, node
    goto piece
  done:
.end

.sub render_with :method
    .param pmc scope
    .param pmc scopes
    .param pmc out
    .local pmc it
    push scopes, scope
    $P0 = getattribute self, 'children'
    it = iter $P0
  child:
    $P0 = shift it
    $P0.'render'(scopes, out)
    if it goto child
    $P0 = pop scopes
.end

.sub render :method
    .param pmc scopes
    .param pmc out
    .local pmc it
    $P0 = getattribute self, 'name'
    $P0 = look_up(scopes, $P0)
    it = iter $P0
  item:
    unless it goto done
    $P0 = shift it
    self.'render_with'($P0, scopes, out)
    goto item
  done:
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
