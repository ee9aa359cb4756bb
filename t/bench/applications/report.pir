# N sales reports: split 500 lines of CSV, group them, sort the groups and format a table.
# size: 650

.sub main :main
    .param pmc argv
    .local int n, check
    .local string csv, text
    .local pmc groups
    n = argv[1]
    $P0 = box 1
    set_global 'seed', $P0
    $P0 = newclass 'Group'
    addattribute $P0, 'name'
    addattribute $P0, 'units'
    addattribute $P0, 'cents'
    check = 0
  loop:
    csv = invent_sales(500)
    groups = summarise(csv)
    text = render(groups)
    $I0 = length text
    $I1 = index text, 'NORTH/kettle'
    check *= 31
    check += $I0
    check += $I1
    check %= 1000000007
    dec n
    if n > 0 goto loop
    $P0 = split "\n", text
    $S0 = $P0[0]
    say $S0
    say check
.end

.sub invent_sales
    .param int count
    .local pmc regions, products, out
    regions = split ' ', 'north south east west coast inland'
    products = split ' ', 'kettle lamp chair desk rug clock mirror shelf stool vase'
    out = new 'StringBuilder'
  line:
    $I0 = random(6)
    $S0 = regions[$I0]
    $I0 = random(10)
    $S1 = products[$I0]
    $I0 = random(20)
    $I1 = random(50000)
    $S0 = format("%s,%s,%d,%d\n", $S0, $S1, $I0, $I1)
    push out, $S0
    dec count
    if count goto line
    $S0 = out
    .return ($S0)
.end

.sub format
    .param string pattern
    .param pmc values :slurpy
    $S0 = sprintf pattern, values
    .return ($S0)
.end

.sub summarise
    .param string csv
    .local pmc groups, it, fields, group
    .local string name
    groups = new 'Hash'
    $P0 = split "\n", csv
    it = iter $P0
  line:
    unless it goto done
    $S0 = shift it
    if $S0 == '' goto line
    fields = split ',', $S0
    name = fields[0]
    name = upcase name
    name .= '/'
    $S0 = fields[1]
    name .= $S0
    group = groups[name]
    unless null group goto known
    group = new 'Group'
    $P0 = box name
    setattribute group, 'name', $P0
    groups[name] = group
  known:
    $I0 = fields[2]
    $I1 = fields[3]
    group.'record'($I0, $I1)
    goto line
  done:
    .return (groups)
.end

.sub by_revenue
    .param pmc a
    .param pmc b
    $P0 = getattribute a, 'cents'
    $P1 = getattribute b, 'cents'
    $I0 = cmp $P1, $P0
    if $I0 goto done
    $P0 = getattribute a, 'name'
    $P1 = getattribute b, 'name'
    $I0 = cmp $P0, $P1
  done:
    .return ($I0)
.end

.sub render
    .param pmc groups
    .local pmc rows, lines, it
    rows = new 'ResizablePMCArray'
    it = iter groups
  gather:
    $S0 = shift it
    $P0 = groups[$S0]
    push rows, $P0
    if it goto gather
    $P0 = get_global 'by_revenue'
    rows.'sort'($P0)
    lines = new 'ResizableStringArray'
    it = iter rows
  row:
    $P0 = shift it
    $S0 = $P0
    push lines, $S0
    if it goto row
    $S0 = join "\n", lines
    .return ($S0)
.end

.sub money
    .param int cents
    .local string text
    .local int at
    $I0 = cents / 100
    text = $I0
    at = length text
  comma:
    at -= 3
    if at <= 0 goto done
    text = replace text, at, 0, ','
    goto comma
  done:
    $I0 = cents % 100
    .tailcall format('$%s.%02d', text, $I0)
.end

.namespace ['Group']

.sub init :vtable :method
    $P0 = box 0
    setattribute self, 'units', $P0
    $P0 = box 0
    setattribute self, 'cents', $P0
.end

.sub record :method
    .param int units
    .param int price
    $P0 = getattribute self, 'units'
    $P0 += units
    $P0 = getattribute self, 'cents'
    $I0 = units * price
    $P0 += $I0
.end

.sub get_string :vtable :method
    $P0 = getattribute self, 'name'
    $P1 = getattribute self, 'units'
    $P2 = getattribute self, 'cents'
    $S0 = money($P2)
    $I0 = $P1
    $I0 /= 10
    $S1 = repeat '#', $I0
    $S0 = format('%-16s %5d %12s %s', $P0, $P1, $S0, $S1)
    .return ($S0)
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
