#!/usr/bin/env corella
# The ops that steer the machine: its switches, its collector, and what it does not support.

.include 'errors.pasm'
.include 'except_types.pasm'
.include 'interpinfo.pasm'
.include 'warnings.pasm'

.sub main :main
    .include 'test_more.pir'
    errors()
    warnings()
    collection()
    other_interpreter()
    debugging()
    done_testing()
.end

.sub errors
    $I0 = lenient()
    is($I0, 1, 'errorsoff holds for the subs that are called')
    $I0 = accepts_extra()
    is($I0, 0, 'and ends with the sub that ran it')
.end

.sub lenient
    errorsoff .PARROT_ERRORS_PARAM_COUNT_FLAG
    $I0 = accepts_extra()
    .return ($I0)
.end

.sub accepts_extra
    push_eh refused
    takes_one(1, 2)
    .return (1)
  refused:
    .return (0)
.end

.sub takes_one
    .param int only
.end

.sub warnings
    .local pmc interp, log, stderr, nothing
    interp = getinterp
    log = new 'StringHandle'
    log.'open'('log', 'w')
    stderr = interp.'stderr_handle'(log)
    nothing = new 'Undef'
    warned(nothing)
    $S0 = nothing
    interp.'stderr_handle'(stderr)
    $S0 = log.'readall'()
    $P0 = split 'Stringifying an Undef PMC', $S0
    is($P0, 2, 'a warning comes only while it is on')
.end

.sub warned
    .param pmc nothing
    warningson .PARROT_WARNINGS_UNDEF_FLAG
    $S0 = nothing
    warningsoff .PARROT_WARNINGS_UNDEF_FLAG
    $S0 = nothing
.end

.sub collection
    $I0 = interpinfo .INTERPINFO_GC_MARK_RUNS
    sweep 1
    $I1 = interpinfo .INTERPINFO_GC_MARK_RUNS
    $I2 = isgt $I1, $I0
    ok($I2, 'sweep collects')
    sweepoff
    sweepoff
    sweepon
    $I0 = interpinfo .INTERPINFO_GC_MARK_RUNS
    sweep 1
    collect
    $I1 = interpinfo .INTERPINFO_GC_MARK_RUNS
    sweepon
    is($I1, $I0, 'sweepoff nests')
    $P0 = box 5
    register $P0
    sweep 1
    unregister $P0
    is($P0, 5, 'a registered object survives')
.end

.sub other_interpreter
    $P0 = new 'ParrotInterpreter'
    $I0 = 7
    runinterp $P0, elsewhere
    is($I0, 7, 'runinterp comes back at end')
    $P1 = get_global 'seen'
    is($P1, 0, 'and ran with blank registers')
    .return ()
  elsewhere:
    $P1 = box $I0
    set_global 'seen', $P1
    end
.end

.sub debugging
    $I0 = getline
    $I1 = getline
    inc $I0
    is($I1, $I0, 'getline')
    $S0 = getfile
    substring($S0, 'machine.t', 'getfile')
    $P0 = loadlib 'math_ops'
    ok($P0, 'a built-in library loads')
    $P0 = loadlib 'no_such_library'
    nok($P0, 'and a missing one is false')
.end
