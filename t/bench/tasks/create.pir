# Makes, runs and waits for N tasks, a hundred at a time.
.sub main :main
    .param pmc arguments
    .const 'Sub' code = 'count'
    .local pmc counter, task
    .local int left
    left = arguments[1]
    counter = box 0
  next:
    task = new 'Task', code
    setattribute task, 'data', counter
    schedule_local task
    dec left
    $I0 = left % 100
    if $I0 goto next
    wait task
    if left goto next
    say counter
.end

.sub count
    .param pmc counter
    inc counter
.end
