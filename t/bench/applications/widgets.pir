# Lays out a dialog of nested rows and columns at many window sizes, and clicks on it.
# size: 10000

.sub main :main
    .param pmc argv
    .local int resizes, resize, width, height, clicks, x, y, checksum
    .local pmc dialog, target
    resizes = argv[1]
    $P0 = box 9001
    set_global 'seed', $P0
    define_classes()
    dialog = build(0)
    checksum = 0
    resize = 0
  next_resize:
    dialog.'measure'()
    width = random(900)
    width += 2400
    height = random(600)
    height += 900
    dialog.'place'(0, 0, width, height)
    clicks = 0
  next_click:
    x = random(width)
    y = random(height)
    target = dialog.'find'(x, y)
    $I0 = target.'click'()
    checksum *= 31
    checksum += $I0
    checksum %= 1000000007
    inc clicks
    if clicks < 25 goto next_click
    inc resize
    if resize < resizes goto next_resize
    ($I0, $I1) = dialog.'measure'()
    print "smallest window: "
    print $I0
    print " x "
    say $I1
    print "click checksum: "
    say checksum
.end

.sub random
    .param int limit
    $P0 = get_global 'seed'
    $I0 = $P0
    $I0 *= 48271
    $I0 %= 2147483647
    $P0 = $I0
    $I0 %= limit
    .return ($I0)
.end

.sub define_classes
    .local pmc widget, label, row
    widget = newclass 'Widget'
    addattribute widget, 'left'
    addattribute widget, 'top'
    addattribute widget, 'width'
    addattribute widget, 'height'
    label = subclass widget, 'Label'
    addattribute label, 'text'
    $P0 = subclass label, 'Toggle'
    addattribute $P0, 'checked'
    row = subclass widget, 'Row'
    addattribute row, 'children'
    addattribute row, 'lengths'
    addattribute row, 'total'
    $P0 = subclass row, 'Column'
.end

# Rows and columns alternate down to the fourth level, which holds the controls.
.sub build
    .param int depth
    .local pmc widget
    .local int count
    if depth == 4 goto control
    $I0 = depth % 2
    $S0 = 'Column'
    if $I0 == 0 goto panel
    $S0 = 'Row'
  panel:
    widget = new $S0
    $P0 = new 'ResizablePMCArray'
    setattribute widget, 'children', $P0
    $P0 = new 'ResizableIntegerArray'
    setattribute widget, 'lengths', $P0
    count = random(3)
    count += 3
    inc depth
  next_child:
    $P0 = build(depth)
    push widget, $P0
    dec count
    if count > 0 goto next_child
    .return (widget)
  control:
    $I0 = random(2)
    if $I0 == 1 goto toggle
    widget = new 'Label'
    goto caption
  toggle:
    widget = new 'Toggle'
    $P0 = box 0
    setattribute widget, 'checked', $P0
  caption:
    $I0 = random(10)
    $I0 += 3
    $S0 = substr 'Notifications', 0, $I0
    $P0 = box $S0
    setattribute widget, 'text', $P0
    .return (widget)
.end

.namespace ['Widget']

.sub place :method :nsentry
    .param pmc left
    .param pmc top
    .param pmc width
    .param pmc height
    setattribute self, 'left', left
    setattribute self, 'top', top
    setattribute self, 'width', width
    setattribute self, 'height', height
.end

.sub contains :method
    .param int x
    .param int y
    $P0 = getattribute self, 'left'
    $I0 = $P0
    if x < $I0 goto outside
    $P0 = getattribute self, 'width'
    $I1 = $P0
    $I0 += $I1
    if x >= $I0 goto outside
    $P0 = getattribute self, 'top'
    $I0 = $P0
    if y < $I0 goto outside
    $P0 = getattribute self, 'height'
    $I1 = $P0
    $I0 += $I1
    if y >= $I0 goto outside
    .return (1)
  outside:
    .return (0)
.end

.sub find :method
    .param int x
    .param int y
    .return (self)
.end

.sub click :method
    .return (0)
.end

.namespace ['Label']

.sub measure :method :nsentry
    $P0 = getattribute self, 'text'
    $S0 = $P0
    $I0 = length $S0
    $I0 *= 7
    .return ($I0, 14)
.end

.namespace ['Toggle']

# The tick makes a checked toggle wider, so clicks change the next layout.
.sub measure :method
    .local int width, height
    $P0 = get_hll_global ['Label'], 'measure'
    (width, height) = self.$P0()
    $P0 = getattribute self, 'checked'
    unless $P0 goto padded
    width += 16
  padded:
    width += 8
    height += 6
    .return (width, height)
.end

.sub click :method
    $P0 = getattribute self, 'checked'
    $I0 = isfalse $P0
    $P0 = $I0
    inc $I0
    .return ($I0)
.end

.namespace ['Row']

.sub push_pmc :vtable :method
    .param pmc child
    $P0 = getattribute self, 'children'
    push $P0, child
.end

# Layout works along and across the row. A column is a row whose 'orient' swaps the axes.
.sub measure :method
    .local pmc children, lengths, child
    .local int i, count, along, across, total, thickest
    children = getattribute self, 'children'
    lengths = getattribute self, 'lengths'
    count = elements children
    total = 0
    thickest = 0
    i = 0
  next_child:
    child = children[i]
    ($I0, $I1) = child.'measure'()
    (along, across) = self.'orient'($I0, $I1)
    lengths[i] = along
    total += along
    if across <= thickest goto measured
    thickest = across
  measured:
    inc i
    if i < count goto next_child
    $P0 = box total
    setattribute self, 'total', $P0
    .tailcall self.'orient'(total, thickest)
.end

# Each child gets a share of the room in proportion to the length it asked for.
.sub place :method
    .param int left
    .param int top
    .param int width
    .param int height
    .local pmc children, lengths, child
    .local int i, count, position, edge, room, across, total, share
    $P0 = get_hll_global ['Widget'], 'place'
    self.$P0(left, top, width, height)
    children = getattribute self, 'children'
    lengths = getattribute self, 'lengths'
    $P0 = getattribute self, 'total'
    total = $P0
    (position, edge) = self.'orient'(left, top)
    (room, across) = self.'orient'(width, height)
    count = elements children
    i = 0
  next_child:
    share = lengths[i]
    share *= room
    share /= total
    (left, top) = self.'orient'(position, edge)
    (width, height) = self.'orient'(share, across)
    child = children[i]
    child.'place'(left, top, width, height)
    position += share
    inc i
    if i < count goto next_child
.end

.sub find :method
    .param int x
    .param int y
    $P0 = getattribute self, 'children'
    $P1 = iter $P0
  next_child:
    unless $P1 goto background
    $P2 = shift $P1
    $I0 = $P2.'contains'(x, y)
    unless $I0 goto next_child
    .tailcall $P2.'find'(x, y)
  background:
    .return (self)
.end

.sub orient :method
    .param int first
    .param int second
    .return (first, second)
.end

.namespace ['Column']

.sub orient :method
    .param int first
    .param int second
    .return (second, first)
.end
