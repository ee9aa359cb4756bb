.const int TOP = 7

.sub literals
    .const num HALF = .5
    .const num WHOLE = 2
    .globalconst string NAME = 'shared'
    .const 'FixedIntegerArray' table = '(1, 2)'
    show(TOP, HALF, WHOLE, table, 010, 0o17, 0b11, 0xFF, -4, +4, 0xFFFFFFFFFFFFFFFF)
    show(-9223372036854775808, 9223372036854775808, 1., 1e3, -2.5E-3, 1e999)
    show('raw \n # "', "\a\b\t\n\v\f\r\e\\\"\101\x41\x{41}\u0041\U00000041\cA\$")
    show("é", utf8:"\xe9", iso-8859-1:"\xe9", binary:"\0\xff", utf16:"\x{1F600}", ucs2:"a")
    show(<<"FIRST", <<'SECOND')
tab\t"quoted" # kept
FIRST
=back\slash
SECOND

=head1 Documentation

is skipped, even inside a sub.

=cut

.end

.sub later
    say NAME
.end
