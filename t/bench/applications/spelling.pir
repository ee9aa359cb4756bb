# A spell-checker: a trie of 5,000 words checks N more, and suggests the words one edit away from each unknown one.
# size: 45000

.sub main :main
    .param pmc argv
    .local int n, i, known, check
    .local string word
    .local pmc root, found, it
    n = argv[1]
    $P0 = box 1
    set_global 'seed', $P0
    $P0 = newclass 'Node'
    addattribute $P0, 'children'
    addattribute $P0, 'word'
    $P0 = split ' ', 'a an ar be ca co de e en fi in is la lo ma mi ne no o or pa ra re sa se st ta te ti un'
    set_global 'syllables', $P0

    root = new 'Node'
    i = 0
  learn:
    word = invent_word()
    root.'insert'(word)
    inc i
    if i < 5000 goto learn

    known = 0
    check = 0
  next_word:
    word = invent_word()
    $P0 = root.'follow'(word, 0)
    if null $P0 goto unknown
    inc known
    goto checked
  unknown:
    found = new 'Hash'
    root.'suggest'(word, 0, found)
    check *= 31
    it = iter found
  suggestion:
    unless it goto checked
    $S0 = shift it
    $I0 = length $S0
    check += $I0
    goto suggestion
  checked:
    check %= 1000000007
    dec n
    if n > 0 goto next_word
    print known
    print ' '
    say check
.end

.sub invent_word
    .local pmc syllables
    .local string word
    .local int count
    syllables = get_global 'syllables'
    word = ''
    count = random(3)
    count += 2
  syllable:
    $I0 = random(30)
    $S0 = syllables[$I0]
    word .= $S0
    dec count
    if count goto syllable
    .return (word)
.end

.namespace ['Node']

.sub init :vtable :method
    $P0 = new 'Hash'
    setattribute self, 'children', $P0
.end

.sub insert :method
    .param string word
    .local pmc node, children
    .local int at, size
    node = self
    size = length word
    at = 0
  letter:
    $S0 = substr word, at, 1
    children = getattribute node, 'children'
    node = children[$S0]
    unless null node goto next
    node = new 'Node'
    children[$S0] = node
  next:
    inc at
    if at < size goto letter
    $P0 = box word
    setattribute node, 'word', $P0
.end

# The dictionary word that the letters from `at` on lead to, or null.
.sub follow :method
    .param string word
    .param int at
    .local pmc node
    .local int size
    node = self
    size = length word
  letter:
    if at >= size goto arrived
    $S0 = substr word, at, 1
    $P0 = getattribute node, 'children'
    node = $P0[$S0]
    inc at
    unless null node goto letter
    .return (node)
  arrived:
    $P0 = getattribute node, 'word'
    .return ($P0)
.end

.sub collect :method
    .param string word
    .param int at
    .param pmc found
    $P0 = self.'follow'(word, at)
    if null $P0 goto done
    $S0 = $P0
    found[$S0] = 1
  done:
.end

# Tries a deletion, an insertion and a substitution at each position from `at` on.
.sub suggest :method
    .param string word
    .param int at
    .param pmc found
    .local pmc children, child, it
    .local int after
    after = at + 1
    self.'collect'(word, after, found)
    children = getattribute self, 'children'
    it = iter children
  branch:
    unless it goto advance
    $S0 = shift it
    child = children[$S0]
    child.'collect'(word, at, found)
    child.'collect'(word, after, found)
    goto branch
  advance:
    $I0 = length word
    if at >= $I0 goto done
    $S0 = substr word, at, 1
    child = children[$S0]
    if null child goto done
    child.'suggest'(word, after, found)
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
