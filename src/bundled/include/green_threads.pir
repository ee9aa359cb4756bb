# Green threads are not built. A file that includes this one compiles, and each call raises an error.
.macro_const GT_QUANTUM 0.5

.sub gt_init
    .param pmc arguments :slurpy
    die 'Corella does not support tasks and threads'
.end

.sub gt_set_timer
    .param pmc arguments :slurpy
    die 'Corella does not support tasks and threads'
.end

.sub gt_resched
    .param pmc arguments :slurpy
    die 'Corella does not support tasks and threads'
.end

.sub gt_spawn
    .param pmc arguments :slurpy
    die 'Corella does not support tasks and threads'
.end
