# A spreadsheet whose formulas are compiled to closures. A cell caches its value
# and remembers who reads it, so an edit recalculates only what it affects.
# Formulas are postfix: "@12" is cell 12, "sum:3:9" and "max:3:9" are ranges.
# size: 25000

.const int COLUMNS = 12
.const int ROWS = 14
.const int INPUT_ROWS = 4
.const int MODULUS = 100003
.const int STALE = -1

.sub make_random
    .param pmc state
    .lex 'state', state
    .const 'Sub' body = 'random_body'
    $P0 = newclosure body
    .return ($P0)
.end

.sub random_body :outer('make_random')
    .param int limit
    $P0 = find_lex 'state'
    $I0 = $P0
    $I0 *= 48271
    $I0 %= 2147483647
    $P0 = $I0
    $I0 %= limit
    .return ($I0)
.end

# A cell is a table of the closures that share its state.
.sub make_cell
    .param pmc on_recalculate
    .local pmc cached, readers, cell
    .lex 'on_recalculate', on_recalculate
    .lex 'cached', cached
    .lex 'readers', readers
    cached = box STALE
    readers = new 'ResizablePMCArray'
    .const 'Sub' get_body = 'cell_get'
    .const 'Sub' define_body = 'cell_define'
    .const 'Sub' invalidate_body = 'cell_invalidate'
    .const 'Sub' watch_body = 'cell_watch'
    cell = new 'Hash'
    .lex 'cell', cell
    $P0 = newclosure get_body
    cell['get'] = $P0
    $P0 = newclosure define_body
    cell['define'] = $P0
    $P0 = newclosure invalidate_body
    cell['invalidate'] = $P0
    $P0 = newclosure watch_body
    cell['watch'] = $P0
    .return (cell)
.end

.sub cell_get :outer('make_cell')
    .local pmc cached
    cached = find_lex 'cached'
    $I0 = cached
    if $I0 != STALE goto done
    $P0 = find_lex 'cell'
    $P1 = $P0['formula']
    $I0 = $P1()
    cached = $I0
    $P0 = find_lex 'on_recalculate'
    $P0()
  done:
    .return ($I0)
.end

.sub cell_define :outer('make_cell')
    .param pmc replacement
    $P0 = find_lex 'cell'
    $P0['formula'] = replacement
    $P1 = $P0['invalidate']
    $P1()
.end

# The readers of a stale cell are stale already, so the spread stops there.
.sub cell_invalidate :outer('make_cell')
    $P0 = find_lex 'cached'
    if $P0 == STALE goto done
    $P0 = STALE
    $P1 = find_lex 'readers'
    $P2 = iter $P1
  notify:
    unless $P2 goto done
    $P3 = shift $P2
    $P3()
    goto notify
  done:
.end

.sub cell_watch :outer('make_cell')
    .param pmc reader
    $P0 = find_lex 'readers'
    $P1 = reader['invalidate']
    push $P0, $P1
    $P0 = find_lex 'cell'
    $P1 = $P0['get']
    .return ($P1)
.end

.sub constant
    .param pmc value
    .lex 'value', value
    .const 'Sub' body = 'constant_body'
    $P0 = newclosure body
    .return ($P0)
.end

.sub constant_body :outer('constant')
    $P0 = find_lex 'value'
    .return ($P0)
.end

.sub fold
    .param pmc combine
    .param pmc operands
    .lex 'combine', combine
    .lex 'operands', operands
    .const 'Sub' body = 'fold_body'
    $P0 = newclosure body
    .return ($P0)
.end

.sub fold_body :outer('fold')
    .local pmc combine, operands, operand
    .local int total
    combine = find_lex 'combine'
    $P0 = find_lex 'operands'
    operands = iter $P0
    operand = shift operands
    total = operand()
  more:
    unless operands goto done
    operand = shift operands
    $I0 = operand()
    total = combine(total, $I0)
    goto more
  done:
    .return (total)
.end

.namespace ['Operator']

.sub 'sum'
    .param int left
    .param int right
    $I0 = left + right
    $I0 %= MODULUS
    .return ($I0)
.end

.sub 'times'
    .param int left
    .param int right
    $I0 = left * right
    $I0 %= MODULUS
    .return ($I0)
.end

.sub 'gap'
    .param int left
    .param int right
    $I0 = left - right
    abs $I0
    .return ($I0)
.end

.sub 'max'
    .param int left
    .param int right
    if left < right goto second
    .return (left)
  second:
    .return (right)
.end

.namespace []

.sub compile_formula
    .param string text
    .param pmc cells
    .param pmc reader
    .local pmc tokens, stack, operands, parts, combine, node
    .local string token
    .local int at, last
    tokens = split ' ', text
    stack = new 'ResizablePMCArray'
  next_token:
    unless tokens goto done
    token = shift tokens
    $S0 = substr token, 0, 1
    if $S0 == '@' goto reference
    $I0 = index '0123456789', $S0
    if $I0 >= 0 goto literal
    parts = split ':', token
    $S0 = parts[0]
    combine = get_global ['Operator'], $S0
    operands = new 'ResizablePMCArray'
    $I0 = elements parts
    if $I0 > 1 goto range
    $P0 = pop stack
    $P1 = pop stack
    push operands, $P1
    push operands, $P0
    goto combined
  range:
    at = parts[1]
    last = parts[2]
  range_cell:
    $P0 = cells[at;'watch']
    $P1 = $P0(reader)
    push operands, $P1
    inc at
    if at <= last goto range_cell
  combined:
    node = fold(combine, operands)
    goto emit
  reference:
    $S0 = substr token, 1
    at = $S0
    $P0 = cells[at;'watch']
    node = $P0(reader)
    goto emit
  literal:
    $I0 = token
    node = constant($I0)
  emit:
    push stack, node
    goto next_token
  done:
    node = pop stack
    .return (node)
.end

# A formula reads only the two rows above its own, which rules out cycles.
.sub invent_formula
    .param pmc random
    .param int row
    .local pmc templates, blanks
    .local int first
    templates = split ',', '@%d @%d sum %d times,@%d @%d gap %d sum,sum:%d:%d %d gap,max:%d:%d 3 times %d sum'
    first = row - 2
    first *= COLUMNS
    $I0 = COLUMNS * 2
    $I0 -= 4
    $I0 = random($I0)
    first += $I0
    blanks = new 'ResizableIntegerArray'
    push blanks, first
    $I0 = random(4)
    $I0 += first
    inc $I0
    push blanks, $I0
    $I0 = random(97)
    $I0 += 2
    push blanks, $I0
    $I0 = random(4)
    $S0 = templates[$I0]
    $S0 = sprintf $S0, blanks
    .return ($S0)
.end

.sub main :main
    .param pmc argv
    .local pmc random, cells, cell, recalculations, counter, formula
    .local int edits, edit, at, size, inputs, checksum
    edits = argv[1]
    random = make_random(31337)
    .lex 'recalculations', recalculations
    recalculations = box 0
    .const 'Sub' counter_body = 'count_recalculation'
    counter = newclosure counter_body
    size = ROWS * COLUMNS
    inputs = INPUT_ROWS * COLUMNS
    checksum = 0
    edit = 0

  new_sheet:
    cells = new 'ResizablePMCArray'
    at = 0
  new_cell:
    cell = make_cell(counter)
    push cells, cell
    if at >= inputs goto derived
    $S0 = random(1000)
    goto enter
  derived:
    $I0 = at / COLUMNS
    $S0 = invent_formula(random, $I0)
  enter:
    formula = compile_formula($S0, cells, cell)
    $P0 = cell['define']
    $P0(formula)
    inc at
    if at < size goto new_cell

  next_edit:
    if edit >= edits goto report
    at = random(inputs)
    $I0 = random(1000)
    formula = constant($I0)
    $P0 = cells[at;'define']
    $P0(formula)
    at = size - COLUMNS
  bottom_line:
    $P0 = cells[at;'get']
    $I0 = $P0()
    checksum *= 31
    checksum += $I0
    checksum %= 1000000007
    inc at
    if at < size goto bottom_line
    inc edit
    $I0 = edit % 200
    if $I0 goto next_edit
    goto new_sheet

  report:
    print 'edits '
    say edit
    print 'recalculations '
    say recalculations
    print 'checksum '
    say checksum
.end

.sub count_recalculation :outer('main')
    $P0 = find_lex 'recalculations'
    inc $P0
.end
