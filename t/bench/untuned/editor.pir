# Plays N random actions on a line editor whose commands are objects that can
# be grouped, undone and redone.
# size: 500000

.sub 'main' :main
    .param pmc argv
    .local pmc editor, words, lines, command
    .local int actions, roll, undone, redone, checksum
    actions = argv[1]
    $P0 = box 1976
    set_global 'seed', $P0
    'declare_classes'()
    words = split ',', 'if ,count ,return ,(next) ,= 0; ,while ,total ,+ '
    editor = new ['Editor']
    lines = editor.'lines'()
    undone = 0
    redone = 0
    checksum = 0
  act:
    roll = 'random_below'(10)
    if roll < 2 goto undo
    if roll == 2 goto redo
    command = 'choose_command'(lines, words)
    editor.'perform'(command)
    goto acted
  undo:
    $I0 = editor.'undo'()
    undone += $I0
    goto acted
  redo:
    $I0 = editor.'redo'()
    redone += $I0
  acted:
    $I0 = elements lines
    $I1 = actions % $I0
    $S0 = lines[$I1]
    $I0 = length $S0
    checksum *= 33
    checksum += $I0
    checksum %= 1000000007
    dec actions
    if actions > 0 goto act

    $I0 = elements lines
    $S0 = lines[0]
    $P0 = new ['ResizablePMCArray']
    push $P0, $I0
    push $P0, undone
    push $P0, redone
    push $P0, checksum
    push $P0, $S0
    $S0 = sprintf "lines %d\nundone %d, redone %d\nchecksum %d\nfirst line <%s>", $P0
    say $S0
.end

.sub 'declare_classes'
    .local pmc command, typing
    command = newclass ['Command']
    addattribute command, 'row'
    addattribute command, 'column'
    typing = subclass command, ['Insert']
    addattribute typing, 'text'
    $P0 = subclass typing, ['Erase']
    $P0 = subclass command, ['Break']
    $P0 = subclass $P0, ['Join']
    $P0 = subclass command, ['Group']
    addattribute $P0, 'steps'
    $P0 = newclass ['Editor']
    addattribute $P0, 'lines'
    addattribute $P0, 'done'
    addattribute $P0, 'undone'
.end

.sub 'choose_command'
    .param pmc lines
    .param pmc words
    .local pmc command
    .local int rows, row, width, column, roll, last
    .local string line
    rows = elements lines
    row = 'random_below'(rows)
    line = lines[row]
    width = length line
    $I0 = width + 1
    column = 'random_below'($I0)
    roll = 'random_below'(20)
    if roll < 2 goto indent
    if roll < 4 goto break_line
    if roll < 7 goto join_lines
    if roll < 11 goto erase
    if width > 60 goto erase
  insert:
    $I0 = 'random_below'(8)
    $S0 = words[$I0]
    command = new ['Insert']
    command.'set_text'($S0)
    .tailcall command.'at'(row, column)
  erase:
    if column == width goto insert
    $S0 = substr line, column, 16
    command = new ['Erase']
    command.'set_text'($S0)
    .tailcall command.'at'(row, column)
  join_lines:
    $I0 = row + 1
    if $I0 == rows goto break_line
    if rows < 80 goto break_line
    command = new ['Join']
    .tailcall command.'at'(row, width)
  break_line:
    command = new ['Break']
    .tailcall command.'at'(row, column)
  indent:
    command = new ['Group']
    last = row + 4
  indent_row:
    $P0 = new ['Insert']
    $P0.'set_text'('  ')
    $P0.'at'(row, 0)
    command.'add'($P0)
    inc row
    if row >= rows goto indented
    if row < last goto indent_row
  indented:
    .return (command)
.end

.sub 'random_below'
    .param int limit
    .local pmc state
    .local int seed
    state = get_global 'seed'
    seed = state
    seed *= 48271
    seed %= 2147483647
    state = seed
    seed %= limit
    .return (seed)
.end

.namespace ['Command']

.sub 'at' :method
    .param pmc row
    .param pmc column
    setattribute self, 'row', row
    setattribute self, 'column', column
    .return (self)
.end

# The row, and its text on either side of the column.
.sub 'halves' :method
    .param pmc lines
    $P0 = getattribute self, 'row'
    $P1 = getattribute self, 'column'
    $I0 = $P0
    $I1 = $P1
    $S0 = lines[$I0]
    $S1 = substr $S0, 0, $I1
    $S2 = ''
    $I2 = length $S0
    if $I1 >= $I2 goto done
    $S2 = substr $S0, $I1
  done:
    .return ($I0, $S1, $S2)
.end

.sub 'apply' :method
    .param pmc lines
    self.'put_in'(lines)
.end

.sub 'revert' :method
    .param pmc lines
    self.'take_out'(lines)
.end

.namespace ['Insert']

.sub 'set_text' :method
    .param pmc text
    setattribute self, 'text', text
.end

.sub 'put_in' :method
    .param pmc lines
    ($I0, $S0, $S1) = self.'halves'(lines)
    $P0 = getattribute self, 'text'
    $S2 = $P0
    $S0 .= $S2
    $S0 .= $S1
    lines[$I0] = $S0
.end

.sub 'take_out' :method
    .param pmc lines
    ($I0, $S0, $S1) = self.'halves'(lines)
    $P0 = getattribute self, 'text'
    $S2 = $P0
    $I1 = length $S2
    $S1 = replace $S1, 0, $I1, ''
    $S0 .= $S1
    lines[$I0] = $S0
.end

.namespace ['Erase']

.sub 'apply' :method
    .param pmc lines
    self.'take_out'(lines)
.end

.sub 'revert' :method
    .param pmc lines
    self.'put_in'(lines)
.end

.namespace ['Break']

.sub 'put_in' :method
    .param pmc lines
    ($I0, $S0, $S1) = self.'halves'(lines)
    $P0 = new ['ResizablePMCArray']
    push $P0, $S0
    push $P0, $S1
    splice lines, $P0, $I0, 1
.end

.sub 'take_out' :method
    .param pmc lines
    ($I0, $S0) = self.'halves'(lines)
    $I1 = $I0 + 1
    $S1 = lines[$I1]
    $S0 .= $S1
    lines[$I0] = $S0
    delete lines[$I1]
.end

.namespace ['Join']

.sub 'apply' :method
    .param pmc lines
    self.'take_out'(lines)
.end

.sub 'revert' :method
    .param pmc lines
    self.'put_in'(lines)
.end

.namespace ['Group']

.sub 'init' :vtable
    $P0 = new ['ResizablePMCArray']
    setattribute self, 'steps', $P0
.end

.sub 'add' :method
    .param pmc step
    $P0 = getattribute self, 'steps'
    push $P0, step
.end

.sub 'apply' :method
    .param pmc lines
    $P0 = getattribute self, 'steps'
    $P1 = iter $P0
  forward:
    unless $P1 goto done
    $P2 = shift $P1
    $P2.'apply'(lines)
    goto forward
  done:
.end

.sub 'revert' :method
    .param pmc lines
    $P0 = getattribute self, 'steps'
    $I0 = elements $P0
  backward:
    dec $I0
    $P1 = $P0[$I0]
    $P1.'revert'(lines)
    if $I0 > 0 goto backward
.end

.namespace ['Editor']

.const int HISTORY_LIMIT = 50

.sub 'init' :vtable
    $P0 = new ['ResizablePMCArray']
    push $P0, 'begin here'
    setattribute self, 'lines', $P0
    $P0 = new ['ResizablePMCArray']
    setattribute self, 'done', $P0
    $P0 = new ['ResizablePMCArray']
    setattribute self, 'undone', $P0
.end

.sub 'lines' :method
    $P0 = getattribute self, 'lines'
    .return ($P0)
.end

.sub 'perform' :method
    .param pmc command
    $P0 = self.'lines'()
    command.'apply'($P0)
    $P1 = getattribute self, 'undone'
    $P1 = 0
    $P2 = getattribute self, 'done'
    push $P2, command
    $I0 = elements $P2
    if $I0 <= HISTORY_LIMIT goto kept
    $P3 = shift $P2
  kept:
.end

.sub 'undo' :method
    .tailcall self.'travel'('done', 'undone', 'revert')
.end

.sub 'redo' :method
    .tailcall self.'travel'('undone', 'done', 'apply')
.end

.sub 'travel' :method
    .param string from
    .param string to
    .param string action
    .local pmc command
    $P0 = getattribute self, from
    if $P0 goto possible
    .return (0)
  possible:
    command = pop $P0
    $P1 = self.'lines'()
    command.action($P1)
    $P2 = getattribute self, to
    push $P2, command
    .return (1)
.end
