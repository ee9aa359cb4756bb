#!/usr/bin/env corella
# Annotations, backtraces, and the ops that look at handlers and results.

.sub main :main
    .include 'test_more.pir'
    handlers()
    flattening()
    ($I0, $S0) = counts_results()
    is($I0, 2, 'result_info counts what the caller takes')
    $P0 = gives_null()
    $S0 = $P0
    $I0 = isnull $S0
    ok($I0, 'a null string stays null when a call boxes it')
    annotated()
    done_testing()
.end

.sub counts_results
    $P0 = result_info
    $I0 = elements $P0
    .return ($I0, '')
.end

.sub gives_null
    null $S0
    .return ($S0)
.end

.sub handlers
    push_eh caught
    $P0 = new 'ExceptionHandler', [1; 2]
    set_label $P0, caught
    push_eh $P0
    die 'here'
  caught:
    $P1 = peek_exception
    pop_upto_eh $P1
    $I0 = count_eh
    pop_eh
    is($P1, 'here', 'peek_exception')
    is($I0, 1, 'pop_upto_eh leaves the handler that caught it')
.end

.sub flattening
    $P0 = split '', 'ab'
    $P1 = split '', 'cd'
    flatten_array_into $P0, $P1, 1
    flatten_array_into $P0, $P1, 0
    $P0 = slurp_array_from $P0, 1
    $S0 = join '', $P0
    is($S0, 'dabcd', 'flatten_array_into and slurp_array_from')
    $P0 = new 'Hash'
    $P0['a'] = 1
    $P1 = new 'Hash'
    $P1['a'] = 2
    $P1['b'] = 3
    flatten_hash_into $P0, $P1, 0
    $S0 = $P0['a']
    $S1 = $P0['b']
    $S0 .= $S1
    is($S0, '13', 'flatten_hash_into keeps what is there')
.end

.sub annotated
    .local pmc thrown
    $P0 = annotations 'line'
    is_null($P0, 'no annotation yet')
    .annotate 'file', 'story.tale'
    .annotate 'line', 3
    $P0 = annotations
    .annotate 'line', 4
    $I0 = $P0['line']
    is($I0, 3, 'the annotation in force')
    push_eh caught
    fails()
    .annotate 'line', 5
  caught:
    .get_results (thrown)
    pop_eh
    $P0 = thrown.'annotations'('line')
    is($P0, 9, "an exception has its thrower's annotations")
    $P0 = thrown.'backtrace'()
    $I0 = $P0[1; 'annotations'; 'line']
    is($I0, 4, 'and those of each caller')
    $P0 = thrown.'backtrace_strings'()
    $S0 = $P0[0]
    substring($S0, '(story.tale:9)', 'a printed backtrace gives the annotations too')
    $P0 = thrown['thrower']
    $P0 = getattribute $P0, 'current_sub'
    is($P0, 'fails', 'thrower')
.end

.sub fails
    .annotate 'line', 9
    die 'failed'
.end
