# Makes and runs N tasks, a hundred at a time.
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
    pass
    if left goto next
  finish:
    pass
    $I0 = arguments[1]
    if counter < $I0 goto finish
    say counter
.end

.sub count
    .param pmc counter
    inc counter
.end
