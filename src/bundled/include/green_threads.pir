# Green threads by the names of Parrot's library. Each is a Task on the thread that spawns it.
.macro_const GT_QUANTUM 0.5

# Tasks need no setting up, and are preempted with no timer of the program's.
.sub gt_init
.end

.sub gt_set_timer
.end

.sub gt_resched
    pass
.end

# Calls a sub with these arguments in a new task, and gives that.
.sub gt_spawn
    .param pmc code
    .param pmc arguments :slurpy
    .const 'Sub' start = 'gt_start'
    unshift arguments, code
    $P0 = new 'Task', start
    $P0.'data'(arguments)
    schedule_local $P0
    .return ($P0)
.end

.sub gt_start :anon
    .param pmc arguments
    $P0 = shift arguments
    .tailcall $P0(arguments :flat)
.end

.sub gt_exit
    terminate
.end
