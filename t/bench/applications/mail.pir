# Composes mail messages with folded headers and quoted-printable or base64 bodies,
# then parses each one again and checks that its text survived.
# size: 6500

.const string BASE64 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/'
.const string HEX = '0123456789ABCDEF'

.sub main :main
    .param pmc argv
    .local int count, n, intact, bytes, checksum
    .local string subject, body, encoding, wire, text
    .local pmc headers
    count = argv[1]
    $P0 = box 822
    set_global 'seed', $P0
    $P0 = split ' ', "the meeting is moved to Friday please confirm total=42 invoice attached a\tb thanks ~draft~ and budget for review"
    set_global 'words', $P0
    null intact
    null bytes
    null checksum
    null n
loop:
    subject = phrase(14)
    body = phrase(90)
    $I0 = n % 3
    if $I0 goto printable
    encoding = 'BASE64'
    text = to_base64(body)
    goto compose
printable:
    encoding = 'Quoted-Printable'
    text = to_quoted(body)
compose:
    $P0 = new 'ResizablePMCArray'
    push $P0, n
    $S0 = fold('Subject', subject)
    push $P0, $S0
    push $P0, encoding
    push $P0, text
    wire = sprintf "Message-ID: <%06d@mail.example>\n%s\nContent-Transfer-Encoding: %s\n\n%s", $P0
    $I0 = length wire
    bytes += $I0
    checksum = digest(checksum, wire)
    (headers, text) = parse(wire)
    $S0 = headers['subject']
    if $S0 != subject goto next
    if text != body goto next
    inc intact
next:
    inc n
    if n < count goto loop
    print 'intact: '
    say intact
    print 'bytes: '
    say bytes
    print 'checksum: '
    say checksum
.end

.sub phrase
    .param int count
    .local pmc state, words, chosen
    .local int seed, choices
    state = get_global 'seed'
    words = get_global 'words'
    choices = elements words
    chosen = new 'ResizableStringArray'
    seed = state
loop:
    seed *= 48271
    seed %= 2147483647
    $I0 = seed % choices
    $S0 = words[$I0]
    push chosen, $S0
    dec count
    if count goto loop
    state = seed
    $S0 = join ' ', chosen
    .return ($S0)
.end

.sub digest
    .param int sum
    .param string text
    $I0 = 0
    $I1 = length text
loop:
    $I2 = ord text, $I0
    sum *= 33
    sum += $I2
    sum %= 16777213
    inc $I0
    if $I0 < $I1 goto loop
    .return (sum)
.end

# A long header goes on in lines that begin with a space.
.sub fold
    .param string name
    .param string value
    .local string line, folded, word
    folded = ''
    line = name . ':'
    $P0 = split ' ', value
loop:
    word = shift $P0
    $I0 = length line
    $I1 = length word
    $I0 += $I1
    if $I0 < 40 goto fits
    folded .= line
    folded .= "\n"
    line = ''
fits:
    line .= ' '
    line .= word
    if $P0 goto loop
    folded .= line
    .return (folded)
.end

.sub to_quoted
    .param string text
    .local pmc out
    .local int i, size, column, code
    out = new 'StringBuilder'
    size = length text
    null column
    null i
loop:
    if column < 72 goto room
    push out, "=\n"
    null column
room:
    code = ord text, i
    if code < 32 goto escape
    if code == 61 goto escape
    if code > 125 goto escape
    $S0 = chr code
    push out, $S0
    inc column
    goto next
escape:
    push out, '='
    $I0 = code >> 4
    $S0 = substr HEX, $I0, 1
    push out, $S0
    $I0 = code & 15
    $S0 = substr HEX, $I0, 1
    push out, $S0
    column += 3
next:
    inc i
    if i < size goto loop
    $S0 = out
    .return ($S0)
.end

.sub from_quoted
    .param string text
    .local pmc pieces
    .local string piece, plain
    pieces = split '=', text
    plain = shift pieces
loop:
    unless pieces goto done
    piece = shift pieces
    $S0 = substr piece, 0, 1
    if $S0 == "\n" goto soft_break
    $I0 = index HEX, $S0
    $S0 = substr piece, 1, 1
    $I1 = index HEX, $S0
    $I0 *= 16
    $I0 += $I1
    $S0 = chr $I0
    piece = replace piece, 0, 2, $S0
    plain .= piece
    goto loop
soft_break:
    piece = substr piece, 1
    plain .= piece
    goto loop
done:
    .return (plain)
.end

.sub to_base64
    .param string text
    .local pmc lines
    .local string line
    .local int i, size, bits, held
    lines = new 'ResizableStringArray'
    size = length text
    line = ''
    null bits
    null held
    null i
loop:
    $I0 = ord text, i
    bits <<= 8
    bits += $I0
    held += 8
    inc i
drain:
    held -= 6
    $I0 = bits >> held
    $S0 = substr BASE64, $I0, 1
    line .= $S0
    $I0 <<= held
    bits -= $I0
    if held >= 6 goto drain
    $I0 = i % 57
    if $I0 goto next
    push lines, line
    line = ''
next:
    if i < size goto loop
    unless held goto done
    # Two bits left over need two padding signs, and four need one.
    $I1 = 6 - held
    $I0 = bits << $I1
    $S0 = substr BASE64, $I0, 1
    line .= $S0
    $I1 /= 2
    $S0 = repeat '=', $I1
    line .= $S0
done:
    push lines, line
    $S0 = join "\n", lines
    .return ($S0)
.end

.sub from_base64
    .param string text
    .local pmc out, letters
    .local int bits, held
    out = new 'StringBuilder'
    $P0 = box text
    letters = iter $P0
    null bits
    null held
loop:
    unless letters goto done
    $S0 = shift letters
    $I0 = index BASE64, $S0
    if $I0 < 0 goto loop
    bits <<= 6
    bits += $I0
    held += 6
    if held < 8 goto loop
    held -= 8
    $I0 = bits >> held
    $S0 = chr $I0
    push out, $S0
    $I0 <<= held
    bits -= $I0
    goto loop
done:
    $S0 = out
    .return ($S0)
.end

.sub parse
    .param string wire
    .local pmc headers, lines
    .local string line, name, body
    $I0 = index wire, "\n\n"
    $S0 = substr wire, 0, $I0
    lines = split "\n", $S0
    $I0 += 2
    body = substr wire, $I0
    headers = new 'Hash'
loop:
    line = shift lines
    $I0 = ord line
    if $I0 == 32 goto continued
    $I0 = index line, ': '
    name = substr line, 0, $I0
    name = downcase name
    $I0 += 2
    $S0 = substr line, $I0
    goto store
continued:
    $S0 = headers[name]
    $S0 .= line
store:
    headers[name] = $S0
    if lines goto loop
    $S0 = headers['content-transfer-encoding']
    $S0 = downcase $S0
    if $S0 == 'base64' goto base64
    body = from_quoted(body)
    .return (headers, body)
base64:
    body = from_base64(body)
    .return (headers, body)
.end
