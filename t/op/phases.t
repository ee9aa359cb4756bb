#!/usr/bin/env corella
# Which subs run when code is compiled or loaded, and what that code shares with this file.

.loadlib 'os'

.macro_const ANSWER 42
.macro twice(code)
    .code
    .code
.endm

.sub '' :anon :init
    note('init')
.end

.sub '' :anon :load
    note('load')
.end

.sub computed :immediate :anon
    .return (7)
.end

.sub uses_later
    .const 'Sub' later = 'later'
    .return (later)
.end

.sub calls_it_early :immediate :anon
    uses_later()
.end

.sub later :immediate :anon
    .return (8)
.end

.sub main :main
    .include 'test_more.pir'
    .local pmc compiler
    .local string phases
    phases = ".sub a :init\nnote('init')\n.end\n.sub b :load\nnote('load')\n.end\n"
    noted('init', 'the main file runs :init')
    compiler = compreg 'PIR'
    compiler(phases)
    noted('', 'compreg runs neither')
    loading(phases)
    .const 'Sub' computed = 'computed'
    is(computed, 7, 'the result of an :immediate sub replaces its constant')
    $P0 = uses_later()
    is($P0, 8, 'even in a sub that has run already')

    compiler(".macro_const MORE 8\n")
    $P0 = compiler(".sub a\n$I0 = .ANSWER\n.twice({$I0 += .MORE})\n.return ($I0)\n.end")
    $P0 = $P0.'main_sub'()
    $I0 = $P0()
    is($I0, 58, 'compiled code sees the macros of this file and of earlier code')

    throws_substring(".loadlib 'absent'\n.sub a\n.end", "could not find library `absent'", '.loadlib')
    throws_substring(".sub get_strnig :vtable\n.end", "did you mean 'get_string'", ':vtable')
    done_testing()
.end

.sub loading
    .param string phases
    .local string stem
    load_bytecode 'config.pbc'
    $P0 = _config()
    stem = $P0['tempdir']
    stem .= '/corella-phases-'
    $P0 = getinterp
    $S0 = $P0.'getpid'()
    stem .= $S0
    $S1 = concat stem, '.pir'
    $P0 = new 'FileHandle'
    $P0.'open'($S1, 'w')
    print $P0, phases
    $P0.'close'()
    $S0 = concat stem, '.pbc'
    load_bytecode $S0
    load_bytecode $S0
    $P0 = new 'OS'
    $P0.'rm'($S1)
    noted('load', 'load_bytecode falls back on the source, and runs :load once')
.end

.sub note
    .param string phase
    $P0 = get_global 'notes'
    if null $P0 goto store
    $S0 = $P0
    phase = concat $S0, phase
  store:
    $P0 = box phase
    set_global 'notes', $P0
.end

.sub noted
    .param string expected
    .param string description
    $P0 = get_global 'notes'
    is($P0, expected, description)
    $P0 = ''
.end
