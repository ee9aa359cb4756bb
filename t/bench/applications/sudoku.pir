# N sudoku puzzles, solved by backtracking over square and group objects, the most constrained square first.
# size: 480

.sub main :main
    .param pmc argv
    .local int n, check
    .local pmc board
    n = argv[1]
    $P0 = box 1
    set_global 'seed', $P0
    $P0 = newclass 'Group'
    addattribute $P0, 'used'
    $P0 = newclass 'Square'
    addattribute $P0, 'digit'
    addattribute $P0, 'groups'
    $P0 = newclass 'Board'
    addattribute $P0, 'squares'
    check = 0
  puzzle:
    board = new 'Board'
    board.'deal'()
    $I0 = board.'solve'()
    if $I0 goto solved
    die 'no solution'
  solved:
    $S0 = board
    $S1 = substr $S0, 36, 9
    $I0 = $S1
    check *= 31
    check += $I0
    check %= 1000000007
    dec n
    if n > 0 goto puzzle
    say $S0
    say check
.end

.namespace ['Group']

.sub init :vtable :method
    $P0 = new 'FixedBooleanArray'
    $P0 = 10
    setattribute self, 'used', $P0
.end

.sub has :method
    .param int digit
    $P0 = getattribute self, 'used'
    $I0 = $P0[digit]
    .return ($I0)
.end

.sub note :method
    .param int digit
    .param int used
    $P0 = getattribute self, 'used'
    $P0[digit] = used
.end

.namespace ['Square']

.sub belong_to :method
    .param pmc groups :slurpy
    setattribute self, 'groups', groups
    $P0 = box 0
    setattribute self, 'digit', $P0
.end

.sub allows :method
    .param int digit
    .local pmc it
    $P0 = getattribute self, 'groups'
    it = iter $P0
  group:
    $P0 = shift it
    $I0 = $P0.'has'(digit)
    if $I0 goto taken
    if it goto group
    .return (1)
  taken:
    .return (0)
.end

.sub candidates :method
    .local pmc digits
    .local int digit
    digits = new 'ResizableIntegerArray'
    digit = 1
  try:
    $I0 = self.'allows'(digit)
    unless $I0 goto next
    push digits, digit
  next:
    inc digit
    if digit <= 9 goto try
    .return (digits)
.end

# Writes `digit` in the square, or with `used` false rubs it out.
.sub write :method
    .param int digit
    .param int used
    .local pmc it
    $P0 = getattribute self, 'digit'
    $I0 = digit * used
    $P0 = $I0
    $P0 = getattribute self, 'groups'
    it = iter $P0
  group:
    $P0 = shift it
    $P0.'note'(digit, used)
    if it goto group
.end

.namespace ['Board']

.sub init :vtable :method
    .local pmc groups, squares
    .local int i, row, column
    groups = new 'ResizablePMCArray'
  group:
    $P0 = new 'Group'
    push groups, $P0
    $I0 = elements groups
    if $I0 < 27 goto group
    squares = new 'ResizablePMCArray'
    setattribute self, 'squares', squares
    i = 0
  square:
    row = i / 9
    column = i % 9
    $P1 = groups[row]
    $I0 = column + 9
    $P2 = groups[$I0]
    $I0 = row / 3
    $I0 *= 3
    $I1 = column / 3
    $I0 += $I1
    $I0 += 18
    $P3 = groups[$I0]
    $P0 = new 'Square'
    $P0.'belong_to'($P1, $P2, $P3)
    push squares, $P0
    inc i
    if i < 81 goto square
.end

# Reveals about two fifths of a valid grid.
.sub deal :method
    .local pmc squares
    .local int i, row
    squares = getattribute self, 'squares'
    i = 0
  square:
    $I0 = random(5)
    if $I0 > 1 goto next
    row = i / 9
    $I0 = row * 3
    $I1 = row / 3
    $I0 += $I1
    $I0 += i
    $I0 %= 9
    inc $I0
    $P0 = squares[i]
    $P0.'write'($I0, 1)
  next:
    inc i
    if i < 81 goto square
.end

.sub solve :method
    .local pmc it, square, best, choices
    .local int fewest, digit
    fewest = 10
    $P0 = getattribute self, 'squares'
    it = iter $P0
  scan:
    unless it goto chosen
    square = shift it
    $P0 = getattribute square, 'digit'
    if $P0 goto scan
    $P0 = square.'candidates'()
    $I0 = elements $P0
    if $I0 >= fewest goto scan
    fewest = $I0
    best = square
    choices = $P0
    if fewest > 1 goto scan
  chosen:
    if fewest == 10 goto solved
  guess:
    unless choices goto stuck
    digit = pop choices
    best.'write'(digit, 1)
    $I0 = self.'solve'()
    if $I0 goto solved
    best.'write'(digit, 0)
    goto guess
  stuck:
    .return (0)
  solved:
    .return (1)
.end

.sub get_string :vtable :method
    .local pmc it
    .local string text
    text = ''
    $P0 = getattribute self, 'squares'
    it = iter $P0
  square:
    $P0 = shift it
    $P0 = getattribute $P0, 'digit'
    $S0 = $P0
    text .= $S0
    if it goto square
    .return (text)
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
