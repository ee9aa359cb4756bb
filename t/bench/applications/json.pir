# A recursive-descent parser reads a JSON document N times, and a walk digests each tree.
# size: 350

.sub main :main
    .param pmc argv
    .local int n, check
    .local string text
    .local pmc parser, tree
    n = argv[1]
    $P0 = box 1
    set_global 'seed', $P0
    $P0 = newclass 'Parser'
    addattribute $P0, 'text'
    addattribute $P0, 'position'
    text = document(300)
    check = 0
  loop:
    parser = new 'Parser'
    tree = parser.'parse'(text)
    $I0 = digest(tree)
    check *= 31
    check += $I0
    check %= 1000000007
    dec n
    if n > 0 goto loop
    say check
.end

.sub document
    .param int count
    .local pmc records, fields
    records = new 'ResizableStringArray'
  record:
    fields = new 'ResizablePMCArray'
    push fields, count
    $I0 = random(100000)
    push fields, $I0
    $I0 = random(1000)
    push fields, $I0
    $I0 = random(90)
    push fields, $I0
    $S0 = sprintf '{"id": %d, "name": "user %d", "scores": [%d, 17, 4096], "address": {"city": "Port Augusta", "floor": %d}, "tags": ["new", "trial"]}', fields
    push records, $S0
    dec count
    if count > 0 goto record
    $S0 = join ",\n  ", records
    $S0 = '[' . $S0
    $S0 .= ']'
    .return ($S0)
.end

.sub digest
    .param pmc value
    .local pmc it
    .local int sum
    $I0 = isa value, 'Integer'
    if $I0 goto integer
    $I0 = isa value, 'String'
    if $I0 goto text
    sum = 0
    it = iter value
    $I0 = isa value, 'Hash'
    if $I0 goto member
  item:
    unless it goto done
    $P0 = shift it
    $I0 = digest($P0)
    sum += $I0
    goto item
  member:
    unless it goto done
    $S0 = shift it
    $P0 = value[$S0]
    $I0 = digest($P0)
    $I1 = length $S0
    $I0 *= $I1
    sum += $I0
    goto member
  integer:
    sum = value
    goto done
  text:
    $S0 = value
    sum = length $S0
  done:
    .return (sum)
.end

.namespace ['Parser']

.sub init :vtable :method
    $P0 = box 0
    setattribute self, 'position', $P0
.end

.sub parse :method
    .param string text
    $P0 = box text
    setattribute self, 'text', $P0
    .tailcall self.'value'()
.end

# Skips blanks, and returns the code of the next character.
.sub peek :method
    .local pmc position
    .local string text
    $P0 = getattribute self, 'text'
    text = $P0
    position = getattribute self, 'position'
  skip:
    $I0 = position
    $I0 = ord text, $I0
    if $I0 > 32 goto found
    inc position
    goto skip
  found:
    .return ($I0)
.end

.sub accept :method
    .param int code
    $I0 = self.'peek'()
    if $I0 == code goto matched
    .return (0)
  matched:
    $P0 = getattribute self, 'position'
    inc $P0
    .return (1)
.end

.sub expect :method
    .param int code
    $I0 = self.'accept'(code)
    if $I0 goto done
    die 'unexpected character'
  done:
.end

.sub value :method
    .local pmc result
    $I0 = self.'peek'()
    if $I0 == 123 goto object
    if $I0 == 91 goto array
    if $I0 == 34 goto text
    .tailcall self.'number'()
  text:
    .tailcall self.'quoted'()
  object:
    self.'expect'(123)
    result = new 'Hash'
  member:
    $S0 = self.'quoted'()
    self.'expect'(58)
    $P0 = self.'value'()
    result[$S0] = $P0
    $I0 = self.'accept'(44)
    if $I0 goto member
    self.'expect'(125)
    .return (result)
  array:
    self.'expect'(91)
    result = new 'ResizablePMCArray'
  item:
    $P0 = self.'value'()
    push result, $P0
    $I0 = self.'accept'(44)
    if $I0 goto item
    self.'expect'(93)
    .return (result)
.end

.sub quoted :method
    .local pmc position
    .local int start, stop
    self.'expect'(34)
    $P0 = getattribute self, 'text'
    $S0 = $P0
    position = getattribute self, 'position'
    start = position
    stop = index $S0, '"', start
    $I0 = stop - start
    $S0 = substr $S0, start, $I0
    inc stop
    position = stop
    .return ($S0)
.end

.sub number :method
    .local pmc position
    .local int start, stop
    $P0 = getattribute self, 'text'
    $S0 = $P0
    position = getattribute self, 'position'
    start = position
    stop = start
  digit:
    $I0 = ord $S0, stop
    if $I0 < 48 goto done
    if $I0 > 57 goto done
    inc stop
    goto digit
  done:
    position = stop
    $I0 = stop - start
    $S0 = substr $S0, start, $I0
    $I0 = $S0
    .return ($I0)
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
