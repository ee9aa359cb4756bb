# N edits to a spreadsheet of 26 columns by 40 rows: each marks its dependents stale, and the last row is recalculated.
# size: 2000

.const int COLUMNS = 26
.const int ROWS = 40

.sub main :main
    .param pmc argv
    .local int n, column, check
    .local pmc sheet, cell
    n = argv[1]
    $P0 = box 1
    set_global 'seed', $P0
    $P0 = newclass 'Cell'
    addattribute $P0, 'value'
    addattribute $P0, 'dependents'
    $P1 = subclass $P0, 'Formula'
    addattribute $P1, 'inputs'
    addattribute $P1, 'function'
    sheet = build_sheet()
    check = 0
  edit:
    column = random(COLUMNS)
    $S0 = address(column, 1)
    cell = sheet[$S0]
    $N0 = random(1000)
    cell.'enter'($N0)
    column = 0
  read:
    $S0 = address(column, ROWS)
    cell = sheet[$S0]
    $N0 = cell.'get'()
    $I0 = floor $N0
    check *= 31
    check += $I0
    check %= 1000000007
    inc column
    if column < COLUMNS goto read
    dec n
    if n > 0 goto edit
    say check
.end

.sub address
    .param int column
    .param int row
    column += 65
    $S0 = chr column
    $S1 = row
    $S0 .= $S1
    .return ($S0)
.end

.sub build_sheet
    .local pmc sheet, cell, functions
    .local int row, column, count
    sheet = new 'Hash'
    functions = split ' ', 'average spread average'
    row = 1
  next_row:
    column = 0
  next_cell:
    if row > 1 goto formula
    cell = new 'Cell'
    cell.'enter'(100.0)
    goto store
  formula:
    cell = new 'Formula'
    $I0 = random(3)
    $S0 = functions[$I0]
    $P0 = get_global $S0
    setattribute cell, 'function', $P0
    count = random(3)
    count += 2
  input:
    $I0 = random(COLUMNS)
    $I1 = row - 1
    $S0 = address($I0, $I1)
    $P0 = sheet[$S0]
    cell.'depend_on'($P0)
    dec count
    if count goto input
  store:
    $S0 = address(column, row)
    sheet[$S0] = cell
    inc column
    if column < COLUMNS goto next_cell
    inc row
    if row <= ROWS goto next_row
    .return (sheet)
.end

.sub average
    .param pmc cells
    .local pmc it
    .local num total
    total = 0.0
    it = iter cells
  cell:
    $P0 = shift it
    $N0 = $P0.'get'()
    total += $N0
    if it goto cell
    $I0 = elements cells
    $N0 = $I0
    total /= $N0
    .return (total)
.end

# Four times the first cell's distance from the average.
.sub spread
    .param pmc cells
    $N0 = average(cells)
    $P0 = cells[0]
    $N1 = $P0.'get'()
    $N0 -= $N1
    $N0 = abs $N0
    $N0 *= 4.0
    .return ($N0)
.end

.namespace ['Cell']

.sub init :vtable :method
    $P0 = new 'ResizablePMCArray'
    setattribute self, 'dependents', $P0
.end

.sub get :method
    $P0 = getattribute self, 'value'
    .return ($P0)
.end

.sub enter :method
    .param num value
    self.'invalidate'()
    $P0 = box value
    setattribute self, 'value', $P0
.end

.sub invalidate :method
    .local pmc it
    $P0 = getattribute self, 'value'
    if null $P0 goto done
    null $P0
    setattribute self, 'value', $P0
    $P0 = getattribute self, 'dependents'
    it = iter $P0
  dependent:
    unless it goto done
    $P0 = shift it
    $P0.'invalidate'()
    goto dependent
  done:
.end

.namespace ['Formula']

.sub init :vtable :method
    $P0 = new 'ResizablePMCArray'
    setattribute self, 'dependents', $P0
    $P0 = new 'ResizablePMCArray'
    setattribute self, 'inputs', $P0
.end

.sub depend_on :method
    .param pmc cell
    $P0 = getattribute self, 'inputs'
    push $P0, cell
    $P0 = getattribute cell, 'dependents'
    push $P0, self
.end

.sub get :method
    .local pmc value, function
    value = getattribute self, 'value'
    unless null value goto fresh
    function = getattribute self, 'function'
    $P0 = getattribute self, 'inputs'
    value = function($P0)
    setattribute self, 'value', value
  fresh:
    .return (value)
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
