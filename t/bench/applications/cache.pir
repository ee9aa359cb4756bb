# N requests through a least-recently-used cache (a Hash and a linked list), over a store that sometimes throws.
# size: 320000

.const int CAPACITY = 2000

.sub main :main
    .param pmc argv
    .local int n, hits, failures, check
    .local string key
    .local pmc cache, value
    n = argv[1]
    $P0 = box 1
    set_global 'seed', $P0
    $P0 = newclass 'Entry'
    addattribute $P0, 'key'
    addattribute $P0, 'value'
    addattribute $P0, 'newer'
    addattribute $P0, 'older'
    $P0 = newclass 'Cache'
    addattribute $P0, 'entries'
    addattribute $P0, 'ring'

    cache = new 'Cache'
    hits = 0
    failures = 0
    check = 0
  request:
    $I0 = random(6000)
    inc $I0
    $I0 = random($I0)
    $S0 = $I0
    key = 'user:' . $S0
    value = cache.'get'(key)
    if null value goto miss
    inc hits
    goto tally
  miss:
    push_eh failed
    value = load(key, $I0)
    pop_eh
    cache.'put'(key, value)
  tally:
    $S0 = value
    $I0 = length $S0
    check *= 31
    check += $I0
    check %= 1000000007
    goto next
  failed:
    .get_results ($P0)
    pop_eh
    inc failures
  next:
    dec n
    if n > 0 goto request
    print hits
    print ' '
    print failures
    print ' '
    say check
.end

.sub load
    .param string key
    .param int id
    $I0 = id % 199
    if $I0 != 198 goto found
    die 'no such user'
  found:
    $S0 = upcase key
    $S0 .= '@example.org'
    .return ($S0)
.end

.namespace ['Entry']

.sub unlink :method
    .local pmc newer, older
    newer = getattribute self, 'newer'
    older = getattribute self, 'older'
    setattribute newer, 'older', older
    setattribute older, 'newer', newer
.end

.sub link_after :method
    .param pmc newer
    .local pmc older
    older = getattribute newer, 'older'
    setattribute self, 'newer', newer
    setattribute self, 'older', older
    setattribute newer, 'older', self
    setattribute older, 'newer', self
.end

.namespace ['Cache']

.sub init :vtable :method
    $P0 = new 'Hash'
    setattribute self, 'entries', $P0
    $P0 = new 'Entry'
    setattribute $P0, 'newer', $P0
    setattribute $P0, 'older', $P0
    setattribute self, 'ring', $P0
.end

.sub get :method
    .param string key
    .local pmc entry
    $P0 = getattribute self, 'entries'
    entry = $P0[key]
    unless null entry goto found
    .return (entry)
  found:
    entry.'unlink'()
    $P0 = getattribute self, 'ring'
    entry.'link_after'($P0)
    $P0 = getattribute entry, 'value'
    .return ($P0)
.end

.sub put :method
    .param string key
    .param pmc value
    .local pmc entries, ring, entry
    entries = getattribute self, 'entries'
    ring = getattribute self, 'ring'
    $I0 = elements entries
    if $I0 < CAPACITY goto add_entry
    entry = getattribute ring, 'newer'
    entry.'unlink'()
    $P0 = getattribute entry, 'key'
    $S0 = $P0
    delete entries[$S0]
  add_entry:
    entry = new 'Entry'
    $P0 = box key
    setattribute entry, 'key', $P0
    setattribute entry, 'value', value
    entry.'link_after'(ring)
    entries[key] = entry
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
