# What the tests of tasks share: a log that shows the order of events, and a short way to start one.
.include 't/pmc/fails.pir'

# Starts the sub of this name as a task on this thread.
.sub start
    .param string name
    .param pmc data :optional
    $P0 = get_global name
    $P1 = new 'Task', $P0
    $P1.'data'(data)
    schedule_local $P1
    .return ($P1)
.end

.sub note
    .param string event
    $P0 = get_global 'log'
    unless null $P0 goto known
    $P0 = new 'ResizableStringArray'
    set_global 'log', $P0
  known:
    push $P0, event
.end

# Asserts what has been noted since the last time.
.sub noted
    .param string expected
    .param string description
    $P0 = get_global 'log'
    $S0 = join ' ', $P0
    $P0 = 0
    is($S0, expected, description)
.end

# Keeps the clock from changing the order of events on a busy machine.
.sub take_turns_only
    $P0 = new 'Scheduler'
    $P0.'quantum'(1)
.end
