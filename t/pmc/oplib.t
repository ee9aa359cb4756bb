#!/usr/bin/env corella
# OpLib and Opcode.

.include 't/pmc/fails.pir'

.sub main :main
    .include 'test_more.pir'
    .local pmc core, op
    $P0 = box 'core_ops'
    core = new 'OpLib', $P0
    $I0 = core['add_i_i_ic']
    op = core[$I0]
    $S0 = op
    is($S0, 'add_i_i_ic', 'a name gives a number, and that an op')
    $S0 = join ' ', op
    is($S0, '0 0 16', 'the types of its operands')
    $P0 = op.'dirs'()
    $S0 = join ' ', $P0
    is($S0, '2 1 1', 'dirs')
    op = core['if_p_ic']
    $P0 = op.'labels'()
    $S0 = join ' ', $P0
    is($S0, '0 1', 'labels')
    $I0 = op.'jump'()
    is($I0, 1, 'jump')
    $P0 = core.'op_family'('inc')
    $S0 = join ' ', $P0
    is($S0, 'inc_i inc_n inc_p', 'op_family')
    $I0 = core['add']
    is($I0, -1, "a family's name is no op's")
    .fails({op = core['add']}, 'Opcode: Opcode add not found')
    .fails({op = core[-1]}, "OpLib `core_ops': Opcode index -1 out of bounds")
    $P0 = box 'my_ops'
    .fails({$P0 = new 'OpLib', $P0}, "Could not find oplib `my_ops'")

    $P0 = subclass 'OpLib', 'Ops'
    $P0 = box 'trans_ops'
    $P0 = new 'Ops', $P0
    $P0 = clone $P0
    $S0 = freeze $P0
    $P0 = thaw $S0
    op = $P0['sin_n_n']
    $P0 = subclass 'Opcode', 'Op'
    op = new 'Op', op
    op = clone op
    $S0 = freeze op
    op = thaw $S0
    $S0 = op.'family_name'()
    is($S0, 'sin', 'both subclass, clone and freeze')
    done_testing()
.end
