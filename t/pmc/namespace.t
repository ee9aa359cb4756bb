#!/usr/bin/env corella
# Namespaces, the ops of globals, and Exporter.

.include 't/pmc/fails.pir'

.sub main :main
    .include 'test_more.pir'
    .local pmc here, barn
    here = get_namespace
    $P0 = box 'hay'
    set_global ['Farm'; 'Barn'], 'feed', $P0
    $P1 = get_root_global ['parrot'; 'Farm'; 'Barn'], 'feed'
    is($P1, 'hay', 'set_global makes the path')
    $S0 = here['Farm'; 'Barn'; 'feed']
    is($S0, 'hay', 'keyed access')
    barn = get_hll_namespace ['Farm'; 'Barn']
    $P1 = clone barn
    $P1['feed'] = 'oats'
    $S0 = barn['feed']
    is($S0, 'hay', 'a clone has variables of its own')
    $P1 = barn.'get_name'()
    $S0 = join '/', $P1
    is($S0, 'parrot/Farm/Barn', 'get_name')
    $P1 = get_hll_global ['Nowhere'], 'feed'
    is_null($P1, 'a missing namespace gives null')
    null $S0
    .fails({$P1 = get_global $S0}, 'Tried to get null global')

    $P1 = get_global 'Farm'
    isa_ok($P1, 'NameSpace')
    set_global 'Farm', $P0
    $P1 = get_global 'Farm'
    is($P1, 'hay', 'a variable can have the name of a namespace')
    $P1 = get_global ['Farm'; 'Barn'], 'feed'
    is($P1, 'hay', '... which stays')

    barn.'add_var'('tool', $P0)
    $P1 = iter barn
    $S0 = shift $P1
    $S1 = shift $P1
    $S0 .= $S1
    is($S0, 'feedtool', 'iteration')
    delete barn['tool']
    $I0 = elements barn
    is($I0, 1, 'deletion')

    $P1 = new 'Hash'
    $P1['feed'] = 'fodder'
    $P2 = new 'Exporter'
    $P2.'import'('source' => barn, 'globals' => $P1)
    $P1 = get_global 'fodder'
    is($P1, 'hay', 'Exporter renames, into the running namespace')
    $P1 = split ' ', 'gold'
    .fails({barn.'export_to'(here, $P1)}, "object 'gold' not found in current namespace")

    $P1 = new 'NameSpace'
    $P1.'add_namespace'('ring', $P1)
    $P2 = $P1.'get_name'()
    ok($P2, 'a ring of namespaces does not hang')

    $P1 = newclass 'Route'
    $P1 = new $P1
    $P1 = barn.'make_namespace'($P1)
    $P1 = $P1.'get_name'()
    $S0 = join '/', $P1
    is($S0, 'parrot/Farm/Barn/0/1', 'an object that acts as an array is a path')
    done_testing()
.end

.namespace ['Route']

.sub elements :vtable
    .return (2)
.end

.sub get_string_keyed_int :vtable
    .param int index
    .return (index)
.end
