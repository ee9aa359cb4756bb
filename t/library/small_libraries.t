#!/usr/bin/env corella
# String::Utils and config.

.sub 'main' :main
    .include 'test_more.pir'
    load_bytecode 'String/Utils.pbc'
    $P0 = get_hll_global ['String'; 'Utils'], 'chomp'
    $S0 = $P0("a\nb\n\n")
    is($S0, "a\nb", 'chomp')
    $S0 = $P0('a-=-=', '-=')
    is($S0, 'a', 'chomp with a separator')

    $P0 = get_hll_global ['String'; 'Utils'], 'convert_string_to_int'
    ($I0, $I1) = $P0('0xfFg', 'x', 2)
    is($I0, 255, 'the value of digits')
    is($I1, 2, 'their count')
    $P0 = get_hll_global ['String'; 'Utils'], 'convert_digits_to_string'
    ($S0, $I1) = $P0('[72,105]!')
    is($S0, 'Hi', 'a list of code points')
    is($I1, 8, 'its length')

    load_bytecode 'config.pbc'
    $P0 = _config()
    $S0 = $P0['slash']
    is($S0, '/', '_config')
    done_testing()
.end
