#!/usr/bin/env corella
# The arrays' sort method.

.include 't/pmc/fails.pir'

.sub main :main
    .include 'test_more.pir'
    sorts('ResizablePMCArray', '10 9 100', '10 100 9')
    sorts('ResizableStringArray', 'b c a', 'a b c')
    sorts('ResizableStringArray', 'twelve_chars_b twelve_chars twelve_chars_a', 'twelve_chars twelve_chars_a twelve_chars_b')
    sorts('ResizablePMCArray', utf8:"b a\u0101a a\u0100z a\xffz", utf8:"a\xffz a\u0100z a\u0101a b")
    sorts('ResizableIntegerArray', '10 9 -100', '-100 9 10')
    sorts('ResizableFloatArray', '1.5 -2 1.25', '-2 1.25 1.5')

    .local pmc words
    words = new 'ResizablePMCArray'
    $P0 = split ' ', 'pear fig plum yam apple'
    assign words, $P0
    set_global 'words', words

    $P0 = get_global 'throwing'
    .fails({words.'sort'($P0)}, 'no order')
    $S0 = join ' ', words
    is($S0, 'pear fig plum yam apple', 'a comparator that throws leaves the array as it was')

    $P0 = get_global 'by_length'
    words.'sort'($P0)
    $S0 = join ' ', words
    is($S0, 'fig yam pear plum apple', 'equal elements keep their order')

    $P0 = get_global 'emptying'
    words.'sort'($P0)
    $S0 = join ' ', words
    is($S0, 'apple fig pear plum yam', 'a comparator that empties the array loses nothing')
    done_testing()
.end

.sub sorts
    .param string type
    .param string given
    .param string expected
    $P0 = new type
    $P1 = split ' ', given
    $P0.'append'($P1)
    $P0.'sort'()
    $S0 = join ' ', $P0
    is($S0, expected, type)
.end

.sub throwing
    die 'no order'
.end

.sub by_length
    .param string left
    .param string right
    $I0 = length left
    $I1 = length right
    $I0 -= $I1
    .return ($I0)
.end

.sub emptying
    .param string left
    .param string right
    $P0 = get_global 'words'
    $P0 = 0
    sweep 1
    $I0 = cmp left, right
    .return ($I0)
.end
