# Renders wiki pages to HTML: headings with anchors, bullet lists, tables,
# paragraphs, emphasis, code spans and links. It also builds an index of the
# pages that are linked to. The pages are made up from a small vocabulary.
# size: 2300

.include 'cclass.pasm'

.sub main :main
    .param pmc argv
    .local int pages, page, source_size, html_size, checksum, at, size, best_count
    .local string source, html, target, best
    .local pmc links
    pages = argv[1]
    $P0 = box 4242
    set_global 'seed', $P0
    $P0 = split ' ', 'river Stone harbour the of and North bridge a<b salt&pepper Market tower old in Castle road'
    set_global 'vocabulary', $P0
    links = new 'Hash'
    set_global 'links', links
    source_size = 0
    html_size = 0
    checksum = 0
    page = 0
  next_page:
    if page >= pages goto rank
    source = invent_page()
    html = render_page(source)
    $I0 = length source
    source_size += $I0
    size = length html
    html_size += size
    # Every seventh character is enough to notice a difference.
    at = 0
  sample:
    $I0 = ord html, at
    checksum *= 33
    checksum += $I0
    checksum %= 1000000007
    at += 7
    if at < size goto sample
    inc page
    goto next_page

  rank:
    best = ''
    best_count = 0
    $P0 = iter links
  candidate:
    unless $P0 goto report
    target = shift $P0
    $I0 = links[target]
    if $I0 < best_count goto candidate
    if $I0 > best_count goto better
    if target > best goto candidate
  better:
    best = target
    best_count = $I0
    goto candidate

  report:
    $P0 = new 'ResizablePMCArray'
    push $P0, source_size
    push $P0, html_size
    $I0 = elements links
    push $P0, $I0
    push $P0, best
    push $P0, best_count
    push $P0, checksum
    $S0 = sprintf "source %d\nhtml %d\ntargets %d\nmost linked %s %d\nchecksum %d\n", $P0
    print $S0
.end

.sub random
    .param int limit
    $P0 = get_global 'seed'
    $I0 = $P0
    $I0 *= 48271
    $I0 %= 2147483647
    $P0 = $I0
    $I0 %= limit
    .return ($I0)
.end

.sub word
    $P0 = get_global 'vocabulary'
    $I0 = elements $P0
    $I0 = random($I0)
    $S0 = $P0[$I0]
    .return ($S0)
.end

.sub invent_phrase
    .param int count
    .local pmc words
    .local string text
    words = new 'ResizableStringArray'
  next_word:
    text = word()
    $I0 = random(14)
    if $I0 > 3 goto plain
    if $I0 == 3 goto link
    $S0 = substr '*_`', $I0, 1
    text = concat $S0, text
    text .= $S0
    goto plain
  link:
    $S0 = word()
    text = concat '[', text
    text .= ' '
    text .= $S0
    text .= ']'
  plain:
    push words, text
    dec count
    if count > 0 goto next_word
    text = join ' ', words
    .return (text)
.end

.sub invent_page
    .local pmc lines
    .local string line
    lines = new 'ResizableStringArray'
  next_line:
    $I0 = random(10)
    if $I0 == 0 goto heading
    if $I0 < 3 goto bullet
    if $I0 == 3 goto row
    line = ''
    if $I0 == 4 goto add
    line = invent_phrase(11)
    goto add
  heading:
    $I0 = random(3)
    inc $I0
    line = repeat '=', $I0
    line .= ' '
    $S0 = invent_phrase(3)
    line .= $S0
    goto add
  bullet:
    $S0 = invent_phrase(5)
    line = concat '- ', $S0
    goto add
  row:
    $S0 = invent_phrase(2)
    line = concat '|', $S0
    line .= '|'
    $S0 = random(5000)
    line .= $S0
  add:
    push lines, line
    $I0 = elements lines
    if $I0 < 30 goto next_line
    line = join "\n", lines
    .return (line)
.end

# Lower-case runs of letters and digits, joined by hyphens.
.sub slug
    .param string text
    .local pmc runs
    .local int at, stop, size
    runs = new 'ResizableStringArray'
    text = downcase text
    size = length text
    stop = 0
  next_run:
    at = find_cclass .CCLASS_ALPHANUMERIC, text, stop, size
    if at >= size goto done
    stop = find_not_cclass .CCLASS_ALPHANUMERIC, text, at, size
    $I0 = stop - at
    $S0 = substr text, at, $I0
    push runs, $S0
    goto next_run
  done:
    $S0 = join '-', runs
    .return ($S0)
.end

.sub render_inline
    .param string text
    .local string html, char, closer, inner, tag
    .local int at, start, size, stop
    html = ''
    size = length text
    start = 0
    at = 0
  scan:
    if at >= size goto done
    char = substr text, at, 1
    $I0 = index '*_`[<&', char
    if $I0 >= 0 goto special
    inc at
    goto scan
  special:
    $I0 = at - start
    $S0 = substr text, start, $I0
    html .= $S0
    inc at
    if char == '<' goto less_than
    if char == '&' goto ampersand
    closer = char
    if char != '[' goto span
    closer = ']'
  span:
    stop = index text, closer, at
    if stop < 0 goto unclosed
    $I0 = stop - at
    inner = substr text, at, $I0
    at = stop + 1
    if char == '[' goto link
    tag = 'strong'
    if char == '*' goto open_tag
    tag = 'em'
    if char == '_' goto open_tag
    tag = 'code'
  open_tag:
    html .= '<'
    html .= tag
    html .= '>'
    goto contents
  link:
    tag = 'a'
    $S0 = slug(inner)
    $P0 = get_global 'links'
    $I0 = $P0[$S0]
    inc $I0
    $P0[$S0] = $I0
    html .= '<a href="/'
    html .= $S0
    html .= '">'
  contents:
    $S0 = render_inline(inner)
    html .= $S0
    html .= '</'
    html .= tag
    html .= '>'
    goto resume_scan
  unclosed:
    html .= char
    goto resume_scan
  less_than:
    html .= '&lt;'
    goto resume_scan
  ampersand:
    html .= '&amp;'
  resume_scan:
    start = at
    goto scan
  done:
    $S0 = substr text, start
    html .= $S0
    .return (html)
.end

# Closes the open block and opens the wanted one, unless they are the same.
.sub switch_block
    .param pmc out
    .param string current
    .param string wanted
    if current == wanted goto done
    if current == '' goto opening
    push out, '</'
    push out, current
    push out, ">\n"
  opening:
    if wanted == '' goto done
    push out, '<'
    push out, wanted
    push out, '>'
  done:
    .return (wanted)
.end

.sub render_page
    .param string source
    .local pmc out, lines, cells
    .local string line, block, marker
    .local int level
    out = new 'StringBuilder'
    block = ''
    $P0 = split "\n", source
    lines = iter $P0
  next_line:
    unless lines goto done
    line = shift lines
    if line == '' goto blank
    marker = substr line, 0, 1
    if marker == '=' goto heading
    if marker == '-' goto bullet
    if marker == '|' goto row
    block = switch_block(out, block, 'p')
    $S0 = render_inline(line)
    push out, $S0
    push out, "\n"
    goto next_line
  blank:
    block = switch_block(out, block, '')
    goto next_line
  heading:
    block = switch_block(out, block, '')
    level = index line, ' '
    $I0 = level + 1
    line = substr line, $I0
    $P0 = new 'ResizablePMCArray'
    push $P0, level
    $S0 = slug(line)
    push $P0, $S0
    $S0 = render_inline(line)
    push $P0, $S0
    push $P0, level
    $S0 = sprintf "<h%d id=\"%s\">%s</h%d>\n", $P0
    push out, $S0
    goto next_line
  bullet:
    block = switch_block(out, block, 'ul')
    line = substr line, 2
    $S0 = render_inline(line)
    push out, '<li>'
    push out, $S0
    push out, "</li>\n"
    goto next_line
  row:
    block = switch_block(out, block, 'table')
    line = substr line, 1
    cells = split '|', line
    push out, '<tr>'
  next_cell:
    $S0 = shift cells
    $S0 = render_inline($S0)
    push out, '<td>'
    push out, $S0
    push out, '</td>'
    if cells goto next_cell
    push out, "</tr>\n"
    goto next_line
  done:
    switch_block(out, block, '')
    $S0 = out
    .return ($S0)
.end
