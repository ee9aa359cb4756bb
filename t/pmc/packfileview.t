#!/usr/bin/env corella
# The compiler object, the PackfileView that it gives, and what its subs tell of themselves.

.sub main :main
    .include 'test_more.pir'
    .local pmc compiler, view, sub
    compiler = compreg 'PIR'
    view = compiler(<<'PIR')
.sub setup :anon :load :tag('extra')
    die 'compiling runs no :load sub'
 .end
.sub greet :main :subid('hello')
    .param string name
    .param int times :optional
    .param int has_times :opt_flag
    .param pmc loud :named('loud')
    .return (name)
 .end
PIR
    sub = view.'main_sub'()
    is(sub, 'greet', 'main_sub')
    $S0 = sub.'get_subid'()
    is($S0, 'hello', 'get_subid')
    $I0 = sub.'arity'()
    is($I0, 2, 'arity counts required parameters')
    $P0 = inspect sub, 'pos_optional'
    is($P0, 1, 'inspect leaves :opt_flag out')
    $P0 = view.'all_tags'()
    is($P0, 2, 'all_tags')
    $P0 = view.'single_sub_by_tag'('extra')
    is($P0, 'setup', 'single_sub_by_tag')
    $I0 = view.'is_initialized'('load')
    nok($I0, 'nothing has been run')
    view.'mark_initialized'('load')
    $I0 = view.'is_initialized'('load')
    ok($I0, 'mark_initialized')

    $S0 = view.'serialize'()
    view = new 'PackfileView'
    nok(view, 'a new view is empty')
    view.'deserialize'($S0)
    $P0 = view.'main_sub'()
    sub = new 'Sub'
    assign sub, $P0
    $S0 = sub('ada', 'loud' => 1)
    is($S0, 'ada', 'a sub runs after serialize, deserialize and assign')

    .lex '$here', $P9
    $P9 = box 'found'
    view = compiler.'compile'(".sub a\n$P0 = find_lex '$here'\n.return ($P0)\n.end")
    sub = view.'main_sub'()
    .const 'Sub' outer = 'main'
    sub.'set_outer'(outer)
    $S0 = sub()
    is($S0, 'found', 'set_outer')

    push_eh failed
    compiler.'compile'(".sub a\n\n?\n.end", 'path' => 'story.pir')
  failed:
    .get_results ($P0)
    pop_eh
    $S0 = $P0
    substring($S0, "'story.pir' line 3", 'an error names the path that was given')

    .const '' untyped = 'main'
    is(untyped, 'main', 'a constant with an empty type is a sub')

    compreg 'tale', sub
    $P0 = compreg 'tale'
    is($P0, 'a', 'registering a compiler')
    done_testing()
.end
