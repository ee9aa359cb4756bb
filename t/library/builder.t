#!/usr/bin/env corella
# Test::Builder's shared and private runs, and outputs that collect messages.

.sub 'main' :main
    .include 'test_more.pir'
    .local pmc builder, options, collector
    ok(1, 'a test through Test::More')
    builder = new ['Test'; 'Builder']
    $P0 = builder.'results'()
    $I0 = elements $P0
    is($I0, 1, 'new builders share one run')

    $P0 = subclass 'ResizableStringArray', 'Collector'
    collector = new $P0
    options = new 'Hash'
    options['output'] = collector
    $P0 = get_hll_global ['Test'; 'Builder'], 'create'
    builder = $P0(options)
    builder.'plan'(3)
    builder.'ok'(0, 'a # b')
    builder.'diag'('one ', 2)
    builder.'skip'()
    builder.'finish'()
    $S0 = join '|', collector
    is($S0, '1..3|not ok 1 - a # b|one 2|ok 2 #skip skipped|Expected 3 but ran 2', 'a collector gets bare messages')
    done_testing()
.end

.namespace ['Collector']

.sub 'write' :method
    .param string message
    push self, message
.end

.sub 'diag' :method
    .param string message
    push self, message
.end
