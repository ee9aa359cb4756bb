# Two tasks pass to each other, for N switches in all.
.sub main :main
    .param pmc arguments
    .const 'Sub' code = 'take_turns'
    $I0 = arguments[1]
    $I0 /= 2
    $P0 = box $I0
    $P1 = new 'Task', code
    setattribute $P1, 'data', $P0
    schedule_local $P1
    take_turns($P0)
    $I0 *= 2
    say $I0
.end

.sub take_turns
    .param int left
  next:
    pass
    dec left
    if left goto next
.end
