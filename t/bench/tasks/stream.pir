# Sends N messages to a task, a hundred at a time. With a second argument it is on another thread.
.sub main :main
    .param pmc arguments
    .const 'Sub' code = 'take'
    .local pmc receiver, message
    .local int left
    left = arguments[1]
    receiver = new 'Task', code
    $P0 = box left
    setattribute receiver, 'data', $P0
    $I0 = elements arguments
    if $I0 > 2 goto elsewhere
    schedule_local receiver
    goto begin
  elsewhere:
    schedule receiver
  begin:
    message = box 1
  next:
    receiver.'send'(message)
    dec left
    $I0 = left % 100
    if $I0 goto next
    pass
    if left goto next
    wait receiver
    say $P0
    exit 0
.end

.sub take
    .param pmc count
    $I0 = count
  next:
    $P0 = receive
    dec $I0
    if $I0 goto next
.end
