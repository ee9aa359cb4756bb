#!/usr/bin/env corella
# Roles and their composition.

.include 't/pmc/fails.pir'

.sub main :main
    .include 'test_more.pir'
    .local pmc swims, dives, floats, duck, bird
    $P0 = box 'Swims'
    swims = new 'Role', $P0
    swims.'add_attribute'('strokes', 'Integer')
    dives = new 'Role'
    dives.'add_role'(swims)
    duck = newclass 'Duck'
    addrole duck, dives
    $P0 = subclass duck, 'Mallard'
    bird = new $P0
    $S0 = bird.'move'()
    is($S0, 'swim', "a role has its namespace's methods, and passes them on")
    $P1 = getattribute bird, 'strokes'
    is($P1, 0, '... with its typed attributes')
    $I0 = does bird, 'Swims'
    ok($I0, 'does by name')
    $I0 = does bird, dives
    ok($I0, 'does by object')

    $P0 = box 'Floats'
    floats = new 'Role', $P0
    .fails({addrole duck, floats}, "A conflict occurred during role composition due to method 'move'")
    $I0 = can bird, 'bob'
    nok($I0, 'a failed composition adds nothing')
    $P1 = split ' ', 'move'
    $P2 = new 'Hash'
    $P2['move'] = 'drift'
    duck.'add_role'(floats, 'exclude_method' => $P1, 'alias_method' => $P2)
    $S0 = bird.'drift'()
    is($S0, 'float', 'an alias')
    $S0 = bird.'move'()
    is($S0, 'swim', 'an exclusion')
    done_testing()
.end

.namespace ['Swims']

.sub move :method
    .return ('swim')
.end

.namespace ['Floats']

.sub bob :method
.end

.sub move :method
    .return ('float')
.end
