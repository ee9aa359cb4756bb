#!/usr/bin/env corella
# The Perl 6 style patterns of like and throws_like.

.sub 'main' :main
    .include 'test_more.pir'
    load_bytecode 'Test/More/Pattern.pbc'
    load_bytecode 'Test/More/Match.pbc'
    tells_apart('b c', 'abcd', 'b c')
    tells_apart("'a b' \\.", 'a b.', 'ab.')
    tells_apart(':s one two', "one \t two", 'onetwo')
    tells_apart(':i ab <[x..z]>', 'ABY', 'ABW')
    tells_apart('[:i a] b', 'Ab', 'AB')
    tells_apart('^ \d+ \s \w \N \n $', "12 _.\r\n", "12 _\n\n")
    tells_apart('\D \W \S \H', 'a.b-', 'a.b ')
    tells_apart('\x41 \t \o[102]', "A\tB", 'A B')
    tells_apart('^ <-[a..c _]>+ $', 'xyz', 'x_z')
    tells_apart('^ <+alpha-[aeiou]>+ $', 'xyz', 'xaz')
    tells_apart('<upper> <.ws> <digit>', 'A 1', 'A1')
    tells_apart('^ <ident> $', '_a1', '1a')
    tells_apart('^ [ a | ab ] c', 'abc', 'abbc')
    tells_apart('^ (ab)* $', 'abab', 'aba')
    tells_apart('^ a+? b? $', 'aab', 'b')
    tells_apart('^ a**3 $', 'aaa', 'aaaa')
    tells_apart('^ a**{2..3} $', 'aa', 'aaaa')
    tells_apart('^ a ** 2..* $', 'aaaa', 'a')
    tells_apart('^ a*: <[ab]>', 'aab', 'aa')
    tells_apart('^^ b $$', "a\nb\nc", "a\nbc")
    tells_apart('<< cat >>', 'a cat.', 'scat')
    tells_apart('a <?before b>', 'ab', 'ac')
    tells_apart('a <!before b>', 'ac', 'ab')
    tells_apart('<?after a> b', 'ab', 'cb')
    tells_apart("a # a comment\n b", 'ab', 'a b')
    tells_apart('^ [a*]* $', 'aaa', 'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab')

    refuses('', 'empty pattern')
    refuses('a-b', 'unquoted')
    refuses('[a', 'expected ]')
    refuses('a)', 'unmatched )')
    refuses('(.) $0', 'backreferences')
    refuses('<[a-z]>', 'a..z')
    refuses('<[z..a]>', 'faulty range')
    refuses('\q', 'unsupported escape')
    refuses(':g a', 'unsupported modifier')
    refuses("'a", 'unexpected end')
    done_testing()
.end

.sub 'tells_apart'
    .param string pattern
    .param string matching
    .param string other
    like(matching, pattern, pattern)
    $P0 = get_hll_global ['Test'; 'More'; 'Pattern'], 'compile'
    $P0 = $P0(pattern)
    $P1 = get_hll_global ['Test'; 'More'; 'Match'], 'search'
    $I0 = $P1($P0, other)
    nok($I0, '... and no more')
.end

.sub 'refuses'
    .param string pattern
    .param string reason
    $S0 = 'no error'
    $P0 = get_hll_global ['Test'; 'More'; 'Pattern'], 'compile'
    push_eh refused
    $P0(pattern)
    goto check
  refused:
    .get_results ($P0)
    $S0 = $P0['message']
  check:
    pop_eh
    substring($S0, reason, reason)
.end
