#!/usr/bin/env corella
# Hash, its iterator, and AddrRegistry.

.include 'datatypes.pasm'
.include 'hash_key_type.pasm'
.include 't/pmc/fails.pir'

.sub main :main
    .include 'test_more.pir'
    basics()
    entries()
    renaming_while_iterating()
    int_keys()
    pmc_keys()
    value_types()
    registry()
    done_testing()
.end

.sub basics
    .local pmc hash
    hash = new 'Hash'
    hash['b'] = 1
    hash[7] = 'seven'
    hash['b'] = 2.5
    $S0 = get_repr hash
    is($S0, "{'b':2.5, 7:seven}", 'insertion order')
    $S0 = hash['missing']
    is($S0, '', 'a missing string')
    $P0 = hash['missing']
    is_null($P0, 'a missing PMC')
    null $S0
    .fails({hash[$S0] = 1}, "hash: can't use null as key")

    $P0 = clone hash
    $I0 = iseq $P0, hash
    ok($I0, 'a clone is equal')
    $P1 = $P0['b']
    inc $P1
    $I0 = iseq $P0, hash
    nok($I0, 'and has its own values')
    hash.'update'($P0)
    $N0 = hash['b']
    is($N0, 3.5, 'update')

    null $P0
    hash['null'] = $P0
    $I0 = exists hash['null']
    ok($I0, 'a null value exists')
    $I0 = defined hash['null']
    nok($I0, 'but is not defined')
.end

.sub entries
    .local pmc hash, it, entry
    hash = new 'Hash'
    hash['k'] = 1
    it = iter hash
    entry = shift it
    $S0 = entry.'key'()
    is($S0, 'k', 'key')
    hash[entry] = 2
    $I0 = entry.'value'()
    is($I0, 2, 'value is the current one')
    .fails({entry = shift it}, 'StopIteration')
.end

.sub renaming_while_iterating
    .local pmc hash, it
    .local int visits
    hash = new 'Hash'
    $I0 = 0
  fill:
    hash[$I0] = $I0
    inc $I0
    if $I0 < 64 goto fill
    it = iter hash
  rename:
    $S0 = shift it
    inc visits
    delete hash[$S0]
    hash['scratch'] = 1
    delete hash['scratch']
    $S0 .= '!'
    hash[$S0] = 1
    if it goto rename
    is(visits, 64, 'each original key is visited once')
    $I0 = exists hash['63!']
    ok($I0, 'up to the last')
.end

.sub int_keys
    $P0 = new 'Hash'
    $P0 = .Hash_key_type_int
    $P0['007'] = 'bond'
    $S0 = $P0[7]
    is($S0, 'bond', 'a string becomes an int key')
    $P1 = iter $P0
    $P1 = shift $P1
    $I0 = $P1
    is($I0, 7, 'and is iterated as one')
    .fails({$P0 = 99}, 'Hash: Unknown key type')
.end

.sub pmc_keys
    .local pmc hash, one, other
    one = box 1
    other = box 1
    hash = new 'Hash'
    hash.'set_key_type'(.Hash_key_type_PMC)
    hash[one] = 'first'
    hash[other] = 'second'
    hash['1'] = 'third'
    $S0 = hash[one]
    is($S0, 'second', 'equal PMCs of one class are one key')
    hash.'set_key_type'(.Hash_key_type_PMC_ptr)
    nok(hash, 'setting a type empties it')
    hash[one] = 'first'
    hash[other] = 'second'
    hash = clone hash
    $S0 = hash[one]
    is($S0, 'first', 'keys by identity, which a clone shares')
.end

.sub value_types
    $P0 = new 'Hash', .DATATYPE_INTVAL
    $P0['n'] = '3.9'
    $P1 = $P0['n']
    inc $P1
    $S0 = $P0['n']
    is($S0, '3', 'an int value is converted, and not aliased')
    .fails({$P0.'set_value_type'(30)}, 'Hash: unsupported entry_type 30')
.end

.sub registry
    $P0 = new 'AddrRegistry'
    $P1 = box 1
    $P0[$P1] = $P1
    $P0[$P1] = $P1
    delete $P0[$P1]
    $I0 = $P0[$P1]
    is($I0, 1, 'AddrRegistry counts')
    delete $P0[$P1]
    nok($P0, 'and forgets at zero')
.end
