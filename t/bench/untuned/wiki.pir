# Converts N generated wiki pages to HTML: headings, lists, paragraphs,
# emphasis, code spans and links, and counts the links to each page.
# size: 2000

.include 'cclass.pasm'

.sub 'main' :main
    .param pmc argv
    .local int pages, bytes, checksum, position, size
    .local pmc words, backlinks
    .local string source, html
    pages = argv[1]
    $P0 = box 2001
    set_global 'seed', $P0
    words = split ' ', 'river Delta stone of the and bridge R&D a<b Mill tower north old market is near harbour x>y 1848 ferry'
    backlinks = new 'Hash'
    bytes = 0
    checksum = 0
  page_loop:
    source = 'make_page'(words)
    html = 'render_page'(source, backlinks)
    size = length html
    bytes += size
    position = 0
  sample_loop:
    $I0 = ord html, position
    checksum *= 31
    checksum += $I0
    checksum %= 1000000007
    position += 7
    if position < size goto sample_loop
    dec pages
    if pages > 0 goto page_loop

    print 'html bytes '
    say bytes
    print 'checksum '
    say checksum
    $I0 = elements backlinks
    print 'linked pages '
    say $I0
    $I0 = backlinks['old-mill']
    print 'links to old-mill '
    say $I0
.end

.sub 'pick'
    .param pmc words
    $I0 = elements words
    $I0 = 'random_below'($I0)
    $S0 = words[$I0]
    .return ($S0)
.end

.sub 'make_phrase'
    .param pmc words
    .param int count
    .local pmc parts
    .local string word
    .local int style
    parts = new 'ResizableStringArray'
  word_loop:
    word = 'pick'(words)
    style = 'random_below'(20)
    if style > 3 goto add_word
    $S0 = 'pick'(words)
    word .= ' '
    word .= $S0
    $S1 = substr '*_`[', style, 1
    $S2 = substr '*_`]', style, 1
    word = $S1 . word
    word .= $S2
  add_word:
    push parts, word
    dec count
    if count > 0 goto word_loop
    $S0 = join ' ', parts
    .return ($S0)
.end

.sub 'make_page'
    .param pmc words
    .local string page
    .local int lines, kind, count
    page = ''
    lines = 30
  line_loop:
    kind = 'random_below'(10)
    if kind < 2 goto end_line
    count = 11
    if kind > 4 goto add_text
    count = 4
    if kind == 2 goto heading
    page .= '- '
    goto add_text
  heading:
    $I0 = 'random_below'(3)
    inc $I0
    $S0 = repeat '=', $I0
    page .= $S0
    page .= ' '
  add_text:
    $S0 = 'make_phrase'(words, count)
    page .= $S0
  end_line:
    page .= "\n"
    dec lines
    if lines > 0 goto line_loop
    .return (page)
.end

# Lower-case words joined by hyphens, so that a title can serve in an address.
.sub 'slug'
    .param string title
    .local int start, stop, size
    .local string result
    result = ''
    size = length title
    stop = 0
  word_loop:
    start = find_cclass .CCLASS_ALPHANUMERIC, title, stop, size
    if start >= size goto done
    stop = find_not_cclass .CCLASS_ALPHANUMERIC, title, start, size
    if result == '' goto append
    result .= '-'
  append:
    $I0 = stop - start
    $S0 = substr title, start, $I0
    result .= $S0
    goto word_loop
  done:
    result = downcase result
    .return (result)
.end

# With literal set, markers are plain text, as they are inside a code span.
.sub 'render_inline'
    .param pmc out
    .param string text
    .param pmc backlinks
    .param int literal
    .local int position, size, closing
    .local string char, closer, inner, tag
    size = length text
    position = 0
  scan:
    if position >= size goto done
    char = substr text, position, 1
    inc position
    if char == '&' goto ampersand
    if char == '<' goto less_than
    if char == '>' goto greater_than
    if literal goto plain
    closer = char
    if char == '*' goto span
    if char == '_' goto span
    if char == '`' goto span
    if char != '[' goto plain
    closer = ']'
  span:
    closing = index text, closer, position
    if closing < 0 goto plain
    $I0 = closing - position
    inner = substr text, position, $I0
    position = closing + 1
    if char == '[' goto link
    if char == '`' goto code
    tag = 'em>'
    if char == '_' goto emphasis
    tag = 'strong>'
  emphasis:
    push out, '<'
    push out, tag
    'render_inline'(out, inner, backlinks, 0)
    push out, '</'
    push out, tag
    goto scan
  code:
    push out, '<code>'
    'render_inline'(out, inner, backlinks, 1)
    push out, '</code>'
    goto scan
  link:
    $S0 = 'slug'(inner)
    $I0 = backlinks[$S0]
    inc $I0
    backlinks[$S0] = $I0
    push out, '<a href="/'
    push out, $S0
    push out, '">'
    'render_inline'(out, inner, backlinks, 1)
    push out, '</a>'
    goto scan
  ampersand:
    push out, '&amp;'
    goto scan
  less_than:
    push out, '&lt;'
    goto scan
  greater_than:
    push out, '&gt;'
    goto scan
  plain:
    push out, char
    goto scan
  done:
.end

.sub 'switch_block'
    .param pmc out
    .param string current
    .param string wanted
    if current == wanted goto done
    if current == '' goto open_block
    $S0 = '</' . current
    $S0 .= ">\n"
    push out, $S0
  open_block:
    if wanted == '' goto done
    $S0 = '<' . wanted
    $S0 .= '>'
    push out, $S0
  done:
    .return (wanted)
.end

.sub 'render_page'
    .param string source
    .param pmc backlinks
    .local pmc out, lines
    .local string line, block
    .local int level
    out = new 'StringBuilder'
    block = ''
    $P0 = split "\n", source
    lines = iter $P0
  line_loop:
    unless lines goto done
    line = shift lines
    if line == '' goto blank
    $S0 = substr line, 0, 1
    if $S0 == '=' goto heading
    if $S0 == '-' goto item
    block = 'switch_block'(out, block, 'p')
    'render_inline'(out, line, backlinks, 0)
    push out, "\n"
    goto line_loop
  blank:
    block = 'switch_block'(out, block, '')
    goto line_loop
  item:
    block = 'switch_block'(out, block, 'ul')
    push out, '<li>'
    line = substr line, 2
    'render_inline'(out, line, backlinks, 0)
    push out, "</li>\n"
    goto line_loop
  heading:
    block = 'switch_block'(out, block, '')
    level = index line, ' '
    $I0 = level + 1
    line = substr line, $I0
    $S0 = 'slug'(line)
    $P0 = new 'ResizablePMCArray'
    push $P0, level
    push $P0, $S0
    $S0 = sprintf '<h%d id="%s">', $P0
    push out, $S0
    'render_inline'(out, line, backlinks, 0)
    $S0 = level
    $S0 = '</h' . $S0
    $S0 .= ">\n"
    push out, $S0
    goto line_loop
  done:
    $S0 = out
    .return ($S0)
.end

.sub 'random_below'
    .param int limit
    .local pmc state
    .local int seed
    state = get_global 'seed'
    seed = state
    seed *= 48271
    seed %= 2147483647
    state = seed
    seed %= limit
    .return (seed)
.end
