# What the tests of strings and of input and output share.

.include 't/pmc/fails.pir'

.sub list
    .param pmc items :slurpy
    .return (items)
.end

.sub encoding_of
    .param string text
    $I0 = encoding text
    $S0 = encodingname $I0
    .return ($S0)
.end

.sub output_of
    .param string command
    $P0 = open command, 'rp'
    $S0 = $P0.'readall'()
    close $P0
    .return ($S0)
.end

# Makes a new temporary directory the working one.
.sub enter_scratch
    $S0 = output_of('mktemp -d')
    $S0 = chopn $S0, 1
    $P0 = new 'OS'
    $P0.'chdir'($S0)
    .return ($S0)
.end

.sub remove_scratch
    .param string directory
    $P0 = list('rm', '-r', directory)
    $I0 = spawnw $P0
.end
