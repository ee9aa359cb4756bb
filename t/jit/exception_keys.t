#!/usr/bin/env corella
# Hot code that reads and writes an Exception's attributes by key.

.sub main :main
    .include 'test_more.pir'
    .local int i
  warm:
    $P0 = new 'Exception'
    $S0 = round_trip($P0, i)
    $S1 = message($P0)
    inc i
    if i < 40 goto warm
    is($S0, '39 m39 39', 'each kind of value comes back')

    $P0 = new 'Exception'
    $S0 = message($P0)
    $I0 = isnull $S0
    is($I0, 0, 'a message that was never set is not null')
    is($S0, '', 'but empty')

    $P0 = subclass 'Exception', 'Shouting'
    $P0 = new $P0
    $S0 = round_trip($P0, 1)
    is($S0, '1 MESSAGE 1', 'an override takes over')

    $P0 = new 'Hash'
    $S0 = round_trip($P0, 2)
    is($S0, '2 m2 2', 'and so does another type')
    done_testing()
.end

.sub round_trip
    .param pmc thrown
    .param int n
    $S0 = n
    $S0 = concat 'm', $S0
    $P0 = box n
    thrown['type'] = n
    thrown['message'] = $S0
    thrown['payload'] = $P0
    $I1 = thrown['type']
    $S1 = thrown['message']
    $P1 = thrown['payload']
    $P2 = new 'ResizablePMCArray'
    push $P2, $I1
    push $P2, $S1
    push $P2, $P1
    $S0 = join ' ', $P2
    .return ($S0)
.end

.sub message
    .param pmc thrown
    $S0 = thrown['message']
    .return ($S0)
.end

.namespace ['Shouting']

.sub get_string_keyed :vtable
    .param string key
    key = upcase key
    .return (key)
.end
