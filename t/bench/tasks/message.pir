# Two tasks send a message back and forth, N times in all. With a second argument they are on
# different threads.
.sub main :main
    .param pmc arguments
    .const 'Sub' code = 'answer'
    .local pmc partner, ball
    .local int left
    left = arguments[1]
    $P0 = getinterp
    $P0 = $P0.'current_task'()
    partner = new 'Task', code
    setattribute partner, 'data', $P0
    $I0 = elements arguments
    if $I0 > 2 goto elsewhere
    schedule_local partner
    goto begin
  elsewhere:
    schedule partner
  begin:
    ball = box 1
  next:
    partner.'send'(ball)
    ball = receive
    left -= 2
    if left goto next
    $S0 = arguments[1]
    say $S0
    exit 0
.end

.sub answer
    .param pmc partner
  next:
    $P0 = receive
    partner.'send'($P0)
    goto next
.end
