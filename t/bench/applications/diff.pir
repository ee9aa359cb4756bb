# A line diff, by longest common subsequence, between N successive revisions of a text.
# size: 800

.sub main :main
    .param pmc argv
    .local int n, check
    .local pmc old, revised, script
    n = argv[1]
    $P0 = box 1
    set_global 'seed', $P0
    $P0 = split ' ', 'let value count index total return print while item name'
    set_global 'vocabulary', $P0
    old = new 'ResizableStringArray'
  write:
    $S0 = invent_line()
    push old, $S0
    $I0 = elements old
    if $I0 < 200 goto write

    check = 0
  revision:
    revised = revise(old)
    script = diff(old, revised)
    $S0 = join "\n", script
    $I0 = length $S0
    check *= 31
    check += $I0
    check %= 1000000007
    old = revised
    dec n
    if n > 0 goto revision
    say check
.end

.sub invent_line
    .local pmc vocabulary
    .local string line
    .local int words
    vocabulary = get_global 'vocabulary'
    line = ''
    words = random(4)
  word:
    $I0 = random(10)
    $S0 = vocabulary[$I0]
    line .= ' '
    line .= $S0
    dec words
    if words >= 0 goto word
    .return (line)
.end

# Replaces about one line in twelve, and moves the first line to the end.
.sub revise
    .param pmc lines
    .local pmc result, it
    result = new 'ResizableStringArray'
    it = iter lines
  line:
    $S0 = shift it
    $I0 = random(12)
    if $I0 goto keep
    $S0 = invent_line()
  keep:
    push result, $S0
    if it goto line
    $S0 = shift result
    push result, $S0
    .return (result)
.end

.sub larger
    .param int a
    .param int b
    if a > b goto first
    .return (b)
  first:
    .return (a)
.end

# table[i;j] is the length of the longest subsequence common to the first i and the first j lines.
.sub common_lengths
    .param pmc a
    .param pmc b
    .local pmc table, row, above
    .local int i, j, height, width
    .local string line
    height = elements a
    width = elements b
    table = new 'ResizablePMCArray'
    row = new 'FixedIntegerArray'
    $I0 = width + 1
    row = $I0
    push table, row
    i = 0
  next_row:
    above = row
    row = new 'FixedIntegerArray'
    $I0 = width + 1
    row = $I0
    line = a[i]
    j = 0
  cell:
    $S0 = b[j]
    $I1 = j + 1
    if line == $S0 goto same
    $I2 = above[$I1]
    $I3 = row[j]
    $I0 = larger($I2, $I3)
    goto store
  same:
    $I0 = above[j]
    inc $I0
  store:
    row[$I1] = $I0
    inc j
    if j < width goto cell
    push table, row
    inc i
    if i < height goto next_row
    .return (table)
.end

.sub diff
    .param pmc a
    .param pmc b
    .local pmc table, script
    .local int i, j, up, left
    table = common_lengths(a, b)
    script = new 'ResizableStringArray'
    i = elements a
    j = elements b
  step:
    up = i - 1
    left = j - 1
    if i > 0 goto compare_lines
    if j > 0 goto added
    .return (script)
  compare_lines:
    if j == 0 goto removed
    $S0 = a[up]
    $S1 = b[left]
    if $S0 != $S1 goto differ
    dec i
    dec j
    goto step
  differ:
    $I0 = table[up;j]
    $I1 = table[i;left]
    if $I0 > $I1 goto removed
  added:
    $S0 = b[left]
    $S0 = '+' . $S0
    unshift script, $S0
    dec j
    goto step
  removed:
    $S0 = a[up]
    $S0 = '-' . $S0
    unshift script, $S0
    dec i
    goto step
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
