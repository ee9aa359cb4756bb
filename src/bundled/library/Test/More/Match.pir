# Runs a program from Pattern.pir by backtracking. Only the verdict matters, so a fork is never
# tried twice at one position: that ends empty loops, and rules out exponential time.

.include 'cclass.pasm'
.include 'pattern_ops.pasm'

.namespace ['Test'; 'More'; 'Match']

# Whether the program matches anywhere in the text.
.sub 'search'
    .param pmc program
    .param string text
    unless null text goto present
    text = ''
  present:
    $I0 = length text
    $I0 = run(program, text, 0, $I0, -1)
    $I0 = isge $I0, 0
    .return ($I0)
.end

# Tries each start from `start` to `last_start`, and returns where the first match ends, or -1.
# A `goal` other than -1 is the only end that counts.
.sub 'run' :anon
    .param pmc program
    .param string text
    .param int start
    .param int last_start
    .param int goal
    .local pmc retries, tried, instruction
    .local int size, count, pc, position, op
    size = length text
    count = elements program
    retries = new 'ResizableIntegerArray'
    tried = new 'Hash'
    goto fail

  advance:
    inc pc
  step:
    if pc == count goto finished
    instruction = program[pc]
    op = instruction[0]
    if op == .PATTERN_SET goto character
    if op == .PATTERN_FORK goto fork
    if op == .PATTERN_JUMP goto jump
    if op == .PATTERN_ATOMIC goto atomic
    $I0 = holds(instruction, text, position)
    if $I0 goto advance
    goto fail
  character:
    if position == size goto fail
    $I0 = in_set(instruction, text, position)
    unless $I0 goto fail
    inc position
    goto advance
  fork:
    $I0 = position * count
    $I0 += pc
    $S0 = $I0
    $I0 = exists tried[$S0]
    if $I0 goto fail
    tried[$S0] = program
    $I0 = instruction[2]
    $I0 += pc
    push retries, $I0
    push retries, position
  jump:
    $I0 = instruction[1]
    pc += $I0
    goto step
  atomic:
    $P0 = instruction[1]
    position = run($P0, text, position, position, -1)
    if position >= 0 goto advance
    goto fail

  finished:
    if goal == -1 goto matched
    if goal == position goto matched
  fail:
    unless retries goto next_start
    position = pop retries
    pc = pop retries
    goto step
  next_start:
    position = -1
    if start > last_start goto matched
    position = start
    inc start
    pc = 0
    goto step
  matched:
    .return (position)
.end

.sub 'in_set' :anon
    .param pmc members
    .param string text
    .param int position
    .local int code, lower, upper, triple, low, high
    code = ord text, position
    lower = code
    upper = code
    $I0 = members[1]
    unless $I0 goto scan
    $S0 = substr text, position, 1
    $S1 = downcase $S0
    lower = ord $S1
    $S1 = upcase $S0
    upper = ord $S1
  scan:
    triple = elements members
  previous:
    triple -= 3
    if triple < 2 goto outside
    $I0 = triple + 1
    low = members[$I0]
    inc $I0
    high = members[$I0]
    if low == .PATTERN_CCLASS goto class
    if code < low goto other_case
    if code <= high goto covered
  other_case:
    if lower < low goto last_case
    if lower <= high goto covered
  last_case:
    if upper < low goto previous
    if upper <= high goto covered
    goto previous
  class:
    $I0 = is_cclass high, text, position
    unless $I0 goto previous
  covered:
    $I0 = members[triple]
    .return ($I0)
  outside:
    .return (0)
.end

# Whether an instruction that takes no characters is satisfied at `position`.
.sub 'holds' :anon
    .param pmc instruction
    .param string text
    .param int position
    .local int op, at_start, at_end, verdict
    op = instruction[0]
    at_start = iseq position, 0
    $I0 = length text
    at_end = iseq position, $I0
    if op == .PATTERN_BEFORE goto before
    if op == .PATTERN_AFTER goto after
    if op == .PATTERN_WORD_EDGE goto word_edge
    verdict = at_start
    if op == .PATTERN_START goto done
    verdict = at_end
    if op == .PATTERN_END goto done

    # A final newline ends the last line; it does not start another.
    ($I0, $I1) = neighbours(.CCLASS_NEWLINE, text, position)
    if op == .PATTERN_LINE_END goto line_end
    verdict = isgt $I0, at_end
    verdict |= at_start
    goto done
  line_end:
    verdict = isgt at_end, $I0
    verdict |= $I1
    goto done
  word_edge:
    ($I0, $I1) = neighbours(.CCLASS_WORD, text, position)
    $I0 *= 2
    $I0 += $I1
    verdict = instruction[1]
    verdict >>= $I0
    verdict &= 1
    goto done
  before:
    $P0 = instruction[1]
    $I0 = run($P0, text, position, position, -1)
    goto looked
  after:
    $P0 = instruction[1]
    $I0 = run($P0, text, 0, position, position)
  looked:
    $I0 = isge $I0, 0
    $I1 = instruction[2]
    verdict = iseq $I0, $I1
  done:
    .return (verdict)
.end

# Whether the characters on each side of `position` are in a class, as 0 or 1.
.sub 'neighbours' :anon
    .param int class
    .param string text
    .param int position
    $I0 = 0
    $I1 = is_cclass class, text, position
    if position == 0 goto done
    dec position
    $I0 = is_cclass class, text, position
  done:
    $I0 = isne $I0, 0
    $I1 = isne $I1, 0
    .return ($I0, $I1)
.end
