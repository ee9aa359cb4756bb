#!/usr/bin/env corella
# Hot loops over hashes that change on the way, and hot loops that print.

.sub main :main
    .include 'test_more.pir'
    walks('Hash')
    walks('OrderedHash')
    $S0 = printed()
    is($S0, '0 1 2 3 4 5 6 7 <8>< ><9>< >', 'a handle with its own print takes over from a core one')
    done_testing()
.end

.sub walks
    .param string type
    .local int i
  warm:
    $S0 = walk(type, '')
    inc i
    if i < 40 goto warm
    is($S0, 'a4 b3 c2 d1 ', 'the keys come in order, and the iterator counts them')
    $S0 = walk(type, 'delete')
    is($S0, 'a4 b3 d2 ', 'a deleted key is passed over')
    $S0 = walk(type, 'add')
    is($S0, 'a4 b3 c2 d1 ', 'a new key is not visited')
    $S0 = walk(type, 'replace')
    is($S0, 'a4 ', 'nor is one that has been deleted and added again')
.end

# Takes the keys as strings and as PMCs in turn.
.sub walk
    .param string type
    .param string change
    .local pmc hash, keys
    .local string seen
    .local int count
    hash = new type
    fill(hash)
    keys = iter hash
  next:
    unless keys goto done
    $S1 = keys_left(keys)
    $I0 = count & 1
    inc count
    if $I0 goto boxed
    $S0 = shift keys
    goto taken
  boxed:
    $P0 = shift keys
    $S0 = $P0
  taken:
    seen .= $S0
    seen .= $S1
    seen .= ' '
    if change == '' goto next
    if change == 'add' goto add
    delete hash['c']
    if change == 'delete' goto next
    delete hash['b']
    delete hash['d']
    fill(hash)
  add:
    hash['e'] = 1
    goto next
  done:
    .return (seen)
.end

.sub keys_left
    .param pmc keys
    $I0 = elements keys
    .return ($I0)
.end

.sub fill
    .param pmc hash
    hash['a'] = 1
    hash['b'] = 1
    hash['c'] = 1
    hash['d'] = 1
.end

.loadlib 'io_ops'

.sub printed
    .local pmc buffer, handle
    .local int i
    buffer = new 'StringHandle'
    buffer.'open'('buffer', 'w')
    set_hll_global 'buffer', buffer
    newclass $P0, 'Quoting'
    handle = buffer
  next:
    if i != 8 goto write
    handle = new 'Quoting'
  write:
    print handle, i
    print handle, ' '
    inc i
    if i < 10 goto next
    $S0 = buffer.'readall'()
    .return ($S0)
.end

.namespace ['Quoting']

.sub print :method
    .param string text
    $P0 = get_hll_global 'buffer'
    print $P0, '<'
    print $P0, text
    print $P0, '>'
.end
