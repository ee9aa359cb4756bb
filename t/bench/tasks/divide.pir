# Counts the steps of the Collatz sequences from 1 to N, in four tasks on the pool's threads.
.macro_const PARTS 4

.sub main :main
    .param pmc arguments
    .const 'Sub' code = 'count_steps'
    .local pmc me, total
    .local int part, limit
    limit = arguments[1]
    $P0 = getinterp
    me = $P0.'current_task'()
    part = 0
  start:
    $P0 = new 'ResizableIntegerArray'
    $I0 = limit * part
    $I0 /= .PARTS
    push $P0, $I0
    inc part
    $I0 = limit * part
    $I0 /= .PARTS
    push $P0, $I0
    $P1 = new 'Task', code
    $P1.'data'($P0)
    push $P1, me
    schedule $P1
    if part < .PARTS goto start
    total = box 0
  gather:
    $P0 = receive
    total += $P0
    dec part
    if part goto gather
    say total
.end

# It keeps each sequence in an array of boxes, so that the thread's collector has work too.
.sub count_steps
    .param pmc range
    .local pmc sequence
    .local int first, last, n, steps
    first = range[0]
    last = range[1]
  next:
    inc first
    sequence = new 'ResizablePMCArray'
    n = first
  step:
    if n == 1 goto reached
    push sequence, n
    $I0 = n & 1
    if $I0 goto odd
    n >>= 1
    goto step
  odd:
    n *= 3
    inc n
    goto step
  reached:
    $I0 = elements sequence
    steps += $I0
    if first < last goto next
    $P0 = getinterp
    $P0 = $P0.'current_task'()
    $P1 = pop $P0
    $P1.'send'(steps)
.end
