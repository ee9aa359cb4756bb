# Sets random prose in pages of fixed-width type: splits it into words, hyphenates,
# fills and justifies the lines, and adds headings and page numbers.
# size: 2000

.include 'cclass.pasm'

.sub 'random'
    .param int limit
    .local pmc seed
    seed = get_global 'seed'
    $I0 = seed
    $I0 *= 48271
    $I0 %= 2147483647
    seed = $I0
    $I0 %= limit
    .return ($I0)
.end

.sub 'prose'
    .param int words
    .param string ending :optional
    .param int has_ending :opt_flag
    .local pmc syllables, text
    .local string word
    .local int count, capital
    if has_ending goto start
    ending = '.'
  start:
    syllables = get_global 'syllables'
    text = new 'StringBuilder'
    capital = 1
  word_loop:
    word = ''
    count = 'random'(4)
  syllable_loop:
    $I0 = 'random'(16)
    $S0 = syllables[$I0]
    word .= $S0
    dec count
    if count >= 0 goto syllable_loop
    unless capital goto append
    $S0 = substr word, 0, 1
    $S0 = upcase $S0
    word = replace word, 0, 1, $S0
  append:
    push text, word
    dec words
    if words == 0 goto finish
    $I0 = 'random'(9)
    capital = iseq $I0, 0
    $S0 = ' '
    unless capital goto separate
    $S0 = '.  '
  separate:
    push text, $S0
    goto word_loop
  finish:
    push text, ending
    $S0 = text
    .return ($S0)
.end

.sub 'words_of'
    .param string text
    .local pmc words
    .local int start, stop, size
    words = new 'ResizableStringArray'
    size = length text
    stop = 0
  scan:
    start = find_not_cclass .CCLASS_WHITESPACE, text, stop, size
    if start >= size goto done
    stop = find_cclass .CCLASS_WHITESPACE, text, start, size
    $I0 = stop - start
    $S0 = substr text, start, $I0
    push words, $S0
    goto scan
  done:
    .return (words)
.end

.sub 'is_vowel'
    .param string word
    .param int position
    $S0 = substr word, position, 1
    $I0 = index 'aeiou', $S0
    $I0 = isge $I0, 0
    .return ($I0)
.end

# The longest head that fits the room and ends before a consonant and a vowel, or 0.
.sub 'break_point'
    .param string word
    .param int room
    .local int cut
    cut = length word
    cut -= 3
    if cut <= room goto try
    cut = room
  try:
    if cut < 2 goto none
    $I0 = 'is_vowel'(word, cut)
    if $I0 goto earlier
    $I1 = cut + 1
    $I0 = 'is_vowel'(word, $I1)
    unless $I0 goto earlier
    .return (cut)
  earlier:
    dec cut
    goto try
  none:
    .return (0)
.end

.sub 'align_line'
    .param pmc words
    .param int slack
    .param string align
    .local string line
    .local int gaps, i, extra
    gaps = elements words
    dec gaps
    if align != 'justify' goto ragged
    line = words[0]
    i = 1
  spread:
    if gaps == 0 goto done
    extra = slack / gaps
    slack -= extra
    inc extra
    $S0 = repeat ' ', extra
    line .= $S0
    $S0 = words[i]
    line .= $S0
    inc i
    dec gaps
    goto spread
  ragged:
    line = join ' ', words
    if align == 'left' goto done
    slack /= 2
    $S0 = repeat ' ', slack
    line = $S0 . line
  done:
    .return (line)
.end

.sub 'paragraph'
    .param string text
    .param int width :named('width')
    .param string align :named('align') :optional
    .param int has_align :opt_flag
    .param int indent :named('indent') :optional
    .param int has_indent :opt_flag
    .local pmc lines, words, pending
    .local string word, margin
    .local int room, cut
    if has_align goto aligned
    align = 'justify'
  aligned:
    margin = ''
    unless has_indent goto indented
    margin = repeat ' ', indent
    width -= indent
  indented:
    lines = new 'ResizableStringArray'
    words = 'words_of'(text)
  new_line:
    pending = new 'ResizableStringArray'
    room = width
  next_word:
    unless words goto last_line
    word = shift words
    $I0 = length word
    if $I0 > room goto overflow
    push pending, word
    room -= $I0
    dec room
    goto next_word
  overflow:
    $I0 = room - 1
    cut = 'break_point'(word, $I0)
    unless cut goto flush
    $S0 = substr word, 0, cut
    $S0 .= '-'
    push pending, $S0
    word = substr word, cut
    room -= cut
    room -= 2
  flush:
    unshift words, word
    inc room
    $S0 = 'align_line'(pending, room, align)
    $S0 = margin . $S0
    push lines, $S0
    goto new_line
  last_line:
    if align != 'justify' goto close
    align = 'left'
  close:
    inc room
    $S0 = 'align_line'(pending, room, align)
    $S0 = margin . $S0
    push lines, $S0
    .return (lines)
.end

.sub 'format'
    .param string pattern
    .param pmc values :slurpy
    $S0 = sprintf pattern, values
    .return ($S0)
.end

# Only a checksum of each finished page is kept.
.sub 'finish_page'
    .param pmc book
    .local string text
    .local int number, sum, i, size
    number = book['pages']
    inc number
    book['pages'] = number
    $P0 = book['page']
    $S0 = 'format'('%30s[%d]', '', number)
    push $P0, $S0
    text = join "\n", $P0
    $P0 = 0
    sum = book['checksum']
    size = length text
    i = 0
  next_character:
    $I0 = ord text, i
    sum *= 31
    sum += $I0
    sum %= 1000000007
    inc i
    if i < size goto next_character
    book['checksum'] = sum
.end

.sub 'add_block'
    .param pmc book
    .param string text
    .param pmc style :slurpy :named
    .local pmc lines, page, each
    .local string line
    lines = 'paragraph'(text, style :flat :named)
    push lines, ''
    page = book['page']
    each = iter lines
  next_line:
    unless each goto done
    line = shift each
    push page, line
    $I0 = index line, '-'
    if $I0 < 0 goto counted
    $P0 = book['hyphens']
    inc $P0
  counted:
    $I0 = elements page
    if $I0 < 48 goto next_line
    'finish_page'(book)
    goto next_line
  done:
.end

.sub 'main' :main
    .param pmc argv
    .local pmc book
    .local int sections, section, paragraphs
    sections = argv[1]
    $P0 = box 1455
    set_global 'seed', $P0
    $P0 = split ' ', 'a in ter con ly the pro ment re sa tion or di ble un stra'
    set_global 'syllables', $P0
    book = new 'Hash'
    book['pages'] = 0
    book['hyphens'] = 0
    book['checksum'] = 0
    $P0 = new 'ResizableStringArray'
    book['page'] = $P0
    section = 1
  next_section:
    $S0 = 'prose'(4, '')
    $S0 = upcase $S0
    $S0 = 'format'('%d. %s', section, $S0)
    'add_block'(book, $S0, 'width' => 64, 'align' => 'centre')
    paragraphs = 3
  next_paragraph:
    $I0 = 'random'(80)
    $I0 += 20
    $S0 = 'prose'($I0)
    'add_block'(book, $S0, 'width' => 64)
    dec paragraphs
    if paragraphs goto next_paragraph
    $S0 = 'prose'(25, '?')
    'add_block'(book, $S0, 'indent' => 8, 'align' => 'left', 'width' => 56)
    inc section
    if section <= sections goto next_section
    'finish_page'(book)

    $I0 = book['pages']
    $I1 = book['hyphens']
    $I2 = book['checksum']
    $S0 = 'format'("%d pages\n%d hyphenated lines\nchecksum %d", $I0, $I1, $I2)
    say $S0
.end
