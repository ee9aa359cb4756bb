# is_deeply: compares arrays and hashes element by element, and names the first difference.

.include 'hash_key_type.pasm'

# Most structures are small, and are compared before any bookkeeping starts.
.macro_const UNTRACKED_PAIRS 200

.namespace ['Test'; 'More'; 'Deferred']

.sub 'define_deep' :anon :load
    load_bytecode 'Test/More/Values.pbc'
.end

# As on Parrot, the diagnostic calls the left side "expected" and the right side "received".
.sub 'is_deeply'
    .param pmc left
    .param pmc right
    .param pmc description :optional
    .param string todo :named('todo') :optional
    .local pmc path, seen
    .local string expected, received
    path = new 'ResizableStringArray'
    seen = new 'ResizablePMCArray'
    push seen, .UNTRACKED_PAIRS
    ($I0, expected, received) = same(left, right, path, seen)
    $S0 = ''
    unless path goto record
    $S0 = join '][', path
    $S0 = concat ' at [', $S0
    $S0 .= ']'
  record:
    .tailcall verdict($I0, description, todo, 'Mismatch', $S0, ': expected ', expected, ', received ', received)
.end

# Returns whether two values are alike. If not, it describes each side of the first difference,
# and leaves the keys that lead there in `path`.
.sub 'same' :anon
    .param pmc left
    .param pmc right
    .param pmc path
    .param pmc seen
    .local string shape
    shape = shape_of(left)
    $S0 = shape_of(right)
    if shape != $S0 goto differ
    if shape == 'undefined' goto alike
    if shape != 'scalar' goto containers
    if left != right goto differ
    # An Integer on the left would ignore the fraction of a Float on the right.
    $I0 = isa right, 'Float'
    unless $I0 goto alike
    if right == left goto alike
  differ:
    $S1 = describe(left)
    $S2 = describe(right)
    .return (0, $S1, $S2)
  alike:
    .return (1, '', '')
  containers:
    $I0 = met_before(left, right, seen)
    if $I0 goto alike
    $I0 = elements left
    $I1 = elements right
    if $I0 != $I1 goto sizes
    if shape == 'hash' goto hashes
    .tailcall same_elements(left, right, path, seen)
  hashes:
    .tailcall same_entries(left, right, path, seen)
  sizes:
    $S0 = $I0
    $S0 .= ' element'
    if $I0 == 1 goto counted
    $S0 .= 's'
  counted:
    $S1 = $I1
    .return (0, $S0, $S1)
.end

# A pair that was met before is alike or still being compared, which is how cycles end. `seen`
# holds a countdown, and then a table from each left container to the right ones that it has met.
.sub 'met_before' :anon
    .param pmc left
    .param pmc right
    .param pmc seen
    .local pmc table, partners
    $I0 = seen[0]
    if $I0 == 0 goto track
    dec $I0
    seen[0] = $I0
    if $I0 goto fresh
    table = new 'Hash'
    table.'set_key_type'(.Hash_key_type_PMC_ptr)
    push seen, table
  track:
    table = seen[1]
    partners = table[left]
    unless null partners goto look
    partners = new 'Hash'
    partners.'set_key_type'(.Hash_key_type_PMC_ptr)
    table[left] = partners
  look:
    $I0 = exists partners[right]
    partners[right] = right
    .return ($I0)
  fresh:
    .return (0)
.end

.sub 'same_elements' :anon
    .param pmc left
    .param pmc right
    .param pmc path
    .param pmc seen
    .local int position, count
    count = elements left
    position = 0
  next:
    if position >= count goto alike
    $S0 = position
    push path, $S0
    $P0 = left[position]
    $P1 = right[position]
    ($I0, $S1, $S2) = same($P0, $P1, path, seen)
    unless $I0 goto differ
    $S0 = pop path
    inc position
    goto next
  differ:
    .return (0, $S1, $S2)
  alike:
    .return (1, '', '')
.end

.sub 'same_entries' :anon
    .param pmc left
    .param pmc right
    .param pmc path
    .param pmc seen
    .local pmc keys, key
    keys = iter left
  next:
    unless keys goto alike
    key = shift keys
    $S0 = key
    push path, $S0
    $P0 = left[key]
    $I0 = exists right[key]
    unless $I0 goto missing
    $P1 = right[key]
    ($I0, $S1, $S2) = same($P0, $P1, path, seen)
    unless $I0 goto differ
    $S0 = pop path
    goto next
  missing:
    $S1 = describe($P0)
    $S2 = 'nonexistent'
  differ:
    .return (0, $S1, $S2)
  alike:
    .return (1, '', '')
.end

.sub 'shape_of' :anon
    .param pmc value
    if null value goto undefined
    $I0 = isa value, 'Undef'
    if $I0 goto undefined
    $I0 = does value, 'array'
    if $I0 goto array
    $I0 = does value, 'hash'
    if $I0 goto hash
    .return ('scalar')
  undefined:
    .return ('undefined')
  array:
    .return ('array')
  hash:
    .return ('hash')
.end

.sub 'describe' :anon
    .param pmc value
    $S0 = shape_of(value)
    if $S0 == 'undefined' goto undefined
    if $S0 != 'scalar' goto container
    .tailcall show(value)
  undefined:
    .return ('(undef)')
  container:
    $S0 = concat '(', $S0
    $S0 .= ')'
    .return ($S0)
.end
