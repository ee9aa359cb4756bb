# Keeps N tasks waiting for a message, and then sends each one.
.sub main :main
    .param pmc arguments
    .const 'Sub' code = 'await'
    .local pmc tasks, task, counter
    .local int left
    left = arguments[1]
    tasks = new 'ResizablePMCArray'
    counter = box 0
  start:
    task = new 'Task', code
    schedule_local task
    push tasks, task
    dec left
    if left goto start
    pass
  wake:
    task = shift tasks
    task.'send'(counter)
    if tasks goto wake
    wait task
    say counter
.end

.sub await
    $P0 = receive
    inc $P0
.end
