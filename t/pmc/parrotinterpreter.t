#!/usr/bin/env corella
# The interpreter's keys, globals and methods.

.include 'iglobals.pasm'
.include 'libpaths.pasm'

.sub main :main
    .param pmc arguments
    .include 'test_more.pir'
    .local pmc interp
    .lex '$x', interp
    interp = getinterp
    $P0 = interp[.IGLOBALS_ARGV_LIST]
    $I0 = issame $P0, arguments
    ok($I0, 'the arguments')
    $P0 = interp[.IGLOBALS_CONFIG_HASH]
    $I0 = $P0['intvalsize']
    is($I0, 8, 'the config hash')
    $P0 = interp[.IGLOBALS_LIB_PATHS]
    $P0 = $P0[.PARROT_LIB_PATH_LIBRARY]
    $S0 = $P0[-1]
    is($S0, './', 'the current folder is searched last')
    $I0 = interp.'recursion_limit'(2000)
    $I0 = interp.'recursion_limit'($I0)
    is($I0, 2000, 'recursion_limit gives the old limit')
    inner()
    throws_substring(".sub a\n$P0 = getinterp\n$P0 = $P0['sub'; -1]\n.end", 'No such caller depth', 'a bad depth')
    throws_substring(".sub a\n$P0 = getinterp\n$P0 = $P0['soup']\n.end", 'No such item soup', 'a bad item')
    $P0 = get_root_global ['tale'], 'boxed'
    ($S0, $S1) = $P0()
    is($S0, 'Count', 'hll_map')
    is($S1, 'Weight', 'hll_map takes an instance for its class')
    done_testing()
.end

.sub inner :outer('main')
    .local pmc interp
    interp = getinterp
    $P0 = interp['sub']
    is($P0, 'inner', 'the running sub')
    $P0 = interp['sub'; 1]
    is($P0, 'main', 'its caller')
    $P0 = interp['outer']
    is($P0, 'main', 'its outer sub')
    $P0 = interp['outer'; 'lexpad']
    $I0 = exists $P0['$x']
    ok($I0, "the outer sub's pad")
    $P0 = interp['lexpad']
    is_null($P0, 'a sub with no lexicals has no pad')
    $P0 = interp.'caller_location'(0)
    $I0 = getline
    dec $I0
    $I1 = $P0['line']
    is($I1, $I0, 'caller_location')
    $P0 = interp.'caller_location'(2)
    is_null($P0, 'which is null past the top')
.end

.HLL 'tale'

.sub boxed
    $P0 = get_class 'Integer'
    $P1 = subclass $P0, 'Count'
    $P2 = getinterp
    $P2.'hll_map'($P0, $P1)
    $P0 = box 1
    $S0 = typeof $P0
    $P0 = subclass 'Float', 'Weight'
    $P0 = new $P0
    $P2.'hll_map'('Float', $P0)
    $P0 = box 1.5
    $S1 = typeof $P0
    .return ($S0, $S1)
.end
