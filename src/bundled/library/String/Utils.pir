# Small string functions.

.namespace ['String'; 'Utils']

# Removes every trailing `separator`, which defaults to a newline.
.sub 'chomp'
    .param string text
    .param string separator :optional
    .param int has_separator :opt_flag
    .local int width, keep
    if has_separator goto measure
    separator = "\n"
  measure:
    width = length separator
    keep = length text
    if width == 0 goto done
  next:
    $I0 = keep - width
    if $I0 < 0 goto done
    $S0 = substr text, $I0, width
    if $S0 != separator goto done
    keep = $I0
    goto next
  done:
    text = substr text, 0, keep
    .return (text)
.end

# Reads digits from `start` on, and returns their value and their count. The radix is a number
# up to 36, or one of b, o, d and x.
.sub 'convert_string_to_int'
    .param string text
    .param string radix_name :optional
    .param int start :optional
    .local int radix, value, position, size
    radix = radix_of(radix_name)
    size = length text
    position = start
    value = 0
  next:
    if position >= size goto done
    $S0 = substr text, position, 1
    $I0 = index '00112233445566778899aAbBcCdDeEfFgGhHiIjJkKlLmMnNoOpPqQrRsStTuUvVwWxXyYzZ', $S0
    if $I0 < 0 goto done
    $I0 /= 2
    if $I0 >= radix goto done
    value *= radix
    value += $I0
    inc position
    goto next
  done:
    position -= start
    .return (value, position)
.end

# Reads a code point, or several as in `[41,42]`, and returns the text that they spell and the
# number of characters read.
.sub 'convert_digits_to_string'
    .param string text
    .param string radix :optional
    .param int start :optional
    .local string spelled
    .local int position
    $S0 = substr text, start, 1
    if $S0 == '[' goto list
    ($I0, $I1) = convert_string_to_int(text, radix, start)
    spelled = chr $I0
    .return (spelled, $I1)
  list:
    spelled = ''
    position = start
  next:
    inc position
    ($I0, $I1) = convert_string_to_int(text, radix, position)
    $S0 = chr $I0
    spelled .= $S0
    position += $I1
    $S0 = substr text, position, 1
    if $S0 == ',' goto next
    if $S0 == ']' goto done
    die "Missing ']' after a list of code points"
  done:
    position -= start
    inc position
    .return (spelled, position)
.end

.sub 'radix_of' :anon
    .param string name
    if name == '' goto decimal
    if name == 'd' goto decimal
    if name == 'x' goto hexadecimal
    if name == 'o' goto octal
    if name == 'b' goto binary
    $I0 = name
    .return ($I0)
  decimal:
    .return (10)
  hexadecimal:
    .return (16)
  octal:
    .return (8)
  binary:
    .return (2)
.end
